// Reads characters, not tokens: in GPSS a blank can end an operand, and what a word means depends
// on the character that follows it.
#pragma once

#include "gpssc/compiler/source/Diagnostics.h"
#include "gpssc/compiler/syntax/Ast.h"

namespace gpssc {

/// Abandons the present statement once its fault has been reported.
struct SyntaxError {};

class Scanner {
public:
  struct Position {
    size_t offset = 0, lineStart = 0;
    uint32_t line = 1;
  };

  /// Counts one level of the tree for as long as it lives, so that no stage can overflow its stack.
  class Nesting {
  public:
    explicit Nesting(Scanner &scanner) : scanner(scanner), outer(scanner.depth) { deepen(); }
    Nesting(const Nesting &) = delete;
    Nesting &operator=(const Nesting &) = delete;
    ~Nesting() { scanner.depth = outer; }
    void deepen();

  private:
    Scanner &scanner;
    unsigned outer;
  };

  /// `text` ends with a newline.
  Scanner(std::string_view text, uint16_t file, Diagnostics &diagnostics)
      : diagnostics(diagnostics), text(text), file(file) {}

  SourceLocation location() const;
  bool atEnd() const { return position.offset >= text.size(); }
  char peek(size_t ahead = 0) const {
    return position.offset + ahead < text.size() ? text[position.offset + ahead] : '\n';
  }
  /// In any letter case.
  bool startsWith(std::string_view prefix) const;
  bool isFirstOnLine() const {
    return text.find_first_not_of(" \t", position.lineStart) == position.offset;
  }
  /// The operand that starts at `start`, as it is written: up to a comma or blank outside brackets.
  std::string_view operandText(Position start) const;
  /// At a comment or the end of the line.
  bool atStatementEnd() const;

  void advance(size_t count = 1);
  /// Returns whether there were any. Inside PLUS, comments and line ends are blanks too.
  bool skipBlanks();
  void skipLine();
  /// These skip blanks first.
  bool accept(char c);
  bool acceptKeyword(std::string_view keyword);
  void expect(char c, std::optional<Position> opening = {});

  /// Empty if no word starts here.
  ast::Word word();
  ast::Word expectWord(std::string_view what);
  bool atNumber() const { return isDigit(peek()) || (peek() == '.' && isDigit(peek(1))); }
  ast::Expression number();
  ast::Expression string();

  template <class Kind, class... Arguments>
  [[noreturn]] void fail(SourceLocation where, Kind diagnostic, const Arguments &...arguments) {
    diagnostics.report(where, diagnostic, arguments...);
    throw SyntaxError();
  }
  /// `opening` is the bracket that a missing one would close.
  [[noreturn]] void failExpecting(std::string_view what, std::optional<Position> opening = {});

  Diagnostics &diagnostics;
  /// Copy it to look ahead, and assign it to go back.
  Position position;
  bool inPlus = false;

  /// Present where expressions are written as in GPSS/H and classic GPSS.
  struct Fields {
    /// What * stands for.
    uint32_t block = 0;
    /// In a BVARIABLE, + is "or" and * is "and". In a list, / ends an item.
    bool isBoolean = false, isList = false;
  };
  std::optional<Fields> fields;

private:
  size_t blankLength() const;
  /// The Latin letter that the character here looks like, or 0, and its length.
  std::pair<char, size_t> lookAlike() const;

  std::string_view text;
  uint16_t file;
  unsigned depth = 0;
};

/// Where the first of `ends` stands that is not inside quotes or parentheses.
size_t findOutside(std::string_view text, std::string_view ends);

ast::Expression parseExpression(Scanner &scanner);
/// A literal, a name, an SNA or a parenthesised expression, with no blanks before it.
ast::Expression parseOperand(Scanner &scanner);

/// Empty if the verb has none here.
ast::Word parseOperatorWord(Scanner &scanner, Verb verb);
/// The + or - after operand A, or 0.
char parseSign(Scanner &scanner, Verb verb);
void checkLabelled(Scanner &scanner, const ast::Statement &statement);
/// Checks for the label and the operands that the verb needs, and adds the omitted ones.
void completeOperands(Scanner &scanner, ast::Statement &statement);
[[noreturn]] void failTooManyOperands(Scanner &scanner, SourceLocation where, Verb verb,
                                      std::string_view hint);
/// As in "B (spread)".
std::string describeOperand(Verb verb, size_t index);
/// A name like that SNA, such as Q_1 for Q1.
std::string nameInPlaceOf(std::string sna);
std::string suggestVerb(const ast::Word &word);
bool startsPoints(Scanner scanner);
ast::Point parsePoint(Scanner &scanner);
void checkPointCount(Scanner &scanner, const ast::Statement &function);

/// Starts after the word PROCEDURE or EXPERIMENT.
ast::Procedure parseProcedure(Scanner &scanner, bool isExperiment);

} // namespace gpssc
