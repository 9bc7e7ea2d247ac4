// The non-expiring hazards of RDNA, which persist until an instruction of a given class clears them.
//
// Each rule is a separate data-flow problem, whose state is the set of hazardous registers. At function entry and
// after a call that is every register. All hazards are mitigated before an epilogue or a tail call, whose code
// assumes that none is pending.
#include "gcn/post_ra/hazard_classes.h"
#include "gcn/post_ra/wait_counters.h"

namespace riptide::gcn::post_ra {
namespace {

using namespace is;
using enum OperandGroup;

enum class Mitigation : uint8_t {
  WaitVmVsrc,
  WaitSaSdst,
  WaitStores,
  ScalarMove,
  VectorMove,
  VectorNop,
  SetVaVdstField
};

struct Rule {
  std::optional<Feature> feature;  // nullopt: all targets from gfx11
  Classes first;
  OperandGroup firstOperands;
  Classes second;
  OperandGroup secondOperands;
  Classes clearedBy;
  Mitigation mitigation;
  Classes requiredBetween = 0;
};

// clang-format off
constexpr Rule kRules[] = {
  // A VMEM or DS instruction reads its SGPRs late, and may observe a later scalar write.
  {Feature::VmemToScalarWriteHazard, Vmem | Ds, ScalarSources,  ComputeSalu | Smem, Results,
   Valu | WaitsForVmVsrc, Mitigation::WaitVmVsrc},
  // An SMEM instruction reads its SGPRs late, and may observe a later VALU write.
  {Feature::SmemToVectorWriteHazard, Smem, ScalarSources,  ValuToScalar, Results,
   ComputeSalu | WaitsForLgkm, Mitigation::ScalarMove},
  // v_cmpx may change EXEC before another unit has read it.
  {Feature::VcmpxExecWarHazard, NonValuReadsExec, Any,  ValuToExec, Any,
   ValuToSgpr | WaitsForSaSdst, Mitigation::WaitSaSdst},
  // v_permlane does not wait for the EXEC that v_cmpx writes.
  {Feature::VcmpxPermlaneHazard, ValuToExec, Any,  Permlane, Any,
   NonNopValu, Mitigation::VectorMove},
  // Across a branch, an LDS access and a VMEM access are not ordered with respect to each other's source reads.
  {Feature::LdsBranchVmemWarHazard, Ds | LoadToLds, Any,  Vmem, Any,
   Ds | Vmem | WaitsForStores, Mitigation::WaitStores, Branch},
  {Feature::LdsBranchVmemWarHazard, Vmem, Any,  Ds | LoadToLds, Any,
   Ds | Vmem | WaitsForStores, Mitigation::WaitStores, Branch},
  // A WMMA result is forwarded only to the accumulator operand of the next WMMA.
  {std::nullopt, Wmma, Results,  Wmma, Factors,
   Valu, Mitigation::VectorNop},
  // A direct LDS load writes its VGPR without waiting for earlier instructions that use that VGPR.
  {std::nullopt, Valu, Registers,  LdsDirect, Results,
   Memory | WaitsForVaVdst, Mitigation::SetVaVdstField},
  {std::nullopt, Vmem | Ds, Registers,  LdsDirect, Results,
   Valu | Export | WaitsForVmVsrc, Mitigation::WaitVmVsrc},
};
// clang-format on

struct HazardState {
  RegisterSet registers;
  bool isPending = false;
  bool isArmed = false;  // an instruction of class Rule::requiredBetween has executed, or the rule has none

  void widenToTop() {
    registers.insertAll();
    isPending = isArmed = true;
  }

  bool mergeState(const HazardState& other) {
    if (!other.isPending) return false;
    const HazardState old = *this;
    registers |= other.registers;
    isPending = true;
    isArmed |= other.isArmed;
    return *this != old;
  }

  friend bool operator==(const HazardState&, const HazardState&) = default;
};

class HazardTransfer : public TransferFunction {
 public:
  using State = HazardState;

  HazardTransfer(HazardContext& context, const Rule& rule)
      : TransferFunction(context.code), target_(context.target), classes_(context.classes), rule_(rule) {
    if (!context.code.isEntryPoint) state.widenToTop();
  }

