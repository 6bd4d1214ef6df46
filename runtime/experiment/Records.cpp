// Only the last column can hold a comma or a quote, and none a line end. So a line that was cut off
// is known by its missing end, and the others can be read back at the speed of a split.
#include "gpssc/runtime/experiment/Records.h"

#include "gpssc/runtime/report/Report.h"

#include <charconv>
#include <fmt/format.h>

namespace gpssc::rt {
namespace {

constexpr Spelt FaultNames[] = {
#define FAULT(Id, ...) {#Id},
#include "gpssc/language/Faults.def"
};

/// In the fewest digits that read back exactly.
template <class Number> void appendNumber(std::string &text, Number number) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

void appendValue(std::string &text, double value) {
  if (!std::isnan(value))
    appendNumber(text, value + 0.0);
}

/// Takes those of the row and run off the front of `findings`.
void appendFindings(std::string &text, const Batch &batch,
                    std::span<const Batch::Finding> &findings, uint64_t row, uint32_t run) {
  for (const char *separator = "";
       !findings.empty() && findings[0].row == row && findings[0].run == run;
       findings = findings.subspan(1), separator = " ") {
    text.append(separator).append(batch.names[findings[0].name]) += '=';
    appendValue(text, findings[0].value);
  }
  text += ',';
}

std::string errorField(const Fault &fault) {
  std::string text = fmt::format("{} in file {} line {} column {} at clock {} transaction {}: {}",
                                 FaultNames[static_cast<size_t>(fault.kind)].spelling,
                                 fault.location.file, fault.location.line, fault.location.column,
                                 fault.clock, fault.transaction, fault.message);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' && c != '\t'; }, '?');
  return csvField(text);
}

class Fields {
public:
  explicit Fields(std::string_view text) : rest(text) {}

  std::string_view next(std::string_view end = ",") {
    const size_t at = end.size() == 1 ? rest.find(end[0]) : rest.find(end);
    if (at == std::string_view::npos)
      throw DamagedRecord();
    const std::string_view field = rest.substr(0, at);
    rest.remove_prefix(at + end.size());
    return field;
  }
  template <class Number> Number number(std::string_view end = ",") {
    return parse<Number>(next(end));
  }
  double value(std::string_view end = ",") {
    const std::string_view field = next(end);
    return field.empty() ? Summary::Unknown : parse<double>(field);
  }

  RecordKey key(const Study &study) {
    RecordKey key{number<uint64_t>() - 1};
    for (size_t i = 0; i < study.design.factors.size(); ++i)
      next();
    key = {key.point, number<uint64_t>(), number<uint32_t>(), number<uint32_t>()};
    if (key.point >= study.design.pointCount || !key.replication || !key.run ||
        key.run > std::max<uint64_t>(key.runs, 1))
      throw DamagedRecord();
    return key;
  }

  std::string_view rest;

private:
  template <class Number> static Number parse(std::string_view field) {
    Number number{};
    const auto [end, error] = std::from_chars(field.begin(), field.end(), number);
    if (error != std::errc() || end != field.end())
      throw DamagedRecord();
    return number;
  }
};

Fault readError(const Study &study, std::string_view field) {
  std::string text;
  if (field.starts_with('"'))
    for (size_t i = 1; i + 1 < field.size(); i += field[i] == '"' ? 2 : 1)
      text += field[i];
  else
    text = field;
  Fields fields(text);
  const std::optional<FaultKind> kind =
      findSpelling<FaultKind>(FaultNames, fields.next(" in file "));
  Fault fault{};
  fault.location.file = fields.number<uint16_t>(" line ");
  fault.location.line = fields.number<uint32_t>(" column ");
  fault.location.column = fields.number<uint16_t>(" at clock ");
  fault.clock = fields.number<double>(" transaction ");
  fault.transaction = fields.number<uint64_t>(": ");
  fault.message = fields.rest;
  if (!kind || fault.location.file >= study.source.size())
    throw DamagedRecord();
  fault.kind = *kind;
  return fault;
}

} // namespace

std::string recordHeading(const Study &study) {
  std::string text = "point,";
  for (const Design::Factor &factor : study.design.factors)
    text += csvField(factor.name) + ',';
  text += "replication,run,runs,";
  for (const MeasureName &measure : study.measures)
    text += csvField(measure.name) + ',';
  return text + (study.choosesWarmup ? "warmup,settled," : "") + "others,growing,error\n";
}

void appendRecords(std::string &text, const Study &study, const Batch &batch) {
  std::string point = fmt::format("{},", batch.job.point + 1);
  for (const Design::Factor &factor : study.design.factors)
    point += numberToText(factor.levelAt(batch.job.point)) + ',';
  const std::string warmup =
      study.choosesWarmup ? fmt::format("{},{:d},", batch.warmup.time, batch.warmup.settles) : "";
  std::span discovered(batch.discovered), growing(batch.growing);
  auto failure = batch.failures.begin();
  for (uint64_t row = 0; row < batch.job.count; ++row) {
    const uint32_t runs = batch.runs[row];
    for (uint32_t run = 0; run < std::max(runs, 1U); ++run) {
      text += point;
      for (const uint64_t number : {batch.job.first + row, uint64_t{run} + 1, uint64_t{runs}}) {
        appendNumber(text, number);
        text += ',';
      }
      for (size_t measure = 0; measure < batch.measureCount; ++measure) {
        if (runs)
          appendValue(text, batch.column(run, measure)[row]);
        text += ',';
      }
      text += warmup;
      appendFindings(text, batch, discovered, row, run);
      appendFindings(text, batch, growing, row, run);
      if (failure != batch.failures.end() && failure->row == row)
        text += errorField(failure++->fault);
      text += '\n';
    }
  }
}

RecordKey keyOfRecord(const Study &study, std::string_view line) { return Fields(line).key(study); }

void readRecord(const Study &study, std::string_view line, Batch &batch,
                std::map<std::string, uint32_t, std::less<>> &names) {
  Fields fields(line);
  const RecordKey key = fields.key(study);
  if (key.replication < batch.job.first || key.replication >= batch.job.end())
    return;
  const uint64_t row = key.replication - batch.job.first;
  const auto run = static_cast<uint32_t>(key.run - 1);
  batch.runs[row] = static_cast<uint32_t>(key.runs);
  double *cells = batch.columns(run) + row;
  for (size_t measure = 0; measure < batch.measureCount; ++measure)
    cells[measure * batch.stride] = fields.value();
  if (study.choosesWarmup)
    batch.warmup = {fields.number<double>(), fields.number<int>() != 0};

  for (std::vector<Batch::Finding> *findings : {&batch.discovered, &batch.growing}) {
    const std::string list = std::string(fields.next()) + ' ';
    for (Fields items(list); items.rest.size() > 1;) {
      const std::string_view name = items.next("=");
      auto known = names.find(name);
      if (known == names.end()) {
        known = names.emplace(name, batch.names.size()).first;
        batch.names.emplace_back(name);
      }
      findings->push_back({row, run, known->second, items.value(" ")});
    }
  }
  if (!fields.rest.empty())
    batch.failures.push_back({row, readError(study, fields.rest)});
}

} // namespace gpssc::rt
