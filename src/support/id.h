// Strongly typed 32-bit indices into flat arrays.
#pragma once

#include <cstdint>

#include "llvm/ADT/SmallVector.h"

namespace riptide {

/// Index 0 is the null id, so zero-initialised tables are empty.
template <typename Tag>
struct Id {
  uint32_t index = 0;

  constexpr explicit operator bool() const { return index != 0; }
  friend constexpr auto operator<=>(Id, Id) = default;
};

/// A vector that can be indexed only by ids of type `Key`.
template <typename Key, typename T, unsigned kInlineCapacity = 0>
class IdVector : public llvm::SmallVector<T, kInlineCapacity> {
 public:
  using llvm::SmallVector<T, kInlineCapacity>::SmallVector;

  T& operator[](Key key) { return this->data()[key.index]; }
  const T& operator[](Key key) const { return this->data()[key.index]; }
  Key addElement(const T& element) {
    const Key key{uint32_t(this->size())};
    this->push_back(element);
    return key;
  }
};

}  // namespace riptide
