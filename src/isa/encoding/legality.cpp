// The instruction verifier. Checks each operand against the `OpInfo`, then the modifiers, then constraints between
// operands. The encoder detects the remaining error: an operand or modifier that has no field.
#include "isa/encoding/legality.h"

#include <algorithm>

#include "isa/constants.h"
#include "isa/encoding/encoder.h"
#include "isa/encoding/restrictions.h"
#include "isa/image.h"
#include "isa/operands.h"
#include "isa/syntax/keywords.h"
#include "isa/syntax/printer.h"
#include "llvm/ADT/StringExtras.h"

namespace riptide::isa {
namespace {

using ErrorMessage = const char*;

// The errors to which `describeError` adds values.
constexpr char kWrongVectorWidth[] = "vector register operand has the wrong width";
constexpr char kWrongScalarWidth[] = "scalar register operand has the wrong width";
constexpr char kOffsetOutOfRange[] = "immediate offset is out of range";
constexpr char kConstantBusOverflow[] = "too many SGPRs and literals for the constant bus";
constexpr char kInvalidDppControl[] = "DPP control value is not supported on this processor";
constexpr char kInvalidExportTarget[] = "export target is not supported on this processor";
constexpr char kInvalidGatherDmask[] = "dmask of a gather must have exactly one bit set";
constexpr char kInvalidAtomicDmask[] = "dmask of an image atomic must be 1, 3 or 15";

bool hasFlag(const Inst& inst, uint32_t flags) { return (inst.fields.flags & flags) != 0; }
bool isVector(Operand operand) { return operand.isVgpr() || operand.isAgpr(); }

uint8_t getBank(Operand operand) {
  if (isVector(operand)) return operand.isVgpr() ? bank::kVgpr : bank::kAgpr;
  if (operand.code == reg::kLdsDirect) return bank::kVgpr;
  return operand.code.isReadOnly() ? bank::kConstant : bank::kSgpr;
}

bool overlapsVectorRegisters(Operand a, Operand b) {
  return isVector(a) && isVector(b) && a.getRegister() < b.getRegister() + b.dwordCount &&
         b.getRegister() < a.getRegister() + a.dwordCount;
}

ErrorMessage checkVectorRegister(const Inst& inst, Operand operand, const Target& target) {
  if (operand.getRegisterIndex() + operand.dwordCount > encoding::kVectorRegisterCount)
    return "vector register index is out of range 0 to 255";
  const bool allowsOddIndex = operand.dwordCount == 1 || inst.op == Op::ds_read_b96_tr_b6;
  if (target.hasFeature(Feature::AlignedVgprs) && !allowsOddIndex && operand.getRegisterIndex() % 2 != 0)
    return "vector register tuple must be aligned to an even index";
  const Feature requiredFeature = isVectorAlu(getOpInfo(inst.op).format) ? Feature::Agprs : Feature::UnifiedVgprs;
  return operand.isAgpr() && !target.hasFeature(requiredFeature)
             ? "AGPR operands are not supported for this instruction on this processor"
             : nullptr;
}

ErrorMessage checkScalarRegister(Operand operand, const Target& target) {
  const PhysicalRegister first = operand.getRegister();
  const PhysicalRegister last = first + (operand.dwordCount - 1);
  if (!last.isInRange(reg::kSgpr0, kMinAddressableSgprCount) &&
      (!encodeScalarCode(first, target) || !encodeScalarCode(last, target) ||
       (first < reg::kVcc && last >= reg::kVcc) || (first <= reg::kM0 && last > reg::kM0)))
    return "scalar register is not supported on this processor";
  const unsigned alignment = operand.dwordCount > 2 ? 4 : operand.dwordCount;
  return (first.getIndex() & (alignment - 1)) != 0
             ? "SGPR tuple is not aligned to 2 for a pair or to 4 for a wider tuple"
             : nullptr;
}

/// Checks a scalar register or constant operand.
ErrorMessage checkScalarOperand(const Inst& inst, unsigned slot, unsigned dwordCount, const Target& target) {
  const Operand operand = getOperand(inst, slot);
  const uint8_t allowedBanks = getOperandInfo(getOpInfo(inst.op), slot).banks;
  const bool isStatusRegister = operand.code.isReadOnly() && operand.code.isRegister();
  const uint8_t banks = getBank(operand) | (isStatusRegister && slot >= kSrc0 ? bank::kSgpr : 0);
  if ((allowedBanks & banks) == 0) return "invalid operand kind: the operand does not accept this SGPR or constant";
  if (allowedBanks == bank::kConstant && !operand.isLiteral()) return "constant operand must be a literal";
  if (operand.code.isReadOnly() || operand.code == reg::kNull) {
    if (!operand.code.isInlineInteger() && !encodeScalarCode(operand.code, target))
      return "special register or inline constant is not supported on this processor";
  } else if (operand.dwordCount != dwordCount) {
    return kWrongScalarWidth;
  } else if (const ErrorMessage error = checkScalarRegister(operand, target)) {
    return error;
  }
  return operand.code.isInRange(reg::kSgpr0, reg::kM0.getIndex()) ? nullptr
                                                                  : checkSpecialOperand(inst, slot, target);
}

/// Returns true if `operand` has its table width on every target, as most ALU operands do.
bool hasFixedWidth(const OpInfo& opInfo, const OperandInfo& operand) {
  const bool isAlu = isScalarAlu(opInfo.format) || isVectorAlu(opInfo.format);
  return isAlu && !opInfo.hasTrait(trait::kMfma | trait::kWmma | trait::kWritesExec) &&
         operand.type != OperandType::Mask && operand.type != OperandType::B16;
}

[[gnu::always_inline]] inline ErrorMessage checkOperand(const Inst& inst, unsigned slot, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  const Operand operand = getOperand(inst, slot);
  const OperandInfo& expected = getOperandInfo(opInfo, slot);
  if (expected.type == OperandType::None) return operand.isPresent() ? "too many operands" : nullptr;
  const unsigned dwordCount =
      hasFixedWidth(opInfo, expected) ? expected.dwordCount : getOperandDwordCount(inst, slot, target);
  if (operand.isPresent() != (dwordCount != 0))
    return operand.isPresent() ? "too many operands" : "required operand is missing";
  if (!operand.isPresent()) return nullptr;
  if (isVector(operand)) {
    if ((expected.banks & getBank(operand)) == 0)
      return "invalid operand kind: the operand does not accept this vector register bank";
    return operand.dwordCount != dwordCount ? kWrongVectorWidth : checkVectorRegister(inst, operand, target);
  }
  return checkScalarOperand(inst, slot, dwordCount, target);
}

ErrorMessage checkModifiers(const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  const bool clampsFloat = isFloat(opInfo.dst[0].type) || target.isAtLeast(Generation::Gfx8);
  if (hasFlag(inst, flag::kClamp) && inst.form != Form::Sdwa && !(opInfo.hasTrait(trait::kClamp) && clampsFloat))
    return "instruction does not support the clamp modifier";
  const bool takesOmod = opInfo.hasTrait(trait::kOmod) && (inst.form != Form::Sdwa || isFloat(opInfo.dst[0].type));
  return inst.fields.omod != 0 && !takesOmod ? "instruction does not support an output modifier (omod)" : nullptr;
}

/// The set of distinct SGPRs and literals that an instruction or a VOPD pair reads.
class ConstantBus {
 public:
  void addInst(const Inst& inst, const Target& target) {
    const OpInfo& opInfo = getOpInfo(inst.op);
    if (opInfo.hasTrait(trait::kReadsVcc))
      addOperand(makeRegisterOperand(reg::kVcc, target.getLaneMaskDwordCount()));
    if (opInfo.hasTrait(trait::kReadsM0)) addOperand(makeRegisterOperand(reg::kM0));
    for (const Operand& source : inst.src) {
      const bool isLaneInM0 = inst.op == Op::v_writelane_b32 && &source == &inst.src[1] && source.code == reg::kM0;
      if (!isLaneInM0) addOperand(source);
    }
  }
  unsigned getReadCount() const { return readCount_; }

