// Expands integer operations of any width into the IR's 32- and 64-bit operations.
//
// A value of up to 32 bits is one B32, and a wider one is a list of B64 limbs, least significant first. The bits
// above the width are undefined, so an operation that depends on them extends its operands first. The builder folds
// the extensions that known bits prove redundant.
#pragma once

#include "ir/builder.h"
#include "llvm/ADT/APInt.h"

namespace riptide::lower {

using ir::Builder;
using ir::Value;

struct WideInteger {
  llvm::SmallVector<Value, 2> limbs;
  unsigned bitWidth = 0;

  Value getLowLimb() const { return limbs[0]; }
};

constexpr unsigned getLimbCount(unsigned bitWidth) { return divideCeil(bitWidth, 64); }
constexpr ir::Type getLimbType(unsigned bitWidth) { return bitWidth <= 32 ? ir::Type::B32 : ir::Type::B64; }

struct OverflowResult {
  WideInteger result;
  Value overflow;
};

class IntegerExpander {
 public:
  explicit IntegerExpander(Builder& builder) : builder_(builder) {}

  // ---- integer_expander.cpp
  WideInteger getConstant(const llvm::APInt& value);
  WideInteger getConstant(unsigned bitWidth, int64_t value) {
    return getConstant(llvm::APInt(bitWidth, value, true, true));
  }
  /// Zero- or sign-extends `x` into the undefined bits of its top limb.
  WideInteger extendInReg(WideInteger x, bool isSigned);
  WideInteger extendOrTruncate(const WideInteger& x, unsigned bitWidth, bool isSigned);
  /// Expands `op`, which is And, Or, Xor, Add, Sub, Mul, a shift, a minimum or a maximum.
  WideInteger createBinaryOp(ir::Op op, const WideInteger& x, const WideInteger& y, ir::InstFlags flags = 0);
  WideInteger createShift(ir::Op op, const WideInteger& x, Value amount, ir::InstFlags flags = 0);
  WideInteger createNeg(const WideInteger& x) { return createBinaryOp(ir::Op::Sub, getConstant(x.bitWidth, 0), x); }
  WideInteger createAbs(const WideInteger& x) { return createBinaryOp(ir::Op::SMax, x, createNeg(x)); }
  Value createICmp(ir::Comparison predicate, const WideInteger& x, const WideInteger& y);
  Value createIsNegative(const WideInteger& x) { return createICmp(ir::kSlt, x, getConstant(x.bitWidth, 0)); }
  WideInteger createSelect(Value condition, const WideInteger& x, const WideInteger& y);
  /// Returns the high half of the product of two B32 or two B64 values.
  Value createMulHigh(Value x, Value y, bool isSigned);
  /// Returns the result of `op` (Add, Sub or Mul) and its overflow flag.
  OverflowResult createOverflowOp(ir::Op op, const WideInteger& x, const WideInteger& y, bool isSigned);
  /// Expands the saturating form of `op`, which is Add, Sub or Shl.
  WideInteger createSaturatingOp(ir::Op op, const WideInteger& x, const WideInteger& y, bool isSigned);

  // ---- bit_manipulation.cpp
  void appendDwords(const WideInteger& x, ir::Values& out);
  WideInteger createFromDwords(std::span<const Value> dwords, unsigned bitWidth);
  Value createPopCount(const WideInteger& x);
  Value createCountZeros(const WideInteger& x, bool isLeading, bool mayBeZero);
  WideInteger createByteSwap(const WideInteger& x);
  WideInteger createBitReverse(const WideInteger& x);
  /// Packs the bits of `x` that `mask` selects into the low bits of the result.
  WideInteger createBitExtract(const WideInteger& x, const WideInteger& mask);
  /// Distributes the low bits of `x` to the positions that `mask` selects.
  WideInteger createBitDeposit(const WideInteger& x, const WideInteger& mask);
  WideInteger createFunnelShift(const WideInteger& high, const WideInteger& low, const WideInteger& amount,
                                bool isLeft);

  // ---- integer_division.cpp
  /// Creates an abstract division, which `lower-operations` expands.
  WideInteger createDivRem(const WideInteger& x, const WideInteger& y, bool isSigned, bool isRemainder);

 private:
  llvm::SmallVector<WideInteger, 6> computeBitMoves(WideInteger mask);
  WideInteger moveBitsRight(const WideInteger& x, const WideInteger& movedBits, unsigned distance);
  WideInteger createAddSub(ir::Op op, const WideInteger& x, const WideInteger& y, ir::InstFlags flags);
  WideInteger createMul(const WideInteger& x, const WideInteger& y, ir::InstFlags flags);

  Builder& builder_;
};

}  // namespace riptide::lower
