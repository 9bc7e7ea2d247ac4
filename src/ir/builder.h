// The IR builder. Each new instruction is first simplified (fold.cpp) and then annotated with its known bits
// (known_bits.cpp), so the importer and the lowering passes can emit the general case and still get compact code.
#pragma once

#include <array>
#include <initializer_list>
#include <optional>

#include "ir/function.h"
#include "llvm/ADT/STLExtras.h"
#include "support/bits.h"
#include "target/target.h"

namespace riptide::ir {

/// The source of one byte of a dword. If `value` is null, the byte is zero (`mustBeZero`) or undefined.
struct ByteSource {
  Value value;
  uint8_t byte = 0;
  bool mustBeZero = false;
};
using DwordBytes = std::array<ByteSource, 4>;

/// A bit field of `value`, zero- or sign-extended to a dword.
struct BitField {
  Value value;
  unsigned offset = 0;
  unsigned bitCount = 0;
  bool isSigned = false;
};

using Values = llvm::SmallVector<Value, 8>;

class Builder {
 public:
  Builder(Function& function, const Target& target) : function_(function), target_(target) {}

  Function& getFunction() const { return function_; }
  const Target& getTarget() const { return target_; }
  const Inst& operator[](Value value) const { return function_[value]; }
  Type getType(Value value) const { return function_[value].type; }

  // ---- Insertion point: the end of the current block
  BlockId getBlock() const { return block_; }
  void setBlock(BlockId block) { block_ = block; }
  /// Appends `value`, which must not be in any block's instruction list, to the current block.
  void insertInst(Value value) {
    function_[value].block = block_;
    function_.blocks[block_].insts.push_back(value);
  }
  /// Clears `block`, makes it the current block and returns its former instructions, for a pass to reinsert or
  /// replace. New instructions inherit the source instruction id of the element most recently read from the
  /// returned range.
  auto rewriteBlock(BlockId block) {
    return llvm::map_range(takeBlockInsts(block), [this](Value value) {
      function_.inheritSourceId(value);
      return value;
    });
  }
  void createJump(BlockId target) { function_.cfg.addEdge(block_, target); }
  void createBranch(Value condition, BlockId ifTrue, BlockId ifFalse);
  /// Creates a phi in the current block. `incoming` may be empty, and the operands set later.
  Value createPhi(Type type, std::span<const Value> incoming = {});

  /// Creates a do-while loop. `body` updates the loop-carried `state` and returns the condition for another
  /// iteration.
  Values createLoop(Values state, llvm::function_ref<Value(Values&)> body);
  /// Creates an if-then region that executes `body` if `condition` is true. `body` updates `state`, which is merged
  /// by phis in the join block.
  Values createIfThen(Value condition, Values state, llvm::function_ref<void(Values&)> body);

  // ---- Constants
  Value getConstant(Type type, uint64_t bits);
  Value getInt32(uint32_t bits) { return getConstant(Type::B32, bits); }
  Value getInt64(uint64_t bits) { return getConstant(Type::B64, bits); }
  Value getBool(bool value) { return getConstant(Type::Bool, value); }
  /// Creates a Bool with the given `value` that is opaque to constant folding.
  Value createOpaque(bool value) { return appendInst(Op::Opaque, Type::Bool, std::array{getBool(value)}); }
  Value getFloat32(float value) { return getInt32(std::bit_cast<uint32_t>(value)); }
  Value getFloatConstant(Type type, double value);
  Value getZero(Type type);
  Value createUndef(Type type);
  Value getPreloadedValue(PreloadedValue kind);

  // ---- Generic instructions
  Value createInst(Op op, Type type, std::span<const Value> operands, uint64_t imm = 0, InstFlags flags = 0);
  Value createInst(Op op, Type type, std::initializer_list<Value> operands, uint64_t imm = 0, InstFlags flags = 0) {
    return createInst(op, type, std::span(operands.begin(), operands.size()), imm, flags);
  }
  /// Appends the instruction without simplifying it.
  Value appendInst(Op op, Type type, std::span<const Value> operands, uint64_t imm = 0, InstFlags flags = 0);
  Value createTargetInst(TargetInstInfo op, Type type, std::initializer_list<Value> operands) {
    return createInst(Op::TargetInst, type, operands, op.toImmediate());
  }
  Value createMemoryInst(Op op, Type type, std::span<const Value> operands, const MemoryOperand& access);
  Value createLoad(Value address, const MemoryOperand& access);
  void createStore(Value address, Value data, const MemoryOperand& access);
  /// Creates `op`, a MemoryCopy or a MemoryMove, of `length` bytes. `length` is a B64.
  void createMemoryCopy(Op op, Value destination, const MemoryOperand& destinationAccess, Value source,
                        const MemoryOperand& sourceAccess, Value length);

