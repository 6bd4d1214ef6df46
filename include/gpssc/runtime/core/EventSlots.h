// The future events chain for the few events that most models have pending.
#pragma once

#include "gpssc/runtime/core/Calendar.h"

#include <cstring>
#include <utility>

namespace gpssc::rt {

/// A short array, sorted by time and then by the order of adding, that is shifted in vector
/// registers with no branch. Only the first Facts::eventSlots places are used. When they overflow,
/// the events move to the calendar and the slots close: they then look both full and tied, so the
/// fast paths need no test of their own to find that out.
class EventSlots {
public:
  EventSlots() { times.fill(Never); }

  bool hasRoom(unsigned width) const { return width && times[width - 1] == Never; }
  bool hasSoleEarliest(unsigned width) const { return width && times[0] != times[1]; }
  bool isClosed() const { return times[0] == Closed; }
  double earliestTime() const { return times[0]; }
  Transaction &earliest() const { return *owners[0]; }

  void add(unsigned width, double due, Transaction &x) {
    withWidth(width, [&](auto lanes) { add(lanes, due, x); });
  }
  void dropEarliest(unsigned width) {
    withWidth(width, [&](auto lanes) { dropEarliest(lanes); });
  }

  std::span<Transaction *const> members() const {
    return {owners.data(), static_cast<size_t>(std::ranges::find(times, Never) - times.begin())};
  }
  void remove(const Transaction &x) {
    const auto index = std::ranges::find(members(), &x) - members().begin();
    std::shift_left(times.begin() + index, times.end(), 1);
    std::shift_left(owners.begin() + index, owners.end(), 1);
    times.back() = Never;
  }
  void close() { times.fill(Closed); }

private:
  static constexpr double Closed = -1;
  template <class T, size_t Width> using Vector [[gnu::vector_size(Width * sizeof(T))]] = T;

  template <class Action> static void withWidth(unsigned width, Action action) {
    if (width == 2)
      action(std::make_index_sequence<2>());
    else if (width == 4)
      action(std::make_index_sequence<4>());
    else if (width == 8)
      action(std::make_index_sequence<8>());
    else
      action(std::make_index_sequence<MaxEventSlots>());
  }

  template <size_t... Lane> void add(std::index_sequence<Lane...>, double due, Transaction &x) {
    constexpr size_t Width = sizeof...(Lane);
    Vector<double, Width> time;
    Vector<int64_t, Width> owner;
    std::memcpy(&time, times.data(), sizeof time);
    std::memcpy(&owner, static_cast<void *>(owners.data()), sizeof owner);

    const Vector<double, Width> newTime = {(static_cast<void>(Lane), due)...};
    const Vector<int64_t, Width> newOwner = {
        (static_cast<void>(Lane), std::bit_cast<int64_t>(&x))...};
    const auto timeBefore = __builtin_shufflevector(time, newTime, (Lane ? Lane - 1 : Width)...);
    const auto ownerBefore = __builtin_shufflevector(owner, newOwner, (Lane ? Lane - 1 : Width)...);
    const auto laterOfBeforeAndNew = timeBefore > newTime ? timeBefore : newTime;
    owner = time > newTime ? (timeBefore > newTime ? ownerBefore : newOwner) : owner;
    time = laterOfBeforeAndNew < time ? laterOfBeforeAndNew : time;

    std::memcpy(times.data(), &time, sizeof time);
    std::memcpy(static_cast<void *>(owners.data()), &owner, sizeof owner);
  }

  template <size_t... Lane> void dropEarliest(std::index_sequence<Lane...>) {
    constexpr size_t Width = sizeof...(Lane);
    Vector<double, Width> time;
    Vector<int64_t, Width> owner;
    std::memcpy(&time, times.data(), sizeof time);
    std::memcpy(&owner, static_cast<void *>(owners.data()), sizeof owner);

    const Vector<double, Width> never = {(static_cast<void>(Lane), Never)...};
    time = __builtin_shufflevector(time, never, (Lane + 1)...);
    owner = __builtin_shufflevector(owner, owner, (Lane + 1)...);

    std::memcpy(times.data(), &time, sizeof time);
    std::memcpy(static_cast<void *>(owners.data()), &owner, sizeof owner);
  }

  alignas(64) std::array<double, MaxEventSlots> times;
  alignas(64) std::array<Transaction *, MaxEventSlots> owners{};
};

} // namespace gpssc::rt
