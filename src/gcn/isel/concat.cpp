// Selects the concatenation of dwords into a wider value.
#include "gcn/isel/concat.h"

namespace riptide::gcn::isel {
namespace {

/// A loaded SGPR tuple is modified in place if it has at least this many dwords, and at least this share of them is
/// unchanged. That saves a copy of each unchanged dword, but constrains the registers of the new ones.
constexpr unsigned kMinPatchedDwordCount = 4;
constexpr unsigned kMinUnchangedPercent = 50;

/// Returns true if `part` is a single-use Extract whose source index equals `index` modulo 4.
bool isExtractAtSameIndex(const SelectionContext& ctx, Value part, unsigned index) {
  return ctx.ir.hasOpcode(part, Op::Extract) && ctx.useCounts[part] == 1 && ctx.ir[part].imm % 4 == index % 4;
}

}  // namespace

OperandRange selectConcat(SelectionContext& ctx, Value value) {
  llvm::SmallVector<OperandComponent, 16> dwords;
  unsigned inPlaceCount = 0;
  unsigned anchor = 0;
  for (Value part : ctx.ir.getOperands(value)) {
    if (isExtractAtSameIndex(ctx, part, dwords.size())) {
      ++inPlaceCount;
      anchor = dwords.size();
    }
    dwords.push_back(ctx.getComponent(ctx.getRange(part)));
  }
  // Graphics drivers often load a descriptor and then modify one field.
  const bool isPatched = !ctx.ir[value].isOnVectorUnit() && dwords.size() >= kMinPatchedDwordCount &&
                         100 * inPlaceCount >= kMinUnchangedPercent * dwords.size() &&
                         ctx.ir[ctx.ir.getOperand(ctx.ir.getOperand(value, anchor), 0)].op == Op::Load;
  return isPatched ? ctx.patchTuple(dwords, anchor) : ctx.makeOperandRange(dwords);
}

}  // namespace riptide::gcn::isel