  // ---- Pointers (pointers.cpp). A buffer fat pointer is one tuple
  Value createPointerAdd(Value pointer, Value offset, AddressSpace space, InstFlags flags = 0);
  /// `apertureBase` is required for a cast from LDS or scratch, and null otherwise.
  Value createAddressSpaceCast(Value pointer, AddressSpaceCast cast, Value apertureBase = {});
  Value createObjectPointer(Value pointer, Pointee pointee) {
    return createInst(Op::ObjectPointer, getIntegerType(pointer), {pointer}, pointee.toImmediate());
  }
  bool isFatPointer(Value pointer) const { return getDwordCount(getType(pointer)) == kFatPointerDwordCount; }
  /// Returns the offset dword of a fat pointer, or all of any other `pointer`. replaceOffsetField is its setter.
  Value getOffsetField(Value pointer) { return isFatPointer(pointer) ? extractLow(pointer) : pointer; }
  Value replaceOffsetField(Value pointer, Value offset);
  /// Returns the operands that precede the data in a Load, Store or Atomic of `pointer`.
  Values getAddressOperands(Value pointer);

  // ---- Integers, at the width of the first operand
  Type getIntegerType(Value value) const { return getType(value) == Type::B16 ? Type::B32 : getType(value); }
  Value createBinaryOp(Op op, Value a, Value b, InstFlags flags = 0) {
    return createInst(op, getIntegerType(a), {a, b}, 0, flags);
  }
  Value createAdd(Value a, Value b) { return createBinaryOp(Op::Add, a, b); }
  Value createSub(Value a, Value b) { return createBinaryOp(Op::Sub, a, b); }
  Value createMul(Value a, Value b) { return createBinaryOp(Op::Mul, a, b); }
  Value createAnd(Value a, Value b) { return createBinaryOp(Op::And, a, b); }
  Value createOr(Value a, Value b) { return createBinaryOp(Op::Or, a, b); }
  Value createXor(Value a, Value b) { return createBinaryOp(Op::Xor, a, b); }
  Value createNot(Value a) { return createXor(a, getConstantLike(a, ~uint64_t{0})); }
  Value createNeg(Value a) { return createSub(getConstantLike(a, 0), a); }
  Value createAdd(Value a, uint64_t bits) { return createAdd(a, getConstantLike(a, bits)); }
  Value createAnd(Value a, uint64_t bits) { return createAnd(a, getConstantLike(a, bits)); }
  Value createShl(Value a, unsigned amount) { return createBinaryOp(Op::Shl, a, getInt32(amount)); }
  Value createLShr(Value a, unsigned amount) { return createBinaryOp(Op::LShr, a, getInt32(amount)); }
  Value createAShr(Value a, unsigned amount) { return createBinaryOp(Op::AShr, a, getInt32(amount)); }
  Value getConstantLike(Value typeSource, uint64_t bits) { return getConstant(getIntegerType(typeSource), bits); }
  Value createICmp(Comparison predicate, Value a, Value b) {
    predicate.type = getIntegerType(a);
    return createInst(Op::ICmp, Type::Bool, {a, b}, predicate.toImmediate());
  }
  Value createICmp(Comparison predicate, Value a, uint64_t bits) {
    return createICmp(predicate, a, getConstantLike(a, bits));
  }
  Value createSelect(Value condition, Value a, Value b) {
    return createInst(Op::Select, getIntegerType(a), {condition, a, b});
  }
  /// Zero- or sign-extends the low `bitCount` bits of `a` to the width of its type, B32 or B64.
  Value createExtendInReg(Value a, unsigned bitCount, bool isSigned);
  /// Zero- or sign-extends the B32 `a` to B64.
  Value createExtendTo64(Value a, bool isSigned) {
    return createConcat(a, isSigned ? createAShr(a, 31) : getInt32(0));
  }

