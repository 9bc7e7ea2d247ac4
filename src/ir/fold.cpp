// Constant folding and local simplification. The input is normally optimised already, so the rules target what type
// legalisation and operation expansion produce: constants, redundant extensions, and 64-bit operations that fit in
// 32 bits. Each rule inspects operands to a fixed depth and yields a simpler expression, so folding terminates.
#include "ir/fold.h"

#include <optional>

#include "llvm/ADT/APInt.h"
#include "llvm/Support/MathExtras.h"

namespace riptide::ir {
namespace {

std::optional<uint64_t> evaluateBinaryOp(Op op, uint64_t a, uint64_t b, unsigned width) {
  const int64_t signedA = signExtend(a, width);
  const int64_t signedB = signExtend(b, width);
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::MulU24: return (a & makeLowMask(24)) * (b & makeLowMask(24));
    case Op::MulHighU: return a * b >> 32;
    case Op::MulHighS: return signedA * signedB >> 32;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return a << b % width;
    case Op::LShr: return a >> b % width;
    case Op::AShr: return signedA >> b % width;
    case Op::SMin: return std::min(signedA, signedB);
    case Op::SMax: return std::max(signedA, signedB);
    case Op::UMin: return std::min(a, b);
    case Op::UMax: return std::max(a, b);
    default: return std::nullopt;
  }
}

uint64_t evaluateDivision(Op op, uint64_t a, uint64_t b, unsigned width) {
  if (!isSignedDivision(op)) return op == Op::UDiv ? a / b : a % b;
  const llvm::APInt dividend(width, a), divisor(width, b);
  return (op == Op::SDiv ? dividend.sdiv(divisor) : dividend.srem(divisor)).getZExtValue();
}

uint32_t evaluateUnaryOp(Op op, uint32_t x) {
  switch (op) {
    case Op::PopCount: return std::popcount(x);
    case Op::LeadingZeros: return x == 0 ? ~0U : std::countl_zero(x);
    case Op::TrailingZeros: return x == 0 ? ~0U : std::countr_zero(x);
    case Op::BitReverse: return llvm::reverseBits(x);
    default: return std::bit_cast<uint32_t>(op == Op::SToF32 ? float(int32_t(x)) : float(x));
  }
}

/// The number of operand levels that isWellDefined inspects. Trades eliminated Freezes for compile time.
constexpr unsigned kMaxWellDefinedDepth = 3;

class InstFolder {
 public:
  InstFolder(Builder& builder, Type type)
      : builder_(builder), function_(builder.getFunction()), type_(type), width_(getBitWidth(type)) {}

  Value foldExtract(Value from, unsigned first) {
    const unsigned dwordCount = getDwordCount(type_);
    const Inst source = function_[from];
    if (dwordCount == getDwordCount(source.type)) return from;
    switch (source.op) {
      case Op::Undef: return builder_.createUndef(type_);
      case Op::Const: return builder_.getInt32(uint32_t(source.imm >> 32 * first));
      case Op::Extract: return builder_.createExtract(getOperand(from, 0), source.imm + first, dwordCount);
      case Op::Concat: {
        if (dwordCount == 1) return getOperand(from, first);
        const std::span<const Value> dwords = function_.getOperands(from).subspan(first, dwordCount);
        return builder_.createConcat(Values(dwords.begin(), dwords.end()));
      }
      default: return {};
    }
  }

  Value foldConcat(std::span<const Value> dwords) {
    if (dwords.size() == 1) return dwords[0];
    if (dwords.size() == 2 && function_.isConst(dwords[0]) && function_.isConst(dwords[1]))
      return builder_.getInt64(getImmediate(dwords[1]) << 32 | getImmediate(dwords[0]));
    if (std::ranges::all_of(dwords, [&](Value dword) { return function_.hasOpcode(dword, Op::Undef); }))
      return builder_.createUndef(type_);
    for (unsigned i = 0; i < dwords.size(); ++i)
      if (!function_.hasOpcode(dwords[i], Op::Extract) || getOperand(dwords[i], 0) != getOperand(dwords[0], 0) ||
          getImmediate(dwords[i]) != getImmediate(dwords[0]) + i)
        return {};
    return builder_.createExtract(getOperand(dwords[0], 0), getImmediate(dwords[0]), dwords.size());
  }

