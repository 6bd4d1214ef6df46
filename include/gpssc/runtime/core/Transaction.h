// Transactions, and the pool that they come from.
#pragma once

#include "gpssc/language/Facts.h"
#include "gpssc/runtime/core/Arena.h"
#include "gpssc/runtime/core/Value.h"

#include <list>

namespace gpssc::rt {

class Chain;
struct Entity;
struct Group;
struct RetryLink;
struct Transaction;

/// What few transactions need, kept apart so that the others stay small.
struct Extras {
  using allocator_type = std::pmr::polymorphic_allocator<>;
  explicit Extras(const allocator_type &arena)
      : stamps(arena), parameters(arena), retries(arena), memberships(arena) {}

  struct Stamp {
    uint32_t queue;
    double time;
  };
  struct Parameter {
    int64_t cell;
    Value value;
  };
  struct Membership {
    Group *group;
    std::pmr::list<Transaction *>::iterator position;
  };

  /// Those who wait behind this transaction, on no chain of their own. See Retry.cpp.
  struct Convoy {
    /// 0 if none may join.
    int64_t condition = 0;
    /// Every member fails while the value that they wait on lies from `low` to `high`.
    double low = 0, high = 0;
    /// The bounds of the last member alone.
    double lastLow = 0, lastHigh = 0;
    /// Whether no member's own bounds are narrower than those of the one before it.
    bool widens = true;
    uint32_t size = 1;
    Transaction *first = nullptr, *last = nullptr;
  };

  Convoy convoy;
  std::pmr::vector<Stamp> stamps;
  /// Those whose cells lie past the end of the transaction.
  std::pmr::vector<Parameter> parameters;
  std::pmr::vector<RetryLink *> retries;
  std::pmr::vector<Membership> memberships;
  /// What was left of its ADVANCE when it was preempted.
  std::optional<double> residual;
  /// How many interrupt chains hold it.
  uint32_t interruptions = 0;
  /// While it performs another block's action: that block, and the EXECUTE that sent it.
  uint32_t executed = 0, executor = 0;
  Extras *nextFree = nullptr;
};

/// A transaction is on at most one of these chains.
enum class Place : uint8_t {
  Free,
  Active,
  Current,
  Future,
  Delayed,
  Pending,
  Linked,
  Matching,
  Retrying,
  /// At rest until its preemptions clear.
  Held,
  /// Active, but displaced by the very block that it is in.
  Redirected,
};

/// One cache line, followed by Facts::cells parameters; then the assembly set, in a model with
/// families; then the turn, under the rescan policy; then `before`, if transactions are looked up.
struct Transaction {
  enum Flag : uint8_t {
    WasRefused = 1,
    Traced = 2,
    OnRetryChains = 4,
    Interrupted = 8,
    /// On the current events chain to try `holder` again.
    Nominated = 16,
    /// Waits at SEIZE x,Q.
    QueuedAtSeize = 32,
  };
  static constexpr uint32_t HasExtras = ~0U;

  Transaction *link;
  union {
    double due;     ///< Future
    Chain *chain;   ///< Delayed
    Entity *holder; ///< Pending, Linked, Matching
  };
  double mark;
  uint64_t number;
  union {
    double stampTime;
    Extras *extras;
  };
  /// The queue that stampTime belongs to, 0 for none, or HasExtras.
  uint32_t stampQueue;
  uint16_t facilitiesOwned;
  uint8_t flags;
  Place place;
  int32_t priority;
  uint32_t currentBlock, nextBlock;
  union {
    uint32_t ticket; ///< Future: orders equal times
    uint32_t demand; ///< Delayed at a storage
  };

  bool hasExtras() const { return stampQueue == HasExtras; }
  Value *cells() { return reinterpret_cast<Value *>(this + 1); }
  const Value *cells() const { return reinterpret_cast<const Value *>(this + 1); }

  uint64_t family(Facts facts) const {
    return facts[Fact::NoFamilies] ? number : static_cast<uint64_t>(cells()[facts.cells].raw);
  }
  void setFamily(Facts facts, uint64_t family) {
    if (!facts[Fact::NoFamilies])
      cells()[facts.cells].raw = static_cast<double>(family);
  }

  /// When it last joined the current events chain, as a count.
  uint64_t &turn(Facts facts) {
    return *reinterpret_cast<uint64_t *>(cells() + facts.cells + !facts[Fact::NoFamilies]);
  }

  /// Who was last on the delay chain when it joined. This is only a hint.
  Transaction *&before(Facts facts) {
    return *reinterpret_cast<Transaction **>(&turn(facts) + facts[Fact::Rescans]);
  }

  static size_t recordSize(Facts facts) {
    return sizeof(Transaction) + sizeof(Value) * (facts.cells + !facts[Fact::NoFamilies] +
                                                  facts[Fact::Rescans] + !facts[Fact::NoLookups]);
  }
};
static_assert(sizeof(Transaction) == 64);

/// Records never move, and the memory is kept from one replication to the next.
class TransactionPool {
public:
  explicit TransactionPool(size_t recordSize) : recordSize(recordSize) {}

  /// A record that has not been handed out since the last rewind.
  Transaction &fresh() {
    if (used == chunks.size() * ChunkRecords) [[unlikely]]
      grow();
    return record(used++);
  }
  size_t size() const { return used; }
  void rewind() { used = 0; }

  template <class Visit> void forEachLive(Visit visit) const {
    for (size_t i = 0; i < used; ++i)
      if (Transaction &x = record(i); x.place != Place::Free)
        visit(x);
  }

private:
  static constexpr size_t ChunkRecords = 1024;
  struct alignas(64) CacheLine {
    std::array<std::byte, 64> bytes;
  };

  void grow();
  Transaction &record(size_t index) const {
    auto *chunk = reinterpret_cast<std::byte *>(chunks[index / ChunkRecords].get());
    return *reinterpret_cast<Transaction *>(chunk + index % ChunkRecords * recordSize);
  }

  size_t recordSize, used = 0;
  std::vector<std::unique_ptr<CacheLine[]>> chunks;
};

} // namespace gpssc::rt
