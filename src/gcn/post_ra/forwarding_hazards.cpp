// The two VALU forwarding hazards of gfx11. Distances count VALU instructions only. A wait for va_vdst clears both
// hazards, as does any memory instruction, which implies that wait.
//
// Transcendental use: a read of a transcendental result, with at most five intervening instructions, of which at
// most one is transcendental.
//
// Partial forwarding: in wave64, a read of two VGPRs that were written before and after an SALU write of EXEC, with
// at most two instructions between the writes and four after them.
#include <algorithm>

#include "gcn/post_ra/hazard_classes.h"
#include "gcn/post_ra/wait_counters.h"

namespace riptide::gcn::post_ra {
namespace {

enum class Stage : uint8_t { Written, WrittenBeforeExec, Straddling, Trans, TransThenTrans };

/// The number of VALU instructions after which an entry expires, indexed by Stage.
constexpr uint8_t kLifetimeInstCounts[] = {2, 2, 4, 5, 5};

/// A recent VGPR write. In the stages Straddling, Trans and TransThenTrans, an instruction that reads both `first`
/// and `second` is a hazard.
struct PendingWrite {
  Operand first, second;
  Stage stage;
  uint8_t age = 0;

  friend bool operator==(const PendingWrite&, const PendingWrite&) = default;
};

struct ForwardingState {
  /// Bounds the cost of a join. Beyond it the state is widened, which costs a conservative wait.
  static constexpr size_t kMaxPendingWriteCount = 32;

  llvm::SmallVector<PendingWrite, 4> writes;
  bool isTop = false;

  void widenToTop() { isTop = true; }

  bool mergeState(const ForwardingState& other) {
    if (isTop) return false;
    const size_t oldSize = writes.size();
    for (const PendingWrite& incoming : other.writes)
      if (std::ranges::find(writes, incoming) == writes.end()) writes.push_back(incoming);
    isTop = writes.size() > kMaxPendingWriteCount;
    return writes.size() != oldSize;
  }
};

class ForwardingTransfer : public TransferFunction {
 public:
  using State = ForwardingState;

  explicit ForwardingTransfer(HazardContext& context)
      : TransferFunction(context.code),
        target_(context.target),
        classes_(context.classes),
        tracksTrans_(target_.hasFeature(Feature::ValuTransUseHazard) && context.containsClass(is::Trans)),
        tracksExec_(hasPartialForwardingHazard(target_) &&
                    context.containsClass(is::SaluToExec | is::LeavesFunction)) {}

  bool isRequired() const { return tracksTrans_ || tracksExec_; }

  void enterBlock(uint32_t index) {
    if (state.isTop) insertWait(index);
  }

  void visitInst(uint32_t index) {
    const Classes classes = classes_[index];
    if (!state.writes.empty()) {
      if (classes & (is::Memory | is::WaitsForVaVdst)) state.writes.clear();
      if (classes & is::LeavesFunction) insertWait(index);
      if (classes & is::SaluToExec) visitExecWrite();
      if (classes & is::Valu) visitVectorAlu(index, classes);
    }
    if (!(classes & is::ValuToVector)) return;
    if (tracksTrans_ && (classes & is::Trans))
      state.writes.push_back({getResult(index), getResult(index), Stage::Trans});
    if (tracksExec_)
      forEachWrite(insts_[index], [&](Operand result) {
        if (result.isVgpr()) state.writes.push_back({result, {}, Stage::Written});
      });
  }

  void visitFallthrough(uint32_t end, const Block* next) {
    const auto canBeHazard = [](const PendingWrite& entry) { return entry.stage != Stage::Written; };
    if (next == nullptr && std::ranges::any_of(state.writes, canBeHazard)) insertWait(end);
  }

  State state;

 private:
  Operand getResult(uint32_t index) const {
    return getAccessedRange(insts_[index].dst[0], isa::getOpInfo(insts_[index].op));
  }

  void insertWait(uint32_t index) {
    insertInst(index, makeAluWait(target_, alu::kVaVdst));
    state = {};
  }

  void visitExecWrite() {
    for (PendingWrite& entry : state.writes)
      if (entry.stage == Stage::Written) entry.stage = Stage::WrittenBeforeExec;
  }

  void visitVectorAlu(uint32_t index, Classes classes) {
    const Inst& inst = insts_[index];
    const auto isHazard = [&](const PendingWrite& entry) {
      return isOneOf<Stage::Straddling, Stage::Trans, Stage::TransThenTrans>(entry.stage) &&
             readsRegister(inst, entry.first) && readsRegister(inst, entry.second);
    };
    if (std::ranges::any_of(state.writes, isHazard)) return insertWait(index);
    if (inst.form == isa::Form::DualX) return;  // a VOPD pair counts as one instruction

    llvm::SmallVector<PendingWrite, 4> straddling;
    size_t keptCount = 0;
    for (PendingWrite entry : state.writes) {
      if (entry.stage == Stage::WrittenBeforeExec && (classes & is::ValuToVector) &&
          entry.first != getResult(index))
        straddling.push_back({entry.first, getResult(index), Stage::Straddling});
      if (classes & is::Trans) {
        if (entry.stage == Stage::TransThenTrans) continue;
        if (entry.stage == Stage::Trans) entry.stage = Stage::TransThenTrans;
      }
      if (++entry.age <= kLifetimeInstCounts[unsigned(entry.stage)]) state.writes[keptCount++] = entry;
    }
    state.writes.truncate(keptCount);
    state.writes.append(straddling);
  }

  const Target& target_;
  std::span<const Classes> classes_;
  const bool tracksTrans_, tracksExec_;
};

}  // namespace

void resolveForwardingHazards(HazardContext& context) {
  ForwardingTransfer transfer(context);
  if (transfer.isRequired()) context.runDataflow(std::move(transfer));
}

}  // namespace riptide::gcn::post_ra
