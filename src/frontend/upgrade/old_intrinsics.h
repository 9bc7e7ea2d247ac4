// Upgrades the calls of intrinsics that LLVM has changed or removed. upgrade.h declares the function that upgrades
// their declarations.
#pragma once

#include "frontend/source/body_builder.h"

namespace riptide::source {

/// The current name of the attachment that allows an atomic addition to flush denormals.
inline constexpr llvm::StringLiteral kIgnoreDenormalMode = "atomic.ignore.denormal.mode";

/// Rewrites `call` in place, so that its uses remain valid, and appends any instructions that must precede it.
/// Returns false if `call` is to be removed. `callee.callUpgrade` must not be 0.
bool upgradeIntrinsicCall(Operation& call, const Function& callee, BodyBuilder& builder);

}  // namespace riptide::source
