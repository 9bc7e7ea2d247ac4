// Operation properties that depend on the target or come from separate tables.
#include "isa/op.h"
#include "isa/isa_names.h"

#include <algorithm>

namespace riptide::isa {
namespace {

using namespace isa_names;

/// Returns the width of a WMMA operand. The tables give gfx12 wave32 widths. On gfx11, each half-wave holds a full
/// copy of A and B, and each 16-bit accumulator element occupies a whole register.
unsigned getWmmaDwordCount(const OperandInfo& operand, bool isAccumulator, const Target& target) {
  const bool isGfx11 = target.generation == Generation::Gfx11;
  if (isGfx11 && !isAccumulator) return operand.dwordCount * 2U;
  const unsigned wave32DwordCount = isGfx11 ? 8 : operand.dwordCount;
  return std::max(1U, wave32DwordCount / target.getLaneMaskDwordCount());
}

unsigned getDefaultDwordCount(const OperandInfo& operand, const Target& target) {
  if (operand.type == OperandType::Mask) return target.getLaneMaskDwordCount();
  return operand.type == OperandType::B16 && target.hasFeature(Feature::UnpackedD16) ? operand.elementCount
                                                                                     : operand.dwordCount;
}

constexpr std::array<uint16_t, kIsaCount> resolvePassCounts(
    std::initializer_list<IsaOverride<uint16_t>> overrides) {
  std::array<uint16_t, kIsaCount> passCounts{};
  resolveOverrides(passCounts.data(), overrides);
  return passCounts;
}

}  // namespace

unsigned getDstDwordCount(Op op, unsigned index, const Target& target) {
  const OpInfo& opInfo = getOpInfo(op);
  if (opInfo.format == Format::Vopc && opInfo.hasTrait(trait::kWritesExec) && target.isAtLeast(Generation::Gfx10))
    return 0;
  if (index > 0) return getDefaultDwordCount(opInfo.dst[index], target);
  if (opInfo.hasTrait(trait::kWmma)) return getWmmaDwordCount(opInfo.dst[0], true, target);
  if (op == Op::global_load_tr_b64 || op == Op::global_load_tr_b128)
    return opInfo.dst[0].dwordCount / target.getLaneMaskDwordCount();
  return getDefaultDwordCount(opInfo.dst[0], target);
}

unsigned getSrcDwordCount(Op op, unsigned index, const Target& target) {
  const OpInfo& opInfo = getOpInfo(op);
  if (opInfo.hasTrait(trait::kWmma) && index < opInfo.srcCount)
    return getWmmaDwordCount(opInfo.src[index], index == 2, target);
  return getDefaultDwordCount(opInfo.src[index], target);
}

unsigned getMfmaPassCount(Op op, const Target& target) {
#define PASSES(name, ...)
#define PASSES_WITH_FEATURE(name, feature, passCount) \
  if (op == Op::name && target.hasFeature(Feature::feature)) return passCount;
#include "isa/tables/passes.def"
#undef PASSES
#undef PASSES_WITH_FEATURE
  switch (op) {
#define PASSES(name, ...)                                                 \
  case Op::name: {                                                        \
    static constexpr auto kPassCounts = resolvePassCounts({__VA_ARGS__}); \
    return kPassCounts[unsigned(target.isa)];                             \
  }
#define PASSES_WITH_FEATURE(name, feature, passCount)
#include "isa/tables/passes.def"
#undef PASSES
#undef PASSES_WITH_FEATURE
    default: return 0;
  }
}

}  // namespace riptide::isa
