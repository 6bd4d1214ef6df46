// Operands and expressions, by precedence climbing. The levels are those of section 3.4.2 of
// World's reference manual.
#include "gpssc/compiler/syntax/Scanner.h"

#include <charconv>

namespace gpssc {
namespace {

using ast::Expression;
using ast::Operator;

struct Infix {
  std::string_view spelling;
  Operator op;
  int level;
};

/// A spelling comes before any that is a prefix of it.
constexpr Infix Infixes[] = {
    {"|", Operator::Or, 1},
    {"'OR'", Operator::Or, 1},
    {"&", Operator::And, 2},
    {"'AND'", Operator::And, 2},
    {"=", Operator::Equal, 3},
    {"'E'", Operator::Equal, 3},
    {"/=", Operator::NotEqual, 3},
    {"!=", Operator::NotEqual, 3},
    {"'NE'", Operator::NotEqual, 3},
    {"<=", Operator::LessOrEqual, 4},
    {"'LE'", Operator::LessOrEqual, 4},
    {">=", Operator::GreaterOrEqual, 4},
    {"'GE'", Operator::GreaterOrEqual, 4},
    {"<", Operator::Less, 4},
    {"'L'", Operator::Less, 4},
    {">", Operator::Greater, 4},
    {"'G'", Operator::Greater, 4},
    {"+", Operator::Add, 5},
    {"-", Operator::Subtract, 5},
    {"@", Operator::Remainder, 6},
    {"#", Operator::Multiply, 7},
    {"/", Operator::Divide, 7},
    {"\\", Operator::Quotient, 7},
    {"^", Operator::Power, 8},
};

template <class... Operands>
Expression node(Expression::Kind kind, SourceLocation location, Operands... operands) {
  Expression result{kind, location};
  (result.operands.push_back(std::move(operands)), ...);
  return result;
}

Expression named(Expression::Kind kind, const ast::Word &word) {
  Expression result{kind, word.location};
  result.text = word.text;
  return result;
}

class ExpressionParser {
public:
  explicit ExpressionParser(Scanner &scanner) : scanner(scanner) {}

  Expression expression(int lowestLevel = 0) {
    Scanner::Nesting nesting(scanner);
    scanner.skipBlanks();
    Expression left = primary(/*allowsCalls=*/true);
    for (;;) {
      scanner.skipBlanks();
      if (scanner.peek() == '*')
        scanner.fail(scanner.location(), diag::StarForProduct);
      const auto *infix = std::ranges::find_if(
          Infixes, [&](const Infix &candidate) { return scanner.startsWith(candidate.spelling); });
      if (infix == std::end(Infixes) || infix->level < lowestLevel || scanner.startsWith("//"))
        return left;
      nesting.deepen();
      const SourceLocation location = scanner.location();
      scanner.advance(infix->spelling.size());
      Expression right = expression(infix->level + (infix->op == Operator::Power ? 0 : 1));
      left = node(Expression::Operation, location, std::move(left), std::move(right));
      left.op = infix->op;
    }
  }

  Expression primary(bool allowsCalls) {
    const SourceLocation location = scanner.location();
    const char first = scanner.peek();
    if (scanner.atNumber())
      return scanner.number();
    if (first == '"')
      return scanner.string();
    if (first == '*')
      return specifier();
    if (first == '(') {
      scanner.advance();
      Expression inner = expression();
      scanner.expect(')');
      return node(Expression::Parenthesised, location, std::move(inner));
    }
    if (first == '+' || first == '-' || first == '~' || scanner.startsWith("'NOT'"))
      return prefixed(allowsCalls);

    const ast::Word word = scanner.expectWord("a number, a name or an SNA");
    if (Expression attribute = sna(word))
      return attribute;
    if (allowsCalls && scanner.accept('('))
      return list(named(Expression::Call, word), ')');
    if (allowsCalls && scanner.accept('['))
      return list(named(Expression::Element, word), ']');
    return named(Expression::Name, word);
  }

private:
  /// A sign binds tighter than ^, so -2^2 is 4.
  Expression prefixed(bool allowsCalls) {
    const Scanner::Nesting nesting(scanner);
    const SourceLocation location = scanner.location();
    const char symbol = scanner.peek();
    scanner.advance(symbol == '\'' ? 5 : 1);
    if (allowsCalls)
      scanner.skipBlanks();
    Expression operand = primary(allowsCalls);
    if (symbol == '+')
      return operand;
    if (symbol == '-' && operand.kind == Expression::Number) {
      operand.number = -operand.number;
      operand.location = location;
      return operand;
    }
    Expression result = node(Expression::Operation, location, std::move(operand));
    result.op = symbol == '-' ? Operator::Negate : Operator::Not;
    return result;
  }

  Expression list(Expression head, char closer) {
    if (scanner.accept(closer))
      return head;
    do
      head.operands.push_back(expression());
    while (scanner.accept(','));
    scanner.expect(closer);
    return head;
  }

  /// Omitted if the word does not start an SNA.
  Expression sna(const ast::Word &word) {
    const std::optional<AttributeWord> split = splitAttribute(word.text);
    if (!split)
      return {};
    Expression result{Expression::Sna, word.location};
    result.attribute = split->attribute;
    if (!split->digits.empty()) {
      Expression &number =
          result.operands.emplace_back(Expression{Expression::Number, word.location});
      number.isInteger = true;
      std::from_chars(split->digits.begin(), split->digits.end(), number.number);
    } else if (!info(result.attribute).isAtomic) {
      if (scanner.peek() != '$' && scanner.peek() != '*')
        return {};
      result.operands.push_back(specifier());
    }
    if (result.attribute != Attribute::MX)
      return result;
    scanner.expect('(');
    result.operands.push_back(expression());
    scanner.expect(',');
    result.operands.push_back(expression());
    scanner.expect(')');
    return result;
  }

  /// What follows an SNA's class: $name, or *parameter.
  Expression specifier() {
    const Scanner::Nesting nesting(scanner);
    const SourceLocation location = scanner.location();
    const bool isIndirect = scanner.peek() == '*';
    scanner.advance(isIndirect && scanner.peek(1) == '$' ? 2 : 1);
    Expression target;
    if (isDigit(scanner.peek())) {
      target = scanner.number();
    } else {
      const ast::Word word = scanner.expectWord("a name or a number");
      // Many write Q*P1 for Q*1.
      if (isIndirect && word.text[0] == 'P')
        if (Expression parameter = sna(word); parameter.isSna(Attribute::P))
          return parameter;
      target = named(Expression::Name, word);
    }
    if (!isIndirect)
      return target;
    Expression parameter = node(Expression::Sna, location, std::move(target));
    parameter.attribute = Attribute::P;
    return parameter;
  }

  Scanner &scanner;
};

} // namespace

Expression parseExpression(Scanner &scanner) { return ExpressionParser(scanner).expression(); }

Expression parseOperand(Scanner &scanner) {
  return ExpressionParser(scanner).primary(/*allowsCalls=*/false);
}

} // namespace gpssc
