// Per-function resource statistics, for the library and for --stats.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "object/module.h"
#include "riptide/riptide.h"

namespace riptide::api {

/// Returns the statistics of each emitted function. The `name` fields point into `module`.
std::vector<riptide_function> gatherStatistics(const object::Module& module);

/// Formats `functions` as a table or as one line of JSON. The file name `input` is omitted if empty.
std::string formatStatistics(std::span<const riptide_function> functions, riptide_style style,
                             std::string_view input = "");

}  // namespace riptide::api
