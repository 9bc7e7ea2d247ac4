// Runs seeded trials, then coverage-guided mutations of the trials with rare coverage. Each phase has a cost
// budget.
#include "difftest/compare.h"

#include <algorithm>

#include "difftest/coverage.h"
#include "difftest/mutation.h"
#include "sim/support/bytes.h"

namespace riptide::difftest {
namespace {

using namespace sim;
using enum Verdict::Kind;

/// Trial-count limits of a phase. Once its cost reaches `maxCost`, only `minTrialCount` trials are run.
struct Budget {
  unsigned minTrialCount, maxTrialCount;
  uint64_t maxCost;

  bool allowsTrial(unsigned trialCount, uint64_t cost) const {
    return trialCount < (cost < maxCost ? maxTrialCount : minTrialCount);
  }
};

/// Costs are in instruction equivalents. Larger budgets find rarer differences, but take longer for each function.
constexpr Budget kSeedBudget{kProfileCount, 128, 1'500'000}, kMutationBudget{32, 1024, 8'000'000};
/// Mutation stops after this many consecutive trials without new coverage, plus one per two covered instructions.
constexpr unsigned kMaxStaleMutationCount = 128;
/// Weak differences are reported without mutation if they outnumber the matching seeds by this factor.
constexpr unsigned kWeakDifferenceFactor = 2;
/// A trial that runs far longer than related trials rarely terminates, so it gets a lower instruction limit. Lower
/// limits leave more of the budget for other trials, but make some terminating trials inconclusive.
constexpr uint64_t kMinInstructionLimit = 10'000, kParentLimitFactor = 3, kShortLimitDivisor = 10;

/// Runs all trials of one function.
class DifferentialFuzzer {
 public:
  explicit DifferentialFuzzer(const TestContext& context) : context_(context), options_(context.options) {}

  Verdict runTrials() {
    runSeedTrials();
    // Mutations derive from trials without a weak difference, so they would bias the count towards a match.
    if (!difference_ && weakDifferenceCount_ > kWeakDifferenceFactor * (matchCount_ + 1)) return *weakDifference_;
    if (!options_.trialCount) runMutationTrials();
    if (difference_) return *difference_;
    if (weakDifferenceCount_ > matchCount_) return *weakDifference_;
    if (matchCount_)
      return {Same, std::to_string(matchCount_) + " of " + std::to_string(trialCount_) + " trials concluded"};
    std::string reason =
        std::ranges::max_element(inconclusiveReasons_, {}, [](const auto& entry) { return entry.second; })->first;
    // `pin --watch` can make such trials conclusive.
    if (reason != kNoEffectsMessage && inconclusiveReasons_.contains(kNoEffectsMessage))
      reason += std::string("\n  in other trials, ") + kNoEffectsMessage;
    return {Inconclusive, reason};
  }

 private:
  uint64_t clampInstructionLimit(uint64_t instCount) const {
    return std::min(std::max(instCount, kMinInstructionLimit), options_.maxInstCount);
  }

  void runSeedTrials() {
    while (!difference_ && (options_.trialCount ? trialCount_ < options_.trialCount
                                                : kSeedBudget.allowsTrial(trialCount_, cost_))) {
      const uint64_t seed = options_.firstSeed + trialCount_;
      const bool usesShortLimit = !options_.trialCount && matchCount_ && timeoutCost_ > kSeedBudget.maxCost / 2;
      runAndRecordTrial(makeInputParameters(seed), "seed " + std::to_string(seed),
                        clampInstructionLimit(options_.maxInstCount / (usesShortLimit ? kShortLimitDivisor : 1)));
    }
  }

  void runMutationTrials() {
    cost_ = timeoutCost_ = 0;
    unsigned lastNewCoverageIndex = 0;
    for (unsigned index = 0; !difference_ && kMutationBudget.allowsTrial(index, cost_); ++index) {
      const uint64_t random = hashCombine(options_.firstSeed, index);
      CorpusEntry* parent = coverage_.selectParent(hashCombine(random, 0));
      if (!parent || index > lastNewCoverageIndex + kMaxStaleMutationCount + coverage_.getCoveredInstCount() / 2)
        return;
      // Half of the mutations get the full limit until a trial matches. After that a quarter do, while timeouts
      // take less than a third of the cost.
      const bool usesFullLimit = matchCount_ ? random % 4 == 0 && 3 * timeoutCost_ < cost_ : random % 2 == 0;
      const uint64_t limit = usesFullLimit         ? options_.maxInstCount
                             : parent->hasTimedOut ? options_.maxInstCount / kShortLimitDivisor
                                                   : kParentLimitFactor * parent->instCount;
      const std::string name =
          "mutation " + std::to_string(index) + " from seed " + std::to_string(options_.firstSeed);
      const uint64_t previousCost = cost_;
      if (runAndRecordTrial(mutateParameters(*parent, coverage_, hashCombine(random, 1)), name,
                            clampInstructionLimit(limit)))
        lastNewCoverageIndex = index;
      parent->mutationCost += cost_ - previousCost;
    }
  }

  /// Returns whether the trial was conclusive and added coverage.
  bool runAndRecordTrial(const InputParameters& parameters, const std::string& name, uint64_t maxInstCount) {
    TrialResult result = compareTrial(context_, parameters, name, maxInstCount);
    const TrialVerdict& verdict = result.verdict;
    ++trialCount_;
    cost_ += result.cost;
    if (result.hasTimedOut) timeoutCost_ += result.cost;
    if (verdict.kind == Same) ++matchCount_;
    if (verdict.kind == Different && !verdict.isWeak) difference_ = verdict;
    if (verdict.kind == Different && verdict.isWeak && weakDifferenceCount_++ == 0) weakDifference_ = verdict;
    if (verdict.kind == Inconclusive)
      ++inconclusiveReasons_[verdict.detail.substr(0, verdict.detail.find("\n  in "))];
    if (options_.trialCount || verdict.kind == Different) return false;
    // The data race may mask a miscompilation, so retry with one work-item.
    if (const std::optional<InputParameters> singleWorkitem =
            verdict.detail == kRaceMessage ? restrictToOneWorkitem(parameters) : std::nullopt)
      runAndRecordTrial(*singleWorkitem, name + ", with one work-item", maxInstCount);
    return coverage_.addTrial(result);
  }

  const TestContext& context_;
  const DiffOptions& options_;
  unsigned trialCount_ = 0, matchCount_ = 0, weakDifferenceCount_ = 0;
  uint64_t cost_ = 0, timeoutCost_ = 0;
  std::optional<Verdict> difference_, weakDifference_;
  std::map<std::string, unsigned> inconclusiveReasons_;
  Coverage coverage_;
};

}  // namespace

Verdict compareFunction(const Signature& signature, Candidate& a, Candidate& b, const DiffOptions& options) {
  if (signature.convention == Signature::Convention::Other)
    return {Inconclusive, "its calling convention or its types are not supported"};
  for (Candidate* candidate : {&a, &b}) {
    const Symbol* symbol = candidate->getObject().findSymbol(signature.name);
    if (!symbol || symbol->kind != Symbol::Kind::Function)
      return {Inconclusive, candidate->getName() + " does not define it"};
  }
  return DifferentialFuzzer({signature, {&a, &b}, options}).runTrials();
}

}  // namespace riptide::difftest
