// Tracks the contents of M0, which is not allocated. It holds a default value, if the function has one, except
// around instructions that need another value.
#pragma once

#include "gcn/isel/context.h"

namespace riptide::gcn::isel {

class M0Tracker {
 public:
  explicit M0Tracker(SelectionContext& ctx) : ctx_(ctx) {}

  /// Chooses the default value. It is first written by the next restoreDefault.
  void setDefault(OperandRange range) { defaultM0_ = range; }
  bool hasDefault() const { return bool(defaultM0_); }
  /// Returns true if setValue has overwritten the default value.
  bool overridesDefault() const { return defaultM0_ && currentM0_.first; }

  /// Sets M0 to `value` unless already set. The scheduler moves no instruction across an M0 write, so readers need
  /// not be glued.
  void setValue(Value value);
  /// Writes `source` to M0 for the next instruction, which must be glued and followed by restoreDefault.
  void setTemporary(OperandRange source);
  /// Restores the default value, if there is one, after M0 has been overwritten or clobbered.
  void restoreDefault();

 private:
  SelectionContext& ctx_;
  OperandRange defaultM0_;
  std::pair<Value, BlockId> currentM0_;  // the last value that setValue wrote, and the block of that write
};

}  // namespace riptide::gcn::isel
