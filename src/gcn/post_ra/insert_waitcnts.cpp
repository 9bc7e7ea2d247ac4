// Waitcnt insertion.
//
// The data-flow state lists the registers that outstanding memory operations will write or have yet to read. The
// age of an entry is the number of later operations guaranteed to complete after it, so the entry's operation has
// completed once the counter is at most its age. Out-of-order operations keep age 0. A join takes the minimum age.
#include <algorithm>

#include "gcn/post_ra/dataflow.h"
#include "gcn/post_ra/passes.h"
#include "gcn/post_ra/wait_counters.h"
#include "isa/waitcnt.h"
#include "target/budget.h"

namespace riptide::gcn {
namespace post_ra {
namespace {

/// Pseudo-register that loads to LDS write and subsequent LDS accesses read.
constexpr Operand kLdsContents{reg::kPseudo0, 1};
/// Pseudo-register for the memory that outstanding scalar loads read, which a later vector store could overwrite
/// first.
constexpr Operand kScalarLoadSource{reg::kPseudo0 + 1, 1};
/// Pseudo-register that asynchronous loads to LDS write. Only a mark reads it.
constexpr Operand kAsyncLoads{reg::kPseudo0 + 2, 1};
/// The marks of asynchronous loads have one pseudo-register each, starting with the newest mark.
constexpr PhysicalRegister kNewestMark = reg::kPseudo0 + 3;
/// The number of marks that are tracked separately; older ones share the last pseudo-register. Trades the precision
/// of waits in deep software pipelines for data-flow iterations.
constexpr unsigned kTrackedMarkCount = 16;

constexpr unsigned kGsDoneMessage = 3;        // up to gfx10
constexpr unsigned kDeallocVgprsMessage = 3;  // from gfx11
constexpr unsigned kSystemScope = 3;
constexpr unsigned kFirstPositionTarget = 12, kPrimitiveTarget = 20, kFirstParameterTarget = 32;

/// The number of loop instructions scanned for uses of earlier loads. A larger value hoists more waits out of
/// loops, but costs compile time.
constexpr unsigned kLoopScanInstCount = 256;

enum class Event : uint8_t {
  Load,
  Sample,
  Bvh,
  Store,
  ScratchStore,
  FlatLoad,
  FlatStore,
  FlatLds,
  Lds,
  Gds,
  ScalarMemory,
  Message,
  Invalidate,
  WriteBack,
  LdsDirect,
  ColorExport,
  PositionExport,
  PrimitiveExport,
  DualSourceExport,
  ParameterExport,
  GdsData,
  StoreData,
  Unordered,
};
constexpr unsigned kEventCount = unsigned(Event::Unordered);

constexpr uint32_t getEventBit(Event event) { return 1U << unsigned(event); }
constexpr bool isExport(Event event) {
  using enum Event;
  return isOneOf<ColorExport, PositionExport, PrimitiveExport, DualSourceExport, ParameterExport>(event);
}
/// Returns true for the events that only read their registers, so that only a write must wait for them.
constexpr bool isReadOnly(Event event) {
  return isExport(event) || isOneOf<Event::GdsData, Event::StoreData, Event::Unordered>(event);
}

struct EventInfo {
  Counter counter;
  Event queue;  // events in the same queue complete in order
};

EventInfo getEventInfo(Event event, const Target& target) {
  using enum Event;
  const bool hasStoreCounter = target.isAtLeast(Generation::Gfx10), isSplit = target.isAtLeast(Generation::Gfx12);
  const bool isFlatOrdered = target.isAtLeast(Generation::Gfx10);
  switch (event) {
    case Load: return {Counter::Load, Load};
    case Sample: return {Counter::Sample, isSplit ? Sample : Load};
    case Bvh: return {Counter::Bvh, isSplit ? Bvh : Load};
    case Store:
    case ScratchStore: return {Counter::Store, hasStoreCounter ? Store : Load};
    case FlatLoad: return {Counter::Load, isFlatOrdered ? Load : Unordered};
    case FlatStore: return {Counter::Store, Unordered};
    case FlatLds: return {Counter::Ds, isFlatOrdered ? Lds : Unordered};
    case Lds:
    case Gds: return {Counter::Ds, event};
    case ScalarMemory:
    case Message: return {Counter::Scalar, Unordered};
    case Invalidate: return {Counter::Load, Unordered};
    case WriteBack: return {Counter::Store, Unordered};
    default: return {Counter::Export, event};
  }
}

struct PendingAccess {
  isa::OperandCode code;
  uint8_t dwordCount;
  Event event;
  uint8_t age = 0;

