// Hides memory latency by hoisting loads within their block.
//
// Each load scans a bounded window backwards and moves up together with its address slice. It stops at a store that
// may alias it, at the register limit, or after the previous load of the same unit, so that loads stay in order and
// form clauses. No dependence graph is built. Vector memory loads have the highest latency, so they are hoisted
// first and have priority for the register budget.
#include <cmath>

#include "gcn/schedule/machine_model.h"
#include "gcn/schedule/schedule.h"

namespace riptide::gcn {
namespace {

/// Bounds the address slice that is hoisted with one load. A larger slice hoists further and extends more live
/// ranges.
constexpr unsigned kMaxAddressSliceInstCount = 24;
/// Stop adding the slice's defs to the pressure estimate at this count, since most are dead once the load issues.
constexpr int kMaxSlicePressureVgprCount = 2;

class LoadHoister {
 public:
  LoadHoister(Function& function, Liveness& liveness, unsigned pressureLimit)
      : function_(function),
        liveness_(liveness),
        pressureLimit_(int(pressureLimit)),
        definingInst_(function_.vregs.size()),
        sliceOwner_(function_.insts.size()) {}

  /// Hoists the loads of `block`, and returns its estimated maximum pressure afterwards.
  unsigned scheduleBlock(BlockId block) {
    InstList& insts = function_.blocks[block];
    if (llvm::none_of(insts, [&](InstId id) { return getMemoryUnit(function_[id]) != MemoryUnit::None; }))
      return liveness_.getMaxPressure(block);
    entries_.resize(insts.size());
    int pressure = int(liveness_.getLiveIns().getLiveInCount(block));
    for (auto [id, entry] : llvm::zip(insts, entries_)) {
      const Inst& inst = function_[id];
      const int pressureDelta = liveness_.getPressureDelta(id);
      pressure += pressureDelta;
      entry = {id, pressure, int16_t(pressureDelta), getMemoryUnit(inst), inst.flags, uint8_t(getIssueCost(inst))};
      for (const Operand& def : function_.getDefs(inst))
        if (isVirtualRegister(def.kind)) definingInst_[def.getVreg()] = id;
    }
    bool changed = false;
    for (const Entry& entry : entries_)
      if (entry.unit == MemoryUnit::Vector) changed |= hoistLoad(&entry - entries_.data());
    for (const Entry& entry : entries_)
      if (entry.unit == MemoryUnit::Scalar || entry.unit == MemoryUnit::Local)
        changed |= hoistLoad(&entry - entries_.data());
    if (!changed) return liveness_.getMaxPressure(block);
    for (auto [id, entry] : llvm::zip(insts, entries_)) id = entry.id;
    liveness_.invalidateBlock(block);
    return unsigned(std::max(0, std::ranges::max(entries_, {}, &Entry::pressure).pressure));
  }

 private:
  struct Entry {
    InstId id;
    int pressure;  // after the instruction; an estimate once instructions have moved
    int16_t pressureDelta;
    MemoryUnit unit;
    uint8_t flags;
    uint8_t cost;
    bool isBlockedByLoad = false;  // depends on another load, so later loads may bypass it
  };

  void addOperandsToSlice(InstId user, InstId load) {
    for (const Operand& use : function_.getUses(function_[user]))
      sliceOwner_[definingInst_[use.getVregOrNone()]] = load;
  }

  /// Returns whether `entry` may be hoisted in the address slice of `load`. The slice of a vector load may contain
  /// scalar and LDS loads of invariant memory.
  bool canHoistWithLoad(const Entry& entry, const Entry& load) const {
    if (entry.unit == MemoryUnit::None) return (entry.flags & ~Inst::kGlued) == 0;
    const Inst& inst = function_[entry.id];
    return load.unit == MemoryUnit::Vector && entry.unit != MemoryUnit::Vector &&
           (entry.flags & Inst::kHasMemoryOperand ? function_.source->memoryOperands[inst.aux].isInvariant
                                                  : isa::getOpInfo(inst.op).format == isa::Format::LdsDirect);
  }

