// The parts of a statement that every dialect writes alike.
#include "gpssc/compiler/syntax/Scanner.h"

#include <charconv>
#include <llvm/ADT/STLExtras.h>

namespace gpssc {

std::string suggestVerb(const ast::Word &word) {
  std::vector<std::string_view> spellings;
  for (const VerbInfo &verb : std::span(Verbs).first(static_cast<size_t>(Verb::Blet)))
    spellings.push_back(verb.spelling);
  return suggestion(word.text, spellings);
}

ast::Word parseOperatorWord(Scanner &scanner, Verb verb) {
  const Presence presence = info(verb).operatorWord;
  if (presence == Presence::None)
    return {};
  scanner.skipBlanks();
  const Scanner::Position start = scanner.position;
  ast::Word word = scanner.word();
  const bool isFollowed = scanner.skipBlanks() && !scanner.atStatementEnd();
  if (word && isFollowed &&
      (presence == Presence::Required || findSpelling<Relation>(Relations, word.text)))
    return word;
  scanner.position = start;
  if (presence == Presence::Required)
    scanner.fail(scanner.location(), diag::MissingOperator, info(verb).spelling,
                 verb == Verb::Test    ? "TEST GE Q$Line,5"
                 : verb == Verb::Gate  ? "GATE NU Barber"
                 : verb == Verb::Logic ? "LOGIC S Open"
                                       : "SELECT MIN 1,1,3,,Q");
  return {};
}

char parseSign(Scanner &scanner, Verb verb) {
  const char sign = scanner.peek();
  if (!llvm::is_contained({Verb::Assign, Verb::Savevalue, Verb::Msavevalue}, verb) ||
      (sign != '+' && sign != '-'))
    return 0;
  scanner.advance();
  return sign;
}

void failTooManyOperands(Scanner &scanner, SourceLocation where, const VerbInfo &verb,
                         std::string_view hint) {
  const int most = std::abs(verb.mostOperands);
  scanner.fail(
      where, diag::TooManyOperands, verb.spelling,
      most ? fmt::format("at most {} operand{}", most, most > 1 ? "s" : "") : "no operands", hint);
}

void completeOperands(Scanner &scanner, ast::Statement &statement) {
  const VerbInfo &verb = info(statement.verb);
  if (verb.label == Presence::Required && !statement.label)
    scanner.fail(statement.location, diag::MissingLabel, verb.spelling);
  statement.operands.resize(verb.mostOperands == List
                                ? std::max(statement.operands.size(), verb.requiredOperands.size())
                                : std::abs(verb.mostOperands));
  for (const char letter : verb.requiredOperands)
    if (!statement[letter])
      scanner.fail(statement.location, diag::MissingOperand, verb.spelling, letter);
}

/// A statement's line number has no comma after it.
bool startsPoints(Scanner scanner) {
  scanner.accept('/');
  if (scanner.peek() == '-' || scanner.peek() == '+')
    scanner.advance();
  while (isDigit(scanner.peek()) || llvm::is_contained(".eE", scanner.peek()) ||
         (llvm::is_contained("+-", scanner.peek()) && isDigit(scanner.peek(1))))
    scanner.advance();
  return scanner.accept(',');
}

ast::Point parsePoint(Scanner &scanner) {
  ast::Point point;
  if (scanner.peek() != ',')
    point.x = parseOperand(scanner);
  scanner.expect(',');
  scanner.skipBlanks();
  point.y = parseOperand(scanner);
  return point;
}

void checkPointCount(Scanner &scanner, const ast::Statement &function) {
  const ast::Expression &form = function['B'];
  size_t declared = 0;
  const char *end = form.text.data() + form.text.size();
  if (form.kind != ast::Expression::Name || !llvm::is_contained("CDELM", form.text[0]) ||
      std::from_chars(form.text.data() + 1, end, declared).ptr != end || !declared)
    scanner.fail(form ? form.location : function.location, diag::BadOperand, 'B', "FUNCTION",
                 "C, D, E, L or M and the number of points, as in D4");
  if (function.points.size() != declared)
    scanner.fail(form.location, diag::PointCount, declared, function.points.size());
}

} // namespace gpssc
