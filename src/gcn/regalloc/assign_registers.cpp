// Assigns physical registers in one forward pass, with live-range splitting.
//
// A virtual register keeps its number but may change its physical register at any instruction. Each is one dword,
// so a parallel copy before an instruction can always free the registers that the instruction needs. The first edge
// into a block fixes the assignment of its live-ins, and each later edge gets copies to match. A copy that kills
// its source is coalesced: the def reuses the source's register.
#include "gcn/regalloc/regalloc.h"
#include "gcn/regalloc/register_file.h"
#include "ir/call_abi.h"
#include "llvm/ADT/STLExtras.h"
#include "support/error.h"

namespace riptide::gcn {
namespace {

/// An SGPR def of at least this many dwords may move use tuples to free a range. Narrower defs fit between the
/// reserved SGPRs, so the search would only cost compile time.
constexpr size_t kMinWideSgprDefDwordCount = 8;

class RegisterAssigner {
 public:
  RegisterAssigner(Function& function, const Target& target, const Liveness& liveness, unsigned softLimit)
      : function_(function),
        liveIns_(liveness.getLiveIns()),
        bank_(liveness.getBank()),
        canSwap_(bank_ == Bank::Vgpr && isa::isAvailable(isa::Op::v_swap_b32, target)),
        registerFile_(function, target, liveness, softLimit),
        blocks_(function_.cfg.size()) {
    size_t total = 0;
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      blocks_[block].firstReg = total;
      if (needsEntryAssignment(block)) total += liveIns_.getLiveInCount(block);
    }
    entryRegs_.resize_for_overwrite(total);
  }

  RegisterSet runPass() {
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      enterBlock(block);
      output_.clear();
      output_.reserve(function_.blocks[block].size() + 8);
      const std::span<const InstId> reloads = getTrailingReloads(block);
      for (InstId id : std::span(function_.blocks[block]).first(function_.blocks[block].size() - reloads.size())) {
        registerFile_.advancePosition();
        const Inst& inst = function_[id];
        // A reload is dead if its value is evicted again before its use.
        if (inst.pseudo == Pseudo::Reload && function_.getDefs(inst)[0].isKill()) continue;
        if (inst.isConstrained() &&
            (inst.hasOperandKind(bank_) || inst.pseudo == Pseudo::Call || inst.pseudo == Pseudo::Asm))
          assignConstrainedInst(id);
        else if (inst.hasOperandKind(bank_))
          assignUnconstrainedInst(inst);
        output_.push_back(id);
      }
      for (BlockId succ : function_.cfg[block].succs) resolveEdge(block, succ, reloads);
      function_.blocks[block] = output_;
      if (bank_ == Bank::Vgpr) hoistEdgeCopies(block);
    }
    return (registerFile_.getWrittenRegisters() - (preservedArguments_ - modified_)) | clobbered_;
  }

 private:
  using TupleOperand = std::span<Operand>;
  using TupleOperandList = llvm::SmallVector<TupleOperand, 8>;

  struct Move {
    VirtualRegister vreg;
    uint16_t from;
    uint16_t to;
  };

  struct BlockState {
    size_t firstReg = 0;  // index into `entryRegs_`
    bool isReached = false;
    bool hasHoistedCopies = false;
  };

  /// Returns the physical registers of the live-ins of `block`, in the iteration order of LiveIns.
  std::span<uint16_t> getEntryRegisters(BlockId block) {
    return {entryRegs_.data() + blocks_[block].firstReg, liveIns_.getLiveInCount(block)};
  }

  isa::OperandCode getOperandCode(unsigned reg) const { return getPhysicalRegister(bank_, reg); }

  void collectTuples(TupleOperand operands, TupleOperandList& tuples) const {
    tuples.clear();
    for (size_t i = 0; i < operands.size(); i += isVirtualRegister(operands[i].kind) ? operands[i].dwordCount : 1)
      if (operands[i].kind == bank_) tuples.push_back(operands.subspan(i, operands[i].dwordCount));
  }

  /// Returns whether the only predecessor of `block` is the previous block, so that the current assignment still
  /// applies.
  bool continuesPreviousBlock(BlockId block) const {
    return function_.cfg[block].preds.size() == 1 && function_.cfg[block].preds[0] + 1 == block;
  }

