// Reads the text that Printer.cpp writes. Commas count as blanks, and a semicolon starts a comment.
#include "gpssc/compiler/ir/Text.h"

#include <charconv>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace gpssc::ir {
namespace {

/// Bounds what a few characters of text can make the parser or the verifier allocate.
constexpr uint32_t LargestIndex = 1 << 22;

class Parser {
public:
  Module parse(std::string_view text) {
    for (const llvm::StringRef next : llvm::split(text, '\n')) {
      ++lineNumber;
      rest = next;
      if (peek().empty())
        continue;
      if (code)
        codeLine();
      else
        declaration();
      if (!peek().empty())
        fail("the end of the line");
    }
    if (code)
      fail("}");
    module.transitions.resize(std::max<size_t>(module.transitions.size(), model.blockCount() + 2));
    return std::move(module);
  }

private:
  [[noreturn]] void fail(std::string_view wanted) {
    throw InvalidIR(fmt::format("line {}: expected {}, but found '{}'", lineNumber, wanted,
                                std::string_view(peek())));
  }

  llvm::StringRef peek() {
    rest = rest.ltrim(" \t\r,");
    if (rest.starts_with("\""))
      return rest.take_front(rest.find('"', 1) + 1);
    return rest.take_until([](char c) { return llvm::isSpace(c) || c == ',' || c == ';'; });
  }
  llvm::StringRef take() {
    const llvm::StringRef token = peek();
    rest = rest.drop_front(token.size());
    return token;
  }
  bool accept(llvm::StringRef word) { return peek() == word && !take().empty(); }
  void expect(llvm::StringRef word) {
    if (!accept(word))
      fail(word);
  }

  template <class T> T number(char prefix = 0) {
    const llvm::StringRef token = peek();
    T value{};
    if (token.empty() || (prefix && token[0] != prefix))
      fail(prefix ? fmt::format("{} and a number", prefix) : "a number");
    const auto result = std::from_chars(token.begin() + (prefix ? 1 : 0), token.end(), value);
    if (result.ec != std::errc() || result.ptr != token.end())
      fail("a number");
    take();
    return value;
  }
  uint32_t index(char prefix = 0) {
    const auto value = number<uint32_t>(prefix);
    if (value > LargestIndex)
      fail(fmt::format("no number above {} before this", LargestIndex));
    return value;
  }

  template <class Enum, class Table> Enum word(const Table &table, std::string_view what) {
    const std::optional<Enum> found = findSpelling<Enum>(table, peek());
    if (!found)
      fail(what);
    take();
    return *found;
  }

  std::string string() {
    if (!peek().starts_with("\""))
      fail("a string");
    std::string text;
    for (llvm::StringRef left = take().drop_front().drop_back(); !left.empty();) {
      uint8_t byte = 0;
      if (left.size() >= 3 && left[0] == '\\' &&
          llvm::tryGetHexFromNibbles(left[1], left[2], byte)) {
        text += static_cast<char>(byte);
        left = left.drop_front(3);
      } else {
        text += left[0];
        left = left.drop_front(left.starts_with("\\\\") ? 2 : 1);
      }
    }
    return text;
  }

  NameId name() {
    if (accept("_"))
      return NameId::None;
    if (!peek().starts_with("$"))
      fail("a name");
    const auto [entry, isNew] =
        names.try_emplace(take().drop_front(), static_cast<NameId>(model.names.size()));
    if (isNew)
      model.names.push_back({entry->getKey().str()});
    return entry->second;
  }

  SourceLocation location(SourceLocation otherwise = {}) {
    if (!accept("at"))
      return otherwise;
    llvm::SmallVector<llvm::StringRef, 3> parts;
    peek().split(parts, ':');
    parts.resize(std::max<size_t>(parts.size(), 3), "0");
    SourceLocation result;
    if (parts[0].getAsInteger(10, result.line) || parts[1].getAsInteger(10, result.column) ||
        parts[2].getAsInteger(10, result.file))
      fail("line:column");
    take();
    return result;
  }

  Register reg() {
    const uint32_t value = index('%');
    code->registers = std::max(code->registers, value + 1);
    return Register{value};
  }

  Operand operand(Type type) {
    if (code && peek().starts_with("%"))
      return reg();
    if (const auto words = enumerators(type); !words.empty()) {
      const auto found = std::ranges::find(words, std::string_view(peek()));
      if (found == words.end())
        fail(fmt::format("a word such as {}", words.front()));
      take();
      return found - words.begin();
    }
    switch (type) {
    case Type::Number:
    case Type::Value: return number<double>();
    case Type::Name: return name();
    case Type::Text: model.texts.push_back(string()); return model.texts.size() - 1;
    case Type::Target:
    case Type::Thunk:
      if (peek().starts_with("@"))
        return Deferred::routine(index('@'));
      if (accept("_"))
        return Deferred();
      [[fallthrough]];
    default: return number<int64_t>(sigil(type));
    }
  }

