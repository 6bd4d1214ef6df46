// Carries out a parsed command through the operations that compiled commands use.
#include "gpssc/runtime/library/Command.h"

#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"
#include "gpssc/runtime/core/Strings.h"

#include <fmt/format.h>

namespace gpssc::rt {
namespace {

int64_t elementOffset(Run run, At at, Matrix &matrix, int64_t row, int64_t column) {
  return gpssc_MatrixIndex(run, at, matrix, 0, row, column, 1, 1, 1, 1);
}

class Performer {
public:
  Performer(Simulation &sim, At at, const Command &command)
      : sim(sim), run(sim), at(at), command(command) {}

  void perform() {
    switch (command.verb) {
    case Verb::Start:
      requireWord(1, {"NP"});
      return gpssc_Start(run, at, number(0), !command.has(1));
    case Verb::Continue: return gpssc_Continue(run, at);
    case Verb::Reset: return gpssc_Reset(run, at);
    case Verb::Report: return gpssc_Report(run, at);
    case Verb::Show: return gpssc_Show(run, at, value(0));
    case Verb::Exit: throw Exited();
    case Verb::Clear:
      requireWord(0, {"ON", "OFF"});
      return gpssc_Clear(run, at, command.isWord(0, "OFF") || command.isWord(1, "OFF"));
    case Verb::Rmult:
      for (size_t i = 0; i < command.operands.size(); ++i)
        if (command.has(i))
          gpssc_Reseed(run, at, static_cast<int64_t>(i) + 1, integer(i));
      return;
    case Verb::Step:
    case Verb::Stop: return monitor();
    case Verb::Conduct: return conduct();
    case Verb::Equ:
      gpssc_NameReserve(run, at, command.label);
      return gpssc_NameSet(run, at, command.label, pinned(SettingInfo::Equ, value(0)));
    case Verb::Storage:
      return gpssc_DefineStorage(run, at, labelled<Storage>(),
                                 toNumber(run, at, pinned(SettingInfo::Capacity, value(0))));
    case Verb::Matrix:
      return gpssc_DefineMatrix(run, at, labelled<Matrix>(), std::ssize(command.operands) - 1,
                                integer(1), integer(2), integer(3, 1), integer(4, 1), integer(5, 1),
                                integer(6, 1));
    case Verb::Qtable: {
      Table &table = labelled<Table>();
      gpssc_DefineTable(run, at, table, {}, number(1), number(2), integer(3));
      return gpssc_AttachTable(run, at, table, entity<Queue>(0));
    }
    case Verb::Initial: return initial();
    case Verb::Logic: return logic();
    case Verb::Savevalue: {
      Savevalue &savevalue = entity<Savevalue>(0);
      return gpssc_SetSavevalue(run, at, savevalue, updated(savevalue.value, value(1)));
    }
    default: {
      Matrix &matrix = entity<Matrix>(0);
      const int64_t offset = elementOffset(run, at, matrix, integer(1), integer(2));
      return gpssc_SetElement(run, at, matrix, offset, updated(matrix.elements[offset], value(3)));
    }
    }
  }

private:
  void requireWord(size_t index, std::initializer_list<std::string_view> words) const {
    const auto isGiven = [&](std::string_view word) { return command.isWord(index, word); };
    if (command.has(index) && std::ranges::none_of(words, isGiven))
      throw CommandError(fmt::format("operand {} must be {}", static_cast<char>('A' + index),
                                     fmt::join(words, " or ")));
  }

  NameId nameOf(const Command::Word &word) const {
    const NameId name = sim.model.findName(word.spelling);
    if (name == NameId::None)
      throw CommandError(fmt::format("the model has no name {}", word.spelling));
    return name;
  }

  Value evaluate(const Command::Operand &operand, bool mayBeNumbered = false) {
    if (const auto *literal = std::get_if<double>(&operand.form))
      return {*literal};
    if (const auto *text = std::get_if<std::string>(&operand.form))
      return makeString(sim, at, *text);
    if (const auto *sna = std::get_if<Sna>(&operand.form))
      return observe(sim, *sna, findSubject(sim, sna->subject)).value_or(Value());
    if (const auto *call = std::get_if<Command::Call>(&operand.form))
      return invoke(*call, /*experiment=*/false);
    const auto *word = std::get_if<Command::Word>(&operand.form);
    if (!word || word->spelling == "UNSPECIFIED")
      return Value::unspecified();
    return (mayBeNumbered ? gpssc_NameEither : gpssc_NameValue)(run, at, nameOf(*word));
  }

