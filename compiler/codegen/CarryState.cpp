// Tells LLVM two things about the Simulation that it cannot know.
//
// The pointers to the arrays behind it are constant offsets. And a transition's last arguments are
// copies of the carried fields, which nothing writes but a store at that offset, or a call. A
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
  Carrier(llvm::Function &function, const ModelInfo &model, std::span<const size_t> offsets)
      : function(function), sim(function.getArg(0)), layout(model),
        builder(&function.getEntryBlock().front()) {
    if (function.getCallingConv() != llvm::CallingConv::PreserveNone)
      return;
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
  using Seen = llvm::SmallPtrSet<llvm::Value *, 8>;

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
  bool mayReachCarried(llvm::Value *address, size_t offset, size_t size, Seen &seen) const {
    llvm::Value *base = stripOffset(address, offset);
    if (base == sim)
      return copies.lower_bound(offset) != copies.lower_bound(offset + size);
    const auto mayReach = [&](llvm::Value *choice) {
      return choice->getType()->isPointerTy() && mayReachCarried(choice, offset, size, seen);
    };
    return llvm::isa<llvm::PHINode, llvm::SelectInst>(base) && seen.insert(base).second &&
           llvm::any_of(llvm::cast<llvm::User>(base)->operands(), mayReach);
  }
  bool mayReachCarried(llvm::Value *address, size_t size) const {
    Seen seen;
    return mayReachCarried(address, 0, size, seen);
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
    else if (mayReachCarried(store.getPointerOperand(),
                             function.getDataLayout().getTypeStoreSize(value->getType())))
      reloadAfter(store);
  }

  void visit(llvm::CallInst &call) {
    const auto *filling = llvm::dyn_cast<llvm::MemIntrinsic>(&call);
    const bool mayWrite = filling ? mayReachCarried(filling->getRawDest(), layout.size)
                                  : !llvm::isa<llvm::IntrinsicInst>(call);
    if (mayWrite && !call.isMustTailCall() && !call.doesNotReturn())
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

std::vector<size_t> carriedFields(const ir::Module &source) {
  // The calling convention passes no more numbers than this in registers.
  constexpr size_t MostCarried = 8;
  const ModelInfo &model = source.info;
  std::vector<size_t> offsets{rt::ClockOffset};
  for (size_t slot = 0; slot < model.facts.eventSlots; ++slot)
    offsets.push_back(rt::slotTimeOffset(slot));
  bool usesList = false;
  source.forEachInstruction(
      [&](const ir::Instruction &instruction) { usesList |= instruction.op == ir::Op::Advance; });
  if (usesList || model.facts.eventLanes)
    offsets.insert(offsets.end(), {rt::HeadTimeOffset, rt::AdvanceEndOffset});

  // A shared function would reach a site's next draw by an offset that varies.
  const auto isShared = [](const std::vector<uint32_t> &group) { return group.size() > 1; };
  if (offsets.size() + model.drawSites - 1 <= MostCarried &&
      std::ranges::none_of(groupTransitions(source, /*shares=*/true), isShared))
    for (size_t site = 1; site < model.drawSites; ++site)
      offsets.push_back(rt::nextDrawOffset(rt::Layout(model), site));
  return offsets;
}

void carryState(llvm::Module &module, const ir::Module &source) {
  const std::vector<size_t> offsets = carriedFields(source);
  for (llvm::Function &function : module)
    if (function.hasFnAttribute(TakesSimulation))
      Carrier(function, source.info, offsets).run();
}

} // namespace gpssc::codegen