  /// Returns whether the entry assignment of `block` is stored. If it continues the previous block, only
  /// hoistEdgeCopies reads that.
  bool needsEntryAssignment(BlockId block) const {
    return !continuesPreviousBlock(block) || (bank_ == Bank::Vgpr && function_.cfg[block - 1].succs.size() == 2);
  }

  void enterBlock(BlockId block) {
    checkInvariant(block != 0 || liveIns_.getLiveInCount(block) == 0,
                   "a virtual register is live into the entry block, so a use has no definition");
    if (continuesPreviousBlock(block)) {
      for (BlockId other : function_.cfg[block - 1].succs)
        if (other != block)
          liveIns_.forEachLiveInDifference(other, block,
                                           [&](VirtualRegister vreg) { registerFile_.freeRegisterOnEdge(vreg); });
      return;
    }
    registerFile_.clear();
    const uint16_t* reg = getEntryRegisters(block).data();
    const bool isHeader = function_.cfgInfo.isHeader(block);
    liveIns_.forEachLiveIn(block, [&](VirtualRegister vreg) {
      if (isHeader && function_.vregs[vreg].hasMultipleDefs) registerFile_.setHint(vreg, *reg);
      registerFile_.assignRegister(vreg, *reg++);
    });
  }

  /// Returns the reloads at the end of `block` if its successor's assignment is already fixed. They follow the
  /// edge's parallel copy and load directly into the successor's registers.
  std::span<const InstId> getTrailingReloads(BlockId block) const {
    const auto& succs = function_.cfg[block].succs;
    if (succs.size() != 1 || !blocks_[succs[0]].isReached) return {};
    const auto isReload = [&](InstId id) {
      return function_[id].pseudo == Pseudo::Reload && function_[id].hasOperandKind(bank_) &&
             !function_.getDefs(function_[id])[0].isKill();
    };
    const auto reversedInsts = llvm::reverse(function_.blocks[block]);
    return std::span(function_.blocks[block])
        .last(std::ranges::find_if_not(reversedInsts, isReload) - reversedInsts.begin());
  }

  /// Makes the large tuples that are live into `header` contiguous and aligned, so that no iteration has to
  /// reassemble them.
  void alignLoopTuples(BlockId header) {
    locked_ = reserved_ = precoloredUses_ = {};
    std::vector<llvm::SmallVector<Operand, 8>> misaligned;
    const auto isLive = [&](VirtualRegister vreg) { return liveIns_.getRank(header, vreg).has_value(); };
    liveIns_.forEachLiveIn(header, [&](VirtualRegister vreg) {
      const std::span<const VirtualRegister> members = function_.getTupleMembers(function_.vregs[vreg].tuple);
      if (members.size() < kLargeTupleDwordCount || members[0] != vreg || !llvm::all_of(members, isLive)) return;
      auto& tuple = misaligned.emplace_back();
      for (VirtualRegister member : members) tuple.push_back({member.index, {}, bank_});
      if (!isAssignedAt(tuple, registerFile_.getRegister(vreg)) ||
          registerFile_.getRegister(vreg) % kLargeTupleDwordCount != 0)
        return;
      moveTupleTo(tuple, registerFile_.getRegister(vreg));
      misaligned.pop_back();
    });
    for (TupleOperand tuple : misaligned) {
      const auto isLocked = [&](const Operand& member) {
        return locked_.contains(registerFile_.getRegister(member.getVreg()));
      };
      if (const unsigned first = registerFile_.findCheapestEviction(tuple, locked_, true);
          first != kNoReg && llvm::none_of(tuple, isLocked))
        moveTupleTo(tuple, first);
    }
  }

