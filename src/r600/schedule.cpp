// List scheduling into bundles and clauses, one basic block at a time.
//
// Bundles are filled in critical-path order until no ALU instruction is ready. The ready fetches follow, then the
// memory writes, and the cycle repeats. A result's channel is that of its slot, so channels are assigned here; an
// unconstrained result takes the channel with the lowest register pressure. Only a window of instructions after the
// oldest unscheduled one is considered, and the window shrinks under high register pressure.
#include "llvm/ADT/STLExtras.h"
#include "r600/bundle.h"
#include "r600/dependence_graph.h"
#include "r600/passes.h"
#include "support/error.h"

namespace riptide::r600 {
namespace {

/// A larger window finds more parallelism, but raises register pressure and compile time.
constexpr uint32_t kWindowInstCount = 512, kHighPressureWindowInstCount = 12;
/// The window shrinks above this many live values in one channel. A higher count fills more slots, and risks
/// exceeding the register file, since there is no spilling.
constexpr int kHighPressureValueCount = 56;
/// The rejected candidates after which a bundle is closed. More attempts fill more slots, and cost compile time.
constexpr unsigned kMaxFailedAttemptCount = 12;

class Scheduler {
 public:
  Scheduler(Function& function, const Target& target)
      : function_(function), target_(target), graph_(function), states_(function.regs.size()) {
    for (uint32_t reg = 1; reg < function_.regs.size(); ++reg) {
      states_[Reg{reg}].remainingUseCount = function_.regs[Reg{reg}].useCount;
      if (function_.regs[Reg{reg}].isFrame) ++pressure_[function_.regs[Reg{reg}].channel];
    }
  }

  void scheduleBlock(BasicBlock& block) {
    insts_ = block.insts;
    graph_.buildGraph(insts_);
    earliestCycle_.assign(insts_.size(), 0);
    scheduled_.clear();
    scheduled_.reserve(insts_.size());
    oldest_ = admittedCount_ = 0;
    advanceWindow();
    while (scheduled_.size() < insts_.size()) {
      const size_t scheduledCount = scheduled_.size();
      endAluClause();
      while (scheduleBundle()) advanceWindow();
      scheduleFetchClause();
      if (scheduled_.size() == scheduledCount || !scheduled_.back().isFetch()) scheduleWrites();
      checkInvariant(scheduled_.size() > scheduledCount,
                     "R600 scheduler deadlock: instructions remain, but none can be issued");
    }
    block.insts.swap(scheduled_);
  }

 private:
  static constexpr uint32_t kScheduled = ~uint32_t{0};

  struct RegisterState {
    uint32_t remainingUseCount = 0;
    uint32_t writeCycle = 0;  // cycle of the defining bundle
    uint8_t slot = 0;
    bool isLive = false;
  };

  // ---- Ready lists

  uint64_t getPriorityKey(uint32_t node) const {
    const Inst& inst = insts_[node];
    const uint32_t rank = inst.isGlued             ? 0
                          : setsPredicate(inst.op) ? kScheduled
                                                   : kScheduled - 1 - graph_.nodes[node].height;
    return uint64_t{rank} << 32 | node;
  }

  void addToReadyList(uint32_t node) {
    if (insts_[node].kind == Inst::Kind::Alu)
      released_.push_back(getPriorityKey(node));
    else
      (insts_[node].isFetch() ? fetches_ : writes_).push_back(node);
  }

  void advanceWindow() {
    while (oldest_ < insts_.size() && (earliestCycle_[oldest_] == kScheduled || insts_[oldest_].slotCount == 0))
      ++oldest_;
    for (; admittedCount_ < insts_.size() &&
           (admittedCount_ < oldest_ + kWindowInstCount || insts_[admittedCount_].isGlued);
         ++admittedCount_)
      if (graph_.nodes[admittedCount_].predecessorCount == 0 && insts_[admittedCount_].slotCount != 0)
        addToReadyList(admittedCount_);
    for (uint64_t key : released_) ready_.insert(std::ranges::upper_bound(ready_, key, std::greater{}), key);
    released_.clear();
  }

  void releaseSuccessors(uint32_t node) {
    earliestCycle_[node] = kScheduled;
    for (uint32_t index = graph_.nodes[node].firstEdge; index != 0; index = graph_.edges[index].next) {
      const DependenceGraph::Edge& edge = graph_.edges[index];
      earliestCycle_[edge.to] = std::max(earliestCycle_[edge.to], edge.mayShareBundle ? cycle_ : cycle_ + 1);
      if (--graph_.nodes[edge.to].predecessorCount == 0 && edge.to < admittedCount_) addToReadyList(edge.to);
    }
  }

