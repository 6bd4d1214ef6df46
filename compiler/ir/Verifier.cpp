// Checks what the passes and code generation take for granted.
#include "gpssc/compiler/ir/Text.h"

#include <cmath>
#include <fmt/format.h>

namespace gpssc::ir {
namespace {

bool accepts(Type wanted, Type given) {
  return wanted == given || (wanted == Type::Value && given == Type::Number) ||
         (wanted == Type::Resume && given == Type::Integer) ||
         (wanted == Type::Entity && isEntity(given));
}

/// Cooper, Harvey and Kennedy's iteration, over the blocks in reverse postorder.
class Dominators {
public:
  explicit Dominators(const Code &code) : rank(code.blocks.size(), Unreached) {
    std::vector<std::vector<uint32_t>> predecessors(code.blocks.size());
    std::vector<uint32_t> postorder;
    std::vector<std::pair<uint32_t, size_t>> path{{0, 0}};
    rank[0] = 0;
    while (!path.empty()) {
      auto &[block, operand] = path.back();
      const Instruction &last = code.blocks[block].back();
      if (operand == last.operands.size()) {
        rank[block] = static_cast<uint32_t>(postorder.size());
        postorder.push_back(block);
        path.pop_back();
      } else if (const size_t i = operand++; last.operandType(i) == Type::Label) {
        const auto successor = last.operands[i].as<uint32_t>();
        predecessors[successor].push_back(block);
        if (rank[successor] == Unreached) {
          rank[successor] = 0;
          path.emplace_back(successor, 0);
        }
      }
    }

    parent.assign(code.blocks.size(), Unreached);
    parent[0] = 0;
    for (bool changed = true; std::exchange(changed, false);) {
      for (auto block = postorder.rbegin() + 1; block != postorder.rend(); ++block) {
        uint32_t common = Unreached;
        for (const uint32_t predecessor : predecessors[*block])
          if (parent[predecessor] != Unreached)
            common = common == Unreached ? predecessor : meet(common, predecessor);
        changed |= std::exchange(parent[*block], common) != common;
      }
    }
  }

  bool dominates(uint32_t a, uint32_t b) const {
    return rank[b] == Unreached || (rank[a] != Unreached && meet(a, b) == a);
  }

private:
  static constexpr uint32_t Unreached = ~0U;

  uint32_t meet(uint32_t a, uint32_t b) const {
    while (a != b) {
      uint32_t &lower = rank[a] < rank[b] ? a : b;
      lower = parent[lower];
    }
    return a;
  }

  std::vector<uint32_t> rank, parent;
};

class Verifier {
public:
  explicit Verifier(const Module &module) : module(module), model(module.info) {}

  void verify() {
    tables();
    for (size_t i = 0; i < module.routines.size(); ++i) {
      where = fmt::format("routine @{}", i);
      code(module.routines[i], /*isTransition=*/false);
    }
    for (size_t block = 0; block < module.transitions.size(); ++block) {
      where = fmt::format("transition ^{}", block);
      if (!module.transitions[block].empty())
        code(module.transitions[block], /*isTransition=*/true);
    }
    const std::vector<bool> resumes = findResumePoints(module);
    for (size_t block = 0; block < resumes.size(); ++block) {
      where = fmt::format("transition ^{}", block);
      check(!resumes[block] || !module.transitions[block].empty(),
            "a transaction can resume here, but there is no code");
    }
  }

private:
  struct Definition {
    Type type = Type::None;
    uint32_t block = 0;
    size_t position = 0;
  };

  void check(bool holds, std::string_view complaint) const {
    if (!holds)
      throw InvalidIR(fmt::format("{}: {}{}", where,
                                  current ? fmt::format("{}: ", info(current->op).spelling) : "",
                                  complaint));
  }

  bool isBlock(int64_t block) const { return block >= 1 && block <= model.blockCount(); }
  bool isDeferred(Deferred deferred) const {
    return !deferred.isRoutine() || (deferred.code >= -std::ssize(module.routines) &&
                                     !module.routines[deferred.routineIndex()].parameters);
  }

  void tables() {
    where = "module";
    check(module.routines.size() > ModelInfo::PrimeRoutine,
          "routines @0 and @1 must hold the commands and the priming");
    check(module.transitions.size() == model.blockCount() + 2 && module.transitions[0].empty(),
          "a transition starts on a block that does not exist");
    const unsigned lanes = model.facts.eventLanes;
    check(model.facts.eventSlots <= MaxEventSlots &&
              (!lanes || std::ranges::count(EventLaneWidths, lanes)),
          "the number of event slots or lanes is not supported");
    for (const BlockInfo &block : model.blocks)
      check(isDeferred(block.probe) && (!block.countedWith || isBlock(block.countedWith)),
            "a block refers to something that does not exist");
    for (const FunctionInfo &function : model.functions) {
      check(!function.points.empty(), "a function has no points");
      for (const FunctionInfo::Point &point : function.points)
        check(isDeferred(point.computed), "a function refers to a routine that does not exist");
    }
    for (const ProcedureInfo &procedure : model.procedures)
      check(isDeferred(procedure.entry), "a procedure refers to a routine that does not exist");
  }

