// The rewrite rules of straight-line strength reduction.
#include "optimize/strength_reduction.h"

namespace riptide::optimize {

using namespace ir;

/// Rewrites `(x + c) * y` as a dominating `(x + d) * y` plus `(c - d) * y`. The last term is shared by equally
/// spaced candidates. Returns whether `product` was rewritten.
bool StrengthReducer::reduceProduct(Value product, BlockId block) {
  for (unsigned side = 0; side < 2; ++side) {
    Value x = function_.getOperand(product, side);
    const Value y = function_.getOperand(product, 1 - side);
    if (function_[y].isDivergent() || function_.isConst(y)) continue;
    uint64_t step = 0;
    bool isExact = true;
    if (builder_.isSum(x) && function_.isConst(function_.getOperand(x, 1))) {
      isExact = builder_.isExactSum(x);
      step = function_[function_.getOperand(x, 1)].imm;
      x = function_.getOperand(x, 0);
    }
    Product& latest = products_[{x.index, y.index}];
    const auto [earlier, earlierStep] = latest;
    const Value basis = numbering_.getLeader(earlier);
    const bool isDerived = basis && step != earlierStep && cfgInfo_.dominates(function_[basis].block, block);
    // A basis must equal (x + step) * y even where it is poison, since the later product need not be poison.
    if (isExact || isDerived) latest = {product, step};
    if (!isDerived) continue;
    builder_.setBlock(block);
    auto& insts = function_.blocks[block].insts;
    const size_t size = insts.size();
    const Value stride = builder_.createMul(y, builder_.getConstantLike(y, step - earlierStep));
    if (insts.size() > size) {
      insts.pop_back();
      numbering_.numberValue(stride, block);
    }
    reducedProducts_[product.index] = {basis, numbering_.getLeader(stride)};
    numbering_.replaceWithBinaryOp(product, Op::Add, basis, numbering_.getLeader(stride), block);
    return true;
  }
  return false;
}

/// Rewrites `product + z`, where `product` was reduced to `basis + stride`, as a dominating `basis + z` plus
/// `stride`.
bool StrengthReducer::reduceSum(Value sum, BlockId block) {
  for (unsigned side = 0; side < 2; ++side) {
    const Value product = function_.getOperand(sum, side);
    const Value z = function_.getOperand(sum, 1 - side);
    const auto [basis, stride] = reducedProducts_.lookup(product.index);
    if ((!basis && !function_.hasOpcode(product, Op::Mul)) || function_.isConst(z)) continue;
    sums_[{product.index, z.index}] = sum;
    const Value earlier = numbering_.getLeader(sums_.lookup({basis.index, z.index}));
    if (!earlier || !cfgInfo_.dominates(function_[earlier].block, block)) continue;
    numbering_.replaceWithBinaryOp(sum, Op::Add, earlier, stride, block);
    return true;
  }
  return false;
}

}  // namespace riptide::optimize
