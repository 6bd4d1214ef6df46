// World's layout, character for character below the title. A field that is too wide pushes the rest
// of its row along.
#include "gpssc/runtime/report/Report.h"

#include <charconv>
#include <cmath>
#include <filesystem>
#include <fmt/format.h>

namespace gpssc::rt {
namespace {

class TextWriter final : public ReportWriter {
public:
  TextWriter(const ModelInfo &model, std::FILE *output) : model(model), output(output) {}

  void beginReport(bool interrupted) override {
    text = fmt::format("\n\n              gpssc Simulation Report - {}.1.{}\n\n", modelTitle(model),
                       ++reports);
    if (interrupted)
      text += "\n                   INTERRUPTED: the run had not ended\n";
    lastSection = {};
  }

  void row(const Section &section, std::initializer_list<Field> fields) override {
    if (section.key != lastSection) {
      text += lastSection.empty() ? "\n" : "\n\n\n";
      text += section.heading;
      lastSection = section.key;
    }
    newLine();
    const Column *column = section.columns.data();
    for (const Field &field : fields) {
      const auto *value = std::get_if<Value>(&field);
      const bool isUnspecifiedName = section.key == "names" && value && value->isUnspecified();
      if (isUnspecifiedName)
        padLineTo(37);
      put(field, isUnspecifiedName ? 1 : column->gap, isUnspecifiedName ? 0 : column->width);
      ++column;
    }
    text.append(section.padding, ' ');
    isFirstDetail = true;
  }

  void detail(const Section &section, std::initializer_list<Field> list) override {
    const std::span fields(list);
    if (section.details == Section::Classes)
      putClass(fields);
    else if (section.details == Section::Elements)
      putElement(std::get<std::string_view>(fields[0]), fields[1]);
    else
      putParameter(fields[0], fields[1]);
    isFirstDetail = false;
  }

  void endReport() override {
    text += "\n\n";
    flush();
  }

  void journal(std::string_view line) override {
    (text += line) += '\n';
    flush();
  }

private:
  void putClass(std::span<const Field> fields) {
    const auto isOpen = [&](size_t i) { return std::holds_alternative<std::monostate>(fields[i]); };
    newLine();
    put(isOpen(0) ? "_" : fields[0], 0, 40);
    text += "  -";
    put(isOpen(1) ? " _" : fields[1], 1, isOpen(1) ? -12 : 12);
    put(fields[2], 1, 13);
    std::string percent;
    appendFixed(percent, std::get<Value>(fields[3]).raw, 2);
    put(percent, 1, 8);
  }

  void putElement(std::string_view indices, const Field &value) {
    newLine();
    padLineTo(23);
    for (size_t start = 0; start < indices.size();) {
      const size_t end = std::min(indices.find(',', start), indices.size());
      put(indices.substr(start, end - start), 1, 2);
      start = end + 1;
    }
    padLineTo(40);
    put(value, 1, 12);
  }

  /// Only a numbered parameter shares its transaction's line.
  void putParameter(const Field &name, const Field &value) {
    const bool isNumbered = std::holds_alternative<int64_t>(name);
    if (!isNumbered || !isFirstDetail)
      newLine();
    padLineTo(isNumbered ? 48 : 51);
    put(name, 1, isNumbered ? 7 : -9);
    put(value, 1, isNumbered ? 14 : 9);
  }

  void put(const Field &field, size_t gap, int width) {
    word.clear();
    if (const auto *integer = std::get_if<int64_t>(&field))
      word = fmt::format_int(*integer).c_str();
    else if (const auto *name = std::get_if<std::string_view>(&field))
      word = *name;
    else if (const auto *value = std::get_if<Value>(&field))
      spell(*value);
    const size_t least = std::abs(width), padding = least - std::min(least, word.size());
    text.append(gap + (width > 0 ? padding : 0), ' ');
    text += word;
    if (width < 0)
      text.append(padding, ' ');
  }

  void spell(Value value) {
    if (value.isNumber())
      appendFixed(word, value.raw, model.decimals);
    else
      word = value.isString() ? '"' + value.string().text + '"' : "UNSPECIFIED";
  }

  void newLine() {
    text += '\n';
    if (constexpr size_t Buffered = 1 << 16; text.size() > Buffered)
      flush();
    lineStart = text.size();
  }
  void padLineTo(size_t column) { text.resize(std::max(text.size(), lineStart + column), ' '); }
  void flush() {
    // The caller checks the stream's error flag at the end.
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), output));
    text.clear();
  }

  const ModelInfo &model;
  std::FILE *output;
  std::string text, word;
  size_t lineStart = 0;
  std::string_view lastSection;
  unsigned reports = 0;
  bool isFirstDetail = false;
};

} // namespace

std::unique_ptr<ReportWriter> createTextWriter(const ModelInfo &model, std::FILE *output) {
  return std::make_unique<TextWriter>(model, output);
}

void appendFixed(std::string &text, double number, unsigned decimals) {
  if (decimals == 0)
    number = std::round(number);
  // The doubles that lie exactly halfway are the odd multiples of 2^-(decimals + 1). With one more
  // decimal they end in 25 or 75, so rounding up never carries.
  const double scaled = number * static_cast<double>(2U << decimals);
  const int64_t whole = truncate(scaled);
  const bool isHalfway = whole % 2 && static_cast<double>(whole) == scaled;
  std::array<char, 400> digits;
  char *end = std::to_chars(digits.begin(), digits.end(), number + 0.0, std::chars_format::fixed,
                            static_cast<int>(decimals) + isHalfway)
                  .ptr;
  if (isHalfway)
    ++(--end)[-1];
  text.append(digits.data(), end);
}

std::string modelTitle(const ModelInfo &model) {
  return std::filesystem::path(model.files.front().path).stem();
}

} // namespace gpssc::rt
