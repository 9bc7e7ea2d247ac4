// The copy that a `byval` parameter makes, whether or not the call is inlined.
#pragma once

#include "ir/builder.h"
#include "ir/memory_legality.h"

namespace riptide::ir {

/// Copies `object` from `original` to the private address `copy`.
inline void copyByValueObject(Builder& builder, const ByValueObject& object, Value copy, Value original) {
  const auto align = uint8_t(std::min<uint32_t>(object.align, kMaxAlignBytes));
  builder.createMemoryCopy(Op::MemoryCopy, copy, {.align = 4, .space = AddressSpace::Private}, original,
                           {.align = align, .space = object.space}, builder.getInt64(object.byteCount));
}

}  // namespace riptide::ir
