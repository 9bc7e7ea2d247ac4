// The ELF streamer. Collects section data and symbol locations in an `ObjectLayout`, then writes it as a
// relocatable or loadable object.
#include "object/object_layout.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

#include "object/line_tables.h"
#include "object/metadata.h"
#include "object/symbol_names.h"
#include "support/error.h"

namespace riptide::object {
namespace elf {
namespace {

// Size estimates for reserving buffers. Larger values use more memory and avoid more reallocations.
constexpr size_t kReservedPaddingBytes = 1280;
constexpr size_t kReservedAlignmentBytes = 256;
constexpr size_t kReservedBytesPerSymbol = 256;

/// Returns an ELF note record. Reuses the buffer of `contents`, which may be most of the file.
std::string makeNote(std::string_view owner, uint32_t type, std::string contents) {
  std::string header;
  appendRecord(header, Elf64_Nhdr{uint32_t(owner.size() + 1), uint32_t(contents.size()), type});
  (header += owner) += '\0';
  alignWithZeros(header, 4);
  alignWithZeros(contents.insert(0, header), 4);
  return contents;
}

uint64_t getSectionFlags(SectionKind kind) {
  switch (kind) {
    case SectionKind::Code: return SHF_ALLOC | SHF_EXECINSTR;
    case SectionKind::ReadOnly: return SHF_ALLOC;
    case SectionKind::Writable:
    case SectionKind::ZeroFill: return SHF_ALLOC | SHF_WRITE;
    case SectionKind::NonAlloc: break;
  }
  return 0;
}

class ElfStreamer final : public Streamer {
 public:
  ElfStreamer(const Module& module, bool isLoadable) : module_(module), isLoadable_(isLoadable), layout_{module} {
    layout_.sections.resize(module.sections.size());
    layout_.symbolLocations.resize(module.symbols.size());
    size_t codeBytes = kReservedPaddingBytes;
    for (const Function& function : module.functions)
      codeBytes += function.code.bytes.size() + kReservedAlignmentBytes;
    layout_.sections[kText].bytes.reserve(codeBytes);
    layout_.sections[kText].isUsed = true;
  }

  void switchSection(SectionId section, uint64_t alignment) override {
    currentSection_ = section;
    SectionData& data = layout_.sections[section];
    data.isUsed = true;
    data.alignment = std::max(data.alignment, alignment);
    const uint64_t paddingBytes = llvm::alignTo(data.size(), alignment) - data.size();
    const bool isCode = module_.sections[section].kind == SectionKind::Code && !module_.target.isVliw();
    emitZeros(isCode ? paddingBytes % 4 : paddingBytes);
    for (uint64_t i = 0; isCode && i < paddingBytes / 4; ++i) appendRecord(data.bytes, kNopWord);
  }

  void beginSymbol(SymbolId symbol, SymbolType type) override {
    layout_.symbolLocations[symbol] = {
        .section = currentSection_, .offset = getCurrentSection().size(), .type = type};
  }

  void endSymbol(SymbolId symbol) override {
    layout_.symbolLocations[symbol].size = getCurrentSection().size() - layout_.symbolLocations[symbol].offset;
  }

  void emitCode(const MachineCode& code) override { emitBytes(code.bytes, code.relocations); }

  void emitVariableData(const Variable& variable) override {
    emitBytes(variable.bytes, variable.relocations);
    emitZeros(variable.size - variable.bytes.size());
  }

