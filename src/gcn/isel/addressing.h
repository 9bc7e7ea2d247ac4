// Chooses the encoding and the addressing mode of a memory access for each address space.
#pragma once

#include "gcn/isel/context.h"
#include "gcn/isel/descriptor_cache.h"
#include "llvm/ADT/DenseMap.h"

namespace riptide::gcn::isel {

/// The address operands and fields of a vector memory instruction.
struct Address {
  isa::Format format;
  OperandRange vector;
  OperandRange scalar;  // the base or the descriptor
  OperandRange scalarOffset;
  int32_t offset = 0;
  uint32_t flags = 0;
};

class AddressSelector {
 public:
  AddressSelector(SelectionContext& ctx, DescriptorCache& descriptors) : ctx_(ctx), descriptors_(descriptors) {}

  /// Returns the address of the vector memory access `value`, with `offset` in place of its constant offset.
  Address selectAddress(Value value, int32_t offset);
  /// Like selectAddress, for an access through a buffer descriptor.
  Address selectBufferAddress(Value value, int32_t offset);
  /// Reduces `offset` to the immediate range of the opcode `prototype`, and returns `base` plus the excess.
  OperandRange legalizeOffset(OperandRange base, int32_t& offset, isa::Op prototype);
  /// Returns `base` plus `bytes`. The sum is cached, so that accesses in the same block share it.
  OperandRange addBaseOffset(OperandRange base, int64_t bytes);

 private:
  Address selectGlobalAddress(Value value, int32_t offset);
  Address selectStackAddress(Value value, int32_t offset);

  SelectionContext& ctx_;
  DescriptorCache& descriptors_;
  /// The results of addBaseOffset, each with the block that computes it.
  llvm::DenseMap<std::pair<uint64_t, int64_t>, std::pair<BlockId, OperandRange>> offsetBases_;
};

}  // namespace riptide::gcn::isel
