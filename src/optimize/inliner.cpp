// The caller is traversed once, in canonical order, and each callee is copied through the builder in place of its
// call. That folds constant arguments into the copy. The caller's users of a result are created again, which folds
// them too, and cancels the packing of values into dwords.
#include "optimize/inliner.h"

#include "ir/by_value.h"
#include "ir/preloaded_values.h"
#include "ir/requirements.h"
#include "llvm/ADT/STLExtras.h"
#include "optimize/cfg_utils.h"
#include "optimize/passes.h"
#include "support/error.h"

namespace riptide::optimize {
namespace {

using namespace ir;

/// Inlining can grow a function exponentially, and the bodies of a chain of calls quadratically. These limits on
/// InlinableBody::size and chainSize trade the largest accepted input for memory and compile time.
constexpr uint64_t kMaxFunctionSize = 1 << 23;
constexpr uint64_t kMaxChainSize = 2 * kMaxFunctionSize;

uint64_t computeSize(const Function& function) {
  uint64_t size = function.getValueCount() + function.operandPool.size() + function.cfg.size();
  for (const InlineAsm& assembly : function.inlineAsms) size += assembly.text.size();
  size += function.aliasScopes.scopes.size();
  for (const AliasScopeSet& set : function.aliasScopes.sets) size += set.scopes.size();
  return size;
}

const InlinableBody* findBody(const AbstractCall& call, std::span<const InlinableBody> bodies) {
  const bool hasBody =
      call.isAlwaysInline && call.callee < bodies.size() && !bodies[call.callee].function.blocks.empty();
  return hasBody ? &bodies[call.callee] : nullptr;
}

/// Creates `original`, an instruction of `source`, with new `operands` and `imm`. Its known bits may say more than
/// the builder infers, as for a load with a range. They remain valid if they were derived from no more than is
/// known about the new operands.
Value recreateInst(Builder& builder, const Function& source, Value original, const Values& operands, uint64_t imm) {
  const Inst inst = source[original];
  const uint32_t firstNewIndex = builder.getFunction().getValueCount();
  const Value copy = builder.createInst(inst.op, inst.type, operands, imm, inst.flags & ~flag::kDivergent);
  if (copy.index < firstNewIndex || builder[copy].op != inst.op) return copy;
  for (const auto [oldOperand, operand] : llvm::zip(source.getOperands(original), operands))
    if ((builder[operand].possibleOnes & ~source[oldOperand].possibleOnes) != 0 ||
        builder[operand].signBitCount < source[oldOperand].signBitCount)
      return copy;
  builder.addKnownBits(copy, inst);
  return copy;
}

/// Copies one callee to the builder's insertion point, and leaves that at the end of the copy.
class BodyCloner {
 public:
  BodyCloner(Builder& builder, Value call, const Function& callee, SourceIdMapper mapSourceId)
      : builder_(builder),
        function_(builder.getFunction()),
        callValue_(call),
        call_(function_.abstractCalls[function_[call].imm]),
        callee_(callee),
        mapSourceId_(mapSourceId),
        valueMap_(callee.getValueCount()) {}

  /// Returns the results.
  Values cloneBody() {
    if (countValues(call_.signature.parameters) != countValues(callee_.signature.parameters) ||
        countValues(call_.signature.results) != countValues(callee_.signature.results))
      throw Unsupported("an inlined call whose arguments or results are not passed as the callee expects");
    cloneFrame();
    cloneAliasScopes();
    passArguments();
    for (const Value input : callee_.preloadedValues)
      if (input) valueMap_[input] = resolvePreloadedValue(builder_, PreloadedValue(callee_[input].imm));
    const Value stackTop =
        callee_.attributes.hasDynamicStack ? builder_.appendInst(Op::GetStackTop, Type::B32, {}) : Value{};

    cloneBlocks();

    function_.inheritSourceId(callValue_);
    if (stackTop) builder_.appendInst(Op::SetStackTop, Type::Void, {&stackTop, 1});
    for (size_t object = firstObject_; object < function_.frame.size(); ++object)
      createLifetimeMarker(object, false);
    inheritAttributes();
    return results_;
  }

 private:
  Value createLifetimeMarker(size_t object, bool isStart) {
    const Value address = builder_.createInst(Op::FrameAddress, Type::B32, {}, object);
    builder_.appendInst(Op::Lifetime, Type::Void, {&address, 1}, isStart ? 1 : 0);
    return address;
  }

