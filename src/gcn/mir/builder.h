// Appends machine instructions without legalising their operands. The legalising builder is in isel/.
#pragma once

#include <initializer_list>

#include "gcn/mir/function.h"

namespace riptide::gcn {

struct OperandComponent {
  uint32_t value = 0;  // virtual register number, PhysicalRegister number or constant value
  OperandKind kind = OperandKind::Undef;

  PhysicalRegister getRegister() const { return PhysicalRegister::makeFromNumber(value); }
  VirtualRegister getVreg() const { return VirtualRegister{value}; }
  friend bool operator==(OperandComponent, OperandComponent) = default;
};

/// An operand: a range of the builder's components, with source modifiers and flags. An empty range is an absent
/// operand.
struct OperandRange {
  uint32_t first = 0;
  uint8_t dwordCount = 0;
  uint8_t modifiers = 0;
  /// The bits of Operand::flags, 16 bits wide so that the struct has no padding and is copied as one word.
  uint16_t flags = 0;

  explicit operator bool() const { return dwordCount != 0; }
  OperandRange slice(unsigned offset, unsigned count) const { return {first + offset, uint8_t(count)}; }
  OperandRange operator[](unsigned index) const { return slice(index, 1); }
  OperandRange withModifiers(uint8_t newModifiers) const { return {first, dwordCount, newModifiers, flags}; }
  OperandRange withFlags(uint8_t newFlags) const { return {first, dwordCount, modifiers, newFlags}; }
};

using OperandRangeList = std::initializer_list<OperandRange>;

/// Returns the type as which `inst` reads the constant `operand`.
inline isa::OperandType getConstantType(const Inst& inst, const Operand& operand) {
  using enum isa::OperandType;
  const bool isEncoded = inst.pseudo == Pseudo::None && operand.slot < std::size(isa::OpInfo().src);
  const isa::OperandType type = isEncoded ? isa::getOpInfo(inst.op).src[operand.slot].type : Any;
  if (type != Any && type != Mask && type != None) return type;
  return operand.dwordCount == 2 ? B64 : B32;
}

class Builder {
 public:
  Builder(Function& function, const Target& target) : function_(function), target_(target) {}

  const Target& getTarget() const { return target_; }
  BlockId getBlock() const { return block_; }
  void setBlock(BlockId block) { block_ = block; }

  // ---- Operand ranges
  OperandComponent getComponent(OperandRange range, unsigned index = 0) const {
    return components_[range.first + index];
  }
  std::span<const OperandComponent> getComponents(OperandRange range) const {
    return {components_.data() + range.first, range.dwordCount};
  }
  OperandRange makeOperandRange(std::span<const OperandComponent> components);
  OperandRange makeOperandRange(OperandComponent component) { return makeOperandRange({&component, 1}); }
  OperandRange concatRanges(OperandRange low, OperandRange high);
  OperandRange createVirtualRegister(Bank bank, unsigned dwordCount = 1) {
    const OperandRange range{uint32_t(components_.size()), uint8_t(dwordCount)};
    for (unsigned i = 0; i < dwordCount; ++i) {
      components_.push_back({function_.vregs.addElement({bank}).index, bank});
      function_.usedBankMask |= getKindBit(bank);
    }
    return range;
  }
  OperandRange createLaneMaskRegister();
  /// Creates virtual registers that may have multiple definitions.
  OperandRange createMultiDefRegister(Bank bank, unsigned dwordCount);
  OperandRange makeConstant(uint32_t bits) { return makeOperandRange({bits, OperandKind::Constant}); }
  /// Makes a constant of `dwordCount` dwords (1 or 2) from the low dwords of `bits`.
  OperandRange makeConstant(uint64_t bits, unsigned dwordCount);
  OperandRange makePhysicalRegister(PhysicalRegister first, unsigned dwordCount = 1);
  OperandRange makeExecOperand() { return makePhysicalRegister(reg::kExec, target_.getLaneMaskDwordCount()); }
  bool isConstant(OperandRange range) const { return hasOnlyKind(range, OperandKind::Constant); }
  uint64_t getConstantValue(OperandRange range) const {
    return getComponent(range).value | (range.dwordCount > 1 ? uint64_t{getComponent(range, 1).value} << 32 : 0);
  }
  /// Returns a mask with one bit per OperandKind that occurs in `range`.
  unsigned getKindMask(OperandRange range) const {
    if (range.dwordCount == 1) return getKindBit(getComponent(range).kind);
    unsigned kinds = 0;
    for (OperandComponent component : getComponents(range)) kinds |= getKindBit(component.kind);
    return kinds;
  }
  bool hasOnlyKind(OperandRange range, OperandKind kind) const {
    return (getKindMask(range) & ~getKindBit(kind)) == 0;
  }
  bool hasKind(OperandRange range, OperandKind kind) const { return getKindMask(range) & getKindBit(kind); }

  // ---- Instructions. An operand's slot is its index in its list. The next emitted instruction invalidates the
  // returned reference.
  Inst& emitInst(const Inst& prototype, std::span<const OperandRange> results,
                 std::span<const OperandRange> sources);
  Inst& emitInst(const Inst& prototype, OperandRangeList results, OperandRangeList sources) {
    return emitInst(prototype, std::span(results), std::span(sources));
  }
  /// Emits a scalar operation on lane masks. `op` is the 32-bit opcode, which is widened for wave64.
  Inst& emitLaneMaskOp(isa::Op op, OperandRangeList results, OperandRangeList sources) {
    return emitInst({getLaneMaskOpcode(op, target_)}, results, sources);
  }
  void emitCopy(OperandRange destination, OperandRange sourceRange);
  Inst& emitUndef(OperandRange range) { return emitInst({.pseudo = Pseudo::Undef}, {range}, {}); }
  /// Groups `members` into a new tuple.
  void createTuple(std::span<const OperandComponent> members);

 protected:
  void reserveComponents(size_t count) { components_.reserve(count); }

  Function& function_;
  const Target& target_;
  ir::Value origin_;  // the IR value that emitted instructions are attributed to

 private:
  void addOperand(Inst& inst, OperandRange range, unsigned slot);
  void addTupleTail(OperandRange range);
  void encodeConstant(const Inst& inst, OperandRange range, Operand& operand) const;

  BlockId block_ = 0;
  llvm::SmallVector<OperandComponent, 64> components_;
};

}  // namespace riptide::gcn
