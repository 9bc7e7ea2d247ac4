#include "frontend/bitcode/module_decoder.h"

#include "frontend/bitcode/constants.h"
#include "frontend/bitcode/encodings.h"
#include "llvm/ADT/StringExtras.h"

namespace riptide::source::bitcode {
namespace {

constexpr uint64_t kRelativeIdsVersion = 1, kStringTableVersion = 2, kLastVersion = 2;

Linkage decodeLinkage(uint64_t code) {
  using enum Linkage;
  // Indexed by code. Obsolete linkages map to their replacements.
  static constexpr Linkage kLinkages[] = {
      External, WeakAny, Appending,   Internal,    LinkOnceAny,         External, External, ExternalWeak,
      Common,   Private, WeakOdr,     LinkOnceOdr, AvailableExternally, Private,  Private,  External,
      WeakAny,  WeakOdr, LinkOnceAny, LinkOnceOdr};
  if (code >= std::size(kLinkages)) throwUnknownCode("linkage", code);
  return kLinkages[code];
}

/// The linkage of `global` must be set, because old producers write a visibility for local symbols too.
void decodeVisibility(uint64_t code, Global& global) {
  if (code > uint64_t(Visibility::Protected)) throwUnknownCode("visibility", code);
  if (!global.hasLocalLinkage()) global.visibility = Visibility(code);
}

class ModuleDecoder {
 public:
  ModuleDecoder(llvm::StringRef stringTable, ModuleTables& tables, SourceModule& module)
      : stringTable_(stringTable), tables_(tables), module_(module), pool_(module.pool) {}

  void decodeBlock(const BlockExtent& extent);

 private:
  /// A use of a constant that the module defines after the global.
  struct ConstantUse {
    const Value** operand = nullptr;
    uint64_t valueId = 0;
  };

  void decodeNestedBlock(const BlockExtent& extent);
  void decodeNameList(BlockCursor& cursor, llvm::SmallVectorImpl<llvm::StringRef>& names);
  void decodeSymbolTable(BlockCursor& cursor);
  void decodeMetadataRecord(Record& record);
  void decodeMetadataKind(Record& record);

  void decodeRecord();
  void decodeDataLayout(llvm::StringRef layout);
  void decodeVariable();
  void decodeFunction();
  void decodeAlias();
  llvm::StringRef readName();
  llvm::StringRef readSection();
  bool readOptionalConstant(const Value*& operand);
  void appendGlobalValue(Global& global, llvm::StringRef name, const TypeEntry& valueType);
  Global& getGlobal(uint64_t valueId);
  void finishModule();

