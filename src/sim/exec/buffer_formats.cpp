// Formatted buffer loads and stores, which convert between a memory format and floats or integers in registers.
//
// MTBUF instructions encode the format. MUBUF instructions take the format, and for loads the component selectors,
// from the descriptor. A store writes a whole element, with zeros for the missing components.
#include <cmath>

#include "isa/syntax/keywords.h"
#include "sim/exec/addressing.h"
#include "sim/exec/operands.h"
#include "sim/exec/texel_registers.h"
#include "sim/support/floats.h"
#include "support/enum_set.h"

namespace riptide::sim {
namespace {

enum class NumberFormat : uint8_t { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Reserved, Float };

/// The bit width of each component, least significant first, indexed by data format.
constexpr std::array<uint8_t, 4> kComponentBitWidths[] = {{},
                                                          {8},
                                                          {16},
                                                          {8, 8},
                                                          {32},
                                                          {16, 16},
                                                          {11, 11, 10},
                                                          {10, 11, 11},
                                                          {2, 10, 10, 10},
                                                          {10, 10, 10, 2},
                                                          {8, 8, 8, 8},
                                                          {32, 32},
                                                          {16, 16, 16, 16},
                                                          {32, 32, 32},
                                                          {32, 32, 32, 32},
                                                          {}};
constexpr unsigned kDataFormat4x32 = 14;
/// A selector is 0 or 1 for that constant, or 4 plus a component index.
constexpr uint32_t kIdentitySelectors = 4 | 5 << 3 | 6 << 6 | 7 << 9;

struct BufferFormat {
  std::array<uint8_t, 4> widths;
  NumberFormat numberFormat;

  bool isSigned() const {
    return numberFormat == NumberFormat::Snorm || numberFormat == NumberFormat::Sscaled ||
           numberFormat == NumberFormat::Sint;
  }
  bool isNormalized() const { return isOneOf<NumberFormat::Unorm, NumberFormat::Snorm>(numberFormat); }
  bool isInteger() const { return numberFormat == NumberFormat::Uint || numberFormat == NumberFormat::Sint; }
  double getMaxValue(unsigned bitWidth) const { return double(makeLowMask(isSigned() ? bitWidth - 1 : bitWidth)); }
  static FloatFormat getSmallFloatFormat(unsigned bitWidth) {
    return bitWidth == 16 ? kF16 : FloatFormat{5, uint8_t(bitWidth - 5), 15};
  }

  double decodeComponent(uint32_t field, unsigned bitWidth) const {
    if (numberFormat == NumberFormat::Float)
      return bitWidth == 32 ? std::bit_cast<float>(field) : widenFloat(field, getSmallFloatFormat(bitWidth));
    const double integer = isSigned() ? double(int64_t(signExtend(field, bitWidth))) : field;
    return isNormalized() ? std::max(integer / getMaxValue(bitWidth), -1.0) : integer;
  }
  uint32_t encodeComponent(double value, unsigned bitWidth) const {
    if (numberFormat == NumberFormat::Float)
      return bitWidth == 32 ? std::bit_cast<uint32_t>(float(value))
                            : narrowFloat(bitWidth < 16 && value < 0 ? 0 : value, getSmallFloatFormat(bitWidth));
    if (std::isnan(value)) return 0;
    const double minValue =
        !isSigned() ? 0 : -getMaxValue(bitWidth) - (numberFormat == NumberFormat::Snorm ? 0 : 1);
    return int64_t(std::clamp(std::nearbyint(isNormalized() ? value * getMaxValue(bitWidth) : value), minValue,
                              getMaxValue(bitWidth)));
  }

