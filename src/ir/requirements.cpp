#include "ir/requirements.h"

#include "target/budget.h"

namespace riptide::ir {
namespace {

bool hasImplicitDerivatives(isa::Op op) {
  const isa::OpInfo& info = isa::getOpInfo(op);
  const std::string_view name = isa::getOpName(op);
  const bool hasExplicitLod = name.find("_lz") != name.npos || name.ends_with("_l") || name.ends_with("_l_o");
  const bool hasSampler = info.format == isa::Format::Mimg && info.srcCount == 4;
  return op == isa::Op::image_get_lod ||
         (hasSampler && !info.hasTrait(isa::trait::kImageDerivatives) && !hasExplicitLod);
}

}  // namespace

void raiseVgprLimit(Builder& builder, unsigned vgprCount) {
  // The margin for spill code and copies. A larger one may lower the occupancy.
  constexpr unsigned kSpillAndCopyVgprCount = 8;
  Attributes& attributes = builder.getFunction().attributes;
  const Target& target = builder.getTarget();
  attributes.minVgprs = uint16_t(std::max<unsigned>(attributes.minVgprs, vgprCount));
  vgprCount += kSpillAndCopyVgprCount;
  if (attributes.maxVgprs != 0) attributes.maxVgprs = uint16_t(std::max<unsigned>(attributes.maxVgprs, vgprCount));
  const bool sharesWithAgprs = attributes.referencesAgprs && target.hasFeature(Feature::UnifiedVgprs);
  attributes.minWaves = uint8_t(std::min<unsigned>(
      attributes.minWaves, getOccupancyForVgprs(target, sharesWithAgprs ? 2 * vgprCount : vgprCount)));
}

void recordAgprReferences(Attributes& attributes, const InlineAsm& assembly) {
  const auto isAgpr = [](const InlineAsm::Operand& operand) { return operand.kind == InlineAsm::Kind::Agpr; };
  attributes.referencesAgprs |= llvm::any_of(assembly.outputs, isAgpr) || llvm::any_of(assembly.inputs, isAgpr) ||
                                llvm::any_of(assembly.clobbers, [](PhysicalRegister reg) { return reg.isAgpr(); });
}

void requestWqmForDerivatives(Attributes& attributes, FormattedAccess& access) {
  access.needsWqm = attributes.shader && attributes.shader->isPixel && hasImplicitDerivatives(access.op);
  attributes.changesExecMode |= access.needsWqm;
}

}  // namespace riptide::ir
