// Expands floating-point operations that need more than one instruction, and provides helpers for building them.
#pragma once

#include "lower/arithmetic/integer_expander.h"

namespace riptide::lower {

/// The fast-math flags and `!fpmath` accuracy of a source operation.
struct FastMathFlags {
  bool allowsApproximation = false;  // afn
  bool allowsReciprocal = false;     // arcp
  float maxUlpError = 0;             // !fpmath
};

/// Class mask bits of FClass and llvm.is.fpclass.
namespace float_class {
inline constexpr uint32_t kZeros = 0x60, kPositiveInfinity = 0x200, kNegativeFinite = 0x38, kFinite = 0x1f8;
}

enum class Base : uint8_t { Two, E, Ten };

/// Builds floating-point operations of one type: B16, B32 or B64.
class FloatExpander {
 public:
  /// An IR value, or a literal that is converted to a constant of the expander's type.
  struct Operand {
    Operand(Value v) : value(v) {}    // NOLINT(google-explicit-constructor)
    Operand(double n) : number(n) {}  // NOLINT(google-explicit-constructor)
    Value value;
    double number = 0;
  };

  FloatExpander(Builder& builder, ir::Type type) : builder_(builder), type_(type) {}

  Value getValue(Operand operand) {
    return operand.value ? operand.value : builder_.getFloatConstant(type_, operand.number);
  }
  Value createUnaryOp(ir::Op op, Value x) { return builder_.createFloatOp(op, type_, {x}); }
  Value createNeg(Value x) { return createUnaryOp(ir::Op::FNeg, x); }
  Value createAbs(Value x) { return createUnaryOp(ir::Op::FAbs, x); }
  Value createAdd(Value x, Operand y) { return builder_.createFloatOp(ir::Op::FAdd, type_, {x, getValue(y)}); }
  Value createSub(Value x, Operand y) { return createAdd(x, createNeg(getValue(y))); }
  Value createMul(Value x, Operand y) { return builder_.createFloatOp(ir::Op::FMul, type_, {x, getValue(y)}); }
  bool hasFma() const {
    return !builder_.getTarget().isVliw() || builder_.getTarget().hasFeature(Feature::VliwFma);
  }
  /// Creates `x * y + z`. Unless `hasFma`, the product is rounded, so the result is fused only if the product is
  /// exact.
  Value createFma(Value x, Operand y, Operand z) {
    return builder_.createFloatOp(hasFma() ? ir::Op::Fma : ir::Op::FMad, type_, {x, getValue(y), getValue(z)});
  }
  Value createFCmp(ir::Comparison predicate, Value x, Operand y) {
    return builder_.createFCmp(predicate, type_, x, getValue(y));
  }
  Value createSelect(Value condition, Operand x, Operand y) {
    const Value first = getValue(x);
    return builder_.createSelect(condition, first, getValue(y));
  }

  // ---- float_expander.cpp
  bool preservesDenormals() const;
  Value createClassTest(Value x, uint32_t mask);
  Value createCopySign(Value magnitude, Value sign);
  Value createCanonicalize(Value x);
  /// Rounds `x` to an integral value. `op` is Floor, Ceil, Trunc or RoundEven.
  Value createRoundToIntegral(ir::Op op, Value x);
  Value createRoundHalfAway(Value x);
  /// Creates FMin or FMax with the semantics of minimumNumber: if one operand is any NaN, the result is the other.
  Value createMinMaxNum(ir::Op op, Value x, Value y);
  /// Creates FMin or FMax with the semantics of IEEE minimum: if either operand is NaN, the result is NaN.
  Value createMinimumMaximum(ir::Op op, Value x, Value y);
  Value createLdexp(Value x, Value exponent);
  Value createFrexpMantissa(Value x);
  Value createFrexpExponent(Value x);

  // ---- float_math.cpp
  Value createDiv(Value x, Value y, FastMathFlags fastMath);
  Value createRem(Value x, Value y);
  Value createSqrt(Value x, FastMathFlags fastMath);
  Value createExp(Value x, Base base, FastMathFlags fastMath);
  Value createLog(Value x, Base base, FastMathFlags fastMath);
  Value createPow(Value x, Value y);
  /// Creates `op`, which is Sin or Cos, of `x` in radians.
  Value createSinCos(ir::Op op, Value x);

  // ---- float_conversions.cpp
  Value convertFromType(Value x, ir::Type from);
  Value convertToF32RoundToOdd(Value x);
  Value convertToBfloat(Value x);
  /// Creates a round-to-odd fma of extended f16 or bf16 operands, so that truncating the result rounds only once.
  Value createFmaRoundToOdd(Value x, Value y, Value z);
  Value convertFromInteger(const WideInteger& x, bool isSigned);
  /// Converts `x` to f32 with round-to-odd, for a subsequent rounding to bf16.
  Value convertFromIntegerRoundToOdd(const WideInteger& x, bool isSigned);
  WideInteger convertToInteger(Value x, unsigned bitWidth, bool isSigned);
  WideInteger convertToIntegerSaturating(Value x, unsigned bitWidth, bool isSigned);

 private:
  FloatExpander getF32Expander() { return {builder_, ir::Type::B32}; }
  Value convertToF32(Value x) { return getF32Expander().convertFromType(x, type_); }
  Value convertFromF32(Value x) { return convertFromType(x, ir::Type::B32); }
  Value expandDivF16(Value x, Value y);
  Value expandSqrtF32(Value x);
  Value expandSqrtF64(Value x);
  void rejectF64(const char* operationName) const;
  /// Returns `x * factor` at about twice the precision, as a high and a low part.
  std::pair<Value, Value> createExtendedProduct(Value x, double factor);

  // ---- soft_float.cpp: single precision on R600 through Cayman
  bool needsSoftFloat() const { return builder_.getTarget().isVliw() && type_ == ir::Type::B32; }
  Value extractExponentField(Value x) { return builder_.createAnd(builder_.createLShr(x, 23), 0xff); }
  Value createIsNormal(Value x) {
    return builder_.createICmp(ir::kUlt, builder_.createAdd(extractExponentField(x), ~uint64_t{0}), 254);
  }
  Value packSoftFloat(Value sign, Value field, Value bits);
  Value expandSoftClassTest(Value x, uint32_t mask);
  Value expandSoftLdexp(Value x, Value exponent);
  Value expandSoftDiv(Value x, Value y);
  Value expandSoftSqrt(Value x);

  Builder& builder_;
  ir::Type type_;
};

/// The instruction that clamps x to [0, 1], given the operands x and 1.
inline constexpr ir::TargetInstInfo kSaturate{isa::Op::v_mul_f32, isa::Form::E64, ir::TargetInstInfo::kClamp};

}  // namespace riptide::lower
