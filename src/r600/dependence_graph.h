// Dependence graph of one basic block. The instructions of a multi-slot operation form one node, identified by the
// index of the first.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "r600/function.h"

namespace riptide::r600 {

class DependenceGraph {
 public:
  struct Node {
    uint32_t firstEdge = 0;
    uint32_t predecessorCount = 0;  // unscheduled predecessors
    uint32_t height = 0;            // critical-path length to the block end, in bundles
  };
  struct Edge {
    uint32_t to;
    uint32_t next;  // 0 terminates the list
    bool mayShareBundle;
  };

  explicit DependenceGraph(const Function& function) : function_(function), writers_(function.regs.size()) {}

  void buildGraph(std::span<const Inst> insts);

  std::vector<Node> nodes;
  std::vector<Edge> edges;

 private:
  static constexpr uint32_t kNone = ~uint32_t{0};

  void addEdge(uint32_t from, uint32_t to, bool mayShareBundle = false);
  uint32_t getLastWriter(Reg reg) const {
    return writers_[reg] >= blockStart_ ? writers_[reg] - blockStart_ : kNone;
  }
  void addRegisterDependences(const Inst& inst, uint32_t node);
  void addMemoryDependences(std::span<const Inst> insts, uint32_t node);

  const Function& function_;
  IdVector<Reg, uint32_t> writers_;  // positions relative to the function start
  uint32_t blockStart_ = 1;
  llvm::SmallDenseMap<uint32_t, llvm::SmallVector<uint32_t, 4>> readers_;  // for mutable registers
  std::vector<uint32_t> loads_;                                            // loads since the last store
  uint32_t lastStore_ = kNone, lastLds_ = kNone, lastFrame_ = kNone;
};

}  // namespace riptide::r600
