// A mutation applies a few operators from the weighted table in `applyMutations` and keeps all other parameters, so
// that it mostly follows the control flow of its parent.
#include "difftest/mutation.h"

#include <algorithm>

#include "sim/support/bytes.h"

namespace riptide::difftest {
namespace {

using namespace sim;
using Kind = ScalarType::Kind;

class Mutator {
 public:
  Mutator(const CorpusEntry& parent, const Coverage& coverage, uint64_t seed)
      : parent_(parent),
        signature_(parent.inputs.getSignature()),
        coverage_(coverage),
        seed_(seed),
        parameters_(parent.inputs.getParameters()) {
    arguments_ = parent.inputs.getArgumentInputs();
    inputs_ = parent.inputs.getFieldInputs();
    inputs_.insert(inputs_.end(), arguments_.begin(), arguments_.end());
    for (const uint64_t address : parent.loads)
      if (const std::optional<ScalarInput> input = parent.inputs.getArrayInputAt(address))
        inputs_.push_back(*input);
  }

  InputParameters applyMutations() &&;

 private:
  uint64_t nextRandom() { return hashCombine(seed_, ++drawCount_); }
  bool drawOneIn(unsigned count) { return nextRandom() % count == 0; }
  template <typename T>
  const T& pickRandom(const std::vector<T>& values) {
    return values[nextRandom() % values.size()];
  }

  void setInput(const ScalarInput& input, uint64_t value) {
    parameters_.values[input.key] = value & makeLowMask(input.type.bits);
  }

  FloatDistribution pickFloatDistribution() {
    using enum FloatDistribution::Kind;
    const FloatDistribution::Kind kind =
        pickElement({Finite, Finite, Extreme, Extreme, Zeros, Halves, Halves, Positive}, nextRandom());
    const int maxExponent = pickElement({0, 0, 0, 6, 6, 16, 40, 130}, nextRandom());
    return {kind, int(nextRandom() % (2 * maxExponent + 1)) - maxExponent};
  }

  IntegerDistribution pickIntegerDistribution() {
    using enum IntegerDistribution;
    return pickElement({Zeros, Tiny, SmallNonzero, Small, Negative, Lengths, Lengths, Sizes, Mixed, Edges,
                        Floatlike, Random, Random},
                       nextRandom());
  }

  uint64_t pickValue(const ScalarInput& input) {
    using enum IntegerDistribution;
    if (input.type.kind == Kind::Integer && drawOneIn(3))
      return pickElement({input.value + 1, input.value - 1, input.value * 2, input.value / 2, -input.value,
                          pickRandom(inputs_).value},
                         nextRandom());
    const IntegerDistribution distribution = pickElement(
        {Tiny, SmallNonzero, Small, Negative, Lengths, Lengths, Sizes, Tiles, Large, Edges}, nextRandom());
    return parent_.inputs.generateScalar(input.type, {distribution, pickFloatDistribution()}, 0, nextRandom());
  }

  // Each mutation operator returns whether it is applicable to this function.

  bool mutateOneInput(const std::vector<ScalarInput>& inputs) {
    if (inputs.empty()) return false;
    const ScalarInput& input = pickRandom(inputs);
    setInput(input, pickValue(input));
    return true;
  }
  bool mutateArgument() { return mutateOneInput(arguments_); }
  bool mutateAnyInput() { return mutateOneInput(inputs_); }

  /// Samples several comparisons, and returns the one with the rarest outcome.
  Trace::Comparison pickRareComparison() {
    // More samples favour rare outcomes more strongly, including those that no input can reach.
    constexpr unsigned kSampleCount = 4;
    Trace::Comparison best = pickRandom(parent_.comparisons);
    for (unsigned i = 1; i < kSampleCount; ++i) {
      const Trace::Comparison& other = pickRandom(parent_.comparisons);
      if (coverage_.getRarestOutcomeCount(other.instIndex) < coverage_.getRarestOutcomeCount(best.instIndex))
        best = other;
    }
    return best;
  }

