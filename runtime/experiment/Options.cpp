#include "gpssc/runtime/experiment/Options.h"

#include "gpssc/runtime/experiment/Messages.h"
#include "gpssc/runtime/library/Command.h"

#include <CLI/CLI.hpp>
#include <charconv>

namespace gpssc::rt {
namespace {

constexpr uint64_t MostReplications = 1'000'000'000'000, MostThreads = 4096, MostShards = 100'000;
constexpr uint64_t LargestCount = uint64_t{1} << 53;

/// CLI11 alone would take 010 as octal and -1 as a huge number.
std::optional<uint64_t> parseWhole(std::string_view text, uint64_t least, uint64_t most) {
  uint64_t value = 0;
  const auto result = std::from_chars(text.begin(), text.end(), value);
  if (result.ec != std::errc() || result.ptr != text.end() || value < least || value > most)
    return std::nullopt;
  return value;
}

std::optional<double> parseTime(std::string_view text) {
  const std::optional<double> time = parseNumber(text);
  return time >= 0 ? time : std::nullopt;
}

std::optional<Tolerance> parseTolerance(std::string_view text) {
  const bool isRelative = text.ends_with('%');
  const std::optional<double> amount = parseNumber(trim(text.substr(0, text.size() - isRelative)));
  if (amount <= 0)
    return std::nullopt;
  return Tolerance{isRelative ? *amount / 100 : *amount, isRelative};
}

/// Takes 5%,95% or 5,95 or 0.05,0.95, and gives per cent, in order.
std::optional<std::vector<double>> parsePercentages(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view part : split(text, ',')) {
    const std::optional<double> number =
        parseNumber(part.substr(0, part.size() - part.ends_with('%')));
    if (number < 0 || number > 100)
      return std::nullopt;
    numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  if (numbers.empty())
    return std::nullopt;
  if (numbers.back() <= 1 && text.find('%') == std::string_view::npos)
    for (double &number : numbers)
      number = std::round(number * 1e14) / 1e12;
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  return numbers;
}

std::optional<double> parseConfidence(std::string_view text) {
  const auto numbers = parsePercentages(text);
  if (!numbers || numbers->size() != 1 || numbers->front() <= 50 || numbers->front() >= 100)
    return std::nullopt;
  return numbers->front();
}

std::optional<Shard> parseShard(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  const auto count = parts.size() == 2 ? parseWhole(parts[1], 1, MostShards) : std::nullopt;
  const auto index = count ? parseWhole(parts[0], 0, *count - 1) : std::nullopt;
  return index ? std::optional(Shard{*index, *count}) : std::nullopt;
}

class CommandLine : public CLI::App {
public:
  using CLI::App::App;

  /// `read` gives nothing for text that is not what is `needed`.
  template <class Target, class Read>
  CLI::Option *value(const char *name, Target &target, const char *form, const Read &read,
                     const std::string &needed, const char *help) {
    const auto store = [=, &target, read = std::decay_t<Read>(read)](const CLI::results_t &texts) {
      for (const std::string &text : texts) {
        const auto parsed = read(text);
        if (!parsed)
          throw CLI::ValidationError(name, fmt::format("needs {}, not '{}'", needed, text));
        if constexpr (requires { target.push_back(*parsed); })
          target.push_back(*parsed);
        else if constexpr (std::is_same_v<const Target, decltype(parsed)>)
          target = parsed;
        else
          target = *parsed;
      }
      return true;
    };
    return add_option(name, CLI::callback_t(store), help)->type_name(form)->group(section);
  }

