// Executes ALU clauses. A bundle reads all of its sources before it writes any result.
#include "sim/r600/wave.h"
#include "sim/support/bytes.h"
#include "sim/support/fault.h"

namespace riptide::sim::r600 {

/// Returns true if the clause stopped at a barrier. The next call resumes after that bundle.
bool Wave::executeAluClause(uint64_t word) {
  constexpr unsigned kPushBefore = 9, kPopAfter = 10, kPopTwiceAfter = 11;
  const unsigned opcode = extractBits(word, 58, 4);
  if (opcode > kPopTwiceAfter)
    throw Fault(Fault::Kind::Unsupported, "the ALU clause opcode " + std::to_string(opcode) + " is not supported");
  std::vector<Bundle>& bundles = machine_.clauses[pc_];
  if (bundles.empty()) bundles = decodeAluClause(machine_.object, machine_.entry, word);
  if (nextBundle_ == 0 && opcode == kPushBefore) pushStack({activeMask_});
  while (nextBundle_ < bundles.size())
    if (executeBundle(bundles[nextBundle_++])) return true;
  nextBundle_ = 0;
  activeMask_ &= ~std::exchange(deactivateMask_, 0);
  if (opcode >= kPopAfter) popStack(opcode - kPushBefore);
  ++pc_;
  return false;
}

uint32_t Wave::readConstantDword(unsigned buffer, uint32_t dword) const {
  if (machine_.readConstant && (buffer != 0 || machine_.parameters.empty()))
    return machine_.readConstant(buffer, dword);
  if (buffer == 0 && dword < machine_.parameters.size() / 4)
    return readValueAt<uint32_t>(machine_.parameters, uint64_t{4} * dword);
  return uint32_t(hashCombine(machine_.uninitializedSeed, dword));
}

uint32_t& Wave::getRegisterLane(const Operand& operand, unsigned lane) {
  const uint32_t registerIndex = operand.value + (operand.isRelative ? addressRegister_[lane] : 0);
  if (operand.isRelative && registerIndex >= registers_.size() / 4)
    throw Fault(Fault::Kind::OutOfBounds, "the relative register index " + std::to_string(registerIndex) +
                                              " exceeds the register count " +
                                              std::to_string(registers_.size() / 4));
  return getRegister(registerIndex, operand.channel)[lane];
}

uint32_t Wave::readOperand(const Operand& operand, unsigned lane) {
  constexpr uint32_t kSignBit = 0x80000000;
  uint32_t bits = operand.value;
  switch (operand.kind) {
    case Operand::Kind::Register: bits = getRegisterLane(operand, lane); break;
    case Operand::Kind::Constant:
      bits = readConstantDword(operand.buffer, 4 * operand.value + operand.channel);
      break;
    case Operand::Kind::Previous: bits = previousResults_[operand.channel][lane]; break;
    case Operand::Kind::Queue: bits = ldsQueue_.front()[lane]; break;
    case Operand::Kind::Immediate: break;
  }
  return (operand.isAbsolute ? bits & ~kSignBit : bits) ^ (operand.isNegated ? kSignBit : 0);
}

/// Performs the LDS `operation` at address `sources[0]`, and returns the old value.
uint32_t Wave::accessLds(const Operation& operation, std::array<uint32_t, 3> sources) {
  const auto [byteCount, isSigned] = getLdsAccessWidth(operation.code);
  const uint64_t address = sources[0];
  if (address % byteCount != 0 || address + byteCount > machine_.lds.size())
    throw Fault(Fault::Kind::InvalidAccess,
                "an access at " + formatHex(address) + " is misaligned or outside the LDS");
  uint32_t old = 0;
  copyBytes(&old, &machine_.lds[address], byteCount);
  writeValueAt(machine_.lds, address, operation.compute(old, sources[1], sources[2]), byteCount);
  return isSigned ? uint32_t(signExtend(old, 8 * byteCount)) : old;
}

bool Wave::executeBundle(const Bundle& bundle) {
  countInst();
  std::array<Lanes, kSlotCount> results;
  std::array<uint64_t, kSlotCount> laneMasks{};
  bool popsQueue = false, isBarrier = false;
  for (unsigned slot = 0; slot < kSlotCount; ++slot) {
    const AluInst& inst = bundle[slot];
    if (inst.operation == nullptr) continue;
    laneMasks[slot] = activeMask_ & (!inst.predicate   ? activeMask_
                                     : *inst.predicate ? predicateMask_
                                                       : ~predicateMask_);
    for (const Operand& source : inst.getSources()) popsQueue |= source.kind == Operand::Kind::Queue;
    forEachLane(laneMasks[slot], [&](unsigned lane) {
      std::array<uint32_t, 3> sourceValues{};
      for (unsigned i = 0; i < inst.operation->sourceCount; ++i)
        sourceValues[i] = readOperand(inst.operands[i], lane);
      const bool isLds = inst.operation->kind == Operation::Lds;
      results[slot][lane] = isLds ? accessLds(*inst.operation, sourceValues)
                                  : inst.operation->compute(sourceValues[0], sourceValues[1], sourceValues[2]);
    });
  }
  if (popsQueue) ldsQueue_.pop_front();

  const Operation::Kind firstKind = bundle[0].operation ? bundle[0].operation->kind : Operation::Plain;
  if (firstKind == Operation::Dot || firstKind == Operation::Cube) {
    forEachLane(laneMasks[0], [&](unsigned lane) {
      std::array values{results[0][lane], results[1][lane], results[2][lane], results[3][lane]};
      if (firstKind == Operation::Dot)
        values.fill(sumProducts(values));
      else
        values = selectCubeFace(values[2], values[3], values[0]);
      for (unsigned slot = 0; slot < values.size(); ++slot) results[slot][lane] = values[slot];
    });
  }

  for (unsigned slot = 0; slot < kSlotCount; ++slot) {
    const AluInst& inst = bundle[slot];
    if (inst.operation == nullptr) continue;
    const Operation::Kind kind = inst.operation->kind;
    uint64_t nonZeroMask = 0;
    forEachLane(laneMasks[slot], [&](unsigned lane) {
      const uint32_t bits = inst.clamps ? clampToUnit(results[slot][lane]) : results[slot][lane];
      nonZeroMask |= uint64_t{bits != 0} << lane;
      previousResults_[slot][lane] = bits;
      if (inst.writesResult) getRegisterLane(inst.result, lane) = bits;
      if (kind == Operation::Address) addressRegister_[lane] = bits;
      if (kind == Operation::Kill && bits != 0)
        machine_.outputs["the kill flag of lane " + std::to_string(lane)] = 1;
    });
    if (inst.updatesPredicate) predicateMask_ = (predicateMask_ & ~laneMasks[slot]) | nonZeroMask;
    if (inst.updatesMask) deactivateMask_ |= laneMasks[slot] & ~nonZeroMask;
    if (kind == Operation::Kill) {
      killMask_ |= nonZeroMask;
      deactivateMask_ |= nonZeroMask;
    }
    if (kind == Operation::Lds && (inst.operation->code & kLdsReturnFlag)) ldsQueue_.push_back(results[slot]);
    isBarrier |= kind == Operation::Barrier;
  }
  return isBarrier;
}

}  // namespace riptide::sim::r600
