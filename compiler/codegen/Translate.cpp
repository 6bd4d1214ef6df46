// From the transition IR to LLVM IR.
//
// Every operation becomes a call of the runtime's function for it. Each transition is a function
// that ends in a tail call: of the next transition or, once the transaction rests, of the
// dispatcher, which tail-calls the transition of whoever moves next. So the stack never grows, and
// the time to compile grows only as the model does.
#include "gpssc/compiler/codegen/Codegen.h"
#include "gpssc/runtime/core/Value.h"

#include <fmt/format.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace gpssc::codegen {
namespace {

using ir::Op;
using llvm::CallingConv::PreserveNone;

/// A routine with no calls and no more operations than this is inlined into its callers.
constexpr size_t LargestInlinedRoutine = 40;

class Translator {
public:
  Translator(const ir::Module &source, BodyKind kind, llvm::Module &module)
      : source(source), kind(kind), module(module), builder(module.getContext()),
        pointer(builder.getPtrTy()),
        transitionType(llvm::FunctionType::get(builder.getVoidTy(), {pointer, pointer}, false)) {}

  void translate(unsigned cpuLevel) {
    declareFunctions();
    for (size_t i = 0; i < routines.size(); ++i)
      define(*routines[i], source.routines[i]);
    for (size_t block = 0; block < transitions.size(); ++block)
      if (transitions[block])
        define(*transitions[block], source.transitions[block]);
    defineDispatcher();
    defineBody(cpuLevel);
  }

private:
  llvm::Function *create(llvm::FunctionType *type, const std::string &name) {
    auto *function = llvm::Function::Create(type, llvm::Function::InternalLinkage, name, module);
    // A fault is an exception that passes through.
    function->setUWTableKind(llvm::UWTableKind::Sync);
    function->getArg(0)->setName("sim");
    function->addParamAttr(0, llvm::Attribute::NonNull);
    if (function->arg_size() > 1)
      function->getArg(1)->setName("transaction");
    return function;
  }

  llvm::Function *createTransition(const std::string &name) {
    llvm::Function *function = create(transitionType, name);
    function->setCallingConv(PreserveNone);
    return function;
  }

  void declareFunctions() {
    for (const ir::Routine &routine : source.routines) {
      llvm::SmallVector<llvm::Type *> parameters{pointer, pointer};
      parameters.append(routine.parameters, builder.getDoubleTy());
      routines.push_back(create(llvm::FunctionType::get(builder.getDoubleTy(), parameters, false),
                                "routine." + routine.name));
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
    for (size_t block = 1; block < transitions.size(); ++block) {
      if (source.transitions[block].empty())
        continue;
      transitions[block] = createTransition(
          block > model.blockCount()
              ? "past.last.block"
              : fmt::format("line{}{}.{}", model.blocks[block].location.line, names[block],
                            info(model.blocks[block].verb).spelling));
      transitions[block]->addParamAttr(1, llvm::Attribute::NonNull);
    }
    dispatcher = createTransition("dispatch");

    const std::vector<bool> resumes = findResumePoints(source);
    std::vector<llvm::Function *> entries(transitions.size());
    for (size_t block = 0; block < entries.size(); ++block)
      entries[block] = resumes[block] ? transitions[block] : nullptr;
    resumeTable = table(entries, "resume.points");
  }

  llvm::GlobalVariable *global(llvm::Constant *value, const std::string &name) {
    return new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, value, name);
  }

  llvm::GlobalVariable *table(std::span<llvm::Function *const> functions, const std::string &name) {
    std::vector<llvm::Constant *> elements;
    for (llvm::Function *function : functions)
      elements.push_back(function ? static_cast<llvm::Constant *>(function)
                                  : llvm::ConstantPointerNull::get(pointer));
    return global(
        llvm::ConstantArray::get(llvm::ArrayType::get(pointer, elements.size()), elements), name);
  }

