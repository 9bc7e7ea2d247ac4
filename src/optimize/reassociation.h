// Reassociates `y + (x + c)` to `(y + x) + c` in loops, and likewise for `or`. For several constants `c`, only the
// invariant `x` is then live through the loop, instead of each `x + c`.
#pragma once

#include "llvm/ADT/DenseSet.h"
#include "optimize/value_numbering.h"

namespace riptide::optimize {

class Reassociator {
 public:
  Reassociator(ir::Builder& builder, const CfgInfo& cfgInfo, ValueNumbering& numbering)
      : builder_(builder), function_(builder.getFunction()), cfgInfo_(cfgInfo), numbering_(numbering) {}

  /// Returns whether `value` was rewritten and numbered.
  bool reassociateInst(ir::Value value, BlockId block) {
    return cfgInfo_.getLoop(block) != kNoBlock && function_[value].type == ir::Type::B32 &&
           (builder_.isSum(value) || function_.hasOpcode(value, ir::Op::Or)) && reassociateConstant(value, block);
  }

 private:
  bool reassociateConstant(ir::Value value, BlockId block);

  ir::Builder& builder_;
  ir::Function& function_;
  const CfgInfo& cfgInfo_;
  ValueNumbering& numbering_;
  /// The value indices of each `x` and `y` seen so far. The first occurrence of a pair is not rewritten.
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> seenOperands_;
};

}  // namespace riptide::optimize
