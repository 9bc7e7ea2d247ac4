#include "gcn/post_ra/inst_emitter.h"

#include "ir/call_abi.h"
#include "isa/constants.h"
#include "isa/encoding/legality.h"

namespace riptide::gcn {

using enum isa::Op;
using isa::OperandType;

InstEmitter::Source InstEmitter::makeConstant(uint32_t bits, unsigned dwordCount) const {
  return {
      {isa::findInlineConstant(bits, OperandType::B32, target_).value_or(isa::code::kLiteral), uint8_t(dwordCount)},
      bits};
}

isa::Inst& InstEmitter::emitInst(isa::Op op, Source result, std::initializer_list<Source> sources,
                                 int32_t immediate) {
  isa::Inst& inst = code_.insts.emplace_back();
  inst.op = op;
  inst.dst[0] = result.operand;
  inst.fields.offset = immediate;
  isa::Operand* slot = inst.src;
  for (const Source& source : sources) {
    *slot++ = source.operand;
    if (source.operand.isLiteral()) inst.literal = source.bits;
  }
  return inst;
}

InstEmitter::Source InstEmitter::materializeInScratchSgpr(uint32_t bits) {
  if (scratchSgprValue_ != bits) emitInst(s_mov_b32, acquireScratchSgprs(), {makeConstant(bits)});
  scratchSgprValue_ = bits;
  return makeRegister(frame_.scratchSgprPair);
}

/// Merges a move into the preceding move if they write the two halves of an aligned pair. Returns whether it did.
bool InstEmitter::widenLastMove(isa::Op narrowOp, isa::Op wideOp, PhysicalRegister to, Source from) {
  if (wideOp == v_mov_b64 && !isa::isAvailable(wideOp, target_)) wideOp = v_pk_mov_b32;
  if (code_.insts.empty() || !isa::isAvailable(wideOp, target_)) return false;
  isa::Inst& last = code_.insts.back();
  const bool isLowHalf = to.getIndex() % 2 == 0;
  const PhysicalRegister otherHalf(to.getBank(), to.getIndex() ^ 1);
  if (last.op != narrowOp || last.dst[0].code != otherHalf || last.form != isa::Form::Native ||
      last.fixup != isa::Fixup::None || (to >= reg::kTtmp0 && to < reg::kExec))
    return false;
  const isa::OperandCode low = isLowHalf ? from.operand.code : last.src[0].code;
  const isa::OperandCode high = isLowHalf ? last.src[0].code : from.operand.code;
  std::optional<isa::OperandCode> pair;
  if (low.isInlineInteger() && high.isInlineInteger()) {
    const uint64_t bits = isa::getInlineConstantValue(high, OperandType::B32) << 32 |
                          uint32_t(isa::getInlineConstantValue(low, OperandType::B32));
    pair = isa::findInlineConstant(bits, OperandType::B64, target_);
  } else if ((low.isSgpr() || low == reg::kVcc || low.isVgpr()) && low.getRegister().getIndex() % 2 == 0 &&
             high == low.getRegister() + 1) {
    pair = low;
  }
  if (!pair || (wideOp == v_pk_mov_b32 && pair->isInlineConstant() && *pair != isa::code::kZero)) return false;
  last.op = wideOp;
  last.dst[0] = {isLowHalf ? to : otherHalf, 2};
  last.src[0] = {*pair, 2};
  if (wideOp != v_pk_mov_b32) return true;
  last.src[0].mods = isa::mod::kOpSelHi;
  last.src[1] = {*pair, 2, isa::mod::kHigh | isa::mod::kOpSelHi};
  return true;
}

void InstEmitter::emitBranch(isa::Op op, uint32_t label) {
  emitInst(op, {}, {}, int32_t(label)).fixup = isa::Fixup::Label;
  scratchSgprValue_.reset();  // a long branch clobbers the scratch SGPRs
}

void InstEmitter::emitMove(PhysicalRegister to, Source from) {
  const isa::Operand result{to, 1};
  if (from.operand == result) return;
  if (result.isAgpr()) {
    const bool isDirect = from.operand.isVgpr() || from.operand.code.isInlineConstant();
    if (from.operand.isAgpr() && isa::isAvailable(v_accvgpr_mov_b32, target_)) {
      emitInst(v_accvgpr_mov_b32, {result}, {from});
      return;
    }
    if (!isDirect) emitMove(getAgprCopyVgpr(), from);
    emitInst(v_accvgpr_write_b32, {result}, {isDirect ? from : makeRegister(getAgprCopyVgpr())});
  } else if (from.operand.isAgpr()) {
    emitInst(v_accvgpr_read_b32, {result}, {from});
  } else {
    const isa::Op op = result.isVgpr() ? v_mov_b32 : s_mov_b32;
    if (!widenLastMove(op, result.isVgpr() ? v_mov_b64 : s_mov_b64, to, from)) emitInst(op, {result}, {from});
  }
}

/// Swaps registers `a` and `b`. SCC may be live, so SGPRs are not swapped with s_xor.
void InstEmitter::emitSwap(PhysicalRegister a, PhysicalRegister b) {
  if (!a.isVgpr()) {
    const PhysicalRegister temporary =
        a.isAgpr() ? getAgprCopyVgpr(1) : acquireScratchSgprs().operand.getRegister();
    emitMove(temporary, makeRegister(a));
    emitMove(a, makeRegister(b));
    emitMove(b, makeRegister(temporary));
  } else if (isa::isAvailable(v_swap_b32, target_)) {
    emitInst(v_swap_b32, makeRegister(a), {makeRegister(b)});
  } else {
    for (const PhysicalRegister result : {a, b, a})
      emitInst(v_xor_b32, makeRegister(result), {makeRegister(a), makeRegister(b)});
  }
}

void InstEmitter::emitParallelCopy(std::span<const Move> moves) {
  // For each register index: the index that is copied to it, and the number of pending copies that read it.
  std::array<uint16_t, kRegistersPerBank> sourceOf{};
  std::array<uint16_t, kRegistersPerBank> readerCounts{};
  RegisterSet pending;
  for (const Move& copy : moves) {
    sourceOf[copy.to.getIndex()] = uint16_t(copy.from.getIndex());
    pending.insert(copy.to.getIndex());
    ++readerCounts[copy.from.getIndex()];
  }
  const PhysicalRegister base(moves[0].to.getBank(), 0);
  for (RegisterSet candidates = pending; !candidates.empty();) {
    for (unsigned to = candidates.popFirst(); pending.contains(to) && readerCounts[to] == 0; to = sourceOf[to]) {
      emitMove(base + to, makeRegister(base + sourceOf[to]));
      pending.erase(to);
      --readerCounts[sourceOf[to]];
    }
  }
  // Only cycles remain. Each swap completes one destination and moves the value of `first` along the cycle.
  while (!pending.empty()) {
    const unsigned first = pending.popFirst();
    for (unsigned to = first; sourceOf[to] != first; pending.erase(to)) {
      emitSwap(base + to, base + sourceOf[to]);
      to = sourceOf[to];
    }
  }
}

/// Merges register `reg` into the preceding frame access if both registers and offsets are consecutive. Returns
/// whether it did.
bool InstEmitter::widenLastAccess(bool isStore, PhysicalRegister reg, Source base, uint32_t offset) {
  const bool followsAccess = code_.insts.size() == lastAccessEnd_;
  lastAccessEnd_ = code_.insts.size() + 1;  // the caller emits an access unless it is merged
  if (!followsAccess) return false;
  isa::Inst& last = code_.insts.back();
  isa::Operand& data = isStore ? last.src[1] : last.dst[0];
  if (data.dwordCount == 0 || data.dwordCount == 4 || data.getRegister() + data.dwordCount != reg ||
      last.src[2] != base.operand || last.fields.offset + 4U * data.dwordCount != offset ||
      data.getRegisterIndex() % getTupleAlignment(Bank::Vgpr, 2, target_) != 0)
    return false;
  lastAccessEnd_ = code_.insts.size();
  static_assert(areConsecutive({scratch_load_b32, scratch_load_b64, scratch_load_b96, scratch_load_b128}));
  static_assert(areConsecutive({scratch_store_b32, scratch_store_b64, scratch_store_b96, scratch_store_b128}));
  last.op = isa::Op(unsigned(last.op) + 1);
  ++data.dwordCount;
  return true;
}

void InstEmitter::emitFrameAccess(bool isStore, PhysicalRegister reg, uint32_t offset) {
  if (reg.isAgpr() && !target_.hasFeature(Feature::UnifiedVgprs)) {
    if (isStore) emitMove(getAgprCopyVgpr(), makeRegister(reg));
    emitFrameAccess(isStore, getAgprCopyVgpr(), offset);
    if (!isStore) emitMove(reg, makeRegister(getAgprCopyVgpr()));
    return;
  }
  const bool isFlat = target_.hasFeature(Feature::FlatScratch);
  const isa::Op op =
      isFlat ? (isStore ? scratch_store_b32 : scratch_load_b32) : (isStore ? buffer_store_b32 : buffer_load_b32);
  Source base = !code_.isEntryPoint ? makeRegister(abi::kStackPointer) : isFlat ? Source{} : makeConstant(0);
  const bool needsBase = isFlat && code_.isEntryPoint && !target_.hasFeature(Feature::ArchitectedFlatScratch);
  if (needsBase || !isa::getOffsetRange(op, target_).contains(offset)) {
    const Source scaledOffset = makeConstant(offset * getStackScale());
    offset = 0;
    if (code_.isEntryPoint)
      emitInst(s_mov_b32, acquireScratchSgprs(), {scaledOffset});
    else
      emitInst(s_add_i32, acquireScratchSgprs(), {base, scaledOffset});
    base = acquireScratchSgprs();
  }
  if (isFlat && widenLastAccess(isStore, reg, base, offset)) return;
  const Source data = makeRegister(reg);
  emitInst(op, isStore ? Source{} : data,
           {{},
            isStore ? data : Source{},
            isFlat ? base : makeRegister(abi::kScratchDescriptor, 4),
            isFlat ? Source{} : base},
           int32_t(offset));
}

void InstEmitter::emitLaneAccess(bool isStore, PhysicalRegister reg, unsigned index) {
  const Source vgpr = makeRegister(frame_.sgprSpillVgprs[index / target_.waveSize]);
  const Source lane = makeConstant(index % target_.waveSize);
  if (isStore)
    emitInst(v_writelane_b32, vgpr, {makeRegister(reg), lane});
  else
    emitInst(v_readlane_b32, makeRegister(reg), {vgpr, lane});
}

void InstEmitter::emitSgprFrameAccess(bool isStore, PhysicalRegister reg, uint32_t offset) {
  // The scratch SGPRs hold the address and SCC, so exec is saved in the VGPR lanes after the data lane.
  const unsigned dataLane = (frame_.sgprSpillVgprs.size() - 1) * target_.waveSize;
  const unsigned dwordCount = target_.getLaneMaskDwordCount();
  const Source scc = makeRegister(frame_.scratchSgprPair + 1);
  if (isStore) emitLaneAccess(true, reg, dataLane);
  for (unsigned i = 0; i < dwordCount; ++i) emitLaneAccess(true, reg::kExec + i, dataLane + 1 + i);
  emitInst(getLaneMaskOpcode(s_mov_b32, target_), makeExecOperand(), {makeConstant(1, dwordCount)});
  emitInst(s_cselect_b32, scc, {makeConstant(1), makeConstant(0)});
  emitFrameAccess(isStore, frame_.sgprSpillVgprs.back(), offset);
  emitInst(s_cmp_lg_u32, {}, {scc, makeConstant(0)});
  for (unsigned i = 0; i < dwordCount; ++i) emitLaneAccess(false, frame_.scratchSgprPair + i, dataLane + 1 + i);
  emitInst(getLaneMaskOpcode(s_mov_b32, target_), makeExecOperand(), {acquireScratchSgprs(dwordCount)});
  if (!isStore) emitLaneAccess(false, reg, dataLane);
}

}  // namespace riptide::gcn
