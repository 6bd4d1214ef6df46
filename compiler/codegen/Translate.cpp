// From the transition IR to LLVM IR.
//
// Every operation becomes a call of the runtime's function for it. Each transition is a function
// that ends in a tail call: of the next transition or, once the transaction rests, of the
// dispatcher, which tail-calls the transition of whoever moves next. So the stack never grows, and
// the time to compile grows only as the model does.
#include "gpssc/compiler/codegen/Codegen.h"
#include "gpssc/compiler/codegen/LineTables.h"
#include "gpssc/compiler/foreign/Foreign.h"
#include "gpssc/runtime/core/Layout.h"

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
  Translator(const ir::Module &source, const Job &job, llvm::Module &module)
      : source(source), kind(job.kind), module(module), builder(module.getContext()),
        pointer(builder.getPtrTy()), groups(groupTransitions(source, job.sharesCode())) {
    if (job.needsLineTables())
      lines.emplace(module, source.info.files, kind == BodyKind::Specialised);
    if (kind == BodyKind::Specialised)
      carried = rt::carriedTimes(source.info.facts);
    // The simulation, the transaction, the row of a shared function, and the carried times.
    llvm::SmallVector<llvm::Type *> parameters{pointer, pointer, pointer};
    parameters.append(carried.size(), builder.getDoubleTy());
    transitionType = llvm::FunctionType::get(builder.getVoidTy(), parameters, false);
  }

  void translate(unsigned cpuLevel) {
    declareFunctions();
    for (size_t i = 0; i < routines.size(); ++i)
      define(*routines[i], {&source.routines[i]});
    for (const std::vector<uint32_t> &group : groups)
      defineTransitions(group);
    defineDispatcher();
    defineBody(cpuLevel);
    if (lines)
      lines->finish();
  }

