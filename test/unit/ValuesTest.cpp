// Values, the memory that holds them, and their text.
#include "gpssc/runtime/core/Arena.h"
#include "gpssc/runtime/core/Value.h"
#include "gpssc/runtime/report/Report.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <gtest/gtest.h>
#include <random>
#include <set>

namespace gpssc::rt {
namespace {

TEST(Arena, LiveBlocksAreAlignedAndNeverOverlap) {
  struct Block {
    std::span<uint32_t> words;
    uint32_t stamp;
  };
  const auto isIntact = [](const Block &block) {
    return std::ranges::count(block.words, block.stamp) == std::ssize(block.words);
  };
  std::mt19937_64 random(1);
  Arena arena;
  for (int replication = 0; replication < 5; ++replication, arena.rewind()) {
    std::vector<Block> live;
    for (uint32_t stamp = 1; stamp < 2000; ++stamp) {
      const size_t limit = size_t{1} << random() % 17;
      live.push_back({arena.makeArray(1 + random() % limit, stamp), stamp});
      ASSERT_EQ(std::bit_cast<uintptr_t>(live.back().words.data()) % alignof(std::max_align_t), 0U);
      if (random() % 3) {
        std::swap(live[random() % live.size()], live.back());
        ASSERT_TRUE(isIntact(live.back()));
        arena.recycle(live.back().words);
        live.pop_back();
      }
    }
    ASSERT_TRUE(std::ranges::all_of(live, isIntact));
  }
}

TEST(Arena, ReusesWhatIsFreed) {
  Arena arena;
  std::set<const double *> addresses;
  for (int i = 0; i < 1000; ++i) {
    const std::span<double> array = arena.makeArray<double>(100);
    addresses.insert(array.data());
    arena.recycle(array);
  }
  EXPECT_EQ(addresses.size(), 1U);
}

TEST(Arena, GivesTheSameMemoryAfterRewinding) {
  Arena arena;
  const auto replicate = [&] {
    std::vector<const int *> addresses;
    for (const size_t size : {1, 100'000, 30, 9000, 9000, 500'000})
      addresses.push_back(arena.makeArray<int>(size).data());
    arena.rewind();
    return addresses;
  };
  const std::vector<const int *> first = replicate();
  EXPECT_EQ(replicate(), first);
}

TEST(Arena, ALazyContainerIsMadeOnceAndInTheArena) {
  Arena arena;
  Lazy<std::pmr::vector<int>> numbers;
  EXPECT_FALSE(numbers);
  EXPECT_EQ(numbers.size(), 0U);
  numbers.in(arena).push_back(1);
  numbers.in(arena).push_back(2);
  EXPECT_EQ(numbers.size(), 2U);
  EXPECT_EQ(numbers->get_allocator().resource(), &arena);
}

std::string kindsOf(Value value) {
  return std::string(value.isNumber() ? "number" : "") + (value.isString() ? "string" : "") +
         (value.isAbsent() ? "absent" : "") + (value.isUnspecified() ? "unspecified" : "");
}

std::vector<double> assortedNumbers() {
  std::vector<double> numbers{0, -0.0, 0.1, DBL_MAX, -DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 0x1p53};
  std::mt19937_64 random(1);
  while (numbers.size() < 20'000)
    if (const auto number = std::bit_cast<double>(random()); std::isfinite(number))
      numbers.push_back(number);
  return numbers;
}

TEST(Value, IsOfExactlyOneKind) {
  const String string{"text"};
  EXPECT_EQ(kindsOf(Value::of(string)), "string");
  EXPECT_EQ(kindsOf(Value::absent()), "absent");
  EXPECT_EQ(kindsOf(Value::unspecified()), "unspecified");
  for (const double number : assortedNumbers())
    ASSERT_EQ(kindsOf({number}), "number") << number;
}

TEST(Value, FindsItsStringOnTheStackOrTheHeap) {
  const String onStack;
  const auto onHeap = std::make_unique<String>();
  EXPECT_EQ(&Value::of(onStack).string(), &onStack);
  EXPECT_EQ(&Value::of(*onHeap).string(), onHeap.get());
}

TEST(Value, TextOfANumberIsShortAndReadsBack) {
  EXPECT_EQ(numberToText(0.1), "0.1");
  EXPECT_EQ(numberToText(-42), "-42");
  EXPECT_EQ(numberToText(-0.0), "0");
  for (const double number : assortedNumbers())
    ASSERT_EQ(numericPrefix(numberToText(number)), number);
}

TEST(Value, NumericPrefixStopsWhereTheNumberDoes) {
  EXPECT_EQ(numericPrefix("12 apples"), 12);
  EXPECT_EQ(numericPrefix("  -2.5e2x"), -250);
  EXPECT_EQ(numericPrefix("+.5.5"), 0.5);
  EXPECT_EQ(numericPrefix("3e"), 3);
  for (const char *text : {"", "-", ".", "--1", "x1", "nan", "-inf", "0x10"})
    EXPECT_EQ(numericPrefix(text), 0) << text;
  EXPECT_TRUE(std::isfinite(numericPrefix("1e999")));
}

std::string fixed(double number, unsigned decimals) {
  std::string text;
  appendFixed(text, number, decimals);
  return text;
}

TEST(AppendFixed, KeepsWhatTheTextHeld) {
  std::string text = "at ";
  appendFixed(text, 480, 3);
  EXPECT_EQ(text, "at 480.000");
}

TEST(AppendFixed, RoundsExactHalvesAwayFromZero) {
  EXPECT_EQ(fixed(0.5, 0), "1");
  EXPECT_EQ(fixed(-9.5, 0), "-10");
  EXPECT_EQ(fixed(0.125, 2), "0.13");
  // One in eight of these is an exact half at three decimals; integer arithmetic rounds them all.
  for (int64_t n = 1; n < 20'000; ++n) {
    const int64_t thousandths = (n * 1000 + 32) / 64;
    const std::string expected = std::to_string(thousandths / 1000) + '.' +
                                 std::to_string(1000 + thousandths % 1000).substr(1);
    ASSERT_EQ(fixed(static_cast<double>(n) / 64, 3), expected);
    ASSERT_EQ(fixed(static_cast<double>(-n) / 64, 3), '-' + expected);
  }
}

TEST(AppendFixed, RoundsNearHalvesToTheNearer) {
  EXPECT_EQ(fixed(std::nextafter(0.0625, 0), 3), "0.062");
  EXPECT_EQ(fixed(std::nextafter(0.0625, 1), 3), "0.063");
  EXPECT_EQ(fixed(9.9996, 3), "10.000");
}

TEST(AppendFixed, PrintsTheExtremes) {
  EXPECT_EQ(fixed(-0.0, 3), "0.000");
  EXPECT_EQ(fixed(DBL_TRUE_MIN, 3), "0.000");
  EXPECT_EQ(fixed(0x1p64, 3), "18446744073709551616.000");
  EXPECT_EQ(fixed(-DBL_MAX, 6), std::to_string(-DBL_MAX));
}

TEST(AppendFixed, RoundsHalvesWhereDoublesLieFurtherApartThanTheLastDecimal) {
  EXPECT_EQ(fixed(0x1p46 + 0.0625, 3), "70368744177664.063");
}

} // namespace
} // namespace gpssc::rt
