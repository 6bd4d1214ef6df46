// The constants in a block's operands that --set and --sweep can reach.
#include "gpssc/compiler/sema/Lowering.h"

#include <cmath>

namespace gpssc::sema {
namespace {

/// Those that hold a quantity, and not the number of an entity or a block.
std::string_view quantityOperands(const ast::Statement &block) {
  using enum Verb;
  switch (block.verb) {
  case Generate: return "ABCDE";
  case Advance:
  case Test: return "AB";
  case Priority:
  case Split: return "A";
  case Transfer: return block['B'] || block['C'] ? "A" : "";
  case Assign:
  case Depart:
  case Enter:
  case Index:
  case Leave:
  case Queue:
  case Savevalue: return "B";
  case Unlink: return "C";
  case Count:
  case Msavevalue:
  case Select: return "D";
  default: return "";
  }
}

class Finder {
public:
  explicit Finder(Context &context) : context(context) {}

  void find(const Expression &operand, const std::string &name) {
    found.clear();
    visit(operand, /*mayBeSet=*/true);
    const bool isWhole = constantValue(operand).has_value();
    for (size_t i = 0; i < found.size(); ++i)
      // A 0 often stands for an omitted operand, and what is proved may rest on it.
      if (const auto [expression, value] = found[i]; expression && value != 0)
        context.literals[expression] = {isWhole ? name : fmt::format("{}.{}", name, i + 1), value};
  }

private:
  /// Where values are typed, arithmetic depends on the types that its constants are written in.
  bool isTyped() const { return context.policies.numbersByClass; }

  std::optional<double> constantValue(const Expression &expression) const {
    if (expression.kind == Expression::Number)
      return expression.number;
    if (expression.kind == Expression::Parenthesised)
      return constantValue(expression.operands[0]);
    if (expression.kind != Expression::Operation || isTyped())
      return std::nullopt;
    const double a = constantValue(expression.operands[0]).value_or(NAN);
    const double b =
        expression.operands.size() > 1 ? constantValue(expression.operands[1]).value_or(NAN) : 0;
    double value = NAN;
    switch (expression.op) {
    case ast::Operator::Negate: value = -a; break;
    case ast::Operator::Add: value = a + b; break;
    case ast::Operator::Subtract: value = a - b; break;
    case ast::Operator::Multiply: value = a * b; break;
    case ast::Operator::Divide: value = a / b; break;
    default: break;
    }
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
  }

  void visit(const Expression &expression, bool mayBeSet) {
    if (expression.kind == Expression::Parenthesised)
      return visit(expression.operands[0], mayBeSet);
    if (const std::optional<double> value = constantValue(expression)) {
      found.emplace_back(mayBeSet ? &expression : nullptr, *value);
      return;
    }
    const bool isOperation = expression.kind == Expression::Operation;
    if (!isOperation && expression.kind != Expression::Call)
      return;
    const std::optional<Builtin> builtin = findSpelling<Builtin>(Builtins, expression.text);
    const bool draws =
        expression.text == "FRN" || (builtin && info(*builtin).family == BuiltinInfo::Distribution);
    for (const Expression &part : expression.operands) {
      const bool isStream = draws && &part == expression.operands.data();
      visit(part, mayBeSet && !isStream && !(isOperation && isTyped() && part.isInteger));
    }
  }

  Context &context;
  /// In the order of the text. The expression is null where it cannot be set.
  std::vector<std::pair<const Expression *, double>> found;
};

} // namespace

void findLiterals(Context &context, uint32_t block) {
  const ast::Statement &statement = context.model.blocks[block - 1];
  for (const char letter : quantityOperands(statement))
    Finder(context).find(statement[letter], fmt::format("{}.{}", block, letter));
}

} // namespace gpssc::sema
