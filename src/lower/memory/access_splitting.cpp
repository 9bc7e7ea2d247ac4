// Splits loads and stores into accesses whose size is legal for their alignment.
#include "ir/memory_legality.h"
#include "lower/memory/expansions.h"

namespace riptide::lower {

using namespace ir;

/// Returns the size of the widest legal access that starts at `piece`, which is `byteOffset` bytes into the data
/// and `remainingBytes` before its end.
static unsigned getLegalByteCount(const Target& target, const MemoryOperand& piece, unsigned byteOffset,
                                  unsigned remainingBytes) {
  const unsigned maxBytes = std::min(remainingBytes, getMaxAccessBytes(target, piece.space, piece.align));
  if (maxBytes >= 4 && byteOffset % 4 == 0) return maxBytes & ~3U;
  return maxBytes >= 2 && byteOffset % 2 == 0 ? 2 : 1;
}

/// Returns the widest legal access that starts `byteOffset` into `access`, an access of `byteCount` bytes.
static MemoryOperand getNextPiece(const Target& target, const MemoryOperand& access, unsigned byteOffset,
                                  unsigned byteCount) {
  MemoryOperand piece = advanceAccess(access, byteOffset);
  piece.byteCount = uint16_t(getLegalByteCount(target, piece, byteOffset, byteCount - byteOffset));
  if (piece.byteCount != byteCount && access.ordering != AtomicOrdering::NotAtomic)
    throw Unsupported("a misaligned atomic access");
  return piece;
}

void prepareAccess(const Builder& builder, Value base, MemoryOperand& access) {
  if (access.space == AddressSpace::Buffer) return;
  if (access.space == AddressSpace::Flat && !builder.getTarget().hasFeature(Feature::FlatAddressSpace))
    throwUnsupported("an access through a flat pointer");
  const uint8_t knownAlign = getAlignmentAtOffset(unsigned(builder.getUnsignedMax(base)), access.offset);
  access.align = std::max(access.align, knownAlign);
}

bool needsSplitting(const Builder& builder, Value value) {
  const Function& function = builder.getFunction();
  const MemoryOperand& access = function.getMemoryOperand(value);
  if (access.formatted || function.hasOpcode(value, Op::Atomic)) return false;
  // createSplitStore also removes the extension of narrow data, and a store of Undef.
  if (function.hasOpcode(value, Op::Store) &&
      (access.byteCount < 4 ||
       function.hasOpcode(function.getOperand(value, access.getDataOperandIndex()), Op::Undef)))
    return true;
  return getLegalByteCount(builder.getTarget(), access, 0, access.byteCount) != access.byteCount;
}

Value splitAccess(Builder& builder, Value value) {
  const Function& function = builder.getFunction();
  const MemoryOperand access = function.getMemoryOperand(value);
  const std::span<const Value> operands = function.getOperands(value);
  const Values address(operands.begin(), operands.begin() + access.getDataOperandIndex());
  if (function.hasOpcode(value, Op::Store)) {
    Values dwords;
    builder.appendDwords(operands[access.getDataOperandIndex()], dwords);
    createSplitStore(builder, address, access, dwords, access.byteCount);
    return {};
  }
  Value loaded = builder.createConcat(createSplitLoad(builder, address, access, access.byteCount));
  if (access.byteCount <= 2) loaded = builder.createExtendInReg(loaded, 8 * access.byteCount, false);
  builder.addKnownBits(loaded, function[value]);
  return loaded;
}

Values createSplitLoad(Builder& builder, llvm::ArrayRef<Value> address, const MemoryOperand& access,
                       unsigned byteCount) {
  Values dwords;
  DwordBytes partial{};
  for (unsigned byteOffset = 0; byteOffset < byteCount;) {
    const MemoryOperand piece = getNextPiece(builder.getTarget(), access, byteOffset, byteCount);
    const Value loaded =
        builder.createMemoryInst(Op::Load, getTupleType(divideCeil(piece.byteCount, 4)), address, piece);
    for (unsigned i = 0; i < piece.byteCount % 4U; ++i) partial[(byteOffset + i) % 4] = {loaded, uint8_t(i)};
    byteOffset += piece.byteCount;
    if (piece.byteCount >= 4)
      builder.appendDwords(loaded, dwords);
    else if (byteOffset % 4 == 0 || byteOffset == byteCount)
      dwords.push_back(builder.gatherBytes(std::exchange(partial, {})));
  }
  return dwords;
}

void createSplitStore(Builder& builder, llvm::ArrayRef<Value> address, const MemoryOperand& access,
                      llvm::ArrayRef<Value> dwords, unsigned byteCount) {
  for (unsigned byteOffset = 0; byteOffset < byteCount;) {
    const MemoryOperand piece = getNextPiece(builder.getTarget(), access, byteOffset, byteCount);
    DwordBytes narrow{};
    for (unsigned i = 0; i < piece.byteCount % 4U; ++i)
      narrow[i] = {dwords[byteOffset / 4], uint8_t((byteOffset + i) % 4)};
    Values operands(address);
    operands.push_back(piece.byteCount >= 4
                           ? builder.createConcat(dwords.slice(byteOffset / 4, piece.byteCount / 4))
                           : builder.gatherBytes(narrow));
    if (!builder.getFunction().hasOpcode(operands.back(), Op::Undef) || !piece.isSimple())
      builder.createMemoryInst(Op::Store, Type::Void, operands, piece);
    byteOffset += piece.byteCount;
  }
}

}  // namespace riptide::lower
