// Finds the globals that a function body or an initialiser refers to.
#pragma once

#include <vector>

#include "frontend/source/metadata_reader.h"
#include "llvm/ADT/SetVector.h"

namespace riptide::import {

/// Collects the globals in constants, in the order of their first use. Visits each constant once.
class GlobalCollector {
 public:
  void addValue(const source::Value& value) {
    if (value.isConstant && (value.operandCount != 0 || isGlobal(value.opcode))) constants_.insert(&value);
  }
  std::vector<const source::Global*> takeGlobals();

 private:
  llvm::SmallSetVector<const source::Value*, 16> constants_;
};

/// Intrinsics and inline assembly are not listed.
struct References {
  struct DirectCall {
    const source::Function* callee;
    bool isMustTail;
    bool isAlwaysInline;
  };

  std::vector<DirectCall> directCalls;  // one entry per call
  bool hasIndirectCall = false;
  /// True if the body has a `musttail` call, or reads its return address or frame address.
  bool needsOwnFrame = false;
  /// The globals that are used other than as the callee of a call with the callee's own type.
  std::vector<const source::Global*> addressTakenGlobals;
};

/// Returns whether `call` or its callee requests inlining. The call graph and the body importer share this test, so
/// that they agree on the calls that remain.
bool isAlwaysInlineCall(const source::Operation& call);

References findReferences(const source::Body& body);

bool isRuntimeHandle(const source::Global& variable);
/// Returns the runtime handle through which other kernels enqueue the kernel of `body`, or null.
const source::Global* findRuntimeHandle(const source::Body& body, source::MetadataReader& metadata);

}  // namespace riptide::import
