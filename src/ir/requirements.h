// Records in a function's attributes what an instruction requires. The importer does so for each such instruction,
// and the inliner again for its copies.
#pragma once

#include "ir/builder.h"

namespace riptide::ir {

/// Raises the VGPR limit to fit an instruction that needs `vgprCount` VGPRs. The register-limit attributes are only
/// occupancy hints.
void raiseVgprLimit(Builder& builder, unsigned vgprCount);

void recordAgprReferences(Attributes& attributes, const InlineAsm& assembly);

/// Enables whole-quad mode for `access` if it computes derivatives in a pixel shader.
void requestWqmForDerivatives(Attributes& attributes, FormattedAccess& access);

}  // namespace riptide::ir
