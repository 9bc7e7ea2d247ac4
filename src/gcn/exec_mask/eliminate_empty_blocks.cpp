// Empty block elimination: forwards the edges into each block that emits no code, and renumbers the other blocks.
#include "gcn/exec_mask/exec_mask.h"

namespace riptide::gcn {
namespace {

bool isNoOp(const Function& function, const Inst& inst) {
  const std::span<const Operand> operands = function.getOperands(inst);
  if (inst.hasOperandKind(Bank::Sgpr)) return false;
  return inst.pseudo == Pseudo::Undef || (inst.pseudo == Pseudo::Copy && isVirtualRegister(operands[1].kind) &&
                                          operands[0].code == operands[1].code);
}

}  // namespace

void eliminateEmptyBlocks(Function& function) {
  const Cfg& cfg = function.cfg;
  const CfgInfo& cfgInfo = function.cfgInfo;
  const auto isEmptyBlock = [&](BlockId block) {
    return block != 0 && cfg[block].succs.size() == 1 && !cfgInfo.isHeader(block) &&
           !cfgInfo.isHeader(cfg[block].succs[0]) &&
           std::ranges::all_of(function.blocks[block], [&](InstId id) { return isNoOp(function, function[id]); });
  };

  // `forwardedTo` is the new target of the edges into each block. `newIndex` renumbers the remaining blocks.
  std::vector<BlockId> forwardedTo(cfg.size());
  for (BlockId block = cfg.size(); block-- > 0;)
    forwardedTo[block] = isEmptyBlock(block) ? forwardedTo[cfg[block].succs[0]] : block;
  std::vector<BlockId> newIndex(cfg.size());
  BlockId blockCount = 0;
  for (BlockId block = 0; block < cfg.size(); ++block)
    if (forwardedTo[block] == block) newIndex[block] = blockCount++;
  if (blockCount == cfg.size()) return;

  Cfg newCfg(blockCount);
  for (BlockId block = 0; block < cfg.size(); ++block) {
    if (forwardedTo[block] != block) continue;
    InstList& insts = function.blocks[block];
    std::span<const BlockId> succs = cfg[block].succs;
    if (succs.size() == 2 && forwardedTo[succs[0]] == forwardedTo[succs[1]]) {
      succs = succs.first(1);
      insts.pop_back();
    }
    for (BlockId succ : succs) newCfg.addEdge(newIndex[block], newIndex[succ <= block ? succ : forwardedTo[succ]]);
    if (newIndex[block] != block) function.blocks[newIndex[block]] = std::move(insts);
  }
  function.blocks.resize(blockCount);
  function.cfg = std::move(newCfg);
  function.cfgInfo = CfgInfo(function.cfg);
}

}  // namespace riptide::gcn
