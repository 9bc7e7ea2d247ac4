// Compares the register set with std::bitset, at its configured capacity and at 1,024 registers.
#include "gcn/mir/register_set.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace riptide::gcn {
namespace {

template <unsigned Capacity>
struct RandomSet {
  /// Creates a union of random ranges.
  explicit RandomSet(std::mt19937& random) {
    for (unsigned remaining = random() % 12; remaining > 0; --remaining) {
      const unsigned first = random() % Capacity;
      const unsigned end = std::min<unsigned>(first + random() % 80, Capacity);
      actual |= BasicRegisterSet<Capacity>::makeRange(first, end);
      for (unsigned index = first; index < end; ++index) expected.set(index);
    }
  }

  BasicRegisterSet<Capacity> actual;
  std::bitset<Capacity> expected;
};

template <unsigned Capacity>
void expectSameMembers(BasicRegisterSet<Capacity> actual, const std::bitset<Capacity>& expected) {
  ASSERT_EQ(actual.size(), expected.count());
  ASSERT_EQ(actual.empty(), expected.none());
  const unsigned upperBound = actual.getUpperBound();
  unsigned expectedUpperBound = 0;
  for (unsigned index = 0; index < Capacity; ++index) {
    ASSERT_EQ(actual.contains(index), expected[index]) << "index " << index;
    if (!expected[index]) continue;
    ASSERT_EQ(actual.popFirst(), index);
    expectedUpperBound = index + 1;
  }
  ASSERT_EQ(actual.findFirst(), kNoReg);
  ASSERT_EQ(upperBound, expectedUpperBound);
}

template <unsigned Capacity>
void expectOperationsMatchBitset() {
  std::mt19937 random(Capacity);
  for (unsigned iteration = 0; iteration < 100; ++iteration) {
    const RandomSet<Capacity> a(random);
    const RandomSet<Capacity> b(random);
    expectSameMembers<Capacity>(a.actual & b.actual, a.expected & b.expected);
    expectSameMembers<Capacity>(a.actual | b.actual, a.expected | b.expected);
    expectSameMembers<Capacity>(a.actual - b.actual, a.expected & ~b.expected);

    const unsigned length = 1 + random() % 40;
    const unsigned alignment = 1U << random() % 4;
    std::bitset<Capacity> starts;
    for (unsigned index = 0; index < Capacity; index += alignment) starts.set(index);
    for (unsigned offset = 0; offset < length; ++offset) starts &= a.expected >> offset;
    expectSameMembers<Capacity>(a.actual.findRangeStarts(length, alignment), starts);
  }
}

TEST(RegisterSet, OperationsMatchBitset) {
  expectOperationsMatchBitset<kRegistersPerBank>();
  expectOperationsMatchBitset<1024>();
}

TEST(RegisterSet, HoldsIndicesAbove255) {
  BasicRegisterSet<1024> set;
  set.insert(1023);
  EXPECT_FALSE(set.empty());
  EXPECT_FALSE(set.contains(255));
  EXPECT_FALSE(set.contains(kNoReg));
  EXPECT_EQ(set.getUpperBound(), 1024U);

  set |= BasicRegisterSet<1024>::makeRange(1003, 1020);
  const BasicRegisterSet<1024> groups = set.findFullGroups(8);
  EXPECT_EQ(groups.findFirst(), 1008U);
  EXPECT_EQ(groups.size(), 8U);
}

}  // namespace
}  // namespace riptide::gcn
