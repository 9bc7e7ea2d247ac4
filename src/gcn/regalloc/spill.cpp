// The spiller, after Braun and Hack (CC 2009). A forward pass maintains the register set W and, when W exceeds the
// limit, evicts the value with the furthest next use. Coupling code on each edge reloads what the successor
// expects.
//
// There are two differences from the paper. Next-use distances come from the block layout, with uses inside the
// current loop first, instead of from a data-flow analysis. Each value is stored either at every eviction or after
// every definition, whichever is cheaper, so the set of spilled values is not tracked. A reload redefines the same
// virtual register.
#include <numeric>
#include <queue>

#include "gcn/regalloc/regalloc.h"
#include "llvm/ADT/STLExtras.h"
#include "support/error.h"

namespace riptide::gcn {
namespace {

/// Added to the next-use distance for each loop exit before the use, so that values unused in a loop are evicted
/// first. kMaxLoopExitCount keeps the sum within 32 bits.
constexpr uint32_t kLoopExitDistance = 1 << 24;
constexpr uint32_t kMaxLoopExitCount = 64;
/// Added to the next-use distance of a constant. Rematerialising costs one instruction, so constants are evicted
/// first.
constexpr uint32_t kRematerializationDistance = 1 << 12;

/// The maximum width of one scratch access.
constexpr unsigned kMaxGroupDwordCount = 4;
/// Adjacent tuple members whose next uses are within this window are spilled and reloaded together. A larger window
/// gives wider accesses and higher pressure.
constexpr uint32_t kGroupWindowInstCount = 24;

class Spiller {
 public:
  Spiller(Function& function, const Liveness& liveness, unsigned headroom)
      : function_(function),
        liveness_(liveness),
        bank_(liveness.getBank()),
        headroom_(int(headroom)),
        limit_(liveness.getAllocatable().size() - headroom),
        states_(function_.vregs.size()) {}

  unsigned runPass() {
    indexUses();
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      initEntrySet(block);
      for (BlockId pred : function_.cfg[block].preds)
        if (pred < block) resolveEdge(pred, block);
      if (!function_.cfgInfo.isHeader(block)) entrySets_.erase(block);
      processBlock(block);
      if (!function_.cfgInfo.isLatch(block)) continue;
      resolveEdge(block, function_.cfgInfo.getLoop(block));
      entrySets_.erase(function_.cfgInfo.getLoop(block));
    }
    const unsigned slotCount = assignSlots();
    finalizeSpills();
    return slotCount;
  }

 private:
  static constexpr uint32_t kAbsent = ~uint32_t{0};
  /// Marks a next-use distance that is computed lazily, when an eviction is needed.
  static constexpr uint32_t kUnknownDistance = ~uint32_t{0};

  struct Interval {
    uint32_t start;
    uint32_t end;
  };

  struct Use {
    VirtualRegister vreg;
    uint32_t position;
    uint32_t previousDefinition;
  };

  struct VregState {
    uint32_t setIndex = kAbsent;  // index into `registerSet_`
    uint32_t firstUse = 0;        // index into `usePositions_`
    uint32_t nextUse = 0;
    uint32_t endOfUses = 0;
    uint32_t start = kAbsent;  // the live interval is [start, end]
    uint32_t end = 0;
    uint32_t lastDefinition = 0;
    uint32_t mark = 0;
    uint32_t incomingEdgeCount = 0;  // edges into the current block on which it is in a register
    BlockId usedInLoop = 0;
    uint32_t slot = kAbsent;
    uint64_t definitionCost = 0;
    uint64_t evictionCost = 0;
  };

  template <typename Visit>
  void forEachVreg(std::span<const Operand> operands, Visit visit) const {
    for (const Operand& operand : operands)
      if (operand.kind == bank_) visit(operand.getVreg(), operand);
  }