  Value foldIntegerOp(Op op, Value x, Value y, InstFlags flags) {
    if (function_.hasOpcode(x, Op::Undef)) return builder_.createBinaryOp(op, builder_.getConstantLike(x, 0), y);
    if (function_.hasOpcode(y, Op::Undef)) return builder_.createBinaryOp(op, x, builder_.getConstantLike(y, 0));
    if (function_.isConst(x) && function_.isConst(y))
      if (const auto result = evaluateBinaryOp(op, getImmediate(x), getImmediate(y), width_))
        return builder_.getConstant(type_, *result);
    if (function_.isConst(x) && !function_.isConst(y) && hasTrait(op, trait::Commutative))
      return builder_.createBinaryOp(op, y, x, flags);
    if (isOneOf<Op::Shl, Op::LShr, Op::AShr>(op))
      if (const Value amount = builder_.stripExtension(y, std::countr_zero(width_)); amount != y)
        return builder_.createBinaryOp(op, x, amount, flags);
    if (x == y && (op == Op::And || op == Op::Or)) return x;
    if (x == y && (op == Op::Xor || op == Op::Sub)) return builder_.getConstant(type_, 0);
    if (op == Op::Sub && function_.hasOpcode(y, Op::Select) && function_.isConst(getOperand(y, 1), 0) &&
        isUnsignedLessThan(getOperand(y, 0), x, getOperand(y, 2)))
      return builder_.createBinaryOp(Op::UMin, x, builder_.createSub(x, getOperand(y, 2)));
    if (function_.isConst(y))
      if (const Value folded = foldConstantOperand(op, x, getImmediate(y), flags)) return folded;
    return type_ == Type::B64 ? narrowTo32Bits(op, x, y) : Value{};
  }

  Value foldDivision(Op op, Value x, Value y) {
    if (isWiderThan64Bits(type_)) return {};
    const bool isSigned = isSignedDivision(op);
    if (isSigned && builder_.fitsUnsigned(x, width_ - 1) && builder_.fitsUnsigned(y, width_ - 1))
      return builder_.createBinaryOp(op == Op::SDiv ? Op::UDiv : Op::URem, x, y);
    // The signed case reserves one bit of `x`, so that the minimum value divided by -1 does not overflow.
    if (type_ == Type::B64 && (isSigned ? builder_.fitsSigned(x, 31) && builder_.fitsSigned(y, 32)
                                        : builder_.fitsUnsigned(x, 32) && builder_.fitsUnsigned(y, 32))) {
      const Value low = builder_.extractLow(x);
      return builder_.createExtendTo64(builder_.createBinaryOp(op, low, builder_.extractLow(y)), isSigned);
    }
    if (!function_.isConst(y)) return {};
    const uint64_t divisor = getImmediate(y);
    if (divisor == 0) return y;
    if (function_.isConst(x))
      return builder_.getConstant(type_, evaluateDivision(op, getImmediate(x), divisor, width_));
    if (isSigned || !std::has_single_bit(divisor)) return {};
    return op == Op::URem ? builder_.createAnd(x, divisor - 1) : builder_.createLShr(x, std::countr_zero(divisor));
  }

  Value foldPointerAdd(Value pointer, Value offset, AddressSpace space, InstFlags flags) {
    if (!function_.isConst(offset)) return {};
    if (getImmediate(offset) == 0) return pointer;
    if (function_.isConst(pointer)) return builder_.createAdd(pointer, offset);
    if (!matchConstantOperand(pointer, Op::PointerAdd) || AddressSpace(getImmediate(pointer)) != space) return {};
    const InstFlags commonFlags = flags & function_[pointer].flags & flag::kOptimizationFlags;
    return builder_.createPointerAdd(getOperand(pointer, 0), builder_.createAdd(getOperand(pointer, 1), offset),
                                     space, commonFlags);
  }

