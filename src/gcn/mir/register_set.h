// A bit set of the physical registers of one bank, indexed from 0.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>

#include "target/physical_register.h"

namespace riptide::gcn {

/// The null register index.
inline constexpr unsigned kNoReg = 0xffff;

template <unsigned Capacity>
class BasicRegisterSet {
  static_assert(Capacity % 64 == 0 && Capacity < kNoReg);

 public:
  /// Returns the registers in the half-open range [`first`, `end`).
  static constexpr BasicRegisterSet makeRange(unsigned first, unsigned end) {
    const auto getMaskBelow = [](unsigned bound, unsigned word) {
      return bound <= 64 * word ? 0 : bound >= 64 * word + 64 ? ~uint64_t{0} : (uint64_t{1} << bound % 64) - 1;
    };
    BasicRegisterSet set;
    for (unsigned i = 0; i < kWordCount; ++i) set.words_[i] = getMaskBelow(end, i) & ~getMaskBelow(first, i);
    return set;
  }

  /// Returns the `count` consecutive registers that start at `first`.
  static constexpr BasicRegisterSet makeTuple(BasicPhysicalRegister<Capacity> first, unsigned count) {
    return makeRange(first.getIndex(), first.getIndex() + count);
  }
  static constexpr BasicRegisterSet makeFull() { return makeRange(0, Capacity); }

  constexpr bool contains(unsigned reg) const { return reg < Capacity && (words_[reg / 64] >> reg % 64 & 1); }
  constexpr void insert(unsigned reg) { words_[reg / 64] |= uint64_t{1} << reg % 64; }
  constexpr void erase(unsigned reg) { words_[reg / 64] &= ~(uint64_t{1} << reg % 64); }
  constexpr bool empty() const {
    uint64_t members = 0;
    for (uint64_t word : words_) members |= word;
    return members == 0;
  }
  constexpr unsigned size() const {
    unsigned total = 0;
    for (uint64_t word : words_) total += std::popcount(word);
    return total;
  }
  constexpr unsigned findFirst() const {
    for (unsigned i = 0; i < kWordCount; ++i)
      if (words_[i] != 0) return 64 * i + std::countr_zero(words_[i]);
    return kNoReg;
  }
  constexpr unsigned popFirst() {
    const unsigned reg = findFirst();
    if (reg != kNoReg) erase(reg);
    return reg;
  }
  /// Returns the highest register index plus one, or 0 if the set is empty.
  constexpr unsigned getUpperBound() const {
    for (unsigned i = kWordCount; i-- > 0;)
      if (words_[i] != 0) return 64 * i + std::bit_width(words_[i]);
    return 0;
  }

  /// Returns the multiples of `alignment` (a power of two up to 8) at which `length` consecutive members start.
  constexpr BasicRegisterSet findRangeStarts(unsigned length, unsigned alignment) const {
    BasicRegisterSet starts = *this;
    for (unsigned coveredLength = 1; coveredLength < length;) {
      const unsigned step = std::min({coveredLength, length - coveredLength, 32U});
      for (unsigned i = 0; i < kWordCount; ++i)
        starts.words_[i] &=
            starts.words_[i] >> step | (i + 1 < kWordCount ? starts.words_[i + 1] << (64 - step) : 0);
      coveredLength += step;
    }
    for (uint64_t& word : starts.words_) word &= ~uint64_t{0} / ((1U << alignment) - 1);
    return starts;
  }

  /// Returns the union of the aligned groups of `size` registers (a power of two up to 8) that are fully contained
  /// in the set.
  constexpr BasicRegisterSet findFullGroups(unsigned size) const {
    BasicRegisterSet groups = findRangeStarts(size, size);
    for (uint64_t& word : groups.words_) word *= (1U << size) - 1;
    return groups;
  }

  friend constexpr BasicRegisterSet operator&(BasicRegisterSet a, BasicRegisterSet b) {
    return combineWords(a, b, std::bit_and{});
  }
  friend constexpr BasicRegisterSet operator|(BasicRegisterSet a, BasicRegisterSet b) {
    return combineWords(a, b, std::bit_or{});
  }
  friend constexpr BasicRegisterSet operator-(BasicRegisterSet a, BasicRegisterSet b) {
    return combineWords(a, b, [](uint64_t x, uint64_t y) { return x & ~y; });
  }
  constexpr BasicRegisterSet& operator|=(BasicRegisterSet other) { return *this = *this | other; }

 private:
  static constexpr unsigned kWordCount = Capacity / 64;

  template <typename Operation>
  static constexpr BasicRegisterSet combineWords(BasicRegisterSet a, BasicRegisterSet b, Operation operation) {
    for (unsigned i = 0; i < kWordCount; ++i) a.words_[i] = operation(a.words_[i], b.words_[i]);
    return a;
  }

  std::array<uint64_t, kWordCount> words_{};
};

using RegisterSet = BasicRegisterSet<kRegistersPerBank>;

}  // namespace riptide::gcn
