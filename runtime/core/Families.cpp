// Assembly sets: SPLIT, ADOPT, ASSEMBLE, GATHER and MATCH.
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {
namespace {

Party *findParty(Run run, uint32_t block, const Transaction &relative) {
  const auto &parties = run.sim.blocks[block].parties;
  if (!parties)
    return nullptr;
  const auto found = parties->find(relative.family(run.facts));
  return found == parties->end() ? nullptr : &found->second;
}

Party &join(Run run, Transaction &x, uint32_t resume) {
  Party &party = run.sim.blocks[x.currentBlock].parties.in(run.sim.arena)[x.family(run.facts)];
  party.members.push_back(&x);
  x.nextBlock = resume;
  x.place = Place::Matching;
  return party;
}

/// A preempted transaction cannot leave these blocks until its preemptions clear.
void dismiss(Run run, Transaction &x) {
  if (x.flags & Transaction::Interrupted)
    x.place = Place::Held;
  else
    makeReady(run, x);
}

/// Counts one more arrival, and lets the party go if it was the last.
void countArrival(Run run, Party &party) {
  if (--party.awaited > 0)
    return;
  const Transaction &first = *party.members.front();
  for (Transaction *member : party.members)
    dismiss(run, *member);
  run.sim.blocks[first.currentBlock].parties->erase(first.family(run.facts));
}

/// Only the first of a set to arrive evaluates the count. Returns whether it goes straight on.
bool startParty(Run run, At at, uint32_t resume, Deferred count) {
  const int64_t size = evaluateInteger(run, at, count);
  if (size < 1)
    fail(run.sim, at, FaultKind::NotPositive, "the number of transactions to wait for", size);
  if (size > 1)
    join(run, *at.x, resume).awaited = size - 1;
  return size == 1;
}

} // namespace

void leaveParty(Run run, Transaction &x) {
  Party &party = *findParty(run, x.currentBlock, x);
  std::erase(party.members, &x);
  ++party.awaited;
  if (party.members.empty())
    run.sim.blocks[x.currentBlock].parties->erase(x.family(run.facts));
}

/// In World the copies are in no block until they enter one; elsewhere they count in the SPLIT.
/// `serialCell` is negative for none.
COLD_OPERATION(void, Split, int64_t count, Deferred target, int64_t serialCell) {
  Transaction &parent = *at.x;
  if (count < 0)
    fail(run.sim, at, FaultKind::NegativeCount, "the number of copies", count);
  double serial = 0;
  if (serialCell >= 0) {
    serial = toNumber(run, at, gpssc_GetCellOrZero(run, at, serialCell)) + 1;
    gpssc_SetCell(run, at, serialCell, {serial});
  }
  for (int64_t i = 1; i <= count; ++i) {
    Transaction &copy = createTransaction(run, at, parent.priority);
    copy.mark = parent.mark;
    copy.flags = parent.flags & Transaction::Traced;
    copy.place = Place::Active;
    if (run[Fact::Rescans])
      enterBlock(run, copy, parent.currentBlock);
    std::copy_n(parent.cells(), run.facts.cells, copy.cells());
    copy.setFamily(run.facts, parent.family(run.facts));
    if (parent.hasExtras() && !parent.extras->parameters.empty())
      extrasOf(run.sim, copy).parameters = parent.extras->parameters;
    if (serialCell >= 0)
      gpssc_SetCell(run, onBehalfOf(copy, at), serialCell, {serial + static_cast<double>(i)});
    copy.nextBlock = evaluateTarget(run, onBehalfOf(copy, at), target);
    makeReady(run, copy);
  }
}

INLINE_OPERATION(void, Adopt, int64_t family) {
  if (family < 1)
    fail(run.sim, at, FaultKind::NotPositive, "an assembly set's number", family);
  at.x->setFamily(run.facts, family);
}

COLD_OPERATION(bool, Assemble, uint32_t resume, Deferred count) {
  Party *party = findParty(run, at.x->currentBlock, *at.x);
  if (!party)
    return startParty(run, at, resume, count);
  destroyTransaction(run, at);
  countArrival(run, *party);
  return false;
}

COLD_OPERATION(bool, Gather, uint32_t resume, Deferred count) {
  if (!findParty(run, at.x->currentBlock, *at.x))
    return startParty(run, at, resume, count);
  countArrival(run, join(run, *at.x, resume));
  return false;
}

/// For GATE M and NM.
COLD_OPERATION(bool, IsAwaited, Location &block) {
  watch(run, run.sim.blocks[block.number].retry);
  return findParty(run, static_cast<uint32_t>(block.number), *at.x);
}

COLD_OPERATION(bool, Match, uint32_t resume, int64_t conjugate) {
  Transaction &x = *at.x;
  if (run.sim.model.info.blocks[conjugate].verb != Verb::Match)
    fail(run.sim, at, FaultKind::NotAMatchBlock, conjugate);
  const Party *party = findParty(run, static_cast<uint32_t>(conjugate), x);
  if (!party) {
    join(run, x, resume);
    return false;
  }
  Transaction &partner = *party->members.front();
  leaveParty(run, partner);
  dismiss(run, partner);
  if (!(x.flags & Transaction::Interrupted))
    return true;
  x.nextBlock = resume;
  x.place = Place::Held;
  return false;
}

} // namespace gpssc::rt
