#include "gpssc/compiler/codegen/Codegen.h"

#include "gpssc/compiler/codegen/LineTables.h"
#include "gpssc/compiler/foreign/Foreign.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

namespace gpssc::codegen {
namespace {

template <class T> T checked(llvm::Expected<T> result, const std::string &path) {
  if (!result)
    throw std::runtime_error("cannot read " + path + ": " + toString(result.takeError()));
  return std::move(*result);
}

std::string levelName(unsigned level) {
  return level == 1 ? "x86-64" : "x86-64-v" + std::to_string(level);
}

llvm::SmallVector<llvm::StringRef> featuresOf(llvm::StringRef cpu) {
  llvm::SmallVector<llvm::StringRef> features;
  llvm::X86::getFeaturesForCPU(cpu, features);
  return features;
}

std::unique_ptr<llvm::TargetMachine> createMachine(const llvm::Triple &triple, BodyKind kind,
                                                   const Cpu &cpu) {
  [[maybe_unused]] static const bool initialised =
      !llvm::InitializeNativeTarget() && !llvm::InitializeNativeTargetAsmPrinter();
  std::string error;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target)
    throw std::runtime_error(error);
  llvm::TargetOptions options;
  options.UseInitArray = true;
  // A fused multiply-add rounds differently.
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, levelName(cpu.level), "", options, llvm::Reloc::Static, llvm::CodeModel::Small,
      kind == BodyKind::Plain ? llvm::CodeGenOptLevel::None : llvm::CodeGenOptLevel::Less));
}

/// Reads the definitions that the model's code reaches, if the body is to inline them, and drops
/// all that it does not use.
void importOperations(llvm::Module &module, BodyKind kind, const std::string &corePath) {
  module.getNamedGlobal("gpssc_operations")->eraseFromParent();
  for (bool imported = kind == BodyKind::Specialised; std::exchange(imported, false);) {
    for (llvm::Function &function : module) {
      function.removeDeadConstantUsers();
      if (!function.isMaterializable() || function.materialized_use_empty())
        continue;
      if (llvm::Error error = function.materialize())
        checked<bool>(std::move(error), corePath);
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
      imported = true;
    }
  }
  for (llvm::Function &function : module) {
    if (function.isMaterializable()) {
      function.deleteBody();
      function.removeFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
  if (llvm::Error error = module.materializeAll())
    checked<bool>(std::move(error), corePath);
  for (llvm::GlobalValue &value : llvm::make_early_inc_range(module.global_values())) {
    value.removeDeadConstantUsers();
    if (value.use_empty() && (value.isDeclaration() || value.isDiscardableIfUnused()))
      value.eraseFromParent();
    else
      value.setDSOLocal(true);
  }
}

/// Brings in the entries that the model calls, and binds their accessors to the model's routines.
void importForeign(llvm::Module &module, const Job &job) {
  auto foreign = llvm::cantFail(llvm::parseBitcodeFile(
      llvm::MemoryBufferRef(job.foreignBitcode, "C++"), module.getContext()));
  if (!job.needsLineTables())
    llvm::StripDebugInfo(*foreign);
  for (const llvm::Function &wanted : *foreign)
    if (wanted.getName().starts_with(foreign::RoutinePrefix))
      module.getFunction(wanted.getName())->setLinkage(llvm::GlobalValue::ExternalLinkage);
  if (llvm::Linker::linkModules(module, std::move(foreign), llvm::Linker::LinkOnlyNeeded))
    throw std::logic_error("the C++ code does not link with the model's");
  for (llvm::Function &function : module)
    if (function.getName().starts_with(foreign::RoutinePrefix) ||
        function.getName().starts_with(foreign::EntryPrefix))
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
}

} // namespace

std::optional<Cpu> Cpu::named(const std::string &name) {
  const bool isHost = name == "native";
  if (!isHost && llvm::X86::parseArchX86(name, /*Only64Bit=*/true) == llvm::X86::CK_None)
    return std::nullopt;
  // A virtual machine may hide some of what its CPU's name promises.
  llvm::StringMap<bool> available;
  if (isHost)
    available = llvm::sys::getHostCPUFeatures();
  else
    for (const llvm::StringRef feature : featuresOf(name))
      available[feature] = true;

  Cpu cpu{isHost ? llvm::sys::getHostCPUName().str() : name};
  const auto baseline = featuresOf(levelName(1));
  const auto isAvailable = [&](llvm::StringRef feature) {
    return available.lookup(feature) || llvm::is_contained(baseline, feature);
  };
  constexpr unsigned HighestLevel = 4;
  while (cpu.level < HighestLevel &&
         llvm::all_of(featuresOf(levelName(cpu.level + 1)), isAvailable))
    ++cpu.level;
  return cpu;
}

std::string compileBody(const ir::Module &source, const Job &job) {
  const auto &[kind, cpu, output, corePath, foreignBitcode, isForDebugger] = job;
  llvm::LLVMContext context;
  context.setDiscardValueNames(output != Output::LlvmIr);
  const auto bitcode =
      checked(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(corePath)), corePath);
  const auto module = checked(llvm::getLazyBitcodeModule(*bitcode, context), corePath);
  module->setModuleIdentifier(source.info.files.empty() ? "" : source.info.files.front().path);
  module->setSourceFileName(module->getModuleIdentifier());
  const auto machine = createMachine(module->getTargetTriple(), kind, cpu);

  translate(source, job, *module);
  importOperations(*module, kind, corePath);
  if (!foreignBitcode.empty())
    importForeign(*module, job);
  if (kind == BodyKind::Specialised) {
    for (llvm::Function &function : *module) {
      if (function.isDeclaration())
        continue;
      function.addFnAttr("tune-cpu", cpu.name);
      function.addFnAttr("prefer-vector-width", "512");
    }
    optimise(*module, source, *machine);
  }

  if (output != Output::Object) {
    if (llvm::verifyModule(*module, &llvm::errs()))
      throw std::logic_error("the generated LLVM IR is not valid");
    // A listing is for reading, and this is a page of MessagePack.
    llvm::GlobalVariable *info = module->getNamedGlobal("model.info");
    info->setInitializer(nullptr);
    info->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
  if (output == Output::LlvmIr)
    return listLlvm(*module, source.info.files, isForDebugger);

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr,
                               output == Output::Object ? llvm::CodeGenFileType::ObjectFile
                                                        : llvm::CodeGenFileType::AssemblyFile);
  passes.run(*module);
  return output == Output::Object ? std::string(bytes)
                                  : listAssembly(bytes.str(), source.info.files, isForDebugger);
}

} // namespace gpssc::codegen
