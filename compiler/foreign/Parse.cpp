// Runs Clang on one file. The signatures come from its syntax tree, and the code from its own code
// generator. No other file includes Clang.
#include "gpssc/compiler/foreign/Plugin.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Tooling/Tooling.h>
#include <fmt/format.h>

namespace gpssc::foreign {
namespace {

std::optional<Crossing> crossingOf(clang::QualType type, const clang::ASTContext &context) {
  constexpr uint64_t WidestNumber = 64;
  if (type->isVoidType())
    return Crossing::Nothing;
  if (type->isPointerType() &&
      type->getPointeeType().getCanonicalType().getUnqualifiedType() == context.CharTy)
    return type->getPointeeType().isConstQualified() ? Crossing::Text : Crossing::MutableText;
  if (type->isBooleanType())
    return Crossing::Truth;
  if (type->isSpecificBuiltinType(clang::BuiltinType::Double) ||
      type->isSpecificBuiltinType(clang::BuiltinType::Float))
    return Crossing::Real;
  if (type->isIntegralOrEnumerationType() && context.getTypeSize(type) <= WidestNumber)
    return type->isSignedIntegerOrEnumerationType() ? Crossing::Signed : Crossing::Unsigned;
  return std::nullopt;
}

/// Notes the functions that the user's own files define outside classes.
class SignatureReader : public clang::ASTConsumer {
public:
  explicit SignatureReader(ParsedFile &file) : file(file) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl *declaration : group)
      visit(*declaration);
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext &context) override {
    const clang::SourceManager &manager = context.getSourceManager();
    for (unsigned i = 0; i < manager.local_sloc_entry_size(); ++i) {
      const clang::SrcMgr::SLocEntry &entry = manager.getLocalSLocEntry(i);
      if (entry.isFile() && !clang::SrcMgr::isSystem(entry.getFile().getFileCharacteristic()) &&
          entry.getFile().getContentCache().OrigEntry)
        file.paths.push_back(entry.getFile().getName().str());
    }
  }

private:
  void visit(clang::Decl &declaration) {
    if (declaration.isInvalidDecl() ||
        declaration.getASTContext().getSourceManager().isInSystemHeader(declaration.getLocation()))
      return;
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
      for (clang::Decl *inner : llvm::cast<clang::DeclContext>(declaration).decls())
        visit(*inner);
    else if (clang::FunctionDecl *function = declaration.getAsFunction();
             function && function->doesThisDeclarationHaveABody() && function->getIdentifier() &&
             !function->isCXXClassMember() && !function->isMain() &&
             !function->getPrimaryTemplate())
      read(*function);
  }

  void read(clang::FunctionDecl &declaration) {
    clang::ASTContext &context = declaration.getASTContext();
    const clang::PresumedLoc place = context.getSourceManager().getPresumedLoc(
        declaration.getLocation(), /*UseLineDirectives=*/false);
    Definition &definition = file.definitions.emplace_back();
    definition.path = place.getFilename();
    Function &function = definition.function;
    function.name = declaration.getName();
    function.location = {place.getLine(), static_cast<uint16_t>(place.getColumn())};
    if (declaration.isTemplated()) {
      function.obstacle = "it is a template; call it from a plain function";
      return;
    }

    const auto cross = [&](clang::QualType type, std::string_view role) {
      const std::optional<Crossing> crossing = crossingOf(type, context);
      if (!crossing && function.obstacle.empty())
        function.obstacle =
            fmt::format("{} is of type {}, and only numbers, bool and const char * can cross", role,
                        type.getAsString(context.getPrintingPolicy()));
      return crossing.value_or(Crossing::Nothing);
    };
    for (const clang::ParmVarDecl *parameter : declaration.parameters()) {
      const std::string name = parameter->getName().empty()
                                   ? std::to_string(function.parameters.size() + 1)
                                   : parameter->getName().str();
      function.parameters.push_back({name, cross(parameter->getType(), "its parameter " + name)});
    }
    function.result = cross(declaration.getReturnType(), "its result");
    if (declaration.isVariadic())
      function.obstacle = "it takes any number of arguments";
    if (declaration.isConsteval())
      function.obstacle = "it is consteval";
    if (!declaration.isExternallyVisible())
      function.obstacle =
          "it is static, or in a namespace with no name, and so private to its file";
    if (!function.obstacle.empty())
      return;
    definition.symbol = clang::ASTNameGenerator(context).getName(&declaration);
    // Clang emits an inline function only if something uses it.
    declaration.addAttr(clang::UsedAttr::CreateImplicit(context));
  }

  ParsedFile &file;
};

class Action : public clang::EmitLLVMOnlyAction {
public:
  Action(ParsedFile &file, llvm::LLVMContext &context) : EmitLLVMOnlyAction(&context), file(file) {}

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef path) override {
    // The code generator frees the tree once it is done, so it comes last.
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<SignatureReader>(file));
    consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(compiler, path));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    EmitLLVMOnlyAction::EndSourceFileAction();
    file.module = takeModule();
  }

  ParsedFile &file;
};

} // namespace

ParsedFile parse(const std::string &path, const Request &request, llvm::LLVMContext &context) {
  const bool isC = llvm::StringRef(path).ends_with_insensitive(".c");
  std::vector<std::string> arguments{
      "/usr/bin/clang", "-fsyntax-only", "-resource-dir", GPSSC_CLANG_RESOURCE_DIR,
      isC ? "-xc" : "-xc++", isC ? "-std=gnu17" : "-std=gnu++20", "-isystem", request.headers,
      request.usesColour ? "-fcolor-diagnostics" : "-fno-color-diagnostics",
      // Code that is ready for the optimiser, which runs once the files are linked.
      "-O2", "-Xclang", "-disable-llvm-passes", "-fno-pic", "-fno-pie", "-gline-tables-only",
      // A fault of the model unwinds through C too.
      "-fexceptions",
      // What C leaves undefined would differ between the two bodies. Define it, or make it a fault.
      "-ffp-contract=off", "-fwrapv", "-fno-strict-aliasing", "-fno-finite-loops",
      "-ftrivial-auto-var-init=zero", "-fstack-clash-protection", "-D_GLIBCXX_ASSERTIONS",
      "-fsanitize=array-bounds,float-cast-overflow,integer-divide-by-zero,null,return",
      "-fsanitize=shift-exponent", "-fsanitize-trap=all", "-fno-sanitize-merge",
      "-Werror=return-type",
      // No guard reaches into assembly language.
      "-fno-gnu-inline-asm",
      // The source of a library that was written for World's Call procedures has these.
      "-fdeclspec", "-Wno-ignored-attributes", path};
  ParsedFile file;
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions());
  if (!clang::tooling::ToolInvocation(std::move(arguments), std::make_unique<Action>(file, context),
                                      files.get())
           .run())
    file.module = nullptr;
  return file;
}

} // namespace gpssc::foreign
