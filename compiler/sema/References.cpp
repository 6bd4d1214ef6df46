// Operands that stand for an entity, a parameter or a block.
#include "gpssc/compiler/sema/Lowering.h"
#include "gpssc/compiler/syntax/Scanner.h"

#include <charconv>

namespace gpssc::sema {
namespace {

bool isGlobalName(const Context &context, const Expression &expression) {
  return expression.kind == Expression::Name && !context.isLocal(expression.text) &&
         // An ampervariable has a value, unless it names an array and so has a type.
         (!expression.text.starts_with('&') || expression.cellType);
}

std::string_view exampleDefinition(EntityKind kind) {
  switch (kind) {
  case EntityKind::Storage: return "STORAGE 3";
  case EntityKind::Table: return "TABLE M1,10,5,20";
  case EntityKind::Matrix: return "MATRIX ,2,3";
  case EntityKind::Function: return "FUNCTION RN1,D2 with the points .4,1/1,2 on the next line";
  case EntityKind::Boolean: return "BVARIABLE (Q1'G'5)";
  default: return "VARIABLE Q1+Q2";
  }
}

/// Reports an entity that no command can have defined.
void checkDefined(Context &context, EntityKind kind, const Expression &specifier) {
  const bool mayBeNumbered = context.numberedKinds.contains(kind);
  if (context.givesCommands)
    return;
  const EntityKindInfo &about = info(kind);
  if (specifier.kind == Expression::Number && !mayBeNumbered &&
      !(context.policies.numbersByClass && kind == EntityKind::Storage) &&
      specifier.number < FirstNameNumber)
    context.report(specifier.location, diag::UndefinedEntity, about.noun, specifier.number,
                   about.definedBy, ", and an EQU before that to give its label this number");
  if (!isGlobalName(context, specifier))
    return;
  const Symbol &symbol = context.symbol(specifier.text);
  if (symbol.defines.contains(kind) ||
      ((symbol.isAssigned || (symbol.block && !context.policies.numbersByClass)) && mayBeNumbered))
    return;
  std::string hint =
      context.suggest(specifier.text, [&](const Symbol &s) { return s.defines.contains(kind); });
  if (context.policies.numbersByClass && kind == EntityKind::Storage)
    return context.report(specifier.location, diag::UnlimitedStorage, specifier.text, hint);
  if (!symbol.defines.empty())
    hint = fmt::format("; {} is a {}", specifier.text, info(*symbol.defines.begin()).noun);
  if (hint.empty())
    hint = fmt::format(", as in {} {}", specifier.text, exampleDefinition(kind));
  context.report(specifier.location, diag::UndefinedEntity, about.noun, specifier.text,
                 about.definedBy, hint);
}

/// Q1, S2 and M1 look like names. An SNA that holds what the model stored is likely to be meant.
void checkNotMeantAsName(Context &context, EntityKind kind, const Expression &specifier) {
  using enum Attribute;
  const std::string &word = specifier.text;
  if (specifier.kind != Expression::Sna || word.empty() || !isDigit(word.back()) ||
      llvm::is_contained({P, X, MX, V, BV, FN, RN, XN1}, specifier.attribute) ||
      kind == EntityKind::Function)
    return;
  const bool isResource = llvm::is_contained(
      {EntityKind::Facility, EntityKind::Queue, EntityKind::Storage, EntityKind::UserChain}, kind);
  if (isResource || llvm::is_contained({F, Q, R, S}, specifier.attribute))
    context.report(specifier.location, diag::SnaAsEntity, word, info(kind).noun,
                   nameInPlaceOf(word));
}

Operand lookUp(Context &context, Op op, EntityKind kind, const Expression &specifier) {
  const Located located(context, specifier.location);
  // The label that is spelt like this SNA has been refused, and that says all.
  if (specifier.kind == Expression::Sna && context.diagnostics.hasErrors() &&
      context.symbol(specifier.text).defines.contains(kind))
    return context.emit(op, {kind, int64_t{1}, NameId::None});
  NameId name{};
  if (isGlobalName(context, specifier))
    name = context.symbol(specifier.text).id;
  const Operand number = kind == EntityKind::Location
                             ? lowerDestination(context, specifier, /*bound=*/true)
                             : lowerEntityNumber(context, kind, specifier);
  const bool isNumbered = context.policies.numbersByClass && !number.isRegister();
  if (name != NameId::None) {
    context.mentions.insert({kind, name, isNumbered ? number.as() : 0});
    if (context.symbol(specifier.text).isAssigned && !isNumbered)
      context.computedKinds.insert(kind);
  } else if (specifier.kind == Expression::Number) {
    if (specifier.number < 1)
      context.report(specifier.location, diag::NotPositive,
                     fmt::format("the number of a {}", info(kind).noun));
    context.mentions.insert({kind, {}, number.as()});
  } else {
    context.computedKinds.insert(kind);
    checkNotMeantAsName(context, kind, specifier);
  }
  return context.emit(op, {kind, number, name});
}

/// Takes a literal, a label, or a sum of those such as *+2.
std::optional<double> blockArithmetic(Context &context, const Expression &term) {
  if (term.kind == Expression::Number)
    return term.number;
  if (isGlobalName(context, term) && context.symbol(term.text).block)
    return context.symbol(term.text).block;
  // M1 and Q1 are favourite labels, and make no sense as a destination's SNA.
  if (term.kind == Expression::Sna && isDigit(term.text.empty() ? ' ' : term.text.back()) &&
      context.numbering.valueOf(term.text) && context.symbol(term.text).block)
    return context.symbol(term.text).block;
  const bool adds = term.op == ast::Operator::Add;
  if (term.kind != Expression::Operation || (!adds && term.op != ast::Operator::Subtract))
    return std::nullopt;
  const auto left = blockArithmetic(context, term.operands[0]),
             right = blockArithmetic(context, term.operands[1]);
  return left && right ? std::optional(adds ? *left + *right : *left - *right) : std::nullopt;
}

/// The block that an operand stands for, if that is known before the run.
std::optional<int64_t> constantBlock(Context &context, const Expression &destination) {
  const std::optional<double> number = blockArithmetic(context, destination);
  if (!number)
    return std::nullopt;
  const int64_t block = truncate(*number), count = context.module.info.blockCount();
  if (block < 1 || block > count)
    context.report(destination.location, diag::BlockOutOfRange, *number, count);
  return std::clamp<int64_t>(block, 1, std::max<int64_t>(count, 1));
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

Operand lowerEntityNumber(Context &context, EntityKind kind, const Expression &specifier) {
  if (!context.policies.numbersByClass || kind == EntityKind::Location)
    return lowerIdentifier(context, specifier);
  const CellType type = context.cellType(kind, specifier);
  Operand number;
  if (isGlobalName(context, specifier))
    number = context.numbering.use({kind, type}, specifier.text,
                                   {context.statementOrder, specifier.location});
  else if (number = lowerIdentifier(context, specifier); specifier.kind == Expression::Number)
    context.numbering.reserve({kind, type}, number.as());
  if (!hasCellTypes(kind))
    return number;
  return number.isRegister() ? context.emit(Op::WithCellType, {number, type})
                             : withCellType(number.as(), type);
}

Operand lowerEntity(Context &context, EntityKind kind, const Expression &specifier) {
  if (!needsDefinition(kind))
    return lookUp(context, Op::Make, kind, specifier);
  checkDefined(context, kind, specifier);
  const bool isUnlimited = context.policies.numbersByClass && kind == EntityKind::Storage;
  return lookUp(context, isUnlimited ? Op::Make : Op::Find, kind, specifier);
}

Operand lowerDefinedEntity(Context &context, EntityKind kind, const ast::Word &label,
                           std::optional<CellType> type) {
  Expression name{isDigit(label.text[0]) ? Expression::Number : Expression::Name, label.location};
  name.text = label.text;
  name.cellType = type;
  std::from_chars(label.text.data(), label.text.data() + label.text.size(), name.number);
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
                        {context.drawSite(&specifier), lowerInteger(context, specifier)});
  }
  if (attribute == Attribute::P || attribute == Attribute::MP) {
    // Many blocks store into parameters, so a typed one is fitted as it is read.
    const Operand value = fitted(context, EntityKind::Parameter, specifier,
                                 context.emit(Op::GetCell, {lowerCell(context, specifier)}));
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
    return context.emit(Op::FunctionValue, {entity, context.drawSite(&specifier)});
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
