#include "explain/live_ranges.h"

#include "gcn/liveness/liveness.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::explain {
namespace {

using namespace gcn;

/// Builds live ranges in a backward pass, merging adjacent ranges of the same virtual register.
class RangeFinder {
 public:
  RangeFinder(Function& function, Bank bank)
      : function_(function), liveness_(function, bank, RegisterSet::makeFull()), states_(function.vregs.size()) {}

  std::vector<LiveRange> computeRanges(uint32_t position) {
    for (BlockId block = function_.cfg.size(); block-- > 0;) {
      for (BlockId succ : function_.cfg[block].succs)
        liveness_.getLiveIns().forEachLiveIn(succ, [&](VirtualRegister vreg) { openRange(vreg, position); });
      for (InstId id : llvm::reverse(function_.blocks[block])) {
        --position;
        for (const Operand& def : function_.getDefs(function_[id]))
          if (def.kind == liveness_.getBank()) closeRange(def.getVreg(), position);
        for (const Operand& use : function_.getUses(function_[id]))
          if (use.kind == liveness_.getBank()) openRange(use.getVreg(), position);
      }
      liveness_.getLiveIns().forEachLiveIn(block, [&](VirtualRegister vreg) { closeRange(vreg, position); });
    }
    return std::move(ranges_);
  }

 private:
  struct State {
    std::optional<uint32_t> end;
    std::optional<size_t> lastRangeIndex;
  };

  void openRange(VirtualRegister vreg, uint32_t position) {
    if (!states_[vreg].end) states_[vreg].end = position;
  }

  void closeRange(VirtualRegister vreg, uint32_t position) {
    State& state = states_[vreg];
    const std::optional<uint32_t> end = std::exchange(state.end, std::nullopt);
    if (!end || *end == position) return;
    if (state.lastRangeIndex && ranges_[*state.lastRangeIndex].from == *end) {
      ranges_[*state.lastRangeIndex].from = position;
      return;
    }
    state.lastRangeIndex = ranges_.size();
    ranges_.push_back({position, *end, vreg});
  }

  const Function& function_;
  const Liveness liveness_;
  IdVector<VirtualRegister, State> states_;
  std::vector<LiveRange> ranges_;
};

}  // namespace

LiveRanges::LiveRanges(const Function& function, Bank bank) {
  for (const InstList& insts : function.blocks) llvm::append_range(order, insts);
  Function copy = function;  // Liveness sets kill flags, and the report must not modify the code
  inRegister = RangeFinder(copy, bank).computeRanges(order.size());

  // With spills and reloads removed, each live range extends from the definition to the last use.
  bool hasSpills = false;
  for (InstId id : order) {
    Inst& inst = copy[id];
    if ((inst.pseudo != Pseudo::Spill && inst.pseudo != Pseudo::Reload) || !inst.hasOperandKind(bank)) continue;
    inst = {.pseudo = Pseudo::SchedBarrier};
    hasSpills = true;
  }
  if (hasSpills) beforeSpilling = RangeFinder(copy, bank).computeRanges(order.size());
}

}  // namespace riptide::explain
