// Operands that stand for an entity, a parameter or a block.
#include "gpssc/compiler/sema/Lowering.h"

namespace gpssc::sema {
namespace {

bool isGlobalName(const Context &context, const Expression &expression) {
  return expression.kind == Expression::Name && !context.isLocal(expression.text);
}

/// Reports an entity that no command can have defined.
void checkDefined(Context &context, EntityKind kind, const Expression &specifier) {
  const bool mayBeNumbered = context.numberedKinds.contains(kind);
  if (context.givesCommands)
    return;
  const EntityKindInfo &about = info(kind);
  if (specifier.kind == Expression::Number && !mayBeNumbered && specifier.number < FirstNameNumber)
    context.report(specifier.location, diag::UndefinedEntity, about.noun, specifier.number,
                   about.definedBy, ", and an EQU before that to give its label this number");
  if (!isGlobalName(context, specifier))
    return;
  const Symbol &symbol = context.symbol(specifier.text);
  if (symbol.defines.contains(kind) || ((symbol.isAssigned || symbol.block) && mayBeNumbered))
    return;
  std::string hint =
      context.suggest(specifier.text, [&](const Symbol &s) { return s.defines.contains(kind); });
  if (!symbol.defines.empty())
    hint = fmt::format("; {} is a {}", specifier.text, info(*symbol.defines.begin()).noun);
  context.report(specifier.location, diag::UndefinedEntity, about.noun, specifier.text,
                 about.definedBy, hint);
}

Operand lookUp(Context &context, Op op, EntityKind kind, const Expression &specifier) {
  const Located located(context, specifier.location);
  NameId name{};
  if (isGlobalName(context, specifier)) {
    name = context.symbol(specifier.text).id;
    context.mentions.insert({kind, name});
    if (context.symbol(specifier.text).isAssigned)
      context.computedKinds.insert(kind);
  } else if (specifier.kind == Expression::Number) {
    if (specifier.number < 1)
      context.report(specifier.location, diag::NotPositive,
                     fmt::format("the number of a {}", info(kind).noun));
    context.mentions.insert({kind, {}, truncate(specifier.number)});
  } else {
    context.computedKinds.insert(kind);
    using enum Attribute;
    if (specifier.kind == Expression::Sna &&
        llvm::is_contained({F, Q, R, S}, specifier.attribute) &&
        specifier.operands[0].kind == Expression::Number && kind != EntityKind::Function)
      context.report(specifier.location, diag::SnaAsEntity, info(specifier.attribute).spelling,
                     specifier.operands[0].number, info(kind).noun);
  }
  const Operand number = kind == EntityKind::Location
                             ? lowerDestination(context, specifier, /*bound=*/true)
                             : lowerIdentifier(context, specifier);
  return context.emit(op, {kind, number, name});
}

/// The block that a literal or a label stands for, if it is one of those.
std::optional<int64_t> constantBlock(Context &context, const Expression &destination) {
  if (destination.kind == Expression::Number) {
    const int64_t block = truncate(destination.number), count = context.module.info.blockCount();
    if (block < 1 || block > count)
      context.report(destination.location, diag::BlockOutOfRange, destination.number, count);
    return std::clamp<int64_t>(block, 1, std::max<int64_t>(count, 1));
  }
  if (isGlobalName(context, destination) && context.symbol(destination.text).block)
    return context.symbol(destination.text).block;
  return std::nullopt;
}

std::string routineName(const Expression &expression) {
  return fmt::format("line{}", expression.location.line);
}

std::optional<Deferred> positiveConstant(const Expression &expression) {
  if (!expression)
    return Deferred();
  if (expression.kind == Expression::Number && expression.isInteger && expression.number >= 1 &&
      expression.number < 0x1p53)
    return Deferred{truncate(expression.number)};
  return std::nullopt;
}

} // namespace

Operand lowerIdentifier(Context &context, const Expression &specifier) {
  if (!isGlobalName(context, specifier))
    return toInteger(context, toNumber(context, lowerValue(context, specifier)));
  const Symbol &symbol = context.symbol(specifier.text);
  return symbol.block ? Operand(symbol.block) : context.emit(Op::NameNumber, {symbol.id});
}

Operand lowerEntity(Context &context, EntityKind kind, const Expression &specifier) {
  if (!needsDefinition(kind))
    return lookUp(context, Op::Make, kind, specifier);
  checkDefined(context, kind, specifier);
  return lookUp(context, Op::Find, kind, specifier);
}

Operand lowerDefinedEntity(Context &context, EntityKind kind, const ast::Word &label) {
  Expression name{Expression::Name, label.location};
  name.text = label.text;
  return lookUp(context, Op::Make, kind, name);
}

Operand lowerCell(Context &context, const Expression &parameter) {
  return context.emit(Op::Cell, {lowerEntity(context, EntityKind::Parameter, parameter)});
}

Operand lowerAttribute(Context &context, Attribute attribute, const Expression &specifier) {
  if (attribute == Attribute::RN) {
    if (specifier.kind == Expression::Number && specifier.number < 1)
      context.report(specifier.location, diag::NotPositive, "a stream's number");
    return context.emit(Op::RandomDigits,
                        {context.drawSite(specifier.location), lowerInteger(context, specifier)});
  }
  if (attribute == Attribute::P || attribute == Attribute::MP) {
    const Operand value = context.emit(Op::GetCell, {lowerCell(context, specifier)});
    if (attribute == Attribute::P)
      return value;
    const Operand mark = toNumber(context, value);
    return context.emit(Op::Subtract, {context.emit(Op::ReadAtomic, {Attribute::AC1}), mark});
  }
  const Operand entity = lowerEntity(context, info(attribute).kind, specifier);
  switch (attribute) {
  case Attribute::X: return context.emit(Op::GetSavevalue, {entity});
  case Attribute::V:
  case Attribute::BV: return context.emit(Op::VariableValue, {entity});
  case Attribute::FN:
    return context.emit(Op::FunctionValue, {entity, context.drawSite(specifier.location)});
  default: return context.emit(Op::Read, {attribute, entity});
  }
}

Operand lowerDestination(Context &context, const Expression &destination, bool bound) {
  if (const std::optional<int64_t> block = constantBlock(context, destination))
    return *block;
  if (isGlobalName(context, destination) && !context.symbol(destination.text).isAssigned) {
    const std::string hint =
        context.suggest(destination.text, [](const Symbol &s) { return s.block != 0; });
    if (bound && !context.givesCommands)
      context.report(destination.location, diag::UndefinedLabel, destination.text, hint);
    else
      context.report(destination.location, diag::UndefinedExit, destination.text, hint);
  }
  const Located located(context, destination.location);
  return context.emit(Op::Destination, {lowerIdentifier(context, destination)});
}

Deferred deferDestination(Context &context, const Expression &destination, bool bound) {
  if (!destination)
    return {};
  if (const std::optional<int64_t> block = constantBlock(context, destination))
    return {*block};
  return context.defer(routineName(destination), [&] {
    return context.emit(Op::FromInteger, {lowerDestination(context, destination, bound)});
  });
}

Deferred deferWith(Context &context, const Expression &expression,
                   Operand (*lower)(Context &, const Expression &)) {
  if (const std::optional<Deferred> constant = positiveConstant(expression))
    return *constant;
  return context.defer(routineName(expression), [&] { return lower(context, expression); });
}

Deferred deferCell(Context &context, const Expression &parameter) {
  if (!parameter)
    return {};
  return context.defer(routineName(parameter), [&] {
    return context.emit(Op::FromInteger, {lowerCell(context, parameter)});
  });
}

} // namespace gpssc::sema
