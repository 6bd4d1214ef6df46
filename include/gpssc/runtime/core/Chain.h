// The chains that transactions wait on.
#pragma once

#include "gpssc/runtime/core/Transaction.h"

namespace gpssc::rt {

/// Highest priority first; within a priority, in the order of placement. Serves as the current
/// events chain and as every delay chain. While all its members are peers it is a plain queue;
/// otherwise an index of where each priority ends keeps placement from walking the chain.
class Chain {
public:
  bool empty() const { return !head; }
  Transaction *first() const { return head; }
  Transaction *last() const { return head ? tail : nullptr; }
  size_t size() const;

  void addBehindPeers(Arena &arena, Facts facts, Transaction &x) {
    x.link = nullptr;
    if (!head) {
      head = tail = &x;
    } else if (facts[Fact::OnePriority] || (!mixed && tail->priority == x.priority)) {
      tail = tail->link = &x;
    } else {
      insert(arena, x, /*aheadOfPeers=*/false);
    }
  }

  void addAheadOfPeers(Arena &arena, Transaction &x);

  /// Among its peers by turn where there are turns, and otherwise behind them.
  void addInTurn(Arena &arena, Facts facts, Transaction &x) {
    const bool isLast = !facts[Fact::Rescans] || !head ||
                        ((facts[Fact::OnePriority] || tail->priority == x.priority) &&
                         tail->turn(facts) < x.turn(facts));
    if (isLast)
      addBehindPeers(arena, facts, x);
    else
      insertInTurn(arena, facts, x);
  }

  Transaction &takeFirst(Facts facts) {
    Transaction &x = *head;
    head = x.link;
    if (!facts[Fact::OnePriority] && mixed)
      dropFromIndex(nullptr, x);
    return x;
  }

  /// Removes the member that follows `previous`, or the first if that is null.
  void removeAfter(Transaction *previous);
  /// The search starts at `earlier`, if that is given.
  void remove(Transaction &x, Transaction *earlier = nullptr);
  void clear();

private:
  struct Level {
    int32_t priority;
    Transaction *last;
  };

  /// Lowest priority first. Due dates make each newcomer the lowest, so there is room at the front.
  struct Levels {
    using allocator_type = std::pmr::polymorphic_allocator<>;
    using Iterator = std::pmr::vector<Level>::iterator;
    explicit Levels(const allocator_type &arena) : all(arena) {}

    Iterator begin() { return all.begin() + unused; }
    Iterator end() { return all.end(); }
    void insert(Iterator position, Level level);

    std::pmr::vector<Level> all;
    ptrdiff_t unused = 0;
  };

  void insert(Arena &arena, Transaction &x, bool aheadOfPeers);
  void insertInTurn(Arena &arena, Facts facts, Transaction &x);
  void dropFromIndex(Transaction *previous, Transaction &x);

  /// The tail means nothing while the chain is empty.
  Transaction *head = nullptr, *tail = nullptr;
  /// Meaningful only while `mixed`.
  Lazy<Levels> levels;
  bool mixed = false;
};

/// Those who wait for an entity to change, oldest first. A transaction can be on many of these, and
/// stays on them, even once woken, until it enters a block.
struct RetryChain {
  RetryLink *first = nullptr;
  uint32_t size = 0;
  /// False once all are woken, so that further changes in the same instant cost nothing.
  bool hasSleepers = false;
};

/// Part of a ring.
struct RetryLink {
  Transaction *transaction;
  RetryChain *chain;
  RetryLink *previous, *next;
};

} // namespace gpssc::rt
