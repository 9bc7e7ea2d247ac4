// Links one `ObjectLayout` into the shared object that ROCm loads. Sizes the dynamic tables, assigns section
// addresses in three segments (read-only data, code, writable data), then applies relocations and fills the tables.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cstring>

#include "object/object_layout.h"
#include "support/error.h"

namespace riptide::object::elf {
namespace {

constexpr uint64_t kPageBytes = 4096;
constexpr size_t kMaxSegmentCount = 6;  // PT_PHDR, three PT_LOAD, PT_DYNAMIC and PT_NOTE
constexpr uint32_t kNoSlot = ~0U;

class Linker {
 public:
  explicit Linker(ObjectLayout& layout)
      : layout_(layout),
        module_(layout.module),
        file_(layout.estimateFileSize(), kMaxSegmentCount),
        gotSlots_(layout_.symbolLocations.size(), kNoSlot) {}

  std::string linkSharedObject() {
    allocateCommonSymbols();
    orderSections();
    symbolEntries_ = layout_.collectSymbolEntries();
    collectDynamicSymbols();
    for (const SectionId id : sectionOrder_) scanRelocations(id);
    layOutSegments();
    for (const SectionId id : sectionOrder_) applyRelocations(id);
    fillDynamicTables();
    addSymbolTable();
    return file_.finishFile(module_.target, segments_);
  }

 private:
  /// A 64-bit address that the loader writes at load time.
  struct DynamicRelocation {
    std::optional<SectionId> section;  // nullopt for a GOT entry
    uint64_t offset;
    SymbolId symbol;
    int64_t addend;
  };

  void allocateCommonSymbols() {
    SectionData& bss = layout_.sections[kBss];
    for (SymbolLocation& location : layout_.symbolLocations) {
      if (location.section != kCommon) continue;
      bss.isUsed = true;
      bss.alignment = std::max(bss.alignment, location.offset);
      location.section = kBss;
      location.offset = llvm::alignTo(bss.zeroFillBytes, location.offset);
      bss.zeroFillBytes = location.offset + location.size;
    }
  }

  void orderSections() {
    for (SectionId id = 0; id < layout_.sections.size(); ++id)
      if (layout_.sections[id].isUsed) sectionOrder_.push_back(id);
    sortInitFiniSections("init_array");
    sortInitFiniSections("fini_array");
  }

  /// Makes the sections .NAME.PRIORITY and .NAME contiguous, in priority order, and defines __NAME_start and
  /// __NAME_end around them.
  void sortInitFiniSections(const std::string& name) {
    const auto getPriority = [&](SectionId id) -> std::optional<uint32_t> {
      llvm::StringRef rest = module_.sections[id].name;
      uint32_t priority = ~0U;
      if (!rest.consume_front(".") || !rest.consume_front(name)) return std::nullopt;
      if (!rest.empty() && (!rest.consume_front(".") || rest.getAsInteger(10, priority))) return std::nullopt;
      return priority;
    };
    if (llvm::none_of(sectionOrder_, getPriority)) return;
    std::ranges::sort(sectionOrder_, {}, [&](SectionId id) { return std::pair(getPriority(id), id); });
    const SectionId first = *llvm::find_if(sectionOrder_, getPriority), last = sectionOrder_.back();
    for (SymbolId id = 0; id < layout_.symbolLocations.size(); ++id) {
      const bool isStart = module_.symbols[id].name == "__" + name + "_start";
      if (layout_.symbolLocations[id].isDefined() || (!isStart && module_.symbols[id].name != "__" + name + "_end"))
        continue;
      layout_.symbolLocations[id] = {isStart ? first : last, isStart ? 0 : layout_.sections[last].size(), 0,
                                     SymbolType::Object};
      arrayBoundSymbols_.push_back(&module_.symbols[id]);
    }
  }

  bool isExported(const Symbol& symbol) const {
    return symbol.binding != Binding::Local && symbol.visibility != Visibility::Hidden &&
           !llvm::is_contained(arrayBoundSymbols_, &symbol);
  }

  /// Returns true if the loader resolves symbol `id` by name.
  bool isPreemptible(SymbolId id) const {
    const Symbol& symbol = module_.symbols[id];
    return isExported(symbol) && layout_.makeElfSymbol(symbol, layout_.symbolLocations[id]).st_other == STV_DEFAULT;
  }

