// Imports allocas, dynamic stack allocation and variadic arguments.
//
// As in llc, variadic arguments are stored in the caller's frame at 4-byte alignment, and their flat address is
// passed as a final argument. A va_list holds such an address.
#include "frontend/import/body/body_importer.h"
#include "ir/call_abi.h"

namespace riptide::import {
namespace {

using ir::AddressSpace;

constexpr uint64_t kSlotAlign = 4;

bool isStaticAlloca(const source::Operation& alloca) {
  return alloca.block == 0 && alloca.getOperand(0)->opcode == Opcode::Number &&
         !alloca.hasFlag(source::flag::kInAlloca);
}

uint64_t getStaticAllocaBytes(const source::Operation& alloca) {
  const uint64_t count = llvm::cast<source::Number>(alloca.getOperand(0))->getBits().getLimitedValue();
  return llvm::SaturatingMultiply(count, alloca.elementType->allocSize);
}

}  // namespace

Pointer BodyImporter::createStackObject(uint64_t bytes, uint64_t align) {
  function_.frame.push_back(
      {uint32_t(std::min<uint64_t>(bytes, INT32_MAX)), uint32_t(std::clamp<uint64_t>(align, 4, 1U << 30))});
  return {builder_.createInst(Op::FrameAddress, Type::B32, {}, function_.frame.size() - 1),
          {.space = AddressSpace::Private}};
}

Value BodyImporter::getStackTop() {
  function_.attributes.accessesStackTop = true;
  return builder_.appendInst(Op::GetStackTop, Type::B32, {});
}

void BodyImporter::setStackTop(Value address) {
  if (target_.isVliw()) throw Unsupported("a dynamic alloca");
  function_.attributes.accessesStackTop = true;
  function_.attributes.hasDynamicStack = true;
  builder_.appendInst(Op::SetStackTop, Type::Void, {&address, 1});
}

Value BodyImporter::emitDynamicAlloca(const source::Operation& alloca) {
  const auto emitAlignUp = [&](Value x, uint64_t align) {
    return builder_.createAnd(builder_.createAdd(x, align - 1), -align);
  };
  const Value count = integerOps_.extendOrTruncate(getInteger(alloca.getOperand(0)), 32, false).getLowLimb();
  const Value bytes = builder_.createMul(count, builder_.getInt32(alloca.elementType->allocSize));
  const Value start = emitAlignUp(getStackTop(), std::max<uint64_t>(alloca.alignment.value(), abi::kStackAlign));
  setStackTop(builder_.createAdd(start, emitAlignUp(bytes, abi::kStackAlign)));
  return start;
}

void BodyImporter::importAlloca(const source::Operation& alloca, Values& out) {
  if (alloca.elementType->isScalable) throw Unsupported("a scalable vector");
  // A flat alloca is a private alloca followed by a cast.
  const bool isFlat = alloca.type->addressSpace == llvm::AMDGPUAS::FLAT_ADDRESS;
  const Value address = isStaticAlloca(alloca)
                            ? createStackObject(getStaticAllocaBytes(alloca), alloca.alignment.value()).address
                            : emitDynamicAlloca(alloca);
  out.push_back(isFlat ? emitAddressSpaceCast(address, AddressSpace::Private, AddressSpace::Flat) : address);
}

Value BodyImporter::passVariadicArguments(const source::Operation& call) {
  if (call.hasFlag(source::flag::kMustTail)) return variadicArguments_;  // forward the caller's variadic arguments
  const Pointer slots = createStackObject(0, kSlotAlign);
  const size_t frameIndex = function_.frame.size() - 1;
  uint64_t usedBytes = 0;
  for (unsigned i = call.elementType->getParameterTypes().size(); i < call.getArgumentCount(); ++i) {
    const source::Value* argument = call.getOperand(i);
    const source::Type* byValType = getParameterAttributeType(call, i, AttributeKind::ByVal);
    if (byValType == nullptr) byValType = getParameterAttributeType(call, i, AttributeKind::ByRef);
    const uint64_t bytes = (byValType != nullptr ? byValType : argument->type)->allocSize;
    const Pointer slot{
        builder_.createPointerAdd(slots.address, builder_.getInt32(usedBytes), AddressSpace::Private),
        slots.pointee};
    if (byValType != nullptr)
      emitMemoryCopy(slot, kSlotAlign, getPointer(argument), 1, bytes);
    else
      storeValue(slot.address, makeMemoryOperand(slot, kSlotAlign), argument->type, getParts(argument));
    usedBytes += llvm::alignTo(bytes, kSlotAlign);
  }
  function_.frame[frameIndex].byteCount = uint32_t(std::min<uint64_t>(usedBytes, INT32_MAX));
  return builder_.createConcat(slots.address, getApertureBase(AddressSpace::Private));
}

void BodyImporter::importVaArg(const source::Operation& inst, Values& out) {
  const Pointer vaList = getPointer(inst.getOperand(0));
  const ir::MemoryOperand access = makeMemoryOperand(vaList, kSlotAlign);
  const Value next = builder_.createConcat(loadBytes(builder_.getAddressOperands(vaList.address), access, 8));
  loadValue(next, makeMemoryOperand({next}, kSlotAlign), inst.type, out);
  Values advancedAddress;
  builder_.appendDwords(builder_.createAdd(next, llvm::alignTo(inst.type->allocSize, kSlotAlign)), advancedAddress);
  storeBytes(builder_.getAddressOperands(vaList.address), access, advancedAddress, 8);
}

bool BodyImporter::tryImportStackIntrinsic(const source::Operation& call, Values& out) {
  const auto appendAddress = [&](Value address) {
    out.push_back(getTypeLayout(call.type).elementBits == 32
                      ? address
                      : builder_.createConcat(address, getApertureBase(AddressSpace::Private)));
    return true;
  };
  const auto appendNull = [&] {
    llvm::append_range(out, getZeroParts(call.type));
    return true;
  };
  const auto isCurrentFrame = [&] { return getImmediate(call, 0) == 0; };
  const bool isCallable = !function_.attributes.isEntryPoint();
  switch (getIntrinsic(call)) {
    case id::stacksave: return appendAddress(getStackTop());
    case id::stackrestore: setStackTop(builder_.extractLow(getScalar(call.getOperand(0)))); return true;
    case id::frameaddress:
      return isCallable && isCurrentFrame()
                 ? appendAddress(builder_.getPreloadedValue(ir::PreloadedValue::IncomingArguments))
                 : appendNull();
    case id::returnaddress:
      if (!isCallable || !isCurrentFrame()) return appendNull();
      out.push_back(builder_.appendInst(Op::ReadRegister, Type::B64, {}, abi::kReturnAddress.getNumber()));
      return true;
    case id::vaend: return true;
    case id::vastart: {
      if (!variadicArguments_) return false;
      const Pointer vaList = getPointer(call.getOperand(0));
      storeBytes(builder_.getAddressOperands(vaList.address), makeMemoryOperand(vaList, kSlotAlign),
                 {builder_.extractLow(variadicArguments_), builder_.extractHigh(variadicArguments_)}, 8);
      return true;
    }
    case id::vacopy: {
      const Pointer destination = getPointer(call.getOperand(0));
      emitMemoryCopy(destination, kSlotAlign, getPointer(call.getOperand(1)), kSlotAlign, 8);
      return true;
    }
    default: return false;
  }
}

}  // namespace riptide::import
