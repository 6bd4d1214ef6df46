// The life of a transaction: GENERATE, ADVANCE, DISPLACE and TERMINATE, and what it carries.
#include "gpssc/runtime/core/Draws.h"
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {

void TransactionPool::grow() {
  chunks.push_back(
      std::make_unique_for_overwrite<CacheLine[]>(ChunkRecords * recordSize / sizeof(CacheLine)));
}

Transaction &freshTransaction(Simulation &sim, At at) {
  if (sim.transactions.size() >= sim.options.maxTransactions)
    fail(sim, at, FaultKind::TooManyTransactions, sim.options.maxTransactions);
  return sim.transactions.fresh();
}

void updateIndex(Simulation &sim, Transaction &x) {
  if (x.place == Place::Free)
    sim.transactionsByNumber->erase(x.number);
  else
    sim.transactionsByNumber->emplace(x.number, &x);
}

Transaction *findTransaction(Simulation &sim, int64_t number) {
  constexpr size_t MostScanned = 32;
  auto &index = sim.transactionsByNumber;
  if (!index && !sim.model.info.facts[Fact::NoLookups] && sim.transactions.size() > MostScanned) {
    index.in(sim.arena);
    sim.transactions.forEachLive([&](Transaction &x) { updateIndex(sim, x); });
  }
  if (index) {
    const auto entry = index->find(number);
    return entry == index->end() ? nullptr : entry->second;
  }
  Transaction *found = nullptr;
  sim.transactions.forEachLive([&](Transaction &x) {
    if (std::cmp_equal(x.number, number))
      found = &x;
  });
  return found;
}

Extras &extrasOf(Simulation &sim, Transaction &x) {
  if (x.hasExtras())
    return *x.extras;
  Extras *extras = sim.freeExtras;
  if (extras)
    sim.freeExtras = extras->nextFree;
  else
    extras = &sim.arena.make<Extras>();
  if (x.stampQueue)
    extras->stamps.push_back({x.stampQueue, x.stampTime});
  x.stampQueue = Transaction::HasExtras;
  return *(x.extras = extras);
}

void dropExtras(Simulation &sim, Transaction &x) {
  if (x.flags & Transaction::OnRetryChains)
    leaveRetryChains(sim, x);
  Extras &extras = *x.extras;
  extras.stamps.clear();
  extras.parameters.clear();
  extras.memberships.clear();
  extras.residual.reset();
  extras.interruptions = extras.executed = 0;
  extras.nextFree = std::exchange(sim.freeExtras, &extras);
  x.stampQueue = 0;
}

void shedIdleExtras(Simulation &sim, Transaction &x) {
  const Extras &extras = *x.extras;
  if (extras.stamps.size() > 1 || !extras.parameters.empty() || !extras.memberships.empty() ||
      !sim.model.info.facts[Fact::NoInterrupts])
    return;
  const Extras::Stamp stamp = extras.stamps.empty() ? Extras::Stamp() : extras.stamps.front();
  dropExtras(sim, x);
  x.stampQueue = stamp.queue;
  x.stampTime = stamp.time;
}

void settleAffairs(Run run, At at) {
  Transaction &x = *at.x;
  if (x.facilitiesOwned && !run[Fact::Rescans]) {
    run.sim.forEach<Facility>([&](const Facility &facility) {
      if (facility.owner == &x)
        fail(run.sim, at, FaultKind::OwnerDestroyed, facility);
    });
  }
  if (!x.hasExtras())
    return;
  if (x.flags & Transaction::Interrupted)
    leaveInterruptChains(run, x);
  while (!x.extras->memberships.empty())
    leaveGroup(run, *x.extras->memberships.front().group, x);
  dropExtras(run.sim, x);
}

[[gnu::always_inline]] int32_t checkedPriority(Run run, At at, int64_t priority) {
  if (!std::in_range<int32_t>(priority))
    fail(run.sim, at, FaultKind::BadPriority, priority);
  return static_cast<int32_t>(priority);
}

void reprioritise(Run run, Transaction &x, int32_t priority) {
  Chain *chain = nullptr;
  if (x.place == Place::Current)
    chain = &run.sim.currentEvents;
  else if (x.place == Place::Delayed)
    chain = x.chain;
  if (chain)
    chain->remove(x);
  x.priority = priority;
  if (chain)
    chain->addInTurn(run.sim.arena, run.facts, x);
}

/// Whoever a delayed transaction stands behind, if that is known without a search.
static Transaction *waiterBefore(Facts facts, Transaction &x) {
  if (facts[Fact::NoLookups])
    return nullptr;
  Transaction *before = x.before(facts);
  if (x.link)
    x.link->before(facts) = before;
  const bool isThere =
      before && before->place == Place::Delayed && before->chain == x.chain && before->link == &x;
  return isThere ? before : nullptr;
}

void displace(Run run, Transaction &x, uint32_t block) {
  if (x.place == Place::Retrying || (x.flags & Transaction::OnRetryChains))
    disbandConvoys(run.sim);
  if (x.flags & Transaction::OnRetryChains)
    leaveRetryChains(run.sim, x);
  if (x.hasExtras()) {
    x.extras->residual.reset();
    x.extras->executed = 0;
  }
  x.nextBlock = block;
  if (x.flags & Transaction::Nominated)
    withdrawNominee(run, x);
  x.flags &= ~Transaction::QueuedAtSeize;
  switch (x.place) {
  case Place::Free:
  case Place::Current: return;
  case Place::Future: unschedule(run.sim, x); break;
  case Place::Delayed: x.chain->remove(x, waiterBefore(run.facts, x)); break;
  case Place::Pending:
    std::erase(static_cast<Facility *>(x.holder)->contention->pending, &x);
    break;
  case Place::Linked: leaveUserChain(run, *static_cast<UserChain *>(x.holder), x); break;
  case Place::Matching: leaveParty(run, x); break;
  default: break;
  }
  if (x.place == Place::Active)
    x.place = Place::Redirected;
  else if (x.place == Place::Delayed || x.place == Place::Retrying)
    readyAgain(run, x);
  else
    makeReady(run, x);
}

/// Follows each block that can displace the transaction that entered it.
INLINE_OPERATION(bool, FollowRedirection) {
  Transaction &x = *at.x;
  if (x.place != Place::Redirected)
    return true;
  x.place = Place::Current;
  if (run[Fact::Rescans])
    readyAgain(run, x);
  else
    run.sim.currentEvents.addAheadOfPeers(run.sim.arena, x);
  return false;
}

COLD_OPERATION(bool, Displace, int64_t number, Deferred target, Deferred residualCell) {
  Transaction *victim = findTransaction(run.sim, number);
  if (!victim)
    return false;
  if (victim->place == Place::Future && residualCell)
    gpssc_SetCell(run, onBehalfOf(*victim, at), evaluateInteger(run, at, residualCell),
                  {victim->due - run.sim.clock});
  displace(run, *victim, evaluateTarget(run, at, target));
  return true;
}

INLINE_OPERATION(bool, TakeQuota, uint32_t block, int64_t limit) {
  int64_t &generated = run.sim.blocks[block].generated;
  if (generated >= limit)
    return false;
  ++generated;
  return true;
}

/// Also checks the delay.
static bool takesTime(Run run, At at, double delay) {
  if (isModerate(delay)) [[likely]]
    return true;
  if (delay == 0)
    return false;
  checkDelay(run.sim, at, delay);
  return true;
}

/// A transaction is numbered when it is scheduled, and marked with the time that it will arrive.
template <class Schedule>
static void generate(Run run, At at, uint32_t block, double delay, int64_t priority,
                     Schedule schedule) {
  Transaction &x = createTransaction(run, at, checkedPriority(run, at, priority));
  std::fill_n(x.cells(), run.facts.cells, Value::absent());
  x.setFamily(run.facts, x.number);
  x.mark = run.sim.clock + delay;
  x.nextBlock = block;
  if (takesTime(run, at, delay)) [[likely]]
    schedule(x);
  else
    makeReady(run, x);
}

INLINE_OPERATION(void, Generate, uint32_t block, double delay, int64_t priority) {
  generate(run, at, block, delay, priority,
           [&](Transaction &x) { listEvent(run, issueTicket(run, x, delay)); });
}

INLINE_OPERATION(void, GenerateInSlot, uint32_t block, double delay, int64_t priority,
                 int64_t slot) {
  generate(run, at, block, delay, priority,
           [&](Transaction &x) { scheduleInSlot(run, x, delay, slot); });
}

INLINE_OPERATION(void, Arrive) {
  const Transaction &x = *at.x;
  if (x.currentBlock || x.family(run.facts) != x.number)
    fail(run.sim, at, FaultKind::EnteredGenerate);
}

/// The result is always a delay, and so whoever takes it checks that it is finite.
INLINE_OPERATION(double, Spread, DrawSite site, double mean, double halfWidth) {
  if (run[Fact::Rescans] && halfWidth > mean)
    fail(run.sim, at, FaultKind::SpreadTooWide, mean, halfWidth);
  // World draws even for a spread of 0.
  if (run[Fact::Rescans] && halfWidth == 0)
    return mean;
  Draws draws(run.sim, at, site);
  if (!run[Fact::WholeClock])
    return mean - halfWidth + 2 * halfWidth * draws.fraction();
  constexpr double WidestWholeSpread = 0x1p30;
  if (halfWidth < 0 || halfWidth > WidestWholeSpread)
    fail(run.sim, at, halfWidth < 0 ? FaultKind::NegativeDelay : FaultKind::Overflow, halfWidth);
  return mean - halfWidth + static_cast<double>(draws.below(2 * truncate(halfWidth) + 1));
}

/// ADVANCE refuses a preempted transaction until its preemptions clear.
INLINE_OPERATION(bool, AdmitDelay, uint32_t block, double delay) {
  Transaction &x = *at.x;
  if (!(x.flags & Transaction::Interrupted) || delay <= 0) [[likely]]
    return true;
  noteRefusal(run, x);
  x.nextBlock = block;
  x.place = Place::Held;
  return false;
}

/// Under the rescan policy ADVANCE admits a preempted transaction, whose time then waits.
static bool timeWaits(Run run, const Transaction &x) {
  return run[Fact::Rescans] && !run[Fact::NoInterrupts] && (x.flags & Transaction::Interrupted);
}

template <class Schedule>
static bool advance(Run run, At at, uint32_t resume, double delay, Schedule schedule) {
  if (!takesTime(run, at, delay)) [[unlikely]]
    return true;
  at.x->nextBlock = resume;
  if (timeWaits(run, *at.x)) {
    at.x->extras->residual = delay;
    at.x->place = Place::Held;
  } else {
    schedule();
  }
  return false;
}

INLINE_OPERATION(bool, Advance, uint32_t resume, double delay) {
  return advance(run, at, resume, delay,
                 [&] { run.sim.advanceEnd = issueTicket(run, *at.x, delay).due; });
}

INLINE_OPERATION(void, FinishAdvance) {
  if (!timeWaits(run, *at.x))
    addToList(run, {run.sim.advanceEnd, at.x});
}

INLINE_OPERATION(bool, AdvanceInSlot, uint32_t resume, double delay, int64_t slot) {
  return advance(run, at, resume, delay, [&] { scheduleInSlot(run, *at.x, delay, slot); });
}

INLINE_OPERATION(void, Terminate, int64_t count) {
  Simulation &sim = run.sim;
  if (count < 0)
    fail(sim, at, FaultKind::NegativeCount, "the termination count's decrement", count);
  destroyTransaction(run, at);
  if (count > 0 && (sim.terminationsLeft -= count) <= 0) [[unlikely]]
    sim.drainFuel();
}

INLINE_OPERATION(void, SetPriority, int64_t priority) {
  at.x->priority = checkedPriority(run, at, priority);
  giveTurn(run, *at.x);
}

INLINE_OPERATION(void, Mark) { at.x->mark = run.sim.clock; }

INLINE_OPERATION(void, SetTrace, bool on) {
  at.x->flags = on ? at.x->flags | Transaction::Traced : at.x->flags & ~Transaction::Traced;
}

} // namespace gpssc::rt
