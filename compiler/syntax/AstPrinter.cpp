// The syntax tree, with one statement to a line and each expression in prefix form.
#include "gpssc/compiler/syntax/Ast.h"

#include <fmt/format.h>

namespace gpssc::ast {
namespace {

std::string print(const Expression &expression);

std::string printUntyped(const Expression &expression) {
  std::string head;
  switch (expression.kind) {
  case Expression::Omitted: return "_";
  case Expression::Number: return fmt::to_string(expression.number);
  case Expression::String: return fmt::format("{:?}", expression.text);
  case Expression::Name: return expression.text;
  case Expression::Sna: head = info(expression.attribute).spelling; break;
  case Expression::Call: head = "call " + expression.text; break;
  case Expression::Element: head = "element " + expression.text; break;
  case Expression::Operation: head = Operators[static_cast<size_t>(expression.op)].spelling; break;
  case Expression::Parenthesised: return print(expression.operands[0]);
  }
  for (const Expression &operand : expression.operands)
    head += ' ' + print(operand);
  return '(' + head + ')';
}

std::string print(const Expression &expression) {
  const std::string text = printUntyped(expression);
  return expression.cellType
             ? text + ':' + CellTypeLetters[static_cast<size_t>(*expression.cellType)]
             : text;
}

void print(std::string &text, std::string_view kind, const Statement &statement) {
  text += fmt::format("{} {}:{} {}{}", kind, statement.location.line, statement.location.column,
                      statement.label ? statement.label.text + ": " : "",
                      info(statement.verb).spelling);
  if (statement.operatorWord)
    text += ' ' + statement.operatorWord.text;
  for (size_t i = 0; i < statement.operands.size(); ++i) {
    if (statement.operands[i])
      text += fmt::format(" {}={}", static_cast<char>('A' + i), print(statement.operands[i]));
    if (i == 0 && statement.sign)
      text += statement.sign;
  }
  if (statement.mode)
    text += fmt::format(" mode={}", statement.mode);
  for (const auto &[option, word] :
       {std::pair("file", statement.file), std::pair("end", statement.exit)})
    if (word)
      text += fmt::format(" {}={}", option, word.text);
  text += '\n';
  for (const std::string &line : statement.picture)
    text += fmt::format("  picture {:?}\n", line);
  for (const Point &point : statement.points)
    text += fmt::format("  point {} {}\n", print(point.x), print(point.y));
}

void print(std::string &text, const PlusStatement &statement, size_t depth) {
  static constexpr std::string_view Kinds[] = {"begin",  "if",        "while", "assign", "evaluate",
                                               "return", "temporary", "goto",  "label"};
  text.append(2 * depth, ' ') += Kinds[statement.kind];
  for (const Expression &expression : statement.expressions)
    text += ' ' + print(expression);
  text += '\n';
  for (const PlusStatement &inner : statement.body)
    print(text, inner, depth + 1);
}

} // namespace

std::string print(const Model &model) {
  std::string text;
  for (const Statement &block : model.blocks)
    print(text, "block", block);
  for (const Statement &command : model.commands)
    print(text, "command", command);
  for (const Procedure &procedure : model.procedures) {
    text += (procedure.isExperiment ? "experiment " : "procedure ") + procedure.name.text;
    for (const Word &parameter : procedure.parameters)
      text += ' ' + parameter.text;
    text += '\n';
    print(text, procedure.body, 1);
  }
  return text;
}

} // namespace gpssc::ast