  Value foldAddressSpaceCast(Value pointer, AddressSpaceCast cast) {
    if (function_.hasOpcode(pointer, Op::Undef)) return builder_.createUndef(type_);
    if (cast.from != AddressSpace::Global32 && function_.isConst(pointer, getNullAddress(cast.from)))
      return builder_.getConstant(type_, getNullAddress(cast.to));
    const bool isRoundTrip = cast.from == AddressSpace::Flat &&
                             function_.hasOpcode(pointer, Op::AddressSpaceCast) &&
                             getImmediate(pointer) == AddressSpaceCast{cast.to, cast.from}.toImmediate();
    return isRoundTrip ? getOperand(pointer, 0) : Value{};
  }

  Value foldSignedField(Value x, unsigned offset, unsigned width) {
    if (function_.hasOpcode(x, Op::Undef)) return builder_.getInt32(0);
    if (function_.isConst(x)) return builder_.getInt32(uint32_t(signExtend(getImmediate(x) >> offset, width)));
    if (offset + width == 32) return builder_.createAShr(x, offset);
    if (const auto shiftAmount = matchConstantOperand(x, Op::LShr);
        shiftAmount && *shiftAmount + offset + width <= 32)
      return builder_.createInst(
          Op::FieldS, type_,
          {getOperand(x, 0), builder_.getInt32(uint32_t(*shiftAmount + offset)), builder_.getInt32(width)});
    if (const auto mask = matchConstantOperand(x, Op::And); mask && (~*mask & makeLowMask(offset + width)) == 0)
      return builder_.createInst(Op::FieldS, type_,
                                 {getOperand(x, 0), builder_.getInt32(offset), builder_.getInt32(width)});
    return {};
  }

  Value foldFunnelRight(Value high, Value low, Value amount) {
    if (const Value stripped = builder_.stripExtension(amount, 5); stripped != amount)
      return builder_.createInst(Op::FunnelRight, type_, {high, low, stripped});
    if (!function_.isConst(amount)) return {};
    const unsigned shiftAmount = getImmediate(amount) % 32;
    if (shiftAmount == 0) return low;
    if (function_.isConst(high) || function_.isConst(low)) {
      const Value upper = builder_.createShl(high, 32 - shiftAmount);
      return builder_.createOr(upper, builder_.createLShr(low, shiftAmount));
    }
    return {};
  }

  Value foldICmp(Comparison predicate, Value x, Value y) {
    const unsigned width = getBitWidth(predicate.type);
    // Every rule treats Undef as 0, so a comparison and its inverse never fold to the same result.
    if (function_.hasOpcode(x, Op::Undef)) return builder_.createICmp(predicate, builder_.getConstantLike(x, 0), y);
    if (function_.hasOpcode(y, Op::Undef)) return builder_.createICmp(predicate, x, builder_.getConstantLike(y, 0));
    if (x == y) return builder_.getBool(predicate.outcomes & outcome::kEqual);
    if (function_.isConst(x) && !function_.isConst(y)) return builder_.createICmp(predicate.getSwapped(), y, x);
    if (function_.isConst(x)) {
      const bool less = predicate.isSigned ? signExtend(getImmediate(x), width) < signExtend(getImmediate(y), width)
                                           : getImmediate(x) < getImmediate(y);
      return builder_.getBool(predicate.outcomes & (less ? outcome::kLess : outcome::kGreater));
    }
    if (function_.isConst(y)) {
      if (!predicate.isSigned && builder_.getUnsignedMax(x) < getImmediate(y))
        return builder_.getBool(predicate.outcomes & outcome::kLess);
      if (isSelectOfConstants(x)) {
        const Value ifTrue = builder_.createICmp(predicate, getOperand(x, 1), y);
        return builder_.createSelect(getOperand(x, 0), ifTrue, builder_.createICmp(predicate, getOperand(x, 2), y));
      }
    }
    if (predicate.type != Type::B64) return {};
    if (builder_.fitsUnsigned(x, 32) && builder_.fitsUnsigned(y, 32))
      predicate.isSigned = false;
    else if (!builder_.fitsSigned(x, 32) || !builder_.fitsSigned(y, 32))
      return {};
    const Value lowX = builder_.extractLow(x);
    return builder_.createICmp(predicate, lowX, builder_.extractLow(y));
  }

