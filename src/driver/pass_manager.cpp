#include "driver/pass_manager.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

#include "driver/function_text.h"
#include "driver/stage_verifier.h"
#include "support/error.h"
#include "support/escape.h"

namespace riptide::driver {
namespace {

std::string formatErrorPrefix(const FunctionContext& context) {
  return "in function @" + context.getName() + " for " + std::string(context.getTarget().processor->name) + ": ";
}

void printIfRequested(const Pass& pass, FunctionContext& context) {
  const Options& options = context.getOptions();
  const auto matchesPass = [&](const std::string& name) { return name == pass.name || name == "all"; };
  if (llvm::none_of(options.printAfter, matchesPass)) return;
  llvm::raw_ostream& out = options.dumps != nullptr ? *options.dumps : llvm::errs();
  out << "; @" << escapeText(context.getName(), TextKind::Name) << " after " << pass.name << '\n';
  printTarget(context.getModule().output, out);
  printFunction(context, out);
  options.recordTime("print");
}

}  // namespace

PassResult runPass(const Pass& pass, FunctionContext& context) try {
  const Options& options = context.getOptions();
  const PassResult result = pass.run(context);
  if (result != PassResult::Unchanged) context.invalidateAnalyses(pass.invalidatedAnalyses);
  context.ssa.inheritSourceId({});  // the next pass's values have no source instruction unless it sets one
  options.recordTime(pass.name);
  if (result == PassResult::NeedsMoreSpillVgprs) return result;

  context.stage = pass.outputStage;
  printIfRequested(pass, context);
  if (options.verify) {
    verifyStage(context);
    options.recordTime("verify");
  }
  return result;
} catch (const InternalError& error) {
  throw InternalError(formatErrorPrefix(context) + "internal error in " + std::string(pass.name) + ": " +
                      error.what());
} catch (const Unsupported& error) {
  throw Unsupported(formatErrorPrefix(context) + "not supported: " + error.what());
} catch (const Error& error) {
  throw Error(formatErrorPrefix(context) + error.what());
}

bool runPasses(std::span<const Pass> passes, FunctionContext& context) {
  for (const Pass& pass : passes) {
    if (context.getOptions().optLevel < pass.minOptLevel)
      printIfRequested(pass, context);
    else if (runPass(pass, context) == PassResult::NeedsMoreSpillVgprs)
      return false;
  }
  return true;
}

void runCodeGenPasses(const Pipeline& pipeline, FunctionContext& context) {
  runPasses(pipeline.ssaPasses, context);
  // This terminates: each attempt reserves more VGPRs, and at the limit the remaining SGPRs spill to memory.
  while (!runPasses(pipeline.machinePasses, context)) context.stage = pipeline.machinePasses.front().inputStage;
  runPasses(pipeline.emissionPasses, context);
}

}  // namespace riptide::driver
