// Hides load latency by sinking the uses of loads below independent instructions.
//
// The pass simulates out-of-order issue. An instruction whose operands are not ready is queued, as is any
// instruction that depends on a queued one, and the others issue immediately. The front of the queue issues when
// its operands are ready, or when bypassing it would exceed the register limit.
#include "gcn/schedule/machine_model.h"
#include "gcn/schedule/schedule.h"

namespace riptide::gcn {
namespace {

/// Bounds the scheduling window. A longer queue hides more latency and costs compile time.
constexpr size_t kMaxQueuedBundleCount = 96;
/// Sinking needs a load, a use and an independent instruction.
constexpr ptrdiff_t kMinReorderableInstCount = 3;

class UseSinker {
 public:
  UseSinker(Function& function, Liveness& liveness, unsigned pressureLimit)
      : function_(function),
        liveness_(liveness),
        pressureLimit_(int(pressureLimit)),
        vregs_(function_.vregs.size()) {}

  void scheduleBlock(BlockId block) {
    InstList& insts = function_.blocks[block];
    const InstId* firstLoad =
        llvm::find_if(insts, [&](InstId id) { return getMemoryUnit(function_[id]) != MemoryUnit::None; });
    if (insts.end() - firstLoad < kMinReorderableInstCount) return;
    pressure_ = int(liveness_.getLiveIns().getLiveInCount(block));
    cycle_ += kLoadLatencyCycles[unsigned(MemoryUnit::Vector)];
    output_.clear();
    output_.reserve(insts.size());
    for (size_t first = 0, end = 0; first < insts.size(); first = end) {
      for (end = first + 1; end < insts.size() && (function_[insts[end]].flags & Inst::kGlued);) ++end;
      scheduleBundle(std::span(insts).subspan(first, end - first));
    }
    while (front_ < queue_.size()) issueFront();
    if (output_ == insts) return;
    insts = output_;
    liveness_.invalidateBlock(block);
  }

 private:
  using Bundle = std::span<const InstId>;

  struct QueueEntry {
    Bundle bundle;
    int pressureDelta;
    uint8_t flags;
  };
  /// Queue indices start at 1, so that 0 is always before the front.
  struct VregState {
    uint32_t readyCycle = 0;
    uint32_t lastQueuedReader = 0;
  };
  /// The ready cycle of the defs of a queued bundle.
  static constexpr uint32_t kUnknownCycle = ~uint32_t{0};

  uint32_t getReadyCycle(Bundle bundle) const {
    uint32_t cycle = 0;
    for (InstId id : bundle) {
      const Inst& inst = function_[id];
      std::span<const Operand> uses = function_.getUses(inst);
      if (isTiedD16LdsLoad(function_, inst) && vregs_[uses.back().getVregOrNone()].readyCycle != kUnknownCycle)
        uses = uses.first(uses.size() - 1);
      for (const Operand& use : uses) cycle = std::max(cycle, vregs_[use.getVregOrNone()].readyCycle);
    }
    return cycle;
  }

  void setReadyCycle(Bundle bundle, uint32_t cycle) {
    for (InstId id : bundle)
      for (const Operand& def : function_.getDefs(function_[id])) vregs_[def.getVregOrNone()].readyCycle = cycle;
    vregs_[VirtualRegister{}].readyCycle = 0;
  }

  bool mustFollowQueuedAccess(const Inst& inst) const {
    if (lastAccess_ <= front_ || !(inst.flags & (Inst::kHasMemoryOperand | Inst::kFence))) return false;
    return llvm::any_of(std::span(queue_).subspan(front_, lastAccess_ - front_), [&](const QueueEntry& entry) {
      return (entry.flags & (Inst::kHasMemoryOperand | Inst::kFence)) &&
             hasMemoryDependence(function_, function_[entry.bundle.back()], inst);
    });
  }

  void issueBundle(Bundle bundle, int pressureDelta) {
    pressure_ += pressureDelta;
    for (InstId id : bundle) {
      const Inst& inst = function_[id];
      cycle_ += getIssueCost(inst);
      output_.push_back(id);
      if (const MemoryUnit unit = getMemoryUnit(inst); unit != MemoryUnit::None)
        for (const Operand& def : function_.getDefs(inst))
          vregs_[def.getVreg()].readyCycle = cycle_ + kLoadLatencyCycles[unsigned(unit)];
    }
  }

