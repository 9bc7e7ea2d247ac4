// Hazard rules of gfx6 to gfx9 and CDNA, except those of the matrix unit. Most are rows of the ISA manuals' table
// "Required Software-inserted Wait States".
#include <algorithm>
#include <array>

#include "check/predicates.h"
#include "isa/operands.h"
#include "sim/effects/wait_counters.h"

namespace riptide::check {
namespace {

using namespace isa;
using namespace sim;
using namespace role;
using enum Generation;

bool isDpp(const Instruction& inst) { return isDpp16(inst.inst->form); }
bool isBufferSmem(const Instruction& inst) { return isSmem(inst) && inst.getOpInfo().src[0].dwordCount == 4; }
bool isInterpolation(const Instruction& inst) { return inst.getOpInfo().immediate == Immediate::Attribute; }
bool usesGds(const Instruction& inst) { return inst.hasFlag(flag::kGds); }

constexpr Predicate kIsLaneAccess = isOp<Op::v_readlane_b32, Op::v_writelane_b32>;
constexpr Predicate kReadsOneLane = isOp<Op::v_readlane_b32, Op::v_readfirstlane_b32>;
constexpr Predicate kSendsMessage = anyOf<isOp<Op::s_sendmsg, Op::s_sendmsghalt, Op::s_ttracedata>, usesGds>;

/// Matches interpolation, relative scalar moves and the LDS accesses that take their address from M0.
bool addressesByM0(const Instruction& inst) {
  return isInterpolation(inst) || inst.getOpInfo().hasTrait(trait::kToLds) || inst.hasFlag(flag::kLds) ||
         inst.inst->src[0].code == reg::kLdsDirect ||
         isOp<Op::s_movrels_b32, Op::s_movrels_b64, Op::s_movreld_b32, Op::s_movreld_b64, Op::ds_load_addtid_b32,
              Op::ds_store_addtid_b32>(inst);
}

/// Matches VMEM stores of more than 64 bits. An image store with a 256-bit descriptor is delayed enough to be safe.
bool storesWideData(const Instruction& inst) {
  return isVmem(inst) && (inst.getFormat() != Format::Mimg || inst.hasFlag(flag::kR128)) &&
         inst.inst->src[1].dwordCount > 2;
}

bool setsVskip(const Instruction& inst) {
  constexpr unsigned kModeRegister = 1, kVskipBit = 28;
  // The immediate holds the register ID in bits 0-5, the first bit in bits 6-10 and the width minus 1 in bits
  // 11-15.
  const auto field = unsigned(inst.inst->fields.offset);
  const bool coversVskip = (field & 63) == kModeRegister && kVskipBit - (field >> 6 & 31) <= (field >> 11 & 31);
  return inst.getOpcode() == Op::s_setvskip ||
         (isOp<Op::s_setreg_b32, Op::s_setreg_imm32_b32>(inst) && coversVskip);
}

bool readsZeroFlag(const Instruction& inst) {
  const auto isZeroFlag = [](Operand source) { return source.code == reg::kVccZ || source.code == reg::kExecZ; };
  return isValu(inst) && std::ranges::any_of(inst.inst->src, isZeroFlag);
}

bool shiftsResult(const Instruction& inst) {
  constexpr unsigned kWholeDword = 6;
  const Inst& decoded = *inst.inst;
  if (!isValu(inst)) return false;
  if (decoded.form == Form::Sdwa)
    return inst.getFormat() != Format::Vopc && !inst.getOpInfo().hasTrait(trait::kByteSelect) &&
           (decoded.fields.control & 7) != kWholeDword;
  const bool selectsByte = inst.getFormat() == Format::Vop3 && inst.getOpInfo().hasTrait(trait::kReadsDst) &&
                           (decoded.src[2].mods & mod::kHigh) != 0;
  // v_fma_mixlo_f16, v_fma_mixhi_f16 and the conversions to fp4 merge their result into the register.
  const bool mergesResult = inst.getOpInfo().hasTrait(trait::kReadsDst) &&
                            (inst.getOpInfo().hasTrait(trait::kMix) ||
                             getOpName(inst.getOpcode()).find("pk_fp4") != std::string_view::npos);
  return selectsByte || mergesResult || (decoded.dst[0].mods & mod::kHigh) != 0;
}

/// Returns the required wait states. An SGPR offset delays a buffer store by one wait state.
unsigned getStoreDataDistance(const HazardMatch& match) {
  const bool hasSgprOffset = isBuffer(match.first.getFormat()) && match.first.inst->src[3].code.isInScalarBank();
  const unsigned distance = match.target.hasFeature(Feature::Gfx940Insts) && isValu(match.second) ? 2 : 1;
  return hasSgprOffset ? distance - 1 : distance;
}

// With XNACK, consecutive SMEM or consecutive VMEM instructions form a clause, which a page fault replays from its
// first instruction.
bool mayReplay(const Target& target) {
  return target.xnack == TargetIdSetting::Any || target.xnack == TargetIdSetting::On;
}
bool mayReplayVmem(const Target& target) { return mayReplay(target) && !target.isAtLeast(Gfx10); }

bool hasResult(const Instruction& inst) { return inst.inst->dst[0].isPresent(); }
bool overwritesOwnSource(const Instruction& inst) {
  return hasResult(inst) &&
         inst.hasAccess(kRead | kExplicit, {inst.inst->dst[0].getRegister(), inst.inst->dst[0].dwordCount});
}
constexpr Predicate kWritesMemory = hasTrait<trait::kStore | trait::kAtomic>;

template <Predicate kMember>
constexpr std::array<Hazard, 4> makeClauseHazards(bool (*appliesTo)(const Target&)) {
  const auto makeRule = [&](const char* rule, InstructionPattern first, InstructionPattern second,
                            uint8_t distance) {
    return Hazard{rule, appliesTo, first, second, distance, nullptr, DistanceUnit::WaitStates, noneOf<kMember>};
  };
  constexpr uint8_t kMaxClauseDistance = 4;
  constexpr Predicate kLoad = allOf<kMember, hasResult>;
  return {makeRule("a clause that XNACK may replay must not overwrite its sources", matchRead(kLoad, kExplicit),
                   matchWrite(kMember), kMaxClauseDistance),
          makeRule("a load that overwrites its source must end a clause that XNACK may replay",
                   matchInst(allOf<kMember, overwritesOwnSource>), matchInst(kMember), 1),
          makeRule("a load that overwrites its source must start a clause that XNACK may replay", matchInst(kLoad),
                   matchInst(allOf<kMember, overwritesOwnSource>), 1),
          makeRule("a clause that XNACK may replay must not contain a store after a load", matchInst(kLoad),
                   matchInst(allOf<kMember, kWritesMemory>), 1)};
}

bool waitsForLds(const Instruction& inst) {
  const std::optional<Counts> counts = getWaitCounts(inst);
  return counts && (*counts)[kLds] == 0;
}

bool waitsForLoads(const Instruction& inst) {
  const std::optional<Counts> counts = getWaitCounts(inst);
  return counts && (*counts)[kLoads] != kNoWait;
}

constexpr Predicate kMayAccessLds = anyOf<isDs, hasFormat<Format::Flat>>;
constexpr Predicate kMayReadLds = allOf<kMayAccessLds, hasTrait<trait::kLoad>>;
constexpr Predicate kMayDefineLds = anyOf<allOf<kMayAccessLds, kWritesMemory>, isOp<Op::s_barrier>>;
constexpr Predicate kTestsVccZ = isOp<Op::s_cbranch_vccz, Op::s_cbranch_vccnz>;

template <unsigned kDwords>
bool writesVccDwords(const Instruction& inst) {
  return std::ranges::any_of(inst.accesses, [](const RegisterAccess& access) {
    return access.hasRoles(kWrite | kVcc) && access.registers.count == kDwords;
  });
}

constexpr auto kGfx940 = hasFeature<Feature::Gfx940Insts>;
constexpr auto kGfx950 = hasFeature<Feature::Gfx950Insts>;
constexpr auto kScalarClause = makeClauseHazards<isSmem>(mayReplay);
constexpr auto kVectorClause = makeClauseHazards<isVmem>(mayReplayVmem);

// clang-format off
constexpr Hazard kHazards[] = {
    {"VALU writes an SGPR, then SMRD reads it", isGeneration<Gfx6>, matchWrite(isValu, kScalar), matchRead(isSmem), 4},
    {"SALU writes an SGPR, then a scalar buffer load reads it", isGeneration<Gfx6>, matchWrite(isSalu, kScalar), matchRead(isBufferSmem), 4},
    {"VALU writes an SGPR, then VMEM reads it", isGeneration<Gfx6, Gfx9>, matchWrite(isValu, kScalar), matchRead(isVmem), 5},
    {"VALU writes VCC, then v_div_fmas reads it", isGeneration<Gfx6, Gfx9>,
     matchWrite(isValu, kVcc), matchRead(isOp<Op::v_div_fmas_f32, Op::v_div_fmas_f64>, kMask), 4},
    {"VALU writes an SGPR, then it selects a lane", isGeneration<Gfx6, Gfx9>, matchWrite(isValu, kScalar), matchRead(kIsLaneAccess, role::kSrc1), 4},
    {"VALU writes VCC or EXEC, then VALU reads VCCZ or EXECZ", isGeneration<Gfx6, Gfx9>,
     matchInst(allOf<isValu, anyOf<hasAccessRoles<kWrite | kVcc>, hasAccessRoles<kWrite | kExec>>>), matchInst(readsZeroFlag), 5},
    {"a VGPR is written, then DPP reads it", isGeneration<Gfx8, Gfx9>, matchWrite(anyOf<isValu, isVmemOrDs>, kVector), matchAccess(isDpp, kVector), 2},
    {"an interpolation writes a VGPR, then one lane of it is read", isGeneration<Gfx6>, matchWrite(isInterpolation), matchRead(kReadsOneLane), 1},
    {"VSKIP is set, then a vector instruction or s_getreg follows", isGeneration<Gfx6, Gfx9>,
     matchInst(setsVskip), matchInst(anyOf<isValu, isVmemOrDs, isExport, isOp<Op::s_getreg_b32>>), 2},
    {"VALU writes EXEC, then DPP follows", isGeneration<Gfx8, Gfx9>, matchWrite(isValu, kExec), matchInst(isDpp), 5},
    {"s_setreg writes a hardware register, then s_getreg reads it", isGeneration<Gfx6, Gfx9>,
     matchWrite(isSalu, kHwReg), matchRead(isOp<Op::s_getreg_b32>, kHwReg), 2},
    {"s_setreg writes a hardware register twice", isGeneration<Gfx6, Gfx9>, matchWrite(isSalu, kHwReg), matchWrite(isSalu, kHwReg), 2},
    {"s_setreg writes TRAPSTS, then s_rfe follows", isGeneration<Gfx6, Gfx9>, matchWrite(isSalu, kHwReg), matchRead(isOp<Op::s_rfe_b64>, kHwReg), 1},
    {"VMEM stores more than 64 bits, then its data VGPRs are overwritten", isGeneration<Gfx7, Gfx9>,
     matchRead(storesWideData, role::kSrc1), matchWrite(anyOf<isValu, isVmemOrDs>), 2, getStoreDataDistance},
    {"SALU writes M0, then a message or GDS reads it", isGeneration<Gfx6, Gfx9>, matchWrite(isSalu, kM0), matchRead(kSendsMessage), 1},
    {"SALU writes M0, then it is used as an address", isGeneration<Gfx9>, matchWrite(isSalu, kM0), matchRead(addressesByM0), 1},

    {"a transcendental writes a VGPR, then a non-transcendental VALU reads it", kGfx940,
     matchWrite(isTranscendental, kVector), matchRead(anyOf<allOf<isValu, noneOf<isTranscendental>>, isLoadToLds>), 1},
    {"SDWA or op_sel shifts a result, then VALU uses its register", kGfx940, matchWrite(shiftsResult, kVector),
     matchAccess(anyOf<isValu, isLoadToLds>, kVector), 1},
    {"VALU writes an SGPR, then VALU reads it", kGfx940, matchWrite(isValu, kScalar), matchRead(isValu), 2},
    {"VALU writes a VGPR, then one lane of it is read", kGfx940, matchWrite(isValu, kVector), matchRead(kReadsOneLane, role::kSrc0), 1},
    {"VALU writes EXEC, then one lane is read or written", kGfx940, matchWrite(isValu, kExec), matchInst(anyOf<kIsLaneAccess, kReadsOneLane>), 4},
    {"VALU writes EXEC, then v_permlane follows", kGfx950, matchWrite(isValu, kExec), matchInst(isPermlane), 4},
    {"VALU writes a VGPR, then v_permlane reads it", kGfx950, matchWrite(isValu, kVector), matchRead(isPermlane), 2},

    makeUnboundedRule("a write of half of VCC leaves VCCZ stale; it needs a write of all of VCC", isGeneration<Gfx6, Gfx9>,
          matchInst(writesVccDwords<1>), matchInst(kTestsVccZ), writesVccDwords<2>),
    makeEntryRule("tests VCCZ before any write of all of VCC", isGeneration<Gfx6, Gfx9>, matchInst(kTestsVccZ), writesVccDwords<2>),
    makeUnboundedRule("", isGeneration<Gfx6, Gfx7>, matchInst(isSmem), matchInst(waitsForLds), waitsForLds, RuleContinuation::NextRule),
    makeUnboundedRule("a scalar load may have corrupted VCCZ; it needs a write of all of VCC after the wait", isGeneration<Gfx6, Gfx7>,
          {}, matchInst(kTestsVccZ), writesVccDwords<2>),

    {"GWS or an ordered count must be followed directly by a wait for lgkmcnt(0)", hasFeature<Feature::Gws>,
     matchInst(hasTrait<trait::kAlwaysGds>), matchInst(noneOf<waitsForLds>), 1},
    {.rule = "", .appliesTo = hasFeature<Feature::Gws>, .first = matchInst(hasTrait<trait::kAlwaysGds>), .second = matchInst(waitsForLds),
     .distance = 1, .continuation = RuleContinuation::NextRule},
    {"s_endpgm directly follows the wait after GWS or an ordered count", hasFeature<Feature::Gws>, {}, matchInst(isOp<Op::s_endpgm>), 1},

    // Addresses are unknown, so an LDS read provably needs the wait only if no other instruction has written LDS.
    makeEntryRule("", hasFeature<Feature::LoadToLds>, matchInst(isLoadToLds), anyOf<kMayDefineLds, isLoadToLds>, RuleContinuation::NextRule),
    makeUnboundedRule("LDS is read while its only write, a load to LDS, is pending; it needs a wait for vmcnt", hasFeature<Feature::LoadToLds>,
          {}, matchInst(kMayReadLds), anyOf<kMayDefineLds, waitsForLoads>),

    kScalarClause[0], kScalarClause[1], kScalarClause[2], kScalarClause[3],
    kVectorClause[0], kVectorClause[1], kVectorClause[2], kVectorClause[3],
};
// clang-format on

}  // namespace

std::span<const Hazard> getGcnHazards() { return kHazards; }

}  // namespace riptide::check