  void visitInst(uint32_t index) {
    const Classes classes = classes_[index];
    // A flat access is classified as VMEM but may address LDS, so it does not clear an LDS/VMEM hazard.
    const bool mayClear =
        rule_.requiredBetween == 0 || isa::getOpInfo(insts_[index].op).format != isa::Format::Flat;
    if ((classes & Return) && isTailCall(insts_[index])) resolveAtExit(index);
    if (state.isPending) {
      const bool isHazard = (classes & rule_.second) && state.isArmed && usesHazardousRegister(insts_[index]);
      if (isHazard) insertMitigation(index);
      state.isArmed |= (classes & rule_.requiredBetween) != 0;
      if (isHazard || (mayClear && (classes & rule_.clearedBy))) state = {};
    }
    if (classes & rule_.first) {
      const auto markHazardous = [&](Operand operand) { state.registers.insert(operand); };
      forEachOperand(insts_[index], rule_.firstOperands, markHazardous);
      forEachNsaAddress(insts_[index], target_, markHazardous);
      state.isPending = true;
      state.isArmed |= rule_.requiredBetween == 0;
    }
    if (classes & Call) state.widenToTop();
  }

  void visitFallthrough(uint32_t end, const Block* next) {
    if (next == nullptr) resolveAtExit(end);
  }

  State state;

 private:
  /// Mitigates any pending hazard before control leaves the function. The second instruction is unknown, so the
  /// mitigation cannot use its operands or fields.
  void resolveAtExit(uint32_t index) {
    const bool wasPending = state.isPending;
    state = {};
    if (!wasPending) return;
    if (rule_.mitigation == Mitigation::VectorMove) {
      insertInst(index, makeUnaryInst(Op::v_mov_b32, kFirstVgpr, kFirstVgpr));
      if (target_.isAtLeast(Generation::Gfx11)) insertInst(index, makeAluWait(target_, alu::kVaVdst));
    } else if (rule_.mitigation == Mitigation::SetVaVdstField) {
      insertInst(index, makeAluWait(target_, alu::kVaVdst));
    } else {
      insertMitigation(index);
    }
  }

  bool usesHazardousRegister(const Inst& inst) const {
    bool found = false;
    forEachOperand(inst, rule_.secondOperands,
                   [&](Operand operand) { found |= state.registers.intersects(operand); });
    return found;
  }

  void insertMitigation(uint32_t index) {
    switch (rule_.mitigation) {
      case Mitigation::WaitVmVsrc: return insertInst(index, makeAluWait(target_, alu::kVmVsrc));
      case Mitigation::WaitSaSdst: return insertInst(index, makeAluWait(target_, alu::kSaSdst));
      case Mitigation::WaitStores:
        return insertInst(index, Wait::createForKinds(target_, memory::kVectorStores).encodeInsts(target_)[0]);
      case Mitigation::ScalarMove:
        return insertInst(index, makeUnaryInst(Op::s_mov_b32, kNull, {isa::code::kZero, 1}));
      case Mitigation::VectorNop: return insertInst(index, {.op = Op::v_nop});
      case Mitigation::SetVaVdstField: insts_[index].fields.control &= ~15U; return;
      case Mitigation::VectorMove: {  // the hardware discards v_nop too early to clear the hazard
        const Operand source{insts_[index].src[0].code, 1};
        insertInst(index, makeUnaryInst(Op::v_mov_b32, source, source));
        if (hasPartialForwardingHazard(target_)) insertInst(index, makeAluWait(target_, alu::kVaVdst));
      }
    }
  }

  const Target& target_;
  std::span<const Classes> classes_;
  const Rule& rule_;
};

}  // namespace

void resolveNonExpiringHazards(HazardContext& context) {
  for (const Rule& rule : kRules) {
    if (rule.feature ? !context.target.hasFeature(*rule.feature) : !context.target.isAtLeast(Generation::Gfx11))
      continue;
    const bool mayOccur =
        context.containsClass(rule.second) && (context.containsClass(rule.first) || context.hasIncomingHazards());
    const bool mayReachExit = context.hasTailCallOrEpilogue && context.containsClass(rule.first | Call);
    if (mayOccur || mayReachExit) context.runDataflow(HazardTransfer(context, rule));
  }
}

}  // namespace riptide::gcn::post_ra
