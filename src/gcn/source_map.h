// Maps final machine instructions to source instructions and source locations.
#pragma once

#include "gcn/code.h"
#include "gcn/mir/function.h"
#include "object/code_emitter.h"

namespace riptide::gcn {

/// Returns the source instruction ID of each instruction in `code`, or 0 if it has none. Waits, reloads and
/// parallel copies inherit the ID of the next instruction.
std::vector<ir::SourceInstructionId> computeSourceInstructionIds(const Code& code, const Function& function);

/// Returns an entry for each instruction at which the source location changes. `locations` is indexed by source
/// instruction ID, and may be empty.
std::vector<object::LineMarker> buildLineTable(const Code& code, const Function& function,
                                               std::span<const object::SourceLocation> locations);

}  // namespace riptide::gcn
