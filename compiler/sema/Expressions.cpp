// Expressions. Operands are evaluated left to right, and no operator skips one.
#include "gpssc/compiler/sema/Lowering.h"
#include "gpssc/runtime/common/Spelling.h"

namespace gpssc::sema {
namespace {

using ast::Operator;

const Expression &withoutParentheses(const Expression &expression) {
  const Expression *inner = &expression;
  while (inner->kind == Expression::Parenthesised)
    inner = &inner->operands[0];
  return *inner;
}

/// Whether this is a global name that the model's text never gives a value.
bool isValueless(Context &context, const Expression &expression) {
  if (expression.kind != Expression::Name || context.isLocal(expression.text) ||
      expression.isWord("UNSPECIFIED"))
    return false;
  const Symbol &symbol = context.symbol(expression.text);
  return !symbol.block && !symbol.isAssigned && !expression.text.starts_with('&') &&
         !(context.policies.numbersByClass && context.numbering.valueOf(expression.text));
}

Operand lowerName(Context &context, const Expression &name) {
  if (context.isLocal(name.text))
    return context.emit(Op::GetLocal, {context.frame.locals[name.text]});
  if (name.isWord("UNSPECIFIED"))
    return context.emit(Op::Unspecified);
  const Symbol &symbol = context.symbol(name.text);
  if (symbol.block)
    return static_cast<double>(symbol.block);
  if (name.text.starts_with('&'))
    checkDeclared(context, name);
  if (const auto number = context.numbering.valueOf(name.text);
      number && context.policies.numbersByClass && !symbol.isAssigned)
    return static_cast<double>(*number);
  return context.emit(symbol.isAssigned ? Op::NameValue : Op::NameEither, {symbol.id});
}

std::optional<Relation> relationOf(Operator op) {
  switch (op) {
  case Operator::Equal: return Relation::E;
  case Operator::NotEqual: return Relation::NE;
  case Operator::Less: return Relation::L;
  case Operator::LessOrEqual: return Relation::LE;
  case Operator::Greater: return Relation::G;
  case Operator::GreaterOrEqual: return Relation::GE;
  default: return std::nullopt;
  }
}

std::optional<Op> arithmeticOf(Operator op) {
  switch (op) {
  case Operator::Add: return Op::Add;
  case Operator::Subtract: return Op::Subtract;
  case Operator::Multiply: return Op::Multiply;
  case Operator::Divide: return Op::Divide;
  case Operator::Quotient: return Op::Quotient;
  case Operator::Remainder: return Op::Remainder;
  case Operator::Power: return Op::Power;
  case Operator::Negate: return Op::Negate;
  default: return std::nullopt;
  }
}

Operand lowerOperation(Context &context, const Expression &operation) {
  const std::optional<Op> op = arithmeticOf(operation.op);
  if (!op)
    return context.emit(Op::FromTruth, {lowerTruth(context, operation)});
  llvm::SmallVector<Operand, 2> operands;
  for (const Expression &operand : operation.operands)
    operands.push_back(lowerNumber(context, operand));
  if (*op != Op::Divide && *op != Op::Remainder)
    return context.emit(*op, operands);
  // Where values are typed, a zero divisor gives 0 and integers divide to an integer.
  const bool isTyped = context.policies.numbersByClass;
  if (*op == Op::Remainder)
    return context.emit(isTyped ? Op::RemainderOrZero : *op, operands);
  const Operand quotient = context.emit(isTyped ? Op::DivideOrZero : *op, operands);
  const bool isWholeQuotient =
      context.frame.arithmetic == Frame::Whole ||
      (isTyped && context.frame.arithmetic == Frame::ByType && isWhole(context, operation));
  return isWholeQuotient ? truncated(context, quotient) : quotient;
}

Operand lowerSna(Context &context, const Expression &sna) {
  if (needsTransaction(sna.attribute) && !context.frame.hasTransaction)
    context.report(sna.location, diag::NoTransaction, info(sna.attribute).spelling);
  if (info(sna.attribute).isAtomic)
    return context.emit(Op::ReadAtomic, {sna.attribute});
  if (sna.attribute != Attribute::MX) {
    const Operand value = lowerAttribute(context, sna.attribute, sna.operands[0]);
    return context.hasWholeClock() && isAverage(sna.attribute) ? truncated(context, value) : value;
  }
  const auto [matrix, offset] = lowerElement(context, sna);
  return context.emit(Op::GetElement, {matrix, offset});
}

bool checkArity(Context &context, const Expression &call, size_t arity, std::string_view names) {
  if (call.operands.size() == arity)
    return true;
  const Diagnostics::Reported reported =
      context.diagnostics.report(call.location, diag::ArgumentCount, call.text,
                                 describeArguments(arity, names), call.operands.size());
  if (findSpelling<Builtin>(Builtins, call.text) == Builtin::Exponential)
    reported.note({}, diag::ExponentialMean);
  return false;
}

Operand lowerBuiltin(Context &context, const Expression &call, Builtin builtin) {
  const BuiltinInfo &about = info(builtin);
  if (!checkArity(context, call, about.arity(), about.parameters))
    return 0.0;
  if (about.family == BuiltinInfo::Math)
    return context.emit(Op::Math, {builtin, lowerNumber(context, call.operands[0])});

  llvm::SmallVector<Operand, 8> operands{builtin};
  const bool isDistribution = about.family == BuiltinInfo::Distribution;
  if (isDistribution) {
    const Expression &stream = call.operands[0];
    if (stream.kind == Expression::Number && stream.number < 1)
      context.report(stream.location, diag::NotPositive, "a stream's number");
    operands.append({context.drawSite(&call), lowerInteger(context, stream)});
  }
  for (const Expression &argument : std::span(call.operands).subspan(isDistribution))
    operands.push_back((isDistribution ? lowerNumber : lowerValue)(context, argument));
  if (builtin == Builtin::QueryXNParameter)
    context.computedKinds.insert(EntityKind::Parameter);
  const Op op = isDistribution ? Op::Sample : Op::Library;
  operands.resize(info(op).operands.size(), 0.0);
  return context.emit(op, operands);
}

Operand lowerPolyCatenate(Context &context, const Expression &call) {
  Operand text = context.emit(Op::Text, {context.text("")});
  for (const Expression &part : call.operands)
    text = context.emit(Op::Library, {Builtin::Catenate, text, lowerValue(context, part), 0.0});
  return text;
}

void reportUnknownProcedure(Context &context, const Expression &call) {
  if (call.text == "CALL" || call.text.starts_with("CALL_")) {
    context.report(call.location, diag::ExternalCall, call.text,
                   call.operands.size() > 1 && call.operands[1].kind == Expression::String
                       ? call.operands[1].text
                       : "the function, and write its name as a literal");
    return;
  }
  if (call.text == "RVEXPO" || call.text == "RVNORM" || call.text == "RVTRI") {
    context.report(call.location, diag::OtherDialect, call.text);
    return;
  }
  if (call.text == "RSM_FITSURFACETODATA" || call.text == "ASIN" || call.text == "ACOS") {
    context.report(call.location, diag::UnsupportedProcedure, call.text);
    return;
  }
  std::vector<std::string_view> known{"PolyCatenate"};
  for (const BuiltinInfo &builtin : Builtins)
    known.push_back(builtin.spelling);
  for (const ast::Procedure &procedure : context.model.procedures)
    known.push_back(procedure.name.text);
  for (const foreign::Function &function : context.foreign.functions)
    known.push_back(function.name);
  std::string hint = suggestion(call.text, known);
  if (hint.empty())
    hint = "; define it with PROCEDURE, or in a C or C++ file that is given after the model";
  context.report(call.location, diag::UnknownProcedure, call.text, hint);
}

/// Leaves the noting of names with no value to its callers.
Operand lowerAny(Context &context, const Expression &expression) {
  const Located located(context, expression.location);
  if (const auto literal = context.literals.find(&expression); literal != context.literals.end()) {
    const auto &[target, value] = literal->second;
    return context.emit(Op::Literal, {context.setting(SettingInfo::Operand, target), value});
  }
  switch (expression.kind) {
  case Expression::Omitted: return 0.0;
  case Expression::Number: return expression.number;
  case Expression::String: return context.emit(Op::Text, {context.text(expression.text)});
  case Expression::Name: return lowerName(context, expression);
  case Expression::Sna: return lowerSna(context, expression);
  case Expression::Call: return lowerCall(context, expression);
  case Expression::Operation: return lowerOperation(context, expression);
  case Expression::Parenthesised: return lowerAny(context, expression.operands[0]);
  case Expression::Element: break;
  }
  const auto [matrix, offset] = lowerElement(context, expression);
  return context.emit(Op::GetElement, {matrix, offset});
}

} // namespace

std::string describeArguments(size_t count, std::string_view names) {
  return fmt::format("{} argument{}{}", count, count == 1 ? "" : "s",
                     names.empty() ? "" : fmt::format(" ({})", names));
}

void lowerForEffect(Context &context, const Expression &expression) {
  context.discarded = &withoutParentheses(expression);
  lowerValue(context, expression);
}

Operand toNumber(Context &context, Operand value) {
  const bool isNumber = !value.isRegister() || context.frame.types[value.as()] == ir::Type::Number;
  return isNumber ? value : context.emit(Op::ToNumber, {value});
}

Operand toInteger(Context &context, Operand number) {
  return number.isRegister() ? context.emit(Op::ToInteger, {number}) : truncate(number.number());
}

Operand lowerValue(Context &context, const Expression &expression) {
  if (const Expression &inner = withoutParentheses(expression); isValueless(context, inner)) {
    // Where the compiler numbers names, this one has no number to stand for.
    if (context.policies.numbersByClass)
      return lowerNumber(context, expression);
    context.storedNames.insert(context.symbol(inner.text).id);
  }
  return lowerAny(context, expression);
}

Operand lowerNumber(Context &context, const Expression &expression) {
  const Expression &inner = withoutParentheses(expression);
  const Located located(context, inner ? inner.location : context.location);
  if (!isValueless(context, inner)) {
    const Operand number = toNumber(context, lowerAny(context, inner));
    // GPSS/PC truncates a function's value wherever it is not a modifier.
    const bool truncates =
        context.frame.arithmetic == Frame::Whole ||
        (context.policies.clock == Policies::Clock::Whole && inner.isSna(Attribute::FN));
    return truncates ? truncated(context, number) : number;
  }
  context.valuelessNames.push_back(&inner);
  return toNumber(context, context.emit(Op::NameValue, {context.symbol(inner.text).id}));
}

Operand lowerComparand(Context &context, const Expression &expression) {
  if (const Expression &inner = withoutParentheses(expression); isValueless(context, inner))
    context.comparedNames.push_back(&inner);
  return toNumber(context, lowerAny(context, expression));
}

Operand lowerInteger(Context &context, const Expression &expression) {
  return toInteger(context, lowerNumber(context, expression));
}

Operand lowerTruth(Context &context, const Expression &expression) {
  const Expression &inner = withoutParentheses(expression);
  if (inner.kind != Expression::Operation || arithmeticOf(inner.op))
    return context.emit(Op::Compare, {Relation::NE, lowerNumber(context, inner), 0.0});
  if (inner.op == Operator::Not)
    return context.emit(Op::Compare, {Relation::E, lowerNumber(context, inner.operands[0]), 0.0});
  if (const std::optional<Relation> relation = relationOf(inner.op))
    return lowerComparison(context, *relation, inner.operands[0], inner.operands[1]);
  return context.emit(
      inner.op == Operator::And ? Op::And : Op::Or,
      {lowerTruth(context, inner.operands[0]), lowerTruth(context, inner.operands[1])});
}

/// World compares even strings as numbers. Where values are typed, text is compared as text.
Operand lowerComparison(Context &context, Relation relation, const Expression &left,
                        const Expression &right) {
  if (!context.policies.numbersByClass || !isText(context, left) || !isText(context, right))
    return context.emit(Op::Compare,
                        {relation, lowerComparand(context, left), lowerComparand(context, right)});
  const Operand order =
      context.emit(Op::Library, {Builtin::StringCompare, lowerValue(context, left),
                                 lowerValue(context, right), 0.0});
  return context.emit(Op::Compare, {relation, toNumber(context, order), 0.0});
}

Operand lowerCall(Context &context, const Expression &call, bool conducts) {
  if (const std::optional<Operand> result = lowerForeignCall(context, call))
    return *result;
  if (call.text == "FRN" && context.policies.numbersByClass && call.operands.size() == 1)
    return context.emit(Op::RandomFraction,
                        {context.drawSite(&call), lowerInteger(context, call.operands[0])});
  if (call.text == "POLYCATENATE")
    return lowerPolyCatenate(context, call);
  // World's generated experiments call Effects by this name.
  const std::string_view name = call.text == "SE_EFFECTS" ? "EFFECTS" : std::string_view(call.text);
  if (const std::optional<Builtin> builtin = findSpelling<Builtin>(Builtins, name))
    return lowerBuiltin(context, call, *builtin);

  const Symbol &callee = context.symbol(call.text);
  if (!callee.procedure) {
    reportUnknownProcedure(context, call);
    return 0.0;
  }
  if (callee.procedure->isExperiment && !conducts)
    context.report(call.location, diag::ExperimentCalled, call.text);
  if (!callee.procedure->isBroken)
    checkArity(context, call, callee.procedure->parameters.size(), "");
  llvm::SmallVector<Operand, 8> operands{callee.routine};
  for (const Expression &argument : call.operands)
    operands.push_back(lowerValue(context, argument));
  return context.emit(Op::Call, operands);
}

Operand lowerMatrixOffset(Context &context, Operand matrix, std::span<const Expression> indices,
                          bool needsAllIndices) {
  if (indices.empty() || indices.size() > MaxMatrixRank)
    context.report(context.location, diag::TooManyIndices, MaxMatrixRank);
  llvm::SmallVector<Operand, 8> operands{matrix, needsAllIndices ? indices.size() : 0};
  for (const Expression &index : indices)
    operands.push_back(lowerInteger(context, index));
  operands.resize(2 + MaxMatrixRank, 1);
  return context.emit(Op::MatrixIndex, operands);
}

std::pair<Operand, Operand> lowerElement(Context &context, const Expression &element) {
  const Located located(context, element.location);
  const bool isSna = element.kind == Expression::Sna;
  Expression name{Expression::Name, element.location};
  name.text = element.text;
  if (element.text.starts_with('&')) {
    checkDeclared(context, element);
    name.cellType = CellType::Byte;
  }
  const Operand matrix =
      context.frame.temporaryMatrices.contains(element.text)
          ? context.emit(Op::TemporaryMatrix, {context.symbol(element.text).id})
          : lowerEntity(context, EntityKind::Matrix, isSna ? element.operands[0] : name);
  return {matrix,
          lowerMatrixOffset(context, matrix, std::span(element.operands).subspan(isSna), !isSna)};
}

} // namespace gpssc::sema
