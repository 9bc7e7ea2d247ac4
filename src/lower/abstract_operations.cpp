// Replaces the abstract pointer, memory and arithmetic operations with those that the back ends select.
//
// One traversal in reverse postorder visits each value after its operands. It keeps an instruction that needs no
// change, and folds the users of a changed value again, because an expansion can expose constants and known bits.
// An expansion may create blocks, in which case the rest of its block continues in the last of them.
#include "ir/fold.h"
#include "lower/arithmetic/float_expander.h"
#include "lower/arithmetic/integer_division.h"
#include "lower/memory/expansions.h"
#include "lower/passes.h"
#include "optimize/cfg_utils.h"

namespace riptide::lower {
namespace {

using namespace ir;

class OperationLowering {
 public:
  explicit OperationLowering(Builder& builder)
      : builder_(builder), function_(builder.getFunction()), changedValues_(function_.getValueCount()) {}

  void runPass() {
    optimize::BlockSplitter splitter(function_);
    const BlockId blockCount = function_.cfg.size();
    for (BlockId block : optimize::computeReversePostorder(function_.cfg)) {
      Value condition = std::exchange(function_.blocks[block].condition, {});
      const unsigned successorCount = function_.cfg[block].succs.size();
      for (Value value : builder_.rewriteBlock(block)) lowerInst(value);
      if (builder_.getBlock() != block) splitter.moveLeadingSuccessors(block, builder_.getBlock(), successorCount);
      updateOperand(condition);
      function_.blocks[builder_.getBlock()].condition = condition;
    }
    splitter.updatePredecessors();
    for (BlockId block = 0; block < blockCount; ++block)
      for (Value phi : function_.blocks[block].phis) updateOperands(phi);
  }

 private:
  /// Returns whether `operand` has been replaced or changed in place.
  bool updateOperand(Value& operand) const {
    const Value changed = changedValues_[operand];
    if (changed) operand = changed;
    return bool(changed);
  }

  bool updateOperands(Value user) {
    bool hasChangedOperand = false;
    for (Value& operand : function_.getOperands(user)) hasChangedOperand |= updateOperand(operand);
    return hasChangedOperand;
  }

  void lowerInst(Value value) {
    const bool hasChangedOperand = updateOperands(value);
    const Op op = function_[value].op;
    if (isAbstractOperation(op) || op == Op::FDiv)
      changedValues_[value] = expandOperation(value);
    else if (isMemoryAccess(op))
      lowerAccess(value);
    else if (hasChangedOperand && !isLoadOrSideEffect(op))
      changedValues_[value] = refoldInst(value);
    else
      builder_.insertInst(value);
  }

  void lowerAccess(Value value) {
    MemoryOperand& access = function_.getMemoryOperand(value);
    prepareAccess(builder_, function_.getOperand(value, slot::kBase), access);
    if (needsSplitting(builder_, value))
      changedValues_[value] = splitAccess(builder_, value);
    else
      builder_.insertInst(value);
  }

  /// Returns the replacement of `value`, `value` if it is kept and has more known bits, and otherwise null.
  Value refoldInst(Value value) {
    const Inst original = function_[value];
    const Values operands(function_.getOperands(value).begin(), function_.getOperands(value).end());
    if (const Value folded = foldInst(builder_, original.op, original.type, operands, original.imm, original.flags))
      return folded;
    builder_.inferKnownBits(value);
    builder_.addKnownBits(value, original);
    const Inst& inst = function_[value];
    if (inst.possibleOnes == 0 && hasTrait(inst.op, trait::Pure)) return builder_.getZero(inst.type);
    builder_.insertInst(value);
    return inst.possibleOnes != original.possibleOnes || inst.signBitCount != original.signBitCount ? value
                                                                                                    : Value{};
  }

  Value lowerPointerAdd(Value value) {
    Inst& inst = function_[value];
    inst.op = Op::Add;
    inst.imm = 0;
    inst.flags &= ~flag::kInBounds;
    const Value folded = refoldInst(value);
    return folded ? folded : value;
  }

  /// Folding a division may create a narrower one, among other instructions. These are then lowered in turn.
  Value lowerIntegerDivision(Value value) {
    const Inst inst = function_[value];
    const std::array operands{function_.getOperand(value, 0), function_.getOperand(value, 1)};
    const BlockId block = builder_.getBlock();
    const size_t instCount = function_.blocks[block].insts.size();
    Value folded = foldInst(builder_, inst.op, inst.type, operands, inst.imm, inst.flags);
    if (!folded) return expandIntegerDivision(builder_, value);
    std::vector<Value>& insts = function_.blocks[block].insts;
    const Values newInsts(llvm::drop_begin(insts, instCount));
    insts.resize(instCount);
    changedValues_.resize(function_.getValueCount());
    for (Value newInst : newInsts) lowerInst(newInst);
    updateOperand(folded);
    return folded;
  }

  /// Returns the replacement of `value`, or null if it has no result.
  Value expandOperation(Value value) {
    const Inst inst = function_[value];
    const Value x = function_.getOperand(value, 0);
    const auto getSecondOperand = [&] { return function_.getOperand(value, 1); };
    switch (inst.op) {
      case Op::PointerAdd: return lowerPointerAdd(value);
      case Op::ObjectPointer: return x;
      case Op::AddressSpaceCast: return expandAddressSpaceCast(builder_, value);
      case Op::AtomicRmw: return expandAtomicRmw(builder_, value);
      case Op::MemoryCopy:
      case Op::MemoryMove:
      case Op::MemorySet: expandMemoryTransfer(builder_, value); return {};
      case Op::FRem: return FloatExpander(builder_, inst.type).createRem(x, getSecondOperand());
      case Op::FDiv:
        return FloatExpander(builder_, inst.type)
            .createDiv(x, getSecondOperand(),
                       {.allowsApproximation = (inst.flags & flag::kApproximateFunctions) != 0,
                        .allowsReciprocal = (inst.flags & flag::kAllowReciprocal) != 0,
                        .maxUlpError = float(inst.imm) / 2});
      default: return lowerIntegerDivision(value);
    }
  }

  Builder& builder_;
  Function& function_;
  /// For each original value: its replacement, itself if its users may now fold, and otherwise null.
  IdVector<Value, Value> changedValues_;
};

}  // namespace

void lowerAbstractOperations(Builder& builder) { OperationLowering(builder).runPass(); }

}  // namespace riptide::lower
