// What the module level records so that bodies and metadata can be decoded later, on any thread.
#pragma once

#include "frontend/source/global.h"
#include "frontend/text/symbol_table.h"

namespace riptide::source::text {

/// The text of a function definition after its header: the attachments, then the blocks in braces.
struct BodyText {
  llvm::ArrayRef<Token> argumentNames;
  TextPosition begin = 0;
  TextPosition end = 0;  // of the closing brace
};

struct ModuleIndex {
  explicit ModuleIndex(llvm::StringRef input) : input(input) {}

  /// Returns whether `token` names an intrinsic that the module does not declare.
  bool isUndeclaredIntrinsic(const Token& token) const {
    return token.kind == TokenKind::Global && token.text.starts_with("llvm.") && globals.lookUp(token) == nullptr;
  }

  llvm::StringRef input;
  SymbolTable<const Type*> types{input.size()};
  SymbolTable<const Global*> globals{input.size()};
  SymbolTable<TextPosition> metadataNodes{input.size()};
  /// Each list has only function attributes, so calls and functions that have no others share it.
  SymbolTable<const AttributeList*> attributeGroups{input.size()};
  llvm::DenseMap<llvm::StringRef, uint32_t> namedAddressSpaces;  // from the data layout
  /// The declarations that calls of undeclared intrinsics imply, by name and function type.
  llvm::DenseMap<std::pair<llvm::StringRef, const Type*>, const Function*> implicitDeclarations;
  std::vector<BodyText> bodies;  // indexed by Function::bodyHandle
};

}  // namespace riptide::source::text
