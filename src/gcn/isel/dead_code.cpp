// Dead code elimination on machine IR: counts the uses of each virtual register, then scans backward. Removes
// unused halves of 64-bit values and operations folded into their users. Dead phi cycles were removed earlier.
#include "gcn/isel/isel.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn {

/// Extends the live ranges of a load's dead results to the first use of a live result. The load writes all its
/// registers on completion, so reusing one earlier would require a wait.
static void extendDeadLoadResults(Function& function, InstList& insts,
                                  const IdVector<VirtualRegister, uint32_t>& useCounts) {
  // Bounds the per-instruction search. Further loads are not tracked, which can cost an early wait.
  constexpr size_t kMaxTrackedLoadCount = 32;
  llvm::SmallVector<InstId, 8> loads;
  InstList rewritten;
  rewritten.reserve(insts.size() + kMaxTrackedLoadCount);
  for (InstId id : insts) {
    rewritten.push_back(id);
    if (loads.empty() && function[id].defCount < 2) continue;
    const Inst inst = function[id];
    const auto isUnused = [&](const Operand& def) {
      return isVirtualRegister(def.kind) && useCounts[def.getVreg()] == 0;
    };
    if ((inst.flags & Inst::kHasMemoryOperand) && inst.defCount > 1 && loads.size() < kMaxTrackedLoadCount &&
        std::ranges::any_of(function.getDefs(inst), isUnused))
      loads.push_back(id);
    if (inst.flags != 0 || inst.pseudo != Pseudo::None) continue;
    llvm::erase_if(loads, [&](InstId load) {
      const std::span<const Operand> defs = function.getDefs(function[load]);
      const auto isResult = [&](const Operand& use) {
        return isVirtualRegister(use.kind) && use.value - defs[0].value < defs.size();
      };
      if (std::ranges::none_of(function.getUses(inst), isResult)) return false;
      llvm::SmallVector<Operand, 8> unused;
      for (const Operand& def : defs)
        if (isUnused(def)) unused.push_back({def.value, {}, def.kind, 1});
      rewritten.push_back(function.createInst({.pseudo = Pseudo::SchedBarrier, .flags = Inst::kGlued}, {}, unused));
      return true;
    });
  }
  insts = std::move(rewritten);
}

void eliminateDeadCode(Function& function) {
  IdVector<VirtualRegister, uint32_t> useCounts(function.vregs.size());
  for (const Inst& inst : function.insts)
    for (const Operand& use : function.getUses(inst)) ++useCounts[use.getVregOrNone()];

  for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block) {
    bool isSccLive = false, hasUnusedResults = false;
    auto output = block->rbegin();
    for (auto id = block->rbegin(); id != block->rend(); ++id) {
      const Inst& inst = function[*id];
      const isa::OpInfo& info = isa::getOpInfo(inst.op);
      const auto isUsed = [&](const Operand& def) {
        return isVirtualRegister(def.kind) && useCounts[def.getVreg()] != 0;
      };
      const bool writesScc = info.hasTrait(isa::trait::kWritesScc);
      if ((inst.flags & Inst::kHasSideEffects) || (writesScc && isSccLive) ||
          std::ranges::any_of(function.getDefs(inst), isUsed)) {
        isSccLive = info.hasTrait(isa::trait::kReadsScc) || (isSccLive && !writesScc);
        hasUnusedResults |=
            (inst.flags & Inst::kHasMemoryOperand) && !std::ranges::all_of(function.getDefs(inst), isUsed);
        *output++ = *id;
        continue;
      }
      for (const Operand& use : function.getUses(inst))
        if (isVirtualRegister(use.kind)) --useCounts[use.getVreg()];
    }
    block->erase(block->begin(), output.base());
    if (hasUnusedResults) extendDeadLoadResults(function, *block, useCounts);
  }
}

}  // namespace riptide::gcn
