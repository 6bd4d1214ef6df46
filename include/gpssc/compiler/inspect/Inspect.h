// Views of the IR for the model's author.
#pragma once

#include "gpssc/compiler/ir/IR.h"

namespace gpssc::inspect {

/// The block diagram in Graphviz's language, from the module before the passes.
std::string drawDiagram(const ir::Module &plain);

/// What the passes made of the model, and which of its lines stood in their way. `groups` are
/// the transitions that share code.
std::string explainPasses(const ir::Module &plain, const ir::Module &optimised,
                          std::span<const std::vector<uint32_t>> groups, bool colour);

} // namespace gpssc::inspect
