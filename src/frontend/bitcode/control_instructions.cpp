// The records of terminators, calls and exception handling.
#include "frontend/bitcode/body_decoder.h"

namespace riptide::source::bitcode {
namespace {

// The operand of a call or callbr that has its calling convention and flags.
constexpr uint64_t kTailBit = 1, kConventionShift = 1, kConventionMask = kMaxCallingConvention << kConventionShift,
                   kMustTailBit = 1 << 14, kExplicitTypeBit = 1 << 15, kNoTailBit = 1 << 16, kFastMathBit = 1 << 17;

CallingConvention decodeCallingConvention(uint64_t bits) {
  return CallingConvention((bits & kConventionMask) >> kConventionShift);
}

}  // namespace

/// Appends `count` basic blocks to `indices_`.
void BodyDecoder::readBlocks(uint64_t count) {
  for (uint64_t i = 0; i < count; ++i) indices_.push_back(readBlock());
}

void BodyDecoder::appendTerminator(Opcode opcode, llvm::ArrayRef<const Value*> operands,
                                   llvm::ArrayRef<uint32_t> successors) {
  const Type* type = pool_.types.getPrimitive(opcode == Opcode::CatchSwitch ? TypeKind::Token : TypeKind::Void);
  builder_.setIndices(*appendInstruction(opcode, type, nullptr, operands), successors);
  ++terminatorCount_;
}

void BodyDecoder::decodeRet() {
  if (record_.isAtEnd()) return appendTerminator(Opcode::Ret, {}, {});
  appendTerminator(Opcode::Ret, readTypedValue().value, {});
}

void BodyDecoder::decodeBr() {
  const uint32_t first = readBlock();
  if (record_.isAtEnd()) return appendTerminator(Opcode::Br, {}, first);
  const uint32_t second = readBlock();
  appendTerminator(Opcode::Br, readValue(pool_.types.getInteger(1)), {first, second});
}

void BodyDecoder::decodeSwitch() {
  constexpr uint64_t kRangesMarker = 0x4b5;
  if (record_.peekOperand() >> 16 == kRangesMarker) return decodeSwitchWithRanges();
  const Type* type = readType().type;
  operands_.assign({readValue(type)});
  indices_.assign({readBlock()});
  while (!record_.isAtEnd()) {
    operands_.push_back(getValue(checkUint32(record_.readOperand(), "the value id"), type));
    indices_.push_back(readBlock());
  }
  appendTerminator(Opcode::Switch, operands_, indices_);
}

/// LLVM 3.2 and 3.3 write each case as a list of ranges, but their IR has only single values.
void BodyDecoder::decodeSwitchWithRanges() {
  record_.readOperand();  // the marker and a checksum
  const Type* type = readType().type;
  operands_.assign({readValue(type)});
  indices_.assign({readBlock()});
  for (uint64_t caseCount = record_.readOperand(); caseCount != 0; --caseCount) {
    const uint64_t rangeCount = record_.readOperand();
    const bool isSingleValue = record_.readOperand() != 0;
    if (rangeCount != 1 || !isSingleValue || type->bitWidth > 64)
      throwInvalidIr("a switch of LLVM 3.3 or earlier has a case that is not one value of at most 64 bits");
    operands_.push_back(pool_.createNumber(type, record_.readSignedOperand()));
    indices_.push_back(readBlock());
  }
  appendTerminator(Opcode::Switch, operands_, indices_);
}

void BodyDecoder::decodeIndirectBr() {
  const Value* address = readValue(readType().type);
  indices_.clear();
  readBlocks(record_.getRemainingCount());
  appendTerminator(Opcode::IndirectBr, address, indices_);
}

void BodyDecoder::decodeCall() {
  constexpr uint64_t kKnownBits =
      kTailBit | kConventionMask | kMustTailBit | kExplicitTypeBit | kNoTailBit | kFastMathBit;
  const AttributeTable::List& attributes = tables_.attributes.getList(record_.readOperand());
  const uint64_t bits = checkFlags(record_.readOperand(), kKnownBits, "call flags");
  const uint64_t fastMathBits = (bits & kFastMathBit) != 0 ? record_.readOperand() : 0;
  Operation& call = *readCalleeAndArguments(Opcode::Call, attributes, (bits & kExplicitTypeBit) != 0);
  call.callingConvention = decodeCallingConvention(bits);
  decodeOperatorFlags(fastMathBits, call);
  if ((bits & kNoTailBit) != 0) return;
  if ((bits & kTailBit) != 0) call.flags |= flag::kTail;
  if ((bits & kMustTailBit) != 0) call.flags |= flag::kTail | flag::kMustTail;
}

void BodyDecoder::decodeInvoke() {
  constexpr uint64_t kInvokeExplicitTypeBit = 1 << 13;
  const AttributeTable::List& attributes = tables_.attributes.getList(record_.readOperand());
  const uint64_t bits =
      checkFlags(record_.readOperand(), kMaxCallingConvention | kInvokeExplicitTypeBit, "invoke flags");
  const std::array<uint32_t, 2> successors{readBlock(), readBlock()};
  Operation& call = *readCalleeAndArguments(Opcode::Invoke, attributes, (bits & kInvokeExplicitTypeBit) != 0);
  call.callingConvention = CallingConvention(bits & kMaxCallingConvention);
  builder_.setIndices(call, successors);
  ++terminatorCount_;
}

void BodyDecoder::decodeCallBr() {
  const AttributeTable::List& attributes = tables_.attributes.getList(record_.readOperand());
  const uint64_t bits = checkFlags(record_.readOperand(), kConventionMask | kExplicitTypeBit, "callbr flags");
  indices_.assign({readBlock()});
  readBlocks(record_.readOperand());
  Operation& call = *readCalleeAndArguments(Opcode::CallBr, attributes, (bits & kExplicitTypeBit) != 0);
  call.callingConvention = decodeCallingConvention(bits);
  builder_.setIndices(call, indices_);
  ++terminatorCount_;
}

Operation* BodyDecoder::readCalleeAndArguments(Opcode opcode, const AttributeTable::List& attributes,
                                               bool hasExplicitType) {
  const TypeEntry* type = hasExplicitType ? &readType() : nullptr;
  const ValueEntry callee = readTypedValue();
  if (type == nullptr) type = &TypeEntry::getPointee(callee.typeEntry);
  if (!type->type->isFunction()) throwInvalidIr("a call does not have a function type");

  operands_.clear();
  for (const Type* parameter : type->type->getParameterTypes())
    operands_.push_back(parameter->kind == TypeKind::Metadata
                            ? createMetadataValue(getAbsoluteId(record_.readOperand()))
                            : readValue(parameter));
  argumentTypes_.clear();
  while (type->type->isVarArg && !record_.isAtEnd()) {
    const ValueEntry argument = readTypedValue();
    operands_.push_back(argument.value);
    argumentTypes_.push_back(argument.typeEntry);
  }
  operands_.push_back(callee.value);

  Operation* call = appendInstruction(opcode, type->type->getReturnType(), type->subtypes[0], operands_);
  call->elementType = type->type;
  call->attributes = attributes.attributes;
  const auto* assembly = tables_.types.hasTypedPointers() ? llvm::dyn_cast<InlineAsm>(callee.value) : nullptr;
  if (attributes.hasImplicitTypes || assembly != nullptr) {
    argumentTypes_.insert(argumentTypes_.begin(), type->subtypes.begin() + 1, type->subtypes.end());
    call->attributes = addImplicitTypes(*call->attributes, argumentTypes_,
                                        assembly != nullptr ? assembly->constraints : "", pool_);
  }
  for (const PendingBundle& bundle : pendingBundles_) builder_.addBundle(*call, bundle.tag, bundle.operands);
  pendingBundles_.clear();
  return call;
}

void BodyDecoder::decodeBundle() {
  constexpr uint64_t kMetadataMarker = 0x80000000;  // precedes the id of a metadata operand
  const uint64_t tag = checkIndex(record_.readOperand(), tables_.bundleTags.size(), "the operand bundle tag");
  operands_.clear();
  while (!record_.isAtEnd())
    operands_.push_back(record_.peekOperand() == kMetadataMarker
                            ? createMetadataValue(getAbsoluteId(record_.readOperands(2)[1]))
                            : readTypedValue().value);
  pendingBundles_.push_back({tables_.bundleTags[tag], pool_.copyArray<const Value*>(operands_)});
}

void BodyDecoder::decodeLandingPad() {
  const TypeEntry& type = readType();
  record_.skipRemainingOperands();  // the clauses
  appendInstruction(Opcode::LandingPad, type.type, &type, {});
}

/// The operands are the arguments, then the parent pad.
void BodyDecoder::decodePad(Opcode opcode) {
  const Type* token = pool_.types.getPrimitive(TypeKind::Token);
  const Value* parent = readValue(token);
  operands_.clear();
  for (uint64_t count = record_.readOperand(); count != 0; --count) operands_.push_back(readTypedValue().value);
  operands_.push_back(parent);
  appendInstruction(opcode, token, nullptr, operands_);
}

void BodyDecoder::decodePadTerminator(Opcode opcode) {
  const Value* pad = readValue(pool_.types.getPrimitive(TypeKind::Token));
  indices_.clear();
  if (opcode == Opcode::CatchSwitch) readBlocks(record_.readOperand());  // the handlers
  if (opcode == Opcode::CatchRet || !record_.isAtEnd()) indices_.insert(indices_.begin(), readBlock());
  appendTerminator(opcode, pad, indices_);
}

}  // namespace riptide::source::bitcode
