// The instruction decoder. Identifies the format by its prefix and the operation by its opcode, reads the fields of
// the format's layout, then computes the operand widths.
#include "isa/encoding/decoder.h"

#include <algorithm>
#include <cstring>

#include "isa/encoding/encoder.h"
#include "isa/encoding/layout/layout.h"

namespace riptide::isa {
namespace {

using layout::FormatLayout;

/// The dwords of one instruction, and the number of bytes consumed so far.
class InstDwords {
 public:
  explicit InstDwords(std::span<const uint8_t> bytes) {
    std::memcpy(words_, bytes.data(), std::min<size_t>(bytes.size(), kMaxInstBytes));
  }

  uint32_t peekDword(unsigned index) const { return words_[index]; }
  uint32_t readBits(unsigned position, unsigned width) {
    extendSize(position / 32 * 4 + 4);
    return words_[position / 32] >> position % 32 & ((1U << width) - 1);
  }
  uint32_t readNextDword() {
    size_ += 4;
    return words_[size_ / 4 - 1];
  }
  void extendSize(unsigned bytes) { size_ = std::max(size_, bytes); }
  unsigned size() const { return size_; }

 private:
  uint32_t words_[kMaxInstBytes / 4 + 1] = {};
  unsigned size_ = 0;
};

/// The `Mapper` of layout/layout.h that decodes fields into an `Inst`. Every operand that `opInfo` lists is
/// initially present.
class Reader {
 public:
  static constexpr bool kIsReader = true;

  Inst& inst;
  const OpInfo& opInfo;
  const Target& target;
  const Generation generation;

  Reader(Inst& decodedInst, const Target& forTarget, InstDwords& words)
      : inst(decodedInst),
        opInfo(getOpInfo(decodedInst.op)),
        target(forTarget),
        generation(forTarget.generation),
        words_(words) {
    for (unsigned slot = 0; slot < getEndSlot(opInfo); ++slot)
      setPresent(Slot(slot), getOperandInfo(opInfo, slot).type != OperandType::None);
  }

  /// Sets the width of each operand. Returns false if an operand is not a valid register or constant on the target.
  bool finishOperands() {
    if (opInfo.format == Format::Mimg) inst.src[0].dwordCount = 0;
    for (unsigned slot = 0; slot < getEndSlot(opInfo); ++slot) {
      Operand& operand = getOperand(inst, slot);
      operand.dwordCount = uint8_t(getOperandDwordCount(inst, slot, target));
      if (!operand.isPresent()) operand.code = {};
      if (operand.isVgpr() || operand.isAgpr())
        failed_ |= operand.getRegisterIndex() + operand.dwordCount > encoding::kVectorRegisterCount;
    }
    return !failed_;
  }

  void checkConstraint(bool /*condition*/) {}
  void setPresent(Slot slot, bool present) { getOperand(inst, slot).dwordCount = present ? 1 : 0; }

  void mapFixedBits(unsigned position, unsigned width, uint32_t /*value*/) { words_.readBits(position, width); }
  unsigned mapSelector(unsigned position, unsigned width, unsigned /*value*/) {
    return words_.readBits(position, width);
  }
  template <class Integer>
  void mapInteger(unsigned position, unsigned width, Integer& field, unsigned shift = 0) {
    field = Integer(field | words_.readBits(position, width) << shift);
  }
  void mapSignedOffset(unsigned position, unsigned width) {
    inst.fields.offset = int32_t(words_.readBits(position, width) << (32 - width)) >> (32 - width);
  }
  void mapDim(unsigned position) { inst.fields.dim = ImageDim(words_.readBits(position, 3)); }
  void mapOmod(unsigned position) { mapInteger(position, 2, inst.fields.omod); }

  void mapImplicitFlag(uint32_t /*mask*/) {}
  void mapFlag(unsigned position, uint32_t mask) { inst.fields.flags |= words_.readBits(position, 1) * mask; }
  void mapImplicitModifier(Slot slot, uint8_t mask, bool set) { getOperand(inst, slot).mods |= set ? mask : 0; }
  void mapModifier(unsigned position, Slot slot, uint8_t mask) {
    mapImplicitModifier(slot, mask, words_.readBits(position, 1) != 0);
  }

