// Parses constants. The constant expressions of every LLVM version stay expressions; none is folded.
#include "frontend/text/parser.h"

namespace riptide::source::text {
namespace {

TokenKind getClosingBracket(const Type& aggregate) {
  return aggregate.isStruct()  ? TokenKind::RightBrace
         : aggregate.isArray() ? TokenKind::RightSquare
                               : TokenKind::RightAngle;
}

}  // namespace

const Value* Parser::parseConstant(const Type* type) {
  const Value* constant = parseConstantStart(type);
  while (!openConstants_.empty()) {
    if (constant != nullptr) {
      constant = continueConstant(constant);
    } else {
      if (openConstants_.back().opcode == Opcode::GetElementPtr) consume("inrange");  // up to LLVM 18
      constant = parseConstantStart(parseType());
    }
  }
  return constant;
}

void Parser::checkConstantType(bool isValid, const Type* type) const {
  if (!isValid) throwExpected("a value of type " + formatType(*type));
}

const Value* Parser::consumeReference(const Value* value, const Type* type) {
  if (value == nullptr) throwAtToken(getPosition(), "the value", "is not defined");
  if (value->type != type)
    throwAtToken(getPosition(), "expected a value of type " + formatType(*type) + ", found",
                 "of type " + formatType(*value->type));
  advance();
  return value;
}

const Value* Parser::parseConstantStart(const Type* type) {
  switch (getToken().kind) {
    case TokenKind::Integer:
    case TokenKind::OtherInteger: return parseInteger(type);
    case TokenKind::Float: return parseFloat(type);
    case TokenKind::Global: return consumeReference(index_.globals.lookUp(getToken()), type);
    case TokenKind::LeftBrace:
    case TokenKind::LeftSquare:
    case TokenKind::LeftAngle: return openAggregate(type);
    case TokenKind::Opcode: return openExpression(type);
    default: return parseWordConstant(type);
  }
}

const Value* Parser::parseWordConstant(const Type* type) {
  const auto consumeForType = [&](std::string_view word, bool isValidType) {
    if (isAt(word)) checkConstantType(isValidType, type);
    return consume(word);
  };
  if (consume("poison")) return pool_.createPoison(type);
  if (consume("undef")) return pool_.createUndef(type);
  if (consumeForType("true", type->isInteger(1))) return pool_.createNumber(type, 1);
  if (consume("zeroinitializer") || consumeForType("false", type->isInteger(1)) ||
      consumeForType("null", type->isPointer()) || consumeForType("none", type->kind == TypeKind::Token))
    return pool_.createZero(type);
  if (consumeForType("c", type->isArray() && type->getMemberType()->isInteger(8)))
    return pool_.createData(type, parseString());
  if (consumeForType("splat", type->isVector())) {
    expect(TokenKind::LeftParen);
    openConstants_.push_back({.opcode = Opcode::Splat, .type = type, .firstOperand = constantOperands_.size()});
    return nullptr;
  }

  if (isAt("no_cfi") || isAt("dso_local_equivalent")) {
    const bool isNoCfi = isAt("no_cfi");
    advance();
    if (!isAt(TokenKind::Global)) throwExpected("a global");
    const Value* global = consumeReference(index_.globals.lookUp(getToken()), type);
    return isNoCfi ? global : pool_.createOtherConstant(type);
  }
  if (!consumeForType("blockaddress", type->isPointer()) && !consumeForType("ptrauth", type->isPointer()))
    throwExpected("a value of type " + formatType(*type));
  skipBrackets(TokenKind::LeftParen);
  return pool_.createOtherConstant(type);
}

const Value* Parser::openAggregate(const Type* type) {
  checkConstantType(type->isAggregate() || type->isVector(), type);
  if (type->isPacked || type->isVector()) expect(TokenKind::LeftAngle);
  if (type->isAggregate()) expect(type->isStruct() ? TokenKind::LeftBrace : TokenKind::LeftSquare);
  if (isAt(getClosingBracket(*type))) return closeAggregate(type, {});
  openConstants_.push_back({.opcode = Opcode::Aggregate, .type = type, .firstOperand = constantOperands_.size()});
  return nullptr;
}

const Value* Parser::closeAggregate(const Type* type, llvm::ArrayRef<const Value*> members) {
  expect(getClosingBracket(*type));
  if (type->isPacked) expect(TokenKind::RightAngle);
  // LLVM reads `[]` as poison.
  if (type->isArray() && type->memberCount == 0 && members.empty()) return pool_.createPoison(type);
  return pool_.createAggregate(type, members);
}

const Value* Parser::openExpression(const Type* type) {
  OpenConstant open{.opcode = Opcode(getToken().value),
                    .position = getPosition(),
                    .type = type,
                    .firstOperand = constantOperands_.size()};
  checkConstantType(getOperatorOperandCount(open.opcode) != 0, type);
  advance();
  open.modifiers = parseModifiers(open.opcode);
  expect(TokenKind::LeftParen);
  if (open.opcode == Opcode::GetElementPtr) {
    open.elementType = parseType();
    expect(TokenKind::Comma);
  }
  openConstants_.push_back(open);
  return nullptr;
}

const Value* Parser::closeExpression(const OpenConstant& open, llvm::ArrayRef<const Value*> operands) {
  const unsigned expectedCount = getOperatorOperandCount(open.opcode);
  if (open.opcode != Opcode::GetElementPtr && operands.size() != expectedCount)
    throwAtToken(open.position, "expected " + llvm::Twine(expectedCount) + " operands of",
                 "but found " + llvm::Twine(operands.size()));
  llvm::SmallVector<uint32_t, 4> indices;
  if (isAfterComma()) {
    do indices.push_back(uint32_t(parseUnsigned(UINT32_MAX)));
    while (consume(TokenKind::Comma));
  }
  if (isCast(open.opcode)) expect("to");
  const Type* type = isCast(open.opcode) ? parseType() : inferResultType(open.opcode, operands, indices);
  expect(TokenKind::RightParen);
  if (type != open.type)
    throwAtToken(open.position, "expected a value of type " + formatType(*open.type) + ", found",
                 "of type " + formatType(*type));

  Operation fields{{.opcode = open.opcode, .type = type}};
  fields.flags = open.modifiers.flags;
  fields.predicate = open.modifiers.predicate;
  fields.position = open.position;
  fields.indices = indices.data();
  fields.indexCount = uint32_t(indices.size());
  fields.elementType = open.elementType;
  return pool_.createExpression(fields, operands);
}

const Value* Parser::continueConstant(const Value* operand) {
  constantOperands_.push_back(operand);
  const Opcode opcode = openConstants_.back().opcode;
  if (opcode != Opcode::Splat && consume(TokenKind::Comma)) {
    const bool isAtIndex = isOneOf<Opcode::ExtractValue, Opcode::InsertValue>(opcode) && isAt(TokenKind::Integer);
    if (!isAtIndex) return nullptr;
  }

  const OpenConstant open = openConstants_.pop_back_val();
  const llvm::ArrayRef<const Value*> operands = llvm::ArrayRef(constantOperands_).drop_front(open.firstOperand);
  if (opcode == Opcode::Splat) expect(TokenKind::RightParen);
  const Value* constant = opcode == Opcode::Splat       ? pool_.createSplat(open.type, operand)
                          : opcode == Opcode::Aggregate ? closeAggregate(open.type, operands)
                                                        : closeExpression(open, operands);
  constantOperands_.truncate(open.firstOperand);
  return constant;
}

void Parser::skipConstant() {
  if (isAt(TokenKind::Opcode)) {
    parseModifiers(expectValue<Opcode>(TokenKind::Opcode, "an opcode"));
    return skipBrackets(TokenKind::LeftParen);
  }
  for (const std::string_view prefix : {"c", "splat", "no_cfi", "dso_local_equivalent", "blockaddress", "ptrauth"})
    if (consume(prefix)) break;
  skipTokenOrBrackets();
}

}  // namespace riptide::source::text
