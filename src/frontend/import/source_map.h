// Source locations and IR text of a function, retained for line tables and reports after its body is freed.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "frontend/source/metadata_reader.h"
#include "object/module.h"

namespace riptide::import {

/// The tables are indexed by source instruction id. Entry 0 describes the function header.
struct SourceMap {
  std::vector<object::SourceLocation> locations;  // empty without debug information
  std::vector<uint32_t> inlinedCallIds;           // for the last entries of `locations`, which inlining has added

  bool hasSubprogram = false;  // errors then name a location, even on R600 and in a NoDebug unit

  // The remaining tables are filled only for reports.
  /// For code inlined from another file, this is the call site in the function's file.
  std::vector<object::SourceLocation> callSites;
  std::vector<std::string> text;  // the lines of the LLVM IR, without metadata
  std::vector<uint32_t> textLineIndices;

  bool empty() const { return locations.empty() && !hasSubprogram && text.empty(); }
  /// Returns the id for a copy of instruction `calleeId` of `callee`, inlined at `callId`. The copy has its own
  /// location and the IR text of the call.
  uint32_t addInlinedInstruction(const SourceMap& callee, uint32_t calleeId, uint32_t callId);
  /// Returns the id of the call if `id` is that of an inlined instruction, and otherwise `id`.
  uint32_t getOwnInstructionId(uint32_t id) const;
};

/// Returns the path of the first compile unit that requests line tables, if there is one.
std::optional<std::string> findPrimarySourceFile(const source::SourceModule& module);

/// Returns the paths that the debug locations of `body` name.
std::vector<std::string> findSourceFiles(const source::Body& body, source::MetadataReader& metadata);

/// Maps each path to its 1-based index in object::Module::sourceFiles. Empty if the output has no line tables.
using FileNumbers = llvm::StringMap<uint32_t>;

SourceMap readSourceMap(const source::Body& body, source::MetadataReader& metadata, const FileNumbers& fileNumbers,
                        bool forReport);

/// Returns the debug location of `instruction` as a suffix for an error message, or an empty string.
std::string formatSourceLocation(const source::Body& body, source::MetadataReader& metadata,
                                 const source::Operation& instruction);

}  // namespace riptide::import
