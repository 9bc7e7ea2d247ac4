// Hazards that require a minimum number of wait states between two instructions. Each intervening instruction
// counts as one wait state, and s_nop supplies the remainder.
//
// The data-flow state lists the recent instructions that start some rule, with their distance. All of them must
// expire before control transfers to another function, whose code is unknown.
#include <algorithm>
#include <bit>

#include "gcn/post_ra/hazard_classes.h"
#include "support/error.h"

namespace riptide::gcn::post_ra {
namespace {

using namespace is;
using enum OperandGroup;

// NOLINTBEGIN(readability-identifier-naming)
enum Families : uint16_t {
  Gcn1 = 1 << 0,
  Gcn2To3 = 1 << 1,
  Gcn5 = 1 << 2,
  Cdna1 = 1 << 3,
  Cdna2 = 1 << 4,
  Cdna3 = 1 << 5,
  Cdna4 = 1 << 6,
  Rdna1 = 1 << 7,
  Rdna2 = 1 << 8,
  Rdna4 = 1 << 9,
  Cdna3On = Cdna3 | Cdna4,
  Cdna2On = Cdna2 | Cdna3On,
  Gcn5On = Gcn5 | Cdna1 | Cdna2On,
  AllGcn = Gcn1 | Gcn2To3 | Gcn5On,
};
// NOLINTEND(readability-identifier-naming)

unsigned getFamily(const Target& target) {
  if (target.isAtLeast(Generation::Gfx11)) return target.isAtLeast(Generation::Gfx12) ? Rdna4 : 0;
  if (target.isAtLeast(Generation::Gfx10)) return target.hasFeature(Feature::NsaToVmemBug) ? Rdna1 : Rdna2;
  if (target.hasFeature(Feature::Gfx940Insts)) return target.hasFeature(Feature::Gfx950WaitStates) ? Cdna4 : Cdna3;
  if (target.hasFeature(Feature::Agprs)) return target.hasFeature(Feature::Gfx90aInsts) ? Cdna2 : Cdna1;
  return target.isAtLeast(Generation::Gfx9) ? Gcn5 : target.isAtLeast(Generation::Gfx7) ? Gcn2To3 : Gcn1;
}

/// A wait-state count, optionally relative to the MFMA pass count of the first instruction.
struct Distance {
  enum Base : uint8_t { Fixed, Passes, PassesAndOneIfOverTwo };
  constexpr Distance(int waitStateCount, Base base = Fixed)
      : waitStateCount(int8_t(waitStateCount)), base(base) {}  // NOLINT
  int8_t waitStateCount;
  Base base;
};
constexpr Distance makePassDistance(int extraCount) { return {extraCount, Distance::Passes}; }
constexpr Distance makeSlowPassDistance(int extraCount) { return {extraCount, Distance::PassesAndOneIfOverTwo}; }

enum class Condition : uint8_t {
  Always,
  OtherOp,
  Unchained,  // the accumulator is not exactly the first instruction's result, which would be forwarded
  TwoPasses,
  OverTwoPasses,
  VgprResult,
  AfterAccMove,  // the second instruction immediately follows v_accvgpr_read or v_accvgpr_write
  AfterDgemm,
};

struct Rule {
  unsigned families;
  Classes first;
  OperandGroup firstOperands;
  Classes second;
  OperandGroup secondOperands;
  Distance distance;
  Condition condition = Condition::Always;
};

constexpr Classes kVector = Valu | Memory;
constexpr Classes kNotMfma = PlainValu | Memory;

// clang-format off
constexpr Rule kRules[] = {
  // Hardware registers are written late.
  {AllGcn,  SetReg, HwReg,  GetReg | SetReg, HwReg, 2},
  {AllGcn,  SetReg, Any,    ReturnFromTrap, Any,    1},
  {AllGcn,  SetsVskip, Any, GetReg | kVector, Any,  2},
  // M0 is written late for the units that read it directly from the SALU.
  {AllGcn,  SaluToM0, Any,  SendsM0, Any,           1},
  {Gcn5On,  SaluToM0, Any,  AddressesByM0, Any,     1},

  // The SGPRs that the vector ALU writes are not interlocked.
  {AllGcn,  ValuToScalar, Results,  Vmem, ScalarSources,         5},
  {AllGcn,  ValuToScalar, Results,  SelectsLane, Src1,           4},
  {AllGcn,  ValuToScalar, Results,  DivFmas, Vcc,                4},
  {AllGcn,  ValuToScalar, Results,  ReadsZeroFlag, Vcc,          5},
  {AllGcn,  ValuToExec, Any,        ReadsZeroFlag | Dpp, Any,    5},
  {Gcn1,    ValuToScalar, Results,  Smem, ScalarSources,         4},
  {Gcn1,    ComputeSalu, Results,   BufferSmem, ScalarSources,   4},
  {Cdna3On, ValuToScalar, Results,  Valu, ScalarSources,         2},
  {Cdna3On, ValuToExec, Any,        SelectsLane | ReadsLane, Any, 4},
  {Cdna4,   ValuToExec, Any,        Permlane, Any,               4},

  // Results that are not forwarded to the next instruction.
  {AllGcn,  Valu | Vmem | Ds, Results, Dpp, VectorRegisters,     2},
  {Gcn1,    Interpolation, Results, ReadsLane, Sources,          1},
  {Cdna3On, ValuToVector, Results,  ReadsLane, Sources,          1, Condition::VgprResult},
  {Cdna3On, Trans, Results,         NonTransValu | LoadToLds, Sources, 1},
  {Cdna3On, PartialWrite, Results,  Valu | LoadToLds, Registers, 1},
  {Cdna4,   ValuToVector, Results,  Permlane, Sources,           2},
  {Gcn5On,  IndexModeOff, Any,      Dpp | Mfma | AccWrite | Permlane, Any, 1},  // any VGPR may have been written

  // A store of more than 64 bits reads its upper data dwords late.
  {AllGcn & ~Gcn1, WideStore, Src1,      kVector, Results, 1},
  {Cdna3On, WideStore, Src1,             Valu, Results, 2},
  {Cdna3On, WideStoreAtSgprOffset, Src1, Valu, Results, 1},

  // A dot product forwards its result only to the accumulator operand of the same opcode.
  {Cdna2On, Dot, Results, Dot, Factors,       3},
  {Cdna2On, Dot, Results, kVector, Registers, 3, Condition::OtherOp},

  // The matrix unit of gfx908, which has a separate AGPR file.
  {Cdna1, ValuToExec, Any,       Mfma | AccWrite, Any,     4},
  {Cdna1, ValuToVector, Results, Mfma | AccWrite, Sources, 2, Condition::VgprResult},
  {Cdna1, Mfma, Results,         Mfma, Accumulator,        2, Condition::Unchained},
  {Cdna1, Mfma, Results,         Mfma, Factors,            4},
  {Cdna1, Mfma, Results,         AccRead, Sources,         makePassDistance(2)},
  {Cdna1, Mfma, Results,         AccWrite, Results,        makePassDistance(-1)},
  {Cdna1, Mfma, Accumulator,     AccWrite, Results,        makePassDistance(-3)},
  {Cdna1, AccWrite, Results,     Mfma, Accumulator,        1},
  {Cdna1, AccWrite, Results,     Mfma | AccRead, Factors,  3},
  {Cdna1, AccRead, Results,      Vmem | Ds, Sources,       2},
  {Cdna1, ValuToVector, Results, Vmem | Ds, Sources,       2, Condition::AfterAccMove},

  // Matrix units from gfx90a: hazards on MFMA inputs.
  {Cdna2On, ValuToExec, Any,       Mfma, Any,          4},
  {Cdna2On, ValuToVector, Results, Mfma, Sources,      2},
  {Cdna2On, Xdl, Accumulator,      kNotMfma, Results,  makePassDistance(-1)},
  {Cdna2,   Xdl, Accumulator,      kNotMfma, Results,  makePassDistance(3), Condition::OverTwoPasses},
  {Cdna2,   ValuToVector, Results, Vmem | Ds, Sources, 2, Condition::AfterDgemm},
  {Cdna2On, Dgemm, Any,            Fma64, Any,         2},
  // An MFMA result used as the accumulator of a later MFMA.
  {Cdna2,   Xdl, Results,          Xdl, Accumulator,           makePassDistance(0), Condition::Unchained},
  {Cdna2,   Xdl, Results,          Dgemm, Accumulator,         makePassDistance(1), Condition::Unchained},
  {Cdna3,   Xdl, Results,          Mfma, Accumulator,          makePassDistance(1), Condition::Unchained},
  {Cdna4,   Xdl, Results,          Mfma, Accumulator,          makePassDistance(2), Condition::Unchained},
  {Cdna3On, Sgemm, Results,        Mfma, Accumulator,          makePassDistance(0), Condition::Unchained},
  {Cdna3On, Xdl | Sgemm, Results,  Mfma, Accumulator,          2, Condition::TwoPasses},
  {Cdna2On, Dgemm4, Results,       Sgemm | Dgemm, Accumulator, 4},
  {Cdna2 | Cdna3, Dgemm16, Results, Sgemm | Dgemm, Accumulator, 9, Condition::Unchained},
  {Cdna4,   Dgemm16, Results,      Sgemm | Dgemm, Accumulator, 17, Condition::Unchained},
  // Any other use of an MFMA result.
  {Cdna2 | Cdna3, Xdl, Results,    Mfma, Factors,        makePassDistance(3)},
  {Cdna2 | Cdna3, Xdl, Results,    kNotMfma, Registers,  makePassDistance(3)},
  {Cdna4,   Xdl, Results,          Mfma, Factors,        makeSlowPassDistance(3)},
  {Cdna4,   Xdl, Results,          kNotMfma, Registers,  makeSlowPassDistance(3)},
  {Cdna2On, Sgemm | Dgemm4, Results, Mfma, Factors,       makePassDistance(2)},
  {Cdna2On, Sgemm | Dgemm4, Results, kNotMfma, Registers, makePassDistance(2)},
  {Cdna2 | Cdna3, Dgemm16, Results, Mfma, Factors,       11},
  {Cdna2 | Cdna3, Dgemm16, Results, kNotMfma, Registers, 11},
  {Cdna4,   Dgemm16, Results,      Mfma, Factors,        19},
  {Cdna4,   Dgemm16, Results,      kNotMfma, Registers,  19},
  {Cdna2On, Dgemm4, Results,       Memory, Sources,      9},
  {Cdna2On, Dgemm16, Results,      Memory, Sources,      18},

  // The dependences that RDNA does not interlock.
  {Rdna1,         LongNsaImage, Any, UnalignedOffsetBuffer, Any, 1},
  {Rdna1,         SelectsLane, Any,  NsaImage, Any,          1, Condition::VgprResult},
  {Rdna1 | Rdna2, SaluToExec, Any,   LongNsaImage, Any,      1},
  {Rdna1 | Rdna2, VmemAtomic, Any,   DenormMode, Any,        3},
  {Rdna4,         SetsWaveState, Any, GetReg, Any,           1},
};
// clang-format on

/// An upper bound on the distance of every rule.
constexpr uint8_t kMaxWaitStateCount = 20;

using RuleSet = uint64_t;  // bit set of indices into the enabled rules

struct HazardSource {
  RuleSet rules;  // the rules that this instruction starts
  uint32_t index;
  uint8_t passCount;
  uint8_t expiryDistance;  // the largest wait-state count among `rules`
  uint8_t distance;
};

struct DistanceState {
  /// Bounds the cost of a join. Further sources cost conservative wait states at block entry.
  static constexpr size_t kMaxSourceCount = 32;

