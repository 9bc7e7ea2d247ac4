// The expansions of abstract memory operations, for lower/abstract_operations.cpp. A function that takes an
// instruction emits its replacement at the builder's insertion point, and returns the result.
#pragma once

#include "ir/builder.h"
#include "llvm/ADT/ArrayRef.h"

namespace riptide::lower {

// ---- access_splitting.cpp
/// Raises the alignment of `access` to what the known bits of `base` prove. Throws Unsupported if the target lacks
/// its address space.
void prepareAccess(const ir::Builder& builder, ir::Value base, ir::MemoryOperand& access);
/// Returns whether the Load, Store or Atomic `value` must be replaced by splitAccess.
bool needsSplitting(const ir::Builder& builder, ir::Value value);
ir::Value splitAccess(ir::Builder& builder, ir::Value value);
/// Loads `byteCount` bytes in legal accesses, and returns the dwords. `address` is the operands before the data.
ir::Values createSplitLoad(ir::Builder& builder, llvm::ArrayRef<ir::Value> address, const ir::MemoryOperand& access,
                           unsigned byteCount);
void createSplitStore(ir::Builder& builder, llvm::ArrayRef<ir::Value> address, const ir::MemoryOperand& access,
                      llvm::ArrayRef<ir::Value> dwords, unsigned byteCount);

// ---- address_space_casts.cpp
ir::Value expandAddressSpaceCast(ir::Builder& builder, ir::Value cast);

// ---- memory_transfers.cpp
void expandMemoryTransfer(ir::Builder& builder, ir::Value transfer);

// ---- atomics.cpp
ir::Value expandAtomicRmw(ir::Builder& builder, ir::Value atomic);

// ---- gds_atomics.cpp
ir::Value expandGdsAtomic(ir::Builder& builder, ir::Value atomic);

}  // namespace riptide::lower
