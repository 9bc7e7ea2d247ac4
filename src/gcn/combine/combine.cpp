// The combiner's traversal and opcode dispatch, and the table-driven three-operand fusions.
#include "gcn/combine/combiner.h"
#include "gcn/pre_isel/passes.h"
#include "isa/constants.h"
#include "isa/encoding/legality.h"
#include "lower/arithmetic/float_expander.h"

namespace riptide::gcn {
namespace {

using ir::Op;
using enum isa::Op;

/// The pattern `outer(inner(a, b), c)` and the instruction `fused(a, b, c)` that replaces it.
struct FusionPattern {
  Op outer;
  Op inner;
  isa::Op fused;
};

// clang-format off
constexpr FusionPattern kFusionPatterns[] = {
    {Op::Add,  Op::MulU24, v_mad_u32_u24},
    {Op::Add,  Op::MulS24, v_mad_i32_i24},
    {Op::Add,  Op::Shl,    v_lshl_add_u32},
    {Op::Add,  Op::Add,    v_add3_u32},
    {Op::Add,  Op::Xor,    v_xad_u32},
    {Op::Shl,  Op::Add,    v_add_lshl_u32},
    {Op::Or,   Op::Shl,    v_lshl_or_b32},
    {Op::Or,   Op::And,    v_and_or_b32},
    {Op::Or,   Op::Or,     v_or3_b32},
    {Op::Xor,  Op::Xor,    v_xor3_b32},
    {Op::SMin, Op::SMin,   v_min3_i32},
    {Op::SMax, Op::SMax,   v_max3_i32},
    {Op::UMin, Op::UMin,   v_min3_u32},
    {Op::UMax, Op::UMax,   v_max3_u32},
    {Op::FMin, Op::FMin,   v_min3_f32},
    {Op::FMax, Op::FMax,   v_max3_f32},
    {Op::SMin, Op::SMax,   v_maxmin_i32},
    {Op::SMax, Op::SMin,   v_minmax_i32},
    {Op::UMin, Op::UMax,   v_maxmin_u32},
    {Op::UMax, Op::UMin,   v_minmax_u32},
    {Op::FMin, Op::FMax,   v_maxmin_f32},
    {Op::FMax, Op::FMin,   v_minmax_f32},
};
// clang-format on

}  // namespace

Combiner::Combiner(ir::Builder& builder, const CfgInfo& cfgInfo, UseCounts& uses)
    : builder_(builder),
      function_(builder.getFunction()),
      target_(builder.getTarget()),
      cfgInfo_(cfgInfo),
      useCounts_(uses),
      valueInfo_(function_.getValueCount()) {}

/// Decrements the use count of `value`, and of its operands up to `depth` levels if `value` becomes dead. Dead
/// instructions beyond that depth are selected, then removed by dead code elimination.
void Combiner::releaseUse(Value value, unsigned depth) {
  if (--useCounts_[value] != 0 || depth == 0 || function_.hasSideEffects(value) ||
      function_.hasOpcode(value, Op::Phi))
    return;
  for (Value operand : function_.getOperands(value)) releaseUse(operand, depth - 1);
}

bool Combiner::rewriteTo(Op op, llvm::ArrayRef<Value> operands, uint64_t immediate) {
  useCounts_.resize(function_.getValueCount());
  valueInfo_.resize(function_.getValueCount());
  for (Value operand : operands) ++useCounts_[operand];
  for (Value operand : function_.getOperands(current_)) releaseUse(operand);
  function_.setOperands(current_, operands);
  function_[current_].op = op;
  function_[current_].imm = immediate;
  return true;
}

bool Combiner::rewriteTo(TargetInstInfo targetOp, llvm::ArrayRef<Value> operands) {
  return isa::isAvailable(targetOp.op, target_) && rewriteTo(Op::TargetInst, operands, targetOp.toImmediate());
}

bool Combiner::fuseThreeOperands() {
  if (useCounts_[getOperand(0)] != 1 && useCounts_[getOperand(1)] != 1) return false;
  const auto matchesOp = [&](Value value, Op op) {
    return function_.hasOpcode(value, op) || (op == Op::Add && builder_.isSum(value));
  };
  // Each operand beyond the constant bus limit would need an extra v_mov_b32.
  const auto fitsConstantBus = [&](std::initializer_list<Value> operands) {
    return llvm::count_if(operands, [&](Value operand) {
             return !function_[operand].isOnVectorUnit() &&
                    !(function_.isConst(operand) &&
                      isa::findInlineConstant(getImmediate(operand), isa::OperandType::B32, target_));
           }) <= isa::getConstantBusLimit(v_add3_u32, target_);
  };
  return std::ranges::any_of(kFusionPatterns, [&](const FusionPattern& fusion) {
    return matchesOp(current_, fusion.outer) && matchCommutative(current_, [&](Value x, Value y) {
             // A SALU shift by a constant can be folded into the VALU instruction at no extra cost.
             const bool isScalarShift = function_.hasOpcode(x, Op::Shl) && useCounts_[x] == 1 &&
                                        function_[x].block == function_[current_].block &&
                                        function_.isConst(getOperand(x, 1));
             return matchesOp(x, fusion.inner) && (isScalarShift || canFold(x, function_[x].op)) &&
                    function_[x].type == Type::B32 && fitsConstantBus({getOperand(x, 0), getOperand(x, 1), y}) &&
                    rewriteTo({fusion.fused}, {getOperand(x, 0), getOperand(x, 1), y});
           });
  });
}

/// Inverts the condition of a divergent branch if that makes the true successor run first, which needs the fewest
/// exec-mask instructions.
void Combiner::orientBranch(BlockId block) {
  const Value condition = function_.blocks[block].condition;
  auto& succs = function_.cfg[block].succs;
  if (!condition || !function_[condition].isDivergent() || useCounts_[condition] != 1 ||
      (!function_.hasOpcode(condition, Op::ICmp) && !function_.hasOpcode(condition, Op::FCmp)))
    return;
  const auto getOrderKey = [&](BlockId succ) {
    return std::pair(function_.blocks[succ].insts.empty() && function_.cfg[succ].succs.size() == 1, succ);
  };
  const BlockId loop = cfgInfo_.getLoop(block);
  if (getOrderKey(succs[0]) < getOrderKey(succs[1]) || !cfgInfo_.loopContains(loop, std::ranges::max(succs)))
    return;
  constexpr uint8_t kOrderedOutcomes = ir::outcome::kEqual | ir::outcome::kGreater | ir::outcome::kLess;
  function_[condition].imm ^=
      kOrderedOutcomes | (function_.hasOpcode(condition, Op::FCmp) ? ir::outcome::kUnordered : 0);
  std::swap(succs[0], succs[1]);
}

/// Applies the first matching combine to the current 32-bit VALU operation. Returns false if none matches.
bool Combiner::combine32BitOp() {
  switch (function_[current_].op) {
    case Op::Add: return combineAddWithCarry() || foldDppMove() || fuseThreeOperands() || combineAdd();
    case Op::Sub: return combineAddWithCarry();
    case Op::Mul: return narrowMultiply();
    case Op::Extract: return combineMultiplyHigh();
    case Op::And: return foldDppMove() || foldInvertedOperand();
    case Op::Or:
      return combineFieldInsert() || combineBytePermute() || foldDppMove() || fuseThreeOperands() ||
             foldInvertedOperand();
    case Op::Xor: return combineFieldInsert() || foldDppMove() || fuseThreeOperands();
    case Op::Shl: return fuseThreeOperands();
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax: return combineIntegerClamp() || foldDppMove() || fuseThreeOperands();
    case Op::FMin:
    case Op::FMax: return combineFloatClamp() || foldDppMove() || fuseThreeOperands();
    case Op::FAdd:
    case Op::FMul: return foldDppMove() || combineMixedPrecision();
    case Op::Fma:
    case Op::FMad: return combineMixedPrecision();
    case Op::ConvergentTargetInst: return removeDppOldOperand();
    case Op::UToF32: return combineByteToFloat();
    case Op::Permute: return combineD16HighLoad();
    default: return false;
  }
}

void Combiner::visitInst() {
  const ir::Inst inst = function_[current_];
  if (inst.type == Type::B32 && (inst.op == Op::And || inst.op == Op::LShr) && combineFieldExtract()) return;
  if (inst.op == Op::FieldS) combineSignExtendingLoad();
  hasHalfExtension_ |= inst.op == Op::F16ToF32;
  hasConvergentInst_ |= inst.op == Op::ConvergentTargetInst;
  if (!inst.isOnVectorUnit() || inst.type == Type::Bool) return;
  if (inst.op == Op::FAdd && contractMultiplyAdd()) {
    combineMixedPrecision();
    return;
  }
  if (inst.op == Op::TargetInst) {
    if (inst.imm == lower::kSaturate.toImmediate())
      foldClampModifier();
    else
      contractPackedMultiplyAdd();
    return;
  }
  if (inst.type == Type::B64) combine64BitOp();
  if (inst.type == Type::B32) combine32BitOp();
}

void Combiner::runPass() {
  if (function_.attributes.changesExecMode) inferExecModes();
  for (BlockId id = 0; id < function_.cfg.size(); ++id) {
    const ir::Block& block = function_.blocks[id];
    countContractibleUses(block);
    orientBranch(id);
    lastEffectPosition_ = position_;
    for (Value value : block.insts) {
      current_ = value;
      valueInfo_[value].position = ++position_;
      if (function_.hasSideEffects(value))
        lastEffectPosition_ = position_;
      else if (useCounts_[value] != 0)
        visitInst();
    }
  }
}

void combineInstructions(ir::Builder& builder, const CfgInfo& cfgInfo, UseCounts& uses) {
  Combiner(builder, cfgInfo, uses).runPass();
}

}  // namespace riptide::gcn
