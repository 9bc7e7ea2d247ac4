// From LLVM 23 a triple may start with `amdgpu`, optionally followed by a subarchitecture. That names a processor,
// as in amdgpu9.42-amd-amdhsa, or a family, as in amdgpu9.4-amd-amdhsa.
#pragma once

#include <string>
#include <string_view>

namespace riptide {

/// Changes `amdgpu` in `triple` to `amdgcn`, and returns the subarchitecture, which may be empty. Code objects
/// always name `amdgcn`, because runtimes that predate LLVM 23 know no other spelling.
std::string extractSubarchitecture(std::string& triple);

/// Returns `cpu`, or the default processor of `subarchitecture` if `cpu` is empty. Throws Error if `cpu` is a
/// processor outside the subarchitecture.
std::string resolveProcessor(std::string_view subarchitecture, std::string_view cpu);

}  // namespace riptide
