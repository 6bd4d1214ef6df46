// Picks the best of several points by Kim and Nelson's fully sequential procedure, KN.
//
// A first stage estimates the variance of each pair's difference, so common random numbers shorten
// the contest. From then on a point is out once its mean trails another's by more than a margin
// that shrinks to nothing. If the best point leads all others by the indifference or more, it wins
// with at least the stated confidence.
//
// Where the measure is about a rare event, nearly all of a pair's differences are alike, and their
// variance says little. Such a pair is given the variance of a few more events than were seen.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace gpssc::rt {

class Contest {
public:
  /// `firstStage` has the same replications of each point, with NaN for no value.
  /// A point with fewer than two values does not take part. The confidence is in per cent.
  Contest(std::vector<std::vector<double>> firstStage, double indifference, double confidence);

  /// Whether a longer first stage is needed to judge the leader against each of the others. Here
  /// and below, a lower mean is better.
  bool lacksEvents(const std::function<double(uint64_t point)> &meanOf) const;
  /// Whether any point's values differ among themselves.
  bool varies() const { return widestRange > 0; }

  /// Every contender has had that many replications.
  void screen(uint64_t replications, const std::function<double(uint64_t point)> &meanOf);

  /// As of the last screening, the best first.
  const std::vector<uint64_t> &contenders() const { return remaining; }

private:
  struct Differences {
    /// Infinite if the two points have too few replications in common.
    double variance;
    /// How far unseen or miscounted events could move the mean; 0 if enough have been seen.
    double doubt;
  };

  Differences compare(uint64_t a, uint64_t b) const;

  std::vector<std::vector<double>> firstStage;
  double indifference, hSquared = 0, widestRange = 0;
  /// So many events may be due, within a pair's risk, where none was seen.
  double unseenEvents = 0;
  std::vector<uint64_t> remaining;
};

} // namespace gpssc::rt
