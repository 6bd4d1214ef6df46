#include "gpssc/runtime/experiment/Simulator.h"

#include "gpssc/runtime/experiment/Horizon.h"

namespace gpssc::rt {
namespace {

class Simulator final : public Source, Host {
public:
  Simulator(const Model &model, const Plan &plan, Warmups &warmups)
      : plan(plan), warmups(warmups), options(plan.runOptions),
        sim(Simulation::create(model, options, *this)),
        gauges(*sim, plan.measures, plan.study.discovers),
        horizon(plan, plan.options.warmup.value_or(0)), files(*plan.inputs),
        hasHorizon(plan.options.until || plan.options.warmup) {
    timers.add(horizon);
  }

  /// A claim that proves slow is cut short, so that its results are kept and others can share it.
  uint64_t run(std::span<const Job> jobs, const Deliver &deliver) override {
    const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(200);
    uint64_t done = 0;
    for (const Job &job : jobs) {
      const bool goesOn = fill(job, deadline);
      batch.job.count = row;
      done += row;
      deliver(batch);
      if (!goesOn)
        break;
    }
    return done;
  }

private:
  using Clock = std::chrono::steady_clock;

  bool fill(const Job &job, Clock::time_point deadline) {
    batch.reset(job, plan.measures.size());
    gauges.begin(batch);
    row = 0;
    try {
      moveTo(job.point);
      while (row < job.count) {
        replicate(job.first + row);
        if (std::has_single_bit(++row) && Clock::now() > deadline)
          return false;
      }
      return true;
    } catch (const Fault &limit) {
      batch.limit = limit;
    } catch (const Interrupted &) {
      batch.interrupted = true;
    }
    batch.forget(row);
    return false;
  }

  void moveTo(uint64_t point) {
    plan.pinLevels(point, options);
    if (!plan.options.choosesWarmup)
      return;
    batch.warmup = warmups.at(point, [&] { return chooseWarmup(sim->model, plan, options); });
    horizon.warmup = batch.warmup.time;
  }

  void replicate(uint64_t replication) {
    hasPrinted = false;
    sim->restart(replication);
    try {
      plan.run(*sim);
    } catch (const Fault &fault) {
      if (fault.isLimit()) {
        files.written.clear();
        throw;
      }
      batch.forget(row);
      batch.failures.push_back({row, fault});
    }
    if (!files.written.empty()) [[unlikely]]
      keepFiles();
  }

  void keepFiles() {
    if (plan.options.out.empty())
      batch.droppedFiles = true;
    else
      for (auto &[key, file] : files.written)
        batch.files.push_back({row, std::move(file.name), std::move(file.contents)});
    files.written.clear();
  }

  void runBegins(Simulation &) override {
    if (hasHorizon)
      timers.runBegins(*sim);
  }
  void alarmRings(Simulation &) override { timers.alarmRings(*sim); }

  /// If no START prints, each takes the place of the one before, so that the last one counts.
  void runEnded(Simulation &, bool prints) override {
    if (hasHorizon)
      timers.runEnded(*sim);
    if (!plan.measuresRun(*sim) || (!prints && hasPrinted))
      return;
    if (!std::exchange(hasPrinted, prints) && batch.runs[row])
      batch.forget(row);
    gauges.read(row);
  }
  void report(Simulation &) override {}
  void journal(std::string_view) override {}
  std::optional<std::string> readFile(const std::string &path) override { return files.read(path); }
  bool writeFile(const std::string &path, std::string_view contents) override {
    return files.write(path, contents);
  }

  const Plan &plan;
  Warmups &warmups;
  RunOptions options;
  Simulation::Owner sim;
  Gauges gauges;
  Horizon horizon;
  Timers timers;
  PrivateFiles files;
  const bool hasHorizon;

  Batch batch;
  uint64_t row = 0;
  /// DoCommand can give a printing START that the plan does not know of.
  bool hasPrinted = false;
};

} // namespace

Warmup Warmups::at(uint64_t point, const std::function<Warmup()> &choose) {
  std::unique_lock lock(mutex);
  Entry &entry = entries[point];
  lock.unlock();
  const std::scoped_lock choosing(entry.mutex);
  if (!entry.warmup)
    entry.warmup = choose();
  return *entry.warmup;
}

std::unique_ptr<Source> createSimulator(const Model &model, const Plan &plan, Warmups &warmups) {
  return std::make_unique<Simulator>(model, plan, warmups);
}

} // namespace gpssc::rt
