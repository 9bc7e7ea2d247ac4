// The `Mapper` of layout.h that packs an instruction into dwords.
//
// Every operand, modifier and flag is initially pending, and is cleared when the layout encodes it. Anything still
// pending at the end has no field in the encoding and fails the instruction, so nothing is silently dropped.
#pragma once

#include <bit>
#include <cstring>

#include "isa/encoding/layout/formats.h"
#include "isa/operands.h"

namespace riptide::isa::layout {

class Writer {
 public:
  static constexpr bool kIsReader = false;

  const Inst& inst;
  const OpInfo& opInfo;
  const Target& target;
  const Generation generation;

  /// `words` is the output buffer, and must be zero-initialised.
  Writer(const Inst& encodedInst, const Target& forTarget, uint32_t* words)
      : inst(encodedInst),
        opInfo(getOpInfo(encodedInst.op)),
        target(forTarget),
        generation(forTarget.generation),
        words_(words),
        pendingFlags_(encodedInst.fields.flags),
        pendingOmod_(encodedInst.fields.omod) {
    std::memcpy(pendingOperands_, encodedInst.dst, sizeof encodedInst.dst);
    std::memcpy(pendingOperands_ + kSrc0, encodedInst.src, sizeof encodedInst.src);
  }

  bool hasSucceeded() const {
    uint32_t pendingBits = 0;
    for (const uint32_t operand : pendingOperands_) pendingBits |= operand;
    return !failed_ &&
           ((pendingBits & (kPresentMask | makeModifierMask(0xff))) | pendingFlags_ | pendingOmod_) == 0;
  }

  void checkConstraint(bool condition) { failed_ |= !condition; }
  void setPresent(Slot /*slot*/, bool /*present*/) {}

  void mapFixedBits(unsigned position, unsigned width, uint32_t value) {
    words_[position / 32] |= (value & ((1U << width) - 1)) << position % 32;
  }
  unsigned mapSelector(unsigned position, unsigned width, unsigned value) {
    mapFixedBits(position, width, value);
    return value;
  }
  void mapInteger(unsigned position, unsigned width, uint32_t value, unsigned shift = 0) {
    mapFixedBits(position, width, value >> shift);
  }
  void mapSignedOffset(unsigned position, unsigned width) { mapFixedBits(position, width, inst.fields.offset); }
  void mapDim(unsigned position) { mapFixedBits(position, 3, unsigned(inst.fields.dim)); }
  void mapOmod(unsigned position) {
    mapFixedBits(position, 2, pendingOmod_);
    pendingOmod_ &= ~3U;
  }

  void mapImplicitFlag(uint32_t mask) { pendingFlags_ &= ~mask; }
  void mapFlag(unsigned position, uint32_t mask) {
    mapFixedBits(position, 1, (inst.fields.flags & mask) != 0);
    mapImplicitFlag(mask);
  }

  void mapImplicitModifier(Slot slot, uint8_t mask, bool /*set*/) { markModifiersEncoded(slot, mask); }
  void mapModifier(unsigned position, Slot slot, uint8_t mask) {
    mapFixedBits(position, 1, (getOperand(inst, slot).mods & mask) != 0);
    markModifiersEncoded(slot, mask);
  }

  void mapImplicitOperand(Slot slot, OperandCode operandCode) {
    checkConstraint(consumeOperand(slot).code == operandCode);
  }

  void mapScalar(unsigned position, unsigned width, Slot slot, unsigned shift = 0) {
    const unsigned value = encodeScalar(consumeOperand(slot));
    checkConstraint(value >> shift >> width == 0 && value >> shift << shift == value);
    mapFixedBits(position, width, value >> shift);
  }
  void mapOptionalScalar(unsigned position, Slot slot, unsigned offCode) {
    if (getOperand(inst, slot).isPresent()) {
      mapScalar(position, 7, slot);
    } else {
      mapFixedBits(position, 7, offCode);
    }
  }

  void mapVector(unsigned position, Slot slot, unsigned shift = 0) {
    if (getOperand(inst, slot).isPresent()) mapFixedBits(position, 8 - shift, consumeVectorIndex(slot) >> shift);
  }
  void mapHalfRegister(unsigned position, Slot slot) {
    const unsigned index = consumeVectorIndex(slot);
    checkConstraint(index < 128);
    mapFixedBits(position, 7, index);
    mapModifier(position + 7, slot, mod::kHigh);
  }
  void mapSource(unsigned position, Slot slot) {
    const bool isVector = getOperand(inst, slot).isVgpr() || getOperand(inst, slot).isAgpr();
    mapFixedBits(
        position, 9,
        isVector ? encoding::kVectorSourceBit | consumeVectorIndex(slot) : encodeScalar(consumeOperand(slot)));
  }
  void mapAgprBit(unsigned position, Slot slot) {
    const bool isAgpr = getOperand(inst, slot).isAgpr();
    if (position == kImplicitBit) {
      checkConstraint(isAgpr);
    } else {
      mapFixedBits(position, 1, isAgpr);
    }
    markModifiersEncoded(slot, kAgprModifier);
  }

 private:
  /// Masks over the bit representation of an `Operand` in `pendingOperands_`.
  static constexpr uint32_t kPresentMask = std::bit_cast<uint32_t>(Operand{.dwordCount = 0xff});
  static constexpr uint32_t makeModifierMask(uint8_t mods) {
    return std::bit_cast<uint32_t>(Operand{.mods = mods});
  }
  static constexpr uint8_t kAgprModifier = 0x80;  // an unused bit of Operand::mods

  void markModifiersEncoded(Slot slot, uint8_t mods) { pendingOperands_[slot] &= ~makeModifierMask(mods); }

  Operand consumeOperand(Slot slot) {
    const Operand operand = getOperand(inst, slot);
    checkConstraint(operand.isPresent());
    pendingOperands_[slot] &= ~kPresentMask;
    return operand;
  }

  unsigned encodeScalar(Operand operand) {
    if (operand.code.isInRange(reg::kSgpr0, kMinAddressableSgprCount)) return operand.getRegisterIndex();
    const std::optional<uint8_t> hardwareCode = encodeScalarCode(operand.code, target);
    checkConstraint(hardwareCode.has_value());
    return hardwareCode.value_or(0);
  }

  unsigned consumeVectorIndex(Slot slot) {
    const Operand operand = consumeOperand(slot);
    if (!operand.isVgpr()) {
      checkConstraint(operand.isAgpr());
      pendingOperands_[slot] |= makeModifierMask(kAgprModifier);
    }
    checkConstraint(operand.getRegisterIndex() < encoding::kVectorRegisterCount);
    return operand.getRegisterIndex();
  }

  uint32_t* words_;
  uint32_t pendingOperands_[kScaleB + 1] = {};
  uint32_t pendingFlags_;
  uint32_t pendingOmod_;
  bool failed_ = false;
};

}  // namespace riptide::isa::layout
