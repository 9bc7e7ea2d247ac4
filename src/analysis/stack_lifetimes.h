// Computes the live ranges of stack objects from their lifetime markers.
#pragma once

#include <span>

#include "analysis/cfg_info.h"
#include "ir/function.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace riptide {

/// The live range of a stack object. Positions number the block boundaries, markers and uses in block order.
struct Lifetime {
  struct Segment {
    uint32_t begin;
    uint32_t end;  // exclusive
  };

  /// Sorted and disjoint.
  llvm::SmallVector<Segment, 1> segments;
  /// The sorted positions at which the object may become live.
  llvm::SmallVector<uint32_t, 2> starts;

  /// Returns whether either object may become live while the other is live.
  bool interferesWith(const Lifetime& other) const;
  /// Appends `later`, which must begin after this lifetime ends.
  void appendLifetime(const Lifetime& later);
};

/// Returns the lifetime, of at least one segment, of each of `objects`, which are indices into Function::frame. To
/// keep the time linear, objects are treated as always live once the traversal budget is exhausted. `getObject`
/// returns the frame object that a value points into, or -1.
std::vector<Lifetime> computeLifetimes(const ir::Function& function, const CfgInfo& cfgInfo,
                                       std::span<const unsigned> objects,
                                       llvm::function_ref<int32_t(ir::Value)> getObject);

}  // namespace riptide