  void indexUses() {
    uint32_t position = 0;
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      blockStart_.push_back(++position);
      for (InstId id : function_.blocks[block]) {
        ++position;
        forEachVreg(function_.getUses(function_[id]), [&](VirtualRegister vreg, const Operand&) {
          uses_.push_back({vreg, position, states_[vreg].lastDefinition});
          ++states_[vreg].endOfUses;
          states_[vreg].end = position;
        });
        forEachVreg(function_.getDefs(function_[id]), [&](VirtualRegister vreg, const Operand&) {
          states_[vreg].start = std::min(states_[vreg].start, position);
          states_[vreg].end = states_[vreg].lastDefinition = position;
          // A spill directly after a load stalls until the load completes.
          states_[vreg].definitionCost +=
              function_.cfgInfo.estimateFrequency(block) + (function_[id].flags & Inst::kHasMemoryOperand ? 1 : 0);
        });
      }
    }
    blockStart_.push_back(++position);
    uint32_t total = 0;
    for (VregState& state : states_) {
      state.firstUse = state.nextUse = total;
      total += state.endOfUses;  // holds the use count so far
      state.endOfUses = state.firstUse;
    }
    usePositions_.resize(total);
    previousDefinitions_.resize(total);
    for (auto [vreg, usePosition, definition] : uses_) {
      previousDefinitions_[states_[vreg].endOfUses] = definition;
      usePositions_[states_[vreg].endOfUses++] = usePosition;
    }
  }

  /// Returns the eviction priority of `vreg`: the position of its next use, plus kLoopExitDistance for each
  /// enclosing loop that does not use it and kRematerializationDistance if it is a constant. Valid until that next
  /// use.
  uint32_t computeNextUseDistance(VirtualRegister vreg) {
    VregState& state = states_[vreg];
    while (state.nextUse < state.endOfUses && usePositions_[state.nextUse] <= position_) ++state.nextUse;
    const uint32_t next = state.nextUse < state.endOfUses ? usePositions_[state.nextUse] : blockStart_.back();
    const uint32_t previous = state.nextUse > state.firstUse ? usePositions_[state.nextUse - 1] : 0;
    const auto hasUse = [&](Interval loop) { return next < loop.end || previous >= loop.start; };
    const Interval* firstUnusedLoop = std::ranges::partition_point(loops_, hasUse);
    const uint32_t penalty =
        (function_.vregs[vreg].isRematerializable ? kRematerializationDistance : 0) +
        std::min(uint32_t(loops_.end() - firstUnusedLoop), kMaxLoopExitCount) * kLoopExitDistance;
    if (firstUnusedLoop == loops_.begin() || next < firstUnusedLoop[-1].end) return penalty + next;
    return penalty + firstUnusedLoop[-1].end + previous - firstUnusedLoop[-1].start;
  }

  std::tuple<TupleId, uint8_t, VirtualRegister> getTupleSortKey(VirtualRegister vreg) const {
    return {function_.vregs[vreg].tuple, function_.vregs[vreg].tupleIndex, vreg};
  }

  /// Returns the members of the tuple of `vreg` that share one scratch access with it. Empty for SGPRs.
  std::span<const VirtualRegister> getSpillGroup(VirtualRegister vreg) const {
    const VirtualRegisterInfo& info = function_.vregs[vreg];
    const std::span<const VirtualRegister> members =
        function_.getTupleMembers(info.tuple).subspan(info.tupleIndex / kMaxGroupDwordCount * kMaxGroupDwordCount);
    return members.first(bank_ == Bank::Sgpr ? 0 : std::min<size_t>(members.size(), kMaxGroupDwordCount));
  }

  /// Returns whether the current value of `vreg` is used in this block within kGroupWindowInstCount instructions.
  bool hasNearbyUse(VirtualRegister vreg) {
    if (computeNextUseDistance(vreg) >= std::min(position_ + kGroupWindowInstCount, blockStart_[block_ + 1]))
      return false;
    return previousDefinitions_[states_[vreg].nextUse] < position_;
  }

  bool isLiveIn(VirtualRegister vreg) const { return liveness_.getLiveIns().isLive(liveIn_, vreg); }
  bool isInRegister(VirtualRegister vreg) const { return states_[vreg].setIndex != kAbsent; }

  void addToRegisterSet(VirtualRegister vreg, uint32_t distance) {
    VregState& state = states_[vreg];
    if (!isInRegister(vreg)) {
      state.setIndex = uint32_t(registerSet_.size());
      registerSet_.push_back(vreg);
      distances_.push_back(0);
    }
    distances_[state.setIndex] = distance;
  }

  void removeFromRegisterSet(VirtualRegister vreg) {
    const uint32_t setIndex = states_[vreg].setIndex;
    if (setIndex == kAbsent) return;
    states_[registerSet_.back()].setIndex = setIndex;
    registerSet_[setIndex] = registerSet_.back();
    distances_[setIndex] = distances_.back();
    registerSet_.pop_back();
    distances_.pop_back();
    states_[vreg].setIndex = kAbsent;
  }

