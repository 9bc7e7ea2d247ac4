// Loop-invariant code motion: chooses the block for each pure instruction.
//
// An instruction moves out of the loops that define none of its operands. Its result then occupies a register in
// every iteration, so hoisting out of a loop stops at a limit on the registers of the loop's hoisted values.
#pragma once

#include <array>

#include "analysis/cfg_info.h"
#include "ir/function.h"
#include "llvm/ADT/DenseMap.h"
#include "target/target.h"

namespace riptide::optimize {

/// The caller visits the instructions in canonical block order, and moves them.
class InvariantHoister {
 public:
  InvariantHoister(const ir::Function& function, const CfgInfo& cfgInfo, const Target& target)
      : function_(function), cfgInfo_(cfgInfo), target_(target) {}

  /// Returns the dominator of `block`, possibly itself, to which the pure instruction `value` should move.
  BlockId findHoistBlock(ir::Value value, BlockId block) {
    if (function_.hasOpcode(value, ir::Op::Concat) && isUniformInputExtension(value)) return 0;
    if (function_.hasOpcode(value, ir::Op::Permute))
      if (const BlockId loadBlock = findHalfLoadsBlock(value, block); loadBlock != kNoBlock) return loadBlock;
    return cfgInfo_.getLoop(block) == kNoBlock ? block : findPreheader(value, block);
  }

  /// Records a use of `value` in `block`. A hoisted value adds to its loop's register pressure at its first use
  /// that was not hoisted with it.
  void recordUse(ir::Value value, BlockId block) {
    if (value.index < isPressurePending_.size() && isPressurePending_[value] && block != function_[value].block)
      addPressure(value);
  }

 private:
  bool isUniformInputExtension(ir::Value concat) const;
  BlockId findHalfLoadsBlock(ir::Value permute, BlockId block) const;
  BlockId findPreheader(ir::Value value, BlockId block);
  unsigned& getHoistedPressure(BlockId loop, ir::Value value);
  void addPressure(ir::Value value);

  const ir::Function& function_;
  const CfgInfo& cfgInfo_;
  const Target& target_;
  IdVector<ir::Value, bool> isPressurePending_;
  llvm::DenseMap<BlockId, std::array<unsigned, 2>> hoistedPressure_;  // scalar and vector register counts per loop
};

}  // namespace riptide::optimize