  uint32_t convertToRegister(double value, bool isHalf) const {
    return isInteger() ? uint32_t(int64_t(value))
           : isHalf    ? narrowFloat(value, kF16)
                       : std::bit_cast<uint32_t>(float(value));
  }
  double convertFromRegister(uint32_t bits, bool isHalf) const {
    if (isInteger()) return isSigned() ? double(int64_t(signExtend(bits, isHalf ? 16 : 32))) : bits;
    return isHalf ? widenFloat(bits, kF16) : std::bit_cast<float>(bits);
  }
};

/// Decodes the format field `code`. Before gfx10, bits 0-3 are the data format and bits 4-6 the number format.
BufferFormat decodeBufferFormat(uint32_t code, const Target& target) {
  for (unsigned data = 1; data <= kDataFormat4x32; ++data) {
    for (unsigned number = 0; number < 8; ++number) {
      const bool isMatch = target.isAtLeast(Generation::Gfx10)
                               ? isa::syntax::getUnifiedFormat(data, number, target.generation) == code
                               : code == (data | number << 4);
      if (isMatch) return {kComponentBitWidths[data], NumberFormat(number)};
    }
  }
  throw Fault(Fault::Kind::Unsupported, "the buffer format " + std::to_string(code) + " is not valid");
}

BufferFormat getBufferFormat(Wave& wave, const isa::Inst& inst) {
  if (isa::getOpInfo(inst.op).format == isa::Format::Mtbuf)
    return decodeBufferFormat(extractBits(inst.fields.control, 8, 7), wave.target);
  if (wave.machine.graphics.hasOpaqueDescriptors)
    return {kComponentBitWidths[kDataFormat4x32], NumberFormat::Float};
  const uint32_t word = wave.getScalar(inst.src[2].getRegister() + 3);
  return decodeBufferFormat(wave.target.isAtLeast(Generation::Gfx10)
                                ? extractBits(word, 12, wave.target.isAtLeast(Generation::Gfx11) ? 6 : 7)
                                : extractBits(word, 15, 4) | extractBits(word, 12, 3) << 4,
                            wave.target);
}

/// Executes a formatted load or store. `DecodedInst::handlerData` is the component count, plus 8 for d16.
void executeFormattedAccess(Wave& wave, const DecodedInst& original) {
  const isa::Inst& inst = original.inst;
  const BufferFormat format = getBufferFormat(wave, inst);
  unsigned bitOffsets[5] = {};
  for (unsigned i = 0; i < 4; ++i) bitOffsets[i + 1] = bitOffsets[i] + format.widths[i];
  DecodedInst decoded = original;
  decoded.access.byteCount = bitOffsets[4] / 8;
  LaneLocations locations;
  computeBufferAddresses(wave, decoded, locations);

  const bool isHalf = decoded.handlerData & 8, isStore = decoded.access.kind == MemoryAccess::Kind::Store;
  const bool hasSelectors =
      isa::getOpInfo(inst.op).format == isa::Format::Mubuf && !wave.machine.graphics.hasOpaqueDescriptors;
  const uint32_t selectors = hasSelectors ? wave.getScalar(inst.src[2].getRegister() + 3) : kIdentitySelectors;
  const TexelRegisters registers(wave, isStore ? inst.src[1] : inst.dst[0], isHalf);
  // 32-bit components are copied without conversion, which preserves signalling NaNs.
  const bool isRaw = format.widths[0] == 32 && !isHalf &&
                     isOneOf<NumberFormat::Uint, NumberFormat::Sint, NumberFormat::Reserved, NumberFormat::Float>(
                         format.numberFormat);
  const bool isReversed = wave.machine.nondeterminism.reversesOrder;
  forEachLane(isReversed ? reverseBits(wave.getExec()) : wave.getExec(), [&](unsigned bit) {
    const unsigned lane = isReversed ? 63 - bit : bit;
    const bool isInRange = locations[lane].validByteCount >= decoded.access.byteCount;
    uint32_t element[4] = {};
    if (isInRange && !isStore)
      loadBytes(wave, locations[lane], reinterpret_cast<uint8_t*>(element), decoded.access.byteCount);
    for (unsigned i = 0; i < decoded.handlerData % 8; ++i) {
      const unsigned selector = isStore ? 4 + i : extractBits(selectors, 3 * i, 3), component = selector % 4;
      const unsigned bitWidth = selector < 4 ? 0 : format.widths[component];
      uint32_t& dword = element[bitOffsets[component] / 32 % 4];
      if (isStore && bitWidth != 0) {
        const uint32_t data = registers.readComponent(lane, i);
        dword |= (isRaw ? data
                        : format.encodeComponent(format.convertFromRegister(data, isHalf), bitWidth) &
                              makeLowMask(bitWidth))
                 << bitOffsets[i] % 32;
      } else if (!isStore && bitWidth != 0) {
        const uint32_t field = extractBits(dword, bitOffsets[component] % 32, bitWidth);
        registers.writeComponent(
            lane, i, isRaw ? field : format.convertToRegister(format.decodeComponent(field, bitWidth), isHalf));
      } else if (!isStore) {
        registers.writeComponent(lane, i, format.convertToRegister(selector == 1 || selector == 7 ? 1 : 0, isHalf));
      }
    }
    if (isInRange && isStore)
      storeBytes(wave, locations[lane], reinterpret_cast<uint8_t*>(element), decoded.access.byteCount);
    if (inst.fields.flags & isa::flag::kTfe) registers.clearStatus(lane);
  });
}

}  // namespace

DecodedInst::Handler bindBufferFormats(DecodedInst& decoded, std::string_view name, const Target& /*target*/) {
  if (!isa::isBuffer(isa::getOpInfo(decoded.inst.op).format) || !containsSubstring(name, "_format_") ||
      containsSubstring(name, "_hi_") || (decoded.inst.fields.flags & isa::flag::kLds))
    return nullptr;
  decoded.access.kind = containsSubstring(name, "store") ? MemoryAccess::Kind::Store : MemoryAccess::Kind::Load;
  decoded.handlerData = name.size() - name.rfind('_') - 1 + (containsSubstring(name, "d16") ? 8 : 0);
  return executeFormattedAccess;
}

}  // namespace riptide::sim