  void begin(llvm::Function &function) {
    builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", &function));
    sim = function.getArg(0);
    transaction = function.arg_size() > 1 ? static_cast<llvm::Value *>(function.getArg(1))
                                          : llvm::ConstantPointerNull::get(pointer);
    atRest = nullptr;
  }

  llvm::BasicBlock *newBlock(const char *name = "") {
    return llvm::BasicBlock::Create(module.getContext(), name,
                                    builder.GetInsertBlock()->getParent());
  }

  llvm::Value *valueOf(ir::Operand operand, llvm::Type *type) {
    if (!operand.isRegister())
      return type->isDoubleTy() ? llvm::ConstantFP::get(type, operand.number())
                                : llvm::ConstantInt::get(type, operand.as<uint64_t>());
    llvm::Value *value = registers[operand.as()];
    // A block's number is narrower than an integer.
    return type->isIntegerTy() ? builder.CreateTrunc(value, type) : value;
  }

  llvm::Value *callRuntime(std::string_view id, SourceLocation location,
                           llvm::ArrayRef<ir::Operand> operands = {}) {
    llvm::Function *callee = module.getFunction(fmt::format("gpssc_{}", id));
    if (!callee || callee->arg_size() != 4 + operands.size())
      throw std::runtime_error(
          fmt::format("the runtime does not fit this compiler: it lacks {}", id));
    // Run and At each travel in two registers.
    llvm::SmallVector<llvm::Value *, 12> arguments{
        sim, builder.getInt64(std::bit_cast<uint64_t>(source.info.facts)), transaction,
        builder.getInt64(std::bit_cast<uint64_t>(location))};
    for (const ir::Operand operand : operands)
      arguments.push_back(valueOf(operand, callee->getArg(arguments.size())->getType()));
    llvm::CallInst *call = builder.CreateCall(callee, arguments);
    call->setAttributes(callee->getAttributes().removeFnAttributes(module.getContext()));
    return call;
  }

  void tailCall(llvm::Value *callee, llvm::Value *mover) {
    llvm::CallInst *call = builder.CreateCall(transitionType, callee, {sim, mover});
    call->setCallingConv(PreserveNone);
    call->setTailCallKind(llvm::CallInst::TCK_MustTail);
    builder.CreateRetVoid();
  }

  void resumeAt(llvm::Value *block) {
    llvm::Value *entry = builder.CreateInBoundsGEP(pointer, resumeTable,
                                                   builder.CreateZExt(block, builder.getInt64Ty()));
    tailCall(builder.CreateLoad(pointer, entry), transaction);
  }

  llvm::BasicBlock *restBlock() {
    if (!atRest) {
      const llvm::IRBuilderBase::InsertPointGuard guard(builder);
      builder.SetInsertPoint(atRest = newBlock("rest"));
      tailCall(dispatcher, llvm::PoisonValue::get(pointer));
    }
    return atRest;
  }

  llvm::Value *translate(const ir::Instruction &instruction) {
    const auto &operands = instruction.operands;
    llvm::Type *number = builder.getDoubleTy();
    switch (instruction.op) {
    case Op::Jump: return builder.CreateBr(labels[operands[0].as()]);
    case Op::Branch:
      return builder.CreateCondBr(valueOf(operands[0], builder.getInt1Ty()),
                                  labels[operands[1].as()], labels[operands[2].as()]);
    case Op::Goto: tailCall(transitions[operands[0].as()], transaction); return nullptr;
    case Op::GotoComputed: resumeAt(valueOf(operands[0], builder.getInt64Ty())); return nullptr;
    case Op::Rest: return builder.CreateBr(restBlock());
    case Op::Return: return builder.CreateRet(valueOf(operands[0], number));
    case Op::GetLocal: return builder.CreateLoad(number, locals[operands[0].as()]);
    case Op::SetLocal:
      return builder.CreateStore(valueOf(operands[1], number), locals[operands[0].as()]);
    case Op::Call: {
      llvm::SmallVector<llvm::Value *> arguments{sim, transaction};
      for (const ir::Operand argument : llvm::drop_begin(operands))
        arguments.push_back(valueOf(argument, number));
      return builder.CreateCall(routines[operands[0].as()], arguments);
    }
    default: break;
    }
    llvm::Value *result = callRuntime(info(instruction.op).id, instruction.location, operands);
    if (instruction.has(ir::Rests)) {
      llvm::BasicBlock *moving = newBlock();
      builder.CreateCondBr(result, moving, restBlock());
      builder.SetInsertPoint(moving);
    }
    return result;
  }

