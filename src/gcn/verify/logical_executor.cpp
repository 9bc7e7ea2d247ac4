// Branch outcomes are seeded random choices. They prefer blocks that no run has entered, and lead to the exit once
// a branch has run a few times, so a run takes time linear in the size of the function.
#include "gcn/verify/logical_executor.h"

#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn {
namespace {

/// A branch has a random outcome this many times in a run. More visits cover more loop iterations, and take longer.
constexpr uint32_t kRandomVisitCount = 3;
/// A run is aborted after this many visits per block on average. Only a loop whose exit condition cannot be chosen,
/// such as a loop-invariant one, reaches the limit.
constexpr size_t kMaxVisitsPerBlock = 16;

constexpr uint32_t kUnreachable = ~uint32_t{0};

/// Returns the bit offset in exec of the physical register `operand`, or nothing for another operand.
std::optional<unsigned> getExecBitOffset(const Operand& operand) {
  if (operand.kind != OperandKind::Physical || !operand.code.isInRange(reg::kExec, 2)) return std::nullopt;
  return 32 * (operand.getRegister() - reg::kExec);
}

uint64_t getValueMask(const Operand& operand) { return operand.dwordCount == 1 ? 0xffffffff : ~uint64_t{0}; }

}  // namespace

LaneMask expandToQuads(LaneMask mask) {
  constexpr LaneMask kFirstLaneOfEachQuad = 0x1111111111111111;
  return ((mask | mask >> 1 | mask >> 2 | mask >> 3) & kFirstLaneOfEachQuad) * 0xf;
}

uint64_t ScalarState::readOperand(std::span<const Operand> operands) const {
  const Operand& first = operands[0];
  if (first.kind == Bank::Sgpr)
    return sgprs[first.getVreg()] | (first.dwordCount > 1 ? uint64_t{sgprs[operands[1].getVreg()]} << 32 : 0);
  if (const auto offset = getExecBitOffset(first)) return exec >> *offset & getValueMask(first);
  return uint64_t(int32_t(first.value)) & getValueMask(first);
}

void ScalarState::writeOperand(std::span<const Operand> operands, uint64_t value) {
  const Operand& first = operands[0];
  if (const auto offset = getExecBitOffset(first)) {
    const LaneMask written = getValueMask(first) << *offset;
    exec = (exec & ~written) | (value << *offset & written);
  } else if (first.kind == Bank::Sgpr) {
    sgprs[first.getVreg()] = uint32_t(value);
    if (first.dwordCount > 1) sgprs[operands[1].getVreg()] = uint32_t(value >> 32);
  }
}

LogicalExecutor::LogicalExecutor(const Function& logical, std::vector<bool> isObservable, ScalarState& state,
                                 std::mt19937_64& random)
    : logical_(logical),
      isObservable_(std::move(isObservable)),
      state_(state),
      random_(random),
      conditionUses_(logical.vregs.size()),
      exitDistances_(logical.cfg.size(), kUnreachable),
      isCovered_(logical.cfg.size()) {
  findConditions();
  computeExitDistances();
  for (const InstList& insts : logical_.blocks)
    needsHelperLanes_ |= llvm::any_of(insts, [&](InstId id) { return requiresHelperLanes(logical_[id]); });
}

void LogicalExecutor::findConditions() {
  for (BlockId block = 0; block < logical_.cfg.size(); ++block) {
    for (InstId id : logical_.blocks[block]) {
      const Inst& inst = logical_[id];
      if (inst.pseudo != Pseudo::Branch && inst.pseudo != Pseudo::Kill) continue;
      for (auto [dwordIndex, use] : llvm::enumerate(logical_.getUses(inst)))
        if (use.kind == Bank::Sgpr && conditionUses_[use.getVreg()].block == kNoBlock)
          conditionUses_[use.getVreg()] = {block, uint8_t(dwordIndex), inst.pseudo == Pseudo::Kill};
    }
  }
}

void LogicalExecutor::computeExitDistances() {
  std::vector<BlockId> queue;
  const auto enqueueBlock = [&](BlockId block, uint32_t distance) {
    exitDistances_[block] = distance;
    queue.push_back(block);
  };
  for (BlockId block = 0; block < logical_.cfg.size(); ++block)
    if (logical_.cfg[block].succs.empty()) enqueueBlock(block, 0);
  for (size_t i = 0; i < queue.size(); ++i)
    for (BlockId pred : logical_.cfg[queue[i]].preds)
      if (exitDistances_[pred] == kUnreachable) enqueueBlock(pred, exitDistances_[queue[i]] + 1);
}

