// Type legalisation to dword operations. A wider value becomes a Concat, which folds with the Extracts of its
// users.
#pragma once

#include "r600/passes.h"

namespace riptide::r600 {

class Legalizer {
 public:
  Legalizer(ir::Builder& builder, const UseCounts& uses, FrameLayout frame)
      : builder_(builder), function_(builder.getFunction()), uses_(uses), frame_(frame) {}

  void runPass();

 private:
  using Value = ir::Value;
  using Values = ir::Values;
  struct DwordPair {
    Value low, high;
  };

  // ---- legalize.cpp. Each `lower` function returns the replacement, or no value if the instruction is legal.
  Value lowerInst(Value value);
  Value lowerInt64(Value value);
  Value lowerShift64(ir::Op op, DwordPair x, Value amount);
  Value lowerCompare64(ir::Comparison comparison, DwordPair x, DwordPair y);
  Value lowerPermute(Value value);
  Value createFunnelShift(Value high, Value low, Value amount);
  /// Returns `(x & mask) | (y & ~mask)`.
  Value insertBits(Value mask, Value x, Value y);
  Value createCarry(ir::Op op, Value x, Value y);
  DwordPair splitPair(Value pair) { return {builder_.extractLow(pair), builder_.extractHigh(pair)}; }
  Value createAlu(Opcode op, std::initializer_list<Value> operands, ir::Op kind = ir::Op::TargetInst) {
    return builder_.createInst(kind, ir::Type::B32, operands,
                               ir::VliwInstInfo{ir::VliwInstInfo::Kind::Alu, uint8_t(op)}.toImmediate());
  }
  bool isEvergreen() const { return builder_.getTarget().hasFeature(Feature::EvergreenInsts); }

  // ---- legalize_memory.cpp
  struct MemoryLocation {
    Value base;
    ir::MemoryOperand access;
  };
  Value lowerAccess(Value value);
  Value createAddress(const MemoryLocation& location, unsigned offset = 0) {
    return builder_.createAdd(location.base, location.access.offset + offset);
  }
  Value createScaledAddress(const MemoryLocation& location, unsigned offset, unsigned log2Unit);
  Value createBitOffset(const MemoryLocation& location);
  /// Concatenates the dwords that `readDword` returns, or extracts a sub-dword value from one.
  Value readDwords(const MemoryLocation& location, llvm::function_ref<Value(unsigned)> readDword);
  Value createFetch(Value base, ir::MemoryOperand access, unsigned offset, unsigned bytes);
  Value loadGlobal(const MemoryLocation& location);
  Value loadConstant(MemoryLocation location);
  void createRatWrite(RatOp op, Value index, std::array<Value, kChannelCount> data, unsigned mask = 0xf);
  void storeGlobal(const MemoryLocation& location, Value data);
  Value lowerAtomic(const MemoryLocation& location, Value value);
  Value lowerLdsAccess(const MemoryLocation& location, Value data);
  Value accessFrame(const MemoryLocation& location, unsigned offset, Value data);
  void storeFrame(const MemoryLocation& location, Value data);

  ir::Builder& builder_;
  ir::Function& function_;
  const UseCounts& uses_;
  const FrameLayout frame_;
  ir::ReplacementMap replacements_;
};

}  // namespace riptide::r600
