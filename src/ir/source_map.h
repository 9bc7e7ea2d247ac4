// Maps each IR value to the source instruction that it was created for. Used only by line tables and reports.
#pragma once

#include <cstdint>
#include <vector>

namespace riptide::ir {

/// The 1-based index of an instruction in the source function, in textual order. 0 means no instruction.
using SourceInstructionId = uint32_t;

/// Values are numbered in creation order, so the table is extended only when the source id changes.
class SourceMap {
 public:
  void enableTracking() { isEnabled_ = true; }
  bool isTrackingEnabled() const { return isEnabled_; }

  SourceInstructionId getSourceId(uint32_t value) const {
    return value < sourceIds_.size() ? sourceIds_[value] : currentId_;
  }
  /// Sets the source id of the values numbered `firstValue` and above.
  void setSourceId(uint32_t firstValue, SourceInstructionId sourceId) {
    sourceIds_.resize(firstValue, currentId_);
    currentId_ = sourceId;
  }

 private:
  std::vector<SourceInstructionId> sourceIds_;
  SourceInstructionId currentId_ = 0;
  bool isEnabled_ = false;
};

}  // namespace riptide::ir
