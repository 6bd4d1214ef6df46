// docs/ir.md describes the text.
#include "gpssc/compiler/ir/Text.h"

#include "gpssc/runtime/common/Excerpt.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>
#include <map>

namespace gpssc::ir {
namespace {

template <class Table> std::vector<std::string_view> spellings(const Table &table) {
  std::vector<std::string_view> words;
  for (const auto &row : table)
    words.push_back(row.spelling);
  return words;
}

std::string quoted(std::string_view text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printEscapedString(text, stream);
  return '"' + escaped + '"';
}

std::string position(SourceLocation location) {
  return fmt::format("{}:{}{}", location.line, location.column,
                     location.file ? fmt::format(":{}", location.file) : "");
}

class Printer {
public:
  explicit Printer(const Module &module) : module(module), model(module.info) {
    for (const NameInfo &name : model.names)
      if (name.block)
        labels[name.block] = name.spelling;
    for (const Mention &mention : model.mentions)
      if (mention.slot >= 0 && (mention.name != NameId::None || !slots.contains(mention.slot)))
        slots[mention.slot] = entityName(mention.kind, mention.name, mention.number);
  }

  std::string print() {
    tables();
    for (size_t i = 0; i < module.routines.size(); ++i) {
      text += '\n';
      code(fmt::format("routine @{} {}", i, quoted(module.routines[i].name)), module.routines[i]);
    }
    for (size_t block = 1; block < module.transitions.size(); ++block) {
      if (module.transitions[block].empty())
        continue;
      text += '\n';
      code(fmt::format("transition ^{}", block), module.transitions[block]);
    }
    return std::move(text);
  }

private:
  template <class... Values> void line(fmt::format_string<Values...> format, Values &&...values) {
    fmt::format_to(std::back_inserter(text), format, std::forward<Values>(values)...);
    text += '\n';
  }

  std::string operand(Type type, Operand value) const {
    if (value.isRegister())
      return fmt::format("%{}", value.as());
    if (const auto words = enumerators(type); !words.empty())
      return std::string(words[value.as()]);
    switch (type) {
    case Type::Number:
    case Type::Value: return fmt::to_string(value.number());
    case Type::Text: return quoted(model.texts[value.as()]);
    case Type::Name: return value.as() ? '$' + model[value.as<NameId>()].spelling : "_";
    case Type::Target:
    case Type::Thunk:
      if (value.deferred().isRoutine())
        return fmt::format("@{}", value.deferred().routineIndex());
      if (!value.deferred())
        return "_";
      [[fallthrough]];
    default: return (sigil(type) ? std::string(1, sigil(type)) : "") + std::to_string(value.as());
    }
  }

  void tables() {
    for (const SourceText &file : model.files)
      line("file {}", quoted(file.path));
    if (model.dialect != Dialect::World)
      line("dialect {}", model.policies().spelling);
    line("layout cells {} slots {} lanes {} entities {} draws {} decimals {}", model.facts.cells,
         model.facts.eventSlots, model.facts.eventLanes, model.fixedEntities, model.drawSites,
         model.decimals);
    for (size_t i = 0; i < std::size(FactNames); ++i)
      if (model.facts[static_cast<Fact>(i)])
        line("fact {}", FactNames[i].spelling);
    for (const NameInfo &name : std::span(model.names).subspan(1))
      line("name ${}{}", name.spelling, name.block ? fmt::format(" ^{}", name.block) : "");
    for (uint32_t i = 1; i <= model.blockCount(); ++i) {
      const BlockInfo &block = model.blocks[i];
      line("block ^{} {}{}{} at {}", i, info(block.verb).spelling,
           block.countedWith ? fmt::format(" counted ^{}", block.countedWith) : "",
           block.probe ? " probe " + operand(Type::Thunk, block.probe) : "",
           position(block.location));
    }
    for (const FunctionInfo &function : model.functions) {
      std::string points;
      for (const FunctionInfo::Point &point : function.points)
        points += fmt::format(", {} {}", point.x,
                              point.computed ? operand(Type::Thunk, point.computed)
                                             : fmt::to_string(point.y));
      line("function {}{}{}", FunctionShapes[function.shape].spelling,
           function.isRandom ? " random" : "", points);
    }
    interface();
  }

  /// What the executable's command line can refer to.
  void interface() {
    for (const Mention &mention : model.mentions)
      line("mention {}{}{}{}", info(mention.kind).spelling,
           mention.name == NameId::None ? "" : ' ' + operand(Type::Name, mention.name),
           mention.number ? fmt::format(" {}", mention.number) : "",
           mention.slot >= 0 ? fmt::format(" slot {}", mention.slot) : "");
    for (const EntityKind kind : model.computedKinds)
      line("computed {}", info(kind).spelling);
    for (const SettingInfo &setting : model.settings)
      line("setting {} {}{}", SettingKinds[setting.kind].spelling, setting.target,
           setting.type ? fmt::format(" type {}", static_cast<int>(*setting.type)) : "");
    for (const ProcedureInfo &procedure : model.procedures)
      line("{} {} {} {}", procedure.isExperiment ? "experiment" : "procedure",
           operand(Type::Name, procedure.name), procedure.arity,
           operand(Type::Thunk, procedure.entry));
    for (const StartInfo &start : model.starts)
      line("start {} at {}", operand(Type::Truth, start.prints), position(start.location));
    if (model.actsWithoutStart)
      line("acts");
  }