  void resolveEdge(BlockId block, BlockId succ, std::span<const InstId> reloads) {
    if (!needsEntryAssignment(succ)) return;
    const bool isFirstEdge = !blocks_[succ].isReached;
    blocks_[succ].isReached = true;
    if (isFirstEdge && registerFile_.limitsFragmentation() && function_.cfgInfo.isHeader(succ))
      alignLoopTuples(succ);
    const bool setsHints = isFirstEdge && function_.cfg[succ].preds.size() > 1;
    uint16_t* expected = getEntryRegisters(succ).data();
    for (InstId id : reloads) {
      Operand& result = function_.getDefs(function_[id])[0];
      const unsigned reg = expected[liveIns_.getRank(succ, result.getVreg()).value()];
      registerFile_.advancePosition();
      registerFile_.assignRegister(result.getVreg(), reg);
      modified_.insert(reg);
      result.code = getOperandCode(reg);
    }

    liveIns_.forEachLiveIn(succ, [&](VirtualRegister vreg) {
      const auto reg = uint16_t(registerFile_.getRegister(vreg));
      if (isFirstEdge) *expected = reg;
      if (setsHints && function_.vregs[vreg].hasMultipleDefs) registerFile_.setHint(vreg, reg);
      if (*expected != reg) moves_.push_back({vreg, reg, *expected});
      ++expected;
    });
    checkInvariant(moves_.empty() || function_.cfg[block].succs.size() == 1,
                   "register assignment needs copies on a critical edge");
    flushParallelCopy();
    llvm::append_range(output_, reloads);
  }

  /// Hoists the copies of the copy-only block `edge` above the preceding divergent branch, if their destinations
  /// are dead in the other successor. The block then needs no exec update.
  void hoistEdgeCopies(BlockId edge) {
    const Cfg::Node& node = function_.cfg[edge];
    InstList& insts = function_.blocks[edge];
    if (node.preds.size() != 1 || node.succs.size() != 1 || insts.empty()) return;
    const auto& branchSuccs = function_.cfg[node.preds[0]].succs;
    InstList& predInsts = function_.blocks[node.preds[0]];
    const auto isMove = [&](InstId id) {
      const Inst& inst = function_[id];
      return (inst.pseudo == Pseudo::Copy || inst.pseudo == Pseudo::Undef || inst.pseudo == Pseudo::ParallelCopy) &&
             function_.getDefs(inst)[0].kind == bank_ && !inst.hasOperandKind(Bank::Agpr) &&
             inst.execMode == ir::ExecMode::Default;
    };
    if (branchSuccs.size() != 2 || function_[predInsts.back()].pseudo != Pseudo::Branch ||
        function_[predInsts.back()].operandCount == 0 || !llvm::all_of(insts, isMove) ||
        function_.cfgInfo.getLoop(edge) != function_.cfgInfo.getLoop(node.preds[0]))
      return;
    const BlockId other = branchSuccs[0] == edge ? branchSuccs[1] : branchSuccs[0];
    // Only one successor of a branch may have its copies hoisted.
    if (other < edge && blocks_[other].hasHoistedCopies) return;
    RegisterSet otherLiveRegs;
    for (unsigned reg : getEntryRegisters(other)) otherLiveRegs.insert(reg);
    // Identity copies are not hoisted, since their sources may be live in the other successor.
    llvm::SmallVector<InstId, 8> noOps, hoisted;
    RegisterSet noOpRegs;
    const auto usesNoOpRegister = [&](const Operand& operand) {
      return operand.kind == bank_ && noOpRegs.contains(operand.getRegisterIndex());
    };
    for (InstId id : insts) {
      const Inst& inst = function_[id];
      const std::span<const Operand> operands = function_.getOperands(inst);
      const bool isNoOp =
          inst.pseudo == Pseudo::Undef || (inst.pseudo == Pseudo::Copy && operands[0].code == operands[1].code);
      const auto clobbersOtherSuccessor = [&](const Operand& def) {
        return otherLiveRegs.contains(def.getRegisterIndex()) ||
               (inst.pseudo != Pseudo::ParallelCopy && liveIns_.getRank(other, def.getVreg()));
      };
      if (!isNoOp && (llvm::any_of(function_.getDefs(inst), clobbersOtherSuccessor) ||
                      llvm::any_of(operands, usesNoOpRegister)))
        return;
      if (isNoOp) noOpRegs.insert(operands[0].getRegisterIndex());
      (isNoOp ? noOps : hoisted).push_back(id);
    }
    predInsts.insert(predInsts.end() - 1, hoisted.begin(), hoisted.end());
    insts.assign(noOps.begin(), noOps.end());
    blocks_[edge].hasHoistedCopies = !hoisted.empty();
  }