  /// Finds an input equal to one operand of a comparison, and sets it to the other operand plus -1, 0 or 1.
  bool substituteComparisonOperand() {
    if (parent_.comparisons.empty()) return false;
    auto [instIndex, operand, other] = pickRareComparison();
    if (drawOneIn(2)) std::swap(operand, other);
    std::vector<ScalarInput> sources;
    std::ranges::copy_if(inputs_, std::back_inserter(sources), [expected = operand](const ScalarInput& input) {
      return input.type.kind == Kind::Integer && uint32_t(input.value) == expected;
    });
    if (sources.empty()) return false;
    setInput(pickRandom(sources), int64_t{int32_t(other)} + pickElement({0, 0, 1, -1}, nextRandom()));
    return true;
  }

  /// Reduces large integer inputs, which may have caused the parent's timeout.
  bool shrinkInputs() {
    if (!parent_.hasTimedOut) return false;
    for (const ScalarInput& input : drawOneIn(2) ? arguments_ : inputs_)
      if (input.type.kind == Kind::Integer && input.value > 4 && drawOneIn(3))
        setInput(input, 1 + nextRandom() % pickElement({2, 4, 64}, nextRandom()));
    if (drawOneIn(2)) parameters_.groups = {1, 1, 1};
    return true;
  }

  bool mutateArray() {
    const size_t count = signature_.pointees.size();
    if (!count) return false;
    // Prefer a pointee that the parent loaded from, because most pointers in a long argument list are unused.
    std::optional<uint32_t> pointee;
    if (!parent_.loads.empty() && !drawOneIn(4)) pointee = parent_.inputs.findPointee(pickRandom(parent_.loads));
    parameters_.arrayOverrides[pointee.value_or(nextRandom() % count)] = {pickIntegerDistribution(),
                                                                          pickFloatDistribution()};
    return true;
  }

  bool mutateFloats() {
    parameters_.arrays.floats = pickFloatDistribution();
    for (auto& [pointee, contents] : parameters_.arrayOverrides) contents.floats = parameters_.arrays.floats;
    return true;
  }

  bool mutateDataSeed() {
    parameters_.dataSeed = nextRandom();
    if (drawOneIn(4)) parameters_.nullEighths = nextRandom() % 8;
    if (drawOneIn(4)) parameters_.arrays.integers = pickIntegerDistribution();
    return true;
  }

  bool mutateSizeSeed() {
    parameters_.sizeSeed = nextRandom();
    if (drawOneIn(2)) parameters_.values.clear();
    return true;
  }

  bool toggleSubstitution() {
    parameters_.substitutesComparisons = !parameters_.substitutesComparisons;
    if (parameters_.substitutesComparisons && drawOneIn(2))
      parameters_.arrays.integers =
          pickElement({IntegerDistribution::Dense, IntegerDistribution::Random}, nextRandom());
    return true;
  }

  bool mutateWorkgroupSize() {
    parameters_.lanes = pickElement({LaneSelection::All, LaneSelection::Some, LaneSelection::One}, nextRandom());
    parameters_.isUniform = drawOneIn(3);
    const uint32_t maxSize = signature_.maxWorkgroupSize;
    const uint32_t size = std::min(
        maxSize, pickElement({1u, 4u, 8u, 32u, 64u, 64u, 96u, 256u, 512u, maxSize, maxSize}, nextRandom()));
    // Work-items that never read their ID on an axis would only race with each other.
    const uint32_t rowCount = signature_.mayUseWorkitemId[1] ? pickElement({1, 1, 2, 4, 8, 16}, nextRandom()) : 1;
    const uint32_t layerCount = signature_.mayUseWorkitemId[2] && drawOneIn(4) ? 2 : 1;
    parameters_.workgroupSize = size % (rowCount * layerCount)
                                    ? Extent{size, 1, 1}
                                    : Extent{size / rowCount / layerCount, rowCount, layerCount};
    return true;
  }

