// The future events chain for the few events that most models have pending.
#pragma once

#include "gpssc/runtime/core/Calendar.h"

#include <cstring>
#include <utility>

namespace gpssc::rt {

/// A short array, sorted by time and then by the order of adding. Only the first Facts::eventSlots
/// places are used. When they overflow, the events move to the calendar and the slots close: they
/// then look both full and tied, so the fast paths need no test of their own to find that out.
///
/// A very few events are sorted with branches: the CPU guesses them no worse than it would guess
/// the jump to the next event, finds out sooner, and then has that jump right. With more, only the
/// earliest is, and the rest are shifted in vector registers with no branch.
class EventSlots {
public:
  EventSlots() { times.fill(Never); }

  bool hasRoom(unsigned width) const {
    return width && std::bit_cast<uint64_t>(times[width - 1]) == std::bit_cast<uint64_t>(Never);
  }
  bool hasSoleEarliest(unsigned width) const { return width && times[0] < times[1]; }
  bool isClosed() const { return times[0] == Closed; }
  double earliestTime() const { return times[0]; }
  Transaction &earliest() const { return *owners[0]; }

  void add(unsigned width, double due, Transaction &x) {
    if (width == 2)
      addByBranches<2>(due, x);
    else if (width == 3)
      addByBranches<3>(due, x);
    else if (width == 4)
      addByBranches<4>(due, x);
    else if (width == 9)
      addInLanes(std::make_index_sequence<8>(), due, x);
    else
      addInLanes(std::make_index_sequence<MaxEventSlots - 1>(), due, x);
  }

  void dropEarliest(unsigned width) {
    if (width == 2)
      dropOneByOne<2>();
    else if (width == 3)
      dropOneByOne<3>();
    else if (width == 4)
      dropOneByOne<4>();
    else if (width == 9)
      dropInLanes(std::make_index_sequence<8>());
    else
      dropInLanes(std::make_index_sequence<MaxEventSlots - 1>());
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

  /// A load is slow if it spans several recent stores, or follows a masked one. Volatile keeps LLVM
  /// from widening or masking these.
  template <class T> static void store(void *place, const T &value) {
    using Aligned [[gnu::aligned(std::min<size_t>(sizeof(T), 64))]] = T;
    *static_cast<volatile Aligned *>(place) = value;
  }
  template <class T> static void load(T &value, const void *place) {
    std::memcpy(static_cast<void *>(&value), place, sizeof(T));
  }

  void put(size_t index, double time, Transaction *owner) {
    store(&times[index], time);
    store(static_cast<void *>(&owners[index]), owner);
  }

  template <size_t Width> void addByBranches(double due, Transaction &x) {
    if constexpr (Width > 1) {
      if (due < times[Width - 2]) {
        put(Width - 1, times[Width - 2], owners[Width - 2]);
        addByBranches<Width - 1>(due, x);
        return;
      }
    }
    put(Width - 1, due, &x);
  }

  template <size_t Width> void dropOneByOne() {
#pragma unroll
    for (size_t i = 1; i < Width; ++i)
      put(i - 1, times[i], owners[i]);
    store(&times[Width - 1], Never);
  }

  template <size_t... Lane>
  void addInLanes(std::index_sequence<Lane...>, double due, Transaction &x) {
    constexpr size_t Width = sizeof...(Lane);
    Vector<double, Width> time;
    Vector<int64_t, Width> owner;
    load(time, &times[1]);
    load(owner, static_cast<void *>(&owners[1]));
    const Vector<double, Width> firstTime{times[0]};
    const Vector<int64_t, Width> firstOwner{std::bit_cast<int64_t>(owners[0])};
    const auto timeBefore = __builtin_shufflevector(time, firstTime, (Lane ? Lane - 1 : Width)...);
    const auto ownerBefore =
        __builtin_shufflevector(owner, firstOwner, (Lane ? Lane - 1 : Width)...);
    if (due < times[0]) {
      put(0, due, &x);
      store(&times[1], timeBefore);
      store(static_cast<void *>(&owners[1]), ownerBefore);
      return;
    }
    const Vector<double, Width> newTime{(static_cast<void>(Lane), due)...};
    const Vector<int64_t, Width> newOwner{(static_cast<void>(Lane), std::bit_cast<int64_t>(&x))...};
    const auto laterOfBeforeAndNew = timeBefore > newTime ? timeBefore : newTime;
    store(&times[1], laterOfBeforeAndNew < time ? laterOfBeforeAndNew : time);
    store(static_cast<void *>(&owners[1]),
          time > newTime ? (timeBefore > newTime ? ownerBefore : newOwner) : owner);
  }

  template <size_t... Lane> void dropInLanes(std::index_sequence<Lane...>) {
    constexpr size_t Width = sizeof...(Lane);
    Vector<double, Width> time;
    Vector<int64_t, Width> owner;
    load(time, &times[1]);
    load(owner, static_cast<void *>(&owners[1]));
    put(0, times[1], owners[1]);
    const Vector<double, Width> never{(static_cast<void>(Lane), Never)...};
    store(&times[1], __builtin_shufflevector(time, never, (Lane + 1)...));
    store(static_cast<void *>(&owners[1]), __builtin_shufflevector(owner, owner, (Lane + 1)...));
  }

  // The padding puts element 1 of each array on the boundary that the vectors need.
  [[maybe_unused]] alignas(64) std::array<double, 7> beforeTimes;
  std::array<double, MaxEventSlots> times;
  [[maybe_unused]] std::array<double, 7> beforeOwners;
  std::array<Transaction *, MaxEventSlots> owners;
};

} // namespace gpssc::rt
