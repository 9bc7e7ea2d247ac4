// Computes operand widths, and maps special registers to and from the hardware codes of each generation.
#include "isa/operands.h"

#include "isa/constants.h"
#include "isa/image.h"

namespace riptide::isa {
namespace {

/// A range of operand codes and its hardware encoding in a range of generations.
struct CodeRange {
  OperandCode firstCode;
  uint8_t codeCount;
  uint8_t firstHardwareCode;
  Generation minGeneration;
  Generation maxGeneration = Generation{UINT8_MAX};  // by default, every later generation inherits the range

  bool isAvailableIn(Generation generation) const {
    return generation >= minGeneration && generation <= maxGeneration;
  }
};

using enum Generation;
/// The most frequent operands are first.
constexpr CodeRange kSpecialCodes[] = {
    {reg::kVcc, 2, 106, Gfx6},
    {reg::kExec, 2, encoding::kExec, Gfx6},
    {code::kLiteral, 1, encoding::kLiteral, Gfx6},
    {code::kHalf, 8, 240, Gfx6},
    {reg::kM0, 1, 124, Gfx6, Gfx10},
    {reg::kM0, 1, 125, Gfx11},
    {reg::kNull, 1, 125, Gfx10, Gfx10},
    {reg::kNull, 1, 124, Gfx11},
    {code::kInv2Pi, 1, 248, Gfx8},
    {reg::kScc, 1, 253, Gfx6},
    {reg::kVccZ, 2, 251, Gfx6, Gfx10},
    {reg::kLdsDirect, 1, 254, Gfx6, Gfx10},
    {reg::kSharedBase, 4, 235, Gfx9},
    {reg::kPopsExitingWaveId, 1, 239, Gfx9, Gfx10},
    {reg::kTtmp0, 12, 112, Gfx6, Gfx8},
    {reg::kTtmp0, 16, 108, Gfx9},
    {reg::kTba, 4, 108, Gfx6, Gfx8},
    {reg::kFlatScratch, 2, 104, Gfx7, Gfx7},
    {reg::kFlatScratch, 4, 102, Gfx8, Gfx9},  // and xnack_mask
};

/// An inline integer n is encoded as kZeroEncoding + n, or as kMaxIntegerEncoding - n if it is negative.
constexpr int kZeroEncoding = 128;
constexpr int kMaxIntegerEncoding = kZeroEncoding + kMaxInlineInteger;

bool hasFlag(const Inst& inst, uint32_t flags) { return (inst.fields.flags & flags) != 0; }

unsigned getAddressDwordCount(const Inst& inst, Format format, const Target& target) {
  switch (format) {
    case Format::Flat: return 2;
    case Format::Global: return inst.src[2].isPresent() ? 1 : 2;
    case Format::Scratch: return inst.src[0].isPresent() ? 1 : 0;
    case Format::Mimg: return getImageAddressOperand(inst, 0, target).dwordCount;
    default:
      if (hasFlag(inst, flag::kAddr64)) return 2;
      return (hasFlag(inst, flag::kOffen) ? 1 : 0) + (hasFlag(inst, flag::kIdxen) ? 1 : 0);
  }
}

/// Returns the width of MFMA input A or B from its element format in cbsz or blgp: 8-bit for formats 0 and 1, 6-bit
/// for 2 and 3, otherwise 4-bit.
unsigned getMixedFormatDwordCount(const Inst& inst, unsigned slot) {
  const unsigned format = inst.fields.control >> (slot == kSrc0 ? 0 : 8) & 7;
  return format < 2 ? 8 : format < 4 ? 6 : 4;
}

bool isOptionalOperand(Format format, unsigned slot) {
  return format == Format::Export || (format == Format::Smem && slot == kSrc1) ||
         (isFlatFamily(format) && slot == kSrc2);
}

unsigned getResultDwordCount(const Inst& inst, const OpInfo& opInfo, const Target& target) {
  if (opInfo.format == Format::Ds || (opInfo.format != Format::Smem && !isVectorMemory(opInfo.format)))
    return getDstDwordCount(inst.op, 0, target);
  if (hasFlag(inst, flag::kLds) || (opInfo.hasTrait(trait::kAtomic) && !hasFlag(inst, flag::kGlc))) return 0;
  if (opInfo.format == Format::Mimg) return getImageDataDwordCount(inst, target);
  const bool hasStatusDword = opInfo.hasTrait(trait::kLoad) && hasFlag(inst, flag::kTfe);
  return getDstDwordCount(inst.op, 0, target) + (hasStatusDword ? 1 : 0);
}

}  // namespace

unsigned getOperandDwordCount(const Inst& inst, unsigned slot, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  const OperandInfo& operand = getOperandInfo(opInfo, slot);
  if (operand.type == OperandType::None) return 0;
  if (slot == kDst0) return getResultDwordCount(inst, opInfo, target);
  if (slot == kDst1) return getDstDwordCount(inst.op, 1, target);
  if (slot == kScaleB) return 1;
  if (isOptionalOperand(opInfo.format, slot) && !getOperand(inst, slot).isPresent()) return 0;
  if (operand.type == OperandType::Any) {
    if (slot == kSrc0) return getAddressDwordCount(inst, opInfo.format, target);
    if (slot == kSrc1) return getImageDataDwordCount(inst, target);
    return opInfo.hasTrait(trait::kBvh) ? 4 : 8;
  }
  if (opInfo.hasTrait(trait::kMfma) && slot <= kSrc1 && opInfo.src[0].dwordCount == 8)
    return getMixedFormatDwordCount(inst, slot);
  return getSrcDwordCount(inst.op, slot - kSrc0, target);
}

std::optional<uint8_t> encodeScalarCode(OperandCode operandCode, const Target& target) {
  if (operandCode.isInlineInteger()) {
    const int value = operandCode.getInlineInteger();
    return uint8_t(value >= 0 ? kZeroEncoding + value : kMaxIntegerEncoding - value);
  }
  if (operandCode.isInRange(reg::kSgpr0, getAddressableSgprCount(target.generation)))
    return uint8_t(operandCode.getRegister().getIndex());
  for (const CodeRange& range : kSpecialCodes) {
    const unsigned index = operandCode.getNumber() - range.firstCode.getNumber();
    if (index < range.codeCount && range.isAvailableIn(target.generation))
      return uint8_t(range.firstHardwareCode + index);
  }
  return std::nullopt;
}

std::optional<OperandCode> decodeScalarCode(uint8_t hardwareCode, const Target& target) {
  if (hardwareCode < getAddressableSgprCount(target.generation)) return PhysicalRegister::makeSgpr(hardwareCode);
  if (hardwareCode >= kZeroEncoding && hardwareCode <= kMaxIntegerEncoding - kMinInlineInteger)
    return OperandCode::makeInlineInteger(hardwareCode <= kMaxIntegerEncoding ? hardwareCode - kZeroEncoding
                                                                              : kMaxIntegerEncoding - hardwareCode);
  for (const CodeRange& range : kSpecialCodes) {
    const unsigned index = hardwareCode - range.firstHardwareCode;
    if (index < range.codeCount && range.isAvailableIn(target.generation))
      return OperandCode::makeFromNumber(range.firstCode.getNumber() + index);
  }
  return std::nullopt;
}

}  // namespace riptide::isa
