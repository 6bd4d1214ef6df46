// The transaction scheduler: who moves next, how the clock advances, and how ties are broken.
#include "gpssc/runtime/core/Draws.h"
#include "gpssc/runtime/core/Integrator.h"
#include "gpssc/runtime/core/Moves.h"
#include "gpssc/runtime/core/Strings.h"

namespace gpssc::rt {
namespace {

constexpr uint64_t StepsBetweenChecks = 1 << 16;

/// Readies the tied transactions, which come in the order of scheduling, as World does: by drawing
/// an index among those that are left. A Fenwick tree finds it without shifting the rest.
void readyByRank(Run run, Draws &draws) {
  const std::vector<Transaction *> &tied = run.sim.tied;
  std::vector<uint32_t> &tree = run.sim.tiedCounts;
  const size_t size = std::bit_ceil(tied.size());
  tree.resize(size);
  for (uint32_t i = 1; i < size; ++i)
    tree[i] = i & -i;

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

/// Where no digits of World's depend on it, the Fisher-Yates shuffle does the same in linear time.
void readyAtRandom(Run run) {
  Draws draws(run.sim, {}, DrawSite::TimeTies, BlockStream);
  if (run.sim.options.generator == Generator::Legacy)
    return readyByRank(run, draws);
  std::vector<Transaction *> &tied = run.sim.tied;
  for (auto left = std::ssize(tied); left > 1; --left)
    makeReady(run, *std::exchange(tied[draws.below(left)], tied[left - 1]));
  makeReady(run, *tied.front());
}

[[noreturn]] void failWithNothingToMove(Simulation &sim) {
  settleChains(sim);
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

bool alarmComesFirst(Run run) {
  const double next = nextEventTime(run);
  return next > run.sim.alarm && (next < Never || !run.sim.alarmOnlyLooks);
}

/// Whether a sole event can move without passing through the current events chain.
bool nobodyWatchesClock(Run run) {
  return run[Fact::NoRetries] || !run.sim.clockWatchers.hasSleepers;
}

bool matches(const Monitor::Stop &stop, const Transaction &x) {
  return (!stop.transaction || std::cmp_equal(stop.transaction, x.number)) &&
         (!stop.block || stop.block == x.nextBlock);
}

} // namespace

/// Readies all that are due now, and takes the first. `taken` is one of them, or null.
OUT_OF_LINE Transaction &readyEventsDueNow(Run run, Transaction *taken) {
  Simulation &sim = run.sim;
  sim.tied.clear();
  if (taken)
    sim.tied.push_back(taken);
  takeEventsDueNow(run);
  if (run[Fact::Rescans])
    for (Transaction *x : sim.tied)
      makeReady(run, *x);
  else
    readyAtRandom(run);
  wake(run, sim.clockWatchers);
  return sim.currentEvents.takeFirst(run.facts);
}

/// Gives nobody if the alarm comes first.
OUT_OF_LINE Transaction *advanceClock(Run run) {
  Simulation &sim = run.sim;
  if (alarmComesFirst(run)) {
    sim.clock = std::exchange(sim.alarm, Never);
    sim.host.alarmRings(sim);
    return nullptr;
  }
  const double time = nextEventTime(run);
  if (time == Never)
    failWithNothingToMove(sim);
  sim.clock = time;
  return &readyEventsDueNow(run, nullptr);
}

OUT_OF_LINE void integrateToNextEvent(Run run) {
  const double time = alarmComesFirst(run) ? run.sim.alarm : nextEventTime(run);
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
    if (sim.headTime < earliestWithSlots(run, sim.alarm) && nobodyWatchesClock(run)) [[likely]] {
      sim.clock = sim.headTime;
      Transaction &x = takeHead(run);
      if (sim.headTime <= sim.clock) [[unlikely]]
        return &readyEventsDueNow(run, &x);
      giveTurn(run, x);
      return &x;
    }
    if (Transaction *x = advanceClock(run))
      return x;
  } while (sim.terminationsLeft > 0);
  return nullptr;
}

OUT_OF_LINE bool refuel(Run run) {
  Simulation &sim = run.sim;
  if (sim.terminationsLeft <= 0 && !sim.monitor.stepping) {
    // That was no step.
    ++sim.fuel;
    return false;
  }
  collectStrings(sim);
  keepTicketsInRange(sim);
  const auto limit = checkProgress(sim);
  if (!limit)
    return true;
  Transaction *x = takeNext(run);
  const ModelInfo &info = sim.model.info;
  if (!x)
    return false;
  x->place = Place::Active;
  fail(sim, {x, info.blocks[std::min(x->nextBlock, info.blockCount())].location}, limit->first,
       limit->second);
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

INLINE_OPERATION(bool, BeginStep) {
  Simulation &sim = run.sim;
  // Unsigned, so that LLVM tests the sign of the result and keeps no copy of the old value.
  sim.fuel = static_cast<int64_t>(static_cast<uint64_t>(sim.fuel) - 1);
  return sim.fuel >= 0 && (run[Fact::Unmonitored] || !sim.monitor.isActive()) &&
         (run[Fact::NoIntegration] || !sim.integrator);
}

INLINE_OPERATION(bool, IsIdle) { return run.sim.currentEvents.empty() && nobodyWatchesClock(run); }

INLINE_OPERATION(bool, IsSlotNext, int64_t slot) {
  const Simulation &sim = run.sim;
  return sim.slotTimes[slot] < earliestWithSlots(run, std::min(sim.alarm, sim.headTime), slot);
}

INLINE_OPERATION(Transaction *, TakeFromSlot, int64_t slot) {
  run.sim.clock = run.sim.slotTimes[slot];
  Transaction &x = takeFromSlot(run.sim, slot);
  run.setPlace(x, Place::Active);
  giveTurn(run, x);
  return &x;
}

INLINE_OPERATION(bool, IsAnyReady) {
  const Transaction *x = run.sim.currentEvents.first();
  return x && (!run[Fact::Rescans] || !(x->flags & Transaction::Nominated));
}

INLINE_OPERATION(Transaction *, TakeReady) {
  Transaction &x = run.sim.currentEvents.takeFirst(run.facts);
  run.setPlace(x, Place::Active);
  return &x;
}

INLINE_OPERATION(Transaction *, NextTransaction) {
  if (__builtin_expect(run.sim.fuel < 0, 0) && !refuel(run))
    return nullptr;
  if (!run[Fact::Unmonitored] && run.sim.monitor.isActive())
    return nextUnderMonitor(run);
  while (Transaction *next = takeNext(run)) {
    Transaction &x = *next;
    run.setPlace(x, Place::Active);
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
