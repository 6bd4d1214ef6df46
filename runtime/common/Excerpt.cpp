#include "gpssc/runtime/common/Excerpt.h"

#include <bit>
#include <fmt/color.h>
#include <unistd.h>

namespace gpssc {
namespace {

bool continuesUtf8(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

/// Removes the first character, or the first byte if it starts none, and gives what to show for it.
std::string_view takeCharacter(std::string_view &text) {
  const size_t length = std::max(std::countl_one(static_cast<unsigned char>(text[0])), 1);
  const std::string_view character = text.substr(0, length);
  const bool isWhole = character.size() == length && length <= 4 && !continuesUtf8(text[0]) &&
                       std::ranges::all_of(character.substr(1), continuesUtf8);
  text.remove_prefix(isWhole ? length : 1);
  const bool isControl =
      (character < " " && character != "\t") || (character >= "\x7f" && character < "\u00A0");
  return isWhole && !isControl ? character : "?";
}

/// What takes up as many columns as the character does.
std::string blanksFor(std::string_view character) {
  if (character == "\t")
    return "\t";
  const bool isCombining = character >= "\u0300" && character <= "\u036F";
  const bool isWide = fmt::formatted_size("{:2}", character) == character.size();
  return std::string(isCombining ? 0 : 1 + isWide, ' ');
}

std::string styled(std::string_view text, fmt::text_style style, bool colour) {
  return colour ? fmt::format(style | fmt::emphasis::bold, "{}", text) : std::string(text);
}

const std::string *lineAt(std::span<const SourceText> files, SourceLocation location) {
  return location.line && location.file < files.size() &&
                 location.line <= files[location.file].lines.size()
             ? &files[location.file].lines[location.line - 1]
             : nullptr;
}

std::string excerpt(std::string_view line, size_t column, bool colour) {
  constexpr size_t Context = 200;
  const size_t skipped = std::min(column - std::min(column, Context), line.size());
  line = line.substr(skipped, 2 * Context);
  std::string_view before = line.substr(0, column - skipped);
  const std::string_view after = line.substr(before.size());
  const auto isInWord = [](char c) { return isNameCharacter(c) || c == '$' || c == '.'; };
  std::string mark(std::max<size_t>(std::ranges::find_if_not(after, isInWord) - after.begin(), 1),
                   '~');
  mark[0] = '^';

  std::string text = printable(line) + '\n';
  while (!before.empty())
    text += blanksFor(takeCharacter(before));
  return text + styled(mark, fg(fmt::terminal_color::green), colour) + '\n';
}

} // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty())
    result += takeCharacter(text);
  return result;
}

bool stderrShowsColour() {
  const char *objection = std::getenv("NO_COLOR"), *terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && (!objection || !*objection) && terminal &&
         std::string_view(terminal) != "dumb";
}

std::string describeLocation(std::span<const SourceText> files, SourceLocation location) {
  const std::string &path = files[location.file].path;
  return location.line ? fmt::format("{}:{}:{}", path, location.line, location.column) : path;
}

std::string formatMessage(std::string_view severity, std::string_view message, bool colour) {
  using enum fmt::terminal_color;
  const auto hue = severity == "error"     ? red
                   : severity == "warning" ? magenta
                   : severity == "remark"  ? blue
                                           : cyan;
  return fmt::format("{} {}\n", styled(fmt::format("{}:", severity), fg(hue), colour),
                     styled(printable(message), {}, colour && severity != "note"));
}

std::string formatMessage(std::span<const SourceText> files, SourceLocation location,
                          std::string_view severity, std::string_view message, bool colour) {
  const std::string *line = lineAt(files, location);
  return styled(describeLocation(files, location) + ':', {}, colour) + ' ' +
         formatMessage(severity, message, colour) +
         (line ? excerpt(*line, std::max<size_t>(location.column, 1) - 1, colour) : "");
}

std::string quoteLine(std::span<const SourceText> files, SourceLocation location) {
  const std::string *line = lineAt(files, location);
  if (!line)
    return "";
  std::string text =
      fmt::format("{}{}: ", location.file ? files[location.file].path + ':' : "", location.line);
  for (const char c : *line)
    if (c != ' ' && c != '\t')
      text += c;
    else if (text.back() != ' ')
      text += ' ';
  return printable(text.substr(0, text.find_last_not_of(' ') + 1));
}

} // namespace gpssc
