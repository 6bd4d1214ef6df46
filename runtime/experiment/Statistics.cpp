#include "gpssc/runtime/experiment/Statistics.h"

#include <bit>
#include <boost/math/distributions/students_t.hpp>
#include <boost/multiprecision/cpp_int.hpp>
#include <numeric>

namespace gpssc::rt {
namespace {

/// Ordinary sums fit in the 1024 bits that need no allocation.
using BigInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<1024>,
                                                 boost::multiprecision::et_off>;

/// In units of the first bin.
BigInteger total(const ExactSum &sum) {
  BigInteger value;
  for (size_t i = sum.bins.size(); i-- > 0;) {
    value *= uint64_t{1} << ExactSum::BitsPerBin;
    value += BigInteger(sum.bins[i]);
  }
  return value;
}

/// `value` times 2 to the `exponent`, to 64 bits.
long double scaled(const BigInteger &value, int exponent) {
  if (value == 0)
    return 0;
  BigInteger magnitude = abs(value);
  const int dropped = std::max(0, static_cast<int>(msb(magnitude)) - 63);
  const auto leading = static_cast<uint64_t>(magnitude >>= dropped);
  return value.sign() * std::ldexp(static_cast<long double>(leading), dropped + exponent);
}

/// Most rows of a study ask for the same quantile as the row before.
double studentQuantile(uint64_t degrees, double confidence) {
  thread_local std::pair<uint64_t, double> last;
  thread_local double t;
  if (std::exchange(last, {degrees, confidence}) != std::pair(degrees, confidence))
    t = quantile(boost::math::students_t(static_cast<double>(degrees)), (100 + confidence) / 200);
  return t;
}

constexpr size_t Lanes = 8;
using Vector = double __attribute__((vector_size(Lanes * sizeof(double))));
using Mask = int64_t __attribute__((vector_size(sizeof(Vector))));

/// A value is cut into limbs so short that a chunk's products of them add up exactly in doubles.
constexpr int LimbBits = 21, Limbs = 4;
constexpr size_t ChunkSize = 1024;

struct ChunkSums {
  uint64_t count;
  double least, most;
  /// Every value is below 2 to this power, and limb i counts units of 2^(exponent - 21 (i + 1)).
  int exponent;
  /// By limb, and by the sum of the two limbs' indices.
  std::array<double, Limbs> sums;
  std::array<double, 2 * Limbs - 1> products;
};

double powerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

/// Fails if some value has bits below the last limb. Nothing here rounds, so every CPU agrees.
[[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]] bool
sumChunk(const double *values, size_t size, ChunkSums &chunk) {
  const size_t whole = size / Lanes * Lanes;
  std::array<double, Lanes> tail;
  tail.fill(Summary::Unknown);
  std::copy(values + whole, values + size, tail.begin());

  Vector x, least = Vector{} + HUGE_VAL, most = -least;
  Mask counts{};
  for (size_t i = 0; i < size; i += Lanes) {
    std::memcpy(&x, i < whole ? values + i : tail.data(), sizeof x);
    least = x < least ? x : least;
    most = x > most ? x : most;
    counts -= x >= -HUGE_VAL;
  }
  chunk = {static_cast<uint64_t>(__builtin_reduce_add(counts)), __builtin_reduce_min(least),
           __builtin_reduce_max(most)};
  if (chunk.count)
    std::frexp(std::max(-chunk.least, chunk.most), &chunk.exponent);
  if (std::abs(chunk.exponent) > 400)
    return false;

  // Adding one of these and taking it away again rounds to a limb's unit.
  std::array<double, Limbs> rounders;
  for (int limb = 0; limb < Limbs; ++limb)
    rounders[limb] = 1.5 * powerOfTwo(52 + chunk.exponent - LimbBits * (limb + 1));
  Vector sums[Limbs] = {}, products[2 * Limbs - 1] = {};
  Mask leftOver{};
  for (size_t i = 0; i < size; i += Lanes) {
    std::memcpy(&x, i < whole ? values + i : tail.data(), sizeof x);
    x = x >= -HUGE_VAL ? x : Vector{};
    Vector limbs[Limbs];
#pragma unroll
    for (int a = 0; a < Limbs; ++a) {
      limbs[a] = (x + rounders[a]) - rounders[a];
      x -= limbs[a];
      sums[a] += limbs[a];
      const Vector doubled = limbs[a] + limbs[a];
#pragma unroll
      for (int b = 0; b < Limbs; ++b)
        if (b <= a)
          products[a + b] += limbs[b] * (b < a ? doubled : limbs[a]);
    }
    leftOver |= x != 0;
  }
  for (size_t lane = 0; lane < Lanes; ++lane) {
    for (int i = 0; i < Limbs; ++i)
      chunk.sums[i] += sums[i][lane];
    for (int i = 0; i < 2 * Limbs - 1; ++i)
      chunk.products[i] += products[i][lane];
  }
  return !__builtin_reduce_or(leftOver);
}

} // namespace

ExactSum::Wide &ExactSum::bin(int index) {
  if (bins.empty())
    firstBin = index;
  if (index < firstBin)
    bins.insert(bins.begin(), std::exchange(firstBin, index) - index, 0);
  while (index - firstBin >= std::ssize(bins))
    bins.push_back(0);
  return bins[index - firstBin];
}

void ExactSum::add(int64_t mantissa, int exponent) {
  const int shift = exponent & (BitsPerBin - 1);
  if (mantissa)
    bin((exponent - shift) / BitsPerBin) += Wide{mantissa} * (int64_t{1} << shift);
}

void ExactSum::merge(const ExactSum &other) {
  for (int i = 0; i < std::ssize(other.bins); ++i)
    bin(other.firstBin + i) += other.bins[i];
}

void Accumulator::add(double value) {
  if (std::isnan(value))
    return;
  ++count;
  least = std::min(least, value);
  most = std::max(most, value);

  constexpr int64_t Hidden = int64_t{1} << 52;
  const auto bits = std::bit_cast<int64_t>(value);
  const auto biased = static_cast<int>(bits >> 52 & 0x7FF);
  const int64_t mantissa = (bits & (Hidden - 1)) | (biased ? Hidden : 0);
  const int exponent = std::max(biased, 1) - 1075;
  sum.add(value < 0 ? -mantissa : mantissa, exponent);
  const ExactSum::Wide square = ExactSum::Wide{mantissa} * mantissa;
  squares.add(static_cast<int64_t>(square & (2 * Hidden - 1)), 2 * exponent);
  squares.add(static_cast<int64_t>(square >> 53), 2 * exponent + 53);
}

bool Accumulator::addInVectors(std::span<const double> values) {
  ChunkSums chunk;
  if (!sumChunk(values.data(), values.size(), chunk))
    return false;
  count += chunk.count;
  least = std::min(least, chunk.least);
  most = std::max(most, chunk.most);
  const auto addUnits = [](ExactSum &target, double amount, int unit) {
    target.add(static_cast<int64_t>(amount * powerOfTwo(-unit)), unit);
  };
  for (int i = Limbs; i-- > 0;)
    addUnits(sum, chunk.sums[i], chunk.exponent - LimbBits * (i + 1));
  for (int i = 2 * Limbs - 1; i-- > 0;)
    addUnits(squares, chunk.products[i], 2 * chunk.exponent - LimbBits * (i + 2));
  return true;
}

void Accumulator::add(std::span<const double> values) {
  for (size_t first = 0; first < values.size(); first += ChunkSize) {
    const auto chunk = values.subspan(first, std::min(ChunkSize, values.size() - first));
    if (chunk.size() < Lanes || !addInVectors(chunk))
      for (const double value : chunk)
        add(value);
  }
}

void Accumulator::addZeros(uint64_t zeros) {
  if (zeros) {
    add(0.0);
    count += zeros - 1;
  }
}

void Accumulator::merge(const Accumulator &other) {
  count += other.count;
  least = std::min(least, other.least);
  most = std::max(most, other.most);
  sum.merge(other.sum);
  squares.merge(other.squares);
}

void Accumulator::clear() {
  count = 0;
  least = HUGE_VAL;
  most = -HUGE_VAL;
  sum.bins.clear();
  squares.bins.clear();
}

Summary Accumulator::summarise(double confidence) const {
  Summary summary{count};
  if (count == 0)
    return summary;
  // Adding 0 turns -0 into 0, of which the order of observations could have kept either.
  summary.mean = summary.least = least + 0.0;
  summary.most = most + 0.0;
  if (count == 1)
    return summary;
  summary.deviation = 0;
  summary.low = summary.high = summary.mean;
  if (least == most)
    return summary;

  const auto n = static_cast<long double>(count);
  const BigInteger exactSum = total(sum);
  const int sumUnit = sum.firstBin * ExactSum::BitsPerBin;
  const int squareUnit = squares.firstBin * ExactSum::BitsPerBin;
  const int unit = std::min(squareUnit, 2 * sumUnit);
  const BigInteger spread = (count * total(squares) << (squareUnit - unit)) -
                            (exactSum * exactSum << (2 * sumUnit - unit));
  const long double deviation = std::sqrt(scaled(spread, unit) / (n * (n - 1)));
  const auto halfWidth =
      static_cast<double>(studentQuantile(count - 1, confidence) * deviation / std::sqrt(n));
  summary.mean = static_cast<double>(scaled(exactSum, sumUnit) / n);
  summary.deviation = static_cast<double>(deviation);
  summary.low = summary.mean - halfWidth;
  summary.high = summary.mean + halfWidth;
  return summary;
}

Truncation truncateByMser5(std::span<const double> series) {
  constexpr size_t BatchLength = 5;
  const size_t batches = series.size() / BatchLength;
  size_t best = 0;
  double mean = 0, squares = 0, leastError = HUGE_VAL;
  for (size_t first = batches; first-- > 0;) {
    const auto batch = series.subspan(first * BatchLength, BatchLength);
    const double value = std::accumulate(batch.begin(), batch.end(), 0.0) / BatchLength;
    const auto kept = static_cast<double>(batches - first);
    const double step = value - mean;
    mean += step / kept;
    squares += step * (value - mean);
    if (const double error = squares / (kept * kept); first <= batches / 2 && error <= leastError) {
      leastError = error;
      best = first;
    }
  }
  return {best * BatchLength, best < batches / 2};
}

} // namespace gpssc::rt
