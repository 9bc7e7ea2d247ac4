// Checks that definitions reach their uses, and that scheduling preserves the dependences in each block.
#include <set>

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Hashing.h"
#include "r600/verify/common.h"
#include "r600/verify/verify.h"

namespace riptide::r600 {
namespace {

/// Checks that `block` sets the predicate in its last instructions, `lastGroup`, if it branches, and nowhere else.
void checkPredicate(const Function& function, BlockId block, std::span<const Inst> lastGroup) {
  const ControlMarker marker = function.blocks[block].marker;
  bool needsPredicate = marker == ControlMarker::If || marker == ControlMarker::BreakIf;
  for (const Inst& inst : function.blocks[block].insts) {
    if (!setsPredicate(inst.op)) continue;
    if (!needsPredicate || &inst < lastGroup.data())
      throwInstError(block, inst, "sets the predicate, but not directly before an if or a break-if");
    needsPredicate = false;
  }
  if (needsPredicate) throwVerifierError("block b", block, " branches without setting the predicate");
}

/// Numbers the instructions of one block by a hash of the operation and of all that it depends on: the values of
/// its sources, the value that it overwrites, and the memory accesses that it must follow.
class ValueNumbering {
 public:
  size_t computeNumber(const Inst& inst) const {
    llvm::hash_code hash = llvm::hash_combine(inst.kind, inst.op, inst.result.index,
                                              values_.lookup(inst.result.index), inst.fields.code, inst.fields.unit,
                                              inst.fields.bits, bool(inst.relativeResult), getMemoryVersion(inst));
    for (Source source : inst.getSources()) {
      const Reg reg = getValueReg(source);
      hash = reg ? llvm::hash_combine(hash, values_.lookup(reg.index))
                 : llvm::hash_combine(hash, source.kind, source.unit);
      hash =
          llvm::hash_combine(hash, source.value, bool(source.negate), bool(source.absolute), bool(source.relative));
    }
    return hash;
  }

  void recordEffects(const Inst& inst, size_t number) {
    for (unsigned i = 0; i < inst.resultCount; ++i) values_[inst.getResult(i).index] = number;
    if (inst.order == Order::Writes || inst.order == Order::Barrier) ++storeCount_;
    if ((inst.order == Order::Lds && !inst.isGlued) || inst.order == Order::Barrier) ++ldsAccessCount_;
    if (inst.order == Order::FrameLayout && inst.isGlued) ++indexedAccessCount_;
  }

 private:
  using Order = Inst::MemoryOrder;

  unsigned getMemoryVersion(const Inst& inst) const {
    switch (inst.order) {
      case Order::Reads:
      case Order::Writes: return storeCount_;
      case Order::Lds: return ldsAccessCount_;
      case Order::Barrier: return storeCount_ + ldsAccessCount_;
      case Order::FrameLayout: return indexedAccessCount_;
      case Order::None: break;
    }
    return 0;
  }

  llvm::DenseMap<uint32_t, size_t> values_;  // by virtual register; 0 for its value at the start of the block
  unsigned storeCount_ = 0;
  unsigned ldsAccessCount_ = 0;
  unsigned indexedAccessCount_ = 0;  // of private memory
};

/// Returns the number of definitions of each virtual register, and checks that only mutable ones have several.
IdVector<Reg, unsigned> countDefinitions(const Function& function) {
  IdVector<Reg, unsigned> counts(function.regs.size());
  for (BlockId block = 0; block < function.blocks.size(); ++block)
    for (const Inst& inst : function.blocks[block].insts)
      for (unsigned i = 0; i < inst.resultCount; ++i)
        if (const Reg reg = inst.getResult(i); ++counts[reg] > 1 && !function.regs[reg].isMutable)
          throwInstError(block, inst, "redefines %", reg.index, ", which is not mutable");
  return counts;
}

}  // namespace

void verifyMachineIr(const Function& function) {
  const Cfg cfg = buildCfg(function);
  const IdVector<Reg, unsigned> definitionCounts = countDefinitions(function);
  // The guards that structurisation adds create infeasible paths, so a definition need not dominate its uses. It
  // must reach them without a back edge.
  std::vector<llvm::BitVector> reachingRegs(cfg.size());
  for (BlockId block = 0; block < cfg.size(); ++block) {
    llvm::BitVector isDefined = std::move(reachingRegs[block]);
    isDefined.resize(function.regs.size());
    const std::span<const Inst> insts = function.blocks[block].insts;
    for (const Inst& inst : insts) {
      for (Source source : inst.getSources()) {
        const Reg reg = source.getReg();
        const bool isPrecolored = function.regs[reg].number != kUnallocated;
        const bool isUndefPhi = function.regs[reg].isMutable && definitionCounts[reg] == 0;
        if (reg && !isDefined[reg.index] && !isPrecolored && !isUndefPhi)
          throwInstError(block, inst, "uses %", reg.index, " before its definition");
      }
      for (unsigned i = 0; i < inst.resultCount; ++i) isDefined.set(inst.getResult(i).index);
    }
    checkPredicate(function, block, insts.last(insts.empty() ? 0 : 1));
    for (BlockId succ : cfg[block].succs)
      if (succ > block) reachingRegs[succ] |= isDefined;
  }
}

void verifyDependences(const Function& unscheduled, const Function& scheduled) {
  for (BlockId block = 0; block < scheduled.blocks.size(); ++block) {
    std::multiset<size_t> expectedNumbers;
    ValueNumbering before, after;
    for (const Inst& inst : unscheduled.blocks[block].insts)
      before.recordEffects(inst, *expectedNumbers.insert(before.computeNumber(inst)));

    std::span<const Inst> group;
    for (std::span<const Inst> insts = scheduled.blocks[block].insts; !insts.empty();) {
      group = takeIssueGroup(insts);
      llvm::SmallVector<size_t, kScalarSlot + 1> numbers;
      for (const Inst& inst : group) {
        numbers.push_back(after.computeNumber(inst));
        if (!expectedNumbers.extract(numbers.back()))
          throwInstError(block, inst, "violates a register or memory dependence of the unscheduled code");
      }
      for (size_t i = 0; i < group.size(); ++i) after.recordEffects(group[i], numbers[i]);
    }
    if (!expectedNumbers.empty())
      throwVerifierError("block b", block, " lacks ", expectedNumbers.size(), " of its unscheduled instructions");
    checkPredicate(scheduled, block, group);
  }
}

}  // namespace riptide::r600
