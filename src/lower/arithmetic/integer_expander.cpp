#include "lower/arithmetic/integer_expander.h"

namespace riptide::lower {

using namespace ir;

WideInteger IntegerExpander::getConstant(const llvm::APInt& value) {
  WideInteger result{{}, value.getBitWidth()};
  for (unsigned i = 0; i < getLimbCount(result.bitWidth); ++i)
    result.limbs.push_back(builder_.getConstant(getLimbType(result.bitWidth), value.getRawData()[i]));
  return result;
}

WideInteger IntegerExpander::extendInReg(WideInteger x, bool isSigned) {
  x.limbs.back() = builder_.createExtendInReg(x.limbs.back(), (x.bitWidth - 1) % 64 + 1, isSigned);
  return x;
}

WideInteger IntegerExpander::extendOrTruncate(const WideInteger& x, unsigned bitWidth, bool isSigned) {
  WideInteger result = bitWidth > x.bitWidth ? extendInReg(x, isSigned) : x;
  if (x.bitWidth <= 32 && bitWidth > 32) result.limbs[0] = builder_.createExtendTo64(result.getLowLimb(), isSigned);
  if (x.bitWidth > 32 && bitWidth <= 32) result.limbs[0] = builder_.extractLow(result.getLowLimb());
  const bool fillsWithSign = isSigned && getLimbCount(bitWidth) > result.limbs.size();
  result.limbs.resize(getLimbCount(bitWidth),
                      fillsWithSign ? builder_.createAShr(result.limbs.back(), 63) : builder_.getInt64(0));
  result.bitWidth = bitWidth;
  return result;
}

WideInteger IntegerExpander::createBinaryOp(Op op, const WideInteger& x, const WideInteger& y, InstFlags flags) {
  if (x.bitWidth != 32 && x.bitWidth != 64) flags = 0;
  switch (op) {
    case Op::Add:
    case Op::Sub: return createAddSub(op, x, y, flags);
    case Op::Mul: return createMul(x, y, flags);
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
      return createShift(
          op, x, extendOrTruncate(y, y.bitWidth < 8 ? 32 : std::min(y.bitWidth, 32U), false).getLowLimb(), flags);
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax: {
      const bool isSigned = op == Op::SMin || op == Op::SMax;
      const uint8_t ordering = op == Op::SMin || op == Op::UMin ? outcome::kLess : outcome::kGreater;
      if (x.bitWidth > 32) return createSelect(createICmp({ordering, isSigned}, x, y), x, y);
      const Value left = extendInReg(x, isSigned).getLowLimb();
      return {{builder_.createBinaryOp(op, left, extendInReg(y, isSigned).getLowLimb())}, x.bitWidth};
    }
    default: {
      WideInteger result = x;
      for (unsigned i = 0; i < x.limbs.size(); ++i)
        result.limbs[i] = builder_.createBinaryOp(op, x.limbs[i], y.limbs[i], flags);
      return result;
    }
  }
}

WideInteger IntegerExpander::createAddSub(Op op, const WideInteger& x, const WideInteger& y, InstFlags flags) {
  WideInteger result = x;
  Value carry;
  for (unsigned i = 0; i < x.limbs.size(); ++i) {
    const Value partial = builder_.createBinaryOp(op, x.limbs[i], y.limbs[i], flags);
    const Value total =
        carry ? builder_.createBinaryOp(op, partial,
                                        builder_.createSelect(carry, builder_.getInt64(1), builder_.getInt64(0)))
              : partial;
    result.limbs[i] = total;
    if (i + 1 == x.limbs.size()) break;
    const Comparison wrapPredicate = op == Op::Add ? kUlt : kUgt;
    const Value partialCarry = builder_.createICmp(wrapPredicate, partial, x.limbs[i]);
    carry = builder_.createOr(partialCarry, builder_.createICmp(wrapPredicate, total, partial));
  }
  return result;
}

Value IntegerExpander::createMulHigh(Value x, Value y, bool isSigned) {
  if (builder_.getType(x) != Type::B64)
    return builder_.createBinaryOp(isSigned ? Op::MulHighS : Op::MulHighU, x, y);
  const auto zeroExtend = [&](Value dword) { return builder_.createExtendTo64(dword, false); };
  const Value x0 = zeroExtend(builder_.extractLow(x)), x1 = builder_.createLShr(x, 32),
              y0 = zeroExtend(builder_.extractLow(y)), y1 = builder_.createLShr(y, 32);
  const Value lowest =
      zeroExtend(builder_.createBinaryOp(Op::MulHighU, builder_.extractLow(x0), builder_.extractLow(y0)));
  const Value middle = builder_.createAdd(builder_.createMul(x1, y0), lowest);
  const Value middleLow = zeroExtend(builder_.extractLow(middle));
  const Value otherMiddle = builder_.createAdd(builder_.createMul(x0, y1), middleLow);
  const Value middleHigh = builder_.createLShr(middle, 32);
  const Value carries = builder_.createAdd(middleHigh, builder_.createLShr(otherMiddle, 32));
  Value high = builder_.createAdd(builder_.createMul(x1, y1), carries);
  if (isSigned) high = builder_.createSub(high, builder_.createAnd(builder_.createAShr(x, 63), y));
  if (isSigned) high = builder_.createSub(high, builder_.createAnd(builder_.createAShr(y, 63), x));
  return high;
}

WideInteger IntegerExpander::createMul(const WideInteger& x, const WideInteger& y, InstFlags flags) {
  const unsigned limbCount = x.limbs.size();
  if (limbCount == 1) {
    const bool isShift =
        builder_.getFunction().isConst(y.getLowLimb()) && std::has_single_bit(builder_[y.getLowLimb()].imm);
    return {{builder_.createBinaryOp(x.bitWidth <= 24 && !isShift ? Op::MulU24 : Op::Mul, x.getLowLimb(),
                                     y.getLowLimb(), flags)},
            x.bitWidth};
  }
  WideInteger total = getConstant(x.bitWidth, 0);
  for (unsigned i = 0; i < limbCount; ++i) {
    WideInteger lows = getConstant(x.bitWidth, 0);
    WideInteger highs = lows;
    for (unsigned j = 0; i + j < limbCount; ++j) {
      lows.limbs[i + j] = builder_.createMul(x.limbs[i], y.limbs[j]);
      if (i + j + 1 < limbCount) highs.limbs[i + j + 1] = createMulHigh(x.limbs[i], y.limbs[j], false);
    }
    total = createBinaryOp(Op::Add, createBinaryOp(Op::Add, total, lows), highs);
  }
  return total;
}

WideInteger IntegerExpander::createShift(Op op, const WideInteger& x, Value amount, InstFlags flags) {
  WideInteger result = op == Op::Shl ? x : extendInReg(x, op == Op::AShr);
  auto& limbs = result.limbs;
  const unsigned limbCount = limbs.size();
  if (limbCount == 1) return {{builder_.createBinaryOp(op, result.getLowLimb(), amount, flags)}, x.bitWidth};

  // Described for a right shift: shift by whole limbs, one bit of `amount` at a time, and then within the limbs.
  const Value fill = op == Op::AShr ? builder_.createAShr(limbs.back(), 63) : builder_.getInt64(0);
  if (op == Op::Shl) std::ranges::reverse(limbs);
  for (unsigned step = 1; step < limbCount; step *= 2) {
    const Value shiftsByStep = builder_.createICmp(kNe, builder_.createAnd(amount, uint64_t{64} * step), 0);
    for (unsigned i = 0; i < limbCount; ++i)
      limbs[i] = builder_.createSelect(shiftsByStep, i + step < limbCount ? limbs[i + step] : fill, limbs[i]);
  }
  const Op shiftOp = op == Op::Shl ? Op::Shl : Op::LShr;
  const Op reverseOp = op == Op::Shl ? Op::LShr : Op::Shl;
  for (unsigned i = 0; i + 1 < limbCount; ++i) {
    const Value byOne = builder_.createBinaryOp(reverseOp, limbs[i + 1], builder_.getInt32(1));
    const Value incoming = builder_.createBinaryOp(reverseOp, byOne, builder_.createNot(amount));
    limbs[i] = builder_.createOr(builder_.createBinaryOp(shiftOp, limbs[i], amount), incoming);
  }
  limbs.back() = builder_.createBinaryOp(op, limbs.back(), amount);
  if (op == Op::Shl) std::ranges::reverse(limbs);
  return result;
}

Value IntegerExpander::createICmp(Comparison predicate, const WideInteger& x, const WideInteger& y) {
  const WideInteger left = extendInReg(x, predicate.isSigned);
  const WideInteger right = extendInReg(y, predicate.isSigned);
  const unsigned last = x.limbs.size() - 1;
  Value result = builder_.createICmp({predicate.outcomes, predicate.isSigned && last == 0}, left.getLowLimb(),
                                     right.getLowLimb());
  for (unsigned i = 1; i <= last; ++i) {
    const Value limbResult =
        builder_.createICmp({predicate.outcomes, predicate.isSigned && i == last}, left.limbs[i], right.limbs[i]);
    if (predicate.isEquality())
      result =
          builder_.createBinaryOp(predicate.outcomes == outcome::kEqual ? Op::And : Op::Or, result, limbResult);
    else
      result = builder_.createSelect(builder_.createICmp(kEq, left.limbs[i], right.limbs[i]), result, limbResult);
  }
  return result;
}

WideInteger IntegerExpander::createSelect(Value condition, const WideInteger& x, const WideInteger& y) {
  WideInteger result = x;
  for (unsigned i = 0; i < x.limbs.size(); ++i)
    result.limbs[i] = builder_.createSelect(condition, x.limbs[i], y.limbs[i]);
  return result;
}

OverflowResult IntegerExpander::createOverflowOp(Op op, const WideInteger& x, const WideInteger& y, bool isSigned) {
  if (op == Op::Mul) {
    const WideInteger left = extendOrTruncate(x, 2 * x.bitWidth, isSigned);
    const WideInteger product = createBinaryOp(op, left, extendOrTruncate(y, 2 * x.bitWidth, isSigned));
    const WideInteger result = extendOrTruncate(product, x.bitWidth, isSigned);
    return {result, createICmp(kNe, extendOrTruncate(result, product.bitWidth, isSigned), product)};
  }
  const WideInteger result = createBinaryOp(op, x, y);
  const Value wrapped = createICmp({op == Op::Add ? outcome::kLess : outcome::kGreater, isSigned}, result, x);
  return {result, isSigned ? builder_.createXor(wrapped, createIsNegative(y)) : wrapped};
}

WideInteger IntegerExpander::createSaturatingOp(Op op, const WideInteger& x, const WideInteger& y, bool isSigned) {
  using enum isa::Op;
  static constexpr isa::Op kClamping[2][2][2] = {{{v_add_nc_u16, v_add_nc_i16}, {v_sub_nc_u16, v_sub_nc_i16}},
                                                 {{v_add_nc_u32, v_add_nc_i32}, {v_sub_nc_u32, v_sub_nc_i32}}};
  const isa::Op clamping = kClamping[x.bitWidth == 32][op == Op::Sub][isSigned];
  if (op != Op::Shl && (x.bitWidth == 16 || x.bitWidth == 32) && isa::isAvailable(clamping, builder_.getTarget()) &&
      (builder_[x.getLowLimb()].isDivergent() || builder_[y.getLowLimb()].isDivergent() || isSigned))
    return {{builder_.createTargetInst({clamping, isa::Form::E64, TargetInstInfo::kClamp}, getLimbType(x.bitWidth),
                                       {x.getLowLimb(), y.getLowLimb()})},
            x.bitWidth};
  if (op != Op::Shl && isSigned && x.bitWidth < 32) {
    const Value exact =
        builder_.createBinaryOp(op, extendInReg(x, true).getLowLimb(), extendInReg(y, true).getLowLimb());
    const Value maxValue = builder_.getInt32(makeLowMask(x.bitWidth - 1));
    return {{builder_.createBinaryOp(
                Op::SMin, builder_.createBinaryOp(Op::SMax, exact, builder_.createNot(maxValue)), maxValue)},
            x.bitWidth};
  }
  if (op == Op::Sub && !isSigned) return createBinaryOp(op, createBinaryOp(Op::UMax, x, y), y);
  if (op == Op::Add && !isSigned)
    return createBinaryOp(op, createBinaryOp(Op::UMin, x, createBinaryOp(Op::Xor, y, getConstant(x.bitWidth, -1))),
                          y);
  OverflowResult exact;
  if (op == Op::Shl) {
    exact.result = createBinaryOp(op, x, y);
    exact.overflow = createICmp(kNe, createBinaryOp(isSigned ? Op::AShr : Op::LShr, exact.result, y), x);
  } else {
    exact = createOverflowOp(op, x, y, true);
  }
  if (!isSigned) return createSelect(exact.overflow, getConstant(x.bitWidth, -1), exact.result);
  const WideInteger sign = createShift(Op::AShr, x, builder_.getInt32(x.bitWidth - 1));
  return createSelect(exact.overflow,
                      createBinaryOp(Op::Xor, sign, getConstant(llvm::APInt::getSignedMaxValue(x.bitWidth))),
                      exact.result);
}

}  // namespace riptide::lower
