// What a command line asks of a particular model.
#pragma once

#include "gpssc/runtime/experiment/Files.h"
#include "gpssc/runtime/experiment/Measures.h"
#include "gpssc/runtime/experiment/Script.h"

namespace gpssc::rt {

struct Plan {
  /// Throws UsageError for anything that the model cannot do.
  Plan(const Model &model, Options options, const Script &script);

  void pinLevels(uint64_t point, RunOptions &target) const;
  /// The model's own commands, then those of the command line.
  void run(Simulation &sim) const;
  /// Whether the measures of the START in hand count. If none prints, those of the last one do.
  bool measuresRun(const Simulation &sim) const { return sim.printsAtEnd || !hasPrintingStart; }

  Options options;
  RunOptions runOptions;
  std::vector<Command> commands;
  bool hasPrintingStart = false;
  std::shared_ptr<InputFiles> inputs;

  /// Of a plain run, only the design is filled in.
  Study study;
  /// For each factor, its index in ModelInfo::settings.
  std::vector<size_t> factorSettings;
  /// Indexed like Study::measures.
  std::vector<Measure> measures;

  /// Remarks on what was typed.
  std::vector<std::string> notes;

private:
  void runCommands(Simulation &sim) const;
};

/// Pins what --set gives, and makes the design.
void planValues(const ModelInfo &model, Plan &plan);
/// Needs the design.
void planAnalysis(const Analysis &analysis, Format format, Study &study);

} // namespace gpssc::rt
