#include "gpssc/runtime/experiment/Messages.h"

#include <ranges>

namespace gpssc::rt {
namespace {

constexpr size_t MostListed = 6;

std::string listed(std::span<const std::string> first, size_t count, std::string_view separator) {
  return fmt::format("{}{}", fmt::join(first, separator),
                     count > first.size() ? fmt::format(" and {} more", count - first.size()) : "");
}

} // namespace

void refuseSeveralRuns() {
  refuse("--minimize and --maximize need one figure from a replication, but it has several STARTs "
         "that print a report; put NP on the others");
}

std::string shellOption(std::string_view option, std::string_view value) {
  const auto isPlain = [](char c) { return isNameCharacter(c) || std::strchr("=.-+/:@", c); };
  if (std::ranges::all_of(value, isPlain))
    return fmt::format("{} {} ", option, value);
  std::string quoted;
  for (const char c : value)
    quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return fmt::format("{} '{}' ", option, quoted);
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
