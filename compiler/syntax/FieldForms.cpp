// Where the older dialects write a statement differently from World: cell types as operands, lists
// and ranges, and operands that only made room in memory.
#include "gpssc/compiler/syntax/FieldLines.h"

#include <llvm/ADT/STLExtras.h>

namespace gpssc {
namespace {

using ast::Expression;
using ast::Statement;

/// Takes H, XH, PH, MH and their kin. `family` is P, X or M.
std::optional<CellType> typeWord(const Expression &word, char family) {
  std::string_view text = word.text;
  if (word.kind != Expression::Name)
    return std::nullopt;
  if (text.size() == 2 && text[0] == family)
    text.remove_prefix(1);
  else if (family == 'P')
    return std::nullopt;
  const size_t type = text == "X" ? 0 : CellTypeLetters.find(text);
  return text.size() == 1 && type != std::string_view::npos
             ? std::optional(static_cast<CellType>(type))
             : std::nullopt;
}

class Reshaper {
public:
  Reshaper(Statement statement, Scanner &scanner, ast::Model &model)
      : statement(std::move(statement)), operands(this->statement.operands), scanner(scanner),
        model(model) {}

  void add() {
    while (!operands.empty() && !operands.back())
      operands.pop_back();
    reshape();
    const bool isItem =
        statement.verb == Verb::Initial || (statement.verb == Verb::Storage && !statement.label);
    if (isItem && at(0).kind == Expression::Operation && at(0).op == ast::Operator::Subtract)
      addRange();
    else
      finish();
  }

private:
  const Expression &at(size_t index) const {
    static const Expression omitted;
    return index < operands.size() ? operands[index] : omitted;
  }

  [[noreturn]] void reject(size_t index, std::string_view wanted) {
    scanner.fail(at(index) ? at(index).location : statement.location, diag::BadOperand,
                 static_cast<char>('A' + index), info(statement.verb).spelling, wanted);
  }

  /// Moves a type from that operand, which must be the last, onto operand A.
  void takeType(size_t index, char family) {
    if (operands.size() != index + 1)
      return;
    if (!(operands[0].cellType = typeWord(operands[index], family)))
      reject(index, fmt::format("a type such as {}H", family));
    operands.pop_back();
  }

  void generate() {
    for (size_t i = 5; i < operands.size() && !model.parameterType; ++i)
      model.parameterType = operands[i].isWord("F") ? CellType::Fullword : operands[i].cellType;
    operands.resize(5);
  }

  void search() {
    const auto word = splitTypedAttribute(at(4).text);
    if (at(4).kind == Expression::Name && word && word->type) {
      operands[4].text = info(word->attribute).spelling;
      operands[4].cellType = word->type;
    }
  }

  void link() {
    const Expression &key = at(1);
    if (key.kind == Expression::Sna || !key || key.isWord("FIFO") || key.isWord("LIFO"))
      return;
    Expression parameter{Expression::Sna, key.location};
    parameter.attribute = Attribute::P;
    parameter.operands = {key};
    operands[1] = std::move(parameter);
  }

  void table() {
    if (at(0).isWord("IA") || at(0).isWord("RT"))
      scanner.fail(at(0).location, diag::NotBuilt, "the table mode " + at(0).text);
    // W20 asks for a weighted table, which every table is.
    if (at(3).isSna(Attribute::W))
      operands[3] = Expression(at(3).operands[0]);
  }

  void reshape() {
    std::string &word = statement.operatorWord.text;
    if (llvm::is_contained({"FU", "FNU", "FI", "FNI"}, word))
      word.erase(0, 1);
    switch (statement.verb) {
    case Verb::Generate: return generate();
    case Verb::Assign: return takeType(typeWord(at(2), 'P') ? 2 : 3, 'P');
    case Verb::Savevalue: return takeType(2, 'X');
    case Verb::Msavevalue: return takeType(4, 'M');
    case Verb::Split: return operands.resize(3);
    case Verb::Select:
    case Verb::Count: return search();
    case Verb::Link: return link();
    case Verb::Table:
    case Verb::Qtable: return table();
    case Verb::Logic:
      if (word == "SET" || word == "RESET" || word == "INVERT")
        word.resize(1);
      return;
    case Verb::Matrix:
      if (at(0) && !(statement.labelType = typeWord(at(0), 'M')))
        reject(0, "a type such as MX or MH");
      return;
    case Verb::Seize:
      if (at(1) && !at(1).isWord("Q") && !at(1).isWord("L"))
        reject(1, "Q or L, or left out");
      if (operands.size() == 2) {
        statement.mode = at(1).text[0];
        operands.pop_back();
      }
      return;
    case Verb::Priority:
      if (at(1).isWord("YIELD"))
        operands[1].text = "BUFFER";
      return;
    case Verb::Equ:
      if (!operands.empty())
        statement.classes.assign(operands.begin() + 1, operands.end());
      return operands.resize(1);
    case Verb::Initial:
      if (at(0).isSna(Attribute::MX))
        for (const Expression &index : at(0).operands)
          if (index.kind == Expression::Operation && index.op == ast::Operator::Subtract)
            scanner.fail(index.location, diag::NotBuilt, "a range of rows or columns");
      return;
    case Verb::Start:
      if (at(2))
        scanner.fail(at(2).location, diag::NotBuilt, "a snapshot interval");
      return;
    case Verb::Reset:
    case Verb::Clear:
      if (at(0) && !at(0).isWord("OFF"))
        scanner.fail(at(0).location, diag::NotBuilt, "a list of entities to spare");
      return;
    default: return;
    }
  }

  /// As in S1-S4,2.
  void addRange() {
    constexpr double LongestRange = 100000;
    const Expression first = at(0).operands[0], last = at(0).operands[1];
    const auto isNumbered = [](const Expression &end) {
      return end.kind == Expression::Sna && end.operands.size() == 1 &&
             end.operands[0].kind == Expression::Number;
    };
    if (!isNumbered(first) || !isNumbered(last) || first.attribute != last.attribute ||
        last.operands[0].number < first.operands[0].number ||
        last.operands[0].number - first.operands[0].number > LongestRange)
      reject(0, "a rising range of numbered entities, such as S1-S4");
    const Statement pattern = statement;
    for (Expression item = first; item.operands[0].number <= last.operands[0].number;
         ++item.operands[0].number) {
      statement = pattern;
      operands[0] = item;
      finish();
    }
  }

  void finish() {
    if (statement.verb == Verb::Storage && !statement.label) {
      const Expression *which = at(0).isSna(Attribute::S) ? &at(0).operands[0] : nullptr;
      if (!which || (which->kind != Expression::Name && which->kind != Expression::Number))
        reject(0, "a storage such as S$Bay, S(Bay) or S1, unless the statement has a label");
      statement.label = {which->kind == Expression::Name ? which->text
                                                         : fmt::to_string(which->number),
                         which->location};
      operands.erase(operands.begin());
    }
    const VerbInfo &verb = info(statement.verb);
    if (std::ssize(operands) > std::abs(verb.mostOperands))
      failTooManyOperands(scanner,
                          at(std::abs(verb.mostOperands)) ? at(std::abs(verb.mostOperands)).location
                                                          : statement.location,
                          statement.verb, "");
    completeOperands(scanner, statement);
    (verb.isBlock ? model.blocks : model.commands).push_back(statement);
  }

  Statement statement;
  std::vector<Expression> &operands;
  Scanner &scanner;
  ast::Model &model;
};

} // namespace

void addFieldStatement(ast::Statement statement, Scanner &scanner, ast::Model &model) {
  Reshaper(std::move(statement), scanner, model).add();
}

} // namespace gpssc
