// What the user is told when a run fails.
#pragma once

#include "gpssc/runtime/core/Fault.h"

namespace gpssc::rt {

struct Note {
  std::string text;
  /// No place, if the line is 0.
  SourceLocation location;
};

/// What the state that a fault has left behind says about it.
std::vector<Note> investigate(Simulation &sim, const Fault &fault);

/// Who is held up at which block, by what, and whether they wait for each other. The notes are few
/// however many wait, and the fullest blocks are chosen.
std::vector<Note> describeWaits(const Simulation &sim);

bool hasBlock(const ModelInfo &model, Verb verb);

/// The message for a fault: where, why, when and to whom; then the notes, and any advice.
std::string describe(const Model &model, const Fault &fault, std::span<const Note> notes = {},
                     bool colour = false);

} // namespace gpssc::rt
