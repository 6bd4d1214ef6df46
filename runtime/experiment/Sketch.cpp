#include "gpssc/runtime/experiment/Sketch.h"

#include "gpssc/runtime/core/Math.h"

#include <algorithm>
#include <bit>

namespace gpssc::rt {
namespace {

/// The least of 1, 2 and 5 times a power of ten that is at least `width`.
double roundWidth(double width) {
  const double decade = math::pow(10, std::floor(math::log(width) / math::log(10)));
  for (const double multiple : {1, 2, 5})
    if (multiple * decade >= width)
      return multiple * decade;
  return 10 * decade;
}

} // namespace

/// Towards zero, so that 0 and small whole numbers stay as they are.
double Sketch::cut(double value) const {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) >> droppedBits << droppedBits) + 0.0;
}

void Sketch::add(double value, uint64_t times) {
  if (std::isnan(value) || !times)
    return;
  value = cut(value);
  // The search has no branch to mispredict, which makes it several times faster than the library's.
  Entry *found = entries.data();
  for (size_t left = sorted; left > 1; left -= left / 2)
    found += __builtin_unpredictable(found[left / 2].value <= value) ? left / 2 : 0;
  if (sorted && found->value == value) {
    found->count += times;
    return;
  }
  entries.push_back({value, times});
  if (entries.size() >= 2 * sorted + 16)
    settle();
}

void Sketch::merge(const Sketch &other) {
  droppedBits = std::max(droppedBits, other.droppedBits);
  entries.insert(entries.end(), other.entries.begin(), other.entries.end());
  settle();
}

void Sketch::settle() {
  const auto fresh = entries.begin() + static_cast<ptrdiff_t>(sorted);
  std::ranges::sort(fresh, entries.end(), {}, &Entry::value);
  std::vector<Entry> merged(entries.size());
  std::ranges::merge(entries.begin(), fresh, fresh, entries.end(), merged.begin(), {},
                     &Entry::value, &Entry::value);
  entries = std::move(merged);
  for (;; ++droppedBits) {
    sorted = 0;
    for (const Entry entry : entries) {
      if (const double value = cut(entry.value); sorted && entries[sorted - 1].value == value)
        entries[sorted - 1].count += entry.count;
      else
        entries[sorted++] = {value, entry.count};
    }
    entries.resize(sorted);
    if (sorted <= capacity)
      return;
  }
}

double Sketch::quantile(double probability) {
  settle();
  uint64_t count = 0;
  for (const Entry &entry : entries)
    count += entry.count;
  if (!count)
    return Summary::Unknown;
  const double position = probability * static_cast<double>(count - 1);
  const auto rank = static_cast<uint64_t>(position);
  const Entry *entry = entries.data();
  uint64_t through = entry->count;
  while (through <= rank)
    through += (++entry)->count;
  if (rank + 1 < through || through == count)
    return entry->value;
  return std::lerp(entry->value, entry[1].value, position - static_cast<double>(rank));
}

Histogram Sketch::histogram() {
  constexpr double MostBins = 40;
  settle();
  if (entries.empty())
    return {};
  uint64_t count = 0;
  bool isWhole = true;
  for (const Entry &entry : entries) {
    count += entry.count;
    isWhole &= entry.value == std::floor(entry.value);
  }
  const double least = entries.front().value, most = entries.back().value;
  const double bins = std::clamp(2 * std::sqrt(static_cast<double>(count)), 4.0, MostBins);
  const double narrowest = most / bins - least / bins;
  if (!std::isnormal(narrowest))
    return {least, 0, {count}};

  Histogram result{0, roundWidth(isWhole ? std::max(narrowest, 1.0) : narrowest)};
  const double firstBin = std::floor(least / result.width);
  result.first = firstBin * result.width;
  for (const Entry &entry : entries) {
    const auto bin = static_cast<size_t>(std::floor(entry.value / result.width) - firstBin);
    result.counts.resize(bin + 1);
    result.counts[bin] += entry.count;
  }
  return result;
}

} // namespace gpssc::rt
