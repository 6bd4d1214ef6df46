// Messages between the ranks of an MPI job, by way of the relay.
#pragma once

#include "gpssc/runtime/experiment/RelayProtocol.h"

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

namespace gpssc::rt {

/// One of the independent conversations with another rank.
struct Lane {
  int32_t rank, number;

  auto operator<=>(const Lane &) const = default;
};

/// Any thread may send and receive.
class Link {
public:
  /// Null unless mpirun has started this process with others. Call it before starting any thread.
  static std::unique_ptr<Link> join();

  Link(int socket, int relayProcess, const relay::Greeting &job);
  /// Without a goodbye, the whole job is aborted.
  ~Link();

  void send(Lane lane, std::string_view message);
  std::string receive(Lane lane);
  void sayGoodbye();

  const relay::Greeting job;

private:
  struct Mailbox {
    std::deque<std::string> messages;
    std::condition_variable filled;
  };

  void listen();

  const int socket, relayProcess;
  std::mutex sending, receiving;
  std::map<Lane, Mailbox> mailboxes;
  bool isClosed = false;
  std::thread listener;
};

} // namespace gpssc::rt
