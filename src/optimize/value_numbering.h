// Dominator-based value numbering.
//
// Each pure instruction is hoisted (licm.h) and then looked up in a hash table. The table keeps the latest instance
// of each expression, which in canonical order is the most likely to dominate later ones.
#pragma once

#include "ir/builder.h"
#include "optimize/licm.h"

namespace riptide::optimize {

/// The caller empties each block in canonical order (Builder::rewriteBlock), and passes its instructions here.
class ValueNumbering {
 public:
  ValueNumbering(ir::Builder& builder, const CfgInfo& cfgInfo, InvariantHoister& hoister,
                 ir::ReplacementMap& replacements);

  /// Replaces `value` with an equal dominating value, or else inserts it into `block` or a dominator of `block`.
  /// `value` must not be in any block, and its operands must have been replaced.
  void numberValue(ir::Value value, BlockId block);
  /// Changes `value` to `op(x, y)` without poison-generating flags, and numbers it.
  void replaceWithBinaryOp(ir::Value value, ir::Op op, ir::Value x, ir::Value y, BlockId block);

  /// Returns the value that replaces `value`, or `value` itself.
  ir::Value getLeader(ir::Value value) const { return replacements_(value); }

 private:
  ir::Builder& builder_;
  ir::Function& function_;
  const CfgInfo& cfgInfo_;
  InvariantHoister& hoister_;
  ir::ReplacementMap& replacements_;
  ir::ValueTable table_;
};

}  // namespace riptide::optimize
