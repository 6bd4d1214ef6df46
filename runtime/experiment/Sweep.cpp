// Replications are numbered through all the points, and threads claim them in batches. Since each
// depends only on its number and the sums are exact, nothing depends on who runs which.
#include "gpssc/runtime/experiment/Sweep.h"

#include "gpssc/runtime/common/Paths.h"
#include "gpssc/runtime/experiment/Files.h"

#include <chrono>
#include <future>
#include <mutex>

namespace gpssc::rt {
namespace {

/// What the threads share.
class Coordinator {
public:
  Coordinator(const Model &model, const Plan &plan)
      : model(model), plan(plan), end(plan.pointCount() * plan.replications) {
    result.points.resize(plan.pointCount());
  }

  uint64_t claim(uint64_t count) { return next.fetch_add(count, std::memory_order_relaxed); }
  bool isWanted(uint64_t index) const { return index < end.load(std::memory_order_relaxed); }

  /// A point is summarised, and its sums freed, as soon as its last replication is in.
  void deliver(uint64_t point, const Tally &tally, uint64_t replications) {
    std::unique_lock lock(mutex);
    const auto entry = unfinished.try_emplace(point, Tally(model, plan), 0).first;
    auto &[sums, done] = entry->second;
    sums.merge(tally);
    if ((done += replications) < plan.replications)
      return;
    const auto finished = unfinished.extract(entry);
    lock.unlock();
    result.points[point] = finished.mapped().first.summarise();
  }

  /// A limit ends the sweep, but earlier replications still run: one of them may reach it too, and
  /// the one that is reported must not depend on timing.
  void fail(uint64_t index, const Fault &fault) {
    const std::scoped_lock lock(mutex);
    const Failure failure{0, fault, index / plan.replications, index % plan.replications + 1};
    if (fault.isLimit()) {
      if (index < end) {
        end = index;
        limit = failure;
        limit->count = 1;
      }
      return;
    }
    Failure &group = failures.try_emplace({fault.kind, fault.location}, failure).first->second;
    const uint64_t count = group.count + 1;
    if (order(failure) < order(group))
      group = failure;
    group.count = count;
  }

  void interrupt() {
    const std::scoped_lock lock(mutex);
    result.interrupted = true;
    end = 0;
  }

  void noteDroppedFile() { droppedFiles = true; }

  SweepResult finish() {
    if (limit || result.interrupted)
      result.points.clear();
    if (limit)
      result.failures = {*limit};
    else
      for (const auto &[cause, failure] : failures)
        result.failures.push_back(failure);
    std::ranges::sort(result.failures, {}, order);
    result.droppedFiles = droppedFiles;
    return std::move(result);
  }

  const Model &model;
  const Plan &plan;

private:
  static std::pair<uint64_t, uint64_t> order(const Failure &failure) {
    return {failure.point, failure.replication};
  }

  alignas(64) std::atomic<uint64_t> next = 0;
  alignas(64) std::atomic<uint64_t> end;
  std::atomic<bool> droppedFiles = false;
  alignas(64) std::mutex mutex;
  std::map<uint64_t, std::pair<Tally, uint64_t>> unfinished;
  std::map<std::pair<FaultKind, SourceLocation>, Failure> failures;
  std::optional<Failure> limit;
  SweepResult result;
};

class Worker final : Host {
public:
  explicit Worker(Coordinator &coordinator)
      : coordinator(coordinator), plan(coordinator.plan), options(plan.runOptions),
        sim(Simulation::create(coordinator.model, options, *this)), tally(coordinator.model, plan) {
  }

  /// Batches grow until claiming one costs nothing beside running it.
  void work() {
    using Clock = std::chrono::steady_clock;
    constexpr auto BatchTime = std::chrono::microseconds(500);
    for (uint64_t batch = 1;;) {
      const auto began = Clock::now();
      const uint64_t first = coordinator.claim(batch);
      for (uint64_t index = first; index < first + batch; ++index) {
        if (!coordinator.isWanted(index)) {
          deliver();
          return;
        }
        replicate(index);
      }
      batch = Clock::now() - began < BatchTime ? batch * 2 : (batch + 1) / 2;
    }
  }

private:
  void replicate(uint64_t index) {
    if (index >= pointEnd) {
      deliver();
      point = index / plan.replications;
      pointEnd = (point + 1) * plan.replications;
      plan.pinLevels(point, options);
    }
    ++undelivered;
    hasPrinted = false;
    if (!writtenFiles.empty())
      writtenFiles.clear();
    sim->restart(index - point * plan.replications + 1);
    try {
      plan.run(*sim);
      tally.commit();
    } catch (const Fault &fault) {
      tally.discard();
      coordinator.fail(index, fault);
    } catch (const Interrupted &) {
      coordinator.interrupt();
    }
  }

  void deliver() {
    if (undelivered)
      coordinator.deliver(point, tally, std::exchange(undelivered, 0));
    tally.clear();
  }

  /// If no START prints, each takes the place of the one before, so that the last one counts.
  void runEnded(Simulation &ended, bool prints) override {
    if (!prints && (plan.hasPrintingStart || hasPrinted))
      return;
    if (!std::exchange(hasPrinted, prints))
      tally.discard();
    tally.observeRun(ended);
  }
  void report(Simulation &) override {}
  void journal(std::string_view) override {}

  /// A replication sees the original files and its own writing, and nobody else's.
  std::optional<std::string> readFile(const std::string &path) override {
    if (const auto written = writtenFiles.find(upperCase(path)); written != writtenFiles.end())
      return written->second;
    const auto [original, isNew] = originalFiles.try_emplace(path);
    if (isNew)
      original->second = readDataFile(resolvePath(plan.options.directory, path));
    return original->second;
  }
  bool writeFile(const std::string &path, std::string_view contents) override {
    writtenFiles[upperCase(path)] = contents;
    coordinator.noteDroppedFile();
    return true;
  }

  Coordinator &coordinator;
  const Plan &plan;
  RunOptions options;
  Simulation::Owner sim;
  Tally tally;
  uint64_t point = 0, pointEnd = 0, undelivered = 0;
  /// DoCommand can give a printing START that the plan does not know of.
  bool hasPrinted = false;
  std::map<std::string, std::optional<std::string>> originalFiles;
  std::map<std::string, std::string> writtenFiles;
};

} // namespace

uint64_t SweepResult::failedReplications() const {
  uint64_t count = 0;
  for (const Failure &failure : failures)
    count += failure.count;
  return count;
}

SweepResult runSweep(const Model &model, const Plan &plan) {
  Coordinator coordinator(model, plan);
  const unsigned wanted =
      plan.options.threads ? plan.options.threads : std::thread::hardware_concurrency();
  const uint64_t threads = std::min<uint64_t>(wanted, plan.pointCount() * plan.replications);
  const auto work = [&] { Worker(coordinator).work(); };
  std::vector<std::future<void>> helpers;
  for (uint64_t i = 1; i < threads; ++i)
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void> &helper : helpers)
    helper.get();
  return coordinator.finish();
}

} // namespace gpssc::rt
