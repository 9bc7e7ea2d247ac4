// The function that a thread is compiling, in each of its representations, and its cached analyses.
//
// A thread has one context, and reuses it for every function of every module, so the instruction arenas are
// allocated once. An analysis is computed on first use, and stays valid until a pass that declares its invalidation
// changes the function.
#pragma once

#include <memory>
#include <optional>

#include "analysis/uniformity.h"
#include "analysis/use_counts.h"
#include "driver/module_context.h"
#include "driver/stage.h"
#include "explain/live_ranges.h"
#include "gcn/code.h"
#include "gcn/frame/frame.h"
#include "gcn/liveness/liveness.h"
#include "ir/builder.h"
#include "r600/function.h"

namespace riptide::driver {

/// A set of the bits in namespace `analysis`.
using AnalysisSet = uint8_t;

namespace analysis {
inline constexpr AnalysisSet kNone = 0;
inline constexpr AnalysisSet kCfgInfo = 1;
inline constexpr AnalysisSet kUniformity = 2;
inline constexpr AnalysisSet kUseCounts = 4;
inline constexpr AnalysisSet kVgprLiveness = 8;
/// The canonical block order. Its invalidation reorders the blocks at once, since every SSA pass requires it.
inline constexpr AnalysisSet kBlockOrder = 16;

/// For a pass that creates or replaces SSA values.
inline constexpr AnalysisSet kValues = kUniformity | kUseCounts;
/// For a pass that also changes the CFG, and leaves it in any order.
inline constexpr AnalysisSet kCfg = kValues | kCfgInfo | kBlockOrder;
}  // namespace analysis

class FunctionContext {
 public:
  FunctionContext() = default;
  FunctionContext(const FunctionContext&) = delete;  // the machine IR and the builder point into the context
  FunctionContext& operator=(const FunctionContext&) = delete;

  static FunctionContext& getForCurrentThread();
  /// Discards the current thread's function. Destroys its context too if the arenas have grown large, so that an
  /// idle thread holds little memory.
  static void releaseForCurrentThread();

  /// Discards the previous function, and starts function `index` of `module` at Stage::Source.
  void beginFunction(ModuleContext& module, uint32_t index);

  ModuleContext& getModule() const { return *module_; }
  const Options& getOptions() const { return module_->options; }
  const Target& getTarget() const { return module_->output.target; }
  uint32_t getIndex() const { return index_; }
  object::Function& getOutput() const { return module_->output.functions[index_]; }
  const std::string& getName() const { return module_->output.symbols[getOutput().symbol].name; }
  ir::Builder& getBuilder() { return *builder_; }

  const CfgInfo& getCfgInfo();
  /// Also updates flag::kDivergent on every value.
  const UniformityInfo& getUniformity();
  /// Eliminates dead code when it recounts, so that only the uses by live instructions count.
  UseCounts& getUseCounts();
  gcn::Liveness& getVgprLiveness();

  /// Returns whether every analysis in `analyses` is cached.
  bool isCached(AnalysisSet analyses) const { return (cachedAnalyses_ & analyses) == analyses; }
  void invalidateAnalyses(AnalysisSet analyses);

  Stage stage = Stage::Source;
  std::unique_ptr<import::LoadedBody> sourceBody;  // at Stage::Source only
  import::SourceMap sourceMap;
  ir::Function ssa;

  gcn::Function machineIr;
  gcn::Frame frame;
  gcn::Code code;
  explain::LiveRanges vgprLiveRanges;  // recorded for --explain, before linearisation discards the logical CFG
  explain::LiveRanges agprLiveRanges;

  r600::FrameLayout r600Frame;
  r600::Function r600MachineIr;

  /// Under --verify, copies of earlier stages that the later ones are compared with. Otherwise null.
  std::unique_ptr<const gcn::Function> logicalMachineIr;
  std::unique_ptr<const r600::Function> unscheduledR600MachineIr;

 private:
  void clearFunction();

  ModuleContext* module_ = nullptr;
  uint32_t index_ = 0;
  std::optional<ir::Builder> builder_;

  AnalysisSet cachedAnalyses_ = analysis::kNone;
  CfgInfo cfgInfo_;
  UniformityInfo uniformity_;
  UseCounts useCounts_;
  std::optional<gcn::Liveness> vgprLiveness_;
};

}  // namespace riptide::driver
