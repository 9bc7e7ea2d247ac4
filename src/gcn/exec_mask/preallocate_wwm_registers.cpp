// Pre-allocates VGPRs for values that are computed in a strict mode: WWM or strict WQM (LLVM:
// SIPreAllocateWWMRegs).
//
// VGPRs are allocated on the logical CFG, so one VGPR may hold different values in the lanes of different branches,
// and an instruction that writes inactive lanes would clobber those. A backward pass marks the instructions that a
// strict-mode value depends on. A forward linear scan then assigns physical VGPRs to their defs, and reserves those
// VGPRs. Other instructions read a copy. Marking stops at arguments, phis and side effects, whose inactive lanes
// are undefined.
#include "gcn/exec_mask/exec_mask.h"
#include "gcn/exec_mask/top_level_blocks.h"
#include "gcn/liveness/liveness.h"
#include "llvm/ADT/STLExtras.h"
#include "support/error.h"

namespace riptide::gcn {
namespace {

using ir::ExecMode;

// std::max selects the mode that enables more lanes.
static_assert(ExecMode::Default < ExecMode::StrictWqm && ExecMode::StrictWqm < ExecMode::StrictWwm);

bool isStrictMode(const Inst& inst) { return ir::isStrictExecMode(inst.execMode); }

/// Returns whether `inst` may observe the inactive lanes of its uses.
bool readsInactiveLanes(const Inst& inst) {
  return isStrictMode(inst) || inst.pseudo == Pseudo::ExecModeCopy || inst.op == isa::Op::v_readlane_b32 ||
         isa::getOpInfo(inst.op).format == isa::Format::Vinterp;
}

class WwmPreallocator {
 public:
  WwmPreallocator(Function& function, const Target& target, Frame& frame)
      : function_(function), target_(target), frame_(frame), valueInfos_(function_.vregs.size()) {}

  void runPass() {
    if (target_.isAtLeast(Generation::Gfx11)) relaxParameterLoads();
    if (!markStrictInsts()) return;
    findFreeRegisters();
    for (InstList& insts : function_.blocks) {
      output_.clear();
      for (InstId id : insts) rewriteInst(id);
      insts = output_;
    }
  }

 private:
  struct ValueInfo {
    ExecMode requiredMode = ExecMode::Default;
    bool hasNonStrictUse = false;
    std::optional<PhysicalRegister> vgpr;  // set once it is pre-allocated
    uint32_t lastUse = 0;                  // position of the last use that reads inactive lanes
    BlockId lastUseBlock = 0;
  };

  /// Relaxes LDS direct loads and interpolation from strict WQM to WQM where a pixel shader still has all lanes of
  /// its quads, since no inactive lane is written there.
  void relaxParameterLoads() {
    const auto& shader = function_.source->attributes.shader;
    if (!shader || !shader->isPixel) return;
    const std::vector<bool> isTopLevel = findTopLevelBlocks(function_, false);
    IdVector<VirtualRegister, InstId> loads(function_.vregs.size());
    bool seenKill = false, seenDivergentBranch = false;
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      const bool hasWholeQuads =
          isTopLevel[block] || (!seenDivergentBranch && function_.cfgInfo.getLoop(block) == kNoBlock);
      for (InstId id : function_.blocks[block]) {
        Inst& inst = function_[id];
        seenKill |= inst.pseudo == Pseudo::Kill;
        seenDivergentBranch |= inst.pseudo == Pseudo::Branch && inst.operandCount != 0;
        const isa::Format format = isa::getOpInfo(inst.op).format;
        if (format != isa::Format::LdsDirect && format != isa::Format::Vinterp) continue;
        if (hasWholeQuads && !seenKill) {
          inst.execMode = ExecMode::Wqm;
          if (format == isa::Format::LdsDirect) loads[function_.getDefs(inst)[0].getVreg()] = id;
          continue;
        }
        for (const Operand& use : function_.getUses(inst))
          if (loads[use.getVreg()]) function_[loads[use.getVreg()]].execMode = ExecMode::StrictWqm;
      }
    }
  }

