// Mnemonic lookup. The hash table of all mnemonics is built at compile time, so it needs no run-time
// initialisation.
#include "isa/assembler/find_op.h"

#include <algorithm>
#include <array>

namespace riptide::isa::syntax {
namespace {

/// More buckets shorten the probe sequences and enlarge the binary. They must outnumber the mnemonics.
constexpr unsigned kBucketIndexBits = 13;
constexpr unsigned kBucketCount = 1 << kBucketIndexBits;

constexpr unsigned computeBucket(const char* text, size_t size) {
  uint32_t hash = 0;
  for (size_t i = 0; i < size; ++i) hash = hash * 31 + uint8_t(text[i]);
  return hash * 0x9e3779b1U >> (32 - kBucketIndexBits);  // Fibonacci hashing
}

struct MnemonicEntry {
  Op op;
  uint16_t bucket;
};

template <size_t kSize>
constexpr MnemonicEntry makeMnemonicEntry(Op op, const char (&text)[kSize]) {
  return {op, uint16_t(computeBucket(text, kSize - 1))};
}

constexpr MnemonicEntry kMnemonicEntries[] = {
#define OP(name, ...) makeMnemonicEntry(Op::name, #name),
#define RENAME(op, name, ...) makeMnemonicEntry(Op::op, #name),
#include "isa/tables/all.def"
#include "isa/tables/renames.def"
#undef OP
#undef RENAME
};

static_assert(std::size(kMnemonicEntries) < kBucketCount);

/// The table uses open addressing with linear probing. Op::label marks an empty bucket.
constexpr std::array<Op, kBucketCount> kHashTable = [] {
  std::array<Op, kBucketCount> table{};
  for (const MnemonicEntry& entry : kMnemonicEntries) {
    unsigned bucket = entry.bucket;
    while (table[bucket] != Op::label) bucket = (bucket + 1) % kBucketCount;
    table[bucket] = entry.op;
  }
  return table;
}();

/// Returns 0 if `text` is not a mnemonic of `op` in any ISA. Otherwise, a higher score is a closer match to
/// `target`.
unsigned scoreMatch(Op op, std::string_view text, const Target& target) {
  unsigned bestScore = 0;
  for (unsigned isa = 0; isa < kIsaCount; ++isa) {
    if (getOpInfo(op).opcodes[isa].getFormat() == Format::None || getMnemonic(op, Isa(isa)) != text) continue;
    bestScore = std::max(bestScore, isAvailable(op, target) && !isNewerThan(Isa(isa), target.isa) ? 2 + isa : 1);
  }
  return bestScore;
}

}  // namespace

std::optional<Op> findOp(std::string_view text, const Target& target) {
  if (text == "v_accvgpr_read") return Op::v_accvgpr_read_b32;
  if (text == "v_accvgpr_write") return Op::v_accvgpr_write_b32;
  std::optional<Op> bestOp;
  unsigned bestScore = 0;
  for (unsigned bucket = computeBucket(text.data(), text.size()); kHashTable[bucket] != Op::label;
       bucket = (bucket + 1) % kBucketCount) {
    const unsigned score = scoreMatch(kHashTable[bucket], text, target);
    if (score <= bestScore) continue;
    bestOp = kHashTable[bucket];
    bestScore = score;
  }
  return bestOp;
}

std::optional<Op> findDualOp(std::string_view text) {
#define DUAL(name, isa, opcode, mnemonic) \
  if (text == #mnemonic) return Op::name;
#include "isa/tables/dual.def"
#undef DUAL
  return std::nullopt;
}

}  // namespace riptide::isa::syntax
