// Instruction combining: fuses an operation with the definitions of its operands where the target has a single
// instruction for the pattern.
//
// The inner operation must be in the same block and on the same ALU, and usually must have one use. The outer
// operation is rewritten in place, in most cases to an Op::TargetInst, so its uses need no update.
#pragma once

#include "analysis/cfg_info.h"
#include "analysis/use_counts.h"
#include "ir/builder.h"
#include "llvm/ADT/ArrayRef.h"

namespace riptide::gcn {

class Combiner {
 public:
  Combiner(ir::Builder& builder, const CfgInfo& cfgInfo, UseCounts& uses);

  void runPass();

 private:
  using Value = ir::Value;
  using Op = ir::Op;
  using Type = ir::Type;
  using TargetInstInfo = ir::TargetInstInfo;

  /// The levels of operands whose use counts are updated when a value becomes dead. More levels expose more
  /// single-use operands, but cost compile time for each rewrite.
  static constexpr unsigned kMaxReleaseDepth = 3;

  // ---- combine.cpp
  Value getOperand(Value value, unsigned index) const { return function_.getOperand(value, index); }
  Value getOperand(unsigned index) const { return getOperand(current_, index); }
  uint64_t getImmediate(Value value) const { return function_[value].imm; }
  bool isLocalOp(Value inner, Op op) const {
    return function_.hasOpcode(inner, op) && function_[inner].block == function_[current_].block &&
           function_[inner].isOnVectorUnit() == function_[current_].isOnVectorUnit();
  }
  bool canFold(Value inner, Op op) const { return isLocalOp(inner, op) && useCounts_[inner] == 1; }
  /// Returns true if `inner` is in the current block, with no side effect between `inner` and `current_`.
  bool followsLastEffect(Value inner) const { return valueInfo_[inner].position > lastEffectPosition_; }
  /// Calls `match(x, y)` on the operands of `value`, and on the swapped operands if the operation is commutative.
  template <typename Match>
  bool matchCommutative(Value value, Match match) {
    return match(getOperand(value, 0), getOperand(value, 1)) ||
           (hasTrait(function_[value].op, ir::trait::Commutative) &&
            match(getOperand(value, 1), getOperand(value, 0)));
  }
  void releaseUse(Value value, unsigned depth = kMaxReleaseDepth);
  bool rewriteTo(Op op, llvm::ArrayRef<Value> operands, uint64_t immediate = 0);
  bool rewriteTo(TargetInstInfo targetOp, llvm::ArrayRef<Value> operands);
  bool fuseThreeOperands();
  void orientBranch(BlockId block);
  bool combine32BitOp();
  void visitInst();

  // ---- integers.cpp
  bool combineFieldExtract();
  bool combineSignExtendingLoad();
  bool narrowMultiply();
  bool combineMultiplyHigh();
  bool combineFieldInsert();
  bool foldInvertedOperand();
  bool combineBytePermute();
  bool combineIntegerClamp();
  bool combineAddWithCarry();
  bool combineAdd();
  bool combine64BitOp();

  // ---- floats.cpp
  bool canContract(Value add) const;
  void countContractibleUses(const ir::Block& block);
  bool contractMultiplyAdd();
  bool contractPackedMultiplyAdd();
  bool foldClampModifier();
  bool combineFloatClamp();
  bool combineByteToFloat();
  bool combineMixedPrecision();

  // ---- moves.cpp
  bool combineD16HighLoad();
  void inferExecModes();
  bool removeDppOldOperand();
  bool foldDppMove();

  struct ValueInfo {
    uint32_t position = 0;
    uint16_t contractibleUseCount = 0;  // number of FAdd uses that could fuse this value as their product
    ir::ExecMode execMode = ir::ExecMode::Default;
  };

  ir::Builder& builder_;
  ir::Function& function_;
  const Target& target_;
  const CfgInfo& cfgInfo_;
  UseCounts& useCounts_;
  Value current_;
  IdVector<Value, ValueInfo> valueInfo_;
  uint32_t position_ = 0;
  uint32_t lastEffectPosition_ = 0;
  /// These two flags skip patterns that most functions cannot match.
  bool hasHalfExtension_ = false;
  bool hasConvergentInst_ = false;
};

}  // namespace riptide::gcn
