// A study's summary as text, CSV or JSON.
#include "gpssc/runtime/experiment/Summary.h"

#include "gpssc/runtime/experiment/Messages.h"
#include "gpssc/runtime/experiment/SummaryPage.h"

#include <charconv>
#include <fmt/compile.h>
#include <nlohmann/json.hpp>

namespace gpssc::rt {
namespace {

constexpr size_t MainFigures = 6;

/// The figures of a row, as CSV and JSON name them.
std::vector<std::string> figureNames(const Study &study) {
  std::vector<std::string> names{"mean", "sd", "ci_low", "ci_high", "min", "max"};
  for (const double percentile : study.percentiles)
    names.push_back(fmt::format("p{}", percentile));
  if (study.baseline)
    names.insert(names.end(), {"pairs", "diff", "diff_low", "diff_high"});
  return names;
}

void gatherFigures(const Study &study, const ResultRow &row, std::vector<double> &figures) {
  const Summary &own = row.summary, &paired = row.difference;
  figures = {own.mean, own.deviation, own.low, own.high, own.least, own.most};
  figures.insert(figures.end(), row.quantiles.begin(), row.quantiles.end());
  if (study.baseline)
    figures.insert(figures.end(),
                   {static_cast<double>(paired.count), paired.mean, paired.low, paired.high});
}

/// Errors are looked for once, at the end.
void flush(fmt::memory_buffer &text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stdout));
  text.clear();
}

void writeCsv(const StudyResult &result) {
  const Study &study = result.study;
  const bool severalRuns = result.hasSeveralRuns();
  for (const Design::Factor &factor : study.design.factors)
    fmt::print("{},", csvField(factor.name));
  fmt::print("{}measure,replications,{}{}{}\n", severalRuns ? "run," : "",
             fmt::join(figureNames(study), ","), study.choosesWarmup ? ",warmup" : "",
             study.goal ? ",best" : "");
  std::vector<std::string> names;
  names.reserve(result.measures.size());
  for (const MeasureName &measure : result.measures)
    names.push_back(csvField(measure.name));

  fmt::memory_buffer text;
  const fmt::appender out(text);
  std::vector<double> figures;
  for (uint64_t point = 0; point < result.points.size(); ++point) {
    std::string levels;
    for (const Design::Factor &factor : study.design.factors)
      levels += numberToText(factor.levelAt(point)) + ',';
    for (const ResultRow &row : result.points[point].rows) {
      text.append(levels);
      if (severalRuns)
        fmt::format_to(out, FMT_COMPILE("{},"), row.run);
      fmt::format_to(out, FMT_COMPILE("{},{}"), names[row.measure], row.summary.count);
      gatherFigures(study, row, figures);
      if (study.choosesWarmup)
        figures.push_back(result.points[point].warmup);
      if (study.goal)
        figures.push_back(result.selection && result.selection->best == point);
      for (const double figure : figures) {
        text.push_back(',');
        if (!std::isnan(figure))
          fmt::format_to(out, FMT_COMPILE("{}"), figure + 0.0);
      }
      text.push_back('\n');
    }
    flush(text);
  }
}

using Json = nlohmann::ordered_json;

Json valuesAt(const Design &design, uint64_t point) {
  Json values = Json::object();
  for (const Design::Factor &factor : design.factors)
    values[factor.name] = factor.levelAt(point);
  return values;
}

