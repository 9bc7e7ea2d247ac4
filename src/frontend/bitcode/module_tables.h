// What the module level of bitcode leaves for the decoding of bodies and metadata. Threads share it read-only.
#pragma once

#include "frontend/bitcode/attribute_table.h"
#include "frontend/bitcode/metadata_index.h"

namespace riptide::source::bitcode {

struct ModuleTables {
  explicit ModuleTables(llvm::StringRef bytes) : stream{bytes}, attributes(bytes.size() * 8) {}
  ModuleTables(const ModuleTables&) = delete;
  ModuleTables& operator=(const ModuleTables&) = delete;

  /// Reads a kind and a node of `index`. The node is null if it wraps a local value, which LLVM 3.5 allowed.
  Attachment readAttachment(Record& record, const MetadataIndex& index) const {
    const uint64_t kind = record.readOperand();
    if (kind >= metadataKinds.size() || metadataKinds[kind].empty()) throwOutOfRange("the metadata kind", kind);
    return {metadataKinds[kind], index.getNonLocalRef(record.readOperand())};
  }

  Bitstream stream;
  bool hasRelativeIds = false;      // an instruction names a value by its distance
  uint64_t allocaAddressSpace = 0;  // of an alloca that states none
  TypeList types;
  ValueList values;
  AttributeTable attributes;
  MetadataIndex metadata{types, values};
  // Each of these is indexed by id.
  llvm::SmallVector<llvm::StringRef, 64> metadataKinds;
  llvm::SmallVector<llvm::StringRef, 16> bundleTags;
  llvm::SmallVector<llvm::StringRef, 16> syncScopes{"singlethread", ""};
  // Each of these is indexed by Function::bodyHandle.
  llvm::SmallVector<BlockExtent, 4> functionBlocks;
  llvm::SmallVector<const TypeEntry*, 4> definitionTypes;
};

}  // namespace riptide::source::bitcode
