// The points of a FUNCTION.
#include "gpssc/compiler/sema/Lowering.h"

#include <cmath>

namespace gpssc::sema {
namespace {

/// Tables that are copied from books often end at .999 or so.
constexpr double NearlyCertain = 0.99;

/// What is wrong with the x of point `index`, or nothing.
std::string_view faultInX(const FunctionInfo &function, const Expression &x, size_t index) {
  if (function.shape == FunctionInfo::List)
    return !x || (x.kind == Expression::Number && x.number == static_cast<double>(index + 1))
               ? ""
               : "in a list function, the x values must run 1, 2, 3 and so on";
  if (x.kind != Expression::Number)
    return "a point's x must be a number";
  if (index && x.number < function.points.back().x)
    return "the x values must not decrease";
  if (function.isRandom && (x.number < 0 || x.number > 1))
    return "in a function of RN, each x is a cumulative probability from 0 to 1";
  if (function.isRandom && function.shape == FunctionInfo::Continuous && !index && x.number != 0)
    return "a continuous function of RN must start at x = 0";
  return "";
}

/// The running sums, if the x values are each point's own probability.
std::string runningSums(std::span<const ast::Point> points) {
  constexpr double Tolerance = 1e-9;
  std::string sums;
  double sum = 0;
  for (const ast::Point &point : points)
    sums += fmt::format("{}{:.9g}", sums.empty() ? "" : ", ", sum += point.x.number);
  return std::abs(sum - 1) < Tolerance && points.back().x.number < NearlyCertain ? sums : "";
}

} // namespace

int64_t lowerFunctionTable(Context &context, const ast::Statement &statement) {
  const char type = statement['B'].text[0];
  FunctionInfo function;
  if (type != 'D' && type != 'E')
    function.shape = type == 'C' ? FunctionInfo::Continuous : FunctionInfo::List;
  function.isRandom = isRandomArgument(statement['A']);
  if (function.isRandom && function.shape == FunctionInfo::List)
    context.report(statement['A'].location, diag::BadFunction,
                   "a list function cannot take RN as its argument; use type D or E");

  if (const std::string sums = runningSums(statement.points);
      !sums.empty() && function.isRandom && function.shape == FunctionInfo::Discrete) {
    context.report(statement.points.front().x.location, diag::NotCumulative, sums);
    return 0;
  }

  for (const auto &[x, y] : statement.points) {
    if (const auto fault = faultInX(function, x, function.points.size()); !fault.empty())
      context.report(x ? x.location : y.location, diag::BadFunction, fault);
    const bool isNumber = y.kind == Expression::Number;
    if (type == 'C' && !isNumber)
      context.report(y.location, diag::BadFunction, "in a continuous function, y must be a number");
    function.points.push_back(
        {x.number, y.number, isNumber ? Deferred() : deferWith(context, y, lowerValue)});
  }
  if (function.isRandom && function.shape == FunctionInfo::Discrete &&
      function.points.back().x < NearlyCertain)
    context.report(
        statement.points.back().y.location, diag::BadFunction,
        "the x values of a function of RN are cumulative probabilities, so the last must be 1");
  context.module.info.functions.push_back(std::move(function));
  return std::ssize(context.module.info.functions) - 1;
}

} // namespace gpssc::sema
