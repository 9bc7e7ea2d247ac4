// The passes that turn the logical CFG into the linear CFG and maintain the exec mask.
//
// Invariant: whenever the wave executes an instruction of a block, exec holds exactly the lanes that are in that
// block, and is non-zero unless the block is safe to execute with no lanes (see canOmitExeczBranch). Helper lanes
// count as lanes. Within a block, an instruction sequence may switch to another execution mode.
// verify/verify_exec_mask.cpp states this in full, and checks it.
#pragma once

#include "gcn/frame/frame.h"

namespace riptide::gcn {

/// Finds the instructions that must run in WWM or strict WQM, and assigns reserved VGPRs to their defs.
void preallocateWwmRegisters(Function& function, const Target& target, Frame& frame);

/// Switches exec around the instructions that need another ir::ExecMode, and expands kills. Runs after VGPR
/// allocation.
void insertExecModeSwitches(Function& function, const Target& target);

/// Removes the blocks that emit no code after register allocation, so that they need no exec update. Preserves the
/// block order.
void eliminateEmptyBlocks(Function& function);

/// Replaces the logical CFG with the linear CFG, which has no critical edges, and inserts the exec updates.
void linearizeCfg(Function& function, const Target& target);

}  // namespace riptide::gcn
