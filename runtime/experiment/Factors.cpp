// The values that a command line sets, and the design that its factors span.
#include "gpssc/runtime/experiment/Plan.h"

#include "gpssc/runtime/core/Math.h"
#include "gpssc/runtime/experiment/Messages.h"
#include "gpssc/runtime/experiment/PointsFile.h"
#include "gpssc/runtime/experiment/Settings.h"

#include <numeric>

namespace gpssc::rt {
namespace {

using Factor = Design::Factor;

/// An option's NAME=VALUES.
struct Assignment {
  Assignment(std::string_view whole, std::string_view form) : text(whole) {
    const size_t equals = text.find('=');
    name = trim(text.substr(0, equals));
    values = equals == std::string_view::npos ? "" : trim(text.substr(equals + 1));
    if (name.empty() || values.empty())
      refuse("'{}' must have the form {}", text, form);
  }

  double number(std::string_view part) const {
    const std::optional<double> parsed = parseNumber(part);
    if (!parsed)
      refuse("{}: '{}' is not a number", text, part);
    return *parsed + 0.0;
  }

  std::string_view text, values;
  std::string name;
};

struct Range {
  Range(const Assignment &assignment, double defaultStep) {
    const std::vector<std::string_view> parts = split(assignment.values, ':');
    if (parts.size() < 2 || parts.size() > 3)
      refuse("{}: a range is from:to:step", assignment.text);
    from = assignment.number(parts[0]);
    to = assignment.number(parts[1]);
    step = parts.size() == 3 ? assignment.number(parts[2]) : defaultStep;
    if (parts.size() == 2 && step == 0)
      return;
    count = std::floor((to - from) / step + 1e-9) + 1;
    if (step == 0 || count < 1)
      refuse("{}: steps of {} do not lead from {} to {}", assignment.text, step, from, to);
  }

  /// Rounding makes a level the decimal that the user means: 0.3, not 0.30000000000000004.
  double level(double index) const {
    return rounded(from + index * step, std::max({std::abs(from), std::abs(to), std::abs(step)}),
                   14);
  }
  /// To that many digits below the leading one of `scale`.
  static double rounded(double value, double scale, int digits) {
    const auto leading = static_cast<int>(std::floor(math::log(scale) / math::log(10) + 1e-9));
    return numericPrefix(fmt::format("{:.{}f}", value, std::max(0, digits - leading))) + 0.0;
  }

  /// With no step, the range is continuous and has no count.
  double from, to, step, count = 0;
};

Factor parseSweep(const Assignment &assignment) {
  Factor factor{assignment.name};
  if (assignment.values.find(':') == std::string_view::npos) {
    for (const std::string_view level : split(assignment.values, ','))
      factor.levels.push_back(assignment.number(level));
    return factor;
  }
  const Range range(assignment, 1);
  if (range.count > Design::MostPoints)
    refuse("{}: a sweep may have at most {} points", assignment.text, Design::MostPoints);
  for (int64_t i = 0; i < truncate(range.count); ++i)
    factor.levels.push_back(range.level(static_cast<double>(i)));
  return factor;
}

/// One value from each of `size` equal parts of the range, in a random order.
Factor sampleRange(const Assignment &assignment, bool isWhole, uint64_t size, SubstreamKey key) {
  const Range range(assignment, isWhole ? 1 : 0);
  if (!(range.from < range.to) || !std::isfinite(range.to - range.from))
    refuse("{}: a range goes from a low value to a higher one", assignment.text);
  std::vector<double> draws((2 * size / BatchSize + 1) * BatchSize);
  makeBatch(key, 0, Variate::Fraction, draws);
  std::vector<uint64_t> parts(size);
  std::iota(parts.begin(), parts.end(), 0);
  std::ranges::sort(parts, {}, [&](uint64_t part) { return std::pair(draws[part], part); });

  Factor factor{assignment.name};
  const double width = range.to - range.from, partCount = static_cast<double>(size);
  for (const uint64_t part : parts) {
    // The margin keeps a rounded value within its part.
    const double share =
        (static_cast<double>(part) + 0.001 + 0.998 * draws[size + part]) / partCount;
    factor.levels.push_back(range.count > 0
                                ? range.level(std::floor(share * range.count))
                                : Range::rounded(range.from + share * width, width / partCount, 3));
  }
  return factor;
}

class Designer {
public:
  Designer(const ModelInfo &model, Plan &plan)
      : model(model), plan(plan), design(plan.study.design) {}

