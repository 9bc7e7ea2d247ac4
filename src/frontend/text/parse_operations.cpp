// The parts of an operation that instructions share with constant expressions and function headers.
#include "frontend/text/parser.h"

namespace riptide::source::text {
namespace {

uint16_t getAllowedFlags(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case Add:
    case Sub:
    case Mul:
    case Shl:
    case Trunc: return flag::kNoUnsignedWrap | flag::kNoSignedWrap;
    case UDiv:
    case SDiv:
    case LShr:
    case AShr: return flag::kExact;
    case Or: return flag::kDisjoint;
    case ZExt:
    case UiToFp: return flag::kNonNegative;
    case ICmp: return flag::kSameSign;
    case GetElementPtr: return flag::kInBounds | flag::kNoUnsignedWrap | flag::kNoSignedWrap;
    default: return 0;
  }
}

bool allowsFastMathFlags(Opcode opcode) {
  using enum Opcode;
  return isOneOf<FAdd, FSub, FMul, FDiv, FRem, FNeg, FCmp, FpTrunc, FpExt, UiToFp, SiToFp, Select, Phi, Call>(
      opcode);
}

/// Returns the meaning in an `fcmp` of a keyword that an `icmp` reads as `predicate`.
Predicate getFloatPredicate(Predicate predicate) {
  switch (predicate) {
    case Predicate::Ugt: return Predicate::FUgt;
    case Predicate::Uge: return Predicate::FUge;
    case Predicate::Ult: return Predicate::FUlt;
    case Predicate::Ule: return Predicate::FUle;
    default: return predicate;
  }
}

}  // namespace

Modifiers Parser::parseModifiers(Opcode opcode) {
  Modifiers modifiers;
  for (; isAt(TokenKind::Flag) || isAt(TokenKind::FastMathFlag); advance()) {
    const auto bits = uint16_t(getToken().value);
    // `nsw` and `nusw` have the same bit.
    const bool isWrongSpelling = isAt(opcode == Opcode::GetElementPtr ? "nsw" : "nusw");
    if (isAt(TokenKind::FastMathFlag) && allowsFastMathFlags(opcode))
      modifiers.fastMathFlags |= uint8_t(bits);
    else if (isAt(TokenKind::Flag) && (bits & ~getAllowedFlags(opcode)) == 0 && !isWrongSpelling)
      modifiers.flags |= bits;
    else
      throwAtToken(getPosition(), "the flag", "does not apply to '" + getKeyword(opcode) + "'");
  }

  if (opcode == Opcode::ICmp || opcode == Opcode::FCmp) {
    const bool isFloat = opcode == Opcode::FCmp;
    const auto predicate = Predicate(getToken().value);
    modifiers.predicate = isFloat ? getFloatPredicate(predicate) : predicate;
    if (!isAt(TokenKind::Predicate) || isFloat != (modifiers.predicate <= Predicate::True))
      throwExpected("a predicate of '" + getKeyword(opcode) + "'");
    advance();
  } else if (opcode == Opcode::GetElementPtr && consume("inrange")) {
    skipBrackets(TokenKind::LeftParen);
  }
  return modifiers;
}

CallingConvention Parser::parseCallingConvention() {
  if (isAt(TokenKind::CallingConvention)) {
    const bool hasVectorLength = isAt("riscv_vls_cc");
    const auto convention = CallingConvention(getToken().value);
    advance();
    // The length only selects among conventions that cannot be compiled.
    if (hasVectorLength && isAt(TokenKind::LeftParen)) skipBrackets(TokenKind::LeftParen);
    return convention;
  }
  llvm::StringRef digits = getToken().text;
  if (!isAt(TokenKind::Word) || !digits.consume_front("cc")) return CallingConvention::C;
  if (consume("cc")) return CallingConvention(parseUnsigned(kMaxCallingConvention));
  unsigned number = 0;
  if (digits.getAsInteger(10, number) || number > kMaxCallingConvention) throwExpected("a calling convention");
  advance();
  return CallingConvention(number);
}

CallHead Parser::parseCallHead() {
  // The initialisers run in order.
  return {.callingConvention = parseCallingConvention(),
          .resultAttributes = parseAttributeSet(),
          .calleeType = pool_.types.getPointer(parseAddressSpace()),
          .type = parseType()};
}

unsigned Parser::getOperatorOperandCount(Opcode opcode) {
  using enum Opcode;
  if (isBinaryOperator(opcode) || isOneOf<ICmp, FCmp, ExtractElement, InsertValue>(opcode)) return 2;
  if (isCast(opcode) || isOneOf<FNeg, ExtractValue, GetElementPtr>(opcode)) return 1;
  return isOneOf<Select, InsertElement, ShuffleVector>(opcode) ? 3 : 0;
}

const Type* Parser::inferResultType(Opcode opcode, llvm::ArrayRef<const Value*> operands,
                                    llvm::ArrayRef<uint32_t> indices) {
  const Type* firstType = operands[0]->type;
  switch (opcode) {
    case Opcode::GetElementPtr: return pool_.getGepType(operands);
    case Opcode::ICmp:
    case Opcode::FCmp: return pool_.getCompareType(firstType);
    case Opcode::Select: return operands[1]->type;
    case Opcode::ExtractElement: return ValuePool::getVectorElementType(firstType);
    case Opcode::ShuffleVector: return pool_.getShuffleType(firstType, operands[2]->type);
    case Opcode::ExtractValue: return ValuePool::getIndexedType(firstType, indices);
    case Opcode::InsertValue: ValuePool::getIndexedType(firstType, indices); return firstType;
    default: return firstType;
  }
}

}  // namespace riptide::source::text
