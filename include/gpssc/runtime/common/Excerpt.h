// The one layout of a message about a place in the model, at compile time and at run time.
#pragma once

#include "gpssc/runtime/common/ModelInfo.h"

namespace gpssc {

/// Gives `file:line:column`, or only the file for a location with no line.
std::string describeLocation(std::span<const SourceText> files, SourceLocation location);

/// Gives `file:line:column: severity: message`, then the line with the word at that column marked.
/// The severity is "error", "warning", "remark" or "note".
std::string formatMessage(std::span<const SourceText> files, SourceLocation location,
                          std::string_view severity, std::string_view message, bool colour = false);
/// The same for a message with no place.
std::string formatMessage(std::string_view severity, std::string_view message, bool colour = false);

/// Gives `line: statement`, with runs of blanks closed up, or nothing if there is no such line.
std::string quoteLine(std::span<const SourceText> files, SourceLocation location);

/// Valid UTF-8 that cannot steer a terminal: control characters and stray bytes become '?'.
std::string printable(std::string_view text);

/// Whether standard error is a terminal, and neither NO_COLOR nor TERM=dumb objects.
bool stderrShowsColour();

} // namespace gpssc
