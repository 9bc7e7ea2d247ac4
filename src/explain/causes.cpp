#include "explain/causes.h"

#include <deque>

#include "llvm/ADT/STLExtras.h"

namespace riptide::explain {
namespace {

using namespace ir;

/// Returns why `value` is a source of divergence, or null if its divergence is only propagated.
const char* getDivergenceSourceReason(const Function& function, Value value) {
  const Inst& inst = function[value];
  switch (inst.op) {
    case Op::TemporalCopy: return nullptr;
    case Op::Input: return "is the work-item ID, which is divergent";
    case Op::Argument: return "is divergent: an argument passed in a VGPR";
    case Op::Call: return "is divergent: a call result returned in VGPRs";
    case Op::Atomic: return "is divergent: an atomic operation returns a separate result per lane";
    case Op::InlineAsm:
    case Op::Result:
      if (inst.flags & flag::kAlwaysDivergent) return "is divergent: a result defined in a VGPR";
      break;
    case Op::Load:
      if (function.getMemoryOperand(value).space == AddressSpace::Private)
        return "is divergent: a load from private memory, which is per lane";
      if (function.getMemoryOperand(value).space == AddressSpace::Flat)
        return "is divergent: a load through a flat pointer, which may address private memory";
      break;
    default: break;
  }
  const bool isDivergenceSource = hasTrait(inst.op, trait::Divergent) || (inst.flags & flag::kAlwaysDivergent);
  return isDivergenceSource ? "is divergent: the operation is a source of divergence" : nullptr;
}

/// Returns why the uniform `value` needs the vector unit, or null if that is only because of its operands.
const char* getVectorSourceReason(const Function& function, Value value) {
  if (function.hasOpcode(value, Op::Load) && !function.getMemoryOperand(value).allowsScalarLoad) {
    const MemoryOperand& access = function.getMemoryOperand(value);
    if (access.space == AddressSpace::Local) return "is an LDS load, which always writes VGPRs";
    if (!access.isSimple()) return "is a volatile or atomic load, which must not use the scalar cache";
    return "is a vector load: a scalar load requires aligned dwords that no store may clobber";
  }
  const auto isVector = [&](Value operand) { return function[operand].isOnVectorUnit(); };
  if (llvm::any_of(function.getOperands(value), isVector)) return nullptr;
  return "is uniform, but requires a VALU instruction";
}

class CauseFinder {
 public:
  CauseFinder(const Function& function, const CfgInfo& cfgInfo, const UniformityInfo& uniformity)
      : function_(function),
        cfgInfo_(cfgInfo),
        uniformity_(uniformity),
        causes_(function.getValueCount()),
        users_(function.getValueCount()),
        controlDependents_(function.getValueCount()),
        divergentPhis_(function.cfg.size()),
        temporalCopies_(function.cfg.size()),
        visitedFor_(function.cfg.size()) {}

  IdVector<Value, Cause> computeCauses() {
    for (Value input : function_.preloadedValues)
      if (input) addDataDependences(input);
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      for (Value phi : function_.blocks[block].phis) addDataDependences(phi);
      for (Value value : function_.blocks[block].insts) addDataDependences(value);
      addJoinDependences(block);
      addLoopExitDependences(block);
    }
    propagateCauses();
    for (const Block& block : function_.blocks) {
      for (Value phi : block.phis)
        if (function_[phi].isDivergent())
          setCause(phi, {"is conservatively divergent: the uniformity analysis did not converge on its loop"});
      propagateCauses();
    }
    for (Cause& cause : causes_)
      if (cause.reason == nullptr) cause.reason = "is uniform, but is assigned to a VGPR";
    return std::move(causes_);
  }

 private:
  using Group = std::vector<Value>;

  void setCause(Value value, Cause cause) {
    if (causes_[value].reason != nullptr) return;
    causes_[value] = cause;
    worklist_.push_back(value);
  }

