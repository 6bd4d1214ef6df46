#include "gpssc/runtime/report/Sheet.h"

#include "gpssc/runtime/report/Plot.h"
#include "gpssc/runtime/report/Wording.h"

#include <cmath>

namespace gpssc::rt {
namespace {

constexpr size_t MostRows = 1000, MostDetails = 20'000, MostDetailsOfRow = 2500;
constexpr size_t MostBars = 100, LongestString = 2000;
constexpr std::string_view Remedy = "--format csv and json give them all.";

std::string titleOf(std::string_view key) {
  std::string title(key);
  std::ranges::replace(title, '_', ' ');
  title[0] = toUpper(title[0]);
  return title;
}

double numberIn(const Field &field) {
  if (const auto *integer = std::get_if<int64_t>(&field))
    return static_cast<double>(*integer);
  const auto *value = std::get_if<Value>(&field);
  return value && value->isNumber() ? value->raw : NAN;
}

void addCells(Html &page, std::span<const Sheet::Cell> cells) {
  for (const Sheet::Cell &cell : cells) {
    if (cell.text.starts_with('"'))
      page.add("<td class=words>{}", cell.text);
    else
      page.add("<td>{}", cell.text);
  }
}

/// The last index runs across, and the others down.
void addElements(Html &page, std::span<const Sheet::Cells> elements) {
  const auto rowOf = [](const Sheet::Cells &element) {
    const std::string_view indices = element[0].text;
    return indices.substr(0, indices.find(',') == std::string_view::npos ? 0 : indices.rfind(','));
  };
  page.add("<div class=scroll><table class=named><thead><tr><th>");
  for (size_t i = 0; i < elements.size() && rowOf(elements[i]) == rowOf(elements[0]); ++i)
    page.add("<th>{}", i + 1);
  page.add("<tbody>");
  for (size_t i = 0; i < elements.size(); ++i) {
    if (i == 0 || rowOf(elements[i]) != rowOf(elements[i - 1]))
      page.add("\n<tr><td class=soft>{}", rowOf(elements[i]));
    addCells(page, std::span(elements[i]).last(1));
  }
  page.add("</table></div>\n");
}

std::string describeClass(const Sheet::Class &range) {
  if (std::isnan(range.above))
    return std::isnan(range.upTo) ? "all" : fmt::format("up to {:.10g}", range.upTo);
  return std::isnan(range.upTo) ? fmt::format("above {:.10g}", range.above)
                                : fmt::format("{:.10g} to {:.10g}", range.above, range.upTo);
}

/// Joins neighbours until they are few enough to draw. The open-ended classes stay as they are.
std::vector<Sheet::Class> coarsened(std::span<const Sheet::Class> classes) {
  const size_t together = (classes.size() + MostBars - 1) / MostBars;
  std::vector<Sheet::Class> bars;
  size_t joined = together;
  for (const Sheet::Class &range : classes) {
    const bool isOpen = std::isnan(range.above) || std::isnan(range.upTo);
    if (isOpen || joined == together) {
      bars.push_back(range);
      joined = isOpen ? together : 1;
    } else {
      bars.back().upTo = range.upTo;
      bars.back().frequency += range.frequency;
      ++joined;
    }
  }
  return bars;
}

} // namespace

Sheet::Cells Sheet::cellsOf(std::initializer_list<Field> fields) const {
  Cells cells;
  for (const Field &field : fields) {
    std::string text;
    const auto *value = std::get_if<Value>(&field);
    if (const auto *integer = std::get_if<int64_t>(&field))
      text = std::to_string(*integer);
    else if (const auto *name = std::get_if<std::string_view>(&field))
      text = *name;
    else if (value && value->isNumber())
      appendFixed(text, value->raw, decimals);
    else if (value)
      text = value->isString() ? '"' + shortened(value->string().text, LongestString) + '"'
                               : "UNSPECIFIED";
    cells.push_back({std::move(text), numberIn(field)});
  }
  return cells;
}

void Sheet::addRow(std::initializer_list<Field> fields) {
  if (kept.size() < MostRows)
    kept.push_back({cellsOf(fields)});
  else
    ++omittedRows;
}

void Sheet::addDetail(std::initializer_list<Field> fields) {
  if (omittedRows)
    return;
  Row &row = kept.back();
  if (const Field *field = fields.begin(); section.details == Section::Classes)
    row.classes.push_back({numberIn(field[0]), numberIn(field[1]), std::get<int64_t>(field[2])});
  if (row.details.size() < MostDetailsOfRow && ++details <= MostDetails)
    row.details.push_back(cellsOf(fields));
  else
    ++row.omittedDetails;
}

const Sheet::Cell &Sheet::cell(const Row &row, std::string_view column) const {
  return row
      .cells[std::ranges::find(section.columns, column, &Column::key) - section.columns.begin()];
}

void Sheet::addRows(Html &page) const {
  const bool hasParameters = section.details == Section::Parameters;
  page.add("<div class=scroll><table class='named{}'><thead><tr>",
           section.columns.size() > 5 ? " wide" : "");
  for (const Column &column : section.columns)
    page.add("<th>{}", titleOf(column.key));
  if (hasParameters)
    page.add("<th class=words>Parameters");
  page.add("<tbody>\n");
  for (const Row &row : kept) {
    page.add("<tr>");
    addCells(page, row.cells);
    if (hasParameters) {
      page.add("<td class=words>");
      for (const Cells &parameter : row.details)
        page.add("{}{} = {}", &parameter == row.details.data() ? "" : ", ", parameter[0].text,
                 parameter[1].text);
      page.add("{}", row.omittedDetails ? " ..." : "");
    }
    page.add("\n");
  }
  page.add("</table></div>\n");
}

void Sheet::addClasses(Html &page, const Row &row) const {
  page.add("<table><thead><tr>");
  for (const std::string_view key : detailKeys(section.details).fields)
    page.add("<th>{}", titleOf(key));
  page.add("<tbody>\n");
  for (const Cells &range : row.details) {
    page.add("<tr>");
    addCells(page, range);
  }
  page.add("</table>\n");
}

void Sheet::addTables(Html &page) const {
  const bool isRarelyRead = section.key == "names" || section.details == Section::Parameters;
  if (isRarelyRead)
    page.add("<details><summary>{}</summary>\n", titleOf(section.key));
  else
    page.add("<h3>{}</h3>\n", titleOf(section.key));
  addRows(page);
  addOmission(page, omittedRows, "rows", Remedy);

  const bool hasClasses = section.details == Section::Classes;
  if (hasClasses && details)
    page.add("<div class=parts>");
  for (const Row &row : kept) {
    if (section.details == Section::Parameters || (row.details.empty() && !row.omittedDetails))
      continue;
    page.add("<div><h4>{}</h4>\n", row.cells[0].text);
    if (hasClasses)
      addClasses(page, row);
    else
      addElements(page, row.details);
    addOmission(page, row.omittedDetails, detailKeys(section.details).list, Remedy);
    page.add("</div>\n");
  }
  if (hasClasses && details)
    page.add("</div>\n");
  if (isRarelyRead)
    page.add("</details>\n");
}

void Sheet::addHistogram(Html &page, const Row &row) const {
  const std::vector<Class> bars = coarsened(row.classes);
  // An open-ended class is drawn as wide as the others.
  const auto closed = std::ranges::find_if(
      bars, [](const Class &range) { return !std::isnan(range.upTo - range.above); });
  const double width = closed == bars.end() ? 1 : closed->upTo - closed->above;
  const auto extentOf = [&](const Class &range) -> Extent {
    if (std::isnan(range.above))
      return std::isnan(range.upTo) ? Extent{0, width} : Extent{range.upTo - width, range.upTo};
    return {range.above, std::isnan(range.upTo) ? range.above + width : range.upTo};
  };
  Extent frequencies{0, 0};
  int64_t total = 0;
  for (const Class &range : bars) {
    frequencies.include(static_cast<double>(range.frequency));
    total += range.frequency;
  }
  const Extent values{extentOf(bars.front()).low, extentOf(bars.back()).high};
  const Axis up = Axis::numeric("frequency", frequencies, Axis::ToTicks, 1);
  // With only open-ended classes there is no scale to show.
  const bool hasScale = closed != bars.end();
  Plot plot(hasScale ? Axis::numeric("", values, Axis::Padded)
                     : Axis{"", {values.low - 2 * width, values.high + 2 * width}},
            up, 220);
  for (const Class &range : bars) {
    if (!range.frequency)
      continue;
    const size_t series = std::isnan(range.above) ? 5 : std::isnan(range.upTo) ? 1 : 0;
    plot.bar(extentOf(range), {0, static_cast<double>(range.frequency)}, series,
             fmt::format("{}: {}", describeClass(range), range.frequency));
    if (series)
      plot.legend(series, describeClass(range));
  }
  const Cell &mean = cell(row, "mean");
  if (hasScale && mean.number >= values.low && mean.number <= values.high)
    plot.dashes({mean.number, 0}, {mean.number, up.extent.high});
  plot.addTo(page, row.cells[0].text,
             fmt::format("{} values, mean {}, deviation {}", grouped(total), mean.text,
                         cell(row, "deviation").text));
}

void Sheet::addHistograms(Html &page) const {
  Html figures;
  for (const Row &row : kept)
    if (!row.classes.empty())
      addHistogram(figures, row);
  addFigures(page, "Histograms", "A class includes its upper limit. The dashes mark the mean.",
             figures);
}

} // namespace gpssc::rt
