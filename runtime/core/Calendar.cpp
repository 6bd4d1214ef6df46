#include "gpssc/runtime/core/Calendar.h"

#include <cmath>

namespace gpssc::rt {
namespace {

constexpr size_t FewestBuckets = 256;
/// A bucket is not searched further than this; the heap is quicker.
constexpr int LongestWalk = 8;
/// What a trip through the heap costs, in steps of a walk.
constexpr int64_t HeapCost = 8;
/// The ring spans so many mean waits, so that few events lie beyond it.
constexpr double WaitsCovered = 6;

bool comesBefore(const Transaction *a, const Transaction *b) {
  return std::pair(a->due, a->ticket) < std::pair(b->due, b->ticket);
}

/// Sparse buckets save comparisons, until the ring outgrows the cache.
size_t bucketsFor(size_t events) {
  const size_t perEvent = events < 4096 ? 16 : 4;
  return std::bit_ceil(std::max(events * perEvent, FewestBuckets));
}

/// The mean time between the first of the events, for a run that has shown no pace yet.
double expectedGap(std::vector<Transaction *> &events, double clock) {
  const size_t rank = events.size() / 4;
  std::ranges::nth_element(events, events.begin() + static_cast<ptrdiff_t>(rank), {},
                           [](const Transaction *x) { return x->due; });
  return (events[rank]->due - clock) / static_cast<double>(rank + 1);
}

} // namespace

inline int64_t Calendar::bucketOf(double time) const {
  return static_cast<int64_t>(std::min((time - origin) * bucketsPerTime, 0x1p62));
}

/// Within a bucket a newcomer goes ahead of equal times, so that ties cost no walk.
[[gnu::always_inline]] inline void Calendar::file(Transaction &x) {
  const int64_t bucket = bucketOf(x.due);
  if (bucket - firstWord * 64 > bucketMask) [[unlikely]] {
    fileInHeap(x);
    return;
  }
  const int64_t index = bucket & bucketMask;
  uint64_t &word = occupied[index / 64];
  const uint64_t bit = uint64_t{1} << index % 64;
  if (word & bit) {
    Transaction **link = &buckets[index];
    for (int steps = 0; *link && (*link)->due < x.due; link = &(*link)->link, --credit) {
      if (++steps > LongestWalk) {
        fileInHeap(x);
        return;
      }
    }
    x.link = *link;
    *link = &x;
  } else {
    word |= bit;
    x.link = nullptr;
    buckets[index] = &x;
  }
  ++inBuckets;
}

[[gnu::noinline]] void Calendar::fileInHeap(Transaction &x) {
  heap.push_back({x.due, x.ticket, &x});
  std::ranges::push_heap(heap, std::greater());
  heapTop = heap.front().due;
  credit -= HeapCost;
}

void Calendar::add(Transaction &x, double clock) {
  x.ticket = ++lastTicket;
  file(x);
  if (credit < 0 || lastTicket == ~0U) [[unlikely]]
    review(clock);
}

inline int64_t Calendar::firstOccupiedBucket() {
  const int64_t wordMask = bucketMask / 64;
  int64_t word = firstWord;
  for (; !occupied[word & wordMask]; ++word)
    --credit;
  return word * 64 + std::countr_zero(occupied[word & wordMask]);
}

inline Transaction &Calendar::takeFrom(int64_t bucket) {
  const uint64_t index = bucket & bucketMask;
  Transaction &x = *buckets[index];
  buckets[index] = x.link;
  occupied[index / 64] ^= uint64_t{!x.link} << index % 64;
  --inBuckets;
  return x;
}

[[gnu::noinline]] Transaction &Calendar::takeFromHeap() {
  Transaction &x = *heap.front().transaction;
  std::ranges::pop_heap(heap, std::greater());
  heap.pop_back();
  refreshHeapTop();
  firstWord = bucketOf(x.due) / 64;
  return x;
}

void Calendar::refreshHeapTop() {
  while (!heap.empty() && heap.front().isStale()) {
    std::ranges::pop_heap(heap, std::greater());
    heap.pop_back();
  }
  heapTop = heap.empty() ? Never : heap.front().due;
}

Calendar::Earliest Calendar::takeEarliest() {
  ++takenSinceReview;
  if (inBuckets) [[likely]] {
    const int64_t bucket = firstOccupiedBucket();
    if (buckets[bucket & bucketMask]->due < heapTop) [[likely]] {
      firstWord = bucket >> 6;
      Transaction &x = takeFrom(bucket);
      // Comparing with itself when alone spares a branch that cannot be predicted.
      const Transaction &neighbour = x.link ? *x.link : x;
      return {&x, static_cast<bool>((neighbour.due == x.due) & (&neighbour != &x))};
    }
  }
  return {heap.empty() ? nullptr : &takeFromHeap(), true};
}

Transaction *Calendar::takeDueAt(double time) {
  const int64_t bucket = bucketOf(time);
  const int64_t index = bucket & bucketMask;
  Transaction *x = nullptr;
  if ((occupied[index / 64] >> index % 64 & 1) && buckets[index]->due == time)
    x = &takeFrom(bucket);
  else if (heapTop == time)
    x = &takeFromHeap();
  takenSinceReview += x != nullptr;
  return x;
}

double Calendar::earliestTime() {
  return inBuckets ? std::min(heapTop, buckets[firstOccupiedBucket() & bucketMask]->due) : heapTop;
}

void Calendar::remove(Transaction &x) {
  const int64_t index = bucketOf(x.due) & bucketMask;
  if (occupied[index / 64] >> index % 64 & 1) {
    if (buckets[index] == &x) {
      takeFrom(index);
      return;
    }
    for (Transaction *before = buckets[index]; before; before = before->link) {
      if (before->link == &x) {
        before->link = x.link;
        --inBuckets;
        return;
      }
    }
  }
  x.ticket = 0;
  refreshHeapTop();
}

std::vector<Transaction *> Calendar::members() const {
  std::vector<Transaction *> events;
  events.reserve(inBuckets + heap.size());
  for (size_t word = 0; word < occupied.size(); ++word)
    for (uint64_t bits = occupied[word]; bits; bits &= bits - 1)
      for (Transaction *x = buckets[word * 64 + std::countr_zero(bits)]; x; x = x->link)
        events.push_back(x);
  for (const Overflow &entry : heap)
    if (!entry.isStale())
      events.push_back(entry.transaction);
  return events;
}

std::vector<Transaction *> Calendar::inOrder() const {
  std::vector<Transaction *> events = members();
  std::ranges::sort(events, comesBefore);
  return events;
}

[[gnu::noinline]] void Calendar::review(double clock) {
  const auto taken = static_cast<double>(takenSinceReview);
  const bool ticketsRanOut = lastTicket == ~0U;
  const bool heapIsBloated = heap.size() > buckets.size();
  if (ticketsRanOut || heapIsBloated || static_cast<double>(creditGiven - credit) > taken / 2) {
    std::vector<Transaction *> events = ticketsRanOut ? inOrder() : members();
    if (ticketsRanOut) {
      lastTicket = 0;
      for (Transaction *x : events)
        x->ticket = ++lastTicket;
    }
    const bool hasPace = takenSinceReview >= 16 + events.size() / 16 && clock > clockAtReview;
    rebuild(events, clock, hasPace ? (clock - clockAtReview) / taken : expectedGap(events, clock));
  }
  credit = creditGiven = 512 + 4 * static_cast<int64_t>(inBuckets + heap.size());
  takenSinceReview = 0;
  clockAtReview = clock;
}

void Calendar::rebuild(const std::vector<Transaction *> &events, double clock, double gap) {
  const size_t count = bucketsFor(events.size());
  // By Little's law, the mean wait is the number of events times the gap between them.
  const double span = WaitsCovered * static_cast<double>(events.size()) * gap;
  if (const double density = static_cast<double>(count) / span; std::isnormal(density))
    bucketsPerTime = density;
  origin = clock;
  firstWord = 0;
  bucketMask = static_cast<int64_t>(count) - 1;
  buckets.resize(count);
  occupied.assign(count / 64, 0);
  inBuckets = 0;
  heap.clear();
  heapTop = Never;
  for (Transaction *x : events)
    file(*x);
}

/// Keeps the width of a bucket, which the next replication will want too.
void Calendar::clear() {
  if (buckets.empty()) {
    buckets.resize(FewestBuckets);
    occupied.resize(FewestBuckets / 64);
    bucketMask = FewestBuckets - 1;
  }
  if (inBuckets)
    std::ranges::fill(occupied, 0);
  heap.clear();
  heapTop = Never;
  inBuckets = takenSinceReview = lastTicket = 0;
  origin = clockAtReview = 0;
  firstWord = 0;
  credit = creditGiven = 256;
}

} // namespace gpssc::rt
