// Propagates resource usage bottom-up over the strongly connected components of the call graph.
//
// An indirect call may reach any function of the module. Indirect calls, recursion and external calls make the
// stack size unbounded, so the stack is marked dynamic. The runtime then allocates the maximum of the fixed size
// and its own limit, so the fixed size still covers every chain of direct calls, and one further chain after an
// indirect call.
#include "gcn/frame/resource_usage.h"

#include "analysis/scc.h"
#include "ir/function.h"
#include "llvm/ADT/STLExtras.h"
#include "target/budget.h"

namespace riptide::gcn {
namespace {

using object::ResourceUsage;

/// The per-lane stack sizes that llc assumes if the code object version has no dynamic stack flag.
constexpr uint32_t kAssumedCalleeStackBytes = 16384;
constexpr uint32_t kAssumedDynamicAllocaBytes = 4096;

void mergeResources(ResourceUsage& total, const ResourceUsage& part) {
  total.sgprCount = std::max(total.sgprCount, part.sgprCount);
  total.vgprCount = std::max(total.vgprCount, part.vgprCount);
  total.agprCount = std::max(total.agprCount, part.agprCount);
  total.usesVcc |= part.usesVcc;
  total.usesFlatScratch |= part.usesFlatScratch;
  total.dynamicStack |= part.dynamicStack;
  total.scratchBytes = std::max(total.scratchBytes, part.scratchBytes);
}

class CallGraph {
 public:
  CallGraph(const object::Module& module, std::span<const CallInfo> calls)
      : module_(module),
        calls_(calls),
        hasDynamicStackFlag_(module.target.codeObjectVersion >= 5 || module.target.os == Os::Pal),
        callees_(calls.size()) {
    for (uint32_t index = 0; index < calls.size(); ++index)
      for (uint32_t symbol : calls[index].callees)
        if (isDefined(symbol)) callees_[index].push_back(symbol);
  }

  /// Returns the resource usage of each function including its callees. `indirect` is assumed for indirect calls.
  std::vector<ResourceUsage> computeTotals(const ResourceUsage& indirect) const {
    std::vector<ResourceUsage> totals(calls_.size());
    forEachScc(callees_, [&](std::span<const uint32_t> members, bool isRecursive) {
      ResourceUsage componentUsage;
      uint32_t fallbackBytes = 0;
      for (uint32_t index : members) {
        totals[index] = computeTotal(index, totals, indirect, isRecursive);
        mergeResources(componentUsage, totals[index]);
        const bool mayRecurse = isRecursive || llvm::is_contained(calls_[index].callees, ir::kIndirect);
        if (calls_[index].hasTailCallFallback && mayRecurse)
          fallbackBytes = std::max(fallbackBytes, module_.functions[index].resources.scratchBytes);
      }
      componentUsage.scratchBytes =
          addStackEstimate(componentUsage.scratchBytes, fallbackBytes * module_.target.waveSize);
      for (uint32_t index : members) mergeResources(totals[index], componentUsage);
    });
    return totals;
  }

 private:
  /// Returns whether `symbol` is defined in this module. The symbol index of such a function is its function index.
  bool isDefined(uint32_t symbol) const { return symbol < calls_.size(); }

  /// Returns `bytes + estimate`, clamped so that the estimate alone never exceeds the hardware's scratch limit.
  uint32_t addStackEstimate(uint32_t bytes, uint32_t estimate) const {
    return std::max(bytes, std::min<uint32_t>(bytes + estimate, getMaxScratchBytes(module_.target)));
  }

  /// Returns the usage of function `index` and its callees. Members of its cycle that are not yet in `totals` count
  /// as zero.
  ResourceUsage computeTotal(uint32_t index, std::span<const ResourceUsage> totals, const ResourceUsage& indirect,
                             bool isRecursive) const {
    ResourceUsage calleeUsage{.dynamicStack = isRecursive};
    bool hasUnboundedCall = isRecursive;
    for (uint32_t symbol : calls_[index].callees) {
      mergeResources(calleeUsage, isDefined(symbol)         ? totals[symbol]
                                  : symbol == ir::kIndirect ? indirect
                                                            : calls_[index].externalCalleeUsage);
      hasUnboundedCall |= !isDefined(symbol);
    }
    ResourceUsage total = module_.functions[index].resources;
    if (!hasDynamicStackFlag_ && hasUnboundedCall)
      calleeUsage.scratchBytes = std::max(calleeUsage.scratchBytes, kAssumedCalleeStackBytes);
    calleeUsage.scratchBytes += total.scratchBytes;
    if (!hasDynamicStackFlag_ && total.dynamicStack)
      calleeUsage.scratchBytes = addStackEstimate(calleeUsage.scratchBytes, kAssumedDynamicAllocaBytes);
    mergeResources(total, calleeUsage);
    return total;
  }

  const object::Module& module_;
  std::span<const CallInfo> calls_;
  bool hasDynamicStackFlag_;
  AdjacencyList callees_;
};

}  // namespace

void propagateResourceUsage(object::Module& module, std::span<const CallInfo> calls) {
  const CallGraph graph(module, calls);
  ResourceUsage indirect{.dynamicStack = true};
  std::vector<ResourceUsage> totals = graph.computeTotals(indirect);
  if (llvm::any_of(calls, [](const CallInfo& info) { return llvm::is_contained(info.callees, ir::kIndirect); })) {
    for (uint32_t index = 0; index < calls.size(); ++index)
      if (!module.functions[index].isEntryPoint()) mergeResources(indirect, totals[index]);
    totals = graph.computeTotals(indirect);
  }
  for (uint32_t index = 0; index < calls.size(); ++index) module.functions[index].resources = totals[index];
}

}  // namespace riptide::gcn
