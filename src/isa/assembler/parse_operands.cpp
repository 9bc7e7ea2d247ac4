// Parses register and constant operands. A constant is encoded inline if possible, unless it is written as
// `lit(...)`.
#include <llvm/ADT/APFloat.h>

#include <bit>
#include <charconv>

#include "isa/assembler/parse_fields.h"
#include "isa/constants.h"
#include "isa/operands.h"
#include "isa/replicated_constants.h"

namespace riptide::isa::syntax {
namespace {

struct RegisterFile {
  char prefix[5];
  PhysicalRegister firstRegister;
  uint16_t registerCount;
};

constexpr RegisterFile kRegisterFiles[] = {{"v", reg::kVgpr0, encoding::kVectorRegisterCount},
                                           {"s", reg::kSgpr0, kMaxSgprCount},
                                           {"acc", reg::kAgpr0, encoding::kVectorRegisterCount},
                                           {"a", reg::kAgpr0, encoding::kVectorRegisterCount},
                                           {"ttmp", reg::kTtmp0, reg::kTtmpCount}};
constexpr int64_t kMaxTupleDwordCount = 32;

std::optional<Operand> tryParseNumberedRegister(Lexer& lexer, const RegisterFile& file) {
  std::string_view rest = lexer.peekIdentifier();
  if (!rest.starts_with(file.prefix)) return std::nullopt;
  rest.remove_prefix(std::string_view(file.prefix).size());
  if (rest.empty()) {
    lexer.lexIdentifier();
    lexer.expectToken("[");
    const int64_t first = lexer.parseInteger(0, file.registerCount - 1);
    const int64_t last =
        lexer.consumeToken(":")
            ? lexer.parseInteger(first, std::min<int64_t>(file.registerCount, first + kMaxTupleDwordCount) - 1)
            : first;
    lexer.expectToken("]");
    return makeRegisterOperand(file.firstRegister + unsigned(first), unsigned(last - first + 1));
  }
  unsigned index = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), index);
  const std::string_view half(end, rest.data() + rest.size());
  if (error != std::errc{} || !(half.empty() || half == ".l" || half == ".h")) return std::nullopt;
  if (index >= file.registerCount)
    lexer.throwSyntaxError("register index " + std::to_string(index) + " is out of range 0 to " +
                           std::to_string(file.registerCount - 1));
  if (!half.empty() && !file.firstRegister.isVgpr())
    lexer.throwSyntaxError(".l and .h suffixes are valid only on VGPRs");
  lexer.lexIdentifier();
  return Operand{file.firstRegister + index, 1, half == ".h" ? mod::kHigh : uint8_t{0}};
}

bool is64Bit(OperandType type) { return type == OperandType::B64 || type == OperandType::F64; }

/// Returns the type in which a constant in `slot` is interpreted.
OperandType getConstantType(const Inst& inst, unsigned slot, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  const OperandType type = getOperandInfo(opInfo, slot).type;
  if (type == OperandType::K16) return OperandType::F16;
  if (inst.op == Op::v_ldexp_f16) return OperandType::F16;
  // Some operands that are 16-bit register halves from gfx11 are 32-bit registers on earlier targets.
  const bool hadWholeRegister =
      inst.op == Op::v_alignbit_b32 || inst.op == Op::v_alignbyte_b32 || opInfo.hasTrait(trait::kByteSelect);
  if (type == OperandType::B16 && hadWholeRegister && !isHalfRegister(opInfo, slot, target))
    return OperandType::B32;
  return type;
}

/// The possible encodings of a parsed constant: an inline constant, a literal, both or neither.
struct Constant {
  std::optional<OperandCode> inlineCode;
  std::optional<uint32_t> literal;
};

Constant encodeIntegerConstant(int64_t value, OperandType type, const Target& target) {
  const int64_t limit = is16Bit(type) ? UINT16_MAX : UINT32_MAX;
  const bool fits = value >= -(limit + 1) / 2 && value <= limit;
  if (!fits) return {is64Bit(type) ? findInlineConstant(value, type, target) : std::nullopt, std::nullopt};
  Constant constant{findInlineConstant(value, type == OperandType::B16 ? OperandType::B32 : type, target),
                    uint32_t(value)};
  if (type == OperandType::F16 || type == OperandType::Bf16) constant.literal = uint16_t(value);
  // A 32-bit integer in an F64 operand is the high half of the double.
  if (type == OperandType::F64 && !constant.inlineCode)
    constant.inlineCode = findInlineConstant(uint64_t(value) << 32, type, target);
  return constant;
}