  Operand getRegisters() const { return {code, dwordCount}; }
  uint32_t getKey() const { return code.getNumber() << 16 | uint32_t(dwordCount) << 8 | uint32_t(event); }
};

bool isMark(const PendingAccess& entry) { return entry.code.isInRange(kNewestMark, kTrackedMarkCount); }

struct WaitState {
  llvm::SmallVector<PendingAccess, 8> accesses;  // sorted by key
  uint32_t pendingEvents = 0;
  bool isTop = false;

  void widenToTop() { isTop = true; }

  bool mergeState(const WaitState& other) {
    bool changed = (other.pendingEvents & ~pendingEvents) != 0;
    pendingEvents |= other.pendingEvents;
    const size_t oldSize = accesses.size();
    size_t index = 0;
    for (const PendingAccess& incoming : other.accesses) {
      while (index < oldSize && accesses[index].getKey() < incoming.getKey()) ++index;
      if (index == oldSize || accesses[index].getKey() != incoming.getKey()) {
        accesses.push_back(incoming);
      } else if (incoming.age < accesses[index].age) {
        accesses[index].age = incoming.age;
        changed = true;
      }
    }
    if (accesses.size() == oldSize) return changed;
    if (oldSize > 0) std::ranges::sort(accesses, {}, &PendingAccess::getKey);
    return true;
  }
};

Event getExportEvent(unsigned exportTarget) {
  if (exportTarget >= kFirstParameterTarget) return Event::ParameterExport;
  if (exportTarget > kPrimitiveTarget) return Event::DualSourceExport;
  if (exportTarget == kPrimitiveTarget) return Event::PrimitiveExport;
  return exportTarget >= kFirstPositionTarget ? Event::PositionExport : Event::ColorExport;
}

bool accessesMemory(const OpInfo& info) { return info.hasTrait(trait::kLoad | trait::kStore | trait::kAtomic); }
bool loadsIntoLds(const Inst& inst, const OpInfo& info) {
  return info.hasTrait(trait::kLoad) && (info.hasTrait(trait::kToLds) || (inst.fields.flags & isa::flag::kLds));
}

/// Returns the event of a VMEM instruction, or nullopt if no counter tracks `inst`.
std::optional<Event> getVectorMemoryEvent(const Inst& inst, const OpInfo& info) {
  if (inst.op == Op::global_inv) return Event::Invalidate;
  if (inst.op == Op::global_wb || inst.op == Op::global_wbinv || inst.op == Op::buffer_wbl2)
    return Event::WriteBack;
  if (!accessesMemory(info)) return std::nullopt;
  const bool returnsData = info.hasTrait(trait::kLoad) || inst.dst[0].isPresent();
  if (info.format == Format::Flat) return returnsData ? Event::FlatLoad : Event::FlatStore;
  if (!returnsData) return info.format == Format::Scratch ? Event::ScratchStore : Event::Store;
  if (info.format != Format::Mimg) return Event::Load;
  if (info.hasTrait(trait::kBvh)) return Event::Bvh;
  return inst.src[3].isPresent() || inst.op == Op::image_msaa_load ? Event::Sample : Event::Load;
}

class WaitcntTransfer : public TransferFunction {
 public:
  using State = WaitState;

