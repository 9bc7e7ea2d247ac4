#include "driver/function_context.h"

#include "gcn/regalloc/allocate_banks.h"
#include "optimize/passes.h"

namespace riptide::driver {
namespace {

/// The arenas take about 300 bytes per SSA value. A higher limit saves reallocations when large functions follow
/// each other, and makes each idle thread of the host program hold more memory.
constexpr size_t kMaxRetainedValueCount = 16'384;

thread_local std::unique_ptr<FunctionContext> threadContext;

}  // namespace

FunctionContext& FunctionContext::getForCurrentThread() {
  if (!threadContext) threadContext = std::make_unique<FunctionContext>();
  return *threadContext;
}

void FunctionContext::releaseForCurrentThread() {
  if (!threadContext) return;
  if (threadContext->ssa.insts.capacity() > kMaxRetainedValueCount)
    threadContext.reset();
  else
    threadContext->clearFunction();
}

void FunctionContext::clearFunction() {
  if (module_ == nullptr) return;
  module_ = nullptr;
  builder_.reset();
  stage = Stage::Source;
  sourceBody.reset();
  sourceMap = {};
  ssa.clear();
  machineIr.clear();
  frame = {};
  code.clear();
  vgprLiveRanges = {};
  agprLiveRanges = {};
  r600Frame = {};
  r600MachineIr = {};
  logicalMachineIr.reset();
  unscheduledR600MachineIr.reset();

  cachedAnalyses_ = analysis::kNone;
  cfgInfo_ = {};
  uniformity_ = {};
  useCounts_ = UseCounts();
  vgprLiveness_.reset();
}

void FunctionContext::beginFunction(ModuleContext& module, uint32_t index) {
  clearFunction();
  module_ = &module;
  index_ = index;
  builder_.emplace(ssa, getTarget());
}

const CfgInfo& FunctionContext::getCfgInfo() {
  if (!isCached(analysis::kCfgInfo)) cfgInfo_ = CfgInfo(ssa.cfg);
  cachedAnalyses_ |= analysis::kCfgInfo;
  return cfgInfo_;
}

const UniformityInfo& FunctionContext::getUniformity() {
  if (!isCached(analysis::kUniformity)) uniformity_ = UniformityInfo(ssa, getCfgInfo());
  cachedAnalyses_ |= analysis::kUniformity;
  return uniformity_;
}

UseCounts& FunctionContext::getUseCounts() {
  if (!isCached(analysis::kUseCounts)) useCounts_ = optimize::eliminateDeadCode(ssa);
  cachedAnalyses_ |= analysis::kUseCounts;
  return useCounts_;
}

gcn::Liveness& FunctionContext::getVgprLiveness() {
  if (!isCached(analysis::kVgprLiveness)) vgprLiveness_ = gcn::prepareVgprAllocation(machineIr, getTarget(), frame);
  cachedAnalyses_ |= analysis::kVgprLiveness;
  return *vgprLiveness_;
}

void FunctionContext::invalidateAnalyses(AnalysisSet analyses) {
  cachedAnalyses_ &= ~analyses;
  if (analyses & analysis::kVgprLiveness) vgprLiveness_.reset();
  if (analyses & analysis::kBlockOrder) optimize::orderBlocks(getBuilder());
}

}  // namespace riptide::driver
