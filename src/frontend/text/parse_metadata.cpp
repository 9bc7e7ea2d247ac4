// Parses references to metadata, and one node at a time. Inline operands are skipped until they are asked for.
#include "frontend/text/parser.h"
#include "llvm/ADT/StringSwitch.h"

namespace riptide::source::text {

MetadataRef Parser::parseNodeRef() {
  if (!isAt(TokenKind::MetadataNumber)) return {skipInlineNode()};
  const TextPosition position = index_.metadataNodes.lookUp(getToken());
  if (position == 0) throwAtToken(getPosition(), "the metadata node", "is not defined");
  advance();
  return {position};
}

TextPosition Parser::skipInlineNode() {
  const TextPosition position = getPosition();
  if (consume(TokenKind::MetadataName))
    skipBrackets(TokenKind::LeftParen);
  else if (consume(TokenKind::Exclamation))
    skipBrackets(TokenKind::LeftBrace);
  else
    throwExpected("a metadata node");
  return position;
}

MetadataRef Parser::parseMetadataOperand() {
  if (isAt(TokenKind::MetadataNumber) || isAt(TokenKind::MetadataName)) return parseNodeRef();
  if (consume("null")) return {};
  const TextPosition position = getPosition();
  if (consume(TokenKind::Exclamation)) {
    if (!consume(TokenKind::String)) skipBrackets(TokenKind::LeftBrace);
  } else {
    parseType();
    if (consume(TokenKind::Local)) return {};
    skipConstant();
  }
  return {position};
}

Metadata Parser::parseMetadataAt(MetadataRef node) {
  seek(TextPosition(node.handle));
  if (isAt(TokenKind::MetadataName)) return parseDebugNode();
  if (!consume(TokenKind::Exclamation))
    return {.kind = MetadataKind::Constant, .constant = parseConstant(parseType())};
  if (isAt(TokenKind::String)) return {.kind = MetadataKind::String, .string = getToken().text};
  return {.kind = MetadataKind::Tuple, .operands = parseTupleOperands()};
}

llvm::ArrayRef<MetadataRef> Parser::parseTupleOperands() {
  llvm::SmallVector<MetadataRef, 16> operands;
  expect(TokenKind::LeftBrace);
  if (!isAt(TokenKind::RightBrace)) {
    do operands.push_back(parseMetadataOperand());
    while (consume(TokenKind::Comma));
  }
  if (!isAt(TokenKind::RightBrace)) throwExpected("',' or '}'");
  return pool_.copyArray<MetadataRef>(operands);
}

Metadata Parser::parseDebugNode() {
  Metadata node;
  node.kind = llvm::StringSwitch<MetadataKind>(getToken().text)
                  .Case("DILocation", MetadataKind::Location)
                  .Case("DIFile", MetadataKind::File)
                  .Case("DICompileUnit", MetadataKind::CompileUnit)
                  .Case("DISubprogram", MetadataKind::Subprogram)
                  .Cases({"DILexicalBlock", "DILexicalBlockFile"}, MetadataKind::LexicalBlock)
                  .Default(MetadataKind::Other);
  if (node.kind == MetadataKind::Other) return node;
  node.isNoDebug = node.kind == MetadataKind::CompileUnit;  // the default of `emissionKind`
  advance();
  expect(TokenKind::LeftParen);
  if (!isAt(TokenKind::RightParen)) {
    do parseDebugField(node);
    while (consume(TokenKind::Comma));
  }
  if (!isAt(TokenKind::RightParen)) throwExpected("',' or ')'");
  return node;
}

void Parser::parseDebugField(Metadata& node) {
  using enum MetadataKind;
  const llvm::StringRef field = getToken().text;
  if (!consume(TokenKind::Label)) throwExpected("the name of a field");
  if (field == "line" && isOneOf<Location, Subprogram>(node.kind)) {
    node.location.line = uint32_t(parseUnsigned(UINT32_MAX));
  } else if (field == "column" && node.kind == Location) {
    node.location.column = uint32_t(parseUnsigned(UINT32_MAX));
  } else if (field == "scope" && isOneOf<Location, LexicalBlock>(node.kind)) {
    node.location.scope = parseMetadataOperand();
  } else if (field == "inlinedAt" && node.kind == Location) {
    node.location.inlinedAt = parseMetadataOperand();
  } else if (field == "file" && isOneOf<CompileUnit, Subprogram, LexicalBlock>(node.kind)) {
    node.file = parseMetadataOperand();
  } else if ((field == "filename" && node.kind == File) || (field == "name" && node.kind == Subprogram)) {
    node.string = parseString();
  } else if (field == "directory" && node.kind == File) {
    node.directory = parseString();
  } else {
    if (field == "emissionKind" && node.kind == CompileUnit)
      node.isNoDebug = isAt("NoDebug") || (isAt(TokenKind::Integer) && getToken().value == 0);
    skipListElement();
  }
}

}  // namespace riptide::source::text
