// Runs the stages in order, and stops at the one that is asked for.
#include "gpssc/compiler/driver/Driver.h"

#include "gpssc/compiler/codegen/Codegen.h"
#include "gpssc/compiler/inspect/Inspect.h"
#include "gpssc/compiler/ir/Text.h"
#include "gpssc/compiler/passes/Passes.h"
#include "gpssc/compiler/sema/Sema.h"
#include "gpssc/compiler/syntax/Parser.h"
#include "gpssc/runtime/common/Excerpt.h"

#include <filesystem>
#include <future>
#include <llvm/Support/FileOutputBuffer.h>
#include <sys/mman.h>
#include <unistd.h>

namespace gpssc::driver {
namespace {

namespace fs = std::filesystem;
using codegen::BodyKind;

std::string resource(std::string_view name) {
  return fs::canonical("/proc/self/exe").parent_path().parent_path() / GPSSC_RESOURCE_DIR / name;
}

std::vector<char *> argumentVector(std::vector<std::string> &arguments) {
  std::vector<char *> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string &argument : arguments)
    pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Merging needs the runtime's statistics and nothing of LLVM, so it is a program of its own.
[[noreturn]] void merge(std::vector<std::string> arguments) {
  const std::string program = resource("gpssc-merge");
  arguments.insert(arguments.begin(), "gpssc merge");
  execv(program.c_str(), argumentVector(arguments).data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + program);
}

class Compilation {
public:
  explicit Compilation(Invocation invocation) : invocation(std::move(invocation)) {
    diagnostics.silenced = this->invocation.silencedWarnings;
  }

  ExitStatus run() {
    const std::optional<codegen::Cpu> cpu = codegen::Cpu::named(invocation.cpu);
    if (!cpu)
      throw std::runtime_error(fmt::format("--cpu {} is not a 64-bit x86 CPU that LLVM knows; try "
                                           "x86-64, x86-64-v2, x86-64-v3 or x86-64-v4",
                                           invocation.cpu));
    try {
      sources.load(invocation.model);
    } catch (const SourceError &error) {
      throw std::runtime_error(fmt::format("cannot read {}: {}", invocation.model, error.what()));
    }
    if (invocation.emit == Stage::Source)
      return write(sources[0].text);

    const ast::Model tree =
        parseModel(sources, invocation.dialect ? *invocation.dialect : recognise(), diagnostics);
    if (invocation.emit == Stage::Ast)
      return isSound() ? write(ast::print(tree)) : ModelFault;

    const std::optional<foreign::Program> helpers =
        foreign::compile({invocation.helpers, resource("include"), invocation.usesColour},
                         resource("foreign.so"), sources);
    if (!helpers) {
      isSound();
      return ModelFault;
    }
    const ir::Module plain = analyse(tree, *helpers, sources, diagnostics);
    if (!isSound())
      return ModelFault;
    ir::verify(plain);
    plainJob = {.corePath = resource("core.bc"),
                .foreignBitcode = helpers->bitcode,
                .isForDebugger = invocation.isForDebugger};
    specialisedJob = plainJob;
    specialisedJob.kind = BodyKind::Specialised;
    specialisedJob.cpu = *cpu;
    if (invocation.givesRemarks)
      remark(plain);
    if (invocation.action == Invocation::Check)
      return Success;
    if (invocation.emit)
      return write(emit(plain));

    const std::string executable = build(plain);
    if (invocation.action == Invocation::Run)
      execute(executable);
    return write(executable);
  }

private:
  Dialect recognise() {
    const Recognition recognition = recogniseDialect(sources, diagnostics);
    if (!recognition.note.empty())
      fmt::print(stderr, "{}: {}", describeLocation(sources.files(), {recognition.line, 1}),
                 formatMessage("note", recognition.note, invocation.usesColour));
    return recognition.dialect;
  }

  bool isSound() const {
    fmt::print(stderr, "{}", diagnostics.render(sources, invocation.usesColour));
    const bool isRefused = invocation.failsOnWarning && diagnostics.hasWarnings();
    if (isRefused && !diagnostics.hasErrors())
      fmt::print(stderr, "gpssc: {}",
                 formatMessage("error", "-Werror allows no warnings", invocation.usesColour));
    return !diagnostics.hasErrors() && !isRefused;
  }

  static ir::Module optimised(ir::Module module) {
    passes::optimise(module);
    ir::verify(module);
    return module;
  }