 private:
  void addOperand(Operand operand) {
    if (!operand.isPresent() || getBank(operand) == bank::kVgpr || operand.isAgpr() ||
        operand.code.isInlineConstant() || operand.code == reg::kNull)
      return;
    const Operand value{operand.code, operand.code.isReadOnly() ? uint8_t{1} : operand.dwordCount};
    if (std::find(values_, values_ + readCount_, value) == values_ + readCount_) values_[readCount_++] = value;
  }

  Operand values_[12];  // four sources, VCC and M0 for each VOPD component
  unsigned readCount_ = 0;
};

ErrorMessage checkDpp(const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  if (opInfo.srcCount > 1 && !inst.src[1].isVgpr() &&
      (!target.hasFeature(Feature::DppScalarSrc1) || opInfo.format == Format::Vop3p))
    return "src1 of a DPP instruction must be a VGPR";
  if (opInfo.format == Format::Vop3p && opInfo.src[0].type == OperandType::B32 && !inst.src[2].isVgpr())
    return "src2 of a VOP3P DPP instruction must be a VGPR";
  if (!isDpp16(inst.form)) return nullptr;
  const unsigned pattern = inst.fields.control & 0x1ff;
  const bool isRowBroadcast = pattern >> 4 == 0x15;
  if ((opInfo.dst[0].dwordCount == 2 || opInfo.src[0].dwordCount == 2) && opInfo.format != Format::Vopc &&
      !isRowBroadcast)
    return "64-bit DPP supports only row_newbcast";
  return isValidDppControl(pattern, target) ? nullptr : kInvalidDppControl;
}

ErrorMessage checkMfma(const Inst& inst, const Target& target) {
  const Operand result = inst.dst[0], addend = inst.src[2];
  if (!isVector(addend) && target.hasFeature(Feature::MfmaInlineLiteralBug))
    return "src2 of an MFMA cannot be a constant";
  const bool overlapsPartially = overlapsVectorRegisters(result, addend) && result.code != addend.code &&
                                 !getOpInfo(inst.op).hasTrait(trait::kSparse);
  return overlapsPartially && result.dwordCount > 4 ? "src2 of an MFMA partially overlaps the destination"
                                                    : nullptr;
}

ErrorMessage checkVectorAlu(const Inst& inst, unsigned scalarSourceCount, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  if (const ErrorMessage error = checkModifiers(inst, target)) return error;
  if (scalarSourceCount > 1 || opInfo.hasTrait(trait::kReadsVcc | trait::kReadsM0)) {
    ConstantBus bus;
    bus.addInst(inst, target);
    if (bus.getReadCount() > getConstantBusLimit(inst.op, target)) return kConstantBusOverflow;
  }
  if (scalarSourceCount > 0 && !target.hasFeature(Feature::Vop3Literal) && hasLiteral(inst) &&
      isVop3Form(inst.form, getFormat(inst.op, target)))
    return "VOP3 literals are not supported on this processor";
  if (opInfo.hasTrait(trait::kEarlyClobber) &&
      std::ranges::any_of(inst.src, [&](Operand source) { return overlapsVectorRegisters(source, inst.dst[0]); }))
    return "early-clobber destination overlaps a source operand";
  if (isDppForm(inst.form)) return checkDpp(inst, target);
  return opInfo.hasTrait(trait::kMfma) ? checkMfma(inst, target) : nullptr;
}

ErrorMessage checkImage(const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  const unsigned dmask = inst.fields.dmask;
  if (isGather(inst.op, target) && (dmask == 0 || (dmask & (dmask - 1)) != 0)) return kInvalidGatherDmask;
  if (opInfo.hasTrait(trait::kAtomic) && dmask != 1 && dmask != 3 && dmask != 15) return kInvalidAtomicDmask;
  for (unsigned i = 1; i <= std::min<unsigned>(inst.fields.nsaCount, std::size(inst.nsa)); ++i)
    if (const ErrorMessage error = checkVectorRegister(inst, getImageAddressOperand(inst, i, target), target))
      return error;
  return nullptr;
}

ErrorMessage checkMemory(const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  if (!getOffsetRange(inst.op, target).contains(inst.fields.offset)) return kOffsetOutOfRange;
  if (target.isAtLeast(Generation::Gfx12) && isVectorMemory(opInfo.format)) {
    const bool isAtomic = opInfo.hasTrait(trait::kAtomic);
    const uint32_t hint =
        isAtomic ? (inst.fields.control & 6) | (inst.fields.flags & flag::kGlc) : inst.fields.control & 7;
    if (!isValidTemporalHint(hint, isAtomic, opInfo.hasTrait(trait::kStore)))
      return "temporal hint (th) has a reserved value";
  }
  return opInfo.format == Format::Mimg ? checkImage(inst, target) : nullptr;
}

ErrorMessage checkSingleInst(const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  if (!isDual(inst.form) && !isAvailable(inst.op, target)) return "instruction is not supported on this processor";
  if (inst.form != Form::Native && !hasForm(inst.op, inst.form, target))
    return "instruction does not support this encoding";
  // Hot path: runs for every encoded instruction. Unrolling gives each operand a constant offset.
  unsigned scalarSourceCount = 0;
#pragma GCC unroll 6
  for (unsigned slot = 0; slot < kScaleB; ++slot) {
    if (const ErrorMessage error = checkOperand(inst, slot, target)) return error;
    const Operand operand = getOperand(inst, slot);
    if (slot >= kSrc0 && operand.isPresent() && !isVector(operand)) ++scalarSourceCount;
  }
  if (opInfo.hasTrait(trait::kScaled))
    if (const ErrorMessage error = checkOperand(inst, kScaleB, target)) return error;
  if (const ErrorMessage error = checkRestrictions(inst, target)) return error;
  if (isVectorAlu(opInfo.format)) return checkVectorAlu(inst, scalarSourceCount, target);
  if (opInfo.format == Format::Export && !isValidExportTarget(inst.fields.offset, target))
    return kInvalidExportTarget;
  return isMemoryFormat(opInfo.format) ? checkMemory(inst, target) : nullptr;
}

/// Returns the operand that the VOPD component `inst` reads through source port `port` (0 to 2).
Operand getDualPortOperand(const Inst& inst, unsigned port) {
  return port == 2 && getOpInfo(inst.op).hasTrait(trait::kReadsDst) ? inst.dst[0] : inst.src[port];
}

ErrorMessage checkDualPair(const Inst& x, const Inst& y, const Target& target) {
  if (y.form != Form::DualY) return "VOPD X component is not followed by a Y component";
  if (const ErrorMessage error = checkSingleInst(y, target)) return error;
  if ((x.dst[0].getRegisterIndex() ^ y.dst[0].getRegisterIndex()) % 2 == 0)
    return "one VOPD destination VGPR must be even and the other odd";
  const bool isGfx12 = target.isAtLeast(Generation::Gfx12);
  const bool isTwoMoves = isGfx12 && x.op == Op::v_mov_b32 && y.op == Op::v_mov_b32;
  for (unsigned port = 0; port < 3 && !isTwoMoves; ++port) {
    const Operand a = getDualPortOperand(x, port), b = getDualPortOperand(y, port);
    const unsigned bankCount = port == 2 ? 2 : 4;
    if (a.isVgpr() && b.isVgpr() && a.getRegisterIndex() % bankCount == b.getRegisterIndex() % bankCount &&
        !(isGfx12 && a.code == b.code))
      return "corresponding VOPD source VGPRs are in the same bank";
  }
  ConstantBus bus;
  bus.addInst(x, target);
  bus.addInst(y, target);
  return bus.getReadCount() > 2 ? kConstantBusOverflow : nullptr;
}

std::string formatOperand(const Inst& inst, Operand operand) {
  if (!operand.isPresent()) return "absent";
  if (operand.isLiteral()) return "the literal 0x" + llvm::utohexstr(inst.literal, /*LowerCase=*/true);
  if (operand.code.isInlineConstant()) return "an inline constant";
  std::string text;
  printRegister(text, operand);
  return text;
}

/// Returns the name and the value of the first operand of `inst` that causes `error`, or an empty string.
std::string describeOperandError(const Inst& inst, ErrorMessage error, const Target& target) {
  constexpr char kSlotNames[][8] = {"dst0", "dst1", "src0", "src1", "src2", "src3", "scale_b"};
  const OpInfo& opInfo = getOpInfo(inst.op);
  for (unsigned slot = 0; slot < getEndSlot(opInfo); ++slot) {
    ErrorMessage slotError = checkOperand(inst, slot, target);
    if (slotError == nullptr && isVectorAlu(opInfo.format)) slotError = checkVectorOperand(inst, slot, target);
    if (slotError == nullptr || std::string_view(slotError) != error) continue;
    std::string text = std::string(kSlotNames[slot]) + " is " + formatOperand(inst, getOperand(inst, slot));
    if (error == kWrongVectorWidth || error == kWrongScalarWidth)
      text += ", expected dword count " + std::to_string(getOperandDwordCount(inst, slot, target));
    return text;
  }
  return {};
}

/// Returns the values that cause `error` in `inst`, or an empty string if the message needs none.
std::string describeValues(const Inst& inst, ErrorMessage error, const Target& target) {
  if (error == kOffsetOutOfRange) {
    const OffsetRange range = getOffsetRange(inst.op, target);
    return std::to_string(inst.fields.offset) + " is not between " + std::to_string(range.min) + " and " +
           std::to_string(range.max);
  }
  if (error == kConstantBusOverflow) {
    ConstantBus bus;
    bus.addInst(inst, target);
    if (inst.form == Form::DualX) bus.addInst((&inst)[1], target);
    return std::to_string(bus.getReadCount()) + " are read, and the limit is " +
           std::to_string(getConstantBusLimit(inst.op, target));
  }
  if (error == kInvalidDppControl)
    return "dpp_ctrl is 0x" + llvm::utohexstr(inst.fields.control & 0x1ff, /*LowerCase=*/true);
  if (error == kInvalidExportTarget) return "the target is " + std::to_string(inst.fields.offset);
  if (error == kInvalidGatherDmask || error == kInvalidAtomicDmask)
    return "dmask is " + std::to_string(inst.fields.dmask);
  std::string text = describeOperandError(inst, error, target);
  if (!text.empty() || inst.form != Form::DualX || (&inst)[1].form != Form::DualY) return text;
  const std::string yText = describeOperandError((&inst)[1], error, target);
  return yText.empty() ? yText : "the Y component's " + yText;
}

}  // namespace

bool isValidDppControl(uint32_t control, const Target& target) {
  if (control < 0x100) return true;  // quad_perm
  const bool isRowBroadcast = control >> 4 == 0x15;
  if (isRowBroadcast && target.generation == Generation::Gfx9) return target.hasFeature(Feature::Dpp64Bit);
  return syntax::findIndexedKeyword(syntax::kDppControls, control, target.generation) != nullptr;
}

bool isValidExportTarget(uint32_t exportTarget, const Target& target) {
  return syntax::findIndexedKeyword(syntax::kExportTargets, exportTarget, target.generation) != nullptr;
}

const char* checkOperandRules(const Inst& inst, const Target& target) {
  if (inst.op == Op::label) return nullptr;
  if (const ErrorMessage error = checkSingleInst(inst, target)) return error;
  return inst.form == Form::DualX ? checkDualPair(inst, (&inst)[1], target) : nullptr;
}

const char* verifyInst(const Inst& inst, const Target& target) {
  if (const ErrorMessage error = checkOperandRules(inst, target)) return error;
  return isEncodable(inst, target) ? nullptr : "an operand or modifier cannot be represented in this encoding";
}

std::string describeError(const Inst& inst, const Target& target) {
  const ErrorMessage error = verifyInst(inst, target);
  if (error == nullptr) return {};
  const std::string values = describeValues(inst, error, target);
  return values.empty() ? error : std::string(error) + " (" + values + ")";
}

}  // namespace riptide::isa
