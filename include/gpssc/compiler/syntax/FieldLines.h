// The lines of a GPSS/H or classic model, with macros expanded.
#pragma once

#include "gpssc/compiler/syntax/Scanner.h"

namespace gpssc {

struct Line {
  /// Ends with a newline.
  std::string text;
  /// For a line of a macro, that of the call.
  uint32_t number = 0;
  unsigned macroDepth = 0;
};

class FieldLines {
public:
  FieldLines(const SourceText &source, Diagnostics &diagnostics);

  bool empty() const { return pending.empty(); }
  const Line &peek() const { return pending.back(); }
  Line take();
  /// Joins the next line on wherever the field that starts at `offset` ends in an underscore.
  void continueField(Line &line, size_t offset);

  /// Takes the lines up to ENDMACRO.
  void defineMacro(const ast::Word &name);
  void expandMacro(const ast::Word &name, const Line &call, std::string_view arguments);

private:
  Diagnostics &diagnostics;
  /// The next is last.
  std::vector<Line> pending;
  std::map<std::string, std::vector<std::string>> macros;
  size_t bytesExpanded = 0;
};

/// The text up to the first blank that is not inside quotes or parentheses.
std::string_view leadingField(std::string_view text);

/// Reshapes a statement from the form that the older dialects write to the one that sema takes,
/// and adds it to the model. A list such as STORAGE S1,2/S2,5 arrives item by item.
void addFieldStatement(ast::Statement statement, Scanner &scanner, ast::Model &model);

ast::Model parseFields(const Sources &sources, Dialect dialect, Diagnostics &diagnostics);

/// An exact verb of those dialects, or the one that an abbreviation stands for.
std::optional<Verb> findFieldVerb(std::string_view word, bool onlyFourLettersCount);

} // namespace gpssc
