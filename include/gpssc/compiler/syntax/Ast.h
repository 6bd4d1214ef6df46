// The syntax tree. Names and keywords are in upper case.
#pragma once

#include "gpssc/language/Dialect.h"

#include <vector>

namespace gpssc::ast {

enum class Operator : uint8_t {
  Or,
  And,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Add,
  Subtract,
  Remainder,
  Multiply,
  Divide,
  Quotient,
  Power,
  Negate,
  Not,
};
inline constexpr Spelt Operators[] = {{"|"}, {"&"},  {"="}, {"/="}, {"<"}, {"<="},
                                      {">"}, {">="}, {"+"}, {"-"},  {"@"}, {"#"},
                                      {"/"}, {"\\"}, {"^"}, {"-"},  {"~"}};

struct Expression {
  enum Kind : uint8_t {
    /// An operand that is left out.
    Omitted,
    Number,
    String,
    /// Also a keyword operand, or a bare SNA class.
    Name,
    /// Its operands are the entity, unless it is atomic, and then MX's row and column.
    Sna,
    Call,
    /// A matrix element, with its indices as operands.
    Element,
    Operation,
    /// Kept because (FN$F) is a spread where FN$F is a multiplier.
    Parenthesised,
  };

  Kind kind = Omitted;
  SourceLocation location;
  double number = 0;
  /// A number written with no point or exponent.
  bool isInteger = false;
  Attribute attribute{};
  Operator op{};
  std::string text;
  std::vector<Expression> operands;
  /// The type of the parameter, savevalue or matrix whose number this is, if one is written.
  std::optional<CellType> cellType;

  explicit operator bool() const { return kind != Omitted; }
  bool isWord(std::string_view word) const { return kind == Name && text == word; }
  bool isSna(Attribute wanted) const { return kind == Sna && attribute == wanted; }
};

struct Word {
  std::string text;
  SourceLocation location;

  explicit operator bool() const { return !text.empty(); }
};

struct Point {
  Expression x, y;
};

/// A block or a command.
struct Statement {
  SourceLocation location;
  Word label;
  Verb verb{};
  /// The GE of TEST GE.
  Word operatorWord;
  /// The + or - after operand A of ASSIGN, SAVEVALUE and MSAVEVALUE.
  char sign = 0;
  /// As many as the verb can take.
  std::vector<Expression> operands;
  std::vector<Point> points;
  /// It has been reported as malformed, and is kept only for its label and its place among the
  /// blocks.
  bool isBroken = false;

  /// Its place among all statements: a count where macros are expanded, or else its line number.
  double order = 0;

  // The rest is for GPSS/H and classic GPSS.
  /// Of a MATRIX.
  std::optional<CellType> labelType;
  /// The Q or L of SEIZE.
  char mode = 0;
  /// What follows the value in an EQU: classes, and how many numbers to keep in each.
  std::vector<Expression> classes;
  /// The FILE= and END= of PUTPIC and GETLIST, whose operands are their items.
  Word file, exit;
  std::vector<std::string> picture;

  const Expression &operator[](char letter) const { return operands[letter - 'A']; }
};

struct PlusStatement {
  enum Kind : uint8_t {
    Compound,
    /// The condition, then one or two statements.
    If,
    While,
    /// The target, then the value.
    Assign,
    Evaluate,
    Return,
    /// Each expression is a name or, for a matrix, an element that gives its sizes.
    Temporary,
    /// These two have the label as their expression.
    Goto,
    Labelled,
  };

  Kind kind = Compound;
  SourceLocation location;
  std::vector<Expression> expressions;
  std::vector<PlusStatement> body;
};

struct Procedure {
  Word name;
  bool isExperiment = false, isBroken = false;
  std::vector<Word> parameters;
  PlusStatement body;
};

/// Each list is in the order of the source, with INCLUDE files in place.
struct Model {
  Dialect dialect = Dialect::World;
  std::vector<Statement> blocks, commands;
  std::vector<Procedure> procedures;
  /// What a plain P means: the first type that a GENERATE declares.
  std::optional<CellType> parameterType;
};

std::string print(const Model &model);

} // namespace gpssc::ast
