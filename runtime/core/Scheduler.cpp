// The transaction scheduler: who moves next, how the clock advances, and how ties are broken.
#include "gpssc/runtime/core/Draws.h"
#include "gpssc/runtime/core/Integrator.h"
#include "gpssc/runtime/core/Moves.h"
#include "gpssc/runtime/core/Strings.h"

namespace gpssc::rt {
namespace {

constexpr uint64_t StepsBetweenChecks = 1 << 16;

bool usesCalendar(Run run) { return !run.facts.eventSlots || run.sim.eventSlots.isClosed(); }

/// Readies the tied transactions, which come in the order of scheduling, in a random order. World
/// draws an index among those that are left; a Fenwick tree finds it without shifting the rest.
void shuffleTies(Run run) {
  const std::vector<Transaction *> &tied = run.sim.tied;
  std::vector<uint32_t> &tree = run.sim.tiedCounts;
  const size_t size = std::bit_ceil(tied.size());
  tree.resize(size);
  for (uint32_t i = 1; i < size; ++i)
    tree[i] = i & -i;

  Draws draws(run.sim, {}, DrawSite::TimeTies, BlockStream);
  for (auto left = static_cast<int64_t>(tied.size()); left > 0; --left) {
    auto rank = static_cast<uint32_t>(left > 1 ? draws.below(left) : 0);
    size_t position = 0;
    for (size_t step = size / 2; step; step /= 2) {
      uint32_t &count = tree[position + step];
      const uint32_t beyond = -uint32_t{count <= rank};
      rank -= count & beyond;
      position += step & beyond;
      count -= 1 & ~beyond;
    }
    makeReady(run, *tied[position]);
  }
}

void gatherTiesFromSlots(Run run) {
  Simulation &sim = run.sim;
  do {
    sim.tied.push_back(&sim.eventSlots.earliest());
    sim.eventSlots.dropEarliest(run.facts.eventSlots);
  } while (sim.eventSlots.earliestTime() == sim.clock);
}

void gatherTiesFromCalendar(Simulation &sim, Transaction &first) {
  for (Transaction *x = &first; x; x = sim.calendar.takeDueAt(sim.clock))
    sim.tied.push_back(x);
  // A bucket yields its ties newest first.
  std::ranges::reverse(sim.tied);
  const auto ticket = [](const Transaction *x) { return x->ticket; };
  if (!std::ranges::is_sorted(sim.tied, {}, ticket))
    std::ranges::sort(sim.tied, {}, ticket);
}

[[noreturn]] void failWithNothingToMove(Simulation &sim) {
  // The oldest waiter's block is the likeliest cause.
  const Transaction *oldest = nullptr;
  sim.transactions.forEachLive([&](const Transaction &x) {
    if (!oldest || x.number < oldest->number)
      oldest = &x;
  });
  const ModelInfo &info = sim.model.info;
  SourceLocation location = sim.startLocation;
  if (oldest) {
    const bool refused = oldest->place == Place::Delayed || oldest->place == Place::Retrying;
    location = info.blocks[refused ? oldest->nextBlock : oldest->currentBlock].location;
  } else if (!location.line) {
    const auto generate = std::ranges::find(info.blocks, Verb::Generate, &BlockInfo::verb);
    location = generate == info.blocks.end() ? location : generate->location;
  }
  fail(sim, {nullptr, location}, FaultKind::NothingToMove, sim.terminationsLeft);
}

/// `first` is the earliest event if it has been taken from the calendar.
[[gnu::noinline]] Transaction &advanceToTies(Run run, Transaction *first) {
  Simulation &sim = run.sim;
  sim.tied.clear();
  if (first) {
    gatherTiesFromCalendar(sim, *first);
  } else {
    if (usesCalendar(run) || sim.eventSlots.earliestTime() == Never)
      failWithNothingToMove(sim);
    sim.clock = sim.eventSlots.earliestTime();
    gatherTiesFromSlots(run);
  }
  if (run[Fact::Rescans])
    for (Transaction *x : sim.tied)
      makeReady(run, *x);
  else
    shuffleTies(run);
  wake(run, sim.clockWatchers);
  return sim.currentEvents.takeFirst(run.facts);
}

/// The limit that the run has passed, and its size.
std::optional<std::pair<FaultKind, uint64_t>> checkProgress(Simulation &sim) {
  const RunOptions &options = sim.options;
  if (options.interrupt && options.interrupt->load(std::memory_order_relaxed))
    throw Interrupted();
  const auto taken = static_cast<uint64_t>(sim.fuelGiven - sim.fuel);
  if (taken > options.maxEvents)
    return {{FaultKind::TooManyEvents, options.maxEvents}};
  const uint64_t steps = std::min(StepsBetweenChecks, options.maxStall);
  auto &last = sim.lastProgress;
  const bool stalled = last.time == sim.clock && last.count == sim.terminationsLeft;
  last = {sim.clock, sim.terminationsLeft, stalled ? last.stalledSteps + steps : 0};
  if (last.stalledSteps > options.maxStall)
    return {{FaultKind::NoProgress, options.maxStall}};
  sim.fuel = static_cast<int64_t>(std::min(steps, options.maxEvents - taken));
  sim.fuelGiven = static_cast<int64_t>(taken) + sim.fuel;
  return std::nullopt;
}

double nextEventTime(Run run) {
  return usesCalendar(run) ? run.sim.calendar.earliestTime() : run.sim.eventSlots.earliestTime();
}

bool matches(const Monitor::Stop &stop, const Transaction &x) {
  return (!stop.transaction || std::cmp_equal(stop.transaction, x.number)) &&
         (!stop.block || stop.block == x.nextBlock);
}

} // namespace

void scheduleInCalendar(Run run, Transaction &x) {
  Simulation &sim = run.sim;
  if (!usesCalendar(run)) [[unlikely]] {
    for (Transaction *member : sim.eventSlots.members())
      sim.calendar.add(*member, sim.clock);
    sim.eventSlots.close();
  }
  sim.calendar.add(x, sim.clock);
}

double unschedule(Simulation &sim, Transaction &x) {
  if (usesCalendar(Run(sim)))
    sim.calendar.remove(x);
  else
    sim.eventSlots.remove(x);
  x.place = Place::Held;
  return x.due - sim.clock;
}

std::vector<Transaction *> futureEvents(const Simulation &sim) {
  if (!sim.model.info.facts.eventSlots || sim.eventSlots.isClosed())
    return sim.calendar.inOrder();
  return {sim.eventSlots.members().begin(), sim.eventSlots.members().end()};
}

/// Advances the clock when there is a tie, a calendar, an alarm, or somebody who watches the clock.
/// Gives nobody if the alarm comes first.
OUT_OF_LINE Transaction *advanceClock(Run run) {
  Simulation &sim = run.sim;
  if (sim.alarm != Never && nextEventTime(run) > sim.alarm) [[unlikely]] {
    sim.clock = std::exchange(sim.alarm, Never);
    sim.host.alarmRings(sim);
    return nullptr;
  }
  if (!usesCalendar(run))
    return &advanceToTies(run, nullptr);
  const auto [x, mayBeTied] = sim.calendar.takeEarliest();
  if (x) [[likely]]
    sim.clock = x->due;
  if (mayBeTied || sim.clockWatchers.hasSleepers) [[unlikely]]
    return &advanceToTies(run, x);
  giveTurn(run, *x);
  return x;
}

OUT_OF_LINE void integrateToNextEvent(Run run) {
  const double time = std::min(nextEventTime(run), run.sim.alarm);
  if (time != Never && !integrateUntil(run, time))
    wake(run, run.sim.clockWatchers);
}

/// Null if an alarm has ended the run.
static Transaction *takeNext(Run run) {
  Simulation &sim = run.sim;
  do {
    if (!run[Fact::NoIntegration] && sim.integrator && sim.currentEvents.empty())
      integrateToNextEvent(run);
    if (!sim.currentEvents.empty())
      return &sim.currentEvents.takeFirst(run.facts);
    // A sole event need not pass through the current events chain.
    if (sim.eventSlots.hasSoleEarliest(run.facts.eventSlots) &&
        sim.eventSlots.earliestTime() <= sim.alarm &&
        (run[Fact::NoRetries] || !sim.clockWatchers.hasSleepers)) {
      Transaction &x = sim.eventSlots.earliest();
      sim.clock = sim.eventSlots.earliestTime();
      sim.eventSlots.dropEarliest(run.facts.eventSlots);
      giveTurn(run, x);
      return &x;
    }
    if (Transaction *x = advanceClock(run))
      return x;
  } while (sim.terminationsLeft > 0);
  return nullptr;
}

/// Returns whether the run goes on.
OUT_OF_LINE bool refuel(Run run) {
  Simulation &sim = run.sim;
  if (sim.terminationsLeft <= 0 && !sim.monitor.stepping) {
    sim.fuel = 0;
    return false;
  }
  collectStrings(sim);
  const auto limit = checkProgress(sim);
  if (!limit)
    return true;
  Transaction *x = takeNext(run);
  const ModelInfo &info = sim.model.info;
  if (x)
    fail(sim, {x, info.blocks[std::min(x->nextBlock, info.blockCount())].location}, limit->first,
         limit->second);
  return false;
}

/// Like gpssc_NextTransaction, while STEP or STOP is in force.
OUT_OF_LINE Transaction *nextUnderMonitor(Run run) {
  Monitor &monitor = run.sim.monitor;
  if (monitor.stepping && monitor.stepsLeft <= 0)
    return nullptr;
  Transaction *next = takeNext(run);
  if (!next)
    return nullptr;
  Transaction &x = *next;
  const bool resumes = std::exchange(monitor.haltedTransaction, 0) == x.number;
  const auto stopsIt = [&](const Monitor::Stop &stop) { return matches(stop, x); };
  if (resumes || !monitor.stops || std::ranges::none_of(*monitor.stops, stopsIt)) {
    x.place = Place::Active;
    return &x;
  }
  monitor.haltedTransaction = x.number;
  x.place = Place::Current;
  run.sim.currentEvents.addAheadOfPeers(run.sim.arena, x);
  return nullptr;
}

INLINE_OPERATION(Transaction *, NextTransaction) {
  if (--run.sim.fuel < 0 && !refuel(run)) [[unlikely]]
    return nullptr;
  if (!run[Fact::Unmonitored] && run.sim.monitor.isActive())
    return nextUnderMonitor(run);
  while (Transaction *next = takeNext(run)) {
    Transaction &x = *next;
    x.place = Place::Active;
    if (!run[Fact::Rescans] || !(x.flags & Transaction::Nominated))
      return &x;
    x.flags &= ~Transaction::Nominated;
    if (x.holder->kind == EntityKind::Facility ? retryFacility(run, x) : retryStorage(run, x))
      return &x;
  }
  return nullptr;
}

INLINE_OPERATION(uint32_t, NextBlock) { return at.x->nextBlock; }

/// The scheduler chooses afresh after every block.
INLINE_OPERATION(bool, Yield, uint32_t resume) {
  Simulation &sim = run.sim;
  Transaction &x = *at.x;
  const Transaction *rival = sim.currentEvents.first();
  const bool outranked = !run[Fact::OnePriority] && rival && rival->priority > x.priority;
  if (!outranked && (run[Fact::Unmonitored] || !sim.monitor.isActive())) [[likely]]
    return true;
  x.nextBlock = resume;
  x.place = Place::Current;
  sim.currentEvents.addAheadOfPeers(sim.arena, x);
  return false;
}

INLINE_OPERATION(void, Buffer, uint32_t resume) {
  at.x->nextBlock = resume;
  readyAgain(run, *at.x);
}

OUT_OF_LINE void refuelInLoop(Simulation &sim, At at) {
  if (const auto limit = checkProgress(sim))
    fail(sim, at, limit->first, limit->second);
}

/// Stands in every loop that need not come to rest.
INLINE_OPERATION(void, Progress) {
  if (--run.sim.fuel < 0) [[unlikely]]
    refuelInLoop(run.sim, at);
}

} // namespace gpssc::rt