Constant encodeFloatConstant(double value, OperandType type, const Target& target) {
  if (is64Bit(type)) {
    const auto bits = std::bit_cast<uint64_t>(value);
    return {findInlineConstant(bits, type, target),
            type == OperandType::F64 ? std::optional(uint32_t(bits >> 32)) : std::nullopt};
  }
  const bool isHalf = type == OperandType::F16 || type == OperandType::PkF16;
  const bool isBfloat = type == OperandType::Bf16 || type == OperandType::PkBf16;
  llvm::APFloat number(value);
  bool isInexact = false;
  const auto status = number.convert(isHalf     ? llvm::APFloat::IEEEhalf()
                                     : isBfloat ? llvm::APFloat::BFloat()
                                                : llvm::APFloat::IEEEsingle(),
                                     llvm::APFloat::rmNearestTiesToEven, &isInexact);
  if ((status & (llvm::APFloat::opOverflow | llvm::APFloat::opUnderflow)) != 0) return {};
  const auto bits = uint32_t(number.bitcastToAPInt().getZExtValue());
  // Match inline constants by their f32 value in every type, because 1/(2 pi) is not rounded to nearest in all
  // types.
  const std::optional<OperandCode> f32Code =
      findInlineConstant(std::bit_cast<uint32_t>(float(value)), OperandType::F32, target);
  return {f32Code || type == OperandType::B16 ? f32Code : findInlineConstant(bits, type, target), bits};
}

struct Relocation {
  char suffix[16];
  Fixup fixup;
};

constexpr Relocation kRelocations[] = {
    {"@rel32@lo", Fixup::Rel32Lo}, {"@rel32@hi", Fixup::Rel32Hi},         {"@abs32@lo", Fixup::Abs32Lo},
    {"@abs32@hi", Fixup::Abs32Hi}, {"@gotpcrel32@lo", Fixup::GotRel32Lo}, {"@gotpcrel32@hi", Fixup::GotRel32Hi},
};

class OperandParser {
 public:
  OperandParser(Lexer& lexer, Inst& inst, unsigned slot, NameTable& symbols)
      : lexer_(lexer), inst_(inst), slot_(slot), symbols_(symbols), target_(lexer.getTarget()) {}

  Operand parseModifiedOperand() {
    if (lexer_.consumeCallPrefix("sext")) return finishModifier(parseUnmodifiedOperand(false), mod::kSext, ")");
    if (lexer_.consumeCallPrefix("neg")) return finishModifier(parseAbsOperand(), mod::kNeg, ")");
    return consumeNegModifier() ? finishModifier(parseAbsOperand(), mod::kNeg, "") : parseAbsOperand();
  }

 private:
  Operand finishModifier(Operand operand, uint8_t mods, std::string_view closingToken) {
    lexer_.expectToken(closingToken);
    operand.mods |= mods;
    return operand;
  }

  /// Consumes a `-` that is a neg modifier. A `-` before a number is part of the number.
  bool consumeNegModifier() {
    Lexer lookahead = lexer_;
    if (!lookahead.consumeToken("-")) return false;
    return (lookahead.consumeToken("|") || lookahead.consumeCallPrefix("abs") || tryParseRegister(lookahead)) &&
           lexer_.consumeToken("-");
  }

  Operand parseAbsOperand() {
    if (lexer_.consumeToken("|")) return finishModifier(parseUnmodifiedOperand(true), mod::kAbs, "|");
    return lexer_.consumeCallPrefix("abs") ? finishModifier(parseUnmodifiedOperand(false), mod::kAbs, ")")
                                           : parseUnmodifiedOperand(false);
  }

