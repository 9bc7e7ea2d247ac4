// Inlines calls, bottom-up: a callee is prepared once, after its own calls have been inlined, and is then only
// read.
#pragma once

#include "ir/builder.h"

namespace riptide::optimize {

/// Sizes count instructions, operands, blocks, alias scopes and bytes of inline assembly.
struct InlinableBody {
  ir::Function function;  // in canonical order; has no blocks if the function is not inlined
  uint64_t size = 0;
  /// The largest total size of a chain of bodies, each inlined into the next, that ends with this one.
  uint64_t chainSize = 0;
};

/// Returns the source id for a copy of the instruction `calleeId` of function `callee`, inlined at `callId`.
using SourceIdMapper = llvm::function_ref<ir::SourceInstructionId(uint32_t callee, ir::SourceInstructionId calleeId,
                                                                  ir::SourceInstructionId callId)>;

/// Inlines each call with `isAlwaysInline` whose callee has a body in `bodies`, which AbstractCall::callee indexes.
/// Returns whether there was one; the blocks are then unordered. Throws Unsupported if the function grows too
/// large.
bool inlineCalls(ir::Builder& builder, std::span<const InlinableBody> bodies, SourceIdMapper mapSourceId);

/// Returns a copy of the builder's function for its callers. `bodies` has those that were inlined into it.
InlinableBody makeInlinableBody(const ir::Builder& builder, std::span<const InlinableBody> bodies);

}  // namespace riptide::optimize