  bool canRunInStrictMode(const Inst& inst) const {
    const auto isPhi = [&](const Operand& def) {
      return !isVirtualRegister(def.kind) || function_.vregs[def.getVreg()].hasMultipleDefs;
    };
    const auto isExec = [](const Operand& use) {
      return use.kind == OperandKind::Physical && use.code == reg::kExec;
    };
    const auto isPrecolored = [](const Operand& operand) { return operand.flags & Operand::kPrecolored; };
    // Drivers pass values through empty inline assembly as an optimisation barrier.
    const bool isBarrier = inst.pseudo == Pseudo::Asm && inst.defCount == 1 &&
                           llvm::none_of(function_.getOperands(inst), isPrecolored);
    return (isBarrier || inst.pseudo == Pseudo::None || !(inst.flags & Inst::kHasSideEffects)) &&
           inst.op != isa::Op::v_readfirstlane_b32 && !isa::getOpInfo(inst.op).hasTrait(isa::trait::kAtomic) &&
           !inst.hasOperandKind(Bank::Agpr) && llvm::none_of(function_.getDefs(inst), isPhi) &&
           llvm::none_of(function_.getUses(inst), isExec);
  }

  /// Propagates the required execution mode from uses to defs. Returns whether any instruction needs a strict mode.
  bool markStrictInsts() {
    bool found = false;
    blockEnd_.resize(function_.cfg.size());
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      position_ += function_.blocks[block].size();
      blockEnd_[block] = position_;
    }
    for (BlockId block = function_.cfg.size(); block-- > 0;) {
      for (InstId id : llvm::reverse(function_.blocks[block])) {
        Inst& inst = function_[id];
        const bool setsInactive = inst.execMode == ExecMode::StrictWwm;
        ExecMode requiredMode = isStrictMode(inst) ? inst.execMode : ExecMode::Default;
        for (const Operand& def : function_.getDefs(inst))
          if (isVirtualRegister(def.kind))
            requiredMode = std::max(requiredMode, valueInfos_[def.getVreg()].requiredMode);
        if (requiredMode != ExecMode::Default && inst.pseudo == Pseudo::Call)
          throw Unsupported("a call in whole-wave or strict whole-quad mode");
        if (requiredMode != ExecMode::Default && !canRunInStrictMode(inst)) requiredMode = ExecMode::Default;
        // Scalar instructions keep their mode and only propagate the requirement to their uses.
        if (requiredMode != ExecMode::Default && inst.hasOperandKind(Bank::Vgpr) &&
            inst.op != isa::Op::v_readlane_b32)
          inst.execMode = requiredMode;
        if (inst.pseudo == Pseudo::ExecModeCopy) requiredMode = std::max(requiredMode, ExecMode(inst.aux));
        found |= isStrictMode(inst) || inst.pseudo == Pseudo::ExecModeCopy;
        for (const Operand& use : function_.getUses(inst)) {
          if (!isVirtualRegister(use.kind)) continue;
          ValueInfo& valueInfo = valueInfos_[use.getVreg()];
          if (!setsInactive || use.slot == 0)
            valueInfo.requiredMode = std::max(valueInfo.requiredMode, requiredMode);
          valueInfo.hasNonStrictUse |= !readsInactiveLanes(inst);
          if (readsInactiveLanes(inst) && valueInfo.lastUse == 0) {
            valueInfo.lastUse = position_;
            valueInfo.lastUseBlock = block;
          }
        }
        if (isStrictMode(inst))
          for (const Operand& def : function_.getDefs(inst)) extendOverLoops(valueInfos_[def.getVreg()], block);
        --position_;
      }
    }
    return found;
  }

