// The code of transitions and routines, instruction by instruction.
#include "gpssc/compiler/codegen/Translator.h"
#include "gpssc/compiler/foreign/Foreign.h"
#include "gpssc/runtime/core/Value.h"

#include <fmt/format.h>

namespace gpssc::codegen {

using ir::Op;

Translator::Translator(const ir::Module &source, const Job &job, llvm::Module &module)
    : source(source), kind(job.kind), module(module), builder(module.getContext()),
      pointer(builder.getPtrTy()), groups(groupTransitions(source, job.sharesCode())) {
  if (job.needsLineTables())
    lines.emplace(module, source.info.files, kind == BodyKind::Specialised);
  if (kind == BodyKind::Specialised)
    carried = carriedFields(source);
  // The simulation, the transaction, the row of a shared function, and the carried fields.
  llvm::SmallVector<llvm::Type *> parameters{pointer, pointer, pointer};
  parameters.append(carried.size(), builder.getDoubleTy());
  transitionType = llvm::FunctionType::get(builder.getVoidTy(), parameters, false);
}

void Translator::translate(unsigned cpuLevel) {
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

void Translator::setLine(SourceLocation location) {
  if (lines)
    builder.SetCurrentDebugLocation(lines->at(*builder.GetInsertBlock()->getParent(), location));
}

void Translator::begin(llvm::Function &function, SourceLocation start) {
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", &function));
  if (lines)
    lines->describe(function, start);
  setLine(start);
  sim = function.getArg(0);
  transaction = function.arg_size() > 1 ? static_cast<llvm::Value *>(function.getArg(1))
                                        : llvm::ConstantPointerNull::get(pointer);
  atRest = nullptr;
}

llvm::BasicBlock *Translator::newBlock(const char *name) {
  return llvm::BasicBlock::Create(module.getContext(), name, builder.GetInsertBlock()->getParent());
}

llvm::Constant *Translator::constantOf(ir::Operand operand, llvm::Type *type) {
  return type->isDoubleTy() ? llvm::ConstantFP::get(type, operand.number())
                            : llvm::ConstantInt::get(type, operand.as<uint64_t>());
}

llvm::Value *
Translator::shared(llvm::function_ref<llvm::Constant *(const ir::Instruction &)> constant) {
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

llvm::Value *Translator::operand(size_t index, llvm::Type *type) {
  const ir::Operand own = peers.front()->operands[index];
  if (!own.isRegister())
    return shared(
        [&](const ir::Instruction &peer) { return constantOf(peer.operands[index], type); });
  llvm::Value *value = registers[own.as()];
  // A block's number is narrower than an integer.
  return type->isIntegerTy() ? builder.CreateTrunc(value, type) : value;
}

llvm::Value *Translator::location() {
  return shared([&](const ir::Instruction &peer) {
    return builder.getInt64(std::bit_cast<uint64_t>(peer.location));
  });
}

llvm::Function &Translator::runtimeFunction(std::string_view id, size_t operands) {
  llvm::Function *callee = module.getFunction(fmt::format("gpssc_{}", id));
  // Run and At each travel in two registers.
  if (!callee || callee->arg_size() != 4 + operands)
    throw std::runtime_error(
        fmt::format("the runtime does not fit this compiler: it lacks {}", id));
  return *callee;
}

llvm::Value *Translator::callRuntime(std::string_view id, llvm::ArrayRef<llvm::Value *> operands,
                                     llvm::Value *location) {
  llvm::Function &callee = runtimeFunction(id, operands.size());
  llvm::SmallVector<llvm::Value *, 12> arguments{
      sim, builder.getInt64(std::bit_cast<uint64_t>(source.info.facts)), transaction,
      location ? location : builder.getInt64(0)};
  llvm::append_range(arguments, operands);
  llvm::CallInst *call = builder.CreateCall(&callee, arguments);
  call->setAttributes(callee.getAttributes().removeFnAttributes(module.getContext()));
  return call;
}

llvm::Value *Translator::callOperation(const ir::Instruction &instruction) {
  const std::string_view id = info(instruction.op).id;
  const llvm::Function &callee = runtimeFunction(id, instruction.operands.size());
  llvm::SmallVector<llvm::Value *, 8> operands;
  for (const llvm::Argument &parameter : llvm::drop_begin(callee.args(), 4))
    operands.push_back(operand(operands.size(), parameter.getType()));
  return callRuntime(id, operands, location());
}

llvm::Value *Translator::callForeign(const ir::Instruction &instruction) {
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

llvm::Value *Translator::translate(const ir::Instruction &instruction) {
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

void Translator::defineTransitions(const std::vector<uint32_t> &group) {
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

void Translator::define(llvm::Function &function, const std::vector<const ir::Code *> &alike) {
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

void translate(const ir::Module &module, const Job &job, llvm::Module &core) {
  Translator(module, job, core).translate(job.cpu.level);
}

} // namespace gpssc::codegen