  /// Moves the executed work-group within the grid, which tests large work-group IDs at the cost of one work-group.
  bool mutateGrid() {
    const unsigned axis = pickElement({0, 0, 0, 1, 1, 2}, nextRandom());
    if (signature_.convention != Signature::Convention::Kernel || !signature_.mayUseWorkgroupId[axis]) return false;
    parameters_.groups = {1, 1, 1};
    if (drawOneIn(4)) ++parameters_.groups[axis];
    parameters_.groupsBefore[axis] = nextRandom() % pickElement({2, 4, 4, 16, 100, 100, 5000}, nextRandom());
    parameters_.groupsAfter[axis] = pickElement({0, 0, 1, 5, 60}, nextRandom());
    if (parameters_.groupsBefore[axis] > 3 && drawOneIn(2)) scaleSizeArguments(parameters_.groupsBefore[axis]);
    return true;
  }

  /// Scales several size arguments by `factor`, so that a work-group with a large ID passes its bounds checks.
  void scaleSizeArguments(uint32_t factor) {
    for (const ScalarInput& input : arguments_)
      if (input.type.kind == Kind::Integer && input.type.bits >= 32 && drawOneIn(2))
        setInput(input, input.value * factor + nextRandom() % pickElement({1, 64}, nextRandom()));
  }

  bool mutateGlobalOffset() {
    if (!signature_.mayUseHiddenArguments) return false;
    for (uint32_t& offset : parameters_.offset) offset = nextRandom() % pickElement({1, 4, 100}, nextRandom());
    return true;
  }

  const CorpusEntry& parent_;
  const Signature& signature_;
  const Coverage& coverage_;
  const uint64_t seed_;
  uint64_t drawCount_ = 0;
  InputParameters parameters_;
  std::vector<ScalarInput> arguments_, inputs_;
};

InputParameters Mutator::applyMutations() && {
  struct MutationOperator {
    bool (Mutator::*apply)();
    unsigned weight;
  };
  constexpr MutationOperator kOperators[] = {
      {&Mutator::mutateArgument, 6},
      {&Mutator::mutateAnyInput, 3},
      {&Mutator::substituteComparisonOperand, 12},
      {&Mutator::shrinkInputs, 12},
      {&Mutator::mutateArray, 4},
      {&Mutator::mutateFloats, 3},
      {&Mutator::mutateDataSeed, 2},
      {&Mutator::mutateSizeSeed, 1},
      {&Mutator::toggleSubstitution, 1},
      {&Mutator::mutateGrid, 4},
      {&Mutator::mutateWorkgroupSize, 3},
      {&Mutator::mutateGlobalOffset, 1},
  };
  std::vector<MutationOperator> weightedOperators;
  for (const MutationOperator& mutation : kOperators)
    weightedOperators.insert(weightedOperators.end(), mutation.weight, mutation);
  if (!drawOneIn(3)) parameters_.dataSeed = nextRandom();
  for (unsigned remainingCount = pickElement({1, 1, 2, 2, 3, 5}, nextRandom()); remainingCount != 0;)
    if ((this->*pickRandom(weightedOperators).apply)()) --remainingCount;
  return std::move(parameters_);
}

}  // namespace

std::optional<InputParameters> restrictToOneWorkitem(InputParameters parameters) {
  if (parameters.lanes == LaneSelection::One && !parameters.workgroupSize && parameters.groups == Extent{1, 1, 1})
    return std::nullopt;
  parameters.lanes = LaneSelection::One;
  parameters.workgroupSize.reset();
  parameters.groups = {1, 1, 1};
  return parameters;
}

InputParameters mutateParameters(const CorpusEntry& parent, const Coverage& coverage, uint64_t seed) {
  return Mutator(parent, coverage, seed).applyMutations();
}

}  // namespace riptide::difftest
