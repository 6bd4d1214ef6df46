// What a PLUS procedure needs beyond its own code: a limit on nesting, and temporary matrices.
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {

OUT_OF_LINE void dropTemporaryMatrices(Simulation &sim) {
  auto &matrices = *sim.temporaryMatrices;
  for (; !matrices.empty() && matrices.back().depth == sim.evaluationDepth; matrices.pop_back()) {
    sim.arena.recycle(matrices.back().matrix->elements);
    sim.arena.recycle(std::span(matrices.back().matrix, 1));
  }
}

INLINE_OPERATION(void, BeginCall) { descend(run, at); }

INLINE_OPERATION(void, EndCall, bool hasMatrices) {
  if (hasMatrices && run.sim.temporaryMatrices)
    dropTemporaryMatrices(run.sim);
  ascend(run);
}

COLD_OPERATION(Value, Argument, int64_t index) { return run.sim.arguments[index]; }

/// This call's matrix of that name, which has no dimensions until it is defined.
COLD_OPERATION(Matrix &, TemporaryMatrix, NameId name) {
  Simulation &sim = run.sim;
  auto &matrices = sim.temporaryMatrices.in(sim.arena);
  for (auto i = matrices.rbegin(); i != matrices.rend() && i->depth == sim.evaluationDepth; ++i)
    if (i->matrix->name == name)
      return *i->matrix;
  auto &matrix = sim.arena.make<Matrix>();
  matrix.kind = EntityKind::Matrix;
  matrix.name = name;
  matrices.push_back({sim.evaluationDepth, &matrix});
  return matrix;
}

} // namespace gpssc::rt
