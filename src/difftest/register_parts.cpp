#include "difftest/register_parts.h"

#include <algorithm>

#include "sim/support/floats.h"

namespace riptide::difftest {

using namespace sim;
using Kind = ScalarType::Kind;

uint32_t RegisterPart::extractValue(uint32_t contents) const {
  if (!isWidened) return contents & makeLowMask(bitCount);
  return narrowFloat(std::bit_cast<float>(contents), member->type.kind == Kind::Bfloat ? kBf16 : kF16);
}

std::vector<RegisterPart> splitIntoParts(const Parameter& value, const Target& target) {
  std::vector<RegisterPart> parts;
  for (const Member& member : value.members) {
    const unsigned bits = member.type.bits;
    const bool has16BitInsts = target.hasFeature(Feature::Insts16Bit);
    const bool isWidened = bits == 16 && !has16BitInsts && member.type.kind != Kind::Integer;
    for (unsigned element = 0; element < member.elementCount; ++element) {
      const bool isPair = bits == 16 && has16BitInsts && element + 1 < member.elementCount;
      for (unsigned dword = 0; dword * 32 < bits; ++dword) {
        const bool isExtended =
            value.extension != Parameter::Extension::None && member.elementCount == 1 && bits < 32;
        parts.push_back({&member, element, dword,
                         isPair || isWidened || isExtended ? 32 : std::min(bits - 32 * dword, 32u), isPair,
                         isWidened});
      }
      if (isPair) ++element;
    }
  }
  return parts;
}

uint32_t getArgumentPart(const Trial& trial, size_t index, const RegisterPart& part, unsigned lane) {
  const auto getElementDword = [&](unsigned element) {
    std::vector<uint8_t> bytes = trial.inputs.generateArgument(index, *part.member, element, lane);
    bytes.resize(roundUp(bytes.size(), 4));
    return readValueAt<uint32_t>(bytes, 4 * part.dword);
  };
  const ScalarType type = part.member->type;
  const uint32_t value = getElementDword(part.element);
  if (part.isPair) return value | getElementDword(part.element + 1) << 16;
  if (part.isWidened)
    return std::bit_cast<uint32_t>(float(widenFloat(value, type.kind == Kind::Bfloat ? kBf16 : kF16)));
  if (type.bits < 32 && trial.signature.parameters[index].extension == Parameter::Extension::Sign)
    return signExtend(value, type.bits);
  return value | (hashCombine(trial.machine.nondeterminism.uninitializedSeed, lane) & ~makeLowMask(part.bitCount));
}

uint32_t getModeRegister(const Signature& signature, const Target& target) {
  const bool hasModeBits = !target.isAtLeast(Generation::Gfx12);
  return signature.denormals32 << 4 | signature.denormals16And64 << 6 |
         (signature.ieee && hasModeBits ? mode::kIeee : 0) |
         (signature.dx10Clamp || !hasModeBits ? mode::kDx10Clamp : 0);
}

}  // namespace riptide::difftest
