// Infers what each pointer addresses, and records it in the memory operands: the underlying object, whether the
// memory is invariant and, for a flat pointer, the address space, which is cheaper to access.
//
// The facts start at a FrameAddress, an ObjectPointer or a cast, and pass through pointer additions and casts. They
// are sound because the result of either is based on its pointer operand. Nothing is known about any other value,
// such as a phi, so one traversal in reverse postorder suffices.
#include "ir/memory_legality.h"
#include "lower/passes.h"
#include "optimize/cfg_utils.h"

namespace riptide::lower {
namespace {

using namespace ir;

class PointerInference {
 public:
  explicit PointerInference(Builder& builder)
      : builder_(builder), function_(builder.getFunction()), pointers_(function_.getValueCount()) {}

  void runPass() {
    for (BlockId block : optimize::computeReversePostorder(function_.cfg)) {
      for (Value value : builder_.rewriteBlock(block)) {
        visitInst(value);
        builder_.insertInst(value);
      }
    }
  }

 private:
  struct PointerInfo {
    Pointee pointee;
    /// The equal address in `pointee.space`, if that has another width than the pointer. It is set for every flat
    /// pointer to LDS or scratch, and for some pointers in Global32.
    Value address;
  };

  /// Returns the facts about `pointer`, which its user interprets in `space`. A conversion to an integer and back
  /// can have changed the address space without a cast.
  PointerInfo getInfo(Value pointer, AddressSpace space) const {
    const PointerInfo& info = pointers_[pointer];
    const AddressSpace expected = space == AddressSpace::Global32 ? AddressSpace::Global : space;
    const bool mayHaveAddress = isOneOf<AddressSpace::Flat, AddressSpace::Global32>(space);
    if (space == AddressSpace::Flat || (info.pointee.space == expected && (mayHaveAddress || !info.address)))
      return info;
    return {{.space = expected}};
  }

  void visitInst(Value value) {
    const Inst& inst = function_[value];
    switch (inst.op) {
      case Op::FrameAddress:
        pointers_[value] = {{kFirstStackObject + uint32_t(inst.imm), AddressSpace::Private}};
        return;
      case Op::ObjectPointer: return visitObjectPointer(value);
      case Op::PointerAdd: return visitPointerAdd(value);
      case Op::AddressSpaceCast: return visitCast(value);
      case Op::MemoryCopy:
      case Op::MemoryMove: refineAccess(value, 1, function_.getSourceMemoryOperand(value), true); [[fallthrough]];
      case Op::MemorySet:
      case Op::Store:
      case Op::AtomicRmw: return refineAccess(value, 0, function_.getMemoryOperand(value), false);
      case Op::Load: return refineAccess(value, 0, function_.getMemoryOperand(value), true);
      case Op::Atomic: return visitHardwareAtomic(value);
      default: return;
    }
  }

  void visitObjectPointer(Value value) {
    const Pointee stated = Pointee::fromImmediate(function_[value].imm);
    PointerInfo info = pointers_[function_.getOperand(value, 0)];
    if (info.pointee.space != stated.space) info = {stated};
    if (stated.underlyingObject != kUnknownObject) info.pointee.underlyingObject = stated.underlyingObject;
    info.pointee.isInvariant |= stated.isInvariant;
    pointers_[value] = info;
  }

  void visitPointerAdd(Value value) {
    const auto space = AddressSpace(function_[value].imm);
    const InstFlags flags = function_[value].flags & flag::kOptimizationFlags;
    const Value base = function_.getOperand(value, 0);
    const Value offset = function_.getOperand(value, 1);
    PointerInfo info = getInfo(base, space);
    if (space != AddressSpace::Global32) {
      if (info.address)
        info.address = builder_.createPointerAdd(info.address, truncateOffset(offset), info.pointee.space, flags);
    } else if (flags & flag::kInBounds) {
      const Value wideBase =
          info.address ? info.address : builder_.createAddressSpaceCast(base, {space, AddressSpace::Global});
      info.address = builder_.createPointerAdd(wideBase, extendOffset(offset), AddressSpace::Global, flags);
    } else {
      info.address = {};  // the 32-bit sum may wrap
    }
    pointers_[value] = info;
  }

