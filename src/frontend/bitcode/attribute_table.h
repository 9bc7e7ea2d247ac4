// The attribute lists of a bitcode module, by id.
//
// A group is the attribute set of one position: the function, the result or a parameter. A list combines groups.
#pragma once

#include "frontend/bitcode/type_list.h"

namespace riptide::source::bitcode {

class AttributeTable {
 public:
  struct List {
    const AttributeList* attributes = &kEmptyAttributeList;
    bool hasImplicitTypes = false;  // a byval, sret or inalloca lacks its type; see addImplicitTypes
  };

  /// A short record can name a parameter with a high index. `maxParameterCount` bounds the parameters of all lists
  /// together, and so their memory.
  explicit AttributeTable(uint64_t maxParameterCount) : remainingParameterCount_(maxParameterCount) {}

  void decodeGroupBlock(BlockCursor& cursor, const TypeList& types, ValuePool& pool);
  void decodeListBlock(BlockCursor& cursor, ValuePool& pool);

  /// The id 0 is the empty list.
  const List& getList(uint64_t id) const { return lists_[checkIndex(id, lists_.size(), "the attribute list id")]; }
  /// Counts `count` parameters against `maxParameterCount`.
  void accountParameters(uint64_t count);

 private:
  struct Group {
    bool isDefined = false;
    uint32_t position = 0;
    AttributeSet attributes;
  };

  void appendList(llvm::ArrayRef<Group> groups, ValuePool& pool);

  std::vector<Group> groups_;
  std::vector<List> lists_{List{}};
  uint64_t remainingParameterCount_;
};

/// Returns `list` with the types that typed pointers imply: that of each byval, sret and inalloca without one, and
/// an elementtype for each indirect operand in `asmConstraints`.
const AttributeList* addImplicitTypes(const AttributeList& list, llvm::ArrayRef<const TypeEntry*> argumentTypes,
                                      llvm::StringRef asmConstraints, ValuePool& pool);

}  // namespace riptide::source::bitcode
