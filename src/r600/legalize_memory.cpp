// Lowers the accesses of each address space.
//
//  - Kernel parameters and constant buffers at a constant address become constant-cache operands.
//  - Other global memory is read by vertex fetches and written through RAT 0, which is indexed in dwords.
//  - LDS is accessed by ALU instructions, one dword at a time.
//  - Private memory is mapped to rows of registers.
#include "r600/legalizer.h"
#include "support/error.h"

namespace riptide::r600 {
namespace {

using namespace ir;
using Kind = VliwInstInfo::Kind;

constexpr unsigned kMaxFetchOffset = 0xffff;

/// RAT and LDS opcodes, indexed by AtomicOp.
constexpr std::pair<RatOp, Opcode> kAtomics[] = {
    {RatOp::StoreTyped, Opcode::LDS_WRITE}, {RatOp::CompareExchange, Opcode::LDS_CMPST},
    {RatOp::Add, Opcode::LDS_ADD},          {RatOp::Sub, Opcode::LDS_SUB},
    {RatOp::And, Opcode::LDS_AND},          {RatOp::Or, Opcode::LDS_OR},
    {RatOp::Xor, Opcode::LDS_XOR},          {RatOp::SMin, Opcode::LDS_MIN_INT},
    {RatOp::SMax, Opcode::LDS_MAX_INT},     {RatOp::UMin, Opcode::LDS_MIN_UINT},
    {RatOp::UMax, Opcode::LDS_MAX_UINT},    {RatOp::Increment, Opcode::LDS_INC},
    {RatOp::Decrement, Opcode::LDS_DEC}};

/// Returns the size of the next access for `remaining` bytes. One instruction transfers 1, 2 or 4 dwords.
unsigned getAccessBytes(unsigned remaining) { return std::bit_floor(std::min(remaining, 16U)); }

}  // namespace

Value Legalizer::lowerAccess(Value value) {
  const MemoryLocation location{function_.getOperand(value, slot::kBase), function_.getMemoryOperand(value)};
  const MemoryOperand& access = location.access;
  const Value data =
      function_.hasOpcode(value, Op::Load) ? Value{} : function_.getOperand(value, access.getDataOperandIndex());
  const bool isConstant = access.space == AddressSpace::Global && access.cachePolicy >= kConstantBufferPolicy;
  if (isConstant && data) throw Unsupported("a store to parameters or to a constant buffer");
  if (isConstant) return loadConstant(location);
  if (access.space == AddressSpace::Private) {
    if (!data) return readDwords(location, [&](unsigned offset) { return accessFrame(location, offset, {}); });
    storeFrame(location, data);
    return builder_.getInt32(0);
  }
  if (!isEvergreen()) throw Unsupported("global memory or LDS before Evergreen");
  if (function_.hasOpcode(value, Op::Atomic)) return lowerAtomic(location, value);
  if (access.space == AddressSpace::Local) return lowerLdsAccess(location, data);
  if (!data) return loadGlobal(location);
  storeGlobal(location, data);
  return builder_.getInt32(0);
}

/// Returns the address divided by `1 << log2Unit`. Adjacent accesses share the shift of the base if alignment
/// allows.
Value Legalizer::createScaledAddress(const MemoryLocation& location, unsigned offset, unsigned log2Unit) {
  const unsigned constant = location.access.offset + offset;
  const bool isAligned =
      constant % (1U << log2Unit) == 0 || (builder_.getUnsignedMax(location.base) & makeLowMask(log2Unit)) == 0;
  // The base alone may be negative, so the shift is arithmetic. All addresses are below 2 GiB.
  if (isAligned) return builder_.createAdd(builder_.createAShr(location.base, log2Unit), constant >> log2Unit);
  return builder_.createLShr(createAddress(location, offset), log2Unit);
}

/// Returns the bit offset of a sub-dword access within its dword. As a shift amount, only its low five bits are
/// significant.
Value Legalizer::createBitOffset(const MemoryLocation& location) {
  if (location.access.align >= 4) return builder_.getInt32(0);
  if (builder_.getUnsignedMax(location.base) % 4 == 0) return builder_.getInt32(location.access.offset % 4 * 8);
  return builder_.createShl(createAddress(location), 3);
}

Value Legalizer::readDwords(const MemoryLocation& location, llvm::function_ref<Value(unsigned)> readDword) {
  const unsigned bytes = location.access.byteCount;
  Values dwords;
  for (unsigned offset = 0; offset < bytes; offset += 4) dwords.push_back(readDword(offset));
  if (bytes >= 4) return builder_.createConcat(dwords);
  return builder_.createExtendInReg(builder_.createBinaryOp(Op::LShr, dwords[0], createBitOffset(location)),
                                    8 * bytes, false);
}

Value Legalizer::createFetch(Value base, MemoryOperand access, unsigned offset, unsigned bytes) {
  access.offset += int32_t(offset);
  access.byteCount = uint16_t(bytes);
  if (unsigned(access.offset) > kMaxFetchOffset) {
    base = builder_.createAdd(base, access.offset);
    access.offset = 0;
  }
  return builder_.createLoad(base, access);
}

Value Legalizer::loadGlobal(const MemoryLocation& location) {
  Values dwords;
  for (unsigned byteOffset = 0, bytes = 0; byteOffset < location.access.byteCount; byteOffset += bytes) {
    bytes = getAccessBytes(location.access.byteCount - byteOffset);
    builder_.appendDwords(createFetch(location.base, location.access, byteOffset, bytes), dwords);
  }
  return builder_.createConcat(dwords);
}

Value Legalizer::loadConstant(MemoryLocation location) {
  const auto bufferIndex = uint8_t(location.access.cachePolicy - kConstantBufferPolicy);
  if (function_.isConst(location.base)) {
    return readDwords(location, [&](unsigned offset) {
      const auto dword = uint32_t(function_[createAddress(location, offset)].imm / 4);
      if (dword >= kConstantBufferDwords)
        throw Unsupported("a load of dword " + std::to_string(dword) +
                          ", beyond the 64 KiB of its constant buffer");
      return builder_.createInst(Op::TargetInst, Type::B32, {},
                                 VliwInstInfo{Kind::Constant, 0, bufferIndex, dword}.toImmediate());
    });
  }
  if (!isEvergreen() || (function_.attributes.isKernel && bufferIndex != 0))
    throw Unsupported("a computed address in a constant buffer, in a kernel or before Evergreen");
  location.access.cachePolicy = function_.attributes.isKernel ? buffer::kParameters : bufferIndex;
  if (function_.attributes.isKernel) return loadGlobal(location);
  // A shader's constant buffers are indexed in 16-byte vectors.
  const MemoryOperand row{
      .align = 16, .space = AddressSpace::Global, .cachePolicy = bufferIndex, .isInvariant = true};
  Value vector;
  return readDwords(location, [&](unsigned offset) {
    if (location.access.align < 16 || offset % 16 == 0)
      vector = createFetch(createScaledAddress(location, offset, 4), row, 0, 16);
    if (location.access.align >= 16) return builder_.createExtract(vector, offset / 4 % kChannelCount);
    const Value offsetInRow = builder_.createAnd(createAddress(location, offset), 12);
    Value dword = builder_.extractLow(vector);
    for (unsigned i = 1; i < kChannelCount; ++i) {
      const Value candidate = builder_.createExtract(vector, i);
      dword = builder_.createSelect(builder_.createICmp(kEq, offsetInRow, uint64_t{4} * i), candidate, dword);
    }
    return dword;
  });
}

void Legalizer::createRatWrite(RatOp op, Value index, std::array<Value, kChannelCount> data, unsigned mask) {
  for (Value& dword : data) dword = dword ? dword : builder_.createUndef(Type::B32);
  builder_.createInst(Op::SideEffectTargetInst, Type::Void, {data[0], data[1], data[2], data[3], index},
                      VliwInstInfo{Kind::Rat, uint8_t(op), uint16_t(mask)}.toImmediate());
}

void Legalizer::storeGlobal(const MemoryLocation& location, Value data) {
  const unsigned size = location.access.byteCount;
  if (size < 4) {
    const Value position = createBitOffset(location);
    const Value bits =
        builder_.createBinaryOp(Op::Shl, builder_.createExtendInReg(data, 8 * size, false), position);
    const Value mask = builder_.createBinaryOp(Op::Shl, builder_.getInt32(makeLowMask(8 * size)), position);
    return createRatWrite(RatOp::MaskOr, createScaledAddress(location, 0, 2), {bits, {}, {}, mask});
  }
  for (unsigned byteOffset = 0, bytes = 0; byteOffset < size; byteOffset += bytes) {
    bytes = getAccessBytes(size - byteOffset);
    std::array<Value, kChannelCount> dwords;
    for (unsigned i = 0; i < bytes / 4; ++i) dwords[i] = builder_.createExtract(data, byteOffset / 4 + i);
    createRatWrite(builder_.getTarget().hasFeature(Feature::CaymanInsts) ? RatOp::StoreDword : RatOp::StoreRaw,
                   createScaledAddress(location, byteOffset, 2), dwords, makeLowMask(bytes / 4));
  }
}

Value Legalizer::lowerAtomic(const MemoryLocation& location, Value value) {
  if (location.access.byteCount != 4) throw Unsupported("an atomic operation on 64 bits");
  const auto [ratOp, ldsOp] = kAtomics[unsigned(location.access.atomicOp)];
  const Value data = function_.getOperand(value, location.access.getDataOperandIndex());
  const Value expected = ratOp == RatOp::CompareExchange
                             ? function_.getOperand(value, location.access.getDataOperandIndex() + 1)
                             : Value{};
  const bool isResultUsed = uses_[value] != 0;
  if (location.access.space == AddressSpace::Local) {
    const Opcode op = isResultUsed ? getReturningOpcode(ldsOp) : ldsOp;
    return expected ? createAlu(op, {createAddress(location), expected, data}, Op::SideEffectTargetInst)
                    : createAlu(op, {createAddress(location), data}, Op::SideEffectTargetInst);
  }
  if (isResultUsed)
    throw Unsupported("the result of an atomic operation on global memory: the ABI has no buffer for it");
  std::array<Value, kChannelCount> channels{data};
  channels[builder_.getTarget().hasFeature(Feature::CaymanInsts) ? 2 : 3] = expected;
  createRatWrite(ratOp, createScaledAddress(location, 0, 2), channels);
  return builder_.getInt32(0);
}

Value Legalizer::lowerLdsAccess(const MemoryLocation& location, Value data) {
  using enum Opcode;
  const unsigned bytes = location.access.byteCount;
  if (bytes > 4 && location.access.ordering != AtomicOrdering::NotAtomic)
    throw Unsupported("an atomic access of 64 bits to LDS");
  const Opcode read = bytes == 1 ? LDS_UBYTE_READ_RET : bytes == 2 ? LDS_USHORT_READ_RET : LDS_READ_RET;
  const Opcode write = bytes == 1 ? LDS_BYTE_WRITE : bytes == 2 ? LDS_SHORT_WRITE : LDS_WRITE;
  Values dwords;
  for (unsigned offset = 0; offset < bytes; offset += 4) {
    const Value ldsAddress = createAddress(location, offset);
    dwords.push_back(
        data ? createAlu(write, {ldsAddress, builder_.createExtract(data, offset / 4)}, Op::SideEffectTargetInst)
             : createAlu(read, {ldsAddress},
                         location.access.isSimple() ? Op::ConvergentTargetInst : Op::SideEffectTargetInst));
    builder_.assumeAtMost(dwords.back(), makeLowMask(8 * bytes));
  }
  return data ? dwords[0] : builder_.createConcat(dwords);
}

/// Reads the private dword at `location` plus `offset`, or writes `data` to it if `data` is set.
Value Legalizer::accessFrame(const MemoryLocation& location, unsigned offset, Value data) {
  const unsigned rowBytes = 4 * frame_.channelCount;
  const Value row = createScaledAddress(location, offset, std::countr_zero(rowBytes));
  const Value offsetInRow = builder_.getUnsignedMax(location.base) % rowBytes == 0
                                ? builder_.getInt32((location.access.offset + offset) & (rowBytes - 4))
                                : builder_.createAnd(createAddress(location, offset), rowBytes - 4);
  Value result = builder_.createUndef(Type::B32);
  for (uint8_t column = 0; column < frame_.channelCount; ++column) {
    const Value isSelected = builder_.createICmp(kEq, offsetInRow, uint64_t{4} * column);
    if (function_.isConst(isSelected, 0)) continue;
    const Value oldValue = builder_.createInst(Op::ConvergentTargetInst, Type::B32, {row},
                                               VliwInstInfo{Kind::ReadFrame, column}.toImmediate());
    if (data)
      builder_.createInst(Op::SideEffectTargetInst, Type::Void,
                          {row, builder_.createSelect(isSelected, data, oldValue)},
                          VliwInstInfo{Kind::WriteFrame, column}.toImmediate());
    else
      result = builder_.createSelect(isSelected, oldValue, result);
  }
  return result;
}

void Legalizer::storeFrame(const MemoryLocation& location, Value data) {
  const unsigned bytes = location.access.byteCount;
  if (bytes < 4) {
    const Value position = createBitOffset(location);
    const Value mask = builder_.createBinaryOp(Op::Shl, builder_.getInt32(makeLowMask(8 * bytes)), position);
    const Value bits = builder_.createBinaryOp(Op::Shl, data, position);
    data = insertBits(mask, bits, accessFrame(location, 0, {}));
  }
  for (unsigned offset = 0; offset < bytes; offset += 4)
    accessFrame(location, offset, builder_.createExtract(data, offset / 4));
}

}  // namespace riptide::r600
