// Tracks the contents of M0, which is not allocated.
#include "gcn/isel/m0_tracker.h"

namespace riptide::gcn::isel {

void M0Tracker::setValue(Value value) {
  if (defaultM0_ ? ctx_.getComponent(defaultM0_) == ctx_.getComponent(ctx_.getRange(value))
                 : currentM0_ == std::pair(value, ctx_.getBlock()))
    return;
  ctx_.emitCopy(ctx_.makePhysicalRegister(reg::kM0), ctx_.isConstant(ctx_.getRange(value))
                                                         ? ctx_.getRange(value)
                                                         : ctx_.ensureScalar(ctx_.getRange(value)));
  currentM0_ = {value, ctx_.getBlock()};
}

void M0Tracker::setTemporary(OperandRange source) {
  ctx_.emitCopy(ctx_.makePhysicalRegister(reg::kM0), ctx_.ensureScalar(source));
}

void M0Tracker::restoreDefault() {
  currentM0_ = {};
  if (defaultM0_) ctx_.emitCopy(ctx_.makePhysicalRegister(reg::kM0), defaultM0_);
}

}  // namespace riptide::gcn::isel
