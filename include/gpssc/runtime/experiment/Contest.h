// Picks the best of several points by Kim and Nelson's fully sequential procedure, KN.
//
// A first stage estimates the variance of each pair's difference, so common random numbers shorten
// the contest. From then on a point is out once its mean trails another's by more than a margin
// that shrinks to nothing. If the best point leads all others by the indifference or more, it wins
// with at least the stated confidence.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace gpssc::rt {

class Contest {
public:
  /// `firstStage` has the same replications of each point, with NaN for no value. Lower is better.
  /// A point with fewer than two values does not take part. The confidence is in per cent.
  Contest(std::vector<std::vector<double>> firstStage, double indifference, double confidence);

  /// Every contender has had that many replications.
  void screen(uint64_t replications, const std::function<double(uint64_t point)> &meanOf);

  /// As of the last screening, the best first.
  const std::vector<uint64_t> &contenders() const { return remaining; }

private:
  double varianceOfDifference(uint64_t a, uint64_t b) const;

  std::vector<std::vector<double>> firstStage;
  double indifference, hSquared = 0;
  std::vector<uint64_t> remaining;
};

} // namespace gpssc::rt
