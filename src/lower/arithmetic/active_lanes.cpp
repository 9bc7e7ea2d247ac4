#include "lower/arithmetic/active_lanes.h"

#include "lower/arithmetic/integer_expander.h"

namespace riptide::lower {

using namespace ir;

Value createActiveLaneMask(Builder& builder) {
  return builder.createInst(Op::Ballot, getTupleType(builder.getTarget().getLaneMaskDwordCount()),
                            {builder.getBool(true)});
}

Values createActiveLaneLoop(Builder& builder, Value x, Values state,
                            llvm::function_ref<void(Values&, Value, Value)> body) {
  Values dwords;
  builder.appendDwords(x, dwords);
  state.push_back(createActiveLaneMask(builder));
  state = builder.createLoop(state, [&](Values& loopState) {
    const Value remainingLanes = loopState.pop_back_val();
    const Value lane =
        IntegerExpander(builder).createCountZeros({{remainingLanes}, builder.getTarget().waveSize}, false, false);
    Values laneValue;
    for (Value dword : dwords)
      laneValue.push_back(builder.createInst(Op::ConvergentTargetInst, Type::B32, {dword, lane},
                                             TargetInstInfo{isa::Op::v_readlane_b32}.toImmediate(),
                                             flag::kAlwaysUniform));
    body(loopState, builder.createConcat(laneValue), lane);
    loopState.push_back(builder.createAnd(remainingLanes, builder.createAdd(remainingLanes, ~uint64_t{0})));
    return builder.createICmp(kNe, loopState.back(), 0);
  });
  state.pop_back();
  return state;
}

}  // namespace riptide::lower
