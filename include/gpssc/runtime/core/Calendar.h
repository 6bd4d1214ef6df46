// The future events that do not fit in registers.
#pragma once

#include "gpssc/runtime/core/Transaction.h"

#include <limits>

/// Marks the rare part of an inline operation, so that it stays a call into the runtime. The
/// function needs external linkage.
#define OUT_OF_LINE [[gnu::noinline]]

namespace gpssc::rt {

constexpr double Never = std::numeric_limits<double>::infinity();

/// The transaction means nothing if the event is never due.
struct Event {
  double due = Never;
  Transaction *transaction = nullptr;
};

/// A ring of narrow time buckets, most of them empty, with a bitmap of the occupied ones: adding
/// and taking an event are a few instructions with no search. An event that lies beyond the ring,
/// or in a crowded bucket, goes to a heap, so the worst case is logarithmic. When too much of that
/// happens the ring is rebuilt to fit the pace of the run. Ties come out in any order.
class Calendar {
public:
  Calendar() { clear(); }

  /// No event may be due before the clock.
  void add(Event event, double clock) {
    const int64_t bucket = bucketOf(event.due);
    const uint64_t index = bucket & bucketMask, bit = uint64_t{1} << index % 64;
    uint64_t &word = occupied[index / 64];
    if (bucket - firstWord * 64 > bucketMask || (word & bit)) [[unlikely]]
      return addSlowly(*event.transaction, clock);
    word |= bit;
    event.transaction->link = nullptr;
    buckets[index] = event.transaction;
    ++inBuckets;
  }

  Event takeEarliest(double clock) {
    ++takenSinceReview;
    // Looking at two words at once spares a branch that would be guessed wrong at each boundary.
    const int64_t wordMask = bucketMask >> 6;
    const uint64_t near = occupied[firstWord & wordMask],
                   far = occupied[(firstWord + 1) & wordMask];
    const uint64_t word = __builtin_unpredictable(near != 0) ? near : far;
    const uint64_t index = ((firstWord + !near) * 64 + std::countr_zero(word)) & bucketMask;
    if (!word || !(buckets[index]->due <= heapTop)) [[unlikely]]
      return takeSlowly(clock);
    firstWord = bucketOf(clock) >> 6;
    // With many events, the records are not in the cache. This fetches one that is soon due.
    const uint64_t soon = (index + 48) & bucketMask;
    const int gap = std::countr_zero(occupied[soon / 64] >> soon % 64);
    __builtin_prefetch(buckets[(soon + gap) & bucketMask]);
    return takeFrom(index);
  }

  void remove(Transaction &x);
  /// In no order.
  std::vector<Transaction *> members() const;
  void clear();

private:
  struct Overflow {
    double due;
    uint32_t ticket;
    Transaction *transaction;

    bool operator>(const Overflow &other) const { return due > other.due; }
    /// Removal leaves the entry behind until it reaches the top.
    bool isStale() const {
      return transaction->place != Place::Future || transaction->ticket != ticket;
    }
  };

  int64_t bucketOf(double time) const {
    return static_cast<int64_t>(std::min((time - origin) * bucketsPerTime, 0x1p62));
  }
  Event takeFrom(uint64_t index) {
    Transaction &x = *buckets[index];
    buckets[index] = x.link;
    occupied[index / 64] ^= uint64_t{!x.link} << index % 64;
    --inBuckets;
    return {x.due, &x};
  }

  OUT_OF_LINE void addSlowly(Transaction &x, double clock);
  OUT_OF_LINE Event takeSlowly(double clock);
  void file(Transaction &x);
  void fileInHeap(Transaction &x);
  void refreshHeapTop();
  void review(double clock);
  void rebuild(const std::vector<Transaction *> &events, double clock, double gap);

  std::vector<Transaction *> buckets;
  std::vector<uint64_t> occupied;
  int64_t bucketMask = 0;
  /// The ring covers the buckets from this word of the bitmap on. It never passes the clock.
  int64_t firstWord = 0;
  double origin = 0, bucketsPerTime = 1;
  size_t inBuckets = 0;

  std::vector<Overflow> heap;
  double heapTop = Never;

  /// Each step of wasted work uses up credit; the layout is reviewed when none is left.
  int64_t credit = 0, creditGiven = 0;
  uint64_t takenSinceReview = 0;
  double clockAtReview = 0;
};

} // namespace gpssc::rt
