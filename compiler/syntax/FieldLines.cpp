#include "gpssc/compiler/syntax/FieldLines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace gpssc {
namespace {

constexpr unsigned MaxMacroDepth = 20;

} // namespace

std::string_view leadingField(std::string_view text) {
  return text.substr(0, findOutside(text, " \t;"));
}

FieldLines::FieldLines(const SourceText &source, Diagnostics &diagnostics)
    : diagnostics(diagnostics) {
  for (auto number = static_cast<uint32_t>(source.lines.size()); number; --number)
    pending.push_back({source.lines[number - 1] + '\n', number});
}

Line FieldLines::take() {
  Line line = std::move(pending.back());
  pending.pop_back();
  return line;
}

void FieldLines::continueField(Line &line, size_t offset) {
  for (;;) {
    const size_t end = line.text.find_first_of(" \t\n", offset);
    if (end == offset || line.text[end - 1] != '_' || empty())
      return;
    line.text.erase(offset = end - 1) += llvm::StringRef(take().text).ltrim(" \t");
  }
}

void FieldLines::defineMacro(const ast::Word &name) {
  std::vector<std::string> &body = macros[name.text] = {};
  while (!empty()) {
    std::string text = take().text;
    if (llvm::StringRef(text).ltrim().starts_with_insensitive("ENDMACRO"))
      return;
    body.push_back(std::move(text));
  }
  diagnostics.report(name.location, diag::Unclosed, "STARTMACRO", "ENDMACRO");
}

void FieldLines::expandMacro(const ast::Word &name, const Line &call, std::string_view arguments) {
  const auto macro = macros.find(name.text);
  if (macro == macros.end()) {
    diagnostics.report(name.location, diag::UnknownMacro, name.text);
    return;
  }
  std::vector<std::string_view> values;
  while (!arguments.empty()) {
    values.push_back(arguments.substr(0, findOutside(arguments, ",")));
    arguments.remove_prefix(std::min(values.back().size() + 1, arguments.size()));
  }
  values.resize(10);

  for (const std::string &pattern : llvm::reverse(macro->second)) {
    Line line{"", call.number, call.macroDepth + 1};
    for (size_t i = 0; i < pattern.size() && line.text.size() <= Sources::MaxBytes; ++i) {
      const size_t argument = pattern[i] == '#' ? toUpper(pattern[i + 1]) - 'A' : values.size();
      line.text += argument < values.size() ? values[argument] : std::string_view(&pattern[i], 1);
      i += argument < values.size();
    }
    if (line.macroDepth > MaxMacroDepth ||
        (bytesExpanded += line.text.size()) > Sources::MaxBytes) {
      diagnostics.report({call.number, 1}, diag::MacroTooLarge, MaxMacroDepth,
                         Sources::MaxBytes >> 20);
      std::erase_if(pending, [](const Line &rest) { return rest.macroDepth; });
      return;
    }
    pending.push_back(std::move(line));
  }
}

} // namespace gpssc
