// The modern generator.
#include "gpssc/runtime/core/Streams.h"

#include <Random123/threefry.h>
#include <bit>

namespace gpssc::rt {

namespace {

/// The middle of one of 2^52 equal parts of the unit interval.
[[gnu::always_inline]] inline double toFraction(uint64_t word) {
  return std::bit_cast<double>(word >> 12 | std::bit_cast<uint64_t>(1.0)) - (1 - 0x1p-53);
}

/// -ln(u) for a positive normal u, to within two units in the last place. It is here, and not from
/// a library, because it must vectorise and still give the same bits at every vector width.
///
/// With u = m * 2^e and m within a factor of sqrt(2) of 1, ln(m) = 2 atanh(s) for
/// s = (m - 1) / (m + 1), and |s| < 0.172 lets ten terms of the series reach full precision.
[[gnu::always_inline]] inline double negatedLog(double u) {
  constexpr uint64_t HalfRoot2 = 0x3FE6A09E667F3BCD, One = 0x3FF0000000000000;
  constexpr uint64_t Mantissa = (uint64_t{1} << 52) - 1;
  constexpr double Ln2 = 0.693147180559945309417;
  const uint64_t shifted = std::bit_cast<uint64_t>(u) + (One - HalfRoot2);
  const double m = std::bit_cast<double>((shifted & Mantissa) + HalfRoot2);
  const double e =
      std::bit_cast<double>(shifted >> 52 | std::bit_cast<uint64_t>(0x1p52)) - (0x1p52 + 1023);

  const double s = (m - 1) / (m + 1), z = s * s, z2 = z * z, z4 = z2 * z2;
  const double low = (2.0 / 3 + 2.0 / 5 * z) + z2 * (2.0 / 7 + 2.0 / 9 * z);
  const double high = (2.0 / 11 + 2.0 / 13 * z) + z2 * (2.0 / 15 + 2.0 / 17 * z) + z4 * (2.0 / 19);
  return -(e * Ln2 + (2 * s + s * z * (low + z4 * high)));
}

[[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]] void
fill(uint64_t seed, uint64_t place, uint64_t replication, uint64_t batch, Variate variate,
     double *values, size_t count) {
  constexpr unsigned Half = BatchSize / 2;
  for (double *part = values + count; part != values; ++batch) {
    part -= BatchSize;
#pragma clang loop vectorize_width(Half)
    for (unsigned i = 0; i < Half; ++i) {
      const auto words = r123::Threefry2x64()({{batch * Half + i, replication}}, {{seed, place}});
      part[i] = toFraction(words[0]);
      part[Half + i] = toFraction(words[1]);
    }
  }
  if (variate != Variate::Exponential)
    return;
  for (double *part = values + count; part != values;) {
    part -= BatchSize;
#pragma clang loop vectorize_width(BatchSize)
    for (unsigned i = 0; i < BatchSize; ++i)
      part[i] = negatedLog(part[i]);
  }
}

} // namespace

void makeBatch(const SubstreamKey &key, uint64_t batch, Variate variate, std::span<double> values) {
  fill(key.seed, uint64_t{key.stream} << 32 | key.site, key.replication, batch, variate,
       values.data(), values.size());
}

} // namespace gpssc::rt
