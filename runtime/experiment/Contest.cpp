#include "gpssc/runtime/experiment/Contest.h"

#include "gpssc/runtime/core/Math.h"

#include <algorithm>
#include <cmath>

namespace gpssc::rt {

Contest::Contest(std::vector<std::vector<double>> values, double indifference, double confidence)
    : firstStage(std::move(values)), indifference(indifference) {
  int64_t fewest = INT64_MAX;
  for (uint64_t point = 0; point < firstStage.size(); ++point) {
    const auto count =
        std::ranges::count_if(firstStage[point], [](double value) { return !std::isnan(value); });
    if (count >= 2) {
      remaining.push_back(point);
      fewest = std::min(fewest, count);
    }
  }
  if (remaining.size() < 2)
    return;
  const auto degrees = static_cast<double>(fewest - 1);
  const double riskOfPair = (1 - confidence / 100) / static_cast<double>(remaining.size() - 1);
  hSquared = degrees * (math::pow(2 * riskOfPair, -2 / degrees) - 1);
}

/// Infinite if the two have too few replications in common.
double Contest::varianceOfDifference(uint64_t a, uint64_t b) const {
  double count = 0, shift = 0, sum = 0, squares = 0;
  for (size_t i = 0; i < firstStage[a].size(); ++i) {
    const double difference = firstStage[a][i] - firstStage[b][i];
    if (std::isnan(difference))
      continue;
    if (count++ == 0)
      shift = difference;
    sum += difference - shift;
    squares += (difference - shift) * (difference - shift);
  }
  return count < 2 ? HUGE_VAL : (squares - sum * sum / count) / (count - 1);
}

void Contest::screen(uint64_t replications, const std::function<double(uint64_t point)> &meanOf) {
  std::vector<std::pair<double, uint64_t>> ranking;
  ranking.reserve(remaining.size());
  for (const uint64_t point : remaining)
    ranking.emplace_back(meanOf(point), point);
  std::ranges::sort(ranking);

  const auto count = static_cast<double>(replications);
  remaining.clear();
  for (auto entry = ranking.begin(); entry != ranking.end(); ++entry) {
    // With no margin left, a tie goes to the earlier point.
    const auto beats = [&](const std::pair<double, uint64_t> &leader) {
      const double variance = varianceOfDifference(entry->second, leader.second);
      const double margin = hSquared * variance / (2 * count * indifference) - indifference / 2;
      return entry->first - leader.first > margin;
    };
    if (std::none_of(ranking.begin(), entry, beats))
      remaining.push_back(entry->second);
  }
}

} // namespace gpssc::rt
