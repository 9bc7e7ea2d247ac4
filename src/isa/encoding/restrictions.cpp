// Restrictions on encodable instructions, imposed by the hardware or by llvm-mc, which must accept all assembly
// output.
#include "isa/encoding/restrictions.h"

#include "isa/constants.h"
#include "isa/operands.h"
#include "isa/replicated_constants.h"

namespace riptide::isa {
namespace {

using ErrorMessage = const char*;

bool hasFlag(const Inst& inst, uint32_t flags) { return (inst.fields.flags & flags) != 0; }
constexpr bool hasBarrierOperand(Op op) {
  using enum Op;
  return isOneOf<s_barrier_signal, s_barrier_signal_isfirst, s_get_barrier_state, s_barrier_init, s_barrier_join>(
      op);
}
bool hasAttribute(const OpInfo& opInfo) { return opInfo.immediate == Immediate::Attribute; }

bool acceptsConstant(const Inst& inst, unsigned slot, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  const Operand operand = getOperand(inst, slot);
  const OperandType type = getOperandInfo(opInfo, slot).type;
  if (operand.isLiteral()) {
    const bool isLane =
        opInfo.hasTrait(trait::kIgnoresExec) && (slot == kSrc1 || !target.hasFeature(Feature::Vop3Literal));
    // For these operands, llvm-mc has no syntax that forces an inlinable value to be a literal.
    const bool needsLitSyntax = opInfo.format == Format::Vop2 && type == OperandType::PkF16 &&
                                findInlineConstant(inst.literal, type, target) &&
                                !replicatesInlineFloat(inst.op, target);
    return !isLane && !needsLitSyntax && !opInfo.hasTrait(trait::kWmma) && inst.op != Op::s_cbranch_g_fork &&
           !hasBarrierOperand(inst.op);
  }
  if (type == OperandType::F16 && !target.hasFeature(Feature::Insts16Bit)) return inst.form == Form::Native;
  if (!operand.code.isInlineFloat()) return true;
  // The ISA manuals and llvm-mc disagree on the value of 1/(2 pi) in these operands.
  return !((type == OperandType::B16 || opInfo.hasTrait(trait::kWmma)) && operand.code == code::kInv2Pi);
}

/// Returns false if `slot` holds M0 or EXEC where that is forbidden, such as SMEM data or a readlane destination.
bool acceptsSpecialRegister(const Inst& inst, unsigned slot) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  const bool isM0 = getOperand(inst, slot).code == reg::kM0;
  if (!isM0 && !getOperand(inst, slot).code.isInRange(reg::kExec, 2)) return true;
  if (opInfo.format == Format::Smem) return slot != kDst0 && slot != kSrc2;
  if (opInfo.format == Format::Global || opInfo.format == Format::Scratch)
    return isM0 || opInfo.format == Format::Scratch;
  if (opInfo.hasTrait(trait::kTrans) && opInfo.dst[0].banks == bank::kSgpr) return isM0 || slot != kDst0;
  return !(isM0 && slot == kDst0 && (inst.op == Op::v_readlane_b32 || inst.op == Op::v_readfirstlane_b32));
}

/// Returns a bit mask of the VOP3P sources that accept neg_hi (if `isHigh`) or neg_lo.
unsigned getNegatableSourceMask(const Inst& inst, bool isHigh, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  if (opInfo.hasTrait(trait::kMfma) || inst.op == Op::v_mfma_ld_scale_b32) return 0;
  const bool hasByteInputs = !isFloat(opInfo.src[0].type);
  if (opInfo.hasTrait(trait::kDot)) return hasByteInputs && isFloat(opInfo.dst[0].type) ? 4 : 7;
  if (!opInfo.hasTrait(trait::kWmma)) return opInfo.hasTrait(trait::kOpSel) ? 7 : 0;
  if (!target.isAtLeast(Generation::Gfx12)) return 7;
  const unsigned addend = opInfo.hasTrait(trait::kSparse) ? 0 : 4;
  if (!hasByteInputs) return 3 | addend;
  return isFloat(opInfo.dst[0].type) ? addend : isHigh ? 0 : 3;
}

bool acceptsOpSel(const Inst& inst, unsigned slot, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  const bool isGfx12 = target.isAtLeast(Generation::Gfx12);
  if (isHalfRegister(opInfo, slot, target) && target.hasFeature(Feature::RealTrue16) &&
      getOperand(inst, slot).isVgpr())
    return true;
  if (getOpName(inst.op).starts_with("v_permlane"))
    return inst.op != Op::v_permlane64_b32 && (slot == kSrc0 || slot == kSrc1);
  if (opInfo.hasTrait(trait::kByteSelect) && isGfx12) {
    if (opInfo.srcCount == 2) return slot == kSrc2 || slot == kDst0;
    return isVop3Form(inst.form, opInfo.format) &&
           (slot == kSrc0 || (slot == kSrc1 && !opInfo.hasTrait(trait::kTrue16)));
  }
  if (opInfo.hasTrait(trait::kDot))
    return opInfo.hasTrait(trait::kTrue16) ? slot == kDst0 || slot == kSrc2 : hasOpSelHi(opInfo, target);
  if (opInfo.hasTrait(trait::kWmma) && isGfx12) return false;
  if (hasAttribute(opInfo) && opInfo.format == Format::Vop3 &&
      (slot == kSrc1 || target.generation != Generation::Gfx9))
    return false;
  // Of the operations that were VOP2 before gfx10, only addition and subtraction support op_sel from gfx11.
  if (opInfo.hasTrait(trait::kSdwa) && !opInfo.hasTrait(trait::kClamp) && target.isAtLeast(Generation::Gfx11))
    return false;
  return opInfo.hasTrait(trait::kOpSel) && isVop3Form(Form::Native, getFormat(inst.op, target));
}

bool hasOperandModifiers(const Inst& inst) {
  const uint8_t sourceMods = inst.src[0].mods | inst.src[1].mods | inst.src[2].mods | inst.src[3].mods;
  return (inst.dst[0].mods | inst.dst[1].mods | sourceMods) != 0;
}

ErrorMessage checkVectorAlu(const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  if (hasOperandModifiers(inst) || opInfo.hasTrait(trait::kScaled))
    for (unsigned slot = 0; slot < getEndSlot(opInfo); ++slot)
      if (const ErrorMessage error = checkVectorOperand(inst, slot, target)) return error;
  if (opInfo.hasTrait(trait::kByteSelect) && target.isAtLeast(Generation::Gfx12) &&
      (hasFlag(inst, flag::kClamp) || inst.fields.omod != 0))
    return "byte-select conversion does not support clamp or omod on gfx12";
  constexpr unsigned kSdwaSelectDword = 6;
  if (inst.form == Form::Sdwa && opInfo.hasTrait(trait::kReadsDst) && inst.op != Op::v_pk_fmac_f16 &&
      (inst.fields.control & 7) != kSdwaSelectDword)
    return "dst_sel must be DWORD";
  const bool writesAgprFromSgpr = inst.op == Op::v_accvgpr_write_b32 && inst.src[0].code.isInScalarBank();
  return writesAgprFromSgpr && !target.hasFeature(Feature::Gfx90aInsts) ? "an AGPR cannot be written from an SGPR"
                                                                        : nullptr;
}

bool canLoadToLds(Op op, const Target& target) {
  const OpInfo& opInfo = getOpInfo(op);
  if (op == Op::buffer_load_b96 || op == Op::buffer_load_b128) return target.hasFeature(Feature::Gfx950Insts);
  return (opInfo.dst[0].type == OperandType::B32 && opInfo.dst[0].dwordCount == 1 &&
          opInfo.hasTrait(trait::kLoad) && !opInfo.hasTrait(trait::kReadsDst) &&
          opInfo.src[0].type != OperandType::None);
}

/// Returns the flags that the memory operation `op` supports, provided that its format encodes them.
uint32_t getSupportedFlags(Op op, const Target& target) {
  const OpInfo& opInfo = getOpInfo(op);
  if (op == Op::buffer_inv || op == Op::buffer_wbl2)
    return inheritsFrom<Isa::Gfx942>(target.isa) ? flag::kGlc | flag::kSc1 : 0;
  if (op == Op::buffer_store_lds_dword) return flag::kLds | flag::kGlc | flag::kSlc | flag::kSc1;
  if (opInfo.hasTrait(trait::kAlwaysGds) || op == Op::ds_swizzle_b32)
    return target.hasFeature(Feature::Gds) || opInfo.hasTrait(trait::kAlwaysGds) ? flag::kGds : 0;
  if (!opInfo.hasTrait(trait::kLoad | trait::kStore | trait::kAtomic) || opInfo.hasTrait(trait::kWritesSrc0))
    return 0;
  if (opInfo.hasTrait(trait::kBvh))
    return op == Op::image_bvh_intersect_ray || op == Op::image_bvh64_intersect_ray ? flag::kA16 : 0;
  uint32_t flags = ~0U;
  if (opInfo.hasTrait(trait::kAtomic)) {
    const bool isFloatAtomic = getOpName(op).find("_f") != std::string_view::npos;
    if (opInfo.format == Format::Mubuf && target.isa == Isa::Gfx10) flags &= ~flag::kDlc;
    if (isFloatAtomic && target.isa == Isa::Gfx90a) flags &= ~flag::kSc1;
    if (isFloatAtomic && target.isa == Isa::Gfx9 && opInfo.format != Format::Ds) flags &= ~flag::kGlc;
  }
  if (!target.hasFeature(Feature::Gds)) flags &= ~flag::kGds;
  if (!canLoadToLds(op, target)) flags &= ~flag::kLds;
  if (opInfo.format == Format::Mtbuf ||
      (opInfo.format == Format::Mubuf && (!opInfo.hasTrait(trait::kLoad) || opInfo.hasTrait(trait::kReadsDst))))
    flags &= ~flag::kTfe;
  const bool convertsTexels = opInfo.format == Format::Mimg && !opInfo.hasTrait(trait::kAtomic) &&
                              op != Op::image_get_lod && op != Op::image_get_resinfo &&
                              getOpName(op).find("_pck") == std::string_view::npos;
  return convertsTexels ? flags : flags & ~flag::kD16;
}

ErrorMessage checkScalarAlu(const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  if (opInfo.immediate == Immediate::IndexMode && inst.fields.offset > 15)
    return "gpr_idx mode is out of range (maximum 15)";
  if (hasBarrierOperand(inst.op) && inst.src[0].code != reg::kM0 && !inst.src[0].code.isInlineConstant())
    return "barrier ID must be an inline constant or M0";
  const bool isWait =
      isOneOf<Op::s_waitcnt_vscnt, Op::s_waitcnt_vmcnt, Op::s_waitcnt_expcnt, Op::s_waitcnt_lgkmcnt>(inst.op);
  return isWait && target.isAtLeast(Generation::Gfx11) && inst.src[0].code != reg::kNull
             ? "register operand of s_waitcnt_* must be null from gfx11"
             : nullptr;
}

ErrorMessage checkMemory(const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  if ((inst.fields.flags != 0 && hasFlag(inst, ~(getSupportedFlags(inst.op, target) | flag::kZeroOffset))) ||
      (opInfo.hasTrait(trait::kBvh) && inst.fields.control != 0))
    return "memory instruction does not support one of the modifiers";
  if (opInfo.hasTrait(trait::kAlwaysGds) && !hasFlag(inst, flag::kGds))
    return "instruction requires the gds modifier";
  if (inst.op == Op::buffer_store_lds_dword && !hasFlag(inst, flag::kLds))
    return "buffer_store_lds_dword requires the lds modifier";
  const bool hasNoAddress =
      opInfo.format == Format::Scratch && !inst.src[0].isPresent() && !inst.src[2].isPresent();
  return hasNoAddress && target.isa == Isa::Gfx10 && !target.hasFeature(Feature::Gfx103Insts)
             ? "scratch instruction requires vaddr or saddr on gfx10.1"
             : nullptr;
}

}  // namespace

