// Where the parts of a Simulation lie, in bytes from its start. Code generation relies on this.
#pragma once

#include "gpssc/runtime/core/Simulation.h"

namespace gpssc::rt {

// The Itanium ABI gives a class with no virtual base fixed offsets, standard layout or not.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winvalid-offsetof"

struct Layout {
  /// Where a Placed array's pointer is, and where it points.
  struct Array {
    size_t pointer, first;
  };

  explicit Layout(const ModelInfo &model)
      : size(sizeof(Simulation) + model.fixedEntities * sizeof(EntitySlot)),
        blockCounts(place<BlockCounts>(offsetof(Simulation, blockCounts), model.blocks.size())),
        substreams(place<Substream>(offsetof(Simulation, substreams), model.drawSites)),
        literals(place<double>(offsetof(Simulation, literals), model.settings.size())),
        // Last, since the command line can add names.
        names(place<NameState>(offsetof(Simulation, names), model.names.size())) {}

  size_t size;
  Array blockCounts, substreams, literals, names;

private:
  template <class T> Array place(size_t member, size_t count) {
    const size_t first = (size + alignof(T) - 1) / alignof(T) * alignof(T);
    size = first + count * sizeof(T);
    return {member + offsetof(Placed<T>, first), first};
  }
};

/// The times that decide which event comes next. The specialised body passes them from one
/// transition to the next in registers, and writes every change through to memory.
inline std::vector<size_t> carriedTimes(Facts facts) {
  std::vector<size_t> offsets{offsetof(Simulation, clock), offsetof(Simulation, headTime),
                              offsetof(Simulation, advanceEnd)};
  for (size_t slot = 0; slot < facts.eventSlots; ++slot)
    offsets.push_back(offsetof(Simulation, slotTimes) + slot * sizeof(double));
  return offsets;
}

#pragma clang diagnostic pop

} // namespace gpssc::rt
