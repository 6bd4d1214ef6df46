// Clang has optimised the runtime's operations already. What is left is to inline them, fold the
// facts, and tidy up where they meet, which takes a small part of LLVM's usual pipeline.
#include "gpssc/compiler/codegen/Codegen.h"

#include <llvm/Passes/PassBuilder.h>

namespace gpssc::codegen {

static void runPipeline(llvm::Module &module, llvm::TargetMachine &machine,
                        llvm::StringRef pipeline) {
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
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

void optimise(llvm::Module &module, const ir::Module &source, llvm::TargetMachine &machine) {
  runPipeline(module, machine,
              "always-inline,globaldce,"
              "function(simplifycfg,sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)");
  carryState(module, source);
  runPipeline(module, machine,
              "function(sroa,early-cse<memssa>,jump-threading,dse,instcombine<no-verify-fixpoint>,"
              "simplifycfg),globaldce");
}

} // namespace gpssc::codegen
