// The immediate offset ranges of memory instructions.
#pragma once

#include <cstdint>

#include "isa/op.h"

namespace riptide::isa {

struct OffsetRange {
  int32_t min = 0;
  int32_t max = 0;
  constexpr bool contains(int64_t offset) const { return offset >= min && offset <= max; }
};

/// Returns the valid range of `Fields::offset` for `op`. Before gfx8, an SMEM offset must also be a multiple of 4.
inline OffsetRange getOffsetRange(Op op, const Target& target) {
  const auto makeUnsignedRange = [](unsigned width) { return OffsetRange{0, (1 << width) - 1}; };
  const auto makeSignedRange = [](unsigned width) {
    return OffsetRange{-(1 << (width - 1)), (1 << (width - 1)) - 1};
  };
  const OpInfo& opInfo = getOpInfo(op);
  const Generation generation = target.generation;
  const bool isGfx12 = generation >= Generation::Gfx12;
  if (opInfo.srcCount == 0 && (opInfo.format != Format::Ds || op == Op::ds_nop)) return {};
  switch (opInfo.format) {
    case Format::Smem:
      if (generation == Generation::Gfx6) return makeUnsignedRange(10);
      if (generation == Generation::Gfx7) return {0, INT32_MAX};
      if (generation == Generation::Gfx8 || opInfo.src[0].dwordCount == 4)
        return makeUnsignedRange(isGfx12 ? 23 : 20);
      return makeSignedRange(isGfx12 ? 24 : 21);
    case Format::Ds: return makeUnsignedRange(16);
    case Format::Flat:
      if (generation < Generation::Gfx9 || target.hasFeature(Feature::FlatSegmentOffsetBug)) return {};
      return isGfx12 ? makeSignedRange(24) : makeUnsignedRange(generation == Generation::Gfx10 ? 11 : 12);
    case Format::Global:
    case Format::Scratch: return makeSignedRange(isGfx12 ? 24 : generation == Generation::Gfx10 ? 12 : 13);
    case Format::Mubuf:
    case Format::Mtbuf: return makeUnsignedRange(isGfx12 ? 23 : 12);
    default: return {};
  }
}

}  // namespace riptide::isa
