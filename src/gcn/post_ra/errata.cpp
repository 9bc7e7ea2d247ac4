// Workarounds for hardware errata that wait states cannot mitigate.
#include <algorithm>

#include "gcn/post_ra/dataflow.h"
#include "gcn/post_ra/passes.h"
#include "gcn/post_ra/wait_counters.h"
#include "support/error.h"

namespace riptide::gcn {
namespace post_ra {
namespace {

/// A longer search for the last VCC write omits more redundant VCCZ refreshes, but costs compile time.
constexpr unsigned kVccSearchInstCount = 32;
constexpr unsigned kVgprGranule = 8;
constexpr int32_t kDepthExportTarget = 8;

class ErrataFixer {
 public:
  ErrataFixer(Code& code, const Target& target) : code_(code), insts_(code.insts), target_(target) {}

  void runPass() {
    for (uint32_t index = 0; index < insts_.size(); ++index) {
      const OpInfo& info = isa::getOpInfo(insts_[index].op);
      switch (insts_[index].op) {
        case Op::s_cbranch_vccz:
        case Op::s_cbranch_vccnz: refreshVccz(index); break;
        case Op::v_lshlrev_b64:
        case Op::v_lshrrev_b64:
        case Op::v_ashrrev_i64: relocateShiftAmount(index); break;
        case Op::v_pk_add_f32:
        case Op::v_pk_mul_f32:
        case Op::v_pk_fma_f32: commutePackedSources(insts_[index]); break;
        case Op::exp: enableFirstChannel(insts_[index]); break;
        case Op::s_dcache_inv:
        case Op::s_gl1_inv: isolateInvalidation(index); break;
        default:
          if (info.hasTrait(trait::kAlwaysGds)) isolateGdsOperation(index);
          if (insts_[index].form == isa::Form::DualX) insertWaitBeforeVopd(index);
      }
    }
    applyInsertions(insts_, insertions_);
  }

 private:
  void insertInst(uint32_t before, const Inst& inst) { insertions_.push_back({before, inst}); }

  void insertSoftWait(uint32_t before, unsigned kinds) {
    for (Inst& wait : Wait::createForKinds(target_, kinds).encodeInsts(target_)) {
      wait.fields.flags = hint::kSoftWait;
      insertInst(before, wait);
    }
  }

  bool isLastVccWriteFull(uint32_t index) const {
    for (uint32_t distance = 1; distance <= std::min(index, kVccSearchInstCount); ++distance) {
      const Inst& inst = insts_[index - distance];
      if (inst.op == Op::label || isCall(inst.op)) return false;
      for (const Operand result : inst.dst)
        if (areOverlapping(result, kVcc))
          return result.dwordCount == 2 && isa::getOpInfo(inst.op).format != Format::Smem;
    }
    return false;
  }

  /// Recomputes VCCZ before the branch at `index` if it may be stale. Before gfx10 only a 64-bit write of VCC
  /// updates VCCZ. Before gfx8 a returning scalar load also corrupts it.
  void refreshVccz(uint32_t index) {
    if (target_.isAtLeast(Generation::Gfx10)) return;
    if (!target_.isAtLeast(Generation::Gfx8)) {
      insertSoftWait(index, memory::kScalar);
    } else if (isLastVccWriteFull(index)) {
      return;
    }
    insertInst(index, makeUnaryInst(Op::s_mov_b64, kVcc, kVcc));
  }

