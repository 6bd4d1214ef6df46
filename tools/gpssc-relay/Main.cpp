// Passes messages between a compiled model and MPI. A model is a static executable and cannot load
// MPI, so it carries this program, and starts it when it finds itself under mpirun.
//
// MPI's blocking calls spin, which would take a core from the model. So this sleeps between looks.
#include "gpssc/runtime/experiment/RelayProtocol.h"

#include <algorithm>
#include <list>
#include <mpi.h>
#include <poll.h>
#include <string>

namespace {

using namespace gpssc::rt::relay;

/// A model that has gone without a goodbye leaves the other ranks waiting, so they are ended too.
void require(bool modelIsThere) {
  if (!modelIsThere)
    MPI_Abort(MPI_COMM_WORLD, 2);
}

class Relay {
public:
  explicit Relay(int model) : model(model) {}

  void run() {
    constexpr long ShortestPause = 20'000, LongestPause = 1'000'000;
    greet();
    for (long pause = 0; isWanted || !outgoing.empty();) {
      pollfd wanted{isWanted ? model : -1, POLLIN, 0};
      const timespec timeout{0, pause};
      const bool hasSent = ppoll(&wanted, 1, &timeout, nullptr) > 0 && sendOne();
      const bool hasReceived = receiveOne();
      outgoing.remove_if([](Message &message) {
        int isDone = 0;
        MPI_Test(&message.request, &isDone, MPI_STATUS_IGNORE);
        return isDone;
      });
      pause =
          hasSent || hasReceived ? 0 : std::clamp(pause + pause / 2, ShortestPause, LongestPause);
    }
  }

private:
  struct Message {
    std::string bytes;
    MPI_Request request{};
  };

  void greet() const {
    Greeting greeting{};
    MPI_Comm machine{};
    MPI_Comm_rank(MPI_COMM_WORLD, &greeting.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &greeting.ranks);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &greeting.ranksOnThisMachine);
    MPI_Comm_free(&machine);
    require(sendAll(model, &greeting, sizeof greeting));
  }

  bool sendOne() {
    Envelope envelope{};
    require(receiveAll(model, &envelope, sizeof envelope));
    isWanted = envelope.peer != Envelope::Goodbye;
    if (!isWanted)
      return false;
    Message &message = outgoing.emplace_back(std::string(envelope.size, '\0'));
    require(receiveAll(model, message.bytes.data(), message.bytes.size()));
    MPI_Isend(message.bytes.data(), envelope.size, MPI_BYTE, envelope.peer, envelope.lane,
              MPI_COMM_WORLD, &message.request);
    return true;
  }

  bool receiveOne() {
    int hasCome = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &hasCome, &status);
    if (!hasCome)
      return false;
    Envelope envelope{status.MPI_SOURCE, status.MPI_TAG};
    MPI_Get_count(&status, MPI_BYTE, &envelope.size);
    incoming.resize(envelope.size);
    MPI_Recv(incoming.data(), envelope.size, MPI_BYTE, envelope.peer, envelope.lane, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    require(sendAll(model, &envelope, sizeof envelope) &&
            sendAll(model, incoming.data(), incoming.size()));
    return true;
  }

  const int model;
  bool isWanted = true;
  std::list<Message> outgoing;
  std::string incoming;
};

} // namespace

/// The one argument is the socket's descriptor.
int main(int argc, char **argv) try {
  if (argc != 2)
    return 2;
  MPI_Init(nullptr, nullptr);
  Relay(std::stoi(argv[1])).run();
  MPI_Finalize();
  return 0;
} catch (const std::exception &) {
  require(false);
}
