// Per-lane semantics of the VALU's integer and bitwise instructions.
#include "sim/exec/decoded_inst.h"
#include "sim/exec/lanewise.h"

namespace riptide::sim {
namespace {

using U16 = uint16_t;
using I16 = int16_t;
using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;

I64 extend24Bits(U32 value) { return value & 0xffffff; }
I64 extend24Bits(I32 value) { return signExtend(value, 24); }

/// Returns the low 32 bits of `exact` and the carry-out. With the clamp modifier, the result saturates.
ResultWithFlag<U32> makeCarryResult(I64 exact, LaneControls controls) {
  return {U32(controls.clamp ? std::clamp<I64>(exact, 0, ~0u) : exact), exact >> 32 != 0};
}

U32 permuteBytes(U32 high, U32 low, U32 selectors) {
  const U64 bytes = joinHalves(low, high);
  U32 result = 0;
  for (unsigned i = 0; i < 32; i += 8) {
    const U32 selector = extractBits(selectors, i, 8);
    const U32 byte = selector < 8    ? extractBits(bytes, 8 * selector, 8)
                     : selector < 12 ? extractBits(bytes, 16 * (selector - 8) + 15, 1) * 0xff
                     : selector > 12 ? 0xff
                                     : 0;
    result |= byte << i;
  }
  return result;
}

U32 applyTruthTable(U32 a, U32 b, U32 c, unsigned table) {
  U32 result = 0;
  for (unsigned i = 0; i < 8; ++i)
    if (table >> i & 1) result |= (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
  return result;
}

/// Returns the sum of absolute differences of the `bitWidth`-bit fields. If `isMasked`, skips the fields that are 0
/// in `b`.
I64 computeSad(U32 a, U32 b, unsigned bitWidth, bool isMasked = false) {
  I64 sum = 0;
  for (unsigned i = 0; i < 32; i += bitWidth)
    if (!isMasked || extractBits(b, i, bitWidth))
      sum += std::abs(I64{extractBits(a, i, bitWidth)} - extractBits(b, i, bitWidth));
  return sum;
}

U64 computeQuadSad(U64 a, U32 b, U64 sums, bool isMasked) {
  U64 result = 0;
  for (unsigned i = 0; i < 4; ++i)
    result |= U64{U16(computeSad(a >> 8 * i, b, 8, isMasked) + (sums >> 16 * i))} << 16 * i;
  return result;
}

U32 averageBytes(U32 a, U32 b, U32 rounding) {
  U32 result = 0;
  for (unsigned i = 0; i < 32; i += 8)
    result |= (extractBits(a, i, 8) + extractBits(b, i, 8) + extractBits(rounding, i, 1)) >> 1 << i;
  return result;
}

/// Returns the dot product of the `bitWidth`-bit fields. Bit 0 of `signednessMask` marks `a` as signed, and bit 1
/// marks `b`.
I64 computeDotProduct(U32 a, U32 b, unsigned bitWidth, unsigned signednessMask) {
  const auto extendField = [&](U32 value, bool isSigned) {
    return isSigned ? signExtend(value, bitWidth) : I64(value & makeLowMask(bitWidth));
  };
  I64 sum = 0;
  for (unsigned i = 0; i < 32; i += bitWidth)
    sum += extendField(a >> i, signednessMask & 1) * extendField(b >> i, signednessMask & 2);
  return sum;
}

U32 packClamped(I64 low, I64 high, unsigned bitWidth, I64 minValue, I64 maxValue) {
  return (std::clamp(low, minValue, maxValue) & makeLowMask(bitWidth)) |
         (std::clamp(high, minValue, maxValue) & makeLowMask(bitWidth)) << bitWidth;
}

/// Operations that exist for signed and unsigned 16-bit and 32-bit integers.
template <typename T>
constexpr LaneOperation kArithmeticOperations[] = {
    defineOp("add add_nc", [](T a, T b) { return ClampableResult<T>{I64{a} + b}; }),
    defineOp("sub sub_nc", [](T a, T b) { return ClampableResult<T>{I64{a} - b}; }),
    defineOp("subrev subrev_nc", [](T a, T b) { return ClampableResult<T>{I64{b} - a}; }),
    defineOp("min", [](T a, T b) { return std::min(a, b); }),
    defineOp("max", [](T a, T b) { return std::max(a, b); }),
    defineOp("min3", [](T a, T b, T c) { return std::min(std::min(a, b), c); }),
    defineOp("max3", [](T a, T b, T c) { return std::max(std::max(a, b), c); }),
    defineOp("med3", [](T a, T b, T c) { return std::max(std::min(a, b), std::min(std::max(a, b), c)); }),
    defineOp("minmax", [](T a, T b, T c) { return std::max(std::min(a, b), c); }),
    defineOp("maxmin", [](T a, T b, T c) { return std::min(std::max(a, b), c); }),
    defineOp("cmp", [](T a, T b, LaneControls controls) { return evaluateComparison(a, b, controls.truthTable); }),
};

template <typename T>
constexpr LaneOperation kBitwiseOperations[] = {
    defineOp("mov accvgpr_mov accvgpr_read accvgpr_write", [](T a) { return a; }),
    defineOp("not", [](T a) { return T(~a); }),
    defineOp("and", [](T a, T b) { return T(a & b); }),
    defineOp("or", [](T a, T b) { return T(a | b); }),
    defineOp("xor", [](T a, T b) { return T(a ^ b); }),
    defineOp("cndmask", [](T a, T b, bool condition) { return condition ? b : a; }),
    defineOp("lshlrev", [](T count, T a) { return T(U32{a} << count % (8 * sizeof a)); }),
    defineOp("lshrrev", [](T count, T a) { return T(a >> count % (8 * sizeof a)); }),
    defineOp("bitop3",
             [](T a, T b, T c, LaneControls controls) { return T(applyTruthTable(a, b, c, controls.truthTable)); }),
};

constexpr LaneOperation kOtherOperations[] = {
    // Addition and subtraction with carry
    defineOp("add_co_u32",
             [](U32 a, U32 b, LaneControls controls) { return makeCarryResult(I64{a} + b, controls); }),
    defineOp("sub_co_u32",
             [](U32 a, U32 b, LaneControls controls) { return makeCarryResult(I64{a} - b, controls); }),
    defineOp("subrev_co_u32",
             [](U32 a, U32 b, LaneControls controls) { return makeCarryResult(I64{b} - a, controls); }),
    defineOp("add_co_ci_u32",
             [](U32 a, U32 b, bool c, LaneControls controls) { return makeCarryResult(I64{a} + b + c, controls); }),
    defineOp("sub_co_ci_u32",
             [](U32 a, U32 b, bool c, LaneControls controls) { return makeCarryResult(I64{a} - b - c, controls); }),
    defineOp("subrev_co_ci_u32",
             [](U32 a, U32 b, bool c, LaneControls controls) { return makeCarryResult(I64{b} - a - c, controls); }),

    // Multiplication
    defineOp("mul_lo_u16", [](U16 a, U16 b) { return U16(U32{a} * b); }),
    defineOp("mul_lo_u32 mul_lo_i32", [](U32 a, U32 b) { return a * b; }),
    defineOp("mul_hi_u32", [](U32 a, U32 b) { return U32(U64{a} * b >> 32); }),
    defineOp("mul_hi_i32", [](I32 a, I32 b) { return I32(I64{a} * b >> 32); }),
    defineOp("mul_u32_u24", [](U32 a, U32 b) { return ClampableResult<U32>{extend24Bits(a) * extend24Bits(b)}; }),
    defineOp("mul_i32_i24", [](I32 a, I32 b) { return ClampableResult<I32>{extend24Bits(a) * extend24Bits(b)}; }),
    defineOp("mul_hi_u32_u24", [](U32 a, U32 b) { return U32(extend24Bits(a) * extend24Bits(b) >> 32); }),
    defineOp("mul_hi_i32_i24", [](I32 a, I32 b) { return I32(extend24Bits(a) * extend24Bits(b) >> 32); }),
    defineOp("mad_u32_u24",
             [](U32 a, U32 b, U32 c) { return ClampableResult<U32>{extend24Bits(a) * extend24Bits(b) + c}; }),
    defineOp("mad_i32_i24",
             [](I32 a, I32 b, I32 c) { return ClampableResult<I32>{extend24Bits(a) * extend24Bits(b) + c}; }),
    defineOp("mad_u16 mad_legacy_u16", [](U16 a, U16 b, U16 c) { return ClampableResult<U16>{I64{a} * b + c}; }),
    defineOp("mad_i16 mad_legacy_i16", [](I16 a, I16 b, I16 c) { return ClampableResult<I16>{I64{a} * b + c}; }),
    defineOp("mad_u32_u16", [](U16 a, U16 b, U32 c) { return ClampableResult<U32>{I64{a} * b + c}; }),
    defineOp("mad_i32_i16", [](I16 a, I16 b, I32 c) { return ClampableResult<I32>{I64{a} * b + c}; }),
    defineOp("mad_u64_u32",
             [](U32 a, U32 b, U64 c, LaneControls controls) {
               const U64 sum = U64{a} * b + c;
               return ResultWithFlag<U64>{controls.clamp && sum < c ? ~U64{0} : sum, sum < c};
             }),
    defineOp("mad_i64_i32",
             [](I32 a, I32 b, I64 c, LaneControls controls) {
               I64 sum;
               const bool overflow = __builtin_add_overflow(I64{a} * b, c, &sum);
               const bool negative = (sum < 0) != overflow;
               return ResultWithFlag<I64>{controls.clamp && overflow ? (negative ? INT64_MIN : INT64_MAX) : sum,
                                          negative};
             }),

    // Shifts
    defineOp("lshl_b32", [](U32 a, U32 count) { return a << count % 32; }),
    defineOp("lshr_b32", [](U32 a, U32 count) { return a >> count % 32; }),
    defineOp("ashr_i32", [](I32 a, U32 count) { return a >> count % 32; }),
    defineOp("lshl_b64", [](U64 a, U32 count) { return a << count % 64; }),
    defineOp("lshr_b64", [](U64 a, U32 count) { return a >> count % 64; }),
    defineOp("ashr_i64", [](I64 a, U32 count) { return a >> count % 64; }),
    defineOp("ashrrev_i16", [](U16 count, I16 a) { return I16(a >> count % 16); }),
    defineOp("ashrrev_i32", [](U32 count, I32 a) { return a >> count % 32; }),
    defineOp("lshlrev_b64", [](U32 count, U64 a) { return a << count % 64; }),
    defineOp("lshrrev_b64", [](U32 count, U64 a) { return a >> count % 64; }),
    defineOp("ashrrev_i64", [](U32 count, I64 a) { return a >> count % 64; }),
    defineOp("alignbit_b32", [](U32 high, U32 low, U32 count) { return U32(joinHalves(low, high) >> count % 32); }),
    defineOp("alignbyte_b32",
             [](U32 high, U32 low, U32 count) { return U32(joinHalves(low, high) >> count % 4 * 8); }),

    // Fused operations
    defineOp("add3_u32", [](U32 a, U32 b, U32 c) { return a + b + c; }),
    defineOp("or3_b32", [](U32 a, U32 b, U32 c) { return a | b | c; }),
    defineOp("xor3_b32", [](U32 a, U32 b, U32 c) { return a ^ b ^ c; }),
    defineOp("xnor_b32", [](U32 a, U32 b) { return ~(a ^ b); }),
    defineOp("and_or_b32", [](U32 a, U32 b, U32 c) { return (a & b) | c; }),
    defineOp("xad_u32", [](U32 a, U32 b, U32 c) { return (a ^ b) + c; }),
    defineOp("add_lshl_u32", [](U32 a, U32 b, U32 count) { return (a + b) << count % 32; }),
    defineOp("lshl_add_u32", [](U32 a, U32 count, U32 c) { return (a << count % 32) + c; }),
    defineOp("lshl_or_b32", [](U32 a, U32 count, U32 c) { return a << count % 32 | c; }),
    defineOp("lshl_add_u64", [](U64 a, U32 count, U64 c) { return (a << (count % 8 > 4 ? 0 : count % 8)) + c; }),

    // Bit fields and counts
    defineOp("mov_b64", [](U64 a) { return a; }),
    defineOp("bfe_u32", [](U32 a, U32 first, U32 count) { return extractBits(a, first % 32, count % 32); }),
    defineOp("bfe_i32", [](I32 a, U32 first,
                           U32 count) { return I32(count % 32 ? signExtend(a >> first % 32, count % 32) : 0); }),
    defineOp("bfi_b32", [](U32 mask, U32 a, U32 b) { return (mask & a) | (~mask & b); }),
    defineOp("bfm_b32", [](U32 count, U32 first) { return U32(makeLowMask(count % 32) << first % 32); }),
    defineOp("bfrev_b32", [](U32 a) { return U32(reverseBits(a) >> 32); }),
    defineOp("bcnt_u32_b32", [](U32 a, U32 b) { return std::popcount(a) + b; }),
    defineOp("clz_i32_u32", [](U32 a) { return a ? std::countl_zero(a) : -1; }),
    defineOp("ctz_i32_b32", [](U32 a) { return a ? std::countr_zero(a) : -1; }),
    defineOp("cls_i32", [](I32 a) { return a == a >> 31 ? -1 : std::countl_zero(U32(a ^ a >> 31)); }),
    defineOp("perm_b32", [](U32 a, U32 b, U32 c) { return permuteBytes(a, b, c); }),
    defineOp("cmp_u64",
             [](U64 a, U64 b, LaneControls controls) { return evaluateComparison(a, b, controls.truthTable); }),
    defineOp("cmp_i64",
             [](I64 a, I64 b, LaneControls controls) { return evaluateComparison(a, b, controls.truthTable); }),
    defineOp("prng_b32", [](U32 a) { return advancePrng(a); }),

    // Extension and saturating truncation
    defineOp("cvt_u32_u16", [](U16 a) { return U32{a}; }),
    defineOp("cvt_i32_i16", [](I16 a) { return I32{a}; }),
    defineOp("cvt_pk_u16_u32", [](U32 a, U32 b) { return packClamped(a, b, 16, 0, 0xffff); }),
    defineOp("cvt_pk_i16_i32", [](I32 a, I32 b) { return packClamped(a, b, 16, -0x8000, 0x7fff); }),
    defineOp("sat_pk_u8_i16", [](U32 a) { return U16(packClamped(I16(a), I16(a >> 16), 8, 0, 255)); }),
    defineOp(
        "ashr_pk_i8_i32",
        [](I32 a, I32 b, U32 shift) { return U16(packClamped(a >> shift % 32, b >> shift % 32, 8, -128, 127)); }),
    defineOp("ashr_pk_u8_i32",
             [](I32 a, I32 b, U32 shift) { return U16(packClamped(a >> shift % 32, b >> shift % 32, 8, 0, 255)); }),

    // Sums of absolute differences and dot products
    defineOp("lerp_u8", [](U32 a, U32 b, U32 c) { return averageBytes(a, b, c); }),
    defineOp("sad_u8", [](U32 a, U32 b, U32 c) { return ClampableResult<U32>{computeSad(a, b, 8) + c}; }),
    defineOp("sad_hi_u8",
             [](U32 a, U32 b, U32 c) { return ClampableResult<U32>{(computeSad(a, b, 8) << 16) + c}; }),
    defineOp("sad_u16", [](U32 a, U32 b, U32 c) { return ClampableResult<U32>{computeSad(a, b, 16) + c}; }),
    defineOp("sad_u32", [](U32 a, U32 b, U32 c) { return ClampableResult<U32>{computeSad(a, b, 32) + c}; }),
    defineOp("msad_u8", [](U32 a, U32 b, U32 c) { return ClampableResult<U32>{computeSad(a, b, 8, true) + c}; }),
    defineOp("qsad_pk_u16_u8", [](U64 a, U32 b, U64 c) { return computeQuadSad(a, b, c, false); }),
    defineOp("mqsad_pk_u16_u8", [](U64 a, U32 b, U64 c) { return computeQuadSad(a, b, c, true); }),
    defineOp(
        "dot2_u32_u16",
        [](U32 a, U32 b, U32 c) { return ClampableResult<U32>{computeDotProduct(a, b, 16, 0) + c}; },
        trait::kPackedSources),
    defineOp("dot4_u32_u8",
             [](U32 a, U32 b, U32 c) { return ClampableResult<U32>{computeDotProduct(a, b, 8, 0) + c}; }),
    defineOp("dot8_u32_u4",
             [](U32 a, U32 b, U32 c) { return ClampableResult<U32>{computeDotProduct(a, b, 4, 0) + c}; }),
    defineOp(
        "dot2_i32_i16",
        [](U32 a, U32 b, I32 c) { return ClampableResult<I32>{computeDotProduct(a, b, 16, 3) + c}; },
        trait::kPackedSources),
    defineOp("dot2c_i32_i16",
             [](U32 a, U32 b, I32 c) { return ClampableResult<I32>{computeDotProduct(a, b, 16, 3) + c}; }),
    defineOp("dot4_i32_i8 dot4c_i32_i8",
             [](U32 a, U32 b, I32 c) { return ClampableResult<I32>{computeDotProduct(a, b, 8, 3) + c}; }),
    defineOp("dot8_i32_i4 dot8c_i32_i4",
             [](U32 a, U32 b, I32 c) { return ClampableResult<I32>{computeDotProduct(a, b, 4, 3) + c}; }),
    defineOp(
        "dot4_i32_iu8",
        [](U32 a, U32 b, I32 c,
           LaneControls
               controls) { return ClampableResult<I32>{computeDotProduct(a, b, 8, controls.negMask) + c}; },
        trait::kNegMeansSigned),
    defineOp(
        "dot8_i32_iu4",
        [](U32 a, U32 b, I32 c,
           LaneControls
               controls) { return ClampableResult<I32>{computeDotProduct(a, b, 4, controls.negMask) + c}; },
        trait::kNegMeansSigned),
};

constexpr LaneTable kTables[] = {
    {"", kOtherOperations},
    {"_u16", kArithmeticOperations<U16>},
    {"_i16", kArithmeticOperations<I16>},
    {"_u32", kArithmeticOperations<U32>},
    {"_i32", kArithmeticOperations<I32>},
    {"_b16", kBitwiseOperations<U16>},
    {"_b32", kBitwiseOperations<U32>},
};

/// Executes v_mqsad_u32_u8, whose four-dword result is too wide for a LaneOperation.
void executeQuadSad(Wave& wave, const DecodedInst& decoded) {
  const isa::Inst& inst = decoded.inst;
  const Lanes low = readLanes(wave, inst, inst.src[0]), high = readLanes(wave, inst, inst.src[0], 1);
  const Lanes reference = readLanes(wave, inst, inst.src[1]);
  const I64 limit = inst.fields.flags & isa::flag::kClamp ? UINT32_MAX : INT64_MAX;
  for (unsigned i = 0; i < 4; ++i) {
    forEachLane(wave.getExec(), [&](unsigned lane) {
      const I64 sum = computeSad(joinHalves(low[lane], high[lane]) >> 8 * i, reference[lane], 8, true);
      wave.getVector(inst.dst[0], i)[lane] = std::min(sum + wave.getVector(inst.src[2], i)[lane], limit);
    });
  }
}

}  // namespace

DecodedInst::Handler bindQuadSad(DecodedInst& decoded, std::string_view /*name*/, const Target& /*target*/) {
  return decoded.inst.op == isa::Op::v_mqsad_u32_u8 ? executeQuadSad : nullptr;
}

std::span<const LaneTable> getIntegerTables() { return kTables; }

}  // namespace riptide::sim
