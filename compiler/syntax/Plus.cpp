// PLUS procedures and experiments.
#include "gpssc/compiler/syntax/Scanner.h"

namespace gpssc {
namespace {

using ast::Expression;
using ast::PlusStatement;

class PlusParser {
public:
  PlusParser(Scanner &scanner, ast::Procedure &procedure)
      : scanner(scanner), procedure(procedure) {}

  void parse() {
    try {
      procedure.name = name("the procedure's name");
      scanner.expect('(');
      if (!scanner.accept(')')) {
        do
          procedure.parameters.push_back(name("an argument's name"));
        while (scanner.accept(','));
        scanner.expect(')');
      }
      procedure.body = statement();
    } catch (const SyntaxError &) {
      procedure.isBroken = true;
      skipStatement();
    }
  }

private:
  ast::Word name(std::string_view what) {
    scanner.skipBlanks();
    return scanner.expectWord(what);
  }

  Expression nameExpression(std::string_view what) {
    const ast::Word word = name(what);
    Expression result{Expression::Name, word.location};
    result.text = word.text;
    return result;
  }

  Expression condition() {
    scanner.skipBlanks();
    if (scanner.peek() != '(')
      scanner.failExpecting("a condition in parentheses");
    return parseExpression(scanner);
  }

  void expectKeyword(std::string_view keyword) {
    scanner.skipBlanks();
    if (!scanner.acceptKeyword(keyword))
      scanner.failExpecting(keyword);
  }

  /// After an error, goes past the statement's semicolon and any BEGIN ... END within it.
  void skipStatement() {
    for (int open = 0; !scanner.atEnd();) {
      const Scanner::Position before = scanner.position;
      try {
        scanner.skipBlanks();
        const std::string word = scanner.word().text;
        open += (word == "BEGIN") - (word == "END");
        if (open < 0) {
          scanner.position = before;
          return;
        }
        if (!word.empty())
          continue;
      } catch (const SyntaxError &) {
        scanner.skipLine();
        continue;
      }
      const char c = scanner.peek();
      scanner.advance();
      if (c == ';' && open == 0)
        return;
    }
  }

  void compound(PlusStatement &result) {
    while (!scanner.acceptKeyword("END")) {
      scanner.skipBlanks();
      if (scanner.atEnd())
        scanner.fail(result.location, diag::Expected, "an END for this BEGIN",
                     "the end of the file");
      if ((scanner.peek() == ';' || scanner.peek() == '*') && scanner.isFirstOnLine()) {
        scanner.skipLine();
        continue;
      }
      const Scanner::Position start = scanner.position;
      try {
        result.body.push_back(statement());
      } catch (const SyntaxError &) {
        procedure.isBroken = true;
        scanner.position = start;
        skipStatement();
        if (scanner.atEnd())
          throw;
      }
    }
    if (const Scanner::Position afterEnd = scanner.position; !scanner.accept(';'))
      scanner.position = afterEnd;
  }

  void temporaries(PlusStatement &result) {
    const bool areMatrices = scanner.acceptKeyword("MATRIX");
    do {
      Expression &declared = result.expressions.emplace_back(nameExpression("a name"));
      if (!areMatrices)
        continue;
      declared.kind = Expression::Element;
      scanner.expect('[');
      do
        declared.operands.push_back(parseExpression(scanner));
      while (scanner.accept(','));
      scanner.expect(']');
    } while (scanner.accept(','));
  }

  /// An assignment parses as a comparison, so its target is read apart.
  void assignmentOrCall(PlusStatement &result, Scanner::Position start) {
    scanner.position = start;
    Expression target = nameExpression("a statement");
    if (scanner.accept(':')) {
      result.kind = PlusStatement::Labelled;
      result.expressions.push_back(std::move(target));
      result.body.push_back(statement());
      return;
    }
    if (scanner.peek() == '(') {
      scanner.position = start;
      result.kind = PlusStatement::Evaluate;
      result.expressions.push_back(parseExpression(scanner));
      scanner.expect(';');
      return;
    }
    const std::optional<AttributeWord> split = splitAttribute(target.text);
    if (split &&
        (info(split->attribute).isAtomic || !split->digits.empty() || scanner.peek() == '$'))
      scanner.fail(target.location, diag::Expected, "a name or a matrix element to assign to",
                   "an SNA");
    if (scanner.accept('[')) {
      target.kind = Expression::Element;
      do
        target.operands.push_back(parseExpression(scanner));
      while (scanner.accept(','));
      scanner.expect(']');
    }
    if (scanner.peek() != '=' && findWorldVerb(target.text))
      scanner.fail(target.location, diag::Expected, "the procedure's END before a GPSS statement",
                   target.text);
    scanner.expect('=');
    result.kind = PlusStatement::Assign;
    result.expressions.push_back(std::move(target));
    result.expressions.push_back(parseExpression(scanner));
    scanner.expect(';');
  }

  PlusStatement statement() {
    const Scanner::Nesting nesting(scanner);
    scanner.skipBlanks();
    const Scanner::Position start = scanner.position;
    PlusStatement result{PlusStatement::Compound, scanner.location()};
    if (scanner.accept(';'))
      return result;
    const std::string word = scanner.expectWord("a statement").text;
    if (word == "BEGIN") {
      compound(result);
    } else if (word == "IF" || word == "WHILE") {
      result.kind = word == "IF" ? PlusStatement::If : PlusStatement::While;
      result.expressions.push_back(condition());
      expectKeyword(word == "IF" ? "THEN" : "DO");
      result.body.push_back(statement());
      if (word == "IF" && scanner.acceptKeyword("ELSE"))
        result.body.push_back(statement());
    } else if (word == "TEMPORARY") {
      result.kind = PlusStatement::Temporary;
      temporaries(result);
      scanner.expect(';');
    } else if (word == "GOTO") {
      result.kind = PlusStatement::Goto;
      result.expressions.push_back(nameExpression("a label"));
      scanner.expect(';');
    } else if (word == "RETURN") {
      result.kind = PlusStatement::Return;
      if (!scanner.accept(';')) {
        result.expressions.push_back(parseExpression(scanner));
        scanner.expect(';');
      }
    } else {
      assignmentOrCall(result, start);
    }
    return result;
  }

  Scanner &scanner;
  ast::Procedure &procedure;
};

} // namespace

ast::Procedure parseProcedure(Scanner &scanner, bool isExperiment) {
  ast::Procedure procedure{.isExperiment = isExperiment};
  scanner.inPlus = true;
  PlusParser(scanner, procedure).parse();
  scanner.inPlus = false;
  return procedure;
}

} // namespace gpssc
