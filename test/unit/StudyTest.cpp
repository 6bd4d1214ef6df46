// The parts of a study that must not depend on how its work is divided.
#include "gpssc/runtime/experiment/Sketch.h"
#include "gpssc/runtime/experiment/WorkQueue.h"

#include <gtest/gtest.h>
#include <random>

namespace gpssc::rt {
namespace {

TEST(Sketch, IsExactWithinItsCapacity) {
  Sketch sketch(256);
  EXPECT_TRUE(std::isnan(sketch.quantile(0.5)));
  for (const double value : {7.1, -2.0, Summary::Unknown, 7.1, 0.1, 30.0})
    sketch.add(value);
  EXPECT_EQ(sketch.quantile(0), -2);
  EXPECT_EQ(sketch.quantile(0.25), 0.1);
  EXPECT_DOUBLE_EQ(sketch.quantile(0.375), 3.6);
  EXPECT_EQ(sketch.quantile(0.6), 7.1);
  EXPECT_EQ(sketch.quantile(1), 30);
}

TEST(Sketch, BeyondItStaysCloseAndIgnoresOrderAndDivision) {
  std::mt19937_64 random(1);
  for (const double offset : {0.0, -3.0, 1e6}) {
    std::vector<double> values(50'001);
    for (double &value : values)
      value = offset + std::exponential_distribution()(random);
    Sketch whole(4096), merged(4096);
    std::vector parts(7, Sketch(4096));
    for (const double value : values)
      parts[random() % 3 * (random() % 4)].add(value);
    for (const Sketch &part : parts)
      merged.merge(part);
    std::ranges::sort(values);
    for (const double value : values)
      whole.add(value);
    for (const size_t rank : {0, 500, 25'000, 49'500}) {
      const double probability = static_cast<double>(rank) / 50'000;
      EXPECT_EQ(merged.quantile(probability), whole.quantile(probability));
      EXPECT_NEAR(whole.quantile(probability), values[rank], 0.02);
    }
    EXPECT_EQ(merged.histogram().counts, whole.histogram().counts);
  }
}

TEST(Sketch, GivesWholeNumbersABinEach) {
  Sketch sketch(256);
  sketch.add(3, 100);
  EXPECT_EQ(sketch.histogram().width, 0);
  sketch.add(4, 20);
  sketch.add(6, 5);
  const Histogram histogram = sketch.histogram();
  EXPECT_EQ(histogram.first, 3);
  EXPECT_EQ(histogram.width, 1);
  EXPECT_EQ(histogram.counts, (std::vector<uint64_t>{100, 20, 0, 5}));
}

TEST(Shards, ShareAnyStudyEvenly) {
  for (const uint64_t points : {1, 3, 40, 1000}) {
    for (const uint64_t replications : {1, 10, 777, 20'000}) {
      for (const uint64_t shards : {2, 3, 20}) {
        std::vector<uint64_t> loads(shards);
        for (uint64_t point = 0; point < points; ++point) {
          for (Job rest{point, 1, replications}; rest.count;) {
            const Share share = shareOf(rest, points, shards);
            // A job that starts anywhere in a block must find the same owner.
            ASSERT_EQ(shareOf(rest.after(share.count - 1), points, shards).owner, share.owner);
            loads[share.owner] += share.count;
            rest = rest.after(share.count);
          }
        }
        EXPECT_LE(std::ranges::max(loads), points * replications * 11 / (shards * 10) + 3)
            << points << " points, " << replications << " replications, " << shards << " shards";
      }
    }
  }
}

TEST(WorkQueue, GivesOutEachReplicationOnceThoughClaimsAreCutShort) {
  std::mt19937_64 random(1);
  const Study study;
  std::optional<Stage> stage = Stage{{0, 1, 2}, 1, 2501};
  WorkQueue queue(study, 1, [&] { return std::exchange(stage, std::nullopt); });
  std::vector<int> times(7500);
  for (std::vector<Job> jobs; queue.await(random() % 3000 + 1, jobs);) {
    uint64_t left = random() % 2000;
    queue.giveBack(jobs, left);
    for (const Job &job : jobs)
      for (uint64_t replication = job.first; replication < job.end() && left; ++replication, --left)
        ++times[job.point * 2500 + replication - 1];
  }
  EXPECT_EQ(std::ranges::count(times, 1), 7500);
}

} // namespace
} // namespace gpssc::rt
