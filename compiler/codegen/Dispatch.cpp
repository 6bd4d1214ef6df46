// The model's functions and how control passes among them: tail calls, the tables of resume points,
// the dispatcher, and the Body by which the runtime starts it.
#include "gpssc/compiler/codegen/Translator.h"
#include "gpssc/compiler/foreign/Foreign.h"

#include <fmt/format.h>
#include <llvm/IR/MDBuilder.h>
#include <map>

namespace gpssc::codegen {

using ir::Op;
using llvm::CallingConv::PreserveNone;

/// A routine with no calls and no more operations than this is inlined into its callers.
constexpr size_t LargestInlinedRoutine = 40;
/// With no more functions than this, each gets its own copy of the dispatcher's shortcuts.
constexpr size_t MostDispatcherCopies = 16;

llvm::Function *Translator::create(llvm::FunctionType *type, const std::string &name) {
  auto *function = llvm::Function::Create(type, llvm::Function::InternalLinkage, name, module);
  // A fault is an exception that passes through.
  function->setUWTableKind(llvm::UWTableKind::Sync);
  function->addFnAttr(TakesSimulation);
  function->getArg(0)->setName("sim");
  function->addParamAttr(0, llvm::Attribute::NonNull);
  if (function->arg_size() > 1)
    function->getArg(1)->setName("transaction");
  return function;
}

llvm::Function *Translator::createTransition(const std::string &name) {
  llvm::Function *function = create(transitionType, name);
  function->setCallingConv(PreserveNone);
  function->getArg(2)->setName("row");
  return function;
}

void Translator::declareFunctions() {
  for (const ir::Routine &routine : source.routines) {
    llvm::SmallVector<llvm::Type *> parameters{pointer, pointer};
    parameters.append(routine.parameters, builder.getDoubleTy());
    routines.push_back(create(llvm::FunctionType::get(builder.getDoubleTy(), parameters, false),
                              std::string(foreign::RoutinePrefix) + routine.name));
    bool isLeaf = true;
    routine.forEach(
        [&](const ir::Instruction &instruction) { isLeaf &= instruction.op != Op::Call; });
    if (kind == BodyKind::Specialised && isLeaf && routine.size() <= LargestInlinedRoutine)
      routines.back()->addFnAttr(llvm::Attribute::AlwaysInline);
  }

  const ModelInfo &model = source.info;
  std::vector<std::string> names(source.transitions.size());
  for (const NameInfo &name : model.names)
    names[name.block] = '.' + name.spelling;
  transitions.resize(source.transitions.size());
  rows.resize(transitions.size(), llvm::PoisonValue::get(pointer));
  for (const std::vector<uint32_t> &group : groups) {
    const uint32_t first = group.front();
    std::string name = first > model.blockCount()
                           ? "past.last.block"
                           : fmt::format("line{}{}.{}", model.blocks[first].location.line,
                                         names[first], info(model.blocks[first].verb).spelling);
    if (group.size() > 1)
      name += fmt::format(".and.{}.alike", group.size() - 1);
    llvm::Function *function = createTransition(name);
    function->addParamAttr(1, llvm::Attribute::NonNull);
    for (const uint32_t block : group) {
      transitions[block] = function;
      if (group.size() > 1)
        rows[block] = global(builder.getInt64(0), fmt::format("row.{}", block));
    }
  }
  dispatcher = createTransition("dispatch");
  advanceFinisher = createTransition("finish.advance");

  const std::vector<bool> resumes = findResumePoints(source);
  std::vector<llvm::Constant *> entries(transitions.size());
  for (size_t block = 0; block < entries.size(); ++block)
    entries[block] = resumes[block] ? transitions[block] : nullptr;
  resumeTable = table(entries, "resume.points");
  if (std::ranges::any_of(groups, [](const auto &group) { return group.size() > 1; }))
    rowTable = table(rows, "resume.rows");
}

llvm::GlobalVariable *Translator::global(llvm::Constant *value, const std::string &name) {
  return new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                  llvm::GlobalValue::PrivateLinkage, value, name);
}

llvm::GlobalVariable *Translator::table(llvm::ArrayRef<llvm::Constant *> all,
                                        const std::string &name) {
  std::vector<llvm::Constant *> elements;
  elements.reserve(all.size());
  for (llvm::Constant *element : all)
    elements.push_back(element ? element : llvm::ConstantPointerNull::get(pointer));
  return global(llvm::ConstantArray::get(llvm::ArrayType::get(pointer, elements.size()), elements),
                name);
}

llvm::CallInst *Translator::callTransition(llvm::Value *callee, llvm::Value *mover,
                                           llvm::Value *row) {
  llvm::SmallVector<llvm::Value *, 12> arguments{sim, mover,
                                                 row ? row : llvm::PoisonValue::get(pointer)};
  for (const size_t offset : carried)
    arguments.push_back(
        builder.CreateLoad(builder.getDoubleTy(),
                           builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), sim, offset)));
  llvm::CallInst *call = builder.CreateCall(transitionType, callee, arguments);
  call->setCallingConv(PreserveNone);
  return call;
}