  llvm::SmallVector<HazardSource, 3> sources;
  uint8_t pendingWaitStateCount = 0;  // covers the sources that exceeded kMaxSourceCount at a join

  void widenToTop() { pendingWaitStateCount = kMaxWaitStateCount; }

  bool mergeState(const DistanceState& other) {
    bool changed = false;
    for (const HazardSource& incoming : other.sources) {
      const uint8_t remaining = incoming.expiryDistance - incoming.distance;
      const auto existing = std::ranges::find(sources, incoming.index, &HazardSource::index);
      if (remaining <= pendingWaitStateCount ||
          (existing != sources.end() && existing->distance <= incoming.distance))
        continue;
      changed = true;
      if (existing != sources.end()) {
        existing->distance = incoming.distance;
      } else if (sources.size() < kMaxSourceCount) {
        sources.push_back(incoming);
      } else {
        pendingWaitStateCount = remaining;
      }
    }
    return changed;
  }
};

bool haveCommonRegister(const Inst& first, OperandGroup firstOperands, const Inst& second,
                        OperandGroup secondOperands) {
  bool found = false;
  forEachOperand(first, firstOperands, [&](Operand firstOperand) {
    if (firstOperand.code.isReadOnly()) return;
    forEachOperand(second, secondOperands,
                   [&](Operand secondOperand) { found |= areOverlapping(firstOperand, secondOperand); });
  });
  return found;
}

/// Returns the pass count of `mfma`. An f8f6f4 MFMA takes half as many passes if neither cbsz nor blgp selects an
/// 8-bit format.
int countPasses(const Inst& mfma, const Target& target) {
  constexpr unsigned kFirstNarrowFormat = 2;
  const bool hasFormats = mfma.op == Op::v_mfma_f32_16x16x128_f8f6f4 || mfma.op == Op::v_mfma_f32_32x32x64_f8f6f4 ||
                          isa::getOpInfo(mfma.op).hasTrait(trait::kScaled);
  const unsigned formatA = mfma.fields.control & 7, formatB = mfma.fields.control >> 8 & 7;
  const int passCount = int(isa::getMfmaPassCount(mfma.op, target));
  return hasFormats && std::min(formatA, formatB) >= kFirstNarrowFormat ? passCount / 2 : passCount;
}

class WaitStateTransfer : public TransferFunction {
 public:
  using State = DistanceState;

