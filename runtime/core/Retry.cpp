// Retry chains: how a transaction that TEST, GATE or TRANSFER has refused learns to try again.
//
// A change wakes everybody on the entity's chain, and mostly all but one fail again. So that this
// does not cost in proportion to their number, neighbours on a chain form a convoy if each waits
// for the same value to pass a key of its own. Only the leader is on the chains, and is woken. When
// it fails, the bounds of the keys mostly show that all would. If not, or if it gets through, the
// next takes its place and tries in its turn.
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {
namespace {

/// At the end of the chain if `previous` is null.
void addLink(Simulation &sim, Transaction &x, RetryChain &chain, RetryLink *previous) {
  RetryLink &link = sim.arena.make<RetryLink>();
  link = {&x, &chain, &link, &link};
  if (chain.size++ == 0) {
    chain.first = &link;
  } else {
    link.previous = previous ? previous : chain.first->previous;
    link.next = link.previous->next;
    link.previous->next = link.next->previous = &link;
  }
  extrasOf(sim, x).retries.push_back(&link);
  x.flags |= Transaction::OnRetryChains;
}

void removeLinks(Simulation &sim, Transaction &x) {
  for (RetryLink *link : x.extras->retries) {
    RetryChain &chain = *link->chain;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    if (chain.first == link)
      chain.first = link->next;
    if (--chain.size == 0)
      chain = {};
    sim.arena.recycle(std::span(link, 1));
  }
  x.extras->retries.clear();
  x.extras->convoy = {};
  x.flags &= ~Transaction::OnRetryChains;
}

/// Makes the first follower the leader of the rest, right behind the old one on every chain.
Transaction &detachFollowers(Simulation &sim, Transaction &leader) {
  Extras::Convoy convoy = std::exchange(leader.extras->convoy, {});
  Transaction &next = *convoy.first;
  --convoy.size;
  convoy.first = &next == convoy.last ? nullptr : next.link;
  extrasOf(sim, next).convoy = convoy;
  for (RetryLink *link : leader.extras->retries)
    addLink(sim, next, *link->chain, link);
  return next;
}

bool hasFollowers(const Transaction &x) { return x.hasExtras() && x.extras->convoy.first; }

/// The followers of the active transaction were woken with it, and come next.
void releaseFollowers(Run run, Transaction &leader) {
  Transaction &next = detachFollowers(run.sim, leader);
  if (run[Fact::Rescans])
    return readyAgain(run, next);
  next.place = Place::Current;
  run.sim.currentEvents.addAheadOfPeers(run.sim.arena, next);
}

/// Who would be tried just before this link's transaction, of those that matter to its turn.
Transaction *predecessor(Run run, const RetryLink &link, int64_t condition, size_t mostSkipped) {
  const Transaction &x = *link.transaction;
  for (const RetryLink *at = &link; at != link.chain->first && mostSkipped--;) {
    at = at->previous;
    const Transaction &other = *at->transaction;
    if (other.priority == x.priority &&
        (!run[Fact::Rescans] || other.extras->convoy.condition == condition))
      return at->transaction;
  }
  return nullptr;
}

/// The leader that a transaction which has just failed may follow, if any.
Transaction *findLeader(Run run, Transaction &x, int64_t condition, size_t mostSkipped) {
  const auto &links = x.extras->retries;
  Transaction *leader = predecessor(run, *links.front(), condition, mostSkipped);
  if (!leader || leader->place != Place::Retrying)
    return nullptr;
  const Extras::Convoy &convoy = leader->extras->convoy;
  const auto precedes = [&](const RetryLink *link) {
    return predecessor(run, *link, condition, mostSkipped) == leader;
  };
  const bool fits = convoy.condition == condition &&
                    std::ranges::equal(links, leader->extras->retries, {}, &RetryLink::chain,
                                       &RetryLink::chain) &&
                    std::all_of(links.begin() + 1, links.end(), precedes) &&
                    (!run[Fact::Rescans] ||
                     (convoy.first ? convoy.last : leader)->turn(run.facts) < x.turn(run.facts));
  return fits ? leader : nullptr;
}

/// std::nextafter raises an underflow at 0, the commonest key, and that takes a hundred cycles.
double justAbove(double number) {
  return std::bit_cast<double>(std::bit_cast<int64_t>(number + 0.0) + (number < 0 ? -1 : 1));
}

/// A convoy of one, who has just failed.
Extras::Convoy alone(int64_t condition, Relation relation, double value, double key) {
  const bool wantsMore = relation == Relation::G || relation == Relation::GE ||
                         (relation == Relation::E && value < key);
  const bool failsAtKey = !holds(relation, key, key);
  double low = key, high = key;
  if (relation != Relation::NE && wantsMore)
    std::tie(low, high) = std::pair(-Never, failsAtKey ? key : -justAbove(-key));
  else if (relation != Relation::NE)
    std::tie(low, high) = std::pair(failsAtKey ? key : justAbove(key), Never);
  return {condition, low, high, low, high};
}

Extras::Convoy joined(const Extras::Convoy &front, const Extras::Convoy &back) {
  const bool widens =
      front.widens && back.widens && back.low <= front.lastLow && back.high >= front.lastHigh;
  return {front.condition,
          std::max(front.low, back.low),
          std::min(front.high, back.high),
          back.lastLow,
          back.lastHigh,
          widens,
          front.size + back.size};
}

} // namespace

void noteWatched(Simulation &sim, RetryChain &chain) { sim.watched.push_back(&chain); }

void wakeSleepers(Run run, RetryChain &chain) {
  chain.hasSleepers = false;
  const RetryLink *link = chain.first;
  for (uint32_t i = 0; i < chain.size; ++i, link = link->next)
    if (link->transaction->place == Place::Retrying)
      readyAgain(run, *link->transaction);
}

void leaveRetryChains(Simulation &sim, Transaction &x) {
  if (hasFollowers(x))
    releaseFollowers(Run(sim), x);
  removeLinks(sim, x);
}

void disbandConvoys(Simulation &sim) {
  if (!std::exchange(sim.hasConvoys, false))
    return;
  const Run run(sim);
  sim.transactions.forEachLive([&](Transaction &x) {
    if (x.place == Place::Active && hasFollowers(x))
      releaseFollowers(run, x);
  });
  std::vector<Transaction *> ready;
  while (!sim.currentEvents.empty())
    ready.push_back(&sim.currentEvents.takeFirst(run.facts));
  for (Transaction *x : ready) {
    readyAgain(run, *x);
    while (hasFollowers(*x))
      readyAgain(run, *(x = &detachFollowers(sim, *x)));
  }
  sim.transactions.forEachLive([&](Transaction &leader) {
    for (Transaction *x = &leader; hasFollowers(*x);)
      x = &detachFollowers(sim, *x);
  });
}

INLINE_OPERATION(void, Watch) {
  run.sim.watching = true;
  run.sim.watched.clear();
}

INLINE_OPERATION(void, Unwatch) { run.sim.watching = false; }

COLD_OPERATION(void, Retry, uint32_t resume) {
  Simulation &sim = run.sim;
  Transaction &x = *at.x;
  sim.watching = false;
  // A scan would try it again at every event, and a condition on RN may then hold.
  if (run[Fact::Rescans] && sim.watched.empty())
    sim.watched.push_back(&sim.clockWatchers);
  if (sim.watched.empty())
    fail(sim, at, FaultKind::NeverRetried);

  // Failing again is no event, so that the count of those is the same with convoys and without.
  if (x.flags & Transaction::OnRetryChains)
    ++sim.fuel;
  const auto &links = extrasOf(sim, x).retries;
  for (RetryChain *chain : sim.watched)
    if (std::ranges::find(links, chain, &RetryLink::chain) == links.end())
      addLink(sim, x, *chain, nullptr);
  for (const RetryLink *link : links)
    link->chain->hasSleepers = true;
  noteRefusal(run, x);
  x.nextBlock = resume;
  x.place = Place::Retrying;
}

/// The transaction waits for `value` to stand in `relation` to `key`. All at `condition` who watch
/// the same chains wait on that same value.
COLD_OPERATION(void, RetryInConvoy, uint32_t resume, int64_t condition, Relation relation,
               double value, double key) {
  Transaction &x = *at.x;
  // A chain has about one link for each priority, and only a newcomer can afford to pass them all.
  const size_t mostSkipped = x.flags & Transaction::OnRetryChains ? 4 : ~size_t{0};
  gpssc_Retry(run, at, resume);
  Extras::Convoy &own = x.extras->convoy;
  const Extras::Convoy leading = alone(condition, relation, value, key);
  // The leader's bounds may now serve for all, unless it has come to fail on the other side.
  const bool isOnSameSide = (leading.low == -Never) == (own.low == -Never) &&
                            (leading.high == Never) == (own.high == Never);
  if (own.widens && isOnSameSide && own.first)
    std::tie(own.low, own.high) = std::tie(leading.low, leading.high);
  if (own.first && (value < own.low || value > own.high))
    releaseFollowers(run, x);
  if (!own.first)
    own = leading;

  Transaction *leader = findLeader(run, x, condition, mostSkipped);
  if (!leader)
    return;
  Extras::Convoy &front = leader->extras->convoy;
  Extras::Convoy both = joined(front, own);
  // Where the keys are in no order, all may have to be tried for the sake of one.
  constexpr uint32_t MostInNoOrder = 128;
  if (value < both.low || value > both.high || (!both.widens && both.size > MostInNoOrder))
    return;
  (front.first ? front.last->link : front.first) = &x;
  x.link = own.first;
  both.first = front.first;
  both.last = own.first ? own.last : &x;
  front = both;
  removeLinks(run.sim, x);
  shedIdleExtras(run.sim, x);
  run.sim.hasConvoys = true;
}

} // namespace gpssc::rt
