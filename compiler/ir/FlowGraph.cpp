#include "gpssc/compiler/ir/FlowGraph.h"

#include <llvm/ADT/STLExtras.h>

namespace gpssc::ir {

FlowGraph::FlowGraph(const Module &module) : edges(module.transitions.size()) {
  const auto add = [&](uint32_t from, FlowEdge edge) {
    if (!llvm::is_contained(edges[from], edge))
      edges[from].push_back(edge);
  };
  for (const Routine &routine : module.routines)
    routine.forEach([&](const Instruction &instruction) {
      for (const uint32_t to : resumesOf(instruction))
        edges[0].push_back({to, /*sendsOthers=*/true});
    });
  for (uint32_t block = 1; block <= module.info.blockCount(); ++block) {
    // Where there is an EXECUTE, each transition opens with the way back from it. That is drawn as
    // an edge of the EXECUTE's own.
    const Instruction &first = module.transitions[block].blocks.front().front();
    module.transitions[block].forEach([&](const Instruction &instruction) {
      if (instruction.op == Op::GotoComputed && first.op == Op::EndExecute &&
          instruction.operands[0] == first.result)
        return;
      if (instruction.op == Op::Execute)
        add(block, {block + 1, /*sendsOthers=*/false});
      if (instruction.op == Op::Goto)
        add(block, {instruction.operands[0].as<uint32_t>(), /*sendsOthers=*/false});
      if (instruction.op == Op::Generate)
        return;
      const bool sendsOthers = llvm::is_contained(info(instruction.op).operands, Type::Target);
      for (const uint32_t to : resumesOf(instruction)) {
        // PREEMPT sends the owner away, and lets its own transaction go on.
        const bool isOwn = !sendsOthers || (instruction.has(Rests) && to == block + 1);
        // To resume at the same block is to wait in front of it.
        if (to != block || !isOwn)
          add(block, {to, !isOwn});
      }
    });
  }
}

std::vector<bool> FlowGraph::reach(std::vector<uint32_t> starts,
                                   llvm::function_ref<bool(uint32_t, FlowEdge)> follows) const {
  std::vector<bool> reached(edges.size());
  while (!starts.empty()) {
    const uint32_t block = starts.back();
    starts.pop_back();
    if (reached[block])
      continue;
    reached[block] = true;
    for (const FlowEdge edge : edges[block])
      if (edge.to != AnyBlock && (!follows || follows(block, edge)))
        starts.push_back(edge.to);
  }
  return reached;
}

} // namespace gpssc::ir
