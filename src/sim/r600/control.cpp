// Executes control-flow instructions, maintains the branch stack and dispatches kernels.
#include "sim/r600/wave.h"
#include "sim/support/bytes.h"
#include "sim/support/fault.h"

namespace riptide::sim::r600 {

Wave::Wave(Machine& machine, unsigned laneCount)
    : machine_(machine),
      registers_(size_t{4} * std::max(machine.entry.registerCount, 2U)),
      activeMask_(makeLowMask(laneCount)) {
  if (!machine.object.hasFeature(Feature::EvergreenInsts))
    throw Fault(Fault::Kind::Unsupported, "processors before Evergreen are not supported");
  checkConstraint(machine.entry.registerCount <= 128, "the program declares more than 128 registers");
  for (size_t i = 0; i < registers_.size(); ++i)
    registers_[i].fill(uint32_t(hashCombine(machine.uninitializedSeed, i)));
}

Wave::Lanes& Wave::getRegister(uint32_t registerIndex, unsigned channel) {
  if (registerIndex >= registers_.size() / 4)
    throw Fault(Fault::Kind::InvalidCode, "register " + std::to_string(registerIndex) +
                                              " is out of range: the program declares " +
                                              std::to_string(machine_.entry.registerCount) + " registers");
  return registers_[4 * registerIndex + channel];
}

void Wave::countInst() {
  if (++machine_.executedInstCount > machine_.maxInstCount)
    throw Fault(Fault::Kind::Timeout,
                "the limit of " + std::to_string(machine_.maxInstCount) + " instructions is exceeded");
}

bool Wave::runUntilBarrier() {
  uint32_t instIndex = 0;
  try {
    while (!hasEnded_) {
      countInst();
      instIndex = pc_;
      const uint64_t word = readCodeWord(machine_.object, machine_.entry, instIndex);
      if (!extractBits(word, 61, 1))
        executeControlInst(word);
      else if (executeAluClause(word))
        return true;
    }
  } catch (const Fault& fault) {
    throw Fault(fault.getKind(), machine_.entry.name + ", at control instruction " + std::to_string(instIndex) +
                                     ": " + fault.what());
  }
  return false;
}

void Wave::pushStack(StackEntry entry) {
  stack_.push_back(entry);
  unsigned elementCount = 0;
  for (const StackEntry& frame : stack_) elementCount += frame.isLoop ? 4 : 1;
  checkConstraint(elementCount <= 4 * machine_.entry.stackEntryCount, "the branch stack exceeds its declared size");
}

void Wave::popStack(unsigned count) {
  for (; count > 0; --count) {
    checkConstraint(!stack_.empty() && !stack_.back().isLoop, "POP has no matching PUSH");
    activeMask_ = stack_.back().activeMask & ~(breakMask_ | continueMask_ | killMask_);
    stack_.pop_back();
  }
}

void Wave::jumpIfNoActiveLanes(uint64_t word) {
  if (activeMask_ != 0) return;
  popStack(extractBits(word, 32, 3));
  pc_ = extractBits(word, 0, 24);
}

/// Executes LOOP_BREAK or LOOP_CONTINUE: moves the active lanes to `laneMask`, and jumps to the loop's end if no
/// lane remains in the iteration.
void Wave::exitIteration(uint64_t word, uint64_t& laneMask) {
  laneMask |= std::exchange(activeMask_, 0);
  const auto loop =
      std::find_if(stack_.rbegin(), stack_.rend(), [](const StackEntry& frame) { return frame.isLoop; });
  checkConstraint(loop != stack_.rend(), "LOOP_BREAK or LOOP_CONTINUE is outside a loop");
  if ((loop->activeMask & ~(breakMask_ | continueMask_ | killMask_)) != 0) return;
  stack_.erase(loop.base(), stack_.end());
  pc_ = extractBits(word, 0, 24);
}

void Wave::endIteration(uint64_t word) {
  checkConstraint(!stack_.empty() && stack_.back().isLoop,
                  "LOOP_END does not match the top entry of the branch stack");
  continueMask_ = 0;
  activeMask_ = stack_.back().activeMask & ~(breakMask_ | killMask_);
  if (activeMask_ != 0) {
    pc_ = extractBits(word, 0, 24);
    return;
  }
  activeMask_ = stack_.back().activeMask & ~killMask_;
  breakMask_ = stack_.back().breakMask;
  continueMask_ = stack_.back().continueMask;
  stack_.pop_back();
}

void Wave::executeControlInst(uint64_t word) {
  const bool isCayman = machine_.object.hasFeature(Feature::CaymanInsts);
  const unsigned opcode = extractBits(word, 54, 8);
  ++pc_;
  hasEnded_ = isCayman ? opcode == 0x20 : extractBits(word, 53, 1);
  switch (opcode) {
    case 0x00:                                   // NOP
    case 0x13:                                   // CALL_FS: the inputs are already in registers
    case 0x20: return;                           // END
    case 0x01:                                   // TC
    case 0x02: return executeFetchClause(word);  // VC
    case 0x05: return endIteration(word);        // LOOP_END
    case 0x06:                                   // LOOP_START_DX10
      if (activeMask_ == 0) return jumpIfNoActiveLanes(word);
      return pushStack({activeMask_, true, std::exchange(breakMask_, 0), std::exchange(continueMask_, 0)});
    case 0x08: return exitIteration(word, continueMask_);  // LOOP_CONTINUE
    case 0x09: return exitIteration(word, breakMask_);     // LOOP_BREAK
    case 0x0a: return jumpIfNoActiveLanes(word);           // JUMP
    case 0x0b: return pushStack({activeMask_});            // PUSH
    case 0x0d:                                             // ELSE
      checkConstraint(!stack_.empty() && !stack_.back().isLoop, "ELSE has no matching PUSH");
      activeMask_ = stack_.back().activeMask & ~(activeMask_ | breakMask_ | continueMask_ | killMask_);
      return jumpIfNoActiveLanes(word);
    case 0x0e: return popStack(extractBits(word, 32, 3));  // POP
    case 0x56:                                             // MEM_RAT
    case 0x57: return forEachLane(activeMask_, [&](unsigned lane) { writeRat(word, lane); });
    default:
      if ((opcode < 0x40 || opcode > 0x4f) && opcode != 0x53 && opcode != 0x54)  // streams and exports
        throw Fault(Fault::Kind::Unsupported, "the control instruction " + formatHex(opcode) + " is not supported");
      return forEachLane(activeMask_, [&](unsigned lane) { writeExportOrStream(word, lane); });
  }
}

namespace {

void runWorkgroup(Machine& machine, std::array<uint32_t, 3> id, std::array<uint32_t, 3> size) {
  const uint32_t workitemCount = size[0] * size[1] * size[2];
  std::vector<Wave> waves;
  for (uint32_t workitem = 0; workitem < workitemCount; ++workitem) {
    if (workitem % kLaneCount == 0) waves.emplace_back(machine, std::min(workitemCount - workitem, kLaneCount));
    const uint32_t localId[] = {workitem % size[0], workitem / size[0] % size[1], workitem / size[0] / size[1]};
    for (unsigned axis = 0; axis < 3; ++axis) {
      waves.back().getRegister(0, axis)[workitem % kLaneCount] = localId[axis];
      waves.back().getRegister(1, axis)[workitem % kLaneCount] = id[axis];
    }
  }
  bool isAnyAtBarrier = true;
  while (isAnyAtBarrier) {
    isAnyAtBarrier = false;
    for (Wave& wave : waves) isAnyAtBarrier |= wave.runUntilBarrier();
  }
}

}  // namespace

void runKernel(Machine& machine, const Grid& grid, std::span<const uint8_t> arguments) {
  constexpr unsigned kGridBytes = 36;
  const size_t implicitOffset = kGridBytes + roundUp(arguments.size(), 4);
  std::vector<uint8_t>& parameters = machine.parameters;
  parameters.assign(implicitOffset + 16, 0);
  std::ranges::copy(arguments, parameters.begin() + kGridBytes);
  writeValueAt(parameters, implicitOffset, grid.dimensionCount, 4);
  std::array<uint32_t, 3> groupCounts{};
  for (size_t axis = 0; axis < 3; ++axis) {
    if (grid.size[axis] % grid.workgroupSize[axis] != 0)
      throw Error("the grid size " + std::to_string(grid.size[axis]) +
                  " is not a multiple of the work-group size " + std::to_string(grid.workgroupSize[axis]));
    groupCounts[axis] = grid.size[axis] / grid.workgroupSize[axis];
    writeValueAt(parameters, 4 * axis, groupCounts[axis], 4);
    writeValueAt(parameters, 12 + 4 * axis, grid.size[axis], 4);
    writeValueAt(parameters, 24 + 4 * axis, grid.workgroupSize[axis], 4);
    writeValueAt(parameters, implicitOffset + 4 + 4 * axis, grid.offset[axis], 4);
  }
  const std::vector<uint8_t> lds = machine.lds;
  for (uint32_t z = 0; z < groupCounts[2]; ++z) {
    for (uint32_t y = 0; y < groupCounts[1]; ++y) {
      for (uint32_t x = 0; x < groupCounts[0]; ++x) {
        machine.lds = lds;
        runWorkgroup(machine, {x, y, z}, grid.workgroupSize);
      }
    }
  }
}

}  // namespace riptide::sim::r600
