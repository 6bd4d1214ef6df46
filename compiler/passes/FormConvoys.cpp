// Finds the conditions at which one waiter's failure settles that of others. See Retry.cpp.
//
// That is so if the condition reads nothing of the transaction; or only which entity to look at; or
// compares what is the same for all with a key of the transaction's own, which cannot change while
// it waits. This expects one block to a transition.
#include "gpssc/compiler/passes/Passes.h"

#include <llvm/ADT/STLExtras.h>
#include <map>

namespace gpssc::passes {
namespace {

using ir::Instruction;
using ir::Op;

/// What a value depends on.
enum Source : uint8_t { Constant = 0, Own = 1, Shared = 2, Unknown = Own | Shared };

/// Whether an operation can change the key or the priority of a transaction that waits.
bool reachesWaiters(const Instruction &instruction) {
  return instruction.op == Op::AlterMembers || instruction.op == Op::Execute ||
         (instruction.op == Op::Library && instruction.operands[0] == Builtin::DoCommand);
}

class Former {
public:
  explicit Former(ir::Module &module) : module(module) {}

  void form(uint32_t block) {
    ir::Code &code = module.transitions[block];
    const auto watching = std::ranges::find_if(code.blocks, [](const ir::BasicBlock &instructions) {
      return std::ranges::count(instructions, Op::Watch, &Instruction::op);
    });
    if (watching == code.blocks.end())
      return;
    // A refusal takes the second way out of each branch.
    std::vector<Instruction> tests;
    ir::BasicBlock *part = &*watching;
    for (; part->back().op == Op::Branch; part = &code.blocks[part->back().operands[2].as()])
      std::copy(part->begin(), part->end() - 1, std::back_inserter(tests));
    if (part->front().op != Op::Retry)
      return;

    const std::optional<Wait> wait = analyse(tests, code.registers);
    if (!wait)
      return;
    part->front().op = Op::RetryInConvoy;
    part->front().operands = {block, wait->condition, wait->relation, wait->shared, wait->key};
  }

private:
  /// The transaction waits until `shared` stands in `relation` to `key`. By default that never
  /// holds, so that the leader's failure settles everybody's.
  struct Wait {
    Relation relation = Relation::L;
    ir::Operand shared = 0.0, key = 0.0;
    /// Equal for blocks whose waiters wait on the same value, if they watch the same chains.
    int64_t condition = 0;
  };

  /// Equal expressions get equal numbers, from 1.
  int64_t numberOf(const std::vector<int64_t> &expression) {
    return numbers.try_emplace(expression, numbers.size() + 1).first->second;
  }

  static Relation mirrored(Relation relation) {
    using enum Relation;
    constexpr std::array Mirror{E, NE, G, GE, L, LE};
    return Mirror[static_cast<size_t>(relation)];
  }

  static bool readsEntity(const Instruction &instruction) {
    return (instruction.op == Op::Read && instruction.operands[0] != Attribute::MB) ||
           instruction.op == Op::GetSavevalue;
  }

  bool isShared(int64_t routine) {
    // A routine that calls itself is not.
    if (const auto [known, isNew] = sharedRoutines.try_emplace(routine, false); !isNew)
      return known->second;
    bool shared = true;
    module.routines[routine].forEach([&](const Instruction &instruction) {
      shared &= instruction.op == Op::Return || !(sourceOf(instruction) & Own);
    });
    return sharedRoutines[routine] = shared;
  }

  /// Leaving its operands aside.
  Source sourceOf(const Instruction &instruction) {
    const auto &operands = instruction.operands;
    const auto sharedIf = [](bool is) { return is ? Shared : Unknown; };
    using enum Op;
    if (readsEntity(instruction) ||
        llvm::is_contained({GetElement, NameValue, CanSeize, CanEnter}, instruction.op))
      return Shared;
    switch (instruction.op) {
    case GetCell: return Own;
    case ReadAtomic: {
      using enum Attribute;
      const auto attribute = operands[0].as<Attribute>();
      return llvm::is_contained({A1, PR, XN1}, attribute)
                 ? Own
                 : sharedIf(attribute == AC1 || attribute == C1);
    }
    case Call: return sharedIf(isShared(operands[0].as()));
    case Admits: {
      if (operands[0].isRegister() || operands[0].as() > module.info.blockCount())
        return Unknown;
      const Deferred probe = module.info.blocks[operands[0].as()].probe;
      return sharedIf(!probe || isShared(probe.routineIndex()));
    }
    // Under the rescan policy others move between two waiters, and this wakes nobody.
    case NameNumber: return sharedIf(!module.info.facts[Fact::Rescans]);
    default:
      return instruction.has(ir::Pure) ||
                     llvm::is_contained({ToNumber, Add, Subtract, Multiply, Divide, Quotient,
                                         Remainder, DivideOrZero, RemainderOrZero, Math, Make, Find,
                                         Create, Require, MatrixIndex, BeginCall, EndCall, Watch,
                                         EnterOnce},
                                        instruction.op)
                 ? Constant
                 : Unknown;
    }
  }

  std::optional<Wait> analyse(const std::vector<Instruction> &tests, uint32_t registers) {
    // Waiters that watch the same chains have read the same entity, if they have read only one.
    const auto isShared = [&](const Instruction &test) { return sourceOf(test) == Shared; };
    const auto first = std::ranges::find_if(tests, isShared);
    const bool readsOne = std::ranges::count_if(tests, isShared) == 1 && readsEntity(*first);

    std::vector<unsigned> sources(registers);
    const auto source = [&](ir::Operand operand) {
      return operand.isRegister() ? sources[operand.as()] : unsigned{Constant};
    };
    std::vector<int64_t> values(registers), whole{-1};
    const auto valueOf = [&](ir::Operand operand) {
      return operand.isRegister() ? values[operand.as()] : numberOf({-2, operand.as()});
    };
    for (const Instruction &test : tests) {
      if (&test == &tests.back() && test.op == Op::Compare) {
        Wait wait{test.operands[0].as<Relation>(), test.operands[1], test.operands[2]};
        if (source(wait.key) & Shared)
          wait = {mirrored(wait.relation), wait.key, wait.shared};
        wait.condition = valueOf(wait.shared);
        if (!(source(wait.key) & Shared) && !(source(wait.shared) & Own))
          return wait;
      }
      unsigned result = sourceOf(test);
      std::vector<int64_t> expression{static_cast<int64_t>(test.op)};
      for (size_t i = 0; i < test.operands.size(); ++i) {
        if (readsOne && &test == &*first && ir::isEntity(test.operandType(i)))
          continue;
        result |= source(test.operands[i]);
        expression.push_back(valueOf(test.operands[i]));
      }
      if (result == Unknown)
        return std::nullopt;
      if (test.result != ir::Register::None) {
        sources[static_cast<size_t>(test.result)] = result;
        whole.push_back(values[static_cast<size_t>(test.result)] = numberOf(expression));
      }
    }
    if (source(tests.back().result) & Own)
      return std::nullopt;
    return Wait{.condition = numberOf(whole)};
  }

  ir::Module &module;
  std::map<int64_t, bool> sharedRoutines;
  std::map<std::vector<int64_t>, int64_t> numbers;
};

} // namespace

void formConvoys(ir::Module &module) {
  bool isSafe = module.info.facts[Fact::Unmonitored];
  module.forEachInstruction(
      [&](const Instruction &instruction) { isSafe &= !reachesWaiters(instruction); });
  Former former(module);
  for (uint32_t block = 1; isSafe && block < module.transitions.size(); ++block)
    former.form(block);
}

} // namespace gpssc::passes
