// Checks the hardware constraints on bundles and clauses. Slots and read cycles are derived from the instruction
// fields, as the hardware derives them, and not with the scheduler's Bundle class.
#include <set>

#include "llvm/ADT/STLExtras.h"
#include "r600/verify/common.h"
#include "r600/verify/verify.h"

namespace riptide::r600 {
namespace {

using Kind = Source::Kind;

constexpr char kSlotNames[] = "XYZWT";
/// The read cycle of each source for each bank swizzle, as in the swizzle's name.
constexpr std::string_view kVectorCycles[] = {"012", "021", "120", "102", "201", "210"};
constexpr std::string_view kScalarCycles[] = {"210", "122", "212", "221"};
constexpr unsigned kReadCycleCount = 3;
constexpr unsigned kMaxScalarSlotConstants = 2, kMaxBundleConstantPairs = 2;

/// Returns the sources that are encoded. MOVA_INT may have another one, which only orders instructions.
std::span<const Source> getEncodedSources(const Inst& inst) {
  return inst.getSources().first(getOpcodeInfo(inst.op).sourceCount);
}

/// Checks one ALU clause, whose state does not outlive it: PV and PS, AR.x, the LDS queue and the cache locks.
class AluClauseChecker {
 public:
  AluClauseChecker(const Function& function, const Target& target, BlockId block)
      : function_(function), target_(target), block_(block), isCayman_(target.hasFeature(Feature::CaymanInsts)) {}

  void checkClause(std::span<const Inst> clause) {
    if (!clause.back().endsBundle) reportError(clause.back(), "ends its clause but not its bundle");
    for (std::span<const Inst> insts = clause; !insts.empty();) {
      const std::span<const Inst> bundle = takeIssueGroup(insts);
      previousSlots_ = std::exchange(slots_, {});
      assignSlots(bundle);
      for (const Inst& inst : bundle) {
        checkOperation(inst, bundle.size() == 1 && insts.empty());
        checkSourceValues(inst, bundle);
      }
      checkConstants(bundle);
      checkReadPorts();
      checkAddressAndQueue(bundle);
    }
    if (wordCount_ > kMaxClauseWords)
      reportError(clause[0], "starts a clause of ", wordCount_, " words; the limit is ", kMaxClauseWords);
    if (queueLength_ != 0)
      reportError(clause.back(), "ends a clause with ", queueLength_, " values in the LDS queue");
  }

 private:
  using SlotContents = std::array<const Inst*, kScalarSlot + 1>;

  template <typename... Parts>
  [[noreturn]] void reportError(const Inst& inst, const Parts&... parts) const {
    throwInstError(block_, inst, parts...);
  }

  void assignSlots(std::span<const Inst> bundle) {
    const size_t slotCount = isCayman_ ? kChannelCount : kChannelCount + 1;
    if (bundle.size() > slotCount)
      reportError(bundle[0], "starts a bundle of ", bundle.size(), " instructions; the limit is ", slotCount);
    unsigned firstFreeSlot = 0;
    for (const Inst& inst : bundle) {
      if (unsigned(inst.channel) >= kChannelCount) reportError(inst, "has no channel");
      if (inst.result && function_.regs[inst.result].channel != inst.channel)
        reportError(inst, "writes channel ", kSlotNames[inst.channel], ", which is not that of its result");
      const Slots allowed = getAllowedSlots(inst.op, target_);
      const bool isScalar = allowed == Slots::Scalar || (allowed == Slots::Any && slots_[inst.channel] != nullptr);
      const unsigned slot = isScalar ? kScalarSlot : inst.channel;
      if (slot < firstFreeSlot)
        reportError(inst, "needs slot ", kSlotNames[slot], ", but follows the instruction in slot ",
                    kSlotNames[firstFreeSlot - 1]);
      slots_[slot] = &inst;
      firstFreeSlot = slot + 1;
    }
  }

