// One section of a report, kept so that a page can lay it out.
#pragma once

#include "gpssc/runtime/report/Html.h"
#include "gpssc/runtime/report/Report.h"

namespace gpssc::rt {

class Sheet {
public:
  struct Cell {
    std::string text;
    /// NaN if it is none.
    double number;
  };
  using Cells = std::vector<Cell>;
  /// Of a table. An open end is NaN.
  struct Class {
    double above, upTo;
    int64_t frequency;
  };
  struct Row {
    Cells cells;
    std::vector<Cells> details;
    uint64_t omittedDetails = 0;
    /// All of them, even those whose details are omitted.
    std::vector<Class> classes;
  };

  Sheet(Section layout, unsigned decimalPlaces)
      : section(std::move(layout)), decimals(decimalPlaces) {}

  void addRow(std::initializer_list<Field> fields);
  void addDetail(std::initializer_list<Field> fields);

  std::string_view key() const { return section.key; }
  std::span<const Row> rows() const { return kept; }
  const Cell &cell(const Row &row, std::string_view column) const;

  void addTables(Html &page) const;
  /// For the sheet of tables.
  void addHistograms(Html &page) const;

private:
  Cells cellsOf(std::initializer_list<Field> fields) const;
  void addRows(Html &page) const;
  void addClasses(Html &page, const Row &row) const;
  void addHistogram(Html &page, const Row &row) const;

  Section section;
  unsigned decimals;
  std::vector<Row> kept;
  uint64_t omittedRows = 0, details = 0;
};

} // namespace gpssc::rt
