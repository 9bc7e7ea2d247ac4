// Builds the control-flow graph of post-RA code from its labels and branches.
#include "gcn/post_ra/dataflow.h"

#include "support/error.h"

namespace riptide::gcn::post_ra {
namespace {

constexpr uint32_t kNotATarget = UINT32_MAX;
constexpr uint32_t kUnresolvedLabel = UINT32_MAX - 1;

}  // namespace

FlowGraph::FlowGraph(const Code& code) {
  llvm::SmallVector<uint32_t, 64> labelBlocks(code.labelCount, kNotATarget);
  llvm::SmallVector<uint32_t, 64> controlIndices;
  for (const Inst& inst : code.insts) {
    if (inst.op != Op::label && !isBranchToLabel(inst) && !isUnconditionalTerminator(inst.op)) continue;
    controlIndices.push_back(uint32_t(&inst - code.insts.data()));
    if (inst.op == Op::label || isBranchToLabel(inst))
      checkInvariant(uint32_t(inst.fields.offset) < code.labelCount,
                     "a label index is not less than the function's label count");
    if (isBranchToLabel(inst)) labelBlocks[inst.fields.offset] = kUnresolvedLabel;
  }

  const auto startBlock = [&](uint32_t begin) { blocks.push_back({begin, begin, uint32_t(edges.size())}); };
  const auto endBlock = [&](uint32_t end) {
    blocks.back().end = end;
    blocks.back().endEdge = uint32_t(edges.size());
  };
  startBlock(0);
  for (const uint32_t index : controlIndices) {
    const Inst& inst = code.insts[index];
    if (inst.op == Op::label && labelBlocks[inst.fields.offset] != kNotATarget) {
      if (blocks.size() == 1 || blocks.back().begin != index) {
        endBlock(index);
        startBlock(index);
      }
      blocks.back().hasLabel = true;
      labelBlocks[inst.fields.offset] = uint32_t(blocks.size() - 1);
    }
    if (isBranchToLabel(inst)) edges.push_back({index, uint32_t(inst.fields.offset)});
    if (isUnconditionalTerminator(inst.op)) {
      blocks.back().fallsThrough = false;
      endBlock(index + 1);
      startBlock(index + 1);
    }
  }
  endBlock(uint32_t(code.insts.size()));

  for (Edge& edge : edges) {
    edge.target = labelBlocks[edge.target];
    checkInvariant(edge.target != kUnresolvedLabel, "a branch targets an undefined label");
    if (blocks[edge.target].begin <= edge.branch) blocks[edge.target].loopEnd = edge.branch + 1;
  }
}

}  // namespace riptide::gcn::post_ra