  void collectDynamicSymbols() {
    for (const SymbolEntry& symbolEntry : symbolEntries_) {
      if (!isExported(*symbolEntry.symbol)) continue;
      exports_.push_back({symbolEntry, uint32_t(dynamicNames_.size())});
      symbolEntry.location->symbolIndex = exports_.size();
      ((dynamicNames_ += symbolEntry.symbol->name) += symbolEntry.suffix) += '\0';
    }
  }

  [[noreturn]] void throwLinkError(SymbolId id, const char* reason) const {
    throw Error("cannot make a loadable code object: '" + module_.symbols[id].name + "' " + reason);
  }

  void scanRelocations(SectionId id) {
    if (module_.sections[id].kind == SectionKind::NonAlloc) return;
    for (const auto& [offset, symbol, type, addend] : layout_.sections[id].relocations) {
      using enum RelocationType;
      if (type == Abs64) {
        addDynamicRelocation({id, offset, symbol, addend});
      } else if (type == GotRel32Lo || type == GotRel32Hi) {
        if (gotSlots_[symbol] != kNoSlot) continue;
        gotSlots_[symbol] = gotBytes_;
        addDynamicRelocation({std::nullopt, gotBytes_, symbol, 0});
        gotBytes_ += sizeof(uint64_t);
      } else if (type == Abs32 || type == Abs32Lo || type == Abs32Hi) {
        throwLinkError(symbol, "has its address stored in 32 bits");
      } else if (!layout_.symbolLocations[symbol].isDefined()) {
        throwLinkError(symbol, "is not defined in the module");
      }
    }
  }

  void addDynamicRelocation(const DynamicRelocation& relocation) {
    if (layout_.symbolLocations[relocation.symbol].isDefined() || isPreemptible(relocation.symbol)) {
      dynamicRelocations_.push_back(relocation);
      return;
    }
    // An undefined weak symbol resolves to null.
    if (module_.symbols[relocation.symbol].binding != Binding::Weak)
      throwLinkError(relocation.symbol, "is not defined in the module");
  }

  void layOutSegments() {
    for (const SectionId id : sectionOrder_) pageBytes_ = std::max(pageBytes_, layout_.sections[id].alignment);
    segments_.push_back({.p_type = PT_PHDR, .p_flags = PF_R, .p_offset = sizeof(Elf64_Ehdr), .p_align = 8});

    // The first loadable segment starts at offset 0, so it includes the ELF headers.
    segments_.push_back({.p_type = PT_LOAD, .p_flags = PF_R, .p_align = pageBytes_});
    const uint16_t notes = assignToSegment(layout_.addNotes(file_), PF_R);
    dynstr_ = assignToSegment(
        file_.addSection(".dynstr", {.sh_type = SHT_STRTAB, .sh_flags = SHF_ALLOC, .sh_addralign = 1},
                         dynamicNames_),
        PF_R);
    dynsym_ = addTable<Elf64_Sym>(".dynsym", SHT_DYNSYM, exports_.size() + 1, dynstr_);
    file_.getSectionHeader(dynsym_).sh_info = 1;
    hash_ = addTable<uint32_t>(".hash", SHT_HASH, 2 + 2 * (exports_.size() + 1), dynsym_);
    if (!dynamicRelocations_.empty())
      rela_ = addTable<Elf64_Rela>(".rela.dyn", SHT_RELA, dynamicRelocations_.size(), dynsym_);
    addSectionsOfKind(SectionKind::ReadOnly, PF_R);
    addSectionsOfKind(SectionKind::Code, PF_R | PF_X);
    dynamic_ = addTable<Elf64_Dyn>(".dynamic", SHT_DYNAMIC, makeDynamicEntries().size(), dynstr_, PF_R | PF_W);
    if (gotBytes_ != 0) got_ = addTable<uint64_t>(".got", SHT_PROGBITS, gotBytes_ / 8, 0, PF_R | PF_W);
    addSectionsOfKind(SectionKind::Writable, PF_R | PF_W);
    addSectionsOfKind(SectionKind::ZeroFill, PF_R | PF_W);
    for (const SectionId id : sectionOrder_)
      if (module_.sections[id].kind == SectionKind::NonAlloc) layout_.addSection(file_, id);

    std::erase_if(segments_,
                  [](const Elf64_Phdr& segment) { return segment.p_type == PT_LOAD && segment.p_memsz == 0; });
    addSegmentForSection(PT_DYNAMIC, PF_R | PF_W, dynamic_);
    addSegmentForSection(PT_NOTE, PF_R, notes);
    Elf64_Phdr& headers = segments_.front();
    headers.p_vaddr = headers.p_paddr = headers.p_offset;
    headers.p_filesz = headers.p_memsz = segments_.size() * sizeof(Elf64_Phdr);
  }