  // ---- Floating point
  /// Creates a floating-point operation. Promotes B16 to B32 if the target has no 16-bit arithmetic.
  Value createFloatOp(Op op, Type type, std::initializer_list<Value> operands, InstFlags flags = 0);
  Value createFCmp(Comparison predicate, Type type, Value a, Value b, InstFlags flags = 0);

  // ---- Tuples and bytes
  Value createExtract(Value source, unsigned first, unsigned dwordCount = 1) {
    return createInst(Op::Extract, getTupleType(dwordCount), {source}, first);
  }
  Value extractLow(Value pair) { return createExtract(pair, 0); }
  Value extractHigh(Value pair) { return createExtract(pair, 1); }
  Value createConcat(std::span<const Value> dwords) {
    return createInst(Op::Concat, getTupleType(dwords.size()), dwords);
  }
  Value createConcat(Value low, Value high) { return createInst(Op::Concat, Type::B64, {low, high}); }
  void appendDwords(Value value, llvm::SmallVectorImpl<Value>& out);
  /// The default number of instructions that traceByte looks through. Trades removed permutations for compile time.
  static constexpr unsigned kMaxByteTraceDepth = 3;
  /// Returns the source of byte `byte` of `value`, looking through up to `depth` shifts, masks and permutations.
  ByteSource traceByte(Value value, unsigned byte, unsigned depth = kMaxByteTraceDepth) const;
  /// Like `traceByte`, for 16-bit half 0 or 1. Returns a null value unless both bytes come from one half of one
  /// value.
  ByteSource traceHalf(Value value, unsigned half, unsigned depth = 1) const;
  std::optional<BitField> matchBitField(Value value) const;
  /// Returns `value` without any extension or mask that leaves its low `bitCount` bits unchanged.
  Value stripExtension(Value value, unsigned bitCount) const;
  Value gatherBytes(DwordBytes bytes);
  Value packHalves(Value low, Value high);

  // ---- Known bits
  uint64_t getUnsignedMax(Value value) const { return function_[value].possibleOnes; }
  bool fitsUnsigned(Value value, unsigned bitCount) const { return getUnsignedMax(value) <= makeLowMask(bitCount); }
  bool fitsSigned(Value value, unsigned bitCount) const {
    return getBitWidth(getIntegerType(value)) - function_[value].signBitCount < bitCount;
  }
  /// Returns whether `value` is an Add, or an Or whose operands are known to have no set bit in common.
  bool isExactSum(Value value) const {
    return function_.hasOpcode(value, Op::Add) ||
           (function_.hasOpcode(value, Op::Or) &&
            (getUnsignedMax(function_.getOperand(value, 0)) & getUnsignedMax(function_.getOperand(value, 1))) == 0);
  }
  /// Like `isExactSum`, but also accepts `or disjoint`, which equals the sum unless it is poison.
  bool isSum(Value value) const {
    return isExactSum(value) ||
           (function_.hasOpcode(value, Op::Or) && (function_[value].flags & flag::kNoUnsignedWrap));
  }
  /// Records that `value <= maximum`. The bound must hold at every execution of the definition of `value`.
  void assumeAtMost(Value value, uint64_t maximum);
  /// Adds the known bits of `facts` to those of `value`, under the same condition.
  void addKnownBits(Value value, const Inst& facts);
  void inferKnownBits(Value value) {
    Inst& inst = function_[value];
    if (!isScalarType(inst.type)) return;
    if (inst.type != Type::B16 && !hasTrait(inst.op, trait::Float)) return updateKnownBits(value);
    inst.possibleOnes = makeLowMask(inst.type == Type::B64 ? 64 : 32);
  }

 private:
  const std::vector<Value>& takeBlockInsts(BlockId block);
  void updateKnownBits(Value value);

  Function& function_;
  const Target& target_;
  BlockId block_ = 0;
  std::vector<Value> originalInsts_;
};

}  // namespace riptide::ir
