// The section data and symbol locations of a module: the input to the relocatable and loadable ELF writers.
#pragma once

#include "object/elf_file.h"
#include "object/streamer.h"

namespace riptide::object::elf {

struct SectionData {
  std::string bytes;
  uint64_t zeroFillBytes = 0;  // the size of an SHT_NOBITS section
  uint64_t alignment = 1;
  std::vector<Relocation> relocations;
  bool isUsed = false;
  uint16_t index = 0;  // the ELF section index

  uint64_t size() const { return bytes.size() + zeroFillBytes; }
};

struct SymbolLocation {
  SectionId section = 0;
  uint64_t offset = 0;  // for a common symbol, its alignment
  uint64_t size = 0;
  SymbolType type = SymbolType::None;
  bool hasDescriptor = false;
  bool isReferenced = false;
  uint32_t symbolIndex = 0;  // the index in the symbol table that relocations refer to

  bool isDefined() const { return type != SymbolType::None; }
};

/// A symbol table entry. A kernel descriptor uses the kernel's `symbol`, with its own `suffix` and `location`.
struct SymbolEntry {
  const Symbol* symbol;
  std::string_view suffix;
  SymbolLocation* location;
};

struct ObjectLayout {
  struct Descriptor {
    SymbolId kernel;
    SymbolLocation location;
  };

  const Module& module;
  std::vector<SectionData> sections;            // indexed by SectionId
  std::vector<SymbolLocation> symbolLocations;  // indexed by SymbolId
  std::vector<Descriptor> descriptors;
  std::string notes;

  /// Returns an estimate of the file size in bytes, for reserving the output buffer.
  size_t estimateFileSize() const;
  /// Adds section `id` to `file`. Returns the ELF section index, and stores it in `SectionData::index`.
  uint16_t addSection(FileBuilder& file, SectionId id);
  uint16_t addNotes(FileBuilder& file) const;

  /// Returns the non-temporary symbols that are defined or referenced.
  std::vector<SymbolEntry> collectSymbolEntries();
  /// Returns the ELF symbol with a section-relative value and without `st_name`.
  Elf64_Sym makeElfSymbol(const Symbol& symbol, const SymbolLocation& location) const;
};

std::string writeRelocatable(ObjectLayout& layout);
/// Links `layout` into a shared object. Throws Error for an undefined symbol or a relocation that the loader cannot
/// apply.
std::string writeLoadable(ObjectLayout& layout);

}  // namespace riptide::object::elf