private:
  llvm::Function *create(llvm::FunctionType *type, const std::string &name) {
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

  llvm::Function *createTransition(const std::string &name) {
    llvm::Function *function = create(transitionType, name);
    function->setCallingConv(PreserveNone);
    function->getArg(2)->setName("row");
    return function;
  }

  void declareFunctions() {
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

  llvm::GlobalVariable *global(llvm::Constant *value, const std::string &name) {
    return new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, value, name);
  }

  template <class Pointers>
  llvm::GlobalVariable *table(const Pointers &all, const std::string &name) {
    std::vector<llvm::Constant *> elements;
    elements.reserve(all.size());
    for (llvm::Constant *element : all)
      elements.push_back(element ? element : llvm::ConstantPointerNull::get(pointer));
    return global(
        llvm::ConstantArray::get(llvm::ArrayType::get(pointer, elements.size()), elements), name);
  }

  void setLine(SourceLocation location) {
    if (lines)
      builder.SetCurrentDebugLocation(lines->at(*builder.GetInsertBlock()->getParent(), location));
  }

  void begin(llvm::Function &function, SourceLocation start = {}) {
    builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", &function));
    if (lines)
      lines->describe(function, start);
    setLine(start);
    sim = function.getArg(0);
    transaction = function.arg_size() > 1 ? static_cast<llvm::Value *>(function.getArg(1))
                                          : llvm::ConstantPointerNull::get(pointer);
    atRest = nullptr;
  }

  llvm::BasicBlock *newBlock(const char *name = "") {
    return llvm::BasicBlock::Create(module.getContext(), name,
                                    builder.GetInsertBlock()->getParent());
  }

  llvm::Constant *constantOf(ir::Operand operand, llvm::Type *type) {
    return type->isDoubleTy() ? llvm::ConstantFP::get(type, operand.number())
                              : llvm::ConstantInt::get(type, operand.as<uint64_t>());
  }

  /// A constant of the present instruction. Where its peers differ in it, it comes from the row.
  llvm::Value *shared(llvm::function_ref<llvm::Constant *(const ir::Instruction &)> constant) {
    std::vector<llvm::Constant *> column;
    column.reserve(peers.size());
    for (const ir::Instruction *peer : peers)
      column.push_back(constant(*peer));
    if (llvm::all_equal(column))
      return column.front();
    const auto index = static_cast<size_t>(std::ranges::find(columns, column) - columns.begin());
    if (index == columns.size())
      columns.push_back(column);
    llvm::Value *row = builder.GetInsertBlock()->getParent()->getArg(2);
    llvm::LoadInst *load = builder.CreateLoad(
        column.front()->getType(), builder.CreateConstInBoundsGEP1_64(pointer, row, index));
    load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                      llvm::MDNode::get(module.getContext(), {}));
    return load;
  }

  /// An operand of the present instruction.
  llvm::Value *operand(size_t index, llvm::Type *type) {
    const ir::Operand own = peers.front()->operands[index];
    if (!own.isRegister())
      return shared(
          [&](const ir::Instruction &peer) { return constantOf(peer.operands[index], type); });
    llvm::Value *value = registers[own.as()];
    // A block's number is narrower than an integer.
    return type->isIntegerTy() ? builder.CreateTrunc(value, type) : value;
  }

  /// The place of the present instruction, as the runtime takes it.
  llvm::Value *location() {
    return shared([&](const ir::Instruction &peer) {
      return builder.getInt64(std::bit_cast<uint64_t>(peer.location));
    });
  }

  llvm::Function &runtimeFunction(std::string_view id, size_t operands) {
    llvm::Function *callee = module.getFunction(fmt::format("gpssc_{}", id));
    // Run and At each travel in two registers.
    if (!callee || callee->arg_size() != 4 + operands)
      throw std::runtime_error(
          fmt::format("the runtime does not fit this compiler: it lacks {}", id));
    return *callee;
  }

  llvm::Value *callRuntime(std::string_view id, llvm::ArrayRef<llvm::Value *> operands = {},
                           llvm::Value *location = nullptr) {
    llvm::Function &callee = runtimeFunction(id, operands.size());
    llvm::SmallVector<llvm::Value *, 12> arguments{
        sim, builder.getInt64(std::bit_cast<uint64_t>(source.info.facts)), transaction,
        location ? location : builder.getInt64(0)};
    llvm::append_range(arguments, operands);
    llvm::CallInst *call = builder.CreateCall(&callee, arguments);
    call->setAttributes(callee.getAttributes().removeFnAttributes(module.getContext()));
    return call;
  }

  llvm::Value *callOperation(const ir::Instruction &instruction) {
    const std::string_view id = info(instruction.op).id;
    const llvm::Function &callee = runtimeFunction(id, instruction.operands.size());
    llvm::SmallVector<llvm::Value *, 8> operands;
    for (const llvm::Argument &parameter : llvm::drop_begin(callee.args(), 4))
      operands.push_back(operand(operands.size(), parameter.getType()));
    return callRuntime(id, operands, location());
  }

  llvm::Value *callForeign(const ir::Instruction &instruction) {
    llvm::SmallVector<llvm::Value *> arguments{sim, transaction, location()};
    llvm::SmallVector<llvm::Type *> types{pointer, pointer, builder.getInt64Ty()};
    for (size_t i = 1; i < instruction.operands.size(); ++i)
      arguments.push_back(operand(i, types.emplace_back(builder.getDoubleTy())));
    return builder.CreateCall(
        module.getOrInsertFunction(std::string(foreign::EntryPrefix) +
                                       source.info.texts[instruction.operands[0].as()],
                                   llvm::FunctionType::get(builder.getDoubleTy(), types, false)),
        arguments);
  }

  llvm::CallInst *callTransition(llvm::Value *callee, llvm::Value *mover, llvm::Value *row) {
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

  void tailCall(llvm::Value *callee, llvm::Value *mover, llvm::Value *row = nullptr) {
    callTransition(callee, mover, row)->setTailCallKind(llvm::CallInst::TCK_MustTail);
    builder.CreateRetVoid();
  }

  void resumeAt(llvm::Value *block) {
    llvm::Value *index = builder.CreateZExt(block, builder.getInt64Ty());
    const auto lookUp = [&](llvm::Value *table) -> llvm::Value * {
      return table ? builder.CreateLoad(pointer, builder.CreateInBoundsGEP(pointer, table, index))
                   : nullptr;
    };
    llvm::Value *row = lookUp(rowTable);
    tailCall(lookUp(resumeTable), transaction, row);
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
      return builder.CreateCondBr(operand(0, builder.getInt1Ty()), labels[operands[1].as()],
                                  labels[operands[2].as()]);
    case Op::Goto: {
      llvm::Value *row = shared([&](const auto &peer) { return rows[peer.operands[0].as()]; });
      tailCall(shared([&](const auto &peer) { return transitions[peer.operands[0].as()]; }),
               transaction, row);
      return nullptr;
    }
    case Op::GotoComputed: resumeAt(operand(0, builder.getInt64Ty())); return nullptr;
    case Op::Rest: return builder.CreateBr(restBlock());
    case Op::Return: return builder.CreateRet(operand(0, number));
    case Op::GetLocal: return builder.CreateLoad(number, locals[operands[0].as()]);
    case Op::SetLocal: return builder.CreateStore(operand(1, number), locals[operands[0].as()]);
    case Op::Call: {
      llvm::SmallVector<llvm::Value *> arguments{sim, transaction};
      for (size_t i = 1; i < operands.size(); ++i)
        arguments.push_back(operand(i, number));
      return builder.CreateCall(routines[operands[0].as()], arguments);
    }
    case Op::Foreign: return callForeign(instruction);
    default: break;
    }
    llvm::Value *result = callOperation(instruction);
    if (instruction.has(ir::Rests)) {
      llvm::BasicBlock *moving = newBlock();
      llvm::BasicBlock *resting = instruction.op == Op::Advance ? newBlock("delayed") : restBlock();
      builder.CreateCondBr(result, moving, resting);
      if (instruction.op == Op::Advance) {
        builder.SetInsertPoint(resting);
        tailCall(advanceFinisher, transaction);
      }
      builder.SetInsertPoint(moving);
    }
    return result;
  }

  void defineTransitions(const std::vector<uint32_t> &group) {
    std::vector<const ir::Code *> alike;
    alike.reserve(group.size());
    for (const uint32_t block : group)
      alike.push_back(&source.transitions[block]);
    define(*transitions[group.front()], alike);
    for (size_t member = 0; member < group.size() && group.size() > 1; ++member) {
      std::vector<llvm::Constant *> fields;
      for (const std::vector<llvm::Constant *> &column : columns) {
        llvm::Constant *field = column[member];
        // Each field takes eight bytes, of which a narrower load reads the first.
        if (const auto *integer = llvm::dyn_cast<llvm::ConstantInt>(field))
          field = builder.getInt64(integer->getZExtValue());
        fields.push_back(field);
      }
      llvm::cast<llvm::GlobalVariable>(rows[group[member]])
          ->replaceInitializer(llvm::ConstantStruct::getAnon(module.getContext(), fields));
    }
  }

  /// `alike` differ at most in their constants.
  void define(llvm::Function &function, const std::vector<const ir::Code *> &alike) {
    const ir::Code &code = *alike.front();
    begin(function, code.blocks.front().front().location);
    columns.clear();
    labels = {builder.GetInsertBlock()};
    while (labels.size() < code.blocks.size())
      labels.push_back(newBlock());
    locals.clear();
    for (uint32_t i = 0; i < code.locals; ++i) {
      locals.push_back(builder.CreateAlloca(builder.getDoubleTy()));
      builder.CreateStore(i < code.parameters
                              ? static_cast<llvm::Value *>(function.getArg(2 + i))
                              : constantOf(rt::Value::unspecified().raw, builder.getDoubleTy()),
                          locals.back());
    }
    registers.assign(code.registers, nullptr);
    for (size_t label = 0; label < code.blocks.size(); ++label) {
      builder.SetInsertPoint(labels[label]);
      for (size_t i = 0; i < code.blocks[label].size(); ++i) {
        peers.clear();
        for (const ir::Code *member : alike)
          peers.push_back(&member->blocks[label][i]);
        const ir::Instruction &instruction = *peers.front();
        setLine(instruction.location);
        if (llvm::Value *result = translate(instruction); instruction.result != ir::Register::None)
          registers[static_cast<size_t>(instruction.result)] = result;
      }
    }
  }

  /// An event in a slot goes straight to its own block's transition.
  void dispatchFromSlots() {
    std::map<int64_t, int64_t> blocks;
    source.forEachInstruction([&](const ir::Instruction &instruction) {
      if (instruction.op == Op::GenerateInSlot || instruction.op == Op::AdvanceInSlot)
        blocks[instruction.operands.back().as()] = instruction.operands.front().as();
    });
    if (blocks.empty())
      return;
    llvm::BasicBlock *otherwise = newBlock("otherwise"), *next = newBlock();
    builder.CreateCondBr(callRuntime("MayTakeFromSlots"), next, otherwise);
    for (const auto &[slot, block] : blocks) {
      builder.SetInsertPoint(next);
      llvm::Value *mover = callRuntime("TakeFromSlot", builder.getInt64(slot));
      llvm::BasicBlock *taken = newBlock("slot");
      builder.CreateCondBr(builder.CreateIsNotNull(mover), taken, next = newBlock());
      builder.SetInsertPoint(taken);
      tailCall(transitions[block], mover, rows[block]);
    }
    builder.SetInsertPoint(next);
    builder.CreateBr(otherwise);
    builder.SetInsertPoint(otherwise);
  }

  void defineDispatcher() {
    begin(*advanceFinisher);
    callRuntime("FinishAdvance");
    builder.CreateBr(restBlock());

    begin(*dispatcher);
    transaction = llvm::ConstantPointerNull::get(pointer);
    dispatchFromSlots();
    transaction = callRuntime("NextTransaction");
    llvm::BasicBlock *moves = newBlock("moves"), *ended = newBlock("ended");
    builder.CreateCondBr(builder.CreateIsNotNull(transaction), moves, ended);
    builder.SetInsertPoint(ended);
    builder.CreateRetVoid();
    builder.SetInsertPoint(moves);
    resumeAt(callRuntime("NextBlock"));
  }

  /// Lays out an rt::Body.
  void defineBody(unsigned cpuLevel) {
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

} // namespace

void translate(const ir::Module &module, const Job &job, llvm::Module &core) {
  Translator(module, job, core).translate(job.cpu.level);
}

} // namespace gpssc::codegen
