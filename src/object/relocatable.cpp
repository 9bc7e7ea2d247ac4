// Writes an `ObjectLayout` as a relocatable ELF object.
#include <cstring>

#include "object/object_layout.h"

namespace riptide::object::elf {
namespace {

class RelocatableWriter {
 public:
  explicit RelocatableWriter(ObjectLayout& layout)
      : layout_(layout),
        module_(layout.module),
        file_(layout.estimateFileSize()),
        sectionSymbols_(layout_.sections.size()) {}

  std::string writeFile() {
    for (SectionId id = 0; id < layout_.sections.size(); ++id)
      if (layout_.sections[id].isUsed) layout_.addSection(file_, id);
    if (!layout_.notes.empty()) layout_.addNotes(file_);
    const uint16_t symbolTable = addSymbolTable();
    for (SectionId id = 0; id < layout_.sections.size(); ++id)
      if (!layout_.sections[id].relocations.empty()) addRelocations(id, symbolTable);
    return file_.finishFile(module_.target);
  }

 private:
  bool isLocal(SymbolId symbol) const { return module_.symbols[symbol].binding == Binding::Local; }
  size_t getSymbolEntrySize() const { return module_.target.isVliw() ? sizeof(Elf32_Sym) : sizeof(Elf64_Sym); }
  uint32_t getSymbolCount() const { return symbols_.size() / getSymbolEntrySize(); }

  /// Appends `symbol` to the symbol table, and returns its index.
  uint32_t addSymbol(uint32_t name, const Symbol& symbol, const SymbolLocation& location) {
    Elf64_Sym entry = layout_.makeElfSymbol(symbol, location);
    entry.st_name = name;
    appendTargetRecord(module_.target, symbols_, entry);
    return getSymbolCount() - 1;
  }

  /// Adds the section symbols that relocations need: a reference to a local symbol becomes section plus offset.
  void addSectionSymbols() {
    std::vector<bool> isNeeded(layout_.sections.size());
    for (SymbolId id = 0; id < layout_.symbolLocations.size(); ++id)
      if (layout_.symbolLocations[id].isReferenced && isLocal(id))
        isNeeded[layout_.symbolLocations[id].section] = true;
    for (SectionId id = 0; id < layout_.sections.size(); ++id)
      if (isNeeded[id]) sectionSymbols_[id] = addSymbol(0, {}, {.section = id, .type = SymbolType::Section});
  }

  uint16_t addSymbolTable() {
    const std::vector<SymbolEntry> entries = layout_.collectSymbolEntries();
    const auto addSymbols = [&](bool isLocalSymbol) {
      for (const auto& [symbol, suffix, location] : entries)
        if ((symbol->binding == Binding::Local) == isLocalSymbol)
          location->symbolIndex = addSymbol(file_.addString(symbol->name, suffix), *symbol, *location);
    };
    addSymbol(0, {}, {});
    addSectionSymbols();
    addSymbols(/*isLocalSymbol=*/true);
    const uint32_t firstGlobalIndex = getSymbolCount();
    addSymbols(/*isLocalSymbol=*/false);
    return file_.addSymbolTable(symbols_, getSymbolEntrySize(), firstGlobalIndex);
  }

  void addRelocations(SectionId id, uint16_t symbolTable) {
    const SectionData& data = layout_.sections[id];
    // HSA uses RELA relocations. Other ABIs use REL, with the addend stored in the relocated bytes, except in debug
    // sections, where LLVM's tools cannot read implicit addends.
    const bool hasAddends = module_.target.os == Os::Hsa || module_.sections[id].kind == SectionKind::NonAlloc;
    std::string table;
    for (const Relocation& relocation : data.relocations) {
      const SymbolLocation& location = layout_.symbolLocations[relocation.symbol];
      const bool isLocalSymbol = isLocal(relocation.symbol);
      Elf64_Rela entry = {.r_offset = relocation.offset,
                          .r_addend = relocation.addend + int64_t(isLocalSymbol ? location.offset : 0)};
      entry.setSymbolAndType(isLocalSymbol ? sectionSymbols_[location.section] : location.symbolIndex,
                             uint32_t(relocation.type));
      if (hasAddends) {
        appendRecord(table, entry);
      } else {
        appendTargetRecord(module_.target, table, Elf64_Rel{entry.r_offset, entry.r_info});
        std::memcpy(file_.getSectionContents(data.index) + entry.r_offset, &entry.r_addend,
                    getRelocationSize(relocation.type));
      }
    }
    file_.addSection((hasAddends ? ".rela" : ".rel") + module_.sections[id].name,
                     {.sh_type = hasAddends ? SHT_RELA : SHT_REL,
                      .sh_flags = SHF_INFO_LINK,
                      .sh_link = symbolTable,
                      .sh_info = data.index,
                      .sh_addralign = 8,
                      .sh_entsize = table.size() / data.relocations.size()},
                     table);
  }

  ObjectLayout& layout_;
  const Module& module_;
  FileBuilder file_;
  std::vector<uint32_t> sectionSymbols_;  // indexed by SectionId
  std::string symbols_;
};

}  // namespace

std::string writeRelocatable(ObjectLayout& layout) { return RelocatableWriter(layout).writeFile(); }

}  // namespace riptide::object::elf
