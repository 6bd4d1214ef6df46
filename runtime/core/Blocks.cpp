// Entering blocks, their counts, and choosing among them.
#include "gpssc/runtime/core/Draws.h"
#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {

void refreshCurrentCounts(Simulation &sim) {
  if (!sim.model.info.facts[Fact::BlocksUnread])
    return;
  for (BlockCounts &counts : sim.blockCounts)
    counts.current = 0;
  sim.transactions.forEachLive(
      [&](const Transaction &x) { ++sim.blockCounts[x.currentBlock].current; });
}

int64_t entryCount(const Simulation &sim, uint32_t block) {
  const uint32_t shared = sim.model.info.blocks[block].countedWith;
  return sim.blockCounts[shared ? shared : block].entered - sim.blocks[block].enteredBefore;
}

void monitorEntry(Simulation &sim, const Transaction &x) {
  --sim.monitor.stepsLeft;
  if ((x.flags & Transaction::Traced) || sim.options.tracesAll)
    sim.host.blockEntered(sim, x);
}

INLINE_OPERATION(void, Enter, uint32_t block) { enterBlock(run, *at.x, block); }

/// For TRANSFER BOTH and ALL, which a transaction waits inside.
INLINE_OPERATION(void, EnterOnce, uint32_t block) {
  if (at.x->currentBlock != block)
    enterBlock(run, *at.x, block);
}

[[noreturn]] OUT_OF_LINE void failNoSuchBlock(Simulation &sim, At at, int64_t block) {
  Entity stray;
  stray.number = block;
  stray.kind = EntityKind::Location;
  fail(sim, at, FaultKind::NoSuchBlock, label(sim, stray));
}

INLINE_OPERATION(int64_t, Destination, int64_t block) {
  if (block < 1 || std::cmp_greater_equal(block, run.sim.blockCounts.size()))
    failNoSuchBlock(run.sim, at, block);
  return block;
}

COLD_OPERATION(void, RunOffEnd) { fail(run.sim, at, FaultKind::RanOffEnd); }

COLD_OPERATION(bool, Admits, int64_t block) {
  const ModelInfo &info = run.sim.model.info;
  const Deferred probe = block <= info.blockCount() ? info.blocks[block].probe : Deferred();
  if (probe && run.sim.call(probe, at.x).raw == 0)
    return false;
  run.sim.admittingBlock = static_cast<uint32_t>(block);
  return true;
}

/// Spares a TEST from evaluating, and perhaps drawing, a second time.
INLINE_OPERATION(bool, WasAdmitted, uint32_t block) {
  return std::exchange(run.sim.admittingBlock, 0) == block;
}

COLD_OPERATION(int64_t, FirstAdmitting, int64_t first, int64_t last, int64_t step) {
  if (last < first || step < 1)
    fail(run.sim, at, FaultKind::BadBlockRange, first, last);
  for (int64_t block = first; block <= last; block += step)
    if (gpssc_Admits(run, at, block))
      return block;
  return 0;
}

/// `chance` is a probability up to 1, and parts per thousand above that.
INLINE_OPERATION(bool, Chance, DrawSite site, double chance) {
  if (chance < 0 || chance > 1000)
    fail(run.sim, at, FaultKind::BadProbability, chance);
  return Draws(run.sim, at, site).happens(chance <= 1 ? chance : chance / 1000);
}

COLD_OPERATION(int64_t, Pick, DrawSite site, int64_t first, int64_t last) {
  if (last < first)
    fail(run.sim, at, FaultKind::BadBlockRange, first, last);
  return first + Draws(run.sim, at, site).below(last - first + 1);
}

INLINE_OPERATION(bool, WasDelayed) {
  const bool refused = at.x->flags & Transaction::WasRefused;
  at.x->flags &= ~Transaction::WasRefused;
  return refused;
}

COLD_OPERATION(void, Execute, int64_t target, uint32_t executor) {
  if (run.sim.model.info.blocks[target].verb == Verb::Execute)
    fail(run.sim, at, FaultKind::ExecutedExecute, target);
  Extras &extras = extrasOf(run.sim, *at.x);
  extras.executed = static_cast<uint32_t>(target);
  extras.executor = executor;
}

/// Opens every block of a model that has an EXECUTE. Gives the block to go to instead, or 0.
COLD_OPERATION(int64_t, EndExecute, int64_t block) {
  Transaction &x = *at.x;
  if (!x.hasExtras() || !x.extras->executed || x.extras->executed == block)
    return 0;
  const bool wentStraightOn = std::exchange(x.extras->executed, 0) + 1 == block;
  return wentStraightOn ? x.extras->executor + 1 : 0;
}

} // namespace gpssc::rt
