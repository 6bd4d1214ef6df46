// Statements of GPSS/H and classic GPSS:  [label] VERB [operator] A,B,C comment
//
// A blank ends the operands, and whatever follows is a comment.
#include "gpssc/compiler/syntax/FieldLines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace gpssc {
namespace {

using ast::Expression;
using ast::Statement;

/// World's own verbs. Here they are free for use as labels.
constexpr std::array WorldOnly{
    Verb::Adopt,   Verb::Close,       Verb::Conduct,   Verb::Continue, Verb::Exit,  Verb::Halt,
    Verb::Include, Verb::Integration, Verb::Integrate, Verb::Open,     Verb::Plus,  Verb::Read,
    Verb::Seek,    Verb::Step,        Verb::Stop,      Verb::Write,    Verb::Report};

/// Words that the parser deals with itself, or that say nothing about what the model does.
constexpr Spelt Directives[] = {{"STARTMACRO"}, {"MACRO"}, {"OPERCOL"}, {"REALLOCATE"}, {"LIST"},
                                {"UNLIST"},     {"SYN"},   {"VCHAR"},   {"CLOSE"}};

constexpr Spelt Unsupported[] = {
    {"BCALL"},  {"BCLEAR"},   {"BFILEDEF"}, {"BGETSTRING"}, {"BPUTSTRING"}, {"BRESET"},
    {"BRMULT"}, {"BSTORAGE"}, {"CALL"},     {"CHANGE"},     {"EXTERNAL"},   {"GETSTRING"},
    {"JOB"},    {"PICTURE"},  {"PRINT"},    {"PUTSTRING"},  {"REPORT"},     {"RESCHEDULE"}};

class FieldParser {
public:
  FieldParser(const Sources &sources, Dialect dialect, Diagnostics &diagnostics)
      : lines(sources.files()[0], diagnostics), diagnostics(diagnostics),
        hasColumns(policiesOf(dialect).syntax == Policies::Syntax::Columns), model{dialect} {}

  ast::Model parse() {
    while (!lines.empty() && !hasEnded) {
      line = lines.take();
      statement = {.order = ++linesRead};
      const size_t added = model.blocks.size() + model.commands.size();
      try {
        Scanner scanner = scan(line);
        parseLine(scanner);
      } catch (const SyntaxError &) {
        if (model.blocks.size() + model.commands.size() == added)
          keepBroken();
      }
    }
    return std::move(model);
  }

private:
  Scanner scan(const Line &source, size_t offset = 0) {
    Scanner scanner(source.text, 0, diagnostics);
    scanner.position = {offset, 0, source.number};
    scanner.fields = {static_cast<uint32_t>(model.blocks.size() + 1)};
    return scanner;
  }

  void keepBroken() {
    statement.isBroken = true;
    statement.operands.clear();
    // Most mistyped verbs are blocks. Standing in for one keeps the label and the numbering.
    if (!statement.location.line)
      statement.verb = Verb::Buffer;
    if (statement.verb == Verb::Function)
      while (atPoints())
        lines.take();
    (info(statement.verb).isBlock ? model.blocks : model.commands).push_back(std::move(statement));
  }

  static bool atComment(const Scanner &scanner) {
    return scanner.atStatementEnd() || scanner.peek() == '*' || scanner.peek() == '!';
  }

  static bool isSpecial(const ast::Word &word) {
    return findSpelling<int>(Directives, word.text) || findSpelling<int>(Unsupported, word.text);
  }

  /// Whether a first word that could be a verb is a label. `scanner` is just after it.
  bool isLabel(const ast::Word &first, const Scanner &scanner) const {
    const bool isExact =
        isSpecial(first) || info(*findFieldVerb(first.text, hasColumns)).spelling == first.text;
    Diagnostics ignored;
    Scanner ahead(line.text, 0, ignored);
    ahead.position = scanner.position;
    ahead.skipBlanks();
    ast::Word second;
    try {
      second = ahead.word();
    } catch (const SyntaxError &) {
      return false;
    }
    const std::optional<Verb> verb = findFieldVerb(second.text, hasColumns && !isExact);
    if (second.text == "MACRO" || second.text == "STARTMACRO")
      return true;
    if (!verb || (!ahead.skipBlanks() && !ahead.atStatementEnd()))
      return false;
    if (!isExact)
      return first.location.column == 1 || info(*verb).spelling == second.text;
    return first.location.column <= 2 && (!atComment(ahead) || *verb == Verb::Terminate);
  }