  void propagateCauses() {
    for (; !worklist_.empty(); worklist_.pop_front()) {
      const Value cause = worklist_.front();
      for (Value user : users_[cause])
        setCause(user, {function_[user].isDivergent() ? "is divergent because it depends on"
                                                      : "is uniform, but is in a VGPR because it depends on",
                        cause});
      for (Group* group : controlDependents_[cause])
        for (Value value : std::exchange(*group, {}))
          setCause(value, {function_.hasOpcode(value, Op::Phi) ? "is a phi at the join of a divergent branch on"
                                                               : "is live out of a loop with a divergent exit on",
                           cause});
    }
  }

  void addDataDependences(Value value) {
    const Inst& inst = function_[value];
    if (!inst.isDivergent() && !inst.isOnVectorUnit()) return;
    if (const char* reason = inst.isDivergent() ? getDivergenceSourceReason(function_, value)
                                                : getVectorSourceReason(function_, value))
      return setCause(value, {reason});
    for (Value operand : function_.getOperands(value))
      if (inst.isDivergent() ? function_[operand].isDivergent() : function_[operand].isOnVectorUnit())
        users_[operand].push_back(value);
    if (inst.op == Op::Phi && inst.isDivergent()) divergentPhis_[inst.block].push_back(value);
    if (inst.op == Op::TemporalCopy) temporalCopies_[uniformity_.getDivergentLoop(inst.block)].push_back(value);
  }

  /// Makes `group` control dependent on each divergent branch in the dominator chain from `topBlock` that has
  /// `block` under one successor.
  void addControlDependences(BlockId block, BlockId topBlock, Group& group) {
    for (; block > topBlock && visitedFor_[block] != &group; block = cfgInfo_.getIdom(block)) {
      visitedFor_[block] = &group;
      const BlockId dominator = cfgInfo_.getIdom(block);
      if (function_.cfg[block].preds.size() == 1 && uniformity_.hasDivergentBranch(dominator))
        controlDependents_[function_.blocks[dominator].condition].push_back(&group);
    }
  }

  void addJoinDependences(BlockId join) {
    const auto& preds = function_.cfg[join].preds;
    if (divergentPhis_[join].empty() ||
        llvm::none_of(preds, [&](BlockId pred) { return uniformity_.entersDivergentJoin(pred); }))
      return;
    for (BlockId pred : preds) addControlDependences(pred, cfgInfo_.getIdom(join), divergentPhis_[join]);
  }

  /// Handles `block` if it is a loop exit. There are no critical edges, so an exit block has a single predecessor.
  void addLoopExitDependences(BlockId block) {
    if (function_.cfg[block].preds.size() != 1) return;
    for (BlockId loop = cfgInfo_.getLoop(function_.cfg[block].preds[0]); !cfgInfo_.loopContains(loop, block);
         loop = cfgInfo_.getParentLoop(loop))
      addControlDependences(block, loop, temporalCopies_[loop]);
  }

  const Function& function_;
  const CfgInfo& cfgInfo_;
  const UniformityInfo& uniformity_;
  IdVector<Value, Cause> causes_;
  IdVector<Value, llvm::SmallVector<Value, 2>> users_;
  /// The groups that a branch on each value makes divergent.
  IdVector<Value, llvm::SmallVector<Group*, 0>> controlDependents_;
  std::vector<Group> divergentPhis_;      // indexed by block
  std::vector<Group> temporalCopies_;     // indexed by the header of the divergent loop
  std::vector<const Group*> visitedFor_;  // the last group for which each block was visited
  std::deque<Value> worklist_;
};

}  // namespace

IdVector<Value, Cause> findCauses(const Function& function, const CfgInfo& cfgInfo,
                                  const UniformityInfo& uniformity) {
  return CauseFinder(function, cfgInfo, uniformity).computeCauses();
}

bool exitsLoop(const Cfg& cfg, const CfgInfo& cfgInfo, BlockId block) {
  return llvm::any_of(cfg[block].succs,
                      [&](BlockId succ) { return !cfgInfo.loopContains(cfgInfo.getLoop(block), succ); });
}

}  // namespace riptide::explain
