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
  if (run[Fact::Rescans]) {
    nominate(run, waiter, storage);
    return;
  }
  take(run, storage, waiter, waiter.nextBlock++, waiter.demand);
  makeReady(run, waiter);
}

void wait(Run run, Storage &storage, Transaction &x, uint32_t block) {
  storage.smallestDemand =
      storage.delay.empty() ? x.demand : std::min(storage.smallestDemand, x.demand);
  delayOn(run, storage.delay, x, block);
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
      if (run[Fact::Rescans])
        return;
    } else {
      smallestSkipped = std::min(smallestSkipped, x->demand);
      previous = x;
    }
    x = next;
  }
  storage.smallestDemand = smallestSkipped;
}

[[gnu::always_inline]] void serveStorage(Run run, Storage &storage) {
  if (!isOpen(run, storage) || !somebodyMayFit(storage))
    return;
  if (storage.delay.first()->demand <= storage.freeUnits()) [[likely]] {
    admit(run, storage, storage.delay.takeFirst(run.facts));
    if (run[Fact::Rescans] || !somebodyMayFit(storage))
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
  serveStorage(run, storage);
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
  wait(run, storage, x, block);
  return false;
}

[[gnu::always_inline]] bool retryStorage(Run run, Transaction &x) {
  auto &storage = static_cast<Storage &>(*x.holder);
  const bool fits = isOpen(run, storage) && x.demand <= storage.freeUnits();
  if (fits) [[likely]]
    take(run, storage, x, x.nextBlock++, x.demand);
  else
    wait(run, storage, x, x.nextBlock);
  serveStorage(run, storage);
  return fits;
}

INLINE_OPERATION(void, LeaveStorage, Storage &storage, int64_t units) {
  if (units < 0)
    fail(run.sim, at, FaultKind::NegativeCount, "the number of units", units);
  if (units > storage.content)
    fail(run.sim, at, FaultKind::LeftTooMany, storage, units, storage.content);
  storage.remove(units, run.sim.clock);
  storage.least = std::min(storage.least, storage.content);
  wake(run, storage.retry);
  serveStorage(run, storage);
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
  serveStorage(run, storage);
}

} // namespace gpssc::rt
