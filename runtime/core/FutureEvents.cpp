#include "gpssc/runtime/core/FutureEvents.h"

namespace gpssc::rt {

void checkDelay(Simulation &sim, At at, double delay) {
  if (delay < 0)
    fail(sim, at, FaultKind::NegativeDelay, delay);
  if (!(sim.clock + delay < Never))
    fail(sim, at, FaultKind::ClockOverflow, delay);
}

void closeLanes(Simulation &sim) {
  for (Transaction *x : sim.lanes.members())
    if (x != sim.head)
      sim.calendar.add({x->due, x}, sim.clock);
  sim.lanes.close();
}

void listEvent(Run run, Event event) { addToList(run, event); }

void takeEventsDueNow(Run run) {
  Simulation &sim = run.sim;
  std::vector<Transaction *> &tied = sim.tied;
  while (sim.headTime == sim.clock)
    tied.push_back(&takeHead(run));
  for (unsigned slot = 0; slot < run.facts.eventSlots; ++slot)
    if (sim.slotTimes[slot] == sim.clock)
      tied.push_back(&takeFromSlot(sim, slot));
  // A bucket of the calendar yields its ties newest first.
  const auto ticket = [](const Transaction *x) { return x->ticket; };
  if (std::ranges::is_sorted(tied, std::greater(), ticket))
    std::ranges::reverse(tied);
  else
    std::ranges::sort(tied, {}, ticket);
}

double unschedule(Simulation &sim, Transaction &x) {
  const Run run(sim);
  if (auto *const owner = std::ranges::find(sim.slotOwners, &x); owner != sim.slotOwners.end())
    takeFromSlot(sim, owner - sim.slotOwners.begin());
  else if (!sim.lanes.isClosed(run.facts.eventLanes))
    replaceHead(sim, sim.lanes.remove(x));
  else if (sim.head == &x)
    replaceHead(sim, sim.calendar.takeEarliest(sim.clock));
  else
    sim.calendar.remove(x);
  x.place = Place::Held;
  return x.due - sim.clock;
}

std::vector<Transaction *> futureEvents(const Simulation &sim) {
  std::vector<Transaction *> events;
  if (sim.lanes.isClosed(sim.model.info.facts.eventLanes)) {
    events = sim.calendar.members();
    if (sim.headTime < Never)
      events.push_back(sim.head);
  } else {
    events.assign(sim.lanes.members().begin(), sim.lanes.members().end());
  }
  for (unsigned slot = 0; slot < MaxEventSlots; ++slot)
    if (sim.slotOwners[slot])
      events.emplace_back(sim.slotOwners[slot])->due = sim.slotTimes[slot];
  std::ranges::sort(events, {}, [](const Transaction *x) { return std::pair(x->due, x->ticket); });
  return events;
}

void clearFutureEvents(Simulation &sim) {
  sim.slotTimes.fill(Never);
  sim.slotOwners = {};
  sim.headTime = Never;
  sim.lastTicket = 0;
  sim.lanes = {};
  sim.calendar.clear();
}

void keepTicketsInRange(Simulation &sim) {
  if (sim.lastTicket < 1U << 31)
    return;
  const std::vector<Transaction *> events = futureEvents(sim);
  clearFutureEvents(sim);
  for (Transaction *x : events) {
    x->ticket = ++sim.lastTicket;
    listEvent(Run(sim), {x->due, x});
  }
}

} // namespace gpssc::rt
