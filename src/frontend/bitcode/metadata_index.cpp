#include "frontend/bitcode/metadata_index.h"

namespace riptide::source::bitcode {
namespace {

// The low half of a handle is the node's id plus 1. For a function's node, the high half is the function's id
// plus 1.
constexpr unsigned kHandlePrefixShift = 32;
/// Marks a handle whose other bits are a value id. Before LLVM 3.6, a tuple names constants directly.
constexpr uint64_t kValueHandleBit = uint64_t{1} << 62;

/// The leading operands of a record that indexing needs.
constexpr uint64_t kIndexedOperandCount = 2;

}  // namespace

MetadataIndex::MetadataIndex(const MetadataIndex& moduleIndex, const Function& function)
    : types_(moduleIndex.types_),
      moduleValues_(moduleIndex.moduleValues_),
      parent_(&moduleIndex),
      firstId_(moduleIndex.nodes_.size()),
      handlePrefix_((uint64_t{function.id} + 1) << kHandlePrefixShift) {}

void MetadataIndex::indexBlock(BlockCursor& cursor, Arena& arena,
                               llvm::function_ref<void(Record&)> decodeOtherRecord) {
  for (Record record; cursor.readRecord(record, kIndexedOperandCount);) {
    switch (record.getCode<MetadataCode>()) {
      case MetadataCode::Name:
      case MetadataCode::NamedList:
      case MetadataCode::Kind:
      case MetadataCode::GlobalAttachment:
        cursor.readRecordAt(record.position, record);
        decodeOtherRecord(record);
        break;
      case MetadataCode::StringOld:
        cursor.readRecordAt(record.position, record);
        appendString(record.readRemainingString(arena));
        break;
      case MetadataCode::Strings: appendStrings(record); break;
      case MetadataCode::IndexOffset: appendIndexedNodes(cursor, record); break;
      case MetadataCode::Index:
      case MetadataCode::Attachment: throwUnknownCode("metadata record code", record.code);
      case MetadataCode::LocalValueOld:
      case MetadataCode::ArgumentList: nodes_.push_back({.kind = Node::Kind::LocalValue}); break;
      case MetadataCode::Value:
        if (parent_ != nullptr && record.readOperands(2)[1] >= moduleValues_.size()) {
          nodes_.push_back({.kind = Node::Kind::LocalValue});
          break;
        }
        [[fallthrough]];
      default:  // includes unknown codes, which are further kinds of debug node
        nodes_.push_back({.position = record.position});
    }
  }
  checkUint32(firstId_ + nodes_.size(), "the metadata count");
  blocks_.push_back(cursor);
}

void MetadataIndex::appendString(llvm::StringRef text) {
  nodes_.push_back({.kind = Node::Kind::String, .length = uint32_t(text.size()), .characters = text.data()});
}

/// The blob has the lengths of the strings, as variable-width integers, and then their characters.
void MetadataIndex::appendStrings(Record& record) {
  constexpr unsigned kLengthChunkBits = 6;
  const uint64_t count = record.readOperand();
  const uint64_t offset = checkIndex(record.readOperand(), record.blob.size() + 1, "the metadata string offset");
  checkIndex(count, offset * 8 / kLengthChunkBits + 1, "the metadata string count");
  BitReader lengths{record.blob};
  llvm::StringRef characters = record.blob.drop_front(offset);
  nodes_.reserve(nodes_.size() + count);
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t length =
        checkIndex(lengths.readVbr(kLengthChunkBits), characters.size() + 1, "the metadata string length");
    appendString(characters.take_front(length));
    characters = characters.drop_front(length);
  }
}

/// `record` gives the distance to an Index record, which has the distances between the nodes before it.
void MetadataIndex::appendIndexedNodes(BlockCursor& cursor, Record& record) {
  const llvm::ArrayRef<uint64_t> halves = record.readOperands(2);
  uint64_t position = cursor.getPosition();
  cursor.skipBits(halves[0] | halves[1] << 32);
  const uint64_t end = cursor.getPosition();
  if (!cursor.readRecord(record) || record.getCode<MetadataCode>() != MetadataCode::Index)
    throwInvalidIr("the metadata index offset does not locate an index record");
  nodes_.reserve(nodes_.size() + record.getRemainingCount());
  for (const uint64_t distance : record.readRemainingOperands()) {
    position += checkIndex(distance, end - position, "the metadata index entry");
    nodes_.push_back({.position = position});
  }
}

MetadataRef MetadataIndex::getNonLocalRef(uint64_t id) const {
  const MetadataRef ref = getRef(id);
  return getNode(id).kind == Node::Kind::LocalValue ? MetadataRef() : ref;
}

void MetadataIndex::readNodeRecord(uint64_t id, Record& record) const {
  const size_t index = id - firstId_;
  const uint64_t position = nodes_[index].position;
  const BlockCursor& block = *llvm::partition_point(
      blocks_, [&](const BlockCursor& candidate) { return candidate.getExtent().end <= position; });
  const uint64_t end = block.readRecordAt(position, record);
  // Overlapping records would let a damaged index make each node as large as the block.
  if (index + 1 < nodes_.size() && nodes_[index + 1].kind == Node::Kind::Record && end > nodes_[index + 1].position)
    throwInvalidIr("the record of metadata node " + llvm::Twine(id) + " overlaps the next");
}

