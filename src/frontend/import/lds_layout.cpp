#include "frontend/import/lds_layout.h"

#include <llvm/Support/AMDGPUAddrSpace.h>

#include <map>
#include <numeric>

#include "analysis/scc.h"
#include "frontend/import/attributes.h"
#include "support/error.h"

namespace riptide::import {
namespace {

using source::Global;

uint64_t getAllocSize(const Global& variable) { return variable.valueType->allocSize; }

bool isLds(const Global& variable) {
  return variable.opcode == source::Opcode::Variable && variable.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS;
}

std::string formatVariableName(const Global& variable) { return "the LDS variable @" + variable.name.str(); }

}  // namespace

uint64_t getLdsAlignment(const Global& variable) {
  // More alignment than the widest LDS access needs would only add padding.
  constexpr uint64_t kWidestAccessBytes = 16;
  const llvm::Align declared = variable.alignment.value_or(variable.valueType->abiAlign);
  return getAllocSize(variable) == 0
             ? declared.value()
             : std::max(declared.value(), llvm::MinAlign(getAllocSize(variable), kWidestAccessBytes));
}

LdsLayout::LdsLayout(const ModuleImporter& symbols, const object::Module& output)
    : symbols_(symbols),
      output_(output),
      moduleHasLds_(llvm::any_of(llvm::make_pointee_range(symbols.getModule().variables), isLds)) {
  if (!moduleHasLds_) return;
  const std::span<const source::Function* const> functions = symbols.getDefinitions();
  std::vector<Node> nodes(functions.size() + 1);
  for (auto [index, function] : llvm::enumerate(functions)) {
    const References& references = symbols.getScan().getSummary(*function).references;
    nodes[index].variables = selectLdsVariables(references);
    for (const References::DirectCall& call : references.directCalls)
      nodes[index].callees.push_back(getCallGraphNode(call.callee));
    if (references.hasIndirectCall) nodes[index].callees.push_back(getCallGraphNode(nullptr));
    if (output.functions[index].isEntryPoint()) continue;
    if (!function->hasLocalLinkage() || symbols.getScan().isAddressTaken(*function))
      nodes.back().callees.push_back(index);
    for (const Global* variable : nodes[index].variables)
      if (!symbols.isRelocatedLds(*variable) &&
          sharedIndices_.try_emplace(variable, sharedVariables_.size()).second)
        sharedVariables_.push_back(variable);
  }
  if (sharedVariables_.empty()) return;
  findReachableVariables(nodes);
  findCalledFunctions(nodes);
  assignSharedAddresses(nodes);
}

LdsLayout::VariableList LdsLayout::selectLdsVariables(const References& references) {
  return VariableList(
      llvm::make_filter_range(references.addressTakenGlobals, [](const Global* global) { return isLds(*global); }));
}

std::optional<uint32_t> LdsLayout::findAbsoluteAddress(const Global& variable) const {
  const AbsoluteRange* range = symbols_.findAbsoluteRange(variable);
  return range != nullptr ? range->address : std::nullopt;
}

bool LdsLayout::needsAddress(const Global& variable) const {
  return getAllocSize(variable) != 0 && !findAbsoluteAddress(variable);
}

bool LdsLayout::isRoot(uint32_t index) const {
  return output_.functions[index].isEntryPoint() || output_.functions[index].isShaderFunction;
}

uint32_t LdsLayout::getCallGraphNode(const source::Value* callee) const {
  const auto* function = llvm::dyn_cast_or_null<source::Function>(callee);
  const auto externalNode = uint32_t(symbols_.getDefinitions().size());
  return function != nullptr ? symbols_.findDefinitionIndex(*function).value_or(externalNode) : externalNode;
}

void LdsLayout::findReachableVariables(std::span<const Node> nodes) {
  AdjacencyList graph;
  for (const Node& node : nodes) graph.push_back(node.callees);
  reachableVariables_.resize(graph.size());
  forEachScc(graph, [&](std::span<const uint32_t> members, bool) {
    llvm::BitVector reachable(sharedVariables_.size());
    for (uint32_t node : members) {
      for (uint32_t callee : graph[node]) reachable |= reachableVariables_[callee];
      if (node == output_.functions.size() || output_.functions[node].isEntryPoint()) continue;
      for (const Global* variable : nodes[node].variables)
        if (!symbols_.isRelocatedLds(*variable)) reachable.set(sharedIndices_.at(variable));
    }
    for (uint32_t node : members) reachableVariables_[node] = reachable;
  });
  for (const Global* variable : sharedVariables_)
    dynamicVariables_.push_back(getAllocSize(*variable) == 0 && !findAbsoluteAddress(*variable));
}

void LdsLayout::findCalledFunctions(std::span<const Node> nodes) {
  std::vector<uint32_t> worklist;
  for (uint32_t index = 0; index < output_.functions.size(); ++index)
    if (isRoot(index)) worklist.push_back(index);
  moduleHasRoots_ = !worklist.empty();
  isCalled_.resize(nodes.size());
  while (!worklist.empty()) {
    const uint32_t node = worklist.back();
    worklist.pop_back();
    if (isCalled_[node]) continue;
    isCalled_[node] = true;
    llvm::append_range(worklist, nodes[node].callees);
  }
}

uint64_t LdsLayout::getReservedBytes(uint32_t index, const VariableList& localVariables) const {
  const auto requested = parseIntegerListAttribute(*symbols_.getDefinitions()[index], "amdgpu-lds-size");
  uint64_t end = requested.empty() ? 0 : requested[0];
  const auto extendToCover = [&](const Global* variable) {
    if (const auto address = findAbsoluteAddress(*variable))
      end = std::max(end, *address + getAllocSize(*variable));
  };
  llvm::for_each(localVariables, extendToCover);
  if (!sharedVariables_.empty())
    for (const unsigned variable : reachableVariables_[index].set_bits()) extendToCover(sharedVariables_[variable]);
  return end;
}

/// Assigns each shared variable the lowest aligned address above the current allocation of every root that reaches
/// it. Variables with more roots are allocated first, to reduce fragmentation.
void LdsLayout::assignSharedAddresses(std::span<const Node> nodes) {
  std::vector<std::vector<uint32_t>> roots(sharedVariables_.size());
  sharedEnds_.resize(output_.functions.size());
  for (uint32_t index = 0; index < output_.functions.size(); ++index) {
    if (!isRoot(index)) continue;
    sharedEnds_[index] = getReservedBytes(index, nodes[index].variables);
    for (const unsigned variable : reachableVariables_[index].set_bits()) roots[variable].push_back(index);
  }
  std::vector<uint32_t> order(sharedVariables_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](uint32_t variable) {
    return std::tuple(roots[variable].size(), getLdsAlignment(*sharedVariables_[variable]), ~variable);
  });
  sharedAddresses_.resize(sharedVariables_.size());
  for (const uint32_t variable : order) {
    if (!needsAddress(*sharedVariables_[variable])) continue;
    uint64_t address = 0;
    for (const uint32_t root : roots[variable]) address = std::max(address, sharedEnds_[root]);
    address = llvm::alignTo(address, getLdsAlignment(*sharedVariables_[variable]));
    for (const uint32_t root : roots[variable])
      sharedEnds_[root] = address + getAllocSize(*sharedVariables_[variable]);
    sharedAddresses_[variable] = uint32_t(address);
  }
}

