// Metadata. A module holds only references; a MetadataReader decodes a node when it is needed.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace riptide::source {

struct Value;

/// Identifies a node to the decoder that created the reference. A node has one handle, and 0 is null.
struct MetadataRef {
  explicit operator bool() const { return handle != 0; }
  friend bool operator==(MetadataRef, MetadataRef) = default;

  uint64_t handle = 0;
};

/// `!{}`, for an attachment that an upgrade adds. No decoder uses this handle.
inline constexpr MetadataRef kEmptyTuple{uint64_t{1} << 63};

struct Attachment {
  llvm::StringRef kind;  // without the `!`
  MetadataRef node;
};

inline MetadataRef findAttachment(llvm::ArrayRef<Attachment> attachments, llvm::StringRef kind) {
  for (const Attachment& attachment : attachments)
    if (attachment.kind == kind) return attachment.node;
  return {};
}

struct DebugLocation {
  uint32_t line = 0;
  uint32_t column = 0;
  MetadataRef scope;
  MetadataRef inlinedAt;
};

enum class MetadataKind : uint8_t {
  Null,
  String,
  Constant,
  Tuple,
  // Debug information
  Location,
  File,
  CompileUnit,
  Subprogram,
  LexicalBlock,  // also DILexicalBlockFile
  Other,
};

/// A decoded node. Debug nodes are decoded by field, and every field that is not listed here is skipped. Debug
/// information is not validated: a reference may name a node of any kind, and references may form cycles.
struct Metadata {
  MetadataKind kind = MetadataKind::Null;
  bool isNoDebug = false;                // CompileUnit: its locations exist only for diagnostics
  llvm::StringRef string;                // String; File: the file name; Subprogram: the name
  llvm::StringRef directory;             // File
  const Value* constant = nullptr;       // Constant
  llvm::ArrayRef<MetadataRef> operands;  // Tuple
  MetadataRef file;                      // CompileUnit, Subprogram and LexicalBlock
  DebugLocation location;                // Location; Subprogram: the line; LexicalBlock: the scope
};

}  // namespace riptide::source
