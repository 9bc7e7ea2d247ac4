// The part of a module's call graph that constrains the order in which its functions are compiled.
//
// A function that is inlined is compiled before the callers that inline it. A function that would inline itself,
// directly or through others, is not inlined anywhere.
//
// A function is a candidate for interprocedural register allocation (IPRA) if it is reached only by direct calls
// from this module and neither belongs to nor leads to a cycle of such functions. A candidate saves no VGPRs. Its
// callers use the set of VGPRs that it actually preserves, so they are compiled after it. Every other call follows
// the calling convention, and the caller needs nothing from the callee.
#pragma once

#include <vector>

#include "analysis/scc.h"
#include "frontend/import/module_import.h"

namespace riptide::import {

/// The nodes are definition indices.
struct CallGraph {
  /// The callers that depend on each function: those that inline it, and all callers of an IPRA candidate.
  AdjacencyList callers;
  std::vector<bool> isIpraCandidate;
  std::vector<bool> isInlined;
  /// Each function precedes its `callers`, and the entry points are last.
  std::vector<uint32_t> bottomUpOrder;
};

/// Marks as omitted the discardable functions whose every use is inlined. A non-zero `orderSeed` shuffles
/// `bottomUpOrder` within its constraints.
CallGraph buildCallGraph(const ModuleImporter& globals, object::Module& output, unsigned orderSeed);

}  // namespace riptide::import
