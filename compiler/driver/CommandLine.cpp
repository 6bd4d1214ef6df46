#include "gpssc/compiler/driver/Driver.h"

#include "gpssc/compiler/source/Diagnostics.h"
#include "gpssc/runtime/common/Excerpt.h"
#include "gpssc/runtime/common/Spelling.h"

#include <CLI/CLI.hpp>
#include <filesystem>

namespace gpssc::driver {
namespace {

void addDiagnosticOptions(CLI::App &app, Invocation &invocation) {
  const auto adjust = [&](const std::string &setting) {
    const std::set<std::string> names = warningNames();
    const std::string name = setting.substr(setting.starts_with("no-") ? 3 : 0);
    if (setting == "error")
      invocation.failsOnWarning = true;
    else if (!names.contains(name))
      throw CLI::ValidationError(
          fmt::format("there is no warning {}{}", name,
                      suggestion(name, std::vector<std::string_view>(names.begin(), names.end()))));
    else if (name != setting)
      invocation.silencedWarnings.insert(name);
    else
      invocation.silencedWarnings.erase(name);
  };
  app.add_flag_callback(
      "-w", [&] { invocation.silencedWarnings = warningNames(); }, "Give no warnings");
  app.add_option_function<std::vector<std::string>>(
         "-W", [=](const auto &settings) { std::ranges::for_each(settings, adjust); },
         "-Wno-NAME leaves one warning out, -WNAME keeps it despite -w, and -Werror fails on any")
      ->allow_extra_args(false);
  invocation.usesColour = stderrShowsColour();
  app.add_option_function<std::string>(
         "--color",
         [&](const std::string &when) {
           invocation.usesColour = when == "auto" ? stderrShowsColour() : when == "always";
         },
         "When to colour messages. Default: auto, on a terminal")
      ->check(CLI::IsMember({"auto", "always", "never"}));
}

/// Under `gpssc run`, CLI11 could not tell them from the values of the model's options.
std::vector<std::string> takeHelpers(std::vector<const char *> &words) {
  std::vector<std::string> helpers;
  for (size_t i = 1; i < words.size();) {
    const std::string_view previous = words[i - 1];
    if (words[i][0] != '-' && isNamedLikeC(words[i]) && previous != "-o" &&
        previous != "--output") {
      helpers.emplace_back(words[i]);
      words.erase(words.begin() + static_cast<ptrdiff_t>(i));
    } else {
      ++i;
    }
  }
  return helpers;
}

} // namespace

bool isNamedLikeC(const std::string &path) {
  constexpr std::array<std::string_view, 5> Extensions{".C", ".CC", ".CPP", ".CXX", ".C++"};
  return std::ranges::count(Extensions,
                            upperCase(std::filesystem::path(path).extension().string()));
}

std::variant<Invocation, ExitStatus> parseCommandLine(int argc, const char *const *argv) {
  Invocation invocation;
  const std::string_view first = argc > 1 ? argv[1] : "";
  if (first == "run" || first == "check") {
    invocation.action = first == "run" ? Invocation::Run : Invocation::Check;
    --argc;
    ++argv;
  }

  CLI::App app(
      "Compiles a GPSS model to a native executable.\n\n"
      "  gpssc MODEL [-o FILE]       write the executable\n"
      "  gpssc run MODEL [OPTIONS]   compile it and run it; other options are the model's\n"
      "  gpssc check MODEL           only report what is wrong with it\n"
      "  gpssc merge DIR...          summarise a sweep from its shards\n\n"
      "C and C++ files after MODEL make their functions callable from it.\n",
      "gpssc");
  app.set_version_flag("--version", "gpssc " GPSSC_VERSION);
  app.add_option("model", invocation.model, "Plain text, or a file saved by GPSS World")
      ->required();
  app.add_option_function<std::string>(
         "-O", [&](const std::string &level) { invocation.optimises = level != "0"; },
         "0 compiles the plain meaning of the model; 2, the default, also specialises it")
      ->check(CLI::IsMember({"0", "2"}))
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_flag("-g", invocation.isForDebugger,
               "Add line tables, so that gdb and perf show the model's lines");
  app.add_flag("--remarks", invocation.givesRemarks,
               "Say what was specialised, and which lines kept a slower path");
  app.add_option("--cpu", invocation.cpu, "The CPU to compile for, such as x86-64-v3")
      ->capture_default_str();
  std::vector<std::string> dialects;
  dialects.reserve(std::size(Dialects));
  for (const Policies &dialect : Dialects)
    dialects.emplace_back(dialect.spelling);
  app.add_option_function<std::string>(
         "--dialect",
         [&](const std::string &name) {
           invocation.dialect = findSpelling<Dialect>(Dialects, name);
         },
         "Default: recognised from the model's text")
      ->check(CLI::IsMember(dialects, CLI::ignore_case));
  addDiagnosticOptions(app, invocation);

  const std::map<std::string, Stage> stages{
      {"dot", Stage::Diagram}, {"source", Stage::Source},      {"ast", Stage::Ast},
      {"ir", Stage::Ir},       {"opt-ir", Stage::OptimisedIr}, {"llvm", Stage::Llvm},
      {"asm", Stage::Assembly}};
  if (invocation.action == Invocation::Build) {
    app.add_option(
        "-o,--output", invocation.output,
        "Default: the model's name without its extension or, with --emit, standard output");
    app.add_option_function<std::string>(
           "--emit", [&](const std::string &stage) { invocation.emit = stages.at(stage); },
           "Print that stage in place of building")
        ->check(CLI::IsMember(stages));
  }
  // After a model, --help is the model's.
  if (invocation.action == Invocation::Run && argc > 2)
    app.set_help_flag();
  app.allow_extras(invocation.action == Invocation::Run);

  app.failure_message([](const CLI::App *, const CLI::Error &error) {
    return std::string("gpssc: error: ") + error.what() +
           "\nRun gpssc --help for the options. Those of the model itself, such as --start, go "
           "with gpssc run.\n";
  });
  try {
    std::vector<const char *> words(argv, argv + argc);
    invocation.helpers = takeHelpers(words);
    // The model's own options may come first, and only it knows which of them take values.
    if (invocation.action == Invocation::Run) {
      const auto isFile = [](const char *word) {
        std::error_code ignored;
        return std::filesystem::is_regular_file(word, ignored);
      };
      if (const auto model = std::find_if(words.begin() + 1, words.end(), isFile);
          model != words.end() && words[1][0] == '-')
        std::rotate(words.begin() + 1, model, model + 1);
    }
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? Success : WrongUsage;
  }
  invocation.runOptions = app.remaining();
  std::erase(invocation.runOptions, "--");
  return invocation;
}

} // namespace gpssc::driver
