#include "frontend/llvm_module/decode_llvm_module.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include "frontend/llvm_module/convert_body.h"

namespace riptide::source {
namespace {

// Linkage and Visibility list their enumerators in LLVM's order.
static_assert(unsigned(Linkage::Common) == llvm::GlobalValue::CommonLinkage);
static_assert(unsigned(Visibility::Protected) == llvm::GlobalValue::ProtectedVisibility);

/// The typed accessors of a debug node assume that it is valid.
llvm::StringRef getStringOrEmpty(const llvm::Metadata* node) {
  const auto* string = llvm::dyn_cast_or_null<llvm::MDString>(node);
  return string != nullptr ? string->getString() : llvm::StringRef();
}

template <typename Range>
llvm::ArrayRef<MetadataRef> convertMetadataList(const Range& nodes, ValuePool& pool) {
  llvm::SmallVector<MetadataRef, 16> refs;
  for (const llvm::Metadata* node : nodes) refs.push_back(convertMetadata(node));
  return pool.copyArray<MetadataRef>(refs);
}

class LlvmModuleDecoder final : public Decoder {
 public:
  explicit LlvmModuleDecoder(SourceModule& module) : module_(module), tables_{{module.pool, nullptr}} {}

  void decodeModule(const llvm::Module& source);

  void decodeBody(const Function& function, BodyBuilder& builder) const override {
    convertBody(*functions_[function.bodyHandle], tables_, builder);
  }
  Metadata decodeMetadata(MetadataRef ref, const Body* body, ValuePool& pool) const override;
  size_t estimateInstCount(const Function& function) const override {
    return countInstructions(*functions_[function.bodyHandle]);
  }

 private:
  Global& declareGlobal(const llvm::GlobalValue& source);
  void defineGlobal(const llvm::GlobalValue& source, Global& global);

  SourceModule& module_;
  ModuleTables tables_;
  llvm::SmallVector<const llvm::Function*, 16> functions_;  // indexed by Function::bodyHandle
};

void LlvmModuleDecoder::decodeModule(const llvm::Module& source) {
  module_.triple = source.getTargetTriple().str();
  module_.inlineAssembly = source.getModuleInlineAsm();
  source.getContext().getMDKindNames(tables_.metadataKinds);
  source.getContext().getSyncScopeNames(tables_.syncScopes);

  llvm::SmallVector<std::pair<const llvm::GlobalValue*, Global*>, 32> globals;
  for (const llvm::GlobalValue& global : source.global_values())
    globals.emplace_back(&global, &declareGlobal(global));
  for (const auto& [llvmGlobal, global] : globals) defineGlobal(*llvmGlobal, *global);
  for (const llvm::NamedMDNode& node : source.named_metadata())
    module_.namedMetadata.push_back({node.getName(), convertMetadataList(node.operands(), module_.pool)});
}

Global& LlvmModuleDecoder::declareGlobal(const llvm::GlobalValue& source) {
  const Type* type = tables_.converter.convertType(source.getValueType());
  const Opcode opcode = llvm::isa<llvm::GlobalVariable>(source) ? Opcode::Variable
                        : llvm::isa<llvm::GlobalAlias>(source)  ? Opcode::Alias
                                                                : Opcode::IFunc;
  Global& global = llvm::isa<llvm::Function>(source) ? *module_.addFunction(type, source.getAddressSpace())
                                                     : *module_.addGlobal(opcode, type, source.getAddressSpace());
  tables_.converter.addGlobal(source, global);
  global.name = source.getName();
  global.linkage = Linkage(source.getLinkage());
  global.visibility = Visibility(source.getVisibility());
  global.isDefinition = !source.isDeclaration();
  global.isDsoLocal = source.isDSOLocal();
  global.isThreadLocal = source.isThreadLocal();
  return global;
}

/// Sets the fields that may refer to other globals, and those that depend on the kind of global.
void LlvmModuleDecoder::defineGlobal(const llvm::GlobalValue& source, Global& global) {
  Converter& converter = tables_.converter;
  if (const auto* object = llvm::dyn_cast<llvm::GlobalObject>(&source)) {
    global.section = object->getSection();
    if (!llvm::isa<Function>(global) || !global.isDefinition)
      global.attachments = module_.pool.copyArray<Attachment>(convertAttachments(*object, tables_));
  }
  if (const auto* llvmFunction = llvm::dyn_cast<llvm::Function>(&source)) {
    auto& function = llvm::cast<Function>(global);
    function.alignment = llvmFunction->getAlign();
    function.attributes = converter.convertAttributes(llvmFunction->getAttributes());
    function.callingConvention = CallingConvention(llvmFunction->getCallingConv());
    function.hasGarbageCollector = llvmFunction->hasGC();
    function.hasPrefixOrPrologue = llvmFunction->hasPrefixData() || llvmFunction->hasPrologueData();
    if (llvmFunction->hasPersonalityFn())
      function.personality = converter.convertConstant(llvmFunction->getPersonalityFn());
    function.bodyHandle = functions_.size();
    functions_.push_back(llvmFunction);
    return;
  }
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&source)) {
    global.alignment = variable->getAlign();
    global.isReadOnly = variable->isConstant();
    global.isExternallyInitialized = variable->isExternallyInitialized();
  }
  // The only operand is the initialiser, the aliasee or the resolver.
  if (global.isDefinition)
    global.initializer = converter.convertConstant(llvm::cast<llvm::Constant>(source.getOperand(0)));
}

