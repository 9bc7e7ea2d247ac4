// Floating-point combines: multiply-add contraction, clamps and conversions.
#include "gcn/combine/combiner.h"
#include "gcn/isel/alu_table.h"

namespace riptide::gcn {

using enum isa::Op;
namespace flag = ir::flag;

/// Returns true if v_mad_f32 equals a separate multiply and add, so that no `contract` flag is required. This holds
/// when f32 denormals are flushed.
static bool hasExactMad(const ir::Function& function, const Target& target, ir::Type type) {
  return type == ir::Type::B32 && !function.attributes.preservesDenormals32 &&
         target.hasFeature(Feature::MadMacF32);
}

bool Combiner::canContract(Value add) const {
  return hasExactMad(function_, target_, function_[add].type) ||
         ((function_[add].flags & flag::kContract) &&
          (function_[add].type != Type::B32 || target_.hasFeature(Feature::FastFmaF32)));
}

void Combiner::countContractibleUses(const ir::Block& block) {
  for (Value value : block.insts) {
    if (!function_.hasOpcode(value, Op::FAdd) || !canContract(value)) continue;
    for (Value term : function_.getOperands(value))
      if (++valueInfo_[term].contractibleUseCount == useCounts_[term] && function_.hasOpcode(term, Op::FNeg))
        ++valueInfo_[getOperand(term, 0)].contractibleUseCount;
  }
}

/// Contracts the current FAdd with an FMul operand. An FMul whose uses are all contractible is fused into each use.
bool Combiner::contractMultiplyAdd() {
  // Each fused use repeats the multiply and extends the live ranges of both factors.
  constexpr unsigned kMaxFusedUseCount = 8;
  if (!canContract(current_)) return false;
  const Type type = function_[current_].type;
  const auto tryFuse = [&](Value x, Value y, bool mayBeShared) {
    const auto isFoldable = [&](Value inner, Op op) {
      return isLocalOp(inner, op) && function_[inner].type == type &&
             (useCounts_[inner] == 1 ||
              (mayBeShared &&
               useCounts_[inner] <= std::min<unsigned>(valueInfo_[inner].contractibleUseCount, kMaxFusedUseCount)));
    };
    const bool negated = isFoldable(x, Op::FNeg);
    const Value product = negated ? getOperand(x, 0) : x;
    if (!isFoldable(product, Op::FMul)) return false;
    const bool canUseFma = (function_[current_].flags & function_[product].flags & flag::kContract) &&
                           (type != Type::B32 || target_.hasFeature(Feature::FastFmaF32));
    if (!canUseFma && !hasExactMad(function_, target_, type)) return false;
    const Op op = canUseFma ? Op::Fma : Op::FMad;
    const Value factor = getOperand(product, 0), other = getOperand(product, 1);
    --valueInfo_[x].contractibleUseCount;
    if (!negated) return rewriteTo(op, {factor, other, y});
    if (function_.isConst(other) && type == Type::B32)
      return rewriteTo(op, {factor, builder_.getInt32(getImmediate(other) ^ 1U << 31), y});
    if (useCounts_[x] != 1) {
      const TargetInstInfo negatedOp{getAluOpcodes(op, type).vector, isa::Form::E64, TargetInstInfo::kSourceMods,
                                     isa::mod::kNeg};
      return rewriteTo(negatedOp, {factor, other, y});
    }
    // Reuse the FNeg: negate one factor instead of the product.
    ++useCounts_[factor];
    function_.getOperands(x)[0] = factor;
    rewriteTo(op, {x, other, y});
    --valueInfo_[product].contractibleUseCount;
    releaseUse(product);
    return true;
  };
  return matchCommutative(current_, [&](Value x, Value y) { return tryFuse(x, y, false); }) ||
         matchCommutative(current_, [&](Value x, Value y) { return tryFuse(x, y, true); });
}

bool Combiner::contractPackedMultiplyAdd() {
  const isa::Op add = TargetInstInfo::fromImmediate(getImmediate(current_)).op;
  if (!(function_[current_].flags & flag::kContract) || (add != v_pk_add_f16 && add != v_pk_add_f32)) return false;
  const uint64_t product = TargetInstInfo{add == v_pk_add_f16 ? v_pk_mul_f16 : v_pk_mul_f32}.toImmediate();
  const auto tryFuse = [&](Value x, Value y) {
    return canFold(x, Op::TargetInst) && getImmediate(x) == product && (function_[x].flags & flag::kContract) &&
           rewriteTo({add == v_pk_add_f16 ? v_pk_fma_f16 : v_pk_fma_f32}, {getOperand(x, 0), getOperand(x, 1), y});
  };
  return tryFuse(getOperand(0), getOperand(1)) || tryFuse(getOperand(1), getOperand(0));
}

bool Combiner::foldClampModifier() {
  const Value inner = getOperand(0);
  const Op op = function_[inner].op;
  if (!canFold(inner, op) || function_[inner].type != Type::B32) return false;
  TargetInstInfo clamped = TargetInstInfo::fromImmediate(getImmediate(inner));
  if (isOneOf<Op::FAdd, Op::FMul, Op::Fma, Op::FMad, Op::Rcp, Op::Rsq, Op::Sqrt, Op::Exp2, Op::Log2, Op::Sin,
              Op::Cos>(op))
    clamped = {getAluOpcodes(op, Type::B32).vector};
  else if (op != Op::TargetInst || (clamped.op != v_fma_f32 && clamped.op != v_mad_f32))
    return false;
  clamped.options |= TargetInstInfo::kClamp;
  return rewriteTo(clamped, ir::Values(function_.getOperands(inner).begin(), function_.getOperands(inner).end()));
}

/// Combines `min(max(x, low), high)` into v_med3_f32, which gives the same result for a quiet NaN.
bool Combiner::combineFloatClamp() {
  const Value inner = getOperand(0);
  if (!function_.hasOpcode(current_, Op::FMin) || !canFold(inner, Op::FMax) || !function_.isConst(getOperand(1)) ||
      !function_.isConst(getOperand(inner, 1)))
    return false;
  const auto getFloatValue = [&](Value constant) { return std::bit_cast<float>(uint32_t(getImmediate(constant))); };
  return getFloatValue(getOperand(inner, 1)) <= getFloatValue(getOperand(1)) &&
         rewriteTo({v_med3_f32}, {getOperand(inner, 0), getOperand(inner, 1), getOperand(1)});
}

bool Combiner::combineByteToFloat() {
  static constexpr isa::Op kOps[] = {v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3};
  if (!builder_.fitsUnsigned(getOperand(0), 8)) return false;
  const ir::ByteSource source = builder_.traceByte(getOperand(0), 0);
  return source.value && rewriteTo({kOps[source.byte]}, {source.value});
}

/// Folds f16-to-f32 extensions into a mixed-precision multiply-add. An FAdd uses the factor 1, and an FMul the
/// addend -0.
bool Combiner::combineMixedPrecision() {
  const Op op = function_[current_].op;
  const bool isMultiplyAdd = op == Op::Fma || op == Op::FMad;
  if (!hasHalfExtension_ || function_[current_].type != Type::B32 || op == Op::TargetInst ||
      std::ranges::none_of(function_.getOperands(current_), [&](Value x) {
        return isMultiplyAdd ? function_.hasOpcode(x, Op::F16ToF32) : canFold(x, Op::F16ToF32);
      }))
    return false;
  // Leave an FMul that a later FAdd can still contract.
  if (op == Op::FMul && valueInfo_[current_].contractibleUseCount != 0) return false;
  const bool isUnfused = op == Op::FMad || (!isMultiplyAdd && hasExactMad(function_, target_, Type::B32));
  // v_mad_mix_f32 flushes f16 denormals in every mode.
  if (isUnfused && function_.attributes.preservesDenormals16And64) return false;
  TargetInstInfo targetOp{isUnfused ? v_mad_mix_f32 : v_fma_mix_f32, isa::Form::E64, TargetInstInfo::kSourceMods};
  if (!isa::isAvailable(targetOp.op, target_)) return false;
  Value sources[] = {getOperand(0), op == Op::FAdd ? builder_.getFloat32(1) : getOperand(1),
                     isMultiplyAdd    ? getOperand(2)
                     : op == Op::FAdd ? getOperand(1)
                                      : builder_.getFloat32(-0.0F)};
  for (unsigned i = 0; i < 3; ++i) {
    if (!function_.hasOpcode(sources[i], Op::F16ToF32)) continue;
    sources[i] = getOperand(sources[i], 0);
    targetOp.payload |= isa::mod::kOpSelHi << 8 * i;
  }
  return rewriteTo(targetOp, sources);
}

}  // namespace riptide::gcn
