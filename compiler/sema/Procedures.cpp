// PLUS procedures and experiments. Each becomes a routine.
#include "gpssc/compiler/sema/Lowering.h"

namespace gpssc::sema {
namespace {

using ast::PlusStatement;

class ProcedureLowering {
public:
  ProcedureLowering(Context &context, const ast::Procedure &procedure)
      : context(context), frame(context.frame) {
    for (const ast::Word &parameter : procedure.parameters)
      declare(parameter.text, parameter.location);
    frame.code.parameters = frame.code.locals;
    findLabelsAndMatrices(procedure.body);
    context.emit(Op::BeginCall);
    lower(procedure.body);
    if (!context.hasEnded())
      leave(0.0);
  }

private:
  void declare(const std::string &name, SourceLocation location) {
    // World lists local names in the report too.
    context.symbol(name);
    const auto [local, isNew] = frame.locals.try_emplace(name, frame.code.locals);
    if (isNew)
      ++frame.code.locals;
    else if (!frame.code.parameters || local->second < frame.code.parameters)
      context.report(location, diag::DuplicateLocal, name);
  }

  void findLabelsAndMatrices(const PlusStatement &statement) {
    if (statement.kind == PlusStatement::Labelled) {
      const Expression &label = statement.expressions[0];
      if (!labels.try_emplace(label.text, context.newLabel()).second)
        context.report(label.location, diag::DuplicateLocal, label.text);
    }
    hasMatrices |= statement.kind == PlusStatement::Temporary &&
                   statement.expressions[0].kind == Expression::Element;
    for (const PlusStatement &inner : statement.body)
      findLabelsAndMatrices(inner);
  }

  void leave(Operand result) {
    context.emit(Op::EndCall, {hasMatrices});
    context.emit(Op::Return, {result});
  }

  void temporary(const Expression &declared) {
    if (declared.kind == Expression::Name) {
      declare(declared.text, declared.location);
      return;
    }
    frame.temporaryMatrices.insert(declared.text);
    const Operand matrix = context.emit(Op::TemporaryMatrix, {context.symbol(declared.text).id});
    lowerMatrixDefinition(context, matrix, declared.operands);
    context.emit(Op::FillMatrix, {matrix, context.emit(Op::Unspecified)});
  }

  void assign(const Expression &target, const Expression &source) {
    const Operand value = lowerValue(context, source);
    if (target.kind == Expression::Element) {
      const auto [matrix, offset] = lowerElement(context, target);
      context.emit(Op::SetElement, {matrix, offset, value});
    } else if (context.isLocal(target.text)) {
      context.emit(Op::SetLocal, {frame.locals[target.text], value});
    } else {
      context.emit(Op::NameSet, {context.symbol(target.text).id, value});
    }
  }

  void repeatAt(ir::Label label) {
    context.emit(Op::Progress);
    context.emit(Op::Jump, {label});
  }

  void lower(const PlusStatement &statement) {
    const Located located(context, statement.location);
    const auto &[kind, location, expressions, body] = statement;
    switch (kind) {
    case PlusStatement::Compound:
      for (const PlusStatement &inner : body)
        lower(inner);
      break;
    case PlusStatement::If:
      context.branch(
          lowerTruth(context, expressions[0]), [&] { lower(statement.body[0]); },
          [&] {
            if (statement.body.size() > 1)
              lower(statement.body[1]);
          });
      break;
    case PlusStatement::While: {
      const ir::Label top = context.newLabel();
      context.continueAt(top);
      context.branch(lowerTruth(context, expressions[0]), [&] {
        lower(statement.body[0]);
        repeatAt(top);
      });
      break;
    }
    case PlusStatement::Assign: assign(expressions[0], expressions[1]); break;
    case PlusStatement::Evaluate: lowerForEffect(context, expressions[0]); break;
    case PlusStatement::Return:
      leave(expressions.empty() ? 0.0 : lowerValue(context, expressions[0]));
      break;
    case PlusStatement::Temporary:
      for (const Expression &declared : expressions)
        temporary(declared);
      break;
    case PlusStatement::Goto:
      if (const auto label = labels.find(expressions[0].text); label != labels.end())
        repeatAt(label->second);
      else
        context.report(expressions[0].location, diag::UndefinedGoto, expressions[0].text);
      break;
    case PlusStatement::Labelled:
      context.continueAt(labels[expressions[0].text]);
      lower(body[0]);
      break;
    }
  }

  Context &context;
  Frame &frame;
  std::map<std::string, ir::Label> labels;
  bool hasMatrices = false;
};

} // namespace

void lowerProcedures(Context &context) {
  // A later definition replaces an earlier one.
  std::vector<Symbol *> symbols;
  for (const ast::Procedure &procedure : context.model.procedures) {
    const std::string &name = procedure.name.text;
    if (findSpelling<Builtin>(Builtins, name) || name == "POLYCATENATE")
      context.report(procedure.name.location, diag::RedefinedBuiltin, name);
    if (procedure.name && context.symbol(name).procedure == &procedure)
      symbols.emplace_back(&context.symbol(name))->routine = context.reserveRoutine(name);
  }

  for (const Symbol *symbol : symbols) {
    const ast::Procedure &procedure = *symbol->procedure;
    context.location = procedure.name.location;
    context.defineRoutine(symbol->routine, [&] {
      const ProcedureLowering lowering(context, procedure);
      return 0.0;
    });
    const auto arity = static_cast<uint32_t>(procedure.parameters.size());
    const Deferred entry = context.defer(procedure.name.text + ".entry", [&] {
      llvm::SmallVector<Operand, 8> operands{symbol->routine};
      for (uint32_t i = 0; i < arity; ++i)
        operands.push_back(context.emit(Op::Argument, {i}));
      return context.emit(Op::Call, operands);
    });
    context.module.info.procedures.push_back({symbol->id, arity, procedure.isExperiment, entry});
  }
}

} // namespace gpssc::sema
