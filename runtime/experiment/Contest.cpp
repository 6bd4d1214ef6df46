#include "gpssc/runtime/experiment/Contest.h"

#include "gpssc/runtime/core/Math.h"

#include <algorithm>
#include <cmath>

namespace gpssc::rt {

Contest::Contest(std::vector<std::vector<double>> values, double indifference, double confidence)
    : firstStage(std::move(values)), indifference(indifference) {
  int64_t fewest = INT64_MAX;
  for (uint64_t point = 0; point < firstStage.size(); ++point) {
    int64_t count = 0;
    double least = HUGE_VAL, most = -HUGE_VAL;
    for (const double value : firstStage[point]) {
      count += !std::isnan(value);
      least = std::fmin(least, value);
      most = std::fmax(most, value);
    }
    widestRange = std::max(widestRange, most - least);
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
  unseenEvents = -math::log(riskOfPair);
}

Contest::Differences Contest::compare(uint64_t a, uint64_t b) const {
  constexpr double EnoughEvents = 20;
  const double rounding = indifference * 1e-6;
  const auto forEach = [&](const auto &visit) {
    for (size_t i = 0; i < firstStage[a].size(); ++i)
      if (const double difference = firstStage[a][i] - firstStage[b][i]; !std::isnan(difference))
        visit(difference);
  };
  // Boyer and Moore's vote finds the usual difference, if there is one. Any other is an event.
  double usual = 0;
  int64_t lead = 0;
  forEach([&](double difference) {
    usual = lead ? usual : difference;
    lead += std::abs(difference - usual) <= rounding ? 1 : -1;
  });
  double count = 0, sum = 0, squares = 0, events = 0, jump = 0;
  forEach([&](double difference) {
    const double excess = difference - usual;
    ++count;
    sum += excess;
    squares += excess * excess;
    events += std::abs(excess) > rounding;
    jump = std::max(jump, std::abs(excess));
  });
  if (count < 2)
    return {HUGE_VAL, 0};
  const double variance = (squares - sum * sum / count) / (count - 1);
  if (events >= EnoughEvents)
    return {variance, 0};
  // With nothing at all to go by, the measure is taken for a count.
  if (events == 0)
    jump = varies() ? widestRange : 1;
  return {variance + unseenEvents * jump * jump / count,
          (events + 2 * unseenEvents) * jump / count};
}

bool Contest::lacksEvents(const std::function<double(uint64_t point)> &meanOf) const {
  if (remaining.size() < 2)
    return false;
  const uint64_t leader = std::ranges::min(remaining, {}, std::cref(meanOf));
  const double best = meanOf(leader);
  return std::ranges::any_of(remaining, [&](uint64_t point) {
    return point != leader && compare(point, leader).doubt > meanOf(point) - best + indifference;
  });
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
      const double variance = compare(entry->second, leader.second).variance;
      const double margin = hSquared * variance / (2 * count * indifference) - indifference / 2;
      return entry->first - leader.first > margin;
    };
    if (std::none_of(ranking.begin(), entry, beats))
      remaining.push_back(entry->second);
  }
}

} // namespace gpssc::rt
