// Describes a struct as a list of `name=value` fields, once for both printing and parsing:
//
//   void mapFields(auto& io, FrameObject& record, const FrameObject& defaults) {
//     RIPTIDE_FIELD("bytes", byteCount);
//     RIPTIDE_FIELD("align", align);
//   }
//
// `io` is a FieldPrinter, which omits the fields that equal their defaults, or a FieldParser. Both find `mapFields`
// in namespace `text` by argument-dependent lookup. An optional third argument selects one of the formats below.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>

// The member is passed and returned by value, so that it may be a bit-field.
#define RIPTIDE_FIELD(name, member, ...) \
  record.member = io.mapField(name, record.member, defaults.member __VA_OPT__(, ) __VA_ARGS__)
/// A field that consists of the bits of `member` in `mask`.
#define RIPTIDE_BITS(name, member, mask, ...) \
  record.member = text::mapBits(io, name, record.member, defaults.member, mask __VA_OPT__(, ) __VA_ARGS__)
/// One boolean field for each Flag in `flags`.
#define RIPTIDE_FLAGS(member, flags) record.member = text::mapFlags(io, record.member, defaults.member, flags)

namespace riptide::text {

struct Flag {
  std::string_view name;
  uint64_t mask;
};

// The formats of a value. The format of an optional or a list applies to its elements.

/// A boolean, a decimal integer, a string, or a struct in braces.
struct Plain {};
struct Hex {};
/// A decimal integer from `min` to `max`.
struct Range {
  int64_t min;
  int64_t max;
};
/// An enumerator, as the element of `names` at its index.
struct Keyword {
  std::span<const std::string_view> names;
};
/// A bit mask, as `a|b` or `none`.
struct FlagSet {
  std::span<const Flag> flags;
};
/// A PhysicalRegister, as its name.
struct Register {};
/// An isa::OperandCode, as a register, an inline integer, one of kInlineFloatNames, or `literal`.
struct OperandName {};
inline constexpr std::string_view kInlineFloatNames[] = {
    "half", "minus_half", "one", "minus_one", "two", "minus_two", "four", "minus_four", "inv_2pi"};
/// A symbol index, as `@name`.
struct Symbol {};
/// An isa::Op, as its name in the instruction tables.
struct Mnemonic {};

template <typename T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <typename T>
concept List = std::ranges::range<T> && !std::same_as<T, std::string>;

template <typename T, typename Format = Plain>
T mapBits(auto& io, std::string_view name, T value, T defaultValue, uint64_t mask, Format format = {}) {
  const int shift = std::countr_zero(mask);
  const uint64_t bits = io.mapField(name, (value & mask) >> shift, (defaultValue & mask) >> shift, format);
  return T((value & ~mask) | (bits << shift & mask));
}

template <typename T>
T mapFlags(auto& io, T value, T defaultValue, std::span<const Flag> flags) {
  for (const Flag& flag : flags) {
    const bool isSet = io.mapField(flag.name, (value & flag.mask) != 0, (defaultValue & flag.mask) != 0);
    value = T(isSet ? value | flag.mask : value & ~flag.mask);
  }
  return value;
}

}  // namespace riptide::text