Metadata LlvmModuleDecoder::decodeMetadata(MetadataRef ref, const Body*, ValuePool& pool) const {
  using enum MetadataKind;
  const auto* node = std::bit_cast<const llvm::Metadata*>(uintptr_t(ref.handle));
  if (llvm::isa<llvm::MDString>(node)) return {.kind = String, .string = getStringOrEmpty(node)};
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantAsMetadata>(node))
    return {.kind = Constant,
            .constant = Converter(pool, &tables_.converter).convertConstant(constant->getValue())};
  if (const auto* tuple = llvm::dyn_cast<llvm::MDTuple>(node))
    return {.kind = Tuple, .operands = convertMetadataList(tuple->operands(), pool)};
  if (const auto* location = llvm::dyn_cast<llvm::DILocation>(node))
    return {.kind = Location, .location = convertLocation(*location)};
  if (const auto* file = llvm::dyn_cast<llvm::DIFile>(node))
    return {.kind = File,
            .string = getStringOrEmpty(file->getRawFilename()),
            .directory = getStringOrEmpty(file->getRawDirectory())};
  if (const auto* unit = llvm::dyn_cast<llvm::DICompileUnit>(node))
    return {.kind = CompileUnit,
            .isNoDebug = unit->getEmissionKind() == llvm::DICompileUnit::NoDebug,
            .file = convertMetadata(unit->getRawFile())};
  if (const auto* subprogram = llvm::dyn_cast<llvm::DISubprogram>(node))
    return {.kind = Subprogram,
            .string = getStringOrEmpty(subprogram->getRawName()),
            .file = convertMetadata(subprogram->getRawFile()),
            .location = {.line = subprogram->getLine()}};
  if (const auto* block = llvm::dyn_cast<llvm::DILexicalBlockBase>(node))
    return {.kind = LexicalBlock,
            .file = convertMetadata(block->getRawFile()),
            .location = {.scope = convertMetadata(block->getRawScope())}};
  return {.kind = Other};
}

void materializeModule(llvm::Module& module) {
  if (module.isMaterialized()) return;
  // Module::materializeAll would also run the verifier, which aborts on invalid input.
  const auto checkError = [](llvm::Error error) {
    if (error) throwInvalidIr("unreadable bitcode: " + llvm::toString(std::move(error)));
  };
  checkError(module.materializeMetadata());
  for (llvm::Function& function : module) checkError(function.materialize());
}

}  // namespace

void decodeLlvmModule(llvm::Module& llvmModule, SourceModule& module) {
  materializeModule(llvmModule);
  auto decoder = std::make_unique<LlvmModuleDecoder>(module);
  decoder->decodeModule(llvmModule);
  module.decoder = std::move(decoder);
}

}  // namespace riptide::source
