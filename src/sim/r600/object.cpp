// Loads an R600 ELF object. .AMDGPU.config has one record of register settings per function, in code order.
#include "sim/r600/object.h"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>

#include "sim/support/bytes.h"

namespace riptide::sim::r600 {
namespace {

using namespace llvm::ELF;
using Bytes = std::span<const uint8_t>;

class Loader {
 public:
  explicit Loader(std::string_view file) : file_(reinterpret_cast<const uint8_t*>(file.data()), file.size()) {}

  Object parseObject() {
    const auto header = readValueAt<Elf32_Ehdr>(file_, 0);
    const auto processors = getVliwProcessors();
    const auto processor = std::ranges::find(processors, uint8_t(header.e_flags), &Processor::elfMachine);
    if (header.e_ident[EI_CLASS] != ELFCLASS32 || header.e_machine != EM_AMDGPU || processor == processors.end())
      throw Error("not an r600 code object");
    object_.processor = &*processor;
    for (unsigned i = 0; i < header.e_shnum; ++i)
      sections_.push_back(readValueAt<Elf32_Shdr>(file_, header.e_shoff + i * sizeof(Elf32_Shdr)));
    const auto findSection = [&](std::string_view name) {
      unsigned index = 0;
      while (index < sections_.size() && readString(header.e_shstrndx, sections_[index].sh_name) != name) ++index;
      return index < sections_.size() ? index : 0;
    };
    const unsigned textIndex = findSection(".text"), symtabIndex = findSection(".symtab");
    object_.text.assign(getSectionData(textIndex).begin(), getSectionData(textIndex).end());
    const auto table = readRecords<Elf32_Sym>(symtabIndex);
    for (const Elf32_Sym& symbol : table)
      if (symbol.getType() == STT_FUNC && symbol.st_shndx == textIndex)
        object_.entries.push_back(
            {readString(sections_[symtabIndex].sh_link, symbol.st_name), symbol.st_value, symbol.st_size});
    std::ranges::sort(object_.entries, {}, &EntryPoint::address);
    for (const Elf32_Rel& relocation : readRecords<Elf32_Rel>(findSection(".rel.text"))) {
      if (relocation.getType() != R_AMDGPU_ABS32 || relocation.getSymbol() >= table.size())
        throw Error("the relocation at offset " + std::to_string(relocation.r_offset) +
                    " has an unsupported type or an invalid symbol index");
      // A symbol outside .text gets an unmapped address, so a fetch from it faults.
      const Elf32_Sym& symbol = table[relocation.getSymbol()];
      const uint32_t address = symbol.st_shndx == textIndex ? symbol.st_value : 1U << 30;
      writeValueAt(object_.text, relocation.r_offset,
                   readValueAt<uint32_t>(object_.text, relocation.r_offset) + address, 4);
    }
    readConfig(readRecords<std::array<uint32_t, 2>>(findSection(".AMDGPU.config")));
    return std::move(object_);
  }

 private:
  Bytes getSectionData(unsigned index) const {
    if (index >= sections_.size())
      throw Error("the code object is corrupt: section index " + std::to_string(index) + " is out of range");
    return sliceBytes(file_, sections_[index].sh_offset, sections_[index].sh_size);
  }

  std::string readString(unsigned section, uint32_t offset) const {
    std::string text;
    while (const char next = readValueAt<char>(getSectionData(section), offset++)) text += next;
    return text;
  }

  template <typename Record>
  std::vector<Record> readRecords(unsigned section) const {
    std::vector<Record> records;
    for (size_t offset = 0; offset < getSectionData(section).size(); offset += sizeof(Record))
      records.push_back(readValueAt<Record>(getSectionData(section), offset));
    return records;
  }

  void readConfig(const std::vector<std::array<uint32_t, 2>>& settings) {
    constexpr uint32_t kShaderControl = 0x2880c, kLdsAllocation = 0x288e8;
    auto next = settings.begin();
    for (EntryPoint& entry : object_.entries) {
      if (&entry != object_.entries.data() && entry.address == (&entry - 1)->address) {  // an alias
        const std::string name = entry.name;
        entry = *(&entry - 1);
        entry.name = name;
        continue;
      }
      if (next == settings.end()) throw Error("'" + entry.name + "' has no record in .AMDGPU.config");
      entry.registerCount = extractBits((*next)[1], 0, 8);
      entry.stackEntryCount = extractBits((*next)[1], 8, 8);
      entry.isGraphics = true;
      for (++next; next != settings.end() && ((*next)[0] == kShaderControl || (*next)[0] == kLdsAllocation);
           ++next) {
        if ((*next)[0] != kLdsAllocation) continue;
        entry.ldsBytes = 4 * extractBits((*next)[1], 0, 14);
        entry.isGraphics = false;
      }
    }
  }

  Bytes file_;
  std::vector<Elf32_Shdr> sections_;
  Object object_;
};

}  // namespace

const EntryPoint* Object::findEntryPoint(std::string_view name) const {
  const auto found = std::ranges::find(entries, name, &EntryPoint::name);
  return found == entries.end() ? nullptr : &*found;
}

bool isR600Object(std::string_view file) { return file.starts_with("\177ELF\1"); }

Object loadObject(std::string_view file) { return Loader(file).parseObject(); }

}  // namespace riptide::sim::r600
