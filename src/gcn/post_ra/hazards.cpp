// Runs each hazard pass over the same code, and applies their combined insertions.
#include <algorithm>

#include "gcn/post_ra/hazard_classes.h"
#include "gcn/post_ra/passes.h"

namespace riptide::gcn {
namespace post_ra {
namespace {

/// Merges adjacent s_waitcnt_depctr insertions at the same index into one that waits on all their fields.
void mergeAluWaits(Insertions& insertions) {
  size_t keptCount = 0;
  for (const Insertion& next : insertions) {
    Insertion* last = keptCount > 0 ? &insertions[keptCount - 1] : nullptr;
    if (last && last->before == next.before && last->inst.op == Op::s_waitcnt_depctr &&
        next.inst.op == last->inst.op) {
      last->inst.fields.offset &= next.inst.fields.offset;
    } else {
      insertions[keptCount++] = next;
    }
  }
  insertions.erase(insertions.begin() + ptrdiff_t(keptCount), insertions.end());
}

}  // namespace

HazardContext::HazardContext(Code& code, const Target& target) : code(code), target(target) {
  classes.reserve(code.insts.size());
  for (const Inst& inst : code.insts) presentClasses |= classes.emplace_back(classifyInst(inst, target));
  hasTailCallOrEpilogue = containsClass(is::Return) && std::ranges::any_of(code.insts, isTailCall);
  // A shader that falls through into a separately compiled epilogue.
  if (hasEpilogue(code)) {
    presentClasses |= is::Return;
    hasTailCallOrEpilogue = true;
  }
}

void HazardContext::addInsertions(const Insertions& added) {
  Insertions merged;
  merged.reserve(insertions.size() + added.size());
  std::ranges::merge(insertions, added, std::back_inserter(merged), {}, &Insertion::before, &Insertion::before);
  insertions = std::move(merged);
}

}  // namespace post_ra

void resolveHazards(Code& code, const Target& target) {
  using namespace post_ra;
  if (target.hasFeature(Feature::RequiredExportPriority)) adjustExportPriority(code);
  HazardContext context(code, target);
  breakSoftClauses(context);
  insertWaitStates(context);
  resolveForwardingHazards(context);
  resolveSgprHazards(context);
  resolveNonExpiringHazards(context);
  mergeAluWaits(context.insertions);
  applyInsertions(code.insts, context.insertions);
}

}  // namespace riptide::gcn
