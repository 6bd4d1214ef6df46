// FUNCTION and VARIABLE entities.
#include "gpssc/runtime/core/Draws.h"
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {

/// The order in which columns are paired decides the digits, and is World's.
PreparedFunction::PreparedFunction(const FunctionInfo &info) : info(&info) {
  if (!info.isRandom)
    return;
  const auto &points = info.points;
  const auto count = static_cast<uint32_t>(points.size());
  std::deque<uint32_t> small, large;
  for (uint32_t i = 0; i < count; ++i) {
    // A continuous function's last column holds whatever probability its points leave over.
    const double probability = info.shape == FunctionInfo::Continuous
                                   ? (i + 1 < count ? points[i + 1].x : 1) - points[i].x
                                   : points[i].x - (i ? points[i - 1].x : 0);
    columns.push_back({probability * count, i});
    (columns.back().cutoff >= 1 ? large : small).push_back(i);
  }
  while (!small.empty() && !large.empty()) {
    Column &topped = columns[small.front()];
    small.pop_front();
    topped.alias = large.front();
    Column &donor = columns[large.front()];
    donor.cutoff += topped.cutoff - 1;
    if (donor.cutoff < 1) {
      small.push_front(large.front());
      large.pop_front();
    }
  }
}

namespace {

using Point = FunctionInfo::Point;

Value ordinate(Run run, At at, const Point &point) {
  return point.computed ? run.sim.call(point.computed, at.x) : Value{point.y};
}

Value sample(Run run, At at, const Function &function, Draws &draws) {
  const auto &[info, columns] = *function.table;
  const double fraction = draws.fraction();
  const auto column = static_cast<size_t>(draws.below(std::ssize(columns)));
  const size_t i =
      __builtin_unpredictable(fraction > columns[column].cutoff) ? columns[column].alias : column;
  if (info->shape != FunctionInfo::Continuous)
    return ordinate(run, at, info->points[i]);
  const double low = info->points[i].y, high = info->points[std::min(i + 1, columns.size() - 1)].y;
  return {low + (high - low) * draws.fraction()};
}

Value lookUp(Run run, At at, const Function &function, double x) {
  const FunctionInfo &info = *function.table->info;
  const std::vector<Point> &points = info.points;

  if (info.shape == FunctionInfo::List) {
    const int64_t index = truncate(x);
    if (index < 1 || index > std::ssize(points))
      fail(run.sim, at, FaultKind::ListIndex, function, x, points.size());
    return ordinate(run, at, points[index - 1]);
  }
  const auto high = std::ranges::lower_bound(points, x, {}, &Point::x);
  if (high == points.end())
    return ordinate(run, at, points.back());
  if (info.shape == FunctionInfo::Discrete || high == points.begin())
    return ordinate(run, at, *high);
  const Point &low = high[-1];
  return {gpssc_Add(run, at, low.y, (high->y - low.y) * (x - low.x) / (high->x - low.x))};
}

} // namespace

COLD_OPERATION(void, DefineFunction, Function &function, int64_t index, Deferred argument) {
  function.table = &run.sim.model.functions[index];
  function.argument = argument;
}

/// The site is that of the reference, so that arrivals and services which share one function still
/// draw apart.
extern "C" [[gnu::flatten]] Value gpssc_FunctionValue(Run run, At at, Function &function,
                                                      DrawSite site) {
  descend(run, at);
  Value value;
  if (!function.table->info->isRandom) {
    value = lookUp(run, at, function, evaluateNumber(run, at, function.argument));
  } else {
    // Only World samples by the alias method. The older dialects invert the table.
    Draws draws(run.sim, at, site, evaluateInteger(run, at, function.argument));
    value = run[Fact::Rescans] ? lookUp(run, at, function, draws.fraction())
                               : sample(run, at, function, draws);
  }
  ascend(run);
  return value;
}

COLD_OPERATION(void, DefineVariable, Entity &variable, Deferred expression) {
  static_cast<Variable &>(variable).expression = expression;
}

INLINE_OPERATION(Value, VariableValue, Entity &variable) {
  descend(run, at);
  const Value value = run.sim.call(static_cast<Variable &>(variable).expression, at.x);
  ascend(run);
  return value;
}

} // namespace gpssc::rt