  void mapImplicitOperand(Slot slot, OperandCode operandCode) { getOperand(inst, slot).code = operandCode; }
  void mapScalar(unsigned position, unsigned width, Slot slot, unsigned shift = 0) {
    const std::optional<OperandCode> operandCode =
        decodeScalarCode(uint8_t(words_.readBits(position, width) << shift), target);
    failed_ |= !operandCode;
    mapImplicitOperand(slot, operandCode.value_or(OperandCode{}));
  }
  void mapOptionalScalar(unsigned position, Slot slot, unsigned offCode) {
    if (words_.readBits(position, 7) == offCode) {
      setPresent(slot, false);
    } else {
      mapScalar(position, 7, slot);
    }
  }
  void mapVector(unsigned position, Slot slot) {
    mapImplicitOperand(slot, PhysicalRegister::makeVgpr(words_.readBits(position, 8)));
  }
  void mapHalfRegister(unsigned position, Slot slot) {
    mapImplicitOperand(slot, PhysicalRegister::makeVgpr(words_.readBits(position, 7)));
    mapModifier(position + 7, slot, mod::kHigh);
  }
  void mapSource(unsigned position, Slot slot) {
    if (words_.readBits(position + 8, 1) != 0) {
      mapVector(position, slot);
    } else {
      mapScalar(position, 8, slot);
    }
  }
  void mapAgprBit(unsigned position, Slot slot) {
    Operand& operand = getOperand(inst, slot);
    if (operand.isVgpr() && (position == layout::kImplicitBit || words_.readBits(position, 1) != 0))
      operand.code = PhysicalRegister::makeAgpr(operand.getRegisterIndex());
  }

