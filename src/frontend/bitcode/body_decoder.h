// Decodes the block of one function into a BodyBuilder.
//
// body_decoder.cpp has the structure of the block, its operands and its nested blocks; value_instructions.cpp,
// memory_instructions.cpp and control_instructions.cpp have the records of the instructions.
#pragma once

#include "frontend/bitcode/encodings.h"
#include "frontend/bitcode/module_tables.h"
#include "frontend/source/body_builder.h"

namespace riptide::source::bitcode {

/// Returns the approximate number of instructions in a function block.
inline size_t estimateInstCount(const BlockExtent& extent) {
  /// The average in optimised code without debug information.
  constexpr uint64_t kBitsPerInstruction = 64;
  return extent.getBitCount() / kBitsPerInstruction + 1;
}

class BodyDecoder {
 public:
  BodyDecoder(const ModuleTables& tables, BodyBuilder& builder)
      : tables_(tables), builder_(builder), body_(builder.body), pool_(builder.pool), values_(&tables.values) {}

  void decodeBlock(const BlockExtent& extent);

 private:
  struct ForwardReference {
    Placeholder* placeholder = nullptr;
    uint32_t valueId = 0;
  };
  struct PendingBundle {
    llvm::StringRef tag;
    llvm::ArrayRef<const Value*> operands;
  };

  // body_decoder.cpp
  void decodeRecord();
  void decodeLocation();
  void decodeNestedBlock(const BlockExtent& extent);
  void decodeSymbolTable(BlockCursor& cursor);
  void decodeAttachments(BlockCursor& cursor);
  void finishBlock();
  const Value* createMetadataValue(uint64_t id);
  const Value* createForwardReference(uint32_t id, const Type* type);
  [[noreturn, gnu::cold]] static void throwTypeMismatch(const Value& value, const Type& expectedType);

  // value_instructions.cpp
  void decodeUnary();
  void decodeBinary();
  void decodeCast();
  void decodeCompare();
  void decodeSelect();
  void decodePhi();
  void decodeExtractElement();
  void decodeInsertElement();
  void decodeShuffle();
  void decodeAggregateAccess();
  void decodeFreeze();
  void decodeVaArg();

  // memory_instructions.cpp
  void decodeAlloca();
  void decodeGep();
  const TypeEntry* deriveGepEntry(const Operation& gep, const TypeEntry& element);
  void decodeLoad();
  void decodeStore();
  void decodeCmpXchg();
  void decodeAtomicRmw();
  void decodeFence();
  ValueEntry readStoredValue(const ValueEntry& pointer, bool hasImplicitType);
  void readAccessFields(Operation& access, const Type& type, bool isAtomic);
  void readOrderingAndScope(Operation& access);

  // control_instructions.cpp
  void decodeRet();
  void decodeBr();
  void decodeSwitch();
  void decodeSwitchWithRanges();
  void decodeIndirectBr();
  void decodeCall();
  void decodeInvoke();
  void decodeCallBr();
  void decodeBundle();
  Operation* readCalleeAndArguments(Opcode opcode, const AttributeTable::List& attributes, bool hasExplicitType);
  void decodeLandingPad();
  void decodePad(Opcode opcode);
  void decodePadTerminator(Opcode opcode);
  void readBlocks(uint64_t count);
  void appendTerminator(Opcode opcode, llvm::ArrayRef<const Value*> operands, llvm::ArrayRef<uint32_t> successors);

  FunctionCode getCode() const { return record_.getCode<FunctionCode>(); }
  const TypeEntry& readType() { return tables_.types.readEntry(record_); }
  uint32_t readBlock() { return uint32_t(checkIndex(record_.readOperand(), blockCount_, "the basic block")); }
  /// Ids have 32 bits, and the distance of a forward reference wraps around.
  uint32_t getAbsoluteId(uint64_t operand) const {
    return uint32_t(tables_.hasRelativeIds ? values_.size() - operand : operand);
  }
  /// Returns the value `id`, which must have `type` and may be a forward reference.
  const Value* getValue(uint32_t id, const Type* type) {
    if (id >= values_.size()) return createForwardReference(id, type);
    const Value* value = values_[id].value;
    if (value->type != type) throwTypeMismatch(*value, *type);
    return value;
  }
  /// Reads an operand whose type the instruction implies.
  const Value* readValue(const Type* type) { return getValue(getAbsoluteId(record_.readOperand()), type); }
  /// Reads an operand of any type. The record has the type only for a forward reference.
  ValueEntry readTypedValue() {
    const uint32_t id = getAbsoluteId(record_.readOperand());
    if (id < values_.size()) return values_[id];
    const TypeEntry& type = readType();
    return {createForwardReference(id, type.type), &type};
  }
  void readOptionalFlags(Operation& instruction) {
    if (const uint64_t bits = record_.readOptionalOperand()) decodeOperatorFlags(bits, instruction);
  }
  /// Appends an instruction, and gives its result the next value id.
  Operation* appendInstruction(Opcode opcode, const Type* type, const TypeEntry* typeEntry,
                               llvm::ArrayRef<const Value*> operands) {
    Operation* instruction = builder_.appendInstruction(opcode, type, operands);
    if (!type->isVoid()) values_.appendEntry({instruction, typeEntry});
    return instruction;
  }
  Operation* appendVoidInstruction(Opcode opcode, llvm::ArrayRef<const Value*> operands) {
    return builder_.appendInstruction(opcode, pool_.types.getVoid(), operands);
  }

  const ModuleTables& tables_;
  BodyBuilder& builder_;
  Body& body_;
  ValuePool& pool_;
  ValueList values_;
  const MetadataIndex* metadata_ = &tables_.metadata;
  Record record_;
  uint32_t blockCount_ = 0;  // as declared
  uint32_t terminatorCount_ = 0;
  uint32_t lastLocation_ = 0;
  llvm::SmallVector<ForwardReference, 32> forwardReferences_;
  llvm::SmallVector<PendingBundle, 2> pendingBundles_;  // of the next call
  /// For each instruction that has no record of its own, the number of instruction records before it.
  llvm::SmallVector<uint64_t, 0> implicitInstructions_;

  // Buffers for one instruction.
  llvm::SmallVector<const Value*, 16> operands_;
  llvm::SmallVector<const TypeEntry*, 16> argumentTypes_;
  llvm::SmallVector<uint32_t, 16> indices_;
};

}  // namespace riptide::source::bitcode
