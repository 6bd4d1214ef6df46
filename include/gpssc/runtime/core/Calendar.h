// The future events chain for more events than fit in registers.
#pragma once

#include "gpssc/runtime/core/Transaction.h"

#include <limits>

namespace gpssc::rt {

constexpr double Never = std::numeric_limits<double>::infinity();

/// A ring of narrow time buckets, most of them empty, with a bitmap of the occupied ones: adding
/// and taking an event are a few instructions with no search. An event that lies beyond the ring,
/// or in a crowded bucket, goes to a heap, so the worst case is logarithmic. When too much of that
/// happens the ring is rebuilt to fit the pace of the run. None of this affects the order.
class Calendar {
public:
  struct Earliest {
    Transaction *transaction;
    /// False only if no other event has the same time.
    bool mayBeTied;
  };

  Calendar() { clear(); }

  void add(Transaction &x, double clock);
  /// The transaction is null if there is none.
  Earliest takeEarliest();
  /// Takes some event that is due at `time`, the earliest time there can be, if one is.
  Transaction *takeDueAt(double time);
  double earliestTime();
  void remove(Transaction &x);
  /// By time, then in the order of adding.
  std::vector<Transaction *> inOrder() const;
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

  int64_t bucketOf(double time) const;
  void file(Transaction &x);
  void fileInHeap(Transaction &x);
  int64_t firstOccupiedBucket();
  Transaction &takeFrom(int64_t bucket);
  Transaction &takeFromHeap();
  void refreshHeapTop();
  std::vector<Transaction *> members() const;
  void review(double clock);
  void rebuild(const std::vector<Transaction *> &events, double clock, double gap);

  std::vector<Transaction *> buckets;
  std::vector<uint64_t> occupied;
  int64_t bucketMask = 0;
  /// The ring covers the buckets from this word of the bitmap on.
  int64_t firstWord = 0;
  double origin = 0, bucketsPerTime = 1;
  size_t inBuckets = 0;

  std::vector<Overflow> heap;
  double heapTop = Never;

  uint32_t lastTicket = 0;
  /// Each step of wasted work uses up credit; the layout is reviewed when none is left.
  int64_t credit = 0, creditGiven = 0;
  uint64_t takenSinceReview = 0;
  double clockAtReview = 0;
};

} // namespace gpssc::rt
