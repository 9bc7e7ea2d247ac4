// Parameters of the input generator. They are derived from a seed, or mutated from those of an earlier trial.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

namespace riptide::difftest {

/// Distribution of generated integers.
enum class IntegerDistribution : uint8_t {
  Zeros,
  Tiny,
  SmallNonzero,  // such as the strides and window sizes of a stencil
  Shapes,        // small nonzero values mixed with sizes
  Small,
  Negative,
  Lengths,  // uniform up to a few hundred
  Sizes,
  Tiles,  // powers of two
  Equal,  // one size for all values, as in a square matrix product
  Large,  // one large size for all values
  Mixed,  // one of the above for each value
  Edges,  // next to a power of two, of either sign
  Floatlike,
  Random,
  Dense,   // random with 75% of bits set, so that bit-mask tests pass
  Varied,  // one of the above for each array
};

/// Distribution of generated floats.
struct FloatDistribution {
  enum class Kind : uint8_t {
    Finite,    // magnitude near 1
    Extreme,   // includes any magnitude, infinity and NaN
    Zeros,     // in memory only; exposes errors that a nonzero term would absorb
    Halves,    // multiples of 0.5, which cause ties in comparisons and rounding
    Positive,  // positive and finite
  };

  Kind kind = Kind::Finite;
  int exponent = 0;  // all values are scaled by 2^exponent
};

/// Distributions of the elements of an array.
struct ArrayDistribution {
  IntegerDistribution integers;
  FloatDistribution floats;
};

/// Selects the work-group size of a kernel, or the active lanes of a function call.
enum class LaneSelection : uint8_t { All, Some, One };

using Extent = std::array<uint32_t, 3>;

struct InputParameters {
  /// `sizeSeed` determines the integer arguments and fields, which are mostly sizes; `dataSeed` determines all
  /// other inputs.
  uint64_t sizeSeed = 0, dataSeed = 0;
  IntegerDistribution arguments{}, fields{};
  ArrayDistribution arrays{};
  /// Probability, in eighths, that a pointer which the function compares with null is null.
  unsigned nullEighths = 0;
  bool isUniform = false;  // all lanes pass the same arguments
  bool substitutesComparisons = false;

  LaneSelection lanes{};
  /// Ignored if the kernel's attributes do not allow this size.
  std::optional<Extent> workgroupSize;
  /// Work-group counts per axis. Only `groups` are executed; `groupsBefore` and `groupsAfter` enlarge the grid.
  Extent groups{1, 1, 1}, groupsBefore{}, groupsAfter{};
  Extent offset{};  // OpenCL global work offset

  std::map<uint64_t, ArrayDistribution> arrayOverrides;  // keyed by pointee index
  std::map<uint64_t, uint64_t> values;                   // overrides, keyed by ScalarInput::key
};

InputParameters makeInputParameters(uint64_t seed);
/// Number of input profiles; a seed selects profile `seed % kProfileCount`.
inline constexpr unsigned kProfileCount = 18;

template <typename T, size_t kCount>
T pickElement(const T (&choices)[kCount], uint64_t random) {
  return choices[random % kCount];
}

}  // namespace riptide::difftest
