// Converts between f32 and the floating-point formats of 4 to 8 bits, with integer operations.
#pragma once

#include "ir/builder.h"
#include "llvm/ADT/FloatingPointMode.h"

namespace riptide::lower {

struct NarrowFloatFormat {
  enum class Specials : uint8_t {
    None,            // every encoding is finite
    Ieee,            // the largest exponent encodes infinity and NaN
    NanAtMaximum,    // the largest magnitude encodes NaN
    NanAtMinusZero,  // the encoding of -0 is NaN
  };

  unsigned getBitWidth() const { return 1U + exponentBitCount + mantissaBitCount; }

  std::string_view name;
  uint8_t exponentBitCount;
  uint8_t mantissaBitCount;
  uint8_t bias;
  Specials specials;
};

/// Returns the format that LLVM calls `name`, such as "Float8E5M2", or null if it is not supported.
const NarrowFloatFormat* findNarrowFloatFormat(std::string_view name);

/// Converts the low bits of `bits` to f32, which is exact.
ir::Value expandNarrowFloatToF32(ir::Builder& builder, const NarrowFloatFormat& format, ir::Value bits);

/// Rounds the f32 `x`. A value that is out of range becomes infinite if the format allows that and the Bool
/// `saturates` is false. Otherwise it is clamped.
ir::Value expandF32ToNarrowFloat(ir::Builder& builder, const NarrowFloatFormat& format, ir::Value x,
                                 llvm::RoundingMode mode, ir::Value saturates);

}  // namespace riptide::lower