  llvm::StringRef stringTable_;
  ModuleTables& tables_;
  SourceModule& module_;
  ValuePool& pool_;
  Record record_;
  uint64_t version_ = 0;
  uint64_t nameByteCount_ = 0;
  uint64_t programAddressSpace_ = 0;
  std::string inlineAssembly_;
  llvm::StringRef metadataName_;  // of the next NamedList
  llvm::SmallVector<llvm::StringRef, 4> sections_{""};
  llvm::SmallVector<ConstantUse, 16> constantUses_;
};

void ModuleDecoder::decodeBlock(const BlockExtent& extent) {
  BlockCursor cursor(tables_.stream, extent, pool_.arena);
  for (;;) {
    switch (cursor.readEntry(record_)) {
      case BlockCursor::Entry::Record: decodeRecord(); break;
      case BlockCursor::Entry::Block: decodeNestedBlock(cursor.getNestedBlock()); break;
      case BlockCursor::Entry::End: return finishModule();
    }
  }
}

void ModuleDecoder::decodeNestedBlock(const BlockExtent& extent) {
  BlockCursor cursor(tables_.stream, extent, pool_.arena);
  switch (extent.id) {
    case BlockId::BlockInfo: return tables_.stream.decodeBlockInfo(extent, pool_.arena);
    case BlockId::Types: return tables_.types.decodeBlock(cursor, pool_);
    case BlockId::AttributeGroups: return tables_.attributes.decodeGroupBlock(cursor, tables_.types, pool_);
    case BlockId::AttributeLists: return tables_.attributes.decodeListBlock(cursor, pool_);
    case BlockId::Constants: return decodeConstantBlock(cursor, tables_.types, tables_.values, pool_);
    case BlockId::Function: return tables_.functionBlocks.push_back(extent);
    case BlockId::BundleTags: return decodeNameList(cursor, tables_.bundleTags);
    case BlockId::SyncScopes: return decodeNameList(cursor, tables_.syncScopes);
    case BlockId::Metadata:
      return tables_.metadata.indexBlock(cursor, pool_.arena,
                                         [&](Record& record) { decodeMetadataRecord(record); });
    case BlockId::MetadataKinds:
      while (cursor.readRecord(record_))
        if (record_.getCode<MetadataCode>() == MetadataCode::Kind) decodeMetadataKind(record_);
      return;
    case BlockId::SymbolTable:
      if (version_ < kStringTableVersion) decodeSymbolTable(cursor);
      return;
    default: return;  // use lists, summaries, and whatever else a reader may skip
  }
}

void ModuleDecoder::decodeNameList(BlockCursor& cursor, llvm::SmallVectorImpl<llvm::StringRef>& names) {
  names.clear();
  while (cursor.readRecord(record_)) {
    if (record_.getCode<NameListCode>() != NameListCode::Name) throwUnknownCode("name record code", record_.code);
    names.push_back(record_.readRemainingString(pool_.arena));
  }
}

void ModuleDecoder::decodeSymbolTable(BlockCursor& cursor) {
  while (cursor.readRecord(record_)) {
    const auto code = record_.getCode<SymbolCode>();
    if (code != SymbolCode::Value && code != SymbolCode::Function) continue;
    Global& global = getGlobal(record_.readOperand());
    if (code == SymbolCode::Function) record_.readOperand();  // the offset of the body
    global.name = record_.readRemainingString(pool_.arena);
  }
}

void ModuleDecoder::decodeMetadataRecord(Record& record) {
  switch (record.getCode<MetadataCode>()) {
    case MetadataCode::Name: metadataName_ = record.readRemainingString(pool_.arena); break;
    case MetadataCode::NamedList: {
      if (metadataName_.empty()) throwInvalidIr("a named metadata list has no name");
      llvm::SmallVector<MetadataRef, 16> operands;
      for (const uint64_t id : record.readRemainingOperands()) operands.push_back(tables_.metadata.getRef(id));
      module_.namedMetadata.push_back({metadataName_, pool_.copyArray<MetadataRef>(operands)});
      metadataName_ = {};
      break;
    }
    case MetadataCode::GlobalAttachment: {
      Global& global = getGlobal(record.readOperand());
      if (!global.attachments.empty()) throwInvalidIr("'" + global.name + "' has more than one attachment record");
      llvm::SmallVector<Attachment, 8> attachments;
      while (!record.isAtEnd()) attachments.push_back(tables_.readAttachment(record, tables_.metadata));
      global.attachments = pool_.copyArray<Attachment>(attachments);
      break;
    }
    default: decodeMetadataKind(record);
  }
}

void ModuleDecoder::decodeMetadataKind(Record& record) {
  // Ids are nearly dense, so the size of the input is a generous bound.
  const uint64_t id = checkIndex(record.readOperand(), tables_.stream.bytes.size(), "the metadata kind");
  if (id >= tables_.metadataKinds.size()) tables_.metadataKinds.resize(id + 1);
  if (!tables_.metadataKinds[id].empty()) throwInvalidIr("metadata kind " + llvm::Twine(id) + " has two names");
  tables_.metadataKinds[id] = record.readRemainingString(pool_.arena);
}

void ModuleDecoder::decodeRecord() {
  switch (record_.getCode<ModuleCode>()) {
    case ModuleCode::Version:
      version_ = record_.readOperand();
      if (version_ > kLastVersion) throwUnknownCode("bitcode module version", version_);
      tables_.hasRelativeIds = version_ >= kRelativeIdsVersion;
      break;
    case ModuleCode::Triple: module_.triple = record_.readRemainingString(pool_.arena); break;
    case ModuleCode::DataLayout: decodeDataLayout(record_.readRemainingString(pool_.arena)); break;
    case ModuleCode::SectionName: sections_.push_back(record_.readRemainingString(pool_.arena)); break;
    case ModuleCode::InlineAsm:
      inlineAssembly_ += record_.readRemainingString(pool_.arena);
      if (!inlineAssembly_.empty() && inlineAssembly_.back() != '\n') inlineAssembly_ += '\n';
      break;
    case ModuleCode::Variable: decodeVariable(); break;
    case ModuleCode::Function: decodeFunction(); break;
    case ModuleCode::AliasOld:
    case ModuleCode::Alias:
    case ModuleCode::IFunc: decodeAlias(); break;
    case ModuleCode::LibraryOld:
    case ModuleCode::GarbageCollectorName:
    case ModuleCode::Comdat:
    case ModuleCode::SymbolTableOffset:
    case ModuleCode::MetadataCountOld:
    case ModuleCode::SourceFileName:
    case ModuleCode::Hash:
    case ModuleCode::AsmProperty:
    case ModuleCode::GuidList: break;
    default: throwUnknownCode("module record code", record_.code);
  }
}

/// The target's layout replaces the module's, but records omit the address spaces that the module's implies.
void ModuleDecoder::decodeDataLayout(llvm::StringRef layout) {
  for (const llvm::StringRef item : llvm::split(layout, '-')) {
    if (!item.starts_with("A") && !item.starts_with("P")) continue;
    if (item.drop_front().getAsInteger(10, item[0] == 'A' ? tables_.allocaAddressSpace : programAddressSpace_))
      throwInvalidIr("the data layout item '" + item + "' is not an address space");
  }
}

llvm::StringRef ModuleDecoder::readName() {
  if (version_ < kStringTableVersion) return {};
  const uint64_t offset = checkIndex(record_.readOperand(), stringTable_.size() + 1, "the string table offset");
  const uint64_t length = checkIndex(record_.readOperand(), stringTable_.size() - offset + 1, "the name length");
  // Overlapping names would let the total length be quadratic in the size of the input.
  nameByteCount_ += length;
  if (nameByteCount_ > tables_.stream.bytes.size()) throwInvalidIr("the names in the string table overlap");
  return stringTable_.substr(offset, length);
}

llvm::StringRef ModuleDecoder::readSection() {
  return sections_[checkIndex(record_.readOperand(), sections_.size(), "the section id")];
}

/// Reads a value id plus 1, or 0 for none, and returns whether finishModule will set `operand`.
bool ModuleDecoder::readOptionalConstant(const Value*& operand) {
  const uint64_t number = record_.readOptionalOperand();
  if (number != 0) constantUses_.push_back({&operand, number - 1});
  return number != 0;
}

void ModuleDecoder::appendGlobalValue(Global& global, llvm::StringRef name, const TypeEntry& valueType) {
  record_.checkFullyRead();
  global.name = name;
  tables_.values.appendEntry({&global, tables_.types.deriveEntry(global.type, &valueType, pool_)});
}

Global& ModuleDecoder::getGlobal(uint64_t valueId) {
  const Value& value = *tables_.values.getEntry(valueId).value;
  if (!isGlobal(value.opcode)) throwInvalidIr("value " + llvm::Twine(valueId) + " is not a global");
  return *module_.globals[value.id];
}

void ModuleDecoder::decodeVariable() {
  constexpr uint64_t kReadOnlyBit = 1, kExplicitTypeBit = 2, kAddressSpaceShift = 2;
  const llvm::StringRef name = readName();
  const TypeEntry& type = tables_.types.readEntry(record_);
  const uint64_t flags = record_.readOperand();
  const bool hasExplicitType = (flags & kExplicitTypeBit) != 0;
  const TypeEntry& valueType = hasExplicitType ? type : TypeEntry::getPointee(&type);
  Global& variable = *module_.addGlobal(Opcode::Variable, valueType.type,
                                        hasExplicitType ? flags >> kAddressSpaceShift : type.type->addressSpace);
  variable.isReadOnly = (flags & kReadOnlyBit) != 0;
  variable.isDefinition = readOptionalConstant(variable.initializer);
  variable.linkage = decodeLinkage(record_.readOperand());
  variable.alignment = decodeAlignment(record_.readOperand());
  variable.section = readSection();
  decodeVisibility(record_.readOptionalOperand(), variable);
  variable.isThreadLocal = record_.readOptionalOperand() != 0;
  record_.skipOptionalOperands(1);  // unnamed_addr
  variable.isExternallyInitialized = record_.readOptionalFlag();
  record_.skipOptionalOperands(3);  // the DLL storage class, the comdat and the attributes
  variable.isDsoLocal = record_.readOptionalFlag();
  record_.skipOptionalOperands(4);  // the partition's offset and length, the sanitizer flags and the code model
  appendGlobalValue(variable, name, valueType);
}

void ModuleDecoder::decodeFunction() {
  constexpr size_t kAddressSpaceIndex = 16;
  const llvm::StringRef name = readName();
  const uint64_t addressSpace = record_.peekOptionalOperand(kAddressSpaceIndex).value_or(programAddressSpace_);
  const TypeEntry* type = &tables_.types.readEntry(record_);
  if (type->type->isPointer()) type = &TypeEntry::getPointee(type);
  Function& function = *module_.addFunction(type->type, addressSpace);
  function.callingConvention =
      CallingConvention(checkIndex(record_.readOperand(), kMaxCallingConvention + 1, "the calling convention"));
  function.isDefinition = record_.readOperand() == 0;
  if (function.isDefinition) {
    function.bodyHandle = tables_.definitionTypes.size();
    tables_.definitionTypes.push_back(type);
  }
  function.linkage = decodeLinkage(record_.readOperand());

  const AttributeTable::List& list = tables_.attributes.getList(record_.readOperand());
  function.attributes = list.attributes;
  if (list.hasImplicitTypes) {
    tables_.attributes.accountParameters(list.attributes->parameters.size());
    function.attributes = addImplicitTypes(*list.attributes, type->subtypes.drop_front(), {}, pool_);
  }

  function.alignment = decodeAlignment(record_.readOperand());
  function.section = readSection();
  decodeVisibility(record_.readOperand(), function);
  function.hasGarbageCollector = record_.readOptionalOperand() != 0;
  record_.skipOptionalOperands(1);  // unnamed_addr
  const bool hasPrologue = record_.readOptionalOperand() != 0;
  record_.skipOptionalOperands(2);  // the DLL storage class and the comdat
  const bool hasPrefix = record_.readOptionalOperand() != 0;
  function.hasPrefixOrPrologue = hasPrefix || hasPrologue;
  readOptionalConstant(function.personality);
  function.isDsoLocal = record_.readOptionalFlag();
  record_.skipOptionalOperands(4);  // the address space, the partition's offset and length, and prefalign
  appendGlobalValue(function, name, *type);
}

void ModuleDecoder::decodeAlias() {
  const auto code = record_.getCode<ModuleCode>();
  const llvm::StringRef name = readName();
  const TypeEntry& type = tables_.types.readEntry(record_);
  const TypeEntry& valueType = code == ModuleCode::AliasOld ? TypeEntry::getPointee(&type) : type;
  Global& alias =
      *module_.addGlobal(code == ModuleCode::IFunc ? Opcode::IFunc : Opcode::Alias, valueType.type,
                         code == ModuleCode::AliasOld ? type.type->addressSpace : record_.readOperand());
  alias.isDefinition = true;
  constantUses_.push_back({&alias.initializer, record_.readOperand()});
  alias.linkage = decodeLinkage(record_.readOperand());
  decodeVisibility(record_.readOptionalOperand(), alias);
  if (code != ModuleCode::IFunc) {
    record_.skipOptionalOperands(1);  // the DLL storage class
    alias.isThreadLocal = record_.readOptionalOperand() != 0;
    record_.skipOptionalOperands(1);  // unnamed_addr
  }
  alias.isDsoLocal = record_.readOptionalFlag();
  record_.skipOptionalOperands(2);  // the partition's offset and length
  appendGlobalValue(alias, name, valueType);
}

void ModuleDecoder::finishModule() {
  if (tables_.functionBlocks.size() != tables_.definitionTypes.size())
    throwInvalidIr("the module has " + llvm::Twine(tables_.functionBlocks.size()) + " function blocks for " +
                   llvm::Twine(tables_.definitionTypes.size()) + " definitions");
  for (const auto& [operand, valueId] : constantUses_) {
    *operand = tables_.values.getEntry(valueId).value;
    if (!(*operand)->isConstant) throwInvalidIr("an operand of a global is not a constant");
  }
  module_.inlineAssembly = pool_.copyString(inlineAssembly_);
}

}  // namespace

void decodeModuleBlock(const BlockExtent& extent, llvm::StringRef stringTable, ModuleTables& tables,
                       SourceModule& module) {
  ModuleDecoder(stringTable, tables, module).decodeBlock(extent);
}

}  // namespace riptide::source::bitcode
