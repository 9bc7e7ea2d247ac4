// Imports blocks, phis and terminators. Blocks are imported in reverse postorder, so only phis have forward
// references.
#include "frontend/import/body/body_importer.h"
#include "frontend/import/source_map.h"

namespace riptide::import {

/// Returns true for vectors of 8-bit or 16-bit elements, which stay packed in dwords across CFG edges.
static bool isPackedInPhis(const TypeLayout& layout) {
  return layout.elementCount > 1 && (layout.elementBits == 8 || layout.elementBits == 16);
}

void BodyImporter::importBody() {
  blocks_.resize(body_.blocks.size());
  const size_t instCount = body_.instructions.size();
  function_.blocks.reserve(2 * blocks_.size() + 2);
  function_.cfg.reserve(function_.blocks.capacity());
  sourceBlockNumbers_.reserve(blocks_.size());
  for (BlockState& block : blocks_) block.entry = function_.addBlock();
  // These capacities are estimates, which trade unused memory for fewer reallocations.
  function_.insts.reserve(2 * instCount + 64);
  function_.operandPool.reserve(4 * instCount + 64);
  function_.memoryOperands.reserve(instCount / 4);

  builder_.setBlock(0);
  if (target_.isVliw())
    importVliwArguments();
  else if (function_.attributes.isKernel)
    importKernelArguments();
  else if (function_.attributes.shader)
    importShaderArguments();
  else
    importArguments();
  for (const uint32_t block : body_.reversePostorder) importBlock(block);
  for (const uint32_t block : body_.reversePostorder)
    if (blocks_[block].hasIncompletePhis) addPhiOperands(block);
  emitUnifiedReturn();
}

void BodyImporter::importBlock(uint32_t block) {
  BlockState& state = blocks_[block];
  if (block != 0) builder_.setBlock(state.entry);
  const size_t phiCount = getPhis(block).size();
  if (phiCount != 0) createPhis(block);
  function_.blocks[builder_.getBlock()].insts.reserve(body_.getInstructions(block).size());
  Values parts;
  const auto instructions = body_.getInstructions(block).drop_front(phiCount);
  for (const source::Operation& inst : llvm::make_pointee_range(instructions)) {
    setSourceInstruction(inst);
    if (isTerminator(inst.opcode) && inst.opcode != Opcode::Invoke) break;
    if (isDeferredInsertion(inst)) continue;
    parts.clear();
    try {
      importOperation(inst, inst.opcode, parts);
    } catch (const Unsupported& error) {
      throw Unsupported(error.what() + formatSourceLocation(body_, metadata_, inst));
    }
    // Pack the vector in its defining block, so that GVN can reuse the result in other blocks.
    if (isOneOf<Opcode::InsertElement, Opcode::ShuffleVector>(inst.opcode) &&
        isPackedInPhis(getTypeLayout(inst.type)) && inst.isUsedOutsideBlock)
      packDwords(parts, getTypeLayout(inst.type));
    if (inst.useCount != 0) defineValue(inst, parts);
  }
  state.exit = builder_.getBlock();
  const BlockId firstNewBlock = function_.cfg.size();
  importTerminator(body_.getTerminator(block));
  sourceBlockNumbers_.resize(function_.cfg.size());
  sourceBlockNumbers_[state.exit] = block;
  std::fill(sourceBlockNumbers_.begin() + firstNewBlock, sourceBlockNumbers_.end(), block);
}

Values BodyImporter::packForPhi(ValueParts parts, const source::Type* type) {
  if (type->isVector() && isPackedInPhis(getTypeLayout(type))) return packDwords(parts, getTypeLayout(type));
  return {parts.begin(), parts.end()};
}

llvm::ArrayRef<const source::Operation*> BodyImporter::getPhis(uint32_t block) const {
  return body_.getInstructions(block).take_while(
      [](const source::Operation* inst) { return inst->opcode == Opcode::Phi; });
}

void BodyImporter::createPhis(uint32_t block) {
  const llvm::ArrayRef<const source::Operation*> phis = getPhis(block);
  for (const source::Operation& phi : llvm::make_pointee_range(phis)) {
    setSourceInstruction(phi);
    for (Value part : packForPhi(getPoisonParts(phi.type), phi.type)) builder_.createPhi(builder_.getType(part));
  }

  // If all predecessors are already imported, add the operands now, so that users see the known bits of the phis.
  BlockState& state = blocks_[block];
  state.hasIncompletePhis =
      llvm::any_of(phis[0]->getIndices(), [&](uint32_t pred) { return blocks_[pred].exit == kNoBlock; });
  if (!state.hasIncompletePhis) addPhiOperands(block);

  builder_.setBlock(state.entry);
  ValueParts remaining = function_.blocks[state.entry].phis;
  for (const source::Operation& phi : llvm::make_pointee_range(phis)) {
    setSourceInstruction(phi);
    const TypeLayout layout = phi.type->isVector() ? getTypeLayout(phi.type) : TypeLayout{};
    const unsigned count = isPackedInPhis(layout) ? divideCeil(layout.getTotalBits(), 32) : getPartCount(phi.type);
    Values parts;
    if (isPackedInPhis(layout))
      unpackDwords(remaining, layout, parts);
    else
      parts.append(remaining.begin(), remaining.begin() + count);
    defineValue(phi, parts);
    remaining = remaining.drop_front(count);
  }
}

void BodyImporter::addPhiOperands(uint32_t block) {
  const BlockState& state = blocks_[block];
  const llvm::ArrayRef<const source::Operation*> phis = getPhis(block);
  size_t phiIndex = 0;
  Values incoming;
  Values operands;
  for (const source::Operation& phi : llvm::make_pointee_range(phis)) {
    setSourceInstruction(phi);
    incoming.clear();
    size_t count = 0;
    for (auto [value, pred] : llvm::zip(phi.getOperands(), phi.getIndices())) {
      BlockState& predState = blocks_[pred];
      if (predState.exit == kNoBlock) continue;  // unreachable
      builder_.setBlock(predState.exit);
      predState.incomingValueIndex = incoming.size();
      incoming.append(packForPhi(getParts(value), phi.type));
      count = incoming.size() - predState.incomingValueIndex;
    }
    for (size_t part = 0; part < count; ++part) {
      operands.clear();
      for (BlockId pred : function_.cfg[state.entry].preds)
        operands.push_back(incoming[blocks_[sourceBlockNumbers_[pred]].incomingValueIndex + part]);
      const Value merged = function_.blocks[state.entry].phis[phiIndex++];
      function_.setOperands(merged, operands);
      if (!state.hasIncompletePhis) builder_.inferKnownBits(merged);
    }
  }
}

void BodyImporter::importTerminator(const source::Operation& terminator) {
  const auto getSuccessor = [&](unsigned index) { return blocks_[terminator.indices[index]].entry; };
  if (terminator.opcode == Opcode::Br) {
    if (terminator.operandCount != 0)
      builder_.createBranch(getScalar(terminator.getOperand(0)), getSuccessor(0), getSuccessor(1));
    else
      builder_.createJump(getSuccessor(0));
  } else if (terminator.opcode == Opcode::Switch) {
    importSwitch(terminator);
  } else if (terminator.opcode == Opcode::Ret) {
    lastReturn_ = &terminator;
    returns_.emplace_back(builder_.getBlock(), terminator.operandCount != 0 ? terminator.getOperand(0) : nullptr);
  } else if (terminator.opcode == Opcode::Invoke) {
    // Exceptions are never thrown, so the unwind edge is never taken.
    builder_.createBranch(builder_.getBool(true), getSuccessor(0), getSuccessor(1));
  } else if (isOneOf<Opcode::Unreachable, Opcode::Resume>(terminator.opcode)) {
    returns_.emplace_back(builder_.getBlock(), nullptr);
  } else {
    throw Unsupported("the instruction " + getKeyword(terminator.opcode).str() +
                      formatSourceLocation(body_, metadata_, terminator));
  }
}

/// Lowers a switch to a binary search over case ranges, with a linear search at the leaves.
void BodyImporter::importSwitch(const source::Operation& inst) {
  struct CaseRange {
    llvm::APInt first;
    llvm::APInt last;
    BlockId target;
  };
  getTypeLayout(inst.getOperand(0)->type);  // rejects a selector so wide that the case values could exhaust memory
  std::vector<CaseRange> cases;
  for (unsigned i = 1; i < inst.operandCount; ++i) {
    const llvm::APInt value = llvm::cast<source::Number>(inst.getOperand(i))->getBits();
    cases.push_back({value, value, blocks_[inst.indices[i]].entry});
  }
  std::ranges::sort(cases, [](const CaseRange& x, const CaseRange& y) { return x.first.ult(y.first); });
  std::vector<CaseRange> ranges;
  for (const CaseRange& switchCase : cases) {
    if (!ranges.empty() && ranges.back().target == switchCase.target && ranges.back().last + 1 == switchCase.first)
      ranges.back().last = switchCase.last;
    else
      ranges.push_back(switchCase);
  }
  const BlockId defaultBlock = blocks_[inst.indices[0]].entry;
  if (ranges.empty()) return builder_.createJump(defaultBlock);

  /// The number of ranges up to which a chain of comparisons is used: fewer branches in total, but more on the
  /// longest path.
  constexpr size_t kMaxLinearSearchRangeCount = 3;
  const WideInteger selector = integerOps_.extendInReg(getInteger(inst.getOperand(0)), false);
  const bool isExhaustive = body_.getInstructions(inst.indices[0])[0]->opcode == Opcode::Unreachable;
  struct SearchNode {
    llvm::ArrayRef<CaseRange> ranges;
    BlockId block;
    bool hasLowerBound;  // `selector` >= the start of the first range
    bool hasUpperBound;  // `selector` <= the end of the last range
  };
  for (llvm::SmallVector<SearchNode> worklist{
           {ranges, builder_.getBlock(), isExhaustive || ranges[0].first.isZero(), isExhaustive}};
       !worklist.empty();) {
    const SearchNode search = worklist.pop_back_val();
    builder_.setBlock(search.block);
    const size_t splitIndex = search.ranges.size() > kMaxLinearSearchRangeCount ? search.ranges.size() / 2 : 1;
    const CaseRange& range = search.ranges[splitIndex - 1];
    const llvm::ArrayRef<CaseRange> rest = search.ranges.drop_front(splitIndex);
    if (rest.empty() && search.hasLowerBound && search.hasUpperBound) {
      builder_.createJump(range.target);
      continue;
    }
    const bool isContiguous = isExhaustive || (!rest.empty() && range.last + 1 == rest[0].first);
    const BlockId nextBlock = rest.empty() ? defaultBlock : function_.addBlock();
    if (!rest.empty())
      worklist.push_back(
          {rest, nextBlock, splitIndex > 1 || (search.hasLowerBound && isContiguous), search.hasUpperBound});
    if (splitIndex > 1) {
      worklist.push_back(
          {search.ranges.take_front(splitIndex), function_.addBlock(), search.hasLowerBound, isContiguous});
      builder_.createBranch(integerOps_.createICmp(ir::kUlt, selector, integerOps_.getConstant(rest[0].first)),
                            worklist.back().block, nextBlock);
    } else if (range.first == range.last) {
      builder_.createBranch(integerOps_.createICmp(ir::kEq, selector, integerOps_.getConstant(range.first)),
                            range.target, nextBlock);
    } else {
      const WideInteger offset =
          integerOps_.createBinaryOp(Op::Sub, selector, integerOps_.getConstant(range.first));
      builder_.createBranch(
          integerOps_.createICmp(ir::kUle, offset, integerOps_.getConstant(range.last - range.first)), range.target,
          nextBlock);
    }
  }
}

/// Merges all returns into one exit block, because the wave can return only after all of its lanes have finished.
void BodyImporter::emitUnifiedReturn() {
  const BlockId exitBlock = function_.addBlock();
  const source::Type* type = source_.valueType->getReturnType();
  std::vector<ValueParts> results;
  for (auto [block, value] : returns_) {
    builder_.setBlock(block);
    if (!type->isVoid()) results.push_back(value != nullptr ? getParts(value) : getPoisonParts(type));
    builder_.createJump(exitBlock);
  }
  if (returns_.empty()) return;
  builder_.setBlock(exitBlock);
  if (lastReturn_ != nullptr) setSourceInstruction(*lastReturn_);
  Values merged;
  for (unsigned part = 0, count = getPartCount(type); part < count; ++part) {
    Values incoming;
    for (ValueParts result : results) incoming.push_back(result[part]);
    merged.push_back(incoming.size() == 1 ? incoming[0]
                                          : builder_.createPhi(builder_.getIntegerType(incoming[0]), incoming));
  }
  importReturn(merged);
}

}  // namespace riptide::import
