// Selects comparisons, selects and Bool logic. Every Bool has a lane mask. A uniform Bool is rematerialised in SCC
// immediately before each instruction that reads SCC, so SCC has short live ranges and needs no allocation.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

class ConditionSelector {
 public:
  explicit ConditionSelector(SelectionContext& ctx) : ctx_(ctx) {}

  /// Selects an ICmp, FCmp or FClass, and returns its lane mask.
  OperandRange selectCompare(Value value);
  /// Selects an And, Or or Xor of Bools.
  OperandRange selectMaskLogic(Value value);
  /// Selects an Op::Select.
  OperandRange selectConditionalMove(Value value);
  /// Sets SCC to the uniform Bool `condition` and returns true, or to its inverse and returns false. The
  /// instruction that reads SCC must be glued.
  bool setScc(Value condition);

 private:
  struct SccContents {
    Value condition;
    bool isTrue = true;
    size_t position = 0;  // the block's instruction count when SCC was recorded
    BlockId block = kNoBlock;
  };

  void recordScc(Value condition, bool isTrue);
  bool tryReuseScc(Value condition);

  SelectionContext& ctx_;
  SccContents scc_;
};

}  // namespace riptide::gcn::isel