  void flushParallelCopy() {
    if (moves_.empty()) return;
    llvm::erase_if(moves_, [](const Move& move) { return move.from == move.to; });
    if (moves_.empty()) return;
    llvm::SmallVector<Operand, 8> results, sources;
    for (const Move& move : moves_) {
      modified_.insert(move.to);
      results.push_back({move.vreg.index, getOperandCode(move.to), bank_, 1});
      sources.push_back({move.vreg.index, getOperandCode(move.from), bank_, 1});
    }
    output_.push_back(function_.createInst({.pseudo = Pseudo::ParallelCopy}, results, sources));
    moves_.clear();
  }

  /// Returns the register of `vreg` before the pending parallel copy.
  uint16_t getRegisterBeforeCopy(VirtualRegister vreg) const {
    const Move* pendingMove = std::ranges::find(moves_, vreg, &Move::vreg);
    return pendingMove != moves_.end() ? pendingMove->from : uint16_t(registerFile_.getRegister(vreg));
  }

  void moveVreg(VirtualRegister vreg, unsigned to) {
    Move* const pendingMove = std::ranges::find(moves_, vreg, &Move::vreg);
    if (pendingMove != moves_.end())
      pendingMove->to = uint16_t(to);
    else
      moves_.push_back({vreg, uint16_t(registerFile_.getRegister(vreg)), uint16_t(to)});
    registerFile_.assignRegister(vreg, to);
  }

  /// Assigns new registers outside `excluded` to the virtual registers in `evicted`.
  void relocateEvicted(std::span<const VirtualRegister> evicted, RegisterSet excluded) {
    for (VirtualRegister vreg : evicted) {
      const unsigned reg = registerFile_.chooseRegister(
          vreg, 1, registerFile_.getFreeRegisters() - excluded - reserved_ - precoloredUses_);
      checkInvariant(reg != kNoReg,
                     "no free register for an evicted virtual register: pressure exceeds the limit after spilling");
      moveVreg(vreg, reg);
    }
  }

  llvm::SmallVector<VirtualRegister, 8> evictRegisters(RegisterSet regs) {
    llvm::SmallVector<VirtualRegister, 8> evicted;
    for (regs = (regs & registerFile_.getAllocatable()) - registerFile_.getFreeRegisters(); !regs.empty();) {
      evicted.push_back(registerFile_.getOccupant(regs.popFirst()));
      registerFile_.freeRegister(evicted.back());
    }
    return evicted;
  }

  RegisterSet getCheckedRange(unsigned first, size_t count) const {
    const RegisterSet regs = RegisterSet::makeRange(first, first + count);
    if (first == kNoReg)
      throw Unsupported("a tuple operand of " + std::to_string(count) +
                        " dwords: too few consecutive registers are allocatable");
    if ((regs & registerFile_.getAllocatable()).size() != count)
      throw Unsupported("an operand in registers " + std::to_string(first) + " to " +
                        std::to_string(first + count - 1) +
                        ", which are reserved or exceed the function's register limit");
    return regs;
  }

  bool isAssignedAt(TupleOperand tuple, unsigned first) const {
    for (unsigned i = 0; i < tuple.size(); ++i)
      if (registerFile_.getRegister(tuple[i].getVreg()) != first + i) return false;
    return first % registerFile_.getAlignment(tuple.size()) == 0;
  }

  void moveTupleTo(TupleOperand tuple, unsigned first) {
    if (!isAssignedAt(tuple, first)) {
      const RegisterSet regs = getCheckedRange(first, tuple.size());
      const RegisterSet freeRegs = (registerFile_.getFreeRegisters() & registerFile_.getRegistersBelowSoftLimit()) -
                                   regs - reserved_ - precoloredUses_;
      for (const Operand& member : tuple) registerFile_.freeRegister(member.getVreg());
      const auto evicted = evictRegisters(regs);
      for (unsigned i = 0; i < tuple.size(); ++i) moveVreg(tuple[i].getVreg(), first + i);
      // Without v_swap_b32 a swap takes three instructions, so prefer two moves through a free register.
      relocateEvicted(evicted, !canSwap_ && freeRegs.size() >= evicted.size()
                                   ? registerFile_.getAllocatable() - freeRegs
                                   : RegisterSet{});
    }
    locked_ |= RegisterSet::makeRange(first, first + tuple.size());
  }

