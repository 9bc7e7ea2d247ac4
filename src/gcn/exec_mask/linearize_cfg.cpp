// Builds the linear CFG from the PartialLinearization of the logical CFG, and inserts the exec updates.
//
// A deferred block sets exec on entry, with the cheapest applicable ExecUpdate. A block that may have no active
// lanes gets an s_cbranch_execz to the first deferred block, which skips its dominator subtree. Each logical block
// expands to as many as four parts: the execz test, its taken edge, the body, and the body's outgoing edges.
#include "analysis/partial_linearization.h"
#include "gcn/exec_mask/exec_mask.h"
#include "gcn/mir/builder.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn {
namespace {

using enum isa::Op;

/// An execz branch over fewer instructions than this costs more than executing them with no active lanes.
constexpr unsigned kMinSkippedInstCount = 10;
/// The cost of one LDS instruction towards kMinSkippedInstCount, in ALU instructions.
constexpr unsigned kLdsInstCost = 4;

enum class ExecUpdate : uint8_t {
  None,        // never deferred: exec is already correct on entry
  Restore,     // end-if: all lanes of the nearest dominator in the same or an enclosing loop reconverge here
  Invert,      // else: the lanes that the branch of the single predecessor directs here
  Accumulate,  // each incoming edge ORs its lanes into a mask
  Omit,        // the block contains only s_endpgm
};

class CfgLinearizer : Builder {
 public:
  CfgLinearizer(Function& function, const Target& target)
      : Builder(function, target),
        logicalCfg_(std::move(function.cfg)),
        cfgInfo_(std::move(function.cfgInfo)),
        bodies_(std::move(function.blocks)),
        linearization_(logicalCfg_, cfgInfo_),
        blockStates_(logicalCfg_.size()) {}

  void runPass() {
    while (!linearization_.hasConverged()) {
      linearization_.startIteration();
      for (BlockId block = 0; block < logicalCfg_.size(); ++block)
        linearization_.visitBlock(block, isDivergent(block));
    }
    chooseExecUpdates();
    if (function_.startsWithFullExec && !function_.source->attributes.changesExecMode)
      blockStates_[0].savedExec = makeConstant(~uint64_t{0}, target_.getLaneMaskDwordCount());
    function_.cfg = Cfg();
    function_.blocks.clear();
    function_.blocks.reserve(3 * size_t{logicalCfg_.size()});
    function_.cfg.reserve(function_.blocks.capacity());
    edges_.reserve(4 * size_t{logicalCfg_.size()});
    for (BlockId block = 0; block < logicalCfg_.size(); ++block) lowerBlock(block);
    for (const Edge& edge : edges_) {
      const BlockId to = edge.targetsLogicalBlock ? blockStates_[edge.to].entry : edge.to;
      function_.cfg.addEdge(edge.from, to);
    }
    function_.cfgInfo = CfgInfo(function_.cfg);
  }

 private:
  struct BlockState {
    ExecUpdate execUpdate = ExecUpdate::None;
    bool isDeferred = false;
    bool mayBeEmpty = false;
    bool savesExec = false;
    BlockId entry = 0;       // first block in the linear CFG
    OperandRange savedExec;  // a copy of this block's exec mask
    OperandRange condition;
    OperandRange accumulatedMask;
  };

  struct Edge {
    BlockId from;
    BlockId to;
    bool targetsLogicalBlock;
  };

  bool isDivergent(BlockId block) const {
    return logicalCfg_[block].succs.size() == 2 && function_[bodies_[block].back()].operandCount != 0;
  }

  std::span<const BlockId> getLaneTargets(BlockId block, const BlockId& succ) const {
    return isDivergent(block) ? std::span<const BlockId>(logicalCfg_[block].succs) : std::span(&succ, 1);
  }

