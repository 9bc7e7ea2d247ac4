// Hazard rules of gfx10 to gfx12. The hardware interlocks ordinary dependences, so these rules are errata, and most
// persist until a specific instruction resolves them.
#include "check/predicates.h"
#include "isa/waitcnt.h"

namespace riptide::check {
namespace {

using namespace isa;
using namespace role;
using enum Generation;

/// Matches an s_waitcnt_depctr that waits until the counter in the bit field `kField` is zero.
template <unsigned kField>
bool drainsCounter(const Instruction& inst) {
  return inst.getOpcode() == Op::s_waitcnt_depctr && (inst.inst->fields.offset & kField) == 0;
}
constexpr Predicate kDrainsSaluWrites = drainsCounter<0x0001>;  // sa_sdst
constexpr Predicate kDrainsVccWrites = drainsCounter<0x0002>;   // va_vcc
constexpr Predicate kDrainsVmemReads = drainsCounter<0x001c>;   // vm_vsrc
constexpr Predicate kDrainsSgprWrites = drainsCounter<0x0e00>;  // va_sdst
/// Matches a wait for va_vdst, which memory instructions and exports perform implicitly.
constexpr Predicate kDrainsVgprWrites = anyOf<drainsCounter<0xf000>, isVmemOrDs, isExport>;
/// Returns the wait_vdst field of the parameter load `inst`.
unsigned getWaitVdst(const Instruction& inst) { return inst.inst->fields.control & 15; }

/// Matches `kDrainsVgprWrites`, and a parameter load with wait_vdst:0, which also drains va_vdst.
bool drainsValus(const Instruction& inst) {
  return kDrainsVgprWrites(inst) || (inst.getFormat() == Format::LdsDirect && getWaitVdst(inst) == 0);
}

bool waitsForAll(const Instruction& inst) {
  return inst.getOpcode() == Op::s_waitcnt && inst.inst->fields.offset == 0;
}
bool waitsForStores(const Instruction& inst) {
  return inst.getOpcode() == Op::s_waitcnt_vscnt && inst.inst->fields.offset == 0;
}
bool isAnyWait(const Instruction& inst) {
  return isSalu(inst) && inst.getOpcode() != Op::s_waitcnt_depctr &&
         getOpName(inst.getOpcode()).starts_with("s_wait");
}

bool separatesSmemFromValu(const Instruction& inst) {
  const auto bits = uint16_t(inst.inst->fields.offset);
  if (inst.getOpcode() == Op::s_waitcnt) return unpackWaitCounts(bits, inst.target->generation).lgkm == 0;
  if (inst.getOpcode() == Op::s_waitcnt_lgkmcnt) return bits == 0;
  return isSalu(inst) && inst.getFormat() != Format::Sopp && inst.getOpcode() != Op::s_version && !isAnyWait(inst);
}

bool isBranch(const Instruction& inst) {
  return inst.flow == ControlFlow::Branch || inst.flow == ControlFlow::Jump;
}
bool isCallOrReturn(const Instruction& inst) {
  return inst.flow == ControlFlow::Call || inst.flow == ControlFlow::TailCall || inst.flow == ControlFlow::Return;
}
bool freesVgprs(const Instruction& inst) {
  constexpr int kMessageDeallocVgprs = 3;
  return inst.getOpcode() == Op::s_sendmsg && inst.inst->fields.offset == kMessageDeallocVgprs;
}
bool isFlatFamilyInst(const Instruction& inst) { return isFlatFamily(inst.getFormat()); }
bool isLongNsa(const Instruction& inst) { return inst.inst->fields.nsaCount > 4; }
bool hasOddBufferOffset(const Instruction& inst) {
  return isBuffer(inst.getFormat()) && (inst.inst->fields.offset & 6) != 0;
}
bool isFloatAtomic(const Instruction& inst) {
  return isVmem(inst) && inst.getOpInfo().hasTrait(trait::kAtomic) &&
         getOpName(inst.getOpcode()).find("_f") != std::string_view::npos;
}
bool isNsa(const Instruction& inst) { return inst.inst->fields.nsaCount > 0; }
bool isVmemStore(const Instruction& inst) {
  return isVmem(inst) && inst.getOpInfo().hasTrait(trait::kStore | trait::kAtomic) && !inst.hasAccess(kWrite);
}
bool dropsPriority(const Instruction& inst) {
  return inst.getOpcode() == Op::s_setprio && inst.inst->fields.offset == 0;
}

/// `inst.inst[0]` and `inst.inst[1]` are the X and Y components of a VOPD pair.
bool hasSourcesOfEqualParity(const Instruction& inst) {
  const auto hasParityConflict = [&](unsigned port) {
    const Operand x = inst.inst[0].src[port], y = inst.inst[1].src[port];
    return x.isVgpr() && y.isVgpr() && x.getRegisterIndex() % 2 == y.getRegisterIndex() % 2;
  };
  return inst.inst->form == Form::DualX && (hasParityConflict(0) || hasParityConflict(1));
}

constexpr Predicate kIsAlu = allOf<anyOf<isSalu, isValu>, noneOf<hasFormat<Format::Sopp>>>;
constexpr Predicate kIsValuExceptNop = allOf<isValu, noneOf<isOp<Op::v_nop>>>;
constexpr Predicate kIsSegmentVmem = allOf<isVmem, noneOf<hasFormat<Format::Flat>>>;
constexpr Predicate kIsLdsDirect = hasFormat<Format::LdsDirect>;
constexpr Predicate kIsWmma = hasTrait<trait::kWmma>;
constexpr Predicate kValuReadsScalar =
    allOf<isValu, anyOf<hasAccessRoles<kRead | kSgprOrVcc>, hasAccessRoles<kRead | kExplicit | kM0>>>;
constexpr Predicate kInvalidatesScalarCache = isOp<Op::s_dcache_inv, Op::s_gl1_inv>;
constexpr Predicate kEndsLdsBranch = anyOf<isDs, kIsSegmentVmem, waitsForStores>;
constexpr Predicate kIsBranchOrGetPc = anyOf<isBranch, isOp<Op::s_getpc_b64>>;
constexpr Predicate kAccessesLds = anyOf<isDs, isLoadToLds>;

unsigned getWmmaInputDistance(const HazardMatch& match) { return match.access.hasRoles(kAddend) ? 0 : 1; }

/// Returns wait_vdst, the number of VALU instructions that may be outstanding; `match.first` must be older than
/// those.
unsigned getLdsDirectDistance(const HazardMatch& match) { return getWaitVdst(match.second); }
bool waitsForSomeValus(const Instruction& inst) { return kIsLdsDirect(inst) && getWaitVdst(inst) != 0; }
bool waitsForVmemReads(const Instruction& inst) {
  return kIsLdsDirect(inst) && inst.target->isAtLeast(Gfx12) && (inst.inst->fields.control >> 4 & 1) == 0;
}

/// Applies if `match.second` reads both a VGPR that `match.first` wrote and one written before EXEC changed.
unsigned getPartialForwardingDistance(const HazardMatch& match) {
  const RegisterRange later{match.first.inst->dst[0].getRegister(), match.first.inst->dst[0].dwordCount};
  return match.second.hasAccess(kRead | kVector, later) && !match.access.registers.overlaps(later) ? 5 : 0;
}

bool isGfx11Wave64(const Target& target) { return target.generation == Gfx11 && target.waveSize == 64; }

/// On gfx11, the first write of an SGPR after it is read as a lane mask requires a wait. Later writes do too, until
/// VALU reads another SGPR.
constexpr Hazard makeFirstMaskWriteRule(InstructionPattern write) {
  Hazard hazard = makeUnboundedRule("", isGfx11Wave64, matchRead(isValu, kMask | kSgprOrVcc), write, nullptr,
                                    RuleContinuation::NextRule);
  hazard.endedByOverwrite = true;
  return hazard;
}
constexpr Hazard makeLastMaskWriteRule(InstructionPattern write) {
  return makeUnboundedRule("", isGfx11Wave64, matchRead(isValu, kMask | kSgprOrVcc), write, kValuReadsScalar,
                           RuleContinuation::NextRule);
}

/// On gfx12, VALU may cache a stale copy of any SGPR pair that it has read, so later writes of the pair require a
/// wait.
constexpr Hazard makeValuReadSgprRule(InstructionPattern write) {
  Hazard hazard = makeUnboundedRule("", isGeneration<Gfx12>, matchRead(isValu, write.roles & ~kWrite), write,
                                    nullptr, RuleContinuation::NextRule);
  hazard.isSticky = true;
  return hazard;
}

/// SMEM, buffer and image instructions wait for all pending SGPR writes. An SALU instruction that reads an SGPR
/// waits for the SGPR writes of VALU.
constexpr Predicate kDrainsScalarWrites = anyOf<isSmem, allOf<isVmem, noneOf<isFlatFamilyInst>>>;
template <uint16_t kFile>
constexpr Predicate kSaluReads = allOf<isSalu, hasAccessRoles<kRead | kFile>>;

// clang-format off
constexpr Hazard kMaskAfterSaluWrite =
    resolveBeforeBoundary(
        makeUnboundedRule("VALU read an SGPR as a mask, SALU overwrote it, and it is read again; it needs depctr_sa_sdst(0)",
              isGfx11Wave64, {}, matchRead(kIsAlu), kDrainsSaluWrites));
constexpr Hazard kMaskAfterSgprWrite =
    resolveBeforeBoundary(
        makeUnboundedRule("VALU read an SGPR as a mask, overwrote it, and reads it again; it needs depctr_va_sdst(0)",
              isGfx11Wave64, {}, matchRead(isValu), anyOf<kDrainsSgprWrites, kSaluReads<kSgpr>>));
constexpr Hazard kMaskAfterVccWrite =
    resolveBeforeBoundary(
        makeUnboundedRule("VALU read VCC as a mask, overwrote it, and reads it again; it needs depctr_va_vcc(0)",
              isGfx11Wave64, {}, matchRead(isValu), anyOf<kDrainsVccWrites, kSaluReads<kVcc>>));

constexpr Hazard kHazards[] = {
    resolveBeforeBoundary(
        makeUnboundedRule("a memory instruction reads an SGPR, then a scalar instruction overwrites it; it needs depctr_vm_vsrc(0)",
              hasFeature<Feature::VmemToScalarWriteHazard>, matchRead(allOf<isVmemOrDs, noneOf<isVmemStore>>, kScalar), matchWrite(anyOf<isSalu, isSmem>),
              anyOf<isValu, waitsForAll, kDrainsVmemReads>)),
    resolveBeforeBoundary(
        makeUnboundedRule("a store reads an SGPR, then a scalar instruction overwrites it; it needs depctr_vm_vsrc(0)",
              hasFeature<Feature::VmemToScalarWriteHazard>, matchRead(isVmemStore, kScalar), matchWrite(anyOf<isSalu, isSmem>),
              anyOf<isValu, kDrainsVmemReads>)),
    resolveBeforeBoundary(
        makeUnboundedRule("SMEM reads an SGPR, then VALU overwrites it; it needs an intervening SALU instruction",
              hasFeature<Feature::SmemToVectorWriteHazard>, matchRead(isSmem), matchWrite(isValu), separatesSmemFromValu)),
    resolveBeforeBoundary(
        makeUnboundedRule("EXEC is read outside VALU, then VALU overwrites it; it needs depctr_sa_sdst(0)",
              hasFeature<Feature::VcmpxExecWarHazard>, matchRead(noneOf<isValu>, kExec), matchWrite(isValu),
              anyOf<allOf<isValu, hasAccessRoles<kWrite | kScalar>, noneOf<isOp<Op::v_readlane_b32, Op::v_readfirstlane_b32>>>, kDrainsSaluWrites>)),
    resolveBeforeBoundary(
        makeUnboundedRule("v_cmpx is followed by v_permlane; it needs an intervening VALU instruction",
              hasFeature<Feature::VcmpxPermlaneHazard>, matchWrite(hasFormat<Format::Vopc>, kExec), matchInst(isPermlane), kIsValuExceptNop)),
    resolveBeforeBoundary(
        makeUnboundedRule("", hasFeature<Feature::LdsBranchVmemWarHazard>, matchInst(kAccessesLds), matchInst(kIsBranchOrGetPc), kEndsLdsBranch, RuleContinuation::NextRule)),
    makeUnboundedRule("an LDS access is followed by a branch, then by VMEM; it needs s_waitcnt_vscnt 0",
          hasFeature<Feature::LdsBranchVmemWarHazard>, {}, matchInst(isVmem), kEndsLdsBranch),
    resolveBeforeBoundary(
        makeUnboundedRule("", hasFeature<Feature::LdsBranchVmemWarHazard>, matchInst(isVmem), matchInst(kIsBranchOrGetPc), kEndsLdsBranch, RuleContinuation::NextRule)),
    makeUnboundedRule("VMEM is followed by a branch, then by an LDS access; it needs s_waitcnt_vscnt 0",
          hasFeature<Feature::LdsBranchVmemWarHazard>, {}, matchInst(kAccessesLds), kEndsLdsBranch),
    {"a long NSA image instruction is followed by a buffer instruction whose offset has bit 1 or 2 set",
     hasFeature<Feature::NsaToVmemBug>, matchInst(isLongNsa), matchInst(hasOddBufferOffset), 1},
    {"v_writelane is followed by an NSA image instruction", hasFeature<Feature::NsaToVmemBug>,
     matchInst(isOp<Op::v_writelane_b32>), matchInst(isNsa), 1},
    {"SALU writes EXEC, then a long NSA image instruction follows", isGeneration<Gfx10>, matchWrite(isSalu, kExec), matchInst(isLongNsa), 1},
    {"an invalidation of the scalar cache follows another scalar memory instruction", isGeneration<Gfx10, Gfx12>,
     matchInst(isSmem), matchInst(kInvalidatesScalarCache), 1},
    {"a scalar memory instruction follows an invalidation of the scalar cache", isGeneration<Gfx10, Gfx12>,
     matchInst(kInvalidatesScalarCache), matchInst(isSmem), 1},
    {"s_sethalt or s_setprio is followed by s_getreg", isGeneration<Gfx12>,
     matchInst(isOp<Op::s_sethalt, Op::s_setprio>), matchInst(isOp<Op::s_getreg_b32>), 1},
    {"a sequence of exports must be followed by s_setprio 0", hasFeature<Feature::RequiredExportPriority>,
     matchInst(isExport), matchInst(noneOf<anyOf<isExport, dropsPriority>>), 1},
    makeUnboundedRule("two sources in one port of a VOPD pair have equal parity; it needs depctr_va_vdst(0)",
          hasFeature<Feature::VopdInterlockHazard>, matchInst(isValu), matchInst(hasSourcesOfEqualParity), drainsCounter<0xf000>),
    makeEntryRule("has two sources of equal parity in one port, and a prologue may have written them; it needs depctr_va_vdst(0)",
                   hasFeature<Feature::VopdInterlockHazard>, matchInst(hasSourcesOfEqualParity), anyOf<isValu, drainsCounter<0xf000>>),
    {"a floating-point atomic is followed by s_denorm_mode", isGeneration<Gfx10>,
     matchInst(isFloatAtomic), matchInst(isOp<Op::s_denorm_mode>), 3, nullptr, DistanceUnit::WaitStates, anyOf<isValu, isAnyWait>},

    {"a transcendental writes a VGPR, then VALU reads it; it needs depctr_va_vdst(0)", hasFeature<Feature::ValuTransUseHazard>,
     matchWrite(isTranscendental, kVector), matchRead(isValu), 6, nullptr, DistanceUnit::ValusOrTwoTranscendentals, kDrainsVgprWrites},
    {"the message that frees a wave's VGPRs must follow an s_nop", isGeneration<Gfx11, Gfx12>,
     matchInst(noneOf<isOp<Op::s_nop>>), matchInst(freesVgprs), 1},
    resolveBeforeBoundary(
        {"a WMMA writes a matrix, then the next WMMA reads it as A or B", isGeneration<Gfx11, Gfx12>,
         matchWrite(kIsWmma), matchRead(kIsWmma), 1, getWmmaInputDistance, DistanceUnit::Valus}),
    resolveBeforeBoundary(
        {"VALU uses a VGPR, then a parameter load overwrites it; its wait_vdst is too high", isGeneration<Gfx11, Gfx12>,
         matchAccess(isValu, kVector), matchWrite(kIsLdsDirect), 15, getLdsDirectDistance, DistanceUnit::Valus, drainsValus}),
    // A transcendental finishes out of order, so with one in between only wait_vdst:0 is enough.
    {"", isGeneration<Gfx11, Gfx12>, matchAccess(isValu, kVector), matchInst(isTranscendental), 15, nullptr, DistanceUnit::Valus, drainsValus,
     RuleContinuation::NextRuleSameAge},
    {"VALU uses a VGPR, a transcendental follows, then a parameter load overwrites it; it needs wait_vdst:0",
     isGeneration<Gfx11, Gfx12>, {}, matchWrite(waitsForSomeValus), 15, nullptr, DistanceUnit::Valus, drainsValus},
    {"a transcendental uses a VGPR, then a parameter load overwrites it; it needs wait_vdst:0", isGeneration<Gfx11, Gfx12>,
     matchAccess(isTranscendental, kVector), matchWrite(waitsForSomeValus), 15, nullptr, DistanceUnit::Valus, drainsValus},
    resolveBeforeBoundary(
        makeUnboundedRule("a memory instruction uses a VGPR, then a parameter load overwrites it; it needs depctr_vm_vsrc(0)",
              isGeneration<Gfx11, Gfx12>, matchAccess(allOf<isVmemOrDs, noneOf<isVmemStore>>, kVector), matchWrite(allOf<kIsLdsDirect, noneOf<waitsForVmemReads>>),
              anyOf<isValu, isExport, waitsForAll, kDrainsVmemReads, waitsForVmemReads>)),
    resolveBeforeBoundary(
        makeUnboundedRule("a store uses a VGPR, then a parameter load overwrites it; it needs depctr_vm_vsrc(0)",
              isGeneration<Gfx11, Gfx12>, matchAccess(isVmemStore, kVector), matchWrite(allOf<kIsLdsDirect, noneOf<waitsForVmemReads>>),
              anyOf<isValu, isExport, kDrainsVmemReads, waitsForVmemReads>)),

    {"", isGfx11Wave64, matchWrite(isValu, kVector), matchInst(allOf<isSalu, hasAccessRoles<kWrite | kExec>>), 3, nullptr, DistanceUnit::Valus,
     kDrainsVgprWrites, RuleContinuation::NextRuleSameAge, true},
    {"", isGfx11Wave64, {}, matchInst(allOf<isValu, hasAccessRoles<kWrite | kVector>>), 3, nullptr, DistanceUnit::Valus, kDrainsVgprWrites,
     RuleContinuation::NextRuleSameRegisters, true},
    {"VALU reads VGPRs written just before and just after SALU changed EXEC; it needs depctr_va_vdst(0)", isGfx11Wave64,
     {}, matchRead(isValu), 5, getPartialForwardingDistance, DistanceUnit::Valus, kDrainsVgprWrites, RuleContinuation::Report, true},

    makeFirstMaskWriteRule(matchWrite(isSalu)), kMaskAfterSaluWrite,
    makeFirstMaskWriteRule(matchWrite(isValu, kSgpr)), kMaskAfterSgprWrite,
    makeFirstMaskWriteRule(matchWrite(isValu, kVcc)), kMaskAfterVccWrite,
    resolveBeforeBoundary(makeLastMaskWriteRule(matchWrite(isSalu))), kMaskAfterSaluWrite,
    makeLastMaskWriteRule(matchWrite(isValu, kSgpr)), kMaskAfterSgprWrite,
    makeLastMaskWriteRule(matchWrite(isValu, kVcc)), kMaskAfterVccWrite,

    resolveBeforeBoundary(makeValuReadSgprRule(matchWrite(isSalu, kSgprOrVcc)), Boundary::Epilogue),
    resolveBeforeBoundary(
        makeUnboundedRule("SALU writes an SGPR that VALU has read before, then it is read; it needs depctr_sa_sdst(0)",
              isGeneration<Gfx12>, {}, matchRead(kIsAlu), anyOf<kDrainsSaluWrites, kDrainsScalarWrites>)),
    makeValuReadSgprRule(matchWrite(isValu, kSgpr)),
    resolveBeforeBoundary(
        makeUnboundedRule("VALU writes an SGPR that it has read before, then reads it; it needs depctr_va_sdst(0)",
              isGeneration<Gfx12>, {}, matchRead(isValu), anyOf<kDrainsSgprWrites, kDrainsScalarWrites, kSaluReads<kSgpr>>)),
    makeValuReadSgprRule(matchWrite(isValu, kVcc)),
    resolveBeforeBoundary(
        makeUnboundedRule("VALU writes VCC, which it has read before, then reads it; it needs depctr_va_vcc(0)",
              isGeneration<Gfx12>, {}, matchRead(isValu), anyOf<kDrainsVccWrites, kDrainsScalarWrites, kSaluReads<kVcc>>)),
    makeValuReadSgprRule(matchWrite(isSalu, kSgprOrVcc)),
    makeUnboundedRule("SALU writes an SGPR that VALU has read before, then a call or return follows; it needs depctr_sa_sdst(0)",
          isGeneration<Gfx12>, {}, matchInst(isCallOrReturn), anyOf<kDrainsSaluWrites, kDrainsScalarWrites>),
};
// clang-format on

}  // namespace

std::span<const Hazard> getRdnaHazards() { return kHazards; }

}  // namespace riptide::check
