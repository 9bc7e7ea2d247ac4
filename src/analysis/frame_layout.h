// Assigns offsets to the objects of a stack frame.
#pragma once

#include "analysis/cfg_info.h"
#include "ir/function.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace riptide {

inline constexpr unsigned kStackAlign = 16;

struct FrameLayout {
  std::vector<uint32_t> offsets;  // valid for the objects that are in memory
  uint32_t byteCount = 0;
  bool hasSharedSlots = false;
};

/// Returns whether `object` must be padded and aligned at run time: a callee's frame is only aligned to
/// kStackAlign.
inline bool needsRealignment(const ir::Function& function, const ir::FrameObject& object) {
  return !function.attributes.isEntryPoint() && object.align > kStackAlign;
}

/// Computes the layout, in which objects with disjoint lifetimes may overlap. `getObject` returns the frame object
/// that a value points into, or -1.
FrameLayout computeFrameLayout(const ir::Function& function, const CfgInfo& cfgInfo,
                               llvm::function_ref<int32_t(ir::Value)> getObject);

}  // namespace riptide
