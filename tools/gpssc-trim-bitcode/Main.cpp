// Run by the build. Reduces the runtime core's bitcode to what a model inlines, and declarations of
// the rest, so that the compiler has little to read.
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

namespace {

/// Erases what nothing outside the module can reach, and says whether there was any.
bool eraseUnused(llvm::Module &module) {
  std::vector<llvm::GlobalValue *> unused;
  for (llvm::GlobalValue &value : module.global_values()) {
    value.removeDeadConstantUsers();
    if (value.use_empty() && (value.isDeclaration() || value.isDiscardableIfUnused()))
      unused.push_back(&value);
  }
  for (llvm::GlobalValue *value : unused)
    value->eraseFromParent();
  return !unused.empty();
}

void trim(llvm::Module &module) {
  for (llvm::GlobalAlias &alias : llvm::make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (llvm::Function &function : module)
    if (function.hasExternalLinkage() && !function.hasFnAttribute(llvm::Attribute::AlwaysInline))
      function.deleteBody();
  while (eraseUnused(module)) {
  }
  for (llvm::GlobalObject &object : module.global_objects())
    object.setComdat(nullptr);
  for (llvm::Function &function : module) {
    // The model's CPU decides these.
    for (const char *attribute :
         {"target-cpu", "target-features", "tune-cpu", "min-legal-vector-width"})
      function.removeFnAttr(attribute);
    if (!function.isDeclaration() && !function.hasFnAttribute(llvm::Attribute::NoInline))
      function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 3) {
    llvm::errs() << "usage: gpssc-trim-bitcode INPUT OUTPUT\n";
    return 2;
  }
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(argv[1], diagnostic, context);
  if (!module) {
    diagnostic.print(argv[0], llvm::errs());
    return 1;
  }
  trim(*module);
  const llvm::ExitOnError check;
  check(llvm::writeToOutput(argv[2], [&](llvm::raw_ostream &output) {
    llvm::WriteBitcodeToFile(*module, output);
    return llvm::Error::success();
  }));
}
