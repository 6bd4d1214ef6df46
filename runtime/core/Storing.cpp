// Savevalues, logic switches and matrices.
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {

constexpr int64_t MaxMatrixElements = 100'000'000;

INLINE_OPERATION(Value, GetSavevalue, Savevalue &savevalue) {
  watch(run, savevalue.retry);
  return savevalue.value;
}

INLINE_OPERATION(void, SetSavevalue, Savevalue &savevalue, Value value) {
  savevalue.value = value;
  wake(run, savevalue.retry);
}

INLINE_OPERATION(void, SetSwitch, Switch &logicSwitch, bool set) {
  logicSwitch.value = {set ? 1.0 : 0.0};
  wake(run, logicSwitch.retry);
}

/// `setting` is negative if --set cannot name the entity.
COLD_OPERATION(void, Initial, Entity &entity, int64_t setting, Value value) {
  Cell &cell = static_cast<Cell &>(entity);
  const std::optional<Value> pin = setting < 0 ? std::nullopt : run.sim.options.pins[setting];
  cell.value = pin.value_or(value);
  if (entity.kind == EntityKind::Switch)
    cell.value = {toNumber(run, at, cell.value) != 0 ? 1.0 : 0.0};
  if (pin)
    cell.cleared = cell.value;
  wake(run, cell.retry);
}

/// Sizes past the last dimension are 1.
COLD_OPERATION(void, DefineMatrix, Matrix &matrix, int64_t rank, int64_t a, int64_t b, int64_t c,
               int64_t d, int64_t e, int64_t f) {
  matrix.sizes = {a, b, c, d, e, f};
  matrix.rank = rank;
  int64_t count = 1;
  for (const int64_t size : matrix.sizes) {
    if (size < 1 || size > MaxMatrixElements / count)
      fail(run.sim, at, FaultKind::BadMatrixShape, matrix, MaxMatrixElements);
    count *= size;
  }
  run.sim.arena.recycle(matrix.elements);
  matrix.elements = run.sim.arena.makeArray<Value>(count);
  wake(run, matrix.retry);
}

/// Indices that are not given are 1. `given` is 0 where they need not all be, as in MX and
/// MSAVEVALUE.
INLINE_OPERATION(int64_t, MatrixIndex, Matrix &matrix, int64_t given, int64_t a, int64_t b,
                 int64_t c, int64_t d, int64_t e, int64_t f) {
  if (given && given != matrix.rank)
    fail(run.sim, at, FaultKind::MatrixRank, matrix, given, matrix.rank);
  const std::array indices{a, b, c, d, e, f};
  int64_t offset = 0;
#pragma unroll
  for (int i = 0; i < MaxMatrixRank; ++i) {
    if (given && i >= given)
      break;
    if (indices[i] != 1 && (indices[i] < 1 || indices[i] > matrix.sizes[i]))
      fail(run.sim, at, FaultKind::MatrixIndex, matrix, indices[i], matrix.sizes[i]);
    offset = offset * matrix.sizes[i] + indices[i] - 1;
  }
  return offset;
}

INLINE_OPERATION(Value, GetElement, Matrix &matrix, int64_t offset) {
  watch(run, matrix.retry);
  return matrix.elements[offset];
}

INLINE_OPERATION(void, SetElement, Matrix &matrix, int64_t offset, Value value) {
  matrix.elements[offset] = value;
  wake(run, matrix.retry);
}

COLD_OPERATION(void, FillMatrix, Matrix &matrix, Value value) {
  std::ranges::fill(matrix.elements, value);
  wake(run, matrix.retry);
}

} // namespace gpssc::rt
