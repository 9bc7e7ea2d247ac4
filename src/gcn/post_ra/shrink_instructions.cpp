// Instruction shrinking: selects the shortest encoding of each ALU instruction once its registers are known.
#include <llvm/Support/MathExtras.h>

#include <algorithm>

#include "gcn/post_ra/passes.h"
#include "gcn/post_ra/registers.h"
#include "isa/constants.h"
#include "isa/operands.h"
#include "support/error.h"

namespace riptide::gcn {
namespace post_ra {
namespace {

using isa::Form;

/// A multiply-add and its VOP2 forms: with a tied addend, with a literal factor, and with a literal addend.
struct MultiplyAddForms {
  Op op, tiedAddend, literalFactor = Op::label, literalAddend = Op::label;
};

constexpr MultiplyAddForms kMultiplyAdds[] = {
    {Op::v_fma_f32, Op::v_fmac_f32, Op::v_fmamk_f32, Op::v_fmaak_f32},
    {Op::v_fma_f16, Op::v_fmac_f16, Op::v_fmamk_f16, Op::v_fmaak_f16},
    {Op::v_mad_f32, Op::v_mac_f32, Op::v_madmk_f32, Op::v_madak_f32},
    {Op::v_mad_f16, Op::v_mac_f16, Op::v_madmk_f16, Op::v_madak_f16},
    {Op::v_fma_f64, Op::v_fmac_f64},
    {Op::v_fma_dx9_zero_f32, Op::v_fmac_dx9_zero_f32},
    {Op::v_mad_legacy_f32, Op::v_mac_legacy_f32},
};

/// An SALU operation and its SOPK forms, with a sign-extended and a zero-extended 16-bit immediate.
struct SopkForms {
  Op op, signedOp, unsignedOp = Op::label;
};

constexpr SopkForms kSopkForms[] = {
    {Op::s_add_i32, Op::s_addk_i32},
    {Op::s_mul_i32, Op::s_mulk_i32},
    {Op::s_cmp_eq_i32, Op::s_cmpk_eq_i32, Op::s_cmpk_eq_u32},
    {Op::s_cmp_eq_u32, Op::s_cmpk_eq_i32, Op::s_cmpk_eq_u32},
    {Op::s_cmp_lg_i32, Op::s_cmpk_lg_i32, Op::s_cmpk_lg_u32},
    {Op::s_cmp_lg_u32, Op::s_cmpk_lg_i32, Op::s_cmpk_lg_u32},
    {Op::s_cmp_gt_i32, Op::s_cmpk_gt_i32},
    {Op::s_cmp_ge_i32, Op::s_cmpk_ge_i32},
    {Op::s_cmp_lt_i32, Op::s_cmpk_lt_i32},
    {Op::s_cmp_le_i32, Op::s_cmpk_le_i32},
    {Op::s_cmp_gt_u32, Op::label, Op::s_cmpk_gt_u32},
    {Op::s_cmp_ge_u32, Op::label, Op::s_cmpk_ge_u32},
    {Op::s_cmp_lt_u32, Op::label, Op::s_cmpk_lt_u32},
    {Op::s_cmp_le_u32, Op::label, Op::s_cmpk_le_u32},
};

template <typename Entry, size_t kCount>
const Entry* findEntry(const Entry (&entries)[kCount], Op op) {
  const Entry* entry = std::ranges::find(entries, op, &Entry::op);
  return entry == std::end(entries) ? nullptr : entry;
}

bool swapSources(Inst& inst, const Target& target) {
  if (!isa::isAvailable(isa::getCommutedOp(inst.op), target)) return false;
  inst.op = isa::getCommutedOp(inst.op);
  std::swap(inst.src[0], inst.src[1]);
  return true;
}

/// Rewrites the literal move `inst` as `op` applied to `source`, if `source` is an inline constant.
bool tryInlineConstantOp(Inst& inst, Op op, uint32_t source, const Target& target) {
  const std::optional<isa::OperandCode> constant = isa::findInlineConstant(source, isa::OperandType::B32, target);
  if (constant) inst = {.op = op, .dst = {inst.dst[0]}, .src = {{*constant, 1}}};
  return constant.has_value();
}

void shrinkScalarInst(Inst& inst, const Target& target) {
  const bool fitsSigned = llvm::isInt<16>(int32_t(inst.literal));
  const isa::Fields immediate{.offset = uint16_t(inst.literal)};
  if (inst.op == Op::s_mov_b32) {
    if (fitsSigned)
      inst = {.op = Op::s_movk_i32, .dst = {inst.dst[0]}, .fields = immediate};
    else
      tryInlineConstantOp(inst, Op::s_brev_b32, llvm::reverseBits(inst.literal), target);
    return;
  }
  Inst commuted = inst;
  if (commuted.src[0].isLiteral() && !swapSources(commuted, target)) return;
  const SopkForms* forms = findEntry(kSopkForms, commuted.op);
  const Operand other = commuted.src[0];
  if (forms == nullptr || !isScalarRegister(other) || (inst.dst[0].isPresent() && inst.dst[0] != other)) return;
  const bool isSigned = fitsSigned && forms->signedOp != Op::label;
  const Op op = isSigned ? forms->signedOp : llvm::isUInt<16>(inst.literal) ? forms->unsignedOp : Op::label;
  if (isa::isAvailable(op, target))
    inst = {
        .op = op, .dst = {inst.dst[0]}, .src = {inst.dst[0].isPresent() ? Operand{} : other}, .fields = immediate};
}

/// Returns true if the 16-bit operands fit the E32 encoding, where bit 7 of the VGPR number selects the half.
bool canEncodeHalvesInE32(const Inst& inst, const OpInfo& info, const Target& target) {
  // Without real-true16 the assembly syntax cannot name a high half in E32.
  const uint8_t high =
      target.hasFeature(Feature::RealTrue16) && !info.hasTrait(trait::kByteSelect) ? isa::mod::kHigh : 0;
  return std::ranges::all_of(std::array{isa::kDst0, isa::kSrc0, isa::kSrc1, isa::kSrc2}, [&](isa::Slot slot) {
    const Operand operand = isa::getOperand(inst, slot);
    if (!isa::is16Bit(isa::getOperandInfo(info, slot).type) || !operand.isVgpr()) return operand.mods == 0;
    return (operand.mods & ~high) == 0 && operand.getRegisterIndex() < 128;
  });
}

bool canEncodeInE32(const Inst& inst, const Target& target) {
  const OpInfo& info = isa::getOpInfo(inst.op);
  if (inst.fields.omod != 0 || (inst.fields.flags & isa::flag::kClamp)) return false;
  for (const isa::Slot slot : {isa::kDst0, isa::kDst1, isa::kSrc2}) {
    const Operand operand = isa::getOperand(inst, slot);
    if (isa::getOperandInfo(info, slot).type == isa::OperandType::Mask && operand.isPresent() &&
        operand.code != reg::kVcc)
      return false;
  }
  if (info.hasTrait(trait::kTrue16) && target.isAtLeast(Generation::Gfx11))
    return canEncodeHalvesInE32(inst, info, target);
  return (inst.dst[0].mods | inst.src[0].mods | inst.src[1].mods | inst.src[2].mods) == 0;
}

void shrinkMultiplyAdd(Inst& inst, const MultiplyAddForms& forms, const Target& target) {
  if (!canEncodeInE32(inst, target)) return;
  Operand a = inst.src[0], b = inst.src[1];
  const Operand addend = inst.src[2];
  const auto tryRewrite = [&](Op op, Operand first, Operand second, Operand third) {
    if (!isa::isAvailable(op, target)) return false;
    inst.op = op;
    inst.form = Form::Native;
    inst.src[0] = first;
    inst.src[1] = second;
    inst.src[2] = third;
    return true;
  };
  if (!b.isVgpr()) std::swap(a, b);
  if (b.isVgpr() && addend == inst.dst[0] && tryRewrite(forms.tiedAddend, a, b, {})) return;
  if (b.isVgpr() && addend.isLiteral() && tryRewrite(forms.literalAddend, a, b, addend)) return;
  if (a.isLiteral()) std::swap(a, b);
  if (b.isLiteral() && addend.isVgpr()) tryRewrite(forms.literalFactor, a, b, addend);
}

void shrinkVectorInst(Inst& inst, const Target& target) {
  const Format format = isa::getFormat(inst.op, target);
  if (!isa::isE32VectorAlu(format)) {
    if (const MultiplyAddForms* forms = findEntry(kMultiplyAdds, inst.op)) shrinkMultiplyAdd(inst, *forms, target);
    return;
  }
  const bool hasErratum =
      isa::getOpInfo(inst.op).hasTrait(trait::kByteSelect) && target.hasFeature(Feature::CvtFp8Vop1Bug);
  const bool fits =
      !hasErratum && canEncodeInE32(inst, target) &&
      (format == Format::Vop1 || inst.src[1].isVgpr() || (inst.src[0].isVgpr() && swapSources(inst, target)));
  if (!fits && isa::hasForm(inst.op, Form::E64, target)) return;
  inst.form = Form::Native;

  const bool mayPair = target.hasFeature(Feature::Vopd) && target.waveSize == 32;
  if (inst.op == Op::v_mov_b32 && inst.src[0].isLiteral() && inst.fixup == isa::Fixup::None && !mayPair &&
      !tryInlineConstantOp(inst, Op::v_not_b32, ~inst.literal, target))
    tryInlineConstantOp(inst, Op::v_bfrev_b32, llvm::reverseBits(inst.literal), target);
}

}  // namespace
}  // namespace post_ra

void shrinkInstructions(Code& code, const Target& target) {
  using namespace post_ra;
  const bool hasVop3Literal = target.hasFeature(Feature::Vop3Literal);
  for (Inst& inst : code.insts) {
    if (inst.form == Form::E64) {
      shrinkVectorInst(inst, target);
      checkInvariant(
          hasVop3Literal || inst.form != Form::E64 || std::ranges::none_of(inst.src, &Operand::isLiteral),
          "a VOP3 instruction has a literal operand but no E32 form, and the target has no VOP3 literals");
    } else if ((inst.src[0].isLiteral() || inst.src[1].isLiteral()) && inst.fixup == isa::Fixup::None &&
               isa::isScalarAlu(isa::getOpInfo(inst.op).format)) {
      shrinkScalarInst(inst, target);
    }
  }
}

}  // namespace riptide::gcn
