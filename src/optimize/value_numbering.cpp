// Looks up expressions in the value table, and inserts the instructions that are not redundant.
#include "optimize/value_numbering.h"

namespace riptide::optimize {

using namespace ir;

ValueNumbering::ValueNumbering(Builder& builder, const CfgInfo& cfgInfo, InvariantHoister& hoister,
                               ReplacementMap& replacements)
    : builder_(builder),
      function_(builder.getFunction()),
      cfgInfo_(cfgInfo),
      hoister_(hoister),
      replacements_(replacements) {
  table_.reserve(function_.getValueCount());
}

void ValueNumbering::numberValue(Value value, BlockId block) {
  const Inst& inst = function_[value];
  if (hasTrait(inst.op, trait::Pure)) {
    block = hoister_.findHoistBlock(value, block);
    const std::span<const Value> operands = function_.getOperands(value);
    uint64_t hash = ValueTable::combineHash(unsigned(inst.op) << 8 | unsigned(inst.type), inst.imm);
    for (Value operand : operands) hash = ValueTable::combineHash(hash, operand.index);
    Value& leader = table_.findOrInsert(hash, [&](Value other) {
      return function_[other].op == inst.op && function_[other].type == inst.type &&
             function_[other].imm == inst.imm && std::ranges::equal(function_.getOperands(other), operands);
    });
    if (leader && cfgInfo_.dominates(function_[leader].block, block)) {
      function_[leader].flags &= inst.flags | ~flag::kOptimizationFlags;
      replacements_.addReplacement(value, leader);
      return;
    }
    leader = value;
  }
  if (cfgInfo_.getLoop(block) != kNoBlock)
    for (Value operand : function_.getOperands(value)) hoister_.recordUse(operand, block);
  builder_.setBlock(block);
  builder_.insertInst(value);
}

void ValueNumbering::replaceWithBinaryOp(Value value, Op op, Value x, Value y, BlockId block) {
  function_.setOperands(value, std::array{x, y});
  function_[value].op = op;
  function_[value].flags &= ~flag::kOptimizationFlags;
  numberValue(value, block);
}

}  // namespace riptide::optimize
