// Tests PhysicalRegister at its configured capacity and at 1,024 registers per bank.
#include "target/physical_register.h"

#include <gtest/gtest.h>

namespace riptide {
namespace {

template <unsigned Capacity>
void expectDenseNumbering() {
  using Register = BasicPhysicalRegister<Capacity>;
  static_assert(sizeof(Register) == 2);
  unsigned expectedNumber = 0;
  for (const RegisterBank bank :
       {RegisterBank::Scalar, RegisterBank::Vector, RegisterBank::Accumulator, RegisterBank::Special}) {
    for (unsigned index = 0; index < Capacity; ++index) {
      const Register reg(bank, index);
      ASSERT_EQ(reg.getBank(), bank);
      ASSERT_EQ(reg.getIndex(), index);
      ASSERT_EQ(reg.getNumber(), expectedNumber);
      ASSERT_EQ(Register::makeFromNumber(expectedNumber), reg);
      ++expectedNumber;
    }
  }
}

using WideRegister = BasicPhysicalRegister<1024>;

TEST(PhysicalRegister, HasDenseNumbersThatPreserveBankAndIndex) {
  expectDenseNumbering<kRegistersPerBank>();
  expectDenseNumbering<1024>();
}

TEST(PhysicalRegister, OffsetsPastIndex255WithinBank) {
  const WideRegister first = WideRegister::makeVgpr(254);
  EXPECT_EQ(first + 2, WideRegister::makeVgpr(256));
  EXPECT_TRUE((first + 769).isVgpr());
  EXPECT_FALSE((first + 769).isAgpr());
  EXPECT_EQ(WideRegister::makeVgpr(1023) - first, 769);
  EXPECT_EQ(first - WideRegister::makeVgpr(1023), -769);
}

TEST(PhysicalRegister, IsOrderedByBankThenIndex) {
  EXPECT_LT(WideRegister::makeVgpr(255), WideRegister::makeVgpr(256));
  EXPECT_LT(WideRegister::makeSgpr(105), WideRegister::makeVgpr(0));
  EXPECT_LT(WideRegister::makeVgpr(1023), WideRegister::makeAgpr(0));
  EXPECT_NE(WideRegister::makeVgpr(256), WideRegister::makeAgpr(0));
}

TEST(PhysicalRegister, RangeExcludesNeighborsAndOtherBanks) {
  const WideRegister first = WideRegister::makeVgpr(510);
  EXPECT_TRUE(first.isInRange(first, 4));
  EXPECT_TRUE(WideRegister::makeVgpr(513).isInRange(first, 4));
  EXPECT_FALSE(WideRegister::makeVgpr(509).isInRange(first, 4));
  EXPECT_FALSE(WideRegister::makeVgpr(514).isInRange(first, 4));
  EXPECT_FALSE(WideRegister::makeAgpr(510).isInRange(first, 4));
}

}  // namespace
}  // namespace riptide