  Value value(size_t index) { return evaluate(command.operands[index]); }
  double number(size_t index) { return toNumber(run, at, value(index)); }
  int64_t integer(size_t index, int64_t otherwise = 0) {
    return command.has(index) ? truncate(number(index)) : otherwise;
  }

  Value updated(Value old, Value operand) {
    if (!command.operands[0].sign)
      return operand;
    const auto combine = command.operands[0].sign == '+' ? gpssc_Add : gpssc_Subtract;
    return {combine(run, at, toNumber(run, at, old), toNumber(run, at, operand))};
  }

  Entity &reach(const Mention &subject, bool defining = false) {
    const int64_t number =
        subject.name == NameId::None ? subject.number : gpssc_NameNumber(run, at, subject.name);
    const auto lookUp = defining || !needsDefinition(subject.kind) ? gpssc_Make : gpssc_Find;
    return lookUp(run, at, subject.kind, number, subject.name);
  }
  template <class T> T &labelled() {
    return static_cast<T &>(reach({KindOf<T>, command.label}, /*defining=*/true));
  }
  template <class T> T &entity(size_t index) {
    const auto *word = std::get_if<Command::Word>(&command.operands[index].form);
    return static_cast<T &>(
        reach(word ? Mention{KindOf<T>, nameOf(*word)} : Mention{KindOf<T>, {}, integer(index)}));
  }

  int64_t settingOf(SettingInfo::Kind kind, NameId name, int64_t number = 0) const {
    const std::vector<SettingInfo> &settings = sim.model.info.settings;
    const auto found =
        std::ranges::find(settings, SettingInfo{kind, number ? std::to_string(number)
                                                             : sim.model.info[name].spelling});
    return found == settings.end() ? -1 : found - settings.begin();
  }
  Value pinned(SettingInfo::Kind kind, Value given) {
    const int64_t setting = settingOf(kind, command.label);
    return setting < 0 ? given : gpssc_Setting(run, at, setting, given);
  }

  Value invoke(const Command::Call &call, bool experiment) {
    std::vector<Value> arguments;
    arguments.reserve(call.arguments.size());
    const std::optional<Builtin> builtin = findSpelling<Builtin>(Builtins, call.procedure);
    for (const Command::Operand &argument : call.arguments)
      arguments.push_back(evaluate(argument, /*mayBeNumbered=*/builtin.has_value()));
    const auto checkArity = [&](size_t arity) {
      if (arguments.size() != arity)
        throw CommandError(fmt::format("{} takes {} arguments", call.procedure, arity));
    };

    if (builtin && !experiment && info(*builtin).family != BuiltinInfo::Distribution) {
      checkArity(info(*builtin).arity());
      arguments.resize(3);
      if (info(*builtin).family == BuiltinInfo::Math)
        return {gpssc_Math(run, at, *builtin, toNumber(run, at, arguments[0]))};
      return gpssc_Library(run, at, *builtin, arguments[0], arguments[1], arguments[2]);
    }
    for (const ProcedureInfo &procedure : sim.model.info.procedures) {
      if (procedure.isExperiment == experiment &&
          sim.model.info[procedure.name].spelling == call.procedure) {
        checkArity(procedure.arity);
        sim.arguments = arguments;
        return sim.call(procedure.entry, nullptr);
      }
    }
    throw CommandError(fmt::format("the model has no {} {}",
                                   experiment ? "experiment" : "procedure", call.procedure));
  }

  void conduct() {
    if (sim.evaluationDepth)
      throw CommandError("experiments cannot be nested");
    const auto &procedures = sim.model.info.procedures;
    if (command.has(0) && std::holds_alternative<Command::Call>(command.operands[0].form)) {
      invoke(std::get<Command::Call>(command.operands[0].form), /*experiment=*/true);
    } else if (!command.has(0) &&
               std::ranges::count(procedures, true, &ProcedureInfo::isExperiment) == 1) {
      const NameId only = std::ranges::find(procedures, true, &ProcedureInfo::isExperiment)->name;
      invoke({sim.model.info[only].spelling, {}}, /*experiment=*/true);
    } else {
      throw CommandError("CONDUCT needs an experiment and its arguments, as in Study(1,2)");
    }
  }

