// The order of events in IBM's GPSS and GPSS/H, without the rescans.
//
// There, a refused transaction stays on the current events chain, and the chain is scanned from its
// head again whenever something has changed. So the next to move is always the first, by priority
// and then by its turn on that chain, that can move. Here each transaction carries its turn, the
// refused wait on the same delay and retry chains as in World, and a change puts back, at its turn,
// only those who may now succeed.
//
// Freeing a facility or units does not hand them over. It nominates the first waiter, who tries
// again when its turn comes and may find that somebody was quicker. Whatever the outcome, the next
// waiter is then nominated if it has a chance, so the cost does not grow with the number who wait.
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {

void withdrawNominee(Run run, Transaction &x) {
  x.flags &= ~Transaction::Nominated;
  if (x.holder->kind == EntityKind::Storage)
    serveStorage(run, static_cast<Storage &>(*x.holder));
  else if (auto &facility = static_cast<Facility &>(*x.holder);
           !facility.owner && !facility.delay.empty())
    nominate(run, facility.delay.takeFirst(run.facts), facility);
}

/// A GENERATE makes its next transaction only as this one leaves it.
INLINE_OPERATION(bool, IsIn, uint32_t block) { return at.x->currentBlock == block; }

INLINE_OPERATION(double, CheckLoop, double count) {
  if (count < 1)
    fail(run.sim, at, FaultKind::NotPositive, "LOOP's count", count);
  return count;
}

/// For a name whose value --set may have made fractional after the clock was chosen.
INLINE_OPERATION(double, CheckWholeTime, double time) {
  if (static_cast<double>(truncate(time)) != time)
    fail(run.sim, at, FaultKind::FractionalTime, time);
  return time;
}

} // namespace gpssc::rt
