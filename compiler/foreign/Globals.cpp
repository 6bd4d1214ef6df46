// Each replication runs the user's files as a new program would: with its own global and static
// variables, freshly initialised. So threads share nothing, and no replication sees another's
// traces.
//
// The variables move into one block, which the runtime keeps for each thread. That takes in the
// guards of local statics, so those too are initialised again. This runs after the optimiser, which
// has by then turned what is never written into constants.
#include "gpssc/compiler/foreign/Plugin.h"
#include "gpssc/runtime/foreign/Calls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ReplaceConstant.h>
#include <map>

namespace gpssc::foreign {
namespace {

class Privatiser {
public:
  explicit Privatiser(llvm::Module &module) : module(module), layout(module.getDataLayout()) {}

  void run(llvm::Function &construct) {
    const std::vector<llvm::Function *> constructors = takeList("llvm.global_ctors"),
                                        destructors = takeList("llvm.global_dtors");
    for (llvm::GlobalAlias &alias : llvm::make_early_inc_range(module.aliases())) {
      alias.replaceAllUsesWith(alias.getAliasee());
      alias.eraseFromParent();
    }
    for (llvm::GlobalVariable &variable : module.globals())
      if (!variable.isDeclaration() && !variable.isConstant())
        markMoving(variable);
    layOut();

    CallBuilder builder(llvm::BasicBlock::Create(module.getContext(), "", &construct));
    builder.call("gpssc_foreign_begin", builder.getVoidTy(),
                 {builder.getInt64(size), builder.getInt64(alignment.value())});
    // Each function finds the block as it starts, so the rest cannot be in the one that makes it.
    auto *initialiser = llvm::Function::Create(
        construct.getFunctionType(), llvm::Function::InternalLinkage, "globals.initialise", module);
    builder.CreateCall(initialiser);
    builder.CreateRetVoid();
    builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", initialiser));
    for (const auto &[variable, offset] : variables)
      initialise(builder, variable, variable->getInitializer());
    for (llvm::Function *destructor : destructors)
      builder.call("gpssc_foreign_at_exit", builder.getInt32Ty(), {destructor});
    for (llvm::Function *constructor : constructors)
      builder.CreateCall(constructor)->setCallingConv(constructor->getCallingConv());
    builder.CreateRetVoid();

    move();
    redirect(module, "__cxa_atexit", "gpssc_foreign_at_end");
    redirect(module, "__cxa_thread_atexit", "gpssc_foreign_at_end");
    redirect(module, "atexit", "gpssc_foreign_at_exit");
  }

private:
  /// In order of priority.
  std::vector<llvm::Function *> takeList(llvm::StringRef name) {
    llvm::GlobalVariable *list = module.getNamedGlobal(name);
    if (!list)
      return {};
    std::multimap<uint64_t, llvm::Function *> entries;
    for (const llvm::Use &use : list->getInitializer()->operands()) {
      const auto *entry = llvm::cast<llvm::Constant>(use);
      if (auto *function = llvm::dyn_cast<llvm::Function>(entry->getAggregateElement(1)))
        entries.emplace(entry->getAggregateElement(0U)->getUniqueInteger().getZExtValue(),
                        function);
    }
    list->eraseFromParent();
    const auto functions = llvm::make_second_range(entries);
    return {functions.begin(), functions.end()};
  }

  /// A constant that holds the address of what moves must move too.
  void markMoving(llvm::Constant &constant) {
    if (!moving.insert(&constant))
      return;
    for (llvm::User *user : constant.users())
      if (auto *holder = llvm::dyn_cast<llvm::Constant>(user))
        markMoving(*holder);
  }

  void layOut() {
    for (llvm::Constant *constant : moving) {
      auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(constant);
      if (!variable)
        continue;
      // The optimiser may rely on the preferred alignment, which can be above the stated one.
      const llvm::Align wanted =
          std::max(layout.getPreferredAlign(variable), variable->getAlign().valueOrOne());
      alignment = std::max(alignment, wanted);
      variables.emplace_back(variable, size = llvm::alignTo(size, wanted));
      size += std::max<uint64_t>(layout.getTypeAllocSize(variable->getValueType()), 1);
    }
  }

  /// The block starts as zeros.
  void initialise(CallBuilder &builder, llvm::Value *address, llvm::Constant *value) {
    llvm::Type *type = value->getType();
    if (value->isNullValue() || llvm::isa<llvm::UndefValue>(value))
      return;
    if (!type->isAggregateType()) {
      builder.CreateAlignedStore(value, address, llvm::Align());
    } else if (!moving.contains(value)) {
      auto *image = new llvm::GlobalVariable(module, type, /*isConstant=*/true,
                                             llvm::GlobalValue::PrivateLinkage, value, "image");
      builder.CreateMemCpy(address, {}, image, {}, layout.getTypeAllocSize(type).getFixedValue());
    } else {
      for (unsigned i = 0; i < value->getNumOperands(); ++i)
        initialise(builder, builder.CreateConstInBoundsGEP2_32(type, address, 0, i),
                   value->getAggregateElement(i));
    }
  }

  void move() {
    llvm::SmallVector<llvm::Constant *> all;
    for (const auto &[variable, offset] : variables) {
      variable->setInitializer(nullptr);
      all.push_back(variable);
    }
    llvm::convertUsersOfConstantsToInstructions(all);
    for (const auto &[variable, offset] : variables) {
      llvm::DenseMap<llvm::Function *, llvm::Value *> addresses;
      variable->removeDeadConstantUsers();
      while (!variable->use_empty()) {
        auto *user = llvm::cast<llvm::Instruction>(variable->user_back());
        llvm::Value *&address = addresses[user->getFunction()];
        if (!address) {
          CallBuilder builder(&*user->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
          address = builder.CreateConstInBoundsGEP1_64(
              builder.getInt8Ty(), builder.loadMember(offsetof(rt::ForeignCall, globals)), offset);
        }
        const auto *call = llvm::dyn_cast<llvm::CallInst>(user);
        if (call && call->getIntrinsicID() == llvm::Intrinsic::threadlocal_address) {
          user->replaceAllUsesWith(address);
          user->eraseFromParent();
        } else {
          user->replaceUsesOfWith(variable, address);
        }
      }
      variable->eraseFromParent();
    }
    // A function that took only an address now reads memory.
    for (llvm::Function &function : module)
      if (!function.isDeclaration() && !variables.empty())
        function.removeFnAttr(llvm::Attribute::Memory);
  }

  llvm::Module &module;
  const llvm::DataLayout &layout;
  /// The variables, and each constant that mentions one.
  llvm::SetVector<llvm::Constant *> moving;
  std::vector<std::pair<llvm::GlobalVariable *, uint64_t>> variables;
  uint64_t size = 0;
  llvm::Align alignment;
};

} // namespace

void privatiseGlobals(llvm::Module &module, llvm::Function &construct) {
  Privatiser(module).run(construct);
}

} // namespace gpssc::foreign
