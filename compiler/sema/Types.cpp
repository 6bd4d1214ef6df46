// What the dialects with integer arithmetic or an integer clock need to know of an expression
// before it runs. At run time every number is a double.
#include "gpssc/compiler/sema/Lowering.h"

#include <cmath>
#include <llvm/ADT/STLExtras.h>

namespace gpssc::sema {
namespace {

using ast::Operator;
using ast::Statement;

bool isFraction(const Expression &expression) {
  return expression.kind == Expression::Number &&
         static_cast<double>(truncate(expression.number)) != expression.number;
}

/// The commands that define what `specifier` names, among those with one of these verbs.
auto definitionsOf(const Context &context, const Expression &specifier, Verb verb) {
  std::vector<const Statement *> found;
  const std::string label =
      specifier.kind == Expression::Number ? fmt::to_string(specifier.number) : specifier.text;
  const auto [first, last] = context.definitions.equal_range(label);
  for (auto entry = first; entry != last; ++entry)
    if (entry->second->verb == verb && !entry->second->isBroken)
      found.push_back(entry->second);
  return found;
}

bool isWholeFunction(const Context &context, const Expression &specifier) {
  const auto functions = definitionsOf(context, specifier, Verb::Function);
  return !functions.empty() && std::ranges::all_of(functions, [](const Statement *function) {
    return (*function)['B'].text[0] != 'C' &&
           std::ranges::all_of(function->points,
                               [](const ast::Point &point) { return point.y.isInteger; });
  });
}

bool isWholeSna(const Context &context, const Expression &sna) {
  using enum Attribute;
  if (isAverage(sna.attribute) || llvm::is_contained({AC1, C1, M1, MP}, sna.attribute))
    return context.hasWholeClock();
  switch (sna.attribute) {
  case P:
  case X:
  case MX:
    return context.policies.numbersByClass &&
           context.cellType(info(sna.attribute).kind, sna.operands[0]) != CellType::Real;
  case FN: return isWholeFunction(context, sna.operands[0]);
  case V:
    return context.hasWholeClock() ||
           !definitionsOf(context, sna.operands[0], Verb::Variable).empty();
  default: return true;
  }
}

/// Follows a time back through names, tabulated functions and stored values.
class FractionSearch {
public:
  explicit FractionSearch(const Context &context) : context(context) {}

  bool reaches(const Expression &time) {
    if (!visited.insert(&time).second)
      return false;
    if (time.kind == Expression::Name)
      return inDefinitions(time, Verb::Equ);
    if (time.isSna(Attribute::FN))
      return inDefinitions(time.operands[0], Verb::Function);
    if (time.isSna(Attribute::V))
      return inDefinitions(time.operands[0], Verb::Fvariable);
    if (time.isSna(Attribute::P) || time.isSna(Attribute::X) || time.isSna(Attribute::MX))
      return !std::exchange(hasSearchedStores, true) &&
             (inStores(context.model.blocks) || inStores(context.model.commands));
    return isFraction(time) ||
           std::ranges::any_of(time.operands, [&](const Expression &e) { return reaches(e); });
  }

private:
  /// The fractions in a continuous function are a curve, and those in an FVARIABLE's product are
  /// factors; neither is a written time.
  bool inDefinitions(const Expression &specifier, Verb verb) {
    return std::ranges::any_of(
        definitionsOf(context, specifier, verb), [&](const Statement *definition) {
          if (verb != Verb::Function)
            return (verb == Verb::Equ || isFraction((*definition)['A'])) &&
                   reaches((*definition)['A']);
          return (*definition)['B'].text[0] != 'C' &&
                 std::ranges::any_of(definition->points,
                                     [&](const ast::Point &point) { return reaches(point.y); });
        });
  }

  bool inStores(const std::vector<Statement> &statements) {
    return std::ranges::any_of(statements, [&](const Statement &s) {
      const bool stores = llvm::is_contained(
          {Verb::Assign, Verb::Savevalue, Verb::Initial, Verb::Msavevalue}, s.verb);
      return stores && !s.isBroken && reaches(s[s.verb == Verb::Msavevalue ? 'D' : 'B']);
    });
  }

  const Context &context;
  std::set<const Expression *> visited;
  bool hasSearchedStores = false;
};

} // namespace

bool isAverage(Attribute attribute) {
  using enum Attribute;
  return llvm::is_contained({CA, CT, FR, FT, QA, QT, QX, SA, SR, ST, TB, TD}, attribute);
}

bool isWhole(const Context &context, const Expression &expression) {
  const auto all = [&] {
    return std::ranges::all_of(expression.operands,
                               [&](const Expression &e) { return isWhole(context, e); });
  };
  switch (expression.kind) {
  case Expression::Number: return expression.isInteger;
  case Expression::Sna: return isWholeSna(context, expression);
  case Expression::Name:
  case Expression::Element: {
    if (const auto variable = context.ampervariables.find(expression.text);
        variable != context.ampervariables.end())
      return variable->second == Verb::Integer;
    const auto values = definitionsOf(context, expression, Verb::Equ);
    return context.policies.numbersByClass &&
           std::ranges::all_of(values, [](const Statement *equ) { return (*equ)['A'].isInteger; });
  }
  case Expression::Call:
    return expression.text == "INT" || expression.text == "LENGTH" ||
           (expression.text == "ABS" && all());
  case Expression::Operation:
    return expression.op < Operator::Add || expression.op == Operator::Not ||
           (expression.op != Operator::Power && all());
  default: return all();
  }
}

bool isText(const Context &context, const Expression &expression) {
  if (expression.kind == Expression::Parenthesised)
    return isText(context, expression.operands[0]);
  const auto variable = context.ampervariables.find(expression.text);
  return expression.kind == Expression::String ||
         (expression.kind == Expression::Call && expression.text == "SUBSTRING") ||
         (variable != context.ampervariables.end() && variable->second == Verb::Char);
}

bool writesFractionalTime(const Context &context) {
  FractionSearch search(context);
  return std::ranges::any_of(context.model.blocks, [&](const Statement &block) {
    if (block.isBroken || (block.verb != Verb::Generate && block.verb != Verb::Advance))
      return false;
    return search.reaches(block['A']) ||
           (!block['B'].isSna(Attribute::FN) && search.reaches(block['B'])) ||
           (block.verb == Verb::Generate && search.reaches(block['C']));
  });
}

Operand truncated(Context &context, Operand number) {
  return number.isRegister() ? context.emit(Op::Math, {Builtin::Int, number})
                             : Operand(std::trunc(number.number()));
}

Operand fitted(Context &context, EntityKind kind, const Expression &specifier, Operand value) {
  if (!context.policies.numbersByClass)
    return value;
  const Operand number = toNumber(context, value);
  return context.cellType(kind, specifier) == CellType::Real ? number : truncated(context, number);
}

} // namespace gpssc::sema
