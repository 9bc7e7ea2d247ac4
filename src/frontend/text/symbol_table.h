// Maps the names and numbers of one namespace to entries.
#pragma once

#include <vector>

#include "frontend/text/token.h"
#include "llvm/ADT/CachedHashString.h"
#include "llvm/ADT/DenseMap.h"

namespace riptide::source::text {

/// A value-initialised Entry stands for an absent symbol.
template <typename Entry>
class SymbolTable {
 public:
  /// `scopeBytes` is the size of the text that defines the symbols. Consecutive numbers stay below it and index an
  /// array. Higher numbers are hashed, so that no number can exhaust memory.
  explicit SymbolTable(size_t scopeBytes) : denseNumberLimit_(scopeBytes) {}

  Entry lookUp(const Token& symbol) const {
    if (!symbol.isNumbered) return named_.lookup(getKey(symbol));
    return symbol.value < denselyNumbered_.size() ? denselyNumbered_[symbol.value]
                                                  : sparselyNumbered_.lookup(symbol.value);
  }

  /// The next call invalidates the result.
  Entry& getOrInsert(const Token& symbol) {
    if (!symbol.isNumbered) return named_[getKey(symbol)];
    if (symbol.value >= denselyNumbered_.size()) {
      if (symbol.value >= denseNumberLimit_) return sparselyNumbered_[symbol.value];
      denselyNumbered_.resize(std::min<size_t>(2 * symbol.value + kMinGrowthEntries, denseNumberLimit_));
    }
    return denselyNumbered_[symbol.value];
  }

 private:
  /// Trades unused entries for reallocations.
  static constexpr size_t kMinGrowthEntries = 32;

  static llvm::CachedHashStringRef getKey(const Token& symbol) {
    // DenseMap uses the low bits, and the high bits of the hash are the well-mixed ones.
    return {symbol.text, uint32_t(symbol.value ^ (symbol.value >> 16))};
  }

  size_t denseNumberLimit_;
  std::vector<Entry> denselyNumbered_;
  llvm::DenseMap<uint64_t, Entry> sparselyNumbered_;
  llvm::DenseMap<llvm::CachedHashStringRef, Entry> named_;
};

}  // namespace riptide::source::text
