// Effects are the differences between initial and final memory, so they are independent of store width and order.
#include "difftest/trial.h"

#include <llvm/Support/xxhash.h>

#include <algorithm>

#include "sim/exec/program.h"
#include "sim/runtime/kernel_arguments.h"
#include "sim/runtime/workgroup_scheduler.h"
#include "target/budget.h"

namespace riptide::difftest {
namespace {

using namespace sim;

/// A run may map `kBasePageLimit` pages on demand, plus one per `kInstsPerPage` instructions of its limit, because
/// mapping a page is slower than executing an instruction.
constexpr uint64_t kInstsPerPage = 4, kBasePageLimit = 1024;

uint32_t readDword(std::span<const uint8_t> bytes, size_t offset) {
  uint32_t dword = 0;
  if (offset < bytes.size()) std::memcpy(&dword, &bytes[offset], std::min<size_t>(4, bytes.size() - offset));
  return dword;
}

void addMemoryChanges(const Trial& trial, RunResult& outcome) {
  std::vector<uint8_t> before;
  for (const auto& [number, page] : trial.machine.memory.getPages()) {
    if (!page.isDirty) continue;
    before.resize(page.bytes.size());
    trial.inputs.fillMemory(page.address, before);
    outcome.addChanges({EffectLocation::Kind::Memory, 0, page.address}, before, page.bytes);
  }
}

void addVariableChanges(const Trial& trial, RunResult& outcome) {
  const CodeObject& object = trial.machine.program.getObject();
  for (const auto& [address, region] : trial.machine.memory.getRegions()) {
    if (!region.isDirty) continue;
    for (const Symbol& symbol : object.symbols) {
      if (symbol.kind != Symbol::Kind::Data || !region.contains(symbol.address)) continue;
      const auto after = sliceBytes(std::span(region.bytes), symbol.address - address, symbol.size);
      outcome.addChanges({EffectLocation::Kind::Variable, hashVariableName(symbol.name), 0},
                         object.getBytesAt(symbol.address), after);
    }
  }
}

/// Writes `member` to `bytes`. Vector elements are bit-packed, including i1 elements.
void writeMember(const InputGenerator& inputs, size_t parameter, const Member& member, std::span<uint8_t> bytes) {
  for (unsigned element = 0; element < member.elementCount; ++element) {
    const std::vector<uint8_t> value = inputs.generateArgument(parameter, member, element, 0);
    for (unsigned bit = 0; bit < member.type.bits; ++bit) {
      const size_t bitIndex = size_t{8} * member.offset + size_t{element} * member.type.bits + bit;
      bytes[bitIndex / 8] |= (value[bit / 8] >> bit % 8 & 1) << bitIndex % 8;
    }
  }
}

std::vector<uint8_t> buildKernargSegment(const Trial& trial) {
  std::vector<uint8_t> segment;
  for (size_t i = 0; i < trial.signature.parameters.size(); ++i) {
    const Parameter& parameter = trial.signature.parameters[i];
    segment.resize(parameter.kernargOffset + parameter.bytes);
    const std::span<uint8_t> bytes = std::span(segment).subspan(parameter.kernargOffset);
    if (parameter.byValuePointee)
      trial.inputs.fillPointee(*parameter.byValuePointee, 0, bytes);
    else
      for (const Member& member : parameter.members) writeMember(trial.inputs, i, member, bytes);
  }
  return segment;
}

/// Builds the descriptor of a kernel for the plain amdgcn triple, from its attributes and llc's conventions.
Kernel makeKernelFromConfig(const Trial& trial) {
  const Signature& signature = trial.signature;
  const Symbol& symbol = *trial.machine.program.getObject().findSymbol(signature.name);
  if (!symbol.config)
    throw Fault(Fault::Kind::Unsupported, "the kernel has no descriptor, header or configuration");
  const auto getUserSgprBit = [](UserSgpr userSgpr, bool isEnabled) {
    return isEnabled ? 1 << unsigned(userSgpr) : 0;
  };
  const uint8_t userSgprPairMask =
      getUserSgprBit(UserSgpr::DispatchPtr, signature.mayUseDispatchPtr) |
      getUserSgprBit(UserSgpr::QueuePtr, signature.mayUseQueuePtr) |
      getUserSgprBit(UserSgpr::KernargSegmentPtr,
                     !signature.parameters.empty() || signature.mayUseHiddenArguments) |
      getUserSgprBit(UserSgpr::DispatchId, signature.mayUseDispatchId);
  Kernel kernel = createKernelFromConfig(trial.machine.program.getTarget(), *symbol.config, userSgprPairMask);
  kernel.userSgprMask |=
      getUserSgprBit(UserSgpr::FlatScratchInit, kernel.userSgprCount == 2 * std::popcount(userSgprPairMask) + 2);
  kernel.entryAddress = symbol.address;
  kernel.hasDynamicStack = true;
  return kernel;
}

/// Adds the work-group counts, global sizes and local sizes before the explicit arguments, and the hidden arguments
/// after them.
void addImplicitKernargs(Dispatch& dispatch) {
  const Grid& grid = dispatch.grid;
  std::vector<uint8_t>& segment = dispatch.arguments;
  segment.resize(std::max<size_t>(roundUp(segment.size(), 4), 36));
  for (unsigned axis = 0; axis < 3; ++axis) {
    writeValueAt(segment, 4 * axis, grid.size[axis] / grid.workgroupSize[axis], 4);
    writeValueAt(segment, 12 + 4 * axis, grid.size[axis], 4);
    writeValueAt(segment, 24 + 4 * axis, grid.workgroupSize[axis], 4);
  }
  std::ranges::copy(buildHiddenArgumentBlock(dispatch), std::back_inserter(segment));
}

}  // namespace

std::optional<uint32_t> RunResult::findEffect(EffectLocation location) const {
  const auto found = std::ranges::lower_bound(effects, location, {}, &std::pair<EffectLocation, uint32_t>::first);
  return found != effects.end() && found->first == location ? std::optional(found->second) : std::nullopt;
}

void RunResult::addChanges(EffectLocation first, std::span<const uint8_t> before, std::span<const uint8_t> after) {
  for (size_t offset = 0; offset < after.size(); offset += 4) {
    // Skip the low dword of a flat pointer to LDS or scratch, which depends on the compiler's layout.
    const uint32_t next = readDword(after, offset + 4);
    if (offset % 8 == 0 && (next == kSharedAperture || next == kPrivateAperture)) continue;
    const uint32_t value = readDword(after, offset);
    if (value != readDword(before.first(after.size()), offset))
      effects.push_back({{first.kind, first.owner, first.offset + offset}, value});
  }
}

uint64_t hashVariableName(std::string_view name) { return llvm::xxh3_64bits(name); }

sim::RegisterCounts getMaxRegisterCounts(const Target& target) {
  const auto vgprCount = uint16_t(target.getAddressableVgprCount());
  return {kMaxSgprCount, vgprCount, target.hasFeature(Feature::Agprs) ? vgprCount : uint16_t{0}};
}

void visitLdsSlots(const InputGenerator& inputs, Workgroup& group, bool hasEnded, RunResult& outcome) {
  const Slots& slots = inputs.getLdsSlots();
  std::vector<uint8_t> initialBytes(slots.size);
  for (size_t i = 0; i < slots.pointees.size(); ++i) {
    const uint32_t start = slots.start + i * slots.size;
    const std::span<uint8_t> slot = std::span(group.lds).subspan(start, slots.size);
    inputs.fillPointee(slots.pointees[i], 0, hasEnded ? initialBytes : slot);
    if (hasEnded) outcome.addChanges({EffectLocation::Kind::Lds, group.linearIndex, start}, initialBytes, slot);
  }
}

void enterKernel(const Trial& trial, RunResult& outcome) {
  const Program& program = trial.machine.program;
  const Kernel* descriptor = program.getObject().findKernel(trial.signature.name);
  const Kernel kernel = descriptor ? *descriptor : makeKernelFromConfig(trial);
  Dispatch dispatch{trial.inputs.getGrid(kernel.waveSize), buildKernargSegment(trial)};
  dispatch.leadingSkippedGroups = trial.inputs.getParameters().groupsBefore;
  dispatch.trailingSkippedGroups = trial.inputs.getParameters().groupsAfter;
  dispatch.stackLimit = kernel.scratchBytes + kDynamicStackBytes;
  const uint32_t totalLdsBytes = getMaxLdsBytes(program.getTarget());
  if (trial.signature.mayUseDynamicLds || !trial.inputs.getLdsSlots().pointees.empty())
    dispatch.dynamicLdsBytes = totalLdsBytes - std::min(kernel.ldsBytes, totalLdsBytes);
  if (!descriptor) addImplicitKernargs(dispatch);
  runKernel(trial.machine, kernel, dispatch,
            [&](Workgroup& group, bool hasEnded) { visitLdsSlots(trial.inputs, group, hasEnded, outcome); });
}

RunResult runTrial(const Trial& trial) {
  Machine& machine = trial.machine;
  machine.memory.mapSections(machine.program.getObject());
  machine.memory.enableLazyPages(
      [&inputs = trial.inputs](uint64_t address, std::span<uint8_t> bytes) { inputs.fillMemory(address, bytes); },
      machine.maxInstCount / kInstsPerPage + kBasePageLimit);
  machine.memory.setPinnedDwords(trial.inputs.getFrozenDwords());
  using enum Signature::Convention;
  const Signature& signature = trial.signature;
  const auto convention = signature.convention;
  machine.graphics = {trial.inputs.getSeed(),
                      convention == Shader || convention == GfxFunction || signature.takesDescriptors,
                      signature.stage == Signature::Stage::Pixel && signature.hasDefinedDerivatives,
                      &signature.imageAddressDwordCounts};
  for (const std::string& name : signature.callees) {
    const Symbol* symbol = machine.program.getObject().findSymbol(name);
    machine.callees.push_back(symbol ? symbol->address : 0);
  }
  machine.scalarCache.throwsFaults = false;
  RunResult outcome;
  try {
    if (convention == Kernel)
      enterKernel(trial, outcome);
    else if (convention == Shader)
      enterShader(trial, outcome);
    else
      enterFunction(trial, outcome);
    addMemoryChanges(trial, outcome);
    addVariableChanges(trial, outcome);
    outcome.isComplete = true;
  } catch (const Fault& fault) {
    outcome.fault = fault;
  } catch (const Error& error) {
    outcome.fault = Fault(Fault::Kind::InvalidCode, error.what());
  }
  for (size_t i = 0; i < machine.messages.size(); ++i)
    outcome.effects.push_back(
        {{EffectLocation::Kind::Message, 0, i}, machine.messages[i].id | machine.messages[i].m0 << 16});
  std::ranges::sort(outcome.effects);
  outcome.staleLoad = machine.scalarCache.firstFault;
  outcome.hasReadInactiveLanes = machine.hasReadInactiveLanes;
  outcome.instCount = std::max(machine.executedInstCount, kInstsPerPage * machine.memory.getPages().size());
  return outcome;
}

}  // namespace riptide::difftest
