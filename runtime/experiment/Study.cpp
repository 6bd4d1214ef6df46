#include "gpssc/runtime/experiment/StudyResult.h"

#include <algorithm>
#include <fmt/format.h>

namespace gpssc::rt {

std::string Design::describe(uint64_t point) const {
  std::string text;
  for (const Factor &factor : factors)
    fmt::format_to(std::back_inserter(text), "{}{} = {}", text.empty() ? "" : ", ", factor.name,
                   factor.levelAt(point));
  return text;
}

uint64_t StudyResult::failedReplications() const {
  uint64_t count = 0;
  for (const FailureGroup &group : failures)
    count += group.count;
  return count;
}

bool StudyResult::hasSeveralRuns() const {
  return std::ranges::any_of(points,
                             [](const PointResult &point) { return point.rows.back().run > 1; });
}

} // namespace gpssc::rt
