// The blocks of a body, its local names, and the attachments of its instructions.
#include "frontend/text/body_parser.h"

namespace riptide::source::text {
namespace {

std::string formatName(const Token& name) {
  return "'%" + (name.isNumbered ? std::to_string(name.value) : name.text.str()) + '\'';
}

}  // namespace

void BodyParser::parseBody() {
  Body& body = builder_.body;
  for (size_t i = 0; i < text_.argumentNames.size(); ++i) {
    Token name = text_.argumentNames[i];
    body.argumentNames[i] = name.text;
    defineValue(name, body.arguments[i], body.function.position);
  }

  seek(text_.begin);
  while (isAt(TokenKind::MetadataName)) {
    const llvm::StringRef kind = getToken().text;
    advance();
    body.functionAttachments.push_back({kind, parseNodeRef()});
  }
  expect(TokenKind::LeftBrace);
  uint32_t block = 0;
  do parseBlock(block++);
  while (!isAt(TokenKind::RightBrace) && !isAt("uselistorder"));
  while (consume("uselistorder")) {
    skipListElement();
    expect(TokenKind::Comma);
    skipBrackets(TokenKind::LeftBrace);
  }
  if (getPosition() != text_.end) throwExpected("the '}' that ends the function");
  resolveReferences();
}

void BodyParser::parseBlock(uint32_t block) {
  const TextPosition position = getPosition();
  Token name = isAt(TokenKind::Label) ? getToken() : Token();
  numberDefinition(name, position);
  Label& label = labels_[getLabel(name)];
  if (label.block != Label::kUndefined) throwAtToken(position, "the label", "is defined twice");
  label.block = block;
  if (builder_.keepsNames && !name.isNumbered) builder_.body.blockNames[block] = name.text;
  consume(TokenKind::Label);

  const Operation* instruction = nullptr;
  do instruction = parseStatement();
  while (!isTerminator(instruction->opcode));
}

/// Parses an instruction with its debug records, its name and its attachments.
Operation* BodyParser::parseStatement() {
  while (isAt(TokenKind::Hash) && getToken().text.starts_with("dbg_")) {
    advance();
    skipBrackets(TokenKind::LeftParen);
  }
  const TextPosition position = getPosition();
  builder_.position = position;
  Token name;
  if (isAt(TokenKind::Local)) {
    name = getToken();
    advance();
    expect(TokenKind::Equal);
  }
  Operation* instruction = parseInstruction();
  if (isAfterComma() || consume(TokenKind::Comma)) parseAttachments(*instruction);

  if (!instruction->type->isVoid()) {
    defineValue(name, *instruction, position);
    if (builder_.keepsNames && !name.isNumbered) builder_.body.instructionNames[instruction] = name.text;
  } else if (!name.isAnonymous()) {
    throwAtToken(position, "the name", "is given to an instruction without a result");
  }
  return instruction;
}

void BodyParser::parseAttachments(Operation& instruction) {
  do {
    const llvm::StringRef kind = getToken().text;
    if (!consume(TokenKind::MetadataName)) throwExpected("a metadata attachment");
    const MetadataRef node = parseNodeRef();
    if (kind == "dbg")
      setLocation(instruction, node);
    else
      setAttachment(instruction, {kind, node});
  } while (consume(TokenKind::Comma));
}

/// Of two attachments of the same kind, the later applies.
void BodyParser::setAttachment(Operation& instruction, Attachment attachment) {
  const llvm::MutableArrayRef<Attachment> attachments =
      llvm::MutableArrayRef(builder_.body.attachments).take_back(instruction.attachmentCount);
  Attachment* previous = std::ranges::find(attachments, attachment.kind, &Attachment::kind);
  if (previous != attachments.end())
    *previous = attachment;
  else
    builder_.addAttachment(instruction, attachment);
}

void BodyParser::setLocation(Operation& instruction, MetadataRef node) {
  const auto [entry, isNew] = locations_.try_emplace(node.handle, 0);
  instruction.location = entry->second;
  if (!isNew) return;
  const Metadata decoded = locationParser_.parseMetadataAt(node);
  // Invalid debug information is dropped, as in llc.
  if (decoded.kind == MetadataKind::Location) builder_.setLocation(instruction, decoded.location);
  entry->second = instruction.location;
}

/// Gives an anonymous definition the next number. Explicit numbers must increase.
void BodyParser::numberDefinition(Token& name, TextPosition position) {
  if (name.isAnonymous()) name = {.isNumbered = true, .value = nextNumber_};
  if (!name.isNumbered) return;
  if (name.value < nextNumber_)
    throwInvalidIr(
        "expected a number of at least " + llvm::Twine(nextNumber_) + ", found " + llvm::Twine(name.value),
        position);
  nextNumber_ = name.value + 1;
}

void BodyParser::defineValue(Token& name, Value& value, TextPosition position) {
  numberDefinition(name, position);
  Local& local = locals_.getOrInsert(name);
  if (local.label != 0 || (local.value != nullptr && local.value->opcode != Opcode::Placeholder))
    throwInvalidIr(formatName(name) + " is already " + (local.label != 0 ? "a label" : "defined"), position);
  if (local.value != nullptr) static_cast<Placeholder*>(local.value)->definition = &value;
  local.value = &value;
}

uint32_t BodyParser::getLabel(const Token& name) {
  Local& local = locals_.getOrInsert(name);
  if (local.value != nullptr) throwInvalidIr(formatName(name) + " is both a value and a label", getPosition());
  if (local.label == 0) {
    labels_.push_back({.firstUse = getPosition()});
    local.label = uint32_t(labels_.size());
  }
  return local.label - 1;
}

uint32_t BodyParser::parseLabel() {
  if (!isAt(TokenKind::Local)) throwExpected("the name of a block");
  const uint32_t label = getLabel(getToken());
  advance();
  return label;
}

uint32_t BodyParser::parseTypedLabel() {
  expect("label");
  return parseLabel();
}

const Value* BodyParser::parseValue(const Type* type) {
  if (!isAt(TokenKind::Local)) return parseConstant(type);
  Local& local = locals_.getOrInsert(getToken());
  if (local.value == nullptr) {
    if (local.label != 0) throwAtToken(getPosition(), "expected a value, but", "is a label");
    if (isOneOf<TypeKind::Void, TypeKind::Label, TypeKind::Metadata, TypeKind::Function>(type->kind))
      throwAtToken(getPosition(), "the value", "cannot have type " + formatType(*type));
    Placeholder* placeholder = builder_.createPlaceholder(type);
    placeholder->position = getPosition();
    placeholders_.push_back(placeholder);
    local.value = placeholder;
  }
  return consumeReference(local.value, type);
}

void BodyParser::resolveReferences() {
  for (const Placeholder* placeholder : placeholders_)
    if (placeholder->definition == nullptr) throwAtToken(placeholder->position, "the value", "is not defined");
  for (const Label& label : labels_)
    if (label.block == Label::kUndefined) throwAtToken(label.firstUse, "the label", "is not defined");
  for (const Operation* user : labelUsers_)
    for (uint32_t& index : user->getIndices()) index = labels_[index].block;
}

}  // namespace riptide::source::text
