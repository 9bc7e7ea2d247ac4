// Branch relaxation: expands out-of-range branches into indirect jumps through an SGPR pair, and avoids the branch
// offset 0x3f on gfx10.1.
//
// Every branch is first assumed to be long. Each iteration marks the branches that are in range under the current
// assumption as short, which may bring others in range. Every iteration gives a conservative result.
#include <algorithm>

#include "gcn/post_ra/hazard_classes.h"
#include "gcn/post_ra/passes.h"
#include "gcn/post_ra/wait_counters.h"
#include "isa/encoding/encoder.h"
#include "support/error.h"

namespace riptide::gcn {
namespace post_ra {
namespace {

constexpr int64_t kMaxBranchOffsetBytes = 4 * INT16_MAX;
constexpr int64_t kFaultyOffsetBytes = 4 * 0x3f;
/// An upper bound on the bytes that expandLongBranch adds.
constexpr int64_t kMaxExpansionBytes = 48;
/// More iterations shorten a few more branches near the range limit, at one linear scan each.
constexpr unsigned kIterationCount = 3;

constexpr std::pair<Op, Op> kInverseBranches[] = {{Op::s_cbranch_scc0, Op::s_cbranch_scc1},
                                                  {Op::s_cbranch_vccz, Op::s_cbranch_vccnz},
                                                  {Op::s_cbranch_execz, Op::s_cbranch_execnz}};

Op invertBranch(Op branch) {
  for (const auto& [first, second] : kInverseBranches)
    if (branch == first || branch == second) return branch == first ? second : first;
  throw Unsupported(std::string(isa::getOpName(branch)) +
                    " with a branch offset above 128 KB: the condition has no inverse");
}

struct Branch {
  uint32_t index;
  uint32_t label;
  int64_t endAddress;  // address of the next instruction, to which the offset is relative
  bool isLong = true;
};

struct Label {
  int64_t address = 0;
  size_t precedingBranchCount = 0;
};

struct Layout {
  Layout(const Code& code, const Target& target) : labels(code.labelCount) {
    int64_t address = 0;
    for (uint32_t index = 0; index < code.insts.size(); ++index) {
      const Inst& inst = code.insts[index];
      address += isa::getEncodedSize(inst, target);
      if (inst.op == Op::label) labels[inst.fields.offset] = {address, branches.size()};
      if (isBranchToLabel(inst)) branches.push_back({index, uint32_t(inst.fields.offset), address});
    }
  }

  std::vector<Branch> branches;
  std::vector<Label> labels;
};

void findLongBranches(Layout& layout, int64_t maxPaddingBytes) {
  std::vector<int64_t> growthBefore(layout.branches.size() + 1);
  for (unsigned iteration = 0; iteration < kIterationCount; ++iteration) {
    for (size_t i = 0; i < layout.branches.size(); ++i)
      growthBefore[i + 1] = growthBefore[i] + (layout.branches[i].isLong ? kMaxExpansionBytes : maxPaddingBytes);
    for (size_t i = 0; i < layout.branches.size(); ++i) {
      Branch& branch = layout.branches[i];
      const Label& label = layout.labels[branch.label];
      const int64_t distance =
          label.address + growthBefore[label.precedingBranchCount] - (branch.endAddress + growthBefore[i + 1]);
      branch.isLong = std::abs(distance) + maxPaddingBytes > kMaxBranchOffsetBytes;
    }
  }
}

/// Expands `branch` into an s_setpc_b64 sequence, with worst-case hazard mitigations. The sequence clobbers SCC,
/// which is dead at every label.
void expandLongBranch(Code& code, const Target& target, const Branch& branch, Insertions& insertions) {
  const Operand pair = isa::makeRegisterOperand(code.longBranchSgpr, 2);
  const Operand low = isa::makeRegisterOperand(code.longBranchSgpr);
  const Operand high = isa::makeRegisterOperand(code.longBranchSgpr + 1);
  const uint32_t pcLabel = code.labelCount++;
  Inst& original = code.insts[branch.index];
  const bool isConditional = original.op != Op::s_branch;
  const uint32_t insertIndex = isConditional ? branch.index + 1 : branch.index;
  const auto appendInst = [&](const Inst& inst) { insertions.push_back({insertIndex, inst}); };
  const auto waitForSgprWrites = [&] {
    if (hasSgprHazard(target)) appendInst(makeAluWait(target, alu::kSaSdst));
  };
  const auto appendOffsetAdd = [&](Op op, Operand half, isa::Fixup fixup) {
    appendInst({.op = op,
                .fixup = fixup,
                .dst = {half},
                .src = {half, {isa::code::kLiteral, 1}},
                .literal = pcLabel,
                .symbol = branch.label});
  };

  if (target.hasFeature(Feature::VmemToScalarWriteHazard)) appendInst(makeAluWait(target, alu::kVmVsrc));
  appendInst({.op = Op::s_getpc_b64, .dst = {pair}});
  appendInst(makeImmediateInst(Op::label, pcLabel));
  waitForSgprWrites();
  if (target.isAtLeast(Generation::Gfx12)) {  // s_getpc_b64 does not sign-extend the 48-bit PC
    appendInst(makeUnaryInst(Op::s_sext_i32_i16, high, high));
    waitForSgprWrites();
  }
  appendOffsetAdd(Op::s_add_u32, low, isa::Fixup::LabelLo);
  appendOffsetAdd(Op::s_addc_u32, high, isa::Fixup::LabelHi);
  waitForSgprWrites();
  const Inst jump{.op = Op::s_setpc_b64, .src = {pair}};
  if (isConditional) {
    original.op = invertBranch(original.op);
    original.fields.offset = int32_t(code.labelCount++);
    appendInst(jump);
    appendInst(makeImmediateInst(Op::label, unsigned(original.fields.offset)));
  } else {
    original = jump;
  }
  code.usesLongBranchSgpr = true;
}

/// Inserts s_nop after each forward branch with the offset 0x3f. The padding changes only the offsets of that
/// branch and earlier ones, so branches are processed in reverse order.
void padFaultyOffsets(Code& code, const Layout& layout) {
  Insertions padding;
  std::vector<int64_t> paddingFrom(layout.branches.size() + 1);
  for (size_t i = layout.branches.size(); i-- > 0;) {
    const Branch& branch = layout.branches[i];
    const Label& label = layout.labels[branch.label];
    paddingFrom[i] = paddingFrom[i + 1];
    if (label.precedingBranchCount <= i) continue;
    if (label.address - branch.endAddress + paddingFrom[i] - paddingFrom[label.precedingBranchCount] !=
        kFaultyOffsetBytes)
      continue;
    paddingFrom[i] += 4;
    padding.push_back({branch.index + 1, makeImmediateInst(Op::s_nop, 0)});
  }
  std::ranges::reverse(padding);
  applyInsertions(code.insts, padding);
}

}  // namespace
}  // namespace post_ra

void relaxBranches(Code& code, const Target& target) {
  using namespace post_ra;
  const bool hasFaultyOffset = target.hasFeature(Feature::Offset3fBug);
  if (code.insts.size() * isa::kMaxInstBytes > kMaxBranchOffsetBytes) {
    Layout layout(code, target);
    findLongBranches(layout, hasFaultyOffset ? 4 : 0);
    Insertions insertions;
    for (const Branch& branch : layout.branches)
      if (branch.isLong) expandLongBranch(code, target, branch, insertions);
    applyInsertions(code.insts, insertions);
  }
  if (hasFaultyOffset) padFaultyOffsets(code, Layout(code, target));
}

}  // namespace riptide::gcn
