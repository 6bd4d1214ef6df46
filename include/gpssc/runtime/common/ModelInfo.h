// Everything that an executable knows about its model besides the machine code.
#pragma once

#include "gpssc/language/Dialect.h"
#include "gpssc/language/Facts.h"

#include <string>
#include <vector>

namespace gpssc {

struct SourceText {
  std::string path;
  std::vector<std::string> lines;
};

struct NameInfo {
  std::string spelling;
  /// The block that it labels, or 0.
  uint32_t block = 0;
};

struct BlockInfo {
  Verb verb{};
  SourceLocation location;
  /// The block whose entry counter serves this one too, or 0 if it keeps its own.
  uint32_t countedWith = 0;
  /// Says whether the block would admit a transaction. Absent if it never refuses, or nobody asks.
  Deferred probe;
};

struct FunctionInfo {
  struct Point {
    double x = 0, y = 0;
    /// Takes the place of y if present.
    Deferred computed;
  };

  enum Shape : uint8_t { Continuous, Discrete, List };
  Shape shape = Discrete;
  /// The argument is then a stream number, and the x values are cumulative probabilities.
  bool isRandom = false;
  std::vector<Point> points;
};

/// A value that --set and --sweep can override.
struct SettingInfo {
  enum Kind : uint8_t { Equ, Capacity, Savevalue, Switch, Operand };
  Kind kind = Equ;
  /// A name, or an entity's number. For an operand, the block's number and the letter, as in 5.A,
  /// and then, in an expression, which of its constants this is, as in 5.A.3.
  std::string target;
  /// Of a savevalue or an INTEGER ampervariable, where values are typed.
  std::optional<CellType> type;
  /// What is written in an operand.
  double written = 0;

  bool operator==(const SettingInfo &) const = default;
};
inline constexpr Spelt SettingKinds[] = {{"EQU"}, {"S"}, {"X"}, {"LS"}, {"operand"}};

/// An entity that the model's text names or numbers. Where the compiler numbers names, it has both.
struct Mention {
  EntityKind kind{};
  NameId name{};
  int64_t number = 0;
  /// Negative unless the compiler has given the entity a fixed slot.
  int32_t slot = -1;

  auto operator<=>(const Mention &) const = default;
};

struct StartInfo {
  SourceLocation location;
  bool prints = true;
};

/// A PLUS procedure, as commands given at run time can call it.
struct ProcedureInfo {
  NameId name{};
  uint32_t arity = 0;
  bool isExperiment = false;
  Deferred entry;
};

struct ModelInfo {
  /// The routines that every model has: its commands, and the priming of its GENERATE blocks.
  static constexpr uint32_t CommandsRoutine = 0, PrimeRoutine = 1;

  Dialect dialect = Dialect::World;
  std::vector<SourceText> files;
  /// Names and blocks count from 1, so element 0 of each is unused.
  std::vector<NameInfo> names{1};
  std::vector<BlockInfo> blocks{1};
  std::vector<std::string> texts;
  std::vector<FunctionInfo> functions;
  std::vector<SettingInfo> settings;
  /// Sorted.
  std::vector<Mention> mentions;
  /// The kinds of entity whose numbers the model computes, so that any number may turn up.
  std::vector<EntityKind> computedKinds;
  std::vector<StartInfo> starts;
  /// The model has a command such as CONDUCT or SHOW, and so has a purpose even with no START.
  bool actsWithoutStart = false;
  std::vector<ProcedureInfo> procedures;
  uint32_t drawSites = 1;
  uint32_t fixedEntities = 0;
  uint32_t decimals = 3;
  Facts facts;

  const NameInfo &operator[](NameId name) const { return names[static_cast<size_t>(name)]; }
  const Policies &policies() const { return policiesOf(dialect); }
  bool foldsCellType(EntityKind kind) const {
    return facts[Fact::NumbersByClass] && hasCellTypes(kind);
  }
  /// An entity's number as the model writes it.
  int64_t writtenNumber(EntityKind kind, int64_t number) const {
    return foldsCellType(kind) ? number / CellTypeCount : number;
  }
  uint32_t blockCount() const { return static_cast<uint32_t>(blocks.size() - 1); }
};

std::vector<uint8_t> encode(const ModelInfo &model);
ModelInfo decode(std::span<const uint8_t> bytes);

} // namespace gpssc
