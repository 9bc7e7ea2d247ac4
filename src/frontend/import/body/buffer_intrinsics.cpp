// Imports buffer descriptor construction, and buffer loads, stores and atomics.
//
// The variant is parsed from the name: llvm.amdgcn.{raw|struct}[.ptr].[t]buffer.{load|store|atomic.OP}. The
// arguments are the data, the descriptor, the index (struct only), the vector and scalar offsets, the format
// (tbuffer only) and the cache policy.

#include "frontend/import/body/body_importer.h"
#include "ir/memory_legality.h"

namespace riptide::import {
namespace {

using enum ir::AtomicOp;

constexpr std::pair<llvm::StringLiteral, ir::AtomicOp> kAtomics[] = {{"swap", Exchange},
                                                                     {"cmpswap", CompareExchange},
                                                                     {"add", Add},
                                                                     {"sub", Sub},
                                                                     {"and", And},
                                                                     {"or", Or},
                                                                     {"xor", Xor},
                                                                     {"smin", SMin},
                                                                     {"smax", SMax},
                                                                     {"umin", UMin},
                                                                     {"umax", UMax},
                                                                     {"inc", Increment},
                                                                     {"dec", Decrement},
                                                                     {"fadd", FAdd},
                                                                     {"fmin", FMin},
                                                                     {"fmax", FMax},
                                                                     {"cond.sub.u32", SubOrKeep},
                                                                     {"sub.clamp.u32", SubOrZero}};

/// Returns the opcode of a formatted buffer access. Each group of 16 opcodes is ordered by `isHalf`, `isStore` and
/// `componentCount`.
isa::Op getFormatOp(bool isTyped, bool isHalf, bool isStore, unsigned componentCount) {
  static_assert(unsigned(isa::Op::buffer_store_d16_format_xyzw) == unsigned(isa::Op::buffer_load_format_x) + 15 &&
                unsigned(isa::Op::tbuffer_store_d16_format_xyzw) == unsigned(isa::Op::tbuffer_load_format_x) + 15);
  const isa::Op first = isTyped ? isa::Op::tbuffer_load_format_x : isa::Op::buffer_load_format_x;
  return isa::Op(unsigned(first) + (isHalf ? 8 : 0) + (isStore ? 4 : 0) + componentCount - 1);
}

}  // namespace

/// Imports llvm.amdgcn.s.buffer.load. It is selected as a scalar load unless its offset is assigned to a VGPR.
void BodyImporter::importScalarBufferLoad(const source::Operation& call, Values& out) {
  const TypeLayout layout = getTypeLayout(call.type);
  const unsigned bytes = divideCeil(layout.getTotalBits(), 8);
  ir::MemoryOperand access = makeDescriptorMemoryOperand(call);
  access.isInvariant = true;
  access.isVolatile = false;
  access.allowsScalarLoad = access.allowsOverread = bytes >= 4 && access.cachePolicy == 0;
  const std::array operands{getPackedTuple(call.getOperand(0)), getScalar(call.getOperand(1)), builder_.getInt32(0),
                            builder_.getInt32(0)};
  unpackDwords(loadBytes(operands, access, bytes < 4 ? bytes : roundUp(bytes, 4)), layout, out);
}

/// Imports an unformatted buffer load with TFE, which returns an extra status dword.
void BodyImporter::importLoadWithStatus(const source::Operation& call, ValueParts operands,
                                        ir::MemoryOperand access, Values& out) {
  using enum isa::Op;
  static constexpr isa::Op kLoads[] = {buffer_load_u8,  buffer_load_u16, buffer_load_b32,
                                       buffer_load_b64, buffer_load_b96, buffer_load_b128};
  const TypeLayout layout = getTypeLayout(call.type->getMemberType(0));
  const unsigned dwordCount = divideCeil(layout.getTotalBits(), 32);
  const unsigned loadIndex = layout.getTotalBits() <= 8 ? 0 : layout.getTotalBits() <= 16 ? 1 : dwordCount + 1;
  const isa::Op op = dwordCount > 4 ? label : kLoads[loadIndex];
  requireInstruction(op, call);
  access.formatted = {.op = op, .flags = isa::flag::kTfe};
  access.byteCount = uint16_t(4 * dwordCount + 4);
  const Value result = builder_.createMemoryInst(Op::Load, ir::getTupleType(dwordCount + 1), operands, access);
  unpackTuple(builder_.createExtract(result, 0, dwordCount), call.type->getMemberType(0), out);
  out.push_back(builder_.createExtract(result, dwordCount));
}

void BodyImporter::importFormattedBuffer(const source::Operation& call, Values operands, ir::MemoryOperand access,
                                         bool isTyped, Values& out) {
  const bool isStore = call.type->isVoid();
  const bool hasStatus = call.type->isStruct();
  const TypeLayout layout = getTypeLayout(isStore     ? call.getOperand(0)->type
                                          : hasStatus ? call.type->getMemberType(0)
                                                      : call.type);
  const bool isHalf = layout.elementBits == 16;
  unsigned componentCount = isHalf ? layout.elementCount : divideCeil(layout.getTotalBits(), 32);
  if (componentCount > 4 || layout.elementBits < 16)
    throw Unsupported(
        "a formatted buffer access with more than 4 components, or with elements of fewer than 16 bits");
  if (!isStore && layout.elementBits <= 32)
    componentCount = std::clamp<unsigned>(std::bit_width(getUsedComponentMask(call)), 1, componentCount);
  access.formatted = {.op = getFormatOp(isTyped, isHalf, isStore, componentCount),
                      .layout = uint8_t(isTyped ? getImmediate(call, call.getArgumentCount() - 2) & 127 : 0),
                      .flags = hasStatus ? isa::flag::kTfe : 0};
  requireInstruction(access.formatted.op, call);
  if (!isStore) return loadTexel(call, operands, access, makeLowMask(componentCount), out);
  operands.push_back(builder_.createConcat(packTexel(call.getOperand(0))));
  access.byteCount = uint16_t(4 * getTexelDwordCount(componentCount, isHalf));
  builder_.createMemoryInst(Op::Store, Type::Void, operands, access);
}

bool BodyImporter::tryImportBufferIntrinsic(const source::Operation& call, Values& out) {
  const auto getArgument = [&](unsigned index) { return getScalar(call.getOperand(index)); };
  if (getIntrinsic(call) == id::amdgcn_make_buffer_rsrc) {
    const TypeLayout layout = getTypeLayout(call.type);
    const WideInteger recordCount = integerOps_.extendOrTruncate(getInteger(call.getOperand(2)), 32, false);
    const Value low = builder_.extractLow(getArgument(0));
    const Value high = builder_.createAnd(builder_.extractHigh(getArgument(0)), 0xffff);
    const Value dwords[] = {builder_.getInt32(0), low,
                            builder_.createOr(high, builder_.createShl(getArgument(1), 16)),
                            recordCount.getLowLimb(), getArgument(3)};
    unpackDwords(ValueParts(dwords).take_back(layout.elementBits / 32), layout, out);
    return true;
  }

  if (getIntrinsic(call) == id::amdgcn_s_buffer_load) {
    importScalarBufferLoad(call, out);
    return true;
  }

  llvm::StringRef name = getBaseName(call);
  const bool isIndexed = name.consume_front("llvm.amdgcn.struct.");
  if (!isIndexed && !name.consume_front("llvm.amdgcn.raw.")) return false;
  name.consume_front("ptr.");
  const bool isOrderedLoad = name.consume_front("atomic.");
  const bool isTyped = name.consume_front("t");
  const bool isAtomic = name.consume_front("buffer.atomic.");
  const bool isFormatted = name.consume_back(".format") || isTyped;
  ir::MemoryOperand access = makeDescriptorMemoryOperand(call);
  access.isIndexed = isIndexed;
  // A volatile load is already ordered and has a stricter cache policy.
  if (isOrderedLoad && !access.isVolatile) {
    access.ordering = ir::AtomicOrdering::Relaxed;
    access.scope = ir::SyncScope::Wave;
  }
  const auto* atomic = llvm::find_if(kAtomics, [&](const auto& entry) { return entry.first == name; });
  if (isAtomic && (name == "cond.sub.u32" || name == "sub.clamp.u32")) {
    access.formatted.op = name[0] == 'c' ? isa::Op::buffer_atomic_cond_sub_u32 : isa::Op::buffer_atomic_csub_u32;
    requireInstruction(access.formatted.op, call);
    if (!call.type->isInteger(32)) rejectDataType(call, *call.type);
    atomic = kAtomics;
  }
  if (isAtomic ? atomic == std::end(kAtomics) : name != "buffer.load" && name != "buffer.store") return false;

  const unsigned scalarOffsetIndex = call.getArgumentCount() - (isTyped ? 3 : 2);
  const unsigned descriptorIndex = scalarOffsetIndex - (isIndexed ? 3 : 2);
  Values operands{getPackedTuple(call.getOperand(descriptorIndex)), getArgument(scalarOffsetIndex - 1),
                  getArgument(scalarOffsetIndex),
                  isIndexed ? getArgument(descriptorIndex + 1) : builder_.getInt32(0)};
  if (call.type->isStruct()) {
    if (isAtomic || isTyped) rejectDataType(call, *call.type);
    if (target_.hasFeature(Feature::UnifiedVgprs)) throw Unsupported("a buffer load with tfe on this processor");
  }
  if (isFormatted) {
    importFormattedBuffer(call, operands, access, isTyped, out);
    return true;
  }
  if (call.type->isStruct()) {
    importLoadWithStatus(call, operands, access, out);
    return true;
  }
  const TypeLayout layout = getTypeLayout(descriptorIndex == 0 ? call.type : call.getOperand(0)->type);
  access.byteCount = uint16_t(divideCeil(layout.getTotalBits(), 8));
  if (!isAtomic) {
    if (descriptorIndex == 0)
      unpackDwords(loadBytes(operands, access, access.byteCount), layout, out);
    else
      storeBytes(operands, access, packDwords(getParts(call.getOperand(0)), layout), access.byteCount);
    return true;
  }
  access.atomicOp = atomic->second;
  if (access.atomicOp == FAdd && layout.elementCount == 2 && layout.elementBits == 16)
    access.atomicOp = layout.kind == TypeLayout::Kind::Bfloat ? PackedBf16Add : PackedF16Add;
  else if (!isOneOf<32U, 64U>(layout.getTotalBits()) || (access.atomicOp != Exchange && layout.elementCount != 1))
    rejectDataType(call, *call.type);
  if (!ir::hasNativeAtomic(target_, access, call.useCount != 0)) rejectIntrinsic(call);
  for (unsigned i = 0; i < descriptorIndex; ++i) operands.push_back(getPackedTuple(call.getOperand(i)));
  unpackTuple(builder_.createMemoryInst(Op::Atomic, getTupleType(call.type), operands, access), call.type, out);
  return true;
}

}  // namespace riptide::import
