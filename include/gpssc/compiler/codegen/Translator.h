// From the transition IR to LLVM IR.
//
// Every operation becomes a call of the runtime's function for it. Each transition is a function
// that ends in a tail call: of the next transition or, once the transaction rests, of the
// dispatcher, which tail-calls the transition of whoever moves next. So the stack never grows, and
// the time to compile grows only as the model does.
#pragma once

#include "gpssc/compiler/codegen/Codegen.h"
#include "gpssc/compiler/codegen/LineTables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace gpssc::codegen {

class Translator {
public:
  Translator(const ir::Module &source, const Job &job, llvm::Module &module);
  void translate(unsigned cpuLevel);

private:
  // Dispatch.cpp
  llvm::Function *create(llvm::FunctionType *type, const std::string &name);
  llvm::Function *createTransition(const std::string &name);
  void declareFunctions();
  llvm::GlobalVariable *global(llvm::Constant *value, const std::string &name);
  llvm::GlobalVariable *table(llvm::ArrayRef<llvm::Constant *> all, const std::string &name);
  llvm::CallInst *callTransition(llvm::Value *callee, llvm::Value *mover, llvm::Value *row);
  void tailCall(llvm::Value *callee, llvm::Value *mover, llvm::Value *row = nullptr);
  void resumeAt(llvm::Value *block);
  llvm::BasicBlock *restBlock();
  /// The ways to the next transaction that need no call. One in a slot goes straight to its block.
  void defineShortcuts(llvm::BasicBlock *otherwise);
  void defineDispatcher();
  /// Lays out an rt::Body.
  void defineBody(unsigned cpuLevel);

  // Translate.cpp
  void setLine(SourceLocation location);
  void begin(llvm::Function &function, SourceLocation start = {});
  llvm::BasicBlock *newBlock(const char *name = "");
  llvm::Constant *constantOf(ir::Operand operand, llvm::Type *type);
  /// A constant of the present instruction. Where its peers differ in it, it comes from the row.
  llvm::Value *shared(llvm::function_ref<llvm::Constant *(const ir::Instruction &)> constant);
  /// An operand of the present instruction.
  llvm::Value *operand(size_t index, llvm::Type *type);
  /// The place of the present instruction, as the runtime takes it.
  llvm::Value *location();
  llvm::Function &runtimeFunction(std::string_view id, size_t operands);
  llvm::Value *callRuntime(std::string_view id, llvm::ArrayRef<llvm::Value *> operands = {},
                           llvm::Value *location = nullptr);
  llvm::Value *callOperation(const ir::Instruction &instruction);
  llvm::Value *callForeign(const ir::Instruction &instruction);
  llvm::Value *translate(const ir::Instruction &instruction);
  void defineTransitions(const std::vector<uint32_t> &group);
  /// `alike` differ at most in their constants.
  void define(llvm::Function &function, const std::vector<const ir::Code *> &alike);

  const ir::Module &source;
  BodyKind kind;
  llvm::Module &module;
  llvm::IRBuilder<> builder;
  llvm::PointerType *pointer;
  std::vector<std::vector<uint32_t>> groups;
  std::vector<size_t> carried;
  std::optional<LineTables> lines;
  llvm::FunctionType *transitionType = nullptr;
  /// By block, as `transitions` is: its constants, if it shares its function.
  std::vector<llvm::Constant *> rows;
  std::vector<llvm::Function *> routines, transitions;
  llvm::Function *dispatcher = nullptr, *advanceFinisher = nullptr;
  llvm::GlobalVariable *resumeTable = nullptr, *rowTable = nullptr;

  // Of the function that is being defined.
  llvm::Value *sim = nullptr, *transaction = nullptr;
  std::vector<llvm::Value *> registers, locals;
  std::vector<llvm::BasicBlock *> labels;
  llvm::BasicBlock *atRest = nullptr;
  /// The present instruction, in each of the transitions that share the function.
  std::vector<const ir::Instruction *> peers;
  /// The constants in which they differ.
  std::vector<std::vector<llvm::Constant *>> columns;
};

} // namespace gpssc::codegen
