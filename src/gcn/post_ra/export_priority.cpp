// The gfx11.5 export-priority workaround: a wave that exports runs at a raised priority, and lowers it after each
// export sequence until the exports complete. A memory wait ends a sequence, so this runs after waitcnt insertion.
#include <algorithm>

#include "gcn/post_ra/hazard_classes.h"
#include "gcn/post_ra/passes.h"

namespace riptide::gcn {
namespace post_ra {
namespace {

constexpr int32_t kNormalPriority = 2, kHighestPriority = 3;

void raiseExplicitPriorities(Code& code) {
  for (Inst& inst : code.insts)
    if (inst.op == Op::s_setprio && inst.fields.offset < kNormalPriority)
      inst.fields.offset = std::min(inst.fields.offset + kNormalPriority, kHighestPriority);
}

void raiseEntryPriority(Code& code) {
  if (code.insts.front().op != Op::s_setprio)
    applyInsertions(code.insts, {{0, makeImmediateInst(Op::s_setprio, kNormalPriority)}});
}

}  // namespace

void adjustExportPriority(Code& code) {
  std::vector<Inst>& insts = code.insts;
  if (std::ranges::find(insts, Op::exp, &Inst::op) == insts.end()) return;
  raiseExplicitPriorities(code);
  raiseEntryPriority(code);
  Insertions insertions;
  for (uint32_t index = 0; index < insts.size(); ++index) {
    const Op nextOp = index + 1 < insts.size() ? insts[index + 1].op : Op::label;
    if (insts[index].op != Op::exp || nextOp == Op::exp) continue;
    const auto appendInst = [&](const Inst& inst) { insertions.push_back({index + 1, inst}); };
    appendInst(makeImmediateInst(Op::s_setprio, 0));
    if (nextOp != Op::s_endpgm) appendInst({.op = Op::s_waitcnt_expcnt, .src = {kNull}});
    for (unsigned i = 0; i < 2; ++i) appendInst(makeImmediateInst(Op::s_nop, 0));
    if (nextOp != Op::s_endpgm) appendInst(makeImmediateInst(Op::s_setprio, kNormalPriority));
  }
  applyInsertions(insts, insertions);
}

}  // namespace post_ra

void raiseGraphicsPriority(Code& code, const Target& target) {
  using namespace post_ra;
  if (!target.hasFeature(Feature::RequiredExportPriority)) return;
  raiseExplicitPriorities(code);
  if (code.isEntryPoint && (hasEpilogue(code) || std::ranges::any_of(code.insts, isCall, &Inst::op)))
    raiseEntryPriority(code);
}

}  // namespace riptide::gcn