  Value foldSelect(Value condition, Value x, Value y) {
    if (function_.isConst(condition)) return getImmediate(condition) ? x : y;
    if (x == y || function_.hasOpcode(y, Op::Undef) || function_.hasOpcode(condition, Op::Undef)) return x;
    if (function_.hasOpcode(x, Op::Undef)) return y;
    if (matchConstantOperand(condition, Op::Xor)) return builder_.createSelect(getOperand(condition, 0), y, x);
    if (type_ == Type::B64 && (hasFreeHalves(x) || hasFreeHalves(y)))
      return applyToHalves(x, y, [&](Value p, Value q) { return builder_.createSelect(condition, p, q); });
    if (type_ != Type::Bool)
      return type_ == Type::B32 && function_.isConst(y, 0) ? foldBitTestSelect(condition, x) : Value{};
    if (function_.isConst(y))
      return getImmediate(y) ? builder_.createOr(builder_.createNot(condition), x)
                             : builder_.createAnd(condition, x);
    if (function_.isConst(x))
      return getImmediate(x) ? builder_.createOr(condition, y)
                             : builder_.createAnd(builder_.createNot(condition), y);
    const Value taken = builder_.createAnd(condition, x);
    return builder_.createOr(taken, builder_.createAnd(y, builder_.createNot(condition)));
  }

  Value foldFreeze(Value x) {
    if (function_.hasOpcode(x, Op::Undef)) return builder_.getZero(type_);
    if (type_ == Type::Bool || isWellDefined(x)) return x;
    if (!function_.hasOpcode(x, Op::Concat) || type_ != Type::B64) return {};
    const Value low = builder_.createInst(Op::Freeze, Type::B32, {getOperand(x, 0)});
    return builder_.createConcat(low, builder_.createInst(Op::Freeze, Type::B32, {getOperand(x, 1)}));
  }

  Value foldSignOp(Op op, Value x) {
    const uint64_t signBit = uint64_t{1} << (width_ - 1);
    if (function_.hasOpcode(x, Op::Undef)) return x;
    if (function_.isConst(x))
      return builder_.getConstant(type_, op == Op::FNeg ? getImmediate(x) ^ signBit : getImmediate(x) & ~signBit);
    if (function_[x].type != type_) return {};
    if (function_.hasOpcode(x, Op::FNeg))
      return op == Op::FNeg ? getOperand(x, 0) : builder_.createInst(op, type_, {getOperand(x, 0)});
    return op == Op::FAbs && function_.hasOpcode(x, Op::FAbs) ? x : Value{};
  }

 private:
  Value getOperand(Value value, unsigned index) const { return function_.getOperand(value, index); }
  uint64_t getImmediate(Value value) const { return function_[value].imm; }
  bool hasFreeHalves(Value value) const {
    return function_.isConst(value) || function_.hasOpcode(value, Op::Concat);
  }
  bool isSelectOfConstants(Value x) const {
    return function_.hasOpcode(x, Op::Select) && function_.isConst(getOperand(x, 1)) &&
           function_.isConst(getOperand(x, 2));
  }

