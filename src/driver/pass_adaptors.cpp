#include "driver/pass_adaptors.h"

#include "explain/function_report.h"
#include "gcn/isel/isel.h"
#include "gcn/post_ra/lower_to_code.h"
#include "gcn/post_ra/passes.h"
#include "gcn/regalloc/allocate_banks.h"
#include "gcn/schedule/schedule.h"
#include "gcn/source_map.h"
#include "gcn/verify/verify.h"
#include "ir/call_abi.h"
#include "lower/calling_convention/calling_convention.h"
#include "lower/passes.h"
#include "object/code_emitter.h"
#include "optimize/inliner.h"
#include "optimize/passes.h"
#include "r600/passes.h"

namespace riptide::driver {
namespace {

gcn::CallPreservedVgprs collectCallPreservedVgprs(const ir::Function& caller, const ModuleContext& module) {
  gcn::CallPreservedVgprs preserved;
  preserved.acrossAllCalls = gcn::RegisterSet::makeFull();
  for (const ir::CallSite& site : caller.calls) {
    if (!site.isCall) continue;
    const std::optional<gcn::RegisterSet> ipraVgprs = module.findPreservedVgprs(site.callee);
    if (ipraVgprs) preserved.byIpraCallee[site.callee] = *ipraVgprs;
    preserved.acrossAllCalls =
        preserved.acrossAllCalls & ipraVgprs.value_or(gcn::getCalleeSavedRegisters(gcn::Bank::Vgpr));
  }
  return preserved;
}

gcn::CallInfo summarizeCalls(const ir::Function& caller, const gcn::RegisterBudget& budget) {
  gcn::CallInfo calls{.externalCalleeUsage = {.sgprCount = uint16_t(budget.sgprCount),
                                              .vgprCount = uint16_t(budget.vgprCount),
                                              .agprCount = uint16_t(budget.agprCount),
                                              .usesVcc = true,
                                              .dynamicStack = true}};
  for (const ir::CallSite& site : caller.calls) {
    if (site.isCall) calls.callees.push_back(site.callee);
    if (site.tailKind == ir::TailKind::Required) calls.hasTailCallFallback = true;
  }
  return calls;
}

}  // namespace

void importFunction(FunctionContext& context) {
  const ModuleContext& module = context.getModule();
  context.sourceMap = module.importer->importFunction(context.getIndex(), *context.sourceBody, context.getBuilder(),
                                                      module.isInlined[context.getIndex()], module.options.explain);
  context.sourceBody.reset();
}

bool inlineCalls(FunctionContext& context) {
  const ModuleContext& module = context.getModule();
  const auto mapSourceId = [&](uint32_t callee, ir::SourceInstructionId calleeId, ir::SourceInstructionId callId) {
    return context.sourceMap.addInlinedInstruction(module.inlinableSourceMaps[callee], calleeId, callId);
  };
  return optimize::inlineCalls(context.getBuilder(), module.inlinableBodies, mapSourceId);
}

void retainForInlining(FunctionContext& context) {
  if (!context.ssa.attributes.mayBeInlined) return;
  ModuleContext& module = context.getModule();
  module.inlinableBodies[context.getIndex()] =
      optimize::makeInlinableBody(context.getBuilder(), module.inlinableBodies);
  module.inlinableSourceMaps[context.getIndex()].locations = context.sourceMap.locations;
}

void discardBody(FunctionContext& context) {
  if (context.getTarget().isVliw())
    r600::emitFunction({}, context.getModule().output, context.getOutput(), context.getOptions().outputKind);
}

void lowerCallingConvention(ir::Builder& builder, object::Function& output) {
  lower::lowerCallingConvention(builder);
  const ir::Function& function = builder.getFunction();
  const std::optional<ir::ShaderEntry>& shader = function.attributes.shader;
  if (!shader) return;
  output.shaderInputs = {.userSgprCount = uint8_t(abi::getShaderArgumentSgprStart(builder.getTarget())),
                         .pixelInputsEnabled = shader->pixelInputsEnabled,
                         .pixelInputsAllocated = shader->pixelInputsAllocated};
  if (!shader->isCompute || !builder.getTarget().hasFeature(Feature::ArchitectedSgprs)) return;
  for (unsigned axis = 0; axis < 3; ++axis)
    if (function.preloadedValues[unsigned(ir::getWorkgroupIdValue(axis))]) output.inputs.workgroupId[axis] = true;
}

void lowerAbstractOperations(FunctionContext& context) try {
  lower::lowerAbstractOperations(context.getBuilder());
} catch (const Unsupported& error) {
  const ir::SourceInstructionId sourceId = context.ssa.sourceMap.getSourceId(context.ssa.getValueCount());
  if (!context.sourceMap.hasSubprogram) throw;
  throw Unsupported(error.what() + context.getModule().importer->formatSourceLocation(
                                       context.getIndex(), context.sourceMap.getOwnInstructionId(sourceId)));
}

void promoteStackObjects(FunctionContext& context) {
  // An unused cast of an object's address would count as an escape.
  if (!context.ssa.frame.empty()) removeDeadCode(context);
  context.ssa.frameBytes = optimize::runSroa(context.getBuilder(), context.getCfgInfo());
}

void markDivergentValues(FunctionContext& context) { context.getUniformity(); }

bool lowerTailCalls(FunctionContext& context) {
  const ModuleContext& module = context.getModule();
  // The callee returns to this function's caller, so it must preserve what that caller expects.
  const auto canJumpTo = [&](uint32_t callee) {
    const std::optional<gcn::RegisterSet> ipraVgprs = module.findPreservedVgprs(callee);
    return module.isIpraCandidate[context.getIndex()] || !ipraVgprs ||
           (gcn::getCalleeSavedRegisters(gcn::Bank::Vgpr) - *ipraVgprs).empty();
  };
  return lower::lowerTailCalls(context.getBuilder(), context.getCfgInfo(), context.getUniformity(), canJumpTo);
}

void removeDeadCode(FunctionContext& context) { context.getUseCounts(); }

void selectGcnInstructions(FunctionContext& context) {
  const UniformityInfo& uniformity = context.getUniformity();
  const UseCounts& useCounts = context.getUseCounts();
  context.frame = {.budget = gcn::computeRegisterBudget(context.ssa.attributes, context.getTarget()),
                   .objectBytes = context.ssa.frameBytes,
                   .reservedSpillVgprCount = context.frame.reservedSpillVgprCount};
  gcn::Function& function = context.machineIr;
  gcn::selectInstructions(function, context.getBuilder(), context.getCfgInfo(), uniformity, useCounts);
  gcn::eliminateDeadCode(function);
  function.isIpraCandidate = context.getModule().isIpraCandidate[context.getIndex()];
  function.callPreservedVgprs = collectCallPreservedVgprs(context.ssa, context.getModule());
}

void scheduleForPressure(gcn::Function& function, const gcn::Frame& frame, gcn::Liveness& vgprLiveness) {
  gcn::reducePressure(function, vgprLiveness, gcn::getTargetPressure(frame));
}

void scheduleForLatency(gcn::Function& function, const Target& target, const gcn::Frame& frame,
                        gcn::Liveness& vgprLiveness) {
  const unsigned pressureLimit = gcn::computeLatencyRegisterBudget(function, target, frame, vgprLiveness);
  const unsigned pressure = gcn::hoistLoads(function, vgprLiveness, pressureLimit);
  gcn::sinkLoadUses(function, vgprLiveness,
                    std::min(pressureLimit, std::max(pressure, gcn::getTargetPressure(frame))));
  vgprLiveness.recomputeStaleBlocks();
}

void allocateVgprs(FunctionContext& context) {
  gcn::Function& function = context.machineIr;
  gcn::allocateVectorRegisters(function, context.getTarget(), context.frame, context.getVgprLiveness());
  if (context.getOptions().verify) {
    gcn::verifyAllocation(function, gcn::Bank::Agpr, context.getTarget());
    gcn::verifyAllocation(function, gcn::Bank::Vgpr, context.getTarget());
    context.logicalMachineIr = std::make_unique<gcn::Function>(function);
  }
  if (context.getOptions().explain) {
    context.vgprLiveRanges = {function, gcn::Bank::Vgpr};
    context.agprLiveRanges = {function, gcn::Bank::Agpr};
  }
}

PassResult allocateSgprs(FunctionContext& context) {
  gcn::Function& function = context.machineIr;
  object::KernelInputs inputs = context.getOutput().inputs;  // a failed attempt must not change them
  if (!gcn::allocateScalarRegisters(function, context.getTarget(), context.frame, inputs))
    return PassResult::NeedsMoreSpillVgprs;
  if (context.getOptions().verify) gcn::verifyAllocation(function, gcn::Bank::Sgpr, context.getTarget());
  context.getOutput().inputs = inputs;
  if (function.isIpraCandidate)
    context.getModule().preservedVgprs[context.getIndex()] =
        gcn::computePreservedVgprs(function, context.frame.writtenRegisters[unsigned(gcn::Bank::Vgpr)]);
  return PassResult::Changed;
}

void lowerToCode(FunctionContext& context) {
  gcn::lowerToCode(context.code, context.machineIr, context.frame, context.getModule().output,
                   context.getOutput().resources);
}

void resolveHazards(gcn::Code& code, const ir::Function& function, const Target& target) {
  const std::optional<ir::ShaderEntry>& shader = function.attributes.shader;
  const bool isCompute = function.attributes.isKernel || (shader && (shader->isCompute || shader->isChain));
  if (!isCompute) gcn::raiseGraphicsPriority(code, target);
  gcn::resolveHazards(code, target);
}

void addPreloadHeader(gcn::Code& code, const object::Function& output) {
  gcn::addKernargPreloadHeader(code.insts, output.inputs);
}

void encodeGcnFunction(FunctionContext& context) {
  ModuleContext& module = context.getModule();
  object::Function& output = context.getOutput();
  const gcn::Code& code = context.code;
  if (code.usesLongBranchSgpr)
    output.resources.sgprCount = std::max<uint16_t>(output.resources.sgprCount, code.longBranchSgpr.getIndex() + 2);
  object::emitMachineCode(module.output, output, code.insts, module.options.outputKind,
                          gcn::buildLineTable(code, context.machineIr, context.sourceMap.locations));
  module.calls[context.getIndex()] = summarizeCalls(context.ssa, context.frame.budget);
  if (!module.options.explain) return;
  output.reportJson = explain::serializeFunctionReport(
      {context.sourceMap, context.ssa, context.getCfgInfo(), context.getUniformity(), context.machineIr,
       context.frame, code, context.vgprLiveRanges, context.agprLiveRanges},
      module.output, output);
}

void legalizeR600Function(FunctionContext& context) {
  context.r600Frame = r600::legalizeFunction(context.getBuilder(), context.getUseCounts(), context.ssa.frameBytes);
  optimize::eliminateDeadCode(context.ssa);
}

void selectR600Instructions(FunctionContext& context) {
  context.r600MachineIr = r600::selectInstructions(context.ssa, context.getTarget(), context.getCfgInfo(),
                                                   context.getUseCounts(), context.r600Frame);
}

void encodeR600Function(FunctionContext& context) {
  r600::emitFunction(context.r600MachineIr, context.getModule().output, context.getOutput(),
                     context.getOptions().outputKind);
}

}  // namespace riptide::driver
