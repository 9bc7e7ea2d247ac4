// Rewrites the intrinsics, attributes and metadata of other LLVM versions to the one form that the importer knows.
// Upgrades run before validation, so they check whatever they rely on.
#pragma once

#include "frontend/source/body_builder.h"

namespace riptide::source {

/// Also sets Function::intrinsic. The layouts of the types must have been computed.
void upgradeModule(SourceModule& module);

/// Does for one declaration of an intrinsic what upgradeModule does for all. `pool` must own `function`.
void upgradeIntrinsicDeclaration(Function& function, ValuePool& pool);

/// Runs after the placeholders are resolved, and before BodyBuilder::finishBody.
void upgradeBody(BodyBuilder& builder);

}  // namespace riptide::source
