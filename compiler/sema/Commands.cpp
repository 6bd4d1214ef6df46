// The model's commands become one routine, which each replication runs from the top.
#include "gpssc/compiler/sema/Control.h"

namespace gpssc::sema {
namespace {

using Kind = EntityKind;

class CommandLowering : OperandChecks {
public:
  using OperandChecks::OperandChecks;

  /// Returns whether the commands after this one run.
  bool lower() {
    switch (statement.verb) {
    case Verb::Start: start(); break;
    case Verb::Continue: emit(Op::Continue); break;
    case Verb::Reset: emit(Op::Reset); break;
    case Verb::Clear:
      emit(Op::Clear, {keyword('A', {"ON", "OFF"}) == 2 || keyword('B', {"ON", "OFF"}) == 2});
      break;
    case Verb::Rmult: reseed(); break;
    case Verb::Report: report(); break;
    case Verb::Show: act(Op::Show, lowerValue(context, operand('A'))); break;
    case Verb::Step:
      checkPositive('A', "the number of steps");
      act(Op::Step, lowerInteger(context, operand('A')));
      break;
    case Verb::Stop: stop(); break;
    case Verb::Conduct: conduct(); break;
    case Verb::Exit: emit(Op::Library, {Builtin::Exit, 0.0, 0.0, 0.0}); break;
    case Verb::Halt: return false;
    case Verb::Equ: equate(); break;
    case Verb::Initial: initial(); break;
    case Verb::Storage: storage(); break;
    case Verb::Table:
    case Verb::Qtable: table(); break;
    case Verb::Matrix: matrix(); break;
    case Verb::Function: function(); break;
    case Verb::Variable:
    case Verb::Fvariable:
    case Verb::Bvariable: variable(); break;
    case Verb::Integrate: integrate(); break;
    case Verb::Putpic:
      context.module.info.actsWithoutStart |= context.model.blocks.empty();
      break;
      // SIMULATE and END only frame a model, and the control language is lowered apart.
    default: break;
    }
    return true;
  }

private:
  Operand emit(Op op, llvm::ArrayRef<Operand> operands = {}) { return context.emit(op, operands); }
  Operand defined(Kind kind) {
    return lowerDefinedEntity(context, kind, statement.label, statement.labelType);
  }
  NameId label() { return context.symbol(statement.label.text).id; }

  void act(Op op, Operand value) {
    context.module.info.actsWithoutStart |= op == Op::Step || context.model.blocks.empty();
    emit(op, {value});
  }

  Operand settable(SettingInfo::Kind kind, Operand value) {
    return emit(Op::Setting, {context.setting(kind, statement.label.text), value});
  }

  void start() {
    checkPositive('A', "the termination count");
    const bool prints = !keyword('B', {"NP"});
    context.module.info.starts.push_back({statement.location, prints});
    const Operand count = lowerNumber(context, operand('A'));
    emit(Op::Start, {prints ? emit(Op::StartCount, {count}) : count, prints});
  }

  void reseed() {
    for (size_t i = 0; i < statement.operands.size(); ++i) {
      // In GPSS/H a negative position asks for antithetic draws.
      if (context.policies.generator != Policies::OwnGenerator::H)
        checkPositive(static_cast<char>('A' + i), "a seed");
      if (statement.operands[i])
        emit(Op::Reseed, {i + 1, lowerInteger(context, statement.operands[i])});
    }
  }

  void report() {
    if (operand('A'))
      context.report(operand('A').location, diag::ReportFile);
    keyword('B', {"NOW"});
    context.module.info.actsWithoutStart |= context.model.blocks.empty();
    emit(Op::Report);
  }

  void stop() {
    const Operand transaction = lowerInteger(context, operand('A'));
    const Operand block =
        operand('B') ? lowerDestination(context, operand('B'), /*bound=*/true) : 0;
    emit(Op::Stop, {transaction, block, keyword('C', {"ON", "OFF"}) != 2});
  }