  /// The callee's objects live only during the call, so that different calls can share their memory.
  void cloneFrame() {
    firstObject_ = function_.frame.size();
    if (callee_.frame.empty()) return;
    llvm::append_range(function_.frame, callee_.frame);
    std::vector<bool> hasStartMarker(callee_.frame.size());
    for (const Block& block : callee_.blocks) {
      for (Value value : block.insts) {
        if (!callee_.hasOpcode(value, Op::Lifetime) || callee_[value].imm == 0) continue;
        const Inst& address = callee_[callee_.getOperand(value, 0)];
        if (address.op == Op::FrameAddress) hasStartMarker[address.imm] = true;
      }
    }
    for (size_t object = 0; object < callee_.frame.size(); ++object)
      if (!hasStartMarker[object]) createLifetimeMarker(firstObject_ + object, true);
  }

  void passArguments() {
    for (const Parameter& parameter : call_.signature.parameters) {
      for (uint32_t index = 0; index < parameter.valueCount; ++index) {
        Value argument = function_.getOperand(callValue_, arguments_.size());
        if (parameter.byValue) {
          function_.frame.push_back({parameter.byValue->byteCount, parameter.byValue->getCopyAlign()});
          const Value copy = createLifetimeMarker(function_.frame.size() - 1, true);
          copyByValueObject(builder_, *parameter.byValue, copy, argument);
          argument = copy;
        }
        arguments_.push_back(argument);
      }
    }
  }

  /// The callee's entry continues the current block, and the caller continues the callee's exit block.
  void cloneBlocks() {
    const BlockId entry = builder_.getBlock();
    const BlockId blockOffset = function_.cfg.size() - 1;
    const auto mapBlock = [&](BlockId block) { return block == 0 ? entry : block + blockOffset; };
    for (BlockId block = 1; block < callee_.cfg.size(); ++block) function_.addBlock();
    Values incompletePhis;
    BlockId exit = kNoBlock;
    for (BlockId block = 0; block < callee_.cfg.size(); ++block) {
      const Cfg::Node& node = callee_.cfg[block];
      builder_.setBlock(mapBlock(block));
      for (BlockId pred : node.preds) function_.cfg[mapBlock(block)].preds.push_back(mapBlock(pred));
      for (BlockId succ : node.succs) function_.cfg[mapBlock(block)].succs.push_back(mapBlock(succ));
      const bool isLoopHeader = llvm::any_of(node.preds, [&](BlockId pred) { return pred >= block; });
      for (Value phi : callee_.blocks[block].phis) {
        setSourceId(phi);
        valueMap_[phi] = builder_.createPhi(callee_[phi].type, isLoopHeader ? Values() : mapOperands(phi));
        if (isLoopHeader) incompletePhis.push_back(phi);
      }
      for (Value value : callee_.blocks[block].insts) {
        setSourceId(value);
        valueMap_[value] = cloneInst(value);
        if (callee_.hasOpcode(value, Op::AbstractReturn)) exit = mapBlock(block);
      }
      if (const Value condition = callee_.blocks[block].condition)
        function_.blocks[mapBlock(block)].condition = mapValue(condition);
    }
    for (Value phi : incompletePhis) function_.setOperands(valueMap_[phi], mapOperands(phi));
    if (exit == kNoBlock) {  // the callee never returns
      exit = function_.addBlock();
      results_.assign(countValues(call_.signature.results), builder_.createUndef(Type::B32));
    }
    builder_.setBlock(exit);
  }

  void setSourceId(Value value) {
    SourceMap& sourceMap = function_.sourceMap;
    if (!sourceMap.isTrackingEnabled()) return;
    const SourceInstructionId calleeId = callee_.sourceMap.getSourceId(value.index);
    if (calleeId == lastCalleeId_) return;
    lastCalleeId_ = calleeId;
    sourceMap.setSourceId(function_.getValueCount(),
                          mapSourceId_(call_.callee, calleeId, sourceMap.getSourceId(callValue_.index)));
  }

