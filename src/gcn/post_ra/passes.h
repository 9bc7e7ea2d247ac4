// The post-RA passes, in their required order. Each is a no-op on targets that do not need it. docs/hazards.md
// lists the hardware rules.
//
// A PC-relative literal (Fixup::Rel32Lo to GotRel32Hi) is relative to the nearest preceding s_getpc_b64, and only
// other such literals may lie between them. Its addend is adjusted when a pass inserts instructions in that range.
#pragma once

#include "gcn/code.h"
#include "target/target.h"

namespace riptide::gcn {

/// Selects the shortest encoding of each instruction. Required before gfx10, where VOP3 cannot encode a literal.
void shrinkInstructions(Code& code, const Target& target);

/// Combines independent VALU instructions into VOPD pairs. Optional.
void formVopdPairs(Code& code, const Target& target);

/// Rewrites instruction sequences affected by hardware errata that wait states cannot mitigate.
void applyErrataWorkarounds(Code& code, const Target& target);

/// Inserts waits for memory operations before their registers are used, and resolves soft waits.
void insertWaitcnts(Code& code, const Target& target);

/// On gfx11.5, keeps the priority raised for the exports of callees and epilogues. Not for kernels and compute
/// shaders, which never export.
void raiseGraphicsPriority(Code& code, const Target& target);

/// Inserts wait states and other mitigations for dependences that the hardware does not interlock.
void resolveHazards(Code& code, const Target& target);

/// Inserts s_clause before sequences of memory instructions of the same kind. Optional.
void formClauses(Code& code, const Target& target);

/// Inserts s_delay_alu hints for ALU dependences. Optional.
void insertAluDelays(Code& code, const Target& target);

/// Expands out-of-range branches. No later pass may change the size of an instruction.
void relaxBranches(Code& code, const Target& target);

}  // namespace riptide::gcn
