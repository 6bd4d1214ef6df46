// The parts of the foreign stage that need Clang, as they call each other.
#pragma once

#include "gpssc/compiler/foreign/Foreign.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace gpssc::foreign {

/// A function as one file defines it.
struct Definition {
  Function function;
  std::string path, symbol;
};

struct ParsedFile {
  /// Not yet optimised. Null if the file has errors.
  std::unique_ptr<llvm::Module> module;
  std::vector<Definition> definitions;
  /// The file, and what it includes other than the system's headers.
  std::vector<std::string> paths;
};
ParsedFile parse(const std::string &path, const Request &request, llvm::LLVMContext &context);

/// Gives the place of an instruction in the user's files, or nowhere.
using Locate = llvm::function_ref<SourceLocation(const llvm::Instruction &)>;

/// Adds the LLVM function through which the model calls `callee`.
void addEntry(const Function &function, llvm::Function &callee);
/// Turns the calls of gpssc.h's accessors into calls of routines.
std::vector<Access> bindAccessors(llvm::Module &module, Locate locate);
/// Turns failed checks, assertions and exits into faults of the model, which no handler of the
/// user's can stop.
void redirectFailures(llvm::Module &module, Locate locate);
/// Makes results the same on every CPU, whatever is inlined or folded.
void pinArithmetic(llvm::Module &module);
std::vector<Hazard> findHazards(llvm::Module &module, Locate locate);
/// What the module needs, and the linker would not find.
std::vector<Absentee> findAbsentees(llvm::Module &module, Locate locate);
/// Moves every variable of static duration into memory that belongs to the replication, and defines
/// `construct` to initialise them.
void privatiseGlobals(llvm::Module &module, llvm::Function &construct);

/// Writes code that uses the runtime's side of a call, which is in runtime/foreign/Calls.h.
class CallBuilder : public llvm::IRBuilder<> {
public:
  using IRBuilder::IRBuilder;

  /// The address of a member of this thread's ForeignCall.
  llvm::Value *member(size_t offset);
  llvm::Value *loadMember(size_t offset) { return CreateLoad(getPtrTy(), member(offset)); }
  llvm::Module &module() { return *GetInsertBlock()->getModule(); }
  /// Declares the callee from the types of the arguments.
  llvm::CallInst *call(const llvm::Twine &name, llvm::Type *result,
                       llvm::ArrayRef<llvm::Value *> arguments);
};

/// The calls of those functions, where the user does not define them, in the order of the code.
std::vector<llvm::CallBase *> findCalls(llvm::Module &module,
                                        llvm::ArrayRef<llvm::StringRef> callees);
/// Where the address of such a function is taken, puts that of a new one which calls it.
void callByName(llvm::Module &module, llvm::ArrayRef<llvm::StringRef> callees);
inline llvm::StringRef calleeName(const llvm::CallBase &call) {
  return call.getCalledFunction()->getName();
}
/// Makes the module use a function of the runtime's in place of another.
void redirect(llvm::Module &module, llvm::StringRef from, llvm::StringRef to);
/// The new call, which comes earlier in the same basic block, takes over the old one's handler.
void replaceCall(llvm::CallBase &old, llvm::CallInst &replacement);

} // namespace gpssc::foreign