  void chooseExecUpdates() {
    // each earlier block with its highest-numbered successor
    std::vector<std::pair<BlockId, BlockId>> spanningEdges;
    for (BlockId block = 0; block < logicalCfg_.size(); ++block) {
      while (!spanningEdges.empty() && spanningEdges.back().second <= block) spanningEdges.pop_back();
      BlockState& state = blockStates_[block];
      const auto& preds = logicalCfg_[block].preds;
      if (state.isDeferred) {
        const BlockId dominator = cfgInfo_.findEnclosingDominator(block);
        const bool isEndpgmOnly = function_.source->attributes.endsProgram() && bodies_[block].size() == 1 &&
                                  logicalCfg_[block].succs.empty();
        if (isEndpgmOnly && linearization_.getFirstDeferred(block) == kNoBlock)
          state.execUpdate = ExecUpdate::Omit;
        else if (spanningEdges.empty() || spanningEdges.back().first < dominator)
          state.execUpdate = ExecUpdate::Restore;
        else if (preds.size() == 1 && preds[0] == dominator && isDivergent(dominator))
          state.execUpdate = ExecUpdate::Invert;
        else
          state.execUpdate = ExecUpdate::Accumulate;
        state.mayBeEmpty = state.execUpdate != ExecUpdate::Restore;
        blockStates_[dominator].savesExec |=
            state.execUpdate == ExecUpdate::Restore || state.execUpdate == ExecUpdate::Invert;
        if (state.execUpdate == ExecUpdate::Accumulate)
          state.accumulatedMask = createMultiDefRegister(Bank::Sgpr, target_.getLaneMaskDwordCount());
      }

      const auto& succs = logicalCfg_[block].succs;
      spanningEdges.emplace_back(block, succs.empty() ? kNoBlock : std::ranges::max(succs));
      for (const BlockId& succ : succs) {
        if (succ <= block) continue;
        blockStates_[succ].isDeferred |=
            linearization_.getLinearSuccessor(block, getLaneTargets(block, succ)) != succ ||
            linearization_.isDeferred(succ, block);
        blockStates_[succ].mayBeEmpty |= isDivergent(block);
      }
    }
  }

  /// Returns whether executing `block` with exec = 0 is safe and cheap, and continues at the target of the execz
  /// branch.
  bool canOmitExeczBranch(BlockId block) const {
    const auto& succs = logicalCfg_[block].succs;
    if (succs.size() != 1 || succs[0] <= block ||
        linearization_.getLinearSuccessor(block, succs) != linearization_.getFirstDeferred(block))
      return false;
    unsigned cost = 0;
    for (InstId id : bodies_[block]) {
      const Inst& inst = function_[id];
      const isa::OpInfo& info = isa::getOpInfo(inst.op);
      const bool isAlu = inst.pseudo == Pseudo::None && !(inst.flags & Inst::kHasSideEffects) &&
                         (isa::isScalarAlu(info.format) || isa::isVectorAlu(info.format)) &&
                         !info.hasTrait(isa::trait::kIgnoresExec | isa::trait::kMfma | isa::trait::kWmma);
      const bool isMove =
          inst.pseudo == Pseudo::Copy || inst.pseudo == Pseudo::Undef || inst.pseudo == Pseudo::ParallelCopy;
      // Exec does not mask the GWS and ordered-count instructions.
      const bool isMaskedDs = info.format == isa::Format::Ds && !info.hasTrait(isa::trait::kAlwaysGds);
      if (!isAlu && !isMove && !isMaskedDs) return false;
      cost += info.format == isa::Format::Ds ? kLdsInstCost : isAlu;
    }
    return cost < kMinSkippedInstCount;
  }

  BlockId startBlock() {
    function_.blocks.emplace_back();
    setBlock(function_.cfg.addBlock());
    return getBlock();
  }

