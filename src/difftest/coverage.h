// Counts the conclusive trials per instruction and event, and selects the next trial to mutate.
#pragma once

#include <deque>
#include <vector>

#include "difftest/comparison.h"

namespace riptide::difftest {

/// The data of a completed trial that mutation requires.
struct CorpusEntry {
  InputGenerator inputs;
  std::vector<sim::Trace::Comparison> comparisons;
  std::vector<uint64_t> loads;
  uint64_t instCount;
  bool hasTimedOut;
  /// Total cost of this entry's mutations, initialised to the expected cost of a few.
  uint64_t mutationCost;
};

class Coverage {
 public:
  /// Adds `trial`, and returns whether it is the first conclusive trial for some event.
  bool addTrial(const TrialResult& trial);
  /// Selects a trial at random, weighted towards rare events and low `mutationCost`. Returns null if no trial
  /// executed an instruction.
  CorpusEntry* selectParent(uint64_t random);

  size_t getCoveredInstCount() const { return coveredInstCount_; }
  /// Returns the number of conclusive trials with the rarest outcome of the comparison at index `instIndex`.
  unsigned getRarestOutcomeCount(uint32_t instIndex) const;

 private:
  /// Counts for one event at one instruction. The event's weight is credited to one representative trial.
  struct EventCounter {
    uint32_t conclusiveCount = 0, inconclusiveCount = 0;
    uint32_t representative = 0;

    uint64_t getWeight(sim::Trace::Event event) const;
  };
  struct WeightedEntry {
    CorpusEntry sample;
    uint64_t weight = 0;

    double getPriority() const { return double(weight) / double(sample.mutationCost); }
  };

  std::vector<std::array<EventCounter, sim::Trace::kEventCount>> counters_;  // by instruction index
  std::deque<WeightedEntry> entries_;
  size_t coveredInstCount_ = 0;  // instructions executed with at least one active lane
};

}  // namespace riptide::difftest
