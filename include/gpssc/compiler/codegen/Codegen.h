// The code generation stage: from the transition IR to LLVM IR, and on to machine code.
#pragma once

#include "gpssc/compiler/ir/IR.h"

#include <memory>
#include <stdexcept>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace gpssc::codegen {

/// An executable holds both, unless it is compiled with -O0.
enum class BodyKind : uint8_t {
  /// Calls the runtime for every operation. It is quick to compile, and runs on any CPU.
  Plain,
  /// Has the runtime's operations inlined and optimised.
  Specialised,
};

struct Cpu {
  /// What to tune for.
  std::string name = "x86-64";
  /// The x86-64 microarchitecture level whose instructions may be used.
  unsigned level = 1;

  /// Takes LLVM's name for a CPU, or "native". Gives nothing for an unknown name.
  static std::optional<Cpu> named(const std::string &name);
};

enum class Output : uint8_t { LlvmIr, Assembly, Object };

struct Job {
  BodyKind kind = BodyKind::Plain;
  Cpu cpu;
  Output output = Output::Object;
  /// The runtime core's bitcode.
  std::string corePath;
  /// The user's C and C++, from the foreign stage.
  std::string_view foreignBitcode;
  bool isForDebugger = false;

  /// A listing uses them to quote the source.
  bool needsLineTables() const { return isForDebugger || output != Output::Object; }
  /// A function that several lines share could have only one of them in its table.
  bool sharesCode() const { return kind == BodyKind::Specialised && !isForDebugger; }
};

/// Calls may run in parallel.
std::string compileBody(const ir::Module &module, const Job &job);

struct LinkError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Links object files, given as their bytes, with the runtime, and gives the executable's bytes.
/// The user's own code may need more of the C and C++ libraries than the runtime holds.
std::string link(std::span<const std::string> objects, const std::string &runtimePath,
                 bool needsLibraries);

// The steps of compileBody.

/// The attribute of the model's own functions, whose first argument is the Simulation.
constexpr const char *TakesSimulation = "gpssc-takes-simulation";

/// Adds the model's code to the core's module, which supplies every operation's type.
void translate(const ir::Module &module, const Job &job, llvm::Module &core);
/// The transitions, by block, in groups that can share one function. See Sharing.cpp.
std::vector<std::vector<uint32_t>> groupTransitions(const ir::Module &module, bool shares);
void optimise(llvm::Module &module, const ir::Module &source, llvm::TargetMachine &machine);
/// A step of `optimise`. See CarryState.cpp.
void carryState(llvm::Module &module, const ir::Module &source);
/// The offsets in the Simulation of the numbers that decide which event comes next. The specialised
/// body passes them from one transition to the next as arguments.
std::vector<size_t> carriedFields(const ir::Module &source);

} // namespace gpssc::codegen
