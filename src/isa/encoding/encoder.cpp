// The instruction encoder. Packs the format's prefix and opcode, the fields of its layout, then the literal.
#include "isa/encoding/encoder.h"

#include <bit>
#include <cstring>

#include "isa/encoding/layout/layout.h"
#include "isa/encoding/layout/writer.h"
#include "isa/encoding/legality.h"
#include "isa/offsets.h"
#include "isa/syntax/printer.h"
#include "support/error.h"

namespace riptide::isa {
namespace {

static_assert(std::endian::native == std::endian::little);

using layout::Writer;

/// On gfx7, an SMRD offset of this size or more needs a literal dword.
constexpr unsigned kSmrdOffsetLimitBytes = 1024;

const Inst& getDualY(const Inst& first) { return (&first)[1]; }

/// Returns the opcode in the encoding that `inst.form` selects.
Opcode getOpcodeForForm(const Inst& inst, const Target& target) {
  const Opcode opcode = getOpcode(inst.op, target);
  const bool isVop3 = inst.form != Form::Native && isVop3Form(inst.form, opcode.getFormat());
  return isVop3 ? layout::getVop3Opcode(opcode, target.generation) : opcode;
}

bool hasControlDword(Form form) { return form == Form::Sdwa || isDppForm(form); }

unsigned getSizeInFormat(const Inst& inst, Format format, bool withLiteral, const Target& target) {
  const unsigned bytes = layout::getFormatLayout(format, target.isa).byteCount;
  switch (format) {
    case Format::None: return 0;
    case Format::Smem: return unsigned(inst.fields.offset) >= kSmrdOffsetLimitBytes ? 8 : bytes;
    case Format::Mimg:
      return target.isAtLeast(Generation::Gfx12) ? bytes : bytes + (inst.fields.nsaCount + 3U) / 4 * 4;
    case Format::Vop3p:
      if (getOpInfo(inst.op).hasTrait(trait::kScaled)) return 2 * bytes;
      [[fallthrough]];
    default: return bytes + (hasControlDword(inst.form) || withLiteral ? 4 : 0);
  }
}

bool acceptsLiteral(const Inst& inst, Format format, const Target& target) {
  if (hasControlDword(inst.form)) return false;
  if (format == Format::Vop3 || format == Format::Vop3p) return target.hasFeature(Feature::Vop3Literal);
  return isScalarAlu(format) || isE32VectorAlu(format);
}

uint32_t getLiteralDword(const Inst& inst) { return inst.fixup == Fixup::None ? inst.literal : 0; }

bool packDualPair(const Inst& x, const Target& target, uint32_t* words) {
  const Inst& y = getDualY(x);
  if (y.form != Form::DualY || !hasForm(x.op, x.form, target) || !hasForm(y.op, y.form, target)) return false;
  words[0] = layout::kDualPrefix | getDualOpcode(x.op, target.isa).value_or(0) << 22 |
             getDualOpcode(y.op, target.isa).value_or(0) << 17;
  words[2] = getLiteralDword(hasLiteral(x) ? x : y);
  Writer first(x, target, words);
  layout::mapDualComponent(first, 0);
  first.mapVector(56, kDst0);
  Writer second(y, target, words);
  layout::mapDualComponent(second, 32);
  second.mapVector(49, kDst0, 1);
  const bool literalsMatch = !hasLiteral(y) || getLiteralDword(y) == words[2];
  return first.hasSucceeded() && second.hasSucceeded() && literalsMatch &&
         (x.dst[0].getRegisterIndex() ^ y.dst[0].getRegisterIndex()) % 2 == 1;
}

void packOpcode(Writer& writer, Opcode opcode, uint32_t* words) {
  const layout::FormatLayout& format = layout::getFormatLayout(opcode.getFormat(), writer.target.isa);
  uint32_t prefix = format.prefix;
  if (opcode.getFormat() == Format::Mimg && getMaxNsaOperandCount(writer.inst.op, writer.target) == 4)
    prefix = layout::kSamplePrefix;
  const bool isScaled = writer.opInfo.hasTrait(trait::kScaled);
  words[0] = layout::kScalePrefix;
  words[isScaled ? 2 : 0] = prefix | (opcode.getNumber() & ((1U << format.opcodeWidth) - 1))
                                         << format.opcodePosition;
  if (format.opcodeHighBit >= 0)
    writer.mapFixedBits(format.opcodeHighBit, 1, opcode.getNumber() >> format.opcodeWidth);
}

/// Packs `inst` into `words`. Returns the size in bytes, or nullopt if `inst` has no encoding.
[[gnu::flatten]] std::optional<unsigned> packInst(const Inst& inst, const Target& target, uint32_t* words) {
  if (inst.op == Op::label || inst.form == Form::DualY) return 0;
  if (inst.form == Form::DualX)
    return packDualPair(inst, target, words) ? std::optional(getEncodedSize(inst, target)) : std::nullopt;
  if (inst.form == Form::Native ? !isAvailable(inst.op, target) : !hasForm(inst.op, inst.form, target))
    return std::nullopt;
  const Opcode opcode = getOpcodeForForm(inst, target);
  const Format format = opcode.getFormat();
  const bool withLiteral = hasLiteral(inst);
  const unsigned size = getSizeInFormat(inst, format, withLiteral, target);
  Writer writer(inst, target, words);
  packOpcode(writer, opcode, words);
  layout::mapOperandsAndFields(writer, format);
  if (isMemoryFormat(format)) writer.checkConstraint(getOffsetRange(inst.op, target).contains(inst.fields.offset));
  if (isFlatFamily(format) && writer.opInfo.hasTrait(trait::kAtomic))
    writer.checkConstraint(inst.dst[0].isPresent() == ((inst.fields.flags & flag::kGlc) != 0));
  if (withLiteral) {
    if (!acceptsLiteral(inst, format, target)) return std::nullopt;
    words[size / 4 - 1] = getLiteralDword(inst);
  }
  return writer.hasSucceeded() ? std::optional(size) : std::nullopt;
}

[[noreturn, gnu::cold]] void throwEncodingError(const Inst& inst, const Target& target) {
  throw InternalError("cannot encode `" + formatInst(inst, target) + "`: " + describeError(inst, target));
}

}  // namespace

unsigned getEncodedSize(const Inst& inst, const Target& target) {
  if (inst.form == Form::DualY) return 0;
  if (inst.form == Form::DualX) return hasLiteral(inst) || hasLiteral(getDualY(inst)) ? 12 : 8;
  return getSizeInFormat(inst, getOpcodeForForm(inst, target).getFormat(), hasLiteral(inst), target);
}

unsigned encodeInst(const Inst& inst, const Target& target, uint8_t* out) {
  uint32_t words[kMaxInstBytes / 4] = {};
  if (inst.form == Form::DualY) return 0;  // verified and encoded with the preceding DualX
  if (checkOperandRules(inst, target) != nullptr) throwEncodingError(inst, target);
  const std::optional<unsigned> size = packInst(inst, target, words);
  if (!size) throwEncodingError(inst, target);
  std::memcpy(out, words, kMaxInstBytes);
  return *size;
}

bool isEncodable(const Inst& inst, const Target& target) {
  uint32_t words[kMaxInstBytes / 4] = {};
  return packInst(inst, target, words).has_value();
}

}  // namespace riptide::isa
