// Computes the widths of the data and address operands of image instructions.
#include "isa/image.h"

#include <algorithm>
#include <bit>

namespace riptide::isa {
namespace {

struct Dimension {
  uint8_t coordinateCount;  // including the array slice and the sample index
  uint8_t derivativeAxisCount;
};
/// Indexed by ImageDim.
constexpr Dimension kDimensions[] = {{1, 1}, {2, 2}, {3, 3}, {3, 2}, {2, 1}, {3, 2}, {3, 2}, {4, 2}};

bool hasFlag(const Inst& inst, uint32_t flags) { return (inst.fields.flags & flags) != 0; }

bool isWideBvh(Op op) { return op == Op::image_bvh_dual_intersect_ray || op == Op::image_bvh8_intersect_ray; }

/// Widths of the BVH address operands: node pointer, ray extent, origin, direction, and inverse direction or node
/// offsets.
struct RayOperandWidths {
  uint8_t dwordCounts[5];
};

RayOperandWidths getRayOperandWidths(const Inst& inst) {
  if (isWideBvh(inst.op)) return {{2, 2, 3, 3, uint8_t(inst.op == Op::image_bvh8_intersect_ray ? 1 : 2)}};
  return {{uint8_t(inst.op == Op::image_bvh64_intersect_ray ? 2 : 1), 1, 3, 3,
           uint8_t(hasFlag(inst, flag::kA16) ? 0 : 3)}};
}

bool hasVectorNsaOperands(const Inst& inst, const Target& target) {
  return getOpInfo(inst.op).hasTrait(trait::kBvh) && target.isAtLeast(Generation::Gfx11);
}

/// Rounds `dwordCount` up to a VGPR tuple size: 1 to 12, or 16.
unsigned roundUpToTupleSize(unsigned dwordCount) { return dwordCount > 12 ? 16 : dwordCount; }

}  // namespace

unsigned getImageDataDwordCount(const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  if (opInfo.hasTrait(trait::kBvh)) return isWideBvh(inst.op) ? 10 : 4;
  unsigned dwordCount = isGather(inst.op, target) ? 4 : std::max(1, std::popcount(inst.fields.dmask));
  if (hasFlag(inst, flag::kD16) && !target.hasFeature(Feature::UnpackedD16)) dwordCount = (dwordCount + 1) / 2;
  return hasFlag(inst, flag::kTfe) ? dwordCount + 1 : dwordCount;
}

unsigned getImageAddressDwordCount(const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  unsigned dwordCount = 0;
  if (opInfo.hasTrait(trait::kBvh)) {
    for (const uint8_t operandWidth : getRayOperandWidths(inst).dwordCounts) dwordCount += operandWidth;
    return dwordCount;
  }
  const Dimension dimension = kDimensions[target.isAtLeast(Generation::Gfx10) ? unsigned(inst.fields.dim) & 7 : 0];
  dwordCount = std::popcount(opInfo.traits & (trait::kImageOffset | trait::kImageBias | trait::kImageCompare));
  if (opInfo.hasTrait(trait::kImageDerivatives)) {
    const bool packed =
        opInfo.hasTrait(trait::kImageG16) || (hasFlag(inst, flag::kA16) && !target.isAtLeast(Generation::Gfx10));
    dwordCount += 2 * (packed ? (dimension.derivativeAxisCount + 1) / 2 : dimension.derivativeAxisCount);
  }
  unsigned componentCount = inst.op == Op::image_get_resinfo ? 0 : dimension.coordinateCount;
  if (opInfo.hasTrait(trait::kImageLod)) ++componentCount;
  return dwordCount + (hasFlag(inst, flag::kA16) ? (componentCount + 1) / 2 : componentCount);
}

unsigned getMaxNsaOperandCount(Op op, const Target& target) {
  if (!target.isAtLeast(Generation::Gfx10)) return 1;
  if (target.generation == Generation::Gfx10) return 13;
  const bool isSampleFormat = getOpInfo(op).srcCount == 4 || op == Op::image_msaa_load;
  return target.isAtLeast(Generation::Gfx12) && isSampleFormat ? 4 : 5;
}

unsigned getNsaOperandCount(const Inst& inst, const Target& target) {
  if (hasVectorNsaOperands(inst, target)) return getRayOperandWidths(inst).dwordCounts[4] == 0 ? 4 : 5;
  return std::min(getImageAddressDwordCount(inst, target), getMaxNsaOperandCount(inst.op, target));
}

Operand getImageAddressOperand(const Inst& inst, unsigned index, const Target& target) {
  const unsigned lastIndex = inst.fields.nsaCount;
  if (!target.isAtLeast(Generation::Gfx10) && inst.src[0].isPresent()) return inst.src[0];
  unsigned dwordCount = index < lastIndex ? 1 : getImageAddressDwordCount(inst, target) - lastIndex;
  if (lastIndex > 0 && hasVectorNsaOperands(inst, target))
    dwordCount = getRayOperandWidths(inst).dwordCounts[std::min(index, 4U)];
  return {index == 0 ? inst.src[0].code : OperandCode(PhysicalRegister::makeVgpr(inst.nsa[index - 1])),
          uint8_t(roundUpToTupleSize(dwordCount))};
}

}  // namespace riptide::isa
