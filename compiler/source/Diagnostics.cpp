#include "gpssc/compiler/source/Diagnostics.h"

#include "gpssc/runtime/common/Excerpt.h"

#include <llvm/ADT/StringExtras.h>

namespace gpssc {
namespace {

std::string nameOf(std::string_view id) {
  std::string name = llvm::convertToSnakeFromCamelCase(id);
  std::ranges::replace(name, '_', '-');
  return name;
}

} // namespace

std::set<std::string> warningNames() {
  constexpr std::pair<std::string_view, Severity> All[] = {
#define DIAGNOSTIC(Id, Level, Message) {#Id, Severity::Level},
#include "gpssc/language/Diagnostics.def"
  };
  std::set<std::string> names;
  for (const auto &[id, severity] : All)
    if (severity == Severity::Warning)
      names.insert(nameOf(id));
  return names;
}

Diagnostics::Entry *Diagnostics::add(SourceLocation location, Severity severity,
                                     std::string_view id, std::string message) {
  if (severity == Severity::Warning) {
    if (silenced.contains(nameOf(id)))
      return nullptr;
    message += fmt::format(" [-W{}]", nameOf(id));
  }
  size_t &count = severity == Severity::Error ? errorCount : warningCount;
  if (count >= MostShown) {
    ++count;
    return nullptr;
  }
  const auto [entry, isNew] =
      messages.try_emplace({location.file, location, std::move(message)}, Entry{severity});
  count += isNew;
  return isNew ? &entry->second : nullptr;
}

std::string Diagnostics::render(const Sources &sources, bool colour) const {
  std::string text;
  for (const auto &[message, entry] : messages) {
    text += formatMessage(sources.files(), std::get<SourceLocation>(message),
                          entry.severity == Severity::Error ? "error" : "warning",
                          std::get<std::string>(message), colour);
    for (const auto &[location, note] : entry.notes)
      text += location.line ? formatMessage(sources.files(), location, "note", note, colour)
                            : formatMessage("note", note, colour);
  }
  if (errorCount > MostShown || warningCount > MostShown)
    text += formatMessage(
        "note", fmt::format("only {0} errors and {0} warnings are shown", MostShown), colour);
  return text;
}

} // namespace gpssc
