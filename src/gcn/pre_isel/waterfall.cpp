// Builds waterfall loops as ordinary control flow:
//
// do { first = readfirstlane(x); same = x == first; if (same) result = operation(first); } while (!same);
//
// The operation is inside the loop, so it executes once for each distinct value of x.
#include "gcn/pre_isel/passes.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "lower/arithmetic/integer_expander.h"
#include "optimize/cfg_utils.h"

namespace riptide::gcn {
namespace {

using namespace ir;
using Slots = llvm::SmallVector<unsigned, 2>;

/// Returns the indices of the operands that must be in SGPRs, but whose value in every lane is significant.
Slots getScalarOperandSlots(const Function& function, Value value) {
  const Inst& inst = function[value];
  if (inst.op == Op::Call) return {inst.operandCount - 1};
  if (isMemoryAccess(inst.op) && function.getMemoryOperand(value).space == AddressSpace::Buffer)
    return {slot::kBase, slot::kScalarOffset};
  if (inst.op == Op::SideEffectTargetInst &&
      isa::getOpInfo(TargetInstInfo::fromImmediate(inst.imm).op).format == isa::Format::Mubuf &&
      inst.operandCount != 0)
    return {slot::kBase, slot::kScalarOffset};
  return {};
}

/// Replaces the operands in `slots` with uniform values from `readOneLane`. Returns a Bool that is true in the
/// lanes whose operands equal those values.
Value makeOperandsUniform(Builder& builder, Value value, const Slots& slots,
                          llvm::function_ref<Value(Value)> readOneLane) {
  Function& function = builder.getFunction();
  Value matches = builder.getBool(true);
  for (unsigned slot : slots) {
    Values dwords;
    builder.appendDwords(function.getOperand(value, slot), dwords);
    for (Value& dword : dwords) {
      const Value laneValue = readOneLane(dword);
      matches = builder.createAnd(matches, builder.createICmp(kEq, dword, laneValue));
      dword = laneValue;
    }
    const Value uniform = builder.createConcat(dwords);
    function.getOperands(value)[slot] = uniform;
  }
  return matches;
}

Values cloneInst(Builder& builder, Value value) {
  const Function& function = builder.getFunction();
  const Inst inst = function[value];
  const Values operands(function.getOperands(value).begin(), function.getOperands(value).end());
  Values results;
  builder.appendDwords(builder.appendInst(inst.op, inst.type, operands, inst.imm, inst.flags), results);
  return results;
}

/// Builds the waterfall loop for a sample with derivatives, which need the coordinates of the whole quad. All lanes
/// sample with each descriptor, and each lane selects the result for its own descriptor.
Value buildSampleWaterfall(Builder& builder, Value value, const Slots& slots) {
  const auto createBallot = [&](Value lanes) {
    return builder.createInst(Op::Ballot, getTupleType(builder.getTarget().getLaneMaskDwordCount()), {lanes});
  };
  Values state(getDwordCount(builder.getType(value)), builder.createUndef(Type::B32));
  state.push_back(createBallot(builder.getBool(true)));
  state = builder.createLoop(state, [&](Values& carried) {
    const Value remainingLanes = carried.back();
    const Value lane = lower::IntegerExpander(builder).createCountZeros(
        {{remainingLanes}, builder.getTarget().waveSize}, false, false);
    const Value matches = makeOperandsUniform(builder, value, slots, [&](Value dword) {
      return builder.createInst(Op::ConvergentTargetInst, Type::B32, {dword, lane},
                                TargetInstInfo{isa::Op::v_readlane_b32}.toImmediate(), flag::kAlwaysUniform);
    });
    for (auto [selected, result] : llvm::zip(carried, cloneInst(builder, value)))
      selected = builder.createSelect(matches, result, selected);
    carried.back() = builder.createAnd(remainingLanes, builder.createNot(createBallot(matches)));
    return builder.createICmp(kNe, carried.back(), 0);
  });
  state.pop_back();
  return builder.createConcat(state);
}

Value buildWaterfall(Builder& builder, Value value, const Slots& slots) {
  const Function& function = builder.getFunction();
  if (function.hasOpcode(value, Op::Load) && function.getMemoryOperand(value).formatted.needsWqm)
    return buildSampleWaterfall(builder, value, slots);
  Values results(getDwordCount(function[value].type), builder.createUndef(Type::B32));
  builder.createLoop({}, [&](Values&) {
    const Value matches = makeOperandsUniform(builder, value, slots, [&](Value dword) {
      return builder.createInst(Op::ReadFirstLane, Type::B32, {dword});
    });
    results = builder.createIfThen(matches, results, [&](Values& state) { state = cloneInst(builder, value); });
    return builder.createNot(matches);
  });
  return results.empty() ? Value{} : builder.createConcat(results);
}

}  // namespace

bool addWaterfallLoops(Builder& builder, const CfgInfo& cfgInfo, const UniformityInfo& uniformity) {
  Function& function = builder.getFunction();
  // The analyses are invalid for new blocks, so collect all candidates before changing the CFG.
  llvm::DenseMap<uint32_t, Slots> divergentSlots;
  llvm::SmallVector<BlockId, 4> blocks;
  for (BlockId block = 0; block < function.cfg.size(); ++block) {
    for (Value value : function.blocks[block].insts) {
      if (!isLoadOrSideEffect(function[value].op)) continue;
      Slots slots = getScalarOperandSlots(function, value);
      llvm::erase_if(slots, [&](unsigned slot) {
        return !uniformity.isDivergentAt(function[function.getOperand(value, slot)], block, cfgInfo);
      });
      if (slots.empty()) continue;
      divergentSlots[value.index] = slots;
      if (blocks.empty() || blocks.back() != block) blocks.push_back(block);
    }
  }

  ReplacementMap replacements;
  optimize::BlockSplitter splitter(function);
  for (BlockId block : blocks) {
    // `tail` holds the terminator while the loops are appended to `block`.
    const BlockId tail = splitter.moveSuccessors(block);
    for (Value value : builder.rewriteBlock(block)) {
      const Slots slots = divergentSlots.lookup(value.index);
      if (slots.empty()) {
        builder.insertInst(value);
        continue;
      }
      replacements.addReplacement(value, buildWaterfall(builder, value, slots));
    }
    builder.createJump(tail);
  }
  splitter.updatePredecessors();
  replacements.applyToFunction(function);
  return !blocks.empty();
}

}  // namespace riptide::gcn