  void emitDwords(std::span<const uint32_t> words) override {
    getCurrentSection().bytes.append(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  }

  void emitPadding(uint32_t word, uint64_t alignment, unsigned count) override {
    SectionData& data = getCurrentSection();
    data.alignment = std::max(data.alignment, alignment);
    const uint64_t end = llvm::alignTo(data.size(), alignment) + uint64_t{count} * sizeof word;
    while (data.size() < end) appendRecord(data.bytes, word);
  }

  void emitKernelHeader(const KernelHeader& header) override { emitDwords(header); }

  void emitKernelDescriptor(const Function& kernel, const ProgramInfo&,
                            const KernelDescriptor& descriptor) override {
    const uint64_t offset = getCurrentSection().size();
    layout_.descriptors.push_back(
        {kernel.symbol, {currentSection_, offset, sizeof descriptor, SymbolType::Object}});
    layout_.symbolLocations[kernel.symbol].hasDescriptor = true;
    // The field is relative to the start of the descriptor, so the addend compensates for the field's offset.
    getCurrentSection().relocations.push_back(
        {offset + kEntryOffsetInDescriptor, kernel.symbol, RelocationType::Rel64, kEntryOffsetInDescriptor});
    emitDwords(descriptor);
  }

  void emitCommonSymbol(const Variable& variable) override {
    layout_.symbolLocations[variable.symbol] = {variable.section, variable.alignment, variable.size,
                                                SymbolType::Object};
  }

  void emitAlias(const Alias& alias) override {
    checkInvariant(layout_.symbolLocations[alias.base].isDefined(),
                   "the base symbol of an alias is not defined in the object");
    layout_.symbolLocations[alias.symbol] = layout_.symbolLocations[alias.base];
    layout_.symbolLocations[alias.symbol].offset += alias.offset;
    layout_.symbolLocations[alias.symbol].hasDescriptor = false;
  }

  void emitLineTable() override {
    emitVariableData(
        encodeLineTable(module_, [&](SymbolId label) { return layout_.symbolLocations[label].offset; }));
  }

  std::string finishOutput() override {
    for (const SectionData& data : layout_.sections)
      for (const Relocation& relocation : data.relocations)
        layout_.symbolLocations[relocation.symbol].isReferenced = true;
    resolveDescriptorReferences();
    if (!module_.target.isVliw()) layout_.notes = makeNotes();
    return isLoadable_ ? writeLoadable(layout_) : writeRelocatable(layout_);
  }

 private:
  SectionData& getCurrentSection() { return layout_.sections[currentSection_]; }

  /// Binds each referenced declaration of `KERNEL.kd` to the descriptor of that kernel in this module.
  void resolveDescriptorReferences() {
    llvm::DenseMap<llvm::StringRef, SymbolId> declarations;  // keyed by kernel name
    for (SymbolId id = 0; id < layout_.symbolLocations.size(); ++id)
      if (llvm::StringRef name = module_.symbols[id].name; layout_.symbolLocations[id].isReferenced &&
                                                           !layout_.symbolLocations[id].isDefined() &&
                                                           name.consume_back(kDescriptorSuffix))
        declarations[name] = id;
    std::erase_if(layout_.descriptors, [&](const ObjectLayout::Descriptor& descriptor) {
      const Symbol& kernel = module_.symbols[descriptor.kernel];
      const auto declaration = declarations.find(kernel.name);
      if (declaration == declarations.end()) return false;
      const Symbol& symbol = module_.symbols[declaration->second];
      const auto isHidden = [](const Symbol& candidate) { return candidate.visibility == Visibility::Hidden; };
      if (symbol.binding != kernel.binding || isHidden(symbol) != isHidden(kernel))
        throw Error("the declaration of '" + symbol.name +
                    "' must have the linkage and visibility of the kernel @" + kernel.name +
                    ", whose descriptor it names");
      layout_.symbolLocations[declaration->second] = descriptor.location;
      layout_.symbolLocations[declaration->second].isReferenced = true;
      return true;
    });
  }

  void emitZeros(uint64_t count) {
    if (module_.sections[currentSection_].kind == SectionKind::ZeroFill)
      getCurrentSection().zeroFillBytes += count;
    else
      getCurrentSection().bytes.append(count, '\0');
  }

  void emitBytes(std::string_view bytes, std::span<const Relocation> relocations) {
    for (Relocation relocation : relocations) {
      relocation.offset += getCurrentSection().size();
      getCurrentSection().relocations.push_back(relocation);
    }
    getCurrentSection().bytes += bytes;
  }

  std::string makeNotes() const {
    const Os os = module_.target.os;
    if (os == Os::Hsa)
      return makeNote("AMDGPU", NT_AMDGPU_METADATA, emitHsaMetadata(module_, MetadataFormat::MessagePack));
    std::string notes = makeNote("AMD", NT_AMD_HSA_ISA_NAME, getIsaName(module_));
    if (os == Os::Pal)
      notes += makeNote("AMDGPU", NT_AMDGPU_METADATA, emitPalMetadata(module_, MetadataFormat::MessagePack));
    return notes;
  }

  const Module& module_;
  bool isLoadable_;
  ObjectLayout layout_;
  SectionId currentSection_ = kText;
};

}  // namespace

size_t ObjectLayout::estimateFileSize() const {
  size_t bytes =
      notes.size() + kReservedPaddingBytes * sections.size() + kReservedBytesPerSymbol * symbolLocations.size();
  for (const SectionData& data : sections)
    bytes += data.bytes.size() + data.relocations.size() * sizeof(Elf64_Rela);
  return bytes;
}

uint16_t ObjectLayout::addSection(FileBuilder& file, SectionId id) {
  const Section& section = module.sections[id];
  SectionData& data = sections[id];
  data.index = file.addSection(section.name,
                               {.sh_type = section.kind == SectionKind::ZeroFill ? SHT_NOBITS : SHT_PROGBITS,
                                .sh_flags = getSectionFlags(section.kind),
                                .sh_size = data.zeroFillBytes,
                                .sh_addralign = data.alignment},
                               data.bytes);
  return data.index;
}

uint16_t ObjectLayout::addNotes(FileBuilder& file) const {
  const uint64_t flags = module.target.os == Os::Hsa ? uint64_t{SHF_ALLOC} : 0;
  return file.addSection(".note", {.sh_type = SHT_NOTE, .sh_flags = flags, .sh_addralign = 4}, notes);
}

std::vector<SymbolEntry> ObjectLayout::collectSymbolEntries() {
  std::vector<SymbolEntry> entries;
  entries.reserve(symbolLocations.size() + descriptors.size());
  const auto addEntry = [&](const Symbol& symbol, std::string_view suffix, SymbolLocation& location) {
    if (!symbol.isTemporary() && (location.isDefined() || location.isReferenced))
      entries.push_back({&symbol, suffix, &location});
  };
  for (SymbolId id = 0; id < symbolLocations.size(); ++id) {
    const bool isUndefined = symbolLocations[id].isReferenced && !symbolLocations[id].isDefined();
    checkInvariant(!isUndefined || module.symbols[id].binding != Binding::Local,
                   "a local symbol is referenced but not defined");
    addEntry(module.symbols[id], "", symbolLocations[id]);
  }
  for (auto& [kernel, location] : descriptors) addEntry(module.symbols[kernel], kDescriptorSuffix, location);
  return entries;
}

Elf64_Sym ObjectLayout::makeElfSymbol(const Symbol& symbol, const SymbolLocation& location) const {
  constexpr uint8_t kBindings[] = {STB_LOCAL, STB_GLOBAL, STB_WEAK};
  constexpr uint8_t kVisibilities[] = {STV_DEFAULT, STV_HIDDEN, STV_PROTECTED};
  Elf64_Sym entry = {.st_value = location.offset, .st_size = location.size};
  entry.setBindingAndType(kBindings[unsigned(symbol.binding)], uint8_t(location.type));
  entry.st_other = kVisibilities[unsigned(symbol.visibility)];
  // The descriptor's relocation is resolved at link time, so the kernel symbol must not be preemptible.
  if (location.hasDescriptor && entry.st_other == STV_DEFAULT) entry.st_other = STV_PROTECTED;
  if (location.isDefined())
    entry.st_shndx = location.section == kCommon ? uint16_t{SHN_COMMON}
                     : location.section == kLds  ? uint16_t{SHN_AMDGPU_LDS}
                                                 : sections[location.section].index;
  return entry;
}

}  // namespace elf

std::unique_ptr<Streamer> createElfStreamer(const Module& module, bool isLoadable) {
  return std::make_unique<elf::ElfStreamer>(module, isLoadable);
}

}  // namespace riptide::object
