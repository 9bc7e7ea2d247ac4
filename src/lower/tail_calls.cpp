// Lowers tail calls to jumps that reuse the caller's frame.
//
// A jump transfers the whole wave, so every lane that entered the function must make the same call. If that cannot
// be proved, an optional tail call remains a call, and a `musttail` call tests the condition at run time and falls
// back to a call. Each fallback has fewer active lanes than its caller, so the recursion depth is below the wave
// size.
#include "ir/call_abi.h"
#include "lower/calling_convention/dynamic_stack.h"
#include "lower/passes.h"
#include "optimize/cfg_utils.h"

namespace riptide::lower {
namespace {

using namespace ir;

Value createBallot(Builder& builder, Value condition) {
  return builder.createInst(Op::Ballot, getTupleType(builder.getTarget().getLaneMaskDwordCount()), {condition});
}

/// Copies the outgoing stack arguments from above the frame to the start of the frame, where the callee reads them.
void moveStackArguments(Builder& builder, uint32_t byteCount) {
  if (byteCount == 0) return;
  const Value destination = builder.getPreloadedValue(PreloadedValue::IncomingArguments);
  const Value source = createCalleeFrameAddress(builder);
  for (uint32_t offset = 0; offset < byteCount; offset += 4) {
    const MemoryOperand access{
        .offset = int32_t(offset), .byteCount = 4, .align = 4, .space = AddressSpace::Private};
    builder.createStore(destination, builder.createLoad(source, access), access);
  }
}

void createTailJump(Builder& builder, Value call, Value target) {
  Function& function = builder.getFunction();
  const CallSite& site = function.calls[function[call].imm];
  moveStackArguments(builder, site.stackArgumentBytes);
  CallSite jump{.callee = site.callee, .operands = site.operands, .returnKind = ReturnKind::TailCall};
  jump.operands.push_back(abi::kTailCallTarget);
  function.calls.push_back(std::move(jump));
  Values operands(function.getOperands(call).begin(), function.getOperands(call).end());
  operands.back() = target;
  builder.appendInst(Op::Return, Type::Void, operands, function.calls.size() - 1);
}

/// Creates a tail jump that is taken if all of `entryLanes` call the same target. Returns the result of the
/// fallback call.
Value createGuardedJump(Builder& builder, Value call, Value entryLanes) {
  Function& function = builder.getFunction();
  const Values operands(function.getOperands(call).begin(), function.getOperands(call).end());
  const Value callee = operands.back();
  Value target = callee;
  if (!function.hasOpcode(callee, Op::Symbol)) {
    const Value low = builder.createInst(Op::ReadFirstLane, Type::B32, {builder.extractLow(callee)});
    target =
        builder.createConcat(low, builder.createInst(Op::ReadFirstLane, Type::B32, {builder.extractHigh(callee)}));
  }
  const Value callingLanes = createBallot(builder, builder.createICmp(kEq, callee, target));
  const BlockId jumpBlock = function.addBlock(), callBlock = function.addBlock(), join = function.addBlock();
  builder.createBranch(builder.createICmp(kEq, callingLanes, entryLanes), jumpBlock, callBlock);
  builder.setBlock(jumpBlock);
  createTailJump(builder, call, target);
  builder.createJump(join);
  builder.setBlock(callBlock);
  Values results;
  builder.appendDwords(builder.appendInst(Op::Call, builder.getType(call), operands, function[call].imm), results);
  builder.createJump(join);
  builder.setBlock(join);
  for (Value& result : results)
    result = builder.createPhi(Type::B32, std::array{builder.createUndef(Type::B32), result});
  return results.empty() ? Value{} : builder.createConcat(results);
}

struct TailCall {
  Value call;
  BlockId block;
  bool needsGuard;
};

}  // namespace

bool lowerTailCalls(Builder& builder, const CfgInfo& cfgInfo, const UniformityInfo& uniformity,
                    llvm::function_ref<bool(uint32_t callee)> mayJumpTo) {
  Function& function = builder.getFunction();
  if (llvm::all_of(function.calls, [](const CallSite& site) { return site.tailKind == TailKind::None; }))
    return false;

  std::vector<TailCall> tailCalls;
  unsigned remainingCallCount = 0;
  for (BlockId block = 0; block < function.cfg.size(); ++block) {
    for (Value value : function.blocks[block].insts) {
      if (!function.hasOpcode(value, Op::Call)) continue;
      CallSite& site = function.calls[function[value].imm];
      const bool isUniform =
          uniformity.hasAllLanes(block) &&
          !uniformity.isDivergentAt(function[function.getOperands(value).back()], block, cfgInfo);
      const bool becomesJump = site.tailKind == TailKind::Required ||
                               (site.tailKind == TailKind::Optional && isUniform && mayJumpTo(site.callee));
      if (becomesJump) tailCalls.push_back({value, block, !isUniform});
      if (!becomesJump || !isUniform) ++remainingCallCount;
      // Only a call with a fallback keeps its `tailKind`, which the stack size computation reads.
      if (!becomesJump || isUniform) site.tailKind = TailKind::None;
    }
  }
  function.attributes.makesCalls = remainingCallCount != 0;

  Value entryLanes;
  if (llvm::any_of(tailCalls, std::mem_fn(&TailCall::needsGuard))) {
    builder.setBlock(0);
    entryLanes = createBallot(builder, builder.getBool(true));
    std::vector<Value>& insts = function.blocks[0].insts;
    std::rotate(insts.begin(), insts.end() - 1, insts.end());
  }

  ReplacementMap replacements;
  optimize::BlockSplitter splitter(function);
  for (const auto [call, block, needsGuard] : tailCalls) {
    const BlockId tail = splitter.moveSuccessors(block);
    for (Value value : builder.rewriteBlock(block)) {
      if (value != call) {
        builder.insertInst(value);
      } else if (needsGuard) {
        replacements.addReplacement(call, createGuardedJump(builder, call, entryLanes));
      } else {
        createTailJump(builder, call, function.getOperands(call).back());
        replacements.addReplacement(call, builder.createUndef(builder.getType(call)));
      }
    }
    builder.createJump(tail);
  }
  splitter.updatePredecessors();
  replacements.applyToFunction(function);
  return !tailCalls.empty();
}

}  // namespace riptide::lower