  /// Adds a copy for each precoloured use to the pending parallel copy, so that its virtual register need not move.
  /// Returns the destination registers.
  RegisterSet copyPrecoloredUses(TupleOperand uses) {
    RegisterSet regs;
    for (TupleOperand tuple : uses_) {
      if (!(tuple[0].flags & Operand::kPrecolored)) continue;
      const unsigned first = tuple[0].getRegisterIndex();
      regs |= getCheckedRange(first, tuple.size());
      clobbered_ |= regs;
      for (unsigned i = 0; i < tuple.size(); ++i) {
        copies_.push_back(
            {tuple[i].getVreg(), uint16_t(registerFile_.getRegister(tuple[i].getVreg())), uint16_t(first + i)});
        tuple[i].code = getOperandCode(first + i);
        tuple[i].flags |= Operand::kPrecolored;
      }
    }
    if (regs.empty()) return regs;
    const auto isUnconstrainedUse = [&](const Operand& use) {
      return use.kind == bank_ && !(use.flags & Operand::kPrecolored);
    };
    const bool hasUnconstrainedUse = llvm::any_of(uses, isUnconstrainedUse);
    for (const Operand& use : uses) {
      const auto isSameVreg = [&](const Operand& other) {
        return other.value == use.value && isUnconstrainedUse(other);
      };
      if (use.kind == bank_ && (use.flags & Operand::kPrecolored) && use.isKill() &&
          !(hasUnconstrainedUse && llvm::any_of(uses, isSameVreg)))
        registerFile_.freeRegister(use.getVreg());
    }
    return regs;
  }

  void assignTupleUses(RegisterSet unusable) {
    llvm::SmallVector<TupleOperand, 4> nonContiguous;
    for (TupleOperand tuple : uses_) {
      if (tuple.size() == 1 || (tuple[0].flags & Operand::kPrecolored)) continue;
      const unsigned first = registerFile_.getRegister(tuple[0].getVreg());
      const RegisterSet regs = RegisterSet::makeRange(first, first + tuple.size());
      if (isAssignedAt(tuple, first) && (regs & unusable).empty())
        locked_ |= regs;
      else
        nonContiguous.push_back(tuple);
    }
    for (TupleOperand tuple : nonContiguous) {
      const unsigned first = registerFile_.getRegister(tuple[0].getVreg());
      if (!isAssignedAt(tuple, first) || !locked_.contains(first))
        moveTupleTo(tuple, registerFile_.findCheapestEviction(tuple, locked_ | unusable, true));
    }
  }

  /// Reserves registers from `first` for the def `tuple`. commitDef assigns them after the uses' registers have
  /// been recorded.
  void reserveDefRegisters(TupleOperand tuple, unsigned first) {
    for (unsigned i = 0; i < tuple.size(); ++i) {
      tuple[i].code = getOperandCode(first + i);
      reserved_.insert(first + i);
    }
    assignedDefs_.push_back(tuple.data());
  }

  void assignDef(TupleOperand tuple, RegisterSet excluded, unsigned hint = kNoReg) {
    unsigned first = registerFile_.chooseRegister(tuple[0].getVreg(), tuple.size(),
                                                  registerFile_.getFreeRegisters() - excluded - reserved_, hint);
    if (first == kNoReg) {
      first = registerFile_.findCheapestEviction(
          tuple, (locked_ - registerFile_.getFreeRegisters()) | excluded | reserved_, false);
      const RegisterSet regs = getCheckedRange(first, tuple.size());
      relocateEvicted(evictRegisters(regs), regs | killed_ | excluded);
    }
    reserveDefRegisters(tuple, first);
  }

  void assignTiedDef(TupleOperand defs, TupleOperand uses, TupleOperand source, RegisterSet clobbers) {
    const TupleOperand result = defs.subspan(source[0].tiedDefIndex, source.size());
    const auto isOtherUseOfSource = [&](const Operand& other) {
      return other.kind == bank_ && (&other < source.data() || &other >= source.data() + source.size()) &&
             llvm::any_of(source, [&](const Operand& member) { return member.value == other.value; });
    };
    if (llvm::all_of(source, std::mem_fn(&Operand::isKill)) &&
        !((result[0].flags & Operand::kEarlyClobber) && llvm::any_of(uses, isOtherUseOfSource))) {
      reserveDefRegisters(result, registerFile_.getRegister(source[0].getVreg()));
      locked_.insert(registerFile_.getRegister(source[0].getVreg()));
      return;
    }
    assignDef(result, clobbers | precoloredUses_);
    if (source[0].flags & Operand::kTied) tiedCopies_.emplace_back(source, result);
  }

