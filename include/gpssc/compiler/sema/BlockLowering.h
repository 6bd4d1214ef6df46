// Lowers one block to its transition. There is a member for each verb, so a verb without one does
// not link. The rules themselves are the runtime's: this only evaluates operands, in World's order,
// and chooses the next block.
#pragma once

#include "gpssc/compiler/sema/Lowering.h"

namespace gpssc::sema {

/// Opens a transition: sends back a transaction that came by way of an EXECUTE.
void returnFromExecute(Context &context, uint32_t block);

class BlockLowering : OperandChecks {
public:
  /// `probed` says, by block, whether a TRANSFER asks it if it would admit a transaction. Lowering
  /// a TRANSFER adds to it.
  BlockLowering(Context &context, uint32_t block, std::vector<bool> &probed)
      : OperandChecks(context, context.model.blocks[block - 1]), block(block), probed(probed) {}

  void lowerTransition();
  /// The routine that answers such a TRANSFER, or nothing if this block never refuses.
  Deferred lowerProbe();
  /// For a GENERATE: makes its first transaction, or the successor of the one that has entered.
  void scheduleArrival(bool isFirst);

private:
#define BLOCK(Id, ...) void lower##Id();
#include "gpssc/language/Statements.def"

  /// What SELECT, COUNT and GATE ask of an entity.
  struct Query {
    Attribute attribute = Attribute::X;
    Relation relation = Relation::E;
    /// For a state such as NU, the attribute's value in that state.
    std::optional<double> wanted;
  };

  Operand emit(Op op, llvm::ArrayRef<Operand> operands = {}) { return context.emit(op, operands); }
  Operand entity(EntityKind kind, char letter = 'A') {
    return lowerEntity(context, kind, operand(letter));
  }
  /// The block that the operand names, or the next one if it is omitted.
  Operand destination(char letter, bool bound = false);
  uint32_t next() const { return block + 1; }

  void enter() { emit(Op::Enter, {block}); }
  /// Ends the transition by moving on, once the scheduler has had its say.
  void proceed(Operand target);
  void proceedAtOnce(Operand target);
  /// Takes that operand's exit unless the condition holds.
  void divertUnless(Operand condition, char exit);

  /// Whether --set could give a time that, if written, would have made the clock real.
  bool mayBeSetFractional(char letter) const;
  Operand time(char letter);
  Operand interval();
  /// Comes to rest on the retry chains of what `holds` reads, unless it is true.
  void waitUntil(llvm::function_ref<Operand()> holds);
  /// Under the rescan policy, a GENERATE makes its next transaction only as this one leaves it, so
  /// a block that follows one and can refuse must do that itself.
  bool holdsBackArrivals() const;
  void leaveGenerate();
  /// Operand B of a block that updates a stored value, combined with `old` if A has a sign.
  Operand updated(llvm::function_ref<Operand()> old, Operand value);
  Operand storedValue(char letter);
  Operand units();
  Operand condition();
  void lowerConditional(char exit);
  void transferToFirstAdmitting(bool isAll);
  void transferByChance();
  Relation relation(bool allowsExtremes);
  Query query(bool isGate);
  Operand search(Op op);
  Operand limit(char letter);
  Deferred memberAttribute(char letter);
  Deferred memberReference(char attribute, char reference);
  Operand dataStream();
  Operand library(Builtin procedure, Operand first, Operand second = 0.0);
  void divertOnStreamError(Operand code);

  uint32_t block;
  std::vector<bool> &probed;
};

} // namespace gpssc::sema
