// Checks instruction legality, and the errata that concern a single instruction or a single s_clause.
#include "check/restrictions.h"

#include <algorithm>

#include "check/predicates.h"
#include "isa/encoding/legality.h"

namespace riptide::check {
namespace {

using namespace isa;
using namespace role;
using enum Generation;

bool hasFaultyBranchOffset(const Instruction& inst) {
  return inst.getOpInfo().immediate == Immediate::Branch && inst.inst->fields.offset == 0x3f;
}

bool overwritesSource(const Instruction& inst) {
  return inst.hasAccess(kRead | kVector, {inst.inst->dst[0].getRegister(), inst.inst->dst[0].dwordCount});
}

/// Ignores the addend's high dword: if only the low result is used, llc leaves that dword undefined and reuses its
/// register.
bool overwritesMultiplyAddSource(const Instruction& inst) {
  const RegisterRange result{inst.inst->dst[0].getRegister(), inst.inst->dst[0].dwordCount};
  return inst.hasAccess(kSrc0, result) || inst.hasAccess(kSrc1, result) ||
         result.overlaps({inst.inst->src[2].getRegister(), 1});
}

/// The first pass of a wave64 writes the low half of the mask. A mask source is read one half in each pass.
bool overwritesScalarSource(const Instruction& inst) {
  if (!isValu(inst)) return false;
  const bool comparesIntoExec = inst.getFormat() == Format::Vopc && inst.getOpInfo().hasTrait(trait::kWritesExec);
  const unsigned resultIndex = inst.getOpInfo().dst[0].type == OperandType::Mask ? 0 : 1;
  const Operand mask = comparesIntoExec ? makeRegisterOperand(reg::kExec) : inst.inst->dst[resultIndex];
  return mask.isPresent() && std::ranges::any_of(inst.accesses, [&](const RegisterAccess& access) {
           return access.hasRoles(kRead | kExplicit) && !access.hasRoles(kMask) &&
                  access.registers.overlaps({mask.getRegister(), 1});
         });
}

bool hasFaultyOpSel(const Instruction& inst) {
  const auto hasOpSel = [&](unsigned index) { return (inst.inst->src[index].mods & mod::kHigh) != 0; };
  if (inst.getOpcode() == Op::v_pk_fma_f32) return hasOpSel(1) || hasOpSel(2);
  return isOp<Op::v_pk_add_f32, Op::v_pk_mul_f32>(inst) && hasOpSel(1) && !hasOpSel(0);
}

bool hasOddOperand(const Instruction& inst) {
  const bool isAffected = inst.getFormat() == Format::Mimg || inst.getOpInfo().hasTrait(trait::kAlwaysGds);
  const Operand operand = inst.inst->src[0].isPresent() ? inst.inst->src[0] : inst.inst->src[1];
  return isAffected && operand.getRegisterIndex() % 2 != 0;
}

bool hasTwoSgprsInComponent(const Instruction& inst) {
  const auto readsTwoSgprs = [](const Inst& component) {
    return component.op == Op::v_cndmask_b32 && component.src[0].code.isInRange(reg::kSgpr0, reg::kNull.getIndex());
  };
  return inst.inst->form == Form::DualX && (readsTwoSgprs(inst.inst[0]) || readsTwoSgprs(inst.inst[1]));
}

bool hasNegativeScratchOffset(const Instruction& inst) {
  return inst.getFormat() == Format::Scratch && inst.inst->fields.offset < 0;
}
bool hasUnalignedOffset(const Instruction& inst) { return inst.inst->fields.offset % 4 != 0; }
bool hasVgprAddress(const Instruction& inst) { return inst.inst->src[0].isPresent(); }
bool hasSgprAddress(const Instruction& inst) { return inst.inst->src[2].isPresent(); }
bool hasOverFiveAddresses(const Instruction& inst) {
  return inst.inst->fields.nsaCount > 4 && !inst.getOpInfo().hasTrait(trait::kBvh);
}
bool isShortFp8Conversion(const Instruction& inst) {
  return inst.getFormat() == Format::Vop1 && inst.getOpInfo().hasTrait(trait::kByteSelect) &&
         inst.inst->form == Form::Native;
}

unsigned getClauseLength(const Instruction& inst) {
  return inst.getOpcode() == Op::s_clause ? (inst.inst->fields.offset & 63) + 1 : 0;
}
bool startsLongClause(const Instruction& inst) {
  return getClauseLength(inst) > (inst.target->isAtLeast(Gfx11) ? 32U : 63U);
}

bool isRdnaWave64(const Target& target) { return target.isAtLeast(Gfx10) && target.waveSize == 64; }

struct Restriction {
  const char* description;
  bool (*appliesTo)(const Target&);
  Predicate isViolatedBy;
};

// clang-format off
constexpr Restriction kRestrictions[] = {
    {"has the offset 0x3f, which triggers a branch erratum on this processor", hasFeature<Feature::Offset3fBug>, hasFaultyBranchOffset},
    {"can hang this processor", hasFeature<Feature::InstPrefetchBug>, isOp<Op::s_set_inst_prefetch_distance>},
    {"has more than five NSA addresses, which is unreliable on this processor", hasFeature<Feature::NsaClauseBug>, hasOverFiveAddresses},
    {"starts a clause that is too long", isGeneration<Gfx10, Gfx12>, startsLongClause},
    {"adds a negative offset to an SGPR, which faults on this processor", hasFeature<Feature::NegativeScratchOffsetBug>,
     allOf<hasNegativeScratchOffset, hasSgprAddress>},
    {"adds a negative offset that is not a multiple of 4 to a VGPR", hasFeature<Feature::NegativeUnalignedScratchOffsetBug>,
     allOf<hasNegativeScratchOffset, hasUnalignedOffset, hasVgprAddress>},
    {"needs its address or GWS data in an even VGPR", hasFeature<Feature::AlignedVgprs>, hasOddOperand},
    {"overwrites its source, so it cannot be replayed", hasFeature<Feature::Gds>, allOf<isOp<Op::ds_ordered_count>, overwritesSource>},
    {"overwrites a source that it has not completely read", hasFeature<Feature::MadIntraForwardBug>,
     allOf<isOp<Op::v_mad_u64_u32, Op::v_mad_i64_i32>, overwritesMultiplyAddSource>},
    {"overwrites a source that it has not completely read", hasFeature<Feature::Gfx950Insts>,
     allOf<isOp<Op::v_cvt_scalef32_2xpk16_fp6_f32, Op::v_cvt_scalef32_2xpk16_bf6_f32>, overwritesSource>},
    {"overwrites a scalar source before the second pass of the wave64 reads it", isRdnaWave64, overwritesScalarSource},
    {"has an op_sel that gives a wrong low element on gfx950", hasFeature<Feature::PackedF32OpSelBug>, hasFaultyOpSel},
    {"is unreliable in its VOP1 encoding on this processor", hasFeature<Feature::CvtFp8Vop1Bug>, isShortFp8Conversion},
    {"reads two SGPRs in one half of a VOPD pair", hasFeature<Feature::Vopd>, hasTwoSgprsInComponent},
};
// clang-format on

/// An object does not record whether it was compiled with real-true16, which allows more operands.
void checkLegality(const Function& function, std::vector<Finding>& findings) {
  Target withTrue16 = function.getTarget();
  withTrue16.features.setFeature(Feature::RealTrue16, withTrue16.isAtLeast(Gfx11));
  for (const Instruction& instruction : function.getInstructions()) {
    // On gfx90a, llc sets scope bits in buffer_wbl2 that the assembly syntax cannot express.
    if (instruction.getOpcode() == Op::buffer_wbl2) continue;
    if (verifyInst(*instruction.inst, function.getTarget()) != nullptr &&
        verifyInst(*instruction.inst, withTrue16) != nullptr)
      findings.push_back(
          makeFinding(instruction, "is illegal: " + describeError(*instruction.inst, function.getTarget())));
  }
}

void checkNsaClauses(std::span<const Instruction> instructions, std::vector<Finding>& findings) {
  unsigned remainingCount = 0;
  for (const Instruction& instruction : instructions) {
    if (remainingCount > 0 && instruction.inst->fields.nsaCount > 0)
      findings.push_back(
          makeFinding(instruction, "is an NSA instruction in a clause, which is unreliable on this processor"));
    remainingCount = remainingCount > 0 ? remainingCount - 1 : getClauseLength(instruction);
  }
}

}  // namespace

void checkRestrictions(const Function& function, std::vector<Finding>& findings) {
  checkLegality(function, findings);
  for (const Restriction& restriction : kRestrictions) {
    if (!restriction.appliesTo(function.getTarget())) continue;
    for (const Instruction& instruction : function.getInstructions())
      if (restriction.isViolatedBy(instruction))
        findings.push_back(makeFinding(instruction, restriction.description));
  }
  if (function.getTarget().hasFeature(Feature::NsaClauseBug)) checkNsaClauses(function.getInstructions(), findings);
}

}  // namespace riptide::check
