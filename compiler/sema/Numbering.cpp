#include "gpssc/compiler/sema/Numbering.h"

namespace gpssc::sema {

Numbering::Class Numbering::normalised(Class where) {
  const bool isApart = hasCellTypes(where.first) && where.first != EntityKind::Parameter;
  return {where.first, isApart ? where.second : CellType()};
}

void Numbering::fix(const std::string &name, int64_t number, bool isBinding) {
  known.emplace(name, number);
  if (isBinding)
    bound.insert(name);
}

void Numbering::reserve(Class where, int64_t number) { taken[normalised(where)].insert(number); }

int64_t Numbering::use(Class where, const std::string &name, Position position) {
  if (isAssigned)
    return numbers[{normalised(where), name}];
  if (bound.contains(name))
    reserve(where, known[name]);
  uses.emplace(position, Use{normalised(where), name});
  return 1;
}

void Numbering::assign() {

  std::map<Class, int64_t> lowestFree;
  for (const auto &[position, use] : uses) {
    const auto &[where, name] = use;
    int64_t &number = numbers[{where, name}];
    if (number)
      continue;
    std::set<int64_t> &used = taken[where];
    if (const auto earlier = known.find(name);
        earlier != known.end() && (bound.contains(name) || !used.contains(earlier->second))) {
      number = earlier->second;
    } else {
      int64_t &lowest = lowestFree.try_emplace(where, 1).first->second;
      while (used.contains(lowest))
        ++lowest;
      number = lowest;
    }
    used.insert(number);
    known.emplace(name, number);
  }
  isAssigned = true;
}

std::optional<int64_t> Numbering::valueOf(const std::string &name) const {
  const auto number = known.find(name);
  return number == known.end() ? std::nullopt : std::optional(number->second);
}

} // namespace gpssc::sema
