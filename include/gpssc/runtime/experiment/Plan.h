// What a command line asks of a particular model.
#pragma once

#include "gpssc/runtime/experiment/Script.h"
#include "gpssc/runtime/library/Command.h"

namespace gpssc::rt {

struct Factor {
  /// As typed.
  std::string name;
  size_t setting;
  std::vector<double> levels;
};

struct Measure {
  /// As typed.
  std::string name;
  Sna sna;
};

struct Plan {
  /// Throws UsageError for anything that the model cannot do.
  Plan(const Model &model, Options options, const Script &script);

  /// Every combination of levels is a point. The last factor varies fastest.
  uint64_t pointCount() const;
  std::vector<double> levelsAt(uint64_t point) const;
  void pinLevels(uint64_t point, RunOptions &target) const;
  /// The options that run one replication of a point alone.
  std::string replayOptions(uint64_t point, uint64_t replication) const;

  /// The model's own commands, then those of the command line.
  void run(Simulation &sim) const;

  Options options;
  RunOptions runOptions;
  std::vector<Command> commands;
  std::vector<Factor> factors;
  std::vector<Measure> measures;
  uint64_t replications = 1;
  bool summarises = false;
  bool hasPrintingStart = false;

private:
  void runCommands(Simulation &sim) const;
};

} // namespace gpssc::rt
