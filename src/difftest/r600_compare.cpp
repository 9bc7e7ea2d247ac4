// Differential test: runs a kernel or shader from two objects on the same seeded inputs, and compares their writes.
//
// Each object runs twice, with different uninitialised values in registers and LDS. A dword that differs between
// B's two runs is undefined in the source, and is excluded from the comparison.
#include "difftest/r600_compare.h"

#include "sim/r600/wave.h"
#include "sim/support/bytes.h"
#include "sim/support/fault.h"

namespace riptide::difftest {
namespace {

using namespace sim;
using namespace sim::r600;

/// A multiple of 12, so that each of the four distributions is combined with each of the three grid choices.
constexpr unsigned kDefaultTrialCount = 24;
constexpr uint32_t kPointeeBytes = 1 << 24;
/// Pointer arguments address the upper half of the LDS. The lower half is for the compiler's LDS variables.
constexpr uint32_t kArgumentLdsOffset = kMaxLdsBytes / 2, kLdsSlotBytes = 2048;
constexpr unsigned kLdsAddressSpace = 3;
constexpr unsigned kShaderLaneCount = 4;

using Effects = std::map<std::string, uint32_t>;

struct RunResult {
  std::optional<Fault> fault;
  Effects effects;
};

/// Returns the input dword for `key`. `seed` selects the distribution: small integers, normal floats, random bits
/// or edge cases.
uint32_t generateInputDword(uint64_t seed, uint64_t key) {
  constexpr uint32_t kEdgeCases[] = {0, 1, ~0U, 0x80000000, 0x7fffffff, 0x3f800000, 0x80, 0xffff};
  const uint64_t random = hashCombine(seed, key);
  switch (seed % 4) {
    case 0: return random % 4;
    case 1: return std::bit_cast<uint32_t>(float(signExtend(random, 12)) / 64);
    case 2: return uint32_t(random);
    default: return random >> 63 ? kEdgeCases[random % std::size(kEdgeCases)] : random % 32;
  }
}

void fillWithInputs(uint64_t seed, uint64_t address, std::span<uint8_t> bytes) {
  for (size_t i = 0; i < bytes.size(); i += 4)
    writeValueAt(bytes, i, generateInputDword(seed, address + i), std::min<size_t>(4, bytes.size() - i));
}

std::vector<uint8_t> generateArguments(const Signature& signature, uint64_t seed) {
  constexpr uint32_t kFirstOffset = 36;  // follows the nine dwords of grid parameters
  std::vector<uint8_t> bytes;
  uint32_t pointerCount = 0;
  for (const Parameter& parameter : signature.parameters) {
    const uint32_t start = parameter.kernargOffset - kFirstOffset;
    bytes.resize(start + parameter.bytes);
    fillWithInputs(seed, uint64_t{1} << 40 | start, std::span(bytes).subspan(start));
    for (const Member& member : parameter.members) {
      // The padding bits above an integer whose width is not a multiple of 8 are zero.
      if (const unsigned bits = member.type.bits * member.elementCount; bits % 8 != 0)
        bytes[start + member.offset + bits / 8] &= makeLowMask(bits % 8);
      for (unsigned i = 0; i < member.elementCount && member.type.kind == ScalarType::Kind::Pointer; ++i) {
        const uint32_t slot = pointerCount++;
        writeValueAt(bytes, start + member.offset + 4 * i,
                     member.type.addressSpace == kLdsAddressSpace
                         ? kArgumentLdsOffset + slot * kLdsSlotBytes % kArgumentLdsOffset
                         : (slot % 64 + 1) * kPointeeBytes,
                     4);
      }
    }
  }
  return bytes;
}

void recordChangedDwords(uint64_t seed, const char* space, uint64_t address, std::span<const uint8_t> bytes,
                         Effects& effects) {
  for (size_t i = 0; i < bytes.size(); i += 4)
    if (const auto value = readValueAt<uint32_t>(bytes, i); value != generateInputDword(seed, address + i))
      effects[space + formatHex(address + i)] = value;
}

void runShader(Machine& machine, uint64_t seed) {
  Wave wave(machine, kShaderLaneCount);
  for (unsigned i = 0; i < 4 * machine.entry.registerCount; ++i)
    for (unsigned lane = 0; lane < kShaderLaneCount; ++lane)
      wave.getRegister(i / 4, i % 4)[lane] = generateInputDword(seed, hashCombine(i, lane));
  while (wave.runUntilBarrier()) continue;
}

RunResult runFunction(const Signature& signature, const Object& object, uint64_t seed, uint64_t uninitializedSeed,
                      uint64_t maxInstCount) {
  Memory memory;
  memory.enableLazyPages([&](uint64_t address, std::span<uint8_t> bytes) { fillWithInputs(seed, address, bytes); });
  Machine machine{object, *object.findEntryPoint(signature.name), memory, maxInstCount};
  machine.readConstant = [&](unsigned buffer, uint32_t dword) {
    return generateInputDword(seed, hashCombine(buffer, dword));
  };
  machine.uninitializedSeed = uninitializedSeed;
  machine.lds.assign(kMaxLdsBytes, uint8_t(hashCombine(uninitializedSeed, 0)));
  const auto getArgumentLds = [&] { return std::span(machine.lds).subspan(kArgumentLdsOffset); };
  fillWithInputs(seed, kArgumentLdsOffset, getArgumentLds());
  // Work-items that write the same address race, so two of every three trials use a single work-item.
  Grid grid{.size = {seed % 3 == 2 ? 4U : 1U, 1, 1}};
  grid.size = grid.workgroupSize = signature.requiredWorkgroupSize.value_or(grid.size);
  try {
    if (machine.entry.isGraphics)
      runShader(machine, seed);
    else
      runKernel(machine, grid, generateArguments(signature, seed));
  } catch (const Fault& fault) {
    return {fault};
  }
  for (const auto& [key, page] : memory.getPages())
    if (page.isDirty) recordChangedDwords(seed, "memory at ", page.address, page.bytes, machine.outputs);
  recordChangedDwords(seed, "LDS at ", kArgumentLdsOffset, getArgumentLds(), machine.outputs);
  return {std::nullopt, std::move(machine.outputs)};
}

std::optional<uint32_t> findEffect(const RunResult& result, const std::string& location) {
  const auto found = result.effects.find(location);
  return found == result.effects.end() ? std::nullopt : std::optional(found->second);
}

/// Returns the verdict for one trial. `runs` holds the two runs of A, then the two runs of B.
Verdict compareRuns(const std::array<RunResult, 4>& runs) {
  for (unsigned i = 0; i < runs.size(); ++i)
    if (runs[i].fault && runs[i].fault->getKind() == Fault::Kind::InvalidCode)
      return {Verdict::Kind::Different, std::string(i < 2 ? "A: " : "B: ") + runs[i].fault->what()};
  for (unsigned i = 0; i < runs.size(); ++i)
    if (runs[i].fault)
      return {Verdict::Kind::Inconclusive, std::string(i < 2 ? "A: " : "B: ") + runs[i].fault->what()};
  Verdict verdict{Verdict::Kind::Inconclusive, "nothing observable happened"};
  const auto formatValue = [](std::optional<uint32_t> value) { return value ? formatHex(*value) : "unchanged"; };
  for (const RunResult& run : runs) {
    for (const auto& [location, value] : run.effects) {
      const std::optional<uint32_t> a = findEffect(runs[0], location), b = findEffect(runs[2], location);
      const bool isDefinedInB = b == findEffect(runs[3], location);
      if (!isDefinedInB) continue;
      // Dependence on uninitialised values in A alone is a mismatch, since B shows that the value is defined.
      if (a != b || a != findEffect(runs[1], location))
        return {Verdict::Kind::Different, location + " is " +
                                              formatValue(a != b ? a : findEffect(runs[1], location)) +
                                              " in A and " + formatValue(b) + " in B"};
      verdict.kind = Verdict::Kind::Same;
    }
  }
  return verdict;
}

}  // namespace

Verdict compareFunction(const Signature& signature, const Object& a, const Object& b, const DiffOptions& options) {
  const EntryPoint* const entry = a.findEntryPoint(signature.name);
  if (entry == nullptr || b.findEntryPoint(signature.name) == nullptr)
    return {Verdict::Kind::Different, "the function is missing from one of the objects"};
  if (signature.convention != Signature::Convention::Kernel && !entry->isGraphics)
    return {Verdict::Kind::Inconclusive, "only kernels and graphics shaders can be run"};
  Verdict lastVerdict;
  unsigned matchingTrialCount = 0;
  for (unsigned trial = 0; trial < (options.trialCount != 0 ? options.trialCount : kDefaultTrialCount); ++trial) {
    const uint64_t seed = options.firstSeed + trial;
    std::array<RunResult, 4> runs;
    for (unsigned i = 0; i < runs.size(); ++i)
      runs[i] = runFunction(signature, i < 2 ? a : b, seed, i, options.maxInstCount);
    lastVerdict = compareRuns(runs);
    if (lastVerdict.kind == Verdict::Kind::Different)
      return {lastVerdict.kind, "seed " + std::to_string(seed) + ": " + lastVerdict.detail};
    if (lastVerdict.kind == Verdict::Kind::Same) ++matchingTrialCount;
  }
  return matchingTrialCount == 0 ? lastVerdict
                                 : Verdict{Verdict::Kind::Same, std::to_string(matchingTrialCount) + " trials"};
}

}  // namespace riptide::difftest
