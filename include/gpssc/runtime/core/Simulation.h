// The whole state of one replication.
#pragma once

#include "gpssc/runtime/core/EventLanes.h"
#include "gpssc/runtime/core/Model.h"
#include "gpssc/runtime/core/Streams.h"

#include <atomic>
#include <map>

namespace gpssc::rt {

struct DataStreams;
struct Integrator;
struct TextFiles;

/// Where a simulation's results go. The core itself does no input or output.
class Host {
public:
  virtual ~Host() = default;
  /// A START has set the termination count, and nothing has moved yet.
  virtual void runBegins(Simulation &) {}
  /// The clock has reached Simulation::alarm, and all that is due by then has happened. The host
  /// may look at the state, RESET it, set the next alarm, or end the run with Simulation::endRun.
  virtual void alarmRings(Simulation &) {}
  /// A transaction that is traced has entered its current block.
  virtual void blockEntered(Simulation &, const Transaction &) {}
  /// The termination count has run out.
  virtual void runEnded(Simulation &sim, bool prints) = 0;
  /// A REPORT command.
  virtual void report(Simulation &sim) = 0;
  /// A line of SHOW, TRACE or an analysis.
  virtual void journal(std::string_view line) = 0;
  /// Nothing if the file cannot be read, and empty if it does not exist.
  virtual std::optional<std::string> readFile(const std::string &path) = 0;
  virtual bool writeFile(const std::string &path, std::string_view contents) = 0;
};

struct RunOptions {
  Generator generator = Generator::Legacy;
  uint64_t seed = 1;
  /// Overrides, indexed like ModelInfo::settings.
  std::vector<std::optional<Value>> pins;
  /// Takes the place of the count in a printing START.
  std::optional<double> startCount;
  bool tracesAll = false;
  uint64_t maxStall = 100'000'000;
  /// Counts each time that a transaction starts to move, and each turn of a loop.
  uint64_t maxEvents = std::numeric_limits<int64_t>::max();
  uint64_t maxTransactions = 20'000'000;
  /// Setting this ends the run with Interrupted.
  const std::atomic<bool> *interrupt = nullptr;
};

struct Interrupted {};
/// Thrown by EXIT, which ends the model's commands without a fault.
struct Exited {};

/// The state of STEP and STOP.
struct Monitor {
  struct Stop {
    /// 0 matches any.
    int64_t transaction, block;
  };

  Lazy<std::pmr::vector<Stop>> stops;
  int64_t stepsLeft = 0;
  /// Lets the transaction that halted the run pass the stop that it halted at.
  uint64_t haltedTransaction = 0;
  bool stepping = false;

  bool isActive() const { return stepping || stops.size(); }
};

/// What every replication starts afresh, by plain assignment. The hottest fields come first.
struct RunState {
  // Code generation may carry these in registers. They are described in FutureEvents.h.
  double clock = 0;
  double headTime = Never;
  /// From an `advance` to gpssc_FinishAdvance.
  double advanceEnd = 0;
  std::array<double, MaxEventSlots> slotTimes{Never, Never, Never, Never};

  Transaction *head = nullptr;
  std::array<Transaction *, MaxEventSlots> slotOwners{};
  uint32_t lastTicket = 0;
  /// Steps until the next look at the limits; made 0 to end the run.
  int64_t fuel = 0;
  /// See Host::alarmRings. Never earlier than the clock.
  double alarm = Never;
  int64_t terminationsLeft = 0;
  uint64_t transactionsNumbered = 0;
  uint64_t turnsGiven = 0, ranksGiven = 0;
  Transaction *freeTransactions = nullptr;
  Chain currentEvents;
  RetryChain clockWatchers;
  /// Under the rescan policy, those who wait on a condition that reads a name.
  RetryChain nameWatchers;

  /// While a condition that can refuse is evaluated, each entity that it reads is noted.
  bool watching = false;
  /// The host will only look when the alarm rings, so that is no reason to outlast the last event.
  bool alarmOnlyLooks = false;
  bool hasConvoys = false;
  bool primed = false, running = false, printsAtEnd = true;
  /// The block that has just told a TRANSFER that it would admit the transaction.
  uint32_t admittingBlock = 0;
  uint32_t evaluationDepth = 0;
  /// Of the command that began the run.
  SourceLocation startLocation;
  double resetTime = 0;
  int64_t namesNumbered = 0;
  /// The block entries that RESET and CLEAR have taken out of the counts.
  int64_t earlierEntries = 0;
  Extras *freeExtras = nullptr;
  /// Kept once somebody has looked for one among many.
  Lazy<std::pmr::unordered_map<uint64_t, Transaction *>> transactionsByNumber;
  /// A bit for each kind of entity whose directory is in use, so that only those need emptying.
  uint32_t kindsInUse = 0;

  /// Less the fuel that is left, this is the number of steps taken.
  int64_t fuelGiven = 0;
  struct {
    double time = 0;
    int64_t count = 0;
    uint64_t stalledSteps = 0;
  } lastProgress;
  Monitor monitor;

