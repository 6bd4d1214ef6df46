// The commands given by --command, with each INCLUDE replaced by the lines of its file.
#pragma once

#include "gpssc/runtime/common/ModelInfo.h"
#include "gpssc/runtime/experiment/Options.h"

namespace gpssc::rt {

struct ScriptLine {
  /// What a message calls the line.
  std::string origin;
  std::string text;
};
using Script = std::vector<ScriptLine>;

/// Throws UsageError if a file cannot be included.
Script readScript(const Options &options);

/// Adds the names that only the script defines.
ModelInfo withNamesOf(const Script &script, ModelInfo model);

} // namespace gpssc::rt
