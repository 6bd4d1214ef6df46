// Calls of the user's C and C++ functions, and the routines through which those reach the model.
#include "gpssc/compiler/sema/BlockLowering.h"
#include "gpssc/compiler/syntax/Scanner.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace gpssc::sema {
namespace {

using foreign::Access;
using foreign::Function;

/// The candidate that takes so many arguments, or null once the fault is reported.
const Function *resolve(Context &context, const Expression &call,
                        std::vector<const Function *> candidates, size_t arguments) {
  const auto narrow = [&](auto wanted) {
    if (std::ranges::any_of(candidates, wanted))
      std::erase_if(candidates, std::not_fn(wanted));
  };
  narrow([&](const Function *function) { return function->parameters.size() == arguments; });
  narrow([](const Function *function) { return function->obstacle.empty(); });
  const Function &function = *candidates.front();
  const auto fail = [&](auto diagnostic, const auto &...words) {
    const Diagnostics::Reported reported =
        context.diagnostics.report(call.location, diagnostic, function.name, words...);
    for (const Function *candidate : candidates)
      reported.note(candidate->location, diag::DefinedHere, candidate->name);
    return nullptr;
  };
  if (!function.obstacle.empty())
    return fail(diag::CannotCross, function.obstacle);
  if (function.parameters.size() != arguments) {
    std::vector<std::string_view> names;
    names.reserve(function.parameters.size());
    for (const Function::Parameter &parameter : function.parameters)
      names.push_back(parameter.name);
    return fail(diag::ArgumentCount,
                describeArguments(names.size(), fmt::to_string(fmt::join(names, ", "))), arguments);
  }
  if (candidates.size() > 1)
    return fail(diag::AmbiguousCall, "several C++ functions with that number of arguments");
  return &function;
}

Operand callEntry(Context &context, const std::string &entry, llvm::ArrayRef<Operand> arguments) {
  llvm::SmallVector<Operand, 8> operands{context.text(entry)};
  llvm::append_range(operands, arguments);
  return context.emit(Op::Foreign, operands);
}

class AccessLowering {
public:
  AccessLowering(Context &context, const Access &access) : context(context), access(access) {
    ir::Code &code = context.frame.code;
    code.parameters = code.locals = (access.takesText() && !access.text) + access.takesNumber();
  }

  Operand lower() {
    switch (access.kind) {
    case Access::Clock: return context.emit(Op::ReadAtomic, {Attribute::AC1});
    case Access::Random:
      return context.emit(Op::RandomFraction,
                          {context.drawSite(&access), toInteger(context, number())});
    case Access::Evaluate:
      if (!access.text)
        context.report(access.location, diag::NotALiteral, "the expression");
      return access.text ? lowerNumber(context, parse(parseExpression)) : 0.0;
    case Access::Parameter: return read(Attribute::P);
    case Access::Savevalue: return read(Attribute::X);
    case Access::SetParameter:
      if (const Expression &name = specifier(Attribute::P))
        context.emit(Op::SetCell, {lowerCell(context, name), number()});
      return 0.0;
    case Access::SetSavevalue:
      if (const Expression &name = specifier(Attribute::X))
        context.emit(Op::SetSavevalue, {lowerEntity(context, EntityKind::Savevalue, name),
                                        fitted(context, EntityKind::Savevalue, name, number())});
      return 0.0;
    }
    return 0.0;
  }

private:
  Operand number() {
    return toNumber(context, context.emit(Op::GetLocal, {context.frame.code.locals - 1}));
  }

  Operand read(Attribute attribute) {
    const Expression &name = specifier(attribute);
    return name ? toNumber(context, lowerAttribute(context, attribute, name)) : 0.0;
  }

  /// Reads the literal as if it stood alone on its line, so that messages point into it.
  const Expression &parse(Expression (*parser)(Scanner &)) {
    const SourceLocation call = access.location;
    const auto &lines = context.sources.files()[call.file].lines;
    const size_t quote = call.line && call.line <= lines.size()
                             ? lines[call.line - 1].find('"' + *access.text + '"', call.column)
                             : std::string::npos;
    const std::string line =
        std::string(quote == std::string::npos ? std::max(call.column - 1, 0) : quote + 1, ' ') +
        *access.text + '\n';
    Scanner scanner(line, call.file, context.diagnostics);
    scanner.position.line = call.line;
    if (context.policies.syntax >= Policies::Syntax::Fields)
      scanner.fields = Scanner::Fields();
    Expression &result = context.synthesised.emplace_back();
    try {
      scanner.skipBlanks();
      Expression parsed = parser(scanner);
      scanner.skipBlanks();
      if (!scanner.atStatementEnd())
        scanner.failExpecting("the end of the text");
      result = std::move(parsed);
    } catch (const SyntaxError &) {
      result = {};
    }
    return result;
  }

