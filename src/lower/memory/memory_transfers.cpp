// Expands MemoryCopy, MemoryMove and MemorySet: a short constant length to loads and stores, and any other to
// loops.
#include "ir/memory_legality.h"
#include "lower/memory/expansions.h"

namespace riptide::lower {
namespace {

using namespace ir;

/// Bytes per iteration of a loop: the width of a dwordx4 access.
constexpr unsigned kChunkBytes = 16;
/// The largest constant length that is expanded without a loop. Trades code size against loop overhead.
constexpr unsigned kMaxUnrolledBytes = 256;
/// The bytes that an unrolled copy loads before it stores them. Trades latency hiding for register pressure.
constexpr unsigned kUnrolledBatchBytes = 4 * kChunkBytes;

class TransferExpander {
 public:
  TransferExpander(Builder& builder, Value transfer)
      : builder_(builder),
        function_(builder.getFunction()),
        destination_{function_.getOperand(transfer, 0), function_.getMemoryOperand(transfer)},
        length_(function_.getOperand(transfer, 2)),
        mayOverlap_(function_.hasOpcode(transfer, Op::MemoryMove)) {
    const Value operand = function_.getOperand(transfer, 1);
    if (function_.hasOpcode(transfer, Op::MemorySet))
      fillValue_ = builder.gatherBytes({{{operand}, {operand}, {operand}, {operand}}});
    else
      source_ = {operand, function_.getSourceMemoryOperand(transfer)};
  }

  void emitTransfer() {
    if (function_.isConst(length_) && function_[length_].imm <= kMaxUnrolledBytes) {
      const auto length = unsigned(function_[length_].imm);
      const unsigned step = mayOverlap_ ? length : kUnrolledBatchBytes;
      for (unsigned byteOffset = 0; byteOffset < length; byteOffset += step)
        emitChunk(builder_.getInt64(byteOffset), std::min(step, length - byteOffset));
    } else if (mayOverlap_ && mayAddressSpacesAlias(destination_.access.space, source_.access.space)) {
      emitLoop(builder_.getInt64(0), length_, 1, createIsDestinationHigher());
    } else {
      const Value chunkedLength = builder_.createAnd(length_, -uint64_t{kChunkBytes});
      emitLoop(builder_.getInt64(0), chunkedLength, kChunkBytes, {});
      if (function_.isConst(length_))
        emitChunk(chunkedLength, function_[length_].imm % kChunkBytes);
      else
        emitLoop(chunkedLength, length_, 1, {});
    }
  }

 private:
  struct Location {
    Value pointer;
    MemoryOperand access;
  };

  Value createIsDestinationHigher() {
    if (destination_.access.space == AddressSpace::Buffer || source_.access.space == AddressSpace::Buffer)
      throw Unsupported("a memmove through a buffer fat pointer whose length is variable or exceeds " +
                        std::to_string(kMaxUnrolledBytes) + " bytes");
    if (builder_.getType(destination_.pointer) == builder_.getType(source_.pointer))
      return builder_.createICmp(kUgt, destination_.pointer, source_.pointer);
    // The low dword of a pointer is its segment offset, for both flat and segment pointers.
    const Value destinationOffset = builder_.extractLow(destination_.pointer);
    return builder_.createICmp(kUgt, destinationOffset, builder_.extractLow(source_.pointer));
  }

  /// Returns the location `offset` bytes into `location`. A variable `offset` is a multiple of `stride`.
  Location advanceLocation(Location location, Value offset, unsigned stride) {
    MemoryOperand& access = location.access;
    prepareAccess(builder_, location.pointer, access);
    access.align =
        getAlignmentAtOffset(access.align, int64_t(function_.isConst(offset) ? function_[offset].imm : stride));
    const Value step = builder_.getType(location.pointer) == Type::B64 ? offset : builder_.extractLow(offset);
    const Value sum =
        builder_.createBinaryOp(Op::Add, builder_.getOffsetField(location.pointer), step, flag::kNoUnsignedWrap);
    return {builder_.replaceOffsetField(location.pointer, sum), access};
  }

  /// Copies or fills `byteCount` bytes at `offset`. All loads precede the stores, so the ranges may overlap.
  void emitChunk(Value offset, unsigned byteCount) {
    Values dwords(divideCeil(byteCount, 4), fillValue_);
    if (!fillValue_) {
      const auto [pointer, access] = advanceLocation(source_, offset, byteCount);
      dwords = createSplitLoad(builder_, builder_.getAddressOperands(pointer), access, byteCount);
    }
    const auto [pointer, access] = advanceLocation(destination_, offset, byteCount);
    createSplitStore(builder_, builder_.getAddressOperands(pointer), access, dwords, byteCount);
  }

  /// Transfers the offsets from `start` to `end`, in descending order if `isBackward` is set and true.
  void emitLoop(Value start, Value end, unsigned stepBytes, Value isBackward) {
    builder_.createIfThen(builder_.createICmp(kNe, start, end), {}, [&](Values&) {
      builder_.createLoop({start}, [&](Values& state) {
        const Value next = builder_.createAdd(state[0], stepBytes);
        emitChunk(
            isBackward ? builder_.createSelect(isBackward, builder_.createSub(end, next), state[0]) : state[0],
            stepBytes);
        state[0] = next;
        return builder_.createICmp(kNe, next, end);
      });
    });
  }

  Builder& builder_;
  const Function& function_;
  Location destination_;
  Location source_;  // unused if `fillValue_` is set
  Value fillValue_;
  Value length_;
  bool mayOverlap_;
};

}  // namespace

void expandMemoryTransfer(Builder& builder, Value transfer) { TransferExpander(builder, transfer).emitTransfer(); }

}  // namespace riptide::lower