  void checkOperation(const Inst& inst, bool isAloneAtClauseEnd) const {
    const Slots slotClass = getOpcodeInfo(inst.op).slots;
    if (getEncoding(inst.op, target_) < 0) reportError(inst, "is not an instruction of this processor");
    if (slotClass == Slots::Alone && !isAloneAtClauseEnd)
      reportError(inst, "must be alone in the last bundle of its clause");
    if (slotClass == Slots::Lds && slots_[0] != &inst) reportError(inst, "must be in slot X");
    unsigned replicaCount = 0;
    if (isCayman_ && slotClass == Slots::Transcendental) replicaCount = 3;
    if ((isCayman_ && slotClass == Slots::Multiply) || inst.op == Opcode::DOT4 || inst.op == Opcode::CUBE)
      replicaCount = 4;
    for (unsigned slot = 0; slot < replicaCount; ++slot)
      if (slots_[slot] == nullptr || slots_[slot]->op != inst.op)
        reportError(inst, "occupies ", replicaCount, " slots, but is missing from slot ", kSlotNames[slot]);
  }

  bool isForwardedInSlot(Reg reg, unsigned slot) const {
    if (slot > kScalarSlot || previousSlots_[slot] == nullptr) return false;
    const auto definesReg = [&](const Inst* inst) { return inst->result == reg && !inst->relativeResult; };
    // A reduction is forwarded in X, whichever channel it writes.
    if (previousSlots_[slot]->op == Opcode::DOT4)
      return slot == 0 && llvm::any_of(std::span(previousSlots_).first(kChannelCount), definesReg);
    return definesReg(previousSlots_[slot]);
  }

  void checkSourceValues(const Inst& inst, std::span<const Inst> bundle) const {
    for (Source source : getEncodedSources(inst)) {
      const Reg reg = getValueReg(source);
      if (!reg) continue;
      // A bundle reads the old value of a mutable register; verifyDependences checks that this is intended.
      if (!function_.regs[reg].isMutable &&
          llvm::any_of(bundle, [&](const Inst& def) { return def.result == reg; }))
        reportError(inst, "reads %", reg.index, ", which its own bundle defines");
      if (source.kind == Kind::Previous && !isForwardedInSlot(reg, source.unit))
        reportError(inst, "reads %", reg.index, " through PV or PS, but slot ", unsigned{source.unit},
                    " of the previous bundle in the clause does not define it");
    }
  }

  void checkConstants(std::span<const Inst> bundle) {
    std::set<std::pair<Kind, uint32_t>> literals;
    std::set<std::pair<unsigned, uint32_t>> channelPairs;
    for (const Inst& inst : bundle) {
      for (Source source : getEncodedSources(inst)) {
        if (source.isLiteral()) literals.emplace(source.kind, source.value);
        if (source.kind != Kind::Constant) continue;
        channelPairs.emplace(source.unit, source.value / 2);
        lockedWindows_.emplace(source.unit, source.value / kWindowDwords);
      }
      if (literals.size() > kMaxBundleLiterals)
        reportError(inst, "gives its bundle ", literals.size(), " literals; the limit is ", kMaxBundleLiterals);
      if (channelPairs.size() > kMaxBundleConstantPairs)
        reportError(inst, "makes its bundle read ", channelPairs.size(), " pairs of constants; the limit is ",
                    kMaxBundleConstantPairs);
      if (lockedWindows_.size() > kMaxClauseWindows)
        reportError(inst, "makes its clause lock ", lockedWindows_.size(),
                    " windows of the constant cache; the limit is ", kMaxClauseWindows);
    }
    wordCount_ += bundle.size() + (literals.size() + 1) / 2;
  }

