// The conclusions and warnings come first; then the plots and figures of each run.
#include "gpssc/runtime/experiment/SummaryPage.h"

#include "gpssc/runtime/experiment/SummaryPlots.h"
#include "gpssc/runtime/report/Plot.h"
#include "gpssc/runtime/report/Wording.h"

namespace gpssc::rt {
namespace {

constexpr size_t MostRows = 2000, MostRuns = 12, MostFailures = 20;
/// A table with more rows than this is folded away.
constexpr size_t MostOpenRows = 250;
constexpr std::string_view Remedy = "--format csv and json give them all.";

std::string describeStudy(const StudyResult &result) {
  const Study &study = result.study;
  Extent counts;
  for (const PointResult &point : result.points)
    counts.include(static_cast<double>(point.replications));
  std::string text =
      plural(counts.empty() ? study.replications : std::llround(counts.high), "replication");
  if (counts.low < counts.high)
    text = fmt::format("{} to {}", counts.low, text);
  if (study.design.pointCount > 1)
    text += fmt::format(" at each of {} points", study.design.pointCount);
  text += study.seed ? fmt::format(" · seed {}", *study.seed) : " · legacy generator";
  return study.replayOptions.empty() ? text : text + " · " + study.replayOptions;
}

void addFindings(Html &page, const StudyResult &result) {
  if (result.selection)
    page.add("<p class='box {}'>{}</p>\n", result.selection->rivals.empty() ? "good" : "warning",
             result.selection->verdict);
  for (const std::string &note : result.notes)
    page.add("<p class='box warning'>{}</p>\n", note);
  if (const uint64_t failed = result.failedReplications(); failed && !result.points.empty())
    page.add("<p class='box warning'>{} failed, and the figures leave those out.</p>\n",
             plural(failed, "replication"));
  const std::span failures =
      std::span(result.failures).first(std::min(result.failures.size(), MostFailures));
  for (const FailureGroup &failure : failures)
    page.add("<pre class='box error'>{}note: this ended {}; replay the first with {}</pre>\n",
             failure.diagnostic, plural(failure.count, "replication"), failure.replayOptions);
  addOmission(page, result.failures.size() - failures.size(), "errors",
              "Standard error has them all.");
}

/// By run.
std::map<uint32_t, std::vector<Response>> gatherResponses(const StudyResult &result) {
  std::map<std::pair<uint32_t, uint32_t>, std::vector<const ResultRow *>> rows;
  for (size_t point = 0; point < result.points.size(); ++point) {
    for (const ResultRow &row : result.points[point].rows) {
      std::vector<const ResultRow *> &column = rows[{row.run, row.measure}];
      column.resize(result.points.size());
      column[point] = &row;
    }
  }
  std::map<uint32_t, std::vector<Response>> responses;
  for (auto &[key, column] : rows)
    responses[key.first].push_back({&result.measures[key.second], std::move(column)});
  return responses;
}

/// A measure that never varies would make a dull plot.
void addPlots(Html &page, const StudyResult &result, std::span<const Response> responses) {
  std::vector<Response> varying;
  std::vector<std::string> constants;
  bool hasSeveralValues = false;
  for (const Response &response : responses) {
    Extent values;
    uint64_t count = 0;
    for (uint64_t point = 0; point < response.rows.size(); ++point) {
      if (const Summary *summary = response.at(point)) {
        values.include(summary->least);
        values.include(summary->most);
        count += summary->count;
      }
    }
    hasSeveralValues |= count > 1;
    if (values.low < values.high)
      varying.push_back(response);
    else if (!values.empty())
      constants.push_back(fmt::format("{} = {}", response.measure->name, rounded(values.low)));
  }
  addSummaryPlots(page, result, varying);
  if (!constants.empty() && hasSeveralValues)
    page.add("<p class=soft>Not plotted, since they never vary: {}.</p>\n",
             shortened(fmt::to_string(fmt::join(constants, ", ")), 1000));
}

class FigureTable {
public:
  FigureTable(const StudyResult &result, std::span<const Response> responses)
      : result(result), study(result.study), responses(responses) {}

