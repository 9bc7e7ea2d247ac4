// Parses allocas, loads, stores and atomics, and supplies the alignments that the text omits.
#include "frontend/text/body_parser.h"

namespace riptide::source::text {
namespace {

/// The operations whose keyword is also an opcode.
constexpr std::pair<std::string_view, RmwOperation> kOpcodeRmwOperations[] = {
    {"add", RmwOperation::Add}, {"sub", RmwOperation::Sub},   {"and", RmwOperation::And},  {"or", RmwOperation::Or},
    {"xor", RmwOperation::Xor}, {"fadd", RmwOperation::FAdd}, {"fsub", RmwOperation::FSub}};

}  // namespace

llvm::MaybeAlign BodyParser::parseTrailingAlignment() {
  if (!consumeOperandComma()) return std::nullopt;
  expect("align");
  return checkAlignment(parseUnsigned());
}

void BodyParser::parseScopeAndOrdering(Operation& instruction) {
  if (consume("syncscope")) {
    expect(TokenKind::LeftParen);
    builder_.setSyncScope(instruction, parseString());
    expect(TokenKind::RightParen);
  }
  instruction.ordering = expectValue<llvm::AtomicOrdering>(TokenKind::Ordering, "an atomic ordering");
}

Operation* BodyParser::parseAlloca() {
  uint16_t flags = 0;
  if (consume("inalloca")) flags |= flag::kInAlloca;
  if (consume("swifterror")) flags |= flag::kSwiftError;
  const Type* allocatedType = parseType();
  llvm::Align alignment = allocatedType->preferredAlign;
  uint64_t addressSpace = 0;
  while (consumeOperandComma()) {
    if (consume("align"))
      alignment = checkAlignment(parseUnsigned());
    else if (isAt("addrspace"))
      addressSpace = parseAddressSpace();
    else if (operands_.empty())
      operands_.push_back(parseTypedValue());
    else
      throwExpected("'align' or 'addrspace'");
  }
  if (operands_.empty()) operands_.push_back(pool_.createNumber(pool_.types.getInteger(32), 1));
  Operation* instruction = appendInstruction(Opcode::Alloca, pool_.types.getPointer(addressSpace));
  instruction->flags = flags;
  instruction->elementType = allocatedType;
  instruction->alignment = alignment;
  return instruction;
}

Operation* BodyParser::parseLoadOrStore(Opcode opcode) {
  const bool isAtomic = consume("atomic");
  const bool isVolatile = consume("volatile");
  const Type* type = parseType();
  if (opcode == Opcode::Store) operands_.push_back(parseValue(type));
  expect(TokenKind::Comma);
  operands_.push_back(parseTypedValue());
  Operation* instruction = opcode == Opcode::Store ? appendWithoutResult(opcode) : appendInstruction(opcode, type);
  if (isVolatile) instruction->flags = flag::kVolatile;
  if (isAtomic) parseScopeAndOrdering(*instruction);
  const llvm::MaybeAlign alignment = parseTrailingAlignment();
  if (isAtomic && !alignment) throwExpected("the alignment of an atomic " + getKeyword(opcode));
  instruction->alignment = alignment.value_or(type->abiAlign);
  return instruction;
}

/// The default is the size of the value, which is the second operand.
void BodyParser::parseAtomicAlignment(Operation& instruction) {
  const llvm::MaybeAlign alignment = parseTrailingAlignment();
  const uint64_t valueBytes = std::max<uint64_t>(instruction.getOperand(1)->type->getStoreSize(), 1);
  instruction.alignment = alignment ? *alignment : checkAlignment(llvm::PowerOf2Ceil(valueBytes));
}

Operation* BodyParser::parseCmpXchg() {
  uint16_t flags = 0;
  if (consume("weak")) flags |= flag::kWeak;
  if (consume("volatile")) flags |= flag::kVolatile;
  parseTypedOperands(3);
  Operation* instruction = appendInstruction(Opcode::CmpXchg, pool_.getCmpXchgType(operands_[1]->type));
  instruction->flags = flags;
  parseScopeAndOrdering(*instruction);
  instruction->failureOrdering = expectValue<llvm::AtomicOrdering>(TokenKind::Ordering, "an atomic ordering");
  parseAtomicAlignment(*instruction);
  return instruction;
}

RmwOperation BodyParser::parseRmwOperation() {
  for (const auto& [word, operation] : kOpcodeRmwOperations)
    if (consume(word)) return operation;
  return expectValue<RmwOperation>(TokenKind::RmwOperation, "an operation of 'atomicrmw'");
}

Operation* BodyParser::parseAtomicRmw() {
  uint16_t flags = 0;
  if (consume("volatile")) flags |= flag::kVolatile;
  if (consume("elementwise")) flags |= flag::kElementwise;
  const RmwOperation operation = parseRmwOperation();
  parseTypedOperands(2);
  Operation* instruction = appendInstruction(Opcode::AtomicRmw, operands_[1]->type);
  instruction->flags = flags;
  instruction->rmwOperation = operation;
  parseScopeAndOrdering(*instruction);
  parseAtomicAlignment(*instruction);
  return instruction;
}

}  // namespace riptide::source::text