  void define(llvm::Function &function, const ir::Code &code) {
    begin(function);
    labels = {builder.GetInsertBlock()};
    while (labels.size() < code.blocks.size())
      labels.push_back(newBlock());
    locals.clear();
    for (uint32_t i = 0; i < code.locals; ++i) {
      locals.push_back(builder.CreateAlloca(builder.getDoubleTy()));
      builder.CreateStore(i < code.parameters
                              ? function.getArg(2 + i)
                              : valueOf(rt::Value::unspecified().raw, builder.getDoubleTy()),
                          locals.back());
    }
    registers.assign(code.registers, nullptr);
    for (size_t label = 0; label < code.blocks.size(); ++label) {
      builder.SetInsertPoint(labels[label]);
      for (const ir::Instruction &instruction : code.blocks[label])
        if (llvm::Value *result = translate(instruction); instruction.result != ir::Register::None)
          registers[static_cast<size_t>(instruction.result)] = result;
    }
  }

  void defineDispatcher() {
    begin(*dispatcher);
    transaction = llvm::ConstantPointerNull::get(pointer);
    transaction = callRuntime("NextTransaction", {});
    llvm::BasicBlock *moves = newBlock("moves"), *ended = newBlock("ended");
    builder.CreateCondBr(builder.CreateIsNotNull(transaction), moves, ended);
    builder.SetInsertPoint(ended);
    builder.CreateRetVoid();
    builder.SetInsertPoint(moves);
    resumeAt(callRuntime("NextBlock", {}));
  }

  /// Lays out an rt::Body.
  void defineBody(unsigned cpuLevel) {
    llvm::Function *simulate =
        create(llvm::FunctionType::get(builder.getVoidTy(), {pointer}, false), "simulate");
    begin(*simulate);
    builder.CreateCall(dispatcher, {sim, transaction})->setCallingConv(PreserveNone);
    builder.CreateRetVoid();

    const std::vector<uint8_t> info = encode(source.info);
    llvm::Constant *body = llvm::ConstantStruct::getAnon(
        {global(llvm::ConstantDataArray::get(module.getContext(), info), "model.info"),
         builder.getInt64(info.size()), simulate, table(routines, "routines"),
         builder.getInt64(cpuLevel)});
    global(body, kind == BodyKind::Plain ? "gpssc_plain_body" : "gpssc_specialised_body")
        ->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }

  const ir::Module &source;
  BodyKind kind;
  llvm::Module &module;
  llvm::IRBuilder<> builder;
  llvm::PointerType *pointer;
  llvm::FunctionType *transitionType;
  std::vector<llvm::Function *> routines, transitions;
  llvm::Function *dispatcher = nullptr;
  llvm::GlobalVariable *resumeTable = nullptr;

  // Of the function that is being defined.
  llvm::Value *sim = nullptr, *transaction = nullptr;
  std::vector<llvm::Value *> registers, locals;
  std::vector<llvm::BasicBlock *> labels;
  llvm::BasicBlock *atRest = nullptr;
};

} // namespace

void translate(const ir::Module &module, BodyKind kind, unsigned cpuLevel, llvm::Module &core) {
  Translator(module, kind, core).translate(cpuLevel);
}

} // namespace gpssc::codegen
