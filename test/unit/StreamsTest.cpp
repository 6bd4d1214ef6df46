// The two generators, and the alias table that random functions are sampled from.
#include "gpssc/runtime/core/Streams.h"
#include "gpssc/runtime/core/Model.h"

#include <Random123/threefry.h>
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <gtest/gtest.h>
#include <random>
#include <set>

namespace gpssc::rt {
namespace {

void expectDraws(uint64_t seed, uint64_t n, std::initializer_list<uint64_t> expected) {
  WorldStream stream(seed);
  for (const uint64_t value : expected)
    EXPECT_EQ(stream.below(n), value) << "seed " << seed << ", below " << n;
}

TEST(WorldStream, YieldsThreeBytesOfEachState) {
  expectDraws(
      1, 1 << 24,
      {397204094 & 0xFFFFFF, 2083249653 & 0xFFFFFF, 858616159 & 0xFFFFFF, 557054349 & 0xFFFFFF});
  expectDraws(1, 256, {0x7E, 0xDA, 0xAC, 0xF5, 0xDD, 0x2B, 0x5F, 0x71, 0x2D, 0x8D, 0xF9, 0x33});
  expectDraws(1, uint64_t{1} << 32, {0xF5ACDA7E, 0x715F2BDD, 0x33F98D2D});
}

TEST(WorldStream, GivesWorldsDraws) {
  expectDraws(1, 1000000, {842366, 777717, 880991, 260493, 463553, 83898, 22383, 948592});
  expectDraws(2, 1000000, {636156, 506859, 713406, 520986});
  expectDraws(1, 1000, {638, 428, 989, 351, 301, 705, 759, 327});
  expectDraws(1, 3, {2, 2, 0, 1, 1, 1, 1, 1});
  expectDraws(1, 2, {0, 0, 0, 1, 1, 1, 1, 1});
}

TEST(WorldStream, AChoiceOfOneReadsNothingAndLeftoverBytesWait) {
  WorldStream stream(1);
  EXPECT_EQ(stream.below(1), 0U);
  EXPECT_EQ(stream.below(256), 0x7EU);
  EXPECT_EQ(stream.below(1), 0U);
  EXPECT_EQ(stream.below(1 << 24), 0xF5ACDAU);
}

TEST(WorldStream, FirstReachesZeroWhereWorldDoes) {
  WorldStream stream(1);
  int draws = 1;
  while (stream.fraction() != 0 && draws < 5'000'000)
    ++draws;
  EXPECT_EQ(draws, 3'948'538);
  EXPECT_FALSE(stream.isExhausted());
}

FunctionInfo randomFunction(FunctionInfo::Shape shape, const std::vector<double> &cumulative) {
  FunctionInfo function{shape, /*isRandom=*/true};
  for (const double x : cumulative)
    function.points.push_back({x});
  return function;
}

TEST(AliasTable, IsWorldsForTheUsualExponential) {
  const FunctionInfo function = randomFunction(
      FunctionInfo::Continuous, {0,  .1,  .2,  .3,  .4,  .5,  .6,  .7,  .75,  .8,   .84,  .88,
                                 .9, .92, .94, .95, .96, .97, .98, .99, .995, .998, .999, .9998});
  constexpr uint32_t Aliases[] = {1, 2, 3, 4, 5, 6, 7, 8, 8, 0, 0, 0,
                                  0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6};
  constexpr double Cutoffs[] = {.76, .64, .52, .28, .752, .1952, .6,    .8,
                                1,   .96, .96, .48, .48,  .48,   .24,   .24,
                                .24, .24, .24, .12, .072, .024,  .0192, .0048};
  const PreparedFunction table(function);
  ASSERT_EQ(table.columns.size(), std::size(Aliases));
  for (size_t i = 0; i < table.columns.size(); ++i) {
    EXPECT_EQ(table.columns[i].alias, Aliases[i]) << "column " << i;
    EXPECT_NEAR(table.columns[i].cutoff, Cutoffs[i], 1e-12) << "column " << i;
  }
}

TEST(AliasTable, GivesEachPointItsProbability) {
  std::mt19937_64 random(1);
  for (size_t count = 1; count <= 100; ++count) {
    // Coarse steps make some points impossible, and some columns exactly full.
    std::vector<double> cumulative(count, 1);
    for (size_t i = 1; i < count; ++i)
      cumulative[i] = static_cast<double>(random() % 101) / 100;
    std::ranges::sort(cumulative);
    const FunctionInfo function = randomFunction(FunctionInfo::Discrete, cumulative);
    const PreparedFunction table(function);
    std::vector<double> shares(count);
    for (size_t i = 0; i < count; ++i) {
      const double kept = std::clamp(table.columns.at(i).cutoff, 0.0, 1.0);
      shares[i] += kept;
      shares.at(table.columns[i].alias) += 1 - kept;
    }
    for (size_t i = 0; i < count; ++i)
      ASSERT_NEAR(shares[i] / static_cast<double>(count),
                  cumulative[i] - (i ? cumulative[i - 1] : 0), 1e-12)
          << "point " << i << " of " << count;
  }
}

using Batch = std::array<double, BatchSize>;

Batch batchOf(const SubstreamKey &key, uint64_t number, Variate variate = Variate::Fraction) {
  Batch values;
  makeBatch(key, number, variate, values);
  return values;
}

/// The order within a batch is left free, since it follows the width of the vectors.
TEST(MakeBatch, GivesTheTopBitsOfThreefryInCounterMode) {
  constexpr SubstreamKey Keys[] = {{}, {1, 2, 3, 4}, {~0ULL, 1ULL << 40, 0x7FFFFFFF, ~0U}};
  for (const SubstreamKey &key : Keys) {
    for (const uint64_t number : {0ULL, 1ULL, 2ULL, 1ULL << 36}) {
      std::multiset<double> expected;
      for (uint64_t i = 0; i < BatchSize / 2; ++i)
        for (const uint64_t word :
             r123::Threefry2x64_R<20>()({{number * (BatchSize / 2) + i, key.replication}},
                                        {{key.seed, uint64_t{key.stream} << 32 | key.site}}))
          expected.insert((static_cast<double>(word >> 12) + 0.5) * 0x1p-52);
      const Batch values = batchOf(key, number);
      EXPECT_EQ(std::multiset(values.begin(), values.end()), expected)
          << "seed " << key.seed << ", batch " << number;
    }
  }
}

TEST(MakeBatch, SeveralAtOnceAreTheSameAsOneByOneAndTheFirstComesLast) {
  constexpr SubstreamKey Key{7, 1, 1, 1};
  for (const Variate variate : {Variate::Fraction, Variate::Exponential}) {
    std::vector<double> expected;
    for (const uint64_t number : {7, 6, 5})
      std::ranges::copy(batchOf(Key, number, variate), std::back_inserter(expected));
    std::vector<double> values(expected.size());
    makeBatch(Key, 5, variate, values);
    EXPECT_EQ(values, expected);
  }
}

TEST(MakeBatch, NeighbouringSequencesShareNoValue) {
  std::set<double> seen;
  for (uint32_t digits = 0; digits < 1024; ++digits)
    for (const double u :
         batchOf({digits & 3, digits >> 2 & 3, digits >> 4 & 3, digits >> 6 & 3}, digits >> 8))
      seen.insert(u);
  EXPECT_EQ(seen.size(), 1024 * BatchSize);
  EXPECT_GT(*seen.begin(), 0);
  EXPECT_LT(*seen.rbegin(), 1);
}

TEST(MakeBatch, ExponentialsAreTheNegatedLogarithmsOfItsFractions) {
  constexpr SubstreamKey Key{7, 1, 1, 1};
  for (uint64_t number = 0; number < 500'000 / BatchSize; ++number) {
    const Batch fractions = batchOf(Key, number);
    const Batch exponentials = batchOf(Key, number, Variate::Exponential);
    for (size_t i = 0; i < BatchSize; ++i) {
      const double expected = -std::log(fractions[i]);
      ASSERT_NEAR(exponentials[i], expected, 2 * DBL_EPSILON * expected) << fractions[i];
    }
  }
}

} // namespace
} // namespace gpssc::rt
