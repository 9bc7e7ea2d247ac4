// Creates a symbol for every global first, so that initialisers and aliases can contain forward references.
#include "frontend/import/module_import.h"

#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/TargetParser/Triple.h>

#include "frontend/import/attributes.h"
#include "frontend/import/check_settings.h"
#include "frontend/import/constructors.h"
#include "frontend/import/incompatible_functions.h"
#include "frontend/import/initializer.h"
#include "frontend/import/lds_layout.h"
#include "frontend/import/linkage.h"
#include "frontend/import/printf.h"
#include "support/error.h"

namespace riptide::import {
namespace {

using object::SectionKind;
using source::Linkage;

/// Bounds the padding that one symbol can add to a section.
constexpr uint64_t kMaxAlignmentBytes = 1 << 24;
/// Bounds the time to resolve one alias.
constexpr unsigned kMaxAliasChainLength = 256;

bool isInLdsOrGds(const source::Global& value) {
  return value.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS ||
         value.getAddressSpace() == llvm::AMDGPUAS::REGION_ADDRESS;
}

/// Returns true if `variable` is a compiler directive, such as llvm.used, and must not be emitted.
bool isCompilerMetadata(const source::Global& variable) {
  return variable.linkage == Linkage::Appending || variable.section == "llvm.metadata";
}

object::Binding getBinding(const source::Global& value) {
  if (value.hasLocalLinkage()) return object::Binding::Local;
  using enum Linkage;
  return isOneOf<LinkOnceAny, LinkOnceOdr, WeakAny, WeakOdr, ExternalWeak>(value.linkage) ? object::Binding::Weak
                                                                                          : object::Binding::Global;
}

object::Visibility getVisibility(const source::Global& value) {
  if (value.visibility == source::Visibility::Hidden) return object::Visibility::Hidden;
  return value.visibility == source::Visibility::Protected ? object::Visibility::Protected
                                                           : object::Visibility::Default;
}

bool isUtf8(llvm::StringRef text) {
  const llvm::UTF8* begin = text.bytes_begin();
  return llvm::isLegalUTF8String(&begin, text.bytes_end());
}

void checkName(llvm::StringRef name) {
  if (name.find_first_of(llvm::StringRef("\0\n\r", 3)) != llvm::StringRef::npos || !isUtf8(name))
    throw Unsupported("a symbol or section name that contains a NUL, a line break or invalid UTF-8");
}

uint64_t getCheckedAlignment(llvm::Align alignment) {
  if (alignment.value() > kMaxAlignmentBytes) throw Unsupported("an alignment of more than 16 MiB");
  return alignment.value();
}

/// Returns the alignment that llc gives `variable`.
llvm::Align getPreferredAlignment(const source::Global& variable) {
  constexpr llvm::Align kLargeVariableAlign = llvm::Align::Constant<16>();
  const source::Type& type = *variable.valueType;
  if (variable.alignment)
    return variable.section.empty() ? std::max(*variable.alignment, type.abiAlign) : *variable.alignment;
  return type.getStoreSize() > kLargeVariableAlign.value() ? std::max(type.preferredAlign, kLargeVariableAlign)
                                                           : type.preferredAlign;
}

void rejectUnsupportedConstructs(const source::SourceModule& module) {
  if (!module.inlineAssembly.trim().empty()) throw Unsupported("module-level inline assembly is not supported");
  for (const source::Global* alias : module.aliases)
    if (alias->opcode == source::Opcode::IFunc) throw Unsupported("indirect functions (ifunc) are not supported");
}

/// Returns the leading string of each operand of the named metadata `name`.
std::vector<std::string> getMetadataStrings(const source::SourceModule& module, source::MetadataReader& metadata,
                                            llvm::StringRef name) {
  std::vector<std::string> strings;
  if (const source::NamedMetadata* nodes = module.findNamedMetadata(name)) {
    for (const source::MetadataRef node : nodes->operands) {
      const llvm::ArrayRef<source::MetadataRef> operands = metadata.getOperands(node);
      if (const auto text = operands.empty() ? std::nullopt : metadata.findString(operands[0]))
        strings.push_back(text->str());
    }
  }
  return strings;
}

void importRuntimeMetadata(const source::SourceModule& module, source::MetadataReader& metadata,
                           object::Module& output) {
  const llvm::Triple triple(module.triple);
  output.triple = (triple.getArchName() + "-" + triple.getVendorName() + "-" + triple.getOSName() + "-" +
                   triple.getEnvironmentName())
                      .str();
  output.printfFormats = getMetadataStrings(module, metadata, "llvm.printf.fmts");
  if (const source::NamedMetadata* versions = module.findNamedMetadata("opencl.ocl.version");
      versions && !versions->operands.empty()) {
    const auto version = getIntegerOperands(metadata, versions->operands[0]);
    if (version.size() >= 2) output.openClVersion = {version[0], version[1]};
  }
  if (output.target.os != Os::Pal) return;
  if (auto blobs = getMetadataStrings(module, metadata, "amdgpu.pal.metadata.msgpack"); !blobs.empty())
    output.palMetadata = std::move(blobs[0]);
  else if (module.findNamedMetadata("amdgpu.pal.metadata"))
    throw Unsupported("PAL metadata as register pairs is not supported; use amdgpu.pal.metadata.msgpack");
}

/// Returns true if the loader assigns all LDS addresses. Mesa's loader lays out the external LDS variables of the
/// shaders that it links, and then needs symbols for the internal ones too.
bool usesLdsRelocations(const source::SourceModule& module, const Target& target) {
  const auto isExternalLds = [](const source::Global& variable) {
    return variable.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS && variable.linkage == Linkage::External;
  };
  return (target.os == Os::None || target.os == Os::Mesa) && !target.isVliw() &&
         llvm::any_of(llvm::make_pointee_range(module.variables), isExternalLds) &&
         llvm::none_of(llvm::make_pointee_range(module.functions), isKernel);
}

/// On R600 only an entry point has code of its own.
void rejectAddressesOfInlinedFunctions(const source::Value& initializer) {
  GlobalCollector collector;
  collector.addValue(initializer);
  for (const source::Global* global : collector.takeGlobals()) {
    const auto* function = llvm::dyn_cast_or_null<source::Function>(findBaseObject(*global).first);
    if (function != nullptr && function->isDefinedForLinker() && !isEntryPoint(*function))
      throw Unsupported("the address of @" + function->name.str() + ", which is not an entry point");
  }
}

/// Runs `action`, and prefixes any Unsupported error with the name of `value`.
void runWithErrorContext(const source::Global& value, llvm::function_ref<void()> action) {
  try {
    action();
  } catch (const Unsupported& error) {
    throw Unsupported("in '" + value.name.str() + "': not supported: " + error.what());
  }
}

}  // namespace

ModuleImporter::ModuleImporter(frontend::ModuleReader& reader, const Target& target, const ScanOptions& options,
                               object::Module& output)
    : output_(output), reader_(reader), module_(reader.getModule()) {
  try {
    importModule(target, options);
  } catch (const source::InvalidIr& error) {
    reader.reportError(error, nullptr);
  }
}

void ModuleImporter::importModule(const Target& target, const ScanOptions& options) {
  rejectUnsupportedConstructs(module_);
  checkModuleSettings(module_);
  lowerConstructors(module_);
  removeIncompatibleFunctions(module_, target);
  if (!target.isVliw()) printfFunctions_ = declarePrintfFunctions(module_);
  const ModuleScan& scan = scan_.emplace(reader_, printfFunctions_, options);
  if (!target.isVliw()) {
    exportEnqueuedKernels(module_, scan);
    reserveHiddenInputsOfIndirectCallees(module_, scan);
  }
  relocatesLds_ = usesLdsRelocations(module_, target);
  output_.target = target;
  source::MetadataReader metadata(module_);
  importRuntimeMetadata(module_, metadata, output_);
  readAbsoluteRanges(metadata);

  symbols_.assign(module_.globals.size(), kNoSymbol);
  for (const source::Function* function : module_.functions)
    if (scan.isReachable(*function)) definitions_.push_back(function);
  numberFilesAndFormats();
  output_.functions.reserve(definitions_.size());
  for (const source::Function* function : definitions_)
    runWithErrorContext(*function, [&] { addFunction(*function); });
  for (const source::Function* function : module_.functions)
    if (!function->hasIntrinsicName() && !function->isDefinedForLinker())
      runWithErrorContext(*function, [&] { addSymbol(*function); });
  for (const source::Global* global : llvm::concat<source::Global* const>(module_.variables, module_.aliases))
    runWithErrorContext(*global, [&] { addSymbol(*global); });
  if (target.os != Os::Hsa && !target.isVliw()) {
    for (unsigned i = 0; i < 2; ++i) {
      output_.scratchDescriptorWords[i] = output_.symbols.size();
      output_.symbols.push_back({"SCRATCH_RSRC_DWORD" + std::to_string(i), object::Binding::Global});
    }
  }

  for (const source::Global& variable : llvm::make_pointee_range(module_.variables)) {
    if (variable.isDefinedForLinker() && !isInLdsOrGds(variable) && !isCompilerMetadata(variable))
      runWithErrorContext(variable, [&] { addVariable(variable); });
    if (isRelocatedLds(variable))
      output_.variables.push_back({.symbol = getSymbol(variable),
                                   .section = object::kLds,
                                   .alignment = getLdsAlignment(variable),
                                   .size = variable.valueType->allocSize});
  }
  for (const source::Global* alias : module_.aliases)
    if (!isInLdsOrGds(*alias)) runWithErrorContext(*alias, [&] { addAlias(*alias); });
}

void ModuleImporter::readAbsoluteRanges(source::MetadataReader& metadata) {
  for (const source::Global* variable : module_.variables) {
    const source::MetadataRef node = source::findAttachment(variable->attachments, "absolute_symbol");
    if (!node) continue;
    const auto bounds = getIntegerOperands(metadata, node);
    const bool isOneAddress = bounds.size() == 2 && uint64_t{bounds[0]} + 1 == bounds[1];
    absoluteRanges_[variable] = {isOneAddress ? std::optional(bounds[0]) : std::nullopt};
  }
}

/// Numbers them in the order of the definitions, so that the output does not depend on the order of compilation.
void ModuleImporter::numberFilesAndFormats() {
  const auto addFile = [&](const std::string& path) {
    if (fileNumbers_.try_emplace(path, output_.sourceFiles.size() + 1).second) output_.sourceFiles.push_back(path);
  };
  const std::optional<std::string> primaryFile =
      output_.target.isVliw() ? std::nullopt : findPrimarySourceFile(module_);
  if (primaryFile) addFile(*primaryFile);
  std::vector<std::string>& formats = output_.printfFormats;
  for (const source::Function* function : definitions_) {
    const FunctionSummary& summary = scan_->getSummary(*function);
    if (primaryFile) llvm::for_each(summary.sourceFiles, addFile);
    firstPrintfIds_.push_back(formats.size() + 1);
    for (const FunctionSummary::PrintfCall& call : summary.printfCalls)
      formats.push_back(std::to_string(formats.size() + 1) + ':' + call.description);
  }
}

uint32_t ModuleImporter::getPrintfId(const source::Function& caller, const source::Operation& call) const {
  const auto& calls = scan_->getSummary(caller).printfCalls;
  const auto found = std::ranges::lower_bound(calls, call.id, {}, &FunctionSummary::PrintfCall::instructionId);
  return firstPrintfIds_[symbols_[caller.id]] + uint32_t(found - calls.begin());
}

std::unique_ptr<LoadedBody> ModuleImporter::loadBody(uint32_t index) {
  std::unique_ptr<LoadedBody> loaded = scan_->takeBody(*definitions_[index]);
  reserveHiddenInputsAtCalls(*loaded->body, *scan_);
  return loaded;
}

const AbsoluteRange* ModuleImporter::findAbsoluteRange(const source::Global& global) const {
  const auto found = absoluteRanges_.find(&global);
  return found != absoluteRanges_.end() ? &found->second : nullptr;
}

std::optional<uint32_t> ModuleImporter::findDefinitionIndex(const source::Function& function) const {
  const object::SymbolId symbol = symbols_[function.id];
  return symbol < definitions_.size() ? std::optional(symbol) : std::nullopt;
}

bool ModuleImporter::isRelocatedLds(const source::Global& value) const {
  return relocatesLds_ && value.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS &&
         value.opcode == source::Opcode::Variable && findAbsoluteRange(value) == nullptr;
}

object::SymbolId ModuleImporter::getSymbol(const source::Global& value) const {
  // Compiler metadata is not emitted, and no other module can define a local symbol.
  const bool isNeverDefined = value.opcode == source::Opcode::Variable && value.hasLocalLinkage() &&
                              isCompilerMetadata(value) && !isInLdsOrGds(value);
  if (symbols_[value.id] == kNoSymbol || isNeverDefined)
    throw Unsupported("the address of '" + value.name.str() + "'");
  return symbols_[value.id];
}

void ModuleImporter::addSymbol(const source::Global& value) {
  if (value.isThreadLocal) throw Unsupported("a thread-local variable");
  llvm::StringRef sourceName = value.name;
  const bool isVerbatim = sourceName.consume_front("\1");
  checkName(sourceName);
  const bool isLoaderSymbol = isRelocatedLds(value);
  std::string name = value.linkage == Linkage::Private && !isVerbatim && !isLoaderSymbol ? ".L" : "";
  name += sourceName.empty() ? "__unnamed_" + std::to_string(++unnamedCount_) : sourceName.str();
  // The loaders of Mesa and PAL have no GOT.
  const bool hasGot = output_.target.os == Os::Hsa || output_.target.os == Os::None;
  symbols_[value.id] = output_.symbols.size();
  output_.symbols.push_back({std::move(name), isLoaderSymbol ? object::Binding::Global : getBinding(value),
                             getVisibility(value), hasGot && !value.isDsoLocal && !isInLdsOrGds(value)});
}

void ModuleImporter::addFunction(const source::Function& source) {
  if (source.hasPrefixOrPrologue) throw Unsupported("prefix or prologue data");
  addSymbol(source);
  object::Function& function = output_.functions.emplace_back();
  function.symbol = getSymbol(source);
  function.isKernel = isKernel(source);
  function.stage = getShaderStage(source);
  function.isShaderFunction = isShaderFunction(source);
  function.floatMode = getFloatMode(source);
  if (output_.target.isVliw()) {
    function.floatMode.denormals32 = 0;  // the hardware flushes f32 denormals
    function.omitted = !function.isEntryPoint() && source.isDiscardableIfUnused();
  }
  function.alignment = getCheckedAlignment(source.alignment.valueOrOne());
  if (!source.section.empty()) function.section = getOrCreateSection(source, SectionKind::Code);
  if (function.stage != object::Stage::None && output_.target.os == Os::Hsa)
    throw Unsupported(
        "a graphics or compute shader under HSA; use the triple amdgcn-mesa-mesa3d or amdgcn-amd-amdpal");
}

void ModuleImporter::addVariable(const source::Global& source) {
  object::Variable variable = {.symbol = getSymbol(source),
                               .alignment = getCheckedAlignment(getPreferredAlignment(source)),
                               .size = source.valueType->allocSize};
  if (output_.target.isVliw()) rejectAddressesOfInlinedFunctions(*source.initializer);
  importInitializer(source, *this, variable);
  const bool isReadOnly = source.isReadOnly && variable.relocations.empty();
  const bool isZero = variable.bytes.empty();
  if (output_.target.isVliw() && isConstantTable(source)) {
    if (!variable.relocations.empty()) throw Unsupported("an address in a constant table");
    variable.section = object::kText;
  } else if (!source.section.empty()) {
    const bool isBss = source.section == ".bss" || source.section.starts_with(".bss.");
    if (isBss && !isZero) throw Unsupported("a non-zero initialiser in .bss");
    variable.section = getOrCreateSection(source, isBss        ? SectionKind::ZeroFill
                                                  : isReadOnly ? SectionKind::ReadOnly
                                                               : SectionKind::Writable);
  } else if (source.linkage == Linkage::Common) {
    variable.section = object::kCommon;
  } else if (source.isReadOnly) {
    variable.section = isReadOnly ? object::kRodata : object::kRelocatedRodata;
  } else {
    variable.section = isZero ? object::kBss : object::kData;
  }
  const bool isStored =
      variable.section != object::kCommon && output_.sections[variable.section].kind != SectionKind::ZeroFill;
  if (isStored && variable.size > kMaxStoredBytes) throw Unsupported("more than 1 GiB of data outside .bss");
  output_.variables.push_back(std::move(variable));
}

void ModuleImporter::addAlias(const source::Global& alias) {
  const source::Global* base = &alias;
  uint64_t offset = 0;
  for (unsigned chainLength = 0; base->opcode == source::Opcode::Alias; ++chainLength) {
    if (chainLength == kMaxAliasChainLength)
      throw Unsupported("a chain of more than " + std::to_string(kMaxAliasChainLength) + " aliases");
    const SymbolicValue value = evaluateConstant(*base->initializer);
    if (!value.base || !value.base->isDefinedForLinker())
      throw Unsupported("an alias whose aliasee is not defined in the module");
    base = value.base;
    offset += value.offset.sextOrTrunc(64).getSExtValue();
  }
  if (isInLdsOrGds(*base) || (base->opcode == source::Opcode::Variable && isCompilerMetadata(*base)))
    throw Unsupported("an alias of '" + base->name.str() + "', which is in LDS, in GDS or compiler metadata");
  if (getSymbol(*base) < definitions_.size()) {
    object::Function& function = output_.functions[getSymbol(*base)];
    // On R600 every call is inlined, so only an entry point needs its alias.
    if (output_.target.isVliw() && !function.isEntryPoint()) return;
    function.omitted = false;
  }
  output_.aliases.push_back({getSymbol(alias), getSymbol(*base), int64_t(offset)});
}

object::SectionId ModuleImporter::getOrCreateSection(const source::Global& global, SectionKind kind) {
  std::vector<object::Section>& sections = output_.sections;
  if (sections_.empty())
    for (object::SectionId id = 0; id < sections.size(); ++id) sections_[sections[id].name] = id;
  checkName(global.section);
  const auto [entry, isNew] = sections_.try_emplace(global.section, sections.size());
  if (isNew) sections.push_back({global.section.str(), kind});
  object::Section& section = sections[entry->second];
  // Read-only data is allowed in any section, and a user-defined read-only section can be promoted to writable.
  const bool isUserSection = entry->second > object::kConfig;
  if (isUserSection && section.kind == SectionKind::ReadOnly && kind == SectionKind::Writable) section.kind = kind;
  if (section.kind != kind && kind != SectionKind::ReadOnly)
    throw Unsupported("a section type conflict in '" + section.name + "'");
  return entry->second;
}

}  // namespace riptide::import
