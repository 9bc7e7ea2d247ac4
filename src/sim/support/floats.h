// Floating-point formats narrower than 32 bits, and the hardware semantics of NaNs, minimum, maximum and
// conversions.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace riptide::sim {

struct FloatFormat {
  enum class Specials : uint8_t {
    Ieee,
    NanOnly,       // no infinities; only the all-ones encoding is NaN
    UnsignedZero,  // no infinities; the encoding of -0 is NaN
    None,          // every encoding is finite, and conversions saturate
  };
  uint8_t exponentBits;
  uint8_t mantissaBits;
  uint8_t bias;
  Specials specials = Specials::Ieee;

  constexpr unsigned getBitCount() const { return 1 + exponentBits + mantissaBits; }
};

inline constexpr FloatFormat kF16{5, 10, 15};
inline constexpr FloatFormat kBf16{8, 7, 127};
inline constexpr FloatFormat kFp6{2, 3, 1, FloatFormat::Specials::None};
inline constexpr FloatFormat kBf6{3, 2, 3, FloatFormat::Specials::None};
inline constexpr FloatFormat kFp4{2, 1, 1, FloatFormat::Specials::None};

/// Returns the OCP (Open Compute Project) fp8 format if `isOcp`, and otherwise the FNUZ format of gfx942.
constexpr FloatFormat getFp8Format(bool isOcp) {
  return isOcp ? FloatFormat{4, 3, 7, FloatFormat::Specials::NanOnly}
               : FloatFormat{4, 3, 8, FloatFormat::Specials::UnsignedZero};
}
constexpr FloatFormat getBf8Format(bool isOcp) {
  return isOcp ? FloatFormat{5, 2, 15} : FloatFormat{5, 2, 16, FloatFormat::Specials::UnsignedZero};
}

/// Converts any encoding of `format` to double exactly. Bits above the format's width are ignored.
double widenFloatSlowPath(uint32_t bits, FloatFormat format);
/// Converts like widenFloatSlowPath(), with an inline fast path for normal numbers.
inline double widenFloat(uint32_t bits, FloatFormat format) {
  const unsigned width = format.exponentBits + format.mantissaBits;
  const uint64_t magnitude = bits & ((1u << width) - 1), exponent = magnitude >> format.mantissaBits;
  if (exponent == 0 || exponent + 1 == 1u << format.exponentBits) return widenFloatSlowPath(bits, format);
  const uint64_t rebiased = (magnitude << (52 - format.mantissaBits)) + (uint64_t(1023 - format.bias) << 52);
  return std::bit_cast<double>(uint64_t{bits >> width} << 63 | rebiased);
}
/// Converts `value` to `format`, using the host's current rounding mode.
uint32_t narrowFloat(double value, FloatFormat format);
uint32_t narrowFloatTowardZero(double value, FloatFormat format);
double getMaxFinite(FloatFormat format);
/// Clamps `value` to the finite range of `format`. A NaN is unchanged.
double clampToFinite(double value, FloatFormat format);
/// Rounds stochastically: adds `random` / 2^32 ULPs of `format` to the magnitude, and truncates to the precision of
/// `format`.
double roundWithRandomBits(double value, FloatFormat format, uint32_t random);
/// Decodes an E8M0 scale factor.
inline double decodeScale(uint8_t exponent) { return exponent == 0xff ? NAN : std::ldexp(1.0, exponent - 127); }
/// Advances `state` by one step of v_prng_b32's linear feedback shift register.
constexpr uint32_t advancePrng(uint32_t state) { return state << 1 ^ (state >> 31 ? 197 : 0); }

/// An f16 value stored as a double, which is precise enough that only the final rounding to f16 affects the result.
struct Half {
  double value;
  constexpr Half(double wide) : value(wide) {}
  constexpr operator double() const { return value; }
};

/// The host type used for arithmetic on `T`.
template <typename T>
using HostFloat = std::conditional_t<std::is_same_v<T, Half>, double, T>;

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <typename T>
inline constexpr BitsOf<T> kQuietBit = BitsOf<T>{1} << (std::numeric_limits<T>::digits - 2);

template <typename T>
T makeQuietNan(T nan) {
  return std::bit_cast<T>(std::bit_cast<BitsOf<T>>(nan) | kQuietBit<T>);
}

template <typename T>
bool isSignalingNan(T value) {
  return std::isnan(value) && !(std::bit_cast<BitsOf<T>>(value) & kQuietBit<T>);
}

/// Returns maxNum (if `isMax`) or minNum of `a` and `b`, with -0 < +0. A NaN operand is ignored, except that IEEE
/// mode propagates a signalling NaN.
template <typename T>
T computeMinMaxNum(T a, T b, bool isMax, bool isIeeeMode) {
  if (isIeeeMode && (isSignalingNan(a) || isSignalingNan(b))) return makeQuietNan(isSignalingNan(a) ? a : b);
  if (std::isnan(a)) return std::isnan(b) ? makeQuietNan(a) : b;
  if (std::isnan(b)) return a;
  const bool aIsGreater = a == b ? !std::signbit(a) : a > b;
  return aIsGreater == isMax ? a : b;
}

/// Converts `value` to `Integer` with truncation and saturation. A NaN converts to 0.
template <typename Integer>
Integer convertToInteger(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  return value <= Limits::min() ? Limits::min() : value >= Limits::max() ? Limits::max() : Integer(value);
}

inline float flushDenormal(float value) {
  return std::fabs(value) < 0x1p-126f ? std::copysign(0.0f, value) : value;
}

/// Sets the host's rounding mode for the lifetime of the object. `mode` uses the encoding of the MODE register.
class RoundingScope {
 public:
  explicit RoundingScope(unsigned mode) : mode_(mode) {
    if (mode_) setHostMode(mode_);
  }
  ~RoundingScope() {
    if (mode_) setHostMode(0);
  }
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;

 private:
  static void setHostMode(unsigned mode);
  unsigned mode_;
};

}  // namespace riptide::sim
