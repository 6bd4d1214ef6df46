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

/// These come before the others, where they apply.
constexpr Infix FieldInfixes[] = {{"*", Operator::Multiply, 7},
                                  {"<>", Operator::NotEqual, 3},
                                  {"OR", Operator::Or, 1},
                                  {"AND", Operator::And, 2}};
constexpr Infix BooleanInfixes[] = {{"+", Operator::Or, 1}, {"*", Operator::And, 2}};

/// The logical attributes of the older dialects, by the SNA that they are or negate.
struct Alias {
  std::string_view spelling, meaning;
  bool negates;
};
constexpr Alias Aliases[] = {{"FU", "F", false},  {"FNU", "F", true},  {"FNI", "FI", true},
                             {"FNV", "FV", true}, {"LR", "LS", true},  {"SNE", "SE", true},
                             {"SNF", "SF", true}, {"SNV", "SV", true}, {"XID", "XN", false},
                             {"FRN", "RN", false}};

/// GPSS/H's names for library procedures.
constexpr std::pair<std::string_view, std::string_view> Synonyms[] = {
    {"RVNORM", "NORMAL"}, {"SQRT", "SQR"},   {"ATAN", "ATN"},     {"FIX", "INT"},
    {"FLT", "VALUE"},     {"LEN", "LENGTH"}, {"SSG", "SUBSTRING"}};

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
    skipBlanks();
    Expression left = primary(/*allowsCalls=*/true);
    for (;;) {
      skipBlanks();
      const Infix *infix = nextInfix();
      if (!infix || infix->level < lowestLevel)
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
    if (!scanner.fields)
      return plainPrimary(allowsCalls);
    Expression result = fieldPrimary();
    // A parameter's number may have its type after it: 3PH, (X1)PH or NAME$PH.
    const size_t dollar = scanner.peek() == '$';
    const size_t type = CellTypeLetters.find(toUpper(scanner.peek(dollar + 1)));
    if (toUpper(scanner.peek(dollar)) == 'P' && type != std::string_view::npos &&
        !isNameCharacter(scanner.peek(dollar + 2))) {
      result.cellType = static_cast<CellType>(type);
      scanner.advance(dollar + 2);
    }
    return result;
  }