void FunctionLds::checkVariable(const Global& variable) const {
  if (variable.initializer != nullptr && !variable.initializer->isUndefOrPoison())
    throw Unsupported("an initial value for " + formatVariableName(variable));
  if (const AbsoluteRange* range = layout_.symbols_.findAbsoluteRange(variable); range && !range->address)
    throw Unsupported("!absolute_symbol with more than one address for " + formatVariableName(variable));
  if (getAllocSize(variable) > UINT32_MAX)
    throw Unsupported("a size of more than 4 GiB for " + formatVariableName(variable));
}

FunctionLds::FunctionLds(const LdsLayout& layout, uint32_t index, const source::Body& body) : layout_(layout) {
  LdsLayout::VariableList variables;
  if (layout.moduleHasLds_) variables = LdsLayout::selectLdsVariables(findReferences(body));
  for (const Global* variable : variables) checkVariable(*variable);
  llvm::erase_if(variables, [&](const Global* variable) { return isRelocated(*variable); });

  const bool isRoot = layout.isRoot(index);
  const bool hasSharedVariables = !layout.sharedVariables_.empty();
  const llvm::BitVector reachable = hasSharedVariables ? layout.reachableVariables_[index] : llvm::BitVector();
  if (body.function.hasAttribute(source::AttributeKind::SanitizeAddress) && isRoot &&
      (!variables.empty() || reachable.any()))
    throw Unsupported("LDS variables with sanitize_address: LDS accesses are not instrumented");
  if (body.function.callingConvention == source::CallingConvention::AmdgpuGfx && needsDynamicBase(&body.function))
    throw Unsupported("dynamic LDS in an amdgpu_gfx function, or in a function that it calls");
  // A kernel in another module would not allocate this function's variables, and its own would overlap them. A
  // module without kernels has only such callers, so it is rejected. In a module with kernels the function is
  // usually dead after inlining, because clang exports the body of each OpenCL kernel.
  const auto* unallocated =
      llvm::find_if(variables, [&](const Global* variable) { return !layout.findAbsoluteAddress(*variable); });
  lacksAllocation_ =
      !isRoot && unallocated != variables.end() && !layout.isCalled_[index] && !layout.output_.target.isVliw();
  if (lacksAllocation_ && !layout.moduleHasRoots_)
    throw Unsupported(formatVariableName(**unallocated) +
                      " in a module without a kernel to allocate it; link the modules as IR");
  if (!isRoot) return;

  staticBytes_ = hasSharedVariables ? layout.sharedEnds_[index] : layout.getReservedBytes(index, variables);
  uint64_t dynamicAlignment = 1;
  const auto recordIfDynamic = [&](const Global* variable) {
    if (getAllocSize(*variable) != 0) return;
    hasDynamicLds_ = true;
    dynamicAlignment = std::max(dynamicAlignment, getLdsAlignment(*variable));
  };
  for (const unsigned variable : reachable.set_bits()) recordIfDynamic(layout.sharedVariables_[variable]);
  std::multimap<uint64_t, const Global*, std::greater<>> byAlignment;
  for (const Global* variable : variables) byAlignment.emplace(getLdsAlignment(*variable), variable);
  for (const Global* variable : llvm::make_second_range(byAlignment)) {
    recordIfDynamic(variable);
    const auto shared = layout.sharedIndices_.find(variable);
    if (!layout.needsAddress(*variable) || (shared != layout.sharedIndices_.end() && reachable[shared->second]))
      continue;
    staticBytes_ = llvm::alignTo(staticBytes_, getLdsAlignment(*variable));
    localAddresses_[variable] = uint32_t(staticBytes_);
    staticBytes_ += getAllocSize(*variable);
  }
  staticBytes_ = llvm::alignTo(staticBytes_, dynamicAlignment);
}

std::optional<uint32_t> FunctionLds::getAddress(const Global& variable) const {
  if (!layout_.needsAddress(variable)) return layout_.findAbsoluteAddress(variable);
  const auto found = localAddresses_.find(&variable);
  return found != localAddresses_.end() ? found->second
                                        : layout_.sharedAddresses_[layout_.sharedIndices_.at(&variable)];
}

bool FunctionLds::needsDynamicBase(const source::Value* callee) const {
  return !layout_.sharedVariables_.empty() &&
         layout_.reachableVariables_[layout_.getCallGraphNode(callee)].anyCommon(layout_.dynamicVariables_);
}

}  // namespace riptide::import