  void remark(const ir::Module &plain) const {
    if (!invocation.optimises)
      return fmt::print(stderr, "{}",
                        formatMessage(sources.files(), {}, "remark", "-O0 specialises nothing",
                                      invocation.usesColour));
    const ir::Module module = optimised(plain);
    fmt::print(stderr, "{}",
               inspect::explainPasses(
                   plain, module, codegen::groupTransitions(module, specialisedJob.sharesCode()),
                   invocation.usesColour));
  }

  std::string emit(const ir::Module &plain) const {
    if (invocation.emit == Stage::Diagram)
      return inspect::drawDiagram(plain);
    const bool specialises = invocation.optimises && invocation.emit != Stage::Ir;
    const ir::Module module = specialises ? optimised(plain) : plain;
    if (invocation.emit <= Stage::OptimisedIr)
      return ir::print(module);
    codegen::Job job = specialises ? specialisedJob : plainJob;
    job.output =
        invocation.emit == Stage::Llvm ? codegen::Output::LlvmIr : codegen::Output::Assembly;
    return compileBody(module, job);
  }

  std::string build(const ir::Module &plain) const {
    auto plainBody = std::async([&] { return compileBody(plain, plainJob); });
    std::vector<std::string> objects;
    if (invocation.optimises)
      objects.push_back(compileBody(optimised(plain), specialisedJob));
    objects.push_back(plainBody.get());
    return codegen::link(objects, resource("runtime.o"),
                         /*needsLibraries=*/!invocation.helpers.empty());
  }

  std::string outputPath() const {
    std::string path = invocation.output;
    if (path.empty())
      path = invocation.emit ? "-" : fs::path(invocation.model).stem().string();
    std::error_code ignored;
    for (const SourceText &source : sources.files())
      if (fs::equivalent(source.path, path, ignored))
        throw std::runtime_error(fmt::format("writing {} would replace the model's own text; name "
                                             "another file with -o",
                                             path));
    if (invocation.emit != Stage::Source &&
        upperCase(fs::path(path).extension().string()) == ".GPS")
      throw std::runtime_error(
          fmt::format("{} is named like a model; name another file with -o", path));
    if (isNamedLikeC(path))
      throw std::runtime_error(
          fmt::format("{} is named like a C or C++ file; name another file with -o", path));
    return path;
  }

  /// An existing file is replaced all at once, or not at all.
  ExitStatus write(std::string_view bytes) const {
    const std::string path = outputPath();
    if (path == "-") {
      if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() ||
          std::fflush(stdout) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
      return Success;
    }
    const auto check = [&](llvm::Error error) {
      if (error)
        throw std::runtime_error(
            fmt::format("cannot write {}: {}", path, toString(std::move(error))));
    };
    auto buffer = llvm::FileOutputBuffer::create(
        path, bytes.size(), invocation.emit ? 0 : llvm::FileOutputBuffer::F_executable);
    check(buffer.takeError());
    std::ranges::copy(bytes, buffer.get()->getBufferStart());
    check(buffer.get()->commit());
    return Success;
  }

  /// Becomes the model, so that signals and the exit status are its own and no file is left over.
  [[noreturn]] void execute(std::string_view executable) const {
    const fs::path folder = fs::path(invocation.model).parent_path();
    std::vector<std::string> arguments{fs::path(invocation.model).stem(), "--directory",
                                       folder.empty() ? "." : folder};
    arguments.insert(arguments.end(), invocation.runOptions.begin(), invocation.runOptions.end());

    const int file = memfd_create("model", MFD_CLOEXEC);
    if (file >= 0 && ::write(file, executable.data(), executable.size()) == std::ssize(executable))
      fexecve(file, argumentVector(arguments).data(), environ);
    throw std::system_error(errno, std::generic_category(), "cannot run the compiled model");
  }

  Invocation invocation;
  Sources sources;
  Diagnostics diagnostics;
  codegen::Job plainJob, specialisedJob;
};

} // namespace

ExitStatus run(int argc, const char *const *argv) {
  try {
    if (argc > 1 && std::string_view(argv[1]) == "merge")
      merge({argv + 2, argv + argc});
    auto parsed = parseCommandLine(argc, argv);
    if (const auto *status = std::get_if<ExitStatus>(&parsed))
      return *status;
    return Compilation(std::get<Invocation>(std::move(parsed))).run();
  } catch (const ir::InvalidIR &error) {
    fmt::print(stderr, "gpssc: internal error: {}\n", error.what());
  } catch (const codegen::LinkError &error) {
    fmt::print(stderr, "gpssc: error: {}", error.what());
    return ModelFault;
  } catch (const std::exception &error) {
    fmt::print(stderr, "gpssc: error: {}\n", error.what());
  }
  return WrongUsage;
}

} // namespace gpssc::driver
