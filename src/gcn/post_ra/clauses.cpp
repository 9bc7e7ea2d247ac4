// Memory clauses: sequences of memory instructions that are issued without interruption.
//
// With XNACK a whole clause is replayed after a page fault, so no instruction in a clause may overwrite a source of
// the clause. Before gfx10 any sequence is a soft clause and must be broken at such a write. From gfx10 a VMEM
// clause is declared by s_clause, which keeps other waves from interleaving accesses likely to share cache lines.
#include "gcn/post_ra/hazard_classes.h"
#include "gcn/post_ra/passes.h"

namespace riptide::gcn {
namespace post_ra {
namespace {

bool mayReplay(const Target& target) {
  return target.xnack == TargetIdSetting::Any || target.xnack == TargetIdSetting::On;
}

/// Tracks the registers that the current clause reads and writes.
class ReplayTracker {
 public:
  /// Adds `inst` and returns true if the clause is still safe to replay.
  bool tryAddInst(const Inst& inst) {
    // A store might overwrite the memory that a replayed load reads.
    if (hasResults_ && !isa::getOpInfo(inst.op).hasTrait(trait::kLoad)) return false;
    const bool hadResults = hasResults_;
    forEachRead(inst, [&](Operand source) { sources_.insert(source); });
    forEachWrite(inst, [&](Operand result) {
      results_.insert(result);
      hasResults_ = true;
    });
    return !hadResults || !results_.intersects(sources_);
  }

  void restartClause(const Inst& inst) {
    *this = {};
    tryAddInst(inst);
  }

 private:
  RegisterSet sources_, results_;
  bool hasResults_ = false;
};

/// Returns a key that is equal for instructions that can share an s_clause, or 0 if `inst` cannot be in a clause.
unsigned getClauseKind(const Inst& inst, const Target& target) {
  enum Unit : unsigned { Scalar = 1, Flat, Buffer, Image, Sampler, Bvh };
  enum Access : unsigned { NoAccess, Load, Store, Atomic };
  const OpInfo& info = isa::getOpInfo(inst.op);
  if (info.format != Format::Smem && !isa::isVectorMemory(info.format)) return 0;
  const bool isGfx10 = target.generation == Generation::Gfx10;
  const Access access = info.hasTrait(trait::kLoad)     ? Load
                        : info.hasTrait(trait::kStore)  ? Store
                        : info.hasTrait(trait::kAtomic) ? Atomic
                                                        : NoAccess;
  if (access == NoAccess || (access != Load && isGfx10) || info.hasTrait(trait::kToLds) ||
      (inst.fields.flags & isa::flag::kLds))
    return 0;
  if (inst.fields.nsaCount > 0 && target.hasFeature(Feature::NsaClauseBug)) return 0;
  const Unit image = info.hasTrait(trait::kBvh)                                  ? Bvh
                     : inst.src[3].isPresent() || inst.op == Op::image_msaa_load ? Sampler
                                                                                 : Image;
  const Unit unit = info.format == Format::Smem   ? Scalar
                    : info.format == Format::Flat ? Flat
                    : info.format == Format::Mimg ? image
                                                  : Buffer;
  return unit << 3 | access << 1 | (inst.dst[0].isPresent() ? 1 : 0);
}

}  // namespace

void breakSoftClauses(HazardContext& context) {
  if (!mayReplay(context.target)) return;
  const Classes softClauseClasses = context.target.isAtLeast(Generation::Gfx10) ? is::Smem : is::Smem | is::Vmem;
  Insertions breaks;
  ReplayTracker replay;
  Classes clauseClass = 0;
  for (uint32_t index = 0; index < context.classes.size(); ++index) {
    const Classes kind = context.classes[index] & softClauseClasses;
    if (kind == 0 && clauseClass == 0) continue;
    const Inst& inst = context.code.insts[index];
    if (inst.op == Op::label) continue;
    const bool continuesClause = clauseClass == kind;
    clauseClass = kind;
    if (kind == 0 || (continuesClause && replay.tryAddInst(inst))) continue;
    if (continuesClause) breaks.push_back({index, makeImmediateInst(Op::s_nop, 0)});
    replay.restartClause(inst);
  }
  context.addInsertions(breaks);
}

}  // namespace post_ra

void formClauses(Code& code, const Target& target) {
  using namespace post_ra;
  if (!target.isAtLeast(Generation::Gfx10)) return;
  const size_t maxLength = target.isAtLeast(Generation::Gfx11) ? 32 : 63;
  const std::vector<Inst>& insts = code.insts;
  Insertions clauseInsts;
  ReplayTracker replay;
  for (size_t begin = 0, end = 1; begin < insts.size(); begin = end++) {
    if (insts[begin].op == Op::s_clause) end += (insts[begin].fields.offset & 63) + 1;  // from inline assembly
    const unsigned kind = getClauseKind(insts[begin], target);
    if (kind == 0) continue;
    if (mayReplay(target)) replay.restartClause(insts[begin]);
    const size_t limit = std::min(insts.size(), begin + maxLength);
    while (end < limit && getClauseKind(insts[end], target) == kind &&
           (!mayReplay(target) || replay.tryAddInst(insts[end])))
      ++end;
    if (end - begin > 1)
      clauseInsts.push_back({uint32_t(begin), makeImmediateInst(Op::s_clause, unsigned(end - begin - 1))});
  }
  applyInsertions(code.insts, clauseInsts);
}

}  // namespace riptide::gcn
