// Expands an AtomicRmw to a native instruction where one exists, and otherwise to a compare-and-swap loop. Scratch
// memory belongs to one lane, so there it becomes a load and a store.
#include "ir/memory_legality.h"
#include "lower/arithmetic/float_expander.h"
#include "lower/memory/expansions.h"

namespace riptide::lower {
namespace {

using namespace ir;

/// Returns true if the native instruction is atomic for the accessed memory. PCIe supports only add, exchange and
/// compare-and-swap, so other operations need metadata that excludes fine-grained or remote memory.
bool isNativeAtomicSafe(const Target& target, const MemoryOperand& access) {
  if (access.space == AddressSpace::Local || access.excludesFineGrainedMemory || target.isVliw() ||
      isOneOf<AtomicOp::Exchange, AtomicOp::CompareExchange, AtomicOp::Add>(access.atomicOp))
    return true;
  return target.hasFeature(Feature::AgentScopeRemoteAtomics) &&
         (access.scope != SyncScope::System || access.excludesRemoteMemory);
}

/// The emit functions return the old value of the memory.
class AtomicExpander {
 public:
  AtomicExpander(Builder& builder, Value atomic)
      : builder_(builder),
        function_(builder.getFunction()),
        integerOps_(builder),
        access_(function_.getMemoryOperand(atomic)),
        bitWidth_(8 * access_.byteCount),
        returnsValue_(function_[atomic].type != Type::Void) {
    llvm::ArrayRef<Value> operands(function_.getOperands(atomic).data(), function_[atomic].operandCount);
    const unsigned dataCount = access_.atomicOp == AtomicOp::CompareExchange ? 2 : 1;
    address_.assign(operands.take_front(access_.getDataOperandIndex()));
    data_.assign(operands.slice(address_.size(), dataCount));
    if (operands.size() > address_.size() + dataCount) privateAperture_ = operands.back();
  }

  Value emitAtomic() {
    prepareAccess(builder_, address_[slot::kBase], access_);
    if (access_.align < access_.byteCount) throw Unsupported("a misaligned atomic operation");
    if (access_.space == AddressSpace::Private) return emitPrivateUpdate(address_[slot::kBase]);
    const bool isNative = canUseNativeInst();
    const auto emitSharedUpdate = [&] { return isNative ? emitNativeInst() : emitCompareExchangeLoop(); };
    const bool supportsScratch = bitWidth_ <= 32 && (!isNative || isBasicIntegerAtomic(access_.atomicOp));
    if (access_.space != AddressSpace::Flat || supportsScratch || !privateAperture_) return emitSharedUpdate();

    const Value isPrivate = builder_.createICmp(kEq, builder_.extractHigh(address_[slot::kBase]), privateAperture_);
    const Values old = builder_.createIfThen(
        isPrivate, {builder_.createUndef(getLimbType(bitWidth_))},
        [&](Values& state) { state[0] = emitPrivateUpdate(builder_.extractLow(address_[slot::kBase])); });
    return builder_.createIfThen(builder_.createNot(isPrivate), old,
                                 [&](Values& state) { state[0] = emitSharedUpdate(); })[0];
  }

 private:
  bool canUseNativeInst() const {
    const Target& target = builder_.getTarget();
    const bool isUnpackedVector = isFloatAtomic(access_.atomicOp) &&
                                  getElementBytes(access_.floatFormat) != access_.byteCount &&
                                  !isOneOf<AtomicOp::PackedF16Add, AtomicOp::PackedBf16Add>(access_.atomicOp);
    const bool violatesDenormalMode = access_.atomicOp == AtomicOp::FAdd && bitWidth_ == 32 &&
                                      access_.space != AddressSpace::Local &&
                                      !target.hasFeature(Feature::AtomicFaddDenormals) &&
                                      function_.attributes.preservesDenormals32 && !access_.ignoresDenormalMode;
    return bitWidth_ >= 32 && !isUnpackedVector && !violatesDenormalMode &&
           hasNativeAtomic(target, access_, returnsValue_) && isNativeAtomicSafe(target, access_);
  }