  Operand makeOperand(VirtualRegister vreg) const { return {vreg.index, {}, bank_, 1, 0, 0}; }
  InstId createSpill(VirtualRegister vreg) {
    return function_.createInst({.pseudo = Pseudo::Spill}, {}, std::array{makeOperand(vreg)});
  }

  /// Returns whether spilling `vreg` after each definition is no costlier than at each eviction. Once true, it
  /// stays true.
  bool storesAtDefinitions(VirtualRegister vreg) const {
    return states_[vreg].definitionCost <= states_[vreg].evictionCost;
  }

  void emitSpill(VirtualRegister vreg, BlockId block, InstList& out) {
    if (function_.vregs[vreg].isRematerializable) return;
    states_[vreg].evictionCost += function_.cfgInfo.estimateFrequency(block);
    out.push_back(createSpill(vreg));
  }

  void emitReload(VirtualRegister vreg, InstList& out) {
    const VirtualRegisterInfo& info = function_.vregs[vreg];
    if (info.isRematerializable) {
      const Operand bits{info.constantValue, isa::code::kLiteral, OperandKind::Constant, 1, 0, 0};
      out.push_back(function_.createInst({.pseudo = Pseudo::Copy}, std::array{makeOperand(vreg)}, {&bits, 1}));
      return;
    }
    states_[vreg].slot = 0;
    out.push_back(function_.createInst({.pseudo = Pseudo::Reload}, std::array{makeOperand(vreg)}, {}));
  }

  void evictVreg(VirtualRegister vreg) {
    emitSpill(vreg, block_, output_);
    removeFromRegisterSet(vreg);
  }

  /// Evicts values until at most `count` are in registers. Values with distance 0 are never evicted.
  void evictToLimit(int count) {
    if (int(registerSet_.size()) <= count) return;
    for (auto [vreg, distance] : llvm::zip(registerSet_, distances_))
      if (distance == kUnknownDistance) distance = computeNextUseDistance(vreg);

    while (int(registerSet_.size()) > count) {
      const auto furthest = std::ranges::max_element(distances_);
      if (furthest == distances_.end() || *furthest == 0) {
        if (int(registerSet_.size()) <= count + headroom_) return;
        throw Unsupported("an instruction that needs more registers than the function's limit of " +
                          std::to_string(limit_ + headroom_));
      }
      const VirtualRegister vreg = registerSet_[furthest - distances_.begin()];
      const uint32_t distance = *furthest;
      for (VirtualRegister neighbor : getSpillGroup(vreg))
        if (isInRegister(neighbor) &&
            distances_[states_[neighbor].setIndex] >
                std::max(distance, position_ + 2 * kGroupWindowInstCount) - kGroupWindowInstCount)
          evictVreg(neighbor);
      if (isInRegister(vreg)) evictVreg(vreg);
    }
  }

  void clearRegisterSet() {
    for (VirtualRegister vreg : registerSet_) states_[vreg].setIndex = kAbsent;
    registerSet_.clear();
    distances_.clear();
  }

  auto findFirstUseFrom(uint32_t position) const {
    return std::ranges::lower_bound(uses_, position, {}, &Use::position);
  }

  /// Computes the register set at the loop header `header`. Live-through values stay in registers only if the
  /// loop's demand allows.
  void initLoopHeaderSet(BlockId header) {
    const Interval loop{blockStart_[header], blockStart_[function_.cfgInfo.getLatch(header) + 1]};
    loops_.push_back(loop);
    llvm::SmallVector<std::tuple<uint32_t, VirtualRegister, bool>, 64> candidates;
    unsigned demand = 0, liveThroughCount = liveness_.getLiveIns().loadLiveIns(header, liveIn_);
    for (const Use& use : std::ranges::subrange(findFirstUseFrom(loop.start), findFirstUseFrom(loop.end))) {
      VregState& state = states_[use.vreg];
      if (!isLiveIn(use.vreg) || state.usedInLoop == header) continue;
      state.usedInLoop = header;
      // Only a loop can extend a live range beyond its first and last occurrence.
      state.start = std::min(state.start, loop.start);
      state.end = std::max(state.end, loop.end);
      candidates.emplace_back(computeNextUseDistance(use.vreg), use.vreg, isInRegister(use.vreg));
      --liveThroughCount;
    }
    for (VirtualRegister vreg : registerSet_)
      if (states_[vreg].usedInLoop != header) candidates.emplace_back(computeNextUseDistance(vreg), vreg, true);
    std::ranges::sort(candidates);
    for (BlockId inner = header; inner <= function_.cfgInfo.getLatch(header); ++inner)
      demand = std::max(demand, liveness_.getMaxDemand(inner));
    int availableCount = int(limit_) - int(demand - liveThroughCount);
    clearRegisterSet();
    for (auto [distance, vreg, wasInRegister] : candidates) {
      const bool keepsInRegister =
          distance < kLoopExitDistance ? wasInRegister || availableCount > 0 : availableCount-- > 0;
      if (keepsInRegister && registerSet_.size() < limit_) addToRegisterSet(vreg, distance);
    }
  }

