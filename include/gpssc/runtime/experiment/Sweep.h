// Running a plan's replications on many threads, and printing what came of them.
#pragma once

#include "gpssc/runtime/experiment/Tally.h"

namespace gpssc::rt {

/// The replications that failed at one place for one cause.
struct Failure {
  uint64_t count;
  /// The first of them.
  Fault fault;
  uint64_t point, replication;
};

struct SweepResult {
  /// By point. Empty if the sweep was cut short, by a limit or by the user.
  std::vector<std::vector<SummaryRow>> points;
  /// In the order of their first replications.
  std::vector<Failure> failures;
  bool interrupted = false, droppedFiles = false;

  uint64_t failedReplications() const;
};

SweepResult runSweep(const Model &model, const Plan &plan);
void writeSummary(const Model &model, const Plan &plan, const SweepResult &result,
                  std::FILE *output);

} // namespace gpssc::rt
