// Per-lane semantics of the VALU's conversions to and from floating point.
#include "sim/exec/lanewise.h"

namespace riptide::sim {
namespace {

using U16 = uint16_t;
using I16 = int16_t;
using U32 = uint32_t;
using I32 = int32_t;

U32 packHalves(U32 low, U32 high) { return (low & 0xffff) | high << 16; }

U32 replaceByte(U32 word, unsigned index, U32 byte) { return (word & ~(0xffu << 8 * index)) | byte << 8 * index; }

/// Converts `value` to `Float`. Without `volatile`, the host compiler uses a subtraction, which yields -0 when
/// rounding downward.
template <typename Float>
Float convertUnsigned(U32 value) {
  const volatile int64_t signedValue = value;
  return Float(signedValue);
}

/// Converts `value` to UNORM, or to SNORM if `Integer` is signed: [0, 1] or [-1, 1] maps to the range of `Integer`.
template <typename Integer>
Integer convertToNormalized(double value) {
  const double clamped = std::clamp(value, std::is_signed_v<Integer> ? -1.0 : 0.0, 1.0);
  return convertToInteger<Integer>(std::nearbyint(clamped * std::numeric_limits<Integer>::max()));
}

/// Adds bits of `random` below the least significant mantissa bit of `format`, then truncates.
U32 roundStochastically(float value, U32 random, FloatFormat format) {
  if (!std::isfinite(value)) return narrowFloat(value, format);
  const auto biased = std::bit_cast<float>(std::bit_cast<U32>(value) + (random >> (9 + format.mantissaBits)));
  const bool overflows = std::fabs(value) > getMaxFinite(format);
  return overflows ? narrowFloat(biased, format) : narrowFloatTowardZero(biased, format);
}

constexpr LaneOperation kConversions[] = {
    defineOp("cvt_f32_i32", [](I32 a) { return float(a); }),
    defineOp("cvt_f32_u32", [](U32 a) { return convertUnsigned<float>(a); }),
    defineOp("cvt_f64_i32", [](I32 a) { return double(a); }),
    defineOp("cvt_f64_u32", [](U32 a) { return convertUnsigned<double>(a); }),
    defineOp("cvt_f16_i16", [](I16 a) -> Half { return a; }),
    defineOp("cvt_f16_u16", [](U16 a) -> Half { return a; }),
    defineOp("cvt_f32_ubyte0", [](U32 a) { return float(uint8_t(a)); }),
    defineOp("cvt_f32_ubyte1", [](U32 a) { return float(uint8_t(a >> 8)); }),
    defineOp("cvt_f32_ubyte2", [](U32 a) { return float(uint8_t(a >> 16)); }),
    defineOp("cvt_f32_ubyte3", [](U32 a) { return float(uint8_t(a >> 24)); }),
    defineOp("cvt_off_f32_i4", [](U32 a) { return float(signExtend(a, 4)) / 16; }),

    defineOp("cvt_i32_f32", [](float a) { return convertToInteger<I32>(a); }),
    defineOp("cvt_u32_f32", [](float a) { return convertToInteger<U32>(a); }),
    defineOp("cvt_i32_f64", [](double a) { return convertToInteger<I32>(a); }),
    defineOp("cvt_u32_f64", [](double a) { return convertToInteger<U32>(a); }),
    defineOp("cvt_i16_f16", [](Half a) { return convertToInteger<I16>(a); }),
    defineOp("cvt_u16_f16", [](Half a) { return convertToInteger<U16>(a); }),
    defineOp("cvt_floor_i32_f32", [](float a) { return convertToInteger<I32>(std::floor(a)); }),
    defineOp("cvt_nearest_i32_f32", [](float a) { return convertToInteger<I32>(std::floor(a + 0.5)); }),
    defineOp("cvt_norm_i16_f16", [](Half a) { return convertToNormalized<I16>(a); }),
    defineOp("cvt_norm_u16_f16", [](Half a) { return convertToNormalized<U16>(a); }),

    defineOp("cvt_f16_f32", [](float a) -> Half { return a; }),
    defineOp("cvt_f32_f16", [](Half a) { return float(a); }),
    defineOp("cvt_f32_f64", [](double a) { return float(a); }),
    defineOp("cvt_f64_f32", [](float a) { return double(a); }),
    defineOp("cvt_f32_bf16", [](U16 a) { return std::bit_cast<float>(U32{a} << 16); }),
    defineOp("cvt_sr_f16_f32",
             [](float a, U32 random) { return U16(narrowFloat(roundWithRandomBits(a, kF16, random), kF16)); }),
    defineOp("cvt_sr_bf16_f32",
             [](float a, U32 random) { return U16(narrowFloat(roundWithRandomBits(a, kBf16, random), kBf16)); }),

    defineOp("pack_b32_f16", [](Half a, Half b) { return packHalves(narrowFloat(a, kF16), narrowFloat(b, kF16)); }),
    defineOp("cvt_pk_f16_f32",
             [](float a, float b) { return packHalves(narrowFloat(a, kF16), narrowFloat(b, kF16)); }),
    defineOp("cvt_pk_bf16_f32",
             [](float a, float b) { return packHalves(narrowFloat(a, kBf16), narrowFloat(b, kBf16)); }),
    defineOp("cvt_pk_rtz_f16_f32",
             [](float a, float b, LaneControls controls) {
               const auto convertToHalf = [&](float x) {
                 return narrowFloatTowardZero(!controls.clamp ? x : x > 0 ? std::min(x, 1.0f) : 0, kF16);
               };
               return packHalves(convertToHalf(a), convertToHalf(b));
             }),
    defineOp("cvt_pk_i16_f32",
             [](float a, float b) { return packHalves(convertToInteger<I16>(a), convertToInteger<I16>(b)); }),
    defineOp("cvt_pk_u16_f32",
             [](float a, float b) { return packHalves(convertToInteger<U16>(a), convertToInteger<U16>(b)); }),
    defineOp("cvt_pk_norm_i16_f32",
             [](float a, float b) { return packHalves(convertToNormalized<I16>(a), convertToNormalized<I16>(b)); }),
    defineOp("cvt_pk_norm_u16_f32",
             [](float a, float b) { return packHalves(convertToNormalized<U16>(a), convertToNormalized<U16>(b)); }),
    defineOp("cvt_pk_norm_i16_f16",
             [](Half a, Half b) { return packHalves(convertToNormalized<I16>(a), convertToNormalized<I16>(b)); }),
    defineOp("cvt_pk_norm_u16_f16",
             [](Half a, Half b) { return packHalves(convertToNormalized<U16>(a), convertToNormalized<U16>(b)); }),
    defineOp("cvt_pk_u8_f32 cvt_pkaccum_u8_f32",
             [](float a, U32 index, U32 word) {
               return replaceByte(word, index % 4, convertToInteger<uint8_t>(std::nearbyint(a)));
             }),
};

template <FloatFormat (*kFormat)(bool)>
constexpr LaneOperation kFromFp8Conversions[] = {
    defineOp("cvt_f32",
             [](U32 a, LaneControls controls) {
               return float(widenFloat(a >> 8 * controls.byteSelect, kFormat(controls.usesOcpFp8)));
             }),
    defineOp("cvt_pk_f32",
             [](U16 a, LaneControls controls) {
               const auto convertByte = [&](U32 bits) {
                 return std::bit_cast<U32>(float(widenFloat(bits, kFormat(controls.usesOcpFp8))));
               };
               return joinHalves(convertByte(a), convertByte(a >> 8));
             }),
};

float clampToFp8(float value, FloatFormat format, LaneControls controls) {
  return controls.saturatesFp8 ? float(clampToFinite(value, format)) : value;
}

template <FloatFormat (*kFormat)(bool)>
constexpr LaneOperation kToFp8Conversions[] = {
    defineOp("cvt_pk",
             [](float a, float b, LaneControls controls) {
               const FloatFormat format = kFormat(controls.usesOcpFp8);
               return U16(narrowFloat(clampToFp8(a, format, controls), format) |
                          narrowFloat(clampToFp8(b, format, controls), format) << 8);
             }),
    defineOp("cvt_sr",
             [](float a, U32 random, U32 old, LaneControls controls) {
               const FloatFormat format = kFormat(controls.usesOcpFp8);
               return replaceByte(old, controls.byteSelect,
                                  roundStochastically(clampToFp8(a, format, controls), random, format));
             }),
};

constexpr LaneTable kTables[] = {
    {"", kConversions},
    {"_fp8_f32", kToFp8Conversions<getFp8Format>},
    {"_bf8_f32", kToFp8Conversions<getBf8Format>},
    {"_fp8", kFromFp8Conversions<getFp8Format>},
    {"_bf8", kFromFp8Conversions<getBf8Format>},
};

}  // namespace

std::span<const LaneTable> getConversionTables() { return kTables; }

}  // namespace riptide::sim
