// Lowers global constructors and destructors to the form that the HSA runtime expects.
#pragma once

#include "frontend/source/body.h"

namespace riptide::import {

/// Emits the functions of llvm.global_ctors and llvm.global_dtors into .init_array and .fini_array, and adds the
/// kernels amdgcn.device.init and amdgcn.device.fini, which call the entries of the linked arrays.
void lowerConstructors(source::SourceModule& module);

}  // namespace riptide::import
