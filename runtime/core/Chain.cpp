#include "gpssc/runtime/core/Chain.h"

namespace gpssc::rt {

size_t Chain::size() const {
  size_t count = 0;
  for (const Transaction *x = head; x; x = x->link)
    ++count;
  return count;
}

void Chain::addAheadOfPeers(Arena &arena, Transaction &x) {
  if (head && (mixed || head->priority != x.priority)) {
    insert(arena, x, /*aheadOfPeers=*/true);
    return;
  }
  if (!head)
    tail = &x;
  x.link = head;
  head = &x;
}

void Chain::Levels::insert(Iterator position, Level level) {
  constexpr ptrdiff_t FewestWorthRoom = 32;
  const ptrdiff_t lower = position - begin(), higher = end() - position;
  if (higher < FewestWorthRoom || higher < lower) {
    all.insert(position, level);
    return;
  }
  if (!unused)
    all.insert(all.begin(), unused = higher, {});
  --unused;
  *std::shift_left(begin(), begin() + lower + 1, 1) = level;
}

void Chain::insert(Arena &arena, Transaction &x, bool aheadOfPeers) {
  auto &index = levels.in(arena);
  if (!std::exchange(mixed, true)) {
    index.all.assign(1, {tail->priority, tail});
    index.unused = 0;
  }

  const auto level = std::ranges::lower_bound(index, x.priority, {}, &Level::priority);
  const bool hasPeers = level != index.end() && level->priority == x.priority;
  const auto before = hasPeers && aheadOfPeers ? level + 1 : level;
  Transaction *&link = before == index.end() ? head : before->last->link;
  x.link = link;
  link = &x;
  if (!x.link)
    tail = &x;

  if (!hasPeers)
    index.insert(level, {x.priority, &x});
  else if (!aheadOfPeers)
    level->last = &x;
}

void Chain::insertInTurn(Arena &arena, Facts facts, Transaction &x) {
  Transaction *lastPeer = tail->priority == x.priority ? tail : nullptr, **link = &head;
  if (mixed) {
    auto level = std::ranges::lower_bound(*levels, x.priority, {}, &Level::priority);
    lastPeer = level != levels->end() && level->priority == x.priority ? level++->last : nullptr;
    link = level == levels->end() ? &head : &level->last->link;
  }
  if (!lastPeer || lastPeer->turn(facts) < x.turn(facts)) {
    addBehindPeers(arena, facts, x);
    return;
  }
  while ((*link)->turn(facts) < x.turn(facts))
    link = &(*link)->link;
  x.link = std::exchange(*link, &x);
}

void Chain::dropFromIndex(Transaction *previous, Transaction &x) {
  const auto level = previous ? std::ranges::lower_bound(*levels, x.priority, {}, &Level::priority)
                              : levels->end() - 1;
  if (level->last != &x)
    return;
  if (previous && previous->priority == x.priority)
    level->last = previous;
  else
    levels->all.erase(level);
  mixed = levels->end() - levels->begin() > 1;
}

void Chain::removeAfter(Transaction *previous) {
  Transaction *&link = previous ? previous->link : head;
  Transaction &x = *link;
  link = x.link;
  if (tail == &x)
    tail = previous;
  if (mixed)
    dropFromIndex(previous, x);
}

void Chain::remove(Transaction &x, Transaction *earlier) {
  Transaction *previous = nullptr;
  for (Transaction *member = earlier ? earlier : head; member != &x; member = member->link)
    previous = member;
  removeAfter(previous);
}

void Chain::clear() {
  head = nullptr;
  mixed = false;
}

} // namespace gpssc::rt
