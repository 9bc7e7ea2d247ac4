// Bottom-up list scheduling that minimises register pressure.
//
// A ready instruction that does not increase pressure is scheduled immediately, directly above its first use. If
// there is none, a Heuristic selects the next instruction. The heuristics are tried in turn, and the schedule with
// the lowest pressure is kept.
#include <queue>
#include <ratio>

#include "gcn/schedule/schedule.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn {
namespace {

/// Smaller blocks are not rescheduled, since the gain is not worth building their graph.
constexpr size_t kMinBlockInstCount = 3;
/// The fraction of the allocatable VGPRs from which the slowest heuristic is tried. A lower value costs compile
/// time and may raise occupancy.
using SlowHeuristicPressureRatio = std::ratio<1, 2>;
/// The fraction of the allocatable VGPRs up to which one block's result becomes the target for the other blocks. A
/// higher value saves compile time, and risks spills in those blocks.
using MaxTargetPressureRatio = std::ratio<3, 4>;

template <typename Ratio>
unsigned scaleAllocatableCount(const Liveness& liveness) {
  return unsigned(liveness.getAllocatable().size() * Ratio::num / Ratio::den);
}

class PressureScheduler {
 public:
  PressureScheduler(Function& function, Liveness& liveness)
      : function_(function),
        liveness_(liveness),
        definingNode_(function_.vregs.size()),
        liveStamps_(function_.vregs.size()) {}

  void scheduleBlock(BlockId block, unsigned targetPressure) {
    if (function_.blocks[block].size() < kMinBlockInstCount) return;
    const InstList original = function_.blocks[block];
    buildGraph(original);
    findLiveOuts(block);
    InstList best = original;
    unsigned bestPressure = liveness_.getMaxPressure(block);
    for (const Heuristic heuristic : {Heuristic::SourceOrder, Heuristic::DepthFirst, Heuristic::MinPressureDelta}) {
      if (bestPressure <= targetPressure ||
          (heuristic == Heuristic::MinPressureDelta &&
           bestPressure < scaleAllocatableCount<SlowHeuristicPressureRatio>(liveness_)))
        break;
      const unsigned pressure = buildSchedule(original, heuristic, bestPressure);
      if (pressure >= bestPressure) continue;
      bestPressure = pressure;
      best.assign(order_.rbegin(), order_.rend());
    }
    if (bestPressure == liveness_.getMaxPressure(block)) return;
    function_.blocks[block] = std::move(best);
    liveness_.recomputeBlock(block);
  }

 private:
  enum class Heuristic : uint8_t {
    SourceOrder,       // prefers the original order
    DepthFirst,        // suits code that was scalarised one vector operation at a time
    MinPressureDelta,  // completes the live operands before starting others; the slowest to compute
  };
  /// Bounds the ready nodes that MinPressureDelta compares per step, trading schedule quality for compile time.
  static constexpr size_t kMaxCandidateCount = 48;

  /// A bundle of glued instructions.
  struct Node {
    uint32_t first;
    uint32_t end;
    uint32_t firstPredecessor;  // index into `predecessors_`
    uint32_t successorCount = 0;
  };
  static constexpr uint32_t kNone = ~uint32_t{0};

  void addDependence(uint32_t predecessor) {
    if (predecessor == kNone || predecessor + 1 == nodes_.size()) return;
    predecessors_.push_back(predecessor);
    ++nodes_[predecessor].successorCount;
  }

  /// Orders `inst` after earlier stores, and a store after earlier loads too, within each address space.
  void addMemoryDependences(const Inst& inst) {
    const ir::MemoryOperand* access =
        inst.flags & Inst::kFence ? nullptr : &function_.source->memoryOperands[inst.aux];
    if (access != nullptr && access->isInvariant) return;
    const auto currentNode = uint32_t(nodes_.size() - 1);
    for (auto [space, chain] : llvm::zip(
             std::array{ir::AddressSpace::Global, ir::AddressSpace::Local, ir::AddressSpace::Private}, chains_)) {
      if (access != nullptr && !ir::mayAddressSpacesAlias(space, access->space)) continue;
      addDependence(chain.store);
      if (!(inst.flags & (Inst::kHasSideEffects | Inst::kFence))) {
        chain.loads.push_back(currentNode);
        continue;
      }
      for (uint32_t load : chain.loads) addDependence(load);
      chain.loads.clear();
      chain.store = currentNode;
    }
  }