  void extendOverLoops(ValueInfo& valueInfo, BlockId defBlock) const {
    if (valueInfo.lastUse == 0) return;
    for (BlockId loop = function_.cfgInfo.getLoop(valueInfo.lastUseBlock);
         !function_.cfgInfo.loopContains(loop, defBlock); loop = function_.cfgInfo.getParentLoop(loop))
      valueInfo.lastUse = blockEnd_[function_.cfgInfo.getLatch(loop)] + 1;
  }

  void findFreeRegisters() {
    freeRegisters_ = RegisterSet::makeRange(0, frame_.budget.vgprCount);
    if (function_.hasCalls) freeRegisters_ = freeRegisters_ & getCalleeSavedRegisters(Bank::Vgpr);
    for (const Operand& operand : function_.operandPool)
      if (operand.kind == Bank::Vgpr && (operand.flags & Operand::kPrecolored))
        freeRegisters_ = freeRegisters_ - RegisterSet::makeTuple(operand.getRegister(), operand.dwordCount);
    for (const Inst& inst : function_.insts)
      if (inst.pseudo == Pseudo::Asm)
        freeRegisters_ = freeRegisters_ - getClobberedRegisters(function_, inst, Bank::Vgpr);
  }

  PhysicalRegister allocateVgprs(unsigned count) {
    const unsigned first =
        freeRegisters_.findRangeStarts(count, getTupleAlignment(Bank::Vgpr, count, target_)).findFirst();
    if (first == kNoReg)
      throw Unsupported("whole-wave register pressure above the VGPR limit of " +
                        std::to_string(frame_.budget.vgprCount));
    freeRegisters_ = freeRegisters_ - RegisterSet::makeRange(first, first + count);
    frame_.wwmVgprs |= RegisterSet::makeRange(first, first + count);
    return PhysicalRegister::makeVgpr(first);
  }

  static Operand makePhysicalOperand(PhysicalRegister reg, Operand prototype = {.dwordCount = 1, .slot = 0}) {
    return {reg.getNumber(), reg, OperandKind::Physical, prototype.dwordCount, prototype.modifiers, prototype.slot};
  }
  /// Returns the operand that holds one dword of `use`: its pre-allocated VGPR, or else its virtual register.
  Operand getCurrentOperand(const Operand& use) const {
    const std::optional<PhysicalRegister> vgpr = valueInfos_[use.getVreg()].vgpr;
    return vgpr ? makePhysicalOperand(*vgpr) : Operand{use.value, {}, use.kind, 1, 0, 0};
  }
  void emitCopy(Operand to, Operand from, ExecMode mode) {
    output_.push_back(function_.createInst({.pseudo = Pseudo::Copy, .flags = kPhysicalInstFlags, .execMode = mode},
                                           {&to, 1}, {&from, 1}));
  }
  void reserveUntil(PhysicalRegister reg, uint32_t endPosition) { activeIntervals_.emplace_back(reg, endPosition); }

  /// Copies `tuple` to the consecutive physical registers that start at `first`.
  void copyToRegisters(std::span<const Operand> tuple, PhysicalRegister first, ExecMode mode) {
    for (auto [i, member] : llvm::enumerate(tuple))
      if (valueInfos_[member.getVreg()].vgpr != first + i)
        emitCopy(makePhysicalOperand(first + i), getCurrentOperand(member), mode);
  }

  /// Returns the first physical register for the def `tuple`. Reuses the register of a killed tied use.
  PhysicalRegister assignDef(std::span<const Operand> tuple, std::span<const Operand> uses) {
    const auto tied = llvm::find_if(uses, [](const Operand& use) { return use.flags & Operand::kTied; });
    if (tuple.size() != 1 || tied == uses.end() || !valueInfos_[tied->getVreg()].vgpr ||
        valueInfos_[tied->getVreg()].lastUse != position_)
      return allocateVgprs(tuple.size());
    std::erase_if(activeIntervals_,
                  [&](const auto& entry) { return entry.first == valueInfos_[tied->getVreg()].vgpr; });
    return *valueInfos_[tied->getVreg()].vgpr;
  }

