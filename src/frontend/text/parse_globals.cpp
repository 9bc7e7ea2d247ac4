// Parses variables, aliases, ifuncs and the headers of functions.
#include "frontend/text/module_parser.h"

namespace riptide::source::text {

ModuleParser::Qualifiers ModuleParser::parseQualifiers() {
  Qualifiers qualifiers;
  if (isAt(TokenKind::Linkage)) qualifiers.linkage = expectValue<Linkage>(TokenKind::Linkage, "a linkage");
  qualifiers.isDsoLocal = !consume("dso_preemptable") && consume("dso_local");
  if (consume("hidden"))
    qualifiers.visibility = Visibility::Hidden;
  else if (consume("protected"))
    qualifiers.visibility = Visibility::Protected;
  else
    consume("default");
  if (!consume("dllimport")) consume("dllexport");
  return qualifiers;
}

void ModuleParser::defineGlobal(Global& global, Token name, TextPosition position, const Qualifiers& qualifiers) {
  if (name.isAnonymous()) name = {.isNumbered = true, .value = nextGlobalNumber_};
  if (name.isNumbered) nextGlobalNumber_ = name.value + 1;
  const Global*& entry = mutableIndex_.globals.getOrInsert(name);
  if (entry != nullptr) throwAtToken(position, "the global", "is defined twice");
  entry = &global;
  global.name = name.text;
  global.position = position;
  global.linkage = qualifiers.linkage.value_or(Linkage::External);
  global.visibility = qualifiers.visibility;
  global.isDsoLocal = qualifiers.isDsoLocal;
  global.isThreadLocal = qualifiers.isThreadLocal;
}

void ModuleParser::deferConstant(const Value** destination, const Type* type) {
  deferredConstants_.push_back({destination, type, getPosition()});
  skipConstant();
}

void ModuleParser::skipAttachment(llvm::SmallVectorImpl<Attachment>& attachments) {
  const llvm::StringRef kind = getToken().text;
  advance();
  attachments.push_back({kind, skipNodeRef()});
}

void ModuleParser::deferAttachments(Global& global, llvm::ArrayRef<Attachment> attachments) {
  if (!attachments.empty()) global.attachments = deferredAttachments_.emplace_back(pool_.copyArray(attachments));
}

/// Parses a property that variables and functions share, and returns whether there was one.
bool ModuleParser::parseObjectProperty(Global& global) {
  if (consume("align")) {
    global.alignment = checkAlignment(parseUnsigned());
  } else if (consume("section")) {
    global.section = parseString();
  } else if (consume("partition")) {
    parseString();
  } else if (consume("comdat")) {
    if (isAt(TokenKind::LeftParen)) skipBrackets(TokenKind::LeftParen);
  } else {
    return false;
  }
  return true;
}

void ModuleParser::parseVariableOrAlias() {
  const Token name = getToken();
  const TextPosition position = getPosition();
  advance();
  expect(TokenKind::Equal);
  Qualifiers qualifiers = parseQualifiers();
  qualifiers.isThreadLocal = consume("thread_local");
  if (qualifiers.isThreadLocal && isAt(TokenKind::LeftParen)) skipBrackets(TokenKind::LeftParen);
  if (!consume("unnamed_addr")) consume("local_unnamed_addr");
  Global* global = consume("alias")   ? parseAlias(Opcode::Alias)
                   : consume("ifunc") ? parseAlias(Opcode::IFunc)
                                      : parseVariable(qualifiers);
  defineGlobal(*global, name, position, qualifiers);

  llvm::SmallVector<Attachment, 4> attachments;
  while (consume(TokenKind::Comma)) {
    if (isAt(TokenKind::MetadataName))
      skipAttachment(attachments);
    else if (consume("code_model"))
      parseString();
    else if (!parseObjectProperty(*global) && !consume("no_sanitize_address") &&
             !consume("no_sanitize_hwaddress") && !consume("sanitize_memtag") &&
             !consume("sanitize_address_dyninit"))
      throwExpected("a property of a global");
  }
  deferAttachments(*global, attachments);
  FunctionAttributes ignoredAttributes;
  parseFunctionAttributes(ignoredAttributes);
}

Global* ModuleParser::parseVariable(const Qualifiers& qualifiers) {
  const uint64_t addressSpace = parseAddressSpace();
  const bool isExternallyInitialized = consume("externally_initialized");
  const bool isReadOnly = consume("constant");
  if (!isReadOnly && !consume("global")) throwExpected("'global' or 'constant'");
  Global* variable = module_.addGlobal(Opcode::Variable, parseType(), addressSpace);
  variable->isExternallyInitialized = isExternallyInitialized;
  variable->isReadOnly = isReadOnly;
  variable->isDefinition = qualifiers.linkage != Linkage::External && qualifiers.linkage != Linkage::ExternalWeak;
  if (variable->isDefinition) deferConstant(&variable->initializer, variable->valueType);
  return variable;
}

Global* ModuleParser::parseAlias(Opcode opcode) {
  const Type* valueType = parseType();
  expect(TokenKind::Comma);
  const TextPosition position = getPosition();
  const Type* type = isAt(TokenKind::Opcode) ? peekAliaseeType() : parseType();
  if (!type->isPointer())
    throwInvalidIr("expected a pointer, found a value of type " + formatType(*type), position);
  Global* alias = module_.addGlobal(opcode, valueType, type->addressSpace);
  alias->isDefinition = true;
  deferConstant(&alias->initializer, type);
  return alias;
}

/// Returns the type of the cast or getelementptr at the current token, which an aliasee does not spell out.
const Type* ModuleParser::peekAliaseeType() {
  const TextPosition position = getPosition();
  const auto opcode = Opcode(getToken().value);
  if (!isCast(opcode) && opcode != Opcode::GetElementPtr) throwExpected("a type, a cast or 'getelementptr'");
  advance();
  parseModifiers(opcode);
  expect(TokenKind::LeftParen);
  parseType();
  if (isCast(opcode)) {
    skipConstant();
    expect("to");
  } else {
    expect(TokenKind::Comma);
  }
  const Type* type = parseType();
  seek(position);
  return type;
}

void ModuleParser::parseFunction(bool isDefinition) {
  llvm::SmallVector<Attachment, 4> attachments;
  while (!isDefinition && isAt(TokenKind::MetadataName)) skipAttachment(attachments);
  const Qualifiers qualifiers = parseQualifiers();
  const CallingConvention callingConvention = parseCallingConvention();
  DeferredAttributes attributes{.result = parseAttributeSet(), .firstParameter = parameterAttributes_.size()};
  const Type* resultType = parseType();
  const Token name = getToken();
  const TextPosition position = getPosition();
  if (!consume(TokenKind::Global)) throwExpected("the name of a function");
  llvm::SmallVector<Token, 16> argumentNames;
  const Type* type = parseParameters(resultType, argumentNames);
  if (!consume("unnamed_addr")) consume("local_unnamed_addr");

  Function& function = *module_.addFunction(type, parseAddressSpace());
  defineGlobal(function, name, position, qualifiers);
  function.callingConvention = callingConvention;
  function.isDefinition = isDefinition;
  parseFunctionProperties(function, attributes.functionAttributes);
  attributes.function = &function;
  deferredAttributes_.push_back(std::move(attributes));
  deferAttachments(function, attachments);
  if (isDefinition) skipBody(function, argumentNames);
}

/// Returns the function type, and appends to parameterAttributes_.
const Type* ModuleParser::parseParameters(const Type* resultType, llvm::SmallVectorImpl<Token>& names) {
  llvm::SmallVector<const Type*, 16> signature{resultType};
  bool isVarArg = false;
  expect(TokenKind::LeftParen);
  if (!isAt(TokenKind::RightParen)) {
    do {
      isVarArg = consume(TokenKind::Ellipsis);
      if (isVarArg) break;
      signature.push_back(parseType());
      parameterAttributes_.push_back(parseAttributeSet());
      names.push_back(isAt(TokenKind::Local) ? getToken() : Token());
      consume(TokenKind::Local);
    } while (consume(TokenKind::Comma));
  }
  if (!consume(TokenKind::RightParen)) throwExpected("an attribute, a name, ',' or ')'");
  return pool_.types.getFunction(signature, isVarArg);
}

void ModuleParser::parseFunctionProperties(Function& function, FunctionAttributes& attributes) {
  while (true) {
    parseFunctionAttributes(attributes);
    if (consume("prefalign")) {
      expect(TokenKind::LeftParen);
      checkAlignment(parseUnsigned());
      expect(TokenKind::RightParen);
    } else if (consume("gc")) {
      function.hasGarbageCollector = !parseString().empty();
    } else if (consume("prefix") || consume("prologue")) {
      function.hasPrefixOrPrologue = true;
      deferConstant(nullptr, parseType());
    } else if (consume("personality")) {
      deferConstant(&function.personality, parseType());
    } else if (!parseObjectProperty(function)) {
      return;
    }
  }
}

void ModuleParser::skipBody(Function& function, llvm::ArrayRef<Token> argumentNames) {
  const TextPosition begin = getPosition();
  while (consume(TokenKind::MetadataName)) skipNodeRef();
  if (!isAt(TokenKind::LeftBrace)) throwExpected("a function attribute or '{'");
  skipBrackets(TokenKind::LeftBrace, &intrinsicPositions_);
  function.bodyHandle = index_.bodies.size();
  mutableIndex_.bodies.push_back({pool_.copyArray(argumentNames), begin, getPreviousPosition()});
}

}  // namespace riptide::source::text
