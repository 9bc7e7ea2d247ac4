// The GVN pass: value numbering, loop-invariant code motion, strength reduction and reassociation in one traversal.
//
// An instruction whose operands were replaced is folded again, so each transformation sees the results of the
// others.
#include "ir/fold.h"
#include "optimize/passes.h"
#include "optimize/reassociation.h"
#include "optimize/strength_reduction.h"
#include "optimize/value_numbering.h"

namespace riptide::optimize {
namespace {

using namespace ir;

class GvnPass {
 public:
  GvnPass(Builder& builder, const CfgInfo& cfgInfo)
      : builder_(builder),
        function_(builder.getFunction()),
        hoister_(function_, cfgInfo, builder.getTarget()),
        numbering_(builder, cfgInfo, hoister_, replacements_),
        strengthReducer_(builder, cfgInfo, numbering_),
        reassociator_(builder, cfgInfo, numbering_) {}

  void runPass() {
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      std::erase_if(function_.blocks[block].phis,
                    [&](Value phi) { return replacements_.replaceIfTrivial(function_, phi); });
      for (Value value : builder_.rewriteBlock(block)) visitInst(value, block);
      hoister_.recordUse(replacements_(function_.blocks[block].condition), block);
    }
    replacements_.applyToPhisAndBranches(function_);
  }

 private:
  void visitInst(Value value, BlockId block) {
    const bool hasNewOperands = replacements_.applyToOperands(function_, value);
    if (strengthReducer_.reduceInst(value, block) || reassociator_.reassociateInst(value, block)) return;
    if (hasNewOperands && hasTrait(function_[value].op, trait::Pure))
      refoldInst(value, block);
    else
      numbering_.numberValue(value, block);
  }

  /// Folding appends instructions to `block`. They are removed, and numbered like the original ones.
  void refoldInst(Value value, BlockId block) {
    std::vector<Value>& insts = function_.blocks[block].insts;
    const auto originalCount = std::ptrdiff_t(insts.size());
    const Inst inst = function_[value];
    const Values operands(function_.getOperands(value).begin(), function_.getOperands(value).end());
    builder_.setBlock(block);
    const Value folded = foldInst(builder_, inst.op, inst.type, operands, inst.imm, inst.flags);
    newInsts_.assign(insts.begin() + originalCount, insts.end());
    insts.resize(originalCount);
    if (folded)
      replacements_.addReplacement(value, folded);
    else
      newInsts_.push_back(value);
    for (Value added : newInsts_) {
      replacements_.applyToOperands(function_, added);
      numbering_.numberValue(added, block);
    }
  }

  Builder& builder_;
  Function& function_;
  ReplacementMap replacements_;
  InvariantHoister hoister_;
  ValueNumbering numbering_;
  StrengthReducer strengthReducer_;
  Reassociator reassociator_;
  std::vector<Value> newInsts_;  // reused by each call of refoldInst
};

}  // namespace

void runGvn(Builder& builder, const CfgInfo& cfgInfo) { GvnPass(builder, cfgInfo).runPass(); }

}  // namespace riptide::optimize
