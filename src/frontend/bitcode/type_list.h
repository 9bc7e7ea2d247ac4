// The types of a bitcode module, by id.
//
// A Type has no pointee, but in bitcode with typed pointers many records leave a type implicit in a pointer
// operand. So each type and each value has a TypeEntry, which mirrors the type's structure and keeps the pointees.
#pragma once

#include "frontend/bitcode/bitstream.h"
#include "frontend/source/value_pool.h"

namespace riptide::source::bitcode {

struct TypeEntry {
  /// Returns the entry of subtype `index`, or null if `entry` is null or has no such subtype.
  static const TypeEntry* findSubtype(const TypeEntry* entry, uint64_t index = 0) {
    return entry != nullptr && index < entry->subtypes.size() ? entry->subtypes[index] : nullptr;
  }
  /// Like findSubtype, but every index of an array or vector names the element type.
  static const TypeEntry* findMember(const TypeEntry* entry, uint64_t index) {
    return findSubtype(entry, entry != nullptr && entry->type->isStruct() ? index : 0);
  }
  /// Returns the pointee of a typed pointer or of a vector of them. Throws InvalidIr for another type.
  static const TypeEntry& getPointee(const TypeEntry* entry);

  const Type* type = nullptr;
  llvm::ArrayRef<const TypeEntry*> subtypes;  // those of `type`, or the pointee of a typed pointer
};

class TypeList {
 public:
  void decodeBlock(BlockCursor& cursor, ValuePool& pool);

  const TypeEntry& getEntry(uint64_t id) const { return entries_[checkIndex(id, entries_.size(), "the type id")]; }
  const TypeEntry& readEntry(Record& record) const { return getEntry(record.readOperand()); }
  bool hasTypedPointers() const { return hasTypedPointers_; }

  /// Returns an entry for `type`, whose first subtype or pointee is `subtype`. Returns null if `subtype` is null,
  /// or if no record can need the entry because pointers are opaque.
  const TypeEntry* deriveEntry(const Type* type, const TypeEntry* subtype, ValuePool& pool) const {
    if (!hasTypedPointers_ || subtype == nullptr) return nullptr;
    return new (pool.arena) TypeEntry{type, pool.copyArray<const TypeEntry*>(subtype)};
  }

 private:
  const Type* decodeType(Record& record, TypeEntry& entry, llvm::StringRef name, ValuePool& pool);
  /// Reads `count` type ids, sets `entry.subtypes`, and returns the types.
  llvm::SmallVector<const Type*, 16> readSubtypes(Record& record, size_t count, TypeEntry& entry, ValuePool& pool);

  std::vector<TypeEntry> entries_;
  bool hasTypedPointers_ = false;
};

}  // namespace riptide::source::bitcode
