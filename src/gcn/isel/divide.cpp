// Emits the Newton-Raphson sequence of a division, and the mode switches around it.
#include "gcn/isel/divide.h"

namespace riptide::gcn::isel {
namespace {

using enum isa::Op;

constexpr int32_t kSingleDenormalField = 1 | 4 << 6 | 1 << 11;  // MODE, two bits from bit 4
constexpr uint8_t kKeepsSingleDenormals = 3;

/// Sets the two bits of MODE.FP_DENORM that govern single precision.
void setSingleDenormalMode(SelectionContext& ctx, OperandRange mode) {
  if (const std::optional<uint8_t> knownMode = ctx.ir.attributes.denormalMode;
      knownMode && isa::isAvailable(s_denorm_mode, ctx.target)) {
    const auto bothModes = int32_t((*knownMode & ~kKeepsSingleDenormals) | ctx.getConstantValue(mode));
    ctx.emitInst({.op = s_denorm_mode, .flags = kBoundaryFlags, .fields = {bothModes}}, {}, {});
    return;
  }
  const OperandRange bits = ctx.ensureSgprs(mode);
  ctx.emitInst({.op = s_setreg_b32, .flags = kBoundaryFlags, .fields = {kSingleDenormalField}}, {}, {bits});
}

}  // namespace

OperandRange selectDivide(SelectionContext& ctx, Value value) {
  const bool isDouble = ctx.ir[value].type == ir::Type::B64;
  // v_div_scale identifies its operands by value, and accepts at most one scalar operand.
  const OperandRange numerator = ctx.ensureVgprs(ctx.getOperandRange(value, 0));
  const OperandRange denominator = ctx.ensureVgprs(ctx.getOperandRange(value, 1));
  const auto emitDivScale = [&](OperandRange input, OperandRange scaledMask) {
    const OperandRange result = ctx.createVirtualRegister(Bank::Vgpr, ctx.getValueDwordCount(value));
    ctx.emitValuInst({.op = isDouble ? v_div_scale_f64 : v_div_scale_f32, .form = isa::Form::E64},
                     {result, scaledMask}, std::array{input, denominator, numerator});
    return result;
  };
  const auto emitFma = [&](OperandRange x, OperandRange y, OperandRange z) {
    return ctx.emitValu(isDouble ? v_fma_f64 : v_fma_f32, {x, y, z});
  };
  const OperandRange one = isDouble ? ctx.makeConstant(std::bit_cast<uint64_t>(1.0), 2)
                                    : ctx.makeConstant(std::bit_cast<uint32_t>(1.0F));

  const OperandRange divisor = emitDivScale(denominator, ctx.createDeadMask());
  const OperandRange negated = divisor.withModifiers(isa::mod::kNeg);
  OperandRange reciprocal = ctx.emitValu(isDouble ? v_rcp_f64 : v_rcp_f32, {divisor});
  OperandRange wasScaled = ctx.createLaneMaskRegister();
  const OperandRange dividend = emitDivScale(numerator, wasScaled);
  // The Newton-Raphson steps need denormal inputs and results, regardless of the function's denormal mode.
  const std::optional<uint8_t> knownMode = ctx.ir.attributes.denormalMode;
  OperandRange savedMode;
  if (!isDouble && !knownMode) {
    savedMode = ctx.createVirtualRegister(Bank::Sgpr);
    ctx.emitInst({.op = s_getreg_b32, .flags = kBoundaryFlags, .fields = {kSingleDenormalField}}, {savedMode}, {});
  } else if (!isDouble && (*knownMode & kKeepsSingleDenormals) != kKeepsSingleDenormals) {
    savedMode = ctx.makeConstant(*knownMode & kKeepsSingleDenormals);
  }
  if (savedMode) setSingleDenormalMode(ctx, ctx.makeConstant(kKeepsSingleDenormals));
  for (unsigned step = 0; step < ctx.getValueDwordCount(value); ++step)
    reciprocal = emitFma(emitFma(negated, reciprocal, one), reciprocal, reciprocal);
  OperandRange quotient = ctx.emitValu(isDouble ? v_mul_f64 : v_mul_f32, {dividend, reciprocal});
  if (!isDouble) quotient = emitFma(emitFma(negated, quotient, dividend), reciprocal, quotient);
  const OperandRange residual = emitFma(negated, quotient, dividend);
  if (savedMode) setSingleDenormalMode(ctx, savedMode);

  if (isDouble && !ctx.target.isAtLeast(Generation::Gfx7)) {
    // The v_div_scale flag is incorrect on gfx6. Recompute it: it is set if exactly one operand was scaled.
    wasScaled = ctx.emitSalu(s_xor_b64, {ctx.emitValu(v_cmp_eq_u32, {numerator[1], dividend[1]}),
                                         ctx.emitValu(v_cmp_eq_u32, {denominator[1], divisor[1]})});
  }
  const OperandRange result = ctx.createVirtualRegister(Bank::Vgpr, ctx.getValueDwordCount(value));
  const OperandRange sources[] = {residual, reciprocal, quotient, {}, wasScaled.withFlags(Operand::kPrecolored)};
  const Inst& fmas = ctx.emitInst({.op = isDouble ? v_div_fmas_f64 : v_div_fmas_f32, .form = isa::Form::E64},
                                  {&result, 1}, sources);
  ctx.mir.getOperands(fmas).last(wasScaled.dwordCount)[0].code = reg::kVcc;
  return ctx.emitValu(isDouble ? v_div_fixup_f64 : v_div_fixup_f32, {result, denominator, numerator});
}

}  // namespace riptide::gcn::isel
