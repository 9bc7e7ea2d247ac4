// The hoisting rules, and the register pressure model that limits them.
#include "optimize/licm.h"

#include <algorithm>

namespace riptide::optimize {

using namespace ir;

/// The maximum number of registers per bank that hoisted values may occupy throughout a loop. More would cause
/// spills, which cost more than recomputation.
constexpr unsigned kMaxHoistedRegisterCount = 48;

/// Shaders extend their 32-bit pointer arguments at each use. One extension in the entry block serves all of them.
bool InvariantHoister::isUniformInputExtension(Value concat) const {
  const auto isFunctionInput = [&](Value operand) {
    return isOutsideBlocks(function_[operand].op) || function_.hasOpcode(operand, Op::Argument);
  };
  return !function_[concat].isDivergent() && std::ranges::all_of(function_.getOperands(concat), isFunctionInput);
}

/// Returns the block of the two 16-bit loads that `permute` packs, or kNoBlock. If they are packed there, only one
/// register stays live.
BlockId InvariantHoister::findHalfLoadsBlock(Value permute, BlockId block) const {
  const auto isHalfLoad = [&](Value half) {
    return function_.hasOpcode(half, Op::Load) && function_.getMemoryOperand(half).byteCount == 2;
  };
  if (!std::ranges::all_of(function_.getOperands(permute), isHalfLoad)) return kNoBlock;
  const BlockId loadBlock = function_[function_.getOperand(permute, 0)].block;
  if (loadBlock != function_[function_.getOperand(permute, 1)].block) return kNoBlock;
  return cfgInfo_.loopContains(cfgInfo_.getLoop(loadBlock), block) ? loadBlock : kNoBlock;
}

/// Returns the preheader of the outermost loop that `value` should leave, or `block` if there is none.
BlockId InvariantHoister::findPreheader(Value value, BlockId block) {
  BlockId lastOperandBlock = 0;
  for (Value operand : function_.getOperands(value))
    lastOperandBlock = std::max(lastOperandBlock, function_[operand].block);
  for (BlockId loop = cfgInfo_.getLoop(block); loop != kNoBlock && lastOperandBlock < loop;
       loop = cfgInfo_.getLoop(block)) {
    // Do not hoist a conditionally executed value: it would occupy a register in every iteration.
    if (!cfgInfo_.dominates(block, cfgInfo_.getLatch(loop)) ||
        getHoistedPressure(loop, value) >= kMaxHoistedRegisterCount)
      break;
    block = CfgInfo::getPreheader(loop);
    isPressurePending_.resize(function_.getValueCount());
    isPressurePending_[value] = true;
  }
  return block;
}

unsigned& InvariantHoister::getHoistedPressure(BlockId loop, Value value) {
  auto& [scalarCount, vectorCount] = hoistedPressure_[loop];
  return function_[value].isDivergent() && function_[value].type != Type::Bool ? vectorCount : scalarCount;
}

void InvariantHoister::addPressure(Value value) {
  const Inst& inst = function_[value];
  isPressurePending_[value] = false;
  const BlockId loop = inst.block + 1;  // In canonical order, a loop's header follows its preheader.
  getHoistedPressure(loop, value) +=
      inst.type == Type::Bool ? target_.getLaneMaskDwordCount() : getDwordCount(inst.type);
}

}  // namespace riptide::optimize