  explicit WaitStateTransfer(HazardContext& context)
      : TransferFunction(context.code), target_(context.target), classes_(context.classes) {
    const unsigned family = getFamily(target_);
    for (const Rule& rule : kRules)
      if ((rule.families & family) && context.containsClass(rule.first) &&
          context.containsClass(rule.second | LeavesFunction | IndexModeOn))
        enableRule(rule);
  }

  bool hasRules() const { return !rules_.empty(); }

  void enterBlock(uint32_t index) {
    previousClasses_ = ~Classes{0};
    insertNops(index, std::exchange(state.pendingWaitStateCount, 0));
  }

  void visitInst(uint32_t index) {
    const Inst& inst = insts_[index];
    if (inst.op == Op::label) return;
    const Classes classes = classes_[index];
    if (!state.sources.empty()) {
      insertNops(index, countRequiredWaitStates(inst, classes));
      advanceDistances(inst.op == Op::s_nop ? (inst.fields.offset & (getMaxNopWaitStates() - 1)) + 1 : 1);
    }
    if (classes & firstClasses_) recordSource(index, classes);
    previousClasses_ = classes;
  }

  void visitFallthrough(uint32_t end, const Block* next) {
    if (next == nullptr) insertNops(end, countWaitStatesToExpireAll());
  }

