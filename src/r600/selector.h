// Instruction selection for legalised IR, in structurised order.
//
// Every value is selected at its definition. A pattern that folds an operand reads that operand's sources directly,
// and dead code elimination removes the unused instruction later. A Bool is 0 or all ones; `negate` on its Source
// means that the register holds the complement, which most users can fold.
#pragma once

#include "r600/passes.h"
#include "r600/structurize.h"

namespace riptide::r600 {

class Selector {
 public:
  Selector(const ir::Function& source, const Target& target, const UseCounts& uses)
      : function_(source),
        target_(target),
        uses_(uses),
        values_(source.getValueCount()),
        edgeIndex_(source.cfg.computePredecessorIndices()) {}

  Function selectFunction(const CfgInfo& cfgInfo, FrameLayout frame);

 private:
  using Value = ir::Value;
  using Sources = std::initializer_list<Source>;

  static constexpr unsigned kOrderedOutcomes = ir::outcome::kEqual | ir::outcome::kGreater | ir::outcome::kLess;
  static constexpr unsigned kAllOutcomes = kOrderedOutcomes | ir::outcome::kUnordered;

  /// A comparison that maps to a single instruction.
  struct CompareInst {
    Opcode maskOpcode;
    Opcode predicateOpcode;
    Source x, y;
  };

  // ---- select.cpp
  void assignInputRegisters(FrameLayout frame);
  void selectStep(const StructuredStep& step);
  void endBlock(ControlMarker marker);
  void emitPhiCopies(BlockId from, BlockId to);
  void setPredicate(Value condition, bool negated);
  Source getSource(Value value) const;
  Inst& appendInst(Inst::Kind kind, Inst::MemoryOrder order = Inst::MemoryOrder::None);
  /// Appends an ALU instruction without a result.
  Inst& appendAlu(Opcode op, std::span<const Source> sources);
  Inst& appendAlu(Opcode op, Sources sources) { return appendAlu(op, std::span(sources.begin(), sources.size())); }
  Source setResult(Inst& inst, Reg result);
  Source emitAlu(Opcode op, std::span<const Source> sources);
  Source emitAlu(Opcode op, Sources sources) { return emitAlu(op, std::span(sources.begin(), sources.size())); }
  /// Creates `count` virtual registers in the channels of one hardware register, and returns the first.
  Reg createRegisterGroup(unsigned count);

  // ---- select_alu.cpp
  Source selectValue(Value value);
  Value getOperand(Value value, unsigned index) const { return function_.getOperand(value, index); }
  bool canFoldOperand(Value user, Value operand, ir::Op op) const;
  Source getFloatSource(Value value, bool mayBeAbsolute = true) const;
  /// Returns the Bool `value` without a `negate` modifier, emitting NOT_INT if necessary.
  Source materializeBool(Value value);
  std::optional<CompareInst> matchCompare(Value comparison, unsigned outcomes) const;
  Source selectCompare(Value value);
  Source selectBoolLogic(Value value);
  Source selectConditionalMove(Value value);
  Source tryFuseOperand(Value value, Value inner, Value other);
  Source trySelectBitInsert(Value value, Value inner, Value other);

  // ---- select_target.cpp
  Source selectTargetInst(Value value);
  Source selectFetch(Value load);
  Source copyToRegister(Source source);
  Source copyToChannel(Source source, unsigned channel);
  /// Copies `values` into one hardware register. Value `i` is in channel `i`, unless `hasSwizzle` allows any
  /// channel.
  void buildVector(std::span<const Value> values, std::span<Source> out, bool hasSwizzle);
  Source selectVectorOp(Opcode op, std::span<const Value> operands);
  Source selectFrameAccess(Value value, ir::VliwInstInfo vliwOp);
  Source selectVectorTransfer(Value value, Inst::Kind kind, ir::VliwInstInfo vliwOp);

  const ir::Function& function_;
  const Target& target_;
  const UseCounts& uses_;
  Function output_;
  IdVector<Value, Source> values_;
  std::vector<uint32_t> edgeIndex_;
  std::vector<std::pair<Source, Source>> constantRegisters_;  // constants materialised in the current block
  Reg nextBlockReg_;
  Reg firstFrameReg_;
  FrameLayout frame_;
};

}  // namespace riptide::r600
