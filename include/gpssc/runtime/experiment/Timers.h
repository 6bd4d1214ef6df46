// Shares a simulation's one alarm among all who want to act at a clock time.
#pragma once

#include "gpssc/runtime/core/Simulation.h"

namespace gpssc::rt {

class Timer {
public:
  virtual ~Timer() = default;
  /// A START begins. Each of these gives the time at which to ring next, or Never.
  virtual double runBegins(Simulation &sim) = 0;
  virtual double ring(Simulation &sim) = 0;
  virtual void runEnded(Simulation &) {}
  /// Such a timer changes nothing, and does not ring once no event is left.
  virtual bool onlyLooks() const { return false; }
};

/// A host passes these three hooks on to this. Timers that are due together ring in the
/// order in which they were added.
class Timers {
public:
  void add(Timer &timer) { entries.push_back({&timer, Never}); }

  void runBegins(Simulation &sim) {
    for (Entry &entry : entries)
      entry.due = entry.timer->runBegins(sim);
    setAlarm(sim);
  }
  void alarmRings(Simulation &sim) {
    for (Entry &entry : entries)
      if (entry.due <= sim.clock)
        entry.due = entry.timer->ring(sim);
    setAlarm(sim);
  }
  void runEnded(Simulation &sim) {
    for (const Entry &entry : entries)
      entry.timer->runEnded(sim);
  }

private:
  struct Entry {
    Timer *timer;
    double due;
  };

  void setAlarm(Simulation &sim) const {
    sim.alarm = Never;
    sim.alarmOnlyLooks = true;
    for (const Entry &entry : entries) {
      sim.alarm = std::min(sim.alarm, std::max(entry.due, sim.clock));
      sim.alarmOnlyLooks &= entry.due == Never || entry.timer->onlyLooks();
    }
  }

  std::vector<Entry> entries;
};

} // namespace gpssc::rt