const char* checkVectorOperand(const Inst& inst, unsigned slot, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  const Operand operand = getOperand(inst, slot);
  if ((operand.mods & mod::kHigh) != 0 && !acceptsOpSel(inst, slot, target))
    return "operand does not support op_sel";
  const bool isFloatSource = slot >= kSrc0 && slot < kScaleB && acceptsFloatMods(inst.op, slot - kSrc0);
  if ((operand.mods & mod::kSext) != 0 && (isFloatSource || opInfo.hasTrait(trait::kByteSelect) || slot == kScaleB))
    return "operand does not support the sext modifier";
  if (slot < kSrc0) return nullptr;
  const auto acceptsNeg = [&](bool isHigh) {
    return opInfo.format == Format::Vop3p
               ? (getNegatableSourceMask(inst, isHigh, target) >> (slot - kSrc0) & 1) != 0
               : isFloatSource;
  };
  if (((operand.mods & mod::kNeg) != 0 && !acceptsNeg(false)) ||
      ((operand.mods & mod::kNegHigh) != 0 && !acceptsNeg(true)) ||
      ((operand.mods & mod::kAbs) != 0 && !isFloatSource))
    return "operand does not support neg or abs modifiers";
  return opInfo.hasTrait(trait::kScaled) && slot >= kSrc3 && !operand.isVgpr() ? "MFMA scale operand must be a VGPR"
                                                                               : nullptr;
}

const char* checkSpecialOperand(const Inst& inst, unsigned slot, const Target& target) {
  const Operand operand = getOperand(inst, slot);
  if ((operand.isLiteral() || operand.code.isInlineConstant()) && !acceptsConstant(inst, slot, target))
    return "operand does not support this literal or inline constant";
  return acceptsSpecialRegister(inst, slot) ? nullptr : "operand cannot be M0 or EXEC";
}

const char* checkRestrictions(const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  if (isScalarAlu(opInfo.format)) return checkScalarAlu(inst, target);
  if (isVectorAlu(opInfo.format)) return checkVectorAlu(inst, target);
  return isMemoryFormat(opInfo.format) ? checkMemory(inst, target) : nullptr;
}

}  // namespace riptide::isa
