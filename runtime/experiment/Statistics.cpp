#include "gpssc/runtime/experiment/Statistics.h"

#include <boost/math/distributions/students_t.hpp>
#include <boost/multiprecision/cpp_int.hpp>
#include <span>

namespace gpssc::rt {
namespace {

using BigInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                 boost::multiprecision::et_off>;

/// The smallest double is 2 to this power.
constexpr int UnitExponent = -1074;

BigInteger total(std::span<const Accumulator::Wide> bins) {
  BigInteger sum;
  for (size_t i = 0; i < bins.size(); ++i) {
    const BigInteger term = BigInteger(bins[i] < 0 ? -bins[i] : bins[i]);
    if (bins[i])
      sum += (bins[i] < 0 ? -1 : 1) * (term << i * Accumulator::BitsPerBin);
  }
  return sum;
}

/// `value` times 2 to the `exponent`, to 64 bits.
long double scaled(const BigInteger &value, int exponent) {
  if (value == 0)
    return 0;
  const BigInteger magnitude = abs(value);
  const int dropped = std::max(0, static_cast<int>(msb(magnitude)) - 63);
  const auto leading = static_cast<uint64_t>(magnitude >> dropped);
  return value.sign() * std::ldexp(static_cast<long double>(leading), dropped + exponent);
}

} // namespace

void Accumulator::addZeros(uint64_t zeros) {
  if (zeros) {
    add(0);
    count += zeros - 1;
  }
}

void Accumulator::merge(const Accumulator &other) {
  count += other.count;
  least = std::min(least, other.least);
  most = std::max(most, other.most);
  std::ranges::transform(sum, other.sum, sum.begin(), std::plus());
  std::ranges::transform(squares, other.squares, squares.begin(), std::plus());
}

Summary Accumulator::summarise() const {
  Summary summary{count};
  if (count == 0)
    return summary;
  // Adding 0 turns -0 into 0, of which the order of observations could have kept either.
  summary.least = least + 0.0;
  summary.most = most + 0.0;
  const auto n = static_cast<long double>(count);
  const BigInteger exactSum = total(sum);
  summary.mean = static_cast<double>(scaled(exactSum, UnitExponent) / n);
  if (count == 1)
    return summary;

  const BigInteger spread = count * total(squares) - exactSum * exactSum;
  const long double deviation = std::sqrt(scaled(spread, 2 * UnitExponent) / (n * (n - 1)));
  const double t = quantile(boost::math::students_t(static_cast<double>(count - 1)), 0.975);
  const auto halfWidth = static_cast<double>(t * deviation / std::sqrt(n));
  summary.deviation = static_cast<double>(deviation);
  summary.low = summary.mean - halfWidth;
  summary.high = summary.mean + halfWidth;
  return summary;
}

} // namespace gpssc::rt
