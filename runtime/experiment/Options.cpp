#include "gpssc/runtime/experiment/Options.h"

#include "gpssc/runtime/library/Command.h"

#include <CLI/CLI.hpp>
#include <charconv>

namespace gpssc::rt {
namespace {

/// CLI11 alone would take 010 as octal and -1 as a huge number.
CLI::Validator wholeNumber(uint64_t least, uint64_t most) {
  return {[=](std::string &text) -> std::string {
            uint64_t value = 0;
            const char *end = text.data() + text.size();
            const auto result = std::from_chars(text.data(), end, value);
            if (result.ec != std::errc() || result.ptr != end || value < least || value > most)
              return "needs a whole number from " + std::to_string(least) + " to " +
                     std::to_string(most) + ", not '" + text + "'";
            text = std::to_string(value);
            return {};
          },
          ""};
}

CLI::Validator clockTime() {
  return {[](const std::string &text) -> std::string {
            const std::optional<double> time = parseNumber(text);
            return time && *time >= 0 ? "" : "needs a clock time from 0, not '" + text + "'";
          },
          ""};
}

} // namespace

std::variant<Options, ExitStatus> parseOptions(int argc, const char *const *argv) {
  constexpr uint64_t MostReplications = 1'000'000'000'000, MostThreads = 4096;
  constexpr uint64_t LargestCount = uint64_t{1} << 53;
  Options options;
  CLI::App app("A GPSS model compiled by gpssc. With no options, it runs the model's own commands "
               "and prints the standard report.");
  const auto count = [&](const char *name, auto &target, uint64_t least, uint64_t most,
                         const char *help) {
    return app.add_option(name, target, help)->transform(wholeNumber(least, most))->type_name("N");
  };
  const auto list = [&](const char *name, auto &target, const char *form, const char *help) {
    return app.add_option(name, target, help)->type_name(form)->allow_extra_args(false);
  };
  const auto time = [&](const char *name, auto &target, const char *help) {
    return app.add_option(name, target, help)->check(clockTime())->type_name("T");
  };
  const auto choice = [&]<class T>(const char *name, auto &target,
                                   const std::map<std::string, T> &choices, const char *help) {
    const auto store = [&target, choices](const std::string &word) { target = choices.at(word); };
    app.add_option_function<std::string>(name, store, help)->check(CLI::IsMember(choices));
  };

  count("--start", options.start, 1, LargestCount,
        "The termination count, for a model with no START or in place of its printing START");
  list("--command", options.commands, "TEXT", "Give a command after the model's own");
  list("--set", options.settings, "NAME=VALUE",
       "Override an EQU name, a storage's capacity, an INITIAL value or an ampervariable");
  count("--replications", options.replications, 1, MostReplications,
        "Make so many independent runs, and print a summary");
  list("--sweep", options.sweeps, "NAME=a,b,c|from:to:step", "Run every combination of values");
  list("--measure", options.measures, "SNA", "What to summarise, such as 'QT$Line'");
  count("--seed", options.seed, 0, ~0ULL, "The seed of the modern generator (default 1)");
  choice("--rng", options.generator,
         std::map<std::string, Generator>{{"legacy", Generator::Legacy},
                                          {"modern", Generator::Modern}},
         "The generator: the dialect's own for a plain run, otherwise the modern one");
  count("--replay", options.replay, 1, MostReplications,
        "Run that replication alone, with a full report");
  count("--threads", options.threads, 1, MostThreads, "Default: every core");
  choice("--format", options.format,
         std::map<std::string, Format>{{"text", Format::Text},
                                       {"json", Format::Json},
                                       {"csv", Format::Csv},
                                       {"html", Format::Html}},
         "The form of the report or summary");
  Inspection &inspection = options.inspection;
  app.add_flag("--trace", inspection.trace, "Print each block entry");
  time("--trace-from", inspection.from, "Trace from that clock time");
  time("--trace-to", inspection.to, "Trace up to that clock time");
  count("--trace-transaction", inspection.transactions, 1, LargestCount, "Trace that transaction")
      ->delimiter(',')
      ->allow_extra_args(false);
  list("--trace-block", inspection.blocks, "LABEL|LINE", "Trace the entries to that block")
      ->delimiter(',');
  time("--chains-at", inspection.chainsAt, "Print every chain at that clock time")
      ->allow_extra_args(false);
  app.add_option("--directory", options.directory, "Where the model's data files are")
      ->check(CLI::ExistingDirectory)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  count("--max-stall", options.maxStall, 1, LargestCount,
        "Stop after so many steps in which neither the clock nor the termination count moves")
      ->capture_default_str();
  count("--max-events", options.maxEvents, 1, LargestCount,
        "Fail a replication that has not ended after so many events");
  count("--max-transactions", options.maxTransactions, 1, std::numeric_limits<int32_t>::max(),
        "Stop when more transactions than this exist at once")
      ->capture_default_str();

  app.failure_message([](const CLI::App *, const CLI::Error &error) {
    return std::string("error: ") + error.what() + "\nRun with --help for the options.\n";
  });
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? Success : WrongUsage;
  }
  return options;
}

} // namespace gpssc::rt
