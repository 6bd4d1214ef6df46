// The two ways across: entries, by which the model calls C++, and accessors, by which C++ calls
// back.
#include "gpssc/compiler/foreign/Plugin.h"
#include "gpssc/runtime/foreign/Calls.h"

#include <cmath>
#include <fmt/format.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace gpssc::foreign {
namespace {

using rt::ForeignCall;

/// What tells one call from the next.
constexpr std::array CallerMembers{offsetof(ForeignCall, x), offsetof(ForeignCall, location),
                                   offsetof(ForeignCall, function)};

/// By Access::Kind.
constexpr std::array<llvm::StringRef, 7> Accessors{
    "gpss_clock",         "gpss_parameter", "gpss_set_parameter", "gpss_savevalue",
    "gpss_set_savevalue", "gpss_random",    "gpss_evaluate"};

/// The builder must stand before an instruction.
void require(CallBuilder &builder, llvm::Value *holds, llvm::Value *number,
             const std::string &complaint) {
  llvm::Instruction *next = &*builder.GetInsertPoint();
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfElse(holds, next->getIterator(), /*Unreachable=*/true));
  builder.call("gpssc_foreign_misfit", builder.getVoidTy(),
               {number, builder.CreateGlobalString(complaint)});
  builder.SetInsertPoint(next);
}

/// The model keeps its strings in NaNs, so it must never be given one.
void requireFinite(CallBuilder &builder, llvm::Value *number, std::string_view verb) {
  require(builder, builder.createIsFPClass(number, llvm::fcFinite), number,
          fmt::format("{} {{}}, but the model has only finite numbers", verb));
}

llvm::Value *fromModel(CallBuilder &builder, llvm::Value *value,
                       const Function::Parameter &parameter, llvm::Type *type) {
  const auto constant = [&](double number) {
    return llvm::ConstantFP::get(builder.getDoubleTy(), number);
  };
  if (parameter.isText())
    return builder.call("gpssc_foreign_text", type,
                        {value, builder.getInt32(parameter.crossing == Crossing::MutableText)});
  if (parameter.crossing == Crossing::Real)
    return builder.CreateFPTrunc(value, type);
  if (parameter.crossing == Crossing::Truth)
    return builder.CreateFCmpONE(value, constant(0));
  const bool isSigned = parameter.crossing == Crossing::Signed;
  const double limit = std::ldexp(1, static_cast<int>(type->getIntegerBitWidth()) - isSigned);
  require(builder,
          builder.CreateAnd(builder.CreateFCmpOGT(value, constant(isSigned ? -limit - 1 : -1)),
                            builder.CreateFCmpOLT(value, constant(limit))),
          value, fmt::format("is given {{}}, which does not fit its parameter {}", parameter.name));
  return isSigned ? builder.CreateFPToSI(value, type) : builder.CreateFPToUI(value, type);
}

llvm::Value *toModel(CallBuilder &builder, llvm::Value *value, Crossing crossing) {
  llvm::Type *number = builder.getDoubleTy();
  switch (crossing) {
  case Crossing::Nothing: return llvm::ConstantFP::get(number, 0);
  case Crossing::Signed: return builder.CreateSIToFP(value, number);
  case Crossing::Truth:
  case Crossing::Unsigned: return builder.CreateUIToFP(value, number);
  case Crossing::Text:
  case Crossing::MutableText: return builder.call("gpssc_foreign_string", number, {value});
  case Crossing::Real: break;
  }
  value = builder.CreateFPExt(value, number);
  requireFinite(builder, value, "returned");
  return value;
}

llvm::BasicBlock *addHandler(llvm::Function &entry) {
  CallBuilder builder(llvm::BasicBlock::Create(entry.getContext(), "threw", &entry));
  entry.setPersonalityFn(llvm::cast<llvm::Constant>(
      builder.module()
          .getOrInsertFunction("__gxx_personality_v0",
                               llvm::FunctionType::get(builder.getInt32Ty(), /*isVarArg=*/true))
          .getCallee()));
  llvm::LandingPadInst *pad =
      builder.CreateLandingPad(llvm::StructType::get(builder.getPtrTy(), builder.getInt32Ty()), 1);
  pad->addClause(llvm::ConstantPointerNull::get(builder.getPtrTy()));
  builder.call("gpssc_foreign_caught", builder.getVoidTy(), {builder.CreateExtractValue(pad, 0)});
  builder.CreateUnreachable();
  return builder.GetInsertBlock();
}