  void monitor() {
    if (run[Fact::Unmonitored])
      throw CommandError(fmt::format("{} cannot be given by DoCommand; put it in the model",
                                     info(command.verb).spelling));
    requireWord(2, {"ON", "OFF"});
    if (command.verb == Verb::Step)
      gpssc_Step(run, at, integer(0));
    else
      gpssc_Stop(run, at, integer(0), integer(1), !command.isWord(2, "OFF"));
  }

  void logic() {
    const std::string &mode = command.operatorWord;
    if (mode != "S" && mode != "R" && mode != "I")
      throw CommandError("LOGIC needs S, R or I");
    Switch &logicSwitch = entity<Switch>(0);
    gpssc_SetSwitch(run, at, logicSwitch, mode == "I" ? logicSwitch.value.raw == 0 : mode == "S");
  }

  void initial() {
    const Value given = command.has(1) ? value(1) : Value{1};
    const Sna *sna = std::get_if<Sna>(&command.operands[0].form);
    if (!sna)
      return gpssc_FillMatrix(run, at, entity<Matrix>(0), given);
    if (sna->attribute == Attribute::MX) {
      auto &matrix = static_cast<Matrix &>(reach(sna->subject));
      return gpssc_SetElement(run, at, matrix,
                              elementOffset(run, at, matrix, sna->row, sna->column), given);
    }
    if (sna->attribute != Attribute::X && sna->attribute != Attribute::LS)
      throw CommandError("INITIAL sets a savevalue, a logic switch or a matrix");
    const auto kind = sna->attribute == Attribute::X ? SettingInfo::Savevalue : SettingInfo::Switch;
    gpssc_Initial(run, at, reach(sna->subject),
                  settingOf(kind, sna->subject.name, sna->subject.number), given);
  }

  Simulation &sim;
  Run run;
  At at;
  const Command &command;
};

/// The library gives commands and finds entities by number, which the passes have not seen.
bool callsLibrary(const Command::Operand &operand) {
  const auto *call = std::get_if<Command::Call>(&operand.form);
  return call && (findSpelling<Builtin>(Builtins, call->procedure) ||
                  std::ranges::any_of(call->arguments, callsLibrary));
}

} // namespace

bool needsPlainBody(const Command &command) {
  using enum Verb;
  constexpr std::array Harmless{Clear, Conduct, Continue, Exit, Report, Reset, Rmult, Show, Start};
  return !std::ranges::count(Harmless, command.verb) ||
         std::ranges::any_of(command.operands, callsLibrary);
}

void perform(Simulation &sim, At at, const Command &command) {
  Performer(sim, at, command).perform();
}

Entity *findSubject(Simulation &sim, const Mention &subject) {
  if (subject.slot >= 0) {
    Entity &entity = sim.fixedEntity(subject.slot);
    return entity.number ? &entity : nullptr;
  }
  const int64_t number = subject.number ? subject.number : presentNumber(sim, subject.name);
  return number ? existingEntity(sim, subject.kind, number) : nullptr;
}

std::optional<Value> observe(Simulation &sim, const Sna &sna, Entity *subject) {
  const Run run(sim);
  const AttributeInfo &about = info(sna.attribute);
  if (sna.isAmpervariable())
    return gpssc_NameValue(run, {}, sna.subject.name);
  if (about.isAtomic)
    return Value{gpssc_ReadAtomic(run, {}, sna.attribute)};
  if (about.kind == EntityKind::Location) {
    Location block;
    block.number =
        gpssc_Destination(run, {},
                          sna.subject.name == NameId::None ? sna.subject.number
                                                           : presentNumber(sim, sna.subject.name));
    if (sna.attribute == Attribute::W)
      refreshCurrentCounts(sim);
    return readAttribute(run, {}, sna.attribute, block);
  }
  if (!subject) {
    if (needsDefinition(about.kind) || isMeanOverEntries(sna.attribute))
      return std::nullopt;
    return Value{sna.attribute == Attribute::FV ? 1.0 : 0.0};
  }
  if (sna.attribute == Attribute::MX) {
    auto &matrix = static_cast<Matrix &>(*subject);
    return matrix.elements[elementOffset(run, {}, matrix, sna.row, sna.column)];
  }
  if (!isMeaningful(sna.attribute, *subject))
    return std::nullopt;
  return readAttribute(run, {}, sna.attribute, *subject);
}

} // namespace gpssc::rt