  /// What names or numbers the entity. It is omitted after an error.
  const Expression &specifier(Attribute attribute) {
    static const Expression omitted;
    if (!access.text) {
      if (context.policies.numbersByClass)
        context.report(access.location, diag::NotALiteral, "in this dialect, the name");
      Expression &computed = context.synthesised.emplace_back(Expression::Name, access.location);
      context.frame.locals[computed.text = "the name"] = 0;
      return computed;
    }
    // The whole SNA, as in "XL$Total", can give a type.
    const Expression &written = parse(parseOperand);
    if (written.isSna(attribute))
      return written.operands[0];
    if (!written || written.kind == Expression::Name || written.kind == Expression::Number)
      return written;
    context.report(written.location, diag::Expected,
                   fmt::format("the name or number of a {}", info(info(attribute).kind).noun),
                   *access.text);
    return omitted;
  }

  Context &context;
  const Access &access;
};

} // namespace

std::optional<Operand> lowerForeignCall(Context &context, const Expression &call) {
  if (context.foreign.functions.empty())
    return std::nullopt;
  // World's Call procedures name a library, which is of no use here, and then the function.
  const bool isWorlds =
      llvm::is_contained({"CALL", "CALL_INTEGER", "CALL_REAL", "CALL_STRING"}, call.text) &&
      call.operands.size() >= 2 && call.operands[1].kind == Expression::String;
  const std::string &name = isWorlds ? call.operands[1].text : call.text;
  const std::span arguments = std::span(call.operands).subspan(isWorlds ? 2 : 0);
  const bool isOwn =
      !isWorlds && (findSpelling<Builtin>(Builtins, name) || context.isProcedure(name));
  std::vector<const Function *> candidates;
  for (const Function &function : context.foreign.functions)
    if (llvm::StringRef(function.name).equals_insensitive(name) &&
        (!isOwn || function.obstacle.empty()))
      candidates.push_back(&function);
  if (candidates.empty())
    return std::nullopt;
  const Function *function = resolve(context, call, candidates, arguments.size());
  if (!function)
    return 0.0;
  const auto fail = [&](SourceLocation where, auto diagnostic, const auto &...words) {
    context.diagnostics.report(where, diagnostic, function->name, words...)
        .note(function->location, diag::DefinedHere, function->name);
  };
  if (isOwn)
    fail(call.location, diag::AmbiguousCall, "both a C++ function and a procedure");
  if (function->result == foreign::Crossing::Nothing && &call != context.discarded && !isWorlds)
    fail(call.location, diag::NoResult);

  llvm::SmallVector<Operand, 8> values;
  for (const auto [argument, parameter] : llvm::zip_equal(arguments, function->parameters)) {
    if (!parameter.isText() && isText(context, argument))
      fail(argument.location, diag::TextForNumber, parameter.name);
    values.push_back((parameter.isText() ? lowerValue : lowerNumber)(context, argument));
    if (call.text == "CALL_INTEGER" && !parameter.isText())
      values.back() = truncated(context, values.back());
  }
  return callEntry(context, function->entry, values);
}

void lowerAccesses(Context &context) {
  for (const foreign::Hazard &hazard : context.foreign.hazards)
    context.report(hazard.location, diag::NotReproducible, hazard.function, hazard.remedy);
  for (const foreign::Absentee &absentee : context.foreign.absentees)
    context.report(absentee.location, diag::UndefinedSymbol, absentee.name);
  // Names that only C++ mentions are numbered after all the model's own.
  context.statementOrder = std::numeric_limits<double>::max();
  for (const auto [index, access] : llvm::enumerate(context.foreign.accesses)) {
    context.location = access.location;
    context.defer(foreign::accessRoutine(index),
                  [&, &each = access] { return AccessLowering(context, each).lower(); });
  }
}

void startForeignProgram(Context &context) {
  if (context.foreign.bitcode.empty())
    return;
  const Located located(context, {});
  callEntry(context, std::string(foreign::StartEntry), {});
}

void BlockLowering::lowerHelp() {
  if (const Expression &name = operand('A');
      name.kind == Expression::Sna && !name.text.empty() && isDigit(name.text.back()))
    return context.report(name.location, diag::SnaCalled, name.text, nameInPlaceOf(name.text));
  if (operand('A').kind != Expression::Name)
    return reject('A', "the name of a C or C++ function");
  Expression &call = context.synthesised.emplace_back(operand('A'));
  call.kind = Expression::Call;
  call.operands.assign(statement.operands.begin() + 1, statement.operands.end());
  while (!call.operands.empty() && !call.operands.back())
    call.operands.pop_back();
  enter();
  lowerForEffect(context, call);
}

} // namespace gpssc::sema
