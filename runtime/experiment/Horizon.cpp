#include "gpssc/runtime/experiment/Horizon.h"

#include <fmt/format.h>

namespace gpssc::rt {
namespace {

/// The area under the contents of all entities. Its slope shows how full the model is.
double occupiedTime(const Simulation &sim) {
  double area = 0;
  const auto add = [&](const Occupancy &occupancy) { area += occupancy.integral(sim.clock); };
  sim.forEach<Queue>(add);
  sim.forEach<UserChain>(add);
  sim.forEach<Facility>(add);
  sim.forEach<Storage>(add);
  return area;
}

/// Samples the first measured run of a replication, and goes no further.
struct Sampler final : Timer {
  static constexpr size_t Intervals = 500;

  explicit Sampler(const Plan &plan) : plan(plan) {}

  double runBegins(Simulation &sim) override {
    if (!plan.measuresRun(sim))
      return Never;
    began = sim.clock;
    return ring(sim);
  }
  double ring(Simulation &sim) override {
    areas.push_back(occupiedTime(sim));
    if (areas.size() > Intervals)
      throw Exited();
    return began + static_cast<double>(areas.size()) * interval;
  }
  bool onlyLooks() const override { return true; }
  void runEnded(Simulation &sim) override {
    if (plan.measuresRun(sim))
      throw Exited();
  }

  const Plan &plan;
  double began = 0, interval = Never;
  /// At the start of the run, and as each interval ends.
  std::vector<double> areas;
};

class Pilot final : Host {
public:
  Pilot(const Model &model, const Plan &plan, RunOptions pointOptions)
      : sampler(plan), options(std::move(pointOptions)), horizon(plan, 0), files(*plan.inputs) {
    options.generator = Generator::Modern;
    options.tracesAll = false;
    sim = Simulation::create(model, options, *this);
    timers.add(sampler);
    timers.add(horizon);
  }

  /// Returns false at a limit. Faults are left for the study's own replications to report.
  bool fly(uint64_t number) {
    constexpr uint64_t BeyondAnyStudy = uint64_t{1} << 62;
    files.written.clear();
    sampler.areas.clear();
    sim->restart(BeyondAnyStudy + number);
    try {
      sampler.plan.run(*sim);
      return true;
    } catch (const Fault &fault) {
      return !fault.isLimit();
    }
  }

  Sampler sampler;
  RunOptions options;
  Simulation::Owner sim;

private:
  void runBegins(Simulation &) override { timers.runBegins(*sim); }
  void alarmRings(Simulation &) override { timers.alarmRings(*sim); }
  void runEnded(Simulation &, bool) override { timers.runEnded(*sim); }
  void report(Simulation &) override {}
  void journal(std::string_view) override {}
  std::optional<std::string> readFile(const std::string &path) override { return files.read(path); }
  bool writeFile(const std::string &path, std::string_view contents) override {
    return files.write(path, contents);
  }

  Horizon horizon;
  Timers timers;
  PrivateFiles files;
};

} // namespace

Horizon::Horizon(const Plan &plan, double warmup)
    : warmup(warmup), plan(plan), until(plan.options.until.value_or(Never)) {}

double Horizon::runBegins(Simulation &sim) {
  if (sim.clock >= until)
    fail(sim, {}, FaultKind::BadCommand,
         fmt::format("--until {} leaves no time for a START that begins at clock {}", until,
                     sim.clock));
  isWarmingUp = sim.clock < warmup;
  return isWarmingUp ? std::min(warmup, until) : until;
}

double Horizon::ring(Simulation &sim) {
  if (sim.clock >= until) {
    sim.endRun();
    return Never;
  }
  gpssc_Reset(Run(sim), {});
  isWarmingUp = false;
  return until;
}

void Horizon::runEnded(Simulation &sim) {
  if (isWarmingUp && plan.measuresRun(sim))
    fail(
        sim, {nullptr, sim.startLocation}, FaultKind::BadCommand,
        fmt::format("the run has ended before its warm-up, which lasts to clock {}; make it longer "
                    "with --until or --start",
                    warmup));
}

Warmup chooseWarmup(const Model &model, const Plan &plan, const RunOptions &options) {
  constexpr uint64_t FewestPilots = 5, MostPilots = 100, EnoughTransactions = 200'000;
  Pilot pilot(model, plan, options);
  Sampler &sampler = pilot.sampler;
  // The first shows only how long a run is.
  if (!pilot.fly(0) || sampler.areas.empty() || pilot.sim->clock <= sampler.began)
    return {};
  const double began = sampler.began;
  sampler.interval = (pilot.sim->clock - began) / Sampler::Intervals;

  std::vector<double> series(Sampler::Intervals), reached(Sampler::Intervals);
  for (uint64_t flown = 0, transactions = 0;
       flown < FewestPilots || (flown < MostPilots && transactions < EnoughTransactions);) {
    if (!pilot.fly(++flown))
      return {};
    transactions += pilot.sim->transactionsNumbered;
    for (size_t i = 0; i + 1 < sampler.areas.size(); ++i) {
      series[i] += sampler.areas[i + 1] - sampler.areas[i];
      ++reached[i];
    }
  }
  // Runs that end by a count differ in length.
  size_t length = 0;
  for (; length < series.size() && 2 * reached[length] > reached[0]; ++length)
    series[length] /= reached[length];
  const Truncation cut = truncateByMser5(std::span(series).first(length));
  const double time = began + static_cast<double>(cut.dropped) * sampler.interval;
  return {cut.dropped ? numericPrefix(fmt::format("{:.6g}", time)) : 0, cut.settles};
}

std::unique_ptr<Timer> createHorizon(const Model &model, const Plan &plan,
                                     const RunOptions &options) {
  if (!plan.options.until && !plan.options.warmup)
    return nullptr;
  return std::make_unique<Horizon>(plan, plan.options.choosesWarmup
                                             ? chooseWarmup(model, plan, options).time
                                             : plan.options.warmup.value_or(0));
}

} // namespace gpssc::rt