  void buildGraph(const InstList& insts) {
    nodes_.clear();
    predecessors_.clear();
    chains_ = {};
    const uint32_t base = nodeBase_;
    uint32_t lastBoundary = kNone;
    for (uint32_t index = 0; index < insts.size(); ++index) {
      const Inst& inst = function_[insts[index]];
      if (index == 0 || !(inst.flags & Inst::kGlued))
        nodes_.push_back({index, index, uint32_t(predecessors_.size())});
      const auto currentNode = uint32_t(nodes_.size() - 1);
      nodes_.back().end = index + 1;
      addDependence(lastBoundary);
      for (const Operand& use : function_.getUses(inst))
        if (isVirtualRegister(use.kind) && definingNode_[use.getVreg()] > base)
          addDependence(definingNode_[use.getVreg()] - base - 1);
      for (const Operand& def : function_.getDefs(inst))
        if (isVirtualRegister(def.kind)) definingNode_[def.getVreg()] = base + currentNode + 1;
      if (inst.flags & (Inst::kHasMemoryOperand | Inst::kFence)) addMemoryDependences(inst);
      if (!(inst.flags & Inst::kSchedulingBoundary)) continue;
      for (uint32_t predecessor = lastBoundary + 1; predecessor < currentNode; ++predecessor)
        addDependence(predecessor);
      lastBoundary = currentNode;
    }
    nodeBase_ += uint32_t(nodes_.size());
    nodes_.push_back({0, 0, uint32_t(predecessors_.size())});
  }

  void findLiveOuts(BlockId block) {
    liveOutCount_ = liveness_.getLiveIns().loadLiveOuts(block, liveOuts_);
    referencedLiveOuts_.clear();
    for (InstId id : function_.blocks[block])
      for (const Operand& operand : function_.getOperands(function_[id]))
        if (liveness_.getLiveIns().isLive(liveOuts_, operand.getVregInBank(Bank::Vgpr)))
          referencedLiveOuts_.push_back(operand.getVreg());
  }

  int computePressureDelta(const Node& node, const InstList& insts) const {
    // Bias a comparison towards its user, so that lane masks do not raise SGPR pressure.
    int delta = isa::getOpInfo(function_[insts[node.first]].op).format == isa::Format::Vopc ? -1 : 0;
    for (uint32_t index = node.first; index < node.end; ++index) {
      const Inst& inst = function_[insts[index]];
      for (const Operand& def : function_.getDefs(inst))
        delta -= def.kind == Bank::Vgpr && liveStamps_[def.getVreg()] == stamp_ ? 1 : 0;
      for (const Operand& use : function_.getUses(inst))
        delta += use.kind == Bank::Vgpr && liveStamps_[use.getVreg()] != stamp_ ? 1 : 0;
    }
    return delta;
  }

