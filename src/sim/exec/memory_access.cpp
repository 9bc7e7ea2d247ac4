// Parses the data types of loads and stores, and defines the read-modify-write functions of atomic operations.
#include "sim/exec/memory_access.h"

#include <algorithm>

#include "sim/support/bytes.h"
#include "sim/support/floats.h"
#include "sim/support/mnemonics.h"

namespace riptide::sim {
namespace {

using U64 = uint64_t;

struct SizeRow {
  std::string_view mnemonics;
  uint8_t byteCount;
  bool isSigned = false;
};

constexpr SizeRow kSizes[] = {
    {"b8 u8 ubyte", 1}, {"i8 sbyte", 1, true}, {"b16 u16 ushort", 2}, {"i16 sshort", 2, true},
    {"b32 dword", 4},   {"b64 dwordx2", 8},    {"b96 dwordx3", 12},   {"b128 dwordx4", 16},
    {"b256", 32},       {"b512", 64},
};

struct AtomicRow {
  std::string_view mnemonics;
  MemoryAccess::AtomicFunction combine;
};

/// Operands are zero-extended, so one row serves both 32 and 64 bits unless the operation is signed. Scalar atomics
/// use the mnemonics without a type suffix.
constexpr AtomicRow kIntegerAtomics[] = {
    {"swap storexchg", [](U64, U64 data, U64) { return data; }},
    {"cmpswap cmpstore", [](U64 old, U64 data, U64 expected) { return old == expected ? data : old; }},
    {"cmpst", [](U64 old, U64 expected, U64 data) { return old == expected ? data : old; }},
    {"add", [](U64 old, U64 data, U64) { return old + data; }},
    {"sub", [](U64 old, U64 data, U64) { return old - data; }},
    {"rsub", [](U64 old, U64 data, U64) { return data - old; }},
    {"csub sub_clamp", [](U64 old, U64 data, U64) { return old >= data ? old - data : 0; }},
    {"cond_sub", [](U64 old, U64 data, U64) { return old >= data ? old - data : old; }},
    {"wrap", [](U64 old, U64 data, U64 second) { return old >= data ? old - data : old + second; }},
    {"inc", [](U64 old, U64 limit, U64) { return old >= limit ? 0 : old + 1; }},
    {"dec", [](U64 old, U64 limit, U64) { return old == 0 || old > limit ? limit : old - 1; }},
    {"and", [](U64 old, U64 data, U64) { return old & data; }},
    {"or", [](U64 old, U64 data, U64) { return old | data; }},
    {"xor", [](U64 old, U64 data, U64) { return old ^ data; }},
    {"mskor", [](U64 old, U64 mask, U64 data) { return (old & ~mask) | data; }},
    // The low dword is a 12-bit ID, which is incremented if it matches the low dword of `data`.
    {"ordered_add",
     [](U64 old, U64 data, U64) {
       return uint32_t(old) == uint32_t(data) ? joinHalves((old + 1) & 0xfff, (old >> 32) + (data >> 32)) : old;
     }},
    {"min umin", [](U64 old, U64 data, U64) { return std::min(old, data); }},
    {"max umax", [](U64 old, U64 data, U64) { return std::max(old, data); }},
};

template <typename T>
T fromBits(U64 bits) {
  return std::bit_cast<T>(BitsOf<T>(bits));
}
template <typename T>
U64 toBits(T value) {
  return std::bit_cast<BitsOf<T>>(value);
}

template <typename T>
constexpr AtomicRow kSignedAtomics[] = {
    {"min smin", [](U64 old, U64 data, U64) { return fromBits<T>(data) < fromBits<T>(old) ? data : old; }},
    {"max smax", [](U64 old, U64 data, U64) { return fromBits<T>(data) > fromBits<T>(old) ? data : old; }},
};

template <typename T>
constexpr AtomicRow kFloatAtomics[] = {
    {"add", [](U64 old, U64 data, U64) { return toBits(fromBits<T>(old) + fromBits<T>(data)); }},
    {"min", [](U64 old, U64 data,
               U64) { return toBits(computeMinMaxNum(fromBits<T>(old), fromBits<T>(data), false, false)); }},
    {"max", [](U64 old, U64 data,
               U64) { return toBits(computeMinMaxNum(fromBits<T>(old), fromBits<T>(data), true, false)); }},
    {"cmpswap cmpstore fcmpswap",
     [](U64 old, U64 data, U64 expected) { return fromBits<T>(old) == fromBits<T>(expected) ? data : old; }},
    {"cmpst",
     [](U64 old, U64 expected, U64 data) { return fromBits<T>(old) == fromBits<T>(expected) ? data : old; }},
};

template <const FloatFormat& kFormat>
constexpr AtomicRow kPackedAtomics[] = {
    {"pk_add", [](U64 old, U64 data, U64) -> U64 {
       const auto addHalves = [&](unsigned shift) {
         return narrowFloat(widenFloat(old >> shift, kFormat) + widenFloat(data >> shift, kFormat), kFormat);
       };
       return addHalves(0) | addHalves(16) << 16;
     }}};

struct AtomicType {
  std::string_view suffix;
  uint8_t byteCount;
  std::span<const AtomicRow> rows;
};

constexpr AtomicType kAtomicTypes[] = {
    {"_b32", 4, kIntegerAtomics},        {"_u32", 4, kIntegerAtomics},       {"_i32", 4, kSignedAtomics<int32_t>},
    {"_b64", 8, kIntegerAtomics},        {"_u64", 8, kIntegerAtomics},       {"_i64", 8, kSignedAtomics<int64_t>},
    {"_f32", 4, kFloatAtomics<float>},   {"_f64", 8, kFloatAtomics<double>}, {"_f16", 4, kPackedAtomics<kF16>},
    {"_bf16", 4, kPackedAtomics<kBf16>}, {"_x2", 8, kIntegerAtomics},        {"_x2", 8, kSignedAtomics<int64_t>},
    {"_x2", 8, kFloatAtomics<double>},   {"", 4, kIntegerAtomics},           {"", 4, kSignedAtomics<int32_t>},
};

std::optional<MemoryAccess> parseAtomic(std::string_view name) {
  for (const AtomicType& type : kAtomicTypes) {
    std::string_view stem = name;
    if (!removeSuffix(stem, type.suffix)) continue;
    removeSuffix(stem, "_rtn");
    if (const AtomicRow* row = findRow(type.rows, stem))
      return MemoryAccess{
          .kind = MemoryAccess::Kind::Atomic, .byteCount = type.byteCount, .applyAtomic = row->combine};
  }
  return std::nullopt;
}

}  // namespace

std::optional<MemoryAccess> parseMemoryAccess(std::string_view name) {
  if (removePrefix(name, "atomic_")) return parseAtomic(name);
  MemoryAccess access;
  if (removePrefix(name, "store_"))
    access.kind = MemoryAccess::Kind::Store;
  else if (!removePrefix(name, "load_"))
    return std::nullopt;
  // The d16 modifier is a suffix in LDS mnemonics and a prefix in all others.
  if (removePrefix(name, "d16_hi_") || removeSuffix(name, "_d16_hi"))
    access.part = MemoryAccess::Part::HighHalf;
  else if (removePrefix(name, "d16_") || removeSuffix(name, "_d16"))
    access.part = MemoryAccess::Part::LowHalf;
  const SizeRow* size = findRow(kSizes, name);
  if (!size) return std::nullopt;
  access.byteCount = size->byteCount;
  access.isSigned = size->isSigned;
  return access;
}

}  // namespace riptide::sim