Metadata MetadataIndex::decodeNode(MetadataRef ref, ValuePool& pool) const {
  if ((ref.handle & kValueHandleBit) != 0) return decodeConstant(ref.handle & ~kValueHandleBit);
  const uint64_t id = uint64_t{llvm::Lo_32(ref.handle)} - 1;
  if (id < firstId_) return parent_->decodeNode(ref, pool);
  if (getRef(id) != ref) throwInvalidIr("metadata node " + llvm::Twine(id) + " belongs to another function");
  const Node& node = getNode(id);
  if (node.kind == Node::Kind::String)
    return {.kind = MetadataKind::String, .string = {node.characters, node.length}};
  if (node.kind == Node::Kind::LocalValue) return {.kind = MetadataKind::Other};

  Record record;
  readNodeRecord(id, record);
  switch (record.getCode<MetadataCode>()) {
    case MetadataCode::Value: return decodeConstant(record.readOperands(2)[1]);
    case MetadataCode::Tuple:
    case MetadataCode::DistinctTuple:
    case MetadataCode::TupleOld: return {.kind = MetadataKind::Tuple, .operands = decodeOperands(record, pool)};
    default: return decodeDebugNode(record);
  }
}

Metadata MetadataIndex::decodeConstant(uint64_t valueId) const {
  const Value* value = moduleValues_.getEntry(valueId).value;
  if (!value->isConstant) throwInvalidIr("a metadata node has an operand that is not a constant");
  return {.kind = MetadataKind::Constant, .constant = value};
}

llvm::ArrayRef<MetadataRef> MetadataIndex::decodeOperands(Record& record, ValuePool& pool) const {
  const auto readTypedOperand = [&]() -> MetadataRef {
    const Type& type = *types_.readEntry(record).type;
    const uint64_t id = record.readOperand();
    if (type.isVoid()) return {};
    if (type.kind == TypeKind::Metadata) return getRef(id);
    return {kValueHandleBit | checkIndex(id, moduleValues_.size(), "the value id")};
  };
  const bool hasTypes = record.getCode<MetadataCode>() == MetadataCode::TupleOld;
  auto* operands = pool.arena.Allocate<MetadataRef>(record.getRemainingCount());
  size_t count = 0;
  while (!record.isAtEnd())
    new (operands + count++) MetadataRef(hasTypes ? readTypedOperand() : getOptionalRef(record.readOperand()));
  return {operands, count};
}

llvm::StringRef MetadataIndex::getOptionalString(uint64_t operand) const {
  if (!getOptionalRef(operand)) return {};
  const Node& node = getNode(operand - 1);
  return node.kind == Node::Kind::String ? llvm::StringRef(node.characters, node.length) : llvm::StringRef();
}

/// New fields are appended to these records, so each field keeps its index. Field 0 has the `distinct` flag.
Metadata MetadataIndex::decodeDebugNode(Record& record) const {
  switch (record.getCode<MetadataCode>()) {
    case MetadataCode::Location: {
      const llvm::ArrayRef<uint64_t> fields = record.readOperands(5);
      return {.kind = MetadataKind::Location,
              .location = {.line = uint32_t(fields[1]),
                           .column = uint32_t(fields[2]),
                           .scope = getRef(fields[3]),
                           .inlinedAt = getOptionalRef(fields[4])}};
    }
    case MetadataCode::File: {
      const llvm::ArrayRef<uint64_t> fields = record.readOperands(3);
      return {.kind = MetadataKind::File,
              .string = getOptionalString(fields[1]),
              .directory = getOptionalString(fields[2])};
    }
    case MetadataCode::CompileUnit: {
      constexpr uint64_t kNoDebugEmissionKind = 0;
      const llvm::ArrayRef<uint64_t> fields = record.readOperands(9);
      return {.kind = MetadataKind::CompileUnit,
              .isNoDebug = fields[8] == kNoDebugEmissionKind,
              .file = getOptionalRef(fields[2])};
    }
    case MetadataCode::Subprogram: {
      const llvm::ArrayRef<uint64_t> fields = record.readOperands(6);
      return {.kind = MetadataKind::Subprogram,
              .string = getOptionalString(fields[2]),
              .file = getOptionalRef(fields[4]),
              .location = {.line = uint32_t(fields[5])}};
    }
    case MetadataCode::LexicalBlock:
    case MetadataCode::LexicalBlockFile: {
      const llvm::ArrayRef<uint64_t> fields = record.readOperands(3);
      return {.kind = MetadataKind::LexicalBlock,
              .file = getOptionalRef(fields[2]),
              .location = {.scope = getOptionalRef(fields[1])}};
    }
    default: return {.kind = MetadataKind::Other};
  }
}

}  // namespace riptide::source::bitcode
