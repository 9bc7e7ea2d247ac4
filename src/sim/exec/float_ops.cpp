// Per-lane semantics of the VALU's floating-point instructions.
//
// Reciprocals, square roots, logarithms, exponentials and sines are correctly rounded. Hardware may differ by 1
// ULP.
#include <numbers>

#include "sim/exec/division.h"
#include "sim/exec/lanewise.h"

namespace riptide::sim {
namespace {

using trait::kFlushesDenormals;
using trait::kNegHighMeansAbs;
using trait::kPackedSources;
using trait::kPreservesDenormals;
using trait::kSelectsSource;

constexpr float kMaxFloat = std::numeric_limits<float>::max();

template <typename T>
T computeMinNum(T a, T b, LaneControls controls) {
  return computeMinMaxNum<HostFloat<T>>(a, b, false, controls.isIeeeMode);
}
template <typename T>
T computeMaxNum(T a, T b, LaneControls controls) {
  return computeMinMaxNum<HostFloat<T>>(a, b, true, controls.isIeeeMode);
}

/// Returns the IEEE 754 maximum (if `isMax`) or minimum of `a` and `b`, which propagates NaNs.
template <typename T>
T computeMinimumOrMaximum(T a, T b, bool isMax) {
  const HostFloat<T> x = a, y = b;
  return std::isnan(x) ? makeQuietNan(x) : std::isnan(y) ? makeQuietNan(y) : computeMinMaxNum(x, y, isMax, false);
}

template <typename T>
T computeMedian(T a, T b, T c, LaneControls controls) {
  // NOLINTNEXTLINE(misc-redundant-expression): tests for NaN
  if (a != a || b != b || c != c) return computeMinNum(computeMinNum(a, b, controls), c, controls);
  const T maximum = computeMaxNum(computeMaxNum(a, b, controls), c, controls);
  return maximum == a ? computeMaxNum(b, c, controls) : computeMaxNum(a, maximum == b ? c : b, controls);
}

template <typename T>
constexpr double kMinNormal = std::is_same_v<T, Half> ? 0x1p-14 : std::numeric_limits<HostFloat<T>>::min();
template <typename T>
constexpr double kMaxBelowOne =
    std::is_same_v<T, Half> ? 1 - 0x1p-11 : 1 - std::numeric_limits<HostFloat<T>>::epsilon() / 2;

template <typename T>
bool isInClass(HostFloat<T> value, uint32_t classMask) {
  if (std::isnan(value)) return classMask >> (isSignalingNan(value) ? 0 : 1) & 1;
  const unsigned magnitudeClass = std::isinf(value)                   ? 3
                                  : std::fabs(value) >= kMinNormal<T> ? 2
                                  : value != 0                        ? 1
                                                                      : 0;
  return classMask >> (std::signbit(value) ? 5 - magnitudeClass : 6 + magnitudeClass) & 1;
}

double getFrexpMantissa(double value) {
  int exponent = 0;
  return std::frexp(value, &exponent);
}
int32_t getFrexpExponent(double value) { return std::isfinite(value) && value != 0 ? std::ilogb(value) + 1 : 0; }

/// Rounds `value` to the nearest integer, ties to even, regardless of the host's rounding mode.
double roundToEven(double value) {
  return std::isinf(value) ? value : std::copysign(value - std::remainder(value, 1.0), value);
}

/// Returns sin(2 * pi * (`turns` + `quarterTurns` / 4)). The result is exact at multiples of a quarter turn.
double computeSine(double turns, int quarterTurns, LaneControls controls) {
  if (!std::isfinite(turns)) return turns - turns;  // NOLINT(misc-redundant-expression): makes a NaN
  if (controls.hasReducedTrigRange && std::fabs(turns) > 256) return quarterTurns;
  if (turns == 0 && quarterTurns == 0) return turns;
  int quadrant = 0;
  const double angle = std::remquo(turns, 0.25, &quadrant) * 2 * std::numbers::pi;
  quadrant += quarterTurns;
  const double value = quadrant & 1 ? std::cos(angle) : std::sin(angle);
  return (quadrant & 2 ? -value : value) + 0.0;
}

/// Returns `a * b` with Direct3D 9 semantics: the result is 0 if either factor is 0, even if the other is infinite
/// or NaN.
float multiplyLegacy(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }

template <typename T>
T replaceInfinity(T value, T replacement) {
  return std::isinf(value) ? std::copysign(replacement, value) : value;
}

struct CubeFace {
  float id, s, t, major;
};

CubeFace selectCubeFace(float x, float y, float z) {
  if (std::fabs(z) >= std::fabs(x) && std::fabs(z) >= std::fabs(y))
    return {z < 0 ? 5.f : 4.f, z < 0 ? -x : x, -y, 2 * z};
  if (std::fabs(y) >= std::fabs(x)) return {y < 0 ? 3.f : 2.f, x, y < 0 ? -z : z, 2 * y};
  return {x < 0 ? 1.f : 0.f, x < 0 ? z : -z, -y, 2 * x};
}

template <typename Pair>
double computeDot2(Pair a, Pair b, double c) {
  return a.low * b.low + a.high * b.high + c;
}

float computeDot4(uint32_t a, FloatFormat aFormat, uint32_t b, FloatFormat bFormat, double sum) {
  for (unsigned i = 0; i < 32; i += 8) sum += widenFloat(a >> i, aFormat) * widenFloat(b >> i, bFormat);
  return float(sum);
}

/// The transcendental unit flushes f32 denormals.
template <typename T>
constexpr uint8_t kTranscendentalTraits = std::is_same_v<T, float> ? kFlushesDenormals : 0;

/// Operations that exist for f16, f32 and f64.
template <typename T, typename N = HostFloat<T>>
constexpr LaneOperation kCommonOperations[] = {
    defineOp("add", [](T a, T b) -> T { return a + b; }),
    defineOp("sub", [](T a, T b) -> T { return a - b; }),
    defineOp("subrev", [](T a, T b) -> T { return b - a; }),
    defineOp("mul", [](T a, T b) -> T { return a * b; }),
    defineOp("fma fmac fmaak fmamk", [](T a, T b, T c) -> T { return std::fma(N(a), N(b), N(c)); }),
    defineOp("div_fixup div_fixup_legacy", [](T q, T d, T n) -> T { return N(fixUpQuotient(q, d, n)); }),

    defineOp(
        "min", [](T a, T b, LaneControls controls) { return computeMinNum(a, b, controls); }, kSelectsSource),
    defineOp(
        "max", [](T a, T b, LaneControls controls) { return computeMaxNum(a, b, controls); }, kSelectsSource),
    defineOp("minimum", [](T a, T b) { return computeMinimumOrMaximum(a, b, false); }),
    defineOp("maximum", [](T a, T b) { return computeMinimumOrMaximum(a, b, true); }),

    defineOp("trunc", [](T a) -> T { return std::trunc(N(a)); }),
    defineOp("floor", [](T a) -> T { return std::floor(N(a)); }),
    defineOp("ceil", [](T a) -> T { return std::ceil(N(a)); }),
    defineOp("rndne", [](T a) -> T { return N(roundToEven(a)); }),
    defineOp("fract", [](T a) -> T { return std::min(N(a) - std::floor(N(a)), N(kMaxBelowOne<T>)); }),
    defineOp("frexp_mant", [](T a) -> T { return N(getFrexpMantissa(a)); }),
    defineOp("frexp_exp_i32", [](T a) { return getFrexpExponent(a); }),

    defineOp(
        "rcp rcp_iflag", [](T a) -> T { return 1 / N(a); }, kTranscendentalTraits<T>),
    defineOp(
        "sqrt", [](T a) -> T { return std::sqrt(N(a)); }, kTranscendentalTraits<T>),
    defineOp(
        "rsq", [](T a) -> T { return N(1 / std::sqrt(double(a))); }, kTranscendentalTraits<T>),

    defineOp("cmp",
             [](T a, T b, LaneControls controls) { return evaluateComparison<N>(a, b, controls.truthTable); }),
    defineOp(
        "cmp_class", [](T a, uint32_t classMask) { return isInClass<T>(a, classMask); }, kPreservesDenormals),
};

/// Operations that exist for f16 and f32.
template <typename T, typename N = HostFloat<T>>
constexpr LaneOperation kF16F32Operations[] = {
    defineOp(
        "min3",
        [](T a, T b, T c, LaneControls controls) {
          return computeMinNum(computeMinNum(a, b, controls), c, controls);
        },
        kSelectsSource),
    defineOp(
        "max3",
        [](T a, T b, T c, LaneControls controls) {
          return computeMaxNum(computeMaxNum(a, b, controls), c, controls);
        },
        kSelectsSource),
    defineOp(
        "med3", [](T a, T b, T c, LaneControls controls) { return computeMedian(a, b, c, controls); },
        kSelectsSource),
    defineOp("minmax",
             [](T a, T b, T c, LaneControls controls) {
               return computeMaxNum(computeMinNum(a, b, controls), c, controls);
             }),
    defineOp("maxmin",
             [](T a, T b, T c, LaneControls controls) {
               return computeMinNum(computeMaxNum(a, b, controls), c, controls);
             }),
    defineOp("minimum3",
             [](T a, T b, T c) { return computeMinimumOrMaximum(computeMinimumOrMaximum(a, b, false), c, false); }),
    defineOp("maximum3",
             [](T a, T b, T c) { return computeMinimumOrMaximum(computeMinimumOrMaximum(a, b, true), c, true); }),
    defineOp("minimummaximum",
             [](T a, T b, T c) { return computeMinimumOrMaximum(computeMinimumOrMaximum(a, b, false), c, true); }),
    defineOp("maximumminimum",
             [](T a, T b, T c) { return computeMinimumOrMaximum(computeMinimumOrMaximum(a, b, true), c, false); }),

    defineOp(
        "exp exp_legacy", [](T a) -> T { return N(std::exp2(std::clamp<double>(a, -1000, 1000))); },
        kTranscendentalTraits<T>),
    defineOp(
        "log log_legacy", [](T a) -> T { return N(std::log2(double(a))); }, kTranscendentalTraits<T>),
    defineOp("sin", [](T a, LaneControls controls) -> T { return N(computeSine(a, 0, controls)); }),
    defineOp("cos", [](T a, LaneControls controls) -> T { return N(computeSine(a, 1, controls)); }),
};

/// Operations that exist for f32 and f64.
template <typename T>
constexpr LaneOperation kF32F64Operations[] = {
    defineOp("ldexp", [](T a, int32_t exponent) { return std::ldexp(a, exponent); }),
    defineOp("div_scale", [](T a, T d, T n) { return scaleForDivision(a, d, n); }),
    defineOp(
        "div_fmas", [](T a, T b, T c, bool isScaled) { return computeUnscaledFma(a, b, c, isScaled); },
        kPreservesDenormals),
    defineOp(
        "rcp_clamp", [](T a) { return replaceInfinity(1 / a, std::numeric_limits<T>::max()); },
        kTranscendentalTraits<T>),
    defineOp(
        "rsq_clamp",
        [](T a) { return replaceInfinity(T(1 / std::sqrt(double(a))), std::numeric_limits<T>::max()); },
        kTranscendentalTraits<T>),
};

constexpr LaneOperation kOtherOperations[] = {
    // The unfused multiply-adds round and flush the product.
    defineOp(
        "mad_f32 mac_f32 madak_f32 madmk_f32", [](float a, float b, float c) { return flushDenormal(a * b) + c; },
        kFlushesDenormals),
    defineOp(
        "mad_f16 mad_legacy_f16 mac_f16 madak_f16 madmk_f16",
        [](Half a, Half b, Half c) -> Half {
          const double product = widenFloat(narrowFloat(a * b, kF16), kF16);
          return (std::fabs(product) < kMinNormal<Half> ? product * 0 : product) + c;
        },
        kFlushesDenormals),
    defineOp(
        "mad_mix_f16", [](float a, float b, float c) -> Half { return flushDenormal(a * b) + c; },
        kFlushesDenormals),
    defineOp("fma_legacy_f16", [](Half a, Half b, Half c) -> Half { return a * b + c; }),
    defineOp(
        "ldexp_f16",
        [](Half a, int16_t exponent) -> Half { return std::ldexp(a.value, std::clamp<int>(exponent, -99, 99)); }),
    defineOp("frexp_exp_i16_f16", [](Half a) { return int16_t(getFrexpExponent(a)); }),
    defineOp("trig_preop_f64", [](double a, uint32_t segment) { return getTwoOverPiSegment(a, segment); }),

    // Direct3D 9
    defineOp("mul_dx9_zero_f32", [](float a, float b) { return multiplyLegacy(a, b); }),
    defineOp(
        "mad_legacy_f32 mac_legacy_f32",
        [](float a, float b, float c) { return flushDenormal(multiplyLegacy(a, b)) + c; }, kFlushesDenormals),
    defineOp("fma_dx9_zero_f32 fmac_dx9_zero_f32",
             [](float a, float b, float c) { return a == 0 || b == 0 ? c : std::fma(a, b, c); }),
    defineOp(
        "min_legacy_f32", [](float a, float b) { return a < b ? a : b; }, kSelectsSource),
    defineOp(
        "max_legacy_f32", [](float a, float b) { return a > b ? a : b; }, kSelectsSource),
    defineOp(
        "rcp_legacy_f32", [](float a) { return replaceInfinity(1 / a, 0.f); }, kFlushesDenormals),
    defineOp(
        "rsq_legacy_f32", [](float a) { return replaceInfinity(float(1 / std::sqrt(double(a))), 0.f); },
        kFlushesDenormals),
    defineOp(
        "log_clamp_f32", [](float a) { return replaceInfinity(float(std::log2(double(a))), kMaxFloat); },
        kFlushesDenormals),
    defineOp("mullit_f32",
             [](float a, float b, float c) { return b > -kMaxFloat && c > 0 ? multiplyLegacy(a, b) : -kMaxFloat; }),

    defineOp("cubeid_f32", [](float x, float y, float z) { return selectCubeFace(x, y, z).id; }),
    defineOp("cubesc_f32", [](float x, float y, float z) { return selectCubeFace(x, y, z).s; }),
    defineOp("cubetc_f32", [](float x, float y, float z) { return selectCubeFace(x, y, z).t; }),
    defineOp("cubema_f32", [](float x, float y, float z) { return selectCubeFace(x, y, z).major; }),

    defineOp(
        "dot2_f32_f16", [](F16Pair a, F16Pair b, float c) { return float(computeDot2(a, b, c)); }, kPackedSources),
    defineOp(
        "dot2_f32_bf16", [](Bf16Pair a, Bf16Pair b, float c) { return float(computeDot2(a, b, c)); },
        kPackedSources),
    defineOp("dot2acc_f32_f16 dot2c_f32_f16",
             [](F16Pair a, F16Pair b, float c) { return float(computeDot2(a, b, c)); }),
    defineOp("dot2acc_f32_bf16 dot2c_f32_bf16",
             [](Bf16Pair a, Bf16Pair b, float c) { return float(computeDot2(a, b, c)); }),
    defineOp("dot2_f16_f16", [](F16Pair a, F16Pair b, Half c) -> Half { return computeDot2(a, b, c); }),
    defineOp("dot2_bf16_bf16",
             [](Bf16Pair a, Bf16Pair b, uint16_t c) {
               return uint16_t(narrowFloat(computeDot2(a, b, widenFloat(c, kBf16)), kBf16));
             }),
    defineOp(
        "dot4_f32_fp8_fp8",
        [](uint32_t a, uint32_t b, float c) {
          return computeDot4(a, getFp8Format(true), b, getFp8Format(true), c);
        },
        kNegHighMeansAbs),
    defineOp(
        "dot4_f32_fp8_bf8",
        [](uint32_t a, uint32_t b, float c) {
          return computeDot4(a, getFp8Format(true), b, getBf8Format(true), c);
        },
        kNegHighMeansAbs),
    defineOp(
        "dot4_f32_bf8_fp8",
        [](uint32_t a, uint32_t b, float c) {
          return computeDot4(a, getBf8Format(true), b, getFp8Format(true), c);
        },
        kNegHighMeansAbs),
    defineOp(
        "dot4_f32_bf8_bf8",
        [](uint32_t a, uint32_t b, float c) {
          return computeDot4(a, getBf8Format(true), b, getBf8Format(true), c);
        },
        kNegHighMeansAbs),
};

constexpr LaneTable kTables[] = {
    {"", kOtherOperations},
    {"_f16", kCommonOperations<Half>},
    {"_f32", kCommonOperations<float>},
    {"_f64", kCommonOperations<double>},
    {"_f16", kF16F32Operations<Half>},
    {"_f32", kF16F32Operations<float>},
    {"_f32", kF32F64Operations<float>},
    {"_f64", kF32F64Operations<double>},
};

}  // namespace

std::span<const LaneTable> getFloatTables() { return kTables; }

}  // namespace riptide::sim