  bool isScaledIndex(Value offset) const {
    return isOneOf<Op::Shl, Op::Mul>(function_[offset].op) && function_.isConst(function_.getOperand(offset, 1));
  }

  /// Returns the low half of the B64 `offset`. An index is truncated before it is scaled, which is cheaper.
  Value truncateOffset(Value offset) {
    if (!isScaledIndex(offset)) return builder_.extractLow(offset);
    const Inst inst = function_[offset];
    const uint64_t scale = function_[function_.getOperand(offset, 1)].imm;
    if (inst.op == Op::Shl && scale % 64 >= 32) return builder_.getInt32(0);
    const Value index = builder_.extractLow(function_.getOperand(offset, 0));
    return builder_.createBinaryOp(inst.op, index, builder_.getInt32(uint32_t(scale)),
                                   inst.flags & flag::kNoUnsignedWrap);
  }

  /// Sign-extends the B32 `offset`. An index is extended before it is scaled if that cannot overflow, because
  /// `addressing-modes` finds the constant terms of that form.
  Value extendOffset(Value offset) {
    const Inst inst = function_[offset];
    if (!isScaledIndex(offset) || !(inst.flags & flag::kNoSignedWrap))
      return builder_.createExtendTo64(offset, true);
    const Value scale = function_.getOperand(offset, 1);
    const Value index = builder_.createExtendTo64(function_.getOperand(offset, 0), true);
    return builder_.createBinaryOp(inst.op, index,
                                   inst.op == Op::Shl ? scale : builder_.createExtendTo64(scale, true),
                                   inst.flags & flag::kNoUnsignedWrap);
  }

  void visitCast(Value value) {
    const auto [from, to] = AddressSpaceCast::fromImmediate(function_[value].imm);
    const Value source = function_.getOperand(value, 0);
    PointerInfo info = getInfo(source, from);
    if (isSegment(from) || to == AddressSpace::Global32) {
      info.address = source;
    } else if (to != AddressSpace::Flat && to != info.pointee.space) {
      info = {{.space = to}};
    } else if (info.address) {
      function_[value].op = Op::ObjectPointer;
      function_[value].imm = info.pointee.toImmediate();
      function_.getOperands(value)[0] = info.address;
      info.address = {};
    }
    pointers_[value] = info;
  }

  /// Refines `access`, whose address is operand `operandIndex` of `user`.
  void refineAccess(Value user, unsigned operandIndex, MemoryOperand& access, bool isRead) {
    Value& pointer = function_.getOperands(user)[operandIndex];
    const auto [pointee, address] = getInfo(pointer, access.space);
    if (access.space == AddressSpace::Flat) {
      access.setSpace(pointee.space);
      if (address) pointer = address;
      // LDS and scratch are written during the kernel, whatever `!invariant.load` says about one load.
      if (pointee.space != AddressSpace::Global) access.isInvariant = false;
    }
    if (access.underlyingObject == kUnknownObject) access.underlyingObject = pointee.underlyingObject;
    if (isRead && access.ordering == AtomicOrdering::NotAtomic) access.isInvariant |= pointee.isInvariant;
  }

  /// An Atomic cannot be expanded, so it moves only to an address space that has its instruction.
  void visitHardwareAtomic(Value value) {
    MemoryOperand& access = function_.getMemoryOperand(value);
    MemoryOperand refined = access;
    refined.space = getInfo(function_.getOperand(value, slot::kBase), access.space).pointee.space;
    if (refined.space != AddressSpace::Private && hasNativeAtomic(builder_.getTarget(), refined, true))
      refineAccess(value, slot::kBase, access, false);
  }

  Builder& builder_;
  Function& function_;
  IdVector<Value, PointerInfo> pointers_;  // has no entries for new values, which are never looked up
};

}  // namespace

void inferPointers(Builder& builder) { PointerInference(builder).runPass(); }

}  // namespace riptide::lower
