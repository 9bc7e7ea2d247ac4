// If-conversion. If both arms of a branch are short and speculatable, both are executed and the join's phis become
// selects. This removes exec-mask updates (or R600 clause switches) and enlarges the scheduling region. Blocks are
// visited in reverse order, so inner branches are converted first.
#include "llvm/ADT/STLExtras.h"
#include "optimize/cfg_utils.h"
#include "optimize/passes.h"

namespace riptide::optimize {
namespace {

using namespace ir;

/// The maximum cost of the speculated instructions and of the selects for which removing a branch is profitable.
struct CostThreshold {
  unsigned instCount;
  unsigned selectCount;
};

/// Higher thresholds remove more branches, but execute more instructions whose results are discarded.
constexpr CostThreshold kVliwThreshold{96, ~0U};
constexpr CostThreshold kDivergentThreshold{8, 3};
constexpr CostThreshold kUniformThreshold{2, 1};

constexpr size_t kMaxJoinPredCount = 256;  // bounds compile time: each conversion scans the join's predecessors

/// An FDiv is selected as a sequence of about this many instructions.
constexpr unsigned kFDivInstCount = 10;

unsigned getInstCost(const Inst& inst) {
  return inst.op == Op::FDiv                                        ? kFDivInstCount
         : hasTrait(inst.op, trait::Free) || inst.operandCount == 0 ? 0
                                                                    : getDwordCount(inst.type);
}

class IfConverter {
 public:
  explicit IfConverter(Builder& builder) : builder_(builder), function_(builder.getFunction()) {}

  bool runPass() {
    bool changed = false;
    for (BlockId block = function_.cfg.size(); block-- > 0;)
      changed |= function_.blocks[block].condition && tryConvertBranch(block);
    replacements_.applyToFunction(function_);
    return changed;
  }

 private:
  using Arm = llvm::SmallVector<BlockId, 4>;

  /// Returns the single-predecessor chain from `block` to the next join, and adds its cost to `cost`. Returns an
  /// empty arm if an instruction is not speculatable or `cost` exceeds `maxCost`.
  Arm findArm(BlockId block, unsigned& cost, unsigned maxCost) const {
    Arm arm;
    for (; function_.cfg[block].preds.size() == 1; block = function_.cfg[block].succs[0]) {
      if (function_.cfg[block].succs.size() != 1 || function_.cfg[block].succs[0] <= block ||
          arm.size() > kVliwThreshold.instCount)
        return {};
      for (Value value : function_.blocks[block].insts) {
        cost += getInstCost(function_[value]);
        if (!hasTrait(function_[value].op, trait::Pure) || cost > maxCost) return {};
      }
      arm.push_back(block);
    }
    return arm;
  }

  bool tryConvertBranch(BlockId block) {
    unsigned cost = 0;
    const CostThreshold threshold = builder_.getTarget().isVliw() ? kVliwThreshold
                                    : function_[function_.blocks[block].condition].isDivergent()
                                        ? kDivergentThreshold
                                        : kUniformThreshold;
    const Arm arms[] = {findArm(function_.cfg[block].succs[0], cost, threshold.instCount),
                        findArm(function_.cfg[block].succs[1], cost, threshold.instCount)};
    if (arms[0].empty() || arms[1].empty()) return false;
    const BlockId join = function_.cfg[arms[0].back()].succs[0];
    if (join != function_.cfg[arms[1].back()].succs[0]) return false;

    auto& preds = function_.cfg[join].preds;
    if (preds.size() > kMaxJoinPredCount) return false;
    const size_t predIndices[] = {size_t(llvm::find(preds, arms[0].back()) - preds.begin()),
                                  size_t(llvm::find(preds, arms[1].back()) - preds.begin())};
    unsigned selectCount = 0;
    for (Value phi : function_.blocks[join].phis) {
      if (isWiderThan64Bits(function_[phi].type)) return false;
      const Value x = function_.getOperand(phi, predIndices[0]), y = function_.getOperand(phi, predIndices[1]);
      // A select with a constant operand is not counted: the phi would need a move as well.
      if (x != y && !isConstOrUndef(function_[x].op) && !isConstOrUndef(function_[y].op))
        selectCount += getDwordCount(function_[phi].type);
    }
    if (selectCount > threshold.selectCount) return false;

    builder_.setBlock(block);
    for (unsigned side = 0; side < 2; ++side) {
      for (BlockId armBlock : arms[side]) {
        for (Value value : std::exchange(function_.blocks[armBlock].insts, {})) builder_.insertInst(value);
        function_.cfg[armBlock] = {};
      }
    }
    const Value condition = std::exchange(function_.blocks[block].condition, {});
    for (Value phi : function_.blocks[join].phis) {
      function_.inheritSourceId(phi);
      const Value selected = builder_.createSelect(condition, function_.getOperand(phi, predIndices[0]),
                                                   function_.getOperand(phi, predIndices[1]));
      function_.getOperands(phi)[predIndices[0]] = selected;
    }
    function_.cfg[block].succs = {join};
    preds[predIndices[0]] = block;
    std::vector<bool> removeMask(preds.size());
    removeMask[predIndices[1]] = true;
    removePredecessors(function_, join, removeMask);
    if (preds.size() == 1)
      for (Value phi : std::exchange(function_.blocks[join].phis, {}))
        replacements_.addReplacement(phi, function_.getOperand(phi, 0));
    return true;
  }

  Builder& builder_;
  ir::Function& function_;
  ReplacementMap replacements_;
};

}  // namespace

bool runIfConversion(Builder& builder) { return IfConverter(builder).runPass(); }

}  // namespace riptide::optimize
