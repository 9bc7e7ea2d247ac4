// Helpers for the R600 verifiers: the control-flow graph, iteration over scheduled code, and error messages.
#pragma once

#include "ir/cfg.h"
#include "r600/passes.h"
#include "r600/text/text.h"
#include "support/verifier_error.h"

namespace riptide::r600 {

/// Returns the logical CFG of `function`. Throws InternalError if the
/// control-flow markers are not balanced.
Cfg buildCfg(const Function& function);

/// Removes the instructions that issue together from the front of the scheduled code `insts`, and returns them: a
/// bundle, or one instruction that is not an ALU instruction.
inline std::span<const Inst> takeIssueGroup(std::span<const Inst>& insts) {
  size_t size = 1;
  while (size < insts.size() && insts[size - 1].kind == Inst::Kind::Alu && !insts[size - 1].endsBundle) ++size;
  const std::span<const Inst> group = insts.first(size);
  insts = insts.subspan(size);
  return group;
}

/// Returns the virtual register whose value `source` reads, from a GPR or through PV or PS.
inline Reg getValueReg(Source source) {
  return source.kind == Source::Kind::Previous ? Reg{source.value} : source.getReg();
}

template <typename... Parts>
[[noreturn]] void throwInstError(BlockId block, const Inst& inst, const Parts&... parts) {
  throwVerifierError('`', formatInst(inst), "` in block b", block, ' ', parts...);
}

}  // namespace riptide::r600
