// Post-RA peepholes on exec masking (LLVM: SIOptimizeExecMasking). Folds the scalar AND of a vector comparison at
// the end of a block into v_cmpx or a VCC branch, and removes dead writes of exec.
#include "gcn/post_ra/lower_to_code.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn {
namespace {

using enum isa::Op;
using ReverseIterator = InstList::reverse_iterator;

/// Bounds the backward search for a comparison, trading missed folds for compile time.
constexpr std::ptrdiff_t kMaxSearchInstCount = 24;

bool isExec(const Operand& operand) {
  return operand.kind == OperandKind::Physical && operand.code.isInRange(reg::kExec, 2);
}

/// Returns `mask` if `inst` computes `mask & exec`, and null otherwise.
const Operand* matchAndWithExec(const Function& function, const Inst& inst, const Target& target) {
  if (inst.op != getLaneMaskOpcode(s_and_b32, target)) return nullptr;
  const std::span<const Operand> uses = function.getUses(inst);
  const Operand* mask = isExec(uses.back()) ? &uses.front() : isExec(uses.front()) ? &uses[1] : nullptr;
  return mask != nullptr && mask->kind == Bank::Sgpr ? mask : nullptr;
}

/// Returns the comparison before `reader` that defines `mask`, with no intervening copy of `mask` or write of exec.
/// Returns `end` if there is none.
ReverseIterator findDefiningCompare(const Function& function, ReverseIterator reader, ReverseIterator end,
                                    const Operand& mask) {
  for (ReverseIterator position = reader + 1; position != end && position - reader < kMaxSearchInstCount;
       ++position) {
    const Inst& inst = function[*position];
    if (!isOneOf<Pseudo::None, Pseudo::Copy, Pseudo::Undef>(inst.pseudo)) break;
    for (const Operand& def : function.getDefs(inst)) {
      if (isExec(def) || isa::getOpInfo(inst.op).hasTrait(isa::trait::kWritesExec)) return end;
      if (def.kind == Bank::Sgpr && def.value == mask.value)
        return isa::getOpInfo(inst.op).format == isa::Format::Vopc ? position : end;
    }
  }
  return end;
}

/// Turns a uniform branch on a vector comparison into s_cbranch_vccnz. Before gfx8, a scalar load can corrupt VCCZ.
void formVccBranch(Function& function, InstList& insts, const Target& target) {
  Inst& branch = function[insts.back()];
  if (branch.op != s_cbranch_scc1 || !target.isAtLeast(Generation::Gfx8) || insts.size() < 3) return;
  const ReverseIterator test = insts.rbegin() + 1;
  const Operand* mask = matchAndWithExec(function, function[*test], target);
  if (mask == nullptr || mask->code != reg::kVcc || !function.getDefs(function[*test])[0].isKill() ||
      findDefiningCompare(function, test, insts.rend(), *mask) == insts.rend())
    return;
  branch.op = s_cbranch_vccnz;
  insts.erase(insts.end() - 2);
}

/// Folds a comparison and its AND into exec into v_cmpx, which from gfx10.3 writes only exec and has no hazard.
void formCmpx(Function& function, InstList& insts, const Target& target) {
  if (!target.hasFeature(Feature::Gfx103Insts) || insts.size() < 2) return;
  const Operand* mask = matchAndWithExec(function, function[insts.back()], target);
  if (mask == nullptr || !mask->isKill() || !isExec(function.getDefs(function[insts.back()])[0]) ||
      findDefiningCompare(function, insts.rbegin(), insts.rend(), *mask) != insts.rbegin() + 1)
    return;
  Inst comparison = function[insts.rbegin()[1]];
  comparison.op = isa::getCmpxOp(comparison.op);
  if (comparison.op == isa::Op::label || comparison.form != isa::Form::E64) return;
  const llvm::SmallVector<Operand, 4> sources(function.getUses(comparison).begin(),
                                              function.getUses(comparison).end());
  insts.pop_back();
  insts.back() = function.createInst(comparison, {}, sources);
}

/// Removes exec writes that are immediately overwritten, as occur where nested branches reconverge together.
void removeDeadExecWrites(Function& function, BlockId block, const Target& target) {
  const auto setsExec = [&](InstId id, isa::Op op) {
    return function[id].op == getLaneMaskOpcode(op, target) && function[id].pseudo == Pseudo::None &&
           isExec(function.getDefs(function[id])[0]);
  };
  InstList& insts = function.blocks[block];
  while (insts.size() > 1 && setsExec(insts[0], s_mov_b32) && setsExec(insts[1], s_mov_b32))
    insts.erase(insts.begin());
  if (!setsExec(insts[0], s_mov_b32)) return;
  for (BlockId pred : function.cfg[block].preds) {
    InstList& predInsts = function.blocks[pred];
    if (pred != block && !predInsts.empty() &&
        (setsExec(predInsts.back(), s_mov_b32) || setsExec(predInsts.back(), s_and_b32)))
      predInsts.pop_back();
  }
}

}  // namespace

void optimizeExecMasking(Function& function, const Target& target) {
  for (BlockId block = 0; block < function.cfg.size(); ++block) {
    InstList& insts = function.blocks[block];
    if (insts.empty()) continue;
    removeDeadExecWrites(function, block, target);
    formVccBranch(function, insts, target);
    formCmpx(function, insts, target);
  }
}

}  // namespace riptide::gcn
