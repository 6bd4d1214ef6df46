// The future events chain, which is kept in up to four places. None of them changes the order of
// events: that is by time, and then by ticket.
//
//   Slots     A block that seldom has more than one event pending may have a slot for it. The
//             slots' times stay in registers, so the CPU learns at once which comes next.
//   The head  The earliest of all other events. Its time stays in a register too.
//   Lanes     The head and the rest, while they are few.
//   Calendar  The rest, once the lanes have overflowed.
#pragma once

#include "gpssc/runtime/core/Operations.h"

namespace gpssc::rt {

OUT_OF_LINE void checkDelay(Simulation &sim, At at, double delay);

/// The event must then be put in a slot or in the list.
inline Event issueTicket(Run run, Transaction &x, double delay) {
  run.setPlace(x, Place::Future);
  x.ticket = ++run.sim.lastTicket;
  return {run.sim.clock + delay, &x};
}

OUT_OF_LINE void closeLanes(Simulation &sim);

inline void addToList(Run run, Event event) {
  Simulation &sim = run.sim;
  event.transaction->due = event.due;
  if (sim.lanes.hasRoom(run.facts.eventLanes)) {
    sim.lanes.add(run.facts.eventLanes, event);
    if (event.due < sim.headTime) [[unlikely]] {
      sim.headTime = event.due;
      sim.head = event.transaction;
    }
    return;
  }
  if (!sim.lanes.isClosed(run.facts.eventLanes)) [[unlikely]]
    closeLanes(sim);
  if (event.due < sim.headTime) [[unlikely]] {
    std::swap(event.due, sim.headTime);
    std::swap(event.transaction, sim.head);
    if (event.due >= Never)
      return;
  }
  sim.calendar.add(event, sim.clock);
}

inline Transaction &replaceHead(Simulation &sim, Event next) {
  sim.headTime = next.due;
  return *std::exchange(sim.head, next.transaction);
}

/// The clock must be at its time.
inline Transaction &takeHead(Run run) {
  Simulation &sim = run.sim;
  return replaceHead(sim, sim.lanes.isClosed(run.facts.eventLanes)
                              ? sim.calendar.takeEarliest(sim.clock)
                              : sim.lanes.dropEarliest());
}

inline Transaction &takeFromSlot(Simulation &sim, int64_t slot) {
  sim.slotTimes[slot] = Never;
  return *std::exchange(sim.slotOwners[slot], nullptr);
}

OUT_OF_LINE void listEvent(Run run, Event event);

inline void schedule(Run run, At at, Transaction &x, double delay) {
  checkDelay(run.sim, at, delay);
  listEvent(run, issueTicket(run, x, delay));
}

inline void scheduleInSlot(Run run, Transaction &x, double delay, int64_t slot) {
  const Event event = issueTicket(run, x, delay);
  if (run.sim.slotOwners[slot]) [[unlikely]]
    return listEvent(run, event);
  if (run.keepsPlaces())
    x.due = event.due;
  run.sim.slotTimes[slot] = event.due;
  run.sim.slotOwners[slot] = &x;
}

/// The earliest of `time` and the times in the slots, leaving out one.
inline double earliestWithSlots(Run run, double time, int64_t except = -1) {
#pragma unroll
  for (int64_t slot = MaxEventSlots - 1; slot >= 0; --slot)
    if (slot < run.facts.eventSlots && slot != except)
      time = std::min(time, run.sim.slotTimes[slot]);
  return time;
}

inline double nextEventTime(Run run) { return earliestWithSlots(run, run.sim.headTime); }

/// Takes all that are due now into Simulation::tied, and sorts that by ticket.
void takeEventsDueNow(Run run);
/// Takes a transaction off again, and returns the time that it had left.
double unschedule(Simulation &sim, Transaction &x);
/// In order. Each then has the time at which it is due.
std::vector<Transaction *> futureEvents(const Simulation &sim);
void clearFutureEvents(Simulation &sim);
/// Must be called at least once in 2^31 events.
void keepTicketsInRange(Simulation &sim);

} // namespace gpssc::rt
