// A sorted list of a few future events, kept so with vector instructions and no branch.
#pragma once

#include "gpssc/runtime/core/Calendar.h"

#include <cstring>
#include <utility>

namespace gpssc::rt {

/// Only the first `width` lanes are used. The latest event comes first, so taking the earliest just
/// shortens the list; it stays in its lane, and is in order there, since no new event is earlier.
class EventLanes {
public:
  bool hasRoom(unsigned width) const { return count < width; }
  bool isClosed(unsigned width) const { return !width || count == Closed; }
  void close() { count = Closed; }

  void add(unsigned width, Event event) {
    ++count;
    if (width == EventLaneWidths[0])
      add(std::make_index_sequence<EventLaneWidths[0]>(), event);
    else
      add(std::make_index_sequence<MaxEventLanes>(), event);
  }

  /// Gives the one that is earliest then.
  Event dropEarliest() {
    --count;
    return {times[First + count - 1], owners[First + count - 1]};
  }

  /// Of lanes that are open.
  std::span<Transaction *const> members() const { return {&owners[First], count}; }
  /// Gives the one that is earliest then.
  Event remove(const Transaction &x) {
    const auto index = First + (std::ranges::find(members(), &x) - members().begin());
    std::shift_left(times.begin() + index, times.end(), 1);
    std::shift_left(owners.begin() + index, owners.end(), 1);
    times.back() = 0;
    return dropEarliest();
  }

private:
  template <class T, size_t Width> using Vector [[gnu::vector_size(Width * sizeof(T))]] = T;

  /// A load is slow if it follows a masked store. Volatile keeps LLVM from masking these.
  template <class T> static void store(void *place, const T &value) {
    using Aligned [[gnu::aligned(64)]] = T;
    *static_cast<volatile Aligned *>(place) = value;
  }
  template <class T> static void load(T &value, const void *place) {
    std::memcpy(static_cast<void *>(&value), place, sizeof(T));
  }

  template <size_t... Lane> void add(std::index_sequence<Lane...>, Event event) {
    constexpr size_t Width = sizeof...(Lane);
    Vector<double, Width> time;
    Vector<int64_t, Width> owner;
    load(time, &times[First]);
    load(owner, static_cast<void *>(&owners[First]));
    const Vector<double, Width> newTime{(static_cast<void>(Lane), event.due)...};
    const Vector<int64_t, Width> newOwner{
        (static_cast<void>(Lane), std::bit_cast<int64_t>(event.transaction))...};
    // What a lane loses, the next one gets if that is no earlier than its own.
    const auto stays = time > newTime;
    const auto lostTime = time < newTime ? time : newTime;
    const auto lostOwner = stays ? newOwner : owner;
    const auto gotTime =
        __builtin_shufflevector(lostTime, newTime, (Lane ? Lane - 1 : 2 * Width - 1)...);
    const auto gotOwner =
        __builtin_shufflevector(lostOwner, newOwner, (Lane ? Lane - 1 : 2 * Width - 1)...);
    store(&times[First], time > gotTime ? time : gotTime);
    store(static_cast<void *>(&owners[First]), stays ? owner : gotOwner);
  }

  static constexpr size_t Closed = ~size_t{0};
  /// Where the lanes start, on the boundary that vectors need. Before them is an event that never
  /// comes.
  static constexpr ptrdiff_t First = 8;

  alignas(64) std::array<double, First + MaxEventLanes> times{0, 0, 0, 0, 0, 0, 0, Never};
  std::array<Transaction *, First + MaxEventLanes> owners{};
  size_t count = 0;
};

} // namespace gpssc::rt