  void code(std::string_view head, const Code &body) {
    line("{}{}{} {{", head, body.parameters ? fmt::format(" parameters {}", body.parameters) : "",
         body.locals ? fmt::format(" locals {}", body.locals) : "");
    SourceLocation last;
    entities.clear();
    for (size_t label = 0; label < body.blocks.size(); ++label) {
      if (label)
        line("label .{}", label);
      for (const Instruction &instruction : body.blocks[label]) {
        const SourceLocation previous = std::exchange(last, instruction.location);
        if (last.line != previous.line || last.file != previous.file)
          sourceComment(last);
        const std::string remark = gloss(instruction);
        const std::string row = fmt::format("{:<47} {:<10}{}", spell(instruction),
                                            last == previous ? "" : "at " + position(last),
                                            remark.empty() ? "" : " ; " + remark);
        line("  {}", std::string_view(llvm::StringRef(row).rtrim()));
      }
    }
    line("}}");
  }

  void sourceComment(SourceLocation location) {
    if (const std::string quotation = quoteLine(model.files, location); !quotation.empty())
      line("  ; {}", quotation);
  }

  std::string entityName(EntityKind kind, NameId name, int64_t number) const {
    return fmt::format("{} {}", info(kind).noun,
                       name == NameId::None ? std::to_string(model.writtenNumber(kind, number))
                                            : model[name].spelling);
  }

  std::string blockName(int64_t block) const {
    if (block < 1 || block > model.blockCount())
      return "past the last block";
    const auto label = labels.find(block);
    return fmt::format("{}{} on line {}", label == labels.end() ? "" : label->second + ' ',
                       info(model.blocks[block].verb).spelling, model.blocks[block].location.line);
  }

  /// Says in the model's words what the instruction's numbers stand for.
  std::string gloss(const Instruction &instruction) {
    const auto &operands = instruction.operands;
    const auto named = [](const auto &names, int64_t key) {
      const auto found = names.find(key);
      return found == names.end() ? "" : found->second;
    };
    const auto define = [&](std::string name) {
      return entities[static_cast<int64_t>(instruction.result)] = std::move(name);
    };
    switch (instruction.op) {
    case Op::Goto: return blockName(operands[0].as());
    case Op::Call: return module.routines[operands[0].as()].name;
    case Op::Fixed: return define(named(slots, operands[1].as()));
    case Op::Cell: return define(named(entities, operands[0].as()));
    case Op::Make:
    case Op::Find:
      if (operands[2] != NameId::None || !operands[1].isRegister())
        define(
            entityName(operands[0].as<EntityKind>(), operands[2].as<NameId>(), operands[1].as()));
      [[fallthrough]];
    case Op::Create:
    case Op::Require: return "";
    case Op::GetCell:
    case Op::GetCellOrZero:
    case Op::SetCell:
      if (!operands[0].isRegister())
        return named(slots, operands[0].as());
      break;
    default: break;
    }
    for (const Operand used : operands)
      if (used.isRegister() && entities.contains(used.as()))
        return entities[used.as()];
    return "";
  }

  std::string spell(const Instruction &instruction) const {
    std::string spelt;
    if (instruction.result != Register::None)
      spelt = operand(Type::None, instruction.result) + " = ";
    spelt += info(instruction.op).spelling;
    for (size_t i = 0; i < instruction.operands.size(); ++i)
      spelt += (i ? ", " : " ") + operand(instruction.operandType(i), instruction.operands[i]);
    return spelt;
  }

  const Module &module;
  const ModelInfo &model;
  /// Names by block, by fixed slot, and by register of the code that is being printed.
  std::map<int64_t, std::string> labels, slots, entities;
  std::string text;
};

} // namespace

std::vector<std::string_view> enumerators(Type type) {
  switch (type) {
  case Type::Truth: return {"false", "true"};
  case Type::Kind: return spellings(EntityKinds);
  case Type::Attribute: return spellings(Attributes);
  case Type::Relation: return spellings(Relations);
  case Type::Builtin: return spellings(Builtins);
  case Type::Fate: return spellings(Fates);
  case Type::LinkOrder: return spellings(LinkOrders);
  default: return {};
  }
}

char sigil(Type type) {
  switch (type) {
  case Type::Block:
  case Type::Entry:
  case Type::Resume:
  case Type::Target: return '^';
  case Type::Routine: return '@';
  case Type::Label: return '.';
  case Type::Draw: return '#';
  default: return 0;
  }
}

std::string print(const Module &module) { return Printer(module).print(); }

} // namespace gpssc::ir