  CLI::Option *count(const char *name, auto &target, uint64_t least, uint64_t most,
                     const char *help) {
    const auto read = [=](std::string_view text) { return parseWhole(text, least, most); };
    return value(name, target, "N", read, fmt::format("a whole number from {} to {}", least, most),
                 help);
  }
  CLI::Option *time(const char *name, auto &target, const char *help) {
    return value(name, target, "T", parseTime, "a clock time from 0", help);
  }
  CLI::Option *tolerance(const char *name, std::optional<Tolerance> &target, const char *help) {
    return value(name, target, "X|X%", parseTolerance, "a positive amount, such as 0.05 or 1%",
                 help);
  }
  CLI::Option *text(const char *name, auto &target, const char *form, const char *help) {
    const auto read = [](const std::string &text) {
      return text.empty() ? std::nullopt : std::optional(text);
    };
    return value(name, target, form, read, form, help);
  }
  CLI::Option *list(const char *name, std::vector<std::string> &target, const char *form,
                    const char *help) {
    const auto read = [](const std::string &text) { return std::optional(text); };
    return value(name, target, form, read, form, help)->take_all();
  }
  template <class T>
  void choice(const char *name, auto &target, const std::map<std::string, T> &choices,
              const char *form, const char *help) {
    const auto read = [=](const std::string &word) {
      return choices.contains(word) ? std::optional(choices.at(word)) : std::nullopt;
    };
    value(name, target, form, read, form, help);
  }
  CLI::Option *flag(const char *name, bool &target, const char *help) {
    return add_flag(name, target, help)->group(section);
  }

  /// Nothing if the program is to go on.
  std::optional<ExitStatus> read(int argc, const char *const *argv) {
    failure_message([](const CLI::App *, const CLI::Error &error) {
      return std::string("error: ") + error.what() + "\nRun with --help for the options.\n";
    });
    try {
      parse(argc, argv);
      return std::nullopt;
    } catch (const CLI::ParseError &error) {
      return exit(error) == 0 ? Success : WrongUsage;
    }
  }

