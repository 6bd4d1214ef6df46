#include "gpssc/compiler/sema/Lowering.h"
#include "gpssc/runtime/common/Spelling.h"

namespace gpssc::sema {
namespace {

std::optional<EntityKind> kindDefinedBy(Verb verb) {
  switch (verb) {
  case Verb::Storage: return EntityKind::Storage;
  case Verb::Table:
  case Verb::Qtable: return EntityKind::Table;
  case Verb::Matrix: return EntityKind::Matrix;
  case Verb::Function: return EntityKind::Function;
  case Verb::Variable:
  case Verb::Fvariable: return EntityKind::Variable;
  case Verb::Bvariable: return EntityKind::Boolean;
  default: return std::nullopt;
  }
}

bool callsDoCommand(const Expression &expression) {
  return (expression.kind == Expression::Call && expression.text == "DOCOMMAND") ||
         std::ranges::any_of(expression.operands, callsDoCommand);
}

} // namespace

Context::Context(const ast::Model &model, const foreign::Program &foreign, const Sources &sources,
                 Numbering &numbering, Diagnostics &diagnostics)
    : model(model), foreign(foreign), sources(sources), policies(policiesOf(model.dialect)),
      numbering(numbering), diagnostics(diagnostics) {
  reserveRoutine("commands");
  reserveRoutine("prime");
  declareStatements();
  choosePolicies();
  for (const ast::Procedure &procedure : model.procedures) {
    if (!procedure.name)
      continue;
    symbol(procedure.name.text).procedure = &procedure;
    std::set<std::string> locals;
    for (const ast::Word &parameter : procedure.parameters)
      locals.insert(parameter.text);
    declareEffects(procedure.body, locals);
  }
  for (const auto &[name, known] : symbols)
    if (known.isAssigned || known.block || policies.numbersByClass)
      numberedKinds.insert(known.defines.begin(), known.defines.end());
}

void Context::choosePolicies() {
  module.info.dialect = model.dialect;
  storesReals =
      policies.clock == Policies::Clock::WholeUnlessFractionWritten && writesFractionalTime(*this);
  for (const auto &[fact, holds] :
       {std::pair(Fact::Rescans, policies.rescans),
        std::pair(Fact::NumbersByClass, policies.numbersByClass),
        std::pair(Fact::WholeClock, policies.clock != Policies::Clock::Real && !storesReals)})
    if (holds)
      module.info.facts.prove(fact);
}

CellType Context::cellType(EntityKind kind, const Expression &specifier) const {
  if (specifier.cellType || !hasCellTypes(kind))
    return specifier.cellType.value_or(CellType());
  if (storesReals && kind != EntityKind::Matrix)
    return CellType::Real;
  return kind == EntityKind::Parameter ? model.parameterType.value_or(CellType::Halfword)
                                       : CellType::Fullword;
}

void Context::declareAmpervariables(const ast::Statement &declaration) {
  for (const Expression &variable : declaration.operands) {
    ampervariables[variable.text] = declaration.verb;
    if (variable.kind == Expression::Element)
      symbol(variable.text).defines.insert(EntityKind::Matrix);
    else
      symbol(variable.text).isAssigned = true;
  }
}

/// As in TILL EQU 5,F,Q,3, which keeps facilities and queues 5 to 7 from other names.
void Context::declareNumber(const ast::Statement &equ) {
  constexpr int64_t MostKept = 100000;
  constexpr std::string_view Letters = "FSQCLTZVX";
  using enum EntityKind;
  constexpr std::array Kinds{Facility, Storage,  Queue,    UserChain, Switch,
                             Table,    Function, Variable, Savevalue};
  if (equ.isBroken || !equ['A'].isInteger)
    return;
  const int64_t first = truncate(equ['A'].number);
  numbering.fix(equ.label.text, first, /*isBinding=*/true);
  int64_t count = 1;
  for (const Expression &item : equ.classes)
    if (item.kind == Expression::Number)
      count = std::min(truncate(item.number), MostKept);
  for (const Expression &item : equ.classes)
    if (const size_t kind = Letters.find(item.text);
        item.text.size() == 1 && kind != std::string_view::npos)
      for (int64_t i = 0; i < count; ++i)
        numbering.reserve({Kinds[kind], {}}, first + i);
}

void Context::declareStatements() {
  std::vector<BlockInfo> &blocks = module.info.blocks;
  for (const ast::Statement &block : model.blocks) {
    blocks.push_back({block.verb, block.location});
    if (!block.label)
      continue;
    Symbol &label = symbol(block.label.text);
    if (label.block)
      report(block.label.location, diag::DuplicateLabel, block.label.text,
             blocks[label.block].location.line);
    else
      module.info.names[static_cast<size_t>(label.id)].block = label.block =
          module.info.blockCount();
    numbering.fix(block.label.text, label.block, /*isBinding=*/false);
  }
  for (const ast::Statement &command : model.commands) {
    if (command.verb == Verb::Integer || command.verb == Verb::Real || command.verb == Verb::Char)
      declareAmpervariables(command);
    givesCommands |= std::ranges::any_of(command.operands, callsDoCommand);
    if (!command.label)
      continue;
    definitions.emplace(command.label.text, &command);
    if (isDigit(command.label.text[0])) {
      if (const std::optional<EntityKind> kind = kindDefinedBy(command.verb))
        numberedKinds.insert(*kind);
      continue;
    }
    if (command.verb == Verb::Equ)
      declareNumber(command);
    Symbol &label = symbol(command.label.text);
    if (const std::optional<EntityKind> kind = kindDefinedBy(command.verb))
      label.defines.insert(*kind);
    if (command.verb != Verb::Equ && command.verb != Verb::Integrate)
      continue;
    label.isAssigned = true;
    if (label.block)
      report(command.label.location, diag::LabelRedefined, command.label.text,
             blocks[label.block].location.line);
  }
}

void Context::declareEffects(const ast::PlusStatement &statement, std::set<std::string> &locals) {
  givesCommands |= std::ranges::any_of(statement.expressions, callsDoCommand);
  if (statement.kind == ast::PlusStatement::Temporary)
    for (const Expression &temporary : statement.expressions)
      locals.insert(temporary.text);
  if (statement.kind == ast::PlusStatement::Assign) {
    const Expression &target = statement.expressions[0];
    if (target.kind == Expression::Name && !locals.contains(target.text)) {
      Symbol &assigned = symbol(target.text);
      assigned.isAssigned = true;
      if (assigned.block)
        report(target.location, diag::LabelRedefined, target.text,
               module.info.blocks[assigned.block].location.line);
    }
  }
  for (const ast::PlusStatement &inner : statement.body)
    declareEffects(inner, locals);
}

Symbol &Context::symbol(const std::string &name) {
  const auto [entry, isNew] = symbols.try_emplace(name);
  if (isNew) {
    entry->second.id = static_cast<NameId>(module.info.names.size());
    module.info.names.push_back({name});
  }
  return entry->second;
}

/// Each suggestion compares every name, so a model full of errors gets only so many.
std::string Context::suggest(std::string_view name, llvm::function_ref<bool(const Symbol &)> fits) {
  if (!suggestionsLeft)
    return "";
  --suggestionsLeft;
  std::vector<std::string_view> candidates;
  for (const auto &[spelling, known] : symbols)
    if (fits(known))
      candidates.push_back(spelling);
  return suggestion(name, candidates);
}

/// An operand that is lowered twice is still one site.
DrawSite Context::drawSite(const void *node) {
  const auto [entry, isNew] = drawSites.try_emplace(node, DrawSite{module.info.drawSites});
  module.info.drawSites += isNew;
  return entry->second;
}

std::optional<double> Context::settableValue(const Expression &expression) const {
  if (expression.kind == Expression::Parenthesised)
    return settableValue(expression.operands[0]);
  const auto literal = literals.find(&expression);
  return literal == literals.end() ? std::nullopt : std::optional(literal->second.second);
}

int64_t Context::setting(SettingInfo::Kind kind, const std::string &target,
                         std::optional<CellType> type) {
  const auto [entry, isNew] =
      settings.try_emplace({kind, target, type}, module.info.settings.size());
  if (isNew)
    module.info.settings.push_back({kind, target, type});
  return entry->second;
}

Operand Context::emit(Op op, llvm::ArrayRef<Operand> operands) {
  // Code after a PLUS RETURN or GOTO is unreachable, but is still checked.
  if (hasEnded())
    startAt(newLabel());
  ir::Instruction instruction{op, ir::Register::None, location, {operands.begin(), operands.end()}};
  if (info(op).result != ir::Type::None) {
    instruction.result = frame.code.newRegister();
    frame.types.push_back(instruction.resultType());
  }
  return frame.code.blocks[static_cast<size_t>(frame.current)].emplace_back(instruction).result;
}

ir::Label Context::newLabel() {
  frame.code.blocks.emplace_back();
  return static_cast<ir::Label>(frame.code.blocks.size() - 1);
}

void Context::continueAt(ir::Label label) {
  if (!hasEnded())
    emit(Op::Jump, {label});
  startAt(label);
}

bool Context::hasEnded() const {
  const ir::BasicBlock &block = frame.code.blocks[static_cast<size_t>(frame.current)];
  return !block.empty() && block.back().has(ir::Ends);
}

void Context::branch(Operand condition, llvm::function_ref<void()> ifTrue,
                     llvm::function_ref<void()> ifFalse) {
  const ir::Label trueArm = newLabel(), falseArm = newLabel();
  emit(Op::Branch, {condition, trueArm, falseArm});
  llvm::SmallVector<ir::Label, 2> open;
  for (const auto &[label, arm] : {std::pair(trueArm, ifTrue), std::pair(falseArm, ifFalse)}) {
    startAt(label);
    if (arm)
      arm();
    if (!hasEnded())
      open.push_back(frame.current);
  }
  if (open.size() == 2) {
    const ir::Label join = newLabel();
    for (const ir::Label arm : open) {
      startAt(arm);
      emit(Op::Jump, {join});
    }
    open = {join};
  }
  if (!open.empty())
    startAt(open.front());
}

ir::Code Context::write(llvm::function_ref<void()> body) {
  Frame outer = std::exchange(frame, {});
  startAt(newLabel());
  body();
  return std::exchange(frame, std::move(outer)).code;
}

uint32_t Context::reserveRoutine(std::string name) {
  module.routines.emplace_back().name = std::move(name);
  return static_cast<uint32_t>(module.routines.size() - 1);
}

void Context::defineRoutine(uint32_t index, llvm::function_ref<Operand()> result) {
  ir::Code code = write([&] {
    const Operand value = result();
    if (!hasEnded())
      emit(Op::Return, {value});
  });
  static_cast<ir::Code &>(module.routines[index]) = std::move(code);
}

Deferred Context::defer(std::string name, llvm::function_ref<Operand()> result) {
  const uint32_t index = reserveRoutine(std::move(name));
  defineRoutine(index, result);
  return Deferred::routine(index);
}

} // namespace gpssc::sema
