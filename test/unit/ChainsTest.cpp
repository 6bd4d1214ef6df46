// The chains of transactions, each put through random operations beside a sorted vector.
#include "gpssc/runtime/core/Chain.h"
#include "gpssc/runtime/core/EventLanes.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <gtest/gtest.h>
#include <random>

namespace gpssc::rt {
namespace {

using Members = std::vector<Transaction *>;

/// The standard's distributions differ between libraries; its engines do not.
class Dice {
public:
  size_t below(size_t n) { return engine() % n; }
  double fraction() { return static_cast<double>((engine() >> 11) + 1) * 0x1p-53; }
  double exponential() { return -std::log(fraction()); }

private:
  std::mt19937_64 engine{1};
};

/// Reuses records at once and uncleaned, as a run does, so that stale references show.
class Records {
public:
  Transaction &take(Place place) {
    if (spare.empty())
      spare.push_back(&all.emplace_back());
    Transaction &x = *spare.back();
    spare.pop_back();
    x.place = place;
    return x;
  }
  void retire(Members &members, Transaction &x) {
    std::erase(members, &x);
    x.place = Place::Free;
    spare.push_back(&x);
  }
  void retireAll(Members &members) {
    while (!members.empty())
      retire(members, *members.back());
  }

private:
  std::deque<Transaction> all;
  Members spare;
};

void insertByTime(Members &members, Transaction &x) {
  const auto due = [](const Transaction *member) { return member->due; };
  members.insert(std::ranges::upper_bound(members, x.due, {}, due), &x);
}

Members membersOf(const Chain &chain) {
  Members members;
  for (Transaction *x = chain.first(); x; x = x->link)
    members.push_back(x);
  return members;
}

void checkChain(const std::vector<int32_t> &priorities, Facts facts = {}) {
  Dice dice;
  Records records;
  Arena arena;
  Chain chain;
  Members expected;
  const auto priority = [](const Transaction *x) { return x->priority; };
  for (int step = 0; step < 30'000; ++step) {
    // Short spells matter most: there the chain keeps passing between one priority and several.
    const size_t usualSize = step / 3000 % 2 ? 60 : 3;
    if (dice.below(2 * usualSize) >= expected.size()) {
      Transaction &x = records.take(Place::Current);
      x.priority = priorities[dice.below(priorities.size())];
      const auto peers = std::ranges::equal_range(expected, x.priority, std::greater(), priority);
      if (dice.below(4)) {
        chain.addBehindPeers(arena, facts, x);
        expected.insert(peers.end(), &x);
      } else {
        chain.addAheadOfPeers(arena, x);
        expected.insert(peers.begin(), &x);
      }
    } else if (dice.below(500) == 0) {
      chain.clear();
      records.retireAll(expected);
    } else if (dice.below(2)) {
      ASSERT_EQ(&chain.takeFirst(facts), expected.front()) << "step " << step;
      records.retire(expected, *expected.front());
    } else {
      const size_t index = dice.below(expected.size());
      if (dice.below(2))
        chain.remove(*expected[index]);
      else
        chain.removeAfter(index ? expected[index - 1] : nullptr);
      records.retire(expected, *expected[index]);
    }
    ASSERT_EQ(membersOf(chain), expected) << "step " << step;
    ASSERT_EQ(chain.size(), expected.size());
    ASSERT_EQ(chain.empty(), expected.empty());
  }
}

TEST(Chain, KeepsPeersInOrderOfPlacement) { checkChain({5}); }

TEST(Chain, KeepsTheOrderWhenOnePriorityIsProven) {
  Facts facts;
  facts.prove(Fact::OnePriority);
  checkChain({0}, facts);
}

TEST(Chain, SortsARarePriorityAmongPeers) { checkChain({0, 0, 0, 0, 0, 0, 1}); }

TEST(Chain, SortsExtremePriorities) { checkChain({INT32_MIN, -1, 0, 1, INT32_MAX}); }

TEST(Chain, SortsManyPriorities) {
  std::vector<int32_t> priorities(200);
  std::ranges::generate(priorities, [next = -100]() mutable { return next++; });
  checkChain(priorities);
}

TEST(Chain, SortsALongRunOfFallingPriorities) {
  Records records;
  Arena arena;
  Chain chain;
  Members expected;
  const auto priority = [](const Transaction *x) { return x->priority; };
  Dice dice;
  for (int step = 0; step < 2000; ++step) {
    Transaction &x = records.take(Place::Delayed);
    x.priority = static_cast<int32_t>(dice.below(40)) - step;
    chain.addBehindPeers(arena, {}, x);
    expected.insert(std::ranges::upper_bound(expected, x.priority, std::greater(), priority), &x);
    if (step % 3 == 0)
      records.retire(expected, chain.takeFirst({}));
    ASSERT_EQ(membersOf(chain), expected) << "step " << step;
  }
}

struct Delays {
  const char *name;
  double (*draw)(Dice &dice, int step);
};

constexpr Delays DelayPatterns[] = {
    {"Exponential", [](Dice &dice, int) { return dice.exponential(); }},
    {"Constant", [](Dice &, int) { return 7.0; }},
    {"Zero", [](Dice &, int) { return 0.0; }},
    {"SmallWhole", [](Dice &dice, int) { return static_cast<double>(dice.below(6)); }},
    {"Clustered", [](Dice &dice, int) { return 1000 + 1e-9 * dice.fraction(); }},
    {"HeavyTailed", [](Dice &dice, int) { return std::pow(dice.fraction(), -4); }},
    {"Tiny", [](Dice &dice, int) { return 1e-310 * dice.fraction(); }},
    {"SomeFarOff", [](Dice &dice, int) { return dice.below(200) ? dice.fraction() : 1e300; }},
    {"TwoScales", [](Dice &dice, int) { return dice.exponential() * (dice.below(10) ? 1 : 1e6); }},
    {"Slowing", [](Dice &dice, int step) { return std::ldexp(dice.fraction(), step / 500); }},
    {"Quickening", [](Dice &dice, int step) { return std::ldexp(dice.fraction(), -step / 500); }},
};

class CalendarTest : public testing::TestWithParam<Delays> {
protected:
  void add(int step) {
    Transaction &x = records.take(Place::Future);
    x.due = clock + GetParam().draw(dice, step);
    x.ticket = ++lastTicket;
    calendar.add({x.due, &x}, clock);
    insertByTime(expected, x);
  }

