#include "gcn/verify/verify.h"

#include "gcn/text/text.h"
#include "ir/print.h"
#include "isa/encoding/legality.h"
#include "isa/syntax/printer.h"
#include "isa/waitcnt.h"
#include "support/verifier_error.h"

namespace riptide::gcn {
namespace {

std::string formatValue(const ir::Function& function, ir::Value value) {
  return '%' + std::to_string(value.index) + " (" + ir::getOpName(function[value].op) + ')';
}

}  // namespace

void verifyUniformity(const ir::Function& function, const CfgInfo& cfgInfo, const UniformityInfo& uniformity) {
  const auto checkUse = [&](ir::Value value, BlockId block) {
    const BlockId loop = uniformity.getDivergentLoop(function[value].block);
    if (!function.hasOpcode(value, ir::Op::TemporalCopy) && !cfgInfo.loopContains(loop, block))
      throwVerifierError(formatValue(function, value), " is used in b", block, ", outside its divergent loop at b",
                         loop, ", without a TemporalCopy");
  };
  for (BlockId id = 0; id < function.cfg.size(); ++id) {
    const ir::Block& block = function.blocks[id];
    const bool isDivergentJoin = std::ranges::any_of(
        function.cfg[id].preds, [&](BlockId pred) { return uniformity.entersDivergentJoin(pred); });
    for (ir::Value phi : block.phis)
      if (isDivergentJoin && !function[phi].isDivergent())
        throwVerifierError(formatValue(function, phi), " is marked uniform, but b", id, " is a divergent join");
    for (const auto* list : {&block.phis, &block.insts}) {
      for (ir::Value value : *list) {
        const ir::Inst& inst = function[value];
        const bool allowsDivergentOperands =
            inst.isDivergent() || hasTrait(inst.op, ir::trait::Uniform) || (inst.flags & ir::flag::kAlwaysUniform);
        for (ir::Value operand : function.getOperands(value)) {
          if (!allowsDivergentOperands && function[operand].isDivergent())
            throwVerifierError(formatValue(function, value), " in b", id, " is marked uniform, but its operand ",
                               formatValue(function, operand), " is divergent");
          checkUse(operand, id);
        }
      }
    }
    if (!block.condition) continue;
    if (uniformity.hasDivergentBranch(id) != function[block.condition].isDivergent())
      throwVerifierError("the branch of b", id, " is ", uniformity.hasDivergentBranch(id) ? "divergent" : "uniform",
                         ", but its condition ", formatValue(function, block.condition), " is not");
    checkUse(block.condition, id);
  }
}

void verifyMachineIr(const Function& function) {
  IdVector<VirtualRegister, BlockId> defBlocks(function.vregs.size(), kNoBlock);
  for (BlockId block = 0; block < function.cfg.size(); ++block) {
    bool sccIsSet = false;
    for (InstId id : function.blocks[block]) {
      const Inst& inst = function[id];
      const auto reportError = [&](const auto&... parts) {
        throwVerifierError('`', formatInst(function, inst), "` in b", block, ' ', parts...);
      };
      const isa::OpInfo& info = isa::getOpInfo(inst.op);
      sccIsSet &= (inst.flags & Inst::kGlued) != 0;
      if (!sccIsSet && info.hasTrait(isa::trait::kReadsScc))
        reportError("reads SCC, but is not glued (Inst::kGlued) to an SCC definition");
      sccIsSet |= info.hasTrait(isa::trait::kWritesScc);
      for (const Operand& use : function.getUses(inst)) {
        if (!isVirtualRegister(use.kind)) continue;
        const BlockId defBlock = defBlocks[use.getVreg()];
        if (defBlock == kNoBlock) reportError("uses ", formatVreg(use), " before its definition");
        if (!function.vregs[use.getVreg()].hasMultipleDefs && !function.cfgInfo.dominates(defBlock, block))
          reportError("uses ", formatVreg(use), ", whose definition in b", defBlock, " does not dominate it");
      }
      for (const Operand& def : function.getDefs(inst)) {
        if (!isVirtualRegister(def.kind)) continue;
        BlockId& defBlock = defBlocks[def.getVreg()];
        if (defBlock != kNoBlock && !function.vregs[def.getVreg()].hasMultipleDefs)
          reportError("defines ", formatVreg(def), ", which is also defined in b", defBlock,
                      ", but is not marked as having multiple definitions");
        defBlock = block;
      }
    }
  }
}

void verifyCode(const Code& code, const Target& target) {
  std::vector<isa::Inst> insts = code.insts;
  for (isa::Inst& inst : insts) {
    if (inst.op == isa::Op::label) continue;
    inst.fields.flags &= ~(hint::kSoftWait | hint::kInvariantLoad | isa::async_hint::kAll);
    if (isa::verifyInst(inst, target) != nullptr)
      throwVerifierError("instruction ", &inst - insts.data(), ", `", isa::formatInst(inst, target),
                         "`, is illegal: ", isa::describeError(inst, target));
  }
}

}  // namespace riptide::gcn
