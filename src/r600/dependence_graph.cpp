#include "r600/dependence_graph.h"

namespace riptide::r600 {

/// Fetch latency in bundles for the critical path. The real latency is far higher, but this value suffices to
/// schedule the address computation early.
constexpr uint32_t kFetchLatencyBundles = 8;

void DependenceGraph::buildGraph(std::span<const Inst> insts) {
  blockStart_ += nodes.size();
  nodes.assign(insts.size(), {});
  edges.resize(1);
  readers_.clear();
  loads_.clear();
  lastStore_ = lastLds_ = lastFrame_ = kNone;
  for (uint32_t node = 0; node < insts.size(); node += insts[node].slotCount) {
    for (const Inst& part : insts.subspan(node, insts[node].slotCount)) addRegisterDependences(part, node);
    addMemoryDependences(insts, node);
  }
  for (uint32_t node = insts.size(); node-- > 0;) {
    uint32_t& height = nodes[node].height;
    for (uint32_t edge = nodes[node].firstEdge; edge != 0; edge = edges[edge].next)
      height = std::max(height, nodes[edges[edge].to].height + (edges[edge].mayShareBundle ? 0 : 1));
    if (insts[node].isFetch()) height += kFetchLatencyBundles;
  }
}

void DependenceGraph::addEdge(uint32_t from, uint32_t to, bool mayShareBundle) {
  if (from == kNone || from == to) return;
  edges.push_back({to, nodes[from].firstEdge, mayShareBundle});
  nodes[from].firstEdge = edges.size() - 1;
  ++nodes[to].predecessorCount;
}

/// Adds data, output and anti dependences. An anti dependence may share a bundle, because a bundle reads all
/// sources before it writes.
void DependenceGraph::addRegisterDependences(const Inst& inst, uint32_t node) {
  for (Source source : inst.getSources()) {
    if (!source.getReg()) continue;
    addEdge(getLastWriter(source.getReg()), node);
    if (function_.regs[source.getReg()].isMutable) readers_[source.value].push_back(node);
  }
  if (function_.regs[inst.result].isMutable) {
    addEdge(getLastWriter(inst.result), node);
    for (uint32_t reader : std::exchange(readers_[inst.result.index], {})) addEdge(reader, node, true);
  }
  for (unsigned i = 0; i < inst.resultCount; ++i) writers_[inst.getResult(i)] = blockStart_ + node;
}

void DependenceGraph::addMemoryDependences(std::span<const Inst> insts, uint32_t node) {
  using enum Inst::MemoryOrder;
  const Inst::MemoryOrder order = insts[node].order;
  if (order == Reads || order == Writes || order == Barrier) addEdge(lastStore_, node);
  if (order == Reads) loads_.push_back(node);
  if (order == Writes || order == Barrier) {
    for (uint32_t load : loads_) addEdge(load, node);
    loads_.clear();
    lastStore_ = node;
  }
  if (order == Lds || order == Barrier) {
    addEdge(lastLds_, node, lastLds_ != kNone && insts[lastLds_].isGlued);
    lastLds_ = node;
  }
  if (order == FrameLayout) {
    const auto isDirect = [&](uint32_t index) {
      return !insts[index].isGlued && insts[index].op != Opcode::MOVA_INT;
    };
    addEdge(lastFrame_, node, lastFrame_ != kNone && isDirect(lastFrame_) && isDirect(node));
    lastFrame_ = node;
  }
}

}  // namespace riptide::r600
