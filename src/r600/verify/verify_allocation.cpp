// A symbolic checker for register allocation.
//
// The state lists the virtual registers whose latest value each hardware channel may hold, and those whose latest
// value may have been overwritten. The meet is the union, and the analysis iterates to a fixed point. A register
// that is first defined inside a loop is dead on that loop's back edge: verifyMachineIr rejects a use that only the
// back edge reaches, and the paths from there to a use after the loop are infeasible.
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "r600/verify/common.h"
#include "r600/verify/verify.h"

namespace riptide::r600 {
namespace {

class AllocationChecker {
 public:
  explicit AllocationChecker(const Function& function)
      : function_(function),
        cfg_(buildCfg(function)),
        firstDefBlocks_(function.regs.size(), kNoBlock),
        entryStates_(cfg_.size(),
                     {Holders(function.registerCount * kChannelCount), llvm::BitVector(function.regs.size())}) {}

  void checkFunction() {
    for (block_ = 0; block_ < cfg_.size(); ++block_) {
      for (const Inst& inst : function_.blocks[block_].insts) {
        checkOperandRegisters(inst);
        for (unsigned i = 0; i < inst.resultCount; ++i)
          firstDefBlocks_[inst.getResult(i)] = std::min(firstDefBlocks_[inst.getResult(i)], block_);
      }
    }
    for (Reg reg{1}; reg.index < function_.regs.size(); ++reg.index) {
      const bool isLiveIn = firstDefBlocks_[reg] == kNoBlock || function_.regs[reg].isFrame;
      if (!isLiveIn || !hasValidRegister(reg)) continue;
      firstDefBlocks_[reg] = 0;
      entryStates_[0].holders[getLocation(reg)].push_back(reg);
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (block_ = 0; block_ < cfg_.size(); ++block_) {
        state_ = entryStates_[block_];
        for (std::span<const Inst> insts = function_.blocks[block_].insts; !insts.empty();)
          executeGroup(takeIssueGroup(insts));
        for (BlockId succ : cfg_[block_].succs) changed |= meetInto(succ) && succ <= block_;
      }
    }
  }

 private:
  using Holders = std::vector<llvm::SmallVector<Reg, 2>>;
  struct State {
    Holders holders;  // indexed by getLocation
    llvm::BitVector isOverwritten;
  };

  bool hasValidRegister(Reg reg) const {
    const RegInfo& info = function_.regs[reg];
    return unsigned(info.number) < std::min(function_.registerCount, kRegisterCount) &&
           unsigned(info.channel) < kChannelCount;
  }
  unsigned getLocation(Reg reg) const {
    return function_.regs[reg].number * kChannelCount + function_.regs[reg].channel;
  }
  std::string formatRegister(Reg reg) const {
    const RegInfo& info = function_.regs[reg];
    return '%' + std::to_string(reg.index) + " (T" + std::to_string(info.number) + '.' +
           "XYZW?"[std::min(unsigned(info.channel), kChannelCount)] + ')';
  }

  /// Checks that `regs`, which one field of `inst` encodes, are in the same hardware register.
  void checkSameRegister(const Inst& inst, llvm::ArrayRef<Reg> regs) const {
    for (Reg reg : regs) {
      if (!hasValidRegister(reg))
        throwInstError(block_, inst, "needs ", formatRegister(reg), " in one of the function's ",
                       function_.registerCount, " registers");
      if (function_.regs[reg].number != function_.regs[regs[0]].number)
        throwInstError(block_, inst, "needs ", formatRegister(regs[0]), " and ", formatRegister(reg),
                       " in the same register");
    }
  }

  void checkOperandRegisters(const Inst& inst) const {
    const size_t fieldWidth = inst.kind == Inst::Kind::Alu ? 1 : kChannelCount;
    const bool hasSwizzle = inst.kind != Inst::Kind::Rat && inst.kind != Inst::Kind::StreamOut;
    llvm::SmallVector<Reg, kChannelCount> regs;
    for (auto [index, source] : llvm::enumerate(inst.getSources())) {
      if (index % fieldWidth == 0) regs.clear();
      if (!source.getReg()) continue;
      regs.push_back(source.getReg());
      checkSameRegister(inst, regs);
      if (!hasSwizzle && size_t(function_.regs[regs.back()].channel) != index % kChannelCount)
        throwInstError(block_, inst, "needs ", formatRegister(regs.back()), " in channel ",
                       "XYZW"[index % kChannelCount]);
    }
    regs.clear();
    for (unsigned i = 0; i < inst.resultCount; ++i)
      if (function_.regs[inst.getResult(i)].number != kUnallocated || alwaysWritesResult(inst.op))
        regs.push_back(inst.getResult(i));
    checkSameRegister(inst, regs);
  }

  void executeGroup(std::span<const Inst> group) {
    for (const Inst& inst : group)
      for (Source source : inst.getSources())
        if (source.getReg() && state_.isOverwritten[source.value])
          throwInstError(block_, inst, "reads ", formatRegister(source.getReg()),
                         " after another value has overwritten it");
    llvm::SmallVector<unsigned, kScalarSlot + 1> writtenLocations;
    for (const Inst& inst : group) {
      for (unsigned i = 0; i < inst.resultCount; ++i) {
        const Reg reg = inst.getResult(i);
        if (function_.regs[reg].number == kUnallocated) continue;
        if (llvm::is_contained(writtenLocations, getLocation(reg)))
          throwInstError(block_, inst, "writes ", formatRegister(reg), ", which its bundle already writes");
        writtenLocations.push_back(getLocation(reg));
        writeRegister(inst, reg);
      }
    }
  }

  void writeRegister(const Inst& inst, Reg reg) {
    auto& holders = state_.holders[getLocation(reg)];
    for (Reg holder : holders) {
      // An indexed access reads private memory without naming the register.
      if (holder != reg && function_.regs[holder].isFrame)
        throwInstError(block_, inst, "overwrites the private memory in ", formatRegister(holder));
      state_.isOverwritten.set(holder.index);
    }
    holders.assign({reg});
    state_.isOverwritten.reset(reg.index);
  }

  /// Merges the current state into the entry state of `succ`, and returns whether that changed.
  bool meetInto(BlockId succ) {
    State& entry = entryStates_[succ];
    const auto isLive = [&](Reg reg) { return firstDefBlocks_[reg] < succ; };
    bool changed = false;
    for (auto [holders, entryHolders] : llvm::zip(state_.holders, entry.holders)) {
      for (Reg reg : holders) {
        if (!isLive(reg) || llvm::is_contained(entryHolders, reg)) continue;
        entryHolders.push_back(reg);
        changed = true;
      }
    }
    llvm::BitVector newlyOverwritten = state_.isOverwritten;
    newlyOverwritten.reset(entry.isOverwritten);
    for (unsigned index : newlyOverwritten.set_bits()) {
      if (!isLive(Reg{index})) continue;
      entry.isOverwritten.set(index);
      changed = true;
    }
    return changed;
  }

  const Function& function_;
  const Cfg cfg_;
  IdVector<Reg, BlockId> firstDefBlocks_;
  std::vector<State> entryStates_;
  State state_;
  BlockId block_ = 0;
};

}  // namespace

void verifyAllocation(const Function& function) { AllocationChecker(function).checkFunction(); }

}  // namespace riptide::r600
