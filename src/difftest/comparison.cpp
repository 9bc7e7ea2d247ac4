// Runs both objects on the same inputs. If their effects differ, both are rerun with different uninitialised
// values, load addresses, lane and wave orders, and NaN payloads. A dword that then varies in both objects, or that
// a data race determines, is nondeterministic. Any other difference is reported.
#include "difftest/comparison.h"

#include <algorithm>
#include <array>
#include <set>

#include "difftest/input_substitution.h"
#include "difftest/trial.h"
#include "sim/memory/race_detector.h"
#include "target/budget.h"

namespace riptide::difftest {
namespace {

using namespace sim;
using enum Verdict::Kind;

/// Cost of a run in instruction equivalents: for setup, per accessed page and per modified dword.
constexpr uint64_t kSetupCost = 3000, kCostPerPage = 12, kCostPerEffect = 1;
/// Each round can pass one more comparison on a path, and costs one more run.
constexpr unsigned kMaxSubstitutionRounds = 6;
/// More variants identify nondeterministic dwords more reliably, and each costs one run of both objects.
constexpr unsigned kVariantCount = 5;
/// A difference is reported if at least one in this many differing dwords is deterministic. A larger value reports
/// more differences that are due to chance.
constexpr size_t kMaxDwordsPerStableDword = 8;
/// One compilation may execute this many times the instructions of the other before it counts as a timeout.
constexpr uint64_t kMaxInstCountRatio = 30;

/// Clears the sign of canonical NaNs in `dword`. The sign is unspecified, because a compiler may move a negation.
uint32_t clearNanSigns(uint32_t dword) {
  for (const unsigned shift : {0, 16})
    if (const uint32_t half = extractBits(dword, shift, 15); half == 0x7e00 || half == 0x7fc0 || half == 0x7ff8)
      dword &= ~(0x8000u << shift);
  return dword;
}

/// The final value of a dword, or nullopt if the run did not modify it.
using Value = std::optional<uint32_t>;

Value getValueAt(const RunResult& outcome, EffectLocation location) {
  const Value value = outcome.findEffect(location);
  return value ? Value(clearNanSigns(*value)) : value;
}

std::vector<EffectLocation> findDifferingLocations(const RunResult& a, const RunResult& b) {
  if (a.effects == b.effects) return {};
  std::set<EffectLocation> locations;
  for (const RunResult* outcome : {&a, &b})
    for (const auto& [location, value] : outcome->effects)
      if (getValueAt(a, location) != getValueAt(b, location)) locations.insert(location);
  return {locations.begin(), locations.end()};
}

class TrialComparator {
 public:
  TrialComparator(const TestContext& context, const InputParameters& parameters, std::string name,
                  uint64_t maxInstCount)
      : signature_(context.signature),
        candidates_(context.candidates),
        options_(context.options),
        name_(std::move(name)),
        seed_(parameters.dataSeed),
        maxInstCount_(maxInstCount),
        inputs_(signature_, parameters, getStaticLdsBytes(), getMaxLdsBytes(candidates_[0]->getObject().target)) {}

  TrialResult computeResult() && {
    TrialVerdict verdict = computeVerdict();
    if (verdict.kind == Different)
      verdict.detail += "\n  with " + inputs_.formatSummary(getProgram(0, 0).getTarget().waveSize);
    return {verdict,
            std::move(inputs_),
            std::move(trace_),
            getBaseRun(0).instCount,
            cost_,
            hasFault(0, Fault::Kind::Timeout)};
  }

 private:
  TrialVerdict computeVerdict() {
    runs_[0].push_back(runWithSubstitution());
    // An input that times out in the first object usually does so in both, so the second gets a lower limit.
    if (hasFault(0, Fault::Kind::Timeout)) maxInstCount_ /= kMaxInstCountRatio;
    runs_[1].push_back(runVariant(1, 0));
    maxInstCount_ = options_.maxInstCount;
    for (unsigned side = 0; side < 2; ++side) {
      if (!hasFault(side, Fault::Kind::Timeout) || getBaseRun(1 - side).fault) continue;
      maxInstCount_ = std::max(maxInstCount_, kMaxInstCountRatio * getBaseRun(1 - side).instCount);
      if (maxInstCount_ > getBaseRun(side).instCount) runs_[side][0] = runVariant(side, 0);
    }
    for (unsigned side = 0; side < 2; ++side)
      if (hasFault(side, Fault::Kind::Unsupported)) return {{Inconclusive, getBaseRun(side).fault->what()}};
    if (getBaseRun(0).fault && getBaseRun(1).fault && !(getBaseRun(0).isComplete && getBaseRun(1).isComplete))
      return {{Inconclusive, getBaseRun(0).fault->what()}};
    if (getBaseRun(0).fault.has_value() != getBaseRun(1).fault.has_value())
      return classifyFault(getBaseRun(1).fault ? 1 : 0);
    const std::vector<EffectLocation> locations = findDifferingLocations(getBaseRun(0), getBaseRun(1));
    if (!locations.empty() && getBaseRun(0).hasReadInactiveLanes && getBaseRun(1).hasReadInactiveLanes)
      return {{Inconclusive, "a matrix product reads the undefined registers of inactive lanes"}};
    if (!locations.empty()) return {classifyDifferences(locations)};
    if (getBaseRun(0).staleLoad.has_value() != getBaseRun(1).staleLoad.has_value() && !detectRace()) {
      const unsigned side = getBaseRun(1).staleLoad ? 1 : 0;
      return {{Different,
               name_ + ": only in " + candidates_[side]->getName() + ": " + getBaseRun(side).staleLoad->what()}};
    }
    if (!getBaseRun(0).effects.empty()) return {{Same}};
    return {{Inconclusive, getBaseRun(0).fault ? getBaseRun(0).fault->what() : kNoEffectsMessage}};
  }