  void parseLine(Scanner &scanner) {
    scanner.skipBlanks();
    if (atComment(scanner))
      return;
    if (scanner.atNumber()) {
      const Expression number = scanner.number();
      if (scanner.peek() == ',')
        scanner.failExpecting("a statement after a number; points belong under a FUNCTION");
      statement.label = {fmt::to_string(number.number), number.location};
      scanner.skipBlanks();
      if (atComment(scanner))
        return;
    }
    ast::Word word = scanner.expectWord("a label or a verb");
    if ((!findFieldVerb(word.text, hasColumns) && !isSpecial(word)) || isLabel(word, scanner)) {
      statement.label = word;
      scanner.skipBlanks();
      word = atComment(scanner) ? ast::Word() : scanner.word();
    }

    const std::optional<Verb> verb =
        isSpecial(word) ? std::nullopt : findFieldVerb(word.text, hasColumns);
    if (verb)
      return parseStatement(scanner, *verb, word);
    if (findSpelling<int>(Directives, word.text))
      return directive(scanner, word);
    if (isSpecial(word))
      scanner.fail(word.location, diag::NotBuilt, word.text);
    if (!word && scanner.peek() == ':')
      scanner.fail(scanner.location(), diag::ColonAfterLabel, statement.label.text);
    const bool blamesFirst =
        !word || (suggestVerb(word).empty() &&
                  (!suggestVerb(statement.label).empty() || statement.label.location.column > 2));
    const ast::Word culprit = blamesFirst ? std::exchange(statement.label, {}) : word;
    scanner.fail(culprit.location, diag::UnknownVerb, culprit.text, suggestVerb(culprit));
  }

  void directive(Scanner &scanner, const ast::Word &word) {
    if (word.text == "SYN" || word.text == "VCHAR")
      return parseStatement(scanner, word.text == "SYN" ? Verb::Equ : Verb::Char,
                            {"", word.location});
    scanner.skipBlanks();
    if (word.text.ends_with("MACRO") && !statement.label)
      scanner.fail(word.location, diag::MissingLabel, word.text);
    if (word.text == "STARTMACRO") {
      lines.defineMacro(statement.label);
    } else if (word.text == "MACRO") {
      lines.continueField(line, scanner.position.offset);
      lines.expandMacro(statement.label, line,
                        leadingField(std::string_view(line.text).substr(scanner.position.offset)));
    } else if (word.text == "OPERCOL") {
      if (!scanner.atNumber())
        scanner.failExpecting("a column number");
      lastOperandColumn = truncate(scanner.number().number);
    }
  }

  /// Text that starts too far right is a comment, unless the verb cannot do without it.
  bool hasOperands(Scanner &scanner) const {
    const VerbInfo &verb = info(statement.verb);
    const size_t verbEnd = scanner.position.offset;
    scanner.skipBlanks();
    const char first = scanner.peek();
    const bool isStarComment = first == '*' && !isNameCharacter(scanner.peek(1)) &&
                               !llvm::is_contained("+-$", scanner.peek(1));
    if (!verb.mostOperands && statement.verb != Verb::Reset)
      return false;
    if (scanner.atStatementEnd() || first == '!' || isStarComment ||
        statement.verb == Verb::Simulate)
      return false;
    if (!verb.requiredOperands.empty() || statement.verb == Verb::Generate ||
        statement.verb == Verb::Transfer)
      return true;
    constexpr int SequenceNumberColumn = 73;
    const int column = scanner.location().column;
    if (static_cast<unsigned char>(first) > 0x7F ||
        (first == '*' && isLetter(scanner.peek(1)) && statement.verb != Verb::Advance))
      return false;
    const bool looksLikeOperand =
        column < SequenceNumberColumn &&
        (isDigit(first) || (!hasColumns && statement.verb == Verb::Advance));
    const bool isInReach = column <= lastOperandColumn || scanner.position.offset == verbEnd + 1;
    if (!isInReach && looksLikeOperand && hasColumns)
      diagnostics.report(scanner.location(), diag::PastOperandColumn, lastOperandColumn);
    return isInReach || (looksLikeOperand && !hasColumns);
  }