  void codeLine() {
    if (accept("}")) {
      code = nullptr;
    } else if (accept("label")) {
      if (index('.') != code->blocks.size())
        fail("labels in order before this");
      code->blocks.emplace_back();
    } else {
      Instruction instruction;
      if (peek().starts_with("%")) {
        instruction.result = reg();
        expect("=");
      }
      instruction.op = word<Op>(allOps(), "an operation");
      while (!peek().empty() && peek() != "at")
        instruction.operands.push_back(
            operand(instruction.operandType(instruction.operands.size())));
      lastLocation = instruction.location = location(lastLocation);
      code->blocks.back().push_back(std::move(instruction));
    }
  }

  void open(Code &target) {
    if (!target.empty())
      fail("only one definition before this");
    code = &target;
    code->parameters = accept("parameters") ? index() : 0;
    code->locals = accept("locals") ? index() : 0;
    code->blocks.emplace_back();
    lastLocation = {};
    expect("{");
  }

  template <class T> static T &grownTo(std::vector<T> &table, size_t position) {
    table.resize(std::max(table.size(), position + 1));
    return table[position];
  }

  void layout() {
    model.facts.cells = accept("cells") ? number<uint16_t>() : 0;
    model.facts.eventSlots = accept("slots") ? number<uint8_t>() : 0;
    model.facts.eventLanes = accept("lanes") ? number<uint8_t>() : 0;
    model.fixedEntities = accept("entities") ? index() : 0;
    model.drawSites = accept("draws") ? index() : model.drawSites;
    model.decimals = accept("decimals") ? index() : model.decimals;
  }

  void block() {
    BlockInfo &block = grownTo(model.blocks, index('^'));
    block.verb = word<Verb>(Verbs, "a verb");
    block.countedWith = accept("counted") ? index('^') : 0;
    block.probe = accept("probe") ? Deferred::routine(index('@')) : Deferred();
    block.location = location();
  }

  void function() {
    FunctionInfo &function = model.functions.emplace_back();
    function.shape = word<FunctionInfo::Shape>(FunctionShapes, "a function's shape");
    function.isRandom = accept("random");
    while (!peek().empty()) {
      FunctionInfo::Point &point = function.points.emplace_back();
      point.x = number<double>();
      if (peek().starts_with("@"))
        point.computed = Deferred::routine(index('@'));
      else
        point.y = number<double>();
    }
  }

  void mention() {
    Mention mention{operand(Type::Kind).as<EntityKind>()};
    if (peek().starts_with("$"))
      mention.name = name();
    if (!peek().empty() && peek() != "slot")
      mention.number = number<int64_t>();
    mention.slot = accept("slot") ? static_cast<int32_t>(index()) : -1;
    model.mentions.push_back(mention);
  }

  void declaration() {
    if (accept("routine")) {
      Routine &routine = grownTo(module.routines, index('@'));
      routine.name = string();
      open(routine);
    } else if (accept("transition")) {
      open(grownTo(module.transitions, index('^')));
    } else if (accept("file")) {
      model.files.push_back({string()});
    } else if (accept("dialect")) {
      model.dialect = word<Dialect>(Dialects, "a dialect");
    } else if (accept("layout")) {
      layout();
    } else if (accept("fact")) {
      model.facts.prove(word<Fact>(FactNames, "a fact"));
    } else if (accept("name")) {
      const NameId id = name();
      model.names[static_cast<size_t>(id)].block = peek().empty() ? 0 : index('^');
    } else if (accept("block")) {
      block();
    } else if (accept("function")) {
      function();
    } else if (accept("mention")) {
      mention();
    } else if (accept("computed")) {
      model.computedKinds.push_back(operand(Type::Kind).as<EntityKind>());
    } else if (accept("setting")) {
      model.settings.push_back(
          {word<SettingInfo::Kind>(SettingKinds, "a kind of setting"), take().str()});
      if (accept("type"))
        model.settings.back().type = cellTypeOf(number<uint8_t>());
    } else if (peek() == "procedure" || peek() == "experiment") {
      const bool isExperiment = take() == "experiment";
      model.procedures.push_back({name(), index(), isExperiment, Deferred::routine(index('@'))});
    } else if (accept("start")) {
      const bool prints = operand(Type::Truth).as<bool>();
      model.starts.push_back({location(), prints});
    } else if (accept("acts")) {
      model.actsWithoutStart = true;
    } else {
      fail("a declaration");
    }
  }

  Module module;
  ModelInfo &model = module.info;
  llvm::StringMap<NameId> names;
  /// The routine or transition that is open.
  Code *code = nullptr;
  SourceLocation lastLocation;
  llvm::StringRef rest;
  size_t lineNumber = 0;
};

} // namespace

Module parse(std::string_view text) { return Parser().parse(text); }

} // namespace gpssc::ir
