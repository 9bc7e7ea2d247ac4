// Prints the mnemonic and the operands of an instruction. syntax/print_fields.h prints immediates and modifiers.
#include "isa/syntax/printer.h"

#include "isa/constants.h"
#include "isa/image.h"
#include "isa/operands.h"
#include "isa/replicated_constants.h"
#include "isa/syntax/keywords.h"
#include "isa/syntax/print_fields.h"

namespace riptide::isa {
namespace {

using namespace syntax;

class DefaultNamePrinter final : public NamePrinter {
 public:
  void appendLabel(std::string& out, uint32_t label) const override { TextStream(out) << ".L" << label; }
  void appendSymbol(std::string& out, uint32_t symbol) const override { TextStream(out) << "symbol" << symbol; }
};

void printRegisterRange(TextStream& text, std::string_view prefix, unsigned first, unsigned dwordCount) {
  if (dwordCount <= 1) {
    text << prefix << first;
  } else {
    text << prefix << '[' << first << ':' << first + dwordCount - 1 << ']';
  }
}

void printInlineConstant(TextStream& text, Operand operand, OperandType type) {
  constexpr char kFloats[][12] = {"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"};
  if (operand.code.isInlineInteger()) {
    text << int32_t(getInlineConstantValue(operand.code, OperandType::B32));
    return;
  }
  text << kFloats[operand.code.getInlineFloatIndex()];
  if (operand.code == code::kInv2Pi && (type == OperandType::F64 || type == OperandType::B64)) text << "309189532";
}

std::string_view getRelocationSuffix(Fixup fixup) {
  switch (fixup) {
    case Fixup::Rel32Lo: return "@rel32@lo";
    case Fixup::Rel32Hi: return "@rel32@hi";
    case Fixup::GotRel32Lo: return "@gotpcrel32@lo";
    case Fixup::GotRel32Hi: return "@gotpcrel32@hi";
    case Fixup::Abs32Lo: return "@abs32@lo";
    default: return "@abs32@hi";
  }
}

class InstPrinter {
 public:
  InstPrinter(std::string& out, const Inst& inst, const Target& target, const NamePrinter& names)
      : text_(out), inst_(inst), opInfo_(getOpInfo(inst.op)), target_(target), names_(names) {}

  void printInst() {
    if (inst_.op == Op::label) {
      printLabel(inst_.fields.offset);
      text_ << ':';
      return;
    }
    text_ << (isDual(inst_.form) ? getDualMnemonic(inst_.op, target_.isa) : getMnemonic(inst_.op, target_.isa))
          << getEncodingSuffix();
    std::string_view separator = " ";
    for (const uint8_t asmOperand : getAsmOperands(inst_, target_)) {
      if (isOmitted(asmOperand)) continue;
      text_ << separator;
      printAsmOperand(asmOperand);
      separator = asmOperand == kExportTarget ? " " : ", ";
    }
    printModifiers(text_, inst_, target_);
  }

 private:
  std::string_view getEncodingSuffix() const {
    if (!isVectorAlu(opInfo_.format) || isDual(inst_.form)) return "";
    const Format format = getFormat(inst_.op, target_);
    if (inst_.form == Form::Sdwa) return "_sdwa";
    if (inst_.form == Form::E64Dpp || inst_.form == Form::E64Dpp8) return "_e64_dpp";
    if (inst_.form == Form::Dpp || inst_.form == Form::Dpp8) return format == Format::Vopc ? "" : "_dpp";
    if (isVop3Form(Form::Native, format) || !hasForm(inst_.op, Form::E64, target_)) return "";
    return inst_.form == Form::E64 ? "_e64" : "_e32";
  }

  bool isOmitted(uint8_t asmOperand) const {
    if (asmOperand == kImmediate) return opInfo_.immediate == Immediate::Optional && inst_.fields.offset == 0;
    return asmOperand == kSrc2 && isDual(inst_.form) && opInfo_.src[2].type == OperandType::Mask;
  }

  void printLabel(uint32_t number) { names_.appendLabel(text_.getString(), number); }

  void printAsmOperand(uint8_t asmOperand) {
    switch (asmOperand) {
      case kImmediate:
        return inst_.fixup == Fixup::Label ? printLabel(inst_.fields.offset)
                                           : printImmediate(text_, inst_, target_);
      case kControl: text_ << inst_.fields.control; break;
      case kOffset: text_ << Hex{inst_.fields.offset}; break;
      case kSmemOffset: return printSmemOffset();
      case kParameter:
        text_ << findKeywordText(KeywordTable::Parameter, inst_.fields.control, target_.generation);
        break;
      case kExportTarget: return printExportTarget(text_, inst_.fields.offset, target_);
      case kImageAddress: return printImageAddress();
      default: return printOperand(asmOperand);
    }
  }

  /// Prints the SMEM offset, which the assembly syntax gives in dwords before gfx8.
  void printSmemOffset() {
    const int32_t offset = inst_.fields.offset / (target_.isAtLeast(Generation::Gfx8) ? 1 : 4);
    if (inst_.src[1].isPresent()) printOperand(kSrc1);
    if (!inst_.src[1].isPresent() || offset != 0 || (inst_.fields.flags & flag::kZeroOffset) != 0)
      text_ << (inst_.src[1].isPresent() ? " offset:" : "") << Hex{offset};
  }

  void printImageAddress() {
    if (inst_.fields.nsaCount == 0) return printOperand(kSrc0);
    for (unsigned i = 0; i <= inst_.fields.nsaCount; ++i) {
      text_ << (i == 0 ? "[" : ", ");
      printRegister(text_.getString(), getImageAddressOperand(inst_, i, target_));
    }
    text_ << ']';
  }