  WaitcntTransfer(Code& code, const Target& target)
      : TransferFunction(code),
        target_(target),
        releasesVgprs_(target.isAtLeast(Generation::Gfx11) && code.isEntryPoint &&
                       getOccupancyForVgprs(target, code.vgprCount) < getMaxWavesPerSimd(target)) {
    for (unsigned event = 0; event < kEventCount; ++event) {
      EventInfo& eventInfo = eventInfo_[event] = getEventInfo(Event(event), target);
      eventInfo.counter = getHardwareCounter(target, eventInfo.counter);
      counterEvents_[unsigned(eventInfo.counter)] |= getEventBit(Event(event));
      maxAge_[event] = uint8_t(getMaxWaitCount(target, eventInfo.counter));
    }
    state.isTop = !code.isEntryPoint;
  }

  void enterBlock(uint32_t index) {
    rebuildPendingSet();
    if (!state.isTop) return;
    state = {.pendingEvents = getEventBit(Event::Unordered) - 1};
    emitWait(index, Wait::createForCallBoundary(target_));
  }

  void visitInst(uint32_t index) {
    Inst& inst = insts_[index];
    const OpInfo& info = isa::getOpInfo(inst.op);
    if (info.format == Format::Vinterp) return visitInterpolation(index);
    if (isa::isVectorAlu(info.format) && state.accesses.empty() && softWait_.empty()) return;
    if (info.format == Format::None || visitExistingWait(inst, info)) return;

    Wait wait = std::exchange(softWait_, {});
    if (!state.accesses.empty()) waitForRegisters(inst, info, wait);
    if (!isa::isVectorAlu(info.format)) waitForOperation(inst, info, wait);
    emitWait(index, wait);
    if (!isa::isVectorAlu(info.format)) issueInst(index, info);
  }

  /// Hoists the waits for operations issued before a loop into its preheader. Inside the loop they would drain the
  /// counter on every iteration.
  void visitFallthrough(uint32_t end, const Block* next) {
    Wait wait = std::exchange(softWait_, {});
    if (next == nullptr) {
      wait |= Wait::createForCallBoundary(target_);  // the shader falls through into its epilogue
    } else if (!state.accesses.empty()) {
      for (uint32_t index = end; index < std::min(next->loopEnd, end + kLoopScanInstCount); ++index)
        waitForRegisters(insts_[index], isa::getOpInfo(insts_[index].op), wait);
    }
    emitWait(end, wait);
  }

  State state;
  bool hasHints = false;

 private:
  Counter getCounter(Event event) const { return eventInfo_[unsigned(event)].counter; }

  void rebuildPendingSet() {
    pendingRegisters_.clear();
    for (const PendingAccess& entry : state.accesses) pendingRegisters_.insert(entry.getRegisters());
  }

  void applyWait(const Wait& wait) {
    for (unsigned counter = 0; counter < kCounterCount; ++counter)
      if (wait[Counter(counter)] == 0) state.pendingEvents &= ~counterEvents_[counter];
    llvm::erase_if(state.accesses,
                   [&](const PendingAccess& entry) { return entry.age >= wait[getCounter(entry.event)]; });
    rebuildPendingSet();
  }

  void emitWait(uint32_t index, Wait wait) {
    if (wait.empty()) return;
    for (unsigned counter = 0; counter < kCounterCount; ++counter)
      if ((state.pendingEvents & counterEvents_[counter]) == 0) wait.clearLimit(Counter(counter));
    for (const Inst& inst : wait.encodeInsts(target_)) insertInst(index, inst);
    applyWait(wait);
  }

  bool visitExistingWait(const Inst& inst, const OpInfo& info) {
    if (info.format != Format::Sopp && info.format != Format::Sopk) return false;
    if (inst.fields.flags & isa::async_hint::kAll) {
      hasHints = true;
      if (inst.fields.flags & isa::async_hint::kMark)
        recordMark();
      else
        waitForMarks(unsigned(inst.fields.offset));
      return true;
    }
    const std::optional<Wait> wait = Wait::decodeInst(inst, target_);
    if (!wait) return false;
    if (inst.fields.flags & hint::kSoftWait) {
      hasHints = true;
      softWait_ |= *wait;
      if (wait->hasLimit(Counter::Ds)) waitForOperand(kLdsContents, softWait_);
    } else {
      applyWait(*wait);
    }
    return true;
  }