/// Replaces the call with a call of its routine.
void bind(llvm::CallBase &original, const Access &access, size_t index) {
  CallBuilder builder(&original);
  llvm::Type *number = builder.getDoubleTy();
  llvm::SmallVector<llvm::Value *> arguments{builder.loadMember(offsetof(ForeignCall, sim)),
                                             builder.loadMember(offsetof(ForeignCall, x))};
  if (access.takesText() && !access.text)
    arguments.push_back(builder.call("gpssc_foreign_number", number, {original.getArgOperand(0)}));
  if (access.kind == Access::Random) {
    arguments.push_back(builder.CreateSIToFP(original.getArgOperand(0), number));
  } else if (access.takesNumber()) {
    arguments.push_back(original.getArgOperand(1));
    requireFinite(builder, arguments.back(), "tried to store");
  }

  // An expression may call C++ again.
  llvm::SmallVector<std::pair<size_t, llvm::Value *>> saved;
  if (access.kind == Access::Evaluate)
    for (const size_t offset : CallerMembers)
      saved.emplace_back(offset, builder.loadMember(offset));
  llvm::CallInst *call =
      builder.call(std::string(RoutinePrefix) + accessRoutine(index), number, arguments);
  for (const auto &[offset, value] : saved)
    builder.CreateStore(value, builder.member(offset));

  replaceCall(original, *call);
}

} // namespace

/// It takes the simulation, the transaction, the place of the call, and the arguments.
void addEntry(const Function &function, llvm::Function &callee) {
  CallBuilder builder(callee.getContext());
  llvm::SmallVector<llvm::Type *> types{builder.getPtrTy(), builder.getPtrTy(),
                                        builder.getInt64Ty()};
  const size_t first = types.size();
  types.append(function.parameters.size(), builder.getDoubleTy());
  auto *entry = llvm::Function::Create(
      llvm::FunctionType::get(builder.getDoubleTy(), types, /*isVarArg=*/false),
      llvm::Function::ExternalLinkage, std::string(EntryPrefix) + function.entry,
      callee.getParent());
  entry->setUWTableKind(llvm::UWTableKind::Sync);
  builder.SetInsertPoint(llvm::BasicBlock::Create(callee.getContext(), "", entry));
  llvm::ReturnInst *exit = builder.CreateRet(llvm::PoisonValue::get(builder.getDoubleTy()));
  builder.SetInsertPoint(exit);

  // These are volatile because a crash reads them.
  builder.CreateStore(entry->getArg(0), builder.member(offsetof(ForeignCall, sim)));
  const std::array<llvm::Value *, 3> caller{entry->getArg(1), entry->getArg(2),
                                            builder.CreateGlobalString(function.name)};
  for (const auto [offset, value] : llvm::zip_equal(CallerMembers, caller))
    builder.CreateStore(value, builder.member(offset), /*isVolatile=*/true);

  llvm::SmallVector<llvm::Value *> arguments;
  for (const auto [index, parameter] : llvm::enumerate(function.parameters))
    arguments.push_back(fromModel(builder, entry->getArg(first + index), parameter,
                                  callee.getArg(index)->getType()));
  llvm::CallInst *call = builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  call->setAttributes(callee.getAttributes().removeFnAttributes(callee.getContext()));
  exit->setOperand(0, toModel(builder, call, function.result));
  llvm::changeToInvokeAndSplitBasicBlock(call, addHandler(*entry));
}

std::vector<Access> bindAccessors(llvm::Module &module, Locate locate) {
  std::vector<Access> accesses;
  callByName(module, Accessors);
  for (llvm::CallBase *call : findCalls(module, Accessors)) {
    Access access{
        static_cast<Access::Kind>(llvm::find(Accessors, calleeName(*call)) - Accessors.begin()),
        locate(*call)};
    if (llvm::StringRef text;
        access.takesText() && llvm::getConstantStringInfo(call->getArgOperand(0), text))
      access.text = text.str();
    bind(*call, access, accesses.size());
    accesses.push_back(std::move(access));
  }
  return accesses;
}

} // namespace gpssc::foreign
