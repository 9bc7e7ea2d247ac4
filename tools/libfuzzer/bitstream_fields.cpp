// Shares no code with the bitcode decoder, so that a mutation adds nothing to the decoder's coverage.
#include "bitstream_fields.h"

#include <map>

#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Support/MathExtras.h"

namespace riptide {
namespace {

namespace bitc = llvm::bitc;

/// Bounds the width of an operand, and the work for each bit of the input.
constexpr unsigned kMaxFieldBits = 32, kMaxAbbreviationOperandCount = 64;

struct MalformedStream {};

enum class Encoding : uint8_t { Literal, Fixed, Vbr, Array, Char6, Blob };
struct AbbreviationOperand {
  Encoding encoding = Encoding::Literal;
  unsigned bitCount = 0;
};
using Abbreviation = std::vector<AbbreviationOperand>;

class FieldScanner {
 public:
  explicit FieldScanner(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  void scanStream(std::vector<std::vector<BitField>>& records) {
    readFixed(32);  // the magic number
    while (position_ < bytes_.size() * 8) {
      const uint64_t id = readFixed(blocks_.back().idBitCount);
      fields_.clear();
      switch (id) {
        case bitc::END_BLOCK: leaveBlock(); break;
        case bitc::ENTER_SUBBLOCK: enterBlock(); break;
        case bitc::DEFINE_ABBREV: defineAbbreviation(); break;
        case bitc::UNABBREV_RECORD: scanUnabbreviatedRecord(); break;
        default: scanAbbreviatedRecord(id - bitc::FIRST_APPLICATION_ABBREV);
      }
      const uint64_t block = blocks_.back().id;
      if (!fields_.empty() && block != bitc::BLOCKINFO_BLOCK_ID && block != bitc::METADATA_KIND_BLOCK_ID &&
          block != bitc::OPERAND_BUNDLE_TAGS_BLOCK_ID)
        records.push_back(fields_);
    }
  }

 private:
  struct Block {
    uint64_t id = 0;
    uint64_t idBitCount = 2;
    std::vector<Abbreviation> abbreviations;
  };

  static void checkStream(bool isWellFormed) {
    if (!isWellFormed) throw MalformedStream{};
  }

  uint64_t readFixed(uint64_t bitCount, bool isMutable = false) {
    checkStream(bitCount != 0 && bitCount <= kMaxFieldBits && position_ + bitCount <= bytes_.size() * 8);
    const BitField field{position_, unsigned(bitCount)};
    if (isMutable) fields_.push_back(field);
    position_ += bitCount;
    return readField(bytes_, field);
  }

  uint64_t readVbr(unsigned chunkBitCount, bool isMutable = false) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += chunkBitCount - 1) {
      checkStream(shift < 64);
      value |= readFixed(chunkBitCount - 1, isMutable) << shift;
      if (readFixed(1) == 0) return value;
    }
  }

  void alignToWord() { position_ = llvm::alignTo(position_, 32); }

  void enterBlock() {
    const uint64_t id = readVbr(bitc::BlockIDWidth);
    blocks_.push_back({id, readVbr(bitc::CodeLenWidth), sharedAbbreviations_[id]});
    alignToWord();
    readFixed(bitc::BlockSizeWidth);
  }

  void leaveBlock() {
    checkStream(blocks_.size() > 1);
    blocks_.pop_back();
    alignToWord();
  }

  void defineAbbreviation() {
    const uint64_t operandCount = readVbr(5);
    checkStream(operandCount <= kMaxAbbreviationOperandCount);
    Abbreviation abbreviation(operandCount);
    for (AbbreviationOperand& operand : abbreviation) {
      if (readFixed(1) != 0) {
        readVbr(8);  // the value of a literal
        continue;
      }
      operand.encoding = Encoding(readFixed(3));
      if (operand.encoding != Encoding::Fixed && operand.encoding != Encoding::Vbr) continue;
      operand.bitCount = unsigned(readVbr(5));
      if (operand.bitCount == 0) operand.encoding = Encoding::Literal;
    }
    Block& block = blocks_.back();
    (block.id == bitc::BLOCKINFO_BLOCK_ID ? sharedAbbreviations_[describedBlockId_] : block.abbreviations)
        .push_back(std::move(abbreviation));
  }

  void scanUnabbreviatedRecord() {
    const uint64_t code = readVbr(6, /*isMutable=*/true);
    for (uint64_t remainingCount = readVbr(6); remainingCount != 0; --remainingCount) {
      const uint64_t operand = readVbr(6, /*isMutable=*/true);
      if (blocks_.back().id == bitc::BLOCKINFO_BLOCK_ID && code == bitc::BLOCKINFO_CODE_SETBID)
        describedBlockId_ = operand;
    }
  }

  /// Consumes at least one bit.
  void scanScalar(AbbreviationOperand operand) {
    switch (operand.encoding) {
      case Encoding::Fixed: readFixed(operand.bitCount, /*isMutable=*/true); break;
      case Encoding::Vbr: readVbr(operand.bitCount, /*isMutable=*/true); break;
      case Encoding::Char6: readFixed(6, /*isMutable=*/true); break;
      default: throw MalformedStream{};
    }
  }

  void scanAbbreviatedRecord(uint64_t index) {
    checkStream(index < blocks_.back().abbreviations.size());
    const Abbreviation& abbreviation = blocks_.back().abbreviations[index];
    for (const AbbreviationOperand& operand : abbreviation) {
      if (operand.encoding == Encoding::Array) {
        for (uint64_t remainingCount = readVbr(6); remainingCount != 0; --remainingCount)
          scanScalar(abbreviation.back());
        return;
      }
      if (operand.encoding == Encoding::Blob) {
        const uint64_t byteCount = readVbr(6);
        checkStream(byteCount <= bytes_.size());
        alignToWord();
        position_ += byteCount * 8;
        alignToWord();
      } else if (operand.encoding != Encoding::Literal) {
        scanScalar(operand);
      }
    }
  }

  std::span<const uint8_t> bytes_;
  size_t position_ = 0;  // in bits
  std::vector<Block> blocks_{Block{}};
  std::map<uint64_t, std::vector<Abbreviation>> sharedAbbreviations_;  // from the BLOCKINFO block, by block id
  uint64_t describedBlockId_ = 0;
  std::vector<BitField> fields_;  // of the current record
};

}  // namespace

std::vector<std::vector<BitField>> findRecordFields(std::span<const uint8_t> bytes) {
  std::vector<std::vector<BitField>> records;
  try {
    FieldScanner(bytes).scanStream(records);
  } catch (const MalformedStream&) {
    return records;
  }
  return records;
}

uint64_t readField(std::span<const uint8_t> bytes, BitField field) {
  uint64_t value = 0;
  for (unsigned i = 0; i < field.bitCount; ++i) {
    const size_t bit = field.firstBit + i;
    value |= uint64_t(bytes[bit / 8] >> bit % 8 & 1) << i;
  }
  return value;
}

void writeField(std::span<uint8_t> bytes, BitField field, uint64_t value) {
  const uint64_t difference = readField(bytes, field) ^ value;
  for (unsigned i = 0; i < field.bitCount; ++i) {
    const size_t bit = field.firstBit + i;
    bytes[bit / 8] ^= (difference >> i & 1) << bit % 8;
  }
}

}  // namespace riptide
