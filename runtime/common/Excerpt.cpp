#include "gpssc/runtime/common/Excerpt.h"

#include <fmt/format.h>

namespace gpssc {
namespace {

bool continuesUtf8(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

/// Keeps a file's bytes from steering the terminal.
char printable(char c) {
  return (static_cast<unsigned char>(c) < ' ' && c != '\t') || c == '\x7f' ? '?' : c;
}

} // namespace

std::string describeLocation(std::span<const SourceText> files, SourceLocation location) {
  const std::string &path = files[location.file].path;
  return location.line ? fmt::format("{}:{}:{}", path, location.line, location.column) : path;
}

std::string formatMessage(std::span<const SourceText> files, SourceLocation location,
                          std::string_view severity, std::string_view message) {
  std::string text = fmt::format("{}: {}: ", describeLocation(files, location), severity);
  std::ranges::transform(message, std::back_inserter(text), printable);
  text += '\n';

  const std::vector<std::string> &lines = files[location.file].lines;
  if (location.line == 0 || location.line > lines.size())
    return text;
  constexpr size_t Context = 200;
  const size_t column = std::max<size_t>(location.column, 1) - 1;
  std::string_view line = lines[location.line - 1];
  const size_t skipped = std::min(column - std::min(column, Context), line.size());
  line = line.substr(skipped, 2 * Context);

  std::ranges::transform(line, std::back_inserter(text), printable);
  text += '\n';
  for (const char c : line.substr(0, column - skipped))
    if (!continuesUtf8(c))
      text += c == '\t' ? '\t' : ' ';
  return text + "^\n";
}

} // namespace gpssc
