// The runtime's bitcode has no lines of its own, so an inlined operation takes the line of its
// block.
#include "gpssc/compiler/codegen/LineTables.h"

#include "gpssc/runtime/common/Excerpt.h"

#include <filesystem>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormattedStream.h>
#include <map>

namespace gpssc::codegen {
namespace {

namespace fs = std::filesystem;

/// Gives the text of a line that debug information names, unless it has only just given it.
class Quoter {
public:
  explicit Quoter(std::span<const SourceText> sources) : sources(sources) {
    for (size_t file = sources.size(); file-- > 0;) {
      const std::string path = normalised("", sources[file].path);
      // Assembly has any byte beyond ASCII in octal.
      std::string escaped;
      llvm::raw_string_ostream(escaped).write_escaped(path);
      files[path] = files[escaped] = static_cast<uint16_t>(file);
    }
  }

  std::optional<uint16_t> find(llvm::StringRef folder, llvm::StringRef name) const {
    const auto file = files.find(normalised(folder, name));
    return file == files.end() ? std::nullopt : std::optional(file->second);
  }
  std::string quote(std::optional<uint16_t> file, uint32_t line) {
    const SourceLocation place{line, 0, file.value_or(0)};
    return file && line && std::exchange(last, place) != place ? quoteLine(sources, place) : "";
  }
  void restart() { last = {}; }

private:
  static std::string normalised(llvm::StringRef folder, llvm::StringRef name) {
    return fs::absolute(fs::path(folder.str()) / name.str()).lexically_normal();
  }

  std::span<const SourceText> sources;
  std::map<std::string, uint16_t> files;
  SourceLocation last;
};

class Annotator : public llvm::AssemblyAnnotationWriter {
public:
  Annotator(const llvm::Module &module, std::span<const SourceText> sources) {
    Quoter quoter(sources);
    for (const llvm::Function &function : module) {
      quoter.restart();
      for (const llvm::Instruction &instruction : llvm::instructions(function))
        if (const llvm::DILocation *place = instruction.getDebugLoc())
          quotations[&instruction] = quoter.quote(
              quoter.find(place->getDirectory(), place->getFilename()), place->getLine());
    }
  }

  void emitInstructionAnnot(const llvm::Instruction *instruction,
                            llvm::formatted_raw_ostream &stream) override {
    if (const std::string quotation = quotations.lookup(instruction); !quotation.empty())
      stream << "  ; " << quotation << '\n';
  }

private:
  llvm::DenseMap<const llvm::Instruction *, std::string> quotations;
};

} // namespace

LineTables::LineTables(llvm::Module &module, std::span<const SourceText> sources, bool isOptimised)
    : builder(module), isOptimised(isOptimised) {
  for (const SourceText &source : sources)
    files.push_back(builder.createFile(source.path, fs::current_path().string()));
  // DWARF has no code for GPSS, and debuggers expect the least of C.
  builder.createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C99), files.front(),
                            "gpssc", isOptimised, "", 0);
  module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  module.addModuleFlag(llvm::Module::Max, "Dwarf Version", 5);
}

void LineTables::describe(llvm::Function &function, SourceLocation start) {
  llvm::DIFile *file = files[start.file];
  function.setSubprogram(builder.createFunction(
      file, function.getName(), "", file, start.line,
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), start.line,
      llvm::DINode::FlagZero,
      llvm::DISubprogram::toSPFlags(/*IsLocalToUnit=*/true, /*IsDefinition=*/true, isOptimised)));
}

llvm::DILocation *LineTables::at(llvm::Function &function, SourceLocation location) {
  llvm::DILocalScope *scope = function.getSubprogram();
  if (files[location.file] != scope->getFile())
    scope = builder.createLexicalBlockFile(scope, files[location.file]);
  return llvm::DILocation::get(function.getContext(), location.line, location.column, scope);
}

std::string listLlvm(llvm::Module &module, std::span<const SourceText> sources, bool showsTables) {
  Annotator annotator(module, sources);
  if (!showsTables)
    llvm::StripDebugInfo(module);
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, &annotator);
  return text;
}

std::string listAssembly(std::string_view assembly, std::span<const SourceText> sources,
                         bool showsTables) {
  Quoter quoter(sources);
  std::map<llvm::StringRef, std::optional<uint16_t>> files;
  std::string text;
  bool isInTables = false;
  for (const llvm::StringRef line : llvm::split(assembly, '\n')) {
    llvm::SmallVector<llvm::StringRef> words, quoted;
    llvm::SplitString(line, words);
    words.resize(std::max<size_t>(words.size(), 3));
    if (llvm::is_contained({".section", ".text", ".data", ".bss"}, words[0]))
      isInTables = words[1].starts_with(".debug_");
    if (words[0] == ".cfi_endproc")
      quoter.restart();
    // As in: .file 1 "folder" "name"
    if (words[0] == ".file" && (line.split(quoted, '"'), quoted.size() >= 3))
      files[words[1]] = quoter.find(quoted.size() >= 5 ? quoted[1] : "", quoted[quoted.size() - 2]);
    if (uint32_t number = 0; words[0] == ".loc" && !words[2].getAsInteger(10, number))
      if (const std::string quotation = quoter.quote(files[words[1]], number); !quotation.empty())
        text += "\t# " + quotation + '\n';
    if (showsTables || (!isInTables && words[0] != ".loc" && words[0] != ".file"))
      text += line.str() + '\n';
  }
  return text;
}

} // namespace gpssc::codegen