  template <typename Entry>
  uint16_t addTable(std::string_view name, uint32_t type, size_t count, uint16_t linkedSection,
                    uint32_t segmentFlags = PF_R) {
    const Elf64_Shdr header = {.sh_type = type,
                               .sh_flags = segmentFlags & PF_W ? SHF_ALLOC | SHF_WRITE : uint64_t{SHF_ALLOC},
                               .sh_link = linkedSection,
                               .sh_addralign = alignof(Entry),
                               .sh_entsize = sizeof(Entry)};
    return assignToSegment(file_.addSection(name, header, std::string(count * sizeof(Entry), '\0')), segmentFlags);
  }

  void addSectionsOfKind(SectionKind kind, uint32_t segmentFlags) {
    for (const SectionId id : sectionOrder_)
      if (module_.sections[id].kind == kind) assignToSegment(layout_.addSection(file_, id), segmentFlags);
  }

  /// Assigns an address to the most recently added section, and returns `index`. Each new segment is displaced by
  /// one more page in memory than in the file, so segments never share a page and the file needs no padding.
  uint16_t assignToSegment(uint16_t index, uint32_t segmentFlags) {
    Elf64_Shdr& section = file_.getSectionHeader(index);
    if (const Elf64_Phdr& last = segments_.back(); last.p_flags != segmentFlags) {
      const uint64_t address = section.sh_offset + (last.p_vaddr - last.p_offset) + pageBytes_;
      segments_.push_back({PT_LOAD, segmentFlags, section.sh_offset, address, address, 0, 0, pageBytes_});
    }
    Elf64_Phdr& segment = segments_.back();
    if (section.sh_type == SHT_NOBITS) {
      section.sh_addr = llvm::alignTo(segment.p_vaddr + segment.p_memsz, section.sh_addralign);
    } else {
      section.sh_addr = segment.p_vaddr + (section.sh_offset - segment.p_offset);
      segment.p_filesz = section.sh_offset + section.sh_size - segment.p_offset;
    }
    segment.p_memsz = section.sh_addr + section.sh_size - segment.p_vaddr;
    return index;
  }

  void addSegmentForSection(uint32_t type, uint32_t segmentFlags, uint16_t index) {
    const Elf64_Shdr& section = file_.getSectionHeader(index);
    segments_.push_back({type, segmentFlags, section.sh_offset, section.sh_addr, section.sh_addr, section.sh_size,
                         section.sh_size, section.sh_addralign});
  }

  uint64_t getAddress(uint16_t index) { return file_.getSectionHeader(index).sh_addr; }
  uint64_t getAddress(const SymbolLocation& location) {
    return location.isDefined() ? getAddress(layout_.sections[location.section].index) + location.offset : 0;
  }

  void applyRelocations(SectionId id) {
    const uint16_t index = layout_.sections[id].index;
    for (const auto& [offset, symbol, type, addend] : layout_.sections[id].relocations) {
      using enum RelocationType;
      const bool isInGot = type == GotRel32Lo || type == GotRel32Hi;
      uint64_t value =
          addend + (isInGot ? getAddress(got_) + gotSlots_[symbol] : getAddress(layout_.symbolLocations[symbol]));
      if (type != Abs64 && type != Abs32) value -= getAddress(index) + offset;
      if (type == Rel32Hi || type == GotRel32Hi) value >>= 32;
      std::memcpy(file_.getSectionContents(index) + offset, &value, getRelocationSize(type));
    }
  }

  Elf64_Sym makeLinkedSymbol(const SymbolEntry& symbolEntry, uint32_t name) {
    Elf64_Sym entry = layout_.makeElfSymbol(*symbolEntry.symbol, *symbolEntry.location);
    entry.st_name = name;
    entry.st_value = getAddress(*symbolEntry.location);
    if (!isExported(*symbolEntry.symbol)) entry.setBinding(STB_LOCAL);
    return entry;
  }

