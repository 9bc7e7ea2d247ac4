// Decodes metadata on demand, and caches the nodes. Each thread uses its own reader.
#pragma once

#include "frontend/source/body.h"

namespace riptide::source {

/// `!{i32 5, i32 6}`, the range of just the private address space, for an attachment that an upgrade adds. No
/// decoder uses this handle or the next two.
inline constexpr MetadataRef kPrivateAddressSpaceRange{kEmptyTuple.handle + 1};

class MetadataReader {
 public:
  /// Reads the references of the module level.
  explicit MetadataReader(const SourceModule& module) : module_(module), pool_(&module.pool.types) {}
  /// Reads the references of `body` too.
  explicit MetadataReader(const Body& body) : module_(body.module), body_(&body), pool_(&body.pool.types) {}

  /// Returns the node, which lives as long as the reader. A null `ref` gives MetadataKind::Null.
  const Metadata& getNode(MetadataRef ref);

  // These return an empty result for a node of another kind.
  llvm::ArrayRef<MetadataRef> getOperands(MetadataRef tuple) { return getNode(tuple).operands; }
  std::optional<llvm::StringRef> findString(MetadataRef ref);
  const Number* findInteger(MetadataRef ref);

  struct ModuleFlag {
    llvm::StringRef name;
    MetadataRef value;
  };
  /// Returns the flags with their current names. Throws InvalidIr if an entry of !llvm.module.flags is malformed.
  llvm::SmallVector<ModuleFlag, 8> readModuleFlags();

 private:
  Metadata decodeNode(MetadataRef ref);

  const SourceModule& module_;
  const Body* body_ = nullptr;
  ValuePool pool_;
  llvm::DenseMap<uint64_t, const Metadata*> nodes_;
};

}  // namespace riptide::source
