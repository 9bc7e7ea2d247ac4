// Fuzzes the compiler with LLVM bitcode.
//
// Most byte mutations misalign the rest of a block, which the decoder then rejects. So this mutator mostly changes
// one operand of one record, within the bits that it already has.
#include "bitstream_fields.h"
#include "compile_ir.h"
#include "frontend/bitcode/decode_bitcode.h"

namespace riptide {
namespace {

/// Trades coverage of the bitstream's structure and of the strings for coverage of the later stages.
constexpr unsigned kMutationsPerByteMutation = 8;
/// The largest change of an operand by addition. Values are numbered relatively, so neighbours often have one type.
constexpr unsigned kMaxOperandDelta = 4;

uint64_t mutateValue(uint64_t value, unsigned bitCount, std::minstd_rand& random) {
  switch (random() % 4) {
    case 0: return value + 1 + random() % kMaxOperandDelta;
    case 1: return value - 1 - random() % kMaxOperandDelta;
    case 2: return value ^ uint64_t{1} << random() % bitCount;
    default: return random() % 2 == 0 ? random() : uint64_t{0} - random() % 2;
  }
}

/// Returns whether `bytes` has a field to mutate. Chooses the record first, so that long strings do not dominate.
bool mutateField(std::span<uint8_t> bytes, std::minstd_rand& random) {
  const std::vector<std::vector<BitField>> records = findRecordFields(bytes);
  if (records.empty()) return false;
  const std::vector<BitField>& fields = records[random() % records.size()];
  const BitField field = fields[random() % fields.size()];
  writeField(bytes, field, mutateValue(readField(bytes, field), field.bitCount, random));
  return true;
}

}  // namespace

void fuzzOneInput(std::string_view input) {
  if (source::isBitcode(input)) compileIr(input);
}

}  // namespace riptide

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
  using namespace riptide;
  std::minstd_rand random(seed);
  if (mutateSelector(data, size, random)) return size;
  if (random() % kMutationsPerByteMutation != 0 && mutateField({data, size}, random)) return size;
  return LLVMFuzzerMutate(data, size, maxSize);
}
