// INTEGRATE: between events, continuous variables follow their derivatives by the
// Runge-Kutta-Fehlberg 4(5) method, and a crossed threshold creates a transaction.
#include "gpssc/runtime/core/Integrator.h"

#include "gpssc/runtime/core/Math.h"
#include "gpssc/runtime/core/Moves.h"

#include <cmath>

namespace gpssc::rt {

struct Integrator {
  using allocator_type = std::pmr::polymorphic_allocator<>;
  explicit Integrator(const allocator_type &arena) : variables(arena) {}

  static constexpr size_t Stages = 6;

  struct Threshold {
    Deferred level, target;
    /// The variable less the level, when the step began.
    double distance = 0;
  };
  struct Variable {
    NameId name;
    SourceLocation location;
    Deferred derivative;
    std::array<Threshold, 2> thresholds;
    bool on = true;
    double start = 0;
    std::array<double, Stages> slopes{};
  };

  std::pmr::vector<Variable> variables;
  /// The step that the error control last proposed.
  double step = Never;
};

namespace {

using Weights = std::array<double, Integrator::Stages>;

/// World's default bound on the error of one step: absolute, or relative for values above 1.
constexpr double Tolerance = 1e-6;
constexpr Weights Nodes = {0, 1. / 4, 3. / 8, 12. / 13, 1, 1. / 2};
constexpr std::array<Weights, Integrator::Stages> Coupling = {{
    {},
    {1. / 4},
    {3. / 32, 9. / 32},
    {1932. / 2197, -7200. / 2197, 7296. / 2197},
    {439. / 216, -8, 3680. / 513, -845. / 4104},
    {-8. / 27, 2, -3544. / 2565, 1859. / 4104, -11. / 40},
}};
constexpr Weights FifthOrder = {16. / 135, 0, 6656. / 12825, 28561. / 56430, -9. / 50, 2. / 55};
constexpr Weights FourthOrder = {25. / 216, 0, 1408. / 2565, 2197. / 4104, -1. / 5, 0};

class Step {
public:
  explicit Step(Run run) : run(run), startTime(run.sim.clock) {
    forEachOn([&](Integrator::Variable &v) {
      v.start = valueOf(v);
      for (Integrator::Threshold &threshold : v.thresholds)
        if (threshold.level)
          threshold.distance = distance(v, threshold);
    });
  }

  /// Moves everything to `length` after the start. Returns the error as a share of the tolerance.
  double attempt(double length) {
    for (size_t stage = 0; stage < Integrator::Stages; ++stage) {
      moveTo(Nodes[stage] * length, length, Coupling[stage]);
      forEachOn([&](Integrator::Variable &v) {
        v.slopes[stage] = evaluateNumber(run, at(v), v.derivative);
      });
    }
    moveTo(length, length, FifthOrder);
    double worst = 0;
    forEachOn([&](const Integrator::Variable &v) {
      const double error =
          std::abs(estimate(v, length, FifthOrder) - estimate(v, length, FourthOrder));
      const double share = error / (Tolerance * std::max(1.0, std::abs(v.start)));
      if (!(share <= worst)) {
        worst = std::isnan(share) ? Never : share;
        culprit = &v;
      }
    });
    return worst;
  }

  /// Calls `crossed` for each threshold that lies between the start and the present state.
  template <class Crossed> void forEachCrossing(Crossed crossed) {
    forEachOn([&](const Integrator::Variable &v) {
      for (const Integrator::Threshold &threshold : v.thresholds)
        if (threshold.level && threshold.distance != 0 &&
            distance(v, threshold) * std::copysign(1, threshold.distance) <= 0)
          crossed(at(v), threshold);
    });
  }

  bool hasCrossing() {
    bool any = false;
    forEachCrossing([&](At, const Integrator::Threshold &) { any = true; });
    return any;
  }