  /// Makes each pending mark older by one, and adds a mark with the age of the newest asynchronous load.
  void recordMark() {
    WaitState marks;
    for (const PendingAccess& entry : state.accesses) {
      if (entry.code != kAsyncLoads.code && !isMark(entry)) continue;
      const unsigned index = isMark(entry) ? entry.code.getNumber() - kNewestMark.getNumber() + 1 : 0;
      PendingAccess mark = entry;
      mark.code = kNewestMark + std::min(index, kTrackedMarkCount - 1);
      marks.mergeState({.accesses = {mark}});
    }
    llvm::erase_if(state.accesses, isMark);
    state.mergeState(marks);
    rebuildPendingSet();
  }

  /// Waits for all marks but the newest `remainingCount`.
  void waitForMarks(unsigned remainingCount) {
    const unsigned firstIndex = std::min(remainingCount, kTrackedMarkCount - 1);
    waitForOperand({kNewestMark + firstIndex, uint8_t(kTrackedMarkCount - firstIndex)}, softWait_);
  }

  /// Handles a VINTERP instruction, which waits on the export counter through its own wait_exp field.
  void visitInterpolation(uint32_t index) {
    Inst& inst = insts_[index];
    Wait wait = std::exchange(softWait_, {});
    waitForRegisters(inst, isa::getOpInfo(inst.op), wait);
    inst.fields.control = std::min<uint32_t>(inst.fields.control, wait[Counter::Export]);
    wait.clearLimit(Counter::Export);
    emitWait(index, wait);
    Wait fieldWait;
    if (inst.fields.control <= getMaxWaitCount(target_, Counter::Export))
      fieldWait.tightenLimit(Counter::Export, inst.fields.control);
    applyWait(fieldWait);
  }

  template <typename Predicate>
  void waitForOperand(Operand operand, Wait& wait, Predicate isRelevant) const {
    if (!pendingRegisters_.intersects(operand)) [[likely]]
      return;
    for (const PendingAccess& entry : state.accesses)
      if (areOverlapping(entry.getRegisters(), operand) && isRelevant(entry.event))
        wait.tightenLimit(getCounter(entry.event), entry.age);
  }

  void waitForOperand(Operand operand, Wait& wait) const {
    waitForOperand(operand, wait, [](Event event) { return !isReadOnly(event); });
  }

  /// Returns true for a non-sampler vector load before gfx12; such loads write their registers in order.
  bool writesInOrder(const Inst& inst, const OpInfo& info) const {
    return isa::isVectorMemory(info.format) && !target_.isAtLeast(Generation::Gfx12) &&
           getVectorMemoryEvent(inst, info) == Event::Load;
  }

  void waitForRegisters(const Inst& inst, const OpInfo& info, Wait& wait) const {
    // LDS returns data in order, so D16 loads of the two halves of a VGPR need no wait between them.
    const bool fillsHalf =
        info.format == Format::Ds && info.hasTrait(trait::kLoad) && info.hasTrait(trait::kReadsDst);
    const auto mayCompleteLater = [&](Event event) {
      return event == Event::Lds ? !fillsHalf : event != Event::Load || !writesInOrder(inst, info);
    };
    // A D16 load preserves the other half without reading it.
    if (info.hasTrait(trait::kLoad) && info.hasTrait(trait::kReadsDst)) {
      for (const Operand source : inst.src) waitForOperand(source, wait);
    } else {
      forEachRead(inst, [&](Operand source) { waitForOperand(source, wait); });
    }
    forEachWrite(inst, [&](Operand result) { waitForOperand(result, wait, mayCompleteLater); });
    if (!accessesMemory(info) && info.format != Format::LdsDirect) return;
    forEachNsaAddress(inst, target_, [&](Operand address) { waitForOperand(address, wait); });
    if (info.format == Format::Ds || info.format == Format::Flat || inst.op == Op::lds_direct_load ||
        inst.op == Op::buffer_store_lds_dword)
      waitForOperand(kLdsContents, wait);
    if (isa::isVectorMemory(info.format) && !info.hasTrait(trait::kLoad)) waitForOperand(kScalarLoadSource, wait);
  }