  template <typename Visit>
  void forEachNonPrecoloredUse(Visit visit) const {
    for (TupleOperand tuple : uses_)
      if (!(tuple[0].flags & Operand::kPrecolored)) std::ranges::for_each(tuple, visit);
  }

  /// Moves use tuples out of the only range that can hold a large SGPR def. Reserved SGPRs split a small budget
  /// into short ranges, so there may be just one.
  void clearRangeForWideResult(RegisterSet blocked) {
    if (bank_ != Bank::Sgpr || defs_.size() != 1 || defs_[0].size() < kMinWideSgprDefDwordCount) return;
    const TupleOperand result = defs_[0];
    if ((result[0].flags & Operand::kPrecolored) ||
        !(registerFile_.getAllocatable() - blocked - locked_)
             .findRangeStarts(result.size(), registerFile_.getAlignment(result.size()))
             .empty())
      return;
    locked_ = {};
    assignTupleUses(blocked |
                    getCheckedRange(registerFile_.findCheapestEviction(result, blocked, false), result.size()));
  }

  /// Resolves the precoloured, tuple, tied and early-clobber constraints of `inst`, while its uses still occupy
  /// their registers.
  void satisfyConstraints(const Inst& inst, RegisterSet clobbers) {
    RegisterSet precoloredDefs;
    for (TupleOperand tuple : defs_)
      if (tuple[0].flags & Operand::kPrecolored)
        precoloredDefs |= getCheckedRange(tuple[0].getRegisterIndex(), tuple.size());
    precoloredUses_ = copyPrecoloredUses(function_.getUses(inst));
    const RegisterSet blocked = clobbers | precoloredDefs | precoloredUses_;
    assignTupleUses(blocked);
    clearRangeForWideResult(blocked);
    if (!(inst.constraints & Operand::kConstraintMask)) return;
    relocateEvicted(evictRegisters(blocked - locked_), blocked);
    for (TupleOperand tuple : defs_)
      if (tuple[0].flags & Operand::kPrecolored) reserveDefRegisters(tuple, tuple[0].getRegisterIndex());
    for (TupleOperand tuple : uses_)
      if (tuple[0].flags & (Operand::kTied | Operand::kTiedOrDisjoint))
        assignTiedDef(function_.getDefs(inst), function_.getUses(inst), tuple, clobbers);
    for (TupleOperand tuple : defs_)
      if ((tuple[0].flags & Operand::kEarlyClobber) && !llvm::is_contained(assignedDefs_, tuple.data()))
        assignDef(tuple, clobbers | precoloredUses_);
  }

  /// Returns the register of a killed use that makes a copy redundant or allows a shorter encoding, or kNoReg.
  unsigned getReuseHint(const Inst& inst) const {
    using enum isa::Op;
    const bool accumulates =
        inst.op == v_fma_f32 || inst.op == v_fma_f16 || inst.op == v_fma_f64 || inst.op == v_mad_f32;
    if (inst.pseudo != Pseudo::Copy && !accumulates) return kNoReg;
    const Operand& source = function_.getUses(inst).back();
    return source.kind == bank_ && source.isKill()
               ? registerFile_.getRegister(source.getVreg()) - (inst.defCount - 1)
               : kNoReg;
  }

  void commitDef(const Operand& def) {
    registerFile_.assignRegister(def.getVreg(), def.getRegisterIndex());
    modified_.insert(def.getRegisterIndex());
    registerFile_.recordDefinition(def.getVreg());
  }

