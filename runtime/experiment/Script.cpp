#include "gpssc/runtime/experiment/Script.h"

#include "gpssc/runtime/common/Paths.h"
#include "gpssc/runtime/experiment/Files.h"
#include "gpssc/runtime/library/Command.h"
#include "gpssc/runtime/library/Procedures.h"

#include <fmt/format.h>
#include <set>

namespace gpssc::rt {
namespace {

namespace fs = std::filesystem;

constexpr size_t MostLines = 1'000'000;

void append(Script &script, const ScriptLine &line, const fs::path &directory, int depth) try {
  const std::optional<std::string> name = fileIncludedBy(line.text);
  if (!name) {
    if (script.size() == MostLines)
      throw CommandError(fmt::format("there are over {} commands", MostLines));
    return script.push_back(line);
  }
  if (depth == MaxIncludeDepth)
    throw CommandError(fmt::format("INCLUDE is nested over {} deep", MaxIncludeDepth));
  const fs::path path = resolvePath(directory, *name);
  const std::optional<std::string> contents = readDataFile(path);
  if (!contents || !fs::exists(path))
    throw CommandError(fmt::format("cannot read {}", path.string()));
  if (contents->find('\0') != std::string::npos)
    throw CommandError(fmt::format("{} is not plain text; save it as UTF-8", path.string()));
  size_t number = 0;
  for (const std::string_view text : linesOf(*contents))
    if (++number; !isComment(text))
      append(script, {fmt::format("{}:{}", *name, number), std::string(text)}, path.parent_path(),
             depth + 1);
} catch (const CommandError &error) {
  throw UsageError(fmt::format("{}: {}", line.origin, error.what()));
}

} // namespace

Script readScript(const Options &options) {
  Script script;
  for (const std::string &text : options.commands)
    append(script, {fmt::format("--command '{}'", text), text}, options.directory, 0);
  return script;
}

ModelInfo withNamesOf(const Script &script, ModelInfo model) {
  std::set<std::string> fresh;
  for (const ScriptLine &line : script)
    if (const std::optional<std::string> name = nameDefinedBy(line.text))
      fresh.insert(*name);
  for (const NameInfo &name : model.names)
    fresh.erase(name.spelling);
  for (const std::string &name : fresh)
    model.names.push_back({name});
  return model;
}

} // namespace gpssc::rt
