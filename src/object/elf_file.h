// Builds an ELF file, either relocatable or shared.
#pragma once

#include <llvm/BinaryFormat/ELF.h>

#include <bit>
#include <span>

#include "object/module.h"

namespace riptide::object::elf {

using namespace llvm::ELF;

static_assert(std::endian::native == std::endian::little,
              "ELF records are written in host byte order, which must be little-endian");

template <typename Record>
void appendRecord(std::string& out, const Record& record) {
  out.append(reinterpret_cast<const char*>(&record), sizeof record);
}

// Records are built as ELF64, and converted to ELF32 for R600 to Cayman.
Elf32_Ehdr convertToElf32(const Elf64_Ehdr& header);
Elf32_Shdr convertToElf32(const Elf64_Shdr& header);
Elf32_Sym convertToElf32(const Elf64_Sym& symbol);
Elf32_Rel convertToElf32(const Elf64_Rel& relocation);

template <typename Record>
void appendTargetRecord(const Target& target, std::string& out, const Record& record) {
  if (target.isVliw()) {
    appendRecord(out, convertToElf32(record));
  } else {
    appendRecord(out, record);
  }
}

void alignWithZeros(std::string& out, uint64_t alignment);

/// Lays out sections in the order in which they are added. Section and symbol names share one string table.
class FileBuilder {
 public:
  static constexpr uint16_t kStringTableIndex = 1;

  explicit FileBuilder(size_t expectedBytes, size_t maxSegmentCount = 0);

  uint32_t addString(std::string_view text, std::string_view suffix = "");

  /// Appends a section and returns its index. Sets `sh_name`, `sh_offset` and, if it is zero, `sh_size`.
  uint16_t addSection(std::string_view name, Elf64_Shdr header, std::string_view contents);
  uint16_t addSymbolTable(std::string_view entries, size_t entryBytes, uint32_t firstGlobalIndex);

  Elf64_Shdr& getSectionHeader(uint16_t section) { return headers_[section]; }
  char* getSectionContents(uint16_t section) { return out_.data() + headers_[section].sh_offset; }

  /// Returns the file contents: a relocatable object if `segments` is empty, otherwise a shared object.
  std::string finishFile(const Target& target, std::span<const Elf64_Phdr> segments = {});

 private:
  void appendSectionContents(Elf64_Shdr& header, std::string_view contents);

  std::string out_;
  std::string strings_ = std::string(1, '\0');
  std::vector<Elf64_Shdr> headers_;
};

}  // namespace riptide::object::elf