  bool hoistLoad(size_t from) {
    const Entry load = entries_[from];
    const Inst& inst = function_[load.id];
    sliceOwner_[load.id] = load.id;
    addOperandsToSlice(load.id, load.id);

    // The operands of the slice may have other uses below, so they are not counted as killed.
    const auto isInSlice = [&](size_t index) { return sliceOwner_[entries_[index].id] == load.id; };
    const int loadDefCount = load.unit == MemoryUnit::Scalar ? 0 : inst.defCount;
    int addedPressure = loadDefCount;
    size_t to = from;
    size_t insertIndex = from;  // the earliest index so far that does not split glued instructions
    unsigned sliceInstCount = 0;
    for (unsigned coveredCycles = 0;; --to) {
      if (!(entries_[to].flags & Inst::kGlued)) insertIndex = to;
      if (to == 0 || coveredCycles >= kLoadLatencyCycles[unsigned(load.unit)]) break;
      const Entry& previous = entries_[to - 1];
      if (previous.flags & Inst::kSchedulingBoundary) break;
      const bool isGluedToSlice = (entries_[to].flags & Inst::kGlued) && isInSlice(to);
      if (isGluedToSlice) sliceOwner_[previous.id] = load.id;
      if (isInSlice(to - 1)) {
        if (!canHoistWithLoad(previous, load)) {
          if (isTiedD16LdsLoad(function_, inst) && previous.unit == MemoryUnit::Local) break;
          // Directly after the load that it depends on, this load would stall all bypassed instructions. Hoist it
          // half way.
          entries_[from].isBlockedByLoad = true;
          for (insertIndex = (insertIndex + from + 1) / 2;
               insertIndex < from && (entries_[insertIndex].flags & Inst::kGlued);)
            ++insertIndex;
          break;
        }
        if (++sliceInstCount > kMaxAddressSliceInstCount ||
            ((entries_[to].flags & Inst::kGlued) && !isGluedToSlice))
          break;
        addOperandsToSlice(previous.id, load.id);
        if (addedPressure < loadDefCount + kMaxSlicePressureVgprCount)
          addedPressure += std::max<int>(previous.pressureDelta, 0);
        continue;
      }
      if ((previous.unit == load.unit && !previous.isBlockedByLoad) ||
          ((previous.flags & (Inst::kHasMemoryOperand | Inst::kFence)) &&
           hasMemoryDependence(function_, function_[previous.id], inst)))
        break;
      if (addedPressure > 0 &&
          std::max(previous.pressure, previous.pressure - previous.pressureDelta) + addedPressure > pressureLimit_)
        break;
      coveredCycles += previous.cost;
    }
    return moveSliceUp(insertIndex, from);
  }

  /// Moves the load at index `from` and its address slice up to index `to`. Returns whether the order changed.
  bool moveSliceUp(size_t to, size_t from) {
    const InstId load = entries_[from].id;
    bypassed_.clear();
    size_t next = to;
    int pressure = entries_[to].pressure - entries_[to].pressureDelta;
    for (size_t index = to; index <= from; ++index) {
      Entry entry = entries_[index];
      if (sliceOwner_[entry.id] != load) {
        bypassed_.push_back(entry);
        continue;
      }
      pressure += entry.pressureDelta;
      entry.pressure = pressure;
      entries_[next++] = entry;
    }
    for (Entry entry : bypassed_) {
      pressure += entry.pressureDelta;
      entry.pressure = pressure;
      entries_[next++] = entry;
    }
    return !bypassed_.empty();
  }

  Function& function_;
  Liveness& liveness_;
  const int pressureLimit_;
  IdVector<VirtualRegister, InstId> definingInst_;
  IdVector<InstId, InstId> sliceOwner_;
  llvm::SmallVector<Entry, 128> entries_;
  llvm::SmallVector<Entry, 128> bypassed_;
};

}  // namespace

/// With `s` extra registers, loads take `inFlightRegisterCycles / s` cycles in addition to `issueCycles`. The
/// square root below minimises the product of the total time and the total register count.
unsigned estimateLatencyRegisterCount(const Function& function, unsigned pressure) {
  double issueCycles = 1, inFlightRegisterCycles = 0;
  for (BlockId block = 0; block < function.cfg.size(); ++block) {
    unsigned registerCycles = 0;
    for (InstId id : function.blocks[block])
      if (const Inst& inst = function[id]; (inst.flags & Inst::kHasMemoryOperand) &&
                                           isOneOf<MemoryUnit::Local, MemoryUnit::Vector>(getMemoryUnit(inst)))
        registerCycles += inst.defCount * kLoadLatencyCycles[unsigned(getMemoryUnit(inst))];
    issueCycles += double(function.cfgInfo.estimateFrequency(block)) * double(function.blocks[block].size());
    inFlightRegisterCycles += double(function.cfgInfo.estimateFrequency(block)) * registerCycles;
  }
  // The scale is below 1 because pressure is usually under its maximum. A higher scale hides more latency, and may
  // lower occupancy.
  constexpr double kBudgetScale = 0.38;
  return unsigned(kBudgetScale * std::sqrt(inFlightRegisterCycles * pressure / issueCycles));
}

unsigned hoistLoads(Function& function, Liveness& liveness, unsigned pressureLimit) {
  LoadHoister hoister(function, liveness, pressureLimit);
  unsigned pressure = 0;
  for (BlockId block = 0; block < function.cfg.size(); ++block)
    pressure = std::max(pressure, hoister.scheduleBlock(block));
  return pressure;
}

}  // namespace riptide::gcn
