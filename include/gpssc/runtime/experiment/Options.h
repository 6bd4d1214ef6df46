// The command line of a compiled model.
#pragma once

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

/// As typed: nothing here has been checked against the model.
struct Options {
  std::optional<uint64_t> start, replications, replay, seed, maxEvents;
  std::optional<Generator> generator;
  std::vector<std::string> commands, settings, sweeps, measures;
  unsigned threads = 0;
  Format format = Format::Text;
  std::string directory = ".";
  Inspection inspection;
  uint64_t maxStall = RunOptions().maxStall, maxTransactions = RunOptions().maxTransactions;
};

/// Gives the exit status instead if there is nothing left to do: help was asked for, or the command
/// line is wrong.
std::variant<Options, ExitStatus> parseOptions(int argc, const char *const *argv);

} // namespace gpssc::rt