  void printOperand(unsigned slot) {
    const Operand value = getOperand(inst_, slot);
    if (!value.isPresent()) {
      text_ << (opInfo_.format == Format::Smem ? "null" : "off");
      return;
    }
    const bool isPacked = opInfo_.format == Format::Vop3p && !opInfo_.hasTrait(trait::kMix);
    const bool isNegated = (value.mods & mod::kNeg) != 0 && !isPacked;
    const bool isAbsolute = (value.mods & mod::kAbs) != 0;
    const bool isConstant = value.isLiteral() || value.code.isInlineConstant();
    // VOP3 encodes sext in the neg bit. A negated constant uses `neg(...)`, because a minus sign would be parsed as
    // part of the constant.
    const bool isExtended =
        (value.mods & mod::kSext) != 0 || (isNegated && !acceptsFloatMods(inst_.op, slot - kSrc0));
    const std::string_view modifierPrefix = isExtended                               ? "sext("
                                            : isNegated && isConstant && !isAbsolute ? "neg("
                                                                                     : "";
    if (isNegated || isExtended) text_ << (modifierPrefix.empty() ? "-" : modifierPrefix);
    if (isAbsolute) text_ << '|';
    printUnmodifiedOperand(slot);
    if (isAbsolute) text_ << '|';
    if (!modifierPrefix.empty()) text_ << ')';
  }

  void printUnmodifiedOperand(unsigned slot) {
    const Operand value = getOperand(inst_, slot);
    const OperandType type = getOperandInfo(opInfo_, slot).type;
    if (value.isLiteral()) return printLiteral(type);
    if (value.code.isInlineFloat() && replicatesInlineFloat(inst_.op, target_)) {
      text_ << Hex{int64_t(getInlineConstantValue(value.code, type) * 0x10001)};
      return;
    }
    if (value.code.isInlineConstant()) return printInlineConstant(text_, value, type);
    printRegister(text_.getString(), value);
    if (hasHalfSuffix(inst_, slot, target_)) text_ << ((value.mods & mod::kHigh) != 0 ? ".h" : ".l");
  }

  void printLiteral(OperandType type) {
    if (inst_.fixup == Fixup::LabelLo || inst_.fixup == Fixup::LabelHi) return printLabelDifference();
    if (isRelocation(inst_.fixup)) return printRelocation();
    const uint32_t bits = inst_.literal;
    // llvm-mc treats the integer operands of v_ldexp_f16, v_cmp_class_f16 and v_cvt_pk_f32_fp8 as f16.
    const bool isInlinable =
        findInlineConstant(
            bits,
            (opInfo_.src[0].type == OperandType::F16 || opInfo_.hasTrait(trait::kByteSelect)) && is16Bit(type)
                ? OperandType::F16
                : type,
            target_) ||
        (type == OperandType::F64 && findInlineConstant(uint64_t{bits} << 32, type, target_)) ||
        (replicatesInlineFloat(inst_.op, target_) && findReplicatedConstant(bits, target_));
    const bool isNegative16Bit = is16Bit(type) && bits >= uint32_t(INT16_MIN);
    const Hex value{isNegative16Bit ? int32_t(bits) : int64_t{bits}};
    if (isInlinable) {
      text_ << "lit(" << value << ')';
    } else {
      text_ << value;
    }
  }

  void printLabelDifference() {
    text_ << '(';
    printLabel(inst_.symbol);
    text_ << '-';
    printLabel(inst_.literal);
    text_ << (inst_.fixup == Fixup::LabelLo ? ")&4294967295" : ")>>32");
  }

  void printRelocation() {
    names_.appendSymbol(text_.getString(), inst_.symbol);
    text_ << getRelocationSuffix(inst_.fixup);
    const auto addend = int32_t(inst_.literal);
    if (addend != 0) text_ << (addend > 0 ? "+" : "") << addend;
  }

  TextStream text_;
  const Inst& inst_;
  const OpInfo& opInfo_;
  const Target& target_;
  const NamePrinter& names_;
};

}  // namespace

void printRegister(std::string& out, Operand operand) {
  TextStream text(out);
  if (operand.isVgpr()) return printRegisterRange(text, "v", operand.getRegisterIndex(), operand.dwordCount);
  if (operand.isAgpr()) return printRegisterRange(text, "a", operand.getRegisterIndex(), operand.dwordCount);
  if (operand.code.isSgpr()) return printRegisterRange(text, "s", operand.getRegisterIndex(), operand.dwordCount);
  if (operand.code.isInRange(reg::kTtmp0, reg::kTtmpCount))
    return printRegisterRange(text, "ttmp", operand.getRegister() - reg::kTtmp0, operand.dwordCount);
  // `null` and the src_ registers have one name at every width.
  for (const unsigned dwordCount : {unsigned{operand.dwordCount}, 1U}) {
    const std::string_view name =
        findKeywordText(KeywordTable::Register, operand.code.getNumber() | dwordCount << 16, Generation::Gfx6);
    text << name;
    if (!name.empty()) return;
  }
  text << "invalid_operand_" << operand.code.getNumber();
}

void print(std::string& out, const Inst& inst, const Target& target, const NamePrinter* names) {
  if (inst.form == Form::DualY) return;
  const DefaultNamePrinter defaultNames;
  const NamePrinter& namePrinter = names != nullptr ? *names : defaultNames;
  InstPrinter(out, inst, target, namePrinter).printInst();
  if (inst.form != Form::DualX) return;
  out += " :: ";
  InstPrinter(out, (&inst)[1], target, namePrinter).printInst();
}

std::string formatInst(const Inst& inst, const Target& target) {
  std::string out;
  InstPrinter(out, inst, target, DefaultNamePrinter()).printInst();
  return out;
}

}  // namespace riptide::isa
