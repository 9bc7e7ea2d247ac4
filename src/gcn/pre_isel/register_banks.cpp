// Register bank selection. A value is assigned to the VALU if it is divergent, if the SALU lacks the operation, or
// if an operand is in a VGPR, because a copy to an SGPR would cost a v_readfirstlane_b32 and a stall.
//
// A Bool is always a lane mask. An SALU Bool has all bits equal; a VALU Bool is valid only for the active lanes.
#include "gcn/isel/alu_table.h"
#include "gcn/pre_isel/passes.h"

namespace riptide::gcn {
namespace {

using namespace ir;

/// Bounds compile time in loop nests. At the limit all phis are assigned to the VALU, which costs VGPRs.
constexpr unsigned kMaxIterationCount = 8;

bool hasScalarInst(const Function& function, Value value, const Target& target) {
  const Inst& inst = function[value];
  switch (inst.op) {
    case Op::Argument:
    case Op::Symbol:
    case Op::Aperture:
    case Op::Phi:
    case Op::Concat:
    case Op::Extract:
    case Op::Result:
    case Op::Opaque:
    case Op::WriteRegister:
    case Op::Add:
    case Op::Sub:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Select:
    case Op::FNeg:
    case Op::FAbs:
    case Op::SideEffectTargetInst: return true;
    case Op::Permute: {
      // An arbitrary byte permute is one VALU instruction, but up to ten SALU instructions.
      constexpr uint16_t kZeroHalf = kZeroByte << 8 | kZeroByte;
      const auto selectsAlignedHalf = [](uint16_t half) {
        return half == kZeroHalf || (half % 2 == 0 && half >> 8 == uint8_t(half) + 1);
      };
      return (selectsAlignedHalf(uint16_t(inst.imm)) && selectsAlignedHalf(uint16_t(inst.imm >> 16))) ||
             !isa::isAvailable(isa::Op::v_perm_b32, target);
    }
    case Op::Mul: return inst.type == Type::B32 || isa::isAvailable(isa::Op::s_mul_hi_u32, target);
    case Op::ICmp: {
      const auto comparison = Comparison::fromImmediate(inst.imm);
      return !comparison.isEquality() || isa::isAvailable(getCompareOpcodes(comparison, false).scalar, target);
    }
    case Op::Load: return function.getMemoryOperand(value).allowsScalarLoad;
    default: return isScalarType(inst.type) && isa::isAvailable(getAluOpcodes(inst.op, inst.type).scalar, target);
  }
}

bool needsVectorUnit(const Function& function, Value value, const Target& target) {
  const Inst& inst = function[value];
  if (inst.isDivergent()) return true;
  if (hasTrait(inst.op, trait::Uniform) || (inst.flags & flag::kAlwaysUniform)) return false;
  if (inst.op == Op::F32ToU && inst.imm == kStartsDivision && target.isAtLeast(Generation::Gfx9)) return false;
  for (Value operand : function.getOperands(value))
    if (function[operand].isOnVectorUnit()) return true;
  return !hasScalarInst(function, value, target);
}

/// Returns true if `value` is an MFMA result, or a phi or copy-like operation that forwards one.
bool isAccumulator(const Function& function, Value value) {
  const Inst& inst = function[value];
  if (inst.op == Op::ConvergentTargetInst)
    return isa::getOpInfo(TargetInstInfo::fromImmediate(inst.imm).op).hasTrait(isa::trait::kMfma);
  if (inst.op != Op::Phi && inst.op != Op::Extract && inst.op != Op::Concat && inst.op != Op::TemporalCopy)
    return false;
  return std::ranges::any_of(function.getOperands(value),
                             [&](Value operand) { return function[operand].flags & flag::kAccumulator; });
}

}  // namespace

void selectRegisterBanks(Function& function, const Target& target) {
  const bool accumulateInAgprs = target.hasFeature(Feature::Agprs) && !target.hasFeature(Feature::UnifiedVgprs);
  for (Inst& inst : function.insts)
    inst.flags = (inst.flags & ~(flag::kVector | flag::kAccumulator)) | (inst.isDivergent() ? flag::kVector : 0);
  const auto updateBank = [&](Value value, bool forceVector) {
    const InstFlags oldFlags = function[value].flags;
    if (!function[value].isOnVectorUnit() && (forceVector || needsVectorUnit(function, value, target)))
      function[value].flags |= flag::kVector;
    if (accumulateInAgprs && isAccumulator(function, value)) function[value].flags |= flag::kAccumulator;
    return function[value].flags != oldFlags;
  };
  // Only loop phis can require another iteration, and assigning them to the VALU is always correct.
  bool changed = true;
  for (unsigned iteration = 0; changed && iteration <= kMaxIterationCount; ++iteration) {
    for (const Block& block : function.blocks) {
      for (Value phi : block.phis) updateBank(phi, iteration == kMaxIterationCount);
      for (Value value : block.insts) updateBank(value, false);
    }
    changed = false;
    for (const Block& block : function.blocks)
      for (Value phi : block.phis) changed |= updateBank(phi, false);
  }
}

}  // namespace riptide::gcn
