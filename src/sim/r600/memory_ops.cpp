// Executes fetch clauses, RAT (random access target) writes and exports.
//
// For a kernel, vertex buffers 1, 2 and 3 are global memory, .text and the parameters, and RAT 0 is global memory
// as an array of dwords. Images are not modelled: a texture instruction returns a hash of its fields and operands.
#include "sim/r600/wave.h"
#include "sim/support/bytes.h"
#include "sim/support/fault.h"

namespace riptide::sim::r600 {
namespace {

constexpr unsigned kMaskedSelector = 7;

uint32_t selectComponent(const std::array<uint32_t, 4>& vector, unsigned selector) {
  return selector < 4 ? vector[selector] : selector == 5 ? 0x3f800000 : 0;
}

/// Returns the new memory value for the RAT atomic `opcode`.
uint32_t applyRatAtomic(unsigned opcode, uint32_t old, uint32_t data, uint32_t expected) {
  // The old value is written to a separate return buffer, which is not modelled.
  constexpr unsigned kReturnFlag = 32;
  switch (opcode == kReturnFlag + 2 ? 1 : opcode & ~kReturnFlag) {
    case 1: return data;
    case 4: return old == expected ? data : old;
    case 7: return old + data;
    case 8: return old - data;
    case 10: return std::min(int32_t(old), int32_t(data));
    case 11: return std::min(old, data);
    case 12: return std::max(int32_t(old), int32_t(data));
    case 13: return std::max(old, data);
    case 14: return old & data;
    case 15: return old | data;
    case 16: return old ^ data;
    case 18: return old >= data ? 0 : old + 1;
    case 19: return old == 0 || old > data ? data : old - 1;
    default:
      throw Fault(Fault::Kind::Unsupported, "the RAT operation " + std::to_string(opcode) + " is not supported");
  }
}

}  // namespace

void Wave::executeFetchClause(uint64_t word) {
  const uint32_t start = extractBits(word, 0, 24), count = extractBits(word, 42, 6) + 1;
  checkConstraint(start % 2 == 0 && count <= 16, "a fetch clause is misaligned, or has more than 16 instructions");
  std::vector<uint32_t> written;  // The fetches of a clause execute in parallel.
  for (uint32_t i = 0; i < count; ++i) {
    countInst();
    const uint64_t first = readCodeWord(machine_.object, machine_.entry, start + 2 * i);
    const uint64_t second = readCodeWord(machine_.object, machine_.entry, start + 2 * i + 1);
    const bool isVertex = extractBits(first, 0, 5) == 0;
    for (unsigned source = 0; source < (isVertex ? 1 : 4); ++source) {
      const unsigned channel = isVertex ? extractBits(first, 24, 2) : extractBits(second, 20 + 3 * source, 3);
      checkConstraint(channel >= 4 || std::ranges::count(written, 4 * extractBits(first, 16, 7) + channel) == 0,
                      "a fetch reads the result of an earlier fetch in the same clause");
    }
    const uint32_t registerIndex = extractBits(first, 32, 7);
    const auto getSelector = [&](unsigned channel) { return extractBits(first, 41 + 3 * channel, 3); };
    forEachLane(activeMask_, [&](unsigned lane) {
      const std::array<uint32_t, 4> vector = fetchVector(first, second, lane);
      for (unsigned channel = 0; channel < 4; ++channel)
        if (getSelector(channel) != kMaskedSelector)
          getRegister(registerIndex, channel)[lane] = selectComponent(vector, getSelector(channel));
    });
    for (unsigned channel = 0; channel < 4; ++channel)
      if (getSelector(channel) != kMaskedSelector) written.push_back(4 * registerIndex + channel);
  }
}

uint32_t Wave::fetchBytes(unsigned buffer, uint32_t address, unsigned byteCount) {
  const auto sliceFromAddress = [&](std::span<const uint8_t> contents) {
    return contents.subspan(std::min<size_t>(address, contents.size()));
  };
  std::span<const uint8_t> bytes;
  if (buffer == 1) bytes = machine_.memory.getBytesAt(address, false);
  if (buffer == 2) bytes = sliceFromAddress(machine_.object.text);
  if (buffer == 3) bytes = sliceFromAddress(machine_.parameters);
  if (bytes.size() < byteCount || address % byteCount != 0)
    throw Fault(Fault::Kind::OutOfBounds,
                "a fetch at " + formatHex(address) + " is misaligned or outside buffer " + std::to_string(buffer));
  uint32_t value = 0;
  copyBytes(&value, bytes.data(), byteCount);
  return value;
}

uint32_t Wave::readSwizzled(uint32_t registerIndex, unsigned selector, unsigned lane) {
  return selector < 4 ? getRegister(registerIndex, selector)[lane] : selectComponent({}, selector);
}

std::array<uint32_t, 4> Wave::fetchVector(uint64_t first, uint64_t second, unsigned lane) {
  const uint32_t source = extractBits(first, 16, 7), buffer = extractBits(first, 8, 8);
  std::array<uint32_t, 4> vector{};
  if (extractBits(first, 0, 5) != 0) {
    uint64_t hash =
        hashCombine(hashCombine(extractBits(first, 0, 16), extractBits(first, 60, 4)), extractBits(second, 0, 20));
    for (unsigned i = 0; i < 4; ++i)
      hash = hashCombine(hash, readSwizzled(source, extractBits(second, 20 + 3 * i, 3), lane));
    for (unsigned i = 0; i < 4; ++i) vector[i] = std::bit_cast<uint32_t>(float(extractBits(hash, 8 * i, 8)) / 256);
    return vector;
  }
  static constexpr std::pair<unsigned, unsigned> kFormatBytes[] = {{0x01, 1}, {0x05, 2},  {0x0d, 4},
                                                                   {0x1d, 8}, {0x22, 16}, {0x23, 16}};
  const auto* format =
      std::ranges::find(kFormatBytes, extractBits(first, 54, 6), &std::pair<unsigned, unsigned>::first);
  if (format == std::end(kFormatBytes))
    throw Fault(Fault::Kind::Unsupported,
                "the vertex fetch format " + formatHex(extractBits(first, 54, 6)) + " is not supported");
  const uint32_t index = getRegister(source, extractBits(first, 24, 2))[lane], offset = extractBits(second, 0, 16);
  for (unsigned i = 0; 4 * i < format->second; ++i)
    vector[i] = machine_.entry.isGraphics
                    ? readConstantDword(buffer, 4 * index + offset / 4 + i)
                    : fetchBytes(buffer, index + offset + 4 * i, std::min(format->second, 4U));
  return vector;
}

void Wave::writeRat(uint64_t word, unsigned lane) {
  constexpr unsigned kStoreTyped = 1, kStoreRaw = 2, kMaskOr = 17, kStoreDword = 20;
  const bool isCayman = machine_.object.hasFeature(Feature::CaymanInsts);
  const unsigned target = extractBits(word, 0, 4), opcode = extractBits(word, 4, 6);
  const auto readData = [&](unsigned channel) { return getRegister(extractBits(word, 15, 7), channel)[lane]; };
  const auto readIndex = [&](unsigned channel) { return getRegister(extractBits(word, 23, 7), channel)[lane]; };
  if (target != 0) {
    checkConstraint(opcode == kStoreTyped, "a write to a RAT other than 0 is not a typed store");
    for (unsigned channel = 0; channel < 4; ++channel)
      machine_.outputs["RAT " + std::to_string(target) + " at " +
                       formatHex(joinHalves(readIndex(0), readIndex(1))) + "." + "xyzw"[channel]] =
          readData(channel);
    return;
  }
  // The address uses only the low 30 bits of the index.
  const auto getDwordBytes = [&](unsigned dwordOffset) {
    return machine_.memory.getBytesAt(uint32_t(4 * (readIndex(0) + dwordOffset)), true);
  };
  if (opcode == (isCayman ? kStoreDword : kStoreRaw)) {
    for (unsigned channel = 0; channel < 4; ++channel)
      if (extractBits(word, 44 + channel, 1)) writeValueAt(getDwordBytes(channel), 0, readData(channel), 4);
    return;
  }
  const auto old = readValueAt<uint32_t>(getDwordBytes(0), 0);
  writeValueAt(getDwordBytes(0), 0,
               opcode == kMaskOr ? (old & ~readData(3)) | readData(0)
                                 : applyRatAtomic(opcode, old, readData(0), readData(isCayman ? 2 : 3)),
               4);
}

void Wave::writeExportOrStream(uint64_t word, unsigned lane) {
  const unsigned opcode = extractBits(word, 54, 8);
  const bool isExport = opcode >= 0x53;
  const std::string location = (isExport ? "export " : "stream " + std::to_string(opcode % 16) + " at ") +
                               formatHex(extractBits(word, 0, 15)) + " of lane " + std::to_string(lane) + ".";
  for (unsigned channel = 0; channel < 4; ++channel) {
    const unsigned selector = isExport                             ? extractBits(word, 32 + 3 * channel, 3)
                              : extractBits(word, 44 + channel, 1) ? channel
                                                                   : kMaskedSelector;
    if (selector != kMaskedSelector)
      machine_.outputs[location + "xyzw"[channel]] = readSwizzled(extractBits(word, 15, 7), selector, lane);
  }
}

}  // namespace riptide::sim::r600
