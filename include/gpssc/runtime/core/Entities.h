// The state of each kind of entity. The rules that change it are in runtime/core, by kind.
#pragma once

#include "gpssc/runtime/core/Chain.h"

#include <deque>
#include <set>
#include <unordered_map>

namespace gpssc::rt {

struct PreparedFunction;

struct Entity {
  RetryChain retry;
  /// 0 until the entity exists.
  int64_t number = 0;
  Entity *nextOfKind = nullptr;
  /// The name that it was first reached by, if any.
  NameId name{};
  /// Counts the entities of its kind from 1. A parameter's cell is one less.
  uint32_t ordinal = 0;
  EntityKind kind{};
};

/// A content that is integrated over time. The integral is the sum of leaving times less the sum
/// of entry times: any other way of adding it up differs from GPSS World in the last bits.
struct Occupancy {
  double area = 0;
  int64_t content = 0, entries = 0;

  void add(int64_t units, double clock) {
    area -= static_cast<double>(units) * clock;
    content += units;
  }
  void remove(int64_t units, double clock) {
    area += static_cast<double>(units) * clock;
    content -= units;
  }
  void restart(double clock) {
    entries = content;
    area = 0.0 - static_cast<double>(content) * clock;
  }
  double integral(double clock) const { return area + static_cast<double>(content) * clock; }
};

struct Parameter : Entity {
  int64_t cell() const { return int64_t{ordinal} - 1; }
};

struct Facility : Entity, Occupancy {
  /// Needed only once somebody preempts the facility or makes it unavailable.
  struct Contention {
    using allocator_type = std::pmr::polymorphic_allocator<>;
    explicit Contention(const allocator_type &arena)
        : pending(arena), interrupted(arena), continuing(arena), preemptors(arena) {}

    std::pmr::deque<Transaction *> pending;
    /// The latest victim is last.
    std::pmr::vector<Transaction *> interrupted;
    /// The numbers of those who may own it while it is unavailable.
    std::pmr::set<uint64_t> continuing;
    /// Under the rescan policy, the owner and the victims that came by PREEMPT.
    std::pmr::vector<const Transaction *> preemptors;
  };

  Transaction *owner = nullptr;
  Chain delay;
  Lazy<Contention> contention;
  /// Where SEIZE x,Q counts its waiters.
  struct Queue *line = nullptr;
  bool unavailable = false;

  bool cameByPreempt(const Transaction *x) const {
    return contention && std::ranges::count(contention->preemptors, x);
  }
  /// What FI reads, and what refuses a PREEMPT that is not by priority.
  bool isInterrupted(Facts facts) const {
    return facts[Fact::Rescans] ? cameByPreempt(owner) : isPreempted();
  }
  bool isPreempted() const { return contention && !contention->interrupted.empty(); }
};

struct Storage : Entity, Occupancy {
  /// Only the older dialects can use a storage that no command has given a capacity.
  int64_t capacity = std::numeric_limits<int32_t>::max(), most = 0, least = 0;
  Chain delay;
  /// No waiter wants fewer units than this, so a search can stop when fewer are free.
  uint32_t smallestDemand = 0;
  bool unavailable = false;

  int64_t freeUnits() const { return capacity - content; }
};

struct Table : Entity {
  Deferred argument;
  double firstLimit = 0, width = 0;
  std::span<int64_t> classes;
  int64_t entries = 0, weight = 0;
  double sum = 0, squares = 0, overflowSum = 0;
  struct Queue *queue = nullptr;
  Table *nextOfQueue = nullptr;
};

struct Queue : Entity, Occupancy {
  int64_t most = 0, zeroEntries = 0;
  Table *tables = nullptr;
};

struct UserChain : Entity, Occupancy {
  struct Ranked {
    double key;
    uint64_t arrival;
    Transaction *transaction;

    bool operator>(const Ranked &other) const {
      return key != other.key ? key > other.key : arrival > other.arrival;
    }
  };

  int64_t most = 0;
  Lazy<std::pmr::deque<Transaction *>> members;
  /// Holds the members instead, while they come by one key and leave only from the front.
  Lazy<std::pmr::vector<Ranked>> heap;
  /// The key that the members are known to be in order of, or 0. See gpssc_Link.
  int64_t sortedBy = 0;
  bool linkIndicator = false;
};

struct Group : Entity {
  Lazy<std::pmr::list<Transaction *>> members;
};

struct NumberGroup : Entity {
  Lazy<std::pmr::set<double>> members;
};

/// A savevalue or a logic switch.
struct Cell : Entity {
  Value value;
  /// What CLEAR leaves in it: 0, unless --set has pinned its INITIAL value.
  Value cleared;
};
struct Switch : Cell {};
struct Savevalue : Cell {};

struct Matrix : Entity {
  std::span<Value> elements;
  std::array<int64_t, MaxMatrixRank> sizes{};
  int64_t rank = 0;

  /// An array of ampervariables, which no report shows and CLEAR spares.
  bool isArray() const { return rank == 1; }
};

struct Function : Entity {
  const PreparedFunction *table = nullptr;
  /// For a random function, its stream.
  Deferred argument;
};

struct Variable : Entity {
  Deferred expression;
};
struct Boolean : Variable {};

/// A block as the subject of an SNA. Its counts are in Simulation::blocks.
struct Location : Entity {};

/// Room for an entity of any kind.
struct alignas(16) EntitySlot {
  std::array<std::byte, std::max({
#define ENTITY(Id, ...) sizeof(Id),
#include "gpssc/language/Entities.def"
                        })>
      bytes;
};

template <class T> inline constexpr EntityKind KindOf = T::NotAnEntity;
#define ENTITY(Id, ...) template <> inline constexpr EntityKind KindOf<Id> = EntityKind::Id;
#include "gpssc/language/Entities.def"

/// Finds the entities of one kind by number.
struct Directory {
  /// Indexed by Simulation::directoryKey.
  std::span<Entity *> dense;
  Lazy<std::pmr::unordered_map<int64_t, Entity *>> sparse;
  /// The newest first.
  Entity *all = nullptr;
};

/// The members of one assembly set who wait at an ASSEMBLE, GATHER or MATCH.
struct Party {
  using allocator_type = std::pmr::polymorphic_allocator<>;
  explicit Party(const allocator_type &arena) : members(arena) {}

  int64_t awaited = 0;
  std::pmr::vector<Transaction *> members;
};

/// Kept for every block. See currentCount and entryCount for reading them.
struct BlockCounts {
  int64_t entered = 0, current = 0;
};

/// The rest of a block's state, which few blocks need.
struct BlockState {
  RetryChain retry;
  /// What `entered` was, less those inside, at the last RESET.
  int64_t enteredBefore = 0;
  /// How many transactions a GENERATE with a limit has made.
  int64_t generated = 0;
  Lazy<std::pmr::unordered_map<uint64_t, Party>> parties;
};

struct NameState {
  /// Absent until EQU or an assignment gives it one.
  Value value = Value::absent();
  /// 0 until the name is first needed.
  int64_t number = 0;
};

} // namespace gpssc::rt