  State state;

 private:
  void enableRule(const Rule& rule) {
    checkInvariant(rules_.size() < 64, "more than 64 hazard rules are enabled, which exceeds the width of RuleSet");
    for (Classes remaining = rule.first; remaining; remaining &= remaining - 1)
      rulesByFirstClass_[std::countr_zero(remaining)] |= 1ULL << rules_.size();
    for (Classes remaining = rule.second; remaining; remaining &= remaining - 1)
      rulesBySecondClass_[std::countr_zero(remaining)] |= 1ULL << rules_.size();
    firstClasses_ |= rule.first;
    secondClasses_ |= rule.second;
    rules_.push_back(&rule);
  }

  static RuleSet collectRules(Classes classes, const RuleSet (&byClass)[64]) {
    RuleSet rules = 0;
    for (; classes; classes &= classes - 1) rules |= byClass[std::countr_zero(classes)];
    return rules;
  }

  static int getWaitStateCount(Distance distance, int passCount) {
    if (distance.base == Distance::Fixed) return distance.waitStateCount;
    return distance.waitStateCount + passCount +
           (distance.base == Distance::PassesAndOneIfOverTwo && passCount > 2 ? 1 : 0);
  }

  int getMaxNopWaitStates() const { return target_.isAtLeast(Generation::Gfx8) ? 16 : 8; }