  /// From gfx90a a 64-bit shift reads its amount as a VGPR pair, and miscomputes if that pair extends past the
  /// allocated VGPRs. Copies the amount to the destination register. If the destination overlaps the shifted value,
  /// swaps the last two VGPRs with an unused pair around the instruction instead.
  void relocateShiftAmount(uint32_t index) {
    Inst& shift = insts_[index];
    if (!target_.hasFeature(Feature::Shift64HighRegBug) || !shift.src[0].isVgpr()) return;
    const unsigned nextVgpr = shift.src[0].getRegisterIndex() + 1;
    if (nextVgpr % kVgprGranule != 0 || nextVgpr < code_.vgprCount) return;
    if (!areOverlapping(shift.dst[0], shift.src[1])) {
      const Operand resultLow{shift.dst[0].code, 1};
      insertInst(index, makeUnaryInst(Op::v_mov_b32, resultLow, shift.src[0]));
      shift.src[0] = resultLow;
      return;
    }
    const unsigned lastPair = nextVgpr - 2;
    unsigned sparePair = 0;
    while (readsRegister(shift, isa::makeVgpr(sparePair, 2)) || writesRegister(shift, isa::makeVgpr(sparePair, 2)))
      sparePair += 2;
    for (Operand* operand : {&shift.dst[0], &shift.src[0], &shift.src[1]})
      if (areOverlapping(*operand, isa::makeVgpr(lastPair, 2)))
        operand->code = PhysicalRegister::makeVgpr(operand->getRegisterIndex() - lastPair + sparePair);
    for (const uint32_t before : {index, index + 1})
      for (const unsigned half : {0U, 1U})
        insertInst(before,
                   makeUnaryInst(Op::v_swap_b32, isa::makeVgpr(sparePair + half), isa::makeVgpr(lastPair + half)));
  }

  /// An ordered-count or GWS instruction must be the only outstanding GDS operation, and must not be the last
  /// instruction of the wave.
  void isolateGdsOperation(uint32_t index) {
    insertSoftWait(index, memory::kLds);
    insertInst(index + 1, makeImmediateInst(Op::s_waitcnt, 0));
    insertInst(index + 1, makeImmediateInst(Op::s_nop, 0));
  }

  /// gfx950 computes a wrong low element if op_sel is set for src1 of a packed f32 operation but not for src0. In
  /// an FMA it must not be set for src1 or src2 at all; selection copies the operands that commuting cannot fix.
  void commutePackedSources(Inst& inst) const {
    if (!target_.hasFeature(Feature::PackedF32OpSelBug)) return;
    const auto hasOpSel = [&](unsigned index) { return (inst.src[index].mods & isa::mod::kHigh) != 0; };
    if (hasOpSel(1) && !hasOpSel(0)) std::swap(inst.src[0], inst.src[1]);
    if (inst.op == Op::v_pk_fma_f32 && (hasOpSel(1) || hasOpSel(2)))
      throw Unsupported(
          "v_pk_fma_f32 with op_sel set for src2 or for both src0 and src1 (gfx950 hardware erratum)");
  }

  /// Enables the X channel: early gfx6 processors drop a colour or depth export without it.
  void enableFirstChannel(Inst& inst) const {
    if (!target_.hasFeature(Feature::ExportMaskBug) || inst.fields.offset > kDepthExportTarget ||
        inst.src[0].isPresent())
      return;
    const Operand* enabled = std::ranges::find_if(inst.src, &Operand::isPresent);
    if (enabled == std::end(inst.src)) return;
    inst.src[0] = *enabled;
    if (inst.fields.flags & isa::flag::kCompressed) inst.src[1] = inst.src[0];
  }

  /// From gfx10 an invalidation of the scalar cache must not be adjacent to another scalar memory instruction.
  void isolateInvalidation(uint32_t index) {
    if (!target_.isAtLeast(Generation::Gfx10)) return;
    for (const uint32_t before : {index, index + 1}) insertInst(before, makeImmediateInst(Op::s_nop, 0));
  }

  /// Waits for all outstanding VGPR writes before a VOPD pair that has the interlock hazard. Only inline assembly
  /// contains such pairs.
  void insertWaitBeforeVopd(uint32_t index) {
    const Inst &x = insts_[index], &y = insts_[index + 1];
    if (target_.hasFeature(Feature::VopdInterlockHazard) &&
        (areInSameBank(x.src[0], y.src[0], 2) || areInSameBank(x.src[1], y.src[1], 2)))
      insertInst(index, makeAluWait(target_, alu::kVaVdst));
  }

  const Code& code_;
  std::vector<Inst>& insts_;
  const Target& target_;
  Insertions insertions_;
};

}  // namespace
}  // namespace post_ra

void applyErrataWorkarounds(Code& code, const Target& target) { post_ra::ErrataFixer(code, target).runPass(); }

}  // namespace riptide::gcn
