// Declares the intrinsics that bodies call without a declaration: one function for each name and signature.
//
// The module is read-only while bodies are decoded, so this happens at the module level. Only a body that names
// such an intrinsic is tokenised here.
#include "frontend/text/module_parser.h"

namespace riptide::source::text {

void ModuleParser::declareIntrinsics() {
  auto body = index_.bodies.begin();
  TextPosition searchedEnd = 0;
  for (const TextPosition position : intrinsicPositions_) {
    if (position < searchedEnd) continue;
    seek(position);
    if (!index_.isUndeclaredIntrinsic(getToken())) continue;
    while (body->end < position) ++body;
    searchedEnd = body->end;
    seek(body->begin);
    while (getPosition() < searchedEnd) {
      const bool isAtCall = isAt(TokenKind::Opcode) && isCall(Opcode(getToken().value));
      if (isAtCall)
        declareCalledIntrinsic(expectValue<Opcode>(TokenKind::Opcode, "a call"));
      else
        advance();
    }
  }
}

void ModuleParser::declareCalledIntrinsic(Opcode opcode) {
  parseModifiers(opcode);
  const CallHead head = parseCallHead();
  if (!index_.isUndeclaredIntrinsic(getToken())) return;
  const llvm::StringRef name = getToken().text;
  const TextPosition position = getPosition();
  advance();

  llvm::SmallVector<const Type*, 16> signature{head.type};
  expect(TokenKind::LeftParen);
  if (!head.type->isFunction() && !isAt(TokenKind::RightParen)) {
    do {
      signature.push_back(parseType());
      skipListElement();
    } while (consume(TokenKind::Comma));
  }
  const Type* type = head.type->isFunction() ? head.type : pool_.types.getFunction(signature);
  const Function*& entry = mutableIndex_.implicitDeclarations[{name, type}];
  if (entry != nullptr) return;
  Function* function = module_.addFunction(type, 0);
  function->name = name;
  function->position = position;
  entry = function;
}

}  // namespace riptide::source::text