void LogicalExecutor::startRun(LaneMask entryLanes) {
  visitCounts_.assign(logical_.cfg.size(), 0);
  remainingVisitCount_ = kMaxVisitsPerBlock * logical_.cfg.size();
  liveLanes_ = entryLanes;
  exitingLanes_ = 0;
  isAborted_ = false;
  waitingLanes_ = {{0, needsHelperLanes_ ? expandToQuads(entryLanes) : entryLanes}};
  discardBlockLanes();
}

bool LogicalExecutor::mustLeaveLoop(BlockId block) const { return visitCounts_[block] > kRandomVisitCount; }

unsigned LogicalExecutor::chooseSuccessor(BlockId block) {
  const auto& succs = logical_.cfg[block].succs;
  if (mustLeaveLoop(block)) return exitDistances_[succs[0]] <= exitDistances_[succs[1]] ? 0 : 1;
  if (isCovered_[succs[0]] != isCovered_[succs[1]]) return isCovered_[succs[0]] ? 1 : 0;
  return random_() % 2;
}

LaneMask LogicalExecutor::chooseTrueLanes(const ConditionUse& use) {
  // Most lanes stay together, or deeply nested blocks would get none. If all do, the other successor is empty.
  LaneMask minority = 0;
  if (!mustLeaveLoop(use.block) && random_() % 3 != 0) {
    minority = random_();
    for (unsigned halvingCount = random_() % 4; halvingCount > 0; --halvingCount) minority &= random_();
  }
  return use.isKill || chooseSuccessor(use.block) == 0 ? ~minority : minority;
}

void LogicalExecutor::chooseConditions() {
  std::optional<LaneMask> trueLanes;
  for (const Operand& def : logical_.getDefs(logical_[getNextInst()])) {
    const ConditionUse& use = conditionUses_[def.getVregInBank(Bank::Sgpr)];
    if (use.block == kNoBlock) continue;
    if (!trueLanes) trueLanes = chooseTrueLanes(use);
    // The other bits keep their computed value, which tests Inst::kExactMask.
    const auto chosenBits = uint32_t(blockLanes_ >> 32 * use.dwordIndex);
    uint32_t& value = state_.sgprs[def.getVreg()];
    value = (value & ~chosenBits) | (uint32_t(*trueLanes >> 32 * use.dwordIndex) & chosenBits);
  }
}

void LogicalExecutor::finishInst() {
  ++index_;
  advanceToObservableInst();
}

unsigned LogicalExecutor::finishUniformBranch() {
  const unsigned succIndex = chooseSuccessor(block_);
  leaveBlock(succIndex == 0 ? blockLanes_ : 0);
  advanceToObservableInst();
  return succIndex;
}

void LogicalExecutor::discardBlockLanes() {
  block_ = kNoBlock;
  advanceToObservableInst();
}

void LogicalExecutor::executeKill(const Inst& kill) {
  const LaneMask keptLanes = state_.readOperand(logical_.getUses(kill));
  const bool isTopLevel = kill.aux & ir::kill::kAllLanes;
  const LaneMask killedLanes = isTopLevel ? ~keptLanes : blockLanes_ & ~keptLanes;
  liveLanes_ &= ~killedLanes;
  isAborted_ |= liveLanes_ == 0;
  if (kill.aux & ir::kill::kDemotes) return;
  if (isTopLevel)
    blockLanes_ &= keptLanes;
  else
    exitingLanes_ |= killedLanes;
}

void LogicalExecutor::leaveBlock(LaneMask firstSuccessorLanes) {
  LaneMask lanes = blockLanes_ & firstSuccessorLanes;
  for (BlockId succ : logical_.cfg[block_].succs) {
    if (lanes != 0) waitingLanes_[succ] |= lanes;
    lanes = blockLanes_ & ~firstSuccessorLanes;
  }
  block_ = kNoBlock;
}

void LogicalExecutor::advanceToObservableInst() {
  while (!isAborted_) {
    if (block_ == kNoBlock) {
      blockLanes_ = 0;
      if (waitingLanes_.empty()) return;
      std::tie(block_, blockLanes_) = *waitingLanes_.begin();
      waitingLanes_.erase(block_);
      index_ = 0;
      ++visitCounts_[block_];
      isCovered_[block_] = true;
      isAborted_ = --remainingVisitCount_ == 0;
    }
    if (index_ == logical_.blocks[block_].size()) {
      leaveBlock(blockLanes_);
      continue;
    }
    if (isObservable_[getNextInst().index]) return;
    const Inst& inst = logical_[getNextInst()];
    ++index_;
    if (inst.pseudo == Pseudo::Kill) executeKill(inst);
    if (inst.pseudo == Pseudo::LiveMask) state_.writeOperand(logical_.getDefs(inst), liveLanes_);
    if (inst.pseudo == Pseudo::Branch && inst.operandCount != 0)
      leaveBlock(state_.readOperand(logical_.getUses(inst)));
  }
}

}  // namespace riptide::gcn
