// Classifies instructions for the hazard rule tables.
#include "gcn/post_ra/hazard_classes.h"

#include "gcn/post_ra/wait_counters.h"

namespace riptide::gcn::post_ra {
namespace {

using isa::Form;

constexpr unsigned kSdwaWholeDword = 6;
constexpr unsigned kModeRegister = 1, kVskipBit = 28;
constexpr unsigned kMinLongNsaAddressCount = 5;  // excluding the first address; each extra dword encodes four

constexpr Classes selectIf(bool condition, Classes classes) { return condition ? classes : 0; }

Classes classifyMfma(const Inst& inst, const OpInfo& info, const Target& target) {
  if (info.hasTrait(trait::kDouble)) return inst.op == Op::v_mfma_f64_4x4x4_4b_f64 ? is::Dgemm4 : is::Dgemm16;
  const bool hasF32Inputs = info.src[0].type == isa::OperandType::F32 && info.src[0].elementCount == 1;
  return hasF32Inputs && target.hasFeature(Feature::Gfx940Insts) ? is::Sgemm : is::Xdl;
}

Classes classifyVectorOp(Op op) {
  switch (op) {
    case Op::v_div_fmas_f32:
    case Op::v_div_fmas_f64: return is::DivFmas | is::ReadsMask;
    case Op::v_fma_f64:
    case Op::v_fmac_f64: return is::Fma64;
    case Op::v_readlane_b32: return is::SelectsLane | is::ReadsLane;
    case Op::v_writelane_b32: return is::SelectsLane;
    case Op::v_readfirstlane_b32: return is::ReadsLane;
    case Op::v_permlane16_b32:
    case Op::v_permlanex16_b32:
    case Op::v_permlane64_b32:
    case Op::v_permlane16_var_b32:
    case Op::v_permlanex16_var_b32:
    case Op::v_permlane16_swap_b32:
    case Op::v_permlane32_swap_b32: return is::Permlane;
    case Op::v_accvgpr_read_b32: return is::AccRead;
    case Op::v_accvgpr_write_b32: return is::AccWrite;
    default: return 0;
  }
}

bool writesPartOfRegister(const Inst& inst, const OpInfo& info) {
  if (inst.form == Form::Sdwa) return (inst.fields.control & 15) != kSdwaWholeDword;
  return (inst.dst[0].mods & isa::mod::kHigh) != 0 ||
         (info.hasTrait(trait::kReadsDst) && info.hasTrait(trait::kOpSel));
}

Classes classifyVectorAlu(const Inst& inst, const OpInfo& info, const Target& target) {
  if (info.hasTrait(trait::kMfma)) return is::Valu | is::NonTransValu | classifyMfma(inst, info, target);
  Classes classes = is::Valu | is::PlainValu | (info.hasTrait(trait::kTrans) ? is::Trans : is::NonTransValu) |
                    selectIf(inst.op != Op::v_nop, is::NonNopValu) | selectIf(info.hasTrait(trait::kDot), is::Dot) |
                    selectIf(info.hasTrait(trait::kWmma), is::Wmma) | classifyVectorOp(inst.op) |
                    selectIf(isa::isDppForm(inst.form), is::Dpp) |
                    selectIf(info.src[2].type == isa::OperandType::Mask, is::ReadsMask);
  if (isVectorRegister(inst.dst[0]))
    classes |= is::ValuToVector | selectIf(writesPartOfRegister(inst, info), is::PartialWrite);
  if (isScalarRegister(inst.dst[0]) || isScalarRegister(inst.dst[1]) || info.hasTrait(trait::kWritesExec))
    classes |=
        is::ValuToScalar |
        (writesRegister(inst, kExec) ? is::ValuToExec : selectIf(!(classes & is::ReadsLane), is::ValuToSgpr));
  if (info.immediate == isa::Immediate::Attribute) classes |= is::Interpolation | is::AddressesByM0;
  for (unsigned i = 0; i < 3; ++i)
    classes |= selectIf(inst.src[i].code == reg::kVccZ || inst.src[i].code == reg::kExecZ, is::ReadsZeroFlag);
  return classes | selectIf(inst.src[0].code == reg::kLdsDirect, is::AddressesByM0);
}

Classes classifyWait(const Wait& wait) {
  return selectIf(wait[Counter::Ds] == 0, is::WaitsForLgkm) |
         selectIf(wait[Counter::Store] == 0, is::WaitsForStores);
}

bool setsVskip(unsigned hwReg) {
  const unsigned firstBit = hwReg >> 6 & 31, bitCount = (hwReg >> 11 & 31) + 1;
  return (hwReg & 63) == kModeRegister && firstBit <= kVskipBit && kVskipBit < firstBit + bitCount;
}

Classes classifyScalarOp(const Inst& inst) {
  switch (inst.op) {
    case Op::s_setreg_b32:
    case Op::s_setreg_imm32_b32:
      return is::SetReg | selectIf(setsVskip(unsigned(inst.fields.offset)), is::SetsVskip);
    case Op::s_getreg_b32: return is::GetReg;
    case Op::s_setvskip: return is::SetsVskip;
    case Op::s_rfe_b64:
    case Op::s_rfe_restore_b64: return is::ReturnFromTrap;
    case Op::s_sethalt:
    case Op::s_setprio: return is::SetsWaveState;
    case Op::s_getpc_b64: return is::Branch;  // issued to the branch unit
    case Op::s_denorm_mode: return is::DenormMode;
    case Op::s_set_gpr_idx_on: return is::IndexModeOn;
    case Op::s_set_gpr_idx_off: return is::IndexModeOff;
    case Op::s_sendmsg:
    case Op::s_sendmsghalt:
    case Op::s_ttracedata: return is::SendsM0;
    case Op::s_movrels_b32:
    case Op::s_movrels_b64:
    case Op::s_movreld_b32:
    case Op::s_movreld_b64: return is::AddressesByM0;
    case Op::s_waitcnt_depctr:
      return selectIf(waitsForAlu(inst, alu::kVmVsrc), is::WaitsForVmVsrc) |
             selectIf(waitsForAlu(inst, alu::kSaSdst), is::WaitsForSaSdst) |
             selectIf(waitsForAlu(inst, alu::kVaVdst), is::WaitsForVaVdst);
    default: return selectIf(isCall(inst.op), is::Call) | selectIf(isReturn(inst.op), is::Return);
  }
}

Classes classifyScalarAlu(const Inst& inst, const OpInfo& info, const Target& target) {
  if (info.format == Format::Sopp || info.format == Format::Sopk)
    if (const std::optional<Wait> wait = Wait::decodeInst(inst, target)) return classifyWait(*wait);
  const bool hasResult = inst.dst[0].isPresent() || info.hasTrait(trait::kWritesScc);
  const bool readsExec =
      info.hasTrait(trait::kReadsExec) || areOverlapping(inst.src[0], kExec) || areOverlapping(inst.src[1], kExec);
  return is::Salu | selectIf(hasResult, is::ComputeSalu) | selectIf(info.hasTrait(trait::kBranch), is::Branch) |
         selectIf(info.hasTrait(trait::kWritesExec) || areOverlapping(inst.dst[0], kExec), is::SaluToExec) |
         selectIf(info.hasTrait(trait::kWritesM0) || inst.dst[0].code == kM0.code, is::SaluToM0) |
         selectIf(readsExec, is::NonValuReadsExec) | classifyScalarOp(inst);
}

Classes classifyVectorMemory(const Inst& inst, const OpInfo& info) {
  const bool isBuffer = isa::isBuffer(info.format);
  Classes classes = is::Vmem | is::NonValuReadsExec | selectIf(info.hasTrait(trait::kAtomic), is::VmemAtomic) |
                    selectIf(inst.fields.nsaCount > 0, is::NsaImage) |
                    selectIf(inst.fields.nsaCount >= kMinLongNsaAddressCount, is::LongNsaImage) |
                    selectIf(isBuffer && (inst.fields.offset & 6) != 0, is::UnalignedOffsetBuffer);
  if (info.hasTrait(trait::kToLds) || (inst.fields.flags & isa::flag::kLds))
    classes |= is::LoadToLds | is::AddressesByM0;
  if (inst.src[1].dwordCount > 2 && (info.format != Format::Mimg || (inst.fields.flags & isa::flag::kR128)))
    classes |= isBuffer && isScalarRegister(inst.src[3]) ? is::WideStoreAtSgprOffset : is::WideStore;
  return classes;
}

}  // namespace

Classes classifyInst(const Inst& inst, const Target& target) {
  const OpInfo& info = isa::getOpInfo(inst.op);
  if (isa::isVectorAlu(info.format)) return classifyVectorAlu(inst, info, target);
  if (isa::isScalarAlu(info.format)) return classifyScalarAlu(inst, info, target);
  if (isa::isVectorMemory(info.format)) return classifyVectorMemory(inst, info);
  switch (info.format) {
    case Format::Smem: return is::Smem | selectIf(inst.src[0].dwordCount == 4, is::BufferSmem);
    case Format::Export: return is::Export | is::NonValuReadsExec;
    case Format::LdsDirect: return is::LdsDirect;
    case Format::Ds: {
      const bool isGds = info.hasTrait(trait::kAlwaysGds) || (inst.fields.flags & isa::flag::kGds);
      return is::Ds | is::NonValuReadsExec | selectIf(isGds, is::SendsM0) |
             selectIf(info.hasTrait(trait::kReadsM0), is::AddressesByM0);
    }
    default: return 0;
  }
}

}  // namespace riptide::gcn::post_ra
