// Sets of enumerators whose meaning does not depend on the order in which the enum declares them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>

namespace riptide {

namespace detail {

/// A set of enumerator values as a bit mask relative to the smallest. `mask` is 0 if they do not fit in it.
struct EnumMask {
  unsigned min;
  unsigned span;
  uint64_t mask;
  bool isContiguous;
};

consteval EnumMask makeEnumMask(std::initializer_list<unsigned> values) {
  const unsigned min = std::min(values);
  const unsigned span = std::max(values) - min + 1;
  if (span >= 64) return {min, span, 0, false};
  uint64_t mask = 0;
  for (const unsigned value : values) mask |= uint64_t{1} << (value - min);
  return {min, span, mask, mask == (uint64_t{1} << span) - 1};
}

template <auto... kEnumerators>
inline constexpr EnumMask kEnumMask = makeEnumMask({unsigned(kEnumerators)...});

}  // namespace detail

/// Returns whether `value` is one of the listed enumerators. Compiles to one range check if they are adjacent, and
/// to one bit test if their values are close.
template <auto kFirst, decltype(kFirst)... kOthers>
[[gnu::always_inline]] constexpr bool isOneOf(decltype(kFirst) value) {
  constexpr const detail::EnumMask& kSet = detail::kEnumMask<kFirst, kOthers...>;
  if constexpr (kSet.isContiguous) {
    return unsigned(value) - kSet.min < kSet.span;
  } else if constexpr (kSet.mask != 0) {
    return unsigned(value) - kSet.min < kSet.span && (kSet.mask >> (unsigned(value) - kSet.min) & 1) != 0;
  } else {
    return ((value == kFirst) || ... || (value == kOthers));
  }
}

/// Returns whether each enumerator's value is one more than its predecessor's. Code that orders enumerators or
/// computes with them states its assumption with this in a static_assert.
template <class Enum>
consteval bool areConsecutive(std::initializer_list<Enum> enumerators) {
  auto expected = unsigned(*enumerators.begin());
  for (const Enum enumerator : enumerators) {
    if (unsigned(enumerator) != expected) return false;
    ++expected;
  }
  return true;
}

}  // namespace riptide
