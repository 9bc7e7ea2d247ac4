// The reference model of the exec-mask verifier: moves the lanes of one wave through the logical CFG.
//
// Each block has a set of waiting lanes, and the earliest block with any lane runs next. The model has no exec
// register, and uses neither PartialLinearization nor the mode analysis of exec_mask/.
#pragma once

#include <map>
#include <random>

#include "gcn/mir/function.h"

namespace riptide::gcn {

using LaneMask = uint64_t;

/// Returns all four lanes of each quad that has a lane in `mask`.
LaneMask expandToQuads(LaneMask mask);

/// The values of the virtual SGPRs and of exec.
struct ScalarState {
  /// Returns the value of the one- or two-dword operand that starts at `operands[0]`.
  uint64_t readOperand(std::span<const Operand> operands) const;
  /// Writes the operand that starts at `operands[0]`, if it is an SGPR tuple or part of exec.
  void writeOperand(std::span<const Operand> operands, uint64_t value);

  IdVector<VirtualRegister, uint32_t> sgprs;
  LaneMask exec = 0;
};

class LogicalExecutor {
 public:
  /// The executor stops at each instruction of `logical` whose index is set in `isObservable`. It reads branch
  /// conditions from `state`.
  LogicalExecutor(const Function& logical, std::vector<bool> isObservable, ScalarState& state,
                  std::mt19937_64& random);

  /// Starts a run in which `entryLanes` are live.
  void startRun(LaneMask entryLanes);
  /// Returns true if every lane is killed, or if a loop does not terminate.
  bool isAborted() const { return isAborted_; }

  /// Returns the next instruction that some lane must execute, or null if all lanes have left the function.
  InstId getNextInst() const { return block_ == kNoBlock ? InstId{} : logical_.blocks[block_][index_]; }
  BlockId getBlock() const { return block_; }
  /// Returns the lanes in the current block, including helper lanes.
  LaneMask getBlockLanes() const { return blockLanes_; }
  /// Returns the lanes of the wave that are neither helper lanes nor killed.
  LaneMask getLiveLanes() const { return liveLanes_; }
  /// Returns the lanes that a kill under control flow has removed. The branch that takes them to the exit block has
  /// an independent outcome in this model, so they may be in any block.
  LaneMask getExitingLanes() const { return exitingLanes_; }

  /// Overwrites the current block's lanes in each branch or kill condition that the next instruction defines.
  void chooseConditions();
  /// Moves past the next instruction, which is not a branch.
  void finishInst();
  /// Moves past the next instruction, which is a uniform branch, and returns the index of the chosen successor.
  unsigned finishUniformBranch();
  /// Removes the lanes of the current block from the run.
  void discardBlockLanes();

 private:
  /// The first reader of one dword of a condition.
  struct ConditionUse {
    BlockId block = kNoBlock;
    uint8_t dwordIndex = 0;
    bool isKill = false;
  };

  void findConditions();
  void computeExitDistances();
  bool mustLeaveLoop(BlockId block) const;
  unsigned chooseSuccessor(BlockId block);
  LaneMask chooseTrueLanes(const ConditionUse& use);
  void executeKill(const Inst& kill);
  void leaveBlock(LaneMask firstSuccessorLanes);
  void advanceToObservableInst();

  const Function& logical_;
  const std::vector<bool> isObservable_;
  ScalarState& state_;
  std::mt19937_64& random_;
  IdVector<VirtualRegister, ConditionUse> conditionUses_;
  std::vector<uint32_t> exitDistances_;  // in edges, from each block to a block without successors
  std::vector<bool> isCovered_;          // the block was entered in this run or an earlier one
  bool needsHelperLanes_ = false;

  std::vector<uint32_t> visitCounts_;
  size_t remainingVisitCount_ = 0;
  std::map<BlockId, LaneMask> waitingLanes_;
  BlockId block_ = kNoBlock;
  size_t index_ = 0;
  LaneMask blockLanes_ = 0;
  LaneMask liveLanes_ = 0;
  LaneMask exitingLanes_ = 0;
  bool isAborted_ = false;
};

/// Returns whether the helper lanes must have executed everything up to `inst`.
inline bool requiresHelperLanes(const Inst& inst) {
  return inst.execMode == ir::ExecMode::Wqm && !(inst.pseudo == Pseudo::SchedBarrier && (inst.aux & ir::kSoftWqm));
}

}  // namespace riptide::gcn