std::string dump(const Json &json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// One object serves for all points in turn, which saves making its members anew.
void fillPoint(Json &object, const StudyResult &result, uint64_t index,
               std::span<const std::string> names) {
  const PointResult &point = result.points[index];
  object["values"] = valuesAt(result.study.design, index);
  object["replications"] = point.replications;
  object["failed"] = point.failed;
  object["growing"] = point.growing;
  if (result.study.choosesWarmup)
    object["warmup"] = point.warmup;
  auto &entries = object.emplace("measures", Json::array()).first->get_ref<Json::array_t &>();
  entries.resize(point.rows.size());
  std::vector<double> figures;
  for (Json *entry = entries.data(); const ResultRow &row : point.rows) {
    (*entry)["run"] = row.run;
    (*entry)["measure"] = result.measures[row.measure].name;
    (*entry)["replications"] = row.summary.count;
    gatherFigures(result.study, row, figures);
    for (size_t i = 0; i < names.size(); ++i)
      (*entry)[names[i]] = figures[i];
    (*entry++)["without_value"] = row.withoutValue;
  }
}

void writeJson(const StudyResult &result) {
  const Study &study = result.study;
  Json document{{"model", study.title},
                {"seed", study.seed ? Json(*study.seed) : Json()},
                {"replications", study.replications},
                {"failed", result.failedReplications()},
                {"confidence", study.confidence},
                {"notes", result.notes}};
  if (study.baseline)
    document["baseline"] = valuesAt(study.design, *study.baseline);
  if (const std::optional<Selection> &selection = result.selection) {
    Json rivals = Json::array();
    for (const uint64_t rival : selection->rivals)
      rivals.push_back(valuesAt(study.design, rival));
    document["selection"] = {{"best", valuesAt(study.design, selection->best)},
                             {"rivals", std::move(rivals)},
                             {"indifference", selection->indifference},
                             {"verdict", selection->verdict}};
  }
  const std::vector<std::string> names = figureNames(study);
  // The points follow on a line each, so that the whole is never in memory.
  const std::string head = dump(document, 2);
  fmt::print("{},\n  \"points\": [", std::string_view(head).substr(0, head.rfind('\n')));
  Json object;
  for (uint64_t point = 0; point < result.points.size(); ++point) {
    fillPoint(object, result, point, names);
    fmt::print("{}\n    {}", point ? "," : "", dump(object));
  }
  fmt::print("\n  ]\n}}\n");
}

class TextSummary {
public:
  explicit TextSummary(const StudyResult &result)
      : result(result), study(result.study), severalRuns(result.hasSeveralRuns()) {
    for (const MeasureName &measure : result.measures)
      width = std::max(width, measure.name.size());
    for (const MeasureName &measure : result.measures)
      paddedNames.push_back(fmt::format("{:<{}}", measure.name, width));
    const std::string interval = fmt::format("{}% INTERVAL", study.confidence);
    heading = fmt::format("{:<{}} {:>9}{:>12}{:>12}{:>24}{:>12}{:>12}", "MEASURE", width, "N",
                          "MEAN", "STD.DEV.", interval, "MIN", "MAX");
    for (const double percentile : study.percentiles)
      heading += fmt::format("{:>11}%", percentile);
    pairedHeading = fmt::format("{:<{}} {:>9}{:>12}{:>12}{:>24}", "PAIRED", width, "N",
                                "DIFFERENCE", "STD.DEV.", interval);
  }

  void write() {
    writeTitle();
    for (uint64_t point = 0; point < result.points.size(); ++point) {
      for (std::span rows(result.points[point].rows); !rows.empty();) {
        const auto size =
            std::ranges::upper_bound(rows, rows[0].run, {}, &ResultRow::run) - rows.begin();
        writeTable(point, rows.first(size));
        rows = rows.subspan(size);
      }
      flush(text);
    }
    if (result.selection)
      fmt::print("\n{}: {}.\n", result.selection->rivals.empty() ? "Best" : "Undecided",
                 result.selection->verdict);
    if (!result.notes.empty())
      fmt::print("\nNote: {}.\n", fmt::join(result.notes, ".\nNote: "));
  }

private:
  void writeTitle() const {
    const auto [fewest, most] =
        std::ranges::minmax_element(result.points, {}, &PointResult::replications);
    const uint64_t points = study.design.pointCount;
    fmt::print("{}: {}{} replication{}{}, {}\n", study.title,
               fewest->replications < most->replications
                   ? fmt::format("{} to ", fewest->replications)
                   : "",
               most->replications, most->replications == 1 ? "" : "s",
               study.design.factors.empty() ? "" : fmt::format(" at each of {} points", points),
               study.seed ? fmt::format("seed {}", *study.seed) : "legacy generator");
    if (study.precision)
      fmt::print("The half-width asked of each interval is {}.\n", describe(*study.precision));
    if (study.baseline)
      fmt::print("A paired difference is a point's value less that at {}.\n",
                 study.design.describe(*study.baseline));
    if (const uint64_t failed = result.failedReplications())
      fmt::print("{} of them failed, and the figures leave those out.\n", failed);
  }

  void writeTable(uint64_t point, std::span<const ResultRow> rows) {
    std::string title = study.design.describe(point);
    if (severalRuns)
      title += fmt::format("{}run {}", title.empty() ? "" : ", ", rows[0].run);
    if (study.choosesWarmup)
      title +=
          fmt::format("{}warm-up to {}", title.empty() ? "" : ", ", result.points[point].warmup);
    fmt::format_to(out, FMT_COMPILE("\n{}{}{}\n"), title, title.empty() ? "" : "\n", heading);
    for (const ResultRow &row : rows) {
      gatherFigures(study, row, figures);
      writeRow(row, row.summary.count,
               std::span(figures).first(MainFigures + study.percentiles.size()));
      fmt::format_to(out, FMT_COMPILE("  {}"), result.measures[row.measure].meaning);
      if (row.withoutValue)
        fmt::format_to(out, " (no value in {})", row.withoutValue);
      text.push_back('\n');
    }
    if (!study.baseline || study.baseline == point)
      return;
    fmt::format_to(out, "{}\n", pairedHeading);
    for (const ResultRow &row : rows) {
      if (const Summary &paired = row.difference; row.measure < study.measures.size()) {
        writeRow(row, paired.count,
                 std::array{paired.mean, paired.deviation, paired.low, paired.high});
        fmt::format_to(out, "{}\n", paired.low > 0 ? "  higher" : paired.high < 0 ? "  lower" : "");
      }
    }
  }

  void writeRow(const ResultRow &row, uint64_t count, std::span<const double> values) {
    text.append(paddedNames[row.measure]);
    writeCell(10, count);
    for (const double value : values) {
      if (std::isnan(value))
        text.append(std::string_view("           -"));
      else if (std::abs(value) < 1e6 && value == static_cast<int>(value))
        writeCell(12, static_cast<int>(value));
      else
        writeCell(12, value, std::chars_format::general, 6);
    }
  }

  /// Several times faster than fmt's padding and rounding, which counts with thousands of points.
  void writeCell(ptrdiff_t cellWidth, auto... number) {
    std::array<char, 48> cell;
    cell.fill(' ');
    char *digits = cell.data() + cellWidth;
    const char *end = std::to_chars(digits, cell.end(), number...).ptr;
    text.append(std::min<const char *>(end - cellWidth, digits - 1), end);
  }

  const StudyResult &result;
  const Study &study;
  const bool severalRuns;
  size_t width = std::string_view("MEASURE").size();
  std::vector<std::string> paddedNames;
  std::string heading, pairedHeading;
  fmt::memory_buffer text;
  const fmt::appender out{text};
  std::vector<double> figures;
};

void printFailures(const StudyResult &result) {
  for (const FailureGroup &group : result.failures) {
    fmt::print(stderr, "{}", group.diagnostic);
    if (!group.replayOptions.empty())
      fmt::print(stderr, "note: {}; replay it with {}\n",
                 result.ending == StudyResult::ReachedLimit
                     ? fmt::format("this ended the sweep in replication {}", group.replication)
                     : fmt::format("this ended {} of the replications, the first being {}",
                                   group.count, group.replication),
                 group.replayOptions);
  }
}

/// What the text form says among its figures.
void printNotes(const StudyResult &result) {
  if (const uint64_t failed = result.failedReplications())
    fmt::print(stderr, "note: the summary leaves out the {} that failed\n", failed);
  if (result.selection)
    fmt::print(stderr, "note: {}\n", result.selection->verdict);
  for (const std::string &note : result.notes)
    fmt::print(stderr, "note: {}\n", note);
}

} // namespace

