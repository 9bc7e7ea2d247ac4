#include "lower/calling_convention/dynamic_stack.h"

#include "ir/call_abi.h"
#include "lower/arithmetic/active_lanes.h"
#include "optimize/cfg_utils.h"

namespace riptide::lower {
namespace {

using namespace ir;

constexpr MemoryOperand kSlotAccess{.byteCount = 4, .align = 4, .space = AddressSpace::Private};

Value readStackPointer(Builder& builder) {
  return builder.appendInst(Op::ReadRegister, Type::B32, {}, abi::kStackPointer.getNumber());
}

Value createWaveMaximum(Builder& builder, Value x) {
  if (builder.getFunction().isConst(x)) return x;
  return createActiveLaneLoop(builder, x, {builder.getInt32(0)}, [&](Values& maximum, Value laneValue, Value) {
    maximum[0] = builder.createBinaryOp(Op::UMax, maximum[0], laneValue);
  })[0];
}

class DynamicStackLowering {
 public:
  explicit DynamicStackLowering(Builder& builder)
      : builder_(builder),
        function_(builder.getFunction()),
        frameEnd_(builder.getPreloadedValue(PreloadedValue::OutgoingArguments)) {}

  void runPass() {
    optimize::BlockSplitter splitter(function_);
    const auto setsTop = [&](Value value) { return function_.hasOpcode(value, Op::SetStackTop); };
    for (BlockId block = 0, blockCount = function_.cfg.size(); block < blockCount; ++block) {
      const bool mayAddBlocks = llvm::any_of(function_.blocks[block].insts, setsTop);
      const BlockId tail =
          mayAddBlocks && !function_.cfg[block].succs.empty() ? splitter.moveSuccessors(block) : kNoBlock;
      const auto insts = builder_.rewriteBlock(block);
      if (block == 0 && function_.attributes.hasDynamicStack) initializeStack();
      for (Value value : insts) lowerInst(value);
      if (tail != kNoBlock) builder_.createJump(tail);
    }
    splitter.updatePredecessors();
    replacements_.applyToFunction(function_);
  }

 private:
  void initializeStack() {
    entryLanes_ = createActiveLaneMask(builder_);
    function_.frame.push_back({kSlotAccess.byteCount, kSlotAccess.align});
    laneBytesSlot_ = builder_.createInst(Op::FrameAddress, Type::B32, {}, function_.frame.size() - 1);
    builder_.createStore(laneBytesSlot_, builder_.getInt32(0), kSlotAccess);
  }

  void lowerInst(Value value) {
    if (function_.hasOpcode(value, Op::SetStackTop))
      return setStackTop(replacements_(function_.getOperand(value, 0)));
    if (!function_.hasOpcode(value, Op::GetStackTop)) return builder_.insertInst(value);
    replacements_.addReplacement(
        value, laneBytesSlot_ ? builder_.createAdd(frameEnd_, builder_.createLoad(laneBytesSlot_, kSlotAccess))
                              : frameEnd_);
  }

  void setStackTop(Value address) {
    const Value laneBytes = builder_.createSub(address, frameEnd_);
    builder_.createStore(laneBytesSlot_, laneBytes, kSlotAccess);
    const Value activeBytes = createWaveMaximum(builder_, laneBytes);
    const Value activeLanes = createActiveLaneMask(builder_);
    const Value previousBytes = readStackPointer(builder_);
    const Value inactiveBytes = builder_.createSelect(builder_.createICmp(kEq, activeLanes, entryLanes_),
                                                      builder_.getInt32(0), previousBytes);
    const Value waveBytes = builder_.createBinaryOp(Op::UMax, activeBytes, inactiveBytes);
    builder_.appendInst(Op::WriteRegister, Type::Void, {&waveBytes, 1}, abi::kStackPointer.getNumber());
  }

  Builder& builder_;
  Function& function_;
  Value frameEnd_;
  Value entryLanes_;
  Value laneBytesSlot_;  // the address of the per-lane count of allocated bytes; null without a dynamic stack
  ReplacementMap replacements_;
};

}  // namespace

bool lowerDynamicStack(Builder& builder) {
  Attributes& attributes = builder.getFunction().attributes;
  if (!attributes.accessesStackTop) return false;
  DynamicStackLowering(builder).runPass();
  attributes.accessesStackTop = false;
  return true;
}

Value createCalleeFrameAddress(Builder& builder) {
  const Value frameEnd = builder.getPreloadedValue(PreloadedValue::OutgoingArguments);
  if (!builder.getFunction().attributes.hasDynamicStack) return frameEnd;
  return builder.createAdd(frameEnd, readStackPointer(builder));
}

}  // namespace riptide::lower
