// The top-level entities other than globals, and the resolution of the deferred parts.
#include "frontend/text/module_parser.h"

#include "llvm/ADT/StringExtras.h"

namespace riptide::source::text {

void ModuleParser::parseModule() {
  advance();
  while (!isAt(TokenKind::EndOfFile)) parseEntity();
  for (const ForwardType& forward : llvm::make_second_range(forwardTypes_))
    if (forward.type != nullptr) throwAtToken(forward.firstUse, "the type", "is not defined");
  areTypesComplete_ = true;
  module_.inlineAssembly = pool_.copyString(inlineAssembly_);
  resolveDeferredParts();
  declareIntrinsics();
}

void ModuleParser::parseEntity() {
  if (isAt(TokenKind::MetadataNumber)) return parseMetadataDefinition();
  if (isAt(TokenKind::MetadataName)) return parseNamedMetadata();
  if (isAt(TokenKind::Global)) return parseVariableOrAlias();
  if (isAt(TokenKind::Local)) return parseTypeDefinition();
  if (consume("define")) return parseFunction(true);
  if (consume("declare")) return parseFunction(false);
  if (consume("attributes")) return parseAttributeGroup();
  if (consume("target")) return parseTargetDefinition();
  if (consume("module")) return parseModuleAssembly();

  // The remaining entities do not affect the code.
  if (consume("source_filename")) {
    expect(TokenKind::Equal);
    parseString();
  } else if (consume(TokenKind::Comdat)) {
    expect(TokenKind::Equal);
    expect("comdat");
    if (!consume(TokenKind::Word)) throwExpected("a selection kind");
  } else if (consume(TokenKind::Summary)) {
    expect(TokenKind::Equal);
    if (!consume(TokenKind::Label)) throwExpected("the kind of a summary entry");
    skipTokenOrBrackets();
  } else if (consume("uselistorder") || consume("uselistorder_bb")) {
    do {
      skipListElement();
      expect(TokenKind::Comma);
    } while (!isAt(TokenKind::LeftBrace));
    skipBrackets(TokenKind::LeftBrace);
  } else {
    throwExpected("a top-level entity");
  }
}

void ModuleParser::parseTargetDefinition() {
  const bool isTriple = consume("triple");
  if (!isTriple && !consume("datalayout")) throwExpected("'triple' or 'datalayout'");
  expect(TokenKind::Equal);
  const llvm::StringRef value = parseString();
  if (isTriple) {
    module_.triple = value.str();
    return;
  }
  // The target determines the layout. Only the names of address spaces, as in `p1(global):64:64`, are read.
  if (!value.contains('(')) return;
  for (llvm::StringRef specification : llvm::split(value, '-')) {
    uint32_t addressSpace = 0;
    if (!specification.consume_front("p")) continue;
    specification = specification.ltrim("ue");
    if (!specification.starts_with("(") && specification.consumeInteger(10, addressSpace)) continue;
    if (specification.consume_front("("))
      mutableIndex_.namedAddressSpaces[specification.split(')').first] = addressSpace;
  }
}

void ModuleParser::parseModuleAssembly() {
  expect("asm");
  if (isAt(TokenKind::LeftParen)) skipBrackets(TokenKind::LeftParen);  // the processor and the features
  do {
    const llvm::StringRef line = parseString();
    inlineAssembly_ += line;
    if (!inlineAssembly_.empty() && inlineAssembly_.back() != '\n') inlineAssembly_ += '\n';
  } while (isAt(TokenKind::String));
}

/// Only a structure may be used before its definition, so aliases cannot form a cycle.
const Type* ModuleParser::getUndefinedType() {
  if (areTypesComplete_) return Parser::getUndefinedType();
  Type* type = pool_.types.createIdentifiedStruct(getToken().text);
  forwardTypes_[type] = {type, getToken(), getPosition()};
  mutableIndex_.types.getOrInsert(getToken()) = type;
  return type;
}

void ModuleParser::parseTypeDefinition() {
  const Token name = getToken();
  const TextPosition position = getPosition();
  advance();
  expect(TokenKind::Equal);
  expect("type");
  const bool isLiteral = isAtOpeningBracket();
  const Type* definition = consume("opaque") ? nullptr : parseType();

  const Type*& entry = mutableIndex_.types.getOrInsert(name);
  Type* structure = nullptr;
  if (entry != nullptr) {
    ForwardType& forward = forwardTypes_[entry];
    // An alias has the same entry as the structure that it names.
    if (forward.type == nullptr || forward.name.text != name.text || forward.name.value != name.value)
      throwAtToken(position, "the type", "is defined twice");
    structure = forward.type;
    forward.type = nullptr;
  }
  if (definition != nullptr && !(isLiteral && definition->isStruct())) {
    if (structure != nullptr)
      throwAtToken(position, "the type", "is not a structure, and is used before its definition");
    entry = definition;
    return;
  }
  if (structure == nullptr) structure = pool_.types.createIdentifiedStruct(name.text);
  if (definition != nullptr) pool_.types.setBody(*structure, definition->subtypes, definition->isPacked);
  entry = structure;
}

void ModuleParser::parseAttributeGroup() {
  const Token number = getToken();
  if (!isAt(TokenKind::Hash) || !number.isNumbered) throwExpected("the number of an attribute group");
  advance();
  expect(TokenKind::Equal);
  expect(TokenKind::LeftBrace);
  const AttributeSet attributes = parseAttributeSet();
  if (!consume(TokenKind::RightBrace)) throwExpected("an attribute or '}'");
  // As in LLVM, a second definition replaces the first.
  mutableIndex_.attributeGroups.getOrInsert(number) = new (pool_.arena) AttributeList{.function = attributes};
}

void ModuleParser::parseMetadataDefinition() {
  TextPosition& node = mutableIndex_.metadataNodes.getOrInsert(getToken());
  if (node != 0) throwAtToken(getPosition(), "the metadata node", "is defined twice");
  advance();
  expect(TokenKind::Equal);
  consume("distinct");
  node = skipInlineNode();
}

void ModuleParser::parseNamedMetadata() {
  llvm::SmallVectorImpl<MetadataRef>& operands = deferredNamedMetadata_[getToken().text];
  advance();
  expect(TokenKind::Equal);
  expect(TokenKind::Exclamation);
  expect(TokenKind::LeftBrace);
  if (!isAt(TokenKind::RightBrace)) {
    do operands.push_back(skipNodeRef());
    while (consume(TokenKind::Comma));
  }
  expect(TokenKind::RightBrace);
}

MetadataRef ModuleParser::skipNodeRef() {
  const TextPosition position = getPosition();
  if (!consume(TokenKind::MetadataNumber)) skipInlineNode();
  return {position};
}

void ModuleParser::resolveNodeRef(MetadataRef& node) {
  seek(TextPosition(node.handle));
  node = parseNodeRef();
}

void ModuleParser::resolveAttributes(const DeferredAttributes& deferred) {
  Function& function = *deferred.function;
  seek(function.position);  // for errors
  const size_t parameterCount = function.valueType->getParameterTypes().size();
  function.attributes =
      createAttributeList(deferred.functionAttributes, deferred.result,
                          llvm::ArrayRef(parameterAttributes_).slice(deferred.firstParameter, parameterCount));

  // A group may give the alignment of the function, which is not an attribute.
  const llvm::MaybeAlign alignment = function.attributes->function.getAlignment();
  if (!alignment) return;
  function.alignment = alignment;
  auto* attributes = new (pool_.arena) AttributeList(*function.attributes);
  attributes->function = removeAlignment(attributes->function);
  function.attributes = attributes;
}

AttributeSet ModuleParser::removeAlignment(const AttributeSet& attributes) {
  const auto [entry, isNew] = setsWithoutAlignment_.try_emplace(attributes.getAll().data());
  if (!isNew) return entry->second;
  llvm::SmallVector<Attribute> remaining(attributes.getAll());
  llvm::erase_if(remaining, [](const Attribute& attribute) { return attribute.kind == AttributeKind::Alignment; });
  entry->second = {remaining, pool_.arena};
  return entry->second;
}

void ModuleParser::resolveDeferredParts() {
  for (const DeferredAttributes& deferred : deferredAttributes_) resolveAttributes(deferred);
  for (const DeferredConstant& deferred : deferredConstants_) {
    seek(deferred.position);
    const Value* constant = parseConstant(deferred.type);
    if (deferred.destination != nullptr) *deferred.destination = constant;
  }
  for (const llvm::MutableArrayRef<Attachment> attachments : deferredAttachments_)
    for (Attachment& attachment : attachments) resolveNodeRef(attachment.node);
  for (auto& [name, operands] : deferredNamedMetadata_) {
    for (MetadataRef& operand : operands) resolveNodeRef(operand);
    module_.namedMetadata.push_back({name, pool_.copyArray<MetadataRef>(operands)});
  }
}

}  // namespace riptide::source::text
