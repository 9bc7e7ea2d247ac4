// Expands operations whose rounding mode is known only at run time and that no single instruction implements.
#pragma once

#include "lower/arithmetic/float_expander.h"

namespace riptide::lower {

/// The values of either rounding field of the MODE register.
namespace rounding_mode {
inline constexpr uint32_t kNearest = 0, kUpward = 1, kDownward = 2;
}

class DynamicRounding {
 public:
  /// `type` is B32 or B64, and `mode` is the value of a rounding field.
  DynamicRounding(Builder& builder, ir::Type type, Value mode)
      : builder_(builder), floats_(builder, type), type_(type), mode_(mode) {}

  // These two sequences must execute with the hardware in round-to-nearest mode.
  Value createDiv(Value x, Value y);
  Value createSqrt(Value x);

  // These two sequences must execute with the hardware rounding mode set to `mode`.
  Value roundToIntegral(Value x);
  /// Creates an fma of extended f16 or bf16 operands, for a subsequent rounding to the narrow type in `mode`.
  Value createWidenedFma(Value x, Value y, Value z);

  /// Converts the f32 value `x` to bf16.
  Value convertToBfloat(Value x);

 private:
  Value createIsNearestMode() { return builder_.createICmp(ir::kEq, mode_, rounding_mode::kNearest); }
  Value createRoundsAwayFromZero(Value x);
  Value applyDirection(Value nearest, Value residual);

  Builder& builder_;
  FloatExpander floats_;
  ir::Type type_;
  Value mode_;
};

}  // namespace riptide::lower
