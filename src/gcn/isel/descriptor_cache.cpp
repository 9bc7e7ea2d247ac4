// Builds the SGPR tuples of resource descriptors and scalar base addresses, and shares them between accesses.
#include "gcn/isel/descriptor_cache.h"

#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn::isel {

OperandRange DescriptorCache::getOrCreateDescriptor(OperandRange base, OperandRange highDwords) {
  const OperandRange whole = ctx_.concatRanges(base, highDwords);
  for (auto [key, descriptor] : entries_)
    if (std::ranges::equal(ctx_.getComponents(key), ctx_.getComponents(whole))) return descriptor;
  if (entries_.size() == kMaxCachedDescriptorCount) entries_.erase(entries_.begin());
  return entries_.emplace_back(whole, ctx_.ensureSgprs(whole)).second;
}

OperandRange DescriptorCache::ensureSgprsAtDefinition(Value value) {
  const BlockId currentBlock = ctx_.getBlock();
  const BlockId defBlock = ctx_.ir[value].block;
  if (!ctx_.ir.hasOpcode(value, Op::Concat) || !ctx_.isScalar(ctx_.getRange(value)) ||
      (ctx_.hasOnlyKind(ctx_.getRange(value), Bank::Sgpr) &&
       ctx_.formsTuple(ctx_.getComponents(ctx_.getRange(value)))))
    return getOrCreateDescriptor(ctx_.getRange(value), {});
  if (defBlock == currentBlock) {
    ctx_.setRange(value, getOrCreateDescriptor(ctx_.getRange(value), {}));
    return ctx_.getRange(value);
  }

  // An argument register may be adjacent to another live argument, which would force a move at each use, so copy
  // it.
  const bool hasArgument =
      llvm::any_of(ctx_.ir.getOperands(value), [&](Value part) { return ctx_.ir.hasOpcode(part, Op::Argument); });
  exits_.insertBeforeExit(defBlock, [&] {
    ctx_.setRange(value, ctx_.ensureSgprs(hasArgument ? ctx_.createCopy(Bank::Sgpr, ctx_.getRange(value))
                                                      : ctx_.getRange(value)));
  });
  return ctx_.getRange(value);
}

}  // namespace riptide::gcn::isel
