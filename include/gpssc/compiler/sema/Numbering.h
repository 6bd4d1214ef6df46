// How GPSS/H and classic GPSS number names: class by class, in order of first appearance, each
// taking the lowest number that is free.
#pragma once

#include "gpssc/language/Dialect.h"

#include <map>
#include <set>
#include <vector>

namespace gpssc::sema {

/// The model is lowered twice: once to note every use, and again once the numbers are assigned.
class Numbering {
public:
  /// Parameters of all types are numbered together.
  using Class = std::pair<EntityKind, CellType>;
  /// The order of a statement, and a place within it.
  using Position = std::pair<double, SourceLocation>;

  /// A label or an EQU. The name keeps that number in every class where it can.
  void fix(const std::string &name, int64_t number, bool isBinding);
  void reserve(Class where, int64_t number);
  /// 1 until the numbers are assigned.
  int64_t use(Class where, const std::string &name, Position position);
  void assign();
  /// For a name that is used as a plain value.
  std::optional<int64_t> valueOf(const std::string &name) const;

private:
  static Class normalised(Class where);

  struct Use {
    Class where;
    std::string name;
  };

  std::multimap<Position, Use> uses;
  std::map<Class, std::set<int64_t>> taken;
  std::map<std::pair<Class, std::string>, int64_t> numbers;
  std::map<std::string, int64_t> known;
  std::set<std::string> bound;
  bool isAssigned = false;
};

} // namespace gpssc::sema
