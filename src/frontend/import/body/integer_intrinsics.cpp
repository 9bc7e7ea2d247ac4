// Imports LLVM's target-independent integer intrinsics.
#include "frontend/import/body/body_importer.h"

namespace riptide::import {
namespace {

using lower::FloatExpander;
using Integers = llvm::ArrayRef<WideInteger>;

/// Expands a fixed-point multiplication or division in 2n+1 bits, which cannot overflow. Rounds towards negative
/// infinity.
WideInteger expandFixedPointOp(lower::IntegerExpander& integerOps, Integers x, unsigned scale, bool isDivision,
                               bool isSigned, bool isSaturating) {
  const unsigned bits = x[0].bitWidth, wideBits = 2 * bits + 1;
  const WideInteger right = integerOps.extendOrTruncate(x[1], wideBits, isSigned);
  WideInteger result = integerOps.extendOrTruncate(x[0], wideBits, isSigned);
  if (isDivision) {
    const WideInteger scaled = integerOps.createBinaryOp(Op::Shl, result, integerOps.getConstant(wideBits, scale));
    result = integerOps.createDivRem(scaled, right, isSigned, false);
    const WideInteger remainder =
        integerOps.createBinaryOp(Op::Sub, scaled, integerOps.createBinaryOp(Op::Mul, result, right));
    const WideInteger decremented = integerOps.createBinaryOp(Op::Sub, result, integerOps.getConstant(wideBits, 1));
    const WideInteger floor = integerOps.createSelect(
        integerOps.createIsNegative(integerOps.createBinaryOp(Op::Xor, remainder, right)), decremented, result);
    result = integerOps.createSelect(integerOps.createICmp(ir::kEq, remainder, integerOps.getConstant(wideBits, 0)),
                                     result, floor);
  } else {
    result = integerOps.createBinaryOp(Op::AShr, integerOps.createBinaryOp(Op::Mul, result, right),
                                       integerOps.getConstant(wideBits, scale));
  }
  if (isSaturating) {
    const llvm::APInt maxValue = llvm::APInt::getLowBitsSet(wideBits, isSigned ? bits - 1 : bits);
    result = integerOps.createBinaryOp(Op::SMin, result, integerOps.getConstant(maxValue));
    if (isSigned) result = integerOps.createBinaryOp(Op::SMax, result, integerOps.getConstant(~maxValue));
  }
  return integerOps.extendOrTruncate(result, bits, false);
}

WideInteger expandCarrylessMultiply(lower::IntegerExpander& integerOps, const WideInteger& x,
                                    const WideInteger& y) {
  WideInteger product = integerOps.getConstant(x.bitWidth, 0);
  for (unsigned bit = 0; bit < x.bitWidth; ++bit) {
    const WideInteger factor =
        integerOps.createBinaryOp(Op::And, y, integerOps.getConstant(llvm::APInt::getOneBitSet(x.bitWidth, bit)));
    const WideInteger term = integerOps.createBinaryOp(
        Op::Xor, product, integerOps.createBinaryOp(Op::Shl, x, integerOps.getConstant(x.bitWidth, bit)));
    product = integerOps.createSelect(integerOps.createICmp(ir::kEq, factor, integerOps.getConstant(x.bitWidth, 0)),
                                      product, term);
  }
  return product;
}

}  // namespace

bool BodyImporter::tryImportIntegerIntrinsic(const source::Operation& call, Values& out) {
  const auto mapElements = [&](llvm::function_ref<WideInteger(Integers)> function) {
    mapIntegerElements(call, out, function);
    return true;
  };
  const auto importBinary = [&](Op op) {
    importIntegerBinaryOp(op, call, out);
    return true;
  };
  const auto resizeBitCount = [&](const WideInteger& x, Value result) {
    return integerOps_.extendOrTruncate({{result}, 32}, x.bitWidth, false);
  };
  const auto importCountZeros = [&](bool leading) {
    return mapElements([&](Integers x) {
      return resizeBitCount(x[0], integerOps_.createCountZeros(x[0], leading, getImmediate(call, 1) == 0));
    });
  };
  const auto importSaturating = [&](Op op, bool isSigned) {
    return mapElements([&](Integers x) { return integerOps_.createSaturatingOp(op, x[0], x[1], isSigned); });
  };
  const auto importWithOverflow = [&](Op op, bool isSigned) {
    Values overflows;
    mapElements([&](Integers x) {
      const lower::OverflowResult checkedResult = integerOps_.createOverflowOp(op, x[0], x[1], isSigned);
      overflows.push_back(checkedResult.overflow);
      return checkedResult.result;
    });
    out.append(overflows);
    return true;
  };
  const auto importThreeWayCompare = [&](bool isSigned) {
    return mapElements([&](Integers x) {
      const Value greaterOrZero =
          builder_.createSelect(integerOps_.createICmp({ir::outcome::kGreater, isSigned}, x[0], x[1]),
                                builder_.getInt32(1), builder_.getInt32(0));
      const Value order = builder_.createSelect(integerOps_.createICmp({ir::outcome::kLess, isSigned}, x[0], x[1]),
                                                builder_.getInt32(~0U), greaterOrZero);
      return integerOps_.extendOrTruncate({{order}, 32}, getTypeLayout(call.type).elementBits, true);
    });
  };
  // A disabled element is poison, and no divisor makes the expansion trap or loop, so the mask is not needed.
  const auto importMaskedDivision = [&](bool isSigned, bool isRemainder) {
    return mapElements([&](Integers x) { return integerOps_.createDivRem(x[0], x[1], isSigned, isRemainder); });
  };
  const auto importFixedPoint = [&](bool isDivision, bool isSigned, bool isSaturating) {
    return mapElements([&](Integers x) {
      return expandFixedPointOp(integerOps_, x, getImmediate(call, 2), isDivision, isSigned, isSaturating);
    });
  };
  switch (getIntrinsic(call)) {
    case id::smin: return importBinary(Op::SMin);
    case id::smax: return importBinary(Op::SMax);
    case id::umin: return importBinary(Op::UMin);
    case id::umax: return importBinary(Op::UMax);
    case id::abs: return mapElements([&](Integers x) { return integerOps_.createAbs(x[0]); });
    case id::ctpop:
      return mapElements([&](Integers x) { return resizeBitCount(x[0], integerOps_.createPopCount(x[0])); });
    case id::ctlz: return importCountZeros(true);
    case id::cttz: return importCountZeros(false);
    case id::bswap: return mapElements([&](Integers x) { return integerOps_.createByteSwap(x[0]); });
    case id::bitreverse: return mapElements([&](Integers x) { return integerOps_.createBitReverse(x[0]); });
    case id::fshl:
      return mapElements([&](Integers x) { return integerOps_.createFunnelShift(x[0], x[1], x[2], true); });
    case id::fshr:
      return mapElements([&](Integers x) { return integerOps_.createFunnelShift(x[0], x[1], x[2], false); });
    case id::uadd_sat: return importSaturating(Op::Add, false);
    case id::sadd_sat: return importSaturating(Op::Add, true);
    case id::usub_sat: return importSaturating(Op::Sub, false);
    case id::ssub_sat: return importSaturating(Op::Sub, true);
    case id::ushl_sat: return importSaturating(Op::Shl, false);
    case id::sshl_sat: return importSaturating(Op::Shl, true);
    case id::uadd_with_overflow: return importWithOverflow(Op::Add, false);
    case id::sadd_with_overflow: return importWithOverflow(Op::Add, true);
    case id::usub_with_overflow: return importWithOverflow(Op::Sub, false);
    case id::ssub_with_overflow: return importWithOverflow(Op::Sub, true);
    case id::umul_with_overflow: return importWithOverflow(Op::Mul, false);
    case id::smul_with_overflow: return importWithOverflow(Op::Mul, true);
    case id::ucmp: return importThreeWayCompare(false);
    case id::scmp: return importThreeWayCompare(true);
    case id::ptrmask: {
      const TypeLayout layout = getTypeLayout(call.type);
      const TypeLayout maskLayout = getTypeLayout(call.getOperand(1)->type);
      const WideInteger preservedBits =
          integerOps_.getConstant(llvm::APInt::getBitsSetFrom(layout.elementBits, maskLayout.elementBits));
      for (unsigned i = 0; i < layout.elementCount; ++i) {
        const WideInteger mask = integerOps_.extendOrTruncate(
            getIntegerElement(getParts(call.getOperand(1)), maskLayout, i), layout.elementBits, false);
        appendInteger(
            integerOps_.createBinaryOp(Op::And, getIntegerElement(getParts(call.getOperand(0)), layout, i),
                                       integerOps_.createBinaryOp(Op::Or, mask, preservedBits)),
            out);
      }
      return true;
    }
    case id::umul_fix: return importFixedPoint(false, false, false);
    case id::umul_fix_sat: return importFixedPoint(false, false, true);
    case id::smul_fix: return importFixedPoint(false, true, false);
    case id::smul_fix_sat: return importFixedPoint(false, true, true);
    case id::udiv_fix: return importFixedPoint(true, false, false);
    case id::udiv_fix_sat: return importFixedPoint(true, false, true);
    case id::sdiv_fix: return importFixedPoint(true, true, false);
    case id::sdiv_fix_sat: return importFixedPoint(true, true, true);
    case id::pext: return mapElements([&](Integers x) { return integerOps_.createBitExtract(x[0], x[1]); });
    case id::pdep: return mapElements([&](Integers x) { return integerOps_.createBitDeposit(x[0], x[1]); });
    case id::masked_udiv: return importMaskedDivision(false, false);
    case id::masked_sdiv: return importMaskedDivision(true, false);
    case id::masked_urem: return importMaskedDivision(false, true);
    case id::masked_srem: return importMaskedDivision(true, true);
    case id::clmul:
      return mapElements([&](Integers x) { return expandCarrylessMultiply(integerOps_, x[0], x[1]); });
    case id::convert_from_fp16: {
      const TypeLayout layout = getTypeLayout(call.type);
      appendFloat(
          FloatExpander(builder_, layout.getFloatType()).convertFromType(getScalar(call.getOperand(0)), Type::B16),
          layout, out);
      return true;
    }
    default: return false;
  }
}

}  // namespace riptide::import
