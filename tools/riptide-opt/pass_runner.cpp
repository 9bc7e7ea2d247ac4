// Selects passes by name and stage, and checks that the text of a function is lossless.
#include "pass_runner.h"

#include <llvm/Support/raw_ostream.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include "driver/function_text.h"
#include "driver/pass_manager.h"

namespace riptide::opt {
namespace {

using namespace driver;

std::vector<const Pass*> getPipelinePasses(const Target& target, const object::Function& function) {
  const Pipeline& pipeline = getPipeline(target, function);
  std::vector<const Pass*> passes;
  for (const Pass& pass : llvm::concat<const Pass>(pipeline.importPasses, pipeline.ssaPasses,
                                                   pipeline.machinePasses, pipeline.emissionPasses))
    passes.push_back(&pass);
  return passes;
}

/// Returns the pass called `name` that accepts the function's stage. It may be one for functions that are only
/// inlined.
const Pass& findPass(const std::string& name, const FunctionContext& context) {
  llvm::SetVector<llvm::StringRef> inputStages;
  for (const bool isKernel : {true, false}) {
    for (const Pass* pass : getPipelinePasses(context.getTarget(), {.isKernel = isKernel, .omitted = !isKernel})) {
      if (pass->name != name) continue;
      if (pass->inputStage == context.stage) return *pass;
      inputStages.insert(getStageInfo(pass->inputStage).name);
    }
  }
  if (inputStages.empty())
    throw Error("the pass '" + name + "' does not apply to " + std::string(context.getTarget().processor->name));
  throw Error("the pass '" + name + "' requires stage " + llvm::join(inputStages, " or ") + ", but @" +
              context.getName() + " is at stage " + std::string(getStageInfo(context.stage).name));
}

std::string formatFunction(const FunctionContext& context) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  printFunction(context, stream);
  return text;
}

class PassRunner {
 public:
  PassRunner(const PassSelection& selection, FunctionContext& context) : selection_(selection), context_(context) {}

  void runPasses() {
    if (!selection_.stopAfter.empty()) runPipeline();
    for (const std::string& name : selection_.passes) runWithRetries(findPass(name, context_));
  }

 private:
  /// Runs the default pipeline from the first pass that accepts the function's stage.
  void runPipeline() {
    const bool isRetainable =
        isOneOf<Stage::Source, Stage::UnorderedSsa>(context_.stage) && !context_.getOutput().isEntryPoint();
    const std::vector<const Pass*> pipeline = getPipelinePasses(context_.getTarget(), {.isKernel = !isRetainable});
    const auto first = std::ranges::find(pipeline, context_.stage, &Pass::inputStage);
    auto last = std::ranges::find(first, pipeline.end(), selection_.stopAfter, &Pass::name);
    if (last == pipeline.end()) {
      // An R600 callee has a shorter pipeline, which must complete for its callers to inline it.
      if (selection_.stopAfter != kAllPasses && !(isRetainable && context_.getTarget().isVliw()))
        throw Error("the pipeline of @" + context_.getName() + " has no pass '" + selection_.stopAfter +
                    "' from stage " + std::string(getStageInfo(context_.stage).name) + " on");
      --last;
    }
    for (const Pass* pass : std::span(first, last + 1))
      if (context_.getOptions().optLevel >= pass->minOptLevel) runWithRetries(*pass);
  }

  /// Like the compiler, repeats the passes from instruction selection on if SGPR allocation asks for it.
  void runWithRetries(const Pass& pass) {
    if (pass.inputStage == Stage::PreIsel && pass.outputStage == Stage::Machine) {
      if (selection_.roundTrips) selectionInput_ = formatFunction(context_);
      repeatedPasses_ = {&pass};
    } else if (!repeatedPasses_.empty()) {
      repeatedPasses_.push_back(&pass);
    }
    if (runOnce(pass)) return;
    do rewindToSelection();
    while (!llvm::all_of(repeatedPasses_, [&](const Pass* repeated) { return runOnce(*repeated); }));
  }

  void rewindToSelection() {
    const unsigned spillVgprCount = context_.frame.reservedSpillVgprCount;
    if (repeatedPasses_.empty())
      throw Error("SGPR allocation needs more free VGPRs in @" + context_.getName() +
                  "; set reserved_spill_vgprs=" + std::to_string(spillVgprCount) + " before VGPR allocation");
    if (selection_.roundTrips) replaceFunction(selectionInput_, "the input of isel");
    context_.stage = Stage::PreIsel;
    context_.frame.reservedSpillVgprCount = spillVgprCount;
  }

  /// Returns false if the pass must be repeated.
  bool runOnce(const Pass& pass) {
    if (runPass(pass, context_) == PassResult::NeedsMoreSpillVgprs) return false;
    if (!selection_.roundTrips || context_.stage == Stage::Encoded) return true;
    const std::string description = "@" + context_.getName() + " after " + std::string(pass.name);
    const std::string expected = formatFunction(context_);
    replaceFunction(expected, description);
    if (const std::string actual = formatFunction(context_); actual != expected)
      throw InternalError("the text of " + description +
                          " changes when it is parsed and printed:" + describeDifference(expected, actual));
    return true;
  }

  /// Discards everything about the function but its debug locations, and parses `text`.
  void replaceFunction(const std::string& text, const std::string& description) {
    import::SourceMap sourceMap = std::move(context_.sourceMap);
    context_.beginFunction(context_.getModule(), context_.getIndex());
    context_.sourceMap = std::move(sourceMap);
    object::Function& output = context_.getOutput();
    output.stage = {};
    output.inputs = {};
    output.resources = {};
    parseFunction(text::Reader(text, description), context_);
  }

  const PassSelection& selection_;
  FunctionContext& context_;
  std::vector<const Pass*> repeatedPasses_;  // those that have run since instruction selection, inclusive
  std::string selectionInput_;               // a round trip of machine IR discards the SSA IR
};

}  // namespace

void runSelectedPasses(const PassSelection& selection, FunctionContext& context) {
  PassRunner(selection, context).runPasses();
}

std::string describeDifference(llvm::StringRef expected, llvm::StringRef actual) {
  const size_t offset = std::ranges::mismatch(expected, actual).in1 - expected.begin();
  const size_t lineStart = expected.take_front(offset).rfind('\n') + 1;
  return ("\n- " + expected.substr(lineStart).split('\n').first + "\n+ " +
          actual.substr(lineStart).split('\n').first)
      .str();
}

}  // namespace riptide::opt
