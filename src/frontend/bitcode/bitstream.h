// The container format of bitcode: nested blocks of records, each of which is a code and a list of integers.
//
// A cursor reads one block. It moves past a nested block by that block's length, so skipping one costs nothing, and
// entering one takes a new cursor. Every array element occupies at least one bit and an abbreviation has a bounded
// number of fields, so the time and memory that a block needs are linear in its size.
#pragma once

#include <array>
#include <optional>

#include "frontend/bitcode/codes.h"
#include "frontend/bitcode/errors.h"
#include "frontend/source/arena.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Endian.h"

namespace riptide::source::bitcode {

/// Reads fields at a bit position. The bits after the end of `bytes` read as zeros, so a caller checks its position
/// once for many fields.
struct BitReader {
  /// Returns at least the next 57 bits.
  uint64_t peekBits() const {
    const uint64_t offset = position / 8;
    const uint64_t word = LLVM_LIKELY(offset + 8 <= bytes.size())
                              ? llvm::support::endian::read64le(bytes.data() + offset)
                              : loadPartialWord(bytes, offset);
    return word >> position % 8;
  }
  /// `width` is at most 32.
  uint64_t readFixed(unsigned width) {
    const uint64_t bits = peekBits() & ((uint64_t{1} << width) - 1);
    position += width;
    return bits;
  }
  /// Reads chunks of `width` bits, from 2 to 32, in each of which the highest bit tells whether another follows.
  [[gnu::always_inline]] uint64_t readVbr(unsigned width) {
    const uint64_t continuationBit = uint64_t{1} << (width - 1);
    uint64_t chunk = readFixed(width);
    uint64_t value = chunk & (continuationBit - 1);
    for (unsigned shift = width - 1; chunk >= continuationBit; shift += width - 1) {
      if (shift >= 64) throwOutOfRange("the bit count of a variable-width integer", shift);
      chunk = readFixed(width);
      value |= (chunk & (continuationBit - 1)) << shift;
    }
    return value;
  }
  void alignToWord() { position = llvm::alignToPowerOf2(position, 32); }

  [[gnu::cold]] static uint64_t loadPartialWord(llvm::StringRef bytes, uint64_t offset);

  llvm::StringRef bytes;
  uint64_t position = 0;
};

/// The layout of the records that name it: scalar fields, the first of which is the code, and an optional tail.
struct Abbreviation {
  struct Field {
    enum class Encoding : uint8_t { Fixed, Vbr, Char6 };

    uint64_t literal = 0;  // a literal is a Fixed field of width 0
    Encoding encoding = Encoding::Fixed;
    uint8_t width = 0;
  };
  enum class Tail : uint8_t { None, Array, Blob };

  llvm::ArrayRef<Field> scalars;
  Tail tail = Tail::None;
  Field element;  // of an Array
};

/// A decoded record, whose operands are consumed in order. One object serves as the buffer for many records.
class Record {
 public:
  Record() = default;
  Record(const Record&) = delete;
  Record& operator=(const Record&) = delete;

  template <typename Code>
  Code getCode() const {
    return Code(code);
  }
  size_t getRemainingCount() const { return end_ - next_; }
  bool isAtEnd() const { return next_ == end_; }

  uint64_t peekOperand() const {
    if (isAtEnd()) throwMissingOperand();
    return *next_;
  }
  /// Returns the operand that is `distance` after the next one.
  std::optional<uint64_t> peekOptionalOperand(size_t distance) const {
    return distance < getRemainingCount() ? std::optional(next_[distance]) : std::nullopt;
  }
  uint64_t readOperand() {
    if (isAtEnd()) throwMissingOperand();
    return *next_++;
  }
  /// Reads an operand that older producers omit, and that is 0 by default.
  uint64_t readOptionalOperand() { return isAtEnd() ? 0 : *next_++; }
  bool readOptionalFlag() { return checkIndex(readOptionalOperand(), 2, "the Boolean operand") != 0; }
  /// Reads an integer whose lowest bit is its sign. "Negative zero" is the smallest integer.
  int64_t readSignedOperand() {
    const uint64_t operand = readOperand();
    return operand == 1 ? INT64_MIN : operand % 2 == 0 ? int64_t(operand / 2) : -int64_t(operand / 2);
  }
  llvm::ArrayRef<uint64_t> readOperands(uint64_t count) {
    if (count > getRemainingCount()) throwMissingOperand();
    next_ += count;
    return {next_ - count, next_};
  }
  llvm::ArrayRef<uint64_t> readRemainingOperands() { return readOperands(getRemainingCount()); }
  void skipRemainingOperands() { next_ = end_; }
  void skipOptionalOperands(size_t count) { next_ += std::min(count, getRemainingCount()); }