  [[noreturn]] void failTolerance() const {
    fail(run.sim, at(*culprit), FaultKind::ToleranceNotMet,
         run.sim.model.info[culprit->name].spelling);
  }

private:
  template <class Visit> void forEachOn(Visit visit) {
    for (Integrator::Variable &v : run.sim.integrator->variables)
      if (v.on)
        visit(v);
  }

  static At at(const Integrator::Variable &v) { return {nullptr, v.location}; }
  double valueOf(const Integrator::Variable &v) const {
    return toNumber(run, at(v), gpssc_NameValue(run, at(v), v.name));
  }
  double distance(const Integrator::Variable &v, const Integrator::Threshold &threshold) const {
    return valueOf(v) - evaluateNumber(run, at(v), threshold.level);
  }

  static double estimate(const Integrator::Variable &v, double length, const Weights &weights) {
    double slope = 0;
    for (size_t i = 0; i < weights.size(); ++i)
      slope += weights[i] * v.slopes[i];
    return v.start + length * slope;
  }

  void moveTo(double elapsed, double length, const Weights &weights) {
    // A step that is far too long must fail the error test, and not overflow on the way there.
    constexpr double Huge = 1e100;
    run.sim.clock = startTime + elapsed;
    forEachOn([&](const Integrator::Variable &v) {
      const double bound = std::max(Huge, 2 * std::abs(v.start));
      const double value = std::fmax(-bound, std::fmin(estimate(v, length, weights), bound));
      gpssc_NameSet(run, at(v), v.name, {gpssc_Add(run, at(v), value, 0)});
    });
  }

  Run run;
  double startTime;
  const Integrator::Variable *culprit = nullptr;
};

/// Shortens a step that crosses a threshold until it only just does.
double bisect(Step &step, double startTime, double length) {
  double before = 0;
  while (length - before > 1e-12 * (startTime + length)) {
    const double middle = (before + length) / 2;
    step.attempt(middle);
    (step.hasCrossing() ? length : before) = middle;
  }
  step.attempt(length);
  return length;
}

} // namespace

bool integrateUntil(Run run, double time) {
  Simulation &sim = run.sim;
  Integrator &integrator = *sim.integrator;
  if (integrator.step == Never)
    integrator.step = (time - sim.clock) / 1024;
  while (sim.clock < time) {
    const double startTime = sim.clock, remaining = time - startTime;
    Step step(run);
    double length = 0;
    for (double error = Never; error > 1;) {
      length = integrator.step > 0 ? std::min(integrator.step, remaining) : remaining;
      error = step.attempt(length);
      if (error > 1 || length < remaining)
        integrator.step = length * std::clamp(0.9 * math::pow(error, -0.2), 0.1, 4.0);
      if (error > 1 && startTime + integrator.step == startTime)
        step.failTolerance();
    }
    const bool crosses = step.hasCrossing();
    if (crosses)
      length = bisect(step, startTime, length);
    sim.clock = length == remaining ? time : std::min(sim.clock, time);
    if (crosses) {
      step.forEachCrossing([&](At at, const Integrator::Threshold &threshold) {
        gpssc_Generate(run, at, evaluateTarget(run, at, threshold.target), 0, 0);
      });
      return false;
    }
    gpssc_Progress(run, {nullptr, integrator.variables.front().location});
  }
  return true;
}

COLD_OPERATION(void, Integrate, NameId name, Deferred derivative, Deferred level1, Deferred target1,
               Deferred level2, Deferred target2) {
  Simulation &sim = run.sim;
  if (!sim.integrator)
    sim.integrator = &sim.arena.make<Integrator>();
  auto &variables = sim.integrator->variables;
  std::erase_if(variables, [&](const Integrator::Variable &v) { return v.name == name; });
  variables.push_back({name, at.location, derivative, {{{level1, target1}, {level2, target2}}}});
}

COLD_OPERATION(void, SetIntegration, NameId name, bool on) {
  if (run.sim.integrator)
    for (Integrator::Variable &v : run.sim.integrator->variables)
      if (v.name == name)
        v.on = on;
}

} // namespace gpssc::rt
