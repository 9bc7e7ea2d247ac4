// Instruction sinking. Front ends compute addresses and masks long before their uses, so the results stay live
// across the intervening loops. One backward traversal moves each pure instruction to the common dominator of its
// uses, unless its operands would occupy more registers than its result. An operand's cost is divided among its
// uses.
#include "llvm/ADT/STLExtras.h"
#include "optimize/passes.h"

namespace riptide::optimize {
namespace {

using namespace ir;

bool isProfitableToSink(const Function& function, const UseCounts& useCounts, Value value) {
  if (hasTrait(function[value].op, trait::Free)) return true;
  // A VGPR is weighted as several SGPRs, because VGPR pressure is what usually limits occupancy.
  constexpr float kVgprWeight = 4;
  const auto getPressureWeight = [&](Value candidate) {
    return float(getDwordCount(function[candidate].type)) *
           (function[candidate].isDivergent() && function[candidate].type != Type::Bool ? kVgprWeight : 1.F);
  };
  float operandWeight = 0;
  for (Value operand : function.getOperands(value))
    if (!function.isConst(operand)) operandWeight += getPressureWeight(operand) / float(useCounts[operand]);
  return operandWeight <= getPressureWeight(value);
}

}  // namespace

void sinkInstructions(Function& function, const CfgInfo& cfgInfo, const UseCounts& useCounts) {
  if (function.cfg.size() == 1) return;
  IdVector<Value, BlockId> useDominators(function.getValueCount(), kNoBlock);
  const auto recordUse = [&](Value value, BlockId block) {
    if (isOutsideBlocks(function[value].op)) return;
    BlockId& dominator = useDominators[value];
    dominator = dominator == kNoBlock ? block : cfgInfo.findCommonDominator(dominator, block);
  };
  for (BlockId id = 0; id < function.cfg.size(); ++id) {
    for (Value phi : function.blocks[id].phis) {
      for (auto [operand, pred] : llvm::zip(function.getOperands(phi), function.cfg[id].preds)) {
        // Do not sink into an empty edge block, which could then no longer be removed.
        const bool isEdge = function.blocks[pred].insts.empty() && function.cfg[pred].preds.size() == 1;
        recordUse(operand, isEdge ? function.cfg[pred].preds[0] : pred);
      }
    }
  }

  std::vector<std::vector<Value>> sunkInsts(function.cfg.size());  // per block, in reverse order
  for (BlockId id = function.cfg.size(); id-- > 0;) {
    Block& block = function.blocks[id];
    if (block.condition) recordUse(block.condition, id);
    for (Value value : llvm::reverse(block.insts)) {
      BlockId targetBlock = id;
      if (hasTrait(function[value].op, trait::Pure) && useDominators[value] != kNoBlock &&
          useDominators[value] > id && isProfitableToSink(function, useCounts, value))
        targetBlock = cfgInfo.findDominatorInLoop(cfgInfo.getLoop(id), useDominators[value]);
      for (Value operand : function.getOperands(value)) recordUse(operand, targetBlock);
      function[value].block = targetBlock;
      if (targetBlock != id) sunkInsts[targetBlock].push_back(value);
    }
    std::erase_if(block.insts, [&](Value value) { return function[value].block != id; });
  }
  for (auto [block, values] : llvm::zip(function.blocks, sunkInsts))
    block.insts.insert(block.insts.begin(), values.rbegin(), values.rend());
}

}  // namespace riptide::optimize
