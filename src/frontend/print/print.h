// Prints a SourceModule in LLVM's syntax: for listings, for error messages, and as a dump that tests compare.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frontend/source/body.h"

namespace riptide::source {

struct BodyListing {
  std::vector<std::string> lines;     // from the `define` line to the closing brace
  std::vector<uint32_t> lineIndices;  // the first line of each element of Body::instructions
};

// These two omit metadata and function attributes, and abbreviate large constants. They use the names that the body
// has, and LLVM's numbering otherwise. The body may be invalid or unfinished.
BodyListing printBody(const Body& body);
/// Returns one line. Takes time linear in the size of `body`.
std::string formatInstruction(const Body& body, const Operation& instruction);

/// Returns every field that a decoder sets, in a form that does not depend on the decoder. The dump has a paragraph
/// for the module's own fields, each global and each named metadata. A paragraph ends with the structures, large
/// constants and metadata nodes that it reaches, so it does not depend on the other paragraphs.
std::string printModule(const SourceModule& module,
                        llvm::function_ref<std::unique_ptr<Body>(const Function&)> readBody);

}  // namespace riptide::source