  /// Adds to `wait` the limits that `inst` requires independently of its registers.
  void waitForOperation(const Inst& inst, const OpInfo& info, Wait& wait) const {
    const auto waitForKinds = [&](unsigned kinds) { wait |= Wait::createForKinds(target_, kinds); };
    switch (inst.op) {
      case Op::s_setpc_b64: wait |= Wait::createForCallBoundary(target_); break;
      case Op::s_barrier:
        // A fault in an outstanding access cannot be handled while the wave waits at the barrier.
        if (target_.hasFeature(Feature::BackOffBarrier) || target_.hasFeature(Feature::AutoWaitBeforeBarrier))
          break;
        wait |= Wait::createForCallBoundary(target_);
        waitForKinds(memory::kVectorStores);
        break;
      case Op::s_set_gpr_idx_on:  // an indexed operand may access any VGPR
        for (const PendingAccess& entry : state.accesses)
          if (entry.getRegisters().isVgpr()) wait.tightenLimit(getCounter(entry.event), entry.age);
        break;
      case Op::s_sendmsg:
      case Op::s_sendmsghalt:
        if (!target_.isAtLeast(Generation::Gfx11) && (inst.fields.offset & 15) == kGsDoneMessage)
          waitForKinds(memory::kVectorLoads);
        break;
      case Op::buffer_wbinvl1:  // an outstanding load could refill the cache with stale data
      case Op::buffer_wbinvl1_sc:
      case Op::buffer_wbinvl1_vol:
      case Op::buffer_gl0_inv:
      case Op::buffer_gl1_inv: waitForKinds(memory::kVectorLoads); break;
      default:
        if (target_.isAtLeast(Generation::Gfx12) && isa::isVectorMemory(info.format) &&
            info.hasTrait(trait::kStore) && (inst.fields.control >> 4 & 3) == kSystemScope)
          waitForKinds(memory::kVectorLoads | memory::kVectorStores | memory::kScalar);
    }
  }

  void recordEvent(Event event) {
    state.pendingEvents |= getEventBit(event);
    const Event queue = eventInfo_[unsigned(event)].queue;
    if (queue == Event::Unordered) return;
    for (PendingAccess& entry : state.accesses)
      if (eventInfo_[unsigned(entry.event)].queue == queue && entry.age < maxAge_[unsigned(entry.event)])
        ++entry.age;
  }

  void markPending(Operand registers, Event event) {
    const PendingAccess entry{registers.code, registers.dwordCount, event};
    const auto position = std::ranges::lower_bound(state.accesses, entry.getKey(), {}, &PendingAccess::getKey);
    if (position != state.accesses.end() && position->getKey() == entry.getKey()) {
      position->age = 0;
    } else {
      state.accesses.insert(position, entry);
    }
    pendingRegisters_.insert(registers);
  }

  void recordWriteEvent(const Inst& inst, Event event) {
    recordEvent(event);
    forEachWrite(inst, [&](Operand result) { markPending(result, event); });
  }

  /// Records an operation that reads its VGPRs asynchronously. Exports and GDS operations also read EXEC that way.
  void recordReadEvent(const Inst& inst, Event event) {
    recordEvent(event);
    for (const Operand source : inst.src)
      if (isVectorRegister(source)) markPending(source, event);
    if (isExport(event) || event == Event::GdsData) markPending(kExec, event);
  }

  void issueVectorMemory(const Inst& inst, const OpInfo& info) {
    const std::optional<Event> event = getVectorMemoryEvent(inst, info);
    if (!event) return;
    recordWriteEvent(inst, *event);
    if (info.format == Format::Flat) recordWriteEvent(inst, Event::FlatLds);
    if (loadsIntoLds(inst, info)) {
      const bool isAsync = (inst.fields.flags & isa::async_hint::kLoad) != 0;
      hasHints |= isAsync;
      markPending(isAsync ? kAsyncLoads : kLdsContents, *event);
    }
    if (target_.generation == Generation::Gfx6 && inst.src[1].isPresent()) {
      recordEvent(Event::StoreData);
      markPending(inst.src[1], Event::StoreData);
    }
  }