  /// Returns the first node that is deferred because of register pressure, or `kScheduled` for no limit.
  uint32_t getWindowEnd() const {
    return std::ranges::max(pressure_) > kHighPressureValueCount ? oldest_ + kHighPressureWindowInstCount
                                                                 : kScheduled;
  }

  // ---- Registers

  int8_t findLowestPressureChannel(unsigned usedChannelMask) const {
    int8_t best = kAnyChannel;
    for (int8_t channel = kChannelCount; channel-- > 0;)
      if (!(usedChannelMask >> channel & 1) && (best == kAnyChannel || pressure_[channel] < pressure_[best]))
        best = channel;
    return best;
  }

  int8_t getOrAssignChannel(Reg reg) {
    int8_t& channel = function_.regs[reg].channel;
    if (channel == kAnyChannel) channel = findLowestPressureChannel(0);
    return channel;
  }

  void recordUses(const Inst& inst) {
    for (Source source : inst.getSources()) {
      if (!source.getReg()) continue;
      const int8_t channel = getOrAssignChannel(source.getReg());
      RegisterState& state = states_[source.getReg()];
      if (--state.remainingUseCount != 0 || !state.isLive) continue;
      state.isLive = false;
      --pressure_[channel];
    }
  }

  void recordDefinitions(const Inst& inst) {
    for (unsigned i = 0; i < inst.resultCount; ++i) {
      const Reg reg = inst.getResult(i);
      const int8_t channel = getOrAssignChannel(reg);
      if (states_[reg].remainingUseCount == 0 || function_.regs[reg].isFrame || states_[reg].isLive) continue;
      states_[reg].isLive = true;
      ++pressure_[channel];
    }
  }

  bool isForwarded(Source source) const {
    return source.getReg() && !source.relative && states_[source.getReg()].writeCycle + 1 == cycle_;
  }

  // ---- ALU clauses

  void endAluClause() {
    cycle_ += 2;  // results are not forwarded across clauses
    clauseWords_ = 0;
    windows_ = {};
  }

  Bundle::Member makeBundleMember(Inst& inst) {
    Bundle::Member member{&inst, inst.result ? function_.regs[inst.result].channel : inst.channel};
    for (uint8_t i = 0; i < getOpcodeInfo(inst.op).sourceCount; ++i) {
      const Source source = inst.sourceSlots[i];
      if (!source.getReg())
        ++member.constantCount;
      else if (isForwarded(source))
        member.reads[member.readCount++] = {0, 0, i};
      else
        member.reads[member.readCount++] = {source.relative ? kScheduled : source.value,
                                            uint8_t(getOrAssignChannel(source.getReg())), i};
    }
    return member;
  }

  bool tryAddToBundle(Bundle& bundle, uint32_t node, unsigned& failureCount) {
    Inst& inst = insts_[node];
    const Slots slots = getAllowedSlots(inst.op, target_);
    if (earliestCycle_[node] > cycle_ ||
        !bundle.hasSlot(slots, inst.result ? function_.regs[inst.result].channel : inst.channel))
      return false;
    if ((slots == Slots::Alone || inst.slotCount > 1) && !bundle.isEmpty()) return false;
    if (setsPredicate(inst.op) && scheduled_.size() + bundle.getMembers().size() + 1 < insts_.size()) return false;
    const bool needsNextBundle = writesLdsQueue(inst.op) || inst.op == Opcode::MOVA_INT;
    if (needsNextBundle && clauseWords_ + 2 * Bundle::kMaxWordCount > kMaxClauseWords) return false;
    if (!bundle.tryAddMember(makeBundleMember(inst), slots)) {
      ++failureCount;
      return false;
    }
    for (Inst& part : insts_.subspan(node + 1, inst.slotCount - 1))
      checkInvariant(bundle.tryAddMember(makeBundleMember(part), slots),
                     "a multi-slot operation does not fit in an empty bundle");
    if (slots == Slots::Alone) failureCount = kMaxFailedAttemptCount;
    releaseSuccessors(node);
    return true;
  }

  void fillBundle(Bundle& bundle) {
    const unsigned slots = target_.hasFeature(Feature::CaymanInsts) ? kChannelCount : kChannelCount + 1;
    const uint32_t limit = getWindowEnd();
    unsigned failureCount = 0;
    const auto tryCandidate = [&](std::vector<uint64_t>& keys, size_t index) {
      const auto node = uint32_t(keys[index]);
      if ((node >= limit && !insts_[node].isGlued) || !tryAddToBundle(bundle, node, failureCount)) return false;
      keys.erase(keys.begin() + std::ptrdiff_t(index));
      return true;
    };
    const auto hasFreeSlot = [&] {
      return bundle.getMembers().size() < slots && (failureCount < kMaxFailedAttemptCount || bundle.isEmpty());
    };
    for (size_t index = ready_.size(); index-- > 0 && hasFreeSlot();) tryCandidate(ready_, index);
    for (size_t index = 0; index < released_.size() && hasFreeSlot();)
      if (!tryCandidate(released_, index)) ++index;
  }

