#include "gpssc/compiler/source/Diagnostics.h"

#include "gpssc/runtime/common/Excerpt.h"

#include <llvm/ADT/StringRef.h>

namespace gpssc {

void Diagnostics::add(SourceLocation location, Severity severity, std::string message) {
  size_t &count = severity == Severity::Error ? errorCount : warningCount;
  if (count >= MostShown ||
      messages.try_emplace({location.file, location, std::move(message)}, severity).second)
    ++count;
}

std::string Diagnostics::render(const Sources &sources) const {
  std::string text;
  for (const auto &[message, severity] : messages)
    text += formatMessage(sources.files(), std::get<SourceLocation>(message),
                          severity == Severity::Error ? "error" : "warning",
                          std::get<std::string>(message));
  if (errorCount > MostShown || warningCount > MostShown)
    text += fmt::format("note: only {0} errors and {0} warnings are shown\n", MostShown);
  return text;
}

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates) {
  const unsigned farthest = word.size() < 6 ? 1 : 2;
  std::pair<unsigned, std::string_view> best{farthest + 1, {}};
  for (const std::string_view candidate : candidates) {
    // Two swapped letters are two edits, but one slip.
    const bool isAnagram = std::ranges::is_permutation(word, candidate, {}, toUpper, toUpper);
    const unsigned edits =
        llvm::StringRef(word).edit_distance_insensitive(candidate, true, farthest + 1);
    best = std::min(best, {isAnagram && edits == 2 ? 1 : edits, candidate});
  }
  return best.second.empty() || word.size() < 3 ? ""
                                                : fmt::format("; did you mean {}?", best.second);
}

} // namespace gpssc
