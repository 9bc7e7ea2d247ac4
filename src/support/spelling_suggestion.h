// Spelling suggestions for error messages.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <span>
#include <string>

namespace riptide {

/// Returns "; did you mean 'NAME'?" for the element of `names` with the smallest edit distance from `input`, or
/// `fallback` if none is close. Ties are broken by the longest common prefix.
inline std::string suggestSpelling(llvm::StringRef input, std::span<const std::string_view> names,
                                   std::string_view fallback, std::string_view prefix = "") {
  // A larger distance corrects more typing errors, but also suggests unrelated names.
  constexpr size_t kMaxEditDistance = 3;
  const unsigned maxDistance = std::clamp<size_t>(input.size() / 2, 1, kMaxEditDistance);
  const auto computeDistance = [&](std::string_view name) {
    const ptrdiff_t commonPrefixLength = std::ranges::mismatch(input, name).in1 - input.begin();
    return std::pair(input.edit_distance_insensitive(name, /*AllowReplacements=*/true, maxDistance),
                     -commonPrefixLength);
  };
  const auto nearest = std::ranges::min_element(names, {}, computeDistance);
  if (nearest == names.end() || computeDistance(*nearest).first > maxDistance) return std::string(fallback);
  return "; did you mean '" + std::string(prefix) + std::string(*nearest) + "'?";
}

}  // namespace riptide
