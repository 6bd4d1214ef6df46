// Statements of GPSS World and GPSS/PC:  [line number] [label] VERB [operator] A,B,C [; comment]
#include "gpssc/compiler/syntax/Parser.h"

#include "gpssc/compiler/syntax/FieldLines.h"
#include "gpssc/runtime/common/Paths.h"

#include <llvm/ADT/STLExtras.h>

namespace gpssc {
namespace {

using ast::Expression;
using ast::Statement;

/// The verbs of GPSS/H, GPSS V and GPSS/PC that World lacks.
constexpr Spelt OtherDialects[] = {{"BGETLIST"},    {"BLET"},       {"BPUTPIC"},   {"CHANGE"},
                                   {"DO"},          {"ENDDO"},      {"FILEDEF"},   {"GETLIST"},
                                   {"INTEGER"},     {"JOB"},        {"LET"},       {"MACRO"},
                                   {"MICROWINDOW"}, {"PLOT"},       {"PRINT"},     {"PUTPIC"},
                                   {"REAL"},        {"REALLOCATE"}, {"STARTMACRO"}};

/// Lecture notes spell SELECT this way.
constexpr std::string_view Selekt = "SELEKT";

/// World dropped HELP, but it is the plainest way to call a C++ function, and GPSS/PC has it.
std::optional<Verb> verbOf(const ast::Word &word) {
  if (word.text == info(Verb::Help).spelling)
    return Verb::Help;
  return word.text == Selekt ? Verb::Select : findWorldVerb(word.text);
}

class StatementParser {
public:
  StatementParser(Sources &sources, uint16_t file, int includeDepth, Diagnostics &diagnostics,
                  ast::Model &model)
      : sources(sources), scanner(sources[file].text, file, diagnostics), file(file),
        includeDepth(includeDepth), model(model) {}

  void parseFile() {
    while (!scanner.atEnd()) {
      try {
        line();
      } catch (const SyntaxError &) {
        scanner.inPlus = false;
      }
      scanner.skipLine();
    }
  }

private:
  bool atComment() const {
    return scanner.atStatementEnd() || scanner.peek() == '*' || scanner.startsWith("//");
  }

  void line() {
    scanner.skipBlanks();
    if (scanner.atNumber()) {
      lineNumber = scanner.number().number;
      if (scanner.peek() == ',')
        scanner.failExpecting("a statement after a line number; points belong under a FUNCTION");
      scanner.skipBlanks();
    }
    if (atComment())
      return;
    const ast::Word first = scanner.expectWord("a label or a verb");
    if (first.text == "PROCEDURE" || first.text == "EXPERIMENT") {
      model.procedures.push_back(parseProcedure(scanner, first.text == "EXPERIMENT"));
      if (!model.procedures.back().isBroken)
        line();
      return;
    }

    Statement statement{.isBroken = true, .order = lineNumber};
    if (!findVerb(first, statement)) {
      // Most mistyped verbs are blocks. Standing in for one keeps the label and the numbering.
      statement.verb = Verb::Buffer;
      model.blocks.push_back(std::move(statement));
      return;
    }
    try {
      rest(statement);
      statement.isBroken = false;
    } catch (const SyntaxError &) {
      if (statement.verb == Verb::Function)
        skipPoints();
    }
    if (statement.verb != Verb::Include)
      (info(statement.verb).isBlock ? model.blocks : model.commands)
          .push_back(std::move(statement));
    else if (!statement.isBroken)
      include(statement['A']);
  }

  /// World reserves its verbs. Here one is a label where it plainly is, as in `Exit TERMINATE 1`.
  bool isLabelBeforeVerb(Verb first, const ast::Word &word, Verb second) {
    if (!info(first).isBlock && info(first).requiredOperands.empty())
      return true;
    if (second == Verb::Help)
      return false;
    const Scanner::Position afterSecond = scanner.position;
    const bool hasBlank = scanner.skipBlanks(), ends = scanner.atStatementEnd();
    scanner.position = afterSecond;
    if (ends)
      return first == Verb::Help || (word.location.column == 1 && second == Verb::Terminate);
    return hasBlank;
  }

  bool findVerb(const ast::Word &first, Statement &statement) {
    try {
      return labelAndVerb(first, statement);
    } catch (const SyntaxError &) {
      statement.label = verbOf(first) ? ast::Word() : first;
      return false;
    }
  }

