// Tells LLVM two things about the Simulation that it cannot know.
//
// The pointers to the arrays behind it are constant offsets. And a transition's last arguments are
// copies of the carried times, which nothing writes but a store at that offset, or a call. A
// wrongly guessed branch costs the more, the later it is found out; from registers it is found out
// at once. Every store stays, so the runtime always sees the true values.
#include "gpssc/compiler/codegen/Codegen.h"
#include "gpssc/runtime/core/Layout.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace gpssc::codegen {
namespace {

class Carrier {
public:
  Carrier(llvm::Function &function, const ModelInfo &model)
      : function(function), sim(function.getArg(0)), layout(model),
        builder(&function.getEntryBlock().front()) {
    if (function.getCallingConv() != llvm::CallingConv::PreserveNone)
      return;
    const std::vector<size_t> offsets = rt::carriedTimes(model.facts);
    llvm::Argument *argument = function.arg_end() - offsets.size();
    for (const size_t offset : offsets) {
      copies[offset] = builder.CreateAlloca(builder.getDoubleTy());
      builder.CreateStore(argument++, copies[offset]);
    }
  }

  void run() {
    std::vector<llvm::Instruction *> accesses;
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (instruction.mayReadOrWriteMemory())
        accesses.push_back(&instruction);
    for (llvm::Instruction *access : accesses) {
      if (auto *load = llvm::dyn_cast<llvm::LoadInst>(access))
        visit(*load);
      else if (auto *store = llvm::dyn_cast<llvm::StoreInst>(access))
        visit(*store);
      else if (auto *call = llvm::dyn_cast<llvm::CallInst>(access))
        visit(*call);
    }
  }

private:
  llvm::Value *stripOffset(llvm::Value *address, size_t &offset) const {
    llvm::APInt sum(64, 0);
    llvm::Value *base = address->stripAndAccumulateConstantOffsets(function.getDataLayout(), sum,
                                                                   /*AllowNonInbounds=*/true);
    offset += sum.getZExtValue();
    return base;
  }

  llvm::AllocaInst *copyAt(llvm::Value *address, llvm::Type *type) const {
    size_t offset = 0;
    const auto copy = stripOffset(address, offset) == sim ? copies.find(offset) : copies.end();
    return copy != copies.end() && type->getPrimitiveSizeInBits() == 64 ? copy->second : nullptr;
  }

  /// LLVM may have merged two stores into one, whose address it chooses.
  bool mayReachCarried(llvm::Value *address, llvm::SmallPtrSetImpl<llvm::Value *> &seen) const {
    size_t offset = 0;
    llvm::Value *base = stripOffset(address, offset);
    if (base == sim)
      return offset <= copies.rbegin()->first;
    return llvm::isa<llvm::PHINode, llvm::SelectInst>(base) && seen.insert(base).second &&
           llvm::any_of(llvm::cast<llvm::User>(base)->operands(), [&](llvm::Value *choice) {
             return choice->getType()->isPointerTy() && mayReachCarried(choice, seen);
           });
  }
  bool mayReachCarried(llvm::Value *address) const {
    llvm::SmallPtrSet<llvm::Value *, 8> seen;
    return !copies.empty() && mayReachCarried(address, seen);
  }

  llvm::Value *addressOf(size_t offset) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), sim, offset);
  }

  void reloadAfter(llvm::Instruction &writer) {
    builder.SetInsertPoint(writer.getNextNode());
    for (const auto &[offset, copy] : copies)
      builder.CreateStore(builder.CreateLoad(builder.getDoubleTy(), addressOf(offset)), copy);
  }

  void visit(llvm::LoadInst &load) {
    if (llvm::AllocaInst *copy = copyAt(load.getPointerOperand(), load.getType())) {
      load.setOperand(llvm::LoadInst::getPointerOperandIndex(), copy);
      return;
    }
    size_t offset = 0;
    if (stripOffset(load.getPointerOperand(), offset) != sim || !load.getType()->isPointerTy())
      return;
    builder.SetInsertPoint(&load);
    for (const auto array : {layout.blockCounts, layout.substreams, layout.literals, layout.names})
      if (offset == array.pointer)
        load.replaceAllUsesWith(addressOf(array.first));
  }

  void visit(llvm::StoreInst &store) {
    llvm::Value *value = store.getValueOperand();
    builder.SetInsertPoint(&store);
    if (llvm::AllocaInst *copy = copyAt(store.getPointerOperand(), value->getType()))
      builder.CreateStore(value, copy);
    else if (mayReachCarried(store.getPointerOperand()))
      reloadAfter(store);
  }

  void visit(llvm::CallInst &call) {
    const auto reaches = [&](llvm::Value *argument) {
      return argument->getType()->isPointerTy() && mayReachCarried(argument);
    };
    if (!call.isMustTailCall() && !call.doesNotReturn() &&
        (!llvm::isa<llvm::IntrinsicInst>(call) || llvm::any_of(call.args(), reaches)))
      reloadAfter(call);
  }

  llvm::Function &function;
  llvm::Value *sim;
  rt::Layout layout;
  llvm::IRBuilder<> builder;
  /// By offset. SROA turns them into registers.
  std::map<size_t, llvm::AllocaInst *> copies;
};

} // namespace

void carryState(llvm::Module &module, const ModelInfo &model) {
  for (llvm::Function &function : module)
    if (function.hasFnAttribute(TakesSimulation))
      Carrier(function, model).run();
}

} // namespace gpssc::codegen
