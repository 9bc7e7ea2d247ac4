// Imports LLVM's target-independent floating-point intrinsics.
#include <cmath>

#include "frontend/import/body/body_importer.h"

namespace riptide::import {
namespace {

using lower::Base;
using lower::FloatExpander;

/// Computes `x` to the integer power `exponent` by repeated squaring.
Value expandPowi(ir::Builder& builder, FloatExpander& floatOps, Value x, Value exponent) {
  const Value magnitude = builder.createBinaryOp(Op::SMax, exponent, builder.createNeg(exponent));
  Value product;
  if (builder.getFunction().isConst(exponent)) {
    for (auto remainingBits = uint32_t(std::abs(int64_t{int32_t(builder[exponent].imm)})); remainingBits != 0;
         remainingBits >>= 1) {
      if (remainingBits & 1) product = product ? floatOps.createMul(product, x) : x;
      x = floatOps.createMul(x, x);
    }
    if (!product) return floatOps.getValue(1.0);
  } else {
    product = builder.createLoop({floatOps.getValue(1.0), x, magnitude}, [&](Values& state) {
      const Value isOdd = builder.createICmp(ir::kNe, builder.createAnd(state[2], 1), 0);
      state = {floatOps.createSelect(isOdd, floatOps.createMul(state[0], state[1]), state[0]),
               floatOps.createMul(state[1], state[1]), builder.createLShr(state[2], 1)};
      return builder.createICmp(ir::kNe, state[2], 0);
    })[0];
  }
  const Value isNegative = builder.createICmp(ir::kSlt, exponent, 0);
  return floatOps.createSelect(isNegative, floatOps.createDiv(floatOps.getValue(1.0), product, {}), product);
}

}  // namespace

bool BodyImporter::tryImportFloatIntrinsic(const source::Operation& call, id::Id intrinsicId, Values& out) {
  if (call.getArgumentCount() == 0 || !call.getOperand(0)->type->getScalarType()->isFloatingPoint()) return false;
  const TypeLayout layout = getTypeLayout(call.getOperand(0)->type);
  FloatExpander floats(builder_, layout.getFloatType());
  const auto getArgument = [&](unsigned index) { return getParts(call.getOperand(index)); };
  const auto mapElements = [&](llvm::function_ref<Value(FloatExpander&, ValueParts)> function) {
    mapFloatElements(call, out, function);
    return true;
  };
  // Used when the result type differs from the type of the first argument.
  const auto forEachElement = [&](llvm::function_ref<void(Value, unsigned)> function) {
    const ValueParts parts = getArgument(0);
    for (unsigned i = 0; i < layout.elementCount; ++i) function(getFloatElement(parts, layout, i), i);
    return true;
  };
  const auto getResultBits = [&] { return getTypeLayout(call.type).elementBits; };
  const auto importRounding = [&](Op op) {
    return mapElements(
        [&](FloatExpander& floatOps, ValueParts x) { return floatOps.createRoundToIntegral(op, x[0]); });
  };
  const auto importExp = [&](Base base) {
    return mapElements([&](FloatExpander& floatOps, ValueParts x) {
      return floatOps.createExp(x[0], base, getFastMathFlags(call));
    });
  };
  const auto importLog = [&](Base base) {
    return mapElements([&](FloatExpander& floatOps, ValueParts x) {
      return floatOps.createLog(x[0], base, getFastMathFlags(call));
    });
  };
  const auto importBinary = [&](Op op) {
    importFloatArithmetic(op, call, {getArgument(0), getArgument(1)}, out);
    return true;
  };
  const auto importFma = [&] {
    importFloatArithmetic(Op::Fma, call, {getArgument(0), getArgument(1), getArgument(2)}, out);
    return true;
  };
  const auto importMinMax = [&](Op op, Value (FloatExpander::*expandWithNans)(Op, Value, Value)) {
    return call.hasFastMathFlag(source::fast_math::kNoNans)
               ? importBinary(op)
               : mapElements([&](FloatExpander& floatOps, ValueParts x) {
                   return (floatOps.*expandWithNans)(op, x[0], x[1]);
                 });
  };
  switch (intrinsicId) {
    case id::fmuladd:
      // An f32 fma would round these types twice, and correcting that costs more than a separate multiply and add.
      if (layout.kind == TypeLayout::Kind::Bfloat ||
          (layout.elementBits == 16 && !target_.hasFeature(Feature::Insts16Bit))) {
        Values product;
        importFloatArithmetic(Op::FMul, call, {getArgument(0), getArgument(1)}, product);
        importFloatArithmetic(Op::FAdd, call, {product, getArgument(2)}, out);
        return true;
      }
      if (layout.elementBits == 32 && target_.hasFeature(Feature::MadMacF32) && !floats.preservesDenormals())
        return mapElements(
            [&](FloatExpander&, ValueParts x) { return builder_.createInst(Op::FMad, Type::B32, x); });
      if (layout.elementBits == 32 && !target_.hasFeature(Feature::FastFmaF32))
        return mapElements([&](FloatExpander& floatOps, ValueParts x) {
          return floatOps.createAdd(floatOps.createMul(x[0], x[1]), x[2]);
        });
      return importFma();
    case id::fma:
      if (layout.kind == TypeLayout::Kind::Float &&
          (layout.elementBits > 16 || target_.hasFeature(Feature::Insts16Bit)))
        return importFma();
      // Round to odd in f32, to avoid double rounding in the conversion back to 16 bits.
      return mapElements([&](FloatExpander& floatOps, ValueParts x) {
        FloatExpander single(builder_, Type::B32);
        Values wide;
        for (Value operand : x) wide.push_back(single.convertFromType(operand, layout.getFloatType()));
        return floatOps.convertFromType(single.createFmaRoundToOdd(wide[0], wide[1], wide[2]), Type::B32);
      });
    case id::fabs: out.append(emitSignOp(Op::FAbs, getArgument(0), layout, getInstFlags(call))); return true;
    case id::copysign: {
      FloatExpander signs(builder_, layout.elementBits == 16 ? Type::B16 : layout.getPartType());
      llvm::append_range(out, getArgument(0));
      for (unsigned signPart = layout.getPartsPerElement() - 1; signPart < out.size();
           signPart += layout.getPartsPerElement())
        out[signPart] = signs.createCopySign(out[signPart], getArgument(1)[signPart]);
      return true;
    }
    case id::minnum: return importBinary(Op::FMin);
    case id::maxnum: return importBinary(Op::FMax);
    case id::minimumnum: return importMinMax(Op::FMin, &FloatExpander::createMinMaxNum);
    case id::maximumnum: return importMinMax(Op::FMax, &FloatExpander::createMinMaxNum);
    case id::minimum: return importMinMax(Op::FMin, &FloatExpander::createMinimumMaximum);
    case id::maximum: return importMinMax(Op::FMax, &FloatExpander::createMinimumMaximum);
    case id::canonicalize:
      return mapElements([&](FloatExpander& floatOps, ValueParts x) { return floatOps.createCanonicalize(x[0]); });
    case id::floor: return importRounding(Op::Floor);
    case id::ceil: return importRounding(Op::Ceil);
    case id::trunc: return importRounding(Op::Trunc);
    case id::rint:
    case id::nearbyint:
    case id::roundeven: return importRounding(Op::RoundEven);
    case id::round:
      return mapElements([&](FloatExpander& floatOps, ValueParts x) { return floatOps.createRoundHalfAway(x[0]); });
    case id::lround:
    case id::llround:
      return forEachElement([&](Value x, unsigned) {
        appendInteger(floats.convertToInteger(floats.createRoundHalfAway(x), getResultBits(), true), out);
      });
    case id::lrint:
    case id::llrint:
      return forEachElement([&](Value x, unsigned) {
        appendInteger(
            floats.convertToInteger(floats.createRoundToIntegral(Op::RoundEven, x), getResultBits(), true), out);
      });
    case id::fptosi_sat:
    case id::fptoui_sat:
      return forEachElement([&](Value x, unsigned) {
        appendInteger(floats.convertToIntegerSaturating(x, getResultBits(), intrinsicId == id::fptosi_sat), out);
      });
    case id::sqrt:
      return mapElements(
          [&](FloatExpander& floatOps, ValueParts x) { return floatOps.createSqrt(x[0], getFastMathFlags(call)); });
    case id::exp: return importExp(Base::E);
    case id::exp2: return importExp(Base::Two);
    case id::exp10: return importExp(Base::Ten);
    case id::log: return importLog(Base::E);
    case id::log2: return importLog(Base::Two);
    case id::log10: return importLog(Base::Ten);
    case id::pow:
      return mapElements([&](FloatExpander& floatOps, ValueParts x) { return floatOps.createPow(x[0], x[1]); });
    case id::powi: {
      const Value exponent = integerOps_.extendOrTruncate(getInteger(call.getOperand(1)), 32, true).getLowLimb();
      return mapElements(
          [&](FloatExpander& floatOps, ValueParts x) { return expandPowi(builder_, floatOps, x[0], exponent); });
    }
    case id::sincos:
      for (const Op op : {Op::Sin, Op::Cos})
        forEachElement([&](Value x, unsigned) { appendFloat(floats.createSinCos(op, x), layout, out); });
      return true;
    case id::modf:
      forEachElement([&](Value x, unsigned) {
        const Value isInfinite = floats.createFCmp(ir::kOeq, floats.createAbs(x), HUGE_VAL);
        const Value fraction =
            floats.createSelect(isInfinite, 0.0, floats.createSub(x, floats.createRoundToIntegral(Op::Trunc, x)));
        appendFloat(floats.createCopySign(fraction, x), layout, out);
      });
      return forEachElement(
          [&](Value x, unsigned) { appendFloat(floats.createRoundToIntegral(Op::Trunc, x), layout, out); });
    case id::convert_to_fp16:
      return forEachElement([&](Value x, unsigned) {
        out.push_back(FloatExpander(builder_, Type::B16).convertFromType(x, layout.getFloatType()));
      });
    case id::fptrunc_round: importDirectedTruncation(call, out); return true;
    case id::sin:
    case id::cos:
      return mapElements([&](FloatExpander& floatOps, ValueParts x) {
        return floatOps.createSinCos(intrinsicId == id::sin ? Op::Sin : Op::Cos, x[0]);
      });
    case id::ldexp:
      return forEachElement([&](Value x, unsigned i) {
        WideInteger exponent = getIntegerElement(getArgument(1), getTypeLayout(call.getOperand(1)->type), i);
        if (exponent.bitWidth > 32)
          exponent =
              integerOps_.createBinaryOp(Op::SMin, exponent, integerOps_.getConstant(exponent.bitWidth, INT32_MAX));
        if (exponent.bitWidth > 32)
          exponent =
              integerOps_.createBinaryOp(Op::SMax, exponent, integerOps_.getConstant(exponent.bitWidth, INT32_MIN));
        appendFloat(floats.createLdexp(x, integerOps_.extendOrTruncate(exponent, 32, true).getLowLimb()), layout,
                    out);
      });
    case id::frexp:
      forEachElement([&](Value x, unsigned) { appendFloat(floats.createFrexpMantissa(x), layout, out); });
      return forEachElement([&](Value x, unsigned) {
        appendInteger(integerOps_.extendOrTruncate({{floats.createFrexpExponent(x)}, 32},
                                                   getTypeLayout(call.type->getMemberType(1)).elementBits, true),
                      out);
      });
    case id::is_fpclass:
      return forEachElement(
          [&](Value x, unsigned) { out.push_back(floats.createClassTest(x, getImmediate(call, 1))); });
    default: return false;
  }
}

}  // namespace riptide::import
