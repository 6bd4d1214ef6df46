#include "gpssc/runtime/experiment/Ranks.h"

#include "gpssc/runtime/experiment/Manifest.h"
#include "gpssc/runtime/experiment/Messages.h"
#include "gpssc/runtime/experiment/Simulator.h"
#include "gpssc/runtime/experiment/Sweep.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

namespace gpssc::rt {

void serialize(auto &archive, ScriptLine &it) { archive(it.origin, it.text); }
void serialize(auto &archive, Job &it) { archive(it.point, it.first, it.count); }
void serialize(auto &archive, Batch::Finding &it) { archive(it.row, it.run, it.name, it.value); }
void serialize(auto &archive, Batch::Failure &it) { archive(it.row, it.fault); }
void serialize(auto &archive, Batch::File &it) { archive(it.row, it.name, it.contents); }
void serialize(auto &archive, Fault &it) {
  archive(it.kind, it.location.line, it.location.column, it.location.file, it.message, it.clock,
          it.transaction);
}
void serialize(auto &archive, Batch &it) {
  archive(it.job, it.measureCount, it.stride, it.values, it.runs, it.warmup.time, it.warmup.settles,
          it.discovered, it.growing, it.names, it.failures, it.files, it.droppedFiles, it.limit,
          it.interrupted);
}

namespace {

/// Lane 0 is for getting started. On each other lane rank 0 sends jobs, or none to dismiss it.
constexpr int32_t SetupLane = 0;
/// A lane's answers: any number of the first, each of which rank 0 replies to, then the results.
enum class Answer : uint8_t { WantsFile, Batch, Done };

class Packer {
public:
  Packer &add(const auto &...values) {
    archive(values...);
    return *this;
  }
  void send(Link &link, Lane lane) const { link.send(lane, bytes.view()); }

private:
  std::ostringstream bytes;
  cereal::BinaryOutputArchive archive{bytes};
};

class Unpacker {
public:
  Unpacker(Link &link, Lane lane) : bytes(link.receive(lane)) {}

  void into(auto &...values) { archive(values...); }
  template <class T> T next() {
    T value{};
    archive(value);
    return value;
  }

private:
  std::istringstream bytes;
  cereal::BinaryInputArchive archive{bytes};
};

class RemoteSource final : public Source {
public:
  RemoteSource(Link &link, Lane lane, InputFiles &inputs)
      : link(link), lane(lane), inputs(inputs) {}

  uint64_t run(std::span<const Job> jobs, const Deliver &deliver) override {
    Packer().add(std::vector(jobs.begin(), jobs.end())).send(link, lane);
    for (;;) {
      Unpacker message(link, lane);
      auto answer = message.next<Answer>();
      if (answer == Answer::WantsFile) {
        Packer().add(inputs.read(message.next<std::string>())).send(link, lane);
        continue;
      }
      for (; answer == Answer::Batch; message.into(answer)) {
        message.into(batch);
        deliver(batch);
      }
      return message.next<uint64_t>();
    }
  }

  /// The relays may take a millisecond each way.
  std::chrono::microseconds pace() const override { return std::chrono::milliseconds(50); }

private:
  Link &link;
  Lane lane;
  InputFiles &inputs;
  Batch batch;
};

void serveLane(Link &link, Lane lane, const Model &model, Plan plan, Warmups &warmups) {
  plan.inputs = std::make_shared<InputFiles>([&](const std::string &name) {
    Packer().add(Answer::WantsFile, name).send(link, lane);
    return Unpacker(link, lane).next<InputFiles::Contents>();
  });
  const std::unique_ptr<Source> simulator = createSimulator(model, plan, warmups);
  for (std::vector<Job> jobs; Unpacker(link, lane).into(jobs), !jobs.empty();) {
    Packer results;
    const uint64_t done =
        simulator->run(jobs, [&](const Batch &batch) { results.add(Answer::Batch, batch); });
    results.add(Answer::Done, done).send(link, lane);
  }
}

/// Besides what stored results must share, ranks must agree on where results go.
std::map<std::string, std::string> termsOf(const Plan &plan) {
  std::map<std::string, std::string> terms = plan.study.conditions;
  terms["--out"] = plan.options.out;
  return terms;
}

} // namespace

Ranks::~Ranks() {
  try {
    for (int32_t rank = 1; conducts() && !hasRecruited && rank < link->job.ranks; ++rank)
      Packer().add(std::optional<Script>(), std::string()).send(*link, {rank, SetupLane});
    for (const Lane lane : lanes)
      Packer().add(std::vector<Job>()).send(*link, lane);
    if (conducts() || isDismissed)
      link->sayGoodbye();
  } catch (const std::exception &error) {
    static_cast<void>(std::fprintf(stderr, "warning: %s\n", error.what()));
  }
}

unsigned Ranks::threads(const Options &options) const {
  return options.threads ? options.threads : defaultThreads(link->job.ranksOnThisMachine);
}

std::vector<SourceMaker> Ranks::recruit(const Plan &plan, const Script &script) {
  hasRecruited = true;
  for (int32_t rank = 1; rank < link->job.ranks; ++rank)
    Packer().add(std::optional(script), plan.options.pointsText).send(*link, {rank, SetupLane});
  std::string disagreement;
  for (int32_t rank = 1; rank < link->job.ranks; ++rank) {
    Unpacker offer(*link, {rank, SetupLane});
    for (int32_t lane = 1, count = offer.next<int32_t>(); lane <= count; ++lane)
      lanes.push_back({rank, lane});
    const auto terms = offer.next<std::map<std::string, std::string>>();
    if (const std::string differing = differences(terms, termsOf(plan)); !differing.empty())
      disagreement = fmt::format("MPI rank {} differs from rank 0 in {}", rank, differing);
  }
  if (!disagreement.empty())
    refuse("{}; the ranks of a job share one study", disagreement);

  std::vector<SourceMaker> sources;
  sources.reserve(lanes.size());
  for (const Lane lane : lanes)
    sources.emplace_back(
        [this, lane, &plan] { return std::make_unique<RemoteSource>(*link, lane, *plan.inputs); });
  return sources;
}

std::optional<Script> Ranks::awaitFiles(Options &options) {
  std::optional<Script> script;
  Unpacker(*link, {0, SetupLane}).into(script, options.pointsText);
  isDismissed = !script;
  return script;
}

void Ranks::serve(const Model &model, const Plan &plan) {
  const auto count = static_cast<int32_t>(threads(plan.options));
  Packer().add(count, termsOf(plan)).send(*link, {0, SetupLane});
  Warmups warmups;
  std::vector<std::jthread> servers;
  for (int32_t lane = 1; lane <= count; ++lane)
    servers.emplace_back([&, lane] {
      try {
        serveLane(*link, {0, lane}, model, plan, warmups);
      } catch (const std::exception &error) {
        // Rank 0 would wait for this lane for ever. The relay sees this end, and aborts the job.
        static_cast<void>(
            std::fprintf(stderr, "error: rank %d: %s\n", link->job.rank, error.what()));
        std::_Exit(WrongUsage);
      }
    });
  servers.clear();
  isDismissed = true;
}

} // namespace gpssc::rt
