// Selects loads through the scalar cache.
#pragma once

#include "gcn/isel/addressing.h"
#include "gcn/isel/context.h"
#include "gcn/isel/descriptor_cache.h"

namespace riptide::gcn::isel {

/// Selects a uniform load from a 64-bit address.
OperandRange selectScalarLoad(SelectionContext& ctx, DescriptorCache& descriptors, AddressSelector& addresses,
                              Value value);

/// Selects a uniform load through a buffer descriptor.
OperandRange selectScalarBufferLoad(SelectionContext& ctx, DescriptorCache& descriptors, AddressSelector& addresses,
                                    Value value);

}  // namespace riptide::gcn::isel
