// Makes the CFG reducible without duplicating code.
//
// If a strongly connected component has several entries, all edges to them are redirected to a new dispatch block,
// which branches on a phi of the original target's index. No block of the component dominates one of its entries,
// so dominance is preserved and only the entries' phis must move. The process repeats on each component minus its
// entries.
#include <map>
#include <numeric>

#include "llvm/ADT/STLExtras.h"
#include "optimize/passes.h"

namespace riptide::optimize {
namespace {

using namespace ir;
using Region = std::vector<BlockId>;

/// Finds the strongly connected components of more than one block, by an iterative form of Tarjan's algorithm.
class SccFinder {
 public:
  explicit SccFinder(const Cfg& cfg) : cfg_(cfg) {}

  std::vector<Region> findCycles(const Region& region) {
    index_.resize(cfg_.size(), kDone);
    lowLink_.resize(cfg_.size());
    for (BlockId block : region) index_[block] = kUnvisited;
    std::vector<Region> cycles;
    for (BlockId root : region)
      if (index_[root] == kUnvisited) searchFromRoot(root, cycles);
    return cycles;
  }

 private:
  static constexpr uint32_t kUnvisited = 0;
  static constexpr uint32_t kDone = ~uint32_t{0};  // also marks blocks outside the region

  void searchFromRoot(BlockId root, std::vector<Region>& cycles) {
    std::vector<BlockId> path;
    const auto pushBlock = [&](BlockId block) {
      stack_.push_back(block);
      path.push_back(block);
      index_[block] = lowLink_[block] = uint32_t(stack_.size());
    };
    for (pushBlock(root); !path.empty();) {
      const BlockId block = path.back();
      const auto& succs = cfg_[block].succs;
      if (const auto* next = llvm::find_if(succs, [&](BlockId succ) { return index_[succ] == kUnvisited; });
          next != succs.end()) {
        pushBlock(*next);
        continue;
      }
      path.pop_back();
      for (BlockId succ : succs)
        if (index_[succ] != kDone) lowLink_[block] = std::min(lowLink_[block], lowLink_[succ]);
      if (lowLink_[block] != index_[block]) continue;
      Region component(stack_.begin() + index_[block] - 1, stack_.end());
      stack_.resize(index_[block] - 1);
      for (BlockId member : component) index_[member] = kDone;
      if (component.size() > 1) cycles.push_back(std::move(component));
    }
  }

  const Cfg& cfg_;
  std::vector<uint32_t> index_;
  std::vector<uint32_t> lowLink_;
  std::vector<BlockId> stack_;
};

void createDispatchBlock(Builder& builder, const Region& entries, ReplacementMap& replacements) {
  Function& function = builder.getFunction();
  Cfg& cfg = function.cfg;
  const BlockId dispatchBlock = function.addBlock();
  builder.setBlock(dispatchBlock);

  Values entryIndices;
  for (unsigned i = 0; i < entries.size(); ++i)
    entryIndices.append(cfg[entries[i]].preds.size(), builder.getInt32(i));
  const Value selector = builder.createPhi(Type::B32, entryIndices);

  // An entry dominates only those edges to the dispatch block that leave its own part of the cycle, so the phis of
  // only one entry are live there. The entries therefore share phis: the nth phi of a type maps to the nth shared
  // one.
  std::map<std::pair<Type, unsigned>, Value> sharedPhis;
  for (BlockId entry : entries) {
    std::map<Type, unsigned> phiCounts;
    for (Value phi : std::exchange(function.blocks[entry].phis, {})) {
      const Type type = function[phi].type;
      Value& dispatchPhi = sharedPhis[{type, phiCounts[type]++}];
      if (!dispatchPhi)
        dispatchPhi = builder.createPhi(type, Values(entryIndices.size(), builder.createUndef(type)));
      std::ranges::copy(function.getOperands(phi),
                        function.getOperands(dispatchPhi).begin() + cfg[dispatchBlock].preds.size());
      replacements.addReplacement(phi, dispatchPhi);
    }
    for (BlockId pred : std::exchange(cfg[entry].preds, {})) {
      cfg.replaceSuccessor(pred, entry, dispatchBlock);
      cfg[dispatchBlock].preds.push_back(pred);
    }
  }
  for (unsigned i = 0; i + 1 < entries.size(); ++i) {
    const BlockId elseBlock = i + 2 == entries.size() ? entries.back() : function.addBlock();
    builder.createBranch(builder.createICmp(kEq, selector, i), entries[i], elseBlock);
    builder.setBlock(elseBlock);
  }
}

}  // namespace

void fixIrreducibleCfg(Builder& builder) {
  Function& function = builder.getFunction();
  SccFinder finder(function.cfg);
  ReplacementMap replacements;
  std::vector<Region> regions{Region(function.cfg.size())};
  std::iota(regions[0].begin(), regions[0].end(), 0);
  std::vector<BlockId> cycleIds;
  for (BlockId cycleId = 1; !regions.empty();) {
    const Region region = std::move(regions.back());
    regions.pop_back();
    for (const Region& cycle : finder.findCycles(region)) {
      cycleIds.resize(function.cfg.size());
      for (BlockId block : cycle) cycleIds[block] = cycleId;
      Region entries;
      Region& innerRegion = regions.emplace_back();
      for (BlockId block : cycle) {
        const auto isOutside = [&](BlockId pred) { return cycleIds[pred] != cycleId; };
        (llvm::any_of(function.cfg[block].preds, isOutside) ? entries : innerRegion).push_back(block);
      }
      if (entries.size() > 1) createDispatchBlock(builder, entries, replacements);
      ++cycleId;
    }
  }
  replacements.applyToFunction(function);
}

}  // namespace riptide::optimize
