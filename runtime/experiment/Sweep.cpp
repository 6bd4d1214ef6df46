#include "gpssc/runtime/experiment/Sweep.h"

#include "gpssc/runtime/experiment/Messages.h"
#include "gpssc/runtime/experiment/Progress.h"
#include "gpssc/runtime/experiment/Schedule.h"

#include <future>
#include <sched.h>

namespace gpssc::rt {
namespace {

class Worker {
public:
  Worker(const Study &study, WorkQueue &queue, Ledger &ledger, Progress &progress)
      : study(study), queue(queue), ledger(ledger), progress(progress), tally(study) {}

  /// Claims grow until making one costs nothing beside running it.
  void work(Source &source) {
    using Clock = std::chrono::steady_clock;
    constexpr uint64_t LargestClaim = 1 << 15;
    const Source::Deliver deliver = [this](const Batch &batch) { absorb(batch); };
    for (uint64_t size = 1; claim(size);) {
      const auto began = Clock::now();
      const uint64_t done = source.run(jobs, deliver);
      uint64_t claimed = 0;
      for (const Job &job : jobs)
        claimed += job.count;
      if (done < claimed)
        queue.giveBack(jobs, done);
      progress.advance(done);
      size = Clock::now() - began < source.pace() ? std::clamp(2 * done, size, LargestClaim)
                                                  : done / 2 + 1;
    }
  }

private:
  bool claim(uint64_t size) {
    if (queue.take(size, jobs))
      return true;
    ledger.settle(point, tally);
    return queue.await(size, jobs);
  }

  void absorb(const Batch &batch) {
    ledger.inspect(batch);
    // One of the earlier replications may reach a limit too, and the one that is reported must not
    // depend on timing.
    if (batch.limit)
      queue.stopAt(batch.job.point, batch.job.end());
    if (batch.interrupted)
      queue.stop();
    if (study.shard)
      return;
    if (batch.job.point != point)
      ledger.settle(std::exchange(point, batch.job.point), tally);
    tally.add(batch, study.baseline && study.baseline != point ? &ledger.baseline : nullptr);
  }

  const Study &study;
  WorkQueue &queue;
  Ledger &ledger;
  Progress &progress;
  std::vector<Job> jobs;
  /// The sums that the ledger has not yet had, and their point.
  Tally tally;
  uint64_t point = 0;
};

void runWorkers(StudyResult &result, Ledger &ledger, std::span<const SourceMaker> sources) {
  const Study &study = result.study;
  Schedule schedule(result, ledger);
  Progress progress(study.isSequential());
  WorkQueue queue(study, sources.size(), [&] {
    std::optional<Stage> stage = schedule.next();
    progress.expect(schedule.planned() / study.shard.value_or(Shard()).count);
    return stage;
  });
  // One worker's error stops the others, who would otherwise wait for it.
  const auto guarded = [&](const auto &action) {
    try {
      action();
    } catch (...) {
      queue.stop();
      throw;
    }
  };
  const auto work = [&](const SourceMaker &make) {
    guarded([&] { Worker(study, queue, ledger, progress).work(*make()); });
  };
  std::vector<std::future<void>> helpers;
  guarded([&] {
    for (const SourceMaker &make : sources.subspan(1))
      helpers.push_back(std::async(std::launch::async, work, std::cref(make)));
  });
  work(sources.front());
  for (std::future<void> &helper : helpers)
    helper.get();
}

void addWarnings(StudyResult &result, const Ledger &ledger) {
  const Design &design = result.study.design;
  std::map<std::string, std::vector<uint64_t>> growing;
  std::vector<bool> lacksValues(result.measures.size());
  for (uint64_t point = 0; point < result.points.size(); ++point) {
    for (const std::string &name : result.points[point].growing)
      growing[name].push_back(point);
    for (const ResultRow &row : result.points[point].rows)
      if (row.withoutValue)
        lacksValues[row.measure] = true;
  }

  std::map<std::vector<uint64_t>, std::vector<std::string>> growingTogether;
  for (const auto &[name, points] : growing)
    growingTogether[points].push_back(name);
  for (const auto &[points, names] : growingTogether)
    result.notes.push_back(fmt::format("{} {} still growing at the end of the run{}; the figures "
                                       "there depend on the length of the "
                                       "run, and their intervals say nothing of a steady state",
                                       someOf(names), names.size() == 1 ? "is" : "are",
                                       atPoints(design, points)));
  if (!ledger.unsettled.empty())
    result.notes.push_back(fmt::format(
        "--warmup auto found no steady state in the first half of the run{}, and dropped "
        "that half; try a longer run",
        atPoints(design, ledger.unsettled)));
  std::vector<std::string> lacking;
  for (size_t measure = 0; measure < lacksValues.size(); ++measure)
    if (lacksValues[measure])
      lacking.push_back(result.measures[measure].name);
  if (!lacking.empty())
    result.notes.push_back(
        fmt::format("{} had no value in some replications, as an average over no entries has none; "
                    "those are left out, and not counted as 0",
                    someOf(lacking)));
}

} // namespace

StudyResult runSweep(Study study, std::span<const SourceMaker> sources, const Explain &explain) {
  StudyResult result{std::move(study)};
  Ledger ledger(result);
  runWorkers(result, ledger, sources);
  ledger.finish(explain);
  if (!result.points.empty())
    addWarnings(result, ledger);
  return result;
}

unsigned defaultThreads(unsigned sharers) {
  const unsigned share = std::thread::hardware_concurrency() / sharers;
  // A batch system binds a job to the cores that it asked for.
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return std::max(share, 1U);
  return std::clamp<unsigned>(share, 1, CPU_COUNT(&allowed));
}

} // namespace gpssc::rt
