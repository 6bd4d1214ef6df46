// Holds the user's code to the model's rules: a failure ends only its replication, and a result
// does not depend on the CPU, the thread or the level of optimisation.
#include "gpssc/compiler/foreign/Plugin.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace gpssc::foreign {
namespace {

constexpr llvm::StringRef Trap = "llvm.ubsantrap", Assertion = "__assert_fail",
                          LibraryAssertion = "_ZSt21__glibcxx_assert_failPKciS0_S0_",
                          Terminate = "_ZSt9terminatev";

/// Clang puts its own words for a check into the name of an inlined frame.
llvm::StringRef reasonFor(const llvm::CallBase &trap) {
  constexpr std::pair<llvm::StringRef, llvm::StringRef> Reasons[] = {
      {"out of bounds", "an array index is out of bounds"},
      {"null", "a null pointer is used"},
      {"divide", "an integer is divided by zero"},
      {"conversion", "a number does not fit the integer that it is converted to"},
      {"Shift", "a shift count is negative or too large"}};
  if (const llvm::DILocation *place = trap.getDebugLoc())
    for (const auto &[clangs, ours] : Reasons)
      if (place->getScope()->getName().contains(clangs))
        return ours;
  return "the function ends without returning a value";
}

struct Forbidden {
  llvm::StringRef symbol;
  std::string_view function, remedy;
};
constexpr std::string_view UseStreams = "draw with gpss_random, or seed a std::mt19937 from it";
constexpr std::string_view UseClock = "use gpss_clock, or gpss_random for a seed";
constexpr std::string_view KeepRounding = "round with floor, ceil or nextafter";
constexpr Forbidden ForbiddenFunctions[] = {
    {"rand", "rand", UseStreams},
    {"srand", "srand", UseStreams},
    {"random", "random", UseStreams},
    {"srandom", "srandom", UseStreams},
    {"drand48", "drand48", UseStreams},
    {"lrand48", "lrand48", UseStreams},
    {"mrand48", "mrand48", UseStreams},
    {"srand48", "srand48", UseStreams},
    {"arc4random", "arc4random", UseStreams},
    {"_ZNSt13random_device9_M_getvalEv", "std::random_device", UseStreams},
    {"time", "time", UseClock},
    {"_ZNSt6chrono3_V212system_clock3nowEv", "std::chrono::system_clock", UseClock},
    {"fesetround", "fesetround", KeepRounding},
    {"fesetenv", "fesetenv", KeepRounding},
    {"fesetmode", "fesetmode", KeepRounding},
    {"feupdateenv", "feupdateenv", KeepRounding},
    {"llvm.set.rounding", "__builtin_set_flt_rounds", KeepRounding},
    {"llvm.x86.sse.ldmxcsr", "_mm_setcsr", KeepRounding},
    {"feenableexcept", "feenableexcept", "test the result with isfinite"},
    {"strtok", "strtok", "use strtok_r"},
    {"pthread_create", "pthread_create", "leave threads to --threads"},
    {"_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE",
     "std::thread", "leave threads to --threads"}};

/// The CPU traps on the least integer divided by -1, where all other overflow wraps.
void wrapDivision(llvm::Instruction &division) {
  llvm::Value *dividend = division.getOperand(0), *divisor = division.getOperand(1);
  llvm::IRBuilder<> builder(&division);
  llvm::Type *type = division.getType();
  llvm::Value *negates = builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type));
  division.setOperand(0, builder.CreateSelect(negates, builder.CreateNeg(dividend), dividend));
  division.setOperand(1, builder.CreateSelect(negates, llvm::ConstantInt::get(type, 1), divisor));
}

} // namespace

void redirectFailures(llvm::Module &module, Locate locate) {
  // Clang calls the first with an exception that must not leave a function.
  redirect(module, "__clang_call_terminate", "gpssc_foreign_caught");
  redirect(module, "__cxa_begin_catch", "gpssc_foreign_begin_catch");
  callByName(module, {"gpss_fail", "exit", "abort"});
  for (llvm::CallBase *call : findCalls(
           module, {Trap, Assertion, LibraryAssertion, Terminate, "gpss_fail", "exit", "abort"})) {
    CallBuilder builder(call);
    const llvm::StringRef callee = calleeName(*call);
    const bool isAssertion = callee == Assertion || callee == LibraryAssertion;
    llvm::Value *words = nullptr;
    if (isAssertion || callee == "gpss_fail")
      words = call->getArgOperand(callee == LibraryAssertion ? 3 : 0);
    else
      words = builder.CreateGlobalString(callee == Trap ? reasonFor(*call).str()
                                                        : llvm::demangle(callee) + " is called");
    replaceCall(*call,
                *builder.call(isAssertion ? "gpssc_foreign_fail_assertion" : "gpssc_foreign_fail",
                              builder.getVoidTy(),
                              {builder.getInt64(std::bit_cast<uint64_t>(locate(*call))), words}));
  }
  // Clang thought that these could not throw. The optimiser finds out again which cannot.
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.removeFnAttr(llvm::Attribute::NoUnwind);
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        call->removeFnAttr(llvm::Attribute::NoUnwind);
  }
}

void pinArithmetic(llvm::Module &module) {
  // See runtime/core/Math.h.
  for (const llvm::StringRef name : llvm::split(GPSSC_MUSL_FUNCTIONS, ' '))
    if (llvm::Function *function = module.getFunction(name); function && function->isDeclaration())
      function->setName("gpssc_musl_" + name);

  // A pragma can ask for what the command line does not.
  for (llvm::Function &function : module) {
    for (llvm::Instruction &instruction :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      if (llvm::isa<llvm::FPMathOperator>(instruction))
        instruction.copyFastMathFlags(llvm::FastMathFlags());
      if (llvm::is_contained({llvm::Instruction::SDiv, llvm::Instruction::SRem},
                             instruction.getOpcode()))
        wrapDivision(instruction);
      auto *fused = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (!fused || fused->getIntrinsicID() != llvm::Intrinsic::fmuladd)
        continue;
      llvm::IRBuilder<> builder(fused);
      fused->replaceAllUsesWith(
          builder.CreateFAdd(builder.CreateFMul(fused->getArgOperand(0), fused->getArgOperand(1)),
                             fused->getArgOperand(2)));
      fused->eraseFromParent();
    }
  }
}

std::vector<Hazard> findHazards(llvm::Module &module, Locate locate) {
  std::vector<Hazard> hazards;
  for (const auto &[symbol, function, remedy] : ForbiddenFunctions)
    if (const llvm::Function *callee = module.getFunction(symbol);
        callee && callee->isDeclaration())
      for (const llvm::User *user : callee->users()) {
        const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user);
        hazards.push_back(
            {function, remedy, instruction ? locate(*instruction) : SourceLocation()});
      }
  return hazards;
}

} // namespace gpssc::foreign