  void make() {
    const Options &options = plan.options;
    plan.runOptions.pins.resize(model.settings.size());
    for (const std::string &text : options.settings) {
      const Assignment assignment(text, "NAME=VALUE");
      const size_t setting = pin({assignment.name, {assignment.number(assignment.values)}});
      plan.study.conditions["--set " + qualifiedName(model.settings[setting])] =
          numberToText(plan.runOptions.pins[setting]->raw);
    }
    if (!options.pointsFile.empty())
      cross(readPoints(options.pointsFile, options.pointsText, model, plan.notes));
    if (options.latin)
      cross(sampleHypercube());
    design.isGrid = design.factors.empty();
    for (const std::string &text : options.sweeps)
      cross({parseSweep({text, "NAME=a,b,c or NAME=from:to:step"})});

    std::string points;
    for (const Factor &factor : design.factors)
      points +=
          fmt::format("{} {} {}\n", factor.name, factor.stride, fmt::join(factor.levels, " "));
    plan.study.conditions["the list of points"] = digestOf(points);
  }

private:
  size_t pin(const Factor &factor) {
    const size_t setting = findSetting(model, factor.name);
    for (const double level : factor.levels)
      checkLevel(model, model.settings[setting], factor.name, level);
    if (std::exchange(plan.runOptions.pins[setting], Value{factor.levels.front()}))
      refuse("{} is set or swept twice", factor.name);
    return setting;
  }

  /// Combines each point so far with each row of these factors.
  void cross(std::vector<Factor> columns) {
    const uint64_t rows = columns.front().levels.size();
    if ((design.pointCount *= rows) > Design::MostPoints)
      refuse("a sweep may have at most {} points", Design::MostPoints);
    for (Factor &earlier : design.factors)
      earlier.stride *= rows;
    for (Factor &factor : columns) {
      plan.factorSettings.push_back(pin(factor));
      design.factors.push_back(std::move(factor));
    }
  }

  /// Replications count from 1, so the sequences of replication 0 are free.
  std::vector<Factor> sampleHypercube() const {
    std::vector<Factor> sides;
    for (const std::string &text : plan.options.ranges) {
      const Assignment assignment(text, "NAME=low:high or NAME=low:high:step");
      const SettingInfo &setting = model.settings[findSetting(model, assignment.name)];
      sides.push_back(sampleRange(
          assignment, isWhole(setting) || setting.kind == SettingInfo::Switch, *plan.options.latin,
          {plan.runOptions.seed, 0, static_cast<uint32_t>(sides.size())}));
    }
    return sides;
  }

  const ModelInfo &model;
  Plan &plan;
  Design &design;
};

/// The first point that has all the values given.
uint64_t findBaseline(const Design &design, std::string_view text) {
  std::vector<std::pair<const Factor *, double>> wanted;
  for (const std::string_view part : split(text, ',')) {
    const Assignment assignment(part, "NAME=VALUE, in --baseline");
    const auto factor = std::ranges::find(design.factors, upperCase(assignment.name),
                                          [](const Factor &it) { return upperCase(it.name); });
    if (factor == design.factors.end())
      refuse("--baseline: {} is not swept; the first point is {}", assignment.name,
             design.describe(0));
    wanted.emplace_back(&*factor, assignment.number(assignment.values));
  }
  for (uint64_t point = 0; point < design.pointCount; ++point)
    if (std::ranges::all_of(wanted, [&](auto it) { return it.first->levelAt(point) == it.second; }))
      return point;
  refuse("--baseline: no point has {}", text);
}

} // namespace

void planValues(const ModelInfo &model, Plan &plan) { Designer(model, plan).make(); }

void planAnalysis(const Analysis &analysis, Format format, Study &study) {
  // A page has room for the histograms of only so many points.
  constexpr uint64_t MostWithHistograms = 24;
  study.confidence = analysis.confidence.value_or(study.confidence);
  if (!analysis.percentiles.empty())
    study.percentiles = analysis.percentiles;
  study.wantsHistograms = format == Format::Html && study.design.pointCount <= MostWithHistograms;
  if (!analysis.compares && analysis.baseline.empty())
    return;
  if (study.design.pointCount < 2)
    refuse("--compare and --baseline need at least two points; give them with --sweep");
  study.baseline = findBaseline(study.design, analysis.baseline);
}

} // namespace gpssc::rt