  /// On the linear edge from `from` to `to`, zeroes the accumulated masks of the blocks that become deferred,
  /// except those in `targets`, which receive lanes.
  void clearUnusedMasks(BlockId from, std::span<const BlockId> targets, BlockId to) {
    for (BlockId deferred : linearization_.getDeferredDifference(to, from))
      if (blockStates_[deferred].execUpdate == ExecUpdate::Accumulate && !llvm::is_contained(targets, deferred))
        emitCopy(blockStates_[deferred].accumulatedMask, makeConstant(0, target_.getLaneMaskDwordCount()));
  }

  /// Adds the lanes in `mask` to the accumulated mask of block `to`.
  void accumulateLanes(BlockId from, BlockId to, OperandRange mask) {
    const OperandRange accumulatedMask = blockStates_[to].accumulatedMask;
    if (linearization_.isDeferred(to, from))
      emitLaneMaskOp(s_or_b32, {accumulatedMask}, {accumulatedMask, mask});
    else if (hasOnlyKind(mask, OperandKind::Physical))
      emitLaneMaskOp(s_mov_b32, {accumulatedMask}, {mask});
    else
      emitCopy(accumulatedMask, mask);
  }

  void emitExecUpdate(BlockId block) {
    BlockState& state = blockStates_[block];
    if (state.execUpdate == ExecUpdate::Accumulate)
      emitLaneMaskOp(s_mov_b32, {makeExecOperand()}, {state.accumulatedMask});
    if (state.execUpdate != ExecUpdate::Restore && state.execUpdate != ExecUpdate::Invert) return;
    const BlockId dominator = cfgInfo_.findEnclosingDominator(block);
    const BlockState& dominatorState = blockStates_[dominator];
    if (state.execUpdate == ExecUpdate::Invert) {
      emitLaneMaskOp(logicalCfg_[dominator].succs[0] == block ? s_and_b32 : s_and_not1_b32, {makeExecOperand()},
                     {dominatorState.savedExec, dominatorState.condition});
      return;
    }
    emitLaneMaskOp(s_mov_b32, {makeExecOperand()}, {dominatorState.savedExec});
    if ((bodies_[block].size() < kMinSkippedInstCount || isConstant(dominatorState.savedExec)) &&
        !function_.source->attributes.changesExecMode)
      state.savedExec = dominatorState.savedExec;
  }

  void emitExeczBranch(BlockId block) {
    const BlockId test = this->getBlock();
    const BlockId target = linearization_.getFirstDeferred(block);
    clearUnusedMasks(block, {}, target);
    emitInst({.op = s_cbranch_execz, .pseudo = Pseudo::Branch}, {}, {});
    const BlockId edge = startBlock();
    edges_.push_back({test, edge, false});
    edges_.push_back({edge, target, true});
    edges_.push_back({test, startBlock(), false});
  }

  void saveExec(BlockState& state) {
    if (state.savesExec && !state.savedExec)
      emitLaneMaskOp(s_mov_b32,
                     {state.savedExec = createVirtualRegister(Bank::Sgpr, target_.getLaneMaskDwordCount())},
                     {makeExecOperand()});
  }

