// Matches an invariant operand with a constant term, and moves the constant outwards.
#include "optimize/reassociation.h"

namespace riptide::optimize {

using namespace ir;

bool Reassociator::reassociateConstant(Value value, BlockId block) {
  const bool isSum = builder_.isSum(value);
  const auto isInvariant = [&](Value x) { return function_[x].block < cfgInfo_.getLoop(block); };
  for (unsigned side = 0; side < 2; ++side) {
    const Value inner = function_.getOperand(value, side), y = function_.getOperand(value, 1 - side);
    const Op op = function_.hasOpcode(inner, Op::Or) && function_.hasOpcode(value, Op::Or) ? Op::Or : Op::Add;
    if (!isInvariant(inner) || isInvariant(y) || !function_[inner].isDivergent() ||
        (op == Op::Add && !(isSum && builder_.isSum(inner))) || !function_.isConst(function_.getOperand(inner, 1)))
      continue;
    const Value x = function_.getOperand(inner, 0), c = function_.getOperand(inner, 1);
    if (seenOperands_.insert({x.index, y.index}).second) continue;
    builder_.setBlock(block);
    const Value base = builder_.appendInst(op, Type::B32, std::array{y, x});
    function_.blocks[block].insts.pop_back();
    numbering_.numberValue(base, block);
    numbering_.replaceWithBinaryOp(value, op, numbering_.getLeader(base), c, block);
    return true;
  }
  return false;
}

}  // namespace riptide::optimize
