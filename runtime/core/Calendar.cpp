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

/// Sparse buckets save comparisons, until the ring outgrows the cache.
size_t bucketsFor(size_t events) {
  const size_t perEvent = events < 4096 ? 32 : 8;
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

/// Within a bucket a newcomer goes ahead of equal times, so that ties cost no walk.
void Calendar::file(Transaction &x) {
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

void Calendar::fileInHeap(Transaction &x) {
  // Overflow::isStale reads this, even where nothing else keeps it.
  x.place = Place::Future;
  heap.push_back({x.due, x.ticket, &x});
  std::ranges::push_heap(heap, std::greater());
  heapTop = heap.front().due;
  credit -= HeapCost;
}

void Calendar::addSlowly(Transaction &x, double clock) {
  file(x);
  if (credit < 0)
    review(clock);
}

Event Calendar::takeSlowly(double clock) {
  if (credit < 0)
    review(clock);
  const int64_t wordMask = bucketMask >> 6;
  int64_t word = std::exchange(firstWord, bucketOf(clock) >> 6);
  if (inBuckets) {
    for (; !occupied[word & wordMask]; ++word)
      --credit;
    const uint64_t index = (word & wordMask) * 64 + std::countr_zero(occupied[word & wordMask]);
    if (buckets[index]->due <= heapTop)
      return takeFrom(index);
  }
  if (heap.empty())
    return {};
  const Event earliest{heapTop, heap.front().transaction};
  std::ranges::pop_heap(heap, std::greater());
  heap.pop_back();
  refreshHeapTop();
  return earliest;
}

void Calendar::refreshHeapTop() {
  while (!heap.empty() && heap.front().isStale()) {
    std::ranges::pop_heap(heap, std::greater());
    heap.pop_back();
  }
  heapTop = heap.empty() ? Never : heap.front().due;
}

void Calendar::remove(Transaction &x) {
  const int64_t index = bucketOf(x.due) & bucketMask;
  if (occupied[index / 64] >> index % 64 & 1) {
    if (buckets[index] == &x) {
      takeFrom(index);
      return;
    }
    Transaction *before = buckets[index];
    for (int steps = 0; before && steps < LongestWalk; before = before->link, ++steps) {
      if (before->link == &x) {
        before->link = x.link;
        --inBuckets;
        return;
      }
    }
    // A crowd of ties moves to the heap, from which removal needs no search. That is no fault of
    // the layout, and a rebuild would only undo it.
    const int64_t creditBefore = credit;
    while (before && buckets[index])
      fileInHeap(*takeFrom(index).transaction);
    credit = creditBefore;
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

void Calendar::review(double clock) {
  const auto taken = static_cast<double>(takenSinceReview);
  const bool heapIsBloated = heap.size() > buckets.size();
  const bool wastes = heapIsBloated || static_cast<double>(creditGiven - credit) > taken / 4;
  if (std::vector<Transaction *> events; wastes && !(events = members()).empty()) {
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
  inBuckets = takenSinceReview = 0;
  origin = clockAtReview = 0;
  firstWord = 0;
  credit = creditGiven = 256;
}

} // namespace gpssc::rt
