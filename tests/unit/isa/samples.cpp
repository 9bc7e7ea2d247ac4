#include "samples.h"

#include "isa/encoding/legality.h"
#include "isa/image.h"
#include "isa/operands.h"

namespace riptide::isa::testing {
namespace {

Operand makeBaselineOperand(const Inst& inst, unsigned slot, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  const OperandInfo& expected = getOperandInfo(opInfo, slot);
  if (expected.type == OperandType::Mask) return makeRegisterOperand(reg::kVcc);
  if (expected.banks == bank::kConstant) return {code::kLiteral, 1};
  const bool isAccumulator = opInfo.hasTrait(trait::kMfma) && (slot == kDst0 || slot == kSrc2) &&
                             !target.hasFeature(Feature::UnifiedVgprs);
  const unsigned registerIndex =
      isBufferOrImage(opInfo.format) && slot == kSrc1 ? 2 : 2 + 32 * slot - (slot > kDst1 ? 32 : 0);
  if (expected.banks == bank::kAgpr || isAccumulator)
    return makeRegisterOperand(PhysicalRegister::makeAgpr(registerIndex));
  if ((expected.banks & bank::kVgpr) != 0) return makeVgpr(registerIndex);
  if (opInfo.format == Format::Sopk && getOpName(inst.op).starts_with("s_waitcnt"))
    return makeRegisterOperand(reg::kNull);
  if (getOpName(inst.op).find("barrier") != std::string_view::npos && opInfo.format == Format::Sop1 &&
      slot == kSrc0)
    return makeRegisterOperand(reg::kM0);
  if (isVectorAlu(opInfo.format) && slot > kSrc0) return {OperandCode::makeInlineInteger(3), 1};
  return makeSgpr(opInfo.format == Format::Smem && slot == kSrc2 ? 16 : 16 + 16 * slot);
}

/// Returns `inst` with the operand widths that its fields require, adding or removing field-dependent operands.
Inst fixOperandWidths(Inst inst, const Target& target) {
  for (unsigned slot = 0; slot < getEndSlot(getOpInfo(inst.op)); ++slot) {
    Operand& operand = getOperand(inst, slot);
    const auto dwordCount = uint8_t(getOperandDwordCount(inst, slot, target));
    if (!operand.isPresent() && dwordCount != 0) operand.code = makeBaselineOperand(inst, slot, target).code;
    operand = {dwordCount == 0 ? OperandCode{} : operand.code, dwordCount, operand.mods};
  }
  return inst;
}

Inst convertToNsa(Inst inst, const Target& target) {
  inst.fields.nsaCount = uint8_t(getNsaOperandCount(inst, target) - 1);
  for (unsigned i = 0; i < std::size(inst.nsa); ++i)
    inst.nsa[i] = uint8_t(i < inst.fields.nsaCount ? 100 + 5 * i : 0);
  return inst;
}

void setBaselineFields(Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  if (inst.form == Form::Sdwa)
    inst.fields.control = opInfo.hasTrait(trait::kByteSelect) ? 0x400
                          : opInfo.hasTrait(trait::kReadsDst) ? 0x4126
                                                              : 0x4125;
  if (isDpp16(inst.form)) inst.fields.control = target.hasFeature(Feature::Dpp64Bit) ? 0xa50153 : 0xa50112;
  if (isDpp8(inst.form)) inst.fields.control = 0x053977;
  if (opInfo.immediate != Immediate::None && opInfo.format != Format::Smem) inst.fields.offset = 3;
  if (opInfo.format == Format::Mtbuf) inst.fields.control = 22 << 8;
  if (opInfo.hasTrait(trait::kAlwaysGds)) inst.fields.flags |= flag::kGds;
  if (inst.op == Op::buffer_store_lds_dword) inst.fields.flags |= flag::kLds;
  if (isReturnOnlyAtomic(inst.op)) inst.fields.flags |= flag::kGlc;
  if (opInfo.format != Format::Mimg) return;
  if (!opInfo.hasTrait(trait::kBvh)) inst.fields.dmask = getOpName(inst.op).ends_with("cmpswap") ? 3 : 1;
  if (inst.op == Op::image_msaa_load) inst.fields.dim = ImageDim::D2Msaa;
  if (target.isAtLeast(Generation::Gfx12)) inst = convertToNsa(inst, target);
}

class MutationGenerator {
 public:
  MutationGenerator(const Inst& baseline, const Target& target)
      : baseline_(baseline), opInfo_(getOpInfo(baseline.op)), target_(target) {}