  /// Computes the entry set of `block`: the values that are in registers on all incoming edges, then those in
  /// registers on some edge that `block` uses.
  void initSetFromPredecessors(BlockId block) {
    const auto& preds = function_.cfg[block].preds;
    liveness_.getLiveIns().loadLiveIns(block, liveIn_);
    llvm::SmallVector<VirtualRegister, 128> incoming;
    for (BlockId pred : preds)
      for (VirtualRegister vreg : exitSets_[pred])
        if (isLiveIn(vreg) && states_[vreg].incomingEdgeCount++ == 0) incoming.push_back(vreg);
    clearRegisterSet();
    llvm::SmallVector<std::pair<uint32_t, VirtualRegister>, 16> candidates;
    for (VirtualRegister vreg : incoming) {
      const bool isOnAllEdges = states_[vreg].incomingEdgeCount == preds.size();
      states_[vreg].incomingEdgeCount = 0;
      if (isOnAllEdges)
        addToRegisterSet(vreg, kUnknownDistance);
      else if (const uint32_t distance = computeNextUseDistance(vreg); distance < blockStart_[block + 1])
        candidates.emplace_back(distance, vreg);
    }
    std::ranges::sort(candidates);
    for (auto [distance, vreg] : candidates)
      if (registerSet_.size() < limit_) addToRegisterSet(vreg, distance);
  }

  void removeDeadVregs(BlockId block) {
    liveness_.getLiveIns().loadLiveIns(block, liveIn_);
    for (size_t i = registerSet_.size(); i-- > 0;)
      if (!isLiveIn(registerSet_[i])) removeFromRegisterSet(registerSet_[i]);
  }

  /// Computes the register set at the start of `block`.
  void initEntrySet(BlockId block) {
    block_ = block;
    position_ = blockStart_[block];
    while (!loops_.empty() && loops_.back().end <= position_) loops_.pop_back();
    const auto& preds = function_.cfg[block].preds;
    if (function_.cfgInfo.isHeader(block)) {
      initLoopHeaderSet(block);
    } else if (preds.size() != 1 || preds[0] + 1 != block) {
      initSetFromPredecessors(block);
    } else {
      std::ranges::fill(distances_, kUnknownDistance);
      if (function_.cfg[block - 1].succs.size() > 1) removeDeadVregs(block);
    }
    if (preds.size() > 1) entrySets_[block] = registerSet_;
  }

  void processBlock(BlockId block) {
    output_.clear();
    for (InstId id : function_.blocks[block]) {
      ++position_;
      const Inst inst = function_[id];
      if (inst.hasOperandKind(bank_) || inst.pseudo == Pseudo::Call || inst.pseudo == Pseudo::Asm)
        limitPressure(inst);
      output_.push_back(id);
    }
    if (output_.size() != function_.blocks[block].size()) function_.blocks[block] = output_;
    const auto& succs = function_.cfg[block].succs;
    const bool continuesInNextBlock =
        succs.size() == 1 && succs[0] == block + 1 && function_.cfg[block + 1].preds.size() == 1;
    if (!continuesInNextBlock) exitSets_[block] = registerSet_;
  }

