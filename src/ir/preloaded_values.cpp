#include "ir/preloaded_values.h"

namespace riptide::ir {

Value resolvePreloadedValue(Builder& builder, PreloadedValue kind) {
  using enum PreloadedValue;
  const Attributes& attributes = builder.getFunction().attributes;
  const Target& target = builder.getTarget();
  if (attributes.mayBeInlined || isOneOf<IncomingArguments, OutgoingArguments>(kind))
    return builder.getPreloadedValue(kind);
  if (target.isVliw())
    return kind == ImplicitArgPtr ? builder.getInt64(attributes.implicitArgumentOffset)
                                  : builder.getPreloadedValue(kind);
  if (kind == DynamicLds)
    return attributes.isEntryPoint() ? builder.getInt32(attributes.ldsBytes) : builder.getPreloadedValue(kind);
  if (isWorkitemId(kind) && attributes.maxWorkitemId[getWorkitemIdAxis(kind)] == 0) return builder.getInt32(0);
  // Shaders and amdgpu_gfx functions have no hidden inputs.
  const bool isInTrapTemporary = isWorkgroupId(kind) && target.hasFeature(Feature::ArchitectedSgprs);
  if ((attributes.shader || attributes.isGfxFunction) && !isInTrapTemporary)
    return builder.getZero(is64BitValue(kind) ? Type::B64 : Type::B32);
  if (!attributes.isKernel) return kind == KernargPtr ? builder.getInt64(0) : builder.getPreloadedValue(kind);
  return kind == ImplicitArgPtr
             ? builder.createAdd(builder.getPreloadedValue(KernargPtr), attributes.implicitArgumentOffset)
             : builder.getPreloadedValue(kind);
}

}  // namespace riptide::ir
