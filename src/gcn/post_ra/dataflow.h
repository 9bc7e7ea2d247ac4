// Forward data-flow analysis over post-RA code, for the passes that insert waits and no-ops.
//
// A block extends from one branch target to the next, and may have side exits. A transfer function is applied to
// the join of the predecessors' states. Blocks are visited in layout order, and revisited only if a back edge
// changes their entry state. After kMaxVisitCount visits that state is widened to top, so the time is linear. Only
// the insertions from the last visit to each block are kept.
#pragma once

#include <llvm/ADT/BitVector.h>

#include <span>
#include <utility>

#include "gcn/code.h"
#include "gcn/post_ra/insertions.h"

namespace riptide::gcn::post_ra {

inline bool isCall(Op op) { return op == Op::s_swappc_b64 || op == Op::s_call_b64; }
inline bool isReturn(Op op) { return op == Op::s_setpc_b64; }
inline bool isUnconditionalTerminator(Op op) {
  return op == Op::s_branch || isReturn(op) || op == Op::s_endpgm || op == Op::s_endpgm_saved ||
         op == Op::s_endpgm_ordered_ps_done;
}
/// Returns true if control reaches the end of `code`, where the driver appends the next shader part.
inline bool hasEpilogue(const Code& code) {
  return !code.insts.empty() && !isUnconditionalTerminator(code.insts.back().op);
}
inline bool isBranchToLabel(const Inst& inst) { return inst.fixup == isa::Fixup::Label; }

struct Edge {
  uint32_t branch;  // index of the branch instruction
  uint32_t target;  // index of the target block
};

struct Block {
  uint32_t begin = 0, end = 0;
  uint32_t firstEdge = 0, endEdge = 0;
  uint32_t loopEnd = 0;   // index after the last back edge to this block, or 0
  bool hasLabel = false;  // the first instruction is a label
  bool fallsThrough = true;
};

struct FlowGraph {
  explicit FlowGraph(const Code& code);

  llvm::SmallVector<Block, 16> blocks;  // block 0 is the entry and has no predecessors
  llvm::SmallVector<Edge, 16> edges;
};

/// Base class of transfer functions. A subclass defines a member `state`, `visitInst(index)`, and a type State with
/// `widenToTop()` and `bool mergeState(const State&)`, which returns true on a change. It may shadow the hooks
/// below.
class TransferFunction {
 public:
  explicit TransferFunction(Code& code) : insts_(code.insts) {}

  /// Called once `state` holds the entry state of the block that begins at `index`.
  void enterBlock(uint32_t /*index*/) {}
  /// Called when control falls through the end of a block; `next` is null at the end of the code.
  void visitFallthrough(uint32_t /*end*/, const Block* /*next*/) {}

  Insertions insertions;

 protected:
  void insertInst(uint32_t before, const Inst& inst) {
    const bool splitsPair = before < insts_.size() && insts_[before].form == isa::Form::DualY;
    insertions.push_back({splitsPair ? before - 1 : before, inst});
  }

  std::span<Inst> insts_;
};

template <typename Transfer>
class DataflowSolver {
 public:
  DataflowSolver(const FlowGraph& graph, Transfer& transfer)
      : graph_(graph),
        transfer_(transfer),
        blockInfo_(graph.blocks.size()),
        worklist_(unsigned(graph.blocks.size()), true) {}

  /// Iterates to a fixed point and returns the insertions. The entry state is the current `transfer_.state`.
  Insertions solveDataflow() {
    blockInfo_[0].state = transfer_.state;
    while (worklist_.any())
      for (int block = worklist_.find_first(); block >= 0; block = worklist_.find_next(block)) visitBlock(block);

    Insertions result;
    result.reserve(transfer_.insertions.size());
    const auto firstInserted = transfer_.insertions.begin();
    for (const BlockInfo& info : blockInfo_)
      result.insert(result.end(), firstInserted + info.firstInsertion, firstInserted + info.endInsertion);
    return result;
  }

 private:
  /// More visits before widening insert fewer conservative waits in loop nests, but cost compile time.
  static constexpr unsigned kMaxVisitCount = 6;

  struct BlockInfo {
    typename Transfer::State state;
    uint32_t firstInsertion = 0, endInsertion = 0;
    uint32_t visitCount = 0;
  };

  void visitBlock(unsigned blockIndex) {
    const Block& block = graph_.blocks[blockIndex];
    BlockInfo& info = blockInfo_[blockIndex];
    worklist_.reset(blockIndex);
    if (++info.visitCount == kMaxVisitCount) info.state.widenToTop();
    info.firstInsertion = uint32_t(transfer_.insertions.size());
    transfer_.state = info.state;
    transfer_.enterBlock(block.hasLabel ? block.begin + 1 : block.begin);

    uint32_t index = block.begin;
    for (uint32_t edge = block.firstEdge; edge <= block.endEdge; ++edge) {
      const uint32_t end = edge < block.endEdge ? graph_.edges[edge].branch + 1 : block.end;
      for (; index < end; ++index) transfer_.visitInst(index);
      if (edge < block.endEdge) propagateState(graph_.edges[edge].target);
    }
    if (block.fallsThrough) {
      const bool isLast = blockIndex + 1 == graph_.blocks.size();
      transfer_.visitFallthrough(block.end, isLast ? nullptr : &block + 1);
      if (!isLast) propagateState(blockIndex + 1);
    }
    info.endInsertion = uint32_t(transfer_.insertions.size());
  }

  void propagateState(unsigned block) {
    if (blockInfo_[block].visitCount < kMaxVisitCount && blockInfo_[block].state.mergeState(transfer_.state))
      worklist_.set(block);
  }

  const FlowGraph& graph_;
  Transfer& transfer_;
  llvm::SmallVector<BlockInfo, 8> blockInfo_;
  llvm::BitVector worklist_;
};

}  // namespace riptide::gcn::post_ra
