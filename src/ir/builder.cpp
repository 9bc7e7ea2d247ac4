#include "ir/builder.h"

#include "ir/fold.h"
#include "llvm/ADT/APFloat.h"

namespace riptide::ir {

const std::vector<Value>& Builder::takeBlockInsts(BlockId block) {
  block_ = block;
  std::vector<Value>& insts = function_.blocks[block].insts;
  originalInsts_.assign(insts.begin(), insts.end());
  insts.clear();
  return originalInsts_;
}

void Builder::createBranch(Value condition, BlockId ifTrue, BlockId ifFalse) {
  function_.blocks[block_].condition = condition;
  createJump(ifTrue);
  createJump(ifFalse);
}

Value Builder::createPhi(Type type, std::span<const Value> incoming) {
  const Value value = function_.insts.addElement({.op = Op::Phi, .type = type, .block = block_});
  function_.setOperands(value, incoming);
  function_.blocks[block_].phis.push_back(value);
  inferKnownBits(value);
  return value;
}

Values Builder::createLoop(Values state, llvm::function_ref<Value(Values&)> body) {
  const BlockId header = function_.addBlock();
  createJump(header);
  setBlock(header);
  const Values initial = state;
  for (Value& value : state) value = createPhi(getIntegerType(value));
  const Values phis = state;
  const Value shouldRepeat = body(state);
  for (unsigned i = 0; i < phis.size(); ++i) function_.setOperands(phis[i], std::array{initial[i], state[i]});
  const BlockId exit = function_.addBlock();
  createBranch(shouldRepeat, header, exit);
  setBlock(exit);
  return state;
}

Values Builder::createIfThen(Value condition, Values state, llvm::function_ref<void(Values&)> body) {
  const BlockId thenBlock = function_.addBlock();
  const BlockId join = function_.addBlock();
  createBranch(condition, thenBlock, join);
  const Values initial = state;
  setBlock(thenBlock);
  body(state);
  createJump(join);
  setBlock(join);
  for (unsigned i = 0; i < state.size(); ++i)
    state[i] = createPhi(getIntegerType(state[i]), std::array{initial[i], state[i]});
  return state;
}

Value Builder::getConstant(Type type, uint64_t bits) {
  if (type == Type::B16) type = Type::B32;
  bits &= makeLowMask(getBitWidth(type));
  Value& cached = function_.constants.findOrInsert(ValueTable::combineHash(uint64_t(type), bits), [&](Value other) {
    return function_[other].imm == bits && function_[other].type == type;
  });
  if (!cached) {
    cached = function_.insts.addElement({.op = Op::Const, .type = type, .imm = bits});
    inferKnownBits(cached);
  }
  return cached;
}

Value Builder::getFloatConstant(Type type, double value) {
  if (type == Type::B64) return getInt64(std::bit_cast<uint64_t>(value));
  if (type == Type::B32) return getFloat32(float(value));
  llvm::APFloat half(value);
  bool inexact = false;
  half.convert(llvm::APFloat::IEEEhalf(), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return getInt32(uint32_t(half.bitcastToAPInt().getZExtValue()));
}

Value Builder::getZero(Type type) {
  return getDwordCount(type) <= 2 ? getConstant(type, 0) : createConcat(Values(getDwordCount(type), getInt32(0)));
}

Value Builder::createUndef(Type type) {
  const Value value = function_.insts.addElement({.op = Op::Undef, .type = type});
  inferKnownBits(value);
  return value;
}

Value Builder::getPreloadedValue(PreloadedValue kind) {
  Value& value = function_.preloadedValues[unsigned(kind)];
  if (value) return value;
  const bool isPerLane = isWorkitemId(kind) || kind == PreloadedValue::WorkitemIds;
  value = function_.insts.addElement({.op = Op::Input,
                                      .type = is64BitValue(kind) ? Type::B64 : Type::B32,
                                      .flags = InstFlags(isPerLane ? flag::kAlwaysDivergent | flag::kDivergent : 0),
                                      .imm = uint64_t(kind)});
  inferKnownBits(value);
  return value;
}

Value Builder::appendInst(Op op, Type type, std::span<const Value> operands, uint64_t imm, InstFlags flags) {
  const auto first = uint32_t(function_.operandPool.size());
  for (Value operand : operands) {
    function_.operandPool.push_back(operand);
    // Propagating divergence here lets passes that run after uniformity analysis query their own new instructions.
    flags |= function_[operand].flags & flag::kDivergent;
  }
  const Value value{function_.getValueCount()};
  // Constructed in place: a copy from a stack temporary would stall on store forwarding.
  function_.insts.emplace_back() = {.op = op,
                                    .type = type,
                                    .flags = flags,
                                    .firstOperand = first,
                                    .operandCount = uint32_t(operands.size()),
                                    .imm = imm};
  inferKnownBits(value);
  insertInst(value);
  return value;
}

Value Builder::createInst(Op op, Type type, std::span<const Value> operands, uint64_t imm, InstFlags flags) {
  // Fast path: floating-point arithmetic dominates shaders and is never folded.
  if (isOneOf<Op::FAdd, Op::FMul, Op::Fma, Op::FMad, Op::FDiv, Op::FMin, Op::FMax>(op))
    return appendInst(op, type, operands, imm, flags);
  if (const Value folded = foldInst(*this, op, type, operands, imm, flags)) return folded;
  const Value value = appendInst(op, type, operands, imm, flags);
  // An ObjectPointer keeps its facts even for the LDS variable at address 0.
  const bool isZero = function_[value].possibleOnes == 0 && hasTrait(op, trait::Pure) && !isWiderThan64Bits(type) &&
                      op != Op::ObjectPointer;
  return isZero ? getConstant(type, 0) : value;
}

Value Builder::createMemoryInst(Op op, Type type, std::span<const Value> operands, const MemoryOperand& access) {
  function_.memoryOperands.push_back(access);
  return appendInst(op, type, operands, function_.memoryOperands.size() - 1);
}

Value Builder::createLoad(Value address, const MemoryOperand& access) {
  return createMemoryInst(Op::Load, getTupleType(divideCeil(access.byteCount, 4)), std::array{address, getInt32(0)},
                          access);
}

void Builder::createStore(Value address, Value data, const MemoryOperand& access) {
  createMemoryInst(Op::Store, Type::Void, std::array{address, getInt32(0), data}, access);
}

void Builder::createMemoryCopy(Op op, Value destination, const MemoryOperand& destinationAccess, Value source,
                               const MemoryOperand& sourceAccess, Value length) {
  createMemoryInst(op, Type::Void, std::array{destination, source, length}, destinationAccess);
  function_.memoryOperands.push_back(sourceAccess);
}

Value Builder::createExtendInReg(Value a, unsigned bitCount, bool isSigned) {
  if (bitCount == getBitWidth(getIntegerType(a)) || (isSigned && fitsSigned(a, bitCount))) return a;
  if (!isSigned) return createAnd(a, makeLowMask(bitCount));
  if (getType(a) != Type::B64) return createInst(Op::FieldS, Type::B32, {a, getInt32(0), getInt32(bitCount)});
  if (bitCount <= 32) return createExtendTo64(createExtendInReg(extractLow(a), bitCount, true), true);
  const Value lowHalf = extractLow(a);
  return createConcat(lowHalf, createExtendInReg(extractHigh(a), bitCount - 32, true));
}

Value Builder::createFloatOp(Op op, Type type, std::initializer_list<Value> operands, InstFlags flags) {
  if (type != Type::B16 || target_.hasFeature(Feature::Insts16Bit) || !hasTrait(op, trait::Float))
    return createInst(op, type, operands, 0, flags);
  Values promoted;
  for (Value operand : operands)
    promoted.push_back(op == Op::Ldexp && !promoted.empty() ? operand
                                                            : createInst(Op::F16ToF32, Type::B32, {operand}));
  return createInst(Op::F32ToF16, Type::B16, {createInst(op, Type::B32, promoted, 0, flags)});
}

Value Builder::createFCmp(Comparison predicate, Type type, Value a, Value b, InstFlags flags) {
  if (type == Type::B16 && !target_.hasFeature(Feature::Insts16Bit)) {
    a = createInst(Op::F16ToF32, Type::B32, {a});
    b = createInst(Op::F16ToF32, Type::B32, {b});
    type = Type::B32;
  }
  predicate.type = type;
  return createInst(Op::FCmp, Type::Bool, {a, b}, predicate.toImmediate(), flags);
}

void Builder::appendDwords(Value value, llvm::SmallVectorImpl<Value>& out) {
  const unsigned dwordCount = getDwordCount(getType(value));
  for (unsigned i = 0; i < dwordCount; ++i) out.push_back(dwordCount == 1 ? value : createExtract(value, i));
}

}  // namespace riptide::ir
