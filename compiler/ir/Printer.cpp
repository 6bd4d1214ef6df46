// docs/ir.md describes the text.
#include "gpssc/compiler/ir/Text.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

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
  explicit Printer(const Module &module) : module(module), model(module.info) {}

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
      line("setting {} {}", SettingKinds[setting.kind].spelling, setting.target);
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
    for (size_t label = 0; label < body.blocks.size(); ++label) {
      if (label)
        line("label .{}", label);
      for (const Instruction &instruction : body.blocks[label]) {
        const SourceLocation previous = std::exchange(last, instruction.location);
        if (last.line != previous.line || last.file != previous.file)
          sourceComment(last);
        const std::string spelt = spell(instruction);
        if (last == previous)
          line("  {}", spelt);
        else
          line("  {:<59} at {}", spelt, position(last));
      }
    }
    line("}}");
  }

  void sourceComment(SourceLocation location) {
    if (!location.line || location.file >= model.files.size() ||
        location.line > model.files[location.file].lines.size())
      return;
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(model.files[location.file].lines[location.line - 1], words);
    line("  ; {}", llvm::join(words, " "));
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