  /// The heading in the help of the options that are added next.
  std::string section = "Options";
};

void addFormat(CommandLine &line, Format &format) {
  line.choice<Format>("--format", format,
                      {{"text", Format::Text},
                       {"json", Format::Json},
                       {"csv", Format::Csv},
                       {"html", Format::Html}},
                      "text|json|csv|html", "The form of the report or summary");
}

void addRunning(CommandLine &line, Options &options) {
  line.count("--start", options.start, 1, LargestCount,
             "The termination count, for a model with no START or in place of its printing START");
  line.time("--until", options.until, "Run to that clock time, in place of a termination count");
  const auto readWarmup = [&options](std::string_view text) {
    options.choosesWarmup = text == "auto";
    return options.choosesWarmup ? 0.0 : parseTime(text);
  };
  line.value("--warmup", options.warmup, "T|auto", readWarmup, "a clock time from 0, or auto",
             "RESET the statistics at that clock time, or at one chosen by MSER-5");
  line.list("--command", options.commands, "TEXT", "Give a command after the model's own");
  line.list("--set", options.settings, "NAME=VALUE",
            "Override an EQU name, a capacity, an INITIAL value, an ampervariable or an operand");
  line.count("--seed", options.seed, 0, ~0ULL, "The seed of the modern generator (default 1)");
  line.choice<Generator>(
      "--rng", options.generator, {{"legacy", Generator::Legacy}, {"modern", Generator::Modern}},
      "legacy|modern",
      "The generator: the dialect's own for a plain run, otherwise the modern one");
  line.count("--replay", options.replay, 1, MostReplications,
             "Run that replication alone, with a full report");
  addFormat(line, options.format);
  line.text("--directory", options.directory, "DIR", "Where the model's data files are")
      ->take_last();
}

void addDesign(CommandLine &line, Options &options) {
  line.count("--replications", options.replications, 1, MostReplications,
             "Make so many independent runs, and print a summary. With --precision, --minimize or "
             "--maximize: at most so many");
  line.list("--sweep", options.sweeps, "NAME=a,b,c|from:to:step",
            "Run every combination of values");
  line.text("--points", options.pointsFile, "FILE", "Run the points listed in a CSV file");
  CLI::Option *latin = line.count("--latin", options.latin, 1, Design::MostPoints,
                                  "Run so many points of a Latin hypercube");
  latin->needs(
      line.list("--range", options.ranges, "NAME=low:high[:step]", "A side of that hypercube")
          ->needs(latin));
  line.list("--measure", options.measures, "SNA[/SNA]", "What to summarise, such as 'QT$Line'");
  line.count("--threads", options.threads, 1, MostThreads, "Default: every core");
}

void addAnalysis(CommandLine &line, Analysis &analysis) {
  line.value("--confidence", analysis.confidence, "P", parseConfidence,
             "a level above 50% and below 100%",
             "Of the intervals and the selection (default 95%)");
  line.value("--quantiles", analysis.percentiles, "P,P,...", parsePercentages,
             "levels such as 5%,50%,95%", "Also give these quantiles of each measure");
  line.flag("--compare", analysis.compares, "Give each point's paired difference from the first");
  line.text("--baseline", analysis.baseline, "NAME=VALUE,...", "Compare with that point instead");
}

void addStopping(CommandLine &line, Options &options) {
  line.tolerance("--precision", options.precision,
                 "Replicate until the half-width of every interval is that small");
  const auto readMaximised = [&options](const std::string &text) {
    options.maximises = true;
    return text.empty() ? std::nullopt : std::optional(text);
  };
  line.text("--minimize", options.objective, "SNA", "Select the point with the least mean")
      ->excludes(line.value("--maximize", options.objective, "SNA", readMaximised, "SNA",
                            "Select the point with the greatest mean"));
  line.tolerance("--indifference", options.indifference,
                 "The least difference that matters to the selection (default 1%)");
}

void addKeeping(CommandLine &line, Options &options) {
  CLI::Option *out =
      line.text("--out", options.out, "DIR", "Keep each replication's measures there");
  line.flag("--resume", options.resumes, "Do only what is not yet there")->needs(out);
  line.value("--shard", options.shard, "I/N", parseShard, "I/N, with I from 0 to N - 1",
             "Do one of N parts, for gpssc merge")
      ->needs(out);
}

void addInspection(CommandLine &line, Inspection &inspection) {
  line.flag("--trace", inspection.trace, "Print each block entry");
  line.time("--trace-from", inspection.from, "Trace from that clock time");
  line.time("--trace-to", inspection.to, "Trace up to that clock time");
  line.count("--trace-transaction", inspection.transactions, 1, LargestCount,
             "Trace that transaction")
      ->delimiter(',')
      ->take_all();
  line.list("--trace-block", inspection.blocks, "LABEL|LINE", "Trace the entries to that block")
      ->delimiter(',');
  line.time("--chains-at", inspection.chainsAt, "Print every chain at that clock time")->take_all();
}

void addLimits(CommandLine &line, Options &options) {
  line.count("--max-events", options.maxEvents, 1, LargestCount,
             "Fail a replication that has not ended after so many events");
  line.count("--max-stall", options.maxStall, 1, LargestCount,
             "Stop after so many steps in which neither the clock nor the termination count moves")
      ->default_str(std::to_string(options.maxStall));
  line.count("--max-transactions", options.maxTransactions, 1, std::numeric_limits<int32_t>::max(),
             "Stop when more transactions than this exist at once")
      ->default_str(std::to_string(options.maxTransactions));
}

} // namespace

bool Options::replicates() const {
  return replications || !sweeps.empty() || !pointsFile.empty() || latin || precision ||
         !objective.empty() || !out.empty();
}

bool Options::summarises() const { return !replay && (replicates() || !measures.empty()); }

std::variant<Options, ExitStatus> parseOptions(int argc, const char *const *argv) {
  Options options;
  CommandLine line("A GPSS model compiled by gpssc. With no options, it runs the model's own "
                   "commands and prints the standard report.");
  addRunning(line, options);
  line.section = "Studies";
  addDesign(line, options);
  addAnalysis(line, options.analysis);
  addStopping(line, options);
  addKeeping(line, options);
  line.section = "Looking into one run";
  addInspection(line, options.inspection);
  line.section = "Limits";
  addLimits(line, options);
  if (const std::optional<ExitStatus> status = line.read(argc, argv))
    return *status;
  return options;
}

std::variant<MergeOptions, ExitStatus> parseMergeOptions(int argc, const char *const *argv) {
  MergeOptions options;
  CommandLine line("Prints the summary of a study from the folders that --out has filled.",
                   "gpssc merge");
  line.add_option("DIR", options.folders, "The folder of each shard, or of a whole study")
      ->required();
  addFormat(line, options.format);
  addAnalysis(line, options.analysis);
  if (const std::optional<ExitStatus> status = line.read(argc, argv))
    return *status;
  return options;
}

} // namespace gpssc::rt
