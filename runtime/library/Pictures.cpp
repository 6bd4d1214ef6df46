// GPSS/H's input and output: PUTPIC and GETLIST.
#include "gpssc/runtime/core/Moves.h"
#include "gpssc/runtime/core/Strings.h"
#include "gpssc/runtime/library/Command.h"
#include "gpssc/runtime/library/Procedures.h"

#include <fmt/format.h>

namespace gpssc::rt {

struct TextFiles {
  using allocator_type = std::pmr::polymorphic_allocator<>;
  explicit TextFiles(const allocator_type &arena) : inputs(arena), outputs(arena) {}

  /// Each with how much of it has been read.
  std::pmr::map<std::pmr::string, std::pair<std::pmr::string, size_t>> inputs;
  std::pmr::map<std::pmr::string, std::pmr::string> outputs;
};

namespace {

constexpr std::string_view Separators = " ,\t\r\n\x1A";

TextFiles &filesOf(Simulation &sim) {
  if (!sim.textFiles)
    sim.textFiles = &sim.arena.make<TextFiles>();
  return *sim.textFiles;
}

std::pair<std::pmr::string, size_t> &inputOf(Simulation &sim, At at, Value file) {
  const std::string &path = file.string().text;
  const auto [input, isNew] = filesOf(sim).inputs.try_emplace(std::pmr::string(path));
  if (isNew) {
    const std::optional<std::string> text = sim.host.readFile(path);
    if (!text || text->empty())
      fail(sim, at, FaultKind::UnreadableInput, path);
    input->second = {std::pmr::string(*text), text->starts_with("\xEF\xBB\xBF") ? 3 : 0};
  }
  return input->second;
}

} // namespace

std::optional<std::string> closeTextFiles(Simulation &sim) {
  std::optional<std::string> unwritten;
  if (const TextFiles *files = std::exchange(sim.textFiles, nullptr))
    for (const auto &[path, text] : files->outputs)
      if (!sim.host.writeFile(std::string(path), text))
        unwritten = path;
  return unwritten;
}

/// A number is rounded and set to the right, and text to the left. A field widens if it must.
COLD_OPERATION(Value, FillField, Value line, Value item, int64_t width, int64_t decimals) {
  return makeString(run.sim, at,
                    line.string().text +
                        (item.isString() ? fmt::format("{:<{}}", item.string().text, width)
                                         : fmt::format("{:{}.{}f}", toNumber(run, at, item) + 0.0,
                                                       width, decimals)));
}

/// With no file name, the line goes among the results.
COLD_OPERATION(void, PutLine, Value file, Value line) {
  if (file.string().text.empty())
    run.sim.host.journal(line.string().text);
  else
    (filesOf(run.sim).outputs[std::pmr::string(file.string().text)] += line.string().text) += '\n';
}

COLD_OPERATION(bool, HasItem, Value file) {
  const auto &[text, position] = inputOf(run.sim, at, file);
  return text.find_first_not_of(Separators, position) != std::string::npos;
}

COLD_OPERATION(Value, GetItem, Value file, bool isText) {
  auto &[text, position] = inputOf(run.sim, at, file);
  const size_t start = text.find_first_not_of(Separators, position);
  if (start == std::string::npos)
    fail(run.sim, at, FaultKind::EndOfInput, file.string().text);
  position = std::min(text.find_first_of(Separators, start), text.size());
  const std::string item(text.data() + start, position - start);
  if (isText)
    return makeString(run.sim, at, item);
  const std::optional<double> number = parseNumber(item);
  if (!number)
    fail(run.sim, at, FaultKind::InputNotNumber,
         fmt::format("'{}' in {}", item, file.string().text));
  return {*number};
}

/// Each GETLIST starts on a fresh line.
COLD_OPERATION(void, EndList, Value file) {
  auto &[text, position] = inputOf(run.sim, at, file);
  position = std::min(text.find_first_of("\r\n", position), text.size());
}

} // namespace gpssc::rt