  bool scheduleBundle() {
    if (ready_.empty()) return false;
    if (clauseWords_ + Bundle::kMaxWordCount > kMaxClauseWords) endAluClause();
    Bundle bundle(windows_);
    fillBundle(bundle);
    if (bundle.isEmpty() && clauseWords_ != 0) {  // a new clause resets the size and constant-cache limits
      endAluClause();
      bundle = Bundle(windows_);
      fillBundle(bundle);
    }
    if (bundle.isEmpty()) return false;
    commitBundle(bundle);
    return true;
  }

  void commitBundle(Bundle& bundle) {
    for (Bundle::Member& member : bundle.getMembers()) {
      recordUses(*member.inst);
      for (Source& source : member.inst->getSources()) {
        if (!isForwarded(source)) continue;
        source.unit = states_[source.getReg()].slot;
        source.kind = Source::Kind::Previous;
      }
    }
    std::array<Inst*, kScalarSlot + 1> slots{};
    unsigned usedChannelMask = bundle.getUsedChannelMask();
    for (Bundle::Member& member : bundle.getMembers()) {
      Inst& inst = *member.inst;
      inst.bankSwizzle = member.swizzle;
      inst.channel = member.channel != kAnyChannel
                         ? member.channel
                         : findLowestPressureChannel(member.isScalar ? 0 : usedChannelMask);
      if (!member.isScalar) usedChannelMask |= 1 << inst.channel;
      const uint8_t slot = member.isScalar ? kScalarSlot : inst.channel;
      slots[slot] = &inst;
      if (!inst.result) continue;
      function_.regs[inst.result].channel = inst.channel;
      recordDefinitions(inst);
      if (inst.relativeResult) continue;
      states_[inst.result].writeCycle = cycle_;
      states_[inst.result].slot = inst.op == Opcode::DOT4 ? 0 : slot;  // a reduction is forwarded in X
    }
    const size_t first = scheduled_.size();
    for (const Inst* inst : slots)
      if (inst != nullptr) scheduled_.push_back(*inst);
    scheduled_[first].startsClause = clauseWords_ == 0;
    scheduled_.back().endsBundle = true;
    clauseWords_ += bundle.getWordCount();
    windows_ = bundle.getWindows();
    ++cycle_;
    if (getOpcodeInfo(scheduled_.back().op).slots == Slots::Alone) endAluClause();
  }

  // ---- Fetch clauses and memory writes

  /// Schedules up to `maxCount` nodes of `ready` as one clause, in source order.
  void scheduleClause(std::vector<uint32_t>& ready, size_t maxCount) {
    std::ranges::sort(ready);
    llvm::SmallVector<uint32_t, 16> clauseNodes;
    for (uint32_t node : ready) {
      if (clauseNodes.size() == maxCount || node >= getWindowEnd()) break;
      insts_[node].startsClause = clauseNodes.empty();
      recordUses(insts_[node]);
      recordDefinitions(insts_[node]);
      scheduled_.push_back(insts_[node]);
      clauseNodes.push_back(node);
    }
    ready.erase(ready.begin(), ready.begin() + std::ptrdiff_t(clauseNodes.size()));
    for (uint32_t node : clauseNodes) releaseSuccessors(node);
    advanceWindow();
  }

  void scheduleFetchClause() { scheduleClause(fetches_, getMaxFetchesPerClause(target_)); }

  void scheduleWrites() {
    while (!writes_.empty() && writes_[0] < getWindowEnd()) scheduleClause(writes_, 1);
  }

  Function& function_;
  const Target& target_;
  DependenceGraph graph_;
  IdVector<Reg, RegisterState> states_;
  std::array<int, kChannelCount> pressure_{};
  uint32_t cycle_ = 1;

  std::span<Inst> insts_;
  std::vector<Inst> scheduled_;
  std::vector<uint32_t> earliestCycle_;  // `kScheduled` for scheduled nodes
  uint32_t oldest_ = 0, admittedCount_ = 0;
  std::vector<uint64_t> ready_;     // ALU nodes, highest priority last
  std::vector<uint64_t> released_;  // nodes released by the current bundle
  std::vector<uint32_t> fetches_, writes_;
  unsigned clauseWords_ = 0;
  Windows windows_;
};

}  // namespace

void scheduleFunction(Function& function, const Target& target) {
  Scheduler scheduler(function, target);
  for (BasicBlock& block : function.blocks) scheduler.scheduleBlock(block);
}

}  // namespace riptide::r600
