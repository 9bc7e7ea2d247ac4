// An open-addressing hash set of values, keyed by their expressions. Used for constant uniquing and value
// numbering.
#pragma once

#include <vector>

#include "ir/inst.h"

namespace riptide::ir {

class ValueTable {
 public:
  static uint64_t combineHash(uint64_t hash, uint64_t word) {
    return (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15;
  }

  void reserve(size_t count) {
    if (count * 2 > entries_.size()) rehash(std::bit_ceil(count * 2));
  }

  /// Returns the entry that satisfies `matches`, or else a new empty entry that the caller must fill before the
  /// next lookup.
  template <typename Matches>
  Value& findOrInsert(uint64_t fullHash, Matches matches) {
    if (count_ * 2 >= mask_) rehash(std::max(kMinCapacity, entries_.size() * kGrowthFactor));
    const auto hash = uint32_t(fullHash >> 32);
    for (size_t index = hash;; ++index) {
      Entry& entry = entries_[index & mask_];
      if (!entry.value) {
        ++count_;
        entry.hash = hash;
        return entry.value;
      }
      if (entry.hash == hash && matches(entry.value)) return entry.value;
    }
  }

 private:
  /// Larger values need fewer rehashes, but leave more entries to clear and more memory unused.
  static constexpr size_t kMinCapacity = 256;
  static constexpr size_t kGrowthFactor = 4;

  struct Entry {
    uint32_t hash = 0;
    Value value;
  };

  void rehash(size_t capacity) {
    std::vector<Entry> oldEntries(capacity);
    oldEntries.swap(entries_);
    mask_ = capacity - 1;
    for (const Entry& entry : oldEntries) {
      if (!entry.value) continue;
      size_t index = entry.hash;
      while (entries_[index & (capacity - 1)].value) ++index;
      entries_[index & (capacity - 1)] = entry;
    }
  }

  std::vector<Entry> entries_;
  size_t mask_ = 0;
  size_t count_ = 0;
};

}  // namespace riptide::ir
