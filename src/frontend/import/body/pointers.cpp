// Imports address arithmetic and address-space casts, and states what variables and kernel arguments point to.

#include "frontend/import/attributes.h"
#include "frontend/import/body/body_importer.h"

namespace riptide::import {
namespace {

namespace as = llvm::AMDGPUAS;
using ir::AddressSpace;

/// The byte offsets of the high dwords of the aperture bases in the HSA queue (amd_queue_t).
constexpr int32_t kQueueSharedBaseOffset = 64;
constexpr int32_t kQueuePrivateBaseOffset = 68;

bool isConstantAddressSpace(unsigned addressSpace) {
  return addressSpace == as::CONSTANT_ADDRESS || addressSpace == as::CONSTANT_ADDRESS_32BIT;
}

/// Returns the address space of the memory that a variable or a kernel's argument in `space` addresses. If it is
/// flat, it can address only global memory.
AddressSpace getObjectSpace(AddressSpace space) { return ir::isSegment(space) ? space : AddressSpace::Global; }

}  // namespace

AddressSpace BodyImporter::convertAddressSpace(unsigned addressSpace) const {
  if (target_.isVliw() && getVliwPointee(addressSpace)) return AddressSpace::Global;
  switch (addressSpace) {
    case as::FLAT_ADDRESS: return AddressSpace::Flat;
    case as::LOCAL_ADDRESS: return AddressSpace::Local;
    case as::PRIVATE_ADDRESS: return AddressSpace::Private;
    case as::BUFFER_FAT_POINTER: return AddressSpace::Buffer;
    case as::GLOBAL_ADDRESS:
    case as::CONSTANT_ADDRESS: return AddressSpace::Global;
    case as::CONSTANT_ADDRESS_32BIT: return AddressSpace::Global32;
    default:
      if (addressSpace > as::MAX_AMDGPU_ADDRESS) return AddressSpace::Global;
      throw Unsupported("an access to memory, or a cast, in address space " + std::to_string(addressSpace));
  }
}

Pointer BodyImporter::getPointer(const source::Value* value) {
  const unsigned addressSpace = value->type->getScalarType()->addressSpace;
  if (const auto pointee = target_.isVliw() ? getVliwPointee(addressSpace) : std::nullopt)
    return {getScalar(value), *pointee};
  const AddressSpace space = convertAddressSpace(addressSpace);
  if (space == AddressSpace::Buffer) return {getPackedTuple(value), {.space = space}};
  if (ir::isSegment(space) && value->isLocal &&
      builder_.getType(getScalar(value)) == Type::B64)  // a byref argument
    return {getScalar(value), {.space = AddressSpace::Global, .isInvariant = true}};
  if (space == AddressSpace::Global32)
    return {emitAddressSpaceCast(getScalar(value), space, AddressSpace::Global),
            {.space = AddressSpace::Global, .isInvariant = true}};
  return {getScalar(value), {.space = space, .isInvariant = isConstantAddressSpace(addressSpace)}};
}

Value BodyImporter::markVariableAddress(const source::Global& variable, Value address) {
  const unsigned addressSpace = variable.getAddressSpace();
  const bool isInLds = addressSpace == as::LOCAL_ADDRESS;
  ir::Pointee pointee{ir::kSharedObject, isInLds ? AddressSpace::Local : AddressSpace::Global,
                      variable.isReadOnly || isConstantAddressSpace(addressSpace)};
  // Variables with loader-assigned or absolute addresses may alias.
  if (isInLds && (lds_.isRelocated(variable) || symbols_.findAbsoluteRange(variable) != nullptr))
    pointee.underlyingObject = ir::kUnknownObject;
  else if (const std::optional<uint32_t> ldsAddress = isInLds ? lds_.getAddress(variable) : std::nullopt)
    pointee.underlyingObject = ~*ldsAddress;
  return builder_.createObjectPointer(address, pointee);
}

Value BodyImporter::markArgumentAddress(const source::Value& argument, Value address) {
  const unsigned addressSpace = argument.type->getScalarType()->addressSpace;
  if (addressSpace == as::REGION_ADDRESS || getTypeLayout(argument.type).elementBits > 64 ||
      (target_.isVliw() && getVliwPointee(addressSpace)))
    return address;
  const AddressSpace space = getObjectSpace(convertAddressSpace(addressSpace));
  const bool isNoAlias = getAttributes(argument).contains(AttributeKind::NoAlias);
  const bool isReadOnly =
      isNoAlias && isReadOnlyParameter(getAttributes(argument)) && space == AddressSpace::Global;
  return builder_.createObjectPointer(
      address, {isNoAlias ? ir::kFirstArgumentObject + argument.id : ir::kSharedObject, space,
                isReadOnly || isConstantAddressSpace(addressSpace)});
}

/// Adds the variable terms in order, and then the sum of the constant ones.
Value BodyImporter::emitGepOffsets(const source::Operation& gep, Value base, AddressSpace space,
                                   unsigned elementIndex) {
  const unsigned width = ir::getBitWidth(builder_.getIntegerType(base));
  const ir::InstFlags wrapFlags = gep.hasFlag(source::flag::kNoUnsignedWrap) ? ir::flag::kNoUnsignedWrap : 0;
  const ir::InstFlags scaleFlags = wrapFlags | (gep.hasFlag(source::flag::kInBounds) ? ir::flag::kNoSignedWrap : 0);
  ir::InstFlags addFlags = wrapFlags | (gep.hasFlag(source::flag::kInBounds) ? ir::flag::kInBounds : 0);
  uint64_t constantOffset = 0;
  const source::Type* indexedType = nullptr;  // the first index steps over whole objects
  for (const source::Value* index : gep.getOperands().drop_front()) {
    if (indexedType != nullptr && indexedType->isStruct()) {
      const int64_t member = *findSplatInteger(*index);
      constantOffset += indexedType->getMemberOffset(member);
      indexedType = indexedType->getMemberType(member);
      continue;
    }
    const bool isInVector = indexedType != nullptr && indexedType->isVector();
    indexedType = indexedType != nullptr ? indexedType->getMemberType() : gep.elementType;
    const uint64_t stride = isInVector ? indexedType->getStoreSize() : indexedType->allocSize;
    if (const auto* constantIndex = llvm::dyn_cast<source::Number>(index)) {
      constantOffset += uint64_t(constantIndex->low) * stride;
      continue;
    }
    const TypeLayout layout = getTypeLayout(index->type);
    const Value count =
        integerOps_
            .extendOrTruncate(
                getIntegerElement(getParts(index), layout, layout.elementCount > 1 ? elementIndex : 0), width, true)
            .getLowLimb();
    const bool isShift = std::has_single_bit(stride);
    const Value bytes =
        isShift ? builder_.createBinaryOp(Op::Shl, count, builder_.getInt32(std::countr_zero(stride)), scaleFlags)
                : builder_.createBinaryOp(Op::Mul, count, builder_.getConstantLike(count, stride), scaleFlags);
    // Without the constant that precedes it, a negative term may leave the object.
    if (constantOffset != 0 && !gep.hasFlag(source::flag::kNoUnsignedWrap)) addFlags = 0;
    base = builder_.createPointerAdd(base, bytes, space, addFlags);
  }
  return builder_.createPointerAdd(base, builder_.getConstantLike(base, constantOffset), space, addFlags);
}

void BodyImporter::importGep(const source::Operation& gep, Values& out) {
  if (gep.elementType->isScalable) throwUnsupported("a scalable vector");
  const TypeLayout layout = getTypeLayout(gep.type);
  const ValueParts bases = getParts(gep.getOperand(0));
  // In a fat pointer, only the low dword is an offset.
  if (const unsigned width = layout.getPartsPerElement(); width > 1) {
    if (layout.elementBits < kFatPointerBits) throw Unsupported("arithmetic on a buffer resource");
    for (unsigned elementIndex = 0; elementIndex < layout.elementCount; ++elementIndex) {
      const ValueParts base = bases.slice(bases.size() > width ? elementIndex * width : 0, width);
      const Value offset = emitGepOffsets(gep, builder_.extractLow(base[0]), AddressSpace::Buffer, elementIndex);
      out.push_back(builder_.createConcat(offset, builder_.extractHigh(base[0])));
      llvm::append_range(out, base.drop_front());
    }
    return;
  }
  const unsigned addressSpace = gep.type->getScalarType()->addressSpace;
  const AddressSpace space =
      addressSpace == as::REGION_ADDRESS ? AddressSpace::Gds : convertAddressSpace(addressSpace);
  for (unsigned elementIndex = 0; elementIndex < layout.elementCount; ++elementIndex)
    out.push_back(emitGepOffsets(gep, bases[bases.size() > 1 ? elementIndex : 0], space, elementIndex));
}

/// Returns the high dword of the flat addresses that map to `space`, which is LDS or scratch.
Value BodyImporter::getApertureBase(AddressSpace space) {
  if (target_.isVliw()) throw Unsupported("a flat pointer to LDS or the stack");
  if (target_.hasFeature(Feature::ApertureRegs))
    return builder_.createInst(Op::Aperture, Type::B32, {}, uint64_t(space));
  const bool useImplicitArguments = shouldLoadFromImplicitArguments("an aperture base address");
  const int32_t sharedOffset = useImplicitArguments ? implicit_argument::kSharedBaseOffset : kQueueSharedBaseOffset;
  const int32_t privateOffset =
      useImplicitArguments ? implicit_argument::kPrivateBaseOffset : kQueuePrivateBaseOffset;
  const int32_t offset = space == AddressSpace::Local ? sharedOffset : privateOffset;
  return builder_.createLoad(
      getPreloadedValue(useImplicitArguments ? ir::PreloadedValue::ImplicitArgPtr : ir::PreloadedValue::QueuePtr),
      {.offset = offset, .byteCount = 4, .align = 4, .space = AddressSpace::Global, .isInvariant = true});
}

/// Returns true to load the apertures or the queue pointer from the implicit arguments, and false to use the queue.
/// Before gfx9 both sources exist. A kernel can always request the queue pointer; another function receives only
/// the inputs that its attributes do not exclude. `description` names the value in the error.
bool BodyImporter::shouldLoadFromImplicitArguments(const char* description) const {
  constexpr uint64_t kQueuePointerEndOffset = implicit_argument::kQueuePointerOffset + 8;
  if (target_.os != Os::Hsa) return target_.codeObjectVersion >= 5;
  if (target_.codeObjectVersion >= 5 && !source_.hasAttribute("amdgpu-no-implicitarg-ptr") &&
      parseIntegerAttribute(source_, "amdgpu-implicitarg-num-bytes", kQueuePointerEndOffset) >=
          kQueuePointerEndOffset)
    return true;
  if (!function_.attributes.isKernel && source_.hasAttribute("amdgpu-no-queue-ptr"))
    throw Unsupported(std::string("code that needs ") + description +
                      " in a function whose attributes exclude the queue pointer and the hidden arguments");
  return false;
}

Value BodyImporter::emitAddressSpaceCast(Value address, AddressSpace from, AddressSpace to) {
  if (from == to) return address;
  const bool hasFlat = from == AddressSpace::Flat || to == AddressSpace::Flat;
  if (!hasFlat && (ir::isSegment(from) || ir::isSegment(to))) {  // the address spaces are disjoint
    return builder_.createUndef(to == AddressSpace::Global ? Type::B64 : Type::B32);
  }
  if (hasFlat && (from == AddressSpace::Global32 || to == AddressSpace::Global32)) {
    address = builder_.createAddressSpaceCast(address, {from, AddressSpace::Global});
    from = AddressSpace::Global;
  }
  return builder_.createAddressSpaceCast(address, {from, to},
                                         ir::isSegment(from) ? getApertureBase(from) : Value{});
}

void BodyImporter::importAddressSpaceCast(const source::Operation& cast, Values& out) {
  if (target_.isVliw()) return importVliwCast(cast, out);
  const source::Value* operand = cast.getOperand(0);
  if (operand->type->getScalarType()->addressSpace == as::BUFFER_RESOURCE &&
      cast.type->getScalarType()->addressSpace == as::BUFFER_FAT_POINTER) {
    Values dwords = packDwords(getParts(operand), getTypeLayout(operand->type));
    for (size_t end = dwords.size(); end != 0; end -= 4)
      dwords.insert(dwords.begin() + end - 4, builder_.getInt32(0));
    return unpackDwords(dwords, getTypeLayout(cast.type), out);
  }
  const AddressSpace from = convertAddressSpace(operand->type->getScalarType()->addressSpace);
  const AddressSpace to = convertAddressSpace(cast.type->getScalarType()->addressSpace);
  if (from == AddressSpace::Buffer || to == AddressSpace::Buffer) {
    if (operand->opcode != Opcode::Null && !operand->isUndefOrPoison())
      throw Unsupported("an addrspacecast between a buffer fat pointer and another pointer type");
    return llvm::append_range(out, getZeroParts(cast.type));
  }
  // After the cast, the type no longer says that the memory is constant.
  const bool isInvariant = isConstantAddressSpace(operand->type->getScalarType()->addressSpace);
  for (Value address : getParts(operand)) {
    if (isInvariant && !ir::isConstOrUndef(function_[address].op))
      address = builder_.createObjectPointer(address, {.space = AddressSpace::Global, .isInvariant = true});
    out.push_back(emitAddressSpaceCast(address, from, to));
  }
}

}  // namespace riptide::import