  void lowerDivergentBranch(BlockId block, const Inst& branch) {
    origin_ = branch.origin;
    BlockState& state = blockStates_[block];
    const auto& succs = logicalCfg_[block].succs;
    llvm::SmallVector<OperandComponent, 2> components;
    for (const Operand& operand : function_.getUses(branch)) components.push_back({operand.value, operand.kind});
    state.condition = makeOperandRange(components);

    for (unsigned succIndex = 0; succIndex < 2; ++succIndex) {
      if (blockStates_[succs[succIndex]].execUpdate != ExecUpdate::Accumulate) continue;
      OperandRange mask = state.condition;
      if (succIndex == 1 || !(branch.flags & Inst::kExactMask))
        emitLaneMaskOp(succIndex == 0 ? s_and_b32 : s_and_not1_b32,
                       {mask = createVirtualRegister(Bank::Sgpr, mask.dwordCount)},
                       {makeExecOperand(), state.condition});
      accumulateLanes(block, succs[succIndex], mask);
    }
    const BlockId next = linearization_.getLinearSuccessor(block, succs);
    clearUnusedMasks(block, succs, next);
    const bool narrowsExec = blockStates_[next].execUpdate == ExecUpdate::None;
    const isa::Op saveExecOp = next == succs[0] ? s_and_saveexec_b32 : s_and_not0_saveexec_b32;
    if (narrowsExec && state.savesExec && !state.savedExec &&
        isa::isAvailable(getLaneMaskOpcode(saveExecOp, target_), target_)) {
      emitLaneMaskOp(saveExecOp,
                     {state.savedExec = createVirtualRegister(Bank::Sgpr, target_.getLaneMaskDwordCount())},
                     {state.condition});
    } else {
      saveExec(state);
      if (narrowsExec)
        emitLaneMaskOp(next == succs[0] ? s_and_b32 : s_and_not1_b32, {makeExecOperand()},
                       {makeExecOperand(), state.condition});
    }
    edges_.push_back({this->getBlock(), next, true});
  }

  void lowerUniformBranch(BlockId block, std::optional<InstId> branch) {
    const auto& succs = logicalCfg_[block].succs;
    saveExec(blockStates_[block]);
    const auto getLinearSuccessor = [&](const BlockId& succ) {
      return succ <= block ? succ : linearization_.getLinearSuccessor(block, {&succ, 1});
    };
    for (const BlockId& succ : succs) clearUnusedMasks(block, {&succ, 1}, getLinearSuccessor(succ));
    const BlockId body = this->getBlock();
    if (branch) function_.blocks[body].push_back(*branch);
    for (const BlockId& succ : succs) {
      const bool needsBlock = branch && (blockStates_[succ].isDeferred || logicalCfg_[succ].preds.size() > 1);
      if (needsBlock) edges_.push_back({body, startBlock(), false});
      if (blockStates_[succ].execUpdate == ExecUpdate::Accumulate) accumulateLanes(block, succ, makeExecOperand());
      edges_.push_back({needsBlock ? this->getBlock() : body, getLinearSuccessor(succ), true});
    }
  }

  void appendBody(BlockId block, std::span<const InstId> body) {
    if (function_.source->attributes.changesExecMode) {
      const auto isSkip = [&](InstId id) { return function_[id].pseudo == Pseudo::SkipIfNoLanes; };
      if (const auto skip = std::ranges::find_if(body, isSkip); skip != body.end()) {
        function_.blocks.back().append(body.begin(), skip);
        if (linearization_.getFirstDeferred(block) != kNoBlock) emitExeczBranch(block);
        body = {skip + 1, body.end()};
      }
    }
    llvm::append_range(function_.blocks.back(), body);
  }

  void lowerBlock(BlockId block) {
    BlockState& state = blockStates_[block];
    origin_ = {};
    state.entry = startBlock();
    emitExecUpdate(block);
    if (state.mayBeEmpty && linearization_.getFirstDeferred(block) != kNoBlock && !canOmitExeczBranch(block))
      emitExeczBranch(block);
    std::span<const InstId> body = bodies_[block];
    std::optional<InstId> branch;
    if (logicalCfg_[block].succs.size() == 2) {
      branch = body.back();
      body = body.first(body.size() - 1);
    }
    appendBody(block, body);
    isDivergent(block) ? lowerDivergentBranch(block, Inst(function_[*branch])) : lowerUniformBranch(block, branch);
  }

  const Cfg logicalCfg_;
  const CfgInfo cfgInfo_;
  const std::vector<InstList> bodies_;
  PartialLinearization linearization_;
  std::vector<BlockState> blockStates_;
  std::vector<Edge> edges_;
};

}  // namespace

void linearizeCfg(Function& function, const Target& target) { CfgLinearizer(function, target).runPass(); }

}  // namespace riptide::gcn
