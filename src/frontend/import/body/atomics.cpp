// Imports atomicrmw, cmpxchg and the atomic intrinsics that take a pointer.
#include "frontend/import/attributes.h"
#include "frontend/import/body/body_importer.h"
#include "ir/memory_legality.h"

namespace riptide::import {
namespace {

using ir::AddressSpace;
using ir::AtomicOp;
using ir::MemoryOperand;
using Rmw = source::RmwOperation;

AtomicOp convertAtomicOp(Rmw op, const TypeLayout& layout) {
  if (op == Rmw::FAdd && layout.elementCount == 2 && layout.elementBits == 16)
    return layout.kind == TypeLayout::Kind::Bfloat ? AtomicOp::PackedBf16Add : AtomicOp::PackedF16Add;
  switch (op) {
    case Rmw::Xchg: return AtomicOp::Exchange;
    case Rmw::Add: return AtomicOp::Add;
    case Rmw::Sub: return AtomicOp::Sub;
    case Rmw::And: return AtomicOp::And;
    case Rmw::Or: return AtomicOp::Or;
    case Rmw::Xor: return AtomicOp::Xor;
    case Rmw::Min: return AtomicOp::SMin;
    case Rmw::Max: return AtomicOp::SMax;
    case Rmw::UMin: return AtomicOp::UMin;
    case Rmw::UMax: return AtomicOp::UMax;
    case Rmw::UIncWrap: return AtomicOp::Increment;
    case Rmw::UDecWrap: return AtomicOp::Decrement;
    case Rmw::FAdd: return AtomicOp::FAdd;
    case Rmw::FMin: return AtomicOp::FMin;
    case Rmw::FMax: return AtomicOp::FMax;
    case Rmw::USubCond: return AtomicOp::SubOrKeep;
    case Rmw::USubSat: return AtomicOp::SubOrZero;
    case Rmw::Nand: return AtomicOp::Nand;
    case Rmw::FSub: return AtomicOp::FSub;
    case Rmw::FMinimum: return AtomicOp::FMinimum;
    case Rmw::FMaximum: return AtomicOp::FMaximum;
    case Rmw::FMinimumNum: return AtomicOp::FMinimumNum;
    case Rmw::FMaximumNum: return AtomicOp::FMaximumNum;
    default: throwInternalError("an atomicrmw has an undefined operation");
  }
}

/// Returns the layout of the part of the operand of `inst` that one atomic operation updates.
TypeLayout getAtomicUnit(const source::Operation& inst, TypeLayout layout) {
  if (!inst.hasFlag(source::flag::kElementwise)) return layout;
  const bool hasPackedForm = inst.rmwOperation == Rmw::FAdd && layout.elementBits == 16 &&
                             layout.elementCount % 2 == 0 && inst.alignment >= llvm::Align(4);
  layout.elementCount = hasPackedForm ? 2 : 1;
  return layout;
}

ir::FloatFormat getFloatFormat(const TypeLayout& layout) {
  using enum ir::FloatFormat;
  if (layout.kind == TypeLayout::Kind::Bfloat) return Bf16;
  return layout.elementBits == 16 ? F16 : layout.elementBits == 32 ? F32 : F64;
}

/// `node` is a !noalias.addrspace attachment, or null.
bool excludesPrivateAddressSpace(source::MetadataRef node, source::MetadataReader& metadata) {
  const llvm::ArrayRef<source::MetadataRef> bounds = metadata.getOperands(node);
  for (size_t i = 0; i + 1 < bounds.size(); i += 2) {
    const source::Number* lower = metadata.findInteger(bounds[i]);
    const source::Number* upper = metadata.findInteger(bounds[i + 1]);
    if (lower != nullptr && upper != nullptr && lower->getBits().ule(llvm::AMDGPUAS::PRIVATE_ADDRESS) &&
        upper->getBits().ugt(llvm::AMDGPUAS::PRIVATE_ADDRESS))
      return true;
  }
  return false;
}

}  // namespace

Pointer BodyImporter::getAtomicPointer(const source::Value* value) {
  const bool isInGds = value->type->getScalarType()->addressSpace == llvm::AMDGPUAS::REGION_ADDRESS;
  return isInGds ? Pointer{getScalar(value), {.space = AddressSpace::Gds}} : getPointer(value);
}

Value BodyImporter::emitAtomicRmw(const source::Operation& inst, Value address, MemoryOperand access,
                                  unsigned bitCount, llvm::ArrayRef<Values> data) {
  if (bitCount > 64) throw Unsupported("an atomic operation that is wider than 64 bits");
  access.byteCount = uint16_t(bitCount / 8);
  setAliasScopes(access, inst);
  Values operands = builder_.getAddressOperands(address);
  for (const Values& dwords : data) operands.push_back(builder_.createConcat(dwords));
  const bool lacksAperture = !target_.hasFeature(Feature::ApertureRegs) &&
                             (function_.attributes.shader || function_.attributes.isGfxFunction);
  if (access.space == AddressSpace::Flat && target_.hasFeature(Feature::FlatAddressSpace) && !lacksAperture &&
      ir::mayNeedScratchCheck(target_, access) &&
      !excludesPrivateAddressSpace(body_.findAttachment(inst, "noalias.addrspace"), metadata_))
    operands.push_back(getApertureBase(AddressSpace::Private));
  return builder_.createMemoryInst(Op::AtomicRmw, inst.useCount == 0 ? Type::Void : lower::getLimbType(bitCount),
                                   operands, access);
}

void BodyImporter::importAtomicRmw(const source::Operation& inst, Values& out) {
  const TypeLayout wholeLayout = getTypeLayout(inst.type);
  const TypeLayout layout = getAtomicUnit(inst, wholeLayout);
  const Pointer pointer = getAtomicPointer(inst.getOperand(0));
  MemoryOperand access = makeMemoryOperand(pointer, inst.alignment.value());
  setAtomicOrdering(access, inst.ordering, inst.syncScope);
  access.atomicOp = convertAtomicOp(inst.rmwOperation, layout);
  if (ir::isFloatAtomic(access.atomicOp))
    access.floatFormat = getFloatFormat(layout);
  else if (layout.elementCount > 1 && access.atomicOp != AtomicOp::Exchange)
    throw Unsupported("an atomic operation on a vector of integers");
  if (inst.attachmentCount != 0) {
    access.excludesFineGrainedMemory = bool(body_.findAttachment(inst, "amdgpu.no.fine.grained.memory"));
    access.excludesRemoteMemory = bool(body_.findAttachment(inst, "amdgpu.no.remote.memory"));
    access.ignoresDenormalMode = bool(body_.findAttachment(inst, "atomic.ignore.denormal.mode"));
  }
  const unsigned baseAlign = access.align;
  const ValueParts parts = getParts(inst.getOperand(1));
  for (unsigned first = 0; first < wholeLayout.elementCount; first += layout.elementCount) {
    const unsigned offset = first * layout.elementBits / 8;
    const Value address =
        offset == 0 ? pointer.address
                    : builder_.createPointerAdd(
                          pointer.address,
                          builder_.getConstantLike(builder_.getOffsetField(pointer.address), offset), access.space);
    access.align = ir::getAlignmentAtOffset(baseAlign, offset);
    const Values dwords = packDwords(parts.drop_front(first * layout.getPartsPerElement()), layout);
    const Value old = emitAtomicRmw(inst, address, access, layout.getTotalBits(), dwords);
    if (inst.useCount == 0) continue;
    Values oldDwords;
    builder_.appendDwords(old, oldDwords);
    unpackDwords(oldDwords, layout, out);
  }
}

void BodyImporter::importCompareExchange(const source::Operation& inst, Values& out) {
  const Pointer pointer = getAtomicPointer(inst.getOperand(0));
  MemoryOperand access = makeMemoryOperand(pointer, inst.alignment.value());
  setAtomicOrdering(access, llvm::getMergedAtomicOrdering(inst.ordering, inst.failureOrdering), inst.syncScope);
  access.atomicOp = AtomicOp::CompareExchange;
  const auto packOperand = [&](unsigned index) {
    return packDwords(getParts(inst.getOperand(index)), getTypeLayout(inst.getOperand(index)->type));
  };
  const WideInteger expected = getInteger(inst.getOperand(1));
  const Value old =
      emitAtomicRmw(inst, pointer.address, access, expected.bitWidth, {packOperand(2), packOperand(1)});
  if (inst.useCount == 0) return;
  out.push_back(old);
  out.push_back(integerOps_.createICmp(ir::kEq, {{old}, expected.bitWidth}, expected));
}

void BodyImporter::importHardwareAtomic(const source::Operation& call, AtomicOp op, Values& out) {
  const Pointer pointer = getPointer(call.getOperand(0));
  if (pointer.pointee.space == AddressSpace::Private)
    throw Unsupported("the intrinsic " + getCalleeName(call) + " on private memory");
  const unsigned bytes = getTypeLayout(call.type).getTotalBits() / 8;
  MemoryOperand access = makeMemoryOperand(pointer, llvm::MinAlign(bytes, ir::kMaxAlignBytes));
  access.byteCount = uint16_t(bytes);
  access.atomicOp = op;
  access.ordering = ir::AtomicOrdering::Relaxed;
  access.scope = ir::SyncScope::Agent;
  if ((bytes != 4 && bytes != 8) || !ir::hasNativeAtomic(target_, access, true)) rejectIntrinsic(call);
  Values operands = builder_.getAddressOperands(pointer.address);
  operands.push_back(getPackedTuple(call.getOperand(1)));
  unpackTuple(builder_.createMemoryInst(Op::Atomic, getTupleType(call.type), operands, access), call.type, out);
}

}  // namespace riptide::import
