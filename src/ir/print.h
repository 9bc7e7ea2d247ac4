// Prints the SSA IR in the syntax of docs/ir-syntax.md.
#pragma once

#include "ir/function.h"
#include "llvm/ADT/DenseSet.h"
#include "text/writer.h"

namespace riptide::ir {

/// Returns the keyword of `op`.
std::string getOpName(Op op);

/// Prints the declarations and the blocks of `function`.
void print(const Function& function, const text::Writer& writer);

/// The entries of a function's tables that instructions refer to, and that are printed with those instructions.
struct ReferencedEntries {
  llvm::DenseSet<uint64_t> calls;
  llvm::DenseSet<uint64_t> inlineAsms;
};

/// Prints the attributes of `function`, and the table entries that are not in `referenced`.
void printDeclarations(const Function& function, const ReferencedEntries& referenced, const text::Writer& writer);

/// Prints the label of `block`, and its predecessors unless they are in ascending order.
void printBlockLabel(const Cfg& cfg, BlockId block, const text::Writer& writer);

/// Prints `[b1, b2]`.
void printBlockList(std::span<const BlockId> blocks, const text::Writer& writer);

}  // namespace riptide::ir
