// --until and --warmup: the stretch of the clock that a run's statistics cover.
#pragma once

#include "gpssc/runtime/experiment/Plan.h"
#include "gpssc/runtime/experiment/Timers.h"

namespace gpssc::rt {

class Horizon final : public Timer {
public:
  Horizon(const Plan &plan, double warmup);

  double runBegins(Simulation &sim) override;
  double ring(Simulation &sim) override;
  /// Fails a measured run that has ended within its warm-up.
  void runEnded(Simulation &sim) override;

  double warmup;

private:
  const Plan &plan;
  double until;
  bool isWarmingUp = false;
};

/// Makes pilot runs at the point that `options` pins, and applies MSER-5 to their average. The
/// pilots draw random numbers of their own, and the choice depends on nothing but the point and
/// seed.
Warmup chooseWarmup(const Model &model, const Plan &plan, const RunOptions &options);

/// Null if the plan has neither option.
std::unique_ptr<Timer> createHorizon(const Model &model, const Plan &plan,
                                     const RunOptions &options);

} // namespace gpssc::rt
