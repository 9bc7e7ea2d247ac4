// Straight-line strength reduction: derives a 32-bit product, or a sum with one, from a dominating one by an
// addition.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "optimize/value_numbering.h"

namespace riptide::optimize {

class StrengthReducer {
 public:
  StrengthReducer(ir::Builder& builder, const CfgInfo& cfgInfo, ValueNumbering& numbering)
      : builder_(builder), function_(builder.getFunction()), cfgInfo_(cfgInfo), numbering_(numbering) {}

  /// Returns whether `value` was rewritten and numbered. If not, it may be the basis for a later instruction.
  bool reduceInst(ir::Value value, BlockId block) {
    if (function_[value].type != ir::Type::B32) return false;
    if (function_.hasOpcode(value, ir::Op::Mul)) return reduceProduct(value, block);
    return function_.hasOpcode(value, ir::Op::Add) && !products_.empty() && reduceSum(value, block);
  }

 private:
  using OperandIndices = std::pair<uint32_t, uint32_t>;

  /// An instruction that computes `(x + step) * y`.
  struct Product {
    ir::Value value;
    uint64_t step = 0;
  };

  /// A product that was rewritten as `basis + stride`.
  struct ReducedProduct {
    ir::Value basis;
    ir::Value stride;
  };

  bool reduceProduct(ir::Value product, BlockId block);
  bool reduceSum(ir::Value sum, BlockId block);

  ir::Builder& builder_;
  ir::Function& function_;
  const CfgInfo& cfgInfo_;
  ValueNumbering& numbering_;
  llvm::DenseMap<OperandIndices, Product> products_;          // the latest for each x and y
  llvm::DenseMap<uint32_t, ReducedProduct> reducedProducts_;  // by value index
  llvm::DenseMap<OperandIndices, ir::Value> sums_;            // the latest for each product and addend
};

}  // namespace riptide::optimize