  Lazy<std::pmr::map<uint32_t, WorldStream>> worldStreams;
  Lazy<std::pmr::map<uint32_t, HStream>> hStreams;
  /// The operands of RMULT, by stream, under the modern generator.
  Lazy<std::pmr::map<uint32_t, uint64_t>> streamSalts;
  /// The other substreams of sites whose stream number varies, by site and stream.
  Lazy<std::pmr::map<std::pair<DrawSite, uint32_t>, Substream>> parkedSubstreams;
  /// World keeps one for all streams.
  std::optional<double> legacySpareNormal;

  struct Temporary {
    uint32_t depth;
    Matrix *matrix;
  };
  Lazy<std::pmr::vector<Temporary>> temporaryMatrices;
  /// Of a procedure that a run-time command calls.
  std::span<const Value> arguments;
  Integrator *integrator = nullptr;
  DataStreams *dataStreams = nullptr;
  TextFiles *textFiles = nullptr;
};

/// The strings that a replication has made. See Strings.cpp for when they are freed.
struct StringHeap {
  std::vector<std::unique_ptr<String>> strings;
  /// So many were made before this run began, and may still be in use by whoever began it.
  size_t pinned = 0;
  size_t bytes = 0, collectAt = 0;
};

/// An array behind the Simulation. Unlike a span's, its members are known to code generation.
template <class T> struct Placed {
  T *first = nullptr;
  size_t count = 0;

  T &operator[](size_t index) const { return first[index]; }
  T *begin() const { return first; }
  T *end() const { return first + count; }
  size_t size() const { return count; }
};

/// Threads share nothing but the Model. The entities that the compiler has given fixed slots, and
/// the Placed arrays, lie directly behind this object, so that their addresses are constants from
/// it.
class Simulation : public RunState {
public:
  struct Deleter {
    void operator()(Simulation *sim) const;
  };
  using Owner = std::unique_ptr<Simulation, Deleter>;
  static Owner create(const Model &model, const RunOptions &options, Host &host);

  /// Forgets everything, and keys the modern generator for that replication.
  void restart(uint64_t replicationNumber);
  /// Runs the model's own commands.
  void runCommands() { call(Deferred::routine(ModelInfo::CommandsRoutine), nullptr); }

  /// Makes the next step look at the limits and the termination count.
  void drainFuel() { fuelGiven -= std::exchange(fuel, 0); }
  void endRun() {
    terminationsLeft = 0;
    drainFuel();
  }

  Value call(Deferred routine, Transaction *x) { return routines[routine.routineIndex()](this, x); }
  Entity &fixedEntity(int64_t slot) {
    return *reinterpret_cast<Entity *>(reinterpret_cast<EntitySlot *>(this + 1) + slot);
  }

  /// Renumbers so that both the numbers given to names and the small ones come near 0.
  uint64_t directoryKey(int64_t number) const {
    if (number >= FirstNameNumber)
      return number < FirstNameNumber + nameCount ? number - FirstNameNumber : number;
    return number > 0 ? number + nameCount : ~0ULL;
  }

  template <class T, class Visit> void forEach(Visit visit) const {
    for (Entity *e = directories[static_cast<size_t>(KindOf<T>)].all; e; e = e->nextOfKind)
      visit(static_cast<T &>(*e));
  }

  Placed<BlockCounts> blockCounts;
  Placed<Substream> substreams;
  /// By setting: the value of each that is a block's operand.
  Placed<double> literals;
  Placed<NameState> names;
  std::vector<BlockState> blocks;
  const Routine *const routines;
  const int64_t nameCount;

  const Model &model;
  const RunOptions &options;
  Host &host;
  uint64_t replication = 0;

  std::array<Directory, EntityKindCount> directories;
  Arena arena;
  TransactionPool transactions;
  EventLanes lanes;
  Calendar calendar;
  StringHeap stringHeap;
  /// The retry chains of what the present condition has read.
  std::vector<RetryChain *> watched;
  /// Scratch space for breaking time ties.
  std::vector<Transaction *> tied;
  std::vector<uint32_t> tiedCounts;

private:
  Simulation(const Model &model, const RunOptions &options, Host &host);
};

/// The first argument of every operation.
struct Run {
  Simulation &sim;
  Facts facts;

  Run(Simulation &sim, Facts facts) : sim(sim), facts(facts) {}
  explicit Run(Simulation &sim) : Run(sim, sim.model.info.facts) {}
  bool operator[](Fact fact) const { return facts[fact]; }

  /// A transaction's place matters only to those who reach it from outside its chain. Where nobody
  /// can, it is left out of date until settleChains, apart from Place::Free.
  bool keepsPlaces() const {
    return !(facts[Fact::NoInterrupts] && facts[Fact::NoRetries] && facts[Fact::NoLookups] &&
             facts[Fact::NoGroups]);
  }
  void setPlace(Transaction &x, Place place) const {
    if (keepsPlaces())
      x.place = place;
  }
};

/// The second: who acts, if anyone does, and at which place in the model's text.
struct At {
  Transaction *x = nullptr;
  SourceLocation location;
};

} // namespace gpssc::rt
