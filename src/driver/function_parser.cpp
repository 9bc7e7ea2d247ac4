// Parses the `target` line and the header of a function, and selects the parser of its stage.
#include <llvm/ADT/StringExtras.h>

#include "analysis/ir_verifier.h"
#include "driver/function_syntax.h"
#include "driver/stage_verifier.h"
#include "gcn/text/text.h"
#include "ir/parse.h"
#include "ir/syntax.h"
#include "r600/text/text.h"
#include "text/field_parser.h"

namespace riptide::driver {
namespace {

using text::Position;

uint32_t internSymbol(object::Module& module, std::string_view name) {
  const auto found = std::ranges::find(module.symbols, name, &object::Symbol::name);
  if (found != module.symbols.end()) return uint32_t(found - module.symbols.begin());
  module.symbols.push_back({std::string(name)});
  return uint32_t(module.symbols.size() - 1);
}

void setTarget(object::Module& module, TargetDescription target, const TargetDescription& overrides) {
  if (!overrides.triple.empty()) target.triple = overrides.triple;
  if (!overrides.cpu.empty()) target.cpu = overrides.cpu;
  if (target.triple.empty()) target.triple = "amdgcn-amd-amdhsa";
  module.triple = target.triple;
  module.target = makeTarget(module.triple, target.cpu, target.attributes + ',' + overrides.attributes);
}

Stage parseStage(text::Reader& reader, const Target& target) {
  if (!reader.consumeWord("stage")) reader.throwExpected("'stage='");
  reader.expectToken("=");
  const Position position = reader.getPosition();
  std::string name(reader.parseWord("a stage"));
  while (reader.consumeToken("-")) (name += '-') += reader.parseWord("a stage");
  std::vector<std::string_view> names;
  for (auto stage = Stage::UnorderedSsa; stage != Stage::Encoded; stage = Stage(unsigned(stage) + 1)) {
    const bool isR600Stage = getStageInfo(stage).name.starts_with("r600");
    if (!isOneOf<Stage::UnorderedSsa, Stage::Ssa>(stage) && isR600Stage != target.isVliw()) continue;
    if (getStageInfo(stage).name == name) return stage;
    names.push_back(getStageInfo(stage).name);
  }
  reader.throwError(position, "'" + name + "' is not a stage of " + std::string(target.processor->name) +
                                  "; the stages are " + llvm::join(names, " "));
}

/// Computes uniformity, and keeps the values divergent that the text says are. From Stage::PreIsel on, passes
/// maintain the flag themselves, so it may be set on a value that a new analysis would find uniform.
void restoreUniformity(FunctionContext& context) {
  const auto parsedInsts = context.ssa.insts;
  verifyFunction(context.ssa, context.getCfgInfo());
  context.getUniformity();
  for (const auto [inst, parsed] : llvm::zip(context.ssa.insts, parsedInsts))
    inst.flags |= parsed.flags & ir::flag::kDivergent;
}

void parseBody(text::Reader& reader, FunctionContext& context) {
  switch (getStageInfo(context.stage).representation) {
    case Representation::None: return;
    case Representation::Ssa:
      text::parseDeclaration(reader, "r600_frame", context.r600Frame);
      return ir::parse(reader, context.ssa);
    case Representation::GcnMachineIr:
      gcn::parseMachineIr(reader, context.machineIr, context.frame, context.ssa);
      context.machineIr.isIpraCandidate = context.getModule().isIpraCandidate[context.getIndex()];
      return verifyBlockOrder(context.machineIr.cfg, context.machineIr.cfgInfo);
    case Representation::GcnCode:
      gcn::parseCode(reader, context.code, context.machineIr, context.ssa);
      context.frame.budget = gcn::computeRegisterBudget(context.ssa.attributes, context.getTarget());
      return;
    case Representation::R600MachineIr:
      text::parseDeclaration(reader, "attributes", context.ssa.attributes);
      return r600::parseMachineIr(reader, context.r600MachineIr);
  }
}

}  // namespace

bool isTextModule(std::string_view source) {
  text::Reader reader(source, "");
  if (!reader.consumeWord("target")) return reader.peekWord() == "function";
  return reader.peekWord() != "triple" && reader.peekWord() != "datalayout";
}

std::vector<text::Reader> parseModule(text::Reader reader, const TargetDescription& overrides,
                                      object::Module& module) {
  const Position start = reader.getPosition();
  std::optional<TargetDescription> moduleTarget;
  std::vector<text::Reader> functions;
  while (!reader.isAtEnd()) {
    const Position position = reader.getPosition();
    if (TargetDescription target; text::parseDeclaration(reader, "target", target)) {
      if (moduleTarget && target != *moduleTarget)
        reader.throwError(position, "the module has two different targets");
      moduleTarget = target;
      continue;
    }
    functions.push_back(reader);
    if (!reader.consumeWord("function")) reader.throwExpected("'function' or 'target'");
    // A definition's symbol index equals its function index. A dump may define a name once for each pass.
    module.functions.push_back({.symbol = uint32_t(module.symbols.size())});
    module.symbols.push_back({reader.parseSymbolName(), object::Binding::Global});
    do reader.skipLine();
    while (!reader.isAtBodyEnd());
    reader.expectToken("}");
    reader.expectLineEnd();
  }
  reader.reportErrorsAt(start, [&] { setTarget(module, moduleTarget.value_or(TargetDescription()), overrides); });
  for (unsigned word = 0; word < std::size(module.scratchDescriptorWords); ++word)
    module.scratchDescriptorWords[word] = internSymbol(module, "SCRATCH_RSRC_DWORD" + std::to_string(word));
  return functions;
}

void parseFunction(text::Reader reader, FunctionContext& context) {
  ModuleContext& module = context.getModule();
  const auto internModuleSymbol = [&](std::string_view name) { return internSymbol(module.output, name); };
  reader.target = &context.getTarget();
  reader.internSymbol = internModuleSymbol;
  reader.vliwOpcodeNames = r600::kOpcodeNames;

  const Position start = reader.getPosition();
  reader.expectToken("function");
  reader.parseSymbolName();
  context.stage = parseStage(reader, context.getTarget());
  module.isIpraCandidate[context.getIndex()] = reader.consumeWord("ipra_candidate");
  reader.expectToken("{");
  reader.expectLineEnd();
  object::Function& output = context.getOutput();
  text::parseDeclaration(reader, "output", output);
  for (; reader.consumeWord("symbol"); reader.expectLineEnd()) reader.parseSymbol();
  reader.reportErrorsAt(start, [&] {
    parseBody(reader, context);
    output.isKernel = context.ssa.attributes.isKernel;
    if (context.stage == Stage::PreIsel) restoreUniformity(context);
    verifyStage(context);
  });
}

}  // namespace riptide::driver