  void limitPressure(const Inst& inst) {
    llvm::SmallVector<VirtualRegister, 8> reloads;
    unsigned killCount = 0;
    forEachVreg(function_.getUses(inst), [&](VirtualRegister vreg, const Operand& use) {
      if (isInRegister(vreg) && distances_[states_[vreg].setIndex] == 0) return;
      if (!isInRegister(vreg)) reloads.push_back(vreg);
      addToRegisterSet(vreg, 0);
      if (use.isKill()) ++killCount;
    });
    const int availableCount = int(limit_) - int(liveness_.computeExtraDemand(inst, killCount));
    const bool isCall = isCallOrTailCall(inst);
    const size_t requiredReloadCount = reloads.size();
    for (size_t i = 0; i < requiredReloadCount && !inst.isConstrained(); ++i) {
      for (VirtualRegister neighbor : getSpillGroup(reloads[i])) {
        if (isInRegister(neighbor) || limit_ <= kGroupWindowInstCount || !hasNearbyUse(neighbor)) continue;
        reloads.push_back(neighbor);
        addToRegisterSet(neighbor, 0);
      }
    }
    if (reloads.size() > requiredReloadCount)
      std::ranges::sort(reloads, {}, [&](VirtualRegister vreg) { return getTupleSortKey(vreg); });
    evictToLimit(isCall ? int(limit_) : availableCount);
    for (VirtualRegister vreg : reloads) {
      emitReload(vreg, output_);
      addToRegisterSet(vreg, kUnknownDistance);
    }
    const auto updateRegisterSet = [&](VirtualRegister vreg, const Operand& operand) {
      if (operand.isKill())
        removeFromRegisterSet(vreg);
      else
        addToRegisterSet(vreg, kUnknownDistance);
    };
    forEachVreg(function_.getUses(inst), updateRegisterSet);
    // An argument that is live across the call may be spilled too.
    if (isCall) evictToLimit(availableCount - int(killCount));
    forEachVreg(function_.getDefs(inst), updateRegisterSet);
  }

  void resolveEdge(BlockId pred, BlockId block) {
    if (function_.cfg[block].preds.size() > 1) insertCouplingCode(pred, exitSets_[pred], entrySets_[block]);
    if (block == std::ranges::max(function_.cfg[pred].succs)) exitSets_.erase(pred);
  }

  void insertCouplingCode(BlockId pred, std::span<const VirtualRegister> exitSet,
                          std::span<const VirtualRegister> entrySet) {
    // `pred` has one successor, so every value in `exitSet` is live into it.
    constexpr uint32_t kInExitSet = 1, kInEntrySet = 2;
    for (VirtualRegister vreg : entrySet) states_[vreg].mark = 0;
    for (VirtualRegister vreg : exitSet) states_[vreg].mark = kInExitSet;
    for (VirtualRegister vreg : entrySet) states_[vreg].mark |= kInEntrySet;
    llvm::SmallVector<VirtualRegister, 8> toSpill, toReload;
    for (VirtualRegister vreg : exitSet)
      if (states_[vreg].mark == kInExitSet && !storesAtDefinitions(vreg)) toSpill.push_back(vreg);
    for (VirtualRegister vreg : entrySet)
      if (states_[vreg].mark == kInEntrySet) toReload.push_back(vreg);
    for (auto* vregs : {&toSpill, &toReload})
      std::ranges::sort(*vregs, {}, [&](VirtualRegister vreg) { return getTupleSortKey(vreg); });
    for (VirtualRegister vreg : toSpill) emitSpill(vreg, pred, function_.blocks[pred]);
    for (VirtualRegister vreg : toReload) emitReload(vreg, function_.blocks[pred]);
  }

