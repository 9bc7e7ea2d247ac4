// Parses the SSA IR in the syntax of docs/ir-syntax.md. Throws text::SyntaxError for malformed text.
#pragma once

#include "ir/function.h"
#include "llvm/ADT/StringMap.h"
#include "text/reader.h"

namespace riptide::ir {

/// Parses the declarations and the blocks of a function into the empty `function`, up to the closing brace.
void parse(text::Reader& reader, Function& function);

/// Parses one of the lines that printDeclarations prints, if one follows. Returns whether it did.
bool parseDeclaration(text::Reader& reader, Function& function);

/// Adds a value that has only a source id to `function`, whose instructions are not part of the text.
Value addSourceValue(Function& function, SourceInstructionId sourceId);

/// Parses block labels and references, and builds the CFG. Blocks are numbered in text order.
class CfgParser {
 public:
  /// Finds the labels of the body at `reader`, and adds their blocks to the empty `cfg`.
  CfgParser(text::Reader& reader, Cfg& cfg);

  static bool isAtLabel(text::Reader reader);
  /// Parses a label with its optional `preds=[...]`.
  BlockId parseLabel();
  BlockId parseReference();
  llvm::SmallVector<BlockId, 2> parseList();
  /// Once all edges have been added, puts the predecessors in the order that the labels state.
  void orderPredecessors();

 private:
  struct PredecessorList {
    BlockId block;
    text::Position position;
    llvm::SmallVector<BlockId, 2> predecessors;
  };

  text::Reader& reader_;
  Cfg& cfg_;
  llvm::StringMap<BlockId> blocks_;
  std::vector<PredecessorList> predecessorLists_;
};

}  // namespace riptide::ir
