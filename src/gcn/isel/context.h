// The state that all parts of instruction selection share: the IR and its analyses, the operand range of each IR
// value, and the builder of the machine function. State that one part needs belongs to that part.
#pragma once

#include "analysis/uniformity.h"
#include "analysis/use_counts.h"
#include "gcn/isel/legalize.h"
#include "ir/builder.h"

namespace riptide::gcn::isel {

using ir::Op;
using ir::Value;

/// The flags of an instruction that is neither removed nor reordered.
inline constexpr uint8_t kBoundaryFlags = Inst::kHasSideEffects | Inst::kSchedulingBoundary;

class SelectionContext : public LegalizingBuilder {
 public:
  SelectionContext(Function& function, const ir::Builder& source, const UniformityInfo& uniformityInfo,
                   const UseCounts& uses);

  /// Returns the operand for `value`, which must be a constant, an Undef or already selected.
  OperandRange getRange(Value value) {
    if (!ranges_[value]) ranges_[value] = makeLeafRange(value);
    return ranges_[value];
  }
  OperandRange getOperandRange(Value value, unsigned index) { return getRange(ir.getOperand(value, index)); }
  /// Makes `range` the operand for all later uses of `value`. Its definition must dominate them.
  void setRange(Value value, OperandRange range) { ranges_[value] = range; }
  /// Attributes the instructions emitted from now on to `value`.
  void setOrigin(Value value) { origin_ = value; }

  Bank getValueBank(Value value) const;
  unsigned getValueDwordCount(Value value) const {
    return ir[value].type == ir::Type::Bool ? target.getLaneMaskDwordCount() : ir::getDwordCount(ir[value].type);
  }

  const ir::Function& ir;
  const ir::Builder& irBuilder;  // for its known-bits queries
  const UniformityInfo& uniformity;
  const UseCounts& useCounts;
  const Target& target;
  Function& mir;

 private:
  OperandRange makeLeafRange(Value value);

  IdVector<Value, OperandRange> ranges_;
};

}  // namespace riptide::gcn::isel
