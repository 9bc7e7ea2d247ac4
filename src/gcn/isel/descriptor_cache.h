// Builds the SGPR tuples of resource descriptors and scalar base addresses, and shares them between accesses.
#pragma once

#include "gcn/isel/block_exit_inserter.h"
#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

class DescriptorCache {
 public:
  DescriptorCache(SelectionContext& ctx, BlockExitInserter& exits) : ctx_(ctx), exits_(exits) {}

  /// Must be called at the start of each block, since the previous block need not dominate it.
  void clearCache() { entries_.clear(); }
  /// Returns an SGPR tuple of `base` followed by `highDwords`, which may be empty.
  OperandRange getOrCreateDescriptor(OperandRange base, OperandRange highDwords);
  /// Returns `value` in SGPRs. A descriptor tuple is built once in its defining block, not in each block that uses
  /// it.
  OperandRange ensureSgprsAtDefinition(Value value);

 private:
  /// A larger cache rebuilds fewer descriptors in a block, but keeps more SGPR tuples live.
  static constexpr size_t kMaxCachedDescriptorCount = 8;

  SelectionContext& ctx_;
  BlockExitInserter& exits_;
  /// The dwords and the tuple of each recent descriptor, oldest first.
  llvm::SmallVector<std::pair<OperandRange, OperandRange>, kMaxCachedDescriptorCount> entries_;
};

}  // namespace riptide::gcn::isel
