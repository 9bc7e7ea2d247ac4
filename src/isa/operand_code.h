// What an operand refers to: a physical register, an inline constant or the instruction's literal.
#pragma once

#include <cstdint>

#include "target/physical_register.h"

namespace riptide::isa {

inline constexpr int kMinInlineInteger = -16;
inline constexpr int kMaxInlineInteger = 64;
/// The inline floating-point constants are 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi), in this order.
inline constexpr unsigned kInlineFloatCount = 9;

/// The same on every generation; see encodeScalarCode for the hardware's encoding. Constants are numbered after
/// all registers, so that a table or a range test on registers needs no special case for them.
class OperandCode {
  static constexpr unsigned kFirstIntegerNumber = reg::kNumberCount;
  static constexpr unsigned kFirstFloatNumber = kFirstIntegerNumber + (kMaxInlineInteger - kMinInlineInteger + 1);
  static constexpr unsigned kLiteralNumber = kFirstFloatNumber + kInlineFloatCount;

 public:
  /// An upper bound on getNumber.
  static constexpr unsigned kNumberCount = kLiteralNumber + 1;

  /// Creates the code of s0.
  constexpr OperandCode() = default;
  constexpr OperandCode(PhysicalRegister reg) : number_(uint16_t(reg.getNumber())) {}

  static constexpr OperandCode makeInlineInteger(int value) {
    return makeFromNumber(kFirstIntegerNumber + unsigned(value - kMinInlineInteger));
  }
  static constexpr OperandCode makeInlineFloat(unsigned index) { return makeFromNumber(kFirstFloatNumber + index); }
  static constexpr OperandCode makeLiteral() { return makeFromNumber(kLiteralNumber); }
  /// The inverse of getNumber.
  static constexpr OperandCode makeFromNumber(unsigned number) {
    OperandCode result;
    result.number_ = uint16_t(number);
    return result;
  }

  constexpr bool isRegister() const { return number_ < kFirstIntegerNumber; }
  constexpr bool isInlineInteger() const { return number_ >= kFirstIntegerNumber && number_ < kFirstFloatNumber; }
  constexpr bool isInlineFloat() const { return number_ >= kFirstFloatNumber && number_ < kLiteralNumber; }
  constexpr bool isInlineConstant() const { return isInlineInteger() || isInlineFloat(); }
  constexpr bool isLiteral() const { return number_ == kLiteralNumber; }

  /// Each of these three requires the corresponding predicate above.
  constexpr PhysicalRegister getRegister() const { return PhysicalRegister::makeFromNumber(number_); }
  constexpr int getInlineInteger() const { return int(number_ - kFirstIntegerNumber) + kMinInlineInteger; }
  constexpr unsigned getInlineFloatIndex() const { return number_ - kFirstFloatNumber; }

  /// Returns a dense number for indexing tables. For a register, it equals PhysicalRegister::getNumber.
  constexpr unsigned getNumber() const { return number_; }

  /// Returns whether this is one of the `count` consecutive registers that start at `first`.
  constexpr bool isInRange(PhysicalRegister first, unsigned count) const {
    return number_ - first.getNumber() < count;
  }
  constexpr bool isSgpr() const { return isInRange(reg::kSgpr0, kMaxSgprCount); }
  constexpr bool isInScalarBank() const { return isInRange(reg::kSgpr0, reg::kScalarBankCount); }
  constexpr bool isVgpr() const { return isInRange(reg::kVgpr0, kRegistersPerBank); }
  constexpr bool isAgpr() const { return isInRange(reg::kAgpr0, kRegistersPerBank); }
  /// Returns true for the registers that a scalar instruction can name as its destination.
  constexpr bool isWritableScalar() const {
    return isInScalarBank() || isInRange(reg::kFlatScratch, reg::kWritableSpecialCount);
  }
  /// Returns true for constants and status sources, which can be read at any width.
  constexpr bool isReadOnly() const { return number_ >= reg::kSharedBase.getNumber(); }

  friend constexpr bool operator==(OperandCode, OperandCode) = default;

 private:
  uint16_t number_ = 0;
};

namespace code {
inline constexpr OperandCode kZero = OperandCode::makeInlineInteger(0);
inline constexpr OperandCode kHalf = OperandCode::makeInlineFloat(0);
inline constexpr OperandCode kInv2Pi = OperandCode::makeInlineFloat(kInlineFloatCount - 1);
inline constexpr OperandCode kLiteral = OperandCode::makeLiteral();
}  // namespace code

}  // namespace riptide::isa