  void parseStatement(Scanner &verbScanner, Verb verb, const ast::Word &word) {
    const VerbInfo &about = info(verb);
    statement.verb = verb;
    statement.location = word.location;
    if (!about.spelling.starts_with(word.text))
      diagnostics.report(word.location, diag::TakenAs, word.text, about.spelling);
    if (statement.label && isDigit(statement.label.text[0]) && about.label != Presence::Required)
      statement.label = {};
    hasEnded = verb == Verb::End;
    if (verb == Verb::Char && verbScanner.peek() == '*')
      for (verbScanner.advance(); isDigit(verbScanner.peek());)
        verbScanner.advance();

    statement.operatorWord = parseOperatorWord(verbScanner, verb);
    if (!hasOperands(verbScanner)) {
      takePicture(verb == Verb::Putpic || verb == Verb::Bputpic);
      return addFieldStatement(statement, verbScanner, model);
    }

    const size_t offset = verbScanner.position.offset;
    lines.continueField(line, offset);
    Scanner scanner = scan(line, offset);
    scanner.fields->isBoolean = verb == Verb::Bvariable;
    scanner.fields->isList = verb == Verb::Initial || (verb == Verb::Storage && !statement.label);
    if (llvm::is_contained({Verb::Putpic, Verb::Bputpic, Verb::Getlist, Verb::Bgetlist}, verb))
      transfer(scanner);
    else
      operands(scanner);
    while (scanner.fields->isList && scanner.peek() == '/') {
      addFieldStatement(statement, scanner, model);
      statement.operands.clear();
      scanner.advance();
      operands(scanner);
    }
    endField(scanner);
    if (verb == Verb::Function)
      points();
    addFieldStatement(statement, scanner, model);
  }

  /// Whether the comment that starts here looks like the rest of an expression, as in `+ 5`.
  /// After an operand list, that must be all there is.
  static bool continuesExpression(Scanner scanner, bool mayGoOn) {
    if (!llvm::is_contained("+-*/@=<>", scanner.peek()))
      return false;
    scanner.advance();
    scanner.skipBlanks();
    std::string word;
    for (; isNameCharacter(scanner.peek()); scanner.advance())
      word += toUpper(scanner.peek());
    if (Scanner after = scanner;
        !mayGoOn && (after.skipBlanks(), word.empty() || !after.atStatementEnd()))
      return false;
    if (word.empty())
      return llvm::is_contained("(&.", scanner.peek());
    const auto sna = splitTypedAttribute(word);
    return isDigit(word[0]) ||
           (sna && (word.size() > 1 || llvm::is_contained("$(", scanner.peek())));
  }

  void endField(Scanner &scanner) {
    if (!scanner.atStatementEnd() && scanner.peek() != '!' && !scanner.skipBlanks())
      scanner.failExpecting("a comma or a blank");
    if (scanner.peek() == ',' ||
        continuesExpression(scanner, info(statement.verb).mostOperands == BareExpression))
      scanner.fail(scanner.location(), diag::BlankInOperands);
  }

  void operands(Scanner &scanner) {
    for (;; scanner.advance()) {
      // TRANSFER .X$P takes its parts per thousand from an SNA.
      if (statement.verb == Verb::Transfer && scanner.peek() == '.' && !scanner.atNumber())
        scanner.advance();
      const bool isOmitted = llvm::is_contained(",!", scanner.peek()) || scanner.atStatementEnd();
      if (Scanner ahead = scanner; !isOmitted && ahead.skipBlanks()) {
        if (atComment(ahead))
          return;
        scanner.fail(scanner.location(), diag::BlankInOperands);
      }
      statement.operands.push_back(isOmitted ? Expression() : parseExpression(scanner));
      if (statement.operands.size() == 1)
        statement.sign = parseSign(scanner, statement.verb);
      if (scanner.peek() != ',')
        return;
    }
  }

