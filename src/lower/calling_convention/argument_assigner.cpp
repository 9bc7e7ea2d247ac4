#include "lower/calling_convention/argument_assigner.h"

#include "llvm/ADT/STLExtras.h"
#include "support/bits.h"
#include "support/error.h"

namespace riptide::lower {
namespace {

uint32_t getSgprMask(const abi::HiddenInput& hidden) {
  if (hidden.reg.isVgpr()) return 0;
  return (ir::is64BitValue(hidden.input) ? 3U : 1U) << hidden.reg.getIndex();
}

}  // namespace

ArgumentAssigner::ArgumentAssigner(const ir::Signature& signature, const Target& target)
    : isGfx_(signature.convention == ir::CallingConvention::Gfx) {
  if (isGfx_) {
    reservedSgprMask_ = makeLowMask(abi::kGfxArgumentSgprStart);
    return;
  }
  if (!target.hasFeature(Feature::FlatScratch)) reservedSgprMask_ = 0xfU << abi::kScratchDescriptor.getIndex();
  for (const auto [index, hidden] : llvm::enumerate(abi::kHiddenInputs))
    if ((signature.passedInputMask | signature.reservedInputMask) >> index & 1)
      reservedSgprMask_ |= getSgprMask(hidden);
}

ArgumentLocation ArgumentAssigner::assignNext(const ir::Parameter& parameter) {
  if (parameter.byValue) return allocateStack(parameter.byValue->byteCount, parameter.byValue->align);
  while (reservedSgprMask_ >> nextSgpr_ & 1) ++nextSgpr_;
  const bool hasFreeSgpr = nextSgpr_ < abi::kArgumentSgprEnd;
  // amdgpu_gfx passes every i1 on the stack, and also `inreg` arguments once the SGPRs are exhausted.
  if (isGfx_ && (parameter.isBool || (parameter.prefersSgprs && !hasFreeSgpr))) return allocateStack(4, 4);
  if (parameter.prefersSgprs && hasFreeSgpr) {
    assignedSgprMask_ |= 1U << nextSgpr_;
    return {PhysicalRegister::makeSgpr(nextSgpr_++)};
  }
  const unsigned vgprEnd = abi::kWorkitemIdsVgpr.getIndex() + (isGfx_ ? 1 : 0);
  if (nextVgpr_ < vgprEnd) return {PhysicalRegister::makeVgpr(nextVgpr_++)};
  return allocateStack(4, 4);
}

bool ArgumentAssigner::hasOverwritten(const abi::HiddenInput& hidden) const {
  return !isGfx_ && (getSgprMask(hidden) & assignedSgprMask_) != 0;
}

ArgumentLocation ArgumentAssigner::allocateStack(uint32_t byteCount, uint32_t align) {
  const uint32_t start = roundUp(stackBytes_, align);
  const uint64_t end = uint64_t{start} + roundUp(byteCount, 4);
  if (end > INT32_MAX) throw Unsupported("more than 2 GiB of stack arguments");
  stackBytes_ = uint32_t(end);
  return {std::nullopt, start};
}

}  // namespace riptide::lower
