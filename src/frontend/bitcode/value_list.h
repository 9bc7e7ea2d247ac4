// The values that bitcode records name by id: those of the module, followed by those of one function.
#pragma once

#include "frontend/bitcode/type_list.h"

namespace riptide::source::bitcode {

struct ValueEntry {
  const Value* value = nullptr;
  const TypeEntry* typeEntry = nullptr;  // may be null if the type contains no typed pointer
};

class ValueList {
 public:
  ValueList() = default;
  /// Creates a function's list, which refers to the module's instead of copying it.
  explicit ValueList(const ValueList* moduleValues) : inherited_(moduleValues->entries_) {}

  uint64_t size() const { return inherited_.size() + entries_.size(); }
  /// `id` must be less than size().
  const ValueEntry& operator[](uint64_t id) const {
    return *(id < inherited_.size() ? inherited_.data() + id : entries_.data() + (id - inherited_.size()));
  }
  const ValueEntry& getEntry(uint64_t id) const { return (*this)[checkIndex(id, size(), "the value id")]; }

  void reserveEntries(size_t count) { entries_.reserve(count); }
  void appendEntry(ValueEntry entry) { entries_.push_back(entry); }
  /// Completes an entry that was appended without a value.
  void setValue(uint64_t id, const Value* value) { entries_[id - inherited_.size()].value = value; }

 private:
  llvm::ArrayRef<ValueEntry> inherited_;
  llvm::SmallVector<ValueEntry, 0> entries_;
};

}  // namespace riptide::source::bitcode