  /// Each cycle reads one GPR per channel. The scalar slot reads its constants in the first cycles.
  void checkReadPorts() const {
    const auto isConstant = [](Source source) {
      return !getValueReg(source) && !source.isSpecial(selector::kQueue);
    };
    const Source* ports[kReadCycleCount][kChannelCount] = {};
    for (unsigned slot = 0; slot <= kScalarSlot; ++slot) {
      if (slots_[slot] == nullptr) continue;
      const Inst& inst = *slots_[slot];
      const std::span<const Source> sources = getEncodedSources(inst);
      const auto swizzles = slot == kScalarSlot ? std::span<const std::string_view>(kScalarCycles) : kVectorCycles;
      if (inst.bankSwizzle >= swizzles.size())
        reportError(inst, "has bank swizzle ", unsigned{inst.bankSwizzle}, ", which slot ", kSlotNames[slot],
                    " lacks");
      const unsigned constantCount = slot == kScalarSlot ? llvm::count_if(sources, isConstant) : 0;
      if (constantCount > kMaxScalarSlotConstants)
        reportError(inst, "reads ", constantCount, " constants in slot T");
      for (auto [index, source] : llvm::enumerate(sources)) {
        const unsigned cycle = swizzles[inst.bankSwizzle][index] - '0';
        if (getValueReg(source) && cycle < constantCount)
          reportError(inst, "reads %", source.value, " in cycle ", cycle, ", in which slot T reads a constant");
        if (!source.getReg()) continue;
        const unsigned channel = function_.regs[source.getReg()].channel;
        if (channel >= kChannelCount) reportError(inst, "reads %", source.value, ", which has no channel");
        const Source*& port = ports[cycle][channel];
        if (port != nullptr && (port->value != source.value || port->relative != source.relative))
          reportError(inst, "reads %", source.value, " in cycle ", cycle, ", in which the read port of channel ",
                      kSlotNames[channel], " reads %", port->value);
        port = &source;
      }
    }
  }

  /// A bundle reads the AR.x and the LDS queue that earlier bundles of the clause have left.
  void checkAddressAndQueue(std::span<const Inst> bundle) {
    const bool setsAddress = llvm::any_of(bundle, [](const Inst& inst) { return inst.op == Opcode::MOVA_INT; });
    for (const Inst& inst : bundle) {
      bool isRelative = inst.relativeResult;
      for (Source source : getEncodedSources(inst)) {
        isRelative |= source.relative;
        if (!source.isSpecial(selector::kQueue)) continue;
        if (queueLength_ == 0) reportError(inst, "reads the LDS queue, which is empty");
        --queueLength_;
      }
      if (isRelative && (!hasAddress_ || setsAddress))
        reportError(inst, "uses AR.x, which must be set in an earlier bundle of the clause and not in this one");
    }
    hasAddress_ |= setsAddress;
    queueLength_ += llvm::count_if(bundle, [](const Inst& inst) { return writesLdsQueue(inst.op); });
  }

  const Function& function_;
  const Target& target_;
  const BlockId block_;
  const bool isCayman_;
  SlotContents slots_{};
  SlotContents previousSlots_{};
  std::set<std::pair<unsigned, uint32_t>> lockedWindows_;  // buffer and window index
  size_t wordCount_ = 0;
  size_t queueLength_ = 0;
  bool hasAddress_ = false;
};

/// Checks a fetch clause, or a memory write, which is a control-flow instruction by itself.
void checkMemoryClause(std::span<const Inst> clause, const Target& target, BlockId block) {
  const unsigned limit = clause[0].isFetch() ? getMaxFetchesPerClause(target) : 1;
  if (clause.size() > limit)
    throwInstError(block, clause[0], "starts a clause of ", clause.size(), " instructions; the limit is ", limit);
  llvm::SmallVector<Reg, 16> fetchedRegs;
  for (const Inst& inst : clause) {
    for (Source source : inst.getSources()) {
      if (source.kind == Kind::Previous) throwInstError(block, inst, "reads PV or PS outside an ALU clause");
      if (llvm::is_contained(fetchedRegs, source.getReg()))
        throwInstError(block, inst, "reads %", source.value, ", which its own clause fetches");
    }
    for (unsigned i = 0; i < inst.resultCount; ++i) fetchedRegs.push_back(inst.getResult(i));
  }
}

}  // namespace

void verifyClauses(const Function& function, const Target& target) {
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    for (std::span<const Inst> insts = function.blocks[block].insts; !insts.empty();) {
      size_t size = 1;
      for (; size < insts.size() && !insts[size].startsClause; ++size)
        if (insts[size].kind != insts[0].kind && !(insts[size].isFetch() && insts[0].isFetch()))
          throwInstError(block, insts[size], "is in a clause of another kind, which starts with `",
                         formatInst(insts[0]), '`');
      if (insts[0].kind == Inst::Kind::Alu)
        AluClauseChecker(function, target, block).checkClause(insts.first(size));
      else
        checkMemoryClause(insts.first(size), target, block);
      insts = insts.subspan(size);
    }
  }
}

}  // namespace riptide::r600
