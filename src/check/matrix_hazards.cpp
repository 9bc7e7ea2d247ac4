// Hazard rules of CDNA's matrix unit and dot products, from the ISA manuals' table "VOP3P-Matrix Opcodes Required
// NOPs". Most distances grow with the pass count of the first instruction. The manuals classify MFMAs as DGEMM
// (f64), SGEMM (f32 inputs, from gfx942) and XDL (all others).
#include <algorithm>

#include "check/predicates.h"

namespace riptide::check {
namespace {

using namespace isa;
using namespace role;

constexpr Predicate kIsMfma = hasTrait<trait::kMfma>;
constexpr Predicate kIsDot = hasTrait<trait::kDot>;
constexpr Predicate kIsDgemm = allOf<kIsMfma, hasTrait<trait::kDouble>>;
constexpr Predicate kIsPlainValu = allOf<isValu, noneOf<kIsMfma>>;
constexpr Predicate kUsesVgprs = anyOf<kIsPlainValu, isVmemOrDs, isExport>;
constexpr Predicate kReadsAgpr = isOp<Op::v_accvgpr_read_b32>;
constexpr Predicate kWritesAgpr = isOp<Op::v_accvgpr_write_b32>;

bool isXdl(const Instruction& inst) {
  const OperandInfo& input = inst.getOpInfo().src[0];
  const bool isSgemm =
      inst.target->hasFeature(Feature::Gfx940Insts) && input.type == OperandType::F32 && input.elementCount == 1;
  return kIsMfma(inst) && !kIsDgemm(inst) && !isSgemm;
}

unsigned getPassCount(const Instruction& inst) {
  const unsigned passCount = getMfmaPassCount(inst.getOpcode(), *inst.target);
  const bool hasNarrowInputs = inst.getOpInfo().src[0].dwordCount == 8 && inst.inst->src[0].dwordCount < 8 &&
                               inst.inst->src[1].dwordCount < 8;
  return hasNarrowInputs ? passCount / 2 : passCount;
}

bool isGfx950(const HazardMatch& match) { return match.target.hasFeature(Feature::Gfx950WaitStates); }
bool isSmallDgemm(const Instruction& inst) { return inst.getOpcode() == Op::v_mfma_f64_4x4x4_4b_f64; }

/// Returns the wait states until the result of `match.first` is written to its registers.
unsigned getResultDistance(const HazardMatch& match) {
  const unsigned passCount = getPassCount(match.first);
  if (!kIsDgemm(match.first))
    return isXdl(match.first) ? passCount + 3 + (isGfx950(match) && passCount > 2 ? 1 : 0) : passCount + 2;
  if (!isValu(match.second) && !match.access.hasRoles(kWrite)) return isSmallDgemm(match.first) ? 9 : 18;
  return isSmallDgemm(match.first) ? 6 : isGfx950(match) ? 19 : 11;
}

/// Returns the wait states before an MFMA may use a result as its accumulator. The result is forwarded if the
/// register ranges are identical and the pass counts are equal; from gfx942 the opcodes must be equal too.
unsigned getAddendDistance(const HazardMatch& match) {
  const bool isGfx940 = match.target.hasFeature(Feature::Gfx940Insts);
  const unsigned passCount = getPassCount(match.first);
  const bool isTwoPassChain = match.access.registers == match.registers && passCount == 2;
  if (match.access.registers == match.registers && passCount == getPassCount(match.second) &&
      (!isGfx940 || match.first.getOpcode() == match.second.getOpcode()))
    return isSmallDgemm(match.first) ? 4 : isGfx940 && passCount == 2 ? 2 : 0;
  if (kIsDgemm(match.first))
    return isXdl(match.second) ? 0 : isSmallDgemm(match.first) ? 4 : isGfx950(match) ? 17 : 9;
  if (!isGfx940) return passCount + (kIsDgemm(match.second) ? 1 : 0);
  if (!isXdl(match.first))
    return isXdl(match.second) && match.target.hasFeature(Feature::Gfx950Insts) && !isTwoPassChain ? 0 : passCount;
  return passCount + 1 + (isGfx950(match) && (passCount > 2 || isXdl(match.second)) ? 1 : 0);
}

unsigned getMfmaInputDistance(const HazardMatch& match) {
  return match.access.hasRoles(kAddend) ? getAddendDistance(match) : getResultDistance(match);
}

unsigned getAddendReadDistance(const HazardMatch& match) {
  const unsigned passCount = getPassCount(match.first);
  return passCount > 2 && !match.target.hasFeature(Feature::Gfx940Insts) ? passCount + 3 : passCount - 1;
}

unsigned getDotDistance(const HazardMatch& match) {
  const bool isForwarded = match.first.getOpcode() == match.second.getOpcode() &&
                           (match.access.hasRoles(kAddend) || match.access.hasRoles(kWrite));
  return isForwarded ? 0 : 3;
}

bool isGfx908(const Target& target) {
  return target.hasFeature(Feature::Agprs) && !target.hasFeature(Feature::Gfx90aInsts);
}
bool isOnlyGfx90a(const Target& target) { return target.isa == Isa::Gfx90a; }
constexpr auto kGfx90a = hasFeature<Feature::Gfx90aInsts>;

unsigned getGfx908ResultDistance(const HazardMatch& match) {
  if (kIsMfma(match.second)) {
    if (!match.access.hasRoles(kAddend)) return match.access.hasRoles(kWrite) ? 0 : 4;
    return match.access.registers == match.registers && getPassCount(match.first) == getPassCount(match.second) ? 0
                                                                                                                : 2;
  }
  return kReadsAgpr(match.second) ? getPassCount(match.first) + 2 : getPassCount(match.first) - 1;
}
unsigned getGfx908MoveDistance(const HazardMatch& match) { return match.access.hasRoles(kAddend) ? 1 : 3; }
unsigned getGfx908AddendReadDistance(const HazardMatch& match) {
  return std::max(getPassCount(match.first), 3U) - 3;
}

/// Restricts `hazard` to the most recent writer of each register.
constexpr Hazard endOnOverwrite(Hazard hazard) {
  hazard.endedByOverwrite = true;
  return hazard;
}

// clang-format off
constexpr Hazard kHazards[] = {
    {"VALU writes EXEC, then an MFMA follows", hasFeature<Feature::Agprs>, matchWrite(kIsPlainValu, kExec), matchInst(kIsMfma), 4},
    {"VALU writes a VGPR, then an MFMA reads it", kGfx90a, matchWrite(allOf<kIsPlainValu, noneOf<kIsDot>>, kVector), matchRead(kIsMfma), 2},
    {"an MFMA writes a register, then an MFMA reads it", kGfx90a, matchWrite(kIsMfma), matchRead(kIsMfma), 20, getMfmaInputDistance},
    {"an MFMA writes a register, then a non-MFMA instruction uses it", kGfx90a,
     matchWrite(kIsMfma), matchAccess(kUsesVgprs, kVector), 20, getResultDistance},
    {"an MFMA reads its addend, then a non-MFMA instruction overwrites it", kGfx90a,
     matchRead(isXdl, kAddend), matchWrite(kUsesVgprs), 19, getAddendReadDistance},
    endOnOverwrite({"a dot product writes a VGPR, then another instruction uses it", kGfx90a, matchWrite(kIsDot), matchAccess(kUsesVgprs, kVector), 3, getDotDistance}),
    {"an MFMA of f64 is followed by an FMA of f64", kGfx90a, matchInst(kIsDgemm), matchInst(isOp<Op::v_fma_f64, Op::v_fmac_f64>), 2},
    {.rule = "", .appliesTo = isOnlyGfx90a, .first = matchWrite(isValu, kVector), .second = matchInst(kIsDgemm), .distance = 1,
     .continuation = RuleContinuation::NextRuleSameRegisters},
    {"only an MFMA of f64 separates a VALU write of a VGPR from a memory instruction that reads it", isOnlyGfx90a, {}, matchRead(isVmemOrDs), 1},

    {"VALU writes EXEC, then v_accvgpr_write follows", isGfx908, matchWrite(isValu, kExec), matchInst(kWritesAgpr), 4},
    {"VALU writes a VGPR, then the matrix unit reads it", isGfx908,
     matchWrite(allOf<isValu, noneOf<hasAccessRoles<kWrite | kAgpr>>>, kVector), matchRead(anyOf<kIsMfma, kWritesAgpr>), 2},
    {"an MFMA writes an AGPR, then it is used", isGfx908, matchWrite(kIsMfma), matchAccess(isValu, kAgpr), 18, getGfx908ResultDistance},
    {"v_accvgpr_write writes an AGPR, then it is read", isGfx908, matchWrite(kWritesAgpr), matchRead(isValu), 3, getGfx908MoveDistance},
    {"an MFMA reads its addend, then v_accvgpr_write overwrites it", isGfx908,
     matchRead(kIsMfma, kAddend), matchWrite(kWritesAgpr), 13, getGfx908AddendReadDistance},
    {"v_accvgpr_read writes a VGPR, then a memory instruction reads it", isGfx908, matchWrite(kReadsAgpr), matchRead(isVmemOrDs), 2},
    {.rule = "", .appliesTo = isGfx908, .first = matchWrite(kIsPlainValu, kVector), .second = matchInst(anyOf<kReadsAgpr, kWritesAgpr>),
     .distance = 1, .continuation = RuleContinuation::NextRuleSameRegisters},
    {"only an AGPR move separates a VALU write of a VGPR from a memory instruction that reads it", isGfx908, {}, matchRead(isVmemOrDs), 1},
};
// clang-format on

}  // namespace

std::span<const Hazard> getMatrixHazards() { return kHazards; }

}  // namespace riptide::check
