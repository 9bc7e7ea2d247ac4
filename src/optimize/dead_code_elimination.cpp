// Mark-and-sweep dead code elimination, rooted at side effects and branch conditions. One backward traversal marks
// most live values. The worklist is needed only for values that become live through a loop-header phi.
#include "optimize/dead_code_elimination.h"

namespace riptide::optimize {

using namespace ir;

UseCounts eliminateDeadCode(Function& function) {
  UseCounts useCounts(function.getValueCount());
  std::vector<Value> worklist;
  const auto isLive = [&](Value value) { return useCounts[value] != 0 || function.hasSideEffects(value); };
  for (BlockId id = function.cfg.size(); id-- > 0;) {
    const Block& block = function.blocks[id];
    ++useCounts[block.condition];
    for (auto inst = block.insts.rbegin(); inst != block.insts.rend(); ++inst)
      if (isLive(*inst))
        for (Value operand : function.getOperands(*inst)) ++useCounts[operand];
    for (Value phi : block.phis)
      if (useCounts[phi] != 0) worklist.push_back(phi);
    while (!worklist.empty()) {
      const Value user = worklist.back();
      worklist.pop_back();
      for (Value operand : function.getOperands(user)) {
        if (function[operand].block >= id && !isLive(operand)) worklist.push_back(operand);
        ++useCounts[operand];
      }
    }
  }
  for (Block& block : function.blocks) {
    std::erase_if(block.phis, [&](Value phi) { return useCounts[phi] == 0; });
    std::erase_if(block.insts, [&](Value inst) { return !isLive(inst); });
  }
  return useCounts;
}

}  // namespace riptide::optimize
