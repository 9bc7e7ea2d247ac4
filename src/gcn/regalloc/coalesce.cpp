// Coalesces copy-related virtual registers that do not interfere.
//
// The assigner eliminates most such copies without this pass, but the spiller would give each virtual register its
// own slot and copy between the slots. All copy-related registers are first merged optimistically into one web. A
// backward pass then removes each member that is defined while another member is live.
#include "gcn/regalloc/regalloc.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn {
namespace {

class Coalescer {
 public:
  Coalescer(Function& function, const Liveness& liveness)
      : function_(function), liveness_(liveness), bank_(liveness.getBank()), members_(function_.vregs.size()) {}

  bool runPass() {
    if (!findWebs()) return false;
    for (BlockId block = 0; block < function_.cfg.size(); ++block) removeInterferingMembers(block);
    chooseRepresentatives();
    for (InstList& insts : function_.blocks)
      llvm::erase_if(insts, [&](InstId id) { return renameOperands(function_[id]); });
    return true;
  }

 private:
  struct Web {
    VirtualRegister representative;  // replaces all remaining members
    uint32_t liveMemberCount = 0;
  };
  using WebId = Id<Web>;
  struct Member {
    WebId web;  // null if the virtual register is not coalesced
    bool isLive = false;
  };

  bool isCopy(const Inst& inst) const {
    return inst.pseudo == Pseudo::Copy && function_.getDefs(inst)[0].kind == bank_ &&
           function_.getUses(inst)[0].kind == bank_;
  }

  bool findWebs() {
    const auto isRematerializable = [&](const Operand& operand) {
      return function_.vregs[operand.getVreg()].isRematerializable;
    };
    llvm::IntEqClasses webs(function_.vregs.size());
    std::vector<VirtualRegister> joined;
    for (const InstList& insts : function_.blocks) {
      for (InstId id : insts) {
        const std::span<const Operand> operands = function_.getOperands(function_[id]);
        if (!isCopy(function_[id]) || !operands[1].isKill() || llvm::any_of(operands, isRematerializable)) continue;
        webs.join(operands[0].value, operands[1].value);
        joined.insert(joined.end(), {operands[0].getVreg(), operands[1].getVreg()});
      }
    }
    webs.compress();
    webs_.resize(webs.getNumClasses());
    for (VirtualRegister vreg : joined) members_[vreg].web = WebId{webs[vreg.index]};
    return !joined.empty();
  }

  /// Sets the liveness of `vreg`, and returns the number of live members of its web.
  unsigned setLive(VirtualRegister vreg, bool isLive) {
    Member& member = members_[vreg];
    if (!member.web) return 0;
    Web& web = webs_[member.web];
    if (isLive && !member.isLive) ++web.liveMemberCount;
    if (!isLive && member.isLive) --web.liveMemberCount;
    member.isLive = isLive;
    return web.liveMemberCount;
  }

  /// Updates the live set incrementally from the start of `lastVisitedBlock_` to the end of `block`. The entry
  /// block has no live-ins, so it serves as the empty set.
  void seekToBlockEnd(BlockId block) {
    const auto& succs = function_.cfg[block].succs;
    BlockId base = std::exchange(lastVisitedBlock_, block);
    liveness_.getLiveIns().forEachLiveInDifference(base, succs.empty() ? 0 : succs[0],
                                                   [&](VirtualRegister vreg) { setLive(vreg, false); });
    for (BlockId succ : succs)
      liveness_.getLiveIns().forEachLiveInDifference(succ, std::exchange(base, succ),
                                                     [&](VirtualRegister vreg) { setLive(vreg, true); });
  }

  void removeInterferingMembers(BlockId block) {
    const auto definesMember = [&](InstId id) {
      return llvm::any_of(function_.getDefs(function_[id]),
                          [&](const Operand& def) { return def.kind == bank_ && members_[def.getVreg()].web; });
    };
    if (llvm::none_of(function_.blocks[block], definesMember)) return;
    seekToBlockEnd(block);
    for (InstId id : llvm::reverse(function_.blocks[block])) {
      const Inst& inst = function_[id];
      if (!inst.hasOperandKind(bank_)) continue;
      // The defs of a constrained instruction may interfere with its uses and with each other. A tied use is
      // exempt, since the def reuses its register.
      bool accumulates = false;
      for (const Operand& operand :
           inst.isConstrained() ? function_.getOperands(inst) : function_.getOperands(inst).first(0)) {
        if (operand.dwordCount != 0) accumulates = operand.flags & (Operand::kTied | Operand::kTiedOrDisjoint);
        if (operand.kind == bank_ && !accumulates) setLive(operand.getVreg(), true);
      }
      for (const Operand& def : function_.getDefs(inst))
        if (def.kind == bank_ && setLive(def.getVreg(), false) != 0) members_[def.getVreg()].web = {};
      for (const Operand& use : function_.getUses(inst))
        if (use.kind == bank_) setLive(use.getVreg(), true);
    }
  }

  VirtualRegister getRepresentative(VirtualRegister vreg) const {
    return members_[vreg].web ? webs_[members_[vreg].web].representative : vreg;
  }

  /// Chooses the member with the largest tuple as each web's representative, since its hint is the costliest to
  /// lose.
  void chooseRepresentatives() {
    const auto getTupleSize = [&](VirtualRegister vreg) {
      return function_.tuples[function_.vregs[vreg].tuple].size;
    };
    for (VirtualRegister vreg{1}; vreg.index < members_.size(); ++vreg.index) {
      if (!members_[vreg].web) continue;
      VirtualRegister& representative = webs_[members_[vreg].web].representative;
      const bool isShared = bool(representative);
      if (!representative || getTupleSize(vreg) > getTupleSize(representative)) representative = vreg;
      function_.vregs[representative].hasMultipleDefs |= isShared;
    }
    for (VirtualRegister& member : function_.tupleMembers) member = getRepresentative(member);
  }

  /// Replaces each operand of `inst` with its representative. Returns whether `inst` became an identity copy.
  bool renameOperands(const Inst& inst) {
    if (!inst.hasOperandKind(bank_)) return false;
    for (Operand& operand : function_.getOperands(inst)) {
      if (operand.kind == bank_) operand.value = getRepresentative(operand.getVreg()).index;
    }
    return isCopy(inst) && function_.getDefs(inst)[0].value == function_.getUses(inst)[0].value;
  }

  Function& function_;
  const Liveness& liveness_;
  const Bank bank_;
  IdVector<VirtualRegister, Member> members_;
  IdVector<WebId, Web> webs_;
  BlockId lastVisitedBlock_ = 0;
};

}  // namespace

bool coalesceCopies(Function& function, const Liveness& liveness) {
  return Coalescer(function, liveness).runPass();
}

}  // namespace riptide::gcn
