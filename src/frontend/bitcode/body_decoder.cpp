#include "frontend/bitcode/body_decoder.h"

#include "frontend/bitcode/constants.h"

namespace riptide::source::bitcode {

void BodyDecoder::decodeBlock(const BlockExtent& extent) {
  body_.instructions.reserve(estimateInstCount(extent));
  values_.reserveEntries(body_.arguments.size() + estimateInstCount(extent));
  const TypeEntry* functionType = tables_.definitionTypes[body_.function.bodyHandle];
  for (const Value& argument : body_.arguments)
    values_.appendEntry({&argument, functionType->subtypes[argument.id + 1]});

  BlockCursor cursor(tables_.stream, extent, pool_.arena);
  for (;;) {
    switch (cursor.readEntry(record_)) {
      case BlockCursor::Entry::Record: decodeRecord(); break;
      case BlockCursor::Entry::Block: decodeNestedBlock(cursor.getNestedBlock()); break;
      case BlockCursor::Entry::End: return finishBlock();
    }
  }
}

void BodyDecoder::decodeRecord() {
  switch (getCode()) {
    using enum FunctionCode;
    case BlockCount:
      if (blockCount_ != 0) throwInvalidIr("the function declares its basic block count twice");
      blockCount_ = checkUint32(record_.readOperand(), "the basic block count");
      break;
    case Location:
    case RepeatLocation: return decodeLocation();
    case OperandBundle: return decodeBundle();
    case BlockAddressUsers:
    case DebugValue:
    case DebugDeclare:
    case DebugAssign:
    case DebugSimpleValue:
    case DebugLabel:
    case DebugDeclareValue: return;

    case Unary: decodeUnary(); break;
    case Binary: decodeBinary(); break;
    case Cast: decodeCast(); break;
    case CompareOld:
    case Compare: decodeCompare(); break;
    case SelectOld:
    case Select: decodeSelect(); break;
    case Phi: decodePhi(); break;
    case ExtractElement: decodeExtractElement(); break;
    case InsertElement: decodeInsertElement(); break;
    case Shuffle: decodeShuffle(); break;
    case ExtractValue:
    case InsertValue: decodeAggregateAccess(); break;
    case Freeze: decodeFreeze(); break;
    case VaArg: decodeVaArg(); break;

    case Alloca: decodeAlloca(); break;
    case GepOld:
    case InBoundsGepOld:
    case Gep: decodeGep(); break;
    case Load:
    case AtomicLoad: decodeLoad(); break;
    case StoreOld:
    case Store:
    case AtomicStoreOld:
    case AtomicStore: decodeStore(); break;
    case CmpXchgOld:
    case CmpXchg: decodeCmpXchg(); break;
    case AtomicRmwOld:
    case AtomicRmw: decodeAtomicRmw(); break;
    case Fence: decodeFence(); break;

    case Ret: decodeRet(); break;
    case Br: decodeBr(); break;
    case Switch: decodeSwitch(); break;
    case IndirectBr: decodeIndirectBr(); break;
    case Unreachable: appendTerminator(Opcode::Unreachable, {}, {}); break;
    case Resume: appendTerminator(Opcode::Resume, readTypedValue().value, {}); break;
    case Call: decodeCall(); break;
    case Invoke: decodeInvoke(); break;
    case CallBr: decodeCallBr(); break;
    case LandingPadOld:
    case LandingPad: decodeLandingPad(); break;
    case CleanupPad: decodePad(Opcode::CleanupPad); break;
    case CatchPad: decodePad(Opcode::CatchPad); break;
    case CleanupRet: decodePadTerminator(Opcode::CleanupRet); break;
    case CatchRet: decodePadTerminator(Opcode::CatchRet); break;
    case CatchSwitch: decodePadTerminator(Opcode::CatchSwitch); break;
    default: throwUnknownCode("instruction code", record_.code);
  }
  record_.checkFullyRead();
  if (!pendingBundles_.empty()) throwInvalidIr("an operand bundle does not precede a call");
}

/// A location follows its instruction. Its further operands serve only debuggers.
void BodyDecoder::decodeLocation() {
  if (body_.instructions.empty()) throwInvalidIr("a debug location precedes the first instruction");
  Operation& instruction = *body_.instructions.back();
  if (getCode() == FunctionCode::RepeatLocation) {
    instruction.location = lastLocation_;
    return;
  }
  const llvm::ArrayRef<uint64_t> fields = record_.readOperands(4);
  builder_.setLocation(instruction, {.line = uint32_t(fields[0]),
                                     .column = uint32_t(fields[1]),
                                     .scope = metadata_->getOptionalRef(fields[2]),
                                     .inlinedAt = metadata_->getOptionalRef(fields[3])});
  lastLocation_ = instruction.location;
}

void BodyDecoder::decodeNestedBlock(const BlockExtent& extent) {
  BlockCursor cursor(tables_.stream, extent, pool_.arena);
  switch (extent.id) {
    case BlockId::Constants: return decodeConstantBlock(cursor, tables_.types, values_, pool_);
    case BlockId::SymbolTable: return decodeSymbolTable(cursor);
    case BlockId::Attachments: return decodeAttachments(cursor);
    case BlockId::Metadata: {
      if (body_.decoderState == nullptr)
        body_.decoderState = std::make_unique<MetadataIndex>(tables_.metadata, body_.function);
      auto& index = static_cast<MetadataIndex&>(*body_.decoderState);
      metadata_ = &index;
      return index.indexBlock(cursor, pool_.arena,
                              [](Record& record) { throwUnknownCode("function metadata code", record.code); });
    }
    default: return;  // use lists, and whatever else a reader may skip
  }
}

void BodyDecoder::decodeSymbolTable(BlockCursor& cursor) {
  // Most names are not needed, so the first read of a record takes only its id.
  const auto readName = [&] {
    cursor.readRecordAt(record_.position, record_);
    record_.readOperand();
    return record_.readRemainingString(pool_.arena);
  };
  while (cursor.readRecord(record_, 1)) {
    if (record_.getCode<SymbolCode>() == SymbolCode::Block) {
      const uint32_t block = readBlock();
      if (builder_.keepsNames && block < terminatorCount_) body_.blockNames[block] = readName();
    } else if (record_.getCode<SymbolCode>() == SymbolCode::Value) {
      const Value* value = values_.getEntry(record_.readOperand()).value;
      if (!value->isLocal) throwInvalidIr("the symbol table of a function names a value that is not local");
      if (value->opcode == Opcode::Argument)
        body_.argumentNames[value->id] = readName();
      else if (builder_.keepsNames)
        body_.instructionNames[value] = readName();
    }
  }
}

void BodyDecoder::decodeAttachments(BlockCursor& cursor) {
  while (cursor.readRecord(record_)) {
    if (record_.getCode<MetadataCode>() != MetadataCode::Attachment)
      throwUnknownCode("attachment record code", record_.code);
    // Pairs of a kind and a node follow the number of an instruction record, or nothing for the function.
    Operation* instruction = nullptr;
    if (record_.getRemainingCount() % 2 != 0) {
      const uint64_t number = checkIndex(
          record_.readOperand(), body_.instructions.size() - implicitInstructions_.size(), "the instruction");
      const size_t implicitCount = llvm::upper_bound(implicitInstructions_, number) - implicitInstructions_.begin();
      instruction = body_.instructions[number + implicitCount];
    }
    while (!record_.isAtEnd()) {
      const Attachment attachment = tables_.readAttachment(record_, *metadata_);
      if (!attachment.node) continue;
      if (instruction == nullptr)
        body_.functionAttachments.push_back(attachment);
      else if (attachment.kind != "dbg")
        builder_.addAttachment(*instruction, attachment);
    }
  }
}

void BodyDecoder::finishBlock() {
  if (!pendingBundles_.empty()) throwInvalidIr("an operand bundle does not precede a call");
  if (terminatorCount_ != blockCount_)
    throwInvalidIr("the function declares " + llvm::Twine(blockCount_) + " basic blocks, but has " +
                   llvm::Twine(terminatorCount_));
  for (const auto& [placeholder, valueId] : forwardReferences_)
    placeholder->definition = values_.getEntry(valueId).value;
}

const Value* BodyDecoder::createMetadataValue(uint64_t id) {
  auto* value = pool_.createValue<MetadataValue>(Opcode::Metadata, pool_.types.getPrimitive(TypeKind::Metadata));
  value->metadata = metadata_->getNonLocalRef(id);
  return value;
}

/// Each use has its own placeholder, so no table is indexed by an id that may never be defined.
const Value* BodyDecoder::createForwardReference(uint32_t id, const Type* type) {
  forwardReferences_.push_back({builder_.createPlaceholder(type), id});
  return forwardReferences_.back().placeholder;
}

void BodyDecoder::throwTypeMismatch(const Value& value, const Type& expectedType) {
  throwInvalidIr("a value of type " + formatType(*value.type) + " is used with type " + formatType(expectedType));
}

}  // namespace riptide::source::bitcode
