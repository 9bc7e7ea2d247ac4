// Executing an instruction exposes a bug only if the trial is conclusive and the result affects the output. The
// goal is therefore many conclusive trials per event, and an event's weight is inversely proportional to the square
// of their count.
#include "difftest/coverage.h"

#include <algorithm>

#include "sim/support/bytes.h"
#include "support/enum_set.h"

namespace riptide::difftest {
namespace {

using namespace sim;

/// Caps the cost of a timed-out trial, because its mutations run with a much lower instruction limit.
constexpr uint64_t kMaxTimeoutCost = 60'000;
/// An entry starts with the cost of this many mutations. A larger value keeps a new entry at its priority for
/// longer.
constexpr uint64_t kExpectedMutationCount = 4;
/// Weight of execution and comparison events relative to result ranges, which expose fewer bugs.
constexpr uint64_t kControlEventWeight = 8;
/// An event without a conclusive trial counts this many inconclusive trials as one hit, so that it is not retried
/// indefinitely.
constexpr uint32_t kInconclusiveTrialsPerHit = 8;

}  // namespace

uint64_t Coverage::EventCounter::getWeight(Trace::Event event) const {
  if (conclusiveCount + inconclusiveCount == 0) return 0;
  const bool isControlEvent = isOneOf<Trace::kExecuted, Trace::kTrue, Trace::kFalse, Trace::kEqualOperands>(event);
  const uint64_t importance = isControlEvent ? kControlEventWeight : 1;
  const uint64_t hitCount =
      1 + conclusiveCount + (conclusiveCount ? 0 : inconclusiveCount / kInconclusiveTrialsPerHit);
  return (importance << 24) / (hitCount * hitCount);
}

bool Coverage::addTrial(const TrialResult& trial) {
  const bool isConclusive = trial.verdict.kind == Verdict::Kind::Same;
  const uint32_t index = entries_.size();
  const uint64_t cost = trial.hasTimedOut ? std::min(trial.cost, kMaxTimeoutCost) : trial.cost;
  entries_.push_back({{trial.inputs, trial.trace.getComparisons(), trial.trace.getLoadAddresses(), trial.instCount,
                       trial.hasTimedOut, kExpectedMutationCount * cost}});
  bool hasNewCoverage = false;
  trial.trace.forEachEvent([&](uint32_t instIndex, Trace::Event event) {
    if (instIndex >= counters_.size()) counters_.resize(instIndex + 1);
    EventCounter& counter = counters_[instIndex][event];
    if (!isConclusive && (event != Trace::kExecuted || counter.conclusiveCount)) return;
    if (event == Trace::kExecuted && counter.conclusiveCount + counter.inconclusiveCount == 0) ++coveredInstCount_;
    hasNewCoverage |= isConclusive && !counter.conclusiveCount;
    entries_[counter.representative].weight -= counter.getWeight(event);
    // Reservoir sampling: each trial with this event is equally likely to be the representative.
    uint32_t& trialCount = isConclusive ? counter.conclusiveCount : counter.inconclusiveCount;
    ++trialCount;
    if (hashCombine(index, event) % trialCount == 0) counter.representative = index;
    entries_[counter.representative].weight += counter.getWeight(event);
  });
  return hasNewCoverage;
}

CorpusEntry* Coverage::selectParent(uint64_t random) {
  double total = 0;
  for (const WeightedEntry& entry : entries_) total += entry.getPriority();
  double point = total * double(random >> 12) * 0x1p-52;
  for (WeightedEntry& entry : entries_) {
    point -= entry.getPriority();
    if (point < 0) return &entry.sample;
  }
  return nullptr;
}

unsigned Coverage::getRarestOutcomeCount(uint32_t instIndex) const {
  if (instIndex >= counters_.size()) return 0;
  const auto& counters = counters_[instIndex];
  return std::min({counters[Trace::kTrue].conclusiveCount, counters[Trace::kFalse].conclusiveCount,
                   counters[Trace::kEqualOperands].conclusiveCount});
}

}  // namespace riptide::difftest
