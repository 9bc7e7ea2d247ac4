#include "frontend/source/body_builder.h"

#include "llvm/ADT/BitVector.h"

namespace riptide::source {

BodyBuilder::BodyBuilder(Body& body, bool keepsNames) : body(body), pool(body.pool), keepsNames(keepsNames) {
  const llvm::ArrayRef<const Type*> types = body.function.valueType->getParameterTypes();
  if (types.empty()) return;
  body.arguments = {pool.arena.Allocate<Value>(types.size()), types.size()};
  body.argumentNames = {pool.arena.Allocate<llvm::StringRef>(types.size()), types.size()};
  for (uint32_t i = 0; i < types.size(); ++i) {
    new (&body.arguments[i]) Value{.opcode = Opcode::Argument, .isLocal = true, .id = i, .type = types[i]};
    new (&body.argumentNames[i]) llvm::StringRef();
  }
}

void BodyBuilder::setSyncScope(Operation& instruction, llvm::StringRef name) {
  const size_t index = llvm::find(body.syncScopes, name) - body.syncScopes.begin();
  if (index > UINT8_MAX) throwInvalidIr("a function has more than 256 synchronisation scopes", position);
  if (index == body.syncScopes.size()) body.syncScopes.push_back(name);
  instruction.syncScope = uint8_t(index);
}

void BodyBuilder::addAttachment(Operation& instruction, Attachment attachment) {
  /// Bounds the time to find an attachment, and to move an instruction's attachments to the end.
  constexpr unsigned kMaxAttachmentCount = 256;
  if (instruction.attachmentCount == kMaxAttachmentCount)
    throwInvalidIr("an instruction has more than " + llvm::Twine(kMaxAttachmentCount) + " attachments", position);
  auto& attachments = body.attachments;
  if (instruction.firstAttachment + instruction.attachmentCount != attachments.size()) {
    const uint32_t oldFirst = instruction.firstAttachment;
    instruction.firstAttachment = uint32_t(attachments.size());
    for (unsigned i = 0; i < instruction.attachmentCount; ++i) attachments.push_back(attachments[oldFirst + i]);
  }
  attachments.push_back(attachment);
  ++instruction.attachmentCount;
}

void BodyBuilder::addBundle(Operation& call, llvm::StringRef tag, llvm::ArrayRef<const Value*> operands) {
  call.flags |= flag::kHasBundles;
  body.bundles.push_back({&call, tag, {copyOperands(operands), operands.size()}});
}

Placeholder* BodyBuilder::createPlaceholder(const Type* type) {
  return new (pool.arena) Placeholder{{.opcode = Opcode::Placeholder, .type = type}, nullptr, position};
}

void BodyBuilder::resolvePlaceholders() {
  for (const Value** use : placeholderUses_) {
    const auto& placeholder = static_cast<const Placeholder&>(**use);
    if (placeholder.definition == nullptr)
      throwInvalidIr("a value is used but never defined", placeholder.position);
    if (placeholder.definition->type != placeholder.type)
      throwInvalidIr("a value of type " + formatType(*placeholder.definition->type) + " is used with type " +
                         formatType(*placeholder.type),
                     placeholder.position);
    *use = placeholder.definition;
  }
  placeholderUses_.clear();
}

void BodyBuilder::finishBody() {
  formBlocks();
  orderBlocks();
  countUses();
}

void BodyBuilder::formBlocks() {
  if (body.instructions.empty() || !isTerminator(body.instructions.back()->opcode))
    throwInvalidIr("the last block has no terminator", position);
  uint32_t begin = 0;
  for (uint32_t index = 0; index < body.instructions.size(); ++index) {
    Operation& instruction = *body.instructions[index];
    instruction.id = uint32_t(body.arguments.size()) + index;
    instruction.block = uint32_t(body.blocks.size());
    if (!isTerminator(instruction.opcode)) continue;
    body.blocks.push_back({begin, index + 1});
    begin = index + 1;
  }
  for (uint32_t block = 0; block < body.blocks.size(); ++block)
    for (const uint32_t successor : body.getSuccessors(block))
      if (successor >= body.blocks.size())
        throwInvalidIr("a branch names block " + llvm::Twine(successor) + ", which does not exist",
                       body.getTerminator(block).position);
}

void BodyBuilder::orderBlocks() {
  llvm::BitVector isVisited(body.blocks.size());
  isVisited.set(0);
  llvm::SmallVector<std::pair<uint32_t, llvm::ArrayRef<uint32_t>>, 16> stack{{0, body.getSuccessors(0)}};
  body.reversePostorder.reserve(body.blocks.size());
  while (!stack.empty()) {
    auto& [block, remainingSuccessors] = stack.back();
    if (remainingSuccessors.empty()) {
      body.reversePostorder.push_back(block);
      stack.pop_back();
    } else if (const uint32_t successor = remainingSuccessors.consume_front(); !isVisited[successor]) {
      isVisited.set(successor);
      stack.emplace_back(successor, body.getSuccessors(successor));
    }
  }
  std::ranges::reverse(body.reversePostorder);
}

void BodyBuilder::countUses() {
  for (const Operation* user : body.instructions) {
    for (uint32_t i = 0; i < user->operandCount; ++i) {
      if (!user->operands[i]->isLocal) continue;
      auto& operand =
          const_cast<Value&>(*user->operands[i]);  // local values belong to the body that is being built
      ++operand.useCount;
      // A phi uses its operand at the end of the predecessor.
      const uint32_t block = user->opcode == Opcode::Phi ? user->indices[i] : user->block;
      if (const auto* definition = llvm::dyn_cast<Operation>(&operand); definition && definition->block != block)
        operand.isUsedOutsideBlock = true;
    }
  }
  for (const OperandBundle& bundle : body.bundles)
    for (const Value* operand : bundle.operands)
      if (operand->isLocal) ++const_cast<Value*>(operand)->useCount;
}

}  // namespace riptide::source
