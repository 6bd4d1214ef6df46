// The commands that control a run: START, CONTINUE, STEP, STOP, RESET, CLEAR, REPORT and SHOW.
#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"

#include <fmt/format.h>

namespace gpssc::rt {
namespace {

/// Primes the GENERATE blocks if they need it, and moves transactions until the run ends or halts.
void simulate(Simulation &sim, At at) {
  sim.running = true;
  sim.startLocation = at.location;
  sim.drainFuel();
  sim.lastProgress.time = -1;
  sim.stringHeap.pinned = sim.stringHeap.strings.size();
  if (!std::exchange(sim.primed, true))
    sim.call(Deferred::routine(ModelInfo::PrimeRoutine), nullptr);
  try {
    if (refuel(Run(sim)))
      sim.model.body.simulate(&sim);
  } catch (...) {
    settleChains(sim);
    throw;
  }
  disbandConvoys(sim);
  sim.running = false;
  if (sim.monitor.haltedTransaction)
    sim.host.journal(fmt::format("Time {}: transaction {} stops before block {}", sim.clock,
                                 sim.monitor.haltedTransaction,
                                 sim.currentEvents.first()->nextBlock));
}

void emptyEntities(Simulation &sim, bool keepsValues) {
  const auto vacate = [](Occupancy &occupancy) { occupancy = {}; };
  const auto empty = [](auto &members) {
    if (members)
      members->clear();
  };
  sim.forEach<Facility>([&](Facility &facility) {
    vacate(facility);
    facility.owner = nullptr;
    facility.unavailable = false;
    facility.delay.clear();
    if (facility.contention) {
      facility.contention->pending.clear();
      facility.contention->interrupted.clear();
      facility.contention->continuing.clear();
      facility.contention->preemptors.clear();
    }
  });
  sim.forEach<Storage>([&](Storage &storage) {
    vacate(storage);
    storage.unavailable = false;
    storage.delay.clear();
  });
  sim.forEach<Queue>(vacate);
  sim.forEach<UserChain>([&](UserChain &chain) {
    vacate(chain);
    chain.linkIndicator = false;
    empty(chain.members);
    empty(chain.heap);
  });
  sim.forEach<Group>([&](Group &group) { empty(group.members); });
  sim.forEach<NumberGroup>([&](NumberGroup &group) { empty(group.members); });
  for (BlockState &block : sim.blocks) {
    block.generated = 0;
    empty(block.parties);
  }
  if (keepsValues)
    return;
  const auto restore = [](Cell &cell) { cell.value = cell.cleared; };
  sim.forEach<Savevalue>(restore);
  sim.forEach<Switch>(restore);
  sim.forEach<Matrix>([](Matrix &matrix) {
    if (!matrix.isArray())
      std::ranges::fill(matrix.elements, Value());
  });
}

} // namespace

COLD_OPERATION(Value, Setting, int64_t setting, Value value) {
  return run.sim.options.pins[setting].value_or(value);
}

COLD_OPERATION(double, StartCount, double count) {
  return run.sim.options.startCount.value_or(count);
}

COLD_OPERATION(void, Start, double count, bool prints) {
  Simulation &sim = run.sim;
  if (count < 1)
    fail(sim, at, FaultKind::NotPositive, "the termination count", count);
  if (sim.primed && sim.clock == 0 && !run[Fact::Rescans])
    gpssc_Reset(run, at);
  sim.terminationsLeft = truncate(count);
  sim.printsAtEnd = prints;
  sim.host.runBegins(sim);
  gpssc_Continue(run, at);
}

COLD_OPERATION(void, Continue) {
  Simulation &sim = run.sim;
  if (sim.terminationsLeft > 0)
    simulate(sim, at);
  if (sim.terminationsLeft <= 0)
    sim.host.runEnded(sim, sim.printsAtEnd);
}

COLD_OPERATION(void, Step, int64_t entries) {
  Monitor &monitor = run.sim.monitor;
  if (entries < 1)
    fail(run.sim, at, FaultKind::NotPositive, "the number of steps", entries);
  monitor.stepping = true;
  monitor.stepsLeft = entries;
  simulate(run.sim, at);
  monitor.stepping = false;
}

/// A transaction or block of 0 matches any.
COLD_OPERATION(void, Stop, int64_t transaction, int64_t block, bool on) {
  auto &stops = run.sim.monitor.stops.in(run.sim.arena);
  if (on) {
    stops.push_back({transaction, block});
    return;
  }
  run.sim.monitor.haltedTransaction = 0;
  std::erase_if(stops, [&](const Monitor::Stop &stop) {
    return (!transaction || stop.transaction == transaction) && (!block || stop.block == block);
  });
}

/// Total counts start again from the current ones.
COLD_OPERATION(void, Reset) {
  Simulation &sim = run.sim;
  sim.resetTime = sim.clock;
  refreshCurrentCounts(sim);
  for (uint32_t block = 1; block < sim.blocks.size(); ++block) {
    const int64_t gone = entryCount(sim, block) - sim.blockCounts[block].current;
    sim.blocks[block].enteredBefore += gone;
    sim.earlierEntries += gone;
  }
  if (sim.hStreams)
    for (auto &[number, stream] : *sim.hStreams)
      stream.resetStatistics();
  sim.forEach<Facility>([&](Facility &facility) { facility.restart(sim.clock); });
  sim.forEach<Storage>([&](Storage &storage) {
    storage.restart(sim.clock);
    storage.most = storage.least = storage.content;
  });
  sim.forEach<Queue>([&](Queue &queue) {
    queue.restart(sim.clock);
    queue.most = queue.content;
    queue.zeroEntries = 0;
  });
  sim.forEach<UserChain>([&](UserChain &chain) {
    chain.restart(sim.clock);
    chain.most = chain.content;
  });
  sim.forEach<Table>(emptyTable);
}

COLD_OPERATION(void, Clear, bool keepsValues) {
  Simulation &sim = run.sim;
  sim.transactions.forEachLive([&](Transaction &x) {
    if (x.hasExtras())
      dropExtras(sim, x);
  });
  sim.transactions.rewind();
  sim.freeTransactions = nullptr;
  if (sim.transactionsByNumber)
    sim.transactionsByNumber->clear();
  sim.transactionsNumbered = 0;
  sim.currentEvents.clear();
  clearFutureEvents(sim);
  sim.clock = 0;
  sim.alarm = Never;
  sim.primed = false;
  sim.monitor.haltedTransaction = 0;
  for (BlockCounts &counts : sim.blockCounts)
    counts.current = 0;
  emptyEntities(sim, keepsValues);
  gpssc_Reset(run, at);
}

COLD_OPERATION(void, Report) { run.sim.host.report(run.sim); }

COLD_OPERATION(void, Show, Value value) {
  if (value.isString())
    run.sim.host.journal(fmt::format("\"{}\"", value.string().text));
  else if (!value.isNumber())
    run.sim.host.journal("UNSPECIFIED");
  else if (static_cast<double>(truncate(value.raw)) == value.raw)
    run.sim.host.journal(numberToText(value.raw));
  else
    run.sim.host.journal(fmt::format("{:.7f}", value.raw));
}

} // namespace gpssc::rt