  /// The items in parentheses. An inner list repeats, as in (&A(&I),&I=1,10).
  static void items(Scanner &scanner, std::vector<Expression> &list, bool mayRepeat) {
    const Scanner::Nesting nesting(scanner);
    scanner.expect('(');
    do {
      scanner.skipBlanks();
      if (mayRepeat && scanner.peek() == '(')
        items(scanner, list.emplace_back(Expression{Expression::Call, scanner.location()}).operands,
              true);
      else
        list.push_back(parseExpression(scanner));
    } while (scanner.accept(','));
    scanner.expect(')');
  }

  /// PUTPIC and GETLIST:  FILE=name,LINES=n,END=label,(items)
  void transfer(Scanner &scanner) {
    const bool reads = statement.verb == Verb::Getlist || statement.verb == Verb::Bgetlist;
    int64_t pictureLines = reads ? 0 : 1;
    for (;; scanner.advance()) {
      if (scanner.peek() == '(') {
        items(scanner, statement.operands, reads);
        break;
      }
      if (scanner.peek() == '&') {
        statement.operands.push_back(parseExpression(scanner));
        if (scanner.peek() != ',')
          break;
        continue;
      }
      const ast::Word option = scanner.expectWord("FILE=, LINES=, END= or a list in parentheses");
      scanner.expect('=');
      if (option.text == "FILE")
        statement.file = scanner.expectWord("a file's name");
      else if (option.text == "END" && reads)
        statement.exit = scanner.expectWord("a label");
      else if (option.text == "LINES" && !reads && scanner.atNumber())
        pictureLines = truncate(scanner.number().number);
      else
        scanner.fail(option.location, diag::NotBuilt, option.text + "= in this statement");
      if (scanner.peek() != ',')
        break;
    }
    takePicture(pictureLines);
  }

  void takePicture(int64_t count) {
    for (; count > 0 && !lines.empty(); --count)
      statement.picture.push_back(llvm::StringRef(lines.take().text).drop_back().str());
    if (count > 0)
      diagnostics.report(statement.location, diag::Expected, "the lines of the picture",
                         "the end of the file");
  }

  /// Passes over comments, and says whether a line of points comes next.
  bool atPoints() {
    for (; !lines.empty(); lines.take()) {
      Scanner scanner = scan(lines.peek());
      scanner.skipBlanks();
      if (!atComment(scanner))
        return startsPoints(scanner);
    }
    return false;
  }

  void points() {
    statement.operands.resize(std::max<size_t>(statement.operands.size(), 2));
    while (atPoints()) {
      const Line data = lines.take();
      Scanner scanner = scan(data);
      scanner.accept('/');
      for (bool more = true; more;) {
        statement.points.push_back(parsePoint(scanner));
        more = scanner.peek() == '/';
        scanner.advance(more);
        more = more && (scanner.atNumber() || llvm::is_contained(",-+", scanner.peek()));
      }
    }
    Scanner scanner = scan(line);
    checkPointCount(scanner, statement);
  }

  FieldLines lines;
  Diagnostics &diagnostics;
  bool hasColumns, hasEnded = false;
  int64_t lastOperandColumn = 25;
  double linesRead = 0;
  ast::Model model;
  Line line;
  Statement statement;
};

} // namespace

std::optional<Verb> findFieldVerb(std::string_view word, bool onlyFourLettersCount) {
  constexpr size_t Significant = 4;
  std::optional<Verb> abbreviated, alike;
  for (size_t i = std::size(Verbs); i-- > 0;) {
    const auto verb = static_cast<Verb>(i);
    const std::string_view spelling = Verbs[i].spelling;
    if (llvm::is_contained(WorldOnly, verb))
      continue;
    if (spelling == word)
      return verb;
    if (word.size() >= Significant && spelling.starts_with(word))
      abbreviated = verb;
    if (word.size() >= Significant && spelling.starts_with(word.substr(0, Significant)))
      alike = verb;
  }
  if (word == "SELEKT")
    return Verb::Select;
  return abbreviated || !onlyFourLettersCount ? abbreviated : alike;
}

ast::Model parseFields(const Sources &sources, Dialect dialect, Diagnostics &diagnostics) {
  return FieldParser(sources, dialect, diagnostics).parse();
}

} // namespace gpssc
