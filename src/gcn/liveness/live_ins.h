// The live-in and live-out sets of each block, for the virtual registers of one bank.
//
// Only virtual registers that are live across a block boundary get a bit index. The sets are persistent and share
// structure, so a live-through value costs no memory per block.
#pragma once

#include "gcn/liveness/persistent_bit_set.h"
#include "gcn/mir/function.h"

namespace riptide::gcn {

class LiveIns {
 public:
  /// A dense copy of a live set for constant-time queries. Loading another set costs only the words that differ.
  class DenseSet {
    friend class LiveIns;
    PersistentBitSets::Set source_;
    llvm::SmallVector<uint64_t, 8> words_;
  };

  LiveIns(const Function& function, Bank bank);

  unsigned getLiveInCount(BlockId block) const { return sets_.getSize(blocks_[block].in); }
  template <typename Visit>
  void forEachLiveIn(BlockId block, Visit visit) const {
    forEachInDifference(blocks_[block].in, {}, visit);
  }
  /// Visits the virtual registers that are live into `block` but not into `other`.
  template <typename Visit>
  void forEachLiveInDifference(BlockId block, BlockId other, Visit visit) const {
    forEachInDifference(blocks_[block].in, blocks_[other].in, visit);
  }
  /// Returns the index of `vreg` in the iteration order of forEachLiveIn, or nullopt if it is not live into
  /// `block`.
  std::optional<unsigned> getRank(BlockId block, VirtualRegister vreg) const {
    return sets_.getRank(blocks_[block].in, bitIndices_[vreg]);
  }

  /// These load the live-ins or live-outs of `block` into `set`, and return their count.
  unsigned loadLiveIns(BlockId block, DenseSet& set) const { return loadSet(blocks_[block].in, set); }
  unsigned loadLiveOuts(BlockId block, DenseSet& set) const { return loadSet(blocks_[block].out, set); }
  bool isLive(const DenseSet& set, VirtualRegister vreg) const {
    return set.words_[bitIndices_[vreg] / 64] >> bitIndices_[vreg] % 64 & 1;
  }

 private:
  struct BlockSets {
    PersistentBitSets::Set in, out;
  };
  friend class LiveInSolver;

  uint32_t getWordCount() const { return uint32_t(vregByBit_.size() / 64 + 1); }
  unsigned loadSet(PersistentBitSets::Set source, DenseSet& set) const;
  template <typename Visit>
  void forEachInDifference(PersistentBitSets::Set set, PersistentBitSets::Set other, Visit& visit) const {
    sets_.forEachDifferingWord(set, other, [&](uint32_t word, uint64_t bits, uint64_t otherBits) {
      const VirtualRegister* members = &vregByBit_[size_t{64} * word];
      for (bits &= ~otherBits; bits != 0; bits &= bits - 1) visit(members[std::countr_zero(bits)]);
    });
  }

  IdVector<VirtualRegister, uint32_t> bitIndices_;  // 0 for a block-local virtual register
  llvm::SmallVector<VirtualRegister, 0> vregByBit_;
  PersistentBitSets sets_;
  llvm::SmallVector<BlockSets, 0> blocks_;
};

}  // namespace riptide::gcn
