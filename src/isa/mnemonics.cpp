// The mnemonic of each operation in each ISA. All names are in one string pool, so the tables hold offsets and need
// no relocations.
#include <cstddef>

#include "isa/op.h"

namespace riptide::isa {
namespace {

struct StringPool {
#define OP(name, ...) char name[sizeof #name] = #name;
#define RENAME(op, name, ...) char op##name[sizeof #name] = #name;
  OP(label, )
#include "isa/tables/all.def"
#include "isa/tables/renames.def"
#undef OP
#undef RENAME
};
constexpr StringPool kStringPool;
static_assert(sizeof(StringPool) <= UINT16_MAX);

constexpr uint16_t kNameOffsets[kOpCount] = {
#define OP(name, ...) offsetof(StringPool, name),
    OP(label, )
#include "isa/tables/all.def"
#undef OP
};

struct Rename {
  Op op;
  IsaMask isaMask;
  uint16_t nameOffset;
};

constexpr IsaMask makeIsaMask(std::initializer_list<Isa> isas) {
  IsaMask mask = 0;
  for (const Isa isa : isas) mask |= getIsaBit(isa);
  return mask;
}

using enum Isa;

constexpr Rename kRenames[] = {
#define RENAME(op, name, ...) {Op::op, makeIsaMask({__VA_ARGS__}), offsetof(StringPool, op##name)},
#include "isa/tables/renames.def"
#undef RENAME
};

struct MnemonicTable {
  uint16_t offsets[kIsaCount][kOpCount];
};

/// The ISA whose mnemonics name the enumerators of Op.
constexpr Isa kNamingIsa = Isa::Gfx11;

constexpr MnemonicTable kMnemonics = [] {
  MnemonicTable table{};
  for (unsigned index = 0; index < kIsaCount; ++index) {
    const auto isa = Isa(index);
    const bool inherits = isa != kRootIsa && isa != kNamingIsa;
    const uint16_t* inherited = inherits ? table.offsets[unsigned(getParentIsa(isa))] : kNameOffsets;
    for (unsigned op = 0; op < kOpCount; ++op) table.offsets[index][op] = inherited[op];
    for (const Rename& rename : kRenames)
      if ((rename.isaMask & getIsaBit(isa)) != 0) table.offsets[index][unsigned(rename.op)] = rename.nameOffset;
  }
  return table;
}();

std::string_view getPooledString(uint16_t offset) { return reinterpret_cast<const char*>(&kStringPool) + offset; }

}  // namespace

std::string_view getOpName(Op op) { return getPooledString(kNameOffsets[unsigned(op)]); }

std::string_view getMnemonic(Op op, Isa isa) {
  return getPooledString(kMnemonics.offsets[unsigned(isa)][unsigned(op)]);
}

}  // namespace riptide::isa
