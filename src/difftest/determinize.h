// Refines undefined and implementation-defined behaviour, so that all correct compilations of a module compute the
// same results.
#pragma once

#include <string>

namespace riptide::difftest {

/// Returns the determinised module of the file at `path` as text. A non-empty `triple` replaces its own.
/// docs/diff.md lists the transformations. If `instrumentsComparisons` is set, the operands of equality comparisons
/// are also made observable.
std::string determinizeModule(const std::string& path, const std::string& triple, bool instrumentsComparisons);

}  // namespace riptide::difftest
