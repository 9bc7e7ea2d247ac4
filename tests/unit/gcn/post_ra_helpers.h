// Helpers for post-RA pass tests. A test is assembly text in which line prefixes mark the expected edits.
#pragma once

#include <string>
#include <string_view>

#include "gcn/post_ra/passes.h"

namespace riptide::gcn {

using PostRaPass = void (*)(Code&, const Target&);

/// Returns the target for `processor`, which may be followed by a space and a -mattr string.
Target parseTestTarget(std::string_view processor);

/// Assembles `text`. The prefix ~ marks a soft wait, and ! an invariant scalar load.
Code assembleCode(std::string_view text, const Target& target);
std::string printAssembly(const Code& code, const Target& target);

/// Runs `pass` on `text`, and expects it to remove the lines prefixed with - or ~ and insert those prefixed with +.
void expectEdits(PostRaPass pass, std::string_view processor, std::string_view text, Code settings = {});

}  // namespace riptide::gcn
