// What the compiler knows of a whole model, in the form in which it tells the runtime.
#pragma once

#include "gpssc/language/Language.h"

namespace gpssc {

enum class Fact : uint8_t {
#define FACT(Id, Spelling) Id,
#include "gpssc/language/Facts.def"
};
inline constexpr Spelt FactNames[] = {
#define FACT(Id, Spelling) {Spelling},
#include "gpssc/language/Facts.def"
};

/// What is known about a model when it is compiled. Each call into the runtime core carries this
/// as a constant, in one register.
struct Facts {
  uint32_t proven = 0;
  /// How many parameters fit inside a transaction.
  uint16_t cells = 0;
  /// How many blocks have a slot of their own for their pending event. See FutureEvents.h.
  uint8_t eventSlots = 0;
  /// How many of the other future events are sorted in vector lanes: 0, or one of EventLaneWidths.
  uint8_t eventLanes = 0;

  constexpr bool operator[](Fact fact) const { return proven >> static_cast<unsigned>(fact) & 1; }
  constexpr void prove(Fact fact) { proven |= 1U << static_cast<unsigned>(fact); }
};
constexpr unsigned MaxEventSlots = 4;
inline constexpr std::array<uint8_t, 2> EventLaneWidths{8, 16};
constexpr unsigned MaxEventLanes = EventLaneWidths.back();
constexpr unsigned MaxCells = 256;

} // namespace gpssc
