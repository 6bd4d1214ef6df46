#include "gpssc/runtime/experiment/WorkQueue.h"

namespace gpssc::rt {

/// Blocks of replications are dealt in turn. They double in length as the study goes on, so that
/// wherever it ends, each shard has had many.
Share shareOf(const Job &job, uint64_t pointCount, uint64_t shardCount) {
  constexpr uint64_t BlocksEach = 32, Longest = 512;
  const uint64_t before = job.first - 1, octave = std::bit_floor(before | 1);
  const uint64_t length = std::bit_floor(std::clamp<uint64_t>(
      octave * pointCount / (BlocksEach * shardCount), 1, std::min(octave, Longest)));
  // The last term keeps a shard from getting just one level of the last factor.
  return {(before / length + job.point + job.point / shardCount) % shardCount,
          std::min(job.count, length - before % length)};
}

WorkQueue::WorkQueue(const Study &study, size_t workers,
                     std::function<std::optional<Stage>()> nextStage)
    : study(study), workers(workers), nextStage(std::move(nextStage)) {}

bool WorkQueue::refill() {
  if (open.empty() && pointsBegun < stage.points.size() && !cutOff)
    open.push_back({stage.points[pointsBegun++], stage.first, stage.end - stage.first});
  return !open.empty();
}

bool WorkQueue::fill(uint64_t size, std::vector<Job> &jobs) {
  jobs.clear();
  // Claims shrink towards the end of a stage, so that the workers finish together.
  if (workers > 1)
    size = std::min<uint64_t>(size, std::max<int64_t>(left, 0) / (2 * workers) + 1);
  while (size && !stopped && refill()) {
    Job &rest = open.back();
    if (cutOff && std::pair(rest.point, rest.first) >= *cutOff) {
      open.pop_back();
      continue;
    }
    const Share share = study.shard ? shareOf(rest, study.design.pointCount, study.shard->count)
                                    : Share{0, rest.count};
    uint64_t count = share.count;
    if (!study.shard || share.owner == study.shard->index) {
      count = std::min({count, size, Job::MostReplications});
      jobs.push_back({rest.point, rest.first, count});
      size -= count;
      left -= static_cast<int64_t>(count);
    }
    if (rest = rest.after(count); !rest.count)
      open.pop_back();
  }
  return !jobs.empty();
}

bool WorkQueue::take(uint64_t size, std::vector<Job> &jobs) {
  const std::scoped_lock lock(mutex);
  return fill(size, jobs);
}

bool WorkQueue::await(uint64_t size, std::vector<Job> &jobs) {
  std::unique_lock lock(mutex);
  ++waiting;
  while (!fill(size, jobs) && !stopped) {
    if (waiting < workers) {
      changed.wait(lock);
      continue;
    }
    std::optional<Stage> next = cutOff ? std::nullopt : nextStage();
    stopped = !next;
    stage = std::move(next).value_or(Stage());
    pointsBegun = 0;
    left = static_cast<int64_t>(stage.size() / study.shard.value_or(Shard()).count);
    changed.notify_all();
  }
  --waiting;
  return !stopped;
}

void WorkQueue::giveBack(std::span<const Job> jobs, uint64_t done) {
  const std::scoped_lock lock(mutex);
  const auto place = std::ssize(open);
  for (const Job &job : jobs) {
    const Job rest = job.after(std::min(done, job.count));
    done -= job.count - rest.count;
    if (rest.count)
      open.push_back(rest);
    left += static_cast<int64_t>(rest.count);
  }
  std::reverse(open.begin() + place, open.end());
  changed.notify_all();
}

void WorkQueue::stop() {
  const std::scoped_lock lock(mutex);
  stopped = true;
  changed.notify_all();
}

void WorkQueue::stopAt(uint64_t point, uint64_t replication) {
  const std::scoped_lock lock(mutex);
  if (!cutOff || std::pair(point, replication) < *cutOff)
    cutOff = {point, replication};
}

} // namespace gpssc::rt