  Value emitNativeInst() {
    Values operands = address_;
    operands.append(data_);
    return builder_.createMemoryInst(Op::Atomic, getLimbType(bitWidth_), operands, access_);
  }

  MemoryOperand makePlainAccess(AddressSpace space) const {
    return {.underlyingObject = access_.underlyingObject,
            .byteCount = access_.byteCount,
            .align = access_.align,
            .space = space};
  }

  Value emitPrivateUpdate(Value pointer) {
    const MemoryOperand access = makePlainAccess(AddressSpace::Private);
    const Values address = builder_.getAddressOperands(pointer);
    const Value old = builder_.createConcat(createSplitLoad(builder_, address, access, access.byteCount));
    Values dwords;
    builder_.appendDwords(computeNewValue(old), dwords);
    createSplitStore(builder_, address, access, dwords, access.byteCount);
    return old;
  }

  /// An 8-bit or 16-bit value is updated by a compare-and-swap of the containing dword.
  Value emitCompareExchangeLoop() {
    const bool isNarrow = bitWidth_ < 32;
    Values address = address_;
    Value shift = builder_.getInt32(0);
    if (isNarrow) {
      const unsigned index = access_.space == AddressSpace::Buffer ? slot::kOffset : slot::kBase;
      address[index] = builder_.createAnd(address_[index], ~uint64_t{3});
      shift = builder_.createShl(builder_.createAnd(builder_.extractLow(address_[index]), 3), 3);
    }
    MemoryOperand loadAccess = makePlainAccess(access_.space);
    loadAccess.ordering = AtomicOrdering::Relaxed;
    loadAccess.scope = access_.scope;
    MemoryOperand swapAccess = access_;
    swapAccess.atomicOp = AtomicOp::CompareExchange;
    swapAccess.byteCount = loadAccess.byteCount = swapAccess.align = loadAccess.align =
        std::max(bitWidth_, 32U) / 8;
    const Value initial = builder_.createMemoryInst(Op::Load, getLimbType(bitWidth_), address, loadAccess);
    const Values finalState = builder_.createLoop({initial}, [&](Values& state) {
      const Value expected = state[0];
      Value desired = computeNewValue(builder_.createBinaryOp(Op::LShr, expected, shift));
      if (isNarrow) {
        const Value fieldMask = builder_.createBinaryOp(Op::Shl, builder_.getInt32(makeLowMask(bitWidth_)), shift);
        const Value shiftedField = builder_.createAnd(builder_.createBinaryOp(Op::Shl, desired, shift), fieldMask);
        desired = builder_.createOr(shiftedField, builder_.createAnd(expected, builder_.createNot(fieldMask)));
      }
      Values operands = address;
      operands.append({desired, expected});
      state[0] = builder_.createMemoryInst(Op::Atomic, builder_.getType(expected), operands, swapAccess);
      return builder_.createICmp(kNe, state[0], expected);
    });
    return builder_.createBinaryOp(Op::LShr, finalState[0], shift);
  }

  Value computeNewValue(Value old) {
    return isFloatAtomic(access_.atomicOp) ? computeNewFloats(old)
                                           : computeNewInteger({{old}, bitWidth_}).getLowLimb();
  }

