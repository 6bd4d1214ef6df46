// Looks up what the user's files leave undefined in the libraries that a model is linked with, so
// that a missing definition is reported at its use.
#include "gpssc/compiler/foreign/Plugin.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/Archive.h>

namespace gpssc::foreign {
namespace {

/// If a library cannot be read, the linker will say so.
std::optional<llvm::StringSet<>> librarySymbols() {
  // This one is in the start-up code.
  llvm::StringSet<> symbols{"__dso_handle"};
  for (const llvm::StringRef path : llvm::split(GPSSC_SYSTEM_ARCHIVES, ':')) {
    const auto file = llvm::MemoryBuffer::getFile(path);
    const auto archive =
        file ? llvm::expectedToOptional(llvm::object::Archive::create(**file)) : std::nullopt;
    if (!archive)
      return std::nullopt;
    for (const llvm::object::Archive::Symbol &symbol : (*archive)->symbols())
      symbols.insert(symbol.getName());
  }
  return symbols;
}

bool isOurs(llvm::StringRef name) {
  return name.starts_with("llvm.") || name.starts_with("gpssc_") || name.starts_with(RoutinePrefix);
}

/// A use may lie within a constant, such as a table of virtual functions.
SourceLocation placeOfUse(const llvm::Constant &value, Locate locate) {
  for (const llvm::User *user : value.users()) {
    SourceLocation place;
    if (const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user))
      place = locate(*instruction);
    else if (!llvm::isa<llvm::GlobalValue>(user))
      place = placeOfUse(*llvm::cast<llvm::Constant>(user), locate);
    if (place.line)
      return place;
  }
  return {};
}

} // namespace

std::vector<Absentee> findAbsentees(llvm::Module &module, Locate locate) {
  std::vector<Absentee> absentees;
  const std::optional<llvm::StringSet<>> provided = librarySymbols();
  for (const llvm::GlobalValue &value : module.global_values())
    if (provided && value.isDeclaration() && !value.use_empty() &&
        !value.hasExternalWeakLinkage() && !isOurs(value.getName()) &&
        !provided->contains(value.getName()))
      absentees.push_back({llvm::demangle(value.getName()), placeOfUse(value, locate)});
  return absentees;
}

} // namespace gpssc::foreign
