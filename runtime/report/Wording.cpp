#include "gpssc/runtime/report/Wording.h"

#include "gpssc/runtime/common/Excerpt.h"

#include <fmt/format.h>

namespace gpssc::rt {

std::string plural(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shortened(std::string_view text, size_t characters) {
  const std::string start = fmt::format("{:.{}}", text, characters);
  return start.size() < text.size() ? start + "..." : start;
}

size_t commentStart(std::string_view line) {
  size_t end = 0;
  for (bool isQuoted = false; end < line.size() && (isQuoted || line[end] != ';'); ++end)
    isQuoted ^= line[end] == '"';
  return end;
}

std::string brief(Value value) {
  constexpr size_t Longest = 60;
  if (value.isNumber())
    return fmt::format("{:.10g}", value.raw + 0.0);
  if (!value.isString())
    return "UNSPECIFIED";
  return '"' + shortened(value.string().text, Longest) + '"';
}

std::string_view statementAt(const ModelInfo &model, SourceLocation location) {
  const std::vector<std::string> &lines = model.files[location.file].lines;
  if (location.line == 0 || location.line > lines.size())
    return {};
  std::string_view text = lines[location.line - 1];
  text.remove_prefix(std::min<size_t>(std::max<size_t>(location.column, 1) - 1, text.size()));
  text = text.substr(0, commentStart(text));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string blockText(const ModelInfo &model, uint32_t block) {
  const BlockInfo &about = model.blocks[block];
  const std::string text = printable(statementAt(model, about.location));
  return upperCase(text.substr(0, 4)) == "MACR"
             ? fmt::format("{} in {}", info(about.verb).spelling, text)
             : text;
}

} // namespace gpssc::rt
