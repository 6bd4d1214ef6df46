// The summary of a measure over replications.
#include "gpssc/runtime/experiment/Statistics.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <gtest/gtest.h>
#include <numbers>
#include <numeric>
#include <random>
#include <vector>

namespace gpssc::rt {
namespace {

Accumulator accumulate(const std::vector<double> &values) {
  Accumulator accumulator;
  for (const double value : values)
    accumulator.add(value);
  return accumulator;
}

Summary summarise(const std::vector<double> &values) { return accumulate(values).summarise(); }

/// Compares more strictly than doubles do: -0 differs from 0.
std::array<uint64_t, 7> bitsOf(const Summary &s) {
  const auto bits = [](double figure) { return std::bit_cast<uint64_t>(figure); };
  return {s.count,      bits(s.mean),  bits(s.deviation), bits(s.low),
          bits(s.high), bits(s.least), bits(s.most)};
}

/// Of both signs and so many magnitudes that an ordinary sum would depend on their order.
std::vector<double> unevenValues(std::mt19937_64 &random) {
  std::vector<double> values(2000);
  for (double &value : values) {
    const auto mantissa = static_cast<double>(static_cast<int64_t>(random()));
    value = std::ldexp(mantissa, static_cast<int>(random() % 200) - 150);
  }
  return values;
}

TEST(Accumulator, KnowsNothingWithoutObservations) {
  const Summary s = summarise({});
  EXPECT_EQ(s.count, 0U);
  for (const double figure : {s.mean, s.deviation, s.low, s.high, s.least, s.most})
    EXPECT_TRUE(std::isnan(figure));
}

TEST(Accumulator, GivesOneObservationBackWithNoSpread) {
  for (const double value : {0.0, -0.1, DBL_MAX, -DBL_MAX, DBL_MIN, DBL_TRUE_MIN, DBL_MIN / 3}) {
    const Summary s = summarise({value});
    for (const double figure : {s.mean, s.least, s.most})
      EXPECT_EQ(figure, value);
    for (const double figure : {s.deviation, s.low, s.high})
      EXPECT_TRUE(std::isnan(figure));
  }
}

TEST(Accumulator, AConstantHasNoDeviationAtAll) {
  for (const double value : {0.1, -1e9 / 7, DBL_MAX, DBL_TRUE_MIN}) {
    const Summary s = summarise(std::vector(100'003, value));
    EXPECT_EQ(s.deviation, 0);
    for (const double figure : {s.mean, s.low, s.high})
      EXPECT_EQ(figure, value);
  }
}

TEST(Accumulator, LosesNothingToCancellation) {
  std::mt19937_64 random(1);
  Accumulator accumulator = accumulate({DBL_MAX, 0x1p-1000, -DBL_MAX});
  for (const double value : unevenValues(random))
    accumulator.merge(accumulate({value, -value}));
  accumulator.addZeros(4096 - accumulator.size());
  EXPECT_EQ(accumulator.summarise().mean, 0x1p-1012);
}

TEST(Accumulator, FindsASmallSpreadAtAnyOffsetAndScale) {
  for (const int exponent : {-1000, -31, 0, 1, 900}) {
    // The numbers 1 to n have the sample variance n (n + 1) / 12.
    Accumulator accumulator;
    for (int i = 1; i <= 48; ++i)
      accumulator.add(std::ldexp(1e15 + i, exponent));
    const Summary s = accumulator.summarise();
    EXPECT_EQ(s.mean, std::ldexp(1e15 + 24.5, exponent));
    EXPECT_EQ(s.deviation, std::ldexp(14, exponent));
    EXPECT_EQ(s.least, std::ldexp(1e15 + 1, exponent));
    EXPECT_EQ(s.most, std::ldexp(1e15 + 48, exponent));
  }
}

TEST(Accumulator, NoOrderOrDivisionChangesABit) {
  std::mt19937_64 random(1);
  std::vector<double> values = unevenValues(random);
  const auto expected = bitsOf(summarise(values));
  for (const size_t partCount : {1, 2, 7, 3000}) {
    std::ranges::shuffle(values, random);
    std::vector<Accumulator> parts(partCount);
    for (const double value : values)
      parts[random() % partCount].add(value);
    Accumulator whole;
    for (const Accumulator &part : parts)
      whole.merge(part);
    EXPECT_EQ(bitsOf(whole.summarise()), expected) << partCount << " parts";
  }
  EXPECT_EQ(bitsOf(summarise({0.0, -0.0})), bitsOf(summarise({-0.0, 0.0})));
}

TEST(Accumulator, AColumnGivesTheBitsOfItsValuesOneByOne) {
  std::mt19937_64 random(1);
  // The wider spans of exponents and the extreme scales are beyond the vector code.
  for (const int span : {1, 20, 31, 33, 100}) {
    for (const int scale : {-1050, -440, -60, 0, 340, 850}) {
      for (const size_t size : {7, 8, 9, 1000, 2500}) {
        std::vector<double> values(size);
        for (double &value : values)
          value = random() % 9 ? std::ldexp(static_cast<double>(static_cast<int64_t>(random())),
                                            scale + static_cast<int>(random() % span))
                               : Summary::Unknown;
        Accumulator column;
        column.add(values);
        EXPECT_EQ(bitsOf(column.summarise()), bitsOf(summarise(values))) << span << ' ' << scale;
      }
    }
  }
}

TEST(Accumulator, AColumnOfTheLargestLimbsKeepsItsLastBit) {
  // The deviation is all in the lowest bit, so any rounding in the sums would show.
  std::vector values(1024, std::nextafter(1.0, 0.0));
  values[5] = std::nextafter(values[5], 0.0);
  Accumulator column;
  column.add(values);
  EXPECT_EQ(column.summarise().deviation, 0x1p-53 / 32);
}

TEST(Mser5, DropsAStartUpAndNoMore) {
  std::vector<double> series(500);
  for (size_t i = 0; i < series.size(); ++i)
    series[i] = (i < 40 ? 0 : 10) + (i % 2 ? 1 : -1);
  EXPECT_EQ(truncateByMser5(series).dropped, 40U);
  EXPECT_TRUE(truncateByMser5(series).settles);
  EXPECT_EQ(truncateByMser5(std::vector(500, 3.0)).dropped, 0U);

  std::iota(series.begin(), series.end(), 0);
  EXPECT_EQ(truncateByMser5(series).dropped, 250U);
  EXPECT_FALSE(truncateByMser5(series).settles);
}

TEST(Accumulator, AddsZerosInBulkAsOneByOne) {
  Accumulator accumulator = accumulate({3, 5});
  accumulator.addZeros(0);
  EXPECT_EQ(bitsOf(accumulator.summarise()), bitsOf(summarise({3, 5})));
  accumulator.addZeros(3);
  EXPECT_EQ(bitsOf(accumulator.summarise()), bitsOf(summarise({3, 5, 0, 0, 0})));
}

TEST(Accumulator, TheIntervalIsStudents) {
  // The quantile has closed forms for 1 and 2 degrees of freedom, and tends to the normal one.
  const std::pair<int, double> quantiles[] = {{2, std::tan(0.475 * std::numbers::pi)},
                                              {3, 0.95 * std::sqrt(2 / (1 - 0.95 * 0.95))},
                                              {10, 2.26216},
                                              {31, 2.04227},
                                              {1'000'000, 1.95996}};
  for (const auto &[n, t] : quantiles) {
    Accumulator accumulator;
    for (int i = 1; i <= n; ++i)
      accumulator.add(i);
    const Summary s = accumulator.summarise();
    const double mean = (n + 1) / 2.0, standardError = std::sqrt((n + 1) / 12.0);
    EXPECT_NEAR((s.high - mean) / standardError, t, 1e-5) << n << " observations";
    EXPECT_NEAR((mean - s.low) / standardError, t, 1e-5) << n << " observations";
  }
}

} // namespace
} // namespace gpssc::rt
