// Clang has optimised the runtime's operations already. What is left is to inline them, fold the
// facts, and tidy up where they meet, which takes a small part of LLVM's usual pipeline.
#include "gpssc/compiler/codegen/Codegen.h"

#include <llvm/Passes/PassBuilder.h>

namespace gpssc::codegen {

void optimise(llvm::Module &module, llvm::TargetMachine &machine) {
  constexpr llvm::StringLiteral Pipeline =
      "always-inline,globaldce,"
      "function(simplifycfg,sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
      "jump-threading,dse,instcombine<no-verify-fixpoint>,simplifycfg),"
      "globaldce";

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, Pipeline));
  passes.run(module, modules);
}

} // namespace gpssc::codegen
