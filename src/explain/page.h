// Renders the --explain report as a self-contained HTML page.
#pragma once

#include <string>

#include "object/module.h"

namespace riptide::explain {

/// Returns the report for `module`, which must have been compiled with Options::explain. Reads the source files
/// named in its debug information. Throws Unsupported for R600 to Cayman.
std::string renderHtmlReport(const object::Module& module);

/// The HTML before and after the JSON data, which the build concatenates from the files in page/.
extern const char kPageStart[];
extern const char kPageEnd[];

}  // namespace riptide::explain