  WideInteger computeNewInteger(const WideInteger& old) {
    const WideInteger x{{data_[0]}, bitWidth_};
    const auto applyOp = [&](Op op) { return integerOps_.createBinaryOp(op, old, x); };
    const auto makeConstant = [&](int value) { return integerOps_.getConstant(bitWidth_, value); };
    switch (access_.atomicOp) {
      case AtomicOp::Exchange: return x;
      case AtomicOp::CompareExchange:
        return integerOps_.createSelect(integerOps_.createICmp(kEq, old, {{data_[1]}, bitWidth_}), x, old);
      case AtomicOp::Add: return applyOp(Op::Add);
      case AtomicOp::Sub: return applyOp(Op::Sub);
      case AtomicOp::And: return applyOp(Op::And);
      case AtomicOp::Nand: return integerOps_.createBinaryOp(Op::Xor, applyOp(Op::And), makeConstant(-1));
      case AtomicOp::Or: return applyOp(Op::Or);
      case AtomicOp::Xor: return applyOp(Op::Xor);
      case AtomicOp::SMin: return applyOp(Op::SMin);
      case AtomicOp::SMax: return applyOp(Op::SMax);
      case AtomicOp::UMin: return applyOp(Op::UMin);
      case AtomicOp::UMax: return applyOp(Op::UMax);
      case AtomicOp::SubOrZero: return integerOps_.createSaturatingOp(Op::Sub, old, x, false);
      case AtomicOp::SubOrKeep: {
        const Value fits = integerOps_.createICmp(kUge, old, x);
        return integerOps_.createSelect(fits, applyOp(Op::Sub), old);
      }
      case AtomicOp::Increment: {
        const Value wraps = integerOps_.createICmp(kUge, old, x);
        return integerOps_.createSelect(wraps, makeConstant(0),
                                        integerOps_.createBinaryOp(Op::Add, old, makeConstant(1)));
      }
      case AtomicOp::Decrement: {
        const WideInteger decremented = integerOps_.createBinaryOp(Op::Sub, old, makeConstant(1));
        return integerOps_.createSelect(integerOps_.createICmp(kUge, decremented, x), x, decremented);
      }
      default: throwInternalError("computeNewInteger called for a floating-point operation");
    }
  }

  Value computeNewFloats(Value old) {
    if (access_.floatFormat == FloatFormat::F64) return computeNewElement(old, data_[0]);
    Values dwords;
    for (unsigned i = 0; i < divideCeil(bitWidth_, 32); ++i) {
      const Value left = builder_.createExtract(old, i);
      const Value right = builder_.createExtract(data_[0], i);
      Value dword = computeNewElement(left, right);
      if (access_.floatFormat != FloatFormat::F32 && bitWidth_ > 16) {
        const Value upperLeft = builder_.createLShr(left, 16);
        dword = builder_.packHalves(dword, computeNewElement(upperLeft, builder_.createLShr(right, 16)));
      }
      dwords.push_back(dword);
    }
    return builder_.createConcat(dwords);
  }

  Value computeNewElement(Value old, Value x) {
    const FloatFormat format = access_.floatFormat;
    FloatExpander floatOps(builder_,
                           format == FloatFormat::F16 ? Type::B16 : getLimbType(8 * getElementBytes(format)));
    if (format != FloatFormat::Bf16) return applyFloatOp(floatOps, old, x);
    const Value left = builder_.packHalves(builder_.getInt32(0), old);
    return floatOps.convertToBfloat(applyFloatOp(floatOps, left, builder_.packHalves(builder_.getInt32(0), x)));
  }

  Value applyFloatOp(FloatExpander& floatOps, Value old, Value x) const {
    switch (access_.atomicOp) {
      case AtomicOp::FSub: return floatOps.createSub(old, x);
      case AtomicOp::FMin:
      case AtomicOp::FMinimumNum: return floatOps.createMinMaxNum(Op::FMin, old, x);
      case AtomicOp::FMax:
      case AtomicOp::FMaximumNum: return floatOps.createMinMaxNum(Op::FMax, old, x);
      case AtomicOp::FMinimum: return floatOps.createMinimumMaximum(Op::FMin, old, x);
      case AtomicOp::FMaximum: return floatOps.createMinimumMaximum(Op::FMax, old, x);
      default: return floatOps.createAdd(old, x);
    }
  }

  Builder& builder_;
  const Function& function_;
  IntegerExpander integerOps_;
  MemoryOperand access_;
  unsigned bitWidth_;
  bool returnsValue_;
  Values address_;
  Values data_;
  Value privateAperture_;  // null if the address need not be tested
};

}  // namespace

Value expandAtomicRmw(Builder& builder, Value atomic) {
  if (builder.getFunction().getMemoryOperand(atomic).space == AddressSpace::Gds)
    return expandGdsAtomic(builder, atomic);
  return AtomicExpander(builder, atomic).emitAtomic();
}

}  // namespace riptide::lower
