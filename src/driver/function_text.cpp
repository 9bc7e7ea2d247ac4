// Prints the `target` line and the header of a function, and selects the printer of its stage. The parsers are in
// function_parser.cpp, so that the compiler does not link them.
#include "driver/function_text.h"

#include "driver/function_syntax.h"
#include "gcn/text/text.h"
#include "ir/print.h"
#include "ir/syntax.h"
#include "r600/text/text.h"
#include "text/field_printer.h"

namespace riptide::driver {
namespace {

/// Returns the -mattr value that turns the default target of `module`'s processor into its actual target.
std::string formatAttributes(const object::Module& module) {
  const Target& target = module.target;
  const Target defaults = makeTarget(module.triple, target.processor->name, "");
  std::vector<std::string> attributes;
  const auto addAttribute = [&](std::string_view name, bool isEnabled) {
    attributes.push_back((isEnabled ? '+' : '-') + std::string(name));
  };
  if (target.waveSize != defaults.waveSize) addAttribute("wavefrontsize" + std::to_string(target.waveSize), true);
  if (target.xnack != defaults.xnack) addAttribute("xnack", mayBeEnabled(target.xnack));
  if (target.sramecc != defaults.sramecc) addAttribute("sramecc", mayBeEnabled(target.sramecc));
  for (unsigned index = 0; index < unsigned(Feature::Count); ++index) {
    const auto feature = Feature(index);
    if (target.hasFeature(feature) != defaults.hasFeature(feature) &&
        llvm::is_contained(getConfigurableFeatures(), getFeatureName(feature)))
      addAttribute(getFeatureName(feature), target.hasFeature(feature));
  }
  return llvm::join(attributes, ",");
}

unsigned getAssignedBankMask(Stage stage) {
  const unsigned vectorBanks = getKindBit(gcn::Bank::Vgpr) | getKindBit(gcn::Bank::Agpr);
  if (stage == Stage::Machine) return 0;
  return stage == Stage::Allocated ? vectorBanks | getKindBit(gcn::Bank::Sgpr) : vectorBanks;
}

/// Declares the symbols that inline assembly may refer to. The parser declares all others at their first use.
void printAssemblySymbols(const FunctionContext& context, const text::Writer& writer) {
  if (context.ssa.inlineAsms.empty() || getStageInfo(context.stage).representation == Representation::GcnCode)
    return;
  for (const auto [index, symbol] : llvm::enumerate(context.getModule().output.symbols)) {
    const std::string reference = symbol.name + '@';
    const auto hasReference = [&](const ir::InlineAsm& assembly) {
      return llvm::StringRef(assembly.text).contains(reference);
    };
    if (llvm::none_of(context.ssa.inlineAsms, hasReference)) continue;
    (writer << "  symbol ").printSymbol(index);
    writer << '\n';
  }
}

void printBody(const FunctionContext& context, const text::Writer& writer) {
  switch (getStageInfo(context.stage).representation) {
    case Representation::None: return;
    case Representation::Ssa:
      text::printDeclarationUnlessDefault(writer, "r600_frame", context.r600Frame);
      return ir::print(context.ssa, writer);
    case Representation::GcnMachineIr:
      return gcn::printMachineIr(context.machineIr, context.frame, getAssignedBankMask(context.stage), writer);
    case Representation::GcnCode: return gcn::printCode(context.code, context.machineIr, writer);
    case Representation::R600MachineIr:
      text::printDeclarationUnlessDefault(writer, "attributes", context.ssa.attributes);
      return r600::printMachineIr(context.r600MachineIr, writer);
  }
}

}  // namespace

void printTarget(const object::Module& module, llvm::raw_ostream& out) {
  const text::Writer writer{out, module.target};
  const TargetDescription target{module.triple, std::string(module.target.processor->name),
                                 formatAttributes(module)};
  text::FieldPrinter(writer << "target").print(target);
  out << '\n';
}

void printFunction(const FunctionContext& context, llvm::raw_ostream& out) {
  const ModuleContext& module = context.getModule();
  const auto getSymbolName = [&](uint32_t symbol) -> std::string_view {
    return symbol == ir::kIndirect ? std::string_view() : module.output.symbols[symbol].name;
  };
  const text::Writer writer{out, context.getTarget(), getSymbolName, r600::kOpcodeNames};
  if (context.stage == Stage::Encoded) {
    (writer << "; function ").printSymbol(context.getOutput().symbol);
    writer << " stage=encoded\n";
    for (llvm::StringRef line : llvm::split(llvm::StringRef(context.getOutput().code.assemblyText).rtrim(), '\n'))
      writer << "; " << line << '\n';
    return;
  }
  (writer << "function ").printSymbol(context.getOutput().symbol);
  writer << " stage=" << getStageInfo(context.stage).name
         << (module.isIpraCandidate[context.getIndex()] ? " ipra_candidate" : "") << " {\n";
  text::printDeclarationUnlessDefault(writer, "output", context.getOutput());
  printAssemblySymbols(context, writer);
  printBody(context, writer);
  writer << "}\n";
}

}  // namespace riptide::driver
