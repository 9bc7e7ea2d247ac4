// ds_bvh_stack_*: a per-lane ring buffer in LDS that holds the BVH nodes pending in a ray's traversal.
//
// The implementation follows the manuals' pseudocode, which omits gfx12's transitions between BVH levels and its
// triangle pairs. The entry stride is taken from Mesa's RADV.
#include <algorithm>

#include "sim/exec/addressing.h"
#include "sim/exec/operands.h"

namespace riptide::sim {
namespace {

constexpr uint32_t kInvalidNode = ~0U;
constexpr unsigned kEntryStrideBytes = 128;

class BvhStack {
 public:
  BvhStack(Wave& wave, uint32_t immediate, uint32_t address)
      : wave_(wave), isGfx12_(wave.target.isAtLeast(Generation::Gfx12)), address_(address) {
    if (isGfx12_) {
      capacity_ = (extractBits(immediate, 0, 5) + 31) % 32 + 1;
      base_ = 4 * extractBits(address, 15, 14);
      depth_ = extractBits(address, 0, 5);
      top_ = extractBits(address, 10, 5) % capacity_;
    } else {
      capacity_ = 8 << extractBits(immediate, 12, 2);
      base_ = 4 * extractBits(address, 18, 14);
      depth_ = extractBits(address, 2, 14);
      top_ = depth_ % capacity_;
    }
  }

  void push(uint32_t node) {
    exchangeTop(node);
    top_ = (top_ + 1) % capacity_;
    constexpr uint32_t kHasOverflowed = 1 << 30;
    if (isGfx12_ && depth_ >= std::min(capacity_, 31U))
      address_ |= kHasOverflowed;
    else
      ++depth_;
  }

  uint32_t pop() {
    if (depth_ == 0) return kInvalidNode;
    --depth_;
    top_ = (top_ + capacity_ - 1) % capacity_;
    return exchangeTop(kInvalidNode);
  }

  uint32_t encodeAddress() const {
    return isGfx12_ ? (address_ & ~0x7c1fU) | top_ << 10 | depth_ : (address_ & ~0xffffU) | uint16_t(depth_ << 2);
  }

 private:
  uint32_t exchangeTop(uint32_t node) {
    const MemoryLocation entry{.space = MemoryLocation::Space::Lds, .address = base_ + top_ * kEntryStrideBytes};
    uint32_t old = 0;
    loadBytes(wave_, entry, reinterpret_cast<uint8_t*>(&old), 4);
    storeBytes(wave_, entry, reinterpret_cast<const uint8_t*>(&node), 4);
    return old;
  }

  Wave& wave_;
  const bool isGfx12_;
  uint32_t address_, capacity_, base_, depth_, top_;
};

void executeBvhStack(Wave& wave, const DecodedInst& decoded) {
  const isa::Inst& inst = decoded.inst;
  forEachLane(wave.getExec(), [&](unsigned lane) {
    BvhStack stack(wave, inst.fields.offset, wave.getVector(inst.src[0])[lane]);
    const uint32_t lastVisited = wave.getVector(inst.src[1])[lane];
    const auto getNode = [&](unsigned index) { return wave.getVector(inst.src[2], index)[lane]; };
    const unsigned lastIndex = inst.src[2].dwordCount - 1;
    for (unsigned i = 0; i < lastIndex; ++i) {
      if (getNode(i) == kInvalidNode) continue;
      if (getNode(i) == lastVisited) break;
      stack.push(getNode(i));
    }
    const uint32_t next = getNode(lastIndex);
    wave.getVector(inst.dst[0])[lane] = next != kInvalidNode && next != lastVisited ? next : stack.pop();
    if (inst.dst[0].dwordCount > 1) wave.getVector(inst.dst[0], 1)[lane] = stack.pop();
    wave.getVector(inst.src[0])[lane] = stack.encodeAddress();
  });
}

}  // namespace

DecodedInst::Handler bindBvhStack(DecodedInst& /*decoded*/, std::string_view name, const Target& /*target*/) {
  return name.starts_with("ds_bvh_stack_") ? executeBvhStack : nullptr;
}

}  // namespace riptide::sim
