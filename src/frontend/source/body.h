// The decoded body of one function. It owns its memory, and one thread at a time uses it.
#pragma once

#include "frontend/source/source_module.h"
#include "llvm/ADT/DenseMap.h"

namespace riptide::source {

/// A range of Body::instructions, whose last element is the terminator.
struct Block {
  uint32_t begin = 0;
  uint32_t end = 0;
};

struct OperandBundle {
  const Operation* call = nullptr;
  llvm::StringRef tag;
  llvm::ArrayRef<const Value*> operands;
};

struct Body {
  /// What a decoder keeps in order to decode metadata that is local to the body.
  struct DecoderState {
    virtual ~DecoderState() = default;
  };

  Body(const SourceModule& module, const Function& function)
      : module(module), function(function), pool(&module.pool.types) {}

  /// Returns one more than the highest id of a local value.
  size_t getValueCount() const { return arguments.size() + instructions.size(); }
  /// Returns the position of `instruction` in `instructions`.
  uint32_t getIndex(const Operation& instruction) const { return instruction.id - uint32_t(arguments.size()); }
  llvm::ArrayRef<const Operation*> getInstructions() const { return llvm::ArrayRef<Operation*>(instructions); }
  llvm::ArrayRef<const Operation*> getInstructions(uint32_t block) const {
    return getInstructions().slice(blocks[block].begin, blocks[block].end - blocks[block].begin);
  }
  const Operation& getTerminator(uint32_t block) const { return *instructions[blocks[block].end - 1]; }
  llvm::ArrayRef<uint32_t> getSuccessors(uint32_t block) const { return getTerminator(block).getIndices(); }
  llvm::ArrayRef<Attachment> getAttachments(const Operation& instruction) const {
    return llvm::ArrayRef(attachments).slice(instruction.firstAttachment, instruction.attachmentCount);
  }
  MetadataRef findAttachment(const Operation& instruction, llvm::StringRef kind) const {
    return source::findAttachment(getAttachments(instruction), kind);
  }
  llvm::ArrayRef<OperandBundle> getBundles(const Operation& call) const;

  const SourceModule& module;
  const Function& function;
  ValuePool pool;

  llvm::MutableArrayRef<Value> arguments;
  llvm::SmallVector<Operation*, 0> instructions;  // in the order of the input
  llvm::SmallVector<Block, 0> blocks;
  llvm::SmallVector<uint32_t, 0> reversePostorder;  // the reachable blocks

  llvm::SmallVector<Attachment, 0> functionAttachments;  // includes "dbg"
  llvm::SmallVector<Attachment, 0> attachments;          // of the instructions, except "dbg"
  llvm::SmallVector<DebugLocation, 1> locations{DebugLocation{}};
  llvm::SmallVector<llvm::StringRef, 4> syncScopes{""};  // "" is the system scope
  llvm::SmallVector<OperandBundle, 0> bundles;           // in the order of the calls

  llvm::MutableArrayRef<llvm::StringRef> argumentNames;
  // These two are filled only if BodyBuilder::keepsNames. Numbered values and blocks have no entry.
  llvm::DenseMap<const Value*, llvm::StringRef> instructionNames;
  llvm::DenseMap<uint32_t, llvm::StringRef> blockNames;

  std::unique_ptr<DecoderState> decoderState;
};

inline llvm::ArrayRef<OperandBundle> Body::getBundles(const Operation& call) const {
  if (!call.hasFlag(flag::kHasBundles)) return {};
  const auto range =
      std::ranges::equal_range(bundles, call.id, {}, [](const OperandBundle& bundle) { return bundle.call->id; });
  return {range.begin(), range.end()};
}

}  // namespace riptide::source
