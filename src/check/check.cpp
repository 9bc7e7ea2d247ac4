// Runs the checks on each function, then validates the register usage of each kernel and its transitive callees
// against the kernel descriptor.
#include "check/check.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <set>

#include "check/hazard_checker.h"
#include "check/restrictions.h"
#include "check/waits.h"
#include "sim/loader/function_symbols.h"

namespace riptide::check {
namespace {

using namespace isa;
using namespace sim;

struct RegisterFile {
  const char* name;
  PhysicalRegister first;
  unsigned count;
  uint16_t RegisterCounts::* declaredCount;
};

constexpr RegisterFile kRegisterFiles[] = {{"SGPRs", reg::kSgpr0, kMaxSgprCount, &RegisterCounts::sgprCount},
                                           {"VGPRs", reg::kVgpr0, kRegistersPerBank, &RegisterCounts::vgprCount},
                                           {"AGPRs", reg::kAgpr0, kRegistersPerBank, &RegisterCounts::agprCount}};

/// Register usage and callees of a function, retained for the descriptor check.
struct FunctionSummary {
  struct MaxUsage {
    unsigned count = 0;
    Finding use;
  };
  MaxUsage maxUsage[std::size(kRegisterFiles)];
  std::vector<uint64_t> callees;
};

/// Returns the number of components of a D16 access for which the processor requires one VGPR each, or 0.
unsigned countUnpackedComponents(const Instruction& instruction) {
  const Target& target = *instruction.target;
  const OpInfo& opInfo = instruction.getOpInfo();
  if (isBuffer(opInfo.format)) {
    const OperandInfo& data = opInfo.hasTrait(trait::kLoad) ? opInfo.dst[0] : opInfo.src[1];
    return target.hasFeature(Feature::ImageStoreD16Bug) && is16Bit(data.type) ? data.elementCount : 0;
  }
  if (!instruction.hasFlag(flag::kD16)) return 0;
  if (opInfo.hasTrait(trait::kGather)) return target.hasFeature(Feature::ImageGather4D16Bug) ? 4 : 0;
  return target.hasFeature(Feature::ImageStoreD16Bug) ? unsigned(std::popcount(instruction.inst->fields.dmask)) : 0;
}

/// Returns the end index of the register range that must be allocated for `access`. From gfx90a, a 64-bit shift
/// reads its amount as a register pair, so the following register must be allocated too.
unsigned getRequiredRegisterEnd(const RegisterAccess& access, const Instruction& instruction) {
  if (isVectorMemory(instruction.getFormat()) && access.hasRoles(role::kVector) &&
      (access.hasRoles(role::kWrite) || access.hasRoles(role::kSrc1)))
    return access.registers.first.getIndex() +
           std::max<unsigned>(access.registers.count, countUnpackedComponents(instruction));
  const Op op = instruction.getOpcode();
  const bool isWideShift = op == Op::v_lshlrev_b64 || op == Op::v_lshrrev_b64 || op == Op::v_ashrrev_i64;
  const bool readsNext = isWideShift && access.hasRoles(role::kSrc0 | role::kVector) &&
                         instruction.target->hasFeature(Feature::Shift64HighRegBug);
  const unsigned firstIndex = access.registers.first.getIndex();
  return firstIndex + access.registers.count + (readsNext && firstIndex % 8 == 7 ? 1 : 0);
}

FunctionSummary summarizeFunction(const Function& function) {
  FunctionSummary summary{.callees = function.getPossibleCallees()};
  for (const Instruction& instruction : function.getInstructions()) {
    for (const RegisterAccess& access : instruction.accesses) {
      for (size_t i = 0; i < std::size(kRegisterFiles); ++i) {
        if (!access.registers.first.isInRange(kRegisterFiles[i].first, kRegisterFiles[i].count)) continue;
        const unsigned count = getRequiredRegisterEnd(access, instruction);
        if (count > summary.maxUsage[i].count) summary.maxUsage[i] = {count, makeFinding(instruction, "")};
      }
    }
  }
  return summary;
}

/// Returns `address` if it is a function entry, or else the function that the pointer at `address` (such as a GOT
/// entry) refers to.
std::optional<uint64_t> resolveFunction(uint64_t address, const CodeObject& object,
                                        const std::map<uint64_t, FunctionSummary>& summaries) {
  if (const std::span<const uint8_t> bytes = object.getBytesAt(address);
      !summaries.contains(address) && bytes.size() >= 8)
    std::memcpy(&address, bytes.data(), 8);
  return summaries.contains(address) ? std::optional(address) : std::nullopt;
}

void checkDeclaredRegisters(const Kernel& kernel, const CodeObject& object,
                            const std::map<uint64_t, FunctionSummary>& summaries, std::vector<Finding>& findings) {
  std::set<uint64_t> visited;
  for (std::vector<uint64_t> worklist{kernel.entryAddress}; !worklist.empty();) {
    const std::optional<uint64_t> function = resolveFunction(worklist.back(), object, summaries);
    worklist.pop_back();
    if (!function || !visited.insert(*function).second) continue;
    const FunctionSummary& summary = summaries.at(*function);
    worklist.insert(worklist.end(), summary.callees.begin(), summary.callees.end());
    for (size_t i = 0; i < std::size(kRegisterFiles); ++i) {
      const auto& [count, use] = summary.maxUsage[i];
      const unsigned declared = kernel.registers.*kRegisterFiles[i].declaredCount;
      if (count > declared)
        findings.push_back({use.address, use.message + "needs " + std::to_string(count) + " " +
                                             kRegisterFiles[i].name + ", but " + kernel.name + " declares " +
                                             std::to_string(declared)});
    }
  }
}

}  // namespace

Report checkCodeObject(const CodeObject& object) {
  Report report;
  const WaveDecoders decoders(object.target);
  std::map<uint64_t, FunctionSummary> summaries;
  std::set<uint64_t> kernelEntries;
  for (const Kernel& kernel : object.kernels) kernelEntries.insert(kernel.entryAddress);
  for (const FunctionSymbol& symbol : listFunctionSymbols(object)) {
    if (summaries.contains(symbol.entry)) continue;
    const Function function(object, decoders.getTarget(symbol.waveSize), decoders.getDecoder(symbol.waveSize),
                            symbol.entry, symbol.end);
    report.findings.insert(report.findings.end(), function.getDecodeErrors().begin(),
                           function.getDecodeErrors().end());
    checkWaits(function, kernelEntries.contains(symbol.entry), report.findings);
    checkHazards(function, kernelEntries.contains(symbol.entry), report.findings);
    checkRestrictions(function, report.findings);
    summaries.emplace(symbol.entry, summarizeFunction(function));
    ++report.functionCount;
    report.instructionCount += function.getInstructions().size();
  }
  for (const Kernel& kernel : object.kernels) checkDeclaredRegisters(kernel, object, summaries, report.findings);
  std::ranges::sort(report.findings, {},
                    [](const Finding& finding) { return std::tie(finding.address, finding.message); });
  // Events of different queues or rules can yield the same finding, as the two lgkmcnt queues of a caller do.
  report.findings.erase(std::ranges::unique(report.findings).begin(), report.findings.end());
  return report;
}

}  // namespace riptide::check
