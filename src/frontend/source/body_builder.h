// Builds a Body, for the decoders, the upgrades and generated functions.
//
// A block is the run of instructions up to a terminator, so blocks are numbered in the order of the input. The
// caller guarantees the number of operands and indices that opcodes.def gives; the validator checks their types.
// Debug records and their operands are not recorded.
#pragma once

#include "frontend/source/body.h"

namespace riptide::source {

/// A value that is used before its definition.
struct Placeholder : Value {
  const Value* definition = nullptr;  // the decoder sets it
  TextPosition position = 0;          // of the first use
};

class BodyBuilder {
 public:
  /// Creates the arguments. `keepsNames` requests the names of the instructions and blocks, which only listings
  /// and messages need.
  BodyBuilder(Body& body, bool keepsNames);

  /// Appends an instruction, for the caller to set its remaining fields.
  Operation* appendInstruction(Opcode opcode, const Type* type, llvm::ArrayRef<const Value*> operands) {
    auto* instruction = new (pool.arena) Operation{{.opcode = opcode, .isLocal = true, .type = type}};
    instruction->position = position;
    setOperands(*instruction, operands);
    body.instructions.push_back(instruction);
    return instruction;
  }
  void setOperands(Operation& instruction, llvm::ArrayRef<const Value*> operands) {
    instruction.operands = copyOperands(operands);
    instruction.operandCount = uint32_t(operands.size());
  }
  void setIndices(Operation& instruction, llvm::ArrayRef<uint32_t> indices) {
    instruction.indices = pool.copyArray(indices).data();
    instruction.indexCount = uint32_t(indices.size());
  }
  /// `name` must outlive the body, as must every other string that is passed to the builder.
  void setSyncScope(Operation& instruction, llvm::StringRef name);
  void setLocation(Operation& instruction, const DebugLocation& location) {
    instruction.location = uint32_t(body.locations.size());
    body.locations.push_back(location);
  }
  void addAttachment(Operation& instruction, Attachment attachment);
  void addBundle(Operation& call, llvm::StringRef tag, llvm::ArrayRef<const Value*> operands);

  Placeholder* createPlaceholder(const Type* type);
  /// Replaces the uses of each placeholder with its definition, which must exist and have the same type.
  void resolvePlaceholders();

  /// Numbers the values, forms the blocks, orders them and counts the uses. No instruction changes after this.
  void finishBody();

  Body& body;
  ValuePool& pool;
  const bool keepsNames;
  TextPosition position = 0;  // of the instruction that is being decoded

 private:
  const Value** copyOperands(llvm::ArrayRef<const Value*> operands) {
    const Value** copy = pool.arena.Allocate<const Value*>(operands.size());
    for (size_t i = 0; i < operands.size(); ++i) {
      copy[i] = operands[i];
      if (operands[i]->opcode == Opcode::Placeholder) placeholderUses_.push_back(&copy[i]);
    }
    return copy;
  }
  void formBlocks();
  void orderBlocks();
  void countUses();

  llvm::SmallVector<const Value**, 0> placeholderUses_;
};

}  // namespace riptide::source
