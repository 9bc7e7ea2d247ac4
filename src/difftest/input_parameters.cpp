// Most integer inputs of a kernel are sizes, strides or flags, and uniformly random values would cause an early
// exit or a timeout. Each seed therefore selects separate distributions for integer arguments, structure fields and
// arrays.
#include "difftest/input_parameters.h"

#include "sim/support/bytes.h"

namespace riptide::difftest {
namespace {

using namespace sim;

struct Profile {
  IntegerDistribution arguments, fields, arrays;
  LaneSelection lanes;
  bool isUniform = false;
  bool hasExtremeFloats = false;
};

constexpr Profile kProfiles[kProfileCount] = {
    {IntegerDistribution::Equal, IntegerDistribution::Equal, IntegerDistribution::Floatlike, LaneSelection::All},
    {IntegerDistribution::Sizes, IntegerDistribution::Sizes, IntegerDistribution::Small, LaneSelection::Some},
    {IntegerDistribution::Mixed, IntegerDistribution::Mixed, IntegerDistribution::Random, LaneSelection::Some},
    {IntegerDistribution::Small, IntegerDistribution::Small, IntegerDistribution::Small, LaneSelection::One, true},
    {IntegerDistribution::Large, IntegerDistribution::Large, IntegerDistribution::Varied, LaneSelection::All},
    {IntegerDistribution::Equal, IntegerDistribution::Tiny, IntegerDistribution::Zeros, LaneSelection::All, true},
    {IntegerDistribution::Tiny, IntegerDistribution::Tiny, IntegerDistribution::Random, LaneSelection::All},
    {IntegerDistribution::Equal, IntegerDistribution::Sizes, IntegerDistribution::Random, LaneSelection::Some,
     false, true},
    {IntegerDistribution::Mixed, IntegerDistribution::Mixed, IntegerDistribution::Mixed, LaneSelection::One, true},
    {IntegerDistribution::Random, IntegerDistribution::Random, IntegerDistribution::Random, LaneSelection::Some},
    {IntegerDistribution::Tiles, IntegerDistribution::Tiles, IntegerDistribution::Varied, LaneSelection::Some},
    {IntegerDistribution::Sizes, IntegerDistribution::Mixed, IntegerDistribution::Tiny, LaneSelection::All, false,
     true},
    {IntegerDistribution::Small, IntegerDistribution::Small, IntegerDistribution::Dense, LaneSelection::All, true},
    {IntegerDistribution::Sizes, IntegerDistribution::Sizes, IntegerDistribution::Random, LaneSelection::One, true},
    {IntegerDistribution::Mixed, IntegerDistribution::Mixed, IntegerDistribution::Varied, LaneSelection::All},
    {IntegerDistribution::Equal, IntegerDistribution::Equal, IntegerDistribution::Varied, LaneSelection::Some},
    {IntegerDistribution::SmallNonzero, IntegerDistribution::SmallNonzero, IntegerDistribution::Floatlike,
     LaneSelection::Some, true},
    {IntegerDistribution::Shapes, IntegerDistribution::Shapes, IntegerDistribution::Varied, LaneSelection::All},
};

constexpr Extent kWorkgroupCounts[] = {{2, 1, 1}, {3, 1, 1}, {2, 1, 1}, {3, 2, 1}, {2, 2, 1}, {1, 2, 1}, {1, 1, 2}};

}  // namespace

InputParameters makeInputParameters(uint64_t seed) {
  const Profile& profile = pickElement(kProfiles, seed);
  return {
      .sizeSeed = seed,
      .dataSeed = seed,
      .arguments = profile.arguments,
      .fields = profile.fields,
      .arrays = {profile.arrays,
                 {profile.hasExtremeFloats ? FloatDistribution::Kind::Extreme : FloatDistribution::Kind::Finite}},
      .nullEighths = pickElement({0u, 5u, 0u, 6u, 3u}, seed),
      .isUniform = profile.isUniform,
      .substitutesComparisons = profile.arrays == IntegerDistribution::Dense,
      .lanes = profile.lanes,
      .groups = profile.lanes == LaneSelection::Some ? pickElement(kWorkgroupCounts, hashCombine(seed, 1) >> 16)
                                                     : Extent{1, 1, 1}};
}

}  // namespace riptide::difftest
