// The live ranges of the virtual registers in allocated machine IR.
#pragma once

#include "gcn/mir/function.h"

namespace riptide::explain {

/// One dword, live after each instruction in the half-open position range [`from`, `to`).
struct LiveRange {
  uint32_t from = 0;
  uint32_t to = 0;
  gcn::VirtualRegister vreg;
};

struct LiveRanges {
  LiveRanges() = default;
  /// `function` must still have the CFG on which `bank` was allocated.
  LiveRanges(const gcn::Function& function, gcn::Bank bank);

  std::vector<gcn::InstId> order;  // the instruction at each position
  std::vector<LiveRange> inRegister;
  std::vector<LiveRange> beforeSpilling;  // in a register or a spill slot; empty if nothing is spilled
};

}  // namespace riptide::explain
