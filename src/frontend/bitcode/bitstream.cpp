#include "frontend/bitcode/bitstream.h"

namespace riptide::source::bitcode {
namespace {

using Field = Abbreviation::Field;
using Encoding = Field::Encoding;

// The abbreviation ids that every block has.
constexpr uint64_t kEndBlockId = 0, kEnterBlockId = 1, kDefineAbbreviationId = 2, kUnabbreviatedId = 3,
                   kFirstDefinedId = 4;

/// Literal fields occupy no bits, so this bounds the operands per bit of input. Producers use at most about 25.
constexpr uint64_t kMaxFieldCount = 64;
constexpr uint64_t kMaxFieldBits = 32;

constexpr Field kVbr6{.encoding = Encoding::Vbr, .width = 6};
constexpr Abbreviation kUnabbreviated{.scalars = {&kVbr6, 1}, .tail = Abbreviation::Tail::Array, .element = kVbr6};

[[gnu::always_inline]] inline uint64_t readField(BitReader& bits, const Field& field) {
  if (field.encoding == Encoding::Fixed) return field.literal | bits.readFixed(field.width);
  if (field.encoding == Encoding::Vbr) return bits.readVbr(field.width);
  return "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"[bits.readFixed(6)];
}

/// Reads the definition of a field. For the start of a tail, sets `tail` instead.
Field readFieldDefinition(BitReader& bits, Abbreviation::Tail& tail) {
  enum class Code : uint8_t { Fixed = 1, Vbr, Array, Char6, Blob };
  if (bits.readFixed(1) != 0) return {.literal = bits.readVbr(8)};
  switch (const auto code = Code(bits.readFixed(3))) {
    case Code::Fixed:
    case Code::Vbr: {
      const uint64_t width = bits.readVbr(5);
      if (width > kMaxFieldBits || (code == Code::Vbr && width == 1))
        throwOutOfRange("the abbreviation field width", width);
      return {.encoding = code == Code::Vbr && width != 0 ? Encoding::Vbr : Encoding::Fixed,
              .width = uint8_t(width)};
    }
    case Code::Char6: return {.encoding = Encoding::Char6, .width = 6};
    case Code::Array:
    case Code::Blob:
      if (tail != Abbreviation::Tail::None)
        throwInvalidIr("the element of an abbreviation's array is not a scalar");
      tail = code == Code::Array ? Abbreviation::Tail::Array : Abbreviation::Tail::Blob;
      return {};
    default: throwUnknownCode("abbreviation field encoding", uint64_t(code));
  }
}

[[noreturn, gnu::cold, gnu::noinline]] void throwTruncated(const BlockExtent& extent) {
  if (extent.id == BlockId::Count) throwInvalidIr("the bitcode is truncated");
  throwInvalidIr("the contents of bitcode block " + llvm::Twine(uint32_t(extent.id)) + " do not match its length");
}

}  // namespace

uint64_t BitReader::loadPartialWord(llvm::StringRef bytes, uint64_t offset) {
  std::array<char, 8> word{};
  llvm::copy(bytes.substr(offset, word.size()), word.begin());
  return llvm::support::endian::read64le(word.data());
}

llvm::StringRef Record::readString(uint64_t length, Arena& arena) {
  const llvm::ArrayRef<uint64_t> characters = readOperands(length);
  char* text = arena.Allocate<char>(length);
  std::ranges::transform(characters, text, [](uint64_t character) { return char(character); });
  return {text, length};
}

llvm::StringRef Record::readNullTerminatedString(Arena& arena) {
  const llvm::StringRef text = readString(std::find(next_, end_, 0) - next_, arena);
  readOperand();
  return text;
}

void Record::throwMissingOperand() const {
  throwInvalidIr("a record with code " + llvm::Twine(code) + " in bitcode block " + llvm::Twine(uint32_t(blockId)) +
                 " has too few operands");
}

void Record::checkRemainingAreZero() const {
  if (std::any_of(next_, end_, [](uint64_t operand) { return operand != 0; }))
    throwInvalidIr("a record with code " + llvm::Twine(code) + " in bitcode block " +
                   llvm::Twine(uint32_t(blockId)) + " has unknown trailing operands");
}

void Bitstream::decodeBlockInfo(const BlockExtent& extent, Arena& arena) {
  sharedAbbreviations = {};
  BlockCursor cursor(*this, extent, arena);
  Record record;
  uint64_t blockId = UINT64_MAX;
  llvm::SmallVector<Abbreviation, 32> definitions;
  for (bool hasRecord = true; hasRecord;) {
    // The abbreviations before a record belong to the block that the last SetBlockId named.
    hasRecord = cursor.readRecord(record);
    llvm::append_range(definitions, cursor.localAbbreviations_);
    cursor.localAbbreviations_.clear();
    if (hasRecord && record.getCode<BlockInfoCode>() != BlockInfoCode::SetBlockId) continue;
    if (blockId < sharedAbbreviations.size() && !definitions.empty()) {
      if (!sharedAbbreviations[blockId].empty())
        throwInvalidIr("the abbreviations of bitcode block " + llvm::Twine(blockId) + " are not contiguous");
      sharedAbbreviations[blockId] = llvm::ArrayRef(definitions).copy(arena);
    }
    definitions.clear();
    if (hasRecord) blockId = record.readOperand();
  }
}

BlockCursor::BlockCursor(const Bitstream& stream, const BlockExtent& extent, Arena& arena)
    : bits_{stream.bytes, extent.begin}, extent_(extent), arena_(&arena) {
  if (extent.id < BlockId::Count) sharedAbbreviations_ = stream.sharedAbbreviations[size_t(extent.id)];
}

inline void BlockCursor::checkBitsRemain(uint64_t position, uint64_t count, unsigned width) const {
  if (count > extent_.end || position + count * width > extent_.end) throwTruncated(extent_);
}

inline const Abbreviation& BlockCursor::getAbbreviation(uint64_t id) const {
  const uint64_t index = id - kFirstDefinedId;
  if (index < sharedAbbreviations_.size()) return sharedAbbreviations_[index];
  if (id == kUnabbreviatedId) return kUnabbreviated;
  if (index - sharedAbbreviations_.size() >= localAbbreviations_.size()) throwOutOfRange("the abbreviation id", id);
  return localAbbreviations_[index - sharedAbbreviations_.size()];
}

// `bits` is a copy so that the stores of operands cannot alias its position.
[[gnu::always_inline]] inline uint64_t BlockCursor::decodeRecord(BitReader bits, uint64_t abbreviationId,
                                                                 Record& record, uint64_t arrayLimit) const {
  const Abbreviation& abbreviation = getAbbreviation(abbreviationId);
  record.buffer_.resize_for_overwrite(abbreviation.scalars.size());
  uint64_t* output = record.buffer_.data();
  for (const Field& field : abbreviation.scalars) *output++ = readField(bits, field);

  record.blob = {};
  if (abbreviation.tail == Abbreviation::Tail::Array) {
    const Field element = abbreviation.element;
    const uint64_t count = bits.readVbr(6);
    if (element.width == 0) throwInvalidIr("the elements of an abbreviation's array occupy no bits");
    checkBitsRemain(bits.position, count, element.width);
    const uint64_t storedCount = std::min(count, arrayLimit);
    record.buffer_.resize_for_overwrite(abbreviation.scalars.size() + storedCount);
    output = record.buffer_.end() - storedCount;
    for (uint64_t i = 0; i < storedCount; ++i) *output++ = readField(bits, element);
    if (element.encoding == Encoding::Vbr)
      for (uint64_t i = storedCount; i < count; ++i) bits.readVbr(element.width);
    else
      bits.position += (count - storedCount) * element.width;
  } else if (abbreviation.tail == Abbreviation::Tail::Blob) {
    const uint64_t byteCount = bits.readVbr(6);
    bits.alignToWord();
    checkBitsRemain(bits.position, byteCount, 8);
    record.blob = bits.bytes.substr(bits.position / 8, byteCount);
    bits.position += byteCount * 8;
    bits.alignToWord();
  }
  checkBitsRemain(bits.position);
  record.code = checkUint32(record.buffer_[0], "the record code");
  record.blockId = extent_.id;
  record.next_ = record.buffer_.data() + 1;
  record.end_ = output;
  return bits.position;
}

BlockCursor::Entry BlockCursor::readEntry(Record& record, uint64_t arrayLimit) {
  for (;;) {
    record.position = bits_.position;
    switch (const uint64_t id = bits_.readFixed(extent_.abbreviationIdWidth)) {
      case kEndBlockId:
        bits_.alignToWord();
        if (bits_.position != extent_.end) throwTruncated(extent_);
        return Entry::End;
      case kEnterBlockId: readBlockHeader(); return Entry::Block;
      case kDefineAbbreviationId: readAbbreviation(); break;
      default: bits_.position = decodeRecord(bits_, id, record, arrayLimit); return Entry::Record;
    }
  }
}

bool BlockCursor::readRecord(Record& record, uint64_t arrayLimit) {
  for (;;)
    if (const Entry entry = readEntry(record, arrayLimit); entry != Entry::Block) return entry == Entry::Record;
}

uint64_t BlockCursor::readRecordAt(uint64_t position, Record& record) const {
  BitReader bits{bits_.bytes, position};
  record.position = position;
  const uint64_t id = bits.readFixed(extent_.abbreviationIdWidth);
  return decodeRecord(bits, id, record, kNoLimit);
}

void BlockCursor::skipBits(uint64_t count) {
  checkBitsRemain(bits_.position, count);
  bits_.position += count;
}

void BlockCursor::readAbbreviation() {
  const uint64_t fieldCount = checkIndex(bits_.readVbr(5), kMaxFieldCount + 1, "the abbreviation field count");
  Abbreviation abbreviation;
  Field* scalars = arena_->Allocate<Field>(fieldCount);
  size_t scalarCount = 0;
  while (scalarCount < fieldCount) {
    const Field field = readFieldDefinition(bits_, abbreviation.tail);
    if (abbreviation.tail != Abbreviation::Tail::None) break;
    new (scalars + scalarCount++) Field(field);
  }
  const bool hasArray = abbreviation.tail == Abbreviation::Tail::Array;
  const size_t tailFieldCount = hasArray ? 2 : abbreviation.tail == Abbreviation::Tail::Blob ? 1 : 0;
  if (scalarCount == 0 || scalarCount + tailFieldCount != fieldCount)
    throwInvalidIr("an abbreviation has no code, or an array or blob that is not at its end");
  if (hasArray) abbreviation.element = readFieldDefinition(bits_, abbreviation.tail);
  checkBitsRemain(bits_.position);
  abbreviation.scalars = {scalars, scalarCount};
  localAbbreviations_.push_back(abbreviation);
}

void BlockCursor::readBlockHeader() {
  nestedBlock_.id = BlockId(checkUint32(bits_.readVbr(8), "the block id"));
  const uint64_t idWidth = bits_.readVbr(4);
  bits_.alignToWord();
  const uint64_t wordCount = bits_.readFixed(32);
  nestedBlock_.begin = bits_.position;
  skipBits(wordCount * 32);
  nestedBlock_.end = bits_.position;
  if (idWidth == 0 || idWidth > kMaxFieldBits) throwOutOfRange("the abbreviation id width", idWidth);
  nestedBlock_.abbreviationIdWidth = unsigned(idWidth);
}

}  // namespace riptide::source::bitcode
