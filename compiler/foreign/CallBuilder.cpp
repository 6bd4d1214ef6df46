#include "gpssc/compiler/foreign/Plugin.h"
#include "gpssc/runtime/foreign/Calls.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

namespace gpssc::foreign {

using rt::ForeignCall;

llvm::Value *CallBuilder::member(size_t offset) {
  auto *call = module().getOrInsertGlobal("gpssc_foreign_call",
                                          llvm::ArrayType::get(getInt8Ty(), sizeof(ForeignCall)));
  call->setThreadLocalMode(llvm::GlobalValue::LocalExecTLSModel);
  call->setAlignment(llvm::Align(alignof(ForeignCall)));
  return CreateConstInBoundsGEP1_64(getInt8Ty(), CreateThreadLocalAddress(call), offset);
}

llvm::CallInst *CallBuilder::call(const llvm::Twine &name, llvm::Type *result,
                                  llvm::ArrayRef<llvm::Value *> arguments) {
  llvm::SmallVector<llvm::Type *> types;
  for (const llvm::Value *argument : arguments)
    types.push_back(argument->getType());
  return CreateCall(module().getOrInsertFunction(
                        name.str(), llvm::FunctionType::get(result, types, /*isVarArg=*/false)),
                    arguments);
}

std::vector<llvm::CallBase *> findCalls(llvm::Module &module,
                                        llvm::ArrayRef<llvm::StringRef> callees) {
  std::vector<llvm::CallBase *> calls;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
          call && call->getCalledFunction() && call->getCalledFunction()->isDeclaration() &&
          llvm::is_contained(callees, calleeName(*call)))
        calls.push_back(call);
  return calls;
}

void callByName(llvm::Module &module, llvm::ArrayRef<llvm::StringRef> callees) {
  for (const llvm::StringRef name : callees) {
    llvm::Function *callee = module.getFunction(name);
    if (!callee || !callee->isDeclaration() || !callee->hasAddressTaken())
      continue;
    auto *caller = llvm::Function::Create(callee->getFunctionType(),
                                          llvm::Function::InternalLinkage, name + ".call", module);
    callee->replaceUsesWithIf(caller, [](const llvm::Use &use) {
      const auto *call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
      return !call || !call->isCallee(&use);
    });
    CallBuilder builder(llvm::BasicBlock::Create(module.getContext(), "", caller));
    const llvm::SmallVector<llvm::Value *> arguments(llvm::make_pointer_range(caller->args()));
    llvm::Value *result = builder.CreateCall(callee, arguments);
    builder.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
  }
}

void redirect(llvm::Module &module, llvm::StringRef from, llvm::StringRef to) {
  if (llvm::Function *function = module.getFunction(from))
    function->replaceAllUsesWith(
        module.getOrInsertFunction(to, function->getFunctionType()).getCallee());
}

void replaceCall(llvm::CallBase &old, llvm::CallInst &replacement) {
  if (!old.use_empty())
    old.replaceAllUsesWith(&replacement);
  if (auto *invoke = llvm::dyn_cast<llvm::InvokeInst>(&old)) {
    llvm::BasicBlock *handler = invoke->getUnwindDest();
    llvm::changeToCall(invoke)->eraseFromParent();
    llvm::changeToInvokeAndSplitBasicBlock(&replacement, handler);
  } else {
    old.eraseFromParent();
  }
}

} // namespace gpssc::foreign
