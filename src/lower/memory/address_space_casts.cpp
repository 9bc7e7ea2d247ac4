// Expands address-space casts. A flat address of LDS or scratch is the segment's offset, below its aperture base.
#include "lower/memory/expansions.h"

namespace riptide::lower {

using namespace ir;

Value expandAddressSpaceCast(Builder& builder, Value cast) {
  const Function& function = builder.getFunction();
  const auto [from, to] = AddressSpaceCast::fromImmediate(function[cast].imm);
  const Value address = function.getOperand(cast, 0);
  if (from == AddressSpace::Global32)
    return builder.createConcat(address, builder.getInt32(function.attributes.addressHighBits));
  if (to == AddressSpace::Global32) return builder.extractLow(address);
  if (!isSegment(from) && !isSegment(to)) return address;
  const Value isNull = builder.createICmp(kEq, address, getNullAddress(from));
  const Value converted =
      isSegment(from) ? builder.createConcat(address, function.getOperand(cast, 1)) : builder.extractLow(address);
  return builder.createSelect(isNull, builder.getConstantLike(converted, getNullAddress(to)), converted);
}

}  // namespace riptide::lower