  Value mapValue(Value value) {
    Value& mapped = valueMap_[value];
    if (mapped) return mapped;
    const Inst& leaf = callee_[value];
    checkInvariant(isConstOrUndef(leaf.op), "a callee uses a value before its definition");
    mapped = leaf.op == Op::Const ? builder_.getConstant(leaf.type, leaf.imm) : builder_.createUndef(leaf.type);
    return mapped;
  }

  Values mapOperands(Value value) {
    Values operands;
    for (Value operand : callee_.getOperands(value)) operands.push_back(mapValue(operand));
    return operands;
  }

  Value cloneInst(Value value) {
    const Inst& inst = callee_[value];
    if (inst.op == Op::AbstractArgument) return arguments_[inst.imm];
    const Values operands = mapOperands(value);
    if (inst.op != Op::AbstractReturn)
      return recreateInst(builder_, callee_, value, operands, cloneImmediate(value));
    results_ = operands;
    return {};
  }

  /// Copies the table entry that the immediate of `value` refers to, if any, and returns the new immediate.
  uint64_t cloneImmediate(Value value) {
    const Inst& inst = callee_[value];
    if (hasMemoryOperand(inst.op)) {
      const size_t index = function_.memoryOperands.size();
      cloneMemoryOperand(callee_.getMemoryOperand(value));
      if (hasSourceMemoryOperand(inst.op)) cloneMemoryOperand(callee_.getSourceMemoryOperand(value));
      return index;
    }
    switch (inst.op) {
      case Op::FrameAddress: return firstObject_ + inst.imm;
      case Op::ObjectPointer: {
        Pointee pointee = Pointee::fromImmediate(inst.imm);
        pointee.underlyingObject = mapUnderlyingObject(pointee.underlyingObject);
        return pointee.toImmediate();
      }
      case Op::AbstractCall: {
        AbstractCall& call = function_.abstractCalls.emplace_back(callee_.abstractCalls[inst.imm]);
        // A tail call of the callee is one of the caller only if the inlined call is.
        if (call_.tailKind == TailKind::None) call.tailKind = TailKind::None;
        return function_.abstractCalls.size() - 1;
      }
      case Op::InlineAsm:
        recordAgprReferences(function_.attributes, function_.inlineAsms.emplace_back(callee_.inlineAsms[inst.imm]));
        return function_.inlineAsms.size() - 1;
      default: return inst.imm;
    }
  }

  void cloneMemoryOperand(MemoryOperand access) {
    access.underlyingObject = mapUnderlyingObject(access.underlyingObject);
    access.aliasScopes = scopeSetMap_[access.aliasScopes];
    access.noAliasScopes = scopeSetMap_[access.noAliasScopes];
    if (access.formatted) requestWqmForDerivatives(function_.attributes, access.formatted);
    function_.memoryOperands.push_back(access);
  }

  /// The ids of all other objects are the same in every function.
  uint32_t mapUnderlyingObject(uint32_t object) const {
    const bool isStackObject = object >= kFirstStackObject && object - kFirstStackObject < callee_.frame.size();
    return isStackObject ? uint32_t(object + firstObject_) : object;
  }

  /// A scope holds only within one call, so each copy gets scopes of its own.
  void cloneAliasScopes() {
    AliasScopeTable& table = function_.aliasScopes;
    const auto firstScope = uint32_t(table.scopes.size());
    for (const AliasScope& scope : callee_.aliasScopes.scopes) table.scopes.push_back({firstScope + scope.domain});
    for (AliasScopeSet set : callee_.aliasScopes.sets) {
      for (uint32_t& scope : set.scopes) scope += firstScope;
      scopeSetMap_.push_back(table.addSet(std::move(set)));
    }
  }

  /// A call does not switch the floating-point mode, so the copy runs in the caller's, as the callee would.
  void inheritAttributes() {
    Attributes& attributes = function_.attributes;
    const Attributes& inherited = callee_.attributes;
    attributes.hasDynamicStack |= inherited.hasDynamicStack;
    attributes.accessesStackTop |= inherited.accessesStackTop;
    attributes.changesExecMode |= inherited.changesExecMode;
    attributes.mayChangeFloatMode |= inherited.mayChangeFloatMode;
    if (inherited.mayChangeFloatMode) attributes.denormalMode = std::nullopt;
    if (inherited.minVgprs != 0) raiseVgprLimit(builder_, inherited.minVgprs);
  }

  Builder& builder_;
  Function& function_;
  Value callValue_;
  const AbstractCall call_;  // a copy, because the table grows
  const Function& callee_;
  SourceIdMapper mapSourceId_;