 private:
  InstDwords& words_;
  bool failed_ = false;
};

/// Returns the format with the longest prefix that matches `word`.
Format detectFormat(uint32_t word, Isa isa) {
  if (inheritsFrom<Isa::Gfx12>(isa) && (word & layout::kPrefixMask) == layout::kSamplePrefix) return Format::Mimg;
  Format bestFormat = Format::None;
  uint32_t bestMask = 0;
  for (unsigned format = 1; format < kFormatCount; ++format) {
    const FormatLayout& candidate = layout::getFormatLayout(Format(format), isa);
    if (candidate.mask > bestMask && (word & candidate.mask) == candidate.prefix) {
      bestFormat = Format(format);
      bestMask = candidate.mask;
    }
  }
  return bestFormat;
}

Opcode readOpcode(InstDwords& words, Format format, Isa isa) {
  const FormatLayout& formatLayout = layout::getFormatLayout(format, isa);
  words.extendSize(formatLayout.byteCount);
  const unsigned highBit = formatLayout.opcodeHighBit < 0 ? 0 : words.readBits(formatLayout.opcodeHighBit, 1);
  return makeOpcode(format, words.readBits(formatLayout.opcodePosition, formatLayout.opcodeWidth) |
                                highBit << formatLayout.opcodeWidth);
}

/// Sets `inst.form`. The src0 field indicates whether an SDWA or DPP dword follows.
void readForm(Inst& inst, Format format, const InstDwords& words, const Target& target) {
  const bool isVop3 = format == Format::Vop3 || format == Format::Vop3p;
  if (!isVop3 && !isE32VectorAlu(format)) return;
  if (getFormat(inst.op, target) != format) inst.form = Form::E64;
  if (getOpInfo(inst.op).immediate == Immediate::Attribute) return;
  switch (words.peekDword(isVop3 ? 1 : 0) & 0x1ff) {
    case layout::kSrcSdwa: inst.form = isVop3 ? inst.form : Form::Sdwa; break;
    case layout::kSrcDpp: inst.form = isVop3 ? Form::E64Dpp : Form::Dpp; break;
    case layout::kSrcDpp8FetchInactive: inst.fields.flags |= flag::kFetchInactive; [[fallthrough]];
    case layout::kSrcDpp8: inst.form = isVop3 ? Form::E64Dpp8 : Form::Dpp8; break;
    default: break;
  }
}

constexpr unsigned kDualOpcodeCount = 32;

/// Returns the opcode map key of VOPD opcode `number`, in the otherwise unused range of `Format::None`.
Opcode makeDualKey(unsigned number) { return makeOpcode(Format::None, kDualOpcodeCount + number); }

/// Returns the opcode map key of a scaled MFMA. It shares opcode `number` with the unscaled MFMA, so the key sets
/// the top bit.
Opcode makeScaledKey(unsigned number) { return makeOpcode(Format::Vop3p, 0x200 | number); }

bool isScaledMfma(const InstDwords& words) {
  constexpr uint32_t kOpcodeMask = 0xffff0000;
  constexpr uint32_t kLowAbid = 1 << 11;
  return (words.peekDword(0) & kOpcodeMask) == layout::kScalePrefix &&
         words.peekDword(2) >> 23 == layout::kScalePrefix >> 23 && (words.peekDword(2) & kLowAbid) != 0;
}

bool decodeDualPair(DecodedInst& decoded, InstDwords& words, std::span<const Op> ops, const Target& target) {
  decoded.instCount = 2;
  decoded.insts[0] = {.op = ops[makeDualKey(words.readBits(22, 4)).bits], .form = Form::DualX};
  decoded.insts[1] = {.op = ops[makeDualKey(words.readBits(17, 5)).bits], .form = Form::DualY};
  const unsigned firstResult = words.readBits(56, 8);
  const unsigned results[] = {firstResult, words.readBits(49, 7) << 1 | (~firstResult & 1)};
  for (unsigned i = 0; i < 2; ++i) {
    if (decoded.insts[i].op == Op::label) return false;
    Reader reader(decoded.insts[i], target, words);
    layout::mapDualComponent(reader, 32 * i);
    decoded.insts[i].dst[0] = makeVgpr(results[i]);
    if (!reader.finishOperands()) return false;
  }
  return true;
}

bool decodeSingleInst(Inst& inst, InstDwords& words, std::span<const Op> ops, const Target& target) {
  const Format format = detectFormat(words.peekDword(0), target.isa);
  if (format == Format::None) return false;
  inst.op = ops[readOpcode(words, format, target.isa).bits];
  if (inst.op == Op::v_mfma_ld_scale_b32 && isScaledMfma(words)) {
    const Op scaled = ops[makeScaledKey(words.peekDword(2) >> 16 & 0x7f).bits];
    if (scaled != Op::label) inst.op = scaled;
  }
  if (inst.op == Op::label) return false;
  readForm(inst, format, words, target);
  if (!hasForm(inst.op, inst.form, target)) return false;
  Reader reader(inst, target, words);
  layout::mapOperandsAndFields(reader, format);
  const bool mayHaveLiteral =
      isScalarFormat(format) || isE32VectorAlu(format) || isOneOf<Format::Vop3, Format::Vop3p>(format);
  return reader.finishOperands() && (mayHaveLiteral || !hasLiteral(inst));
}

}  // namespace

Decoder::Decoder(const Target& target) : target_(target), ops_(kFormatCount << Opcode::kNumberBits) {
  for (unsigned index = 1; index < kOpCount; ++index) {
    const auto op = Op(index);
    if (const std::optional<uint8_t> dual = getDualOpcode(op, target.isa)) ops_[makeDualKey(*dual).bits] = op;
    if (!isAvailable(op, target)) continue;
    const Opcode opcode = getOpcode(op, target);
    ops_[(getOpInfo(op).hasTrait(trait::kScaled) ? makeScaledKey(opcode.getNumber()) : opcode).bits] = op;
    if (opcode.getFormat() != Format::Vop3p && hasForm(op, Form::E64, target))
      ops_[layout::getVop3Opcode(opcode, target.generation).bits] = op;
  }
}

std::optional<DecodedInst> Decoder::decodeInst(std::span<const uint8_t> bytes) const {
  if (bytes.size() < 4) return std::nullopt;
  InstDwords words(bytes);
  DecodedInst decoded;
  const bool isDual =
      target_.isAtLeast(Generation::Gfx11) && (words.peekDword(0) & layout::kPrefixMask) == layout::kDualPrefix;
  if (!(isDual ? decodeDualPair(decoded, words, ops_, target_)
               : decodeSingleInst(decoded.insts[0], words, ops_, target_)))
    return std::nullopt;
  if (hasLiteral(decoded.insts[0]) || hasLiteral(decoded.insts[1])) {
    const uint32_t literal = words.readNextDword();
    for (Inst& inst : decoded.insts) inst.literal = hasLiteral(inst) ? literal : 0;
  }
  decoded.byteCount = words.size();
  return decoded.byteCount <= bytes.size() ? std::optional(decoded) : std::nullopt;
}

}  // namespace riptide::isa