  std::vector<Inst> generateAll() {
    for (unsigned slot = 0; slot < getEndSlot(opInfo_); ++slot)
      if (getOperand(baseline_, slot).isPresent()) mutateOperand(slot);
    for (uint32_t bit = 1; bit <= flag::kZeroOffset; bit *= 2)
      addMutation([&](Inst& inst) { inst.fields.flags ^= bit; });
    addMutation([](Inst& inst) { inst.fields.omod = 3; });
    if (isMemoryFormat(opInfo_.format)) mutateMemoryFields();
    if (isScalarAlu(opInfo_.format) && opInfo_.immediate != Immediate::None)
      for (const int32_t offset : {0, 0x22, 0x91, 0x3f70, 0x7fff})
        addMutation([&](Inst& inst) { inst.fields.offset = offset; });
    if (opInfo_.hasTrait(trait::kMfma))
      addMutation(
          [](Inst& inst) { inst.fields.control = getOpInfo(inst.op).hasTrait(trait::kSparse) ? 0x11 : 0x200; });
    return std::move(mutations_);
  }

 private:
  void addMutation(auto mutateInst) {
    Inst inst = baseline_;
    mutateInst(inst);
    if (inst.fields.nsaCount != 0 || (opInfo_.format == Format::Mimg && target_.isAtLeast(Generation::Gfx12)))
      inst = convertToNsa(inst, target_);
    mutations_.push_back(fixOperandWidths(inst, target_));
  }

  void mutateOperand(unsigned slot) {
    const bool isRegisterOnly = (getOperandInfo(opInfo_, slot).banks & bank::kConstant) == 0;
    for (const OperandCode operandCode :
         {reg::kSgpr0 + 8, reg::kM0, reg::kExec, reg::kVgpr0 + 200, reg::kAgpr0 + 2})
      addMutation([&](Inst& inst) { getOperand(inst, slot).code = operandCode; });
    for (const uint8_t mask : {mod::kNeg, mod::kAbs, mod::kHigh, mod::kOpSelHi, mod::kNegHigh, mod::kSext})
      addMutation([&](Inst& inst) { getOperand(inst, slot).mods ^= mask; });
    addMutation([&](Inst& inst) { getOperand(inst, slot) = {}; });
    if (isRegisterOnly) return;
    for (const OperandCode operandCode : {OperandCode::makeInlineInteger(-6), code::kHalf, code::kInv2Pi})
      addMutation([&](Inst& inst) { getOperand(inst, slot).code = operandCode; });
    for (const uint32_t literal : {0x1234U, 1U, 0x3c00U, 0xfff0U}) {
      addMutation([&](Inst& inst) {
        getOperand(inst, slot).code = code::kLiteral;
        inst.literal = literal;
      });
    }
  }

  void mutateMemoryFields() {
    const OffsetRange range = getOffsetRange(baseline_.op, target_);
    for (const int32_t offset : {range.min, range.max & ~3}) {
      addMutation([&](Inst& inst) {
        inst.fields.offset = offset;
        if (opInfo_.format == Format::Smem) inst.src[1] = {};
      });
    }
    if (target_.isAtLeast(Generation::Gfx12) && opInfo_.hasTrait(trait::kLoad | trait::kStore | trait::kAtomic) &&
        opInfo_.format != Format::Ds)
      addMutation([](Inst& inst) { inst.fields.control |= 0x22; });
    if (opInfo_.format != Format::Mimg || opInfo_.hasTrait(trait::kBvh) || !target_.isAtLeast(Generation::Gfx10))
      return;
    addMutation([&](Inst& inst) {
      if (inst.op != Op::image_msaa_load) inst.fields.dim = ImageDim::D3;
      inst = convertToNsa(inst, target_);
    });
  }

  const Inst& baseline_;
  const OpInfo& opInfo_;
  const Target& target_;
  std::vector<Inst> mutations_;
};

}  // namespace

Inst makeBaselineInst(Op op, Form form, const Target& target) {
  const OpInfo& opInfo = getOpInfo(op);
  Inst inst{.op = op, .form = form};
  setBaselineFields(inst, target);
  for (unsigned slot = 0; slot < getEndSlot(opInfo); ++slot) {
    if (getOperandInfo(opInfo, slot).type == OperandType::None) continue;
    getOperand(inst, slot) = makeBaselineOperand(inst, slot, target);
    if (slot >= kSrc0 && hasOpSelHi(opInfo, target) && !opInfo.hasTrait(trait::kMfma))
      getOperand(inst, slot).mods = mod::kOpSelHi;
  }
  if (opInfo.format == Format::Scratch) inst.src[2] = {};
  if (opInfo.format == Format::Mimg) inst.src[0].dwordCount = 0;
  if (hasLiteral(inst)) inst.literal = 0x1234;
  return fixOperandWidths(inst, target);
}

std::vector<Inst> generateMutations(const Inst& baseline, const Target& target) {
  return MutationGenerator(baseline, target).generateAll();
}

}  // namespace riptide::isa::testing
