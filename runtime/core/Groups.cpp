// JOIN, REMOVE, EXAMINE, SCAN and ALTER. Members are kept in the order of joining.
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {
namespace {

bool isMember(const Group &group, const Transaction &x) {
  return x.hasExtras() &&
         std::ranges::count(x.extras->memberships, &group, &Extras::Membership::group);
}

/// Up to `limit` members whose attribute stands in that relation to the reference.
std::vector<Transaction *> choose(Run run, At at, const Group &group, int64_t limit,
                                  Relation relation, Deferred attribute, Deferred reference) {
  std::vector<Transaction *> chosen;
  if (group.members.size() == 0)
    return chosen;
  const auto valueOf = [&](Transaction *x) {
    return evaluateNumber(run, onBehalfOf(*x, at), attribute);
  };
  double wanted = 0;
  if (attribute && isExtreme(relation)) {
    wanted = relation == Relation::Min ? Never : -Never;
    for (Transaction *x : *group.members)
      wanted =
          relation == Relation::Min ? std::min(wanted, valueOf(x)) : std::max(wanted, valueOf(x));
  } else if (attribute) {
    wanted = evaluateNumber(run, at, reference);
  }
  for (Transaction *x : *group.members) {
    if (std::ssize(chosen) == limit)
      break;
    if (!attribute || holds(relation, valueOf(x), wanted))
      chosen.push_back(x);
  }
  return chosen;
}

bool isEnough(const std::vector<Transaction *> &chosen, int64_t limit) {
  return std::ssize(chosen) >= std::max<int64_t>(limit, 1);
}

} // namespace

bool leaveGroup(Run run, Group &group, Transaction &x) {
  if (!isMember(group, x))
    return false;
  auto &memberships = x.extras->memberships;
  const auto membership = std::ranges::find(memberships, &group, &Extras::Membership::group);
  group.members->erase(membership->position);
  memberships.erase(membership);
  wake(run, group.retry);
  return true;
}

COLD_OPERATION(void, JoinGroup, Group &group) {
  if (isMember(group, *at.x))
    return;
  auto &members = group.members.in(run.sim.arena);
  extrasOf(run.sim, *at.x).memberships.push_back({&group, members.insert(members.end(), at.x)});
  wake(run, group.retry);
}

COLD_OPERATION(bool, LeaveGroup, Group &group) { return leaveGroup(run, group, *at.x); }

COLD_OPERATION(bool, InGroup, Group &group) { return isMember(group, *at.x); }

COLD_OPERATION(bool, RemoveMembers, Group &group, int64_t limit, Relation relation,
               Deferred attribute, Deferred reference) {
  const auto chosen = choose(run, at, group, limit, relation, attribute, reference);
  for (Transaction *x : chosen)
    leaveGroup(run, group, *x);
  return isEnough(chosen, limit);
}

/// With no `cell`, it is the priority that changes.
COLD_OPERATION(bool, AlterMembers, Group &group, int64_t limit, Relation relation,
               Deferred attribute, Deferred reference, Deferred cell, Deferred value) {
  const auto chosen = choose(run, at, group, limit, relation, attribute, reference);
  for (Transaction *x : chosen) {
    const Value newValue = evaluate(run, at, value);
    if (x->place == Place::Linked)
      static_cast<UserChain *>(x->holder)->sortedBy = 0;
    if (cell)
      gpssc_SetCell(run, onBehalfOf(*x, at), evaluateInteger(run, at, cell), newValue);
    else
      reprioritise(run, *x, checkedPriority(run, at, truncate(toNumber(run, at, newValue))));
  }
  return isEnough(chosen, limit);
}

COLD_OPERATION(bool, ScanMembers, Group &group, Relation relation, Deferred attribute,
               Deferred reference, Deferred fetched, Deferred cell) {
  const auto chosen = choose(run, at, group, 1, relation, attribute, reference);
  if (!chosen.empty() && fetched) {
    const Value value = evaluate(run, onBehalfOf(*chosen.front(), at), fetched);
    gpssc_SetCell(run, at, evaluateInteger(run, at, cell), value);
  }
  return !chosen.empty();
}

COLD_OPERATION(void, AddNumber, NumberGroup &group, double number) {
  if (group.members.in(run.sim.arena).insert(number).second)
    wake(run, group.retry);
}

COLD_OPERATION(bool, RemoveNumber, NumberGroup &group, double number) {
  if (!group.members || !group.members->erase(number))
    return false;
  wake(run, group.retry);
  return true;
}

COLD_OPERATION(bool, HasNumber, NumberGroup &group, double number) {
  return group.members && group.members->contains(number);
}

} // namespace gpssc::rt
