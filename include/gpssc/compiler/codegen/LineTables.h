// Ties LLVM instructions to the model's lines, for debuggers, profilers and listings.
#pragma once

#include "gpssc/runtime/common/ModelInfo.h"

#include <llvm/IR/DIBuilder.h>

namespace gpssc::codegen {

class LineTables {
public:
  LineTables(llvm::Module &module, std::span<const SourceText> sources, bool isOptimised);

  /// The scheduler's functions start nowhere.
  void describe(llvm::Function &function, SourceLocation start);
  /// For an instruction of a function that has been described.
  llvm::DILocation *at(llvm::Function &function, SourceLocation location);
  void finish() { builder.finalize(); }

private:
  llvm::DIBuilder builder;
  std::vector<llvm::DIFile *> files;
  bool isOptimised;
};

/// These quote each source line above the code that comes from it. The module must have line
/// tables, which the text keeps only if `showsTables`.
std::string listLlvm(llvm::Module &module, std::span<const SourceText> sources, bool showsTables);
std::string listAssembly(std::string_view assembly, std::span<const SourceText> sources,
                         bool showsTables);

} // namespace gpssc::codegen
