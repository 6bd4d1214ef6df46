// The gpssc command.
#pragma once

#include "gpssc/language/Dialect.h"

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace gpssc::driver {

enum ExitStatus : uint8_t { Success = 0, ModelFault = 1, WrongUsage = 2 };

enum class Stage : uint8_t { Source, Ast, Diagram, Ir, OptimisedIr, Llvm, Assembly };

struct Invocation {
  enum Action : uint8_t { Build, Check, Run };

  Action action = Build;
  std::string model, output;
  /// The user's C and C++ files.
  std::vector<std::string> helpers;
  std::optional<Stage> emit;
  std::optional<Dialect> dialect;
  bool optimises = true, isForDebugger = false, givesRemarks = false;
  std::string cpu = "native";
  bool usesColour = false, failsOnWarning = false;
  std::set<std::string> silencedWarnings;
  /// For the compiled model, under `gpssc run`.
  std::vector<std::string> runOptions;
};

bool isNamedLikeC(const std::string &path);

/// Gives the exit status instead if there is nothing left to do.
std::variant<Invocation, ExitStatus> parseCommandLine(int argc, const char *const *argv);

ExitStatus run(int argc, const char *const *argv);

} // namespace gpssc::driver
