// Computes immediate dominators with the simple algorithm of Lengauer and Tarjan (1979). The iterative algorithm
// and Semi-NCA take quadratic time on some graphs.
#include "frontend/validate/dominance.h"

#include <numeric>

namespace riptide::source {
namespace {

/// A vertex is the number of a reachable block in a depth-first preorder, starting at 1.
using Vertex = uint32_t;
constexpr Vertex kNoVertex = 0, kEntryVertex = 1;

struct Node {
  uint32_t block = 0;
  Vertex parent = kNoVertex;  // in the depth-first tree
  Vertex semidominator = kNoVertex;
  Vertex label = kNoVertex;     // has the least semidominator on the path from here to below `ancestor`
  Vertex ancestor = kNoVertex;  // in the forest of the processed vertices
  Vertex dominator = kNoVertex;
  Vertex bucketHead = kNoVertex;  // a list of the vertices whose semidominator is this one
  Vertex nextInBucket = kNoVertex;
};

class DominatorSolver {
 public:
  DominatorSolver(const Body& body, const PredecessorLists& predecessors) : vertices_(body.blocks.size()) {
    numberVertices(body);
    computeDominators(predecessors);
  }

  /// Returns the nodes, indexed by vertex.
  llvm::ArrayRef<Node> getNodes() const { return nodes_; }

 private:
  void numberVertices(const Body& body) {
    nodes_.reserve(body.reversePostorder.size() + 1);
    nodes_.emplace_back();
    llvm::SmallVector<std::pair<uint32_t, Vertex>, 32> stack{{0, kNoVertex}};
    while (!stack.empty()) {
      const auto [block, parent] = stack.pop_back_val();
      if (vertices_[block] != kNoVertex) continue;
      const auto vertex = Vertex(nodes_.size());
      vertices_[block] = vertex;
      nodes_.push_back({.block = block, .parent = parent, .semidominator = vertex, .label = vertex});
      for (const uint32_t successor : body.getSuccessors(block))
        if (vertices_[successor] == kNoVertex) stack.emplace_back(successor, vertex);
    }
  }

  /// Returns the vertex with the least semidominator on the forest path from `vertex` to below its root, or
  /// `vertex` if it is a root. Compresses the path.
  Vertex findMinimum(Vertex vertex) {
    for (Vertex v = vertex; nodes_[nodes_[v].ancestor].ancestor != kNoVertex; v = nodes_[v].ancestor)
      path_.push_back(v);
    while (!path_.empty()) {
      Node& node = nodes_[path_.pop_back_val()];
      const Node& ancestor = nodes_[node.ancestor];
      if (nodes_[ancestor.label].semidominator < nodes_[node.label].semidominator) node.label = ancestor.label;
      node.ancestor = ancestor.ancestor;
    }
    return nodes_[vertex].label;
  }

  void computeDominators(const PredecessorLists& predecessors) {
    for (auto vertex = Vertex(nodes_.size() - 1); vertex > kEntryVertex; --vertex) {
      Node& node = nodes_[vertex];
      for (const uint32_t predecessor : predecessors.getPredecessors(node.block))
        if (const Vertex source = vertices_[predecessor]; source != kNoVertex)
          node.semidominator = std::min(node.semidominator, nodes_[findMinimum(source)].semidominator);
      node.nextInBucket = nodes_[node.semidominator].bucketHead;
      nodes_[node.semidominator].bucketHead = vertex;
      node.ancestor = node.parent;

      Node& parent = nodes_[node.parent];
      for (Vertex member = parent.bucketHead; member != kNoVertex; member = nodes_[member].nextInBucket) {
        const Vertex minimum = findMinimum(member);
        nodes_[member].dominator = nodes_[minimum].semidominator < node.parent ? minimum : node.parent;
      }
      parent.bucketHead = kNoVertex;
    }
    for (Node& node : llvm::drop_begin(nodes_, kEntryVertex + 1))
      if (node.dominator != node.semidominator) node.dominator = nodes_[node.dominator].dominator;
  }

  llvm::SmallVector<Vertex, 32> vertices_;  // indexed by block
  llvm::SmallVector<Node, 32> nodes_;
  llvm::SmallVector<Vertex, 32> path_;
};

}  // namespace

PredecessorLists::PredecessorLists(const Body& body) : offsets_(body.blocks.size() + 1) {
  // A counting sort of the edges by destination. Each offset moves from the end of its list to the start.
  for (uint32_t block = 0; block < body.blocks.size(); ++block)
    for (const uint32_t successor : body.getSuccessors(block)) ++offsets_[successor];
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  sources_.resize_for_overwrite(offsets_.back());
  for (uint32_t block = 0; block < body.blocks.size(); ++block)
    for (const uint32_t successor : body.getSuccessors(block)) sources_[--offsets_[successor]] = block;
}

Dominance::Dominance(const Body& body, const PredecessorLists& predecessors) : subtrees_(body.blocks.size()) {
  const DominatorSolver solver(body, predecessors);
  const llvm::ArrayRef<Node> nodes = solver.getNodes();
  const auto getParentSubtree = [&](const Node& node) -> Subtree& {
    return subtrees_[nodes[node.dominator].block];
  };
  // A dominator's vertex is less than those that it dominates. The first loop computes the sizes, and each `begin`
  // relative to the parent's. The second makes them absolute.
  for (const Node& node : nodes.drop_front(kEntryVertex)) subtrees_[node.block].size = 1;
  for (const Node& node : llvm::reverse(nodes.drop_front(kEntryVertex + 1))) {
    Subtree& parent = getParentSubtree(node);
    subtrees_[node.block].begin = parent.size;
    parent.size += subtrees_[node.block].size;
  }
  for (const Node& node : nodes.drop_front(kEntryVertex + 1))
    subtrees_[node.block].begin += getParentSubtree(node).begin;
}

}  // namespace riptide::source
