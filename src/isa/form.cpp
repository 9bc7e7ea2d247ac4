// Determines which encodings (E64, SDWA, DPP, VOPD) an operation has on a target.
#include "isa/inst.h"

namespace riptide::isa {
namespace {

bool isRelativeMove(const OpInfo& opInfo) {
  return opInfo.format == Format::Vop1 && opInfo.hasTrait(trait::kReadsM0);
}

bool hasE64(Op op, const Target& target) {
  const Format format = getFormat(op, target);
  if (format == Format::Vop3 || format == Format::Vop3p) return true;
  if (format == Format::Vintrp) return target.isAtLeast(Generation::Gfx8);
  if (!isE32VectorAlu(format) || getOpInfo(op).hasTrait(trait::kNoE64 | trait::kIgnoresExec)) return false;
  return !target.isAtLeast(Generation::Gfx10) || (op != Op::v_pk_fmac_f16 && !getOpInfo(op).hasTrait(trait::kDot));
}

bool hasSdwa(Op op, const Target& target) {
  const OpInfo& opInfo = getOpInfo(op);
  if (!target.hasFeature(Feature::Sdwa) || !isE32VectorAlu(getFormat(op, target))) return false;
  if (op == Op::v_mac_f32 || op == Op::v_mac_f16) return target.generation == Generation::Gfx8;
  if (op == Op::v_pk_fmac_f16) return target.generation == Generation::Gfx9;
  return opInfo.hasTrait(trait::kSdwa) && (!isRelativeMove(opInfo) || target.isAtLeast(Generation::Gfx10));
}

bool hasE32Dpp(Op op, const Target& target) {
  const OpInfo& opInfo = getOpInfo(op);
  const Format format = getFormat(op, target);
  if (!opInfo.hasTrait(trait::kDpp) || !target.hasFeature(Feature::Dpp)) return false;
  if (format == Format::Vopc) return target.isAtLeast(Generation::Gfx11);
  if (opInfo.dst[0].dwordCount == 2 || opInfo.src[0].dwordCount == 2) return target.hasFeature(Feature::Dpp64Bit);
  if (op == Op::v_pk_fmac_f16) return !target.isAtLeast(Generation::Gfx11);
  return isE32VectorAlu(format) && (!isRelativeMove(opInfo) || target.isAtLeast(Generation::Gfx10));
}

bool hasE64Dpp(Op op, const Target& target) {
  const OpInfo& opInfo = getOpInfo(op);
  return target.isAtLeast(Generation::Gfx11) && opInfo.hasTrait(trait::kDpp) && opInfo.dst[0].dwordCount < 2 &&
         !opInfo.hasTrait(trait::kDouble) && hasE64(op, target);
}

}  // namespace

bool hasForm(Op op, Form form, const Target& target) {
  if (form == Form::DualX || form == Form::DualY) {
    const std::optional<uint8_t> opcode = getDualOpcode(op, target.isa);
    return opcode && target.hasFeature(Feature::Vopd) && target.waveSize == 32 &&
           (form == Form::DualY || *opcode < kFirstDualYOnly);
  }
  if (!isAvailable(op, target)) return false;
  switch (form) {
    case Form::E64: return hasE64(op, target);
    case Form::Sdwa: return hasSdwa(op, target);
    case Form::Dpp: return hasE32Dpp(op, target);
    case Form::Dpp8: return hasE32Dpp(op, target) && target.hasFeature(Feature::Dpp8);
    case Form::E64Dpp:
    case Form::E64Dpp8: return hasE64Dpp(op, target);
    default: return true;
  }
}

}  // namespace riptide::isa