  /// Schedules `insts` into `order_` and returns the maximum pressure. Stops early when that reaches
  /// `pressureBound`.
  unsigned buildSchedule(const InstList& insts, Heuristic heuristic, unsigned pressureBound) {
    ++stamp_;
    for (VirtualRegister vreg : referencedLiveOuts_) liveStamps_[vreg] = stamp_;
    unsigned livePressure = liveOutCount_;
    unsigned maxPressure = livePressure;

    const auto nodeCount = uint32_t(nodes_.size() - 1);
    llvm::SmallVector<uint32_t, 256> unscheduledSuccessorCounts(nodeCount);
    llvm::SmallVector<uint32_t, 64> nonIncreasing, candidates;
    using Entry = std::pair<uint32_t, uint32_t>;
    std::priority_queue<Entry, llvm::SmallVector<Entry, 64>> increasing;
    uint32_t step = 0;
    const auto addToReadyList = [&](uint32_t node) {
      if (computePressureDelta(nodes_[node], insts) <= 0)
        nonIncreasing.push_back(node);
      else
        increasing.emplace(heuristic == Heuristic::SourceOrder ? 0 : step, node);
    };
    for (uint32_t node = 0; node < nodeCount; ++node) {
      unscheduledSuccessorCounts[node] = nodes_[node].successorCount;
      if (nodes_[node].successorCount == 0) addToReadyList(node);
    }

    order_.clear();
    order_.reserve(insts.size());

    while (maxPressure < pressureBound && (!nonIncreasing.empty() || !increasing.empty() || !candidates.empty())) {
      if (nonIncreasing.empty()) {
        for (; !increasing.empty() &&
               candidates.size() < (heuristic == Heuristic::MinPressureDelta ? kMaxCandidateCount : 1);
             increasing.pop())
          candidates.push_back(increasing.top().second);
        auto* const best = candidates.size() == 1 ? candidates.begin()
                                                  : std::ranges::min_element(candidates, {}, [&](uint32_t node) {
                                                      return computePressureDelta(nodes_[node], insts);
                                                    });
        nonIncreasing.push_back(*best);
        candidates.erase(best);
      }
      const uint32_t node = nonIncreasing.back();
      nonIncreasing.pop_back();
      for (uint32_t index = nodes_[node].end; index-- > nodes_[node].first;) {
        const Inst& inst = function_[insts[index]];
        for (const Operand& def : function_.getDefs(inst)) {
          if (def.kind != Bank::Vgpr) continue;
          livePressure -= liveStamps_[def.getVreg()] == stamp_ ? 1 : 0;
          liveStamps_[def.getVreg()] = 0;
        }
        for (const Operand& use : function_.getUses(inst)) {
          if (use.kind != Bank::Vgpr) continue;
          livePressure += liveStamps_[use.getVreg()] != stamp_ ? 1 : 0;
          liveStamps_[use.getVreg()] = stamp_;
        }
        order_.push_back(insts[index]);
      }
      maxPressure = std::max(maxPressure, livePressure);
      ++step;
      for (uint32_t i = nodes_[node].firstPredecessor; i < nodes_[node + 1].firstPredecessor; ++i)
        if (--unscheduledSuccessorCounts[predecessors_[i]] == 0) addToReadyList(predecessors_[i]);
    }
    return maxPressure;
  }

  struct MemoryChain {
    uint32_t store = kNone;
    llvm::SmallVector<uint32_t, 8> loads;
  };

  Function& function_;
  Liveness& liveness_;
  llvm::SmallVector<Node, 256> nodes_;
  llvm::SmallVector<uint32_t, 512> predecessors_;
  std::array<MemoryChain, 3> chains_;
  IdVector<VirtualRegister, uint32_t> definingNode_;  // node index plus one, counted over all blocks so far
  uint32_t nodeBase_ = 0;
  LiveIns::DenseSet liveOuts_;
  unsigned liveOutCount_ = 0;
  /// The live-outs that the block references. Live-through values, which may be far more numerous, are excluded.
  llvm::SmallVector<VirtualRegister, 64> referencedLiveOuts_;
  IdVector<VirtualRegister, uint32_t> liveStamps_;
  uint32_t stamp_ = 0;
  InstList order_;  // in reverse order
};

}  // namespace

void reducePressure(Function& function, Liveness& liveness, unsigned targetPressure) {
  if (liveness.getMaxPressure() <= targetPressure) return;
  PressureScheduler scheduler(function, liveness);
  // Schedule blocks in descending order of pressure, since no block needs to go below the result of an earlier one.
  std::vector<BlockId> blocks;
  for (BlockId block = 0; block < function.cfg.size(); ++block)
    if (liveness.getMaxPressure(block) > targetPressure) blocks.push_back(block);
  std::ranges::sort(blocks, std::greater{},
                    [&](BlockId block) { return std::pair(liveness.getMaxPressure(block), block); });
  for (BlockId block : blocks) {
    if (liveness.getMaxPressure(block) <= targetPressure) break;
    scheduler.scheduleBlock(block, targetPressure);
    targetPressure = std::max(targetPressure, std::min(liveness.getMaxPressure(block),
                                                       scaleAllocatableCount<MaxTargetPressureRatio>(liveness)));
  }
}

}  // namespace riptide::gcn