  bool labelAndVerb(const ast::Word &first, Statement &statement) {
    const Scanner::Position afterFirst = scanner.position;
    scanner.skipBlanks();
    const bool standsAlone = scanner.atStatementEnd();
    const ast::Word second = scanner.word();
    const std::optional<Verb> firstVerb = verbOf(first), secondVerb = verbOf(second);
    for (const ast::Word &word : {first, second})
      if (word.text == Selekt)
        report(word.location, diag::TakenAs, Selekt, "SELECT");
    if (firstVerb && !(secondVerb && isLabelBeforeVerb(*firstVerb, first, *secondVerb))) {
      scanner.position = afterFirst;
      statement.verb = *firstVerb;
      statement.location = first.location;
      return true;
    }

    statement.label = first;
    statement.location = second.location;
    if (secondVerb) {
      statement.verb = *secondVerb;
      const std::optional<AttributeWord> sna = splitAttribute(first.text);
      if (sna && (info(sna->attribute).isAtomic || !sna->digits.empty()))
        report(first.location, diag::LabelIsSna, first.text, nameInPlaceOf(first.text));
      return true;
    }

    const bool blamesFirst =
        !second || findSpelling<int>(OtherDialects, first.text) ||
        (suggestVerb(second).empty() && (!suggestVerb(first).empty() || first.location.column > 1));
    const ast::Word &culprit = blamesFirst ? first : second;
    if (blamesFirst && scanner.peek() != ':')
      statement.label = {};
    if (culprit.text == "PLOT" || culprit.text == "MICROWINDOW")
      report(culprit.location, diag::NotBuilt, culprit.text);
    else if (findSpelling<int>(OtherDialects, culprit.text))
      report(culprit.location, diag::OtherDialect, culprit.text);
    else if (standsAlone)
      report(first.location, diag::LabelAlone, first.text, suggestVerb(first));
    else if (scanner.peek() == ':' && !second)
      report(scanner.location(), diag::ColonAfterLabel, first.text);
    else if (scanner.peek() == '=' && !second)
      report(scanner.location(), diag::EqualsForEqu, first.text);
    else
      report(culprit.location, diag::UnknownVerb, culprit.text, suggestVerb(culprit));
    return false;
  }

  void rest(Statement &statement) {
    const VerbInfo &verb = info(statement.verb);
    checkLabelled(scanner, statement);
    scanner.skipBlanks();
    statement.operatorWord = parseOperatorWord(scanner, statement.verb);
    if (verb.mostOperands != BareExpression) {
      operands(statement);
    } else if (!scanner.atStatementEnd()) {
      statement.operands.push_back(parseExpression(scanner));
      if (!scanner.atStatementEnd() && !isCommentText())
        scanner.failExpecting("an operator or the end of the line");
      finishLine();
    }
    completeOperands(scanner, statement);
    if (statement.verb == Verb::Function)
      points(statement);
  }

  bool isCommentText() const {
    return isLetter(scanner.peek()) || static_cast<unsigned char>(scanner.peek()) > 0x7F ||
           scanner.startsWith("//");
  }

  void finishLine() {
    if (!scanner.atStatementEnd())
      report(scanner.location(), diag::UnmarkedComment);
  }

  /// Each comma and each run of blanks ends an operand, so `A, C` leaves B out, as it does in
  /// World.
  void operands(Statement &statement) {
    const VerbInfo &verb = info(statement.verb);
    std::vector<Expression> &operands = statement.operands;
    enum Separator : uint8_t { None, Comma, Blanks } last = None;
    bool isShifted = false;
    size_t commas = 0;
    while (!scanner.atStatementEnd()) {
      const bool isComma = scanner.peek() == ',';
      if (isComma || scanner.skipBlanks()) {
        scanner.advance(isComma);
        commas += isComma;
        const Separator separator = isComma ? Comma : Blanks;
        isShifted |= last != None && last != separator;
        if (last != None || operands.empty())
          operands.emplace_back();
        last = separator;
        continue;
      }
      if (std::ssize(operands) >= verb.mostOperands || scanner.startsWith("//")) {
        if ((last == Blanks || operands.empty()) && isCommentText() && !isShifted)
          return finishLine();
        failTooManyOperands(
            scanner, scanner.location(), statement.verb,
            isShifted ? "; a blank beside a comma counts as an omitted one, so remove it" : "");
      }
      if (std::exchange(isShifted, false))
        report(scanner.location(), diag::BlankBesideComma,
               describeOperand(statement.verb, operands.size()),
               describeOperand(statement.verb, commas));
      const Scanner::Position start = scanner.position;
      operands.push_back(parseOperand(scanner));
      endOperand(statement, start);
      last = None;
      // FUNCTION RN1, C24 can mean only one thing.
      if (statement.verb == Verb::Function && operands.size() == 1) {
        scanner.accept(',');
        scanner.skipBlanks();
      }
    }
  }

