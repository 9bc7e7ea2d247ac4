// Converts the body of an llvm::Function.
#pragma once

#include <llvm/IR/Function.h>

#include "frontend/llvm_module/converter.h"
#include "frontend/source/body_builder.h"

namespace riptide::source {

/// What all bodies share. It is read-only after decodeLlvmModule.
struct ModuleTables {
  Converter converter;
  // Indexed by the IDs that the LLVMContext assigned.
  llvm::SmallVector<llvm::StringRef, 64> metadataKinds;
  llvm::SmallVector<llvm::StringRef, 16> syncScopes;
};

/// A handle is the address of LLVM's node.
inline MetadataRef convertMetadata(const llvm::Metadata* node) { return {reinterpret_cast<uintptr_t>(node)}; }

DebugLocation convertLocation(const llvm::DILocation& location);
llvm::SmallVector<Attachment, 4> convertAttachments(const llvm::GlobalObject& global, const ModuleTables& tables);
size_t countInstructions(const llvm::Function& function);

/// Thread-safe, because it only reads `function` and its LLVMContext.
void convertBody(const llvm::Function& function, const ModuleTables& tables, BodyBuilder& builder);

}  // namespace riptide::source