  IdVector<Value, Value> valueMap_;
  size_t firstObject_ = 0;
  llvm::SmallVector<AliasScopeSetId> scopeSetMap_{kNoAliasScopes};
  SourceInstructionId lastCalleeId_ = 0;
  Values arguments_;
  Values results_;
};

class Inliner {
 public:
  Inliner(Builder& builder, std::span<const InlinableBody> bodies, SourceIdMapper mapSourceId)
      : builder_(builder),
        function_(builder.getFunction()),
        bodies_(bodies),
        mapSourceId_(mapSourceId),
        size_(computeSize(function_)) {}

  void runPass() {
    BlockSplitter splitter(function_);
    const auto isInlined = [&](Value value) { return findCalleeBody(value) != nullptr; };
    for (BlockId block = 0, blockCount = function_.cfg.size(); block < blockCount; ++block) {
      const bool needsSplit =
          !function_.cfg[block].succs.empty() && llvm::any_of(function_.blocks[block].insts, isInlined);
      const BlockId tail = needsSplit ? splitter.moveSuccessors(block) : kNoBlock;
      for (Value value : builder_.rewriteBlock(block)) visitInst(value);
      if (needsSplit) builder_.createJump(tail);
    }
    splitter.updatePredecessors();
    replacements_.applyToFunction(function_);
  }

 private:
  const InlinableBody* findCalleeBody(Value value) const {
    if (!function_.hasOpcode(value, Op::AbstractCall)) return nullptr;
    return findBody(function_.abstractCalls[function_[value].imm], bodies_);
  }

  void visitInst(Value value) {
    const Op op = function_[value].op;
    if (op == Op::AbstractResult && function_.getOperand(value, 0) == lastCall_)
      return replacements_.addReplacement(value, lastResults_[function_[value].imm]);
    const auto isReplaced = [&](Value operand) { return replacements_(operand) != operand; };
    if (hasTrait(op, trait::Pure) && llvm::any_of(function_.getOperands(value), isReplaced)) {
      Values operands;
      for (Value operand : function_.getOperands(value)) operands.push_back(replacements_(operand));
      return replacements_.addReplacement(value,
                                          recreateInst(builder_, function_, value, operands, function_[value].imm));
    }
    replacements_.applyToOperands(function_, value);
    const InlinableBody* body = findCalleeBody(value);
    if (body == nullptr) return builder_.insertInst(value);
    size_ += body->size;
    if (size_ > kMaxFunctionSize)
      throw Unsupported("more than " + std::to_string(kMaxFunctionSize) +
                        " instructions and operands after inlining");
    lastCall_ = value;
    lastResults_ = BodyCloner(builder_, value, body->function, mapSourceId_).cloneBody();
  }

  Builder& builder_;
  Function& function_;
  std::span<const InlinableBody> bodies_;
  SourceIdMapper mapSourceId_;
  uint64_t size_;
  ReplacementMap replacements_;
  Value lastCall_;
  Values lastResults_;
};

}  // namespace

bool inlineCalls(Builder& builder, std::span<const InlinableBody> bodies, SourceIdMapper mapSourceId) {
  const auto hasBody = [&](const AbstractCall& call) { return findBody(call, bodies) != nullptr; };
  if (llvm::none_of(builder.getFunction().abstractCalls, hasBody)) return false;
  orderBlocks(builder);
  Inliner(builder, bodies, mapSourceId).runPass();
  return true;
}

InlinableBody makeInlinableBody(const Builder& builder, std::span<const InlinableBody> bodies) {
  InlinableBody body{builder.getFunction()};
  Builder bodyBuilder(body.function, builder.getTarget());
  orderBlocks(bodyBuilder);
  eliminateDeadCode(body.function);
  body.size = computeSize(body.function);
  for (const AbstractCall& call : body.function.abstractCalls)
    if (const InlinableBody* callee = findBody(call, bodies))
      body.chainSize = std::max(body.chainSize, callee->chainSize);
  body.chainSize += body.size;
  if (body.chainSize > kMaxChainSize)
    throw Unsupported("nested inlined calls whose copies have more than " + std::to_string(kMaxChainSize) +
                      " instructions and operands in total");
  return body;
}

}  // namespace riptide::optimize
