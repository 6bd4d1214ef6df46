// Hands a study's replications out to threads, one stage after another.
#pragma once

#include "gpssc/runtime/experiment/Batch.h"
#include "gpssc/runtime/experiment/Study.h"

#include <condition_variable>
#include <mutex>

namespace gpssc::rt {

/// The same replications of several points, which may be done in any order.
struct Stage {
  uint64_t size() const { return points.size() * (end - first); }

  std::vector<uint64_t> points;
  uint64_t first = 1, end = 1;
};

/// The shard that does a job's first replication, and how many of the job's it does in a row. This
/// does not depend on the number of replications, so that a finished study can be extended.
struct Share {
  uint64_t owner, count;
};
Share shareOf(const Job &job, uint64_t pointCount, uint64_t shardCount);

class WorkQueue {
public:
  /// `nextStage` is called while no worker has anything in hand.
  WorkQueue(const Study &study, size_t workers, std::function<std::optional<Stage>()> nextStage);

  /// Gives up to `size` replications, or none if the stage has no more.
  bool take(uint64_t size, std::vector<Job> &jobs);
  /// For a worker who has handed in all that it took. Gives nothing once the study is over.
  bool await(uint64_t size, std::vector<Job> &jobs);
  /// Puts back all but the first `done` replications.
  void giveBack(std::span<const Job> jobs, uint64_t done);

  void stop();
  /// Ends the study, though earlier replications of this stage still run.
  void stopAt(uint64_t point, uint64_t replication);

private:
  bool fill(uint64_t size, std::vector<Job> &jobs);
  bool refill();

  const Study &study;
  const size_t workers;
  const std::function<std::optional<Stage>()> nextStage;

  std::mutex mutex;
  std::condition_variable changed;
  Stage stage;
  size_t pointsBegun = 0;
  /// What is left of the points that have been begun. The last goes first.
  std::vector<Job> open;
  /// Roughly how many replications of the stage are still to be given out.
  int64_t left = 0;
  size_t waiting = 0;
  std::optional<std::pair<uint64_t, uint64_t>> cutOff;
  bool stopped = false;
};

} // namespace gpssc::rt
