#include "object/elf_file.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

#include "support/error.h"

namespace riptide::object::elf {

Elf32_Ehdr convertToElf32(const Elf64_Ehdr& header) {
  Elf32_Ehdr result = {.e_type = header.e_type,
                       .e_machine = header.e_machine,
                       .e_version = header.e_version,
                       .e_shoff = uint32_t(header.e_shoff),
                       .e_flags = header.e_flags,
                       .e_ehsize = sizeof(Elf32_Ehdr),
                       .e_shentsize = sizeof(Elf32_Shdr),
                       .e_shnum = header.e_shnum,
                       .e_shstrndx = header.e_shstrndx};
  std::ranges::copy(header.e_ident, result.e_ident);
  result.e_ident[EI_CLASS] = ELFCLASS32;
  return result;
}

Elf32_Shdr convertToElf32(const Elf64_Shdr& header) {
  return {.sh_name = header.sh_name,
          .sh_type = header.sh_type,
          .sh_flags = uint32_t(header.sh_flags),
          .sh_offset = uint32_t(header.sh_offset),
          .sh_size = uint32_t(header.sh_size),
          .sh_link = header.sh_link,
          .sh_info = header.sh_info,
          .sh_addralign = uint32_t(header.sh_addralign),
          .sh_entsize = uint32_t(header.sh_entsize)};
}

Elf32_Sym convertToElf32(const Elf64_Sym& symbol) {
  return {symbol.st_name, uint32_t(symbol.st_value), uint32_t(symbol.st_size),
          symbol.st_info, symbol.st_other,           symbol.st_shndx};
}

Elf32_Rel convertToElf32(const Elf64_Rel& relocation) {
  return {uint32_t(relocation.r_offset), relocation.getSymbol() << 8 | relocation.getType()};
}

void alignWithZeros(std::string& out, uint64_t alignment) { out.resize(llvm::alignTo(out.size(), alignment)); }

FileBuilder::FileBuilder(size_t expectedBytes, size_t maxSegmentCount) {
  out_.reserve(expectedBytes);
  out_.resize(sizeof(Elf64_Ehdr) + maxSegmentCount * sizeof(Elf64_Phdr));
  headers_.resize(kStringTableIndex + 1);
  headers_[kStringTableIndex] = {.sh_name = addString(".strtab"), .sh_type = SHT_STRTAB, .sh_addralign = 1};
}

uint32_t FileBuilder::addString(std::string_view text, std::string_view suffix) {
  const uint32_t offset = strings_.size();
  ((strings_ += text) += suffix) += '\0';
  return offset;
}

uint16_t FileBuilder::addSection(std::string_view name, Elf64_Shdr header, std::string_view contents) {
  if (headers_.size() >= SHN_LORESERVE)
    throw Unsupported("an ELF file with " + std::to_string(SHN_LORESERVE) + " or more sections (SHN_LORESERVE)");
  header.sh_name = addString(name);
  appendSectionContents(header, contents);
  headers_.push_back(header);
  return headers_.size() - 1;
}

uint16_t FileBuilder::addSymbolTable(std::string_view entries, size_t entryBytes, uint32_t firstGlobalIndex) {
  return addSection(".symtab",
                    {.sh_type = SHT_SYMTAB,
                     .sh_link = kStringTableIndex,
                     .sh_info = firstGlobalIndex,
                     .sh_addralign = 8,
                     .sh_entsize = entryBytes},
                    entries);
}

std::string FileBuilder::finishFile(const Target& target, std::span<const Elf64_Phdr> segments) {
  appendSectionContents(headers_[kStringTableIndex], strings_);
  alignWithZeros(out_, 8);
  Elf64_Ehdr header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT, getElfOsAbi(target),
                                   getElfAbiVersion(target)},
                       .e_type = ET_REL,
                       .e_machine = EM_AMDGPU,
                       .e_version = EV_CURRENT,
                       .e_shoff = out_.size(),
                       .e_flags = getElfFlags(target),
                       .e_ehsize = sizeof(Elf64_Ehdr),
                       .e_shentsize = sizeof(Elf64_Shdr),
                       .e_shnum = uint16_t(headers_.size()),
                       .e_shstrndx = kStringTableIndex};
  if (!segments.empty()) {
    header.e_type = ET_DYN;
    header.e_phoff = sizeof header;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = segments.size();
  }
  std::string fileHeaders;
  appendTargetRecord(target, fileHeaders, header);
  for (const Elf64_Phdr& segment : segments) appendRecord(fileHeaders, segment);
  std::ranges::copy(fileHeaders, out_.begin());
  for (const Elf64_Shdr& section : headers_) appendTargetRecord(target, out_, section);
  return std::move(out_);
}

void FileBuilder::appendSectionContents(Elf64_Shdr& header, std::string_view contents) {
  if (header.sh_type != SHT_NOBITS) alignWithZeros(out_, header.sh_addralign);
  header.sh_offset = out_.size();
  header.sh_size = std::max<uint64_t>(header.sh_size, contents.size());
  out_ += contents;
}

}  // namespace riptide::object::elf