  void removeAny() {
    Transaction &x = *expected[dice.below(expected.size())];
    calendar.remove(x);
    records.retire(expected, x);
  }

  /// A run looks one event ahead of its clock, and puts that event back if an earlier one turns up.
  void takeNextInstant() {
    const Event event = calendar.takeEarliest(clock);
    ASSERT_EQ(event.due, expected.front()->due);
    ASSERT_EQ(event.transaction->due, event.due);
    ASSERT_EQ(std::ranges::count(expected, event.transaction), 1);
    if (dice.below(8) == 0)
      return calendar.add(event, clock);
    clock = event.due;
    records.retire(expected, *event.transaction);
  }

  /// `removals` is the share, in tenths, of the events that are cancelled before they fall due.
  void churn(size_t usualSize, size_t removals) {
    for (int step = 0; step < 12'000 && !HasFailure(); ++step) {
      if (expected.size() < usualSize / 2 + 1 || dice.below(2 * usualSize) >= expected.size())
        add(step);
      else if (dice.below(10) < removals)
        removeAny();
      else
        takeNextInstant();
      if (step % 500 == 0)
        ASSERT_TRUE(std::ranges::is_permutation(calendar.members(), expected)) << "step " << step;
    }
  }

  void drain() {
    while (!expected.empty() && !HasFailure())
      takeNextInstant();
    EXPECT_EQ(calendar.takeEarliest(clock).due, Never);
  }

  Dice dice;
  Records records;
  Calendar calendar;
  Members expected;
  double clock = 0;
  uint32_t lastTicket = 0;
};

TEST_P(CalendarTest, YieldsEventsInOrderAsItGrowsAndShrinks) {
  for (const size_t size : {2, 40, 1500, 5})
    churn(size, 1);
  drain();
}

TEST_P(CalendarTest, ForgetsRemovedEvents) {
  churn(300, 9);
  churn(20, 10);
  drain();
}

TEST_P(CalendarTest, StartsAgainFromTimeZeroOnceCleared) {
  churn(200, 2);
  calendar.clear();
  records.retireAll(expected);
  clock = 0;
  EXPECT_EQ(calendar.members(), expected);
  churn(200, 2);
  drain();
}

INSTANTIATE_TEST_SUITE_P(Delays, CalendarTest, testing::ValuesIn(DelayPatterns),
                         [](const auto &test) { return test.param.name; });

class EventLanesTest : public testing::TestWithParam<uint8_t> {};

TEST_P(EventLanesTest, KeepsEventsLatestFirst) {
  const unsigned width = GetParam();
  Dice dice;
  Records records;
  EventLanes lanes;
  Members expected;
  double clock = 0;
  for (int step = 0; step < 20'000; ++step) {
    if (expected.size() < width && (expected.empty() || dice.below(2))) {
      Transaction &x = records.take(Place::Future);
      x.due = clock + (dice.below(2) ? static_cast<double>(dice.below(4)) : dice.exponential());
      lanes.add(width, {x.due, &x});
      const auto due = [](const Transaction *member) { return member->due; };
      expected.insert(std::ranges::lower_bound(expected, x.due, std::greater(), due), &x);
    } else {
      const bool isCancelled = dice.below(4) == 0;
      Transaction &x = isCancelled ? *expected[dice.below(expected.size())] : *expected.back();
      clock = isCancelled ? clock : x.due;
      const Event next = isCancelled ? lanes.remove(x) : lanes.dropEarliest();
      records.retire(expected, x);
      ASSERT_EQ(next.due, expected.empty() ? Never : expected.back()->due);
      ASSERT_TRUE(expected.empty() || next.transaction == expected.back());
    }
    ASSERT_EQ(Members(lanes.members().begin(), lanes.members().end()), expected) << "step " << step;
    ASSERT_EQ(lanes.hasRoom(width), expected.size() < width);
  }
}

TEST_P(EventLanesTest, LooksFullOnceClosed) {
  EventLanes lanes;
  EXPECT_FALSE(lanes.isClosed(GetParam()));
  lanes.close();
  EXPECT_TRUE(lanes.isClosed(GetParam()));
  EXPECT_FALSE(lanes.hasRoom(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Widths, EventLanesTest, testing::ValuesIn(EventLaneWidths));

} // namespace
} // namespace gpssc::rt
