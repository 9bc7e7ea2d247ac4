#include "driver/stage_verifier.h"

#include "analysis/call_verifier.h"
#include "analysis/ir_verifier.h"
#include "gcn/verify/verify.h"
#include "optimize/dead_code_elimination.h"
#include "r600/verify/verify.h"
#include "support/verifier_error.h"

namespace riptide::driver {
namespace {

void verifyCachedCfgInfo(const Cfg& cfg, const CfgInfo& cached) {
  const CfgInfo current(cfg);
  if (cached.getBlockCount() != cfg.size())
    throwVerifierError("the cached CFG info has ", cached.getBlockCount(), " blocks, but the CFG has ", cfg.size());
  for (BlockId block = 0; block < cfg.size(); ++block)
    if (cached.getIdom(block) != current.getIdom(block) || cached.getLoop(block) != current.getLoop(block))
      throwVerifierError("the cached immediate dominator or loop of b", block, " is stale");
}

/// A cached count may be too high, which only prevents a fold. Selection omits a value whose count is 0.
void verifyCachedUseCounts(const ir::Function& function, const UseCounts& cached) {
  ir::Function liveCode = function;
  const UseCounts current = optimize::eliminateDeadCode(liveCode);
  for (const ir::Block& block : liveCode.blocks) {
    for (ir::Value value : llvm::concat<const ir::Value>(block.phis, block.insts)) {
      const uint32_t cachedCount = value.index < cached.size() ? cached[value] : 0;
      if (cachedCount < current[value])
        throwVerifierError('%', value.index, " has ", current[value], " uses, but its cached use count is ",
                           cachedCount);
    }
  }
}

void verifySsa(FunctionContext& context) {
  verifyCachedCfgInfo(context.ssa.cfg, context.getCfgInfo());
  verifyFunction(context.ssa, context.getCfgInfo());
  verifyAbstractCalls(context.ssa);
  if (context.isCached(analysis::kUseCounts)) verifyCachedUseCounts(context.ssa, context.getUseCounts());
}

void verifyLinearCfg(const FunctionContext& context) {
  verifyBlockOrder(context.machineIr.cfg, context.machineIr.cfgInfo);
  if (context.logicalMachineIr)
    gcn::verifyExecMask(*context.logicalMachineIr, context.machineIr, context.getTarget());
}

void verifyR600Schedule(const FunctionContext& context) {
  r600::verifyClauses(context.r600MachineIr, context.getTarget());
  if (context.unscheduledR600MachineIr)
    r600::verifyDependences(*context.unscheduledR600MachineIr, context.r600MachineIr);
}

}  // namespace

void verifyStage(FunctionContext& context) {
  switch (context.stage) {
    case Stage::Source:
    case Stage::Code: return;
    case Stage::UnorderedSsa:
      verifyAbstractCalls(context.ssa);
      return verifyAbstractOperations(context.ssa, context.getTarget());
    case Stage::Ssa:
    case Stage::R600Ssa: return verifySsa(context);
    case Stage::PreIsel:
      verifySsa(context);
      return gcn::verifyUniformity(context.ssa, context.getCfgInfo(), context.getUniformity());
    case Stage::Machine: return gcn::verifyMachineIr(context.machineIr);
    case Stage::VgprsAllocated: return verifyBlockOrder(context.machineIr.cfg, context.machineIr.cfgInfo);
    case Stage::LinearCfg:
    case Stage::Allocated: return verifyLinearCfg(context);
    case Stage::LegalCode: return gcn::verifyCode(context.code, context.getTarget());
    case Stage::R600Machine:
      context.unscheduledR600MachineIr = std::make_unique<r600::Function>(context.r600MachineIr);
      return r600::verifyMachineIr(context.r600MachineIr);
    case Stage::R600Scheduled: return verifyR600Schedule(context);
    case Stage::R600Allocated: return r600::verifyAllocation(context.r600MachineIr);
    case Stage::Encoded:
      if (!context.getTarget().isVliw()) return;
      return r600::verifyStackSize(context.r600MachineIr, context.getTarget(),
                                   context.getOutput().resources.stackEntryCount);
  }
}

}  // namespace riptide::driver
