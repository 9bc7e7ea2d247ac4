// Operand access by slot, operand widths, and the hardware operand codes of each generation.
#pragma once

#include <optional>

#include "isa/inst.h"

namespace riptide::isa {

enum Slot : uint8_t { kDst0, kDst1, kSrc0, kSrc1, kSrc2, kSrc3, kScaleB };

constexpr Slot getSrcSlot(unsigned index) { return Slot(kSrc0 + index); }

/// Returns the slot one past the last that the operation can use.
inline Slot getEndSlot(const OpInfo& opInfo) {
  return opInfo.hasTrait(trait::kScaled) ? Slot(kScaleB + 1) : kScaleB;
}

template <class MaybeConstInst>
constexpr auto& getOperand(MaybeConstInst& inst, unsigned slot) {
  return slot < kSrc0 ? inst.dst[slot] : slot < kScaleB ? inst.src[slot - kSrc0] : inst.scaleB;
}

constexpr const OperandInfo& getOperandInfo(const OpInfo& opInfo, unsigned slot) {
  return slot < kSrc0 ? opInfo.dst[slot] : opInfo.src[(slot == kScaleB ? unsigned{kSrc3} : slot) - kSrc0];
}

/// Returns the width that the operation and fields of `inst` require in `slot`, or 0 if the operand must be absent.
/// An optional operand that is `off` has width 0. For an NSA image address, returns the width of the first operand.
unsigned getOperandDwordCount(const Inst& inst, unsigned slot, const Target& target);

constexpr bool hasLiteral(const Inst& inst) {
  return inst.src[0].isLiteral() || inst.src[1].isLiteral() || inst.src[2].isLiteral() || inst.src[3].isLiteral();
}

/// Returns true if `form` selects a VOP3 or VOP3P encoding for an operation of `format`.
constexpr bool isVop3Form(Form form, Format format) {
  if (form == Form::Native) return format == Format::Vop3 || format == Format::Vop3p || format == Format::Vinterp;
  return form == Form::E64 || form == Form::E64Dpp || form == Form::E64Dpp8;
}
constexpr bool isDpp16(Form form) { return form == Form::Dpp || form == Form::E64Dpp; }
constexpr bool isDpp8(Form form) { return form == Form::Dpp8 || form == Form::E64Dpp8; }
constexpr bool isDual(Form form) { return form == Form::DualX || form == Form::DualY; }

/// Returns true if the operand in `slot` is a 16-bit VGPR half. 32-bit encodings then address only v0 to v127.
inline bool isHalfRegister(const OpInfo& opInfo, unsigned slot, const Target& target) {
  return opInfo.hasTrait(trait::kTrue16) && is16Bit(getOperandInfo(opInfo, slot).type) &&
         target.isAtLeast(Generation::Gfx11);
}

/// Returns true if op_sel_hi affects this VOP3P operation. Otherwise the encoder sets the op_sel_hi bits.
inline bool hasOpSelHi(const OpInfo& opInfo, const Target& target) {
  return opInfo.format == Format::Vop3p && opInfo.hasTrait(trait::kOpSel) && !opInfo.hasTrait(trait::kWmma) &&
         !(opInfo.hasTrait(trait::kDot) && inheritsFrom<Isa::Gfx942>(target.isa));
}

/// The number of SGPRs that are addressable on every generation.
inline constexpr unsigned kMinAddressableSgprCount = 102;
constexpr unsigned getAddressableSgprCount(Generation generation) {
  return generation >= Generation::Gfx10  ? kMaxSgprCount
         : generation >= Generation::Gfx8 ? kMinAddressableSgprCount
                                          : 104;
}

/// Values of the hardware's operand fields that are the same on every generation.
namespace encoding {
inline constexpr uint8_t kExec = 126;
inline constexpr uint8_t kLiteral = 255;
/// The bit of a 9-bit source field that selects a VGPR or AGPR.
inline constexpr unsigned kVectorSourceBit = 1 << 8;
/// The number of VGPRs or AGPRs that an 8-bit register field can select.
inline constexpr unsigned kVectorRegisterCount = 1 << 8;
}  // namespace encoding

/// Returns the hardware code of a scalar register or constant, or nullopt if `target` does not support it.
std::optional<uint8_t> encodeScalarCode(OperandCode operandCode, const Target& target);
std::optional<OperandCode> decodeScalarCode(uint8_t hardwareCode, const Target& target);

}  // namespace riptide::isa
