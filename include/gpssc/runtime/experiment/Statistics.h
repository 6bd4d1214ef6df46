// Summaries of many observations that do not depend on their order.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace gpssc::rt {

/// The deviation and the interval are NaN for fewer than two observations, and all but the count
/// for none.
struct Summary {
  static constexpr double Unknown = std::numeric_limits<double>::quiet_NaN();

  uint64_t count = 0;
  double mean = Unknown, deviation = Unknown;
  /// The Student-t interval of the mean.
  double low = Unknown, high = Unknown;
  double least = Unknown, most = Unknown;
};

/// A sum of up to 2^41 terms, with no rounding.
struct ExactSum {
  using Wide = __int128;
  static constexpr int BitsPerBin = 32;

  /// Adds `mantissa`, of at most 54 bits, times 2 to the `exponent`.
  void add(int64_t mantissa, int exponent);
  void merge(const ExactSum &other);
  Wide &bin(int index);

  /// Element i counts units of 2 to the power of BitsPerBin * (firstBin + i).
  std::vector<Wide> bins;
  int firstBin = 0;
};

/// Keeps the sum and the sum of squares exactly, so that no division of the work can change a
/// digit. A NaN stands for no observation.
class Accumulator {
public:
  void add(double value);
  /// Many times faster than one by one.
  void add(std::span<const double> values);
  void addZeros(uint64_t zeros);
  void merge(const Accumulator &other);
  /// Keeps the memory.
  void clear();

  uint64_t size() const { return count; }
  /// The confidence is in per cent.
  Summary summarise(double confidence = 95) const;

private:
  bool addInVectors(std::span<const double> values);

  uint64_t count = 0;
  double least = std::numeric_limits<double>::infinity(), most = -least;
  ExactSum sum, squares;
};

/// How many of a series' first values to drop as its start-up, by the marginal standard error rule
/// on means of five (MSER-5). At most half are dropped.
struct Truncation {
  size_t dropped = 0;
  /// False if the rule would have liked to drop more.
  bool settles = true;
};
Truncation truncateByMser5(std::span<const double> series);

} // namespace gpssc::rt