  /// Returns whether all users of `value` observe the same bits after any later replacement. A phi or a private
  /// load may still be replaced by Undef or by an instruction with poison-generating flags. After inlining, so may
  /// an argument or a result.
  bool isWellDefined(Value value, unsigned depth = kMaxWellDefinedDepth) const {
    const Inst& inst = function_[value];
    if (inst.op == Op::Const) return true;
    if (inst.flags & flag::kPoisonFlags) return false;
    if (isOneOf<Op::Load, Op::AtomicRmw>(inst.op))
      return !mayAddressSpacesAlias(function_.getMemoryOperand(value).space, AddressSpace::Private);
    if (inst.op == Op::AbstractArgument && function_.attributes.mayBeInlined) return false;
    if (isOneOf<Op::Undef, Op::Phi, Op::Result, Op::AbstractResult>(inst.op)) return false;
    if (isOneOf<Op::Freeze, Op::InExecMode>(inst.op) || isTargetInst(inst.op) ||
        hasTrait(inst.op, trait::Float | trait::Uniform | trait::Divergent | trait::SideEffect))
      return true;
    return depth != 0 && std::ranges::all_of(function_.getOperands(value),
                                             [&](Value operand) { return isWellDefined(operand, depth - 1); });
  }

  /// Returns whether `condition` is the unsigned 32-bit comparison `x < y`. If it is true, `x - y` wraps to more
  /// than `x`.
  bool isUnsignedLessThan(Value condition, Value x, Value y) const {
    if (!function_.hasOpcode(condition, Op::ICmp)) return false;
    const std::pair operands(getOperand(condition, 0), getOperand(condition, 1));
    return getImmediate(condition) == kUlt.toImmediate()
               ? operands == std::pair(x, y)
               : getImmediate(condition) == kUgt.toImmediate() && operands == std::pair(y, x);
  }

  /// Returns the second operand of `value` if the opcode is `op` and that operand is a constant.
  std::optional<uint64_t> matchConstantOperand(Value value, Op op) const {
    if (!function_.hasOpcode(value, op) || !function_.isConst(getOperand(value, 1))) return std::nullopt;
    return getImmediate(getOperand(value, 1));
  }

  /// Folds `bit != 0 ? 1 : 0` and `bit != 0 ? -1 : 0`, where `bit` is a dword known to be 0 or 1.
  Value foldBitTestSelect(Value condition, Value ifSet) {
    if (!function_.hasOpcode(condition, Op::ICmp) || getImmediate(condition) != kNe.toImmediate() ||
        !function_.isConst(getOperand(condition, 1), 0))
      return {};
    const Value bit = getOperand(condition, 0);
    if (builder_.getUnsignedMax(bit) != 1) return {};
    return function_.isConst(ifSet, 1)                 ? bit
           : function_.isConst(ifSet, makeLowMask(32)) ? builder_.createExtendInReg(bit, 1, true)
                                                       : Value{};
  }

  template <typename HalfOp>
  Value applyToHalves(Value x, Value y, HalfOp createHalf) {
    Value halves[2];
    for (unsigned i = 0; i < 2; ++i) {
      const Value left = builder_.createExtract(x, i);
      halves[i] = createHalf(left, builder_.createExtract(y, i));
    }
    return builder_.createConcat(halves);
  }

