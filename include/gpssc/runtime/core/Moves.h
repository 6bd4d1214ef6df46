// The steps that the rules of all blocks are made of: entering a block, joining an events chain,
// waking those who wait, and creating and destroying transactions.
#pragma once

#include "gpssc/runtime/core/FutureEvents.h"

namespace gpssc::rt {

inline Transaction &active(Run run, At at) {
  if (!at.x)
    fail(run.sim, at, FaultKind::NoTransaction);
  return *at.x;
}

inline void giveTurn(Run run, Transaction &x) {
  if (run[Fact::Rescans])
    x.turn(run.facts) = ++run.sim.turnsGiven;
}

/// Readies one who, under the rescan policy, never left the current events chain and keeps its
/// place there.
inline void readyAgain(Run run, Transaction &x) {
  run.setPlace(x, Place::Current);
  run.sim.currentEvents.addInTurn(run.sim.arena, run.facts, x);
}

/// See Rescan.cpp. The two that return say whether the nominee has entered its block.
inline void nominate(Run run, Transaction &x, Entity &entity) {
  x.flags |= Transaction::Nominated;
  x.holder = &entity;
  readyAgain(run, x);
}
bool retryFacility(Run run, Transaction &x);
bool retryStorage(Run run, Transaction &x);
void withdrawNominee(Run run, Transaction &x);
/// Admits or nominates the waiters who now fit.
void serveStorage(Run run, Storage &storage);

/// Puts a transaction on the current events chain, behind its peers.
inline void makeReady(Run run, Transaction &x) {
  giveTurn(run, x);
  run.setPlace(x, Place::Current);
  run.sim.currentEvents.addBehindPeers(run.sim.arena, run.facts, x);
}

/// Looks at the limits, and returns whether the run goes on.
bool refuel(Run run);

OUT_OF_LINE void wakeSleepers(Run run, RetryChain &chain);
OUT_OF_LINE void noteWatched(Simulation &sim, RetryChain &chain);
OUT_OF_LINE void leaveRetryChains(Simulation &sim, Transaction &x);

/// Called on every change of an entity.
inline void wake(Run run, RetryChain &chain) {
  if (!run[Fact::NoRetries] && chain.hasSleepers)
    wakeSleepers(run, chain);
}

/// Called on every read of an entity.
inline void watch(Run run, RetryChain &chain) {
  if (!run[Fact::NoRetries] && run.sim.watching)
    noteWatched(run.sim, chain);
}

inline double readClock(Run run) {
  watch(run, run.sim.clockWatchers);
  return run.sim.clock;
}

inline void noteRefusal(Run run, Transaction &x) {
  if (!run[Fact::RefusalsUnread])
    x.flags |= Transaction::WasRefused;
}

inline void countIn(Run run, uint32_t block, int64_t change) {
  if (run[Fact::BlocksUnread])
    return;
  run.sim.blockCounts[block].current += change;
  wake(run, run.sim.blocks[block].retry);
}

OUT_OF_LINE void monitorEntry(Simulation &sim, const Transaction &x);

inline void enterBlock(Run run, Transaction &x, uint32_t block) {
  if (!run[Fact::NoRetries] && (x.flags & Transaction::OnRetryChains))
    leaveRetryChains(run.sim, x);
  countIn(run, x.currentBlock, -1);
  x.currentBlock = block;
  ++run.sim.blockCounts[block].entered;
  countIn(run, block, +1);
  if (!run[Fact::Unmonitored] &&
      ((x.flags & Transaction::Traced) || run.sim.monitor.stepping || run.sim.options.tracesAll))
    monitorEntry(run.sim, x);
}

inline void delayOn(Run run, Chain &chain, Transaction &x, uint32_t block) {
  noteRefusal(run, x);
  x.nextBlock = block;
  if (run.keepsPlaces()) {
    x.place = Place::Delayed;
    x.chain = &chain;
  }
  if (!run[Fact::NoLookups])
    x.before(run.facts) = chain.last();
  chain.addInTurn(run.sim.arena, run.facts, x);
}

/// Brings the current counts up to date where the model does not keep them.
void refreshCurrentCounts(Simulation &sim);
int64_t entryCount(const Simulation &sim, uint32_t block);

OUT_OF_LINE Transaction &freshTransaction(Simulation &sim, At at);
/// Enters a transaction that is new, or takes out one that is destroyed.
OUT_OF_LINE void updateIndex(Simulation &sim, Transaction &x);

inline Transaction &createTransaction(Run run, At at, int32_t priority) {
  Simulation &sim = run.sim;
  Transaction *x = sim.freeTransactions;
  if (x) [[likely]]
    sim.freeTransactions = x->link;
  else
    x = &freshTransaction(sim, at);
  x->number = ++sim.transactionsNumbered;
  x->stampQueue = 0;
  x->facilitiesOwned = 0;
  x->flags = 0;
  x->place = Place::Future;
  x->priority = priority;
  x->currentBlock = 0;
  if (!run[Fact::NoLookups] && sim.transactionsByNumber)
    updateIndex(sim, *x);
  return *x;
}

OUT_OF_LINE void settleAffairs(Run run, At at);

/// Destroys the active transaction.
inline void destroyTransaction(Run run, At at) {
  Transaction &x = *at.x;
  const bool mayOwn = !run[Fact::PairedFacilities];
  if ((mayOwn && x.facilitiesOwned) || (!run[Fact::NoExtras] && x.hasExtras())) [[unlikely]]
    settleAffairs(run, at);
  countIn(run, x.currentBlock, -1);
  x.place = Place::Free;
  if (!run[Fact::NoLookups] && run.sim.transactionsByNumber)
    updateIndex(run.sim, x);
  // GPSS/H lets it go, and it then owns the facility for good.
  if (run[Fact::Rescans] && mayOwn && x.facilitiesOwned)
    return;
  x.link = run.sim.freeTransactions;
  run.sim.freeTransactions = &x;
}

/// Notes the time under a key, such as a queue's ordinal. Taking gives a negative time if there is
/// none.
OUT_OF_LINE void stampInExtras(Simulation &sim, Transaction &x, uint32_t key);
OUT_OF_LINE double takeStampFromExtras(Transaction &x, uint32_t key);

Extras &extrasOf(Simulation &sim, Transaction &x);
void dropExtras(Simulation &sim, Transaction &x);
/// Drops them only if nothing is lost.
void shedIdleExtras(Simulation &sim, Transaction &x);
Transaction *findTransaction(Simulation &sim, int64_t number);

/// Puts every waiter on the chains, and in the order, that the rules of GPSS give it, and brings
/// its place up to date. Whoever walks the chains must call this first.
void settleChains(Simulation &sim);
/// The end of a run does this much, so that the counts of the retry chains are right.
void disbandConvoys(Simulation &sim);
void sortUserChain(UserChain &chain);

/// Absent if the transaction lacks the parameter.
Value cellOf(Facts facts, const Transaction &x, int64_t cell);

int32_t checkedPriority(Run run, At at, int64_t priority);
/// Changes the priority of a transaction that need not be the active one.
void reprioritise(Run run, Transaction &x, int32_t priority);

/// Takes a transaction off whatever it waits on, and readies it for `block`.
void displace(Run run, Transaction &x, uint32_t block);
void leaveUserChain(Run run, UserChain &chain, const Transaction &x);
void leaveParty(Run run, Transaction &x);
void leaveInterruptChains(Run run, Transaction &x);
bool leaveGroup(Run run, Group &group, Transaction &x);

OUT_OF_LINE double convertToNumber(Simulation &sim, At at, Value value);

inline double toNumber(Run run, At at, Value value) {
  if (value.isNumber()) [[likely]]
    return value.raw;
  return convertToNumber(run.sim, at, value);
}

inline Value evaluate(Run run, At at, Deferred operand) {
  return operand.isRoutine() ? run.sim.call(operand, at.x)
                             : Value{static_cast<double>(operand.code)};
}
inline double evaluateNumber(Run run, At at, Deferred operand) {
  return toNumber(run, at, evaluate(run, at, operand));
}
inline int64_t evaluateInteger(Run run, At at, Deferred operand) {
  return operand.isRoutine() ? truncate(evaluateNumber(run, at, operand)) : operand.code;
}
/// A routine that gives a destination has checked it.
inline uint32_t evaluateTarget(Run run, At at, Deferred target) {
  return static_cast<uint32_t>(evaluateInteger(run, at, target));
}
/// The same place in the model, but for another transaction.
inline At onBehalfOf(Transaction &x, At at) { return {&x, at.location}; }

inline bool holds(Relation relation, double left, double right) {
  switch (relation) {
  case Relation::NE: return left != right;
  case Relation::L: return left < right;
  case Relation::LE: return left <= right;
  case Relation::G: return left > right;
  case Relation::GE: return left >= right;
  default: return left == right;
  }
}

constexpr uint32_t MaxEvaluationDepth = 2000;
inline void descend(Run run, At at) {
  if (++run.sim.evaluationDepth > MaxEvaluationDepth)
    fail(run.sim, at, FaultKind::TooDeep, MaxEvaluationDepth);
}
inline void ascend(Run run) { --run.sim.evaluationDepth; }

} // namespace gpssc::rt
