// A sorted list of a few future events, kept so with vector instructions and no branch.
#pragma once

#include "gpssc/runtime/core/Calendar.h"

#include <cstring>
#include <utility>

namespace gpssc::rt {

/// Only the first `width` lanes are used. Once closed, they look full.
class EventLanes {
public:
  EventLanes() { times.fill(Never); }

  bool hasRoom(unsigned width) const { return width && times[width - 1] >= Never; }
  bool isClosed(unsigned width) const { return !width || times[width - 1] < 0; }
  void close() { times.fill(-1); }

  void add(unsigned width, Event event) {
    if (width == EventLaneWidths[0])
      add(std::make_index_sequence<EventLaneWidths[0]>(), event);
    else
      add(std::make_index_sequence<MaxEventLanes>(), event);
  }

  Event takeEarliest(unsigned width) {
    const Event earliest{times[0], owners[0]};
    if (width == EventLaneWidths[0])
      dropEarliest(std::make_index_sequence<EventLaneWidths[0]>());
    else
      dropEarliest(std::make_index_sequence<MaxEventLanes>());
    return earliest;
  }

  /// Of lanes that are open.
  std::span<Transaction *const> members() const {
    return {owners.data(), static_cast<size_t>(std::ranges::find(times, Never) - times.begin())};
  }
  void remove(const Transaction &x) {
    const auto index = std::ranges::find(members(), &x) - members().begin();
    std::shift_left(times.begin() + index, times.end(), 1);
    std::shift_left(owners.begin() + index, owners.end(), 1);
    times.back() = Never;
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
    load(time, times.data());
    load(owner, static_cast<void *>(owners.data()));
    const Vector<double, Width> zero{};
    const auto timeBefore = __builtin_shufflevector(time, zero, (Lane ? Lane - 1 : Width)...);
    const auto ownerBefore = __builtin_shufflevector(owner, owner, (Lane ? Lane - 1 : 0)...);
    const Vector<double, Width> newTime{(static_cast<void>(Lane), event.due)...};
    const Vector<int64_t, Width> newOwner{
        (static_cast<void>(Lane), std::bit_cast<int64_t>(event.transaction))...};
    const auto laterOfBeforeAndNew = timeBefore > newTime ? timeBefore : newTime;
    store(times.data(), laterOfBeforeAndNew < time ? laterOfBeforeAndNew : time);
    store(static_cast<void *>(owners.data()),
          time > newTime ? (timeBefore > newTime ? ownerBefore : newOwner) : owner);
  }

  template <size_t... Lane> void dropEarliest(std::index_sequence<Lane...>) {
    constexpr size_t Width = sizeof...(Lane);
    Vector<double, Width> time;
    Vector<int64_t, Width> owner;
    load(time, times.data());
    load(owner, static_cast<void *>(owners.data()));
    const Vector<double, Width> never{(static_cast<void>(Lane), Never)...};
    store(times.data(), __builtin_shufflevector(time, never, (Lane + 1)...));
    store(static_cast<void *>(owners.data()), __builtin_shufflevector(owner, owner, (Lane + 1)...));
  }

  alignas(64) std::array<double, MaxEventLanes> times;
  std::array<Transaction *, MaxEventLanes> owners;
};

} // namespace gpssc::rt