  Operand parseUnmodifiedOperand(bool isInsideAbs) {
    const bool hasHalfSuffix = lexer_.peekIdentifier().ends_with(".l") || lexer_.peekIdentifier().ends_with(".h");
    if (const std::optional<Operand> operand = tryParseRegister(lexer_)) {
      if (hasHalfSuffix && !isHalfRegister(getOpInfo(inst_.op), slot_, target_))
        lexer_.throwSyntaxError("operand does not accept a 16-bit register (.l or .h)");
      return adjustConstantWidth(*operand);
    }
    if (tryParseRelocation()) return adjustConstantWidth({code::kLiteral, 1});
    const bool isForcedLiteral = lexer_.consumeCallPrefix("lit");
    const OperandType type = getConstantType(inst_, slot_, target_);
    const std::optional<double> floatValue = lexer_.tryParseFloat();
    Constant constant =
        floatValue ? encodeFloatConstant(*floatValue, type, target_)
                   : encodeIntegerConstant(isInsideAbs ? lexer_.parseUnaryExpression() : lexer_.parseExpression(),
                                           type, target_);
    if (!floatValue && constant.literal && replicatesInlineFloat(inst_.op, target_))
      constant.inlineCode = findReplicatedConstant(*constant.literal, target_);
    if (isForcedLiteral) lexer_.expectToken(")");
    const bool isAlwaysLiteral = getOperandInfo(getOpInfo(inst_.op), slot_).banks == bank::kConstant;
    if (constant.inlineCode && !isForcedLiteral && !isAlwaysLiteral)
      return adjustConstantWidth({*constant.inlineCode, 1});
    if (!constant.literal) lexer_.throwSyntaxError("constant does not fit in the operand type");
    setLiteral(*constant.literal, Fixup::None);
    return adjustConstantWidth({code::kLiteral, 1});
  }

  /// Returns `operand` with the width of the slot, if it is a constant, a status source or `null`.
  Operand adjustConstantWidth(Operand operand) const {
    if (operand.code == reg::kNull || operand.code.isReadOnly())
      operand.dwordCount = uint8_t(std::max(1U, getOperandDwordCount(inst_, slot_, target_)));
    return operand;
  }

  void setLiteral(uint32_t value, Fixup fixup) {
    if (hasLiteral(inst_) && (inst_.literal != value || inst_.fixup != Fixup::None || fixup != Fixup::None))
      lexer_.throwSyntaxError("an instruction can have only one literal");
    inst_.literal = value;
    inst_.fixup = fixup;
  }

  bool tryParseRelocation() {
    Lexer lookahead = lexer_;
    const std::string_view symbol = lookahead.lexIdentifier();
    for (const Relocation& relocation : kRelocations) {
      if (symbol.empty() || !lookahead.consumeToken(relocation.suffix)) continue;
      lexer_ = lookahead;
      const bool hasAddend =
          lexer_.getRemainingText().starts_with('+') || lexer_.getRemainingText().starts_with('-');
      setLiteral(hasAddend ? uint32_t(lexer_.parseInteger(INT32_MIN, INT32_MAX)) : 0, relocation.fixup);
      inst_.symbol = symbols_.internName(symbol);
      return true;
    }
    return false;
  }

  Lexer& lexer_;
  Inst& inst_;
  unsigned slot_;
  NameTable& symbols_;
  const Target& target_;
};

}  // namespace

std::optional<Operand> tryParseRegister(Lexer& lexer) {
  Lexer lookahead = lexer;
  const std::string_view name = lookahead.lexIdentifier();
  if (name.empty() || lookahead.consumeToken("@")) return std::nullopt;
  for (const RegisterFile& file : kRegisterFiles)
    if (const std::optional<Operand> operand = tryParseNumberedRegister(lexer, file)) return operand;
  const std::optional<uint32_t> special =
      findKeywordValue(KeywordTable::Register, name, lexer.getTarget().generation);
  if (!special) return std::nullopt;
  lexer.lexIdentifier();
  return Operand{PhysicalRegister::makeFromNumber(uint16_t(*special)), uint8_t(*special >> 16)};
}

void parseOperand(Lexer& lexer, Inst& inst, unsigned slot, NameTable& symbols) {
  getOperand(inst, slot) =
      lexer.consumeIdentifier("off") ? Operand{} : OperandParser(lexer, inst, slot, symbols).parseModifiedOperand();
}

}  // namespace riptide::isa::syntax
