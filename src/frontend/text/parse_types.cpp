// Parses types. A typed pointer becomes an opaque pointer.
#include "frontend/text/parser.h"

namespace riptide::source::text {
namespace {

/// The symbolic address spaces of the AMDGPU data layouts: allocas, globals and programs.
constexpr std::pair<std::string_view, uint32_t> kSymbolicAddressSpaces[] = {{"A", 5}, {"G", 1}, {"P", 0}};

}  // namespace

const Type* Parser::parseType() {
  const Type* type = nullptr;
  while (true) {
    if (type == nullptr) {
      type = parseTypeStart();
    } else if (isAt(TokenKind::Star) || isAt("addrspace")) {
      if (isOneOf<TypeKind::Void, TypeKind::Label, TypeKind::Metadata, TypeKind::Token>(type->kind))
        throwInvalidIr("a typed pointer cannot point to " + formatType(*type), getPosition());
      type = pool_.types.getPointer(parseAddressSpace());
      expect(TokenKind::Star);
    } else if (consume(TokenKind::LeftParen)) {
      openTypes_.push_back({.kind = TypeKind::Function, .firstSubtype = subtypes_.size()});
      subtypes_.push_back(type);
      type = continueFunctionType(!isAt(TokenKind::RightParen));
    } else if (openTypes_.empty()) {
      return type;
    } else {
      type = continueType(type);
    }
  }
}

const Type* Parser::parseTypeStart() {
  const uint64_t value = getToken().value;
  switch (getToken().kind) {
    case TokenKind::IntegerType: advance(); return pool_.types.getInteger(value);
    case TokenKind::ByteType: advance(); return pool_.types.getByte(value);
    case TokenKind::PrimitiveType: advance(); return pool_.types.getPrimitive(TypeKind(value));
    case TokenKind::PointerType: {
      advance();
      const Type* type = pool_.types.getPointer(parseAddressSpace());
      if (isAt(TokenKind::Star)) throwInvalidIr("a typed pointer cannot point to 'ptr'", getPosition());
      return type;
    }
    case TokenKind::Local: {
      const Type* type = index_.types.lookUp(getToken());
      if (type == nullptr) type = getUndefinedType();
      advance();
      return type;
    }
    case TokenKind::LeftBrace: advance(); return openStructType(false);
    case TokenKind::LeftSquare: advance(); return openSequenceType(TypeKind::Array);
    case TokenKind::LeftAngle:
      advance();
      if (consume(TokenKind::LeftBrace)) return openStructType(true);
      if (!consume("vscale")) return openSequenceType(TypeKind::Vector);
      expect("x");
      return openSequenceType(TypeKind::ScalableVector);
    default:
      if (consume("target")) return parseTargetExtensionType();
      if (consume("x86_mmx")) return pool_.types.getVector(pool_.types.getInteger(64), 1);
      throwExpected("a type");
  }
}

const Type* Parser::getUndefinedType() { throwAtToken(getPosition(), "the type", "is not defined"); }

const Type* Parser::openStructType(bool isPacked) {
  openTypes_.push_back({.kind = TypeKind::Struct, .isPacked = isPacked, .firstSubtype = subtypes_.size()});
  return continueStructType(!isAt(TokenKind::RightBrace));
}

const Type* Parser::openSequenceType(TypeKind kind) {
  openTypes_.push_back({.kind = kind, .elementCount = parseUnsigned()});
  expect("x");
  return nullptr;
}

const Type* Parser::continueType(const Type* subtype) {
  const TypeKind kind = openTypes_.back().kind;
  if (kind == TypeKind::Struct || kind == TypeKind::Function) {
    subtypes_.push_back(subtype);
    const bool hasNext = consume(TokenKind::Comma);
    return kind == TypeKind::Struct ? continueStructType(hasNext) : continueFunctionType(hasNext);
  }
  const uint64_t elementCount = openTypes_.pop_back_val().elementCount;
  expect(kind == TypeKind::Array ? TokenKind::RightSquare : TokenKind::RightAngle);
  if (kind == TypeKind::Array) return pool_.types.getArray(subtype, elementCount);
  return pool_.types.getVector(subtype, elementCount, kind == TypeKind::ScalableVector);
}

const Type* Parser::continueStructType(bool hasNextMember) {
  if (hasNextMember) return nullptr;
  const OpenType open = openTypes_.pop_back_val();
  expect(TokenKind::RightBrace);
  if (open.isPacked) expect(TokenKind::RightAngle);
  const Type* type = pool_.types.getStruct(llvm::ArrayRef(subtypes_).drop_front(open.firstSubtype), open.isPacked);
  subtypes_.truncate(open.firstSubtype);
  return type;
}

const Type* Parser::continueFunctionType(bool hasNextParameter) {
  const bool isVarArg = hasNextParameter && consume(TokenKind::Ellipsis);
  if (hasNextParameter && !isVarArg) return nullptr;
  const OpenType open = openTypes_.pop_back_val();
  expect(TokenKind::RightParen);
  const Type* type = pool_.types.getFunction(llvm::ArrayRef(subtypes_).drop_front(open.firstSubtype), isVarArg);
  subtypes_.truncate(open.firstSubtype);
  return type;
}

const Type* Parser::parseTargetExtensionType() {
  expect(TokenKind::LeftParen);
  const llvm::StringRef name = parseString();
  while (consume(TokenKind::Comma)) skipListElement();
  expect(TokenKind::RightParen);
  return pool_.types.getTargetExtension(name);
}

uint64_t Parser::parseAddressSpace() {
  if (!consume("addrspace")) return 0;
  expect(TokenKind::LeftParen);
  uint64_t addressSpace = 0;
  if (isAt(TokenKind::String)) {
    const llvm::StringRef name = getToken().text;
    const auto* symbolic = llvm::find_if(kSymbolicAddressSpaces,
                                         [&](const auto& entry) { return entry.first == std::string_view(name); });
    if (symbolic != std::end(kSymbolicAddressSpaces))
      addressSpace = symbolic->second;
    else if (index_.namedAddressSpaces.contains(name))
      addressSpace = index_.namedAddressSpaces.lookup(name);
    else
      throwExpected("an address space that the data layout names");
    advance();
  } else {
    addressSpace = parseUnsigned();
  }
  expect(TokenKind::RightParen);
  return addressSpace;
}

}  // namespace riptide::source::text
