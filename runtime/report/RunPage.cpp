// Each report is laid out as it ends: the plots first, then the figures, then the source.
#include "gpssc/runtime/report/RunPage.h"

#include "gpssc/runtime/report/Sheet.h"

namespace gpssc::rt {
namespace {

/// Past this, each report takes the place of the one before, so that the last is always shown.
constexpr size_t MostReports = 25;
constexpr size_t MostJournalBytes = 2 << 20, MostMeters = 100;

class Page final : public RunPage {
public:
  Page(const ModelInfo &model, std::string conditions, std::FILE *output)
      : model(model), conditions(std::move(conditions)), output(output) {}

  void beginReport(bool interrupted) override {
    if (reports.size() == MostReports)
      reports.pop_back();
    Report &report = reports.emplace_back(Report{++reportCount});
    if (interrupted)
      report.opening.add("<p class='box warning'>Interrupted: the run had not ended.</p>\n");
    else if (!faultMessage.empty())
      report.opening.add("<p class='box warning'>This is the state at the error.</p>\n");
    sheets.clear();
    entries = inside = 0;
  }

  void row(const Section &section, std::initializer_list<Field> fields) override {
    if (section.key == "blocks")
      return countBlock(section, fields);
    if (sheets.empty() || sheets.back().key() != section.key)
      sheets.emplace_back(section, model.decimals);
    sheets.back().addRow(fields);
  }

  void detail(const Section &, std::initializer_list<Field> fields) override {
    sheets.back().addDetail(fields);
  }

  void endReport() override {
    Report &report = reports.back();
    addTiles(report.opening);
    addUtilisations(report.opening);
    if (const Sheet *tables = find("tables"))
      tables->addHistograms(report.figures);
    for (const Sheet &sheet : sheets)
      if (sheet.key() != "summary" && sheet.key() != "names")
        sheet.addTables(sheet.key().ends_with("_events") ? report.appendix : report.figures);
    if (const Sheet *names = find("names"))
      names->addTables(report.appendix);
  }

  void journal(std::string_view line) override {
    if (!omittedLines && journalText.text().size() + line.size() < MostJournalBytes)
      journalText.add("{}\n", line);
    else
      ++omittedLines;
  }

  void attach(size_t number, const Timeline &timeline, const Simulation &sim) override {
    const auto report = std::ranges::find(reports, number, &Report::number);
    if (report != reports.end())
      timeline.draw(report->history = {}, sim);
  }

  void noteFault(const Fault &fault, std::string message) override {
    faultMessage = std::move(message);
    faultLocation = fault.location;
    countsBlocks = !fault.transaction;
  }

  void finish() override {
    Html page;
    if (!faultMessage.empty())
      page.add("<pre class='box error'>{}</pre>\n", faultMessage);
    if (reports.size() > 1) {
      page.add("<nav>");
      for (const Report &report : reports)
        page.add("<a href='#report{0}'>Report {0}</a> ", report.number);
      page.add("</nav>\n");
      addOmission(page, reportCount - reports.size(), "reports before the last",
                  "The other formats give them all.");
    }
    if (!journalText.empty() || omittedLines) {
      page.add("<h3>Journal</h3>\n<pre class='box journal'>\n{}</pre>\n", journalText);
      addOmission(page, omittedLines, "lines", "The other formats give them all.");
    }
    for (Report &report : reports)
      addReport(page, report);
    if (reports.empty()) {
      page.add("<p class=soft>The run printed no report.</p>\n<h3>Source</h3>\n");
      addSource(page, model.files, withFault({}), Lines::All);
    }
    writePage(modelTitle(model), conditions, page, output);
  }

private:
  struct Report {
    size_t number;
    Html opening, history, figures, appendix;
    Margin margin;
  };

  const Sheet *find(std::string_view key) const {
    const auto sheet = std::ranges::find(sheets, key, &Sheet::key);
    return sheet == sheets.end() ? nullptr : &*sheet;
  }

  /// The blocks that a macro makes share a line, and their counts are added.
  void countBlock(const Section &section, std::span<const Field> fields) {
    if (!countsBlocks)
      return;
    const auto count = [&](std::string_view key) {
      const auto column = std::ranges::find(section.columns, key, &Column::key);
      return std::get<int64_t>(fields[column - section.columns.begin()]);
    };
    const SourceLocation location = model.blocks[count("location")].location;
    LineCounts &counts = reports.back().margin[{location.file, location.line}];
    counts.isBlock = true;
    counts.entries += count("entries");
    counts.current += count("current");
    entries += count("entries");
    inside += count("current");
  }

  void addTiles(Html &page) const {
    const Sheet &summary = sheets.front();
    const auto tile = [&](std::string_view name, std::string_view value) {
      page.add("<div><dt>{}<dd>{}</div>", name, value);
    };
    page.add("<dl class=tiles>");
    tile("Start time", summary.cell(summary.rows()[0], "start_time").text);
    tile("End time", summary.cell(summary.rows()[0], "end_time").text);
    if (countsBlocks) {
      tile("Block entries", grouped(entries));
      tile("Transactions in blocks", grouped(inside));
    }
    page.add("</dl>\n");
  }

  void addUtilisations(Html &page) const {
    Html meters;
    size_t count = 0;
    for (const auto &[key, noun, series] :
         {std::tuple{"facilities", "facility", 0}, {"storages", "storage", 2}}) {
      const Sheet *sheet = find(key);
      for (const Sheet::Row &row : sheet ? sheet->rows() : std::span<const Sheet::Row>())
        if (++count <= MostMeters)
          meters.add("<tr><td><b>{0}</b> <span class=soft>{1}</span><td class=meter><svg "
                     "aria-hidden='true'><rect class='solid s{2}' width='{3:.1f}%' "
                     "height='100%'/></svg><td>{3:.1f}%\n",
                     row.cells[0].text, noun, series,
                     std::max(100 * sheet->cell(row, "utilisation").number, 0.0));
    }
    if (count)
      page.add("<h3>Utilisation</h3>\n<table class='named wide'>\n{}</table>\n", meters);
    addOmission(page, count - std::min(count, MostMeters), "bars", "");
  }

  Margin withFault(Margin margin) const {
    if (faultLocation.line)
      margin[{faultLocation.file, faultLocation.line}].isFaulty = true;
    return margin;
  }

  /// The whole source stands once, in the last report.
  void addReport(Html &page, const Report &report) const {
    if (reports.size() > 1)
      page.add("<h2 id=report{0}>Report {0}</h2>\n", report.number);
    page.add("{}{}{}<h3>{}</h3>\n", report.opening, report.history, report.figures,
             report.margin.empty() ? "Source" : "Block counts");
    if (&report == &reports.back())
      addSource(page, model.files, withFault(report.margin), Lines::All);
    else
      addSource(page, model.files, report.margin, Lines::InMargin);
    page.add("{}", report.appendix);
  }

  const ModelInfo &model;
  std::string conditions;
  std::FILE *output;
  std::vector<Report> reports;
  size_t reportCount = 0;
  /// Of the report that is being written.
  std::vector<Sheet> sheets;
  int64_t entries = 0, inside = 0;
  Html journalText;
  uint64_t omittedLines = 0;
  std::string faultMessage;
  SourceLocation faultLocation;
  /// Blocks that share a counter have true counts only while no transaction is between them.
  bool countsBlocks = true;
};

} // namespace

std::unique_ptr<RunPage> RunPage::create(const ModelInfo &model, std::string conditions,
                                         std::FILE *output) {
  return std::make_unique<Page>(model, std::move(conditions), output);
}

} // namespace gpssc::rt