  const RunResult& getBaseRun(unsigned side) const { return runs_[side].front(); }
  bool hasFault(unsigned side, Fault::Kind kind) const {
    return getBaseRun(side).fault && getBaseRun(side).fault->getKind() == kind;
  }

  /// Returns the LDS size reserved for variables. A callable function's kernel is unknown, so half of the LDS is
  /// reserved.
  uint32_t getStaticLdsBytes() const {
    uint32_t bytes = 0;
    for (Candidate* candidate : candidates_) {
      const Kernel* kernel = candidate->getObject().findKernel(signature_.name);
      bytes = std::max(bytes, kernel ? kernel->ldsBytes : getMaxLdsBytes(candidate->getObject().target) / 2);
    }
    return bytes;
  }

  unsigned getWaveSize(const CodeObject& object) const {
    if (const Kernel* kernel = object.findKernel(signature_.name)) return kernel->waveSize;
    if (!object.target.isAtLeast(Generation::Gfx10)) return 64;
    if (options_.waveSize) return options_.waveSize;
    return object.kernels.empty() && containsSubstring(signature_.features, "+wavefrontsize64")
               ? 64
               : object.target.waveSize;
  }

  Program& getProgram(unsigned side, unsigned variant) const {
    return candidates_[side]->getProgram(variant, getWaveSize(candidates_[side]->getObject()));
  }

  RunResult runWithMemory(Memory& memory, unsigned side, unsigned variant, RaceDetector* races,
                          Trace* trace) const {
    const uint32_t nanBits = variant ? uint32_t(hashCombine(seed_, variant)) >> 1 | (variant / 2) << 31 : 0;
    const NondeterminismParameters nondeterminism{hashCombine(seed_, variant), variant % 2 == 1, nanBits};
    Machine machine{getProgram(side, variant), memory, maxInstCount_, nondeterminism, true, races, trace};
    return runTrial({signature_, inputs_, machine, variant});
  }

  RunResult runVariant(unsigned side, unsigned variant, RaceDetector* races = nullptr) const {
    Memory memory;
    return runWithMemory(memory, side, variant, races, nullptr);
  }

  /// Reruns the first object until input substitution reaches a fixed point.
  RunResult runWithSubstitution() {
    for (unsigned round = 0;; ++round) {
      const bool isLast = round == kMaxSubstitutionRounds || cost_ > 2 * options_.maxInstCount;
      Memory memory;
      trace_ = Trace(!isLast);
      RunResult outcome = runWithMemory(memory, 0, 0, nullptr, &trace_);
      cost_ += kSetupCost + trace_.getSimulationCost() + kCostPerPage * memory.getPages().size() +
               kCostPerEffect * outcome.effects.size();
      if (isLast || !substituteInputs(inputs_, trace_, memory)) return outcome;
    }
  }

  /// Returns whether a data race affected a loaded value in both objects.
  bool detectRace() {
    for (unsigned side = 0; side < 2; ++side) runVariant(side, 0, &races_[side]);
    return races_[0].hasRacyLoad() && races_[1].hasRacyLoad();
  }

  /// Runs the remaining variants, unless `detectRace` finds a race. Returns whether it found one.
  bool runVariants() {
    cost_ *= kVariantCount;
    if (detectRace()) return true;
    for (unsigned side = 0; side < 2; ++side)
      for (unsigned variant = 1; variant < kVariantCount; ++variant)
        runs_[side].push_back(runVariant(side, variant));
    return false;
  }

  TrialVerdict classifyFault(unsigned side) {
    const Fault fault = *getBaseRun(side).fault;
    const Verdict different{Different, name_ + ": only in " + candidates_[side]->getName() + ": " + fault.what()};
    if (fault.getKind() == Fault::Kind::InvalidCode) return {different};
    const auto hasFailed = [](const RunResult& outcome) { return outcome.fault.has_value(); };
    if (runVariants() || std::ranges::any_of(runs_[1 - side], hasFailed) ||
        !std::ranges::all_of(runs_[side], hasFailed))
      return {{Inconclusive, fault.what()}};
    return {different, fault.getKind() == Fault::Kind::OutOfBounds};
  }

