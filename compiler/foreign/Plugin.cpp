// Links the user's files into one module, and takes it through the steps of Plugin.h. The result is
// the same at -O0 and -O2, and for any CPU.
#include "gpssc/compiler/foreign/Plugin.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace gpssc::foreign {
namespace {

/// An entry of no more instructions than this is inlined into the model.
constexpr unsigned LargestInlinedEntry = 150;

void optimise(llvm::Module &module) {
  llvm::InitializeNativeTarget();
  std::string error;
  const std::unique_ptr<llvm::TargetMachine> machine(
      llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), error)
          ->createTargetMachine(module.getTargetTriple(), "x86-64", "", {}, llvm::Reloc::Static));
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(machine.get());
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2).run(module, modules);
}

class Compiler {
public:
  Compiler(const Request &request, AddSource addSource, Program &program)
      : request(request), addSource(addSource), program(program) {
    context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo *about, void *) {
      if (about->getSeverity() != llvm::DS_Error)
        return;
      llvm::DiagnosticPrinterRawOStream printer(llvm::errs() << "gpssc: error: ");
      about->print(printer);
      llvm::errs() << '\n';
    });
  }

  bool run() {
    std::vector<uint16_t> done;
    bool isSound = true;
    for (const std::string &path : request.paths) {
      if (const uint16_t file = load(path); !llvm::is_contained(done, file)) {
        done.push_back(file);
        isSound &= add(parse(path, request, context));
      }
    }
    if (isSound)
      finish();
    return isSound;
  }

private:
  static std::string realPath(const llvm::Twine &path) {
    llvm::SmallString<128> real;
    return llvm::sys::fs::real_path(path, real) ? path.str() : std::string(real);
  }

  uint16_t load(const std::string &path) {
    const auto [entry, isNew] = files.try_emplace(realPath(path));
    if (isNew)
      entry->second = addSource(path);
    return entry->second;
  }

  SourceLocation locate(const llvm::Instruction &instruction) const {
    for (const llvm::DILocation *place = instruction.getDebugLoc(); place;
         place = place->getInlinedAt()) {
      llvm::SmallString<128> path = place->getFilename();
      llvm::sys::path::make_absolute(place->getDirectory(), path);
      if (const auto file = files.find(realPath(path)); file != files.end() && place->getLine())
        return {place->getLine(), static_cast<uint16_t>(place->getColumn()), file->second};
    }
    return {};
  }

  bool add(ParsedFile parsed) {
    if (!parsed.module)
      return false;
    for (const std::string &path : parsed.paths)
      load(path);
    for (auto &[function, path, symbol] : parsed.definitions) {
      function.location.file = load(path);
      // Several files may include one header.
      if (llvm::any_of(program.functions, [&, &f = function](const Function &known) {
            return known.location == f.location && known.name == f.name;
          }))
        continue;
      const auto namesakes = std::ranges::count(program.functions, function.name, &Function::name);
      function.entry = function.name + (namesakes ? '.' + std::to_string(namesakes) : "");
      if (function.obstacle.empty()) {
        llvm::Function *callee = parsed.module->getFunction(symbol);
        // In C, `inline` alone promises a definition in some other file.
        if (callee && callee->hasAvailableExternallyLinkage())
          callee->setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
        if (callee)
          addEntry(function, *callee);
        else
          function.obstacle = "Clang makes no code for it";
      }
      program.functions.push_back(std::move(function));
    }
    if (module)
      return !llvm::Linker::linkModules(*module, std::move(parsed.module));
    module = std::move(parsed.module);
    return true;
  }

  static bool isEntry(const llvm::GlobalValue &value) {
    return value.getName().starts_with(EntryPrefix);
  }

  /// So that unused code goes, and no name of the user's can clash with one of the runtime's.
  void hideAllButEntries() {
    for (const char *list : {"llvm.used", "llvm.compiler.used"})
      if (llvm::GlobalVariable *kept = module->getNamedGlobal(list))
        kept->eraseFromParent();
    for (llvm::GlobalObject &object : module->global_objects())
      object.setComdat(nullptr);
    for (llvm::GlobalValue &value : module->global_values())
      if (!value.isDeclarationForLinker() && !value.hasAppendingLinkage() && !isEntry(value))
        value.setLinkage(value.hasPrivateLinkage() ? llvm::GlobalValue::PrivateLinkage
                                                   : llvm::GlobalValue::InternalLinkage);
  }

  void finish() {
    auto *construct = llvm::Function::Create(
        llvm::FunctionType::get(llvm::Type::getVoidTy(context), /*isVarArg=*/false),
        llvm::Function::ExternalLinkage, "globals.construct", *module);
    addEntry({.name = "the initialiser of a global variable", .entry = std::string(StartEntry)},
             *construct);
    const auto locator = [&](const llvm::Instruction &instruction) { return locate(instruction); };
    program.accesses = bindAccessors(*module, locator);
    redirectFailures(*module, locator);
    pinArithmetic(*module);
    hideAllButEntries();
    optimise(*module);
    program.hazards = findHazards(*module, locator);
    privatiseGlobals(*module, *construct);
    construct->setLinkage(llvm::GlobalValue::InternalLinkage);
    program.absentees = findAbsentees(*module, locator);

    for (llvm::Function &function : *module)
      if (isEntry(function) && function.getInstructionCount() <= LargestInlinedEntry)
        function.addFnAttr(llvm::Attribute::AlwaysInline);
    if (llvm::verifyModule(*module, &llvm::errs()))
      throw std::logic_error("the LLVM IR made from the C++ files is not valid");
    llvm::raw_string_ostream stream(program.bitcode);
    llvm::WriteBitcodeToFile(*module, stream);
  }

  const Request &request;
  AddSource addSource;
  Program &program;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  /// The index in the model's sources, by real path.
  std::map<std::string, uint16_t> files;
};

} // namespace

bool gpssc_compileForeign(const Request &request, AddSource addSource, Program &program) {
  return Compiler(request, addSource, program).run();
}

} // namespace gpssc::foreign