  bool isValidConstant(const Code &body, Type type, Operand operand) const {
    const int64_t value = operand.as();
    const auto indexes = [&](size_t size) { return value >= 0 && std::cmp_less(value, size); };
    switch (type) {
    case Type::Number:
    case Type::Value: return std::isfinite(operand.number());
    case Type::Integer: return true;
    case Type::Block: return isBlock(value) || (current->op == Op::Goto && isBlock(value - 1));
    case Type::Entry: return isBlock(value);
    case Type::Resume: return isBlock(value) || isBlock(value - 1);
    case Type::Target: return isDeferred(operand.deferred()) && value <= model.blockCount() + 1;
    case Type::Thunk: return isDeferred(operand.deferred());
    case Type::Text: return indexes(model.texts.size());
    case Type::Name: return indexes(model.names.size());
    case Type::Draw: return indexes(model.drawSites);
    case Type::Label: return value != 0 && indexes(body.blocks.size());
    case Type::Routine: return indexes(module.routines.size());
    case Type::Local: return indexes(body.locals);
    default: return indexes(enumerators(type).size());
    }
  }

  void shape(const Code &body, bool isTransition) {
    const Instruction &instruction = *current;
    const OpInfo &op = info(instruction.op);
    const auto &operands = instruction.operands;
    check(
        operands.size() == op.operands.size() ||
            ((instruction.op == Op::Call || instruction.op == Op::Foreign) && operands.size() > 1),
        "wrong number of operands");
    for (size_t i = 0; i < operands.size(); ++i)
      check(operands[i].isRegister()
                ? instruction.operandType(i) < Type::Block && operands[i].as() < body.registers
                : isValidConstant(body, instruction.operandType(i), operands[i]),
            "an operand is out of range");
    check(instruction.result == Register::None || op.result != Type::None, "it has no result");

    const bool moves = instruction.has(Rests) || instruction.op == Op::Rest ||
                       instruction.op == Op::Goto || instruction.op == Op::GotoComputed;
    check(isTransition ? instruction.op != Op::Return : !moves,
          isTransition ? "only a routine can return" : "only a transition can move or rest");
    if (instruction.op == Op::Goto)
      check(!module.transitions[operands[0].as()].empty(), "that transition has no code");
    if (instruction.op == Op::Call)
      check(module.routines[operands[0].as()].parameters == operands.size() - 1,
            "wrong number of arguments");
    if (instruction.op == Op::Fixed)
      check(!operands[1].isRegister() && operands[1].as<uint64_t>() < model.fixedEntities,
            "there is no such slot");
  }

  template <class Visit> void walk(const Code &body, Visit visit) {
    for (uint32_t block = 0; block < body.blocks.size(); ++block) {
      for (size_t position = 0; position < body.blocks[block].size(); ++position) {
        current = &body.blocks[block][position];
        visit(block, position);
      }
    }
    current = nullptr;
  }

  void code(const Code &body, bool isTransition) {
    check(!body.empty() && std::ranges::none_of(body.blocks, &BasicBlock::empty),
          "a basic block is empty");
    check(body.parameters <= body.locals, "there are more parameters than locals");
    check(!isTransition || !body.locals, "only a routine can have locals");
    std::vector<Definition> definitions(body.registers);
    walk(body, [&](uint32_t block, size_t position) {
      shape(body, isTransition);
      check(current->has(Ends) == (position + 1 == body.blocks[block].size()),
            "a basic block must end with its only terminator");
      if (current->result == Register::None)
        return;
      Definition &definition = definitions[static_cast<size_t>(current->result)];
      check(definition.type == Type::None, "the register is assigned twice");
      definition = {current->resultType(), block, position};
    });

    const Dominators dominators(body);
    walk(body, [&](uint32_t block, size_t position) {
      for (size_t i = 0; i < current->operands.size(); ++i) {
        if (!current->operands[i].isRegister())
          continue;
        const Definition &definition = definitions[current->operands[i].as()];
        check(definition.type != Type::None &&
                  std::pair(definition.block, definition.position) < std::pair(block, position) &&
                  dominators.dominates(definition.block, block),
              "a register is used where it may not have been assigned");
        check(accepts(current->operandType(i), definition.type), "an operand has the wrong type");
      }
    });
  }

  const Module &module;
  const ModelInfo &model;
  std::string where;
  const Instruction *current = nullptr;
};

} // namespace

void verify(const Module &module) { Verifier(module).verify(); }

} // namespace gpssc::ir
