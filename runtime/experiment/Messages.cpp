#include "gpssc/runtime/experiment/Messages.h"

#include <edlib.h>
#include <ranges>

namespace gpssc::rt {
namespace {

constexpr size_t MostListed = 6;

std::string listed(std::span<const std::string> first, size_t count, std::string_view separator) {
  return fmt::format("{}{}", fmt::join(first, separator),
                     count > first.size() ? fmt::format(" and {} more", count - first.size()) : "");
}

int editDistance(std::string_view a, std::string_view b) {
  const EdlibAlignResult result = edlibAlign(a.data(), static_cast<int>(a.size()), b.data(),
                                             static_cast<int>(b.size()), edlibDefaultAlignConfig());
  edlibFreeAlignResult(result);
  return result.editDistance;
}

} // namespace

std::string shellOption(std::string_view option, std::string_view value) {
  const auto isPlain = [](char c) { return isNameCharacter(c) || std::strchr("=.-+/:@", c); };
  if (std::ranges::all_of(value, isPlain))
    return fmt::format("{} {} ", option, value);
  std::string quoted;
  for (const char c : value)
    quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return fmt::format("{} '{}' ", option, quoted);
}

std::string nearMatches(std::string_view typed, std::span<const std::string> candidates) {
  // Two letters that have changed places are two edits apart.
  int least = typed.size() < 4 ? 1 : 2 + static_cast<int>(typed.size() / 10);
  std::vector<std::string> nearest;
  for (const std::string &candidate : candidates) {
    const int distance = editDistance(upperCase(typed), upperCase(candidate));
    if (distance < least)
      nearest.clear();
    if (distance <= least && !std::ranges::count(nearest, candidate)) {
      least = distance;
      nearest.push_back(candidate);
    }
  }
  return nearest.empty() ? "" : fmt::format("; did you mean {}?", someOf(nearest, " or "));
}

std::string someOf(std::span<const std::string> items, std::string_view separator) {
  return listed(items.first(std::min(items.size(), MostListed)), items.size(), separator);
}

std::string atPoints(const Design &design, std::span<const uint64_t> points) {
  if (design.factors.empty())
    return {};
  if (points.size() == design.pointCount && points.size() > 1)
    return " at every point";
  std::vector<std::string> names;
  for (const uint64_t point : points.first(std::min(points.size(), MostListed)))
    names.push_back(design.describe(point));
  return " at " + listed(names, points.size(), "; ");
}

std::string describe(const Tolerance &tolerance) {
  return tolerance.isRelative ? fmt::format("{:.6g}% of the mean", 100 * tolerance.amount)
                              : fmt::format("{:.6g}", tolerance.amount);
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator))
    parts.push_back(trim({part.begin(), part.end()}));
  return parts;
}

} // namespace gpssc::rt