  void issueScalarInst(uint32_t index) {
    switch (const Inst& inst = insts_[index]; inst.op) {
      case Op::s_sendmsg:
      case Op::s_sendmsghalt:
      case Op::s_sendmsg_rtn_b32:
      case Op::s_sendmsg_rtn_b64:
      case Op::s_get_barrier_state:
      case Op::s_barrier_signal_isfirst:
      case Op::s_barrier_leave: return recordWriteEvent(inst, Event::Message);
      case Op::s_swappc_b64:
      case Op::s_call_b64:  // the callee waits on all counters except the store counter
        applyWait(Wait::createForCallBoundary(target_));
        state.pendingEvents |= counterEvents_[unsigned(Counter::Store)];
        return;
      case Op::s_endpgm: return releaseVgprs(index);
      default: return;
    }
  }

  /// Deallocates the VGPRs before s_endpgm, because a wave holds its resources until its stores complete. Not
  /// applied while a scratch or flat store is outstanding, since scratch memory cannot be released early.
  void releaseVgprs(uint32_t index) {
    const uint32_t stores = state.pendingEvents & (getEventBit(Event::Store) | getEventBit(Event::ScratchStore) |
                                                   getEventBit(Event::FlatStore));
    if (!releasesVgprs_ || stores != getEventBit(Event::Store) || !state.accesses.empty()) return;
    insertInst(index, makeImmediateInst(Op::s_nop, 0));
    insertInst(index, makeImmediateInst(Op::s_sendmsg, kDeallocVgprsMessage));
  }

  void issueInst(uint32_t index, const OpInfo& info) {
    const Inst& inst = insts_[index];
    if (isa::isScalarAlu(info.format)) return issueScalarInst(index);
    if (isa::isVectorMemory(info.format)) return issueVectorMemory(inst, info);
    if (info.format == Format::LdsDirect) return recordWriteEvent(inst, Event::LdsDirect);
    if (info.format == Format::Smem) {
      recordWriteEvent(inst, Event::ScalarMemory);
      const bool isInvariant = (inst.fields.flags & hint::kInvariantLoad) != 0;
      hasHints |= isInvariant;
      if (info.hasTrait(trait::kLoad) && !isInvariant) markPending(kScalarLoadSource, Event::ScalarMemory);
    } else if (info.format == Format::Export) {
      recordReadEvent(inst, getExportEvent(unsigned(inst.fields.offset)));
    } else if (info.hasTrait(trait::kAlwaysGds) || (inst.fields.flags & isa::flag::kGds)) {
      recordWriteEvent(inst, Event::Gds);
      recordReadEvent(inst, Event::GdsData);
    } else if (inst.op != Op::ds_nop) {
      recordWriteEvent(inst, Event::Lds);
    }
  }

  const Target& target_;
  const bool releasesVgprs_;
  EventInfo eventInfo_[kEventCount];
  uint8_t maxAge_[kEventCount];
  uint32_t counterEvents_[kCounterCount] = {};
  RegisterSet pendingRegisters_;  // union of the registers in `state.accesses`
  Wait softWait_;                 // deferred soft waits, merged into the wait before the next instruction
};

void removeHints(std::vector<Inst>& insts) {
  for (Inst& inst : insts) inst.fields.flags &= ~(hint::kInvariantLoad | isa::async_hint::kLoad);
  std::erase_if(insts,
                [](const Inst& inst) { return inst.fields.flags & (hint::kSoftWait | isa::async_hint::kAll); });
}

}  // namespace
}  // namespace post_ra

void insertWaitcnts(Code& code, const Target& target) {
  using namespace post_ra;
  const FlowGraph graph(code);
  WaitcntTransfer transfer(code, target);
  applyInsertions(code.insts, DataflowSolver(graph, transfer).solveDataflow());
  if (transfer.hasHints) removeHints(code.insts);
}

}  // namespace riptide::gcn
