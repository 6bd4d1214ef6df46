#include "gpssc/runtime/experiment/PointsFile.h"

#include "gpssc/runtime/experiment/Messages.h"
#include "gpssc/runtime/experiment/Settings.h"
#include "gpssc/runtime/library/Command.h"

#include <boost/locale/encoding_utf.hpp>
#include <csv.h>
#include <fstream>
#include <functional>
#include <unistd.h>

namespace gpssc::rt {
namespace {

using Row = std::vector<std::string>;

namespace unicode = boost::locale::conv;

std::string decodeUtf16(std::string_view bytes) {
  std::u16string units(bytes.size() / 2, 0);
  if (bytes.starts_with("\xFE\xFF"))
    swab(bytes.data(), units.data(), 2 * std::ssize(units));
  else
    std::memcpy(units.data(), bytes.data(), 2 * units.size());
  return unicode::utf_to_utf<char>(units, unicode::stop);
}

/// Gives UTF-8, or the bytes of a code page, in which A0 is the no-break space.
std::string decode(const std::string &path, std::string_view bytes) {
  const bool isUtf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  std::string text(bytes);
  try {
    text = isUtf16 ? decodeUtf16(bytes) : unicode::utf_to_utf<char>(text, unicode::stop);
  } catch (const unicode::conversion_error &) {
    if (isUtf16)
      refuse("{} starts as UTF-16 text, but is damaged; save it again as CSV", path);
    std::ranges::replace(text, '\xA0', ' ');
  }
  return text.erase(0, text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// Takes the marks between thousands out of a number such as 1,234.5 or 1 234, where they cannot be
/// decimal ones.
std::string ungrouped(std::string cell) {
  const size_t start = cell.starts_with('-'), first = cell.find_first_not_of("0123456789", start);
  if (first == std::string::npos || first == start || first > start + 3 ||
      !std::strchr(" ,.'", cell[first]))
    return cell;
  const char mark = cell[first];
  std::string plain = cell.substr(0, first);
  size_t at = first;
  for (; at + 4 <= cell.size() && cell[at] == mark &&
         std::ranges::all_of(cell.substr(at + 1, 3), isDigit);
       at += 4)
    plain += cell.substr(at + 1, 3);
  const bool hasDecimals = at < cell.size() && cell[at] != mark && std::strchr(",.", cell[at]);
  const bool isWhole = at == cell.size() && (at > first + 4 || !std::strchr(",.", mark));
  return at > first && (hasDecimals || isWhole) ? plain + cell.substr(at) : cell;
}

/// Without the blanks around it, of which a no-break space is one.
std::string cleaned(std::string cell) {
  for (const std::string_view blank : {"\xC2\xA0", "\xE2\x80\xAF", "\t", "\r", "\n", "\x1A"})
    for (size_t at = 0; (at = cell.find(blank, at)) != std::string::npos;)
      cell.replace(at, blank.size(), " ");
  return ungrouped(std::string(trim(cell)));
}

struct Sheet {
  /// Empty cells at the end of a row are left off.
  std::vector<Row> rows;
  char separator = ',';
  /// A quote is out of place in the last of the rows, and the rest are unread.
  bool isBroken = false;
  size_t heading = 0;
};

Sheet parseSheet(std::string_view text, char separator) {
  std::vector<Row> rows(1);
  const auto addCell = [](void *cell, size_t size, void *target) {
    static_cast<std::vector<Row> *>(target)->back().push_back(
        size ? cleaned({static_cast<const char *>(cell), size}) : "");
  };
  const auto endRow = [](int, void *target) {
    auto &all = *static_cast<std::vector<Row> *>(target);
    while (!all.back().empty() && all.back().back().empty())
      all.back().pop_back();
    all.emplace_back();
  };
  // With one kind of line end, and empty lines reported, rows are numbered as a spreadsheet's are.
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i)
    if (!text.substr(i).starts_with("\r\n"))
      plain += text[i];
  csv_parser parser;
  csv_init(&parser, CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, separator);
  const bool isBroken =
      csv_parse(&parser, plain.data(), plain.size(), addCell, endRow, &rows) != plain.size() ||
      csv_fini(&parser, addCell, endRow, &rows) != 0;
  csv_free(&parser);
  return {std::move(rows), separator, isBroken};
}

/// Takes the separator under which a row has the most names that can be set, and if possible no
/// longer row after it. If none has any, the first row is the heading, so that its names are what
/// gets refused.
Sheet findSheet(std::string_view text, const std::function<bool(std::string_view)> &isSettable) {
  constexpr size_t MostTitleRows = 100;
  Sheet best;
  std::tuple<ptrdiff_t, size_t, bool> bestScore{-1, 0, false};
  for (const char separator : {',', ';', '\t', '|'}) {
    Sheet sheet = parseSheet(text, separator);
    const std::vector<Row> &rows = sheet.rows;
    const size_t longest = std::ranges::max_element(rows, {}, &Row::size)->size();
    bool isBest = false;
    for (size_t i = 0; i < std::min(rows.size(), MostTitleRows); ++i) {
      const std::tuple score{std::ranges::count_if(rows[i], isSettable), rows[i].size(),
                             rows[i].size() == longest};
      if (score > bestScore) {
        bestScore = score;
        sheet.heading = i;
        isBest = true;
      }
    }
    if (isBest)
      best = std::move(sheet);
  }
  return best;
}

/// Such as 1,234 or 12.500, whose mark could be either a decimal one or between thousands.
bool mayHaveThousands(std::string_view cell, char mark) {
  const size_t start = cell.find_first_not_of("+-"), at = cell.find(mark);
  return at != std::string_view::npos && at > start && at <= start + 3 && cell[start] != '0' &&
         cell.size() == at + 4 && std::ranges::all_of(cell.substr(at + 1), isDigit);
}

std::optional<double> numberIn(std::string cell) {
  if (cell.starts_with("\xE2\x88\x92"))
    cell.replace(0, 3, "-");
  std::ranges::replace(cell, ',', '.');
  return parseNumber(cell);
}

/// The decimal marks that the sheet's numbers use beyond doubt.
std::string decimalMarks(const Sheet &sheet) {
  std::string marks;
  for (const Row &row : std::span(sheet.rows).subspan(sheet.heading + 1))
    for (const std::string &cell : row)
      if (const size_t at = cell.find_first_of(".,");
          at != std::string::npos && marks.find(cell[at]) == std::string::npos &&
          !mayHaveThousands(cell, cell[at]) && numberIn(cell))
        marks += cell[at];
  return marks.empty() && sheet.separator == ',' ? "." : marks;
}

} // namespace

std::string readPointsFile(const std::string &path) {
  constexpr size_t MostBytes = 64 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 1 << 16> block; file && bytes.size() <= MostBytes;)
    bytes.append(block.data(), file.read(block.data(), block.size()).gcount());
  if (bytes.size() > MostBytes)
    refuse("--points: {} is over {} MiB long", path, MostBytes >> 20);
  if (!file.eof())
    refuse("--points: cannot read {}: {}", path, std::generic_category().message(errno));
  return bytes;
}

std::vector<Design::Factor> readPoints(const std::string &path, std::string_view bytes,
                                       const ModelInfo &model, std::vector<std::string> &notes) {
  const auto isSettable = [&](std::string_view name) { return !meaningsOf(model, name).empty(); };
  const std::string text = decode(path, bytes);
  if (text.find('\0') != std::string::npos)
    refuse("{} is not text; save the sheet as CSV", path);
  const Sheet sheet = findSheet(text, isSettable);
  if (sheet.isBroken)
    refuse(
        "{}, row {}: a double quote is not closed, or stands within a cell; remove it, or put the "
        "whole cell in quotes and write that one twice",
        path, sheet.rows.size());
  const Row &heading = sheet.rows[sheet.heading];
  const std::string marks = decimalMarks(sheet);

  std::vector<size_t> filled;
  for (size_t row = sheet.heading + 1; row < sheet.rows.size(); ++row) {
    if (sheet.rows[row].size() > heading.size())
      refuse("{}, row {}: it has more cells than the heading row has names; write decimals with a "
             "point",
             path, row + 1);
    if (!sheet.rows[row].empty() && sheet.rows[row] != heading)
      filled.push_back(row);
  }

  std::vector<Design::Factor> factors;
  for (size_t column = 0; column < heading.size(); ++column) {
    const auto cellAt = [&](size_t row) {
      return column < sheet.rows[row].size() ? sheet.rows[row][column] : "";
    };
    const auto hasNumber = [&](size_t row) { return numberIn(cellAt(row)).has_value(); };
    // Labels and remarks are for the reader, and so is the index that R and pandas write.
    const std::string &name = heading[column];
    if (name.empty() && (column == 0 || std::ranges::none_of(filled, hasNumber)))
      continue;
    if (!isSettable(name) && std::ranges::none_of(filled, hasNumber)) {
      if (const std::string hint = suggestSetting(model, name); !hint.empty())
        refuse(
            "{}: the model has nothing named '{}' to set{} If the column is only for the reader, "
            "give it a name less like that",
            path, name, hint);
      notes.push_back(fmt::format("the column '{}' of {} is skipped: it has no numbers, and the "
                                  "model has nothing of that name to set",
                                  name, path));
      continue;
    }
    Design::Factor &factor = factors.emplace_back(name);
    for (const size_t row : filled) {
      const std::string cell = cellAt(row);
      if (!hasNumber(row))
        refuse("{}, row {}: {} is '{}', which is not a plain number", path, row + 1, factor.name,
               cell);
      for (const char mark : {'.', ','})
        if (mayHaveThousands(cell, mark) && marks != std::string(1, mark))
          refuse(
              "{}, row {}: {} is '{}', where '{}' could mark thousands or decimals; leave it out "
              "or add a 0",
              path, row + 1, factor.name, cell, mark);
      factor.levels.push_back(*numberIn(cell) + 0.0);
    }
  }
  if (factors.empty() || filled.empty())
    refuse("{} lists no points; it needs a row of names, and then a row of values for each point",
           path);
  return factors;
}

} // namespace gpssc::rt
