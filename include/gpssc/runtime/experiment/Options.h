// The command line of a compiled model.
#pragma once

#include "gpssc/runtime/experiment/Study.h"
#include "gpssc/runtime/report/Report.h"

#include <stdexcept>

namespace gpssc::rt {

enum ExitStatus : uint8_t { Success = 0, ModelFault = 1, WrongUsage = 2, Interruption = 130 };

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What to show of one run while it goes on.
struct Inspection {
  bool trace = false;
  /// Each of these narrows the trace, and implies it.
  std::optional<double> from, to;
  std::vector<uint64_t> transactions;
  std::vector<std::string> blocks;
  std::vector<double> chainsAt;

  bool traces() const { return trace || from || to || !transactions.empty() || !blocks.empty(); }
  bool isWanted() const { return traces() || !chainsAt.empty(); }
};

/// What to make of a study's replications. `gpssc merge` takes these too.
struct Analysis {
  std::optional<double> confidence;
  std::vector<double> percentiles;
  bool compares = false;
  std::string baseline;
};

/// As typed: nothing here has been checked against the model.
struct Options {
  /// Whether the model is to be run many times over.
  bool replicates() const;
  bool summarises() const;

  std::optional<uint64_t> start, replications, replay, seed, maxEvents;
  std::optional<Generator> generator;
  std::vector<std::string> commands, settings, sweeps, measures;
  unsigned threads = 0;
  Format format = Format::Text;
  std::string directory = ".";
  Inspection inspection;
  uint64_t maxStall = RunOptions().maxStall, maxTransactions = RunOptions().maxTransactions;

  std::optional<double> until, warmup;
  bool choosesWarmup = false;

  std::string pointsFile;
  /// The contents of that file, once somebody has read it.
  std::string pointsText;
  std::optional<uint64_t> latin;
  std::vector<std::string> ranges;

  Analysis analysis;
  std::optional<Tolerance> precision, indifference;
  /// The measure of --minimize or --maximize.
  std::string objective;
  bool maximises = false;

  std::string out;
  bool resumes = false;
  std::optional<Shard> shard;
};

struct MergeOptions {
  std::vector<std::string> folders;
  Format format = Format::Text;
  Analysis analysis;
};

/// Gives the exit status instead if there is nothing left to do: help was asked for, or the command
/// line is wrong.
std::variant<Options, ExitStatus> parseOptions(int argc, const char *const *argv);
std::variant<MergeOptions, ExitStatus> parseMergeOptions(int argc, const char *const *argv);

} // namespace gpssc::rt
