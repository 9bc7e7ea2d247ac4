// Selection of inputs and control flow, and the instruction-building helpers.
#include "llvm/ADT/STLExtras.h"
#include "r600/selector.h"
#include "support/error.h"

namespace riptide::r600 {

using ir::Op;
using ir::Value;

Function Selector::selectFunction(const CfgInfo& cfgInfo, FrameLayout frame) {
  output_.regs.reserve(function_.getValueCount());
  output_.blocks.emplace_back();
  assignInputRegisters(frame);
  nextBlockReg_ = output_.addReg({.isMutable = true});
  for (const ir::Block& block : function_.blocks)
    for (Value phi : block.phis) values_[phi] = Source::fromReg(output_.addReg({.isMutable = true}));
  for (const StructuredStep& step : structurizeCfg(function_, cfgInfo)) selectStep(step);
  return std::move(output_);
}

/// Precolours the inputs. A kernel receives the work-item ID in GPR 0 and the work-group ID in GPR 1. Private
/// memory is allocated after the inputs.
void Selector::assignInputRegisters(FrameLayout frame) {
  std::vector<Reg> registers;
  const auto assignInput = [&](Value value, unsigned number, unsigned channel) {
    while (registers.size() <= number) {
      registers.push_back(createRegisterGroup(kChannelCount));
      for (Reg reg : output_.groups.back()) output_.regs[reg].number = int16_t(registers.size() - 1);
    }
    values_[value] = Source::fromReg({registers[number].index + channel});
  };
  for (unsigned axis = 0; function_.attributes.isKernel && axis < 3; ++axis) {
    assignInput(function_.preloadedValues[unsigned(ir::getWorkitemIdValue(axis))], 0, axis);
    assignInput(function_.preloadedValues[unsigned(ir::getWorkgroupIdValue(axis))], 1, axis);
  }
  for (Value value : function_.blocks[0].insts)
    if (function_.hasOpcode(value, Op::Argument))
      assignInput(value, function_[value].imm / kChannelCount, function_[value].imm % kChannelCount);

  frame_ = frame;
  firstFrameReg_ = {uint32_t(output_.regs.size())};
  output_.registerCount = registers.size() + frame.rowCount;
  for (unsigned number = registers.size(); number < output_.registerCount; ++number)
    for (unsigned column = 0; column < frame.channelCount; ++column)  // keeps channel X free for addresses
      output_.addReg({.channel = int8_t(kChannelCount - 1 - column),
                      .isMutable = true,
                      .isFrame = true,
                      .number = int16_t(number)});
}

void Selector::selectStep(const StructuredStep& step) {
  using enum StructuredStep::Kind;
  switch (step.kind) {
    case Body: {
      std::vector<Inst>& insts = output_.blocks.back().insts;
      insts.reserve(insts.size() + function_.blocks[step.block].insts.size() + 4);
      for (Value value : function_.blocks[step.block].insts) values_[value] = selectValue(value);
      return;
    }
    case Edge:
      if (step.setsNextBlock) setResult(appendAlu(Opcode::MOV, {Source::fromBits(step.target)}), nextBlockReg_);
      return emitPhiCopies(step.block, step.target);
    case If:
    case BreakIf:
      setPredicate(function_.blocks[step.block].condition, step.negated);
      return endBlock(step.kind == If ? ControlMarker::If : ControlMarker::BreakIf);
    case IfNext:
    case BreakIfPast:
      appendAlu(step.kind == IfNext ? Opcode::PRED_SETE_INT : Opcode::PRED_SETGT_INT,
                {Source::fromReg(nextBlockReg_), Source::fromBits(step.block)});
      return endBlock(step.kind == IfNext ? ControlMarker::If : ControlMarker::BreakIf);
    case Else: return endBlock(ControlMarker::Else);
    case EndIf: return endBlock(ControlMarker::EndIf);
    case Loop: return endBlock(ControlMarker::Loop);
    case EndLoop: return endBlock(ControlMarker::EndLoop);
  }
}

void Selector::endBlock(ControlMarker marker) {
  output_.blocks.back().marker = marker;
  output_.blocks.emplace_back();
  constantRegisters_.clear();
}

void Selector::emitPhiCopies(BlockId from, BlockId to) {
  const std::vector<Value>& phis = function_.blocks[to].phis;
  if (phis.empty()) return;
  const auto& preds = function_.cfg[to].preds;
  // A loop header has exactly two predecessors.
  const bool entersLoop = from < to && std::max(preds.front(), preds.back()) >= to;
  llvm::SmallVector<Source, 8> sources;
  for (Value phi : phis) {
    const Value incoming = getOperand(phi, edgeIndex_[from]);
    // A loop-header phi must be defined before the loop, or its live range would not cover the back edge.
    if (incoming == phi || (function_.hasOpcode(incoming, Op::Undef) && !entersLoop)) {
      sources.emplace_back();
      continue;
    }
    const Source copied = function_[phi].type == ir::Type::Bool ? materializeBool(incoming) : getSource(incoming);
    const bool isOverwritten =
        copied.getReg() >= getSource(phis[0]).getReg() && copied.getReg() < getSource(phi).getReg();
    sources.push_back(isOverwritten ? emitAlu(Opcode::MOV, {copied}) : copied);
  }
  for (auto [phi, copied] : llvm::zip(phis, sources))
    if (copied.kind != Source::Kind::None) setResult(appendAlu(Opcode::MOV, {copied}), getSource(phi).getReg());
}

void Selector::setPredicate(Value condition, bool negated) {
  if (function_.hasOpcode(condition, Op::ICmp) || function_.hasOpcode(condition, Op::FCmp)) {
    const unsigned inversionMask = function_.hasOpcode(condition, Op::ICmp) ? kOrderedOutcomes : kAllOutcomes;
    if (const auto test =
            matchCompare(condition, uint8_t(function_[condition].imm) ^ (negated ? inversionMask : 0))) {
      appendAlu(test->predicateOpcode, {test->x, test->y});
      return;
    }
  }
  Source bits = getSource(condition);
  const bool testsZero = negated != bits.negate;
  bits.negate = false;
  appendAlu(testsZero ? Opcode::PRED_SETE_INT : Opcode::PRED_SETNE_INT, {bits, Source::fromBits(0)});
}

Source Selector::getSource(Value value) const {
  const ir::Inst& inst = function_[value];
  if (inst.op == Op::Undef) return Source::fromBits(0);
  if (inst.op == Op::Const) return Source::fromBits(uint32_t(inst.type == ir::Type::Bool ? -inst.imm : inst.imm));
  if (values_[value].kind == Source::Kind::None)
    throw Unsupported("an alloca of a variable size, or an input of kernels in a shader");
  return values_[value];
}

Inst& Selector::appendInst(Inst::Kind kind, Inst::MemoryOrder order) {
  Inst& inst = output_.blocks.back().insts.emplace_back();
  inst.kind = kind;
  inst.order = order;
  return inst;
}

Inst& Selector::appendAlu(Opcode op, std::span<const Source> sources) {
  if (getEncoding(op, target_) < 0)
    throw Unsupported(op == Opcode::FMA        ? "a fused multiply-add, which requires cypress or cayman"
                      : op == Opcode::MOVA_INT ? "a computed index into private memory before Evergreen"
                                               : std::string("an operation that needs ") + getOpcodeInfo(op).name +
                                                     ", which requires Evergreen or later");
  std::array<Source, 3> operands;
  std::ranges::copy(sources, operands.begin());
  // The constant cache has two read ports, so a third channel pair must be copied to a register.
  if (llvm::all_of(operands, [](Source operand) { return operand.kind == Source::Kind::Constant; }) &&
      operands[0].getConstantPair() != operands[1].getConstantPair() &&
      operands[0].getConstantPair() != operands[2].getConstantPair() &&
      operands[1].getConstantPair() != operands[2].getConstantPair())
    operands[2] = copyToRegister(operands[2]);
  Inst& inst = appendInst(Inst::Kind::Alu);
  inst.op = op;
  inst.hasSideEffects = setsPredicate(op);
  inst.sourceCount = uint8_t(sources.size());
  std::ranges::copy(operands, inst.sourceSlots.begin());
  return inst;
}

Source Selector::setResult(Inst& inst, Reg result) {
  inst.result = result;
  inst.resultCount = 1;
  return Source::fromReg(result);
}

Source Selector::emitAlu(Opcode op, std::span<const Source> sources) {
  const Slots slots = getOpcodeInfo(op).slots;
  const Reg result = output_.addReg();
  if (!isOneOf<Slots::Transcendental, Slots::Multiply>(slots) || !target_.hasFeature(Feature::CaymanInsts))
    return setResult(appendAlu(op, sources), result);
  const unsigned slotCount = slots == Slots::Multiply ? 4 : 3;
  output_.regs[result].channel = int8_t(result.index % slotCount);
  for (unsigned slot = 0; slot < slotCount; ++slot) {
    Inst& part = appendAlu(op, sources);
    part.channel = int8_t(slot);
    part.slotCount = slot == 0 ? slotCount : 0;
    if (part.channel == output_.regs[result].channel) setResult(part, result);
  }
  return Source::fromReg(result);
}

Reg Selector::createRegisterGroup(unsigned count) {
  const auto group = uint32_t(output_.groups.size());
  std::array<Reg, kChannelCount>& members = output_.groups.emplace_back();
  for (unsigned i = 0; i < count; ++i) members[i] = output_.addReg({.channel = int8_t(i), .group = group});
  return members[0];
}

Function selectInstructions(const ir::Function& source, const Target& target, const CfgInfo& cfgInfo,
                            const UseCounts& uses, FrameLayout frame) {
  return Selector(source, target, uses).selectFunction(cfgInfo, frame);
}

}  // namespace riptide::r600