  void conduct() {
    Expression call = operand('A');
    const auto &procedures = context.module.info.procedures;
    if (!call && std::ranges::count(procedures, true, &ProcedureInfo::isExperiment) == 1) {
      call = {Expression::Call, statement.location};
      const NameId only = std::ranges::find(procedures, true, &ProcedureInfo::isExperiment)->name;
      call.text = context.module.info[only].spelling;
    }
    const ast::Procedure *callee =
        call.kind == Expression::Call ? context.symbol(call.text).procedure : nullptr;
    if (!callee || !callee->isExperiment) {
      context.report(call ? call.location : statement.location, diag::NotAnExperiment);
      return;
    }
    context.module.info.actsWithoutStart = true;
    lowerCall(context, operand('A') ? operand('A') : call, /*conducts=*/true);
  }

  /// The name uses up a number before it gets its value.
  void equate() {
    if (isDigit(statement.label.text[0]))
      return context.report(statement.label.location, diag::Expected, "a name",
                            statement.label.text);
    if (!context.policies.numbersByClass)
      emit(Op::NameReserve, {label()});
    emit(Op::NameSet, {label(), settable(SettingInfo::Equ, lowerValue(context, operand('A')))});
  }

  void initial() {
    const Expression &target = operand('A');
    const auto value = [&] { return operand('B') ? lowerValue(context, operand('B')) : 1.0; };
    if (target.kind == Expression::Name) {
      if (!context.symbol(target.text).defines.contains(Kind::Matrix))
        return reject('A', fmt::format("a matrix, or a savevalue written as X${}", target.text));
      emit(Op::FillMatrix, {lowerEntity(context, Kind::Matrix, target), value()});
    } else if (target.isSna(Attribute::MX)) {
      const auto [matrix, offset] = lowerElement(context, target);
      emit(Op::SetElement,
           {matrix, offset, fitted(context, Kind::Matrix, target.operands[0], value())});
    } else if (target.isSna(Attribute::X) || target.isSna(Attribute::LS)) {
      const Expression &which = target.operands[0];
      const auto kind = target.isSna(Attribute::X) ? SettingInfo::Savevalue : SettingInfo::Switch;
      const std::string name =
          which.kind == Expression::Name ? which.text : fmt::to_string(which.number);
      std::optional<CellType> type;
      if (kind == SettingInfo::Savevalue && context.policies.numbersByClass)
        type = context.cellType(Kind::Savevalue, which);
      const int64_t setting = context.setting(kind, name, type);
      const Operand cell = lowerEntity(context, info(target.attribute).kind, which);
      emit(Op::Initial, {cell, setting, fitted(context, Kind::Savevalue, which, value())});
    } else {
      reject('A', "a savevalue, logic switch or matrix, such as X$Total, LS1 or MX$Cost(1,2)");
    }
  }

  void storage() {
    const Expression &capacity = operand('A');
    if (capacity.kind == Expression::Number &&
        (capacity.number < 1 || capacity.number > std::numeric_limits<int32_t>::max() ||
         capacity.number != static_cast<double>(truncate(capacity.number))))
      reject('A', "a whole number from 1 to 2147483647");
    const Operand entity = defined(Kind::Storage);
    emit(Op::DefineStorage, {entity, toNumber(context, settable(SettingInfo::Capacity,
                                                                lowerNumber(context, capacity)))});
  }

  void table() {
    if (operand('C').kind == Expression::Number && operand('C').number <= 0)
      reject('C', "a class width above 0");
    checkPositive('D', "the number of classes");
    const bool ofQueue = statement.verb == Verb::Qtable;
    const Operand entity = defined(Kind::Table);
    emit(Op::DefineTable,
         {entity, ofQueue ? Deferred() : deferWith(context, operand('A'), lowerNumber),
          lowerNumber(context, operand('B')), lowerNumber(context, operand('C')),
          lowerInteger(context, operand('D'))});
    if (ofQueue)
      emit(Op::AttachTable, {entity, lowerEntity(context, Kind::Queue, operand('A'))});
  }

