// Opcode tables for ALU operations and comparisons.
#include "gcn/isel/alu_table.h"

#include <array>

namespace riptide::gcn {
namespace {

using enum isa::Op;
using ir::Op;

constexpr isa::Op kNoOp = label;

struct Entry {
  Op op;
  isa::Op scalar32;
  isa::Op vector32;
  isa::Op scalar64 = kNoOp;
  isa::Op vector64 = kNoOp;
  isa::Op vector16 = kNoOp;
};

// The VALU shifts take their operands in reverse order.
// clang-format off
constexpr Entry kEntries[] = {
    // operation        scalar 32        vector 32            scalar 64       vector 64         vector 16
    {Op::Add,           s_add_i32,       v_add_nc_u32},
    {Op::Sub,           s_sub_i32,       v_sub_nc_u32},
    {Op::Mul,           s_mul_i32,       v_mul_lo_u32},
    {Op::MulU24,        s_mul_i32,       v_mul_u32_u24},
    {Op::MulS24,        s_mul_i32,       v_mul_i32_i24},
    {Op::MulHighU,      s_mul_hi_u32,    v_mul_hi_u32},
    {Op::MulHighS,      s_mul_hi_i32,    v_mul_hi_i32},
    {Op::And,           s_and_b32,       v_and_b32,           s_and_b64},
    {Op::Or,            s_or_b32,        v_or_b32,            s_or_b64},
    {Op::Xor,           s_xor_b32,       v_xor_b32,           s_xor_b64},
    {Op::Shl,           s_lshl_b32,      v_lshlrev_b32,       s_lshl_b64,     v_lshlrev_b64},
    {Op::LShr,          s_lshr_b32,      v_lshrrev_b32,       s_lshr_b64,     v_lshrrev_b64},
    {Op::AShr,          s_ashr_i32,      v_ashrrev_i32,       s_ashr_i64,     v_ashrrev_i64},
    {Op::SMin,          s_min_i32,       v_min_i32},
    {Op::SMax,          s_max_i32,       v_max_i32},
    {Op::UMin,          s_min_u32,       v_min_u32},
    {Op::UMax,          s_max_u32,       v_max_u32},
    {Op::FieldU,        s_bfe_u32,       v_bfe_u32},
    {Op::FieldS,        s_bfe_i32,       v_bfe_i32},
    {Op::FunnelRight,   kNoOp,              v_alignbit_b32},
    {Op::PopCount,      s_bcnt1_i32_b32, v_bcnt_u32_b32},
    {Op::LeadingZeros,  s_clz_i32_u32,   v_clz_i32_u32},
    {Op::TrailingZeros, s_ctz_i32_b32,   v_ctz_i32_b32},
    {Op::BitReverse,    s_brev_b32,      v_bfrev_b32},
    {Op::FAdd,          kNoOp,              v_add_f32,           kNoOp,             v_add_f64,        v_add_f16},
    {Op::FMul,          kNoOp,              v_mul_f32,           kNoOp,             v_mul_f64,        v_mul_f16},
    {Op::Fma,           kNoOp,              v_fma_f32,           kNoOp,             v_fma_f64,        v_fma_f16},
    {Op::FMad,          kNoOp,              v_mad_f32},
    {Op::FMin,          kNoOp,              v_min_f32,           kNoOp,             v_min_f64,        v_min_f16},
    {Op::FMax,          kNoOp,              v_max_f32,           kNoOp,             v_max_f64,        v_max_f16},
    {Op::Floor,         kNoOp,              v_floor_f32,         kNoOp,             v_floor_f64,      v_floor_f16},
    {Op::Ceil,          kNoOp,              v_ceil_f32,          kNoOp,             v_ceil_f64,       v_ceil_f16},
    {Op::Trunc,         kNoOp,              v_trunc_f32,         kNoOp,             v_trunc_f64,      v_trunc_f16},
    {Op::RoundEven,     kNoOp,              v_rndne_f32,         kNoOp,             v_rndne_f64,      v_rndne_f16},
    {Op::Fract,         kNoOp,              v_fract_f32,         kNoOp,             v_fract_f64,      v_fract_f16},
    {Op::Ldexp,         kNoOp,              v_ldexp_f32,         kNoOp,             v_ldexp_f64,      v_ldexp_f16},
    {Op::Mantissa,      kNoOp,              v_frexp_mant_f32,    kNoOp,             v_frexp_mant_f64, v_frexp_mant_f16},
    {Op::Exponent,      kNoOp,              v_frexp_exp_i32_f32},
    {Op::Exponent64,    kNoOp,              v_frexp_exp_i32_f64},
    {Op::Rcp,           kNoOp,              v_rcp_f32,           kNoOp,             v_rcp_f64,        v_rcp_f16},
    {Op::Rsq,           kNoOp,              v_rsq_f32,           kNoOp,             v_rsq_f64,        v_rsq_f16},
    {Op::Sqrt,          kNoOp,              v_sqrt_f32,          kNoOp,             v_sqrt_f64,       v_sqrt_f16},
    {Op::Exp2,          kNoOp,              v_exp_f32,           kNoOp,             kNoOp,               v_exp_f16},
    {Op::Log2,          kNoOp,              v_log_f32,           kNoOp,             kNoOp,               v_log_f16},
    {Op::Sin,           kNoOp,              v_sin_f32,           kNoOp,             kNoOp,               v_sin_f16},
    {Op::Cos,           kNoOp,              v_cos_f32,           kNoOp,             kNoOp,               v_cos_f16},
    {Op::F16ToF32,      kNoOp,              v_cvt_f32_f16},
    {Op::F32ToF16,      kNoOp,              kNoOp,                  kNoOp,             kNoOp,               v_cvt_f16_f32},
    {Op::F32ToF64,      kNoOp,              kNoOp,                  kNoOp,             v_cvt_f64_f32},
    {Op::F64ToF32,      kNoOp,              v_cvt_f32_f64},
    {Op::SToF32,        kNoOp,              v_cvt_f32_i32},
    {Op::UToF32,        kNoOp,              v_cvt_f32_u32},
    {Op::SToF64,        kNoOp,              kNoOp,                  kNoOp,             v_cvt_f64_i32},
    {Op::UToF64,        kNoOp,              kNoOp,                  kNoOp,             v_cvt_f64_u32},
    {Op::F32ToS,        kNoOp,              v_cvt_i32_f32},
    {Op::F32ToU,        kNoOp,              v_cvt_u32_f32},
    {Op::F64ToS,        kNoOp,              v_cvt_i32_f64},
    {Op::F64ToU,        kNoOp,              v_cvt_u32_f64},
};

/// Indexed by the comparison's outcome mask minus one: eq, gt, ge, lt, le, ne.
constexpr isa::Op kIntegerCompares[6][6] = {
    // scalar U32  scalar I32    vector U32    vector I32    vector U64    vector I64
    {s_cmp_eq_u32, s_cmp_eq_u32, v_cmp_eq_u32, v_cmp_eq_u32, v_cmp_eq_u64, v_cmp_eq_u64},
    {s_cmp_gt_u32, s_cmp_gt_i32, v_cmp_gt_u32, v_cmp_gt_i32, v_cmp_gt_u64, v_cmp_gt_i64},
    {s_cmp_ge_u32, s_cmp_ge_i32, v_cmp_ge_u32, v_cmp_ge_i32, v_cmp_ge_u64, v_cmp_ge_i64},
    {s_cmp_lt_u32, s_cmp_lt_i32, v_cmp_lt_u32, v_cmp_lt_i32, v_cmp_lt_u64, v_cmp_lt_i64},
    {s_cmp_le_u32, s_cmp_le_i32, v_cmp_le_u32, v_cmp_le_i32, v_cmp_le_u64, v_cmp_le_i64},
    {s_cmp_lg_u32, s_cmp_lg_u32, v_cmp_ne_u32, v_cmp_ne_u32, v_cmp_ne_u64, v_cmp_ne_u64},
};

#define ROW(name) {v_cmp_##name##_f16, v_cmp_##name##_f32, v_cmp_##name##_f64}
constexpr isa::Op kFloatCompares[14][3] = {
    ROW(eq), ROW(gt),  ROW(ge),  ROW(lt),  ROW(le),  ROW(lg),  ROW(o),
    ROW(u),  ROW(nlg), ROW(nle), ROW(nlt), ROW(nge), ROW(ngt), ROW(neq),
};
#undef ROW
// clang-format on

constexpr auto kOpcodeTable = [] {
  std::array<std::array<AluOpcodes, 3>, std::size(ir::trait::kOpTraits)> table{};
  for (const Entry& entry : kEntries)
    table[unsigned(entry.op)] = {
        {{kNoOp, entry.vector16}, {entry.scalar32, entry.vector32}, {entry.scalar64, entry.vector64}}};
  return table;
}();

}  // namespace

const AluOpcodes& getAluOpcodes(ir::Op op, ir::Type type) {
  return kOpcodeTable[unsigned(op)][getWidthIndex(type)];
}

AluOpcodes getCompareOpcodes(ir::Comparison comparison, bool isFloat) {
  if (isFloat) return {kNoOp, kFloatCompares[comparison.outcomes - 1][getWidthIndex(comparison.type)]};
  const isa::Op* const opcodes = kIntegerCompares[comparison.outcomes - 1];
  const unsigned signIndex = comparison.isSigned ? 1 : 0;
  if (comparison.type != ir::Type::B64) return {opcodes[signIndex], opcodes[2 + signIndex]};
  return {!comparison.isEquality()                     ? kNoOp
          : comparison.outcomes == ir::outcome::kEqual ? s_cmp_eq_u64
                                                       : s_cmp_lg_u64,
          opcodes[4 + signIndex]};
}

}  // namespace riptide::gcn
