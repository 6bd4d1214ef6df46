// ENTER, LEAVE, SAVAIL and SUNAVAIL. Freed units go to the waiters inside the block that frees
// them: each one whose demand fits, in chain order.
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {
namespace {

bool isOpen(Run run, const Storage &storage) {
  return run[Fact::NoInterrupts] || !storage.unavailable;
}

void take(Run run, Storage &storage, Transaction &x, uint32_t block, int64_t units) {
  enterBlock(run, x, block);
  storage.entries += units;
  storage.add(units, run.sim.clock);
  storage.most = std::max(storage.most, storage.content);
  wake(run, storage.retry);
}

void admit(Run run, Storage &storage, Transaction &waiter) {
  take(run, storage, waiter, waiter.nextBlock++, waiter.demand);
  makeReady(run, waiter);
}

bool somebodyMayFit(const Storage &storage) {
  return !storage.delay.empty() && storage.freeUnits() >= storage.smallestDemand;
}

} // namespace

OUT_OF_LINE void admitWaiters(Run run, Storage &storage) {
  Transaction *previous = nullptr;
  uint32_t smallestSkipped = ~0U;
  for (Transaction *x = storage.delay.first(); x;) {
    if (!somebodyMayFit(storage))
      return;
    Transaction *next = x->link;
    if (x->demand <= storage.freeUnits()) {
      storage.delay.removeAfter(previous);
      admit(run, storage, *x);
    } else {
      smallestSkipped = std::min(smallestSkipped, x->demand);
      previous = x;
    }
    x = next;
  }
  storage.smallestDemand = smallestSkipped;
}

static void serve(Run run, Storage &storage) {
  if (!isOpen(run, storage) || !somebodyMayFit(storage))
    return;
  if (storage.delay.first()->demand <= storage.freeUnits()) [[likely]] {
    admit(run, storage, storage.delay.takeFirst(run.facts));
    if (!somebodyMayFit(storage))
      return;
  }
  admitWaiters(run, storage);
}

/// Redefinition changes the capacity and nothing else.
COLD_OPERATION(void, DefineStorage, Storage &storage, double capacity) {
  const int64_t units = truncate(capacity);
  if (units < 1 || !std::in_range<int32_t>(units) || static_cast<double>(units) != capacity)
    fail(run.sim, at, FaultKind::BadCapacity, storage, capacity);
  storage.capacity = units;
  wake(run, storage.retry);
  serve(run, storage);
}

INLINE_OPERATION(bool, EnterStorage, Storage &storage, uint32_t block, int64_t units) {
  Transaction &x = *at.x;
  if (units < 0)
    fail(run.sim, at, FaultKind::NegativeCount, "the number of units", units);
  if (isOpen(run, storage) && units <= storage.freeUnits()) {
    take(run, storage, x, block, units);
    return true;
  }
  if (units > storage.capacity)
    fail(run.sim, at, FaultKind::AboveCapacity, storage, units, storage.capacity);
  x.demand = static_cast<uint32_t>(units);
  storage.smallestDemand =
      storage.delay.empty() ? x.demand : std::min(storage.smallestDemand, x.demand);
  delayOn(run, storage.delay, x, block);
  return false;
}

INLINE_OPERATION(void, LeaveStorage, Storage &storage, int64_t units) {
  if (units < 0)
    fail(run.sim, at, FaultKind::NegativeCount, "the number of units", units);
  if (units > storage.content)
    fail(run.sim, at, FaultKind::LeftTooMany, storage, units, storage.content);
  storage.remove(units, run.sim.clock);
  storage.least = std::min(storage.least, storage.content);
  wake(run, storage.retry);
  serve(run, storage);
}

INLINE_OPERATION(bool, CanEnter, Storage &storage, int64_t units) {
  if (isOpen(run, storage) && units <= storage.freeUnits())
    return true;
  watch(run, storage.retry);
  return false;
}

COLD_OPERATION(void, SetStorageOpen, Storage &storage, bool available) {
  storage.unavailable = !available;
  wake(run, storage.retry);
  serve(run, storage);
}

} // namespace gpssc::rt
