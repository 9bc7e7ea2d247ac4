#include "frontend/import/references.h"

namespace riptide::import {

using namespace source;

std::vector<const Global*> GlobalCollector::takeGlobals() {
  std::vector<const Global*> globals;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows
  for (size_t i = 0; i < constants_.size(); ++i) {
    const Value* constant = constants_[i];
    if (const auto* global = llvm::dyn_cast<Global>(constant)) globals.push_back(global);
    for (const Value* operand : constant->getOperands()) addValue(*operand);
  }
  constants_.clear();
  return globals;
}

bool isAlwaysInlineCall(const Operation& call) {
  const Function* callee = getCalledFunction(call);
  const AttributeSet& attributes = call.attributes->function;
  if (callee == nullptr || callee->callingConvention != call.callingConvention || call.hasFlag(flag::kMustTail) ||
      attributes.contains(AttributeKind::NoInline))
    return false;
  return attributes.contains(AttributeKind::AlwaysInline) || callee->hasAttribute(AttributeKind::AlwaysInline);
}

References findReferences(const Body& body) {
  References references;
  GlobalCollector collector;
  for (const Operation* instruction : body.getInstructions()) {
    const bool isDirectCall = isCall(instruction->opcode) && getCalledFunction(*instruction) != nullptr;
    for (const Value* operand : isDirectCall ? instruction->getArguments() : instruction->getOperands())
      collector.addValue(*operand);
    if (!isCall(instruction->opcode) || llvm::isa<InlineAsm>(instruction->getCallee())) continue;
    const bool isMustTail = instruction->hasFlag(flag::kMustTail);
    references.needsOwnFrame |=
        isMustTail || isOneOf<intrinsic::returnaddress, intrinsic::frameaddress>(getIntrinsic(*instruction));
    const auto* callee = llvm::dyn_cast<Function>(instruction->getCallee());
    if (callee == nullptr)
      references.hasIndirectCall = true;
    else if (!callee->hasIntrinsicName())
      references.directCalls.push_back({callee, isMustTail, isAlwaysInlineCall(*instruction)});
  }
  references.addressTakenGlobals = collector.takeGlobals();
  return references;
}

bool isRuntimeHandle(const Global& variable) {
  return variable.opcode == Opcode::Variable && variable.section == ".amdgpu.kernel.runtime.handle";
}

const Global* findRuntimeHandle(const Body& body, MetadataReader& metadata) {
  const auto operands = metadata.getOperands(findAttachment(body.functionAttachments, "associated"));
  const auto* handle =
      operands.empty() ? nullptr : llvm::dyn_cast_or_null<Global>(metadata.getNode(operands[0]).constant);
  return handle != nullptr && isRuntimeHandle(*handle) ? handle : nullptr;
}

}  // namespace riptide::import