  void matrix() {
    std::span sizes = std::span(statement.operands).subspan(1);
    while (!sizes.back())
      sizes = sizes.first(sizes.size() - 1);
    for (size_t i = 0; i < sizes.size(); ++i)
      require(static_cast<char>('B' + i));
    lowerMatrixDefinition(context, defined(Kind::Matrix), sizes);
  }

  void function() {
    const Expression &argument = operand('A');
    const Operand entity = defined(Kind::Function);
    const Expression &evaluated = isRandomArgument(argument) ? argument.operands[0] : argument;
    emit(Op::DefineFunction, {entity, lowerFunctionTable(context, statement),
                              deferWith(context, evaluated, lowerNumber)});
  }

  void variable() {
    const bool isBoolean = statement.verb == Verb::Bvariable;
    const Operand entity = defined(isBoolean ? Kind::Boolean : Kind::Variable);
    emit(Op::DefineVariable, {entity, context.defer(statement.label.text, [&] {
                                if (isBoolean)
                                  return emit(Op::FromTruth, {lowerTruth(context, operand('A'))});
                                if (!context.policies.numbersByClass && !context.hasWholeClock())
                                  return lowerValue(context, operand('A'));
                                context.frame.arithmetic =
                                    statement.verb == Verb::Variable ? Frame::Whole : Frame::Real;
                                const Operand number = lowerNumber(context, operand('A'));
                                return context.hasWholeClock() ? truncated(context, number)
                                                               : number;
                              })});
  }

  void integrate() {
    for (const auto &[level, target] : {std::pair('B', 'C'), std::pair('D', 'E')}) {
      if (operand(level) || operand(target)) {
        require(level);
        require(target);
      }
    }
    const auto level = [&](char letter) {
      return deferWith(context, operand(letter), lowerNumber);
    };
    const auto target = [&](char letter) {
      return deferDestination(context, operand(letter), true);
    };
    emit(Op::NameReserve, {label()});
    emit(Op::Integrate, {label(), level('A'), level('B'), target('C'), level('D'), target('E')});
  }
};

} // namespace

void lowerMatrixDefinition(Context &context, Operand matrix, std::span<const Expression> sizes) {
  if (sizes.size() > MaxMatrixRank)
    context.report(context.location, diag::TooManyIndices, MaxMatrixRank);
  llvm::SmallVector<Operand, 8> operands{matrix, sizes.size()};
  for (const Expression &size : sizes) {
    if (size.kind == Expression::Number && size.number < 1)
      context.report(size.location, diag::NotPositive, "a matrix's size");
    operands.push_back(lowerInteger(context, size));
  }
  operands.resize(2 + MaxMatrixRank, 1);
  context.emit(Op::DefineMatrix, operands);
}

void lowerCommands(Context &context) {
  context.defineRoutine(ModelInfo::CommandsRoutine, [&] {
    context.frame.hasTransaction = false;
    startForeignProgram(context);
    // World numbers the names of procedures as it translates them.
    for (const ast::Procedure &procedure : context.model.procedures) {
      context.location = procedure.name.location;
      context.emit(Op::NameReserve, {context.symbol(procedure.name.text).id});
    }
    // Where the compiler numbers names, an EQU holds throughout the model.
    const auto isHoisted = [&](const ast::Statement &command) {
      return context.policies.numbersByClass && command.verb == Verb::Equ;
    };
    const auto lower = [&](const ast::Statement &command) {
      context.begin(command);
      if (!command.isBroken && !CommandLowering(context, command).lower())
        context.emit(Op::Return, {0.0});
    };
    for (const ast::Statement &command : context.model.commands)
      if (isHoisted(command))
        lower(command);
    ControlLowering control(context);
    for (const ast::Statement &command : context.model.commands) {
      context.begin(command);
      control.lower(command);
      if (!isHoisted(command))
        lower(command);
    }
    control.finish();
    return 0.0;
  });
}

} // namespace gpssc::sema
