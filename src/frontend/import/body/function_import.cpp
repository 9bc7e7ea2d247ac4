#include "frontend/import/body/function_import.h"

#include "frontend/import/attributes.h"
#include "frontend/import/body/body_importer.h"
#include "frontend/import/check_settings.h"
#include "frontend/import/kernel_arguments.h"
#include "target/budget.h"

namespace riptide::import {
namespace {

using object::Stage;

ir::Attributes makeFunctionAttributes(const source::Function& source, const object::Function& objectFunction,
                                      const Target& target) {
  const object::WorkgroupLimits& limits = objectFunction.limits;
  ir::Attributes attributes{
      .isKernel = objectFunction.isKernel,
      .clampsNanToZero = objectFunction.floatMode.dx10Clamp,
      .preservesDenormals32 = objectFunction.floatMode.denormals32 != 0,
      .preservesDenormals16And64 = objectFunction.floatMode.denormals16And64 != 0,
      .denormalMode = findDenormalMode(source),
      .mayChangeFloatMode = source.hasAttribute(AttributeKind::StrictFp),
      .maxWorkgroupSize = uint16_t(limits.maxSize),
      .minWaves = uint8_t(limits.minWavesPerSimd),
      .maxWaves = uint8_t(limits.maxWavesPerSimd),
      .maxSgprs = uint16_t(parseIntegerAttribute(source, "amdgpu-num-sgpr")),
      .maxVgprs = uint16_t(parseIntegerAttribute(source, "amdgpu-num-vgpr")),
  };
  for (unsigned axis = 0; axis < 3; ++axis)
    attributes.maxWorkitemId[axis] =
        uint16_t((limits.requiredSize ? (*limits.requiredSize)[axis] : limits.maxSize) - 1);
  attributes.gdsBytes = uint16_t(parseIntegerAttribute(source, "amdgpu-gds-size"));
  attributes.addressHighBits = uint32_t(parseIntegerAttribute(source, "amdgpu-32bit-address-high-bits"));
  attributes.palTableHigh = uint32_t(parseIntegerAttribute(source, "amdgpu-git-ptr-high", ~0U));
  attributes.isGfxFunction = source.callingConvention == source::CallingConvention::AmdgpuGfx;
  attributes.callsPreserveAgprs = target.hasFeature(Feature::UnifiedVgprs);
  // A caller in another module partitions a unified register file according to the callee's attributes.
  if (target.hasFeature(Feature::UnifiedVgprs) && !objectFunction.isEntryPoint() && !source.hasLocalLinkage())
    attributes.referencesAgprs = attributes.mayUseAgprs = mayNeedAgprs(source);
  return attributes;
}

std::optional<ir::ShaderEntry> makeShaderEntry(const source::Function& source, Stage stage, const Target& target) {
  constexpr uint8_t kFirstColor = 0, kDepth = 8, kNull = 9;
  const bool preservesVgprs = source.callingConvention == source::CallingConvention::AmdgpuCsChainPreserve;
  const bool isChain = preservesVgprs || source.callingConvention == source::CallingConvention::AmdgpuCsChain;
  if (isChain && target.isVliw()) throw Unsupported("the calling convention amdgpu_cs_chain");
  if (stage == Stage::None && !isChain) return std::nullopt;
  ir::ShaderEntry entry{
      .isPixel = stage == Stage::Pixel,
      .isCompute = stage == Stage::Compute,
      .isMerged = (stage == Stage::Hull || stage == Stage::Geometry) && target.isAtLeast(Generation::Gfx9),
      .isChain = isChain,
      .preservesVgprs = preservesVgprs,
      .returnsToEpilog = source.valueType->getReturnType()->allocSize != 0,
      .endsIfAllLanesKilled = stage != Stage::Geometry,  // a geometry shader must still send its final message
  };
  if (!entry.isPixel) return entry;
  entry.returnsHelperLanes = entry.returnsToEpilog && source.hasAttribute("amdgpu-ps-wqm-outputs");
  entry.pixelInputsAllocated = uint16_t(parseIntegerAttribute(source, "InitialPSInputAddr"));
  const bool exportsColor = parseIntegerAttribute(source, "amdgpu-color-export", 1) != 0;
  const bool exportsDepth = parseIntegerAttribute(source, "amdgpu-depth-export") != 0;
  const bool needsExport = exportsColor || exportsDepth || !target.isAtLeast(Generation::Gfx10);
  if (needsExport && (target.isVliw() || isa::isAvailable(isa::Op::exp, target)))
    entry.nullExport = !target.isAtLeast(Generation::Gfx11) ? kNull : exportsColor ? kFirstColor : kDepth;
  return entry;
}

bool mayCallVariadicFunction(const source::Body& body) {
  const References references = findReferences(body);
  return (references.hasIndirectCall || !references.directCalls.empty()) &&
         llvm::any_of(body.module.functions,
                      [](const source::Function* function) { return function->valueType->isVarArg; });
}

/// Enables the work-group ids that a compute shader's attributes do not exclude. From gfx12 they are in trap
/// temporaries, which the hardware initialises only on request.
void requestWorkgroupIds(const source::Function& source, object::KernelInputs& inputs) {
  for (unsigned axis = 0; axis < 3; ++axis)
    inputs.workgroupId[axis] = !source.hasAttribute(std::string("amdgpu-no-workgroup-id-") + "xyz"[axis]);
}

/// Selects the preloaded inputs of a kernel. Only the HSA runtime reads the enable bits. Other runtimes supply what
/// llc would request: every input that the attributes do not exclude. A kernel with preloaded arguments uses the
/// same set, which determines how many user SGPRs remain.
void chooseKernelInputs(const source::Body& body, object::Function& objectFunction, ir::Attributes& attributes,
                        const Target& target) {
  constexpr unsigned kMaxUserSgprCount = 16;
  const source::Function& source = body.function;
  const bool preloadsArguments = target.hasFeature(Feature::KernargPreload) && !body.arguments.empty() &&
                                 source.attributes->getParameter(0).contains(source::AttributeKind::InReg);
  if (target.os == Os::Hsa && !preloadsArguments) return;
  const auto mayUseInput = [&](const char* inputName) {
    return !source.hasAttribute(std::string("amdgpu-no-") + inputName);
  };
  const bool hasDescriptor =
      (target.os == Os::Hsa || target.os == Os::Mesa) && !target.hasFeature(Feature::FlatScratch);
  const ArgumentLayout layout = computeArgumentLayout(source, target);
  object::KernelInputs& inputs = objectFunction.inputs;
  inputs = {.privateSegmentBuffer = hasDescriptor,
            .dispatchPtr = mayUseInput("dispatch-ptr"),
            .queuePtr = mayUseInput("queue-ptr"),
            .kernargSegmentPtr = !body.arguments.empty() || layout.implicitBytes != 0,
            .dispatchId = mayUseInput("dispatch-id"),
            .flatScratchInit =
                target.hasFeature(Feature::FlatAddressSpace) &&
                !target.hasFeature(Feature::ArchitectedFlatScratch) &&
                (target.hasFeature(Feature::FlatScratch) || (hasDescriptor && mayUseInput("flat-scratch-init"))),
            .workgroupId = {true, mayUseInput("workgroup-id-y"), mayUseInput("workgroup-id-z")}};
  if (mayUseInput("workitem-id-y") && attributes.maxWorkitemId[1] != 0) inputs.workitemIdDimensions = 2;
  if (mayUseInput("workitem-id-z") && attributes.maxWorkitemId[2] != 0) inputs.workitemIdDimensions = 3;
  // With packed work-item ids, y and z share the VGPR of x.
  attributes.workitemIdCount = inputs.workitemIdDimensions;

  // "amdgpu-no-flat-scratch-init" was inferred before the expansion of variadic calls, which pass a flat pointer to
  // the stack.
  if (preloadsArguments && hasDescriptor && !mayUseInput("flat-scratch-init")) {
    inputs.flatScratchInit = mayCallVariadicFunction(body);
    attributes.omitsFlatScratchInit = !inputs.flatScratchInit;
  }

  const unsigned freeSgprCount = kMaxUserSgprCount - object::getUserSgprCount(target, inputs);
  for (auto [index, slot] : llvm::enumerate(layout.arguments)) {
    const source::AttributeSet& parameter = source.attributes->getParameter(index);
    const unsigned end = divideCeil(slot.offset + slot.size, 4);
    if (!preloadsArguments || !parameter.contains(source::AttributeKind::InReg) ||
        parameter.contains(source::AttributeKind::ByRef) || end > freeSgprCount)
      break;
    attributes.preloadedDwordCount = inputs.preloadedKernargDwordCount = uint8_t(end);
  }
}

}  // namespace

SourceMap FunctionImporter::importFunction(uint32_t index, LoadedBody& loaded, ir::Builder& builder,
                                           bool mayBeInlined, bool forReport) const try {
  const source::Body& body = *loaded.body;
  const source::Function& source = body.function;
  object::Function& objectFunction = output_.functions[index];
  checkFunctionSettings(source);
  objectFunction.limits = getWorkgroupLimits(body, loaded.metadata, output_.target);
  if (objectFunction.isKernel) objectFunction.kernel = makeKernelInfo(body, loaded.metadata, output_.target);
  ir::Attributes& attributes = builder.getFunction().attributes;
  attributes = makeFunctionAttributes(source, objectFunction, output_.target);
  attributes.mayBeInlined = mayBeInlined;
  attributes.shader = makeShaderEntry(source, objectFunction.stage, output_.target);
  attributes.changesExecMode = attributes.shader && attributes.shader->returnsHelperLanes;
  if (objectFunction.isKernel && !output_.target.isVliw())
    chooseKernelInputs(body, objectFunction, attributes, output_.target);

  const FunctionLds lds(ldsLayout_, index, body);
  if (lds.getStaticBytes() > getMaxLdsBytes(output_.target))
    throw Unsupported("a function that needs " + std::to_string(lds.getStaticBytes()) +
                      " bytes of LDS; the limit is " + std::to_string(getMaxLdsBytes(output_.target)));
  attributes.ldsBytes = objectFunction.resources.ldsBytes = uint32_t(lds.getStaticBytes());
  objectFunction.resources.dynamicLds = lds.hasDynamicLds();

  SourceMap sourceMap = readSourceMap(body, loaded.metadata, symbols_.getFileNumbers(), forReport);
  if (!sourceMap.empty()) builder.getFunction().sourceMap.enableTracking();
  BodyImporter(body, loaded.metadata, symbols_, output_, lds, builder).importBody();

  if (attributes.shader && attributes.shader->isCompute && output_.target.hasFeature(Feature::ArchitectedSgprs))
    requestWorkgroupIds(source, objectFunction.inputs);
  return sourceMap;
} catch (const source::InvalidIr& error) {
  symbols_.getReader().reportError(error, &loaded.body->function);
}

std::string FunctionImporter::formatSourceLocation(uint32_t index, ir::SourceInstructionId sourceId) const {
  LoadedBody loaded(symbols_.getReader().readBody(*symbols_.getDefinitions()[index]));
  if (sourceId == 0 || sourceId > loaded.body->instructions.size()) return "";
  return import::formatSourceLocation(*loaded.body, loaded.metadata, *loaded.body->instructions[sourceId - 1]);
}

}  // namespace riptide::import