  Value foldConstantOperand(Op op, Value x, uint64_t bits, InstFlags flags) {
    const uint64_t allOnes = makeLowMask(width_);
    switch (op) {
      case Op::Sub:
        return builder_.createBinaryOp(Op::Add, x, builder_.getConstantLike(x, -bits),
                                       bits == (allOnes >> 1) + 1 ? 0 : flags & flag::kNoSignedWrap);
      case Op::Mul:
        if (std::has_single_bit(bits)) return builder_.createShl(x, std::countr_zero(bits));
        return bits == allOnes ? builder_.createNeg(x) : Value{};
      case Op::And:
        if (bits == 0) return builder_.getConstantLike(x, 0);
        if ((builder_.getUnsignedMax(x) & allOnes & ~bits) == 0) return x;
        break;
      case Op::Or:
        if (bits == allOnes) return builder_.getConstantLike(x, allOnes);
        [[fallthrough]];
      case Op::Add:
        if (bits == 0) return x;
        break;
      case Op::Xor:
        if (bits == 0) return x;
        if (function_.hasOpcode(x, Op::ICmp) || function_.hasOpcode(x, Op::FCmp))
          return builder_.createInst(
              function_[x].op, type_, {getOperand(x, 0), getOperand(x, 1)},
              getImmediate(x) ^ (function_.hasOpcode(x, Op::ICmp) ? outcome::kAnyOrdered : outcome::kAny));
        break;
      case Op::Shl:
      case Op::LShr:
      case Op::AShr:
        return bits >= width_ ? builder_.createBinaryOp(op, x, builder_.getInt32(bits % width_))
                              : foldShift(op, x, bits);
      case Op::UMin: return builder_.getUnsignedMax(x) <= bits ? x : Value{};
      default: return {};
    }
    if (const auto inner = matchConstantOperand(x, op))
      return builder_.createBinaryOp(op, getOperand(x, 0),
                                     builder_.getConstantLike(x, *evaluateBinaryOp(op, *inner, bits, width_)));
    return {};
  }

  Value foldShift(Op op, Value x, unsigned shiftAmount) {
    if (shiftAmount == 0 || (op == Op::AShr && function_[x].signBitCount == width_)) return x;
    if (op == Op::AShr && builder_.fitsUnsigned(x, width_ - 1)) return builder_.createLShr(x, shiftAmount);
    if (const auto inner = matchConstantOperand(x, op)) {
      if (*inner + shiftAmount < width_)
        return builder_.createBinaryOp(op, getOperand(x, 0), builder_.getInt32(*inner + shiftAmount));
      return op == Op::AShr ? builder_.createAShr(getOperand(x, 0), width_ - 1) : builder_.getConstantLike(x, 0);
    }
    if (const auto inner = matchConstantOperand(x, Op::Shl); inner && op == Op::AShr && *inner <= shiftAmount) {
      if (type_ == Type::B32)
        return builder_.createInst(
            Op::FieldS, type_,
            {getOperand(x, 0), builder_.getInt32(shiftAmount - *inner), builder_.getInt32(32 - shiftAmount)});
      if (*inner == shiftAmount) return builder_.createExtendInReg(getOperand(x, 0), 64 - shiftAmount, true);
    }
    if (op == Op::Shl &&
        (matchConstantOperand(x, Op::LShr) == shiftAmount || matchConstantOperand(x, Op::AShr) == shiftAmount))
      return builder_.createAnd(getOperand(x, 0), ~makeLowMask(shiftAmount));
    if (op == Op::LShr &&
        (function_.hasOpcode(x, Op::Or) ||
         (function_.hasOpcode(x, Op::Add) &&
          (builder_.getUnsignedMax(getOperand(x, 0)) & makeLowMask(shiftAmount)) == 0)) &&
        builder_.fitsUnsigned(getOperand(x, 1), shiftAmount))
      return builder_.createLShr(getOperand(x, 0), shiftAmount);
    if (type_ != Type::B64) return {};
    if (shiftAmount >= 32 && op == Op::Shl)
      return builder_.createConcat(builder_.getInt32(0),
                                   builder_.createShl(builder_.extractLow(x), shiftAmount - 32));
    if (shiftAmount >= 32)
      return builder_.createExtendTo64(
          builder_.createBinaryOp(op, builder_.extractHigh(x), builder_.getInt32(shiftAmount - 32)),
          op == Op::AShr);
    return {};
  }