void Translator::tailCall(llvm::Value *callee, llvm::Value *mover, llvm::Value *row) {
  callTransition(callee, mover, row)->setTailCallKind(llvm::CallInst::TCK_MustTail);
  builder.CreateRetVoid();
}

void Translator::resumeAt(llvm::Value *block) {
  llvm::Value *index = builder.CreateZExt(block, builder.getInt64Ty());
  const auto lookUp = [&](llvm::Value *table) -> llvm::Value * {
    return table ? builder.CreateLoad(pointer, builder.CreateInBoundsGEP(pointer, table, index))
                 : nullptr;
  };
  llvm::Value *row = lookUp(rowTable);
  tailCall(lookUp(resumeTable), transaction, row);
}

llvm::BasicBlock *Translator::restBlock() {
  if (!atRest) {
    const llvm::IRBuilderBase::InsertPointGuard guard(builder);
    builder.SetInsertPoint(atRest = newBlock("rest"));
    tailCall(dispatcher, llvm::PoisonValue::get(pointer));
  }
  return atRest;
}

void Translator::defineShortcuts(llvm::BasicBlock *otherwise) {
  const auto require = [&](llvm::Value *condition, llvm::BasicBlock *failing) {
    llvm::BasicBlock *passing = newBlock();
    llvm::BranchInst *branch = builder.CreateCondBr(condition, passing, failing);
    builder.SetInsertPoint(passing);
    return branch;
  };
  require(callRuntime("BeginStep"), otherwise)
      ->setMetadata(llvm::LLVMContext::MD_prof,
                    llvm::MDBuilder(module.getContext()).createLikelyBranchWeights());
  llvm::BasicBlock *busy = newBlock("busy");
  require(callRuntime("IsIdle"), busy);

  std::map<int64_t, int64_t> blocks;
  source.forEachInstruction([&](const ir::Instruction &instruction) {
    if (instruction.op == Op::GenerateInSlot || instruction.op == Op::AdvanceInSlot)
      blocks[instruction.operands.back().as()] = instruction.operands.front().as();
  });
  for (const auto &[slot, block] : blocks) {
    llvm::BasicBlock *next = newBlock();
    require(callRuntime("IsSlotNext", builder.getInt64(slot)), next);
    tailCall(transitions[block], callRuntime("TakeFromSlot", builder.getInt64(slot)), rows[block]);
    builder.SetInsertPoint(next);
  }
  builder.CreateBr(otherwise);

  builder.SetInsertPoint(busy);
  require(callRuntime("IsAnyReady"), otherwise);
  transaction = callRuntime("TakeReady");
  resumeAt(callRuntime("NextBlock"));
}

void Translator::defineDispatcher() {
  begin(*advanceFinisher);
  callRuntime("FinishAdvance");
  builder.CreateBr(restBlock());

  begin(*dispatcher);
  transaction = llvm::ConstantPointerNull::get(pointer);
  if (kind == BodyKind::Specialised) {
    llvm::Function *general = createTransition("dispatch.general");
    llvm::BasicBlock *otherwise = newBlock("otherwise");
    defineShortcuts(otherwise);
    builder.SetInsertPoint(otherwise);
    tailCall(general, llvm::PoisonValue::get(pointer));
    if (groups.size() <= MostDispatcherCopies)
      dispatcher->addFnAttr(llvm::Attribute::AlwaysInline);
    begin(*general);
    transaction = llvm::ConstantPointerNull::get(pointer);
  } else {
    callRuntime("BeginStep");
  }
  transaction = callRuntime("NextTransaction");
  llvm::BasicBlock *moves = newBlock("moves"), *ended = newBlock("ended");
  builder.CreateCondBr(builder.CreateIsNotNull(transaction), moves, ended);
  builder.SetInsertPoint(ended);
  builder.CreateRetVoid();
  builder.SetInsertPoint(moves);
  resumeAt(callRuntime("NextBlock"));
}

void Translator::defineBody(unsigned cpuLevel) {
  llvm::Function *simulate =
      create(llvm::FunctionType::get(builder.getVoidTy(), {pointer}, false), "simulate");
  begin(*simulate);
  callTransition(dispatcher, transaction, nullptr);
  builder.CreateRetVoid();

  ModelInfo model = source.info;
  source.forEachInstruction([&](const ir::Instruction &instruction) {
    if (instruction.op == Op::Literal)
      model.settings[instruction.operands[0].as()].written = instruction.operands[1].number();
  });
  const std::vector<uint8_t> info = encode(model);
  llvm::Constant *body = llvm::ConstantStruct::getAnon(
      {global(llvm::ConstantDataArray::get(module.getContext(), info), "model.info"),
       builder.getInt64(info.size()), simulate,
       table(std::vector<llvm::Constant *>(routines.begin(), routines.end()), "routines"),
       builder.getInt64(cpuLevel)});
  global(body, kind == BodyKind::Plain ? "gpssc_plain_body" : "gpssc_specialised_body")
      ->setLinkage(llvm::GlobalValue::ExternalLinkage);
}

} // namespace gpssc::codegen
