// Computes which objects in global memory may have been written before each instruction of a kernel or shader.
//
// The waves of a work-group are not in lockstep, so another wave's store in a later block can precede this wave's
// acquire. That store must be visible only if it has been released, so a work-group acquire clobbers every object
// written before the function's last release. An acquire of wider scope clobbers all objects.
#pragma once

#include "analysis/cfg_info.h"
#include "ir/function.h"
#include "llvm/ADT/DenseSet.h"

namespace riptide {

/// The caller visits the blocks in canonical order, calling `enterBlock` for each block and `visitInst` for each
/// instruction.
class ClobberAnalysis {
 public:
  ClobberAnalysis(const ir::Function& function, const CfgInfo& cfgInfo);

  void enterBlock(BlockId block);
  void visitInst(ir::Value value) {
    if (ir::isLoadOrSideEffect(function_[value].op) && !isAllClobbered_) visitSideEffect(value);
  }

  bool mayBeClobbered(uint32_t object) const {
    return isAllClobbered_ || (object == ir::kUnknownObject ? !written_.empty() : written_.contains(object));
  }

 private:
  void findReleasedWrites();
  void visitSideEffect(ir::Value value);
  void addReleasedWrites();
  void addWrite(uint32_t object);

  const ir::Function& function_;
  const CfgInfo& cfgInfo_;
  llvm::SmallDenseSet<uint32_t, 8> written_;
  llvm::SmallVector<uint32_t, 16> releasedObjects_;  // not yet in `written_`
  bool isAllClobbered_;
};

}  // namespace riptide