  void addTo(Html &page) const {
    const size_t measures = std::min(responses.size(), MostRows);
    const uint64_t pointsOfEach =
        std::min<uint64_t>(result.points.size(), std::max<size_t>(MostRows / measures, 1));
    const bool isGrouped = result.points.size() > 1;
    page.add("<details{}><summary>Figures</summary>\n<div class=scroll><table class='wide{}'>",
             measures * pointsOfEach <= MostOpenRows ? " open" : "", isGrouped ? "" : " named");
    addHeadings(page, isGrouped);
    uint64_t omitted = responses.size() * result.points.size();
    for (const Response &response : responses.first(measures)) {
      page.add("<tbody>");
      if (isGrouped)
        page.add("<tr><th colspan=1000>{} <span>{}</span>\n", response.measure->name,
                 response.measure->meaning);
      for (uint64_t point = 0; point < result.points.size(); ++point) {
        if (point >= pointsOfEach && !isBest(point))
          continue;
        --omitted;
        if (response.rows[point])
          addRow(page, response, point, isGrouped);
      }
    }
    page.add("</table></div>\n");
    addOmission(page, omitted, "rows", Remedy);
    page.add("</details>\n");
  }

private:
  bool isBest(uint64_t point) const { return result.selection && result.selection->best == point; }

  void addHeadings(Html &page, bool isGrouped) const {
    page.add("<thead><tr>");
    if (!isGrouped)
      page.add("<th>Measure");
    for (const Design::Factor &factor : study.design.factors)
      page.add("<th>{}", factor.name);
    if (study.choosesWarmup)
      page.add("<th>Warm-up");
    page.add("<th>N<th>Mean<th>{}% interval<th>Deviation<th>Min", study.confidence);
    for (const double percentile : study.percentiles)
      page.add("<th>{}%", percentile);
    page.add("<th>Max");
    if (study.baseline)
      page.add("<th>Difference from {}<th>{}% interval", study.design.describe(*study.baseline),
               study.confidence);
    page.add("</thead>\n");
  }

  static void addMean(Html &page, const Summary &summary) {
    page.add("<td><b>{}</b><td>{}", rounded(summary.mean),
             std::isnan(summary.low) ? rounded(NAN)
                                     : rounded(summary.low) + " to " + rounded(summary.high));
  }

  void addRow(Html &page, const Response &response, uint64_t point, bool isGrouped) const {
    const ResultRow &row = *response.rows[point];
    page.add("<tr class='{}'>", isBest(point) ? "best" : "");
    if (!isGrouped)
      page.add("<td><b>{}</b> <span class=soft>{}</span>", response.measure->name,
               response.measure->meaning);
    for (const Design::Factor &factor : study.design.factors)
      page.add("<td>{:.10g}", factor.levelAt(point));
    if (study.choosesWarmup)
      page.add("<td>{}", rounded(result.points[point].warmup));
    page.add("<td>{}", grouped(static_cast<int64_t>(row.summary.count)));
    if (row.withoutValue)
      page.add(" <span class=soft>and {} with no value</span>", row.withoutValue);
    addMean(page, row.summary);
    page.add("<td>{}<td>{}", rounded(row.summary.deviation), rounded(row.summary.least));
    for (const double quantile : row.quantiles)
      page.add("<td>{}", rounded(quantile));
    page.add("<td>{}", rounded(row.summary.most));
    if (study.baseline)
      addMean(page, row.difference);
    page.add("\n");
  }

  const StudyResult &result;
  const Study &study;
  std::span<const Response> responses;
};

} // namespace

void writeSummaryPage(const StudyResult &result, std::FILE *output) {
  Html page;
  addFindings(page, result);
  const std::map<uint32_t, std::vector<Response>> runs = gatherResponses(result);
  size_t shown = 0;
  for (const auto &[run, responses] : runs) {
    if (++shown > MostRuns)
      break;
    if (runs.size() > 1)
      page.add("<h2>Run {}</h2>\n", run);
    Html plots, figures;
    addPlots(plots, result, responses);
    FigureTable(result, responses).addTo(figures);
    // With one point, the figures are the answer.
    if (result.points.size() == 1)
      std::swap(plots, figures);
    page.add("{}{}", plots, figures);
  }
  addOmission(page, runs.size() - std::min(runs.size(), MostRuns), "runs", Remedy);
  page.add("<details><summary>Source</summary>\n");
  addSource(page, result.study.source, {}, Lines::All);
  page.add("</details>\n");
  writePage(result.study.title, describeStudy(result), page, output);
}

} // namespace gpssc::rt
