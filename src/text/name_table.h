// Maps the names of values, virtual registers or labels in a function body to indices.
//
// A numbered name such as `%7` keeps its number as its index, because passes break ties by index. Other names get
// the indices above the largest number, in order of first occurrence.
#pragma once

#include <optional>
#include <vector>

#include "llvm/ADT/StringMap.h"
#include "text/reader.h"

namespace riptide::text {

class NameTable {
 public:
  /// Scans the body at `reader` for numbered names that start with `prefix`. Indices start at `firstIndex`.
  NameTable(Reader reader, std::string_view prefix, uint32_t firstIndex);

  /// Returns the index of `name`, which includes the prefix. Records `position` if it is the first occurrence.
  uint32_t getIndex(std::string_view name, Position position);
  /// Parses `%name`, and returns its index.
  uint32_t parseName(Reader& reader);
  /// Returns an index that has no name.
  uint32_t allocateIndex();
  /// Returns the largest index so far, plus one.
  uint32_t getIndexCount() const { return uint32_t(entries_.size()); }

  /// Records the definition at `position`. Throws if `index` has another.
  void defineOnce(uint32_t index, Position position);
  void markDefined(uint32_t index) { entries_[index].isDefined = true; }
  /// Throws at the first occurrence of a name that has no definition.
  void requireAllDefined() const;

 private:
  struct Entry {
    std::string name;  // empty if the index does not occur
    Position firstPosition = 0;
    bool isDefined = false;
  };

  std::optional<uint32_t> findNumber(std::string_view name, Position position) const;

  Reader reader_;
  std::string_view prefix_;
  uint32_t firstIndex_;
  std::vector<Entry> entries_;
  llvm::StringMap<uint32_t> indices_;
};

}  // namespace riptide::text
