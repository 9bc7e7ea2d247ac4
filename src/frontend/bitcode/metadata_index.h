// Locates the metadata nodes of a module or a function, and decodes one on demand.
//
// Nodes are numbered in the order of their records, and a function's nodes follow the module's.
#pragma once

#include "frontend/bitcode/value_list.h"
#include "frontend/source/body.h"

namespace riptide::source::bitcode {

class MetadataIndex final : public Body::DecoderState {
 public:
  /// Creates the module's index.
  MetadataIndex(const TypeList& types, const ValueList& moduleValues)
      : types_(types), moduleValues_(moduleValues) {}
  /// Creates the index of `function`, which includes `moduleIndex`.
  MetadataIndex(const MetadataIndex& moduleIndex, const Function& function);

  /// Adds the nodes of a block. Calls `decodeOtherRecord` for each Name, NamedList, Kind and GlobalAttachment.
  void indexBlock(BlockCursor& cursor, Arena& arena, llvm::function_ref<void(Record&)> decodeOtherRecord);

  MetadataRef getRef(uint64_t id) const {
    checkIndex(id, firstId_ + nodes_.size(), "the metadata id");
    return {(id < firstId_ ? 0 : handlePrefix_) + id + 1};
  }
  /// `operand` is an id plus 1, or 0 for null.
  MetadataRef getOptionalRef(uint64_t operand) const { return operand == 0 ? MetadataRef() : getRef(operand - 1); }
  /// Like getRef, but returns null for a node that wraps local values.
  MetadataRef getNonLocalRef(uint64_t id) const;

  Metadata decodeNode(MetadataRef ref, ValuePool& pool) const;

 private:
  struct Node {
    enum class Kind : uint8_t { Record, String, LocalValue };

    Kind kind = Kind::Record;
    uint32_t length = 0;  // String
    union {
      uint64_t position = 0;   // Record: in bits
      const char* characters;  // String
    };
  };

  const Node& getNode(uint64_t id) const { return id < firstId_ ? parent_->nodes_[id] : nodes_[id - firstId_]; }
  void appendString(llvm::StringRef text);
  void appendStrings(Record& record);
  void appendIndexedNodes(BlockCursor& cursor, Record& record);
  void readNodeRecord(uint64_t id, Record& record) const;
  llvm::StringRef getOptionalString(uint64_t operand) const;
  llvm::ArrayRef<MetadataRef> decodeOperands(Record& record, ValuePool& pool) const;
  Metadata decodeConstant(uint64_t valueId) const;
  Metadata decodeDebugNode(Record& record) const;

  const TypeList& types_;
  const ValueList& moduleValues_;
  const MetadataIndex* parent_ = nullptr;
  uint64_t firstId_ = 0;
  uint64_t handlePrefix_ = 0;  // makes the handles of different functions differ
  llvm::SmallVector<Node, 0> nodes_;
  llvm::SmallVector<BlockCursor, 0> blocks_;  // each with all of its abbreviations, in the order of the input
};

}  // namespace riptide::source::bitcode
