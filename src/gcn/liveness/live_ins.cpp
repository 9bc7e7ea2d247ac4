// Iterative backward data-flow analysis. Virtual registers with live ranges of similar length and start get
// adjacent bit indices, so that each block changes few words of the set.
#include "gcn/liveness/live_ins.h"

#include "llvm/ADT/BitVector.h"

namespace riptide::gcn {

class LiveInSolver {
 public:
  LiveInSolver(LiveIns& result, const Function& function)
      : result_(result),
        function_(function),
        vregInfos_(function_.vregs.size()),
        firstTransfers_(function_.cfg.size()),
        worklist_(function_.cfg.size(), true) {}

  void solveDataFlow(Bank bank) {
    seenVregs_.reserve(function_.vregs.size());
    for (BlockId block = 0; block < function_.cfg.size(); ++block) scanBlock(block, bank);
    assignBitIndices();
    // Each change is prepended to its block's list, so descending order yields ascending lists.
    for (uint32_t word = result_.getWordCount(); word-- > 0;) buildTransfers(word);
    // Changes that propagate along a back edge are handled in the next iteration.
    while (worklist_.any())
      for (int block = int(function_.cfg.size()); (block = worklist_.find_last_in(0, block)) >= 0;)
        updateBlock(block);
  }

 private:
  using EventId = Id<struct EventTag>;
  /// A definition, or an upward-exposed use.
  struct Event {
    BlockId block;
    EventId previous;
    bool isUse;
  };
  struct VregInfo {
    BlockId lastBlock = kNoBlock;
    BlockId firstBlock = kNoBlock;
    BlockId lastDefBlock = kNoBlock;  // earlier defining blocks are recorded as events
    EventId lastEvent;
  };
  using TransferId = Id<struct TransferTag>;
  /// The gen and kill bits of one block for one word of the set.
  struct TransferNode {
    PersistentBitSets::Change change;
    TransferId next;
  };

  void recordEvent(VregInfo& info, BlockId block, bool isUse) {
    info.lastEvent = events_.addElement({block, info.lastEvent, isUse});
  }

  VregInfo& recordOccurrence(VirtualRegister vreg, BlockId block) {
    VregInfo& info = vregInfos_[vreg];
    if (info.firstBlock == kNoBlock) {
      info.firstBlock = block;
      seenVregs_.push_back(vreg);
    }
    return info;
  }

  void scanBlock(BlockId block, Bank bank) {
    for (InstId id : function_.blocks[block]) {
      const Inst& inst = function_[id];
      if (!inst.hasOperandKind(bank)) continue;
      for (const Operand& use : function_.getUses(inst)) {
        auto& lastBlock = vregInfos_[use.getVregInBank(bank)].lastBlock;
        const bool isFirstInBlock = lastBlock != block;
        lastBlock = block;
        if (isFirstInBlock && use.kind == bank) recordEvent(recordOccurrence(use.getVreg(), block), block, true);
      }
      for (const Operand& def : function_.getDefs(inst)) {
        if (def.kind != bank) continue;
        VregInfo& info = recordOccurrence(def.getVreg(), block);
        if (info.lastDefBlock != kNoBlock && info.lastDefBlock != block)
          recordEvent(info, info.lastDefBlock, false);
        info.lastBlock = info.lastDefBlock = block;
      }
    }
  }

  void assignBitIndices() {
    // Live ranges share a bucket if the bit widths of their lengths, in blocks, are this close. Wider buckets keep
    // more ranges in order of their start, and mix short ranges with long ones.
    constexpr unsigned kBucketWidthBits = 3;
    std::array<llvm::SmallVector<VirtualRegister, 32>, 32 / kBucketWidthBits + 1> bySpan;
    for (VirtualRegister vreg : seenVregs_)
      if (const VregInfo& info = vregInfos_[vreg]; info.lastEvent)
        bySpan[std::bit_width(info.lastBlock - info.firstBlock) / kBucketWidthBits].push_back(vreg);
    auto& vregByBit = result_.vregByBit_;
    vregByBit.reserve(events_.size());
    vregByBit.emplace_back();
    for (const auto& vregs : bySpan) {
      for (VirtualRegister vreg : vregs) {
        result_.bitIndices_[vreg] = uint32_t(vregByBit.size());
        vregByBit.push_back(vreg);
      }
    }
  }

  PersistentBitSets::Change& getOrCreateChange(BlockId block, uint32_t word) {
    TransferId& first = firstTransfers_[block];
    if (!first || transfers_[first].change.word != word) first = transfers_.addElement({{.word = word}, first});
    return transfers_[first].change;
  }

  void buildTransfers(uint32_t word) {
    const auto& vregByBit = result_.vregByBit_;
    for (uint32_t i = std::max(64 * word, 1U); i < std::min<size_t>(64 * word + 64, vregByBit.size()); ++i) {
      const VregInfo& info = vregInfos_[vregByBit[i]];
      const uint64_t bit = uint64_t{1} << i % 64;
      if (info.lastDefBlock != kNoBlock) getOrCreateChange(info.lastDefBlock, word).removed |= bit;
      for (EventId id = info.lastEvent; id; id = events_[id].previous) {
        PersistentBitSets::Change& change = getOrCreateChange(events_[id].block, word);
        (events_[id].isUse ? change.added : change.removed) |= bit;
      }
    }
  }

  void updateBlock(BlockId block) {
    worklist_.reset(block);
    PersistentBitSets& sets = result_.sets_;
    PersistentBitSets::Set out;
    for (BlockId succ : function_.cfg[block].succs) out = sets.computeUnion(out, result_.blocks_[succ].in);
    changes_.clear();
    for (TransferId id = firstTransfers_[block]; id; id = transfers_[id].next)
      changes_.push_back(transfers_[id].change);
    LiveIns::BlockSets& liveSets = result_.blocks_[block];
    const PersistentBitSets::Set previousIn = liveSets.in;
    liveSets = {sets.applyChanges(out, changes_, previousIn), out};
    // The sets grow monotonically, so comparing sizes detects a change.
    if (sets.getSize(liveSets.in) != sets.getSize(previousIn))
      for (BlockId pred : function_.cfg[block].preds) worklist_.set(pred);
  }

  LiveIns& result_;
  const Function& function_;
  IdVector<VirtualRegister, VregInfo> vregInfos_;
  llvm::SmallVector<VirtualRegister, 512> seenVregs_;  // in order of first occurrence
  IdVector<EventId, Event, 128> events_ = IdVector<EventId, Event, 128>(1);
  IdVector<TransferId, TransferNode, 32> transfers_ = IdVector<TransferId, TransferNode, 32>(1);
  llvm::SmallVector<TransferId, 32> firstTransfers_;
  llvm::SmallVector<PersistentBitSets::Change, 8> changes_;  // for the current block
  llvm::BitVector worklist_;
};

LiveIns::LiveIns(const Function& function, Bank bank)
    : bitIndices_(function.vregs.size()), blocks_(function.cfg.size()) {
  if (function.cfg.size() > 1) LiveInSolver(*this, function).solveDataFlow(bank);
}

unsigned LiveIns::loadSet(PersistentBitSets::Set source, DenseSet& set) const {
  set.words_.resize(getWordCount());
  sets_.forEachDifferingWord(source, std::exchange(set.source_, source),
                             [&](uint32_t word, uint64_t bits, uint64_t) { set.words_[word] = bits; });
  return sets_.getSize(source);
}

}  // namespace riptide::gcn
