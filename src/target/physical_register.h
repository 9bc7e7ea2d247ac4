// A physical register of a GCN processor, and the names of those with a fixed purpose.
//
// The representation is the same on every processor and is not a hardware encoding. The encoder and the decoder
// convert it.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>

namespace riptide {

/// The size of the largest register file in the processor table, which asserts that. Every register set and table
/// is sized from it, so a larger value costs compile time on all processors.
inline constexpr unsigned kRegistersPerBank = 256;

/// The number of general-purpose SGPRs on the processors that have the most.
inline constexpr unsigned kMaxSgprCount = 106;

enum class RegisterBank : uint8_t {
  Scalar,       // the SGPRs, followed by VCC, the trap temporaries, M0, null and EXEC
  Vector,       // VGPRs
  Accumulator,  // AGPRs
  Special,      // the other registers in namespace `reg`
};

/// One 32-bit register: a bank, and an index below `Capacity`. Registers are ordered by bank, then by index.
template <unsigned Capacity>
class BasicPhysicalRegister {
  static_assert(std::has_single_bit(Capacity) && Capacity <= (UINT16_MAX + 1) / 4);

 public:
  /// Creates s0.
  constexpr BasicPhysicalRegister() = default;
  constexpr BasicPhysicalRegister(RegisterBank bank, unsigned index)
      : number_(uint16_t(unsigned(bank) * Capacity + index)) {}

  static constexpr BasicPhysicalRegister makeSgpr(unsigned index) { return {RegisterBank::Scalar, index}; }
  static constexpr BasicPhysicalRegister makeVgpr(unsigned index) { return {RegisterBank::Vector, index}; }
  static constexpr BasicPhysicalRegister makeAgpr(unsigned index) { return {RegisterBank::Accumulator, index}; }
  /// The inverse of getNumber.
  static constexpr BasicPhysicalRegister makeFromNumber(unsigned number) {
    return BasicPhysicalRegister() + number;
  }

  constexpr RegisterBank getBank() const { return RegisterBank(number_ / Capacity); }
  constexpr unsigned getIndex() const { return number_ % Capacity; }
  /// Returns a dense number that is unique across banks, for indexing tables.
  constexpr unsigned getNumber() const { return number_; }

  constexpr bool isScalar() const { return getBank() == RegisterBank::Scalar; }
  constexpr bool isVgpr() const { return getBank() == RegisterBank::Vector; }
  constexpr bool isAgpr() const { return getBank() == RegisterBank::Accumulator; }
  /// Returns whether this is one of the `count` consecutive registers that start at `first`.
  constexpr bool isInRange(BasicPhysicalRegister first, unsigned count) const {
    return unsigned(*this - first) < count;
  }

  /// Returns the register `offset` after this one. The caller keeps the result within the bank.
  constexpr BasicPhysicalRegister operator+(unsigned offset) const {
    BasicPhysicalRegister result;
    result.number_ = uint16_t(number_ + offset);
    return result;
  }
  /// Returns the distance from `other`, which is in the same bank.
  constexpr int operator-(BasicPhysicalRegister other) const { return number_ - other.number_; }
  friend constexpr auto operator<=>(BasicPhysicalRegister, BasicPhysicalRegister) = default;

 private:
  uint16_t number_ = 0;
};

using PhysicalRegister = BasicPhysicalRegister<kRegistersPerBank>;

/// A 64-bit register is named by its low half.
namespace reg {
inline constexpr PhysicalRegister kSgpr0 = PhysicalRegister::makeSgpr(0);
inline constexpr PhysicalRegister kVcc = kSgpr0 + kMaxSgprCount;
inline constexpr PhysicalRegister kTtmp0 = kVcc + 2;
inline constexpr unsigned kTtmpCount = 16;
inline constexpr PhysicalRegister kM0 = kTtmp0 + kTtmpCount;
inline constexpr PhysicalRegister kNull = kM0 + 1;
inline constexpr PhysicalRegister kExec = kNull + 1;
inline constexpr unsigned kScalarBankCount = kExec.getIndex() + 2;

inline constexpr PhysicalRegister kVgpr0 = PhysicalRegister::makeVgpr(0);
inline constexpr PhysicalRegister kAgpr0 = PhysicalRegister::makeAgpr(0);

inline constexpr PhysicalRegister kFlatScratch{RegisterBank::Special, 0};
inline constexpr PhysicalRegister kXnackMask = kFlatScratch + 2;
inline constexpr PhysicalRegister kTba = kXnackMask + 2;
inline constexpr PhysicalRegister kTma = kTba + 2;
inline constexpr unsigned kWritableSpecialCount = kTma.getIndex() + 2;

/// Pseudo-registers stand for state that an analysis tracks like a register. There is one for each hwreg ID.
inline constexpr PhysicalRegister kPseudo0 = kFlatScratch + kWritableSpecialCount;
inline constexpr unsigned kPseudoCount = 64;

/// The read-only status sources. They are last, so that one comparison identifies them.
inline constexpr PhysicalRegister kSharedBase = kPseudo0 + kPseudoCount;
inline constexpr PhysicalRegister kSharedLimit = kSharedBase + 1;
inline constexpr PhysicalRegister kPrivateBase = kSharedBase + 2;
inline constexpr PhysicalRegister kPrivateLimit = kSharedBase + 3;
inline constexpr PhysicalRegister kPopsExitingWaveId = kSharedBase + 4;
inline constexpr PhysicalRegister kVccZ = kSharedBase + 5;
inline constexpr PhysicalRegister kExecZ = kSharedBase + 6;
inline constexpr PhysicalRegister kScc = kSharedBase + 7;
inline constexpr PhysicalRegister kLdsDirect = kSharedBase + 8;

/// An upper bound on PhysicalRegister::getNumber.
inline constexpr unsigned kNumberCount = kLdsDirect.getNumber() + 1;
}  // namespace reg

}  // namespace riptide
