// TABLE, QTABLE and TABULATE.
#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {

constexpr int64_t MaxClasses = 10'000'000;

/// A class includes its upper limit, and the first and last are open-ended.
[[gnu::always_inline]] void tabulate(Run run, At at, Table &table, double value, int64_t weight) {
  const int64_t last = std::ssize(table.classes) - 1;
  const double position =
      std::clamp((value - table.firstLimit) / table.width, 0.0, static_cast<double>(last));
  const auto index = static_cast<int64_t>(__builtin_ceil(position));
  table.classes[index] += weight;
  ++table.entries;
  table.weight += weight;
  table.sum += value * static_cast<double>(weight);
  table.overflowSum += value * static_cast<double>(index == last ? weight : 0);
  table.squares += value * value * static_cast<double>(weight);
  if (!__builtin_isfinite(table.squares))
    fail(run.sim, at, FaultKind::Overflow);
  wake(run, table.retry);
}

void emptyTable(Table &table) {
  std::ranges::fill(table.classes, 0);
  table.entries = table.weight = 0;
  table.sum = table.squares = table.overflowSum = 0;
}

COLD_OPERATION(void, DefineTable, Table &table, Deferred argument, double firstLimit, double width,
               int64_t classes) {
  if (width <= 0 || classes < 1 || classes > MaxClasses)
    fail(run.sim, at, FaultKind::BadTableClasses, table, MaxClasses);
  if (Queue *queue = std::exchange(table.queue, nullptr)) {
    Table **link = &queue->tables;
    while (*link != &table)
      link = &(*link)->nextOfQueue;
    *link = table.nextOfQueue;
  }
  table.argument = argument;
  table.firstLimit = firstLimit;
  table.width = width;
  run.sim.arena.recycle(table.classes);
  table.classes = run.sim.arena.makeArray<int64_t>(classes);
  emptyTable(table);
}

COLD_OPERATION(void, AttachTable, Table &table, Queue &queue) {
  table.queue = &queue;
  table.nextOfQueue = std::exchange(queue.tables, &table);
}

INLINE_OPERATION(void, Tabulate, Table &table, int64_t weight) {
  if (!table.argument)
    fail(run.sim, at, FaultKind::NothingToTabulate, table);
  if (weight < 0)
    fail(run.sim, at, FaultKind::NegativeCount, "the weight", weight);
  tabulate(run, at, table, evaluateNumber(run, at, table.argument), weight);
}

} // namespace gpssc::rt
