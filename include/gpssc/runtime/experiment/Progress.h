// A progress bar on standard error, if that is a terminal.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

namespace gpssc::rt {

class Progress {
public:
  /// If `isOpenEnded`, the total is only of the replications that have been decided on so far.
  explicit Progress(bool isOpenEnded);

  void advance(uint64_t replications) { done.fetch_add(replications, std::memory_order_relaxed); }
  void expect(uint64_t replications) { total = replications; }

private:
  void show(const std::stop_token &stop, bool isOpenEnded) const;

  alignas(64) std::atomic<uint64_t> done = 0;
  std::atomic<uint64_t> total = 0;
  std::jthread painter;
};

} // namespace gpssc::rt
