// Forms VOPD pairs. For each candidate, the pass searches a window of preceding ALU instructions for a candidate
// without a register-port conflict, then sinks the earlier instruction or hoists the later one.
#include <algorithm>
#include <bit>

#include "gcn/post_ra/passes.h"
#include "gcn/post_ra/registers.h"
#include "isa/constants.h"

namespace riptide::gcn {
namespace post_ra {
namespace {

using isa::Form;

/// A larger search window finds more pairs, but costs compile time and moves instructions further.
constexpr unsigned kSearchWindowInstCount = 8;

bool isCandidate(const Inst& inst, const OpInfo& info, const Target& target) {
  if ((info.format != Format::Vop1 && info.format != Format::Vop2) || inst.form != Form::Native) return false;
  // Each VOPD component may read one SGPR, and v_cndmask_b32 already reads VCC.
  return isa::getDualOpcode(inst.op, target.isa) &&
         !(inst.op == Op::v_cndmask_b32 && isScalarRegister(inst.src[0]));
}

/// Returns true if VALU instructions can be moved across `inst`, subject to register dependences.
bool isReorderableAlu(const Inst& inst, const OpInfo& info) {
  if (info.hasTrait(trait::kWritesExec | trait::kBranch | trait::kReadsM0) || inst.fixup != isa::Fixup::None)
    return false;
  if (areOverlapping(inst.dst[0], kExec) || areOverlapping(inst.dst[1], kExec)) return false;
  if (isa::isVectorAlu(info.format)) return info.format != Format::Vinterp && inst.op != Op::v_nop;
  const bool hasResult = inst.dst[0].isPresent() || info.format == Format::Sopc;
  return isa::isScalarAlu(info.format) && hasResult && info.immediate != isa::Immediate::HwReg &&
         inst.op != Op::s_getpc_b64;
}

bool hasSourceOverlap(const Inst& inst, Operand registers) {
  return std::ranges::any_of(inst.src, [&](Operand source) { return areOverlapping(source, registers); });
}

/// Returns true if `candidate` and the reorderable ALU instruction `other` have no register dependence.
bool areIndependent(const Inst& candidate, const Inst& other) {
  bool conflict = readsRegister(other, candidate.dst[0]);
  forEachWrite(other, [&](Operand result) {
    conflict |= areOverlapping(result, candidate.dst[0]) || hasSourceOverlap(candidate, result);
  });
  return !conflict;
}

Operand getThirdPortOperand(const Inst& inst) {
  return isa::getOpInfo(inst.op).hasTrait(trait::kReadsDst) ? inst.dst[0] : inst.src[2];
}

/// Returns true if `a` and `b` together use at most one literal and two scalar values.
bool fitScalarLimits(const Inst& a, const Inst& b) {
  const auto hasLiteral = [](const Inst& inst) { return std::ranges::any_of(inst.src, &Operand::isLiteral); };
  if (hasLiteral(a) && hasLiteral(b) && a.literal != b.literal) return false;
  isa::OperandCode scalarCodes[6];
  unsigned scalarCount = 0;
  for (const Operand source : {a.src[0], a.src[1], a.src[2], b.src[0], b.src[1], b.src[2]}) {
    const bool isFree = !source.isPresent() || source.isVgpr() || source.code.isInlineConstant();
    if (!isFree && std::find(scalarCodes, scalarCodes + scalarCount, source.code) == scalarCodes + scalarCount)
      scalarCodes[scalarCount++] = source.code;
  }
  return scalarCount <= 2;
}

/// Returns true if `a` and `b` cannot share a read port (src0 or src1). LLVM 23 lets both components read one VGPR
/// on gfx12, but the RDNA4 manual contradicts itself on this, and LLVM 22's assembler rejects it.
bool hasPortConflict(Operand a, Operand b, const Target& target) {
  return areInSameBank(a, b, target.hasFeature(Feature::VopdInterlockHazard) ? 2 : 4);
}

/// The fields of a candidate that pairing may change.
struct Component {
  Op op;
  Operand src0, src1;
};

Component getComponent(const Inst& inst) { return {inst.op, inst.src[0], inst.src[1]}; }

/// Returns an equivalent of `inst` that reads src0 through the src1 port: the commuted operation, or 0 + src0 for a
/// move.
std::optional<Component> findAlternative(const Inst& inst, const Target& target) {
  if (!inst.src[0].isVgpr()) return std::nullopt;
  if (inst.op == Op::v_mov_b32) return Component{Op::v_add_nc_u32, {isa::code::kZero, 1}, inst.src[0]};
  if (!isa::getDualOpcode(isa::getCommutedOp(inst.op), target.isa)) return std::nullopt;
  return Component{isa::getCommutedOp(inst.op), inst.src[1], inst.src[0]};
}

struct Pairing {
  Component earlier, later;
  bool laterIsX;
};

std::optional<Pairing> findPairing(const Inst& earlier, const Inst& later, const Target& target) {
  if ((earlier.dst[0].getRegisterIndex() ^ later.dst[0].getRegisterIndex()) % 2 == 0 ||
      hasSourceOverlap(later, earlier.dst[0]))
    return std::nullopt;
  if (areInSameBank(getThirdPortOperand(earlier), getThirdPortOperand(later), 2) ||
      !fitScalarLimits(earlier, later))
    return std::nullopt;
  const auto tryPairing = [&](Component first, Component second) -> std::optional<Pairing> {
    // On gfx12 the second of two moves reads through the third port.
    const bool usesThirdPort =
        first.op == Op::v_mov_b32 && second.op == first.op && target.isAtLeast(Generation::Gfx12);
    if (!usesThirdPort &&
        (hasPortConflict(first.src0, second.src0, target) || hasPortConflict(first.src1, second.src1, target)))
      return std::nullopt;
    const auto canBeX = [&](Op op) { return *isa::getDualOpcode(op, target.isa) < isa::kFirstDualYOnly; };
    if (canBeX(first.op)) return Pairing{first, second, false};
    if (canBeX(second.op) && !hasSourceOverlap(earlier, later.dst[0])) return Pairing{first, second, true};
    return std::nullopt;
  };
  std::optional<Pairing> pairing = tryPairing(getComponent(earlier), getComponent(later));
  if (pairing) return pairing;
  // Commuting both components would only move the conflict to the other port.
  if (const std::optional<Component> alternative = findAlternative(later, target))
    pairing = tryPairing(getComponent(earlier), *alternative);
  if (pairing) return pairing;
  const std::optional<Component> alternative = findAlternative(earlier, target);
  return alternative ? tryPairing(*alternative, getComponent(later)) : std::nullopt;
}

void setComponent(Inst& inst, const Component& component) {
  inst.op = component.op;
  inst.src[0] = component.src0;
  inst.src[1] = component.src1;
}

/// Rewrites `pair[0]` and `pair[1]` as the X and Y components of a VOPD instruction.
void formPair(Inst* pair, const Pairing& pairing) {
  setComponent(pair[0], pairing.earlier);
  setComponent(pair[1], pairing.later);
  if (pairing.laterIsX) std::swap(pair[0], pair[1]);
  pair[0].form = Form::DualX;
  pair[1].form = Form::DualY;
}

/// Tries to pair `later` with an earlier candidate. Bit n of `unpairedMask` is set for an unpaired candidate with n
/// instructions between it and `later`. Returns the mask for the next instruction.
unsigned pairWithEarlier(Inst* later, unsigned unpairedMask, const Target& target) {
  for (unsigned remaining = unpairedMask; remaining != 0; remaining &= remaining - 1) {
    const unsigned gap = unsigned(std::countr_zero(remaining));
    Inst* earlier = later - gap - 1;
    const std::optional<Pairing> pairing = findPairing(*earlier, *later, target);
    if (!pairing) continue;
    const auto canCrossGap = [&](const Inst& moved) {
      return std::all_of(earlier + 1, later, [&](const Inst& other) { return areIndependent(moved, other); });
    };
    const unsigned inGap = unpairedMask & ((1U << gap) - 1), beforeGap = unpairedMask >> (gap + 1) << (gap + 2);
    if (canCrossGap(*earlier)) {
      std::rotate(earlier, earlier + 1, later);
      formPair(later - 1, *pairing);
      return beforeGap | inGap << 2;
    }
    if (canCrossGap(*later)) {
      std::rotate(earlier + 1, later, later + 1);
      formPair(earlier, *pairing);
      return beforeGap | inGap;
    }
  }
  return unpairedMask << 1 | 1;
}

}  // namespace
}  // namespace post_ra

void formVopdPairs(Code& code, const Target& target) {
  using namespace post_ra;
  if (!target.hasFeature(Feature::Vopd) || target.waveSize != 32) return;
  unsigned unpairedMask = 0;
  for (Inst& inst : code.insts) {
    const OpInfo& info = isa::getOpInfo(inst.op);
    if (isCandidate(inst, info, target) && inst.fixup == isa::Fixup::None) {
      unpairedMask = pairWithEarlier(&inst, unpairedMask, target);
    } else {
      unpairedMask = unpairedMask != 0 && isReorderableAlu(inst, info) ? unpairedMask << 1 : 0;
    }
    unpairedMask &= (1U << kSearchWindowInstCount) - 1;
  }
}

}  // namespace riptide::gcn
