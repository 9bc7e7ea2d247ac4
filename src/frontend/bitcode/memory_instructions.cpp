// The records of the instructions that allocate, address, access or order memory.
#include "frontend/bitcode/body_decoder.h"

namespace riptide::source::bitcode {
namespace {

using llvm::AtomicOrdering;

AtomicOrdering decodeOrdering(uint64_t code) {
  using enum AtomicOrdering;
  static constexpr AtomicOrdering kOrderings[] = {Unordered, Monotonic,      Acquire,
                                                  Release,   AcquireRelease, SequentiallyConsistent};
  if (code - 1 >= std::size(kOrderings)) throwUnknownCode("atomic ordering", code);
  return kOrderings[code - 1];
}

/// Returns the strongest ordering that a failed cmpxchg, which only loads, can have.
AtomicOrdering getFailureOrdering(AtomicOrdering successOrdering) {
  if (successOrdering == AtomicOrdering::AcquireRelease) return AtomicOrdering::Acquire;
  return successOrdering == AtomicOrdering::Release ? AtomicOrdering::Monotonic : successOrdering;
}

/// Sets `flag` if `operand` is 1.
void decodeFlag(uint64_t operand, uint16_t flag, Operation& access) {
  if (checkFlags(operand, 1, "memory access flags") != 0) access.flags |= flag;
}

/// Before LLVM 13, cmpxchg and atomicrmw state no alignment, and are aligned to their size.
llvm::Align decodeAtomicAlignment(uint64_t code, const Type& type) {
  return code != 0 ? *decodeAlignment(code) : checkAlignment(type.getStoreSize());
}

}  // namespace

void BodyDecoder::decodeAlloca() {
  // The alignment code has its low 5 bits at bit 0, and its high 3 bits at bit 8.
  constexpr uint64_t kInAllocaBit = 1 << 5, kExplicitTypeBit = 1 << 6, kSwiftErrorBit = 1 << 7, kKnownBits = 0x7ff;
  const TypeEntry& type = readType();
  const Type* countType = readType().type;
  const Value* count = getValue(checkUint32(record_.readOperand(), "the value id"), countType);
  const uint64_t bits = checkFlags(record_.readOperand(), kKnownBits, "alloca flags");
  const TypeEntry& allocated = (bits & kExplicitTypeBit) != 0 ? type : TypeEntry::getPointee(&type);
  const Type* pointerType =
      pool_.types.getPointer(record_.isAtEnd() ? tables_.allocaAddressSpace : record_.readOperand());

  Operation& allocation = *appendInstruction(Opcode::Alloca, pointerType,
                                             tables_.types.deriveEntry(pointerType, &allocated, pool_), count);
  allocation.elementType = allocated.type;
  allocation.alignment = decodeAlignment((bits & 31) | bits >> 8 << 5).value_or(allocated.type->preferredAlign);
  if ((bits & kInAllocaBit) != 0) allocation.flags |= flag::kInAlloca;
  if ((bits & kSwiftErrorBit) != 0) allocation.flags |= flag::kSwiftError;
}

void BodyDecoder::decodeGep() {
  uint64_t flags = getCode() == FunctionCode::InBoundsGepOld ? kInBoundsBit : 0;
  const TypeEntry* element = nullptr;
  if (getCode() == FunctionCode::Gep) {
    flags = record_.readOperand();
    element = &readType();
  }
  const ValueEntry base = readTypedValue();
  if (element == nullptr) element = &TypeEntry::getPointee(base.typeEntry);
  operands_.clear();
  operands_.push_back(base.value);
  while (!record_.isAtEnd()) operands_.push_back(readTypedValue().value);

  Operation& gep = *builder_.appendInstruction(Opcode::GetElementPtr, pool_.getGepType(operands_), operands_);
  gep.elementType = element->type;
  decodeOperatorFlags(flags, gep);
  values_.appendEntry({&gep, tables_.types.hasTypedPointers() ? deriveGepEntry(gep, *element) : nullptr});
}

const TypeEntry* BodyDecoder::deriveGepEntry(const Operation& gep, const TypeEntry& element) {
  const TypeEntry* pointee = &element;
  for (size_t i = 2; i < gep.operandCount; ++i)
    pointee = TypeEntry::findMember(pointee, uint64_t(findSplatInteger(*gep.getOperand(i)).value_or(-1)));
  const TypeEntry* pointer = tables_.types.deriveEntry(gep.type->getScalarType(), pointee, pool_);
  return gep.type->isVector() ? tables_.types.deriveEntry(gep.type, pointer, pool_) : pointer;
}

void BodyDecoder::readOrderingAndScope(Operation& access) {
  access.ordering = decodeOrdering(record_.readOperand());
  const uint64_t scope = checkIndex(record_.readOperand(), tables_.syncScopes.size(), "the synchronisation scope");
  builder_.setSyncScope(access, tables_.syncScopes[scope]);
}

/// Reads the fields that follow the operands of a load or a store of `type`.
void BodyDecoder::readAccessFields(Operation& access, const Type& type, bool isAtomic) {
  const llvm::MaybeAlign alignment = decodeAlignment(record_.readOperand());
  access.alignment = alignment.value_or(type.abiAlign);
  decodeFlag(record_.readOperand(), flag::kVolatile, access);
  if (!isAtomic) return;
  if (!alignment) throwInvalidIr("an atomic load or store has no alignment");
  readOrderingAndScope(access);
}

ValueEntry BodyDecoder::readStoredValue(const ValueEntry& pointer, bool hasImplicitType) {
  if (!hasImplicitType) return readTypedValue();
  const TypeEntry& pointee = TypeEntry::getPointee(pointer.typeEntry);
  return {readValue(pointee.type), &pointee};
}

void BodyDecoder::decodeLoad() {
  const bool isAtomic = getCode() == FunctionCode::AtomicLoad;
  const ValueEntry pointer = readTypedValue();
  const bool hasExplicitType = record_.getRemainingCount() > (isAtomic ? 4 : 2);
  const TypeEntry& type = hasExplicitType ? readType() : TypeEntry::getPointee(pointer.typeEntry);
  readAccessFields(*appendInstruction(Opcode::Load, type.type, &type, pointer.value), *type.type, isAtomic);
}

void BodyDecoder::decodeStore() {
  using enum FunctionCode;
  const ValueEntry pointer = readTypedValue();
  const Value* value = readStoredValue(pointer, isOneOf<StoreOld, AtomicStoreOld>(getCode())).value;
  readAccessFields(*appendVoidInstruction(Opcode::Store, {value, pointer.value}), *value->type,
                   isOneOf<AtomicStore, AtomicStoreOld>(getCode()));
}

void BodyDecoder::decodeCmpXchg() {
  const bool isOld = getCode() == FunctionCode::CmpXchgOld;
  const ValueEntry pointer = readTypedValue();
  const auto [expected, valueEntry] = readStoredValue(pointer, isOld);
  const Value* replacement = readValue(expected->type);
  const Type* resultType = pool_.getCmpXchgType(expected->type);
  Operation& access =
      *builder_.appendInstruction(Opcode::CmpXchg, resultType, {pointer.value, expected, replacement});
  decodeFlag(record_.readOperand(), flag::kVolatile, access);
  readOrderingAndScope(access);
  access.failureOrdering =
      isOld && record_.isAtEnd() ? getFailureOrdering(access.ordering) : decodeOrdering(record_.readOperand());
  // Before LLVM 3.5 there is no `weak`, and the result is the loaded value alone.
  const bool returnsValueOnly = isOld && record_.isAtEnd();
  if (!returnsValueOnly) decodeFlag(record_.readOperand(), flag::kWeak, access);
  access.alignment = decodeAtomicAlignment(record_.readOptionalOperand(), *expected->type);

  if (!returnsValueOnly)
    return values_.appendEntry({&access, tables_.types.deriveEntry(resultType, valueEntry, pool_)});
  implicitInstructions_.push_back(body_.instructions.size() - implicitInstructions_.size());
  builder_.setIndices(*appendInstruction(Opcode::ExtractValue, expected->type, valueEntry, &access), {0});
}

void BodyDecoder::decodeAtomicRmw() {
  constexpr uint64_t kElementwiseBit = 32;
  const ValueEntry pointer = readTypedValue();
  const auto [value, typeEntry] = readStoredValue(pointer, getCode() == FunctionCode::AtomicRmwOld);
  Operation& access = *appendInstruction(Opcode::AtomicRmw, value->type, typeEntry, {pointer.value, value});
  const uint64_t bits = record_.readOperand();
  const uint64_t code = bits & ~kElementwiseBit;
  if (code >= uint64_t(RmwOperation::Count)) throwUnknownCode("atomicrmw operation", code);
  access.rmwOperation = RmwOperation(code);
  if ((bits & kElementwiseBit) != 0) access.flags |= flag::kElementwise;
  decodeFlag(record_.readOperand(), flag::kVolatile, access);
  readOrderingAndScope(access);
  access.alignment = decodeAtomicAlignment(record_.readOptionalOperand(), *value->type);
}

void BodyDecoder::decodeFence() { readOrderingAndScope(*appendVoidInstruction(Opcode::Fence, {})); }

}  // namespace riptide::source::bitcode
