// The VALU SGPR-read hazard: after the VALU reads an SGPR and the SGPR is overwritten, a later read can return the
// stale value. A wait is required between the write and that read.
//
// On gfx11 the hazard applies to lane-mask reads in wave64: to the first write after such a read (LLVM), and to
// every write until the VALU reads another SGPR (Mesa). On gfx12 it applies to every read, covers the aligned SGPR
// pair, and lasts until the wave ends. At function entry and after a call every SGPR is assumed read, and pending
// writes are waited for before control leaves the function.
#include "gcn/post_ra/hazard_classes.h"
#include "gcn/post_ra/wait_counters.h"

namespace riptide::gcn::post_ra {
namespace {

__extension__ using SgprSet = unsigned __int128;

constexpr SgprSet kHazardSgprs = (SgprSet{1} << reg::kM0.getIndex()) - 1;  // not M0, null or EXEC
constexpr SgprSet kVccSet = SgprSet{3} << reg::kVcc.getIndex();
constexpr SgprSet kEvenSgprs = ~SgprSet{0} / 3;

SgprSet makeSgprSet(Operand operand) {
  return operand.code.isInRange(reg::kSgpr0, reg::kM0.getIndex())
             ? SgprSet{(uint64_t{1} << operand.dwordCount) - 1} << operand.getRegisterIndex() & kHazardSgprs
             : 0;
}

SgprSet widenToPairs(SgprSet set) { return ((set | set >> 1) & kEvenSgprs) * 3; }

struct SgprState {
  SgprSet valuReads = 0;  // read by the vector ALU; on gfx11, since the last write
  SgprSet lastMasks = 0;  // on gfx11, the lane masks of the last vector instruction that read an SGPR
  SgprSet scalarWrites = 0, vectorWrites = 0;

  void widenToTop() { valuReads = lastMasks = scalarWrites = vectorWrites = kHazardSgprs; }

  bool mergeState(const SgprState& other) {
    const SgprState old = *this;
    valuReads |= other.valuReads;
    lastMasks |= other.lastMasks;
    scalarWrites |= other.scalarWrites;
    vectorWrites |= other.vectorWrites;
    return *this != old;
  }

  friend bool operator==(const SgprState&, const SgprState&) = default;
};

class SgprTransfer : public TransferFunction {
 public:
  using State = SgprState;

  explicit SgprTransfer(HazardContext& context)
      : TransferFunction(context.code),
        target_(context.target),
        classes_(context.classes),
        tracksAllReads_(target_.isAtLeast(Generation::Gfx12)) {
    if (!context.code.isEntryPoint) assumeAllRead();
  }

  void visitInst(uint32_t index) {
    const Inst& inst = insts_[index];
    const Classes classes = classes_[index];
    if (inst.op == Op::s_waitcnt_depctr) return applyWait(inst);
    if (tracksAllReads_ && (classes & (is::Vmem | is::Smem))) {
      // Memory instructions read correct values, and all except flat, global and scratch accesses wait for every
      // SGPR write.
      if (!isa::isFlatFamily(isa::getOpInfo(inst.op).format)) state.scalarWrites = state.vectorWrites = 0;
      return;
    }

    SgprSet read = 0, written = 0;
    forEachRead(inst, [&](Operand source) { read |= makeSgprSet(source); });
    if (classes & (is::Salu | is::ValuToScalar))
      forEachWrite(inst, [&](Operand result) { written |= makeSgprSet(result); });
    if (classes & is::LeavesFunction) {
      waitForWrites(index, kHazardSgprs, kHazardSgprs);
      if (isTailCall(inst)) clearLastMasks(index);
    } else if (read != 0) {
      waitForWrites(index, read, (classes & is::Valu) ? read : 0);
    }
    SgprSet& writes = (classes & is::Valu) ? state.vectorWrites : state.scalarWrites;
    if (tracksAllReads_) {
      if (classes & is::Valu) state.valuReads |= widenToPairs(read);
      writes |= written & state.valuReads;
    } else {
      // All written registers are affected, even if only one of them was read as a mask.
      if (written & (state.valuReads | state.lastMasks | state.scalarWrites | state.vectorWrites))
        writes |= written;
      if ((classes & is::Valu) && read != 0) state.lastMasks = 0;
      state.valuReads &= ~written;
      if (classes & is::ReadsMask) {
        state.lastMasks = makeSgprSet((classes & is::DivFmas) ? kVcc : inst.src[2]);
        state.valuReads |= state.lastMasks;
      }
    }
    if (classes & is::Call) assumeAllRead();
  }

  void visitFallthrough(uint32_t end, const Block* next) {
    if (next != nullptr) return;
    waitForWrites(end, kHazardSgprs, kHazardSgprs);
    clearLastMasks(end);
    // Unlike a callee, an epilogue assumes that no SGPR has been read. Four ds_nop (eight in wave64) reset that
    // state.
    if (tracksAllReads_ && state.valuReads != 0)
      for (unsigned i = 0; i < target_.waveSize / 8U; ++i) insertInst(end, {.op = Op::ds_nop});
  }

  State state;

 private:
  void assumeAllRead() { state.valuReads = state.lastMasks = kHazardSgprs; }

  /// Clears the gfx11 lane-mask state with a VALU instruction that reads an SGPR as data and changes no register.
  void clearLastMasks(uint32_t index) {
    if (tracksAllReads_ || state.lastMasks == 0) return;
    constexpr Operand kFirstSgpr{reg::kSgpr0, 1};
    insertInst(index, {.op = Op::v_xor3_b32, .dst = {kFirstVgpr}, .src = {kFirstVgpr, kFirstSgpr, kFirstSgpr}});
    insertInst(index, makeAluWait(target_, alu::kVaVdst));
  }

  void applyWait(const Inst& wait) {
    if (waitsForAlu(wait, alu::kSaSdst)) state.scalarWrites = 0;
    if (waitsForAlu(wait, alu::kVaVcc)) state.vectorWrites &= ~kVccSet;
    if (waitsForAlu(wait, alu::kVaSdst)) state.vectorWrites &= kVccSet;
  }

  void waitForWrites(uint32_t index, SgprSet saluWriteMask, SgprSet valuWriteMask) {
    const SgprSet vectorWrites = state.vectorWrites & valuWriteMask;
    const unsigned fields = ((state.scalarWrites & saluWriteMask) ? alu::kSaSdst : 0) |
                            ((vectorWrites & kVccSet) ? alu::kVaVcc : 0) |
                            ((vectorWrites & ~kVccSet) ? alu::kVaSdst : 0);
    if (fields == 0) return;
    const Inst wait = makeAluWait(target_, fields);
    insertInst(index, wait);
    applyWait(wait);
  }

  const Target& target_;
  std::span<const Classes> classes_;
  const bool tracksAllReads_;
};

}  // namespace

void resolveSgprHazards(HazardContext& context) {
  if (hasSgprHazard(context.target)) context.runDataflow(SgprTransfer(context));
}

}  // namespace riptide::gcn::post_ra
