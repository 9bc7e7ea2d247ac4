// Computes the addresses of flat, global, scratch, buffer, LDS and scalar memory instructions.
//
// As in hardware, scratch memory is in the global address space, with the dwords of a wave's lanes interleaved. An
// address formed from a buffer descriptor or FLAT_SCRATCH is converted back to a lane and an offset, so that an
// incorrect descriptor or FLAT_SCRATCH value causes a fault.
#include "sim/exec/addressing.h"

#include <algorithm>

#include "sim/exec/operands.h"

namespace riptide::sim {
namespace {

using isa::Inst;
using isa::Operand;
using Space = MemoryLocation::Space;

constexpr uint64_t kAddressMask = makeLowMask(48);

MemoryLocation makeGlobalLocation(uint64_t address) { return {.address = address & kAddressMask}; }

/// Converts the wave-level scratch address `base` to a per-lane byte offset.
uint32_t computeLaneScratchOffset(const Wave& wave, uint64_t base) {
  const auto waveOffset = uint32_t(base - kScratchAddress - wave.getScratchOffset());
  if ((base - kScratchAddress) >> 32 || waveOffset % (4 * wave.size) != 0)
    throw Fault(Fault::Kind::InvalidAccess, "the scratch base address " + formatHex(base) +
                                                " is misaligned or outside the wave's scratch memory");
  return int32_t(waveOffset) / int(wave.size);
}

MemoryLocation makeScratchLocation(unsigned lane, uint32_t offset) {
  return {.space = Space::Scratch, .lane = uint8_t(lane), .address = offset};
}

uint32_t getFlatScratchOffset(const Wave& wave) {
  const uint64_t value = wave.getScalarPair(reg::kFlatScratch);
  // Before gfx9 the high half is an offset in units of 256 bytes, and the low half a size.
  return computeLaneScratchOffset(
      wave, wave.target.isAtLeast(Generation::Gfx9) ? value : kScratchAddress + (value >> 32 << 8));
}

uint32_t readLaneValue(Wave& wave, Operand operand, unsigned lane, unsigned dword = 0) {
  return operand.isPresent() ? wave.getVector(operand, dword)[lane] : 0;
}

uint64_t readLaneAddress(Wave& wave, Operand operand, unsigned lane) {
  return joinHalves(readLaneValue(wave, operand, lane),
                    operand.dwordCount > 1 ? readLaneValue(wave, operand, lane, 1) : 0);
}

struct BufferDescriptor {
  uint64_t base;
  uint32_t stride, recordCount, indexStride, elementSize;
  bool isSwizzled, addsThreadId;
  enum class RangeCheck : uint8_t { IndexAndOffset, Index, NotEmpty, Raw } rangeCheck;

  BufferDescriptor(Wave& wave, Operand operand, bool isIndexed) {
    const uint64_t low = wave.getScalarPair(operand.getRegister()),
                   high = wave.getScalarPair(operand.getRegister() + 2);
    base = low & kAddressMask;
    stride = extractBits(low, 48, 14);
    isSwizzled = wave.target.isAtLeast(Generation::Gfx11) ? extractBits(low, 62, 2) : extractBits(low, 63, 1);
    recordCount = high;
    indexStride = 8 << extractBits(high, 53, 2);
    if (wave.target.isAtLeast(Generation::Gfx11))
      elementSize = extractBits(low, 62, 2) == 3 ? 16 : 4;
    else
      elementSize = wave.target.isAtLeast(Generation::Gfx9) ? 4 : 2 << extractBits(high, 51, 2);
    addsThreadId = extractBits(high, 55, 1);
    if (wave.target.isAtLeast(Generation::Gfx10))
      rangeCheck = RangeCheck(extractBits(high, 60, 2));
    else if (wave.target.generation == Generation::Gfx8 && !isSwizzled)
      rangeCheck = RangeCheck::Raw;
    else
      rangeCheck = stride != 0 && isIndexed ? RangeCheck::Index : RangeCheck::Raw;
    // Compilers construct descriptors for the stack and, before gfx8, for global memory. These are never opaque.
    constexpr uint32_t kPlainMemoryWord = 0xf000;
    const bool isCompilerGenerated = (base - kScratchAddress) >> 32 == 0 || high >> 32 == kPlainMemoryWord;
    if (wave.machine.graphics.hasOpaqueDescriptors && !isCompilerGenerated) {
      base = getOpaqueRegionAddress(hashCombine(low, high));
      stride = 16;
      recordCount = ~0u;
      isSwizzled = addsThreadId = false;
      rangeCheck = RangeCheck::NotEmpty;
    }
  }

