#include "gpssc/runtime/common/Spelling.h"

#include "gpssc/language/Language.h"

#include <edlib.h>
#include <vector>

namespace gpssc {
namespace {

int slipsBetween(std::string_view a, std::string_view b) {
  const EdlibAlignResult result = edlibAlign(a.data(), static_cast<int>(a.size()), b.data(),
                                             static_cast<int>(b.size()), edlibDefaultAlignConfig());
  edlibFreeAlignResult(result);
  // Two swapped letters are two edits, but one slip.
  return result.editDistance == 2 && std::ranges::is_permutation(a, b) ? 1 : result.editDistance;
}

} // namespace

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates) {
  const int farthest = word.size() < 6 ? 1 : 2;
  const std::string wanted = upperCase(word);
  std::pair<int, std::string_view> best{farthest + 1, {}};
  for (const std::string_view candidate : candidates)
    if (std::abs(std::ssize(word) - std::ssize(candidate)) <= farthest)
      best = std::min(best, {slipsBetween(wanted, upperCase(candidate)), candidate});
  return best.second.empty() || word.size() < 3
             ? ""
             : "; did you mean " + std::string(best.second) + '?';
}

std::string suggestion(std::string_view word, std::span<const std::string> candidates) {
  return suggestion(word, std::vector<std::string_view>(candidates.begin(), candidates.end()));
}

} // namespace gpssc
