// Rewrites the function attributes of other LLVM versions, on functions and on calls.
#pragma once

#include "frontend/source/value_pool.h"
#include "llvm/ADT/DenseMap.h"

namespace riptide::source {

class AttributeUpgrader {
 public:
  explicit AttributeUpgrader(ValuePool& pool) : pool_(pool) {}

  /// Throws InvalidIr if a denormal mode is malformed.
  const AttributeList* upgradeFunctionAttributes(const AttributeList* attributes);
  /// Also replaces `strictfp` with `nobuiltin` unless `keepsStrictFp`.
  const AttributeList* upgradeCallAttributes(const AttributeList* attributes, bool keepsStrictFp);

 private:
  const AttributeList* rewriteList(const AttributeList* attributes, bool keepsStrictFp);

  ValuePool& pool_;
  /// Lists are shared, so each is rewritten once for each value of `keepsStrictFp`.
  llvm::DenseMap<const AttributeList*, std::array<const AttributeList*, 2>> rewrittenLists_;
};

}  // namespace riptide::source