  bool isScratch() const {
    return isSwizzled && ((addsThreadId && stride == 0) || (base - kScratchAddress) >> 32 == 0);
  }

  /// Returns the byte offset from `base`. A swizzled buffer interleaves the elements of `indexStride` records.
  uint64_t getByteOffset(uint64_t index, uint64_t offset) const {
    if (!isSwizzled) return index * stride + offset;
    return (index / indexStride * stride + offset / elementSize * elementSize) * indexStride +
           index % indexStride * elementSize + offset % elementSize;
  }

  /// Returns the number of bytes from `offset` that pass the range check.
  uint64_t getInRangeByteCount(uint64_t index, uint64_t offset, uint32_t scalarOffset) const {
    const auto subtractSaturating = [](uint64_t limit, uint64_t used) { return limit > used ? limit - used : 0; };
    switch (rangeCheck) {
      case RangeCheck::NotEmpty: return recordCount ? ~0u : 0;
      case RangeCheck::Index: return index < recordCount ? ~0u : 0;
      case RangeCheck::Raw:
        if (!isSwizzled || stride == 0) return subtractSaturating(recordCount, offset + scalarOffset);
        [[fallthrough]];
      default: return index < recordCount ? subtractSaturating(stride, offset) : 0;
    }
  }
};

/// Returns the number of bytes that `access` transfers. Multi-dword loads and stores are range-checked per dword,
/// and all other accesses as a whole.
uint8_t computeValidByteCount(const MemoryAccess& access, uint64_t inRangeByteCount) {
  if (inRangeByteCount >= access.byteCount) return access.byteCount;
  return access.kind == MemoryAccess::Kind::Atomic ? 0 : inRangeByteCount / 4 * 4;
}

uint32_t computeSwizzledScratchOffset(const Wave& wave, const BufferDescriptor& buffer, uint32_t scalarOffset) {
  if (!buffer.addsThreadId || buffer.stride != 0 || buffer.indexStride != wave.size)
    throw Fault(Fault::Kind::InvalidAccess,
                "a scratch buffer descriptor requires ADD_TID_ENABLE, stride 0 and index stride " +
                    std::to_string(wave.size) + ", but has stride " + std::to_string(buffer.stride) +
                    ", index stride " + std::to_string(buffer.indexStride) + " and ADD_TID_ENABLE " +
                    (buffer.addsThreadId ? "set" : "clear"));
  return computeLaneScratchOffset(wave, buffer.base + scalarOffset);
}

}  // namespace

void computeFlatAddresses(Wave& wave, const DecodedInst& decoded, LaneLocations& locations) {
  const int32_t offset = wave.target.hasFeature(Feature::FlatSegmentOffsetBug) ? 0 : decoded.inst.fields.offset;
  forEachLane(wave.getExec(), [&](unsigned lane) {
    // The aperture check uses the address before the immediate offset is added.
    const uint64_t address = readLaneAddress(wave, decoded.inst.src[0], lane);
    const uint32_t apertureOffset = address + offset;
    if (address >> 32 == kSharedAperture)
      locations[lane] = {.space = Space::Lds, .address = apertureOffset};
    else if (address >> 32 == kPrivateAperture)
      locations[lane] = makeScratchLocation(lane, getFlatScratchOffset(wave) + apertureOffset);
    else
      locations[lane] = makeGlobalLocation(address + offset);
  });
}

void computeGlobalAddresses(Wave& wave, const DecodedInst& decoded, LaneLocations& locations) {
  const Inst& inst = decoded.inst;
  const uint64_t base = readScalar(wave, inst, inst.src[2]) + inst.fields.offset;
  forEachLane(wave.getExec(), [&](unsigned lane) {
    locations[lane] =
        makeGlobalLocation(base + (inst.src[0].isPresent() ? readLaneAddress(wave, inst.src[0], lane) : 4 * lane));
  });
}

void computeScratchAddresses(Wave& wave, const DecodedInst& decoded, LaneLocations& locations) {
  const Inst& inst = decoded.inst;
  const uint32_t base = getFlatScratchOffset(wave) + readScalar(wave, inst, inst.src[2]) + inst.fields.offset;
  forEachLane(wave.getExec(), [&](unsigned lane) {
    locations[lane] = makeScratchLocation(lane, base + readLaneValue(wave, inst.src[0], lane));
  });
}

void computeBufferAddresses(Wave& wave, const DecodedInst& decoded, LaneLocations& locations) {
  const Inst& inst = decoded.inst;
  const uint32_t flags = inst.fields.flags;
  const bool isIndexed = flags & isa::flag::kIdxen;
  const BufferDescriptor buffer(wave, inst.src[2], isIndexed);
  const uint32_t scalarOffset = readScalar(wave, inst, inst.src[3]);
  const bool isScratch = buffer.isScratch();
  const uint32_t scratchBase = isScratch ? computeSwizzledScratchOffset(wave, buffer, scalarOffset) : 0;
  if (buffer.isSwizzled && !isScratch && decoded.access.byteCount > buffer.elementSize)
    throw Fault(Fault::Kind::InvalidAccess, "an access of " + std::to_string(decoded.access.byteCount) +
                                                " bytes to a swizzled buffer with elements of " +
                                                std::to_string(buffer.elementSize) + " bytes");
  // From gfx12 on, the scalar offset is swizzled too.
  const uint32_t linearOffset = buffer.isSwizzled && wave.target.isAtLeast(Generation::Gfx12) ? 0 : scalarOffset;
  const bool checksScalarOffset = wave.target.isAtLeast(Generation::Gfx8) && !buffer.isSwizzled;
  forEachLane(wave.getExec(), [&](unsigned lane) {
    MemoryLocation& location = locations[lane];
    if (flags & isa::flag::kAddr64) {
      location = makeGlobalLocation(buffer.base + readLaneAddress(wave, inst.src[0], lane) + scalarOffset +
                                    inst.fields.offset);
      return;
    }
    const uint64_t index =
        (isIndexed ? readLaneValue(wave, inst.src[0], lane) : 0) + (buffer.addsThreadId ? lane : 0);
    uint64_t offset =
        uint64_t{flags & isa::flag::kOffen ? readLaneValue(wave, inst.src[0], lane, isIndexed ? 1 : 0) : 0} +
        inst.fields.offset;
    // Before gfx9 a negative register offset into a swizzled buffer is out of range even if the sum is positive.
    if (wave.target.isAtLeast(Generation::Gfx9) || !buffer.isSwizzled) offset = uint32_t(offset);
    const uint64_t checkedOffset =
        offset + (wave.target.generation == Generation::Gfx8 && !buffer.isSwizzled ? index * buffer.stride : 0);
    const uint64_t inRangeByteCount =
        buffer.getInRangeByteCount(index, checkedOffset, checksScalarOffset ? scalarOffset : 0);
    location = isScratch ? makeScratchLocation(index & (wave.size - 1), scratchBase + offset)
                         : makeGlobalLocation(buffer.base + linearOffset +
                                              buffer.getByteOffset(index, offset + (scalarOffset - linearOffset)));
    location.validByteCount = computeValidByteCount(decoded.access, inRangeByteCount);
  });
}

void computeLdsAddresses(Wave& wave, const DecodedInst& decoded, uint32_t offset, LaneLocations& locations) {
  const Operand base = decoded.inst.src[0];
  const bool isLimitedByM0 = !wave.target.isAtLeast(Generation::Gfx9);
  forEachLane(wave.getExec(), [&](unsigned lane) {
    const uint32_t start =
        base.isPresent() ? readLaneValue(wave, base, lane) : extractBits(wave.getM0(), 0, 16) + 4 * lane;
    const uint32_t address = start + offset;
    if (decoded.inst.fields.flags & isa::flag::kGds) {
      // M0 holds the base and size of the wave's GDS range. On gfx11, only the first active lane performs the
      // access.
      const bool isIgnored =
          wave.target.isAtLeast(Generation::Gfx11) && int(lane) != std::countr_zero(wave.getExec());
      locations[lane] = makeGlobalLocation(kGdsAddress + (wave.getM0() >> 16) + address);
      locations[lane].validByteCount =
          !isIgnored && address < extractBits(wave.getM0(), 0, 16) ? decoded.access.byteCount : 0;
      return;
    }
    if (isLimitedByM0 && address >= wave.getM0())
      throw Fault(Fault::Kind::InvalidAccess, "the LDS address " + formatHex(address) + " is not below the limit " +
                                                  formatHex(wave.getM0()) + " in M0");
    // gfx6 checks the bounds before it adds the offset.
    const bool isBaseOutOfBounds = wave.target.generation == Generation::Gfx6 && int32_t(start) < 0;
    locations[lane] = {.space = Space::Lds, .address = isBaseOutOfBounds ? start : address};
  });
}

MemoryLocation computeScalarAddress(Wave& wave, const DecodedInst& decoded) {
  const Inst& inst = decoded.inst;
  const bool isBuffer = inst.src[0].dwordCount == 4;
  // The hardware ignores the low bits of each address component separately.
  const auto alignComponent = [&](uint64_t component) {
    const uint64_t misalignment = component % std::min<unsigned>(decoded.access.byteCount, 4);
    // A misaligned buffer offset comes from the source program, so it is not reported as a compiler error.
    if (misalignment && wave.machine.reportsMisalignedScalars)
      throw Fault(isBuffer ? Fault::Kind::Unsupported : Fault::Kind::OutOfBounds,
                  "a scalar access with the misaligned address component " + formatHex(component));
    return component - misalignment;
  };
  const uint64_t registerOffset = uint32_t(readScalar(wave, inst, inst.src[1]));
  const uint64_t immediate = int64_t{inst.fields.offset};
  // Before gfx12, a buffer access adds its two offsets first.
  const uint64_t offset = isBuffer && !wave.target.isAtLeast(Generation::Gfx12)
                              ? alignComponent(registerOffset + immediate)
                              : alignComponent(registerOffset) + alignComponent(immediate);
  MemoryLocation location;
  if (isBuffer) {
    const BufferDescriptor buffer(wave, inst.src[0], false);
    location = makeGlobalLocation(alignComponent(buffer.base) + offset);
    const uint64_t size = uint64_t{buffer.recordCount} * std::max(buffer.stride, 1u);
    location.validByteCount = computeValidByteCount(decoded.access, size > offset ? size - offset : 0);
  } else {
    location = makeGlobalLocation(alignComponent(wave.getScalarPair(inst.src[0].getRegister())) + offset);
  }
  location.isTracked = false;
  return location;
}

void throwLdsOutOfBounds(const Wave& wave, uint64_t address) {
  const int64_t offset = int32_t(address), size = wave.group.lds.size();
  // An access near the bounds could be in bounds under a different layout of the LDS variables.
  const bool isNear = offset > -size && offset < 2 * size;
  throw Fault(
      isNear ? Fault::Kind::OutOfBounds : Fault::Kind::InvalidAccess,
      "an access to byte " + std::to_string(offset) + " of the LDS, which has " + std::to_string(size) + " bytes");
}

}  // namespace riptide::sim