  /// Assigns spill slots to the reloaded virtual registers by linear scan, and returns the slot count. Adjacent
  /// tuple members get adjacent slots, so that their accesses can be merged.
  unsigned assignSlots() {
    struct Group {
      llvm::SmallVector<VregState*, kMaxGroupDwordCount> members;
      uint32_t start = kAbsent;
      uint32_t end = 0;
    };
    std::vector<VirtualRegister> spilled;
    for (VirtualRegister vreg{1}; vreg.index < states_.size(); ++vreg.index)
      if (states_[vreg].slot != kAbsent) spilled.push_back(vreg);
    std::ranges::sort(spilled, {}, [&](VirtualRegister vreg) { return getTupleSortKey(vreg); });
    std::vector<Group> groups;
    for (size_t i = 0; i < spilled.size(); ++i) {
      const VirtualRegisterInfo& info = function_.vregs[spilled[i]];
      const bool extendsGroup = bank_ != Bank::Sgpr && i > 0 && info.tupleIndex % kMaxGroupDwordCount != 0 &&
                                function_.vregs[spilled[i - 1]].tuple == info.tuple &&
                                function_.vregs[spilled[i - 1]].tupleIndex + 1 == info.tupleIndex;
      Group& group = extendsGroup ? groups.back() : groups.emplace_back();
      VregState& state = states_[spilled[i]];
      group.members.push_back(&state);
      group.start = std::min(group.start, state.start);
      group.end = std::max(group.end, state.end);
    }
    std::ranges::sort(groups, {}, [](const Group& group) { return std::pair(group.start, group.members[0]); });
    using SlotInterval = std::pair<uint32_t, uint32_t>;  // end position and first slot
    std::priority_queue<SlotInterval, std::vector<SlotInterval>, std::greater<>>
        intervalsBySize[kMaxGroupDwordCount];
    uint32_t slotCount = 0;
    for (const Group& group : groups) {
      auto& intervals = intervalsBySize[group.members.size() - 1];
      uint32_t slot = slotCount;
      if (!intervals.empty() && intervals.top().first < group.start) {
        slot = intervals.top().second;
        intervals.pop();
      } else {
        slotCount += group.members.size();
      }
      intervals.emplace(group.end, slot);
      for (VregState* state : group.members) state->slot = slot++;
    }
    return slotCount;
  }

  void finalizeSpills() {
    const auto firstNew = InstId{uint32_t(originalInstCount_)};
    // The spills after a sequence of copies are delayed to its end, or to the first eviction, so that they can be
    // merged.
    llvm::SmallVector<VirtualRegister, 32> pendingSpills;
    const auto flushPendingSpills = [&] {
      std::ranges::sort(pendingSpills, {}, [&](VirtualRegister vreg) { return states_[vreg].slot; });
      for (VirtualRegister vreg : pendingSpills) {
        output_.push_back(createSpill(vreg));
        function_.insts.back().aux = states_[vreg].slot;
      }
      pendingSpills.clear();
    };
    for (InstList& insts : function_.blocks) {
      output_.clear();
      for (InstId id : insts) {
        const Inst inst = function_[id];
        if (id >= firstNew || inst.pseudo != Pseudo::Copy || function_.getUses(inst)[0].isKill())
          flushPendingSpills();
        if (id >= firstNew && inst.pseudo != Pseudo::Copy) {
          const VirtualRegister vreg = function_.getOperands(inst)[0].getVreg();
          function_[id].aux = states_[vreg].slot;
          if (inst.pseudo == Pseudo::Spill && (states_[vreg].slot == kAbsent || storesAtDefinitions(vreg)))
            continue;
        }
        output_.push_back(id);
        for (const Operand& def : function_.getDefs(inst).first(id < firstNew ? inst.defCount : 0))
          if (def.kind == bank_ && !def.isKill() && states_[def.getVreg()].slot != kAbsent &&
              storesAtDefinitions(def.getVreg()))
            pendingSpills.push_back(def.getVreg());
      }
      flushPendingSpills();
      insts = output_;
    }
  }

  Function& function_;
  const Liveness& liveness_;
  const Bank bank_;
  const int headroom_;
  const unsigned limit_;
  const size_t originalInstCount_ = function_.insts.size();
  IdVector<VirtualRegister, VregState> states_;
  std::vector<Use> uses_;  // sorted by position
  std::vector<uint32_t> usePositions_;
  std::vector<uint32_t> previousDefinitions_;  // parallel to `usePositions_`
  std::vector<uint32_t> blockStart_;
  /// The register sets at both ends of the edges that are not resolved yet.
  llvm::DenseMap<BlockId, std::vector<VirtualRegister>> exitSets_, entrySets_;
  llvm::SmallVector<Interval, 8> loops_;  // the loops that contain the current block, outermost first
  LiveIns::DenseSet liveIn_;
  std::vector<VirtualRegister> registerSet_;
  std::vector<uint32_t> distances_;
  InstList output_;
  BlockId block_ = 0;
  uint32_t position_ = 0;
};

}  // namespace

unsigned insertSpills(Function& function, const Liveness& liveness, unsigned headroom) {
  return Spiller(function, liveness, headroom).runPass();
}

}  // namespace riptide::gcn
