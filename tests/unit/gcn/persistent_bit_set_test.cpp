// Compares random unions and updates of PersistentBitSets with std::set.
#include "gcn/liveness/persistent_bit_set.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace riptide::gcn {
namespace {

using ReferenceSet = std::set<uint32_t>;

constexpr uint32_t kWords[] = {0, 1, 2, 3, 7, 8, 100, 101, 4095, 4096, 70'000, (1 << 26) - 1};
constexpr uint32_t kBits[] = {0, 31, 63};

struct Sample {
  PersistentBitSets::Set set;
  ReferenceSet reference;
};

Sample applyRandomChanges(PersistentBitSets& sets, Sample sample, PersistentBitSets::Set similar,
                          std::mt19937& random) {
  std::vector<PersistentBitSets::Change> changes;
  for (uint32_t word : kWords) {
    if (random() % 3 != 0) continue;
    PersistentBitSets::Change& change = changes.emplace_back(PersistentBitSets::Change{.word = word});
    for (uint32_t bit : kBits) {
      if (random() % 4 != 0) {
        change.removed |= uint64_t{1} << bit;
        sample.reference.erase(64 * word + bit);
      }
      if (random() % 6 == 0) {
        change.added |= uint64_t{1} << bit;
        sample.reference.insert(64 * word + bit);
      }
    }
  }
  sample.set = sets.applyChanges(sample.set, changes, similar);
  return sample;
}

std::vector<Sample> createRandomSamples(PersistentBitSets& sets) {
  std::mt19937 random(1);
  std::vector<Sample> samples(1);
  while (samples.size() < 2000) {
    Sample a = samples[random() % samples.size()];
    const Sample b = samples[random() % samples.size()];
    if (random() % 4 != 0) {
      samples.push_back(applyRandomChanges(sets, a, b.set, random));
      continue;
    }
    a.reference.insert(b.reference.begin(), b.reference.end());
    samples.push_back({sets.computeUnion(a.set, b.set), a.reference});
  }
  return samples;
}

TEST(PersistentBitSets, RankMatchesReference) {
  PersistentBitSets sets;
  for (const auto& [set, reference] : createRandomSamples(sets)) {
    ASSERT_EQ(sets.getSize(set), reference.size());
    for (uint32_t word : kWords) {
      for (uint32_t bit : kBits) {
        const auto found = reference.find(64 * word + bit);
        std::optional<unsigned> expectedRank;
        if (found != reference.end()) expectedRank = std::distance(reference.begin(), found);
        ASSERT_EQ(sets.getRank(set, 64 * word + bit), expectedRank);
      }
    }
  }
}

TEST(PersistentBitSets, VisitsDifferingWordsInOrder) {
  PersistentBitSets sets;
  const std::vector<Sample> samples = createRandomSamples(sets);
  for (size_t i = 1; i < samples.size(); ++i) {
    const Sample &a = samples[i], &b = samples[i / 2];
    std::vector<uint32_t> actual, expected;
    sets.forEachDifferingWord(a.set, b.set, [&](uint32_t word, uint64_t bitsA, uint64_t bitsB) {
      for (uint64_t bits = bitsA ^ bitsB; bits != 0; bits &= bits - 1)
        actual.push_back(64 * word + std::countr_zero(bits));
    });
    std::ranges::set_symmetric_difference(a.reference, b.reference, std::back_inserter(expected));
    ASSERT_EQ(actual, expected);
  }
}

TEST(PersistentBitSets, SkipsSharedSubtrees) {
  PersistentBitSets sets;
  std::vector<PersistentBitSets::Change> changes;
  for (uint32_t word : kWords) changes.push_back({.added = 1, .word = word});
  const PersistentBitSets::Set original = sets.applyChanges({}, changes, {});
  EXPECT_EQ(sets.applyChanges({}, changes, original), original);

  const PersistentBitSets::Set reduced =
      sets.applyChanges(original, std::array{PersistentBitSets::Change{.removed = 1, .word = 100}}, {});
  std::vector<uint32_t> visited;
  sets.forEachDifferingWord(original, reduced, [&](uint32_t word, uint64_t, uint64_t) { visited.push_back(word); });
  EXPECT_EQ(visited, std::vector<uint32_t>{100});
}

}  // namespace
}  // namespace riptide::gcn