  void rewriteInst(InstId id) {
    ++position_;
    Inst inst = function_[id];
    if (!readsInactiveLanes(inst)) return output_.push_back(id);
    std::erase_if(activeIntervals_, [&](const auto& entry) {
      const bool hasEnded = entry.second < position_;
      if (hasEnded) freeRegisters_.insert(entry.first.getIndex());
      return hasEnded;
    });
    using Operands = llvm::SmallVector<Operand, 8>;
    const Operands defs(function_.getDefs(inst).begin(), function_.getDefs(inst).end());
    const Operands uses(function_.getUses(inst).begin(), function_.getUses(inst).end());
    Operands results = defs, sources;
    const bool hasStrictDef = isStrictMode(inst) && !defs.empty() && defs[0].kind == Bank::Vgpr;
    const std::span<const Operand> result = std::span(defs).first(hasStrictDef ? defs[0].dwordCount : 0);
    const PhysicalRegister first = hasStrictDef ? assignDef(result, uses) : PhysicalRegister{};
    bool isPhysical = hasStrictDef;

    for (size_t i = 0, size = 0; i < uses.size(); i += size) {
      size = isVirtualRegister(uses[i].kind) ? uses[i].dwordCount : 1;
      const std::span<const Operand> tuple = std::span(uses).subspan(i, size);
      const auto isPreallocated = [&](const Operand& use) {
        return use.kind == Bank::Vgpr && valueInfos_[use.getVreg()].vgpr.has_value();
      };
      if (hasStrictDef && (tuple[0].flags & (Operand::kTied | Operand::kTiedOrDisjoint))) {
        copyToRegisters(tuple, first, inst.execMode);
        sources.push_back(makePhysicalOperand(first, tuple[0]));
      } else if (llvm::none_of(tuple, isPreallocated)) {
        sources.append(tuple.begin(), tuple.end());
      } else {
        const PhysicalRegister firstReg = size == 1 ? *valueInfos_[tuple[0].getVreg()].vgpr : allocateVgprs(size);
        copyToRegisters(tuple, firstReg, inst.execMode);
        for (unsigned member = 0; size > 1 && member < size; ++member) reserveUntil(firstReg + member, position_);
        sources.push_back(makePhysicalOperand(firstReg, tuple[0]));
        isPhysical = true;
      }
    }
    if (hasStrictDef) {
      results.erase(results.begin() + 1, results.begin() + result.size());
      results[0] = makePhysicalOperand(first, defs[0]);
    }
    if (inst.pseudo == Pseudo::ExecModeCopy) inst.pseudo = Pseudo::Copy;
    if (isPhysical) inst.flags |= kPhysicalInstFlags;
    inst.operandKindMask = 0;
    output_.push_back(function_.createInst(inst, results, sources));
    for (auto [i, def] : llvm::enumerate(result)) {
      ValueInfo& valueInfo = valueInfos_[def.getVreg()];
      valueInfo.vgpr = first + i;
      reserveUntil(first + i, valueInfo.lastUse);
      if (valueInfo.hasNonStrictUse)
        emitCopy({def.value, {}, def.kind, 1, 0, 0}, makePhysicalOperand(first + i), ExecMode::Default);
    }
  }

  static constexpr uint8_t kPhysicalInstFlags = Inst::kHasSideEffects | Inst::kSchedulingBoundary;

  Function& function_;
  const Target& target_;
  Frame& frame_;
  IdVector<VirtualRegister, ValueInfo> valueInfos_;
  std::vector<uint32_t> blockEnd_;
  uint32_t position_ = 0;  // instruction positions start at 1
  RegisterSet freeRegisters_;
  /// Each allocated register with the end position of its live interval.
  std::vector<std::pair<PhysicalRegister, uint32_t>> activeIntervals_;
  InstList output_;
};

}  // namespace

void preallocateWwmRegisters(Function& function, const Target& target, Frame& frame) {
  if (function.source->attributes.changesExecMode) WwmPreallocator(function, target, frame).runPass();
}

}  // namespace riptide::gcn
