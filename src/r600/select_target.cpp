// Selection of memory accesses and of the target instructions in ir/vliw.h.
#include "ir/print.h"
#include "llvm/ADT/STLExtras.h"
#include "r600/selector.h"
#include "support/error.h"

namespace riptide::r600 {

using ir::Op;
using ir::Value;
using ir::VliwInstInfo;
using Order = Inst::MemoryOrder;

Source Selector::selectTargetInst(Value value) {
  const Op op = function_[value].op;
  const auto markSideEffect = [](Inst& inst, Order order) {
    inst.order = order;
    inst.hasSideEffects = true;
    inst.channel = 0;
    return Source{};
  };
  switch (op) {
    case Op::Load: return selectFetch(value);
    case Op::Fence: endBlock(ControlMarker::None); return {};
    case Op::Barrier: return markSideEffect(appendAlu(Opcode::GROUP_BARRIER, {}), Order::Barrier);
    case Op::Return: return {};
    default:
      if (!isTargetInst(op)) throw Unsupported(std::string("the operation ") + ir::getOpName(op));
      if (!VliwInstInfo::isVliwImmediate(function_[value].imm)) throw Unsupported("an operation that only GCN has");
  }
  const VliwInstInfo vliwOp = VliwInstInfo::fromImmediate(function_[value].imm);
  const std::span<const Value> operands = function_.getOperands(value);
  using enum VliwInstInfo::Kind;
  switch (vliwOp.kind) {
    case MulLegacy: return emitAlu(Opcode::MUL, {getFloatSource(operands[0]), getFloatSource(operands[1])});
    case RsqClamped: return emitAlu(Opcode::RECIPSQRT_CLAMPED, {getFloatSource(operands[0])});
    case Dot4: return selectVectorOp(Opcode::DOT4, operands);
    case Cube: return selectVectorOp(Opcode::CUBE, operands);
    case Kill:
      output_.killsPixels = true;
      return markSideEffect(appendAlu(Opcode::KILLGT, {Source::fromBits(0), getFloatSource(operands[0])}),
                            Order::Writes);
    case Texture: return selectVectorTransfer(value, Inst::Kind::Texture, vliwOp);
    case Export: return selectVectorTransfer(value, Inst::Kind::Export, vliwOp);
    case StreamOut: return selectVectorTransfer(value, Inst::Kind::StreamOut, vliwOp);
    case StoreTyped:
      if (!target_.hasFeature(Feature::EvergreenInsts)) throw Unsupported("a typed store before Evergreen");
      return selectVectorTransfer(value, Inst::Kind::Rat, {Rat, uint8_t(RatOp::StoreTyped), 0xf, vliwOp.unit});
    case Rat: return selectVectorTransfer(value, Inst::Kind::Rat, vliwOp);
    case Constant: return {.kind = Source::Kind::Constant, .unit = uint8_t(vliwOp.unit), .value = vliwOp.bits};
    case ReadFrame:
    case WriteFrame: return selectFrameAccess(value, vliwOp);
    case Alu: break;
  }
  const auto opcode = Opcode(vliwOp.code);
  llvm::SmallVector<Source, 3> sources;
  for (Value operand : operands) sources.push_back(getSource(operand));
  if (!isLds(opcode)) return emitAlu(opcode, sources);
  markSideEffect(appendAlu(opcode, sources), Order::Lds);
  if (!writesLdsQueue(opcode)) return {};
  Inst& pop = appendAlu(Opcode::MOV, {Source::fromSelector(selector::kQueue)});
  pop.order = Order::Lds;
  pop.hasSideEffects = pop.isGlued = true;
  return setResult(pop, output_.addReg());
}

Source Selector::selectFetch(Value load) {
  const ir::MemoryOperand& access = function_.getMemoryOperand(load);
  const Source address = copyToRegister(getSource(getOperand(load, ir::slot::kBase)));
  Inst& inst = appendInst(Inst::Kind::Fetch, !access.isSimple()   ? Order::Writes
                                             : access.isInvariant ? Order::None
                                                                  : Order::Reads);
  inst.hasSideEffects = !access.isSimple();
  inst.fields = {{}, uint8_t(access.byteCount), access.cachePolicy, uint32_t(access.offset)};
  inst.sourceCount = 1;
  inst.sourceSlots[0] = address;
  inst.resultCount = uint8_t(divideCeil(access.byteCount, 4));
  inst.result = inst.resultCount == 1 ? output_.addReg() : createRegisterGroup(inst.resultCount);
  return Source::fromReg(inst.result);
}

Source Selector::copyToRegister(Source operand) {
  // A larger cache saves moves, and extends more live ranges.
  constexpr size_t kMaxCachedConstantCount = 8;
  if (operand.getReg()) return operand;
  if (operand.negate) return emitAlu(Opcode::MOV, {operand});
  for (const auto& [constant, reg] : constantRegisters_)
    if (constant.hasSameValue(operand)) return reg;
  if (constantRegisters_.size() == kMaxCachedConstantCount) constantRegisters_.erase(constantRegisters_.begin());
  const Source reg = emitAlu(Opcode::MOV, {operand});
  constantRegisters_.emplace_back(operand, reg);
  return reg;
}

Source Selector::copyToChannel(Source operand, unsigned channel) {
  const int8_t currentChannel = output_.regs[operand.getReg()].channel;
  if (!operand.getReg() || (currentChannel != kAnyChannel && currentChannel != int(channel)))
    operand = emitAlu(Opcode::MOV, {operand});
  output_.regs[operand.getReg()].channel = int8_t(channel);
  return operand;
}

void Selector::buildVector(std::span<const Value> values, std::span<Source> out, bool hasSwizzle) {
  const auto needsRegister = [&](Source operand) {
    return operand.kind != Source::Kind::None &&
           !(hasSwizzle && (operand.isSpecial(selector::kZero) || operand.isSpecial(selector::kOne)));
  };
  uint32_t commonGroup = 0;
  unsigned count = 0;
  bool isAlreadyGrouped = true;
  for (unsigned i = 0; i < values.size(); ++i) {
    out[i] = function_.hasOpcode(values[i], Op::Undef) ? Source{} : getSource(values[i]);
    if (!needsRegister(out[i])) continue;
    const RegInfo& reg = output_.regs[out[i].getReg()];
    if (count++ == 0) commonGroup = reg.group;
    isAlreadyGrouped &= reg.group != 0 && reg.group == commonGroup && (hasSwizzle || reg.channel == int(i));
  }
  if (isAlreadyGrouped) return;
  const auto group = uint32_t(count > 1 ? output_.groups.size() : 0);
  if (group != 0) output_.groups.emplace_back();
  for (unsigned i = 0; i < values.size(); ++i) {
    if (!needsRegister(out[i])) continue;
    const bool isInOtherGroup = group != 0 && output_.regs[out[i].getReg()].group != 0;
    out[i] = copyToChannel(isInOtherGroup ? emitAlu(Opcode::MOV, {out[i]}) : out[i], i);
    if (group == 0) continue;
    output_.regs[out[i].getReg()].group = group;
    output_.groups[group][i] = out[i].getReg();
  }
}

/// Selects DOT4 or CUBE. Each operand is assigned its own channel, so the read ports always suffice.
Source Selector::selectVectorOp(Opcode op, std::span<const Value> operands) {
  static constexpr uint8_t kCubeSources[kChannelCount][2] = {{2, 1}, {2, 0}, {0, 2}, {1, 2}};
  llvm::SmallVector<Source, 8> sources;
  for (Value operand : operands) {
    const Source operandSource = getSource(operand);
    sources.push_back(operandSource.kind == Source::Kind::Special
                          ? operandSource
                          : copyToChannel(operandSource, sources.size() % kChannelCount));
  }
  const bool isCube = op == Opcode::CUBE;
  const Reg result = isCube ? createRegisterGroup(kChannelCount)
                            : output_.addReg({.channel = int8_t(output_.regs.size() % kChannelCount)});
  for (unsigned slot = 0; slot < kChannelCount; ++slot) {
    Inst& part = appendAlu(op, {sources[isCube ? kCubeSources[slot][0] : slot],
                                sources[isCube ? kCubeSources[slot][1] : kChannelCount + slot]});
    part.channel = int8_t(slot);
    part.slotCount = slot == 0 ? kChannelCount : 0;
    if (isCube || part.channel == output_.regs[result].channel)
      setResult(part, {result.index + (isCube ? slot : 0)});
  }
  return Source::fromReg(result);
}

Source Selector::selectFrameAccess(Value value, VliwInstInfo vliwOp) {
  const Value row = getOperand(value, 0);
  const bool writes = vliwOp.kind == VliwInstInfo::Kind::WriteFrame, isDynamicIndex = !function_.isConst(row);
  const uint64_t first = isDynamicIndex ? 0 : function_[row].imm;
  if (first >= frame_.rowCount) return Source::fromBits(0);  // out of bounds
  const Reg frameReg{uint32_t(firstFrameReg_.index + first * frame_.channelCount + vliwOp.code)};
  Source moved = writes ? getSource(getOperand(value, 1)) : Source::fromReg(frameReg);
  moved.relative = isDynamicIndex && !writes;
  if (isDynamicIndex) {
    // The MOV must issue in the next bundle, so it may lock no constants, and MOVA_INT also depends on its data.
    if (moved.kind == Source::Kind::Constant) moved = copyToRegister(moved);
    Inst& load = appendAlu(Opcode::MOVA_INT, {getSource(row), writes && moved.getReg() ? moved : Source{}});
    load.order = Order::FrameLayout;
    load.hasSideEffects = true;
    load.channel = 0;
  }
  Inst& move = appendAlu(Opcode::MOV, {moved});
  move.order = Order::FrameLayout;
  move.hasSideEffects = writes || isDynamicIndex;
  move.isGlued = isDynamicIndex;
  move.relativeResult = isDynamicIndex && writes;
  return setResult(move, writes ? frameReg : output_.addReg());
}

/// Selects a texture fetch, export or memory write, which reads whole four-channel registers.
Source Selector::selectVectorTransfer(Value value, Inst::Kind kind, VliwInstInfo vliwOp) {
  const std::span<const Value> operands = function_.getOperands(value);
  const bool isTexture = kind == Inst::Kind::Texture;
  std::array<Source, 2 * kChannelCount> sources;
  buildVector(operands.first(kChannelCount), sources, isTexture || kind == Inst::Kind::Export);
  buildVector(operands.subspan(kChannelCount), std::span(sources).subspan(kChannelCount), false);
  Inst& inst = appendInst(kind, isTexture ? Order::None : Order::Writes);
  inst.fields = vliwOp;
  inst.sourceSlots = sources;
  inst.sourceCount = uint8_t(operands.size());
  inst.hasSideEffects = !isTexture;
  if (!isTexture) return {};
  inst.resultCount = kChannelCount;
  inst.result = createRegisterGroup(kChannelCount);
  return Source::fromReg(inst.result);
}

}  // namespace riptide::r600
