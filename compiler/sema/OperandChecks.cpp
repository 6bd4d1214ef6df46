#include "gpssc/compiler/sema/Lowering.h"

#include "gpssc/compiler/syntax/Scanner.h"

namespace gpssc::sema {

void OperandChecks::reject(char letter, std::string_view wanted) const {
  context.report(operand(letter) ? operand(letter).location : statement.location, diag::BadOperand,
                 letter, info(statement.verb).spelling, wanted);
}

void OperandChecks::require(char letter) const {
  if (!operand(letter))
    context.report(statement.location, diag::MissingOperand, info(statement.verb).spelling,
                   describeOperand(statement.verb, letter - 'A'));
}

void OperandChecks::forbid(char letter, std::string_view why) const {
  if (operand(letter))
    reject(letter, fmt::format("left out {}", why));
}

size_t OperandChecks::keyword(char letter, std::initializer_list<std::string_view> keywords) const {
  const Expression &word = operand(letter);
  // PR is an SNA as well as a keyword.
  const auto *found = std::ranges::find_if(keywords, [&](std::string_view keyword) {
    return word.isWord(keyword) || (keyword == "PR" && word.isSna(Attribute::PR));
  });
  if (found != keywords.end())
    return found - keywords.begin() + 1;
  if (word)
    reject(letter, fmt::format("{}, or left out", fmt::join(keywords, " or ")));
  return 0;
}

void OperandChecks::checkNotNegative(char letter, std::string_view what) const {
  if (operand(letter).kind == Expression::Number && operand(letter).number < 0)
    context.report(operand(letter).location, diag::Negative, what);
}

void OperandChecks::checkPositive(char letter, std::string_view what) const {
  if (operand(letter).kind == Expression::Number && operand(letter).number < 1)
    context.report(operand(letter).location, diag::NotPositive, what);
}

Operand OperandChecks::count(char letter, std::string_view what, int64_t otherwise) const {
  checkNotNegative(letter, what);
  return operand(letter) ? lowerInteger(context, operand(letter)) : otherwise;
}

} // namespace gpssc::sema
