// Per-lane semantics of the ALU operations. f32 operations flush input and output denormals. Approximate operations
// are modelled as correctly rounded.
#include "sim/r600/operations.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "sim/support/bytes.h"
#include "sim/support/floats.h"

namespace riptide::sim::r600 {
namespace {

using enum Operation::Unit;
using enum Operation::Kind;
using U = uint32_t;

float toFloat(U bits) { return flushDenormal(std::bit_cast<float>(bits)); }
U toBits(double value) { return std::isnan(value) ? 0x7fc00000 : std::bit_cast<U>(flushDenormal(float(value))); }
int32_t toSigned(U bits) { return int32_t(bits); }
U makeMask(bool condition) { return condition ? ~0U : 0; }
U multiplyLegacy(U a, U b) { return toFloat(a) == 0 || toFloat(b) == 0 ? 0 : toBits(toFloat(a) * toFloat(b)); }
U clampInfinity(double value) {
  return toBits(std::isinf(value) ? std::copysign(std::numeric_limits<float>::max(), value) : value);
}
U computeMinMax(U a, U b, bool isMax) { return toBits(computeMinMaxNum(toFloat(a), toFloat(b), isMax, false)); }
/// Converts `a` from revolutions to radians. Returns NaN if `a` is outside [-0.5, 0.5].
double toRadians(U a) { return std::fabs(toFloat(a)) <= 0.5 ? 2 * std::numbers::pi * toFloat(a) : std::nan(""); }

U extractField(U value, U offset, U width, bool isSigned) {
  offset %= 32;
  width = std::min(width % 32, 32 - offset);
  if (width == 0) return 0;
  return isSigned ? U(signExtend(value >> offset, width)) : extractBits(value, offset, width);
}

// clang-format off
#define F(result) []([[maybe_unused]] U a, [[maybe_unused]] U b, [[maybe_unused]] U c) -> U { return result; }
#define LDS(code, sources, result) {kLds + (code), sources, Vector, F(result), Lds}, {kLds + kLdsReturnFlag + (code), sources, Vector, F(result), Lds}
constexpr Operation kOperations[] = {
    {0x00, 2, Any, F(toBits(toFloat(a) + toFloat(b)))},                     // ADD
    {0x01, 2, Any, F(multiplyLegacy(a, b))},                                // MUL
    {0x02, 2, Any, F(toBits(toFloat(a) * toFloat(b)))},                     // MUL_IEEE
    {0x03, 2, Any, F(toBits(toFloat(toFloat(a) >= toFloat(b) ? a : b)))},   // MAX
    {0x04, 2, Any, F(toBits(toFloat(toFloat(a) < toFloat(b) ? a : b)))},    // MIN
    {0x05, 2, Any, F(computeMinMax(a, b, true))},                           // MAX_DX10
    {0x06, 2, Any, F(computeMinMax(a, b, false))},                          // MIN_DX10
    {0x08, 2, Any, F(toBits(toFloat(a) == toFloat(b)))},                    // SETE
    {0x09, 2, Any, F(toBits(toFloat(a) > toFloat(b)))},                     // SETGT
    {0x0a, 2, Any, F(toBits(toFloat(a) >= toFloat(b)))},                    // SETGE
    {0x0b, 2, Any, F(toBits(toFloat(a) != toFloat(b)))},                    // SETNE
    {0x0c, 2, Any, F(makeMask(toFloat(a) == toFloat(b)))},                  // SETE_DX10
    {0x0d, 2, Any, F(makeMask(toFloat(a) > toFloat(b)))},                   // SETGT_DX10
    {0x0e, 2, Any, F(makeMask(toFloat(a) >= toFloat(b)))},                  // SETGE_DX10
    {0x0f, 2, Any, F(makeMask(toFloat(a) != toFloat(b)))},                  // SETNE_DX10
    {0x10, 1, Any, F(toBits(toFloat(a) - std::floor(toFloat(a))))},         // FRACT
    {0x11, 1, Any, F(toBits(std::trunc(toFloat(a))))},                      // TRUNC
    {0x12, 1, Any, F(toBits(std::ceil(toFloat(a))))},                       // CEIL
    {0x13, 1, Any, F(toBits(std::nearbyint(toFloat(a))))},                  // RNDNE
    {0x14, 1, Any, F(toBits(std::floor(toFloat(a))))},                      // FLOOR
    {0x15, 2, Any, F(toSigned(a) >> b % 32)},                               // ASHR
    {0x16, 2, Any, F(a >> b % 32)},                                         // LSHR
    {0x17, 2, Any, F(a << b % 32)},                                         // LSHL
    {0x19, 1, Any, F(a)},                                                   // MOV
    {0x1a, 0, Any, F(0)},                                                   // NOP
    {0x1e, 2, Any, F(a > b), Predicate},                                    // PRED_SETGT_UINT
    {0x1f, 2, Any, F(a >= b), Predicate},                                   // PRED_SETGE_UINT
    {0x20, 2, Any, F(toFloat(a) == toFloat(b)), Predicate},                 // PRED_SETE
    {0x21, 2, Any, F(toFloat(a) > toFloat(b)), Predicate},                  // PRED_SETGT
    {0x22, 2, Any, F(toFloat(a) >= toFloat(b)), Predicate},                 // PRED_SETGE
    {0x23, 2, Any, F(toFloat(a) != toFloat(b)), Predicate},                 // PRED_SETNE
    {0x2d, 2, Any, F(toFloat(a) > toFloat(b)), Kill},                       // KILLGT
    {0x30, 2, Any, F(a & b)},                                               // AND_INT
    {0x31, 2, Any, F(a | b)},                                               // OR_INT
    {0x32, 2, Any, F(a ^ b)},                                               // XOR_INT
    {0x33, 1, Any, F(~a)},                                                  // NOT_INT
    {0x34, 2, Any, F(a + b)},                                               // ADD_INT
    {0x35, 2, Any, F(a - b)},                                               // SUB_INT
    {0x36, 2, Any, F(std::max(toSigned(a), toSigned(b)))},                  // MAX_INT
    {0x37, 2, Any, F(std::min(toSigned(a), toSigned(b)))},                  // MIN_INT
    {0x38, 2, Any, F(std::max(a, b))},                                      // MAX_UINT
    {0x39, 2, Any, F(std::min(a, b))},                                      // MIN_UINT
    {0x3a, 2, Any, F(makeMask(a == b))},                                    // SETE_INT
    {0x3b, 2, Any, F(makeMask(toSigned(a) > toSigned(b)))},                 // SETGT_INT
    {0x3c, 2, Any, F(makeMask(toSigned(a) >= toSigned(b)))},                // SETGE_INT
    {0x3d, 2, Any, F(makeMask(a != b))},                                    // SETNE_INT
    {0x3e, 2, Any, F(makeMask(a > b))},                                     // SETGT_UINT
    {0x3f, 2, Any, F(makeMask(a >= b))},                                    // SETGE_UINT
    {0x42, 2, Any, F(a == b), Predicate},                                   // PRED_SETE_INT
    {0x43, 2, Any, F(toSigned(a) > toSigned(b)), Predicate},                // PRED_SETGT_INT
    {0x44, 2, Any, F(toSigned(a) >= toSigned(b)), Predicate},               // PRED_SETGE_INT
    {0x45, 2, Any, F(a != b), Predicate},                                   // PRED_SETNE_INT
    {0x50, 1, Any, F(convertToInteger<int32_t>(std::nearbyint(toFloat(a))))},  // FLT_TO_INT
    {0x51, 1, Any, F(reverseBits(a) >> 32)},                                // BFREV_INT
    {0x52, 2, Any, F(a + b < a)},                                           // ADDC_UINT
    {0x53, 2, Any, F(a < b)},                                               // SUBB_UINT
    {0x54, 0, Any, F(0), Barrier},                                          // GROUP_BARRIER
    {0x5b, 2, Vector, F(signExtend(a, 24) * signExtend(b, 24))},            // MUL_INT24
    {0x5c, 2, Vector, F(signExtend(a, 24) * signExtend(b, 24) >> 32)},      // MULHI_INT24
    {0x81, 1, Transcendental, F(toBits(std::exp2(double{toFloat(a)})))},    // EXP_IEEE
    {0x83, 1, Transcendental, F(toBits(std::log2(double{toFloat(a)})))},    // LOG_IEEE
    {0x84, 1, Transcendental, F(clampInfinity(1.0 / toFloat(a)))},          // RECIP_CLAMPED
    {0x86, 1, Transcendental, F(toBits(1.0 / toFloat(a)))},                 // RECIP_IEEE
    {0x87, 1, Transcendental, F(clampInfinity(1 / std::sqrt(double{toFloat(a)})))},  // RECIPSQRT_CLAMPED
    {0x89, 1, Transcendental, F(toBits(1 / std::sqrt(double{toFloat(a)})))},  // RECIPSQRT_IEEE
    {0x8a, 1, Transcendental, F(toBits(std::sqrt(double{toFloat(a)})))},    // SQRT_IEEE
    {0x8d, 1, Transcendental, F(toBits(std::sin(toRadians(a))))},           // SIN
    {0x8e, 1, Transcendental, F(toBits(std::cos(toRadians(a))))},           // COS
    {0x8f, 2, Multiply, F(a * b)},                                          // MULLO_INT
    {0x90, 2, Multiply, F(int64_t{toSigned(a)} * toSigned(b) >> 32)},       // MULHI_INT
    {0x91, 2, Multiply, F(a * b)},                                          // MULLO_UINT
    {0x92, 2, Multiply, F(uint64_t{a} * b >> 32)},                          // MULHI_UINT
    {0x94, 1, Scalar, F(a <= 1 ? ~0U : (uint64_t{1} << 32) / a)},           // RECIP_UINT
    {0x9a, 1, Scalar, F(convertToInteger<U>(std::nearbyint(toFloat(a))))},  // FLT_TO_UINT
    {0x9b, 1, Scalar, F(toBits(toSigned(a)))},                              // INT_TO_FLT
    {0x9c, 1, Scalar, F(toBits(a))},                                        // UINT_TO_FLT
    {0xa0, 2, Vector, F(((1U << a % 32) - 1) << b % 32)},                   // BFM_INT
    {0xa2, 1, Vector, F(narrowFloat(toFloat(a), kF16))},                    // FLT32_TO_FLT16
    {0xa3, 1, Vector, F(toBits(widenFloat(a, kF16)))},                      // FLT16_TO_FLT32
    {0xaa, 1, Vector, F(std::popcount(a))},                                 // BCNT_INT
    {0xab, 1, Vector, F(a == 0 ? -1 : std::countl_zero(a))},                // FFBH_UINT
    {0xac, 1, Vector, F(a == 0 ? -1 : std::countr_zero(a))},                // FFBL_INT
    {0xb2, 2, Vector, F(uint64_t{extractBits(a, 0, 24)} * extractBits(b, 0, 24) >> 32)},  // MULHI_UINT24
    {0xb5, 2, Vector, F(extractBits(a, 0, 24) * extractBits(b, 0, 24))},    // MUL_UINT24
    {0xbe, 2, Vector, F(multiplyLegacy(a, b)), Dot},                        // DOT4
    {0xc0, 2, Vector, F(a), Cube},                                          // CUBE
    {0xcc, 1, Vector, F(a), Address},                                       // MOVA_INT
    {kOp3 + 0x04, 3, Vector, F(extractField(a, b, c, false))},              // BFE_UINT
    {kOp3 + 0x05, 3, Vector, F(extractField(a, b, c, true))},               // BFE_INT
    {kOp3 + 0x06, 3, Vector, F((a & b) | (~a & c))},                        // BFI_INT
    {kFma,        3, Vector, F(toBits(std::fma(toFloat(a), toFloat(b), toFloat(c))))},  // FMA
    {kOp3 + 0x08, 3, Vector, F(signExtend(a, 24) * signExtend(b, 24) + c)},  // MULADD_INT24
    {kOp3 + 0x0c, 3, Vector, F(joinHalves(b, a) >> c % 32)},                // BIT_ALIGN_INT
    {kOp3 + 0x10, 3, Vector, F(extractBits(a, 0, 24) * extractBits(b, 0, 24) + c)},  // MULADD_UINT24
    {kOp3 + 0x14, 3, Any, F(toBits(toFloat(multiplyLegacy(a, b)) + toFloat(c)))},  // MULADD
    {kOp3 + 0x18, 3, Any, F(toBits(toFloat(toBits(toFloat(a) * toFloat(b))) + toFloat(c)))},  // MULADD_IEEE
    {kOp3 + 0x19, 3, Any, F(toFloat(a) == 0 ? b : c)},                      // CNDE
    {kOp3 + 0x1a, 3, Any, F(toFloat(a) > 0 ? b : c)},                       // CNDGT
    {kOp3 + 0x1b, 3, Any, F(toFloat(a) >= 0 ? b : c)},                      // CNDGE
    {kOp3 + 0x1c, 3, Any, F(a == 0 ? b : c)},                               // CNDE_INT
    {kOp3 + 0x1d, 3, Any, F(toSigned(a) > 0 ? b : c)},                      // CNDGT_INT
    {kOp3 + 0x1e, 3, Any, F(toSigned(a) >= 0 ? b : c)},                     // CNDGE_INT
    LDS(0x00, 2, a + b),                                                    // ADD
    LDS(0x01, 2, a - b),                                                    // SUB
    LDS(0x03, 2, a >= b ? 0 : a + 1),                                       // INC
    LDS(0x04, 2, a == 0 || a > b ? b : a - 1),                              // DEC
    LDS(0x05, 2, std::min(toSigned(a), toSigned(b))),                       // MIN_INT
    LDS(0x06, 2, std::max(toSigned(a), toSigned(b))),                       // MAX_INT
    LDS(0x07, 2, std::min(a, b)),                                           // MIN_UINT
    LDS(0x08, 2, std::max(a, b)),                                           // MAX_UINT
    LDS(0x09, 2, a & b),                                                    // AND
    LDS(0x0a, 2, a | b),                                                    // OR
    LDS(0x0b, 2, a ^ b),                                                    // XOR
    LDS(0x0d, 2, b),                                                        // WRITE, XCHG_RET
    LDS(0x10, 3, a == b ? c : a),                                           // CMP_STORE, CMP_XCHG_RET
    {kLds + 0x12, 2, Vector, F(b), Lds},                                    // BYTE_WRITE
    {kLds + 0x13, 2, Vector, F(b), Lds},                                    // SHORT_WRITE
    {kLds + 0x32, 1, Vector, F(a), Lds},                                    // READ_RET
    {kLds + 0x36, 1, Vector, F(a), Lds},                                    // BYTE_READ_RET
    {kLds + 0x37, 1, Vector, F(a), Lds},                                    // UBYTE_READ_RET
    {kLds + 0x38, 1, Vector, F(a), Lds},                                    // SHORT_READ_RET
    {kLds + 0x39, 1, Vector, F(a), Lds},                                    // USHORT_READ_RET
};
#undef LDS
#undef F
// clang-format on

}  // namespace

const Operation* findOperation(unsigned code) {
  const auto* found = std::ranges::find(kOperations, code, &Operation::code);
  return found == std::end(kOperations) ? nullptr : found;
}

std::pair<unsigned, bool> getLdsAccessWidth(unsigned code) {
  code -= kLds;
  const bool isByte = code == 0x12 || code == 0x36 || code == 0x37, isShort = code == 0x13 || code >= 0x38;
  return {isByte ? 1 : isShort ? 2 : 4, code == 0x36 || code == 0x38};
}

uint32_t sumProducts(std::array<uint32_t, 4> products) {
  double sum = 0;
  for (uint32_t product : products) sum += toFloat(product);
  return toBits(sum);
}

/// Returns the two face coordinates, twice the major axis, and the face index.
std::array<uint32_t, 4> selectCubeFace(uint32_t xBits, uint32_t yBits, uint32_t zBits) {
  const float x = toFloat(xBits), y = toFloat(yBits), z = toFloat(zBits);
  const auto packResult = [](float t, float s, float major, int face) {
    return std::array{toBits(t), toBits(s), toBits(2 * major), toBits(major < 0 ? face + 1 : face)};
  };
  if (std::fabs(z) >= std::fabs(x) && std::fabs(z) >= std::fabs(y)) return packResult(-y, z < 0 ? -x : x, z, 4);
  return std::fabs(y) >= std::fabs(x) ? packResult(y < 0 ? -z : z, x, y, 2) : packResult(-y, x < 0 ? z : -z, x, 0);
}

uint32_t clampToUnit(uint32_t bits) { return toFloat(bits) > 0 ? toBits(std::min(toFloat(bits), 1.0F)) : 0; }

}  // namespace riptide::sim::r600
