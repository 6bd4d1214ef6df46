// LINK and UNLINK.
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {
namespace {

void countOut(Run run, UserChain &chain) {
  chain.remove(1, run.sim.clock);
  wake(run, chain.retry);
}

} // namespace

void sortUserChain(UserChain &chain) {
  if (!chain.heap.size())
    return;
  std::ranges::sort(*chain.heap, std::greater<>());
  for (const UserChain::Ranked &member : *chain.heap)
    chain.members->push_front(member.transaction);
  chain.heap->clear();
}

void leaveUserChain(Run run, UserChain &chain, const Transaction &x) {
  sortUserChain(chain);
  chain.members->erase(std::ranges::find(*chain.members, &x));
  countOut(run, chain);
}

/// A limit on how many members to take must not turn into the -1 that stands for ALL.
INLINE_OPERATION(int64_t, Limit, int64_t limit) {
  if (limit < 0)
    fail(run.sim, at, FaultKind::NegativeCount, "a limit", limit);
  return limit;
}

/// LINK with an alternate exit lets one transaction by, and then holds the rest until an UNLINK
/// finds the chain empty.
INLINE_OPERATION(bool, BypassChain, UserChain &chain) {
  return !std::exchange(chain.linkIndicator, true);
}

/// A newcomer goes behind those with an equal key. `keyIdentity` tells apart the keys that stay as
/// they are while a member waits, and is 0 for any other. A chain that has been filled by only one
/// such key is a heap until somebody needs its order, and can then be searched by halves.
COLD_OPERATION(void, Link, UserChain &chain, LinkOrder order, Deferred key, int64_t keyIdentity) {
  Transaction &x = *at.x;
  auto &members = chain.members.in(run.sim.arena);
  chain.sortedBy = !chain.content || chain.sortedBy == keyIdentity ? keyIdentity : 0;
  if (!chain.sortedBy)
    sortUserChain(chain);
  if (order == LinkOrder::Fifo) {
    members.push_back(&x);
  } else if (order == LinkOrder::Lifo) {
    members.push_front(&x);
  } else if (chain.sortedBy && members.empty()) {
    const double own = evaluateNumber(run, at, key);
    auto &heap = chain.heap.in(run.sim.arena);
    heap.push_back({order == LinkOrder::Ascending ? own : -own, ++run.sim.ranksGiven, &x});
    std::ranges::push_heap(heap, std::greater<>());
  } else {
    const Relation precedes = order == LinkOrder::Ascending ? Relation::L : Relation::G;
    const double own = evaluateNumber(run, at, key);
    const auto staysAhead = [&](Transaction *member) {
      --run.sim.fuel;
      return !holds(precedes, own, evaluateNumber(run, onBehalfOf(*member, at), key));
    };
    const auto follower = chain.sortedBy ? std::ranges::partition_point(members, staysAhead)
                                         : std::ranges::find_if_not(members, staysAhead);
    members.insert(follower, &x);
  }
  x.place = Place::Linked;
  x.holder = &chain;
  chain.linkIndicator |= run[Fact::Rescans];
  ++chain.entries;
  chain.add(1, run.sim.clock);
  chain.most = std::max(chain.most, chain.content);
  wake(run, chain.retry);
}

/// `limit` is negative for ALL. `test` is evaluated for each member, and `reference` for the active
/// transaction. Returns whether as many were taken as were asked for or, under the rescan policy,
/// any.
COLD_OPERATION(bool, Unlink, UserChain &chain, Deferred target, int64_t limit, bool fromBack,
               Relation relation, Deferred test, Deferred reference) {
  if (chain.content == 0) {
    chain.linkIndicator = false;
    return false;
  }
  auto &members = *chain.members;
  const double wanted = test ? evaluateNumber(run, at, reference) : 0;
  int64_t taken = 0;
  const auto send = [&](Transaction &member) {
    countOut(run, chain);
    member.nextBlock = evaluateTarget(run, at, target);
    makeReady(run, member);
    ++taken;
  };
  if (test || fromBack)
    sortUserChain(chain);
  while (chain.heap.size() && taken != limit) {
    std::ranges::pop_heap(*chain.heap, std::greater<>());
    Transaction &member = *chain.heap->back().transaction;
    chain.heap->pop_back();
    send(member);
  }
  for (size_t skipped = 0; skipped < members.size() && taken != limit;) {
    const auto position =
        fromBack ? members.end() - 1 : members.begin() + static_cast<ptrdiff_t>(skipped);
    Transaction &member = **position;
    if (test && !holds(relation, evaluateNumber(run, onBehalfOf(member, at), test), wanted)) {
      ++skipped;
      continue;
    }
    if (position == members.begin())
      members.pop_front();
    else
      members.erase(position);
    send(member);
  }
  return taken >= (run[Fact::Rescans] ? 1 : std::max<int64_t>(limit, 1));
}

} // namespace gpssc::rt
