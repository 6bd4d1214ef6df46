// QUEUE and DEPART. A transaction carries the time at which it joined each queue that it is in: one
// inside itself, and all of them in its extras once it is in two.
#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {

/// No clock shows this time.
constexpr double NeverJoined = -1;

void stampInExtras(Simulation &sim, Transaction &x, uint32_t key) {
  auto &stamps = extrasOf(sim, x).stamps;
  const auto stamp = std::ranges::find(stamps, key, &Extras::Stamp::queue);
  if (stamp == stamps.end())
    stamps.push_back({key, sim.clock});
  else
    stamp->time = sim.clock;
}

double takeStampFromExtras(Transaction &x, uint32_t key) {
  if (!x.hasExtras())
    return NeverJoined;
  auto &stamps = x.extras->stamps;
  const auto stamp = std::ranges::find(stamps, key, &Extras::Stamp::queue);
  if (stamp == stamps.end())
    return NeverJoined;
  const double time = std::exchange(*stamp, stamps.back()).time;
  stamps.pop_back();
  return time;
}

OUT_OF_LINE void tabulateWait(Run run, At at, Queue &queue, double joined, int64_t units) {
  if (joined != NeverJoined)
    for (Table *table = queue.tables; table; table = table->nextOfQueue)
      tabulate(run, at, *table, run.sim.clock - joined, units);
}

static void join(Run run, Queue &queue, int64_t units) {
  queue.entries += units;
  queue.add(units, run.sim.clock);
  queue.most = std::max(queue.most, queue.content);
  wake(run, queue.retry);
}

static void depart(Run run, At at, Queue &queue, int64_t units, double joined) {
  queue.remove(units, run.sim.clock);
  wake(run, queue.retry);
  // Neither time is ever -0, and integers compare sooner.
  const bool isAtOnce = std::bit_cast<int64_t>(joined) == std::bit_cast<int64_t>(run.sim.clock);
  queue.zeroEntries += isAtOnce ? units : 0;
  if (!run[Fact::NoQueueTables] && queue.tables)
    tabulateWait(run, at, queue, joined, units);
}

INLINE_OPERATION(void, JoinQueue, Queue &queue, int64_t units) {
  Transaction &x = *at.x;
  if (units < 0)
    fail(run.sim, at, FaultKind::NegativeCount, "the number of units", units);
  if (units > 1 && queue.entries > truncate(Never) - units)
    fail(run.sim, at, FaultKind::Overflow);
  join(run, queue, units);
  if (!x.stampQueue) [[likely]] {
    x.stampQueue = queue.ordinal;
    x.stampTime = run.sim.clock;
  } else {
    stampInExtras(run.sim, x, queue.ordinal);
  }
}

INLINE_OPERATION(void, DepartQueue, Queue &queue, int64_t units) {
  Transaction &x = *at.x;
  if (units < 0)
    fail(run.sim, at, FaultKind::NegativeCount, "the number of units", units);
  if (units > queue.content)
    fail(run.sim, at, FaultKind::QueueUnderflow, queue, units, queue.content);
  double joined = 0;
  if (x.stampQueue == queue.ordinal) [[likely]] {
    x.stampQueue = 0;
    joined = x.stampTime;
  } else {
    joined = takeStampFromExtras(x, queue.ordinal);
  }
  depart(run, at, queue, units, joined);
}

/// A paired queue keeps its time in a cell that the compiler has chosen.
static double &stampIn(Transaction &x, int64_t cell) {
  return cell < 0 ? x.stampTime : x.cells()[cell].raw;
}

INLINE_OPERATION(void, JoinPaired, Queue &queue, int64_t cell) {
  join(run, queue, 1);
  stampIn(*at.x, cell) = run.sim.clock;
}

INLINE_OPERATION(void, DepartPaired, Queue &queue, int64_t cell) {
  depart(run, at, queue, 1, stampIn(*at.x, cell));
}

} // namespace gpssc::rt
