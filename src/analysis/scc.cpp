#include "analysis/scc.h"

#include "llvm/ADT/SCCIterator.h"

namespace riptide {
namespace {

struct GraphNode {
  std::vector<const GraphNode*> successors;
};

struct NodeTraits {
  using NodeRef = const GraphNode*;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;

  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef node) { return node->successors.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->successors.end(); }
};

}  // namespace

std::vector<uint32_t> countPredecessors(const AdjacencyList& graph) {
  std::vector<uint32_t> counts(graph.size());
  for (const std::vector<uint32_t>& successors : graph)
    for (uint32_t successor : successors) ++counts[successor];
  return counts;
}

void forEachScc(const AdjacencyList& graph, llvm::function_ref<void(std::span<const uint32_t>, bool)> visit) {
  std::vector<GraphNode> nodes(graph.size());
  GraphNode root;
  for (uint32_t index = 0; index < graph.size(); ++index) {
    root.successors.push_back(&nodes[index]);
    for (uint32_t successor : graph[index]) nodes[index].successors.push_back(&nodes[successor]);
  }
  std::vector<uint32_t> indices;
  using Iterator = llvm::scc_iterator<const GraphNode*, NodeTraits>;
  for (Iterator component = Iterator::begin(&root); (*component).front() != &root; ++component) {
    indices.clear();
    for (const GraphNode* node : *component) indices.push_back(uint32_t(node - nodes.data()));
    visit(indices, component.hasCycle());
  }
}

}  // namespace riptide
