// Dispatches on the opcode of an instruction, and parses the operators, the phis and the terminators.
#include "frontend/text/body_parser.h"

namespace riptide::source::text {

Operation* BodyParser::parseInstruction() {
  operands_.clear();
  indices_.clear();
  uint16_t tailFlags = 0;
  if (isAt("tail") || isAt("musttail") || isAt("notail")) {
    tailFlags = isAt("tail") ? flag::kTail : isAt("musttail") ? flag::kTail | flag::kMustTail : 0;
    advance();
    if (!isAt("call")) throwExpected("'call'");
  }
  const auto opcode = expectValue<Opcode>(TokenKind::Opcode, "an instruction");
  const Modifiers modifiers = parseModifiers(opcode);
  Operation* instruction = parseOperands(opcode);
  instruction->flags |= modifiers.flags | tailFlags;
  instruction->fastMathFlags = modifiers.fastMathFlags;
  instruction->predicate = modifiers.predicate;
  if (indices_.empty()) return instruction;
  builder_.setIndices(*instruction, indices_);
  if (opcode == Opcode::Phi || isTerminator(opcode)) labelUsers_.push_back(instruction);
  return instruction;
}

Operation* BodyParser::appendInstruction(Opcode opcode, const Type* type) {
  return builder_.appendInstruction(opcode, type, operands_);
}

Operation* BodyParser::parseOperands(Opcode opcode) {
  switch (opcode) {
    case Opcode::GetElementPtr: return parseGetElementPtr();
    case Opcode::Phi: return parsePhi();
    case Opcode::Call:
    case Opcode::Invoke:
    case Opcode::CallBr: return parseCall(opcode);
    case Opcode::Alloca: return parseAlloca();
    case Opcode::Load:
    case Opcode::Store: return parseLoadOrStore(opcode);
    case Opcode::CmpXchg: return parseCmpXchg();
    case Opcode::AtomicRmw: return parseAtomicRmw();
    case Opcode::Fence: {
      Operation* fence = appendWithoutResult(opcode);
      parseScopeAndOrdering(*fence);
      return fence;
    }
    case Opcode::Freeze: parseTypedOperands(1); return appendInstruction(opcode, operands_[0]->type);
    case Opcode::VaArg:
      parseTypedOperands(1);
      expect(TokenKind::Comma);
      return appendInstruction(opcode, parseType());
    case Opcode::Ret:
      if (const Type* type = parseType(); !type->isVoid()) operands_.push_back(parseValue(type));
      return appendWithoutResult(opcode);
    case Opcode::Br: return parseBranch();
    case Opcode::Switch: return parseSwitch();
    case Opcode::IndirectBr:
      parseTypedOperands(1);
      expect(TokenKind::Comma);
      parseLabelList();
      return appendWithoutResult(opcode);
    case Opcode::Resume: parseTypedOperands(1); return appendWithoutResult(opcode);
    case Opcode::Unreachable: return appendWithoutResult(opcode);
    case Opcode::LandingPad:
    case Opcode::CleanupPad:
    case Opcode::CatchPad:
    case Opcode::CleanupRet:
    case Opcode::CatchRet:
    case Opcode::CatchSwitch: return parseExceptionHandling(opcode);
    default: return parseOperator(opcode);
  }
}

void BodyParser::parseTypedOperands(unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    if (i != 0) expect(TokenKind::Comma);
    operands_.push_back(parseTypedValue());
  }
}

void BodyParser::parseLabelList() {
  expect(TokenKind::LeftSquare);
  if (!isAt(TokenKind::RightSquare)) {
    do indices_.push_back(parseTypedLabel());
    while (consume(TokenKind::Comma));
  }
  expect(TokenKind::RightSquare);
}

Operation* BodyParser::parseOperator(Opcode opcode) {
  if (isBinaryOperator(opcode) || opcode == Opcode::ICmp || opcode == Opcode::FCmp) {
    operands_.push_back(parseTypedValue());
    expect(TokenKind::Comma);
    operands_.push_back(parseValue(operands_[0]->type));
  } else {
    parseTypedOperands(getOperatorOperandCount(opcode));
  }
  if (isCast(opcode)) {
    expect("to");
    return appendInstruction(opcode, parseType());
  }
  if (opcode == Opcode::ExtractValue || opcode == Opcode::InsertValue)
    while (consumeOperandComma()) indices_.push_back(uint32_t(parseUnsigned(UINT32_MAX)));
  return appendInstruction(opcode, inferResultType(opcode, operands_, indices_));
}

Operation* BodyParser::parseGetElementPtr() {
  const Type* elementType = parseType();
  expect(TokenKind::Comma);
  do operands_.push_back(parseTypedValue());
  while (consumeOperandComma());
  Operation* instruction = appendInstruction(Opcode::GetElementPtr, pool_.getGepType(operands_));
  instruction->elementType = elementType;
  return instruction;
}

Operation* BodyParser::parsePhi() {
  const Type* type = parseType();
  if (isAt(TokenKind::LeftSquare)) {
    do {
      expect(TokenKind::LeftSquare);
      operands_.push_back(parseValue(type));
      expect(TokenKind::Comma);
      indices_.push_back(parseLabel());
      expect(TokenKind::RightSquare);
    } while (consumeOperandComma());
  }
  return appendInstruction(Opcode::Phi, type);
}

Operation* BodyParser::parseBranch() {
  if (!isAt("label")) {
    parseTypedOperands(1);
    expect(TokenKind::Comma);
    indices_.push_back(parseTypedLabel());
    expect(TokenKind::Comma);
  }
  indices_.push_back(parseTypedLabel());
  return appendWithoutResult(Opcode::Br);
}

Operation* BodyParser::parseSwitch() {
  const auto parseValueAndLabel = [&] {
    parseTypedOperands(1);
    expect(TokenKind::Comma);
    indices_.push_back(parseTypedLabel());
  };
  parseValueAndLabel();
  expect(TokenKind::LeftSquare);
  while (!consume(TokenKind::RightSquare)) parseValueAndLabel();
  return appendWithoutResult(Opcode::Switch);
}

void BodyParser::parseUnwindDestination() {
  expect("unwind");
  if (consume("to"))
    expect("caller");
  else
    indices_.push_back(parseTypedLabel());
}

/// None of these instructions can be compiled, so only the result type and the successors are recorded.
Operation* BodyParser::parseExceptionHandling(Opcode opcode) {
  if (opcode == Opcode::LandingPad) {
    const Type* type = parseType();
    consume("cleanup");
    while (consume("catch") || consume("filter")) parseTypedValue();
    return appendInstruction(opcode, type);
  }
  const Type* tokenType = pool_.types.getPrimitive(TypeKind::Token);
  const bool isReturn = opcode == Opcode::CleanupRet || opcode == Opcode::CatchRet;
  expect(isReturn ? "from" : "within");
  parseValue(tokenType);
  switch (opcode) {
    case Opcode::CatchRet:
      expect("to");
      indices_.push_back(parseTypedLabel());
      break;
    case Opcode::CatchSwitch: parseLabelList(); [[fallthrough]];
    case Opcode::CleanupRet: parseUnwindDestination(); break;
    default: skipBrackets(TokenKind::LeftSquare);
  }
  return isReturn ? appendWithoutResult(opcode) : appendInstruction(opcode, tokenType);
}

}  // namespace riptide::source::text
