// Packs and unpacks the data of image and formatted buffer accesses: up to four components of 32 or 16 bits. 16-bit
// components are packed two per register, except on processors with unpacked D16. A TFE load adds a status dword.
#include <llvm/ADT/SetVector.h>

#include "frontend/import/body/body_importer.h"
#include "isa/encoding/legality.h"

namespace riptide::import {

ir::MemoryOperand BodyImporter::makeDescriptorMemoryOperand(const source::Operation& call) const {
  constexpr uint64_t kVolatilePolicy = uint64_t{1} << 31;
  constexpr uint64_t kDlcPolicy = 4;  // from gfx12, the high bit of the temporal hint
  uint64_t policy = getImmediate(call, call.getArgumentCount() - 1);
  if ((policy & kDlcPolicy) != 0) {
    const llvm::StringRef name = getBaseName(call);
    const bool isAtomic = name.contains(".atomic.") && !name.contains(".load");
    // gfx10 atomics bypass the cache that dlc controls.
    if (isAtomic && target_.generation == Generation::Gfx10) policy &= ~kDlcPolicy;
    const uint32_t hint = isAtomic ? (policy & 6) | (call.useCount == 0 ? 0 : 1) : policy & 7;
    if (target_.isAtLeast(Generation::Gfx12) && !isa::isValidTemporalHint(hint, isAtomic, call.type->isVoid()))
      rejectImmediate(call, call.getArgumentCount() - 1, "is a cache policy with a reserved temporal hint");
  }
  ir::MemoryOperand access{
      .align = 4, .space = ir::AddressSpace::Buffer, .scope = ir::SyncScope::Agent, .cachePolicy = uint8_t(policy)};
  access.isVolatile = (policy & kVolatilePolicy) != 0;
  access.isInvariant = !access.isVolatile && !call.type->isVoid() &&
                       (getMemoryEffects(call) == 0 || body_.findAttachment(call, "invariant.load"));
  return access;
}

/// Returns the mask of result elements of `call` that may be used.
unsigned BodyImporter::getUsedComponentMask(const source::Operation& call) {
  constexpr unsigned kAllComponents = 15;
  // Trades narrower loads for compile time.
  constexpr unsigned kMaxVisitedPhiCount = 32;
  unsigned usedMask = 0;
  llvm::SmallSetVector<const source::Value*, 8> worklist;
  worklist.insert(&call);
  for (size_t i = 0; i < worklist.size(); ++i) {
    for (const source::Operation* user : getUsers(*worklist[i])) {
      if (user->opcode == Opcode::Phi && worklist.size() < kMaxVisitedPhiCount) {
        worklist.insert(user);
        continue;
      }
      if (user->opcode == Opcode::ShuffleVector && user->getOperand(1) != worklist[i]) {
        for (unsigned j = 0, count = getTypeLayout(user->type).elementCount; j < count; ++j)
          if (const int64_t element = getMaskElement(*user->getOperand(2), j); element >= 0 && element < 4)
            usedMask |= 1 << element;
        continue;
      }
      const auto* index =
          user->opcode == Opcode::ExtractElement ? llvm::dyn_cast<source::Number>(user->getOperand(1)) : nullptr;
      if (index == nullptr) return kAllComponents;
      usedMask |= 1 << index->getBits().getLimitedValue(3);
    }
  }
  return usedMask;
}

unsigned BodyImporter::getTexelDwordCount(unsigned componentCount, bool isHalf) const {
  return isHalf && !target_.hasFeature(Feature::UnpackedD16) ? divideCeil(componentCount, 2) : componentCount;
}

Values BodyImporter::packTexel(const source::Value* texel) {
  const TypeLayout layout = getTypeLayout(texel->type);
  const ValueParts parts = getParts(texel);
  return layout.elementBits == 16 && target_.hasFeature(Feature::UnpackedD16) ? Values(parts)
                                                                              : packDwords(parts, layout);
}

void BodyImporter::loadTexel(const source::Operation& call, ValueParts operands, ir::MemoryOperand access,
                             unsigned componentMask, Values& out) {
  const bool returnsStatus = call.type->isStruct();
  const bool hasStatus = (access.formatted.flags & isa::flag::kTfe) != 0;
  const TypeLayout layout = getTypeLayout(returnsStatus ? call.type->getMemberType(0) : call.type);
  const bool isHalf = layout.elementBits == 16;
  const unsigned dwordCount = getTexelDwordCount(std::popcount(componentMask), isHalf) + (hasStatus ? 1 : 0);
  access.byteCount = uint16_t(4 * dwordCount);
  const Value result = dwordCount == 0
                           ? Value{}
                           : builder_.createMemoryInst(Op::Load, ir::getTupleType(dwordCount), operands, access);
  const unsigned componentBits = isHalf && !target_.hasFeature(Feature::UnpackedD16) ? 16 : 32;
  Values components;
  for (unsigned i = 0, bitOffset = 0; i < (isHalf ? layout.elementCount : divideCeil(layout.getTotalBits(), 32));
       ++i) {
    const bool isLoaded = i < 4 && (componentMask >> i & 1) != 0;
    components.push_back(isLoaded
                             ? builder_.createLShr(builder_.createExtract(result, bitOffset / 32), bitOffset % 32)
                             : builder_.createUndef(Type::B32));
    bitOffset += isLoaded ? componentBits : 0;
  }
  if (isHalf)
    out.append(components);
  else
    unpackDwords(components, layout, out);
  if (returnsStatus)
    out.push_back(hasStatus ? builder_.createExtract(result, dwordCount - 1) : builder_.createUndef(Type::B32));
}

}  // namespace riptide::import
