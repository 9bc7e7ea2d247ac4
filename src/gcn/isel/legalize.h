// A machine IR builder that legalises operands: it inserts the copies that satisfy each instruction's register
// bank, tuple and constant bus constraints.
#pragma once

#include "gcn/mir/builder.h"
#include "isa/constants.h"
#include "llvm/ADT/DenseMap.h"

namespace riptide::gcn {

class LegalizingBuilder : public Builder {
 public:
  using Builder::Builder;

  /// Returns `range` as a register or tuple of `bank`, copying if necessary. A VGPR-to-SGPR copy reads the first
  /// active lane.
  OperandRange ensureBank(Bank bank, OperandRange range);
  OperandRange ensureVgprs(OperandRange range) { return ensureBank(Bank::Vgpr, range); }
  OperandRange ensureSgprs(OperandRange range) { return ensureBank(Bank::Sgpr, range); }
  /// Returns `range` as a scalar register or an inline constant.
  OperandRange ensureScalar(OperandRange range);
  bool isScalar(OperandRange range) const {
    return (getKindMask(range) & (getKindBit(OperandKind::Vgpr) | getKindBit(OperandKind::Agpr))) == 0;
  }
  bool isLiteral(OperandRange range) const {
    return isConstant(range) && !isa::findInlineConstant(getConstantValue(range), isa::OperandType::B32, target_);
  }
  bool formsTuple(std::span<const OperandComponent> dwords) const;
  /// Returns true if the two dwords of `range` can be encoded as one operand without a copy.
  bool isEncodablePair(OperandRange range) const;
  /// Returns `range` in `bank` for a precoloured operand. The allocator copies it to its register, so no tuple is
  /// formed.
  OperandRange legalizeFixedSource(Bank bank, OperandRange range);
  /// Assigns the other `dwords` to the corresponding indices of the tuple of `dwords[anchor]`, if all can be
  /// assigned.
  OperandRange patchTuple(std::span<OperandComponent> dwords, unsigned anchor);
  /// Copies `range` to new virtual registers of `bank` that have no other use.
  OperandRange createCopy(Bank bank, OperandRange range);

  /// Legalises `sources` for an SALU instruction: SGPRs, inline constants and at most one literal.
  void legalizeScalarSources(std::span<OperandRange> sources);
  OperandRange emitSalu(isa::Op op, OperandRangeList sources, uint8_t flags = 0);

  /// Legalises `sources` and emits the VALU instruction `inst`. `old`, if present, is tied to the first result.
  Inst& emitValuInst(Inst inst, OperandRangeList results, std::span<const OperandRange> sources,
                     OperandRange old = {});
  OperandRange emitValu(isa::Op op, OperandRangeList sources);
  /// Returns a destination for an unused carry-out.
  OperandRange createDeadMask();

  /// Copies tuple operands so that no virtual register occurs in two different tuples of `sources`.
  void copyOverlappingSources(std::span<OperandRange> sources);

 private:
  struct CachedCopy {
    OperandComponent dword;
    BlockId block = kNoBlock;
    uint32_t position = 0;
  };

  OperandComponent copyToBank(Bank bank, OperandComponent dword, bool mayShare);
  void emitCrossBankCopy(OperandRange destination, OperandComponent source);
  OperandRange materializeScalarConstant(OperandRange range);
  void joinPairTuple(OperandComponent low, OperandComponent high);

  bool canEncodeLiteral(Inst& inst, std::span<OperandRange> sources, unsigned index, bool readsMask) const;
  OperandRange replaceUndefWithZero(OperandRange range);

  llvm::DenseMap<uint64_t, CachedCopy> copies_;  // keyed by source dword and destination bank
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, OperandRange> scalarConstants_;
  BlockId hoistLoop_ = kNoBlock;
  unsigned hoistedDwordCount_ = 0;
};

}  // namespace riptide::gcn
