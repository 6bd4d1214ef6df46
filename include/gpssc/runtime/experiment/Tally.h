// The measures of many replications of one point.
#pragma once

#include "gpssc/runtime/experiment/Plan.h"
#include "gpssc/runtime/experiment/Statistics.h"

namespace gpssc::rt {

struct SummaryRow {
  /// Which of the printing STARTs, from 1.
  size_t run;
  Measure measure;
  Summary summary;
};

/// What is measured when the user names nothing: the clock, and the main statistics of each entity
/// that the model mentions.
std::vector<Measure> defaultMeasures(const ModelInfo &model);

class Tally {
public:
  Tally(const Model &model, const Plan &plan);

  /// Reads the measures as a run ends. They count only once the replication is committed.
  void observeRun(Simulation &sim);
  void discard();
  void commit();

  void merge(const Tally &other);
  void clear();
  std::vector<SummaryRow> summarise() const;

private:
  /// A measure of an entity that only computed numbers reach.
  using Discovery = std::pair<Mention, Attribute>;

  struct RunTally {
    uint64_t replications = 0;
    std::vector<Accumulator> planned;
    std::map<Discovery, Accumulator> discovered;
  };
  struct Finding {
    size_t run;
    Discovery what;
    double value;
  };

  void discover(Simulation &sim);
  RunTally &runTally(size_t run);

  const Model &model;
  const Plan &plan;
  std::vector<RunTally> runs;
  /// The present replication's: run by run, with NaN where a measure has no value.
  std::vector<double> observed;
  std::vector<Finding> findings;
  size_t runsObserved = 0;
};

} // namespace gpssc::rt
