// SEIZE, RELEASE, PREEMPT, FUNAVAIL and FAVAIL.
//
// A facility is handed over inside the block that frees it: the next owner enters its SEIZE at
// once, so the releaser cannot come round and take it again.
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {

OUT_OF_LINE void leaveLine(Run run, Transaction &x, Queue &line) {
  x.flags &= ~Transaction::QueuedAtSeize;
  gpssc_DepartQueue(run, {&x, run.sim.model.info.blocks[x.currentBlock].location}, line, 1);
}

namespace {

void give(Run run, Facility &facility, Transaction &x) {
  facility.owner = &x;
  if (!run[Fact::PairedFacilities])
    ++x.facilitiesOwned;
  __builtin_assume(facility.content == 0);
  facility.add(1, run.sim.clock);
  wake(run, facility.retry);
}

Transaction &dispossess(Run run, Facility &facility) {
  Transaction &x = *std::exchange(facility.owner, nullptr);
  if (!run[Fact::PairedFacilities])
    --x.facilitiesOwned;
  __builtin_assume(facility.content == 1);
  facility.remove(1, run.sim.clock);
  wake(run, facility.retry);
  return x;
}

void capture(Run run, Facility &facility, Transaction &x, uint32_t block) {
  enterBlock(run, x, block);
  ++facility.entries;
  give(run, facility, x);
}

void handTo(Run run, Facility &facility, Transaction &waiter) {
  capture(run, facility, waiter, waiter.nextBlock++);
  if (run[Fact::Rescans] && (waiter.flags & Transaction::QueuedAtSeize))
    leaveLine(run, waiter, *facility.line);
  makeReady(run, waiter);
}

void passTo(Run run, Facility &facility, Transaction &waiter) {
  if (run[Fact::Rescans] && (run[Fact::NoInterrupts] || !facility.unavailable))
    nominate(run, waiter, facility);
  else
    handTo(run, facility, waiter);
}

void forgetPreemptor(Facility &facility, const Transaction &x) {
  if (facility.contention)
    std::erase(facility.contention->preemptors, &x);
}

/// Tells the mark that SEIZE x,L leaves from a queue's stamp.
uint32_t passMark(const Facility &facility) { return facility.ordinal | 1U << 31; }

bool isFree(Run run, const Facility &facility) {
  return !facility.owner && (run[Fact::NoInterrupts] || !facility.unavailable);
}

bool wasPreemptedFrom(const Facility &facility, const Transaction &x) {
  return (x.flags & Transaction::Interrupted) && facility.contention &&
         std::ranges::count(facility.contention->interrupted, &x);
}

void checkNotInContention(Run run, At at, const Facility &facility) {
  if (facility.owner == at.x || (!run[Fact::NoInterrupts] && wasPreemptedFrom(facility, *at.x)))
    fail(run.sim, at, FaultKind::SeizedTwice, facility);
}

bool canPreempt(Run run, const Facility &facility, const Transaction &x, bool byPriority) {
  if (facility.unavailable || !facility.owner)
    return !facility.unavailable;
  return byPriority ? x.priority > facility.owner->priority : !facility.isInterrupted(run.facts);
}

void storeResidual(Run run, At at, Transaction &x, Deferred cell, double residual) {
  if (cell)
    gpssc_SetCell(run, onBehalfOf(x, at), evaluateInteger(run, at, cell), {residual});
}

/// Takes the facility from its owner, and the owner off the future events chain.
void evict(Run run, At at, Facility &facility, bool staysInContention, Deferred target,
           Deferred residualCell) {
  Transaction &victim = dispossess(run, facility);
  if (victim.place == Place::Future) {
    const double residual = unschedule(run.sim, victim);
    extrasOf(run.sim, victim).residual = residual;
    storeResidual(run, at, victim, residualCell, residual);
  } else if (run[Fact::Rescans] && victim.hasExtras() && victim.extras->residual) {
    storeResidual(run, at, victim, residualCell, *victim.extras->residual);
  }
  if (!staysInContention || victim.place == Place::Free) {
    forgetPreemptor(facility, victim);
    staysInContention = false;
  }
  if (staysInContention) {
    facility.contention.in(run.sim.arena).interrupted.push_back(&victim);
    ++extrasOf(run.sim, victim).interruptions;
    victim.flags |= Transaction::Interrupted;
  }
  if (target)
    displace(run, victim, evaluateTarget(run, at, target));
}

void endInterruption(Run run, At at, Facility &facility, Transaction &x) {
  std::erase(facility.contention->interrupted, &x);
  if (--x.extras->interruptions)
    return;
  x.flags &= ~Transaction::Interrupted;
  if (const auto residual = std::exchange(x.extras->residual, std::nullopt))
    schedule(run, at, x, *residual);
  else if (x.place == Place::Held)
    makeReady(run, x);
}

std::vector<Transaction *> waiters(const Facility &facility) {
  const auto &pending = facility.contention->pending;
  std::vector<Transaction *> all(pending.begin(), pending.end());
  for (Transaction *x = facility.delay.first(); x; x = x->link)
    all.push_back(x);
  return all;
}

} // namespace

/// Gives an idle facility to the next in line: pending, then interrupted, then delayed.
OUT_OF_LINE void passOnContended(Run run, At at, Facility &facility) {
  auto &[pending, interrupted, continuing, preemptors] = *facility.contention;
  std::erase_if(preemptors, [&](const Transaction *x) { return !wasPreemptedFrom(facility, *x); });
  const auto mayOwn = [&](const Transaction *x) {
    return !facility.unavailable || facility.contention->continuing.contains(x->number);
  };
  if (facility.unavailable && continuing.empty())
    return;
  if (const auto next = std::ranges::find_if(pending, mayOwn); next != pending.end()) {
    Transaction &x = **next;
    pending.erase(next);
    handTo(run, facility, x);
    return;
  }
  if (const auto next = std::find_if(interrupted.rbegin(), interrupted.rend(), mayOwn);
      next != interrupted.rend()) {
    Transaction &x = **next;
    endInterruption(run, at, facility, x);
    give(run, facility, x);
    return;
  }
  for (Transaction *x = facility.delay.first(); x; x = x->link) {
    if (mayOwn(x)) {
      facility.delay.remove(*x);
      passTo(run, facility, *x);
      return;
    }
  }
}

OUT_OF_LINE void releaseUnowned(Run run, At at, Facility &facility) {
  if (takeStampFromExtras(*at.x, passMark(facility)) >= 0)
    return;
  forgetPreemptor(facility, *at.x);
  if (wasPreemptedFrom(facility, *at.x))
    endInterruption(run, at, facility, *at.x);
  else if (facility.owner)
    fail(run.sim, at, FaultKind::NotOwner, facility, facility.owner->number);
  else
    fail(run.sim, at, FaultKind::ReleasedIdle, facility);
}

void leaveInterruptChains(Run run, Transaction &x) {
  run.sim.forEach<Facility>([&](Facility &facility) {
    if (facility.contention)
      std::erase(facility.contention->interrupted, &x);
    forgetPreemptor(facility, x);
  });
}

INLINE_OPERATION(bool, Seize, Facility &facility, uint32_t block) {
  if (isFree(run, facility)) {
    capture(run, facility, *at.x, block);
    return true;
  }
  if (!run[Fact::PairedFacilities])
    checkNotInContention(run, at, facility);
  delayOn(run, facility.delay, *at.x, block);
  return false;
}

/// SEIZE x,Q is QUEUE, SEIZE and DEPART in one block.
INLINE_OPERATION(bool, SeizeQueued, Facility &facility, uint32_t block, Queue &queue) {
  gpssc_JoinQueue(run, at, queue, 1);
  if (gpssc_Seize(run, at, facility, block)) {
    gpssc_DepartQueue(run, at, queue, 1);
    return true;
  }
  facility.line = &queue;
  at.x->flags |= Transaction::QueuedAtSeize;
  return false;
}

/// SEIZE x,L passes through a busy facility, and the RELEASE that follows then does nothing.
COLD_OPERATION(void, SeizeIfFree, Facility &facility, uint32_t block) {
  if (isFree(run, facility)) {
    capture(run, facility, *at.x, block);
  } else {
    enterBlock(run, *at.x, block);
    stampInExtras(run.sim, *at.x, passMark(facility));
  }
}

[[gnu::always_inline]] bool retryFacility(Run run, Transaction &x) {
  auto &facility = static_cast<Facility &>(*x.holder);
  if (!isFree(run, facility)) [[unlikely]] {
    delayOn(run, facility.delay, x, x.nextBlock);
    return false;
  }
  capture(run, facility, x, x.nextBlock++);
  if (x.flags & Transaction::QueuedAtSeize)
    leaveLine(run, x, *facility.line);
  return true;
}

INLINE_OPERATION(void, Release, Facility &facility) {
  if (!run[Fact::PairedFacilities] && facility.owner != at.x) [[unlikely]] {
    releaseUnowned(run, at, facility);
    if (run[Fact::NoInterrupts])
      __builtin_unreachable();
    return;
  }
  dispossess(run, facility);
  if (!run[Fact::NoInterrupts] && facility.contention)
    passOnContended(run, at, facility);
  else if (!facility.delay.empty())
    passTo(run, facility, facility.delay.takeFirst(run.facts));
}

COLD_OPERATION(bool, Preempt, Facility &facility, uint32_t block, bool byPriority, Deferred target,
               Deferred residualCell, bool removesVictim) {
  Transaction &x = *at.x;
  checkNotInContention(run, at, facility);
  if (canPreempt(run, facility, x, byPriority)) {
    if (facility.owner)
      evict(run, at, facility, !removesVictim, target, residualCell);
    capture(run, facility, x, block);
    if (run[Fact::Rescans])
      facility.contention.in(run.sim.arena).preemptors.push_back(&x);
    return true;
  }
  if (byPriority || facility.unavailable) {
    delayOn(run, facility.delay, x, block);
  } else {
    noteRefusal(run, x);
    x.nextBlock = block;
    x.place = Place::Pending;
    x.holder = &facility;
    facility.contention->pending.push_back(&x);
  }
  return false;
}

INLINE_OPERATION(bool, CanSeize, Facility &facility) {
  if (isFree(run, facility))
    return true;
  watch(run, facility.retry);
  return false;
}

COLD_OPERATION(bool, CanPreempt, Facility &facility, bool byPriority) {
  watch(run, facility.retry);
  return canPreempt(run, facility, *at.x, byPriority);
}

COLD_OPERATION(void, EnableFacility, Facility &facility) {
  if (!std::exchange(facility.unavailable, false))
    return;
  facility.contention->continuing.clear();
  wake(run, facility.retry);
  if (!facility.owner)
    passOnContended(run, at, facility);
}

COLD_OPERATION(void, DisableFacility, Facility &facility, Fate ownerFate, Deferred ownerTarget,
               Deferred residualCell, Fate victimsFate, Deferred victimsTarget, Fate waitersFate,
               Deferred waitersTarget) {
  if (std::exchange(facility.unavailable, true))
    return;
  wake(run, facility.retry);
  Facility::Contention &contention = facility.contention.in(run.sim.arena);
  const std::vector victims(contention.interrupted.begin(), contention.interrupted.end());

  if (Transaction *owner = facility.owner; owner && ownerFate != Fate::Continue) {
    evict(run, at, facility, ownerFate == Fate::Wait, ownerTarget, residualCell);
  } else if (owner && ownerTarget) {
    if (owner->place == Place::Future)
      storeResidual(run, at, *owner, residualCell, owner->due - run.sim.clock);
    displace(run, *owner, evaluateTarget(run, at, ownerTarget));
  }

  for (Transaction *x : victims) {
    if (victimsTarget)
      displace(run, *x, evaluateTarget(run, at, victimsTarget));
    if (victimsFate == Fate::Remove)
      endInterruption(run, at, facility, *x);
    else if (victimsFate == Fate::Continue)
      contention.continuing.insert(x->number);
  }

  if (waitersFate != Fate::Wait) {
    for (Transaction *x : waiters(facility)) {
      if (waitersFate == Fate::Remove)
        displace(run, *x, evaluateTarget(run, at, waitersTarget));
      else
        contention.continuing.insert(x->number);
    }
  }
  if (!facility.owner)
    passOnContended(run, at, facility);
}

} // namespace gpssc::rt