  void issueFront() {
    const QueueEntry& entry = queue_[front_++];
    cycle_ = std::max(cycle_, frontReadyCycle_);
    setReadyCycle(entry.bundle, 0);
    issueBundle(entry.bundle, entry.pressureDelta);
    if (front_ < queue_.size()) frontReadyCycle_ = getReadyCycle(queue_[front_].bundle);
  }

  void scheduleBundle(Bundle bundle) {
    uint8_t flags = 0;
    int pressureDelta = 0;
    for (InstId id : bundle) {
      flags |= function_[id].flags;
      pressureDelta += liveness_.getPressureDelta(id);
    }
    const auto mustDrain = [&] {
      return (flags & Inst::kSchedulingBoundary) || queue_.size() - front_ >= kMaxQueuedBundleCount ||
             (pressureDelta > 0 && pressure_ + pressureDelta > pressureLimit_) ||
             bypassSgprCount_ > kMaxBypassSgprCount;
    };
    while (front_ < queue_.size() && (mustDrain() || frontReadyCycle_ <= cycle_)) issueFront();
    if (front_ == queue_.size()) bypassSgprCount_ = 0;

    const uint32_t readyCycle = getReadyCycle(bundle);
    if ((flags & Inst::kSchedulingBoundary) ||
        (readyCycle <= cycle_ && !mustFollowQueuedAccess(function_[bundle.back()]))) {
      cycle_ = std::max(cycle_, readyCycle);
      if (front_ < queue_.size()) pressureDelta += transferKills(bundle);
      return issueBundle(bundle, pressureDelta);
    }
    queue_.push_back({bundle, pressureDelta, flags});
    const auto queueIndex = uint32_t(queue_.size());
    if (flags & (Inst::kHasMemoryOperand | Inst::kFence)) lastAccess_ = queueIndex;
    for (InstId id : bundle)
      for (const Operand& use : function_.getUses(function_[id]))
        vregs_[use.getVregOrNone()].lastQueuedReader = queueIndex;
    setReadyCycle(bundle, kUnknownCycle);
    if (queueIndex == front_ + 1) frontReadyCycle_ = getReadyCycle(bundle);
  }

  /// Transfers the kills of `bundle`, which bypasses the queue, to queued readers of the same VGPRs. Returns their
  /// count.
  int transferKills(Bundle bundle) {
    int transferredCount = 0;
    for (InstId id : bundle) {
      for (const Operand& operand : function_.getDefs(function_[id]))
        if (operand.kind == Bank::Sgpr && !operand.isKill()) ++bypassSgprCount_;
      for (const Operand& use : function_.getUses(function_[id])) {
        if (!isVirtualRegister(use.kind) || !use.isKill()) continue;
        const uint32_t reader = std::exchange(vregs_[use.getVreg()].lastQueuedReader, 0);
        if (use.kind == Bank::Sgpr && reader <= front_) --bypassSgprCount_;
        if (use.kind != Bank::Vgpr || reader <= front_) continue;
        --queue_[reader - 1].pressureDelta;
        ++transferredCount;
      }
    }
    return transferredCount;
  }

  /// Bounds the SGPR pressure that bypassing instructions add, trading latency hiding against SGPR spills.
  static constexpr int kMaxBypassSgprCount = 24;

  Function& function_;
  Liveness& liveness_;
  const int pressureLimit_;
  IdVector<VirtualRegister, VregState> vregs_;
  llvm::SmallVector<QueueEntry, 128> queue_;
  uint32_t front_ = 0;
  uint32_t frontReadyCycle_ = 0;
  uint32_t lastAccess_ = 0;
  uint32_t cycle_ = 0;
  int pressure_ = 0;
  int bypassSgprCount_ = 0;
  InstList output_;
};

}  // namespace

void sinkLoadUses(Function& function, Liveness& liveness, unsigned pressureLimit) {
  UseSinker sinker(function, liveness, pressureLimit);
  for (BlockId block = 0; block < function.cfg.size(); ++block) sinker.scheduleBlock(block);
}

}  // namespace riptide::gcn
