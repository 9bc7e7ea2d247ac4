// Checks that no two symbols of a code object have the same name.
#pragma once

#include <string_view>

#include "object/module.h"

namespace riptide::object {

inline constexpr std::string_view kDescriptorSuffix = ".kd";
/// A label in assembly text is this prefix, the SymbolId of its function, `_` and its number.
inline constexpr std::string_view kLabelPrefix = ".LBB";

/// Throws Error if two symbol names collide. IR names are unique, but mangling adds and removes prefixes, and the
/// compiler generates additional symbols.
void checkSymbolNames(const Module& module);

}  // namespace riptide::object
