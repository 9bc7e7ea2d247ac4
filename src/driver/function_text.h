// The text form of a function at any stage. docs/ir-syntax.md describes the syntax.
#pragma once

#include "driver/function_context.h"
#include "text/reader.h"

namespace riptide::driver {

/// The `target` line: the values of the flags of the same names.
struct TargetDescription {
  std::string triple;
  std::string cpu;
  std::string attributes;

  friend bool operator==(const TargetDescription&, const TargetDescription&) = default;
};

void printTarget(const object::Module& module, llvm::raw_ostream& out);

/// Prints the function of `context`. At Stage::Encoded, prints its assembly text as a comment.
void printFunction(const FunctionContext& context, llvm::raw_ostream& out);

/// Returns whether `source` is a text module, rather than LLVM IR.
bool isTextModule(std::string_view source);

/// Reads the target and the symbols of a text module into the empty `module`, and adds an entry for each function.
/// Returns a reader at the start of each. The non-empty members of `overrides` take priority over the text.
std::vector<text::Reader> parseModule(text::Reader reader, const TargetDescription& overrides,
                                      object::Module& module);

/// Parses the function at `reader` into `context`, which must be at Stage::Source.
void parseFunction(text::Reader reader, FunctionContext& context);

}  // namespace riptide::driver
