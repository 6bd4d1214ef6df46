// A sweep's summary as text, CSV or JSON.
#include "gpssc/runtime/experiment/Sweep.h"

#include <cmath>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace gpssc::rt {
namespace {

constexpr std::array<std::string_view, 6> FigureNames{"mean",    "sd",  "ci_low",
                                                      "ci_high", "min", "max"};

std::array<double, FigureNames.size()> figures(const Summary &s) {
  return {s.mean, s.deviation, s.low, s.high, s.least, s.most};
}

bool hasSeveralRuns(const SweepResult &result) {
  return std::ranges::any_of(result.points, [](const auto &rows) { return rows.back().run > 1; });
}

void writeCsv(const Plan &plan, const SweepResult &result, std::FILE *output) {
  const bool severalRuns = hasSeveralRuns(result);
  for (const Factor &factor : plan.factors)
    fmt::print(output, "{},", factor.name);
  fmt::print(output, "{}measure,replications,{}\n", severalRuns ? "run," : "",
             fmt::join(FigureNames, ","));
  for (uint64_t point = 0; point < result.points.size(); ++point) {
    std::string levels;
    for (const double level : plan.levelsAt(point))
      levels += numberToText(level) + ',';
    for (const auto &[run, measure, summary] : result.points[point]) {
      std::string line =
          fmt::format("{}{}{},{}", levels, severalRuns ? fmt::format("{},", run) : "",
                      csvField(measure.name), summary.count);
      for (const double figure : figures(summary))
        line += ',' + (std::isnan(figure) ? "" : numberToText(figure));
      fmt::print(output, "{}\n", line);
    }
  }
}

void writeJson(const Model &model, const Plan &plan, const SweepResult &result, std::FILE *output) {
  using Json = nlohmann::ordered_json;
  Json points = Json::array();
  for (uint64_t point = 0; point < result.points.size(); ++point) {
    Json values = Json::object(), measures = Json::array();
    const std::vector<double> levels = plan.levelsAt(point);
    for (size_t i = 0; i < levels.size(); ++i)
      values[plan.factors[i].name] = levels[i];
    for (const auto &[run, measure, summary] : result.points[point]) {
      Json &row = measures.emplace_back(
          Json{{"run", run}, {"measure", measure.name}, {"replications", summary.count}});
      for (size_t i = 0; i < FigureNames.size(); ++i)
        row[FigureNames[i]] = figures(summary)[i];
    }
    points.push_back({{"values", std::move(values)}, {"measures", std::move(measures)}});
  }
  const Json document{{"model", modelTitle(model.info)},
                      {"seed", plan.runOptions.seed},
                      {"replications", plan.replications},
                      {"failed", result.failedReplications()},
                      {"points", std::move(points)}};
  fmt::print(output, "{}\n", document.dump(2, ' ', false, Json::error_handler_t::replace));
}

void writeText(const Model &model, const Plan &plan, const SweepResult &result, std::FILE *output) {
  fmt::print(output, "{}: {} replication{}{}, {}\n", modelTitle(model.info), plan.replications,
             plan.replications == 1 ? "" : "s",
             plan.factors.empty() ? "" : fmt::format(" at each of {} points", plan.pointCount()),
             plan.runOptions.generator == Generator::Modern
                 ? fmt::format("seed {}", plan.runOptions.seed)
                 : "legacy generator");
  if (const uint64_t failed = result.failedReplications())
    fmt::print(output, "{} of them failed, and the figures leave those out.\n", failed);

  size_t width = std::string_view("MEASURE").size();
  for (const auto &rows : result.points)
    for (const SummaryRow &row : rows)
      width = std::max(width, row.measure.name.size());
  const bool severalRuns = hasSeveralRuns(result);
  for (uint64_t point = 0; point < result.points.size(); ++point) {
    size_t lastRun = 0;
    for (const auto &[run, measure, summary] : result.points[point]) {
      if (std::exchange(lastRun, run) != run) {
        std::vector<std::string> title;
        for (const double level : plan.levelsAt(point))
          title.push_back(fmt::format("{} = {}", plan.factors[title.size()].name, level));
        if (severalRuns)
          title.push_back(fmt::format("run {}", run));
        fmt::print(output, "\n{}{}", fmt::join(title, ", "), title.empty() ? "" : "\n");
        fmt::print(output, "{:<{}} {:>9}{:>12}{:>12}{:>24}{:>12}{:>12}\n", "MEASURE", width, "N",
                   "MEAN", "STD.DEV.", "95% INTERVAL", "MIN", "MAX");
      }
      fmt::print(output, "{:<{}} {:>9}", measure.name, width, summary.count);
      for (const double figure : figures(summary))
        fmt::print(output, " {:>11}", std::isnan(figure) ? "-" : fmt::format("{:.6g}", figure));
      fmt::print(output, "  {}\n", info(measure.sna.attribute).meaning);
    }
  }
}

} // namespace

void writeSummary(const Model &model, const Plan &plan, const SweepResult &result,
                  std::FILE *output) {
  switch (plan.options.format) {
  case Format::Text: return writeText(model, plan, result, output);
  case Format::Html: throw UsageError("a sweep has no HTML form");
  case Format::Json: return writeJson(model, plan, result, output);
  case Format::Csv: return writeCsv(plan, result, output);
  }
}

} // namespace gpssc::rt