  bool isNondeterministic(EffectLocation location) const {
    const auto hasRace = [&](const RaceDetector& races) {
      return races.getRacyDwords().contains(location.kind == EffectLocation::Kind::Lds
                                                ? RaceDetector::getLdsAddress(location.owner, location.offset)
                                                : location.offset);
    };
    if ((location.kind == EffectLocation::Kind::Memory || location.kind == EffectLocation::Kind::Lds) &&
        std::ranges::all_of(races_, hasRace))
      return true;
    std::set<Value> values[2];
    for (unsigned side = 0; side < 2; ++side)
      for (const RunResult& outcome : runs_[side])
        if (outcome.isComplete) values[side].insert(getValueAt(outcome, location));
    if (values[0].size() > 1 && values[1].size() > 1) return true;
    return std::ranges::any_of(values[0], [&](Value value) { return values[1].contains(value); });
  }

  Verdict classifyDifferences(const std::vector<EffectLocation>& locations) {
    if (runVariants()) return {Inconclusive, kRaceMessage};
    std::vector<EffectLocation> stableLocations = locations;
    std::erase_if(stableLocations, [&](EffectLocation location) { return isNondeterministic(location); });
    // Among many nondeterministic dwords, a few have the same value in all variants by chance.
    if (kMaxDwordsPerStableDword * stableLocations.size() >= locations.size())
      return {Different, describeDifference(stableLocations.front(), stableLocations.size())};
    if (!stableLocations.empty()) return {Inconclusive, "the program's results are nondeterministic"};
    if (2 * locations.size() >= getBaseRun(0).effects.size())
      return {Inconclusive, "the program's results are nondeterministic"};
    return {Same};
  }

  std::string describeLocation(EffectLocation location) const {
    const std::string owner = std::to_string(location.owner);
    switch (location.kind) {
      case EffectLocation::Kind::Result:
        return "lane " + owner + ", dword " + std::to_string(location.offset) + " of the result";
      case EffectLocation::Kind::Memory: return "address " + inputs_.describeAddress(location.offset);
      case EffectLocation::Kind::Lds: return "work-group " + owner + ", LDS address " + formatHex(location.offset);
      case EffectLocation::Kind::Scratch: return "lane " + owner + ", stack address " + formatHex(location.offset);
      case EffectLocation::Kind::Message: return "message " + std::to_string(location.offset);
      case EffectLocation::Kind::Export:
        return "lane " + owner + ", target " + std::to_string(location.offset % 65536 / 8) + ", channel " +
               std::to_string(location.offset % 8) + " of the exports";
      default: break;
    }
    for (Candidate* candidate : candidates_)
      for (const Symbol& symbol : candidate->getObject().symbols)
        if (hashVariableName(symbol.name) == location.owner)
          return "address " + symbol.name + "+" + formatHex(location.offset);
    throwInternalError("no symbol matches the name hash of a modified global variable");
  }

  /// Describes the lane and instruction that last stored to `location`, if it is in global memory.
  std::string describeLastWriter(unsigned side, EffectLocation location) const {
    Program& program = getProgram(side, 0);
    uint64_t address = location.kind == EffectLocation::Kind::Memory ? location.offset : 0;
    for (const Symbol& symbol : program.getObject().symbols)
      if (location.kind == EffectLocation::Kind::Variable && hashVariableName(symbol.name) == location.owner)
        address = symbol.address + location.offset;
    const std::optional<RaceDetector::Accessor> writer =
        address ? races_[side].findLastDwordWriter(address) : std::nullopt;
    if (!writer) return "";
    const unsigned waveSize = program.getTarget().waveSize;
    return ", from lane " + std::to_string(writer->workitem % waveSize) + " of wave " +
           std::to_string(writer->workitem / waveSize) + " of work-group " + std::to_string(writer->workgroup) +
           " at " + program.formatInst(program.fetchInst(writer->instAddress));
  }

  std::string describeDifference(EffectLocation location, size_t count) const {
    std::string text = name_ + ": " + describeLocation(location) + ", one of " + std::to_string(count) + " dwords";
    for (unsigned side = 0; side < 2; ++side) {
      const Value value = getBaseRun(side).findEffect(location);
      text += "\n  " + candidates_[side]->getName() + ": " + (value ? formatHex(*value) : "unchanged") +
              describeLastWriter(side, location);
    }
    return text;
  }

  const Signature& signature_;
  const std::array<Candidate*, 2> candidates_;
  const DiffOptions& options_;
  const std::string name_;
  const uint64_t seed_;
  uint64_t maxInstCount_, cost_ = 0;
  InputGenerator inputs_;
  Trace trace_;
  std::vector<RunResult> runs_[2];
  RaceDetector races_[2];
};

}  // namespace

TrialResult compareTrial(const TestContext& context, const InputParameters& parameters, std::string name,
                         uint64_t maxInstCount) {
  return TrialComparator(context, parameters, std::move(name), maxInstCount).computeResult();
}

}  // namespace riptide::difftest
