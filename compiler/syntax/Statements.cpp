// The parts of a statement that every dialect writes alike.
#include "gpssc/compiler/syntax/Scanner.h"
#include "gpssc/runtime/common/Spelling.h"

#include <charconv>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace gpssc {
namespace {

llvm::SmallVector<llvm::StringRef> operandMeanings(Verb verb) {
  llvm::SmallVector<llvm::StringRef> meanings;
  llvm::StringRef(info(verb).operandMeanings).split(meanings, ", ", -1, /*KeepEmpty=*/false);
  return meanings;
}

/// As in `ENTER storage,[units]`.
std::string formOf(Verb verb) {
  const VerbInfo &about = info(verb);
  std::string form =
      fmt::format("{}{}{}", about.label == Presence::Required ? "name " : "", about.spelling,
                  about.operatorWord == Presence::Required ? " operator" : "");
  for (const auto [index, meaning] : llvm::enumerate(operandMeanings(verb))) {
    const bool isRequired = llvm::is_contained(about.requiredOperands, char('A' + index));
    form += (index ? "," : " ") + (isRequired ? meaning.str() : '[' + meaning.str() + ']');
  }
  return form;
}

template <class Kind, class... Arguments>
[[noreturn]] void failWithForm(Scanner &scanner, SourceLocation where, Verb verb, Kind diagnostic,
                               const Arguments &...arguments) {
  scanner.diagnostics.report(where, diagnostic, info(verb).spelling, arguments...)
      .note({}, diag::StatementForm, formOf(verb));
  throw SyntaxError();
}

[[noreturn]] void failMissingOperator(Scanner &scanner, Verb verb) {
  const Diagnostics::Reported reported =
      scanner.diagnostics.report(scanner.location(), diag::MissingOperator, info(verb).spelling,
                                 verb == Verb::Test    ? "TEST GE Q$Line,5"
                                 : verb == Verb::Gate  ? "GATE NU Barber"
                                 : verb == Verb::Logic ? "LOGIC S Open"
                                                       : "SELECT MIN 1,1,3,,Q");
  // A spelling comes before any that is a prefix of it.
  constexpr std::pair<std::string_view, std::string_view> Symbols[] = {
      {"<=", "LE"}, {">=", "GE"}, {"<>", "NE"}, {"!=", "NE"}, {"/=", "NE"},
      {"==", "E"},  {"<", "L"},   {">", "G"},   {"=", "E"}};
  for (Scanner ahead = scanner; verb == Verb::Test && !ahead.atStatementEnd(); ahead.advance()) {
    for (const auto &[symbol, word] : Symbols) {
      if (ahead.startsWith(symbol)) {
        reported.note({}, diag::RelationAsWord, symbol, word);
        throw SyntaxError();
      }
    }
  }
  throw SyntaxError();
}

} // namespace

std::string describeOperand(Verb verb, size_t index) {
  const auto meanings = operandMeanings(verb);
  const std::string letter(1, static_cast<char>('A' + index));
  return index < meanings.size() ? letter + " (" + meanings[index].str() + ')' : letter;
}

std::string nameInPlaceOf(std::string sna) {
  return sna.insert(sna.find_last_not_of("0123456789") + 1, "_");
}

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
    failMissingOperator(scanner, verb);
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

void failTooManyOperands(Scanner &scanner, SourceLocation where, Verb verb, std::string_view hint) {
  const int most = std::abs(info(verb).mostOperands);
  failWithForm(
      scanner, where, verb, diag::TooManyOperands,
      most ? fmt::format("at most {} operand{}", most, most > 1 ? "s" : "") : "no operands", hint);
}

void checkLabelled(Scanner &scanner, const ast::Statement &statement) {
  if (info(statement.verb).label == Presence::Required && !statement.label)
    failWithForm(scanner, statement.location, statement.verb, diag::MissingLabel);
}

void completeOperands(Scanner &scanner, ast::Statement &statement) {
  const VerbInfo &verb = info(statement.verb);
  checkLabelled(scanner, statement);
  statement.operands.resize(verb.mostOperands == List
                                ? std::max(statement.operands.size(), verb.requiredOperands.size())
                                : std::abs(verb.mostOperands));
  for (const char letter : verb.requiredOperands)
    if (!statement[letter])
      failWithForm(scanner, statement.location, statement.verb, diag::MissingOperand,
                   describeOperand(statement.verb, letter - 'A'));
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
