// Integer combines: bit fields, carries, 24-bit multiplies and clamps.
#include "gcn/combine/combiner.h"

namespace riptide::gcn {

using enum isa::Op;

/// Combines a shift and a mask, in either order, into a bit-field extract. A shift with several uses becomes dead
/// once all of them have been combined.
bool Combiner::combineFieldExtract() {
  const Value inner = getOperand(0);
  const auto rewriteToExtract = [&](uint64_t offset, uint64_t mask) {
    return isLowMask(mask) && std::bit_width(mask) + offset <= 32 && offset != 0 &&
           rewriteTo(Op::FieldU,
                     {getOperand(inner, 0), builder_.getInt32(offset), builder_.getInt32(std::bit_width(mask))});
  };
  if (!function_.isConst(getOperand(1)) || function_[inner].type != Type::B32) return false;
  const uint64_t bits = getImmediate(getOperand(1));
  if (function_.hasOpcode(current_, Op::LShr)) {
    if (canFold(inner, Op::And) && function_.isConst(getOperand(inner, 1)))
      return rewriteToExtract(bits, getImmediate(getOperand(inner, 1)) >> bits);
    return canFold(inner, Op::Shl) && function_.isConst(getOperand(inner, 1)) &&
           getImmediate(getOperand(inner, 1)) < bits &&
           rewriteToExtract(bits - getImmediate(getOperand(inner, 1)), makeLowMask(32 - bits));
  }
  if (!isLocalOp(inner, Op::LShr)) return false;
  if (function_.isConst(getOperand(inner, 1))) return rewriteToExtract(getImmediate(getOperand(inner, 1)), bits);
  return function_[current_].isOnVectorUnit() && useCounts_[inner] == 1 && isLowMask(bits) &&
         bits != makeLowMask(32) &&
         rewriteTo({v_bfe_u32},
                   {getOperand(inner, 0), getOperand(inner, 1), builder_.getInt32(std::bit_width(bits))});
}

bool Combiner::combineSignExtendingLoad() {
  const Value load = getOperand(0);
  if (!canFold(load, Op::Load) || !function_.isConst(getOperand(1), 0) ||
      uint64_t{8} * function_.getMemoryOperand(load).byteCount != getImmediate(getOperand(2)))
    return false;
  function_.getMemoryOperand(load).signExtends = true;
  builder_.inferKnownBits(load);
  return rewriteTo(Op::Extract, {load});
}

/// Replaces a 32-bit multiply, which runs at quarter rate, with a 24-bit multiply or a shift and add.
bool Combiner::narrowMultiply() {
  const bool isUnsigned = builder_.fitsUnsigned(getOperand(0), 24) && builder_.fitsUnsigned(getOperand(1), 24);
  if (isUnsigned || (builder_.fitsSigned(getOperand(0), 24) && builder_.fitsSigned(getOperand(1), 24)))
    return rewriteTo(isUnsigned ? Op::MulU24 : Op::MulS24,
                     {builder_.stripExtension(getOperand(0), 24), builder_.stripExtension(getOperand(1), 24)});
  return function_.isConst(getOperand(1)) && std::has_single_bit(getImmediate(getOperand(1)) - 1) &&
         rewriteTo(
             {v_lshl_add_u32},
             {getOperand(0), builder_.getInt32(std::countr_zero(getImmediate(getOperand(1)) - 1)), getOperand(0)});
}

/// Combines the high dword of a 64-bit product of extended 32-bit values into a multiply-high.
bool Combiner::combineMultiplyHigh() {
  const Value product = getOperand(0);
  if (getImmediate(current_) != 1 || !canFold(product, Op::Mul)) return false;
  const Value x = getOperand(product, 0), y = getOperand(product, 1);
  const bool isUnsigned = builder_.fitsUnsigned(x, 32) && builder_.fitsUnsigned(y, 32);
  if (!function_.hasOpcode(x, Op::Concat) || (!function_.hasOpcode(y, Op::Concat) && !function_.isConst(y)) ||
      (!isUnsigned && !(builder_.fitsSigned(x, 32) && builder_.fitsSigned(y, 32))))
    return false;
  const Value factor = builder_.extractLow(y);
  return rewriteTo(isUnsigned ? Op::MulHighU : Op::MulHighS, {builder_.extractLow(x), factor});
}

/// Combines `(m & x) | (~m & y)` and `((x ^ y) & m) ^ y` into v_bfi_b32.
bool Combiner::combineFieldInsert() {
  const auto areComplements = [&](Value x, Value y) {
    if (function_.isConst(x) && function_.isConst(y)) return getImmediate(x) == (getImmediate(y) ^ makeLowMask(32));
    return function_.hasOpcode(y, Op::Xor) && getOperand(y, 0) == x &&
           function_.isConst(getOperand(y, 1), makeLowMask(32));
  };
  return matchCommutative(current_, [&](Value left, Value right) {
    if (!canFold(left, Op::And) && !(function_.hasOpcode(left, Op::And) && canFold(right, Op::And))) return false;
    return matchCommutative(left, [&](Value mask, Value x) {
      if (function_.hasOpcode(right, Op::And) && matchCommutative(right, [&](Value other, Value y) {
            return areComplements(mask, other) && rewriteTo({v_bfi_b32}, {mask, x, y});
          }))
        return true;
      return function_.hasOpcode(current_, Op::Xor) && function_.hasOpcode(x, Op::Xor) &&
             matchCommutative(x,
                              [&](Value p, Value q) { return q == right && rewriteTo({v_bfi_b32}, {mask, p, q}); });
    });
  });
}

/// Combines `~x & y` and `~x | y` into v_bfi_b32.
bool Combiner::foldInvertedOperand() {
  return matchCommutative(current_, [&](Value inverse, Value y) {
    if (!canFold(inverse, Op::Xor) || !function_.isConst(getOperand(inverse, 1), makeLowMask(32)) ||
        function_.isConst(y))
      return false;
    return function_.hasOpcode(current_, Op::And)
               ? rewriteTo({v_bfi_b32}, {getOperand(inverse, 0), builder_.getInt32(0), y})
               : rewriteTo({v_bfi_b32}, {getOperand(inverse, 0), y, builder_.getInt32(~0U)});
  });
}

/// Combines an Or of two byte-aligned shift-and-mask chains into Op::Permute.
bool Combiner::combineBytePermute() {
  // The shifts and masks searched on each side. A deeper search finds longer chains, but costs compile time for
  // each Or.
  constexpr unsigned kMaxChainInstCount = 2;
  // The shifts and masks that the permute must replace to be profitable. One would fuse with the Or anyway, and
  // without VOP3 literals the selector constant needs its own move.
  constexpr unsigned kMinReplacedInstCount = 2, kMinReplacedInstCountWithoutLiteral = 3;
  const auto isFoldable = [&](Value value) {
    return (canFold(value, Op::And) || canFold(value, Op::Shl) || canFold(value, Op::LShr)) &&
           function_.isConst(getOperand(value, 1));
  };
  unsigned depths[2] = {};
  for (unsigned side = 0; side < 2; ++side)
    for (Value value = getOperand(side); depths[side] < kMaxChainInstCount && isFoldable(value);
         value = getOperand(value, 0))
      ++depths[side];
  const unsigned minInstCount =
      target_.hasFeature(Feature::Vop3Literal) ? kMinReplacedInstCount : kMinReplacedInstCountWithoutLiteral;
  if (depths[0] + depths[1] < minInstCount || !isa::isAvailable(v_perm_b32, target_)) return false;
  Value sources[2];
  uint32_t selector = 0;
  for (unsigned byte = 0; byte < 4; ++byte) {
    unsigned sourceByte = ir::kZeroByte;
    for (unsigned side = 0; side < 2; ++side) {
      const ir::ByteSource origin = builder_.traceByte(getOperand(side), byte, depths[side]);
      if (!origin.value) continue;
      if (sourceByte != ir::kZeroByte || (sources[side] && sources[side] != origin.value) ||
          (depths[side] != 0 && isFoldable(origin.value)))
        return false;
      sources[side] = origin.value;
      sourceByte = origin.byte + (side == 0 ? 4 : 0);
    }
    selector |= sourceByte << 8 * byte;
  }
  return sources[0] && sources[1] && rewriteTo(Op::Permute, sources, selector);
}

bool Combiner::combineIntegerClamp() {
  const Op op = function_[current_].op;
  const bool isSigned = op == Op::SMin || op == Op::SMax;
  const bool outerIsMin = op == Op::SMin || op == Op::UMin;
  const Op inner = isSigned ? (outerIsMin ? Op::SMax : Op::SMin) : (outerIsMin ? Op::UMax : Op::UMin);
  if (!canFold(getOperand(0), inner) || !function_.isConst(getOperand(1)) ||
      !function_.isConst(getOperand(getOperand(0), 1)))
    return false;
  const Value low = outerIsMin ? getOperand(getOperand(0), 1) : getOperand(1);
  const Value high = outerIsMin ? getOperand(1) : getOperand(getOperand(0), 1);
  const bool isOrdered = isSigned ? int32_t(getImmediate(low)) <= int32_t(getImmediate(high))
                                  : getImmediate(low) <= getImmediate(high);
  return isOrdered && rewriteTo({isSigned ? v_med3_i32 : v_med3_u32}, {getOperand(getOperand(0), 0), low, high});
}

/// Folds an added or subtracted extended Bool into the carry-in operand.
bool Combiner::combineAddWithCarry() {
  return matchCommutative(current_, [&](Value x, Value bit) {
    if (!canFold(bit, Op::Select) || !function_.isConst(getOperand(bit, 2), 0) || !function_[x].isOnVectorUnit())
      return false;
    const bool isNegative = function_.isConst(getOperand(bit, 1), makeLowMask(32));
    if (!isNegative && !function_.isConst(getOperand(bit, 1), 1)) return false;
    const bool isAdd = function_.hasOpcode(current_, Op::Add) != isNegative;
    if (isAdd && canFold(x, Op::Add) && function_[getOperand(x, 0)].isOnVectorUnit() &&
        function_[getOperand(x, 1)].isOnVectorUnit())
      return rewriteTo({v_add_co_ci_u32}, {getOperand(x, 0), getOperand(x, 1), getOperand(bit, 0)});
    return rewriteTo({isAdd ? v_add_co_ci_u32 : v_subrev_co_ci_u32}, {builder_.getInt32(0), x, getOperand(bit, 0)});
  });
}

bool Combiner::combineAdd() {
  // On these targets v_mad_u64_u32 is no slower than a 32-bit multiply.
  const bool hasFastMad = target_.hasFeature(Feature::Gfx90aInsts) || target_.hasFeature(Feature::Gfx103Insts);
  return matchCommutative(current_, [&](Value x, Value y) {
    if (canFold(x, Op::PopCount)) return rewriteTo({v_bcnt_u32_b32}, {getOperand(x, 0), y});
    return hasFastMad && canFold(x, Op::Mul) && useCounts_[y] == 1 && function_[y].isOnVectorUnit() &&
           rewriteTo(Op::MulAdd, {getOperand(x, 0), getOperand(x, 1), y});
  });
}

bool Combiner::combine64BitOp() {
  constexpr unsigned kMaxLshlAddBitCount = 4;  // the largest shift that v_lshl_add_u64 supports
  // 1 << 6 is the largest integer inline constant. A larger scale would save the shift, but cost a literal or an
  // SGPR.
  constexpr unsigned kMaxIndexShiftBitCount = 6;
  const Op op = function_[current_].op;
  if (op == Op::Xor || op == Op::Or)
    return matchCommutative(current_, [&](Value x, Value y) {
      return canFold(x, op) &&
             rewriteTo({op == Op::Xor ? v_xor3_b32 : v_or3_b32}, {getOperand(x, 0), getOperand(x, 1), y});
    });
  const auto matchMultiply = [&](Value x, Value y) {
    return canFold(x, Op::Mul) && rewriteTo(Op::MulAdd, {getOperand(x, 0), getOperand(x, 1), y});
  };
  const auto matchShift = [&](Value x, Value y) {
    return target_.hasFeature(Feature::LshlAddU64) && function_.hasOpcode(x, Op::Shl) &&
           function_[x].block == function_[current_].block && function_.isConst(getOperand(x, 1)) &&
           getImmediate(getOperand(x, 1)) <= kMaxLshlAddBitCount &&
           rewriteTo({v_lshl_add_u64}, {getOperand(x, 0), getOperand(x, 1), y});
  };
  // One multiply-add is no slower than extending, shifting and adding the index.
  const auto matchScaledIndex = [&](Value x, Value y) {
    const bool isShifted = canFold(x, Op::Shl) && function_.isConst(getOperand(x, 1));
    const Value index = isShifted ? getOperand(x, 0) : x;
    const uint64_t shiftAmount = isShifted ? getImmediate(getOperand(x, 1)) : 0;
    const bool isExtended = builder_.fitsUnsigned(index, 32)
                                ? isShifted
                                : builder_.fitsSigned(index, 32) && (isShifted || canFold(x, Op::Concat));
    return isExtended && shiftAmount <= kMaxIndexShiftBitCount && isa::isAvailable(v_mad_u64_u32, target_) &&
           !target_.hasFeature(Feature::LshlAddU64) &&
           rewriteTo(Op::MulAdd, {index, builder_.getInt64(uint64_t{1} << shiftAmount), y});
  };
  return op == Op::Add && (matchCommutative(current_, matchMultiply) || matchCommutative(current_, matchShift) ||
                           matchCommutative(current_, matchScaledIndex));
}

}  // namespace riptide::gcn
