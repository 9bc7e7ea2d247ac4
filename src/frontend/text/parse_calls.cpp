// Parses `call`, `invoke` and `callbr`.
#include "frontend/text/body_parser.h"

namespace riptide::source::text {

Operation* BodyParser::parseCall(Opcode opcode) {
  const CallHead head = parseCallHead();
  // The arguments determine which declaration an undeclared intrinsic has.
  const Token calleeName = getToken();
  const TextPosition calleePosition = getPosition();
  const Value* callee = parseCallee(head.calleeType);
  signature_.assign(1, head.type);
  parseArguments();
  const Type* functionType = head.type->isFunction() ? head.type : pool_.types.getFunction(signature_);
  if (callee == nullptr) callee = index_.implicitDeclarations.lookup({calleeName.text, functionType});
  if (callee == nullptr) throwAtToken(calleePosition, "the function", "is not defined");
  operands_.push_back(callee);

  Operation* call = appendInstruction(opcode, functionType->getReturnType());
  call->elementType = functionType;
  call->callingConvention = head.callingConvention;
  FunctionAttributes functionAttributes;
  parseFunctionAttributes(functionAttributes);
  call->attributes = createAttributeList(functionAttributes, head.resultAttributes, argumentAttributes_);
  if (isAt(TokenKind::LeftSquare)) parseBundles(*call);
  if (opcode == Opcode::Call) return call;

  expect("to");
  indices_.push_back(parseTypedLabel());
  if (opcode == Opcode::CallBr) {
    parseLabelList();
  } else {
    expect("unwind");
    indices_.push_back(parseTypedLabel());
  }
  return call;
}

/// Returns null for a global that the module does not declare.
const Value* BodyParser::parseCallee(const Type* type) {
  if (isAt(TokenKind::Global)) {
    if (const Global* global = index_.globals.lookUp(getToken())) return consumeReference(global, type);
    advance();
    return nullptr;
  }
  if (!consume("asm")) return parseValue(type);
  auto* assembly = pool_.createValue<InlineAsm>(Opcode::InlineAsm, type);
  assembly->hasSideEffects = consume("sideeffect");
  for (const std::string_view option : {"alignstack", "inteldialect", "unwind"}) consume(option);
  assembly->text = parseString();
  expect(TokenKind::Comma);
  assembly->constraints = parseString();
  return assembly;
}

const Value* BodyParser::parseArgument(const Type* type) {
  if (type->kind != TypeKind::Metadata) return parseValue(type);
  auto* argument = pool_.createValue<MetadataValue>(Opcode::Metadata, type);
  const bool isValueList = isAt(TokenKind::MetadataName) && getToken().text == "DIArgList";
  const MetadataRef operand = parseMetadataOperand();
  if (!isValueList) argument->metadata = operand;
  return argument;
}

void BodyParser::parseArguments() {
  argumentAttributes_.clear();
  expect(TokenKind::LeftParen);
  if (!isAt(TokenKind::RightParen)) {
    do {
      if (consume(TokenKind::Ellipsis)) break;  // a `musttail` call forwards the variable arguments
      const Type* type = parseType();
      signature_.push_back(type);
      argumentAttributes_.push_back(parseAttributeSet());
      operands_.push_back(parseArgument(type));
    } while (consume(TokenKind::Comma));
  }
  expect(TokenKind::RightParen);
}

void BodyParser::parseBundles(Operation& call) {
  expect(TokenKind::LeftSquare);
  do {
    const llvm::StringRef tag = parseString();
    operands_.clear();
    expect(TokenKind::LeftParen);
    if (!isAt(TokenKind::RightParen)) {
      do operands_.push_back(parseArgument(parseType()));
      while (consume(TokenKind::Comma));
    }
    expect(TokenKind::RightParen);
    builder_.addBundle(call, tag, operands_);
  } while (consume(TokenKind::Comma));
  expect(TokenKind::RightSquare);
}

}  // namespace riptide::source::text