ExitStatus present(const StudyResult &result, Format format) {
  if (result.ending == StudyResult::Interrupted) {
    fmt::print(stderr, "interrupted: the sweep has no summary\n");
    return Interruption;
  }
  printFailures(result);
  if (result.droppedFiles)
    fmt::print(stderr, "note: the files that the replications wrote were dropped; --out DIR keeps "
                       "them, and --replay K writes those of one\n");
  if (!result.points.empty()) {
    if (format != Format::Text)
      printNotes(result);
    switch (format) {
    case Format::Text: TextSummary(result).write(); break;
    case Format::Json: writeJson(result); break;
    case Format::Csv: writeCsv(result); break;
    case Format::Html: writeSummaryPage(result, stdout); break;
    }
  }
  return result.failures.empty() ? Success : ModelFault;
}

ExitStatus runProgram(const std::function<ExitStatus()> &program) noexcept {
  try {
    const ExitStatus status = program();
    if (std::fflush(stdout) != 0 || std::ferror(stdout))
      throw std::system_error(errno, std::generic_category(), "cannot write the results");
    return status;
  } catch (const std::exception &error) {
    static_cast<void>(std::fprintf(stderr, "error: %s\n", error.what()));
    return WrongUsage;
  }
}

} // namespace gpssc::rt