  bool isConditionMet(Condition condition, const HazardSource& source, const Inst& second) const {
    const Inst& first = insts_[source.index];
    switch (condition) {
      case Condition::Always: return true;
      case Condition::OtherOp: return first.op != second.op;
      case Condition::TwoPasses: return source.passCount == 2;
      case Condition::OverTwoPasses: return source.passCount > 2;
      case Condition::VgprResult: return first.dst[0].isVgpr();
      case Condition::AfterAccMove: return source.distance > 0 && (previousClasses_ & (AccRead | AccWrite));
      case Condition::AfterDgemm: return source.distance > 0 && (previousClasses_ & Dgemm);
      case Condition::Unchained: {
        const Operand accumulator = getAccumulator(second);
        return accumulator.code != first.dst[0].code || accumulator.dwordCount != first.dst[0].dwordCount ||
               source.passCount != countPasses(second, target_) ||
               (first.op != second.op && target_.hasFeature(Feature::Gfx940Insts));
      }
    }
    return true;
  }

  int countWaitStatesToExpireAll() const {
    int requiredCount = 0;
    for (const HazardSource& source : state.sources)
      requiredCount = std::max(requiredCount, source.expiryDistance - source.distance);
    return requiredCount;
  }

  int countRequiredWaitStates(const Inst& inst, Classes classes) const {
    // `inst` counts as one wait state, and the s_waitcnt at the callee's entry as another.
    if (classes & (LeavesFunction | IndexModeOn)) return countWaitStatesToExpireAll() - ((classes & Call) ? 2 : 1);
    const RuleSet secondRules = collectRules(classes & secondClasses_, rulesBySecondClass_);
    int requiredCount = 0;
    for (const HazardSource& source : state.sources) {
      for (RuleSet remaining = source.rules & secondRules; remaining; remaining &= remaining - 1) {
        const Rule& rule = *rules_[std::countr_zero(remaining)];
        const int missingCount = getWaitStateCount(rule.distance, source.passCount) - source.distance;
        if (missingCount > requiredCount &&
            haveCommonRegister(insts_[source.index], rule.firstOperands, inst, rule.secondOperands) &&
            isConditionMet(rule.condition, source, inst))
          requiredCount = missingCount;
      }
    }
    return requiredCount;
  }

  void advanceDistances(int waitStateCount) {
    size_t keptCount = 0;
    for (HazardSource source : state.sources) {
      source.distance = uint8_t(source.distance + waitStateCount);
      state.sources[keptCount] = source;
      keptCount += source.distance < source.expiryDistance ? 1 : 0;
    }
    state.sources.truncate(keptCount);
  }

  void insertNops(uint32_t index, int waitStateCount) {
    if (waitStateCount <= 0) return;
    advanceDistances(waitStateCount);
    for (; waitStateCount > 0; waitStateCount -= getMaxNopWaitStates())
      insertInst(index,
                 makeImmediateInst(Op::s_nop, unsigned(std::min(waitStateCount, getMaxNopWaitStates()) - 1)));
  }

  void recordSource(uint32_t index, Classes classes) {
    const RuleSet rules = collectRules(classes & firstClasses_, rulesByFirstClass_);
    const int passCount = (classes & Mfma) ? countPasses(insts_[index], target_) : 0;
    int expiryDistance = 0;
    for (RuleSet remaining = rules; remaining; remaining &= remaining - 1)
      expiryDistance =
          std::max(expiryDistance, getWaitStateCount(rules_[std::countr_zero(remaining)]->distance, passCount));
    if (expiryDistance > 0) state.sources.push_back({rules, index, uint8_t(passCount), uint8_t(expiryDistance), 0});
  }

  const Target& target_;
  std::span<const Classes> classes_;
  llvm::SmallVector<const Rule*, 64> rules_;
  RuleSet rulesByFirstClass_[64] = {}, rulesBySecondClass_[64] = {};
  Classes firstClasses_ = 0, secondClasses_ = 0;
  Classes previousClasses_ = 0;
};

}  // namespace

void insertWaitStates(HazardContext& context) {
  WaitStateTransfer transfer(context);
  if (transfer.hasRules()) context.runDataflow(std::move(transfer));
}

}  // namespace riptide::gcn::post_ra
