#include "frontend/import/body/source_queries.h"

#include <numeric>

namespace riptide::import {
namespace {

/// Returns the largest unsigned value of the range [`lower`, `upper`), which may wrap.
uint64_t getUnsignedMaximum(uint64_t lower, uint64_t upper) { return lower < upper ? upper - 1 : UINT64_MAX; }

}  // namespace

void rejectInvalidCall(const source::Operation& call, const llvm::Twine& reason) {
  source::throwInvalidIr("a call of " + getCalleeName(call) + " " + reason, call.position);
}

bool hasFunctionAttribute(const source::Operation& call, llvm::StringRef key) {
  // Function attributes apply even if the call has another type than the callee.
  const auto* callee = llvm::dyn_cast<source::Function>(call.getCallee());
  return call.attributes->function.contains(key) ||
         (callee != nullptr && callee->attributes->function.contains(key));
}

uint64_t getMemoryEffects(const source::Operation& call) {
  const source::Attribute* memory = call.attributes->function.find(AttributeKind::Memory);
  return memory != nullptr ? memory->integer : source::memory_effect::kReads | source::memory_effect::kWrites;
}

llvm::StringRef getMetadataString(const source::Value& argument, source::MetadataReader& metadata) {
  const auto* wrapper = llvm::dyn_cast<source::MetadataValue>(&argument);
  return wrapper != nullptr ? metadata.findString(wrapper->metadata).value_or("") : "";
}

std::optional<llvm::StringRef> findWrappedString(const source::Value& argument, source::MetadataReader& metadata) {
  const auto* wrapper = llvm::dyn_cast<source::MetadataValue>(&argument);
  const auto fields = metadata.getOperands(wrapper != nullptr ? wrapper->metadata : source::MetadataRef{});
  return fields.size() == 1 ? metadata.findString(fields[0]) : std::nullopt;
}

std::optional<uint64_t> findRangeMaximum(const source::Body& body, const source::Operation& inst,
                                         source::MetadataReader& metadata) {
  std::optional<uint64_t> maximum;
  if (const source::MetadataRef node = body.findAttachment(inst, "range")) {
    const llvm::ArrayRef<source::MetadataRef> bounds = metadata.getOperands(node);
    if (bounds.size() % 2 != 0) return std::nullopt;
    for (size_t i = 0; i < bounds.size(); i += 2) {
      const source::Number* lower = metadata.findInteger(bounds[i]);
      const source::Number* upper = metadata.findInteger(bounds[i + 1]);
      if (lower == nullptr || upper == nullptr || lower->type != inst.type || upper->type != inst.type)
        return std::nullopt;
      maximum = std::max(maximum.value_or(0), getUnsignedMaximum(lower->getUnsigned(), upper->getUnsigned()));
    }
  } else if (isCall(inst.opcode)) {
    for (const source::AttributeList* attributes : {inst.attributes, &getCalleeAttributes(inst)})
      if (const source::Attribute* range = attributes->result.find(AttributeKind::Range);
          range != nullptr && range->type == inst.type)
        maximum = std::min(maximum.value_or(UINT64_MAX), getUnsignedMaximum(range->integer, range->upperBound));
  }
  return maximum;
}

UserLists::UserLists(const source::Body& body) : starts_(body.getValueCount() + 1) {
  for (const source::Operation* user : body.getInstructions())
    for (const source::Value* operand : user->getOperands())
      if (operand->isLocal) ++starts_[operand->id];
  // Each entry now becomes the end of its list, and moves to the start as the list is filled.
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  users_.resize(starts_.back());
  for (const source::Operation* user : body.getInstructions())
    for (const source::Value* operand : user->getOperands())
      if (operand->isLocal) users_[--starts_[operand->id]] = user;
}

}  // namespace riptide::import
