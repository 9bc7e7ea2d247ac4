// The state of one Evergreen or Cayman wave, and the state that its work-group shares.
#pragma once

#include <bit>
#include <deque>
#include <functional>
#include <map>

#include "sim/memory/memory.h"
#include "sim/r600/clause.h"
#include "sim/runtime/dispatch.h"

namespace riptide::sim::r600 {

inline constexpr unsigned kLaneCount = 64;
inline constexpr uint32_t kMaxLdsBytes = 32 << 10;

struct Machine {
  const Object& object;
  const EntryPoint& entry;
  Memory& memory;
  uint64_t maxInstCount;
  /// Constant buffer 0 of a kernel.
  std::vector<uint8_t> parameters;
  /// Returns a dword of a shader's constant buffer.
  std::function<uint32_t(unsigned buffer, uint32_t dword)> readConstant;
  /// The values written by exports, streams, kills and RATs other than 0, keyed by a description of the
  /// destination.
  std::map<std::string, uint32_t> outputs;
  /// Seed for uninitialised values, on which a correct program does not depend.
  uint64_t uninitializedSeed = 0;
  std::vector<uint8_t> lds;
  uint64_t executedInstCount = 0;
  /// Decoded clauses, keyed by the index of their control-flow instruction.
  std::map<uint32_t, std::vector<Bundle>> clauses;
};

class Wave {
 public:
  using Lanes = std::array<uint32_t, kLaneCount>;

  Wave(Machine& machine, unsigned laneCount);

  /// Returns one channel of a register. Throws Fault if `registerIndex` exceeds the declared register count.
  Lanes& getRegister(uint32_t registerIndex, unsigned channel);
  /// Runs until a barrier or the end of the program. Returns true at a barrier.
  bool runUntilBarrier();

 private:
  struct StackEntry {
    uint64_t activeMask;
    bool isLoop = false;
    uint64_t breakMask = 0, continueMask = 0;  // of the enclosing loop
  };

  template <typename Visit>
  static void forEachLane(uint64_t laneMask, Visit visit) {
    for (; laneMask != 0; laneMask &= laneMask - 1) visit(unsigned(std::countr_zero(laneMask)));
  }
  void countInst();

  // ---- control.cpp
  void pushStack(StackEntry entry);
  void popStack(unsigned count);
  void jumpIfNoActiveLanes(uint64_t word);
  void exitIteration(uint64_t word, uint64_t& laneMask);
  void endIteration(uint64_t word);
  void executeControlInst(uint64_t word);

  // ---- alu.cpp
  bool executeAluClause(uint64_t word);
  uint32_t readConstantDword(unsigned buffer, uint32_t dword) const;
  uint32_t& getRegisterLane(const Operand& operand, unsigned lane);
  uint32_t readOperand(const Operand& operand, unsigned lane);
  uint32_t accessLds(const Operation& operation, std::array<uint32_t, 3> sources);
  bool executeBundle(const Bundle& bundle);

  // ---- memory_ops.cpp
  void executeFetchClause(uint64_t word);
  uint32_t fetchBytes(unsigned buffer, uint32_t address, unsigned byteCount);
  std::array<uint32_t, 4> fetchVector(uint64_t first, uint64_t second, unsigned lane);
  uint32_t readSwizzled(uint32_t registerIndex, unsigned selector, unsigned lane);
  void writeRat(uint64_t word, unsigned lane);
  void writeExportOrStream(uint64_t word, unsigned lane);

  Machine& machine_;
  std::vector<Lanes> registers_;
  uint64_t activeMask_, killMask_ = 0, breakMask_ = 0, continueMask_ = 0, predicateMask_ = 0;
  std::vector<StackEntry> stack_;
  uint32_t pc_ = 0;
  bool hasEnded_ = false;

  // State that is local to an ALU clause
  size_t nextBundle_ = 0;
  uint64_t deactivateMask_ = 0;  // lanes that become inactive at the end of the clause
  std::array<Lanes, kSlotCount> previousResults_{};
  Lanes addressRegister_{};
  std::deque<Lanes> ldsQueue_;
};

/// Writes the grid parameters, `arguments` and the implicit parameters to constant buffer 0, and runs the
/// work-groups sequentially. Each work-group starts with a copy of the initial `machine.lds`.
void runKernel(Machine& machine, const Grid& grid, std::span<const uint8_t> arguments);

}  // namespace riptide::sim::r600
