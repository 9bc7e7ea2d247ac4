// Imports wave-wide reductions and shuffles, as a uniform loop over the active lanes.

#include <cmath>

#include "frontend/import/body/body_importer.h"
#include "lower/arithmetic/active_lanes.h"

namespace riptide::import {
namespace {

constexpr std::pair<id::Id, Op> kIntegerReductions[] = {
    {id::amdgcn_wave_reduce_add, Op::Add},  {id::amdgcn_wave_reduce_sub, Op::Sub},
    {id::amdgcn_wave_reduce_and, Op::And},  {id::amdgcn_wave_reduce_or, Op::Or},
    {id::amdgcn_wave_reduce_xor, Op::Xor},  {id::amdgcn_wave_reduce_min, Op::SMin},
    {id::amdgcn_wave_reduce_max, Op::SMax}, {id::amdgcn_wave_reduce_umin, Op::UMin},
    {id::amdgcn_wave_reduce_umax, Op::UMax}};

llvm::APInt getReductionIdentity(Op op, unsigned bits) {
  if (op == Op::SMin) return llvm::APInt::getSignedMaxValue(bits);
  if (op == Op::SMax) return llvm::APInt::getSignedMinValue(bits);
  return op == Op::And || op == Op::UMin ? llvm::APInt::getAllOnes(bits) : llvm::APInt::getZero(bits);
}

}  // namespace

bool BodyImporter::tryImportWaveIntrinsic(const source::Operation& call, Values& out) {
  const id::Id intrinsicId = getIntrinsic(call);
  const auto getArgument = [&](unsigned index) { return getScalar(call.getOperand(index)); };
  const auto emitReduction = [&](Value identity, llvm::function_ref<Value(Value, Value)> combine) {
    out = lower::createActiveLaneLoop(
        builder_, getArgument(0), {identity},
        [&](Values& accumulator, Value laneValue, Value) { accumulator[0] = combine(accumulator[0], laneValue); });
    return true;
  };
  const auto emitFloatReduction = [&](double identity,
                                      llvm::function_ref<Value(lower::FloatExpander&, Value, Value)> combine) {
    if (call.type->kind != TypeKind::Float && call.type->kind != TypeKind::Double &&
        call.type->kind != TypeKind::Half)
      return false;
    lower::FloatExpander floats(builder_, getTypeLayout(call.type).getFloatType());
    return emitReduction(floats.getValue(identity), [&](Value x, Value y) { return combine(floats, x, y); });
  };
  const auto emitBallot = [&](Value condition, const source::Type* type) {
    const WideInteger mask{
        {builder_.createInst(Op::Ballot, ir::getTupleType(target_.getLaneMaskDwordCount()), {condition})},
        target_.waveSize};
    return integerOps_.extendOrTruncate(mask, getTypeLayout(type).elementBits, false);
  };
  const auto emitInverseBallot = [&] {
    return builder_.createInst(
        Op::InverseBallot, Type::Bool,
        {integerOps_.extendOrTruncate(getInteger(call.getOperand(0)), target_.waveSize, false).getLowLimb()});
  };
  switch (intrinsicId) {
    case id::amdgcn_wave_reduce_fadd:
      return emitFloatReduction(-0.0, [](auto& floats, Value x, Value y) { return floats.createAdd(x, y); });
    case id::amdgcn_wave_reduce_fsub:
      return emitFloatReduction(0.0, [](auto& floats, Value x, Value y) { return floats.createSub(x, y); });
    case id::amdgcn_wave_reduce_fmin:
    case id::amdgcn_wave_reduce_fmax:
      return emitFloatReduction(NAN, [&](auto& floats, Value x, Value y) {
        return floats.createMinMaxNum(intrinsicId == id::amdgcn_wave_reduce_fmin ? Op::FMin : Op::FMax, x, y);
      });
    case id::amdgcn_wave_shuffle: {
      const Value source = getPackedTuple(call.getOperand(0));
      const Value sourceLane = builder_.createAnd(getArgument(1), target_.waveSize - 1);
      Values dwords;
      builder_.appendDwords(source, dwords);
      // From gfx10, ds_bpermute cannot cross the 32-lane halves of a wave64.
      if (target_.generation == Generation::Gfx8 || target_.generation == Generation::Gfx9 ||
          target_.waveSize == 32) {
        for (Value& dword : dwords)
          dword = builder_.createInst(
              Op::ConvergentTargetInst, Type::B32, {builder_.createShl(sourceLane, 2), dword},
              ir::TargetInstInfo{isa::Op::ds_bpermute_b32}.toImmediate(), ir::flag::kAlwaysDivergent);
      } else {
        dwords = lower::createActiveLaneLoop(
            builder_, source, dwords, [&](Values& results, Value laneValue, Value lane) {
              for (unsigned i = 0; i < results.size(); ++i)
                results[i] = builder_.createSelect(builder_.createICmp(ir::kEq, sourceLane, lane),
                                                   builder_.createExtract(laneValue, i), results[i]);
            });
      }
      unpackDwords(dwords, getTypeLayout(call.type), out);
      return true;
    }

    // LLVM's structured control-flow intrinsics. Each lane branches on its own mask bit, and reconvergence is
    // implicit.
    case id::amdgcn_if:
    case id::amdgcn_else: {
      const Value isTaken = intrinsicId == id::amdgcn_if ? getArgument(0) : emitInverseBallot();
      out.push_back(isTaken);
      appendInteger(emitBallot(builder_.createNot(isTaken), call.type->getMemberType(1)), out);
      return true;
    }
    case id::amdgcn_if_break:
      appendInteger(
          integerOps_.createBinaryOp(Op::Or, emitBallot(getArgument(0), call.type), getInteger(call.getOperand(1))),
          out);
      return true;
    case id::amdgcn_loop: out.push_back(emitInverseBallot()); return true;
    case id::amdgcn_end_cf: return true;
    default: break;
  }
  const auto* entry =
      llvm::find_if(kIntegerReductions, [&](const auto& candidate) { return candidate.first == intrinsicId; });
  if (entry == std::end(kIntegerReductions) || !call.type->isInteger()) return false;
  const unsigned bits = call.type->bitWidth;
  return bits > 1 && bits <= 64 &&
         emitReduction(integerOps_.getConstant(getReductionIdentity(entry->second, bits)).getLowLimb(),
                       [&](Value x, Value y) {
                         return integerOps_.createBinaryOp(entry->second, {{x}, bits}, {{y}, bits}).getLowLimb();
                       });
}

}  // namespace riptide::import