  void endOperand(Statement &statement, Scanner::Position start) {
    if (statement.operands.size() == 1)
      statement.sign = parseSign(scanner, statement.verb);
    const Scanner::Position end = scanner.position;
    if (scanner.peek() == ',' || scanner.atStatementEnd() || scanner.skipBlanks()) {
      scanner.position = end;
      return;
    }
    if (scanner.peek() == '*')
      scanner.fail(scanner.location(), diag::StarForProduct,
                   ", and put the operand in parentheses");
    if (scanner.startsWith("+-") || scanner.startsWith("+/-") || scanner.startsWith("\u00B1"))
      scanner.fail(scanner.location(), diag::PlusOrMinus);
    if (const Expression &last = statement.operands.back();
        scanner.peek() == '(' && last.kind == Expression::Name && splitAttribute(last.text))
      scanner.fail(last.location, diag::SnaInParentheses, last.text);
    if (std::string_view("([+-#/\\@^<>=&|'").find(scanner.peek()) != std::string_view::npos)
      scanner.fail(statement.operands.back().location, diag::NeedsParentheses,
                   scanner.operandText(start));
    scanner.failExpecting("a comma or the end of the line");
  }

  /// Moves to the next line that holds more than a comment, if that is a line of points.
  bool advanceToPoints() {
    const Scanner::Position end = scanner.position;
    do {
      scanner.skipLine();
      scanner.skipBlanks();
    } while (!scanner.atEnd() && atComment());
    const bool arePoints = startsPoints(scanner);
    if (!arePoints)
      scanner.position = end;
    return arePoints;
  }

  void skipPoints() {
    while (advanceToPoints()) {
    }
  }

  void points(Statement &statement) {
    while (advanceToPoints()) {
      scanner.accept('/');
      for (scanner.skipBlanks(); !scanner.atStatementEnd(); scanner.skipBlanks()) {
        statement.points.push_back(parsePoint(scanner));
        scanner.accept('/');
      }
    }
    checkPointCount(scanner, statement);
  }

  void include(const Expression &operand) {
    const Expression &name =
        operand.kind == Expression::Parenthesised ? operand.operands[0] : operand;
    if (name.kind != Expression::String)
      scanner.fail(name.location, diag::BadOperand, 'A', "INCLUDE", "a file name in double quotes");
    if (includeDepth == MaxIncludeDepth)
      scanner.fail(name.location, diag::IncludeTooDeep, MaxIncludeDepth);
    const std::string path =
        resolvePath(std::filesystem::path(sources.files()[file].path).parent_path(), name.text);
    try {
      StatementParser(sources, sources.load(path), includeDepth + 1, scanner.diagnostics, model)
          .parseFile();
    } catch (const SourceError &error) {
      report(name.location, diag::UnreadableInclude, path, error.what());
    }
  }

  template <class Kind, class... Arguments>
  void report(SourceLocation where, Kind diagnostic, const Arguments &...arguments) {
    scanner.diagnostics.report(where, diagnostic, arguments...);
  }

  Sources &sources;
  Scanner scanner;
  uint16_t file;
  int includeDepth;
  ast::Model &model;
  /// A statement with none stays behind the one before it.
  double lineNumber = 0;
};

} // namespace

ast::Model parseModel(Sources &sources, Dialect dialect, Diagnostics &diagnostics) {
  if (policiesOf(dialect).syntax >= Policies::Syntax::Fields)
    return parseFields(sources, dialect, diagnostics);
  if (sources[0].usesOtherStreams)
    diagnostics.report({}, diag::StreamSettings);
  ast::Model model{dialect};
  StatementParser(sources, 0, 0, diagnostics, model).parseFile();
  if (policiesOf(dialect).syntax == Policies::Syntax::NumberedWorld)
    for (std::vector<Statement> *statements : {&model.blocks, &model.commands})
      std::ranges::sort(*statements, {},
                        [](const Statement &s) { return std::pair(s.order, s.location); });
  return model;
}

} // namespace gpssc
