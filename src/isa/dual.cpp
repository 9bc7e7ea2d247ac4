// The VOPD opcodes and mnemonics of each ISA, from tables/dual.def.
#include "isa/op.h"

namespace riptide::isa {
namespace {

constexpr uint8_t none = 0xff;  // NOLINT(readability-identifier-naming)

struct DualRow {
  Op op;
  Isa isa;
  uint8_t opcode;
  char mnemonic[28];
};

/// Row 0 stands for every operation that dual.def does not list.
constexpr DualRow kDualRows[] = {
    {Op::label, kRootIsa, none, ""},
#define DUAL(name, isa, opcode, mnemonic) {Op::name, Isa::isa, opcode, #mnemonic},
#include "isa/tables/dual.def"
#undef DUAL
};

constexpr auto kRowIndices = [] {
  std::array<std::array<uint8_t, kOpCount>, kIsaCount> indices{};
  for (unsigned isa = 0; isa < kIsaCount; ++isa) {
    indices[isa] = indices[unsigned(getParentIsa(Isa(isa)))];
    for (unsigned row = 0; row < std::size(kDualRows); ++row)
      if (kDualRows[row].isa == Isa(isa)) indices[isa][unsigned(kDualRows[row].op)] = uint8_t(row);
  }
  return indices;
}();

const DualRow& getDualRow(Op op, Isa isa) { return kDualRows[kRowIndices[unsigned(isa)][unsigned(op)]]; }

}  // namespace

std::optional<uint8_t> getDualOpcode(Op op, Isa isa) {
  const uint8_t opcode = getDualRow(op, isa).opcode;
  return opcode == none ? std::nullopt : std::optional(opcode);
}

std::string_view getDualMnemonic(Op op, Isa isa) {
  const DualRow& row = getDualRow(op, isa);
  return row.opcode == none ? getMnemonic(op, isa) : row.mnemonic;
}

}  // namespace riptide::isa
