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

constexpr size_t ClockOffset = offsetof(Simulation, clock);
constexpr size_t HeadTimeOffset = offsetof(Simulation, headTime);
constexpr size_t AdvanceEndOffset = offsetof(Simulation, advanceEnd);
constexpr size_t slotTimeOffset(size_t slot) {
  return offsetof(Simulation, slotTimes) + slot * sizeof(double);
}
inline size_t nextDrawOffset(const Layout &layout, size_t site) {
  return layout.substreams.first + site * sizeof(Substream) + offsetof(Substream, next);
}

#pragma clang diagnostic pop

} // namespace gpssc::rt
