// The one layout of a message about a place in the model, at compile time and at run time.
#pragma once

#include "gpssc/runtime/common/ModelInfo.h"

namespace gpssc {

/// Gives `file:line:column`, or only the file for a location with no line.
std::string describeLocation(std::span<const SourceText> files, SourceLocation location);

/// Gives `file:line:column: severity: message`, then the line and a caret under the column.
std::string formatMessage(std::span<const SourceText> files, SourceLocation location,
                          std::string_view severity, std::string_view message);

} // namespace gpssc
