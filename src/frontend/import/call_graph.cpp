#include "frontend/import/call_graph.h"

#include <numeric>
#include <random>

#include "frontend/import/attributes.h"
#include "frontend/import/initializer.h"

namespace riptide::import {
namespace {

bool hasLocalCallingConvention(const source::Function* function) {
  return function->hasLocalLinkage() &&
         isOneOf<source::CallingConvention::C, source::CallingConvention::Fast>(function->callingConvention);
}

bool precedesCallers(const CallGraph& graph, uint32_t index) {
  return graph.isIpraCandidate[index] || graph.isInlined[index];
}

std::vector<uint32_t> findCycleMembers(const AdjacencyList& graph) {
  std::vector<uint32_t> members;
  forEachScc(graph, [&](std::span<const uint32_t> component, bool isCycle) {
    if (isCycle) llvm::append_range(members, component);
  });
  return members;
}

/// Calls `visit(caller, callee, call)` with the definition indices of each direct call of a definition.
void forEachDirectCall(const ModuleImporter& globals, auto visit) {
  for (const auto [caller, function] : llvm::enumerate(globals.getDefinitions()))
    for (const References::DirectCall& call : globals.getScan().getSummary(*function).references.directCalls)
      if (const std::optional<uint32_t> callee = globals.findDefinitionIndex(*call.callee))
        visit(uint32_t(caller), *callee, call);
}

/// On R600 a function can name another only to call it, which it may do through an alias or a cast.
void addCallersThroughAliases(const ModuleImporter& globals, AdjacencyList& callers) {
  for (const auto [caller, function] : llvm::enumerate(globals.getDefinitions())) {
    for (const source::Global* global : globals.getScan().getSummary(*function).references.addressTakenGlobals) {
      const auto* base = llvm::dyn_cast_or_null<source::Function>(findBaseObject(*global).first);
      if (const auto callee = base != nullptr ? globals.findDefinitionIndex(*base) : std::nullopt)
        callers[*callee].push_back(caller);
    }
  }
}

/// Returns the callers that inline each function. R600 has no call stack, so there every call is inlined.
AdjacencyList findInliningCallers(const ModuleImporter& globals, const Target& target) {
  AdjacencyList callers(globals.getDefinitions().size());
  forEachDirectCall(globals, [&](uint32_t caller, uint32_t callee, const References::DirectCall& call) {
    if (call.isAlwaysInline || target.isVliw()) callers[callee].push_back(caller);
  });
  if (target.isVliw()) addCallersThroughAliases(globals, callers);
  for (const auto [index, function] : llvm::enumerate(globals.getDefinitions())) {
    const bool needsOwnFrame = globals.getScan().getSummary(*function).references.needsOwnFrame && !target.isVliw();
    if (needsOwnFrame || isEntryPoint(*function)) callers[index].clear();
  }
  for (uint32_t index : findCycleMembers(callers)) callers[index].clear();
  return callers;
}

void omitInlinedFunctions(const ModuleImporter& globals, const CallGraph& graph, object::Module& output) {
  std::vector<bool> isStillCalled(graph.isInlined.size());
  forEachDirectCall(globals, [&](uint32_t, uint32_t callee, const References::DirectCall& call) {
    if (!call.isAlwaysInline) isStillCalled[callee] = true;
  });
  for (const auto [index, function] : llvm::enumerate(globals.getDefinitions()))
    if (graph.isInlined[index] && !isStillCalled[index] && function->isDiscardableIfUnused() &&
        !globals.getScan().isAddressTaken(*function))
      output.functions[index].omitted = true;
}

/// Adds the IPRA candidates and their callers to `graph`, which has only the callers that inline.
void addIpraCandidates(const ModuleImporter& globals, CallGraph& graph) {
  for (auto [index, function] : llvm::enumerate(globals.getDefinitions()))
    graph.isIpraCandidate[index] =
        hasLocalCallingConvention(function) && !globals.getScan().isAddressTaken(*function);
  // A `musttail` callee returns directly to the caller's caller, which assumes the standard calling convention.
  forEachDirectCall(globals, [&](uint32_t, uint32_t callee, const References::DirectCall& call) {
    if (call.isMustTail) graph.isIpraCandidate[callee] = false;
  });
  AdjacencyList callers = graph.callers;
  forEachDirectCall(globals, [&](uint32_t caller, uint32_t callee, const References::DirectCall&) {
    if (graph.isIpraCandidate[callee]) callers[callee].push_back(caller);
  });
  // A caller of a recursive function could preserve only the callee-saved VGPRs that it does not use itself, so a
  // chain of such candidates would climb through the register file.
  for (std::vector<uint32_t> worklist = findCycleMembers(callers); !worklist.empty();) {
    const uint32_t index = worklist.back();
    worklist.pop_back();
    graph.isIpraCandidate[index] = false;
    llvm::append_range(worklist, callers[index]);
    callers[index].clear();
  }
  for (uint32_t index = 0; index < callers.size(); ++index)
    if (graph.isIpraCandidate[index]) graph.callers[index] = std::move(callers[index]);
}

/// Returns the functions that are inlined or are IPRA candidates in topological order, callees first. Leaves come
/// first, in the order of `indices`, so that consecutive functions seldom depend on each other.
std::vector<uint32_t> sortCallees(const CallGraph& graph, std::span<const uint32_t> indices) {
  std::vector<uint32_t> pendingCallCounts = countPredecessors(graph.callers);
  std::vector<uint32_t> order;
  const auto appendIfReady = [&](uint32_t index) {
    if (precedesCallers(graph, index) && pendingCallCounts[index] == 0) order.push_back(index);
  };
  for (uint32_t index : indices) appendIfReady(index);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows
  for (size_t position = 0; position < order.size(); ++position) {
    for (uint32_t caller : graph.callers[order[position]]) {
      --pendingCallCounts[caller];
      appendIfReady(caller);
    }
  }
  return order;
}

}  // namespace

CallGraph buildCallGraph(const ModuleImporter& globals, object::Module& output, unsigned orderSeed) {
  const std::span<const source::Function* const> functions = globals.getDefinitions();
  CallGraph graph{findInliningCallers(globals, output.target), std::vector<bool>(functions.size())};
  for (const std::vector<uint32_t>& callers : graph.callers) graph.isInlined.push_back(!callers.empty());
  if (!output.target.isVliw()) {
    omitInlinedFunctions(globals, graph, output);
    if (llvm::any_of(functions, hasLocalCallingConvention)) addIpraCandidates(globals, graph);
  }

  std::vector<uint32_t> indices(functions.size());
  std::iota(indices.begin(), indices.end(), 0);
  if (orderSeed != 0) std::ranges::shuffle(indices, std::minstd_rand(orderSeed));
  graph.bottomUpOrder = sortCallees(graph, indices);
  for (const bool isEntryPoint : {false, true})
    for (uint32_t index : indices)
      if (!precedesCallers(graph, index) && output.functions[index].isEntryPoint() == isEntryPoint)
        graph.bottomUpOrder.push_back(index);
  return graph;
}

}  // namespace riptide::import
