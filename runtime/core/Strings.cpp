// Strings are immutable, and are freed by marking from everything that can hold a value.
#include "gpssc/runtime/core/Strings.h"

#include <charconv>
#include <fmt/format.h>

namespace gpssc::rt {
namespace {

constexpr size_t MaxStringBytes = size_t{1} << 31;
constexpr size_t FewestBytesWorthCollecting = size_t{1} << 20;

size_t footprint(const String &string) { return 2 * sizeof(String) + string.text.size(); }

/// Returns how many values it looked at.
size_t markReachable(const Simulation &sim) {
  size_t visited = 0;
  const auto mark = [&](Value value) {
    ++visited;
    // Literals are born marked, so that no thread writes to them.
    if (value.isString() && !value.string().reached)
      value.string().reached = true;
  };
  for (const NameState &name : sim.names)
    mark(name.value);
  sim.forEach<Savevalue>([&](const Savevalue &savevalue) { mark(savevalue.value); });
  sim.forEach<Matrix>([&](const Matrix &matrix) { std::ranges::for_each(matrix.elements, mark); });
  sim.transactions.forEachLive([&](const Transaction &x) {
    std::for_each_n(x.cells(), sim.model.info.facts.cells, mark);
    if (x.hasExtras())
      for (const Extras::Parameter &parameter : x.extras->parameters)
        mark(parameter.value);
  });
  return visited + sim.transactions.size();
}

} // namespace

double numericPrefix(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+'))
    text.remove_prefix(1);
  double number = 0;
  if (!text.empty() && (isDigit(text[0]) || text[0] == '.'))
    std::from_chars(text.data(), text.data() + text.size(), number);
  return negative ? -number : number;
}

std::string numberToText(double number) { return fmt::to_string(number + 0.0); }

Value makeString(Simulation &sim, At at, std::string text) {
  if (text.size() > MaxStringLength)
    fail(sim, at, FaultKind::StringTooLong, MaxStringLength);
  StringHeap &heap = sim.stringHeap;
  const String &string = *heap.strings.emplace_back(std::make_unique<String>(std::move(text)));
  heap.bytes += footprint(string);
  if (heap.bytes > MaxStringBytes)
    fail(sim, at, FaultKind::TooManyStrings, MaxStringBytes);
  // Long strings bring the next collection nearer.
  sim.fuel -= std::ssize(string.text) / 64;
  return Value::of(string);
}

std::string toText(Simulation &sim, At at, Value value) {
  if (value.isString())
    return value.string().text;
  return numberToText(gpssc_ToNumber(Run(sim), at, value));
}

void collectStrings(Simulation &sim) {
  StringHeap &heap = sim.stringHeap;
  if (heap.bytes < heap.collectAt + FewestBytesWorthCollecting)
    return;
  const size_t visited = markReachable(sim);
  size_t kept = heap.pinned;
  for (size_t i = heap.pinned; i < heap.strings.size(); ++i) {
    if (std::exchange(heap.strings[i]->reached, false))
      std::swap(heap.strings[kept++], heap.strings[i]);
    else
      heap.bytes -= footprint(*heap.strings[i]);
  }
  heap.strings.resize(kept);
  heap.collectAt = heap.bytes + heap.bytes / 2 + visited * sizeof(Value);
}

} // namespace gpssc::rt
