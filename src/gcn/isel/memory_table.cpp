// Opcode tables for loads, stores and atomics.
#include "gcn/isel/memory_table.h"

namespace riptide::gcn {
namespace {

using enum isa::Op;

constexpr isa::Op kNoOp = label;

// clang-format off
#define ROW(name) {ds_##name, flat_##name, global_##name, scratch_##name, buffer_##name}
constexpr isa::Op kLoads[][5] = {ROW(load_u8),  ROW(load_u16), ROW(load_b32), ROW(load_b64), ROW(load_b96),
                                 ROW(load_b128), ROW(load_i8), ROW(load_i16)};
constexpr isa::Op kStores[][5] = {ROW(store_b8),  ROW(store_b16), ROW(store_b32), ROW(store_b64), ROW(store_b96),
                                  ROW(store_b128),
    {ds_store_b8_d16_hi, flat_store_d16_hi_b8, global_store_d16_hi_b8, scratch_store_d16_hi_b8, buffer_store_d16_hi_b8},
    {ds_store_b16_d16_hi, flat_store_d16_hi_b16, global_store_d16_hi_b16, scratch_store_d16_hi_b16,
     buffer_store_d16_hi_b16}};
constexpr isa::Op kLoadsIntoHighHalf[] = {ds_load_u16_d16_hi, flat_load_d16_hi_b16, global_load_d16_hi_b16,
                                          scratch_load_d16_hi_b16, buffer_load_d16_hi_b16};
#undef ROW

struct AtomicOpcodes {
  isa::Op local;
  isa::Op localReturning;
  isa::Op flat;
  isa::Op global;
  isa::Op buffer;
};

#define MEMORY(name) flat_atomic_##name, global_atomic_##name, buffer_atomic_##name
#define ROW(name, type) {ds_##name##_##type, ds_##name##_rtn_##type, MEMORY(name##_##type)}
#define BOTH(name, letter) {ROW(name, letter##32), ROW(name, letter##64)}
/// Indexed by ir::AtomicOp, then by width (32 or 64 bits).
constexpr AtomicOpcodes kAtomics[][2] = {
    {{kNoOp, ds_storexchg_rtn_b32, MEMORY(swap_b32)}, {kNoOp, ds_storexchg_rtn_b64, MEMORY(swap_b64)}},
    {{ds_cmpstore_b32, ds_cmpstore_rtn_b32, MEMORY(cmpswap_b32)},
     {ds_cmpstore_b64, ds_cmpstore_rtn_b64, MEMORY(cmpswap_b64)}},
    BOTH(add, u), BOTH(sub, u), BOTH(and, b), BOTH(or, b), BOTH(xor, b),
    BOTH(min, i), BOTH(max, i), BOTH(min, u), BOTH(max, u), BOTH(inc, u), BOTH(dec, u),
    BOTH(add, f), BOTH(min, f), BOTH(max, f),
    {ROW(pk_add, f16)}, {ROW(pk_add, bf16)},
    {ROW(cond_sub, u32)},
    {{ds_sub_clamp_u32, ds_sub_clamp_rtn_u32, flat_atomic_sub_clamp_u32, global_atomic_csub_u32, buffer_atomic_csub_u32}},
};
#undef BOTH
#undef ROW
#undef MEMORY
// clang-format on

/// Returns the column of `format` in the tables of loads and stores.
unsigned getFormatIndex(isa::Format format) {
  using enum isa::Format;
  static_assert(areConsecutive({Ds, Flat, Global, Scratch, Mubuf}));
  return unsigned(format) - unsigned(isa::Format::Ds);
}
unsigned getSizeIndex(unsigned byteCount) { return byteCount < 4 ? byteCount - 1 : 1 + byteCount / 4; }

}  // namespace

isa::Op getLoadOpcode(isa::Format format, unsigned byteCount, bool signExtends) {
  return kLoads[getSizeIndex(byteCount) + (signExtends ? 6 : 0)][getFormatIndex(format)];
}

isa::Op getD16HighLoadOpcode(isa::Format format) { return kLoadsIntoHighHalf[getFormatIndex(format)]; }

isa::Op getStoreOpcode(isa::Format format, unsigned byteCount, bool fromHighHalf) {
  return kStores[getSizeIndex(byteCount) + (fromHighHalf ? 6 : 0)][getFormatIndex(format)];
}

isa::Op getLdsPairOpcode(bool isStore, unsigned elementByteCount, bool isStrided) {
  if (elementByteCount == 4) {
    if (isStore) return isStrided ? ds_store_2addr_stride64_b32 : ds_store_2addr_b32;
    return isStrided ? ds_load_2addr_stride64_b32 : ds_load_2addr_b32;
  }
  if (isStore) return isStrided ? ds_store_2addr_stride64_b64 : ds_store_2addr_b64;
  return isStrided ? ds_load_2addr_stride64_b64 : ds_load_2addr_b64;
}

isa::Op getAtomicOpcode(isa::Format format, const ir::MemoryOperand& access, bool returns, const Target& target) {
  const bool isWide = access.byteCount == 8;
  const AtomicOpcodes& opcodes = kAtomics[unsigned(access.atomicOp)][isWide ? 1 : 0];
  if (format != isa::Format::Ds)
    return format == isa::Format::Flat     ? opcodes.flat
           : format == isa::Format::Global ? opcodes.global
                                           : opcodes.buffer;
  if (access.atomicOp == ir::AtomicOp::CompareExchange && !isa::isAvailable(opcodes.local, target))
    return returns ? (isWide ? ds_cmpst_rtn_b64 : ds_cmpst_rtn_b32) : (isWide ? ds_cmpst_b64 : ds_cmpst_b32);
  return returns || opcodes.local == kNoOp ? opcodes.localReturning : opcodes.local;
}

}  // namespace riptide::gcn
