// The pass tables. Timing, dumps, verification and riptide-opt all derive from them.
#include "driver/pipeline.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include "driver/pass_adaptors.h"
#include "gcn/exec_mask/exec_mask.h"
#include "gcn/post_ra/lower_to_code.h"
#include "gcn/post_ra/passes.h"
#include "gcn/pre_isel/passes.h"
#include "lower/calling_convention/dynamic_stack.h"
#include "lower/dynamic_indexing.h"
#include "lower/passes.h"
#include "optimize/passes.h"
#include "r600/passes.h"
#include "support/error.h"

namespace riptide::driver {
namespace {

using enum Stage;
using namespace analysis;

// clang-format off
//   name                     input           output          -O invalidates         function
constexpr Pass kImport =
    {"import",                Source,         UnorderedSsa,   0, kNone,              invoke<importFunction>};
constexpr Pass kInline =
    {"inline",                UnorderedSsa,   UnorderedSsa,   0, kValues | kCfgInfo, invoke<inlineCalls>};
constexpr Pass kRetainForInlining =
    {"retain-for-inlining",   UnorderedSsa,   UnorderedSsa,   0, kNone,              invoke<retainForInlining>};

constexpr Pass kInlinedOnlyPasses[] = {
    kInline,
    kRetainForInlining,
    {"discard-body",          UnorderedSsa,   Encoded,        0, kNone,              invoke<discardBody>},
};

constexpr Pass kGcnSsaPasses[] = {
    kInline,
    kRetainForInlining,
    {"calling-convention",    UnorderedSsa,   UnorderedSsa,   0, kValues,            invoke<lowerCallingConvention>},
    {"dynamic-stack",         UnorderedSsa,   UnorderedSsa,   0, kValues | kCfgInfo, invoke<lower::lowerDynamicStack>},
    {"infer-pointers",        UnorderedSsa,   UnorderedSsa,   0, kValues,            invoke<lower::inferPointers>},
    {"lower-operations",      UnorderedSsa,   UnorderedSsa,   0, kValues | kCfgInfo, invoke<lowerAbstractOperations>},
    {"order-blocks",          UnorderedSsa,   Ssa,            0, kValues | kCfgInfo, invoke<optimize::orderBlocks>},
    {"sroa",                  Ssa,            Ssa,            0, kValues,            invoke<promoteStackObjects>},
    {"uniformity",            Ssa,            Ssa,            0, kNone,              invoke<markDivergentValues>},
    {"tail-calls",            Ssa,            Ssa,            0, kCfg,               invoke<lowerTailCalls>},
    {"dynamic-indexing",      Ssa,            Ssa,            0, kValues,            invoke<lower::lowerDivergentIndexing>},
    {"if-conversion",         Ssa,            Ssa,            1, kCfg,               invoke<optimize::runIfConversion>},
    {"addressing-modes",      Ssa,            Ssa,            0, kValues,            invoke<lower::formAddressingModes>},
    {"gvn",                   Ssa,            Ssa,            1, kValues,            invoke<optimize::runGvn>},
    {"load-store-vectorizer", Ssa,            Ssa,            1, kValues,            invoke<optimize::vectorizeLoadsAndStores>},
    {"remove-freezes",        Ssa,            Ssa,            0, kValues,            invoke<lower::eliminateFreezes>},
    {"dce",                   Ssa,            Ssa,            0, kNone,              invoke<removeDeadCode>},
    {"sink",                  Ssa,            Ssa,            1, kUniformity,        invoke<optimize::sinkInstructions>},
    {"waterfalls",            Ssa,            Ssa,            0, kCfg,               invoke<gcn::addWaterfallLoops>},
    {"temporal-copies",       Ssa,            PreIsel,        0, kUseCounts,         invoke<gcn::insertTemporalCopies>},
    {"select-banks",          PreIsel,        PreIsel,        0, kNone,              invoke<gcn::selectRegisterBanks>},
    {"combine",               PreIsel,        PreIsel,        1, kNone,              invoke<gcn::combineInstructions>},
};
constexpr Pass kGcnMachinePasses[] = {
    {"isel",                  PreIsel,        Machine,        0, kVgprLiveness,      invoke<selectGcnInstructions>},
    {"preallocate-wwm",       Machine,        Machine,        0, kVgprLiveness,      invoke<gcn::preallocateWwmRegisters>},
    {"schedule-pressure",     Machine,        Machine,        0, kNone,              invoke<scheduleForPressure>},
    {"schedule-latency",      Machine,        Machine,        1, kNone,              invoke<scheduleForLatency>},
    {"allocate-vgprs",        Machine,        VgprsAllocated, 0, kVgprLiveness,      invoke<allocateVgprs>},
    {"whole-quad-mode",       VgprsAllocated, VgprsAllocated, 0, kNone,              invoke<gcn::insertExecModeSwitches>},
    {"remove-empty-blocks",   VgprsAllocated, VgprsAllocated, 0, kNone,              invoke<gcn::eliminateEmptyBlocks>},
    {"linearize-cfg",         VgprsAllocated, LinearCfg,      0, kNone,              invoke<gcn::linearizeCfg>},
    {"allocate-sgprs",        LinearCfg,      Allocated,      0, kNone,              invoke<allocateSgprs>},
};
constexpr Pass kGcnEmissionPasses[] = {
    {"optimize-exec-masks",   Allocated,      Allocated,      1, kNone,              invoke<gcn::optimizeExecMasking>},
    {"lower",                 Allocated,      Code,           0, kNone,              invoke<lowerToCode>},
    {"shrink",                Code,           LegalCode,      0, kNone,              invoke<gcn::shrinkInstructions>},
    {"dual-issue",            LegalCode,      LegalCode,      1, kNone,              invoke<gcn::formVopdPairs>},
    {"errata",                LegalCode,      LegalCode,      0, kNone,              invoke<gcn::applyErrataWorkarounds>},
    {"waitcnts",              LegalCode,      LegalCode,      0, kNone,              invoke<gcn::insertWaitcnts>},
    {"hazards",               LegalCode,      LegalCode,      0, kNone,              invoke<resolveHazards>},
    {"clauses",               LegalCode,      LegalCode,      1, kNone,              invoke<gcn::formClauses>},
    {"alu-delays",            LegalCode,      LegalCode,      1, kNone,              invoke<gcn::insertAluDelays>},
    {"relax-branches",        LegalCode,      LegalCode,      0, kNone,              invoke<gcn::relaxBranches>},
    {"preload-header",        LegalCode,      LegalCode,      0, kNone,              invoke<addPreloadHeader>},
    {"encode",                LegalCode,      Encoded,        0, kNone,              invoke<encodeGcnFunction>},
};

constexpr Pass kR600SsaPasses[] = {
    kInline,
    {"calling-convention",    UnorderedSsa,   UnorderedSsa,   0, kValues,            invoke<lowerCallingConvention>},
    {"dynamic-stack",         UnorderedSsa,   UnorderedSsa,   0, kValues | kCfgInfo, invoke<lower::lowerDynamicStack>},
    {"infer-pointers",        UnorderedSsa,   UnorderedSsa,   0, kValues,            invoke<lower::inferPointers>},
    {"lower-operations",      UnorderedSsa,   UnorderedSsa,   0, kValues | kCfgInfo, invoke<lowerAbstractOperations>},
    {"order-blocks",          UnorderedSsa,   Ssa,            0, kValues | kCfgInfo, invoke<optimize::orderBlocks>},
    {"sroa",                  Ssa,            Ssa,            0, kValues,            invoke<promoteStackObjects>},
    {"infer-buffers",         Ssa,            Ssa,            0, kValues,            invoke<r600::inferBuffers>},
    {"gvn",                   Ssa,            Ssa,            1, kValues,            invoke<optimize::runGvn>},
    {"load-store-vectorizer", Ssa,            Ssa,            1, kValues,            invoke<optimize::vectorizeLoadsAndStores>},
    {"remove-freezes",        Ssa,            Ssa,            0, kValues,            invoke<lower::eliminateFreezes>},
    {"dce",                   Ssa,            Ssa,            0, kNone,              invoke<removeDeadCode>},
    {"legalize",              Ssa,            R600Ssa,        0, kValues,            invoke<legalizeR600Function>},
    {"if-conversion",         R600Ssa,        R600Ssa,        1, kCfg,               invoke<optimize::runIfConversion>},
    {"gvn",                   R600Ssa,        R600Ssa,        1, kValues,            invoke<optimize::runGvn>},
    {"dce",                   R600Ssa,        R600Ssa,        0, kNone,              invoke<removeDeadCode>},
};
constexpr Pass kR600MachinePasses[] = {
    {"isel",                  R600Ssa,        R600Machine,    0, kNone,              invoke<selectR600Instructions>},
    {"coalesce-copies",       R600Machine,    R600Machine,    0, kNone,              invoke<r600::coalesceCopies>},
    {"schedule",              R600Machine,    R600Scheduled,  0, kNone,              invoke<r600::scheduleFunction>},
    {"allocate",              R600Scheduled,  R600Allocated,  0, kNone,              invoke<r600::allocateRegisters>},
};
constexpr Pass kR600EmissionPasses[] = {
    {"encode",                R600Allocated,  Encoded,        0, kNone,              invoke<encodeR600Function>},
};
// clang-format on

constexpr Pipeline kGcnPipeline{{&kImport, 1}, kGcnSsaPasses, kGcnMachinePasses, kGcnEmissionPasses};
constexpr Pipeline kR600Pipeline{{&kImport, 1}, kR600SsaPasses, kR600MachinePasses, kR600EmissionPasses};
constexpr Pipeline kInlinedOnlyPipeline{{&kImport, 1}, kInlinedOnlyPasses};

constexpr void forEachPass(const Pipeline& pipeline, auto visitPass) {
  for (std::span<const Pass> passes :
       {pipeline.importPasses, pipeline.ssaPasses, pipeline.machinePasses, pipeline.emissionPasses})
    for (const Pass& pass : passes) visitPass(pass);
}

/// Returns whether each pass starts at the stage where its predecessor ends, at every optimisation level.
constexpr bool hasConnectedStages(const Pipeline& pipeline) {
  Stage stage = Source;
  bool isConnected = true;
  forEachPass(pipeline, [&](const Pass& pass) {
    isConnected = isConnected && pass.inputStage == stage && (pass.minOptLevel == 0 || pass.outputStage == stage);
    stage = pass.outputStage;
  });
  return isConnected && stage == Encoded;
}
static_assert(hasConnectedStages(kGcnPipeline));
static_assert(hasConnectedStages(kR600Pipeline));
static_assert(hasConnectedStages(kInlinedOnlyPipeline));

}  // namespace

const Pipeline& getPipeline(const Target& target, const object::Function& function) {
  if (!target.isVliw()) return function.omitted ? kInlinedOnlyPipeline : kGcnPipeline;
  // R600 to Cayman cannot call a function.
  return function.isEntryPoint() ? kR600Pipeline : kInlinedOnlyPipeline;
}

std::vector<const Pass*> getAllPasses() {
  std::vector<const Pass*> passes;
  for (const Pipeline& pipeline : {kGcnPipeline, kInlinedOnlyPipeline, kR600Pipeline})
    forEachPass(pipeline, [&](const Pass& pass) { passes.push_back(&pass); });
  return passes;
}

void checkPassName(std::string_view name) {
  llvm::SetVector<llvm::StringRef> names;
  for (const Pass* pass : getAllPasses()) names.insert(pass->name);
  if (!names.contains(name))
    throw Error("there is no pass '" + std::string(name) + "'; the passes are " + llvm::join(names, " "));
}

}  // namespace riptide::driver
