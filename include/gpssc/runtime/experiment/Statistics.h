// Summaries of many observations that do not depend on their order.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>

namespace gpssc::rt {

/// The deviation and the interval are NaN for fewer than two observations, and all but the count
/// for none.
struct Summary {
  static constexpr double Unknown = std::numeric_limits<double>::quiet_NaN();

  uint64_t count = 0;
  double mean = Unknown, deviation = Unknown;
  /// The 95% Student-t interval of the mean.
  double low = Unknown, high = Unknown;
  double least = Unknown, most = Unknown;
};

/// Keeps the sum and the sum of squares exactly, so that no division of the work among threads can
/// change a digit. Good for 2^41 observations.
class Accumulator {
public:
  void add(double value) {
    ++count;
    least = value < least ? value : least;
    most = value > most ? value : most;

    const auto bits = std::bit_cast<uint64_t>(value);
    const unsigned biased = bits >> 52 & 0x7FF;
    const uint64_t mantissa = (bits & MantissaMask >> 1) | uint64_t{biased != 0} << 52;
    const unsigned exponent = biased ? biased - 1 : 0;
    const auto magnitude = static_cast<int64_t>(mantissa);
    addTerm(sum.data(), value < 0 ? -magnitude : magnitude, exponent);
    const Wide square = Wide{magnitude} * magnitude;
    addTerm(squares.data(), static_cast<int64_t>(square & MantissaMask), 2 * exponent);
    addTerm(squares.data(), static_cast<int64_t>(square >> 53), 2 * exponent + 53);
  }

  void addZeros(uint64_t zeros);
  void merge(const Accumulator &other);
  uint64_t size() const { return count; }
  Summary summarise() const;

  using Wide = __int128;
  static constexpr unsigned BitsPerBin = 32;

private:
  static constexpr uint64_t MantissaMask = (uint64_t{1} << 53) - 1;

  static void addTerm(Wide *bins, int64_t mantissa, unsigned exponent) {
    bins[exponent / BitsPerBin] += Wide{mantissa} * (int64_t{1} << exponent % BitsPerBin);
  }

  uint64_t count = 0;
  double least = std::numeric_limits<double>::infinity(), most = -least;
  /// Bin i counts units of 2^(32 i) times the smallest double, or times its square.
  std::array<Wide, 2048 / BitsPerBin> sum{};
  std::array<Wide, 4096 / BitsPerBin + 2> squares{};
};

} // namespace gpssc::rt