  /// Rewrites a 64-bit operation as 32-bit operations if that is no more expensive. Returns null otherwise.
  Value narrowTo32Bits(Op op, Value x, Value y) {
    const auto createOnLowHalves = [&](bool isSigned) {
      const Value left = builder_.extractLow(x);
      return builder_.createExtendTo64(builder_.createBinaryOp(op, left, builder_.createExtract(y, 0)), isSigned);
    };
    const auto createOnBothHalves = [&] {
      return applyToHalves(x, y, [&](Value p, Value q) { return builder_.createBinaryOp(op, p, q); });
    };
    const bool bothFit32Bits = builder_.fitsUnsigned(x, 32) && builder_.fitsUnsigned(y, 32);
    switch (op) {
      case Op::And:
      case Op::Or:
      case Op::Xor: return hasFreeHalves(x) || hasFreeHalves(y) ? createOnBothHalves() : Value{};
      case Op::Add:
        if (bothFit32Bits && builder_.getUnsignedMax(x) + builder_.getUnsignedMax(y) <= makeLowMask(32))
          return createOnLowHalves(false);
        return uint32_t(builder_.getUnsignedMax(x)) == 0 || uint32_t(builder_.getUnsignedMax(y)) == 0
                   ? createOnBothHalves()
                   : Value{};
      case Op::Mul:
        return bothFit32Bits && builder_.getUnsignedMax(x) * builder_.getUnsignedMax(y) <= makeLowMask(32)
                   ? createOnLowHalves(false)
                   : Value{};
      case Op::Shl:
        return builder_.getUnsignedMax(y) < 32 && builder_.fitsUnsigned(x, 32 - builder_.getUnsignedMax(y))
                   ? createOnLowHalves(false)
                   : Value{};
      case Op::LShr:
        return builder_.getUnsignedMax(y) < 32 && builder_.fitsUnsigned(x, 32) ? createOnLowHalves(false) : Value{};
      default: return {};
    }
  }

  Builder& builder_;
  const Function& function_;
  const Type type_;
  const unsigned width_;
};

}  // namespace

Value foldInst(Builder& builder, Op op, Type type, std::span<const Value> operands, uint64_t imm, InstFlags flags) {
  const Function& function = builder.getFunction();
  InstFolder instFolder(builder, type);
  switch (op) {
    case Op::Extract: return instFolder.foldExtract(operands[0], unsigned(imm));
    case Op::Concat: return instFolder.foldConcat(operands);
    case Op::Freeze: return instFolder.foldFreeze(operands[0]);
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::MulU24:
    case Op::MulHighU:
    case Op::MulHighS:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax: return instFolder.foldIntegerOp(op, operands[0], operands[1], flags);
    case Op::UDiv:
    case Op::SDiv:
    case Op::URem:
    case Op::SRem: return instFolder.foldDivision(op, operands[0], operands[1]);
    case Op::PointerAdd: return instFolder.foldPointerAdd(operands[0], operands[1], AddressSpace(imm), flags);
    case Op::AddressSpaceCast:
      return instFolder.foldAddressSpaceCast(operands[0], AddressSpaceCast::fromImmediate(imm));
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros:
    case Op::BitReverse:
    case Op::SToF32:
    case Op::UToF32:
      return function.isConst(operands[0])
                 ? builder.getInt32(evaluateUnaryOp(op, uint32_t(function[operands[0]].imm)))
                 : Value{};
    case Op::FieldS:
      return instFolder.foldSignedField(operands[0], function[operands[1]].imm, function[operands[2]].imm);
    case Op::FunnelRight: return instFolder.foldFunnelRight(operands[0], operands[1], operands[2]);
    case Op::ICmp: return instFolder.foldICmp(Comparison::fromImmediate(imm), operands[0], operands[1]);
    case Op::FCmp:
      return uint8_t(imm) == 0 || uint8_t(imm) == outcome::kAny ? builder.getBool(uint8_t(imm) != 0) : Value{};
    case Op::Select: return instFolder.foldSelect(operands[0], operands[1], operands[2]);
    case Op::FNeg:
    case Op::FAbs: return instFolder.foldSignOp(op, operands[0]);
    case Op::ReadFirstLane: return function.isConst(operands[0]) ? operands[0] : Value{};
    default: return {};
  }
}

}  // namespace riptide::ir