private:
  void skipBlanks() {
    if (!scanner.fields || openParentheses)
      scanner.skipBlanks();
  }
  bool accept(char c) {
    skipBlanks();
    return scanner.peek() == c && scanner.accept(c);
  }

  const Infix *nextInfix() {
    const auto find = [&](std::span<const Infix> table) {
      const auto infix = std::ranges::find_if(
          table, [&](const Infix &candidate) { return scanner.startsWith(candidate.spelling); });
      return infix == table.end() ? nullptr : &*infix;
    };
    if (!scanner.fields) {
      if (scanner.peek() == '*')
        scanner.fail(scanner.location(), diag::StarForProduct, "");
      return scanner.startsWith("//") ? nullptr : find(Infixes);
    }
    // A sign before a comma belongs to the statement, as in ASSIGN 1+,5.
    if (scanner.peek(1) == ',' ||
        (scanner.peek() == '/' && scanner.fields->isList && !openParentheses))
      return nullptr;
    const Infix *infix = scanner.fields->isBoolean ? find(BooleanInfixes) : nullptr;
    infix = infix ? infix : find(FieldInfixes);
    return infix ? infix : find(Infixes);
  }

  Expression fieldPrimary() {
    const SourceLocation location = scanner.location();
    const char first = scanner.peek(), second = scanner.peek(1);
    if (first == '\'' && !scanner.startsWith("'NOT'"))
      return scanner.string();
    if (first == '*' && !isNameCharacter(second) && second != '$') {
      scanner.advance();
      return {Expression::Number, location, static_cast<double>(scanner.fields->block), true};
    }
    if (first == '&') {
      scanner.advance();
      const ast::Word name{'&' + scanner.expectWord("an ampervariable's name").text, location};
      return accept('(') ? list(named(Expression::Element, name), ')')
                         : named(Expression::Name, name);
    }
    Expression result = plainPrimary(/*allowsCalls=*/true);
    if (result.kind == Expression::Call)
      translateCall(result);
    if (result.isWord("AN1"))
      scanner.fail(location, diag::NotBuilt, result.text);
    const std::string_view digits = std::string_view(result.text).substr(!result.text.empty());
    if (result.kind == Expression::Name && result.text[0] == 'K' && !digits.empty() &&
        std::ranges::all_of(digits, isDigit))
      return wholeNumber(digits, location);
    return result;
  }

  void translateCall(Expression &call) {
    auto &arguments = call.operands;
    const size_t arity = call.text == "RVEXPO"   ? 2
                         : call.text == "RVNORM" ? 3
                         : call.text == "RVTRI"  ? 4
                                                 : arguments.size();
    if (arguments.size() != arity)
      scanner.fail(call.location, diag::ArgumentCount, call.text,
                   fmt::format("{} arguments, the stream first", arity), arguments.size());
    if (call.text == "RVEXPO") {
      call.text = "EXPONENTIAL";
      arguments.insert(arguments.begin() + 1, {Expression::Number, call.location});
    } else if (call.text == "RVTRI") {
      call.text = "TRIANGULAR";
      std::swap(arguments[2], arguments[3]);
    }
    for (const auto &[own, worlds] : Synonyms)
      if (call.text == own)
        call.text = worlds;
  }

  static Expression wholeNumber(std::string_view digits, SourceLocation location) {
    Expression number{Expression::Number, location, 0, true};
    std::from_chars(digits.begin(), digits.end(), number.number);
    return number;
  }

  Expression plainPrimary(bool allowsCalls) {
    const SourceLocation location = scanner.location();
    const char first = scanner.peek();
    if (scanner.atNumber())
      return scanner.number();
    if (first == '"')
      return scanner.string();
    if (first == '*')
      return specifier();
    if (first == '(') {
      const Scanner::Position opening = scanner.position;
      scanner.advance();
      ++openParentheses;
      Expression inner = expression();
      scanner.expect(')', opening);
      --openParentheses;
      return node(Expression::Parenthesised, location, std::move(inner));
    }
    if (first == '+' || first == '-' || first == '~' || scanner.startsWith("'NOT'"))
      return prefixed(allowsCalls);

    const ast::Word word = scanner.expectWord("a number, a name or an SNA");
    if (Expression attribute = sna(word))
      return attribute;
    if (allowsCalls && accept('('))
      return list(named(Expression::Call, word), ')');
    if (allowsCalls && accept('['))
      return list(named(Expression::Element, word), ']');
    return named(Expression::Name, word);
  }

  /// A sign binds tighter than ^, so -2^2 is 4.
  Expression prefixed(bool allowsCalls) {
    const Scanner::Nesting nesting(scanner);
    const SourceLocation location = scanner.location();
    const char symbol = scanner.peek();
    scanner.advance(symbol == '\'' ? 5 : 1);
    if (allowsCalls)
      skipBlanks();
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
    ++openParentheses;
    do
      head.operands.push_back(expression());
    while (scanner.accept(','));
    scanner.expect(closer);
    --openParentheses;
    return head;
  }

  /// Omitted if the word does not start an SNA.
  Expression sna(const ast::Word &word) {
    const size_t stem = word.text.find_last_not_of("0123456789") + 1;
    const auto alias =
        scanner.fields ? findSpelling<size_t>(Aliases, word.text.substr(0, stem)) : std::nullopt;
    if (!alias)
      return plainSna(word);
    Expression result =
        plainSna({std::string(Aliases[*alias].meaning) + word.text.substr(stem), word.location});
    if (result && Aliases[*alias].negates) {
      result = node(Expression::Operation, word.location, std::move(result));
      result.op = Operator::Not;
    } else if (result.isSna(Attribute::RN)) {
      result.kind = Expression::Call;
      result.text = "FRN";
    }
    return result;
  }

  Expression plainSna(const ast::Word &word) {
    std::optional<TypedAttributeWord> split;
    if (scanner.fields)
      split = splitTypedAttribute(word.text);
    else if (const std::optional<AttributeWord> untyped = splitAttribute(word.text))
      split = {*untyped};
    // A1 and Z1 are World's alone, and common names elsewhere.
    if (!split || (scanner.fields &&
                   (split->attribute == Attribute::A1 || split->attribute == Attribute::Z1)))
      return {};
    Expression result{Expression::Sna, word.location};
    result.attribute = split->attribute;
    result.text = word.text;
    const bool isAtomic = info(result.attribute).isAtomic;
    if (scanner.peek() == '(' && result.attribute != Attribute::MX &&
        (isAtomic || !split->digits.empty()))
      scanner.fail(word.location, diag::SnaCalled, word.text, nameInPlaceOf(word.text));
    if (isAtomic)
      return result;

    const bool isBracketed = split->digits.empty() && scanner.fields && scanner.peek() == '(';
    if (!split->digits.empty())
      result.operands.push_back(wholeNumber(split->digits, word.location));
    else if (scanner.peek() == '$' || scanner.peek() == '*')
      result.operands.push_back(specifier());
    else if (!isBracketed)
      return {};
    const bool isElement = result.attribute == Attribute::MX;
    if (isBracketed || isElement) {
      scanner.expect('(');
      result = list(std::move(result), ')');
      if (result.operands.size() != (isElement ? 3 : 1))
        scanner.fail(word.location, diag::Expected,
                     isElement ? "a matrix with its row and column" : "one entity",
                     "another number of items");
    }
    result.operands[0].cellType = split->type;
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
  int openParentheses = 0;
};

} // namespace

Expression parseExpression(Scanner &scanner) { return ExpressionParser(scanner).expression(); }

Expression parseOperand(Scanner &scanner) {
  return ExpressionParser(scanner).primary(/*allowsCalls=*/false);
}

} // namespace gpssc
