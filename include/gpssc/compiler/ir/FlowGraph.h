// Where transactions can go from each block.
#pragma once

#include "gpssc/compiler/ir/IR.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace gpssc::ir {

struct FlowEdge {
  /// A block, the place past the last one, or AnyBlock.
  uint32_t to;
  /// The block sends other transactions there, as SPLIT and UNLINK do, and not the one that is in
  /// it.
  bool sendsOthers;

  bool operator==(const FlowEdge &) const = default;
};

struct FlowGraph {
  /// The module must have one transition for each block, as it has before the passes.
  explicit FlowGraph(const Module &module);

  /// By block. Block 0 stands for the outside: it leads to each GENERATE, and to the blocks at
  /// which INTEGRATE starts transactions.
  std::vector<llvm::SmallVector<FlowEdge, 2>> edges;

  /// By block: whether a path leads there from one of `starts`, over edges that `follows` accepts.
  std::vector<bool> reach(std::vector<uint32_t> starts,
                          llvm::function_ref<bool(uint32_t from, FlowEdge)> follows = {}) const;
};

} // namespace gpssc::ir
