// Converts a CFG to a sequence of nested ifs and loops.
#pragma once

#include "analysis/cfg_info.h"
#include "ir/function.h"

namespace riptide::r600 {

/// One step of a structured program that is equivalent to the CFG. A per-lane next-block variable holds the target
/// of the last edge that the lane took.
struct StructuredStep {
  enum class Kind : uint8_t {
    Body,         // the instructions of `block`
    Edge,         // the phi copies on the edge from `block` to `target`
    If,           // tests the branch condition of `block`
    IfNext,       // tests whether the next block is `block`
    BreakIf,      // tests the branch condition of `block`
    BreakIfPast,  // tests whether the next block is after `block`
    Else,
    EndIf,
    Loop,
    EndLoop,
  };

  Kind kind;
  BlockId block = 0;
  BlockId target = 0;
  bool negated = false;        // for If and BreakIf
  bool setsNextBlock = false;  // for Edge
};

/// Structurises `function`, whose blocks must be in loop- and dominance-compact reverse postorder. Each block
/// yields one Body step; no code is duplicated.
std::vector<StructuredStep> structurizeCfg(const ir::Function& function, const CfgInfo& cfgInfo);

}  // namespace riptide::r600