  std::vector<Elf64_Dyn> makeDynamicEntries() {
    std::vector<Elf64_Dyn> entries = {{DT_SYMTAB, {getAddress(dynsym_)}},
                                      {DT_SYMENT, {sizeof(Elf64_Sym)}},
                                      {DT_STRTAB, {getAddress(dynstr_)}},
                                      {DT_STRSZ, {dynamicNames_.size()}},
                                      {DT_HASH, {getAddress(hash_)}}};
    if (!dynamicRelocations_.empty())
      entries.insert(entries.end(), {{DT_RELA, {getAddress(rela_)}},
                                     {DT_RELASZ, {file_.getSectionHeader(rela_).sh_size}},
                                     {DT_RELAENT, {sizeof(Elf64_Rela)}}});
    entries.push_back({DT_NULL, {}});
    return entries;
  }

  void fillDynamicTables() {
    const uint32_t count = exports_.size() + 1;
    std::vector<Elf64_Sym> symbols(count);
    std::vector<uint32_t> hash(2 + 2 * count);  // nbucket, nchain, the buckets and the chains
    hash[0] = hash[1] = count;
    for (uint32_t index = 1; index < count; ++index) {
      const auto& [symbolEntry, name] = exports_[index - 1];
      symbols[index] = makeLinkedSymbol(symbolEntry, name);
      uint32_t& bucket = hash[2 + computeSysvHash(&dynamicNames_[name]) % count];
      hash[2 + count + index] = bucket;
      bucket = index;
    }
    std::vector<Elf64_Rela> relocations;
    for (const auto& [section, offset, symbol, addend] : dynamicRelocations_) {
      Elf64_Rela entry = {.r_offset = getAddress(section ? layout_.sections[*section].index : got_) + offset,
                          .r_addend = addend};
      if (isPreemptible(symbol)) {
        entry.setSymbolAndType(layout_.symbolLocations[symbol].symbolIndex, R_AMDGPU_ABS64);
      } else {
        entry.setSymbolAndType(0, R_AMDGPU_RELATIVE64);
        entry.r_addend += int64_t(getAddress(layout_.symbolLocations[symbol]));
      }
      relocations.push_back(entry);
    }
    fillSection(dynsym_, symbols);
    fillSection(hash_, hash);
    fillSection(rela_, relocations);
    fillSection(dynamic_, makeDynamicEntries());
  }

  /// Returns the System V ABI symbol hash of `name`.
  static uint32_t computeSysvHash(std::string_view name) {
    uint32_t hash = 0;
    for (const uint8_t byte : name) {
      hash = (hash << 4) + byte;
      hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
  }

  template <typename Entry>
  void fillSection(uint16_t index, const std::vector<Entry>& entries) {
    std::copy_n(reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(Entry),
                file_.getSectionContents(index));
  }

  void addSymbolTable() {
    std::string table(sizeof(Elf64_Sym), '\0');
    for (const bool exported : {false, true})
      for (const SymbolEntry& symbolEntry : symbolEntries_)
        if (isExported(*symbolEntry.symbol) == exported)
          appendRecord(
              table, makeLinkedSymbol(symbolEntry, file_.addString(symbolEntry.symbol->name, symbolEntry.suffix)));
    file_.addSymbolTable(table, sizeof(Elf64_Sym), 1 + symbolEntries_.size() - exports_.size());
  }

  ObjectLayout& layout_;
  const Module& module_;
  FileBuilder file_;
  std::vector<SectionId> sectionOrder_;
  std::vector<const Symbol*> arrayBoundSymbols_;  // the start and end symbols of init_array and fini_array
  std::vector<SymbolEntry> symbolEntries_;
  std::vector<std::pair<SymbolEntry, uint32_t>> exports_;  // each with its name offset in dynamicNames_
  std::string dynamicNames_ = std::string(1, '\0');
  std::vector<DynamicRelocation> dynamicRelocations_;
  std::vector<uint32_t> gotSlots_;  // GOT offsets, indexed by SymbolId
  uint32_t gotBytes_ = 0;
  uint64_t pageBytes_ = kPageBytes;
  std::vector<Elf64_Phdr> segments_;
  uint16_t dynstr_ = 0, dynsym_ = 0, hash_ = 0, rela_ = 0, dynamic_ = 0, got_ = 0;  // ELF section indices
};

}  // namespace

std::string writeLoadable(ObjectLayout& layout) {
  if (layout.module.target.os != Os::Hsa)
    throw Error(
        "a loadable code object needs the triple amdgcn-amd-amdhsa; the other runtimes load a plain object");
  return Linker(layout).linkSharedObject();
}

}  // namespace riptide::object::elf
