// The report for programs to read: JSON and CSV, with every digit of each number.
#include "gpssc/runtime/report/Report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace gpssc::rt {
namespace {

using Json = nlohmann::ordered_json;

class JsonWriter final : public ReportWriter {
public:
  JsonWriter(const ModelInfo &model, std::FILE *output)
      : document{
            {"model", modelTitle(model)}, {"reports", Json::array()}, {"journal", Json::array()}},
        output(output) {}

  void beginReport(bool interrupted) override {
    document["reports"].push_back({{"interrupted", interrupted}});
  }

  void row(const Section &section, std::initializer_list<Field> fields) override {
    Json object;
    const Column *column = section.columns.data();
    for (const Field &field : fields)
      object[(column++)->key] = toJson(field);
    if (section.details != Section::None)
      object[detailKeys(section.details).list] = Json::array();
    Json &rows = document["reports"].back()[section.key];
    if (section.key == "summary")
      rows = std::move(object);
    else
      rows.push_back(std::move(object));
  }

  void detail(const Section &section, std::initializer_list<Field> fields) override {
    const DetailKeys &keys = detailKeys(section.details);
    Json &object = document["reports"].back()[section.key].back()[keys.list].emplace_back();
    const std::string_view *key = keys.fields.data();
    for (const Field &field : fields)
      object[*key++] = toJson(field);
  }

  void journal(std::string_view line) override { document["journal"].push_back(line); }

  void finish() override {
    fmt::print(output, "{}\n", document.dump(2, ' ', false, Json::error_handler_t::replace));
  }

private:
  static Json toJson(const Field &field) {
    if (const auto *integer = std::get_if<int64_t>(&field))
      return *integer;
    if (const auto *text = std::get_if<std::string_view>(&field))
      return *text;
    const auto *value = std::get_if<Value>(&field);
    if (value && value->isString())
      return value->string().text;
    return value && value->isNumber() ? Json(value->raw + 0.0) : Json();
  }

  Json document;
  std::FILE *output;
};

/// One line for each figure.
class CsvWriter final : public ReportWriter {
public:
  explicit CsvWriter(std::FILE *output) : output(output) {
    fmt::print(output, "report,section,entity,item,statistic,value\n");
  }

  void beginReport(bool interrupted) override {
    ++reports;
    if (interrupted)
      fmt::print(output, "{},summary,,,interrupted,1\n", reports);
  }

  void row(const Section &section, std::initializer_list<Field> list) override {
    const std::span fields(list);
    const size_t keyColumn = section.key == "blocks" ? 1 : 0;
    const bool hasKey = section.key != "summary";
    entity = hasKey ? toCsv(fields[keyColumn]) : "";
    item = 0;
    for (size_t i = 0; i < fields.size(); ++i)
      if (!hasKey || i != keyColumn)
        print(section, "", section.columns[i].key, fields[i]);
  }

  void detail(const Section &section, std::initializer_list<Field> fields) override {
    const std::string number = std::to_string(++item);
    const std::string_view *key = detailKeys(section.details).fields.data();
    for (const Field &field : fields)
      print(section, number, *key++, field);
  }

  void journal(std::string_view line) override { fmt::print(stderr, "{}\n", line); }

private:
  /// A string keeps the quotes that the text report gives it, so that no spreadsheet takes it for a
  /// formula.
  static std::string toCsv(const Field &field) {
    if (const auto *integer = std::get_if<int64_t>(&field))
      return std::to_string(*integer);
    if (const auto *text = std::get_if<std::string_view>(&field))
      return csvField(*text);
    const auto *value = std::get_if<Value>(&field);
    if (value && value->isString())
      return csvField('"' + value->string().text + '"');
    return value && value->isNumber() ? numberToText(value->raw) : "";
  }

  void print(const Section &section, std::string_view number, std::string_view key,
             const Field &field) {
    fmt::print(output, "{},{},{},{},{},{}\n", reports, section.key, entity, number, key,
               toCsv(field));
  }

  std::FILE *output;
  std::string entity;
  size_t reports = 0, item = 0;
};

} // namespace

std::unique_ptr<ReportWriter> ReportWriter::create(Format format, const ModelInfo &model,
                                                   std::FILE *output) {
  if (format == Format::Json)
    return std::make_unique<JsonWriter>(model, output);
  if (format == Format::Csv)
    return std::make_unique<CsvWriter>(output);
  return createTextWriter(model, output);
}

std::string csvField(std::string_view text) {
  const std::string guard = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  if (text.find_first_of(",\"\r\n") == std::string_view::npos)
    return guard + std::string(text);
  std::string quoted = '"' + guard;
  for (const char c : text)
    quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

} // namespace gpssc::rt
