// The transition IR.
//
// A transition is what a transaction does from the moment that it starts on a block until it comes
// to rest or goes on to another transition. A routine computes a value: a variable, a procedure, a
// deferred operand, or the model's commands. Both are graphs of basic blocks over registers that
// are assigned once.
#pragma once

#include "gpssc/runtime/common/ModelInfo.h"

#include <bit>
#include <llvm/ADT/SmallVector.h>

namespace gpssc::ir {

enum class Type : uint8_t {
  None,
  // A register or a constant. A Number is also a Value.
  Number,
  Value,
  Integer,
  Truth,
  Resume,
  // Only a register. Each kind of entity is also an Entity.
  Entity,
#define ENTITY(Id, ...) Id,
#include "gpssc/language/Entities.def"
  // Only a constant.
  Block,
  Entry,
  Target,
  Thunk,
  Text,
  Name,
  Draw,
  Kind,
  Attribute,
  Relation,
  Builtin,
  Fate,
  LinkOrder,
  Label,
  Routine,
  Local,
};

constexpr Type typeOf(EntityKind kind) {
  return static_cast<Type>(static_cast<unsigned>(Type::Entity) + 1 + static_cast<unsigned>(kind));
}
constexpr bool isEntity(Type type) { return type >= Type::Entity && type < Type::Block; }

enum class Op : uint8_t {
#define OPERATION(Id, ...) Id,
#include "gpssc/language/Operations.def"
#define OPERATION(Id, ...) Id,
#include "gpssc/compiler/ir/Control.def"
};

/// See Operations.def. An operation that Ends is the last of its basic block.
enum Trait : uint8_t { Plain = 0, Pure = 1, Rests = 2, Readies = 4, Wakes = 8, Ends = 16 };

struct OpInfo {
  std::string_view spelling, id;
  unsigned traits;
  Type result;
  std::vector<Type> operands;
};
std::span<const OpInfo> allOps();
inline const OpInfo &info(Op op) { return allOps()[static_cast<size_t>(op)]; }
using gpssc::info;

enum class Register : uint32_t { None = ~0U };
enum class Label : uint32_t {};

/// The operation gives its type.
class Operand {
public:
  Operand() = default;
  Operand(Register reg) : bits(static_cast<int64_t>(reg)), holdsRegister(true) {}
  Operand(double number) : bits(std::bit_cast<int64_t>(number)) {}
  Operand(Deferred deferred) : bits(deferred.code) {}
  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  Operand(T constant) : bits(static_cast<int64_t>(constant)) {}

  bool isRegister() const { return holdsRegister; }
  Register reg() const { return static_cast<Register>(bits); }
  double number() const { return std::bit_cast<double>(bits); }
  Deferred deferred() const { return {bits}; }
  template <class T = int64_t> T as() const { return static_cast<T>(bits); }

  bool operator==(const Operand &) const = default;

private:
  int64_t bits = 0;
  bool holdsRegister = false;
};

struct Instruction {
  Op op{};
  Register result = Register::None;
  SourceLocation location;
  llvm::SmallVector<Operand, 4> operands;

  bool has(unsigned traits) const { return info(op).traits & traits; }
  Type operandType(size_t index) const {
    return index < info(op).operands.size() ? info(op).operands[index] : Type::Value;
  }
  /// An entity's type follows from the instruction's Kind operand.
  Type resultType() const {
    return info(op).result == Type::Entity ? typeOf(operands[0].as<EntityKind>()) : info(op).result;
  }
};

using BasicBlock = std::vector<Instruction>;

/// The code of a transition or a routine. The first basic block is its entry.
struct Code {
  std::vector<BasicBlock> blocks;
  uint32_t registers = 0;
  /// The parameters are the first of the locals. The others start as UNSPECIFIED.
  uint32_t parameters = 0, locals = 0;

  bool empty() const { return blocks.empty(); }
  Register newRegister() { return Register{registers++}; }
  size_t size() const;

  template <class Visit> void forEach(Visit visit) {
    for (BasicBlock &block : blocks)
      std::ranges::for_each(block, visit);
  }
  template <class Visit> void forEach(Visit visit) const {
    for (const BasicBlock &block : blocks)
      std::ranges::for_each(block, visit);
  }
};

struct Routine : Code {
  /// Only for those who read the IR.
  std::string name;
};

struct Module {
  ModelInfo info;
  /// By the block that they start on, from 1. The one past the last block catches a transaction
  /// that runs off the end. A transition that nothing starts is empty.
  std::vector<Code> transitions;
  std::vector<Routine> routines;

  template <class Visit> void forEachCode(Visit visit) {
    std::ranges::for_each(routines, visit);
    std::ranges::for_each(transitions, visit);
  }
  template <class Visit> void forEachCode(Visit visit) const {
    std::ranges::for_each(routines, visit);
    std::ranges::for_each(transitions, visit);
  }
  template <class Visit> void forEachInstruction(Visit visit) const {
    forEachCode([&](const Code &code) { code.forEach(visit); });
  }
};

/// Stands for a block that only the run can tell.
constexpr uint32_t AnyBlock = ~0U;

/// The blocks at which this instruction can cause some transaction to resume.
llvm::SmallVector<uint32_t, 2> resumesOf(const Instruction &instruction);
/// By block: whether the scheduler, or a computed goto, can start a transaction there.
std::vector<bool> findResumePoints(const Module &module);
/// By register: the slot of the fixed entity that it holds, or -1.
std::vector<int64_t> findFixedSlots(const Code &code);
/// Whether the model calls that library procedure anywhere.
bool calls(const Module &module, Builtin procedure);

} // namespace gpssc::ir
