// The standard report. One walk of the simulation feeds every format.
#pragma once

#include "gpssc/runtime/core/Fault.h"

#include <cstdio>
#include <variant>

namespace gpssc::rt {

enum class Format : uint8_t { Text, Json, Csv, Html };

/// Nothing stands for the open end of a table class, or for a block with no label.
using Field = std::variant<std::monostate, int64_t, Value, std::string_view>;

struct Column {
  /// Its name in JSON and CSV.
  std::string_view key;
  /// In text: the blanks before it, and its least width. A negative width aligns it left.
  int gap, width;
};

struct Section {
  /// What follows a row as its details, if anything does.
  enum Details : uint8_t { None, Classes, Elements, Parameters };

  std::string_view key, heading;
  std::vector<Column> columns;
  Details details = None;
  /// In text: the blanks that end a row.
  int padding = 0;
};

struct DetailKeys {
  std::string_view list;
  std::vector<std::string_view> fields;
};
const DetailKeys &detailKeys(Section::Details details);

class ReportWriter {
public:
  /// For any format but HTML, which needs more than the report: see RunPage.
  static std::unique_ptr<ReportWriter> create(Format format, const ModelInfo &model,
                                              std::FILE *output);
  virtual ~ReportWriter() = default;

  virtual void beginReport(bool interrupted) = 0;
  /// A section with no rows is left out of the report.
  virtual void row(const Section &section, std::initializer_list<Field> fields) = 0;
  /// Belongs to the last row.
  virtual void detail(const Section &section, std::initializer_list<Field> fields) = 0;
  virtual void endReport() {}
  virtual void journal(std::string_view line) = 0;
  /// After the last report.
  virtual void finish() {}
};

std::unique_ptr<ReportWriter> createTextWriter(const ModelInfo &model, std::FILE *output);

void writeReport(Simulation &sim, ReportWriter &writer, bool interrupted = false);

/// The standard output of GPSS/H, and the lines that close it after the last run.
std::string formatListing(Simulation &sim);
std::string formatListingEnd(const Simulation &sim);
/// Both, for a run that a fault has ended.
std::string formatListingAtFault(Simulation &sim, const Fault &fault);

/// With that many decimals, at least one. An exact half rounds away from zero, as in World.
void appendFixed(std::string &text, double number, unsigned decimals);
/// Like `label`, but a numbered cell has its type too, as in H1 for XH1.
std::string reportedName(const Simulation &sim, const Entity &entity);
/// Quoted if CSV needs it to be, and behind an apostrophe if a spreadsheet would take it for a
/// formula. Not for numbers.
std::string csvField(std::string_view text);
/// The name of the model's file, less its folder and extension.
std::string modelTitle(const ModelInfo &model);

} // namespace gpssc::rt