  llvm::StringRef readString(uint64_t length, Arena& arena);
  llvm::StringRef readRemainingString(Arena& arena) { return readString(getRemainingCount(), arena); }
  llvm::StringRef readNullTerminatedString(Arena& arena);

  /// Rejects the operands that a newer producer has appended, unless they have the default value 0.
  void checkFullyRead() const {
    if (!isAtEnd()) checkRemainingAreZero();
  }

  uint32_t code = 0;
  BlockId blockId = BlockId::Module;
  uint64_t position = 0;  // in bits, for BlockCursor::readRecordAt
  llvm::StringRef blob;

 private:
  friend class BlockCursor;

  [[noreturn, gnu::cold]] void throwMissingOperand() const;
  void checkRemainingAreZero() const;

  const uint64_t* next_ = nullptr;
  const uint64_t* end_ = nullptr;
  llvm::SmallVector<uint64_t, 128> buffer_;
};

/// Locates the contents of a block. Positions are in bits.
struct BlockExtent {
  uint64_t getBitCount() const { return end - begin; }

  BlockId id = BlockId::Count;
  unsigned abbreviationIdWidth = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
};

struct Bitstream {
  /// Replaces `sharedAbbreviations` with those that the BlockInfo block `extent` defines.
  void decodeBlockInfo(const BlockExtent& extent, Arena& arena);

  llvm::StringRef bytes;
  /// The abbreviations with which each block starts, by BlockId.
  std::array<llvm::ArrayRef<Abbreviation>, size_t(BlockId::Count)> sharedAbbreviations;
};

class BlockCursor {
 public:
  enum class Entry : uint8_t { Record, Block, End };

  /// Passed as `arrayLimit`, reads the whole of a record.
  static constexpr uint64_t kNoLimit = UINT64_MAX;

  /// `arena` receives the abbreviations that the block defines.
  BlockCursor(const Bitstream& stream, const BlockExtent& extent, Arena& arena);

  /// Reads the next record into `record`, or moves past the next nested block, which getNestedBlock then returns.
  /// Stores only the first `arrayLimit` elements of a record's variable-length part, and skips the others.
  Entry readEntry(Record& record, uint64_t arrayLimit = kNoLimit);
  /// Like readEntry, but skips nested blocks. Returns false at the end of the block.
  bool readRecord(Record& record, uint64_t arrayLimit = kNoLimit);
  /// Reads the record at `position` with the abbreviations defined so far, and returns the position of its end.
  uint64_t readRecordAt(uint64_t position, Record& record) const;
  void skipBits(uint64_t count);

  const BlockExtent& getExtent() const { return extent_; }
  const BlockExtent& getNestedBlock() const { return nestedBlock_; }
  uint64_t getPosition() const { return bits_.position; }
  uint64_t getRemainingBitCount() const { return extent_.end - bits_.position; }

 private:
  friend struct Bitstream;

  uint64_t decodeRecord(BitReader bits, uint64_t abbreviationId, Record& record, uint64_t arrayLimit) const;
  const Abbreviation& getAbbreviation(uint64_t id) const;
  void readAbbreviation();
  void readBlockHeader();
  /// Checks that `count` elements of `width` bits fit between `position` and the end of the block.
  void checkBitsRemain(uint64_t position, uint64_t count = 0, unsigned width = 1) const;

  BitReader bits_;
  BlockExtent extent_;
  BlockExtent nestedBlock_;
  Arena* arena_;
  llvm::ArrayRef<Abbreviation> sharedAbbreviations_;
  llvm::SmallVector<Abbreviation, 8> localAbbreviations_;
};

}  // namespace riptide::source::bitcode
