// The strongly connected components of a directed graph, such as a call graph.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "llvm/ADT/STLFunctionalExtras.h"

namespace riptide {

/// The successors of each node.
using AdjacencyList = std::vector<std::vector<uint32_t>>;

/// Returns the number of edges into each node.
std::vector<uint32_t> countPredecessors(const AdjacencyList& graph);

/// Calls `visit` on each strongly connected component of `graph` in reverse topological order. `isCycle` is false
/// for a single node without a self-edge.
void forEachScc(const AdjacencyList& graph,
                llvm::function_ref<void(std::span<const uint32_t> nodes, bool isCycle)> visit);

}  // namespace riptide
