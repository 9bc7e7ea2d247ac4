// Adjusts the linkage and attributes of enqueued kernels and indirectly called functions.
#pragma once

#include "frontend/import/module_scan.h"

namespace riptide::import {

/// Gives enqueued kernels and their handles external linkage: the runtime looks them up by name, and its loader
/// ignores local symbols.
void exportEnqueuedKernels(source::SourceModule& module, const ModuleScan& scan);

/// Removes the "amdgpu-no-*" attributes from address-taken functions with `inreg` arguments. The attributes would
/// assign those arguments to the SGPRs of hidden inputs, which an indirect caller cannot know.
void reserveHiddenInputsOfIndirectCallees(source::SourceModule& module, const ModuleScan& scan);

/// Removes the same attributes from the direct calls of those functions in `body`.
void reserveHiddenInputsAtCalls(source::Body& body, const ModuleScan& scan);

}  // namespace riptide::import