  /// Assigns an instruction without operand constraints, which needs no copies and has at most one def per bank.
  void assignUnconstrainedInst(const Inst& inst) {
    for (Operand& use : function_.getUses(inst)) {
      if (use.kind != bank_) continue;
      use.code = getOperandCode(registerFile_.getRegister(use.getVreg()));
      if (use.flags & Operand::kFirstKill) registerFile_.freeRegister(use.getVreg());
    }
    for (Operand& def : function_.getDefs(inst)) {
      if (def.kind != bank_) continue;
      if (inst.pseudo == Pseudo::Reload) registerFile_.clearHintIfOccupied(def.getVreg());
      const unsigned reg =
          registerFile_.chooseRegister(def.getVreg(), 1, registerFile_.getFreeRegisters(), getReuseHint(inst));
      checkInvariant(reg != kNoReg, "no free register for a def: pressure exceeds the limit after spilling");
      def.code = getOperandCode(reg);
      commitDef(def);
      if (def.isKill()) registerFile_.freeRegister(def.getVreg());
    }
  }

  void assignConstrainedInst(InstId id) {
    const Inst inst = function_[id];
    collectTuples(function_.getDefs(inst), defs_);
    collectTuples(function_.getUses(inst), uses_);
    locked_ = reserved_ = killed_ = precoloredUses_ = {};
    assignedDefs_.clear();
    const RegisterSet clobbers = getClobberedRegisters(function_, inst, bank_);
    if (inst.pseudo == Pseudo::Asm) clobbered_ |= clobbers;
    satisfyConstraints(inst, clobbers);

    forEachNonPrecoloredUse([&](const Operand& use) {
      if (!use.isKill()) return;
      registerFile_.freeRegister(use.getVreg());
      killed_.insert(registerFile_.getRegister(use.getVreg()));
    });
    for (TupleOperand tuple : defs_)
      if (!llvm::is_contained(assignedDefs_, tuple.data())) assignDef(tuple, clobbers, getReuseHint(inst));

    forEachNonPrecoloredUse(
        [&](Operand& use) { use.code = getOperandCode(registerFile_.getRegister(use.getVreg())); });
    for (auto [source, result] : tiedCopies_) {
      for (auto [from, to] : llvm::zip(source, result)) {
        copies_.push_back({from.getVreg(), getRegisterBeforeCopy(from.getVreg()), uint16_t(to.getRegisterIndex())});
        from.code = to.code;
      }
    }
    tiedCopies_.clear();
    llvm::append_range(moves_, copies_);
    copies_.clear();
    for (TupleOperand tuple : defs_)
      for (const Operand& def : tuple) commitDef(def);
    for (TupleOperand tuple : defs_)
      for (const Operand& def : tuple)
        if (def.isKill()) registerFile_.freeRegister(def.getVreg());
    if (inst.pseudo == Pseudo::Entry && function_.source->attributes.isGfxFunction && bank_ == Bank::Sgpr)
      preservedArguments_ = std::exchange(modified_, {}) & getCallPreservedRegisters(function_, bank_) &
                            RegisterSet::makeRange(0, abi::kReturnAddress.getIndex());
    flushParallelCopy();
  }

  Function& function_;
  const LiveIns& liveIns_;
  const Bank bank_;
  const bool canSwap_;
  RegisterFile registerFile_;
  llvm::SmallVector<BlockState, 16> blocks_;
  llvm::SmallVector<uint16_t, 256> entryRegs_;
  InstList output_;
  RegisterSet clobbered_;
  RegisterSet preservedArguments_;  // callee-saved argument registers, which need saving only if they are modified
  RegisterSet modified_;

  // State of the current instruction
  TupleOperandList defs_;
  TupleOperandList uses_;
  llvm::SmallVector<Move, 16> moves_;
  /// The parts of the parallel copy that do not reassign their virtual register.
  llvm::SmallVector<Move, 16> copies_;
  RegisterSet precoloredUses_;
  RegisterSet locked_;    // registers of uses that must not move again
  RegisterSet reserved_;  // registers of defs
  RegisterSet killed_;    // registers of killed uses: available to defs, but not to the parallel copy
  llvm::SmallVector<const Operand*, 4> assignedDefs_;
  /// The tied uses that stay live, each with its def.
  llvm::SmallVector<std::pair<TupleOperand, TupleOperand>, 2> tiedCopies_;
};

}  // namespace

RegisterSet assignRegisters(Function& function, const Target& target, const Liveness& liveness,
                            unsigned softLimit) {
  return RegisterAssigner(function, target, liveness, softLimit).runPass();
}

}  // namespace riptide::gcn
