// Loads an ELF code object. A relocatable object is linked during loading, with a synthesised GOT after its
// sections.
#include "sim/loader/code_object.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <map>

#include "sim/support/address_map.h"
#include "sim/support/bytes.h"

namespace riptide::sim {
namespace {

using namespace llvm::ELF;

/// Limits the host memory that a corrupt section header can allocate.
constexpr uint64_t kMaxImageBytes = uint64_t{1} << 30;
/// Size of the unmapped range after each section, in which an out-of-bounds access faults.
constexpr uint64_t kSectionGapBytes = 4096;
/// Size assumed for an unsized LDS array, whose real size only the driver knows.
constexpr uint64_t kUnsizedLdsArrayBytes = 4096;
constexpr uint64_t kUndefinedSymbolBaseAddress = 0x6000'0000'0000;

class Loader {
 public:
  Loader(std::string_view file, uint64_t loadAddress)
      : file_(reinterpret_cast<const uint8_t*>(file.data()), file.size()), loadAddress_(loadAddress) {}

  CodeObject loadObject() {
    readHeaders();
    layOutSections();
    readSymbols();
    for (const Elf64_Shdr& header : sectionHeaders_)
      if (header.sh_type == SHT_RELA || header.sh_type == SHT_REL) applyRelocations(header);
    if (!got_.bytes.empty()) object_.sections.push_back(std::move(got_));
    readKernels();
    for (const Elf64_Shdr& header : sectionHeaders_)
      if (readString(elfHeader_.e_shstrndx, header.sh_name) == ".AMDGPU.config")
        assignConfigs(readConfigs(getSectionData(header)));
    for (const Elf64_Shdr& header : sectionHeaders_)
      if (header.sh_type == SHT_NOTE) readNotes(getSectionData(header));
    if (!object_.kernels.empty()) object_.target = getTargetForWaveSize(object_.kernels.front().waveSize);
    return std::move(object_);
  }

 private:
  bool isLinked() const { return elfHeader_.e_type != ET_REL; }
  std::span<const uint8_t> getSectionData(const Elf64_Shdr& header) const {
    return sliceBytes(file_, header.sh_offset, header.sh_size);
  }
  const Elf64_Shdr& getSectionHeader(unsigned index) const {
    return sliceBytes(std::span(sectionHeaders_), index, 1).front();
  }

  std::string readString(unsigned table, uint32_t offset) const {
    const std::span<const uint8_t> strings = getSectionData(getSectionHeader(table));
    const auto rest = sliceBytes(strings, offset, strings.size() - offset);
    return {rest.begin(), std::ranges::find(rest, 0)};
  }

  Target getTargetForWaveSize(unsigned waveSize) const {
    return makeTargetFromElf(elfHeader_.e_flags, elfHeader_.e_ident[EI_OSABI], elfHeader_.e_ident[EI_ABIVERSION],
                             waveSize);
  }

  void readHeaders() {
    if (file_.size() < sizeof elfHeader_ || std::memcmp(file_.data(), ElfMagic, 4) != 0)
      throw Error("not an ELF file");
    elfHeader_ = readValueAt<Elf64_Ehdr>(file_, 0);
    if (elfHeader_.e_machine != EM_AMDGPU || elfHeader_.getFileClass() != ELFCLASS64)
      throw Error("not an amdgcn code object");
    object_.target = getTargetForWaveSize(64);
    if (object_.target.isAtLeast(Generation::Gfx10)) object_.target = getTargetForWaveSize(32);
    for (unsigned i = 0; i < elfHeader_.e_shnum; ++i)
      sectionHeaders_.push_back(readValueAt<Elf64_Shdr>(file_, elfHeader_.e_shoff + i * sizeof(Elf64_Shdr)));
  }

  /// Assigns an address to each SHF_ALLOC section, stores it in `sh_addr` and copies the section's data.
  void layOutSections() {
    uint64_t end = loadAddress_;
    uint64_t totalBytes = 0;
    for (Elf64_Shdr& header : sectionHeaders_) {
      if (!(header.sh_flags & SHF_ALLOC)) continue;
      if (header.sh_size > kMaxImageBytes - totalBytes)
        throw Error("the total size of the code object's sections exceeds 1 GiB");
      totalBytes += header.sh_size;
      header.sh_addr = isLinked() ? loadAddress_ + header.sh_addr
                                  : roundUp(end, std::max(header.sh_addralign, kSectionGapBytes));
      end = header.sh_addr + header.sh_size + kSectionGapBytes;
      Section section{readString(elfHeader_.e_shstrndx, header.sh_name), header.sh_addr,
                      std::vector<uint8_t>(header.sh_size), bool(header.sh_flags & SHF_WRITE),
                      bool(header.sh_flags & SHF_EXECINSTR)};
      if (header.sh_type != SHT_NOBITS) std::ranges::copy(getSectionData(header), section.bytes.begin());
      object_.sections.push_back(std::move(section));
    }
    got_ = {".got", roundUp(end, kSectionGapBytes)};
  }

  uint64_t resolveSymbolAddress(const Elf64_Sym& symbol, const std::string& name) const {
    if (symbol.st_shndx == SHN_ABS) return symbol.st_value;
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_COMMON) {
      if (name.empty() || symbol.getBinding() == STB_WEAK) return 0;
      if (name.starts_with("SCRATCH_RSRC_DWORD"))
        return uint32_t(kSwizzledScratchAddress >> (name.ends_with('1') ? 32 : 0));
      return kUndefinedSymbolBaseAddress + (uint64_t{extractBits(llvm::xxh3_64bits(name), 0, 20)} << 24);
    }
    if (const auto lds = ldsAddresses_.find(name); symbol.st_shndx == SHN_AMDGPU_LDS && lds != ldsAddresses_.end())
      return lds->second;
    if (symbol.st_shndx >= SHN_LORESERVE)
      throw Unsupported("symbol '" + name + "' has the reserved section index " + formatHex(symbol.st_shndx) +
                        " and must be allocated by a linker");
    return symbol.st_value + (isLinked() ? loadAddress_ : getSectionHeader(symbol.st_shndx).sh_addr);
  }

  /// Assigns LDS addresses in order of descending alignment (`st_value`), as Mesa's loader does. Ties are broken by
  /// name, so that objects from different compilers get the same layout.
  void allocateLdsSymbols(const Elf64_Shdr& table) {
    std::vector<std::pair<std::string, Elf64_Sym>> symbols;
    for (uint64_t offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym))
      if (const auto symbol = readValueAt<Elf64_Sym>(getSectionData(table), offset);
          symbol.st_shndx == SHN_AMDGPU_LDS)
        symbols.emplace_back(readString(table.sh_link, symbol.st_name), symbol);
    std::ranges::sort(symbols, {},
                      [](const auto& entry) { return std::pair(~entry.second.st_value, entry.first); });
    uint64_t end = 0;
    for (const auto& [name, symbol] : symbols) {
      const uint64_t address = roundUp(end, std::max<uint64_t>(symbol.st_value, 1));
      ldsAddresses_[name] = address;
      end = address + (symbol.st_size != 0 ? symbol.st_size : kUnsizedLdsArrayBytes);
    }
  }

  void readSymbols() {
    auto table = std::ranges::find(sectionHeaders_, SHT_SYMTAB, &Elf64_Shdr::sh_type);
    if (table == sectionHeaders_.end())
      table = std::ranges::find(sectionHeaders_, SHT_DYNSYM, &Elf64_Shdr::sh_type);
    if (table == sectionHeaders_.end()) return;
    allocateLdsSymbols(*table);
    for (uint64_t offset = 0; offset < table->sh_size; offset += sizeof(Elf64_Sym)) {
      const auto symbol = readValueAt<Elf64_Sym>(getSectionData(*table), offset);
      const std::string name = readString(table->sh_link, symbol.st_name);
      if (name.empty() || symbol.st_shndx >= SHN_LORESERVE) continue;
      const bool isMesaKernel = symbol.getType() == STT_AMDGPU_HSA_KERNEL;
      const Symbol::Kind kind = symbol.st_shndx == SHN_UNDEF                   ? Symbol::Kind::Undefined
                                : symbol.getType() == STT_FUNC || isMesaKernel ? Symbol::Kind::Function
                                                                               : Symbol::Kind::Data;
      object_.symbols.push_back({name, kind, resolveSymbolAddress(symbol, name), symbol.st_size});
      if (isMesaKernel) mesaKernels_.push_back(object_.symbols.back());
    }
  }

  uint64_t addGotEntry(uint64_t value) {
    const size_t offset = got_.bytes.size();
    got_.bytes.resize(offset + 8);
    writeValueAt(got_.bytes, offset, value, 8);
    return got_.address + offset;
  }

  void applyRelocations(const Elf64_Shdr& table) {
    // In a linked object, only the dynamic relocations remain to be applied.
    if (!((isLinked() ? table : getSectionHeader(table.sh_info)).sh_flags & SHF_ALLOC)) return;
    const uint64_t baseAddress = isLinked() ? loadAddress_ : getSectionHeader(table.sh_info).sh_addr;
    const Elf64_Shdr& symbols = getSectionHeader(table.sh_link);
    const bool hasAddends = table.sh_type == SHT_RELA;
    for (uint64_t offset = 0; offset < table.sh_size;
         offset += hasAddends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel)) {
      const auto entry = readValueAt<Elf64_Rel>(getSectionData(table), offset);
      const auto symbol = readValueAt<Elf64_Sym>(getSectionData(symbols), entry.getSymbol() * sizeof(Elf64_Sym));
      const uint32_t type = entry.getType();
      if (type == R_AMDGPU_NONE) continue;
      const uint64_t fixupAddress = baseAddress + entry.r_offset;
      const unsigned size = type == R_AMDGPU_ABS64 || type == R_AMDGPU_REL64 || type == R_AMDGPU_RELATIVE64 ? 8 : 4;
      const auto section = std::ranges::find_if(
          object_.sections, [&](const Section& candidate) { return candidate.contains(fixupAddress); });
      if (section == object_.sections.end())
        throw Error("the relocation offset " + formatHex(entry.r_offset) + " is not in a loaded section");
      const uint64_t sectionOffset = fixupAddress - section->address;
      const int64_t addend = hasAddends  ? readValueAt<Elf64_Rela>(getSectionData(table), offset).r_addend
                             : size == 8 ? readValueAt<int64_t>(section->bytes, sectionOffset)
                                         : readValueAt<int32_t>(section->bytes, sectionOffset);
      const uint64_t address = resolveSymbolAddress(symbol, readString(symbols.sh_link, symbol.st_name));
      writeValueAt(section->bytes, sectionOffset, computeRelocationValue(type, address, addend, fixupAddress),
                   size);
    }
  }

  uint64_t computeRelocationValue(uint32_t type, uint64_t symbol, int64_t addend, uint64_t fixupAddress) {
    switch (type) {
      case R_AMDGPU_ABS32_LO:
      case R_AMDGPU_ABS32:
      case R_AMDGPU_ABS64: return symbol + addend;
      case R_AMDGPU_ABS32_HI: return (symbol + addend) >> 32;
      case R_AMDGPU_REL32:
      case R_AMDGPU_REL32_LO:
      case R_AMDGPU_REL64: return symbol + addend - fixupAddress;
      case R_AMDGPU_REL32_HI: return (symbol + addend - fixupAddress) >> 32;
      case R_AMDGPU_GOTPCREL:
      case R_AMDGPU_GOTPCREL32_LO: return addGotEntry(symbol) + addend - fixupAddress;
      case R_AMDGPU_GOTPCREL32_HI: return (addGotEntry(symbol) + addend - fixupAddress) >> 32;
      case R_AMDGPU_RELATIVE64: return loadAddress_ + addend;
      default: throw Unsupported("relocation type " + std::to_string(type) + " is not supported");
    }
  }

  void readKernels() {
    const auto addKernel = [&](auto readHeader, const Symbol& symbol, size_t suffixLength) {
      object_.kernels.push_back(readHeader(object_.target, object_.getBytesAt(symbol.address), symbol.address));
      object_.kernels.back().name = symbol.name.substr(0, symbol.name.size() - suffixLength);
    };
    for (const Symbol& symbol : object_.symbols)
      if (symbol.kind == Symbol::Kind::Data && symbol.name.ends_with(".kd"))
        addKernel(readKernelDescriptor, symbol, 3);
    for (const Symbol& symbol : mesaKernels_) addKernel(readKernelCodeHeader, symbol, 0);
  }

  /// Assigns `configs` to the function symbols in address order. The records carry no function name, so they are
  /// ignored unless there is exactly one for each function address.
  void assignConfigs(const std::vector<ShaderConfig>& configs) {
    std::map<uint64_t, const ShaderConfig*> byAddress;
    for (const Symbol& symbol : object_.symbols)
      if (symbol.kind == Symbol::Kind::Function) byAddress[symbol.address];
    if (byAddress.size() != configs.size()) return;
    for (const ShaderConfig* next = configs.data(); auto& [address, config] : byAddress) config = next++;
    for (Symbol& symbol : object_.symbols)
      if (symbol.kind == Symbol::Kind::Function) symbol.config = *byAddress[symbol.address];
  }

  void readNotes(std::span<const uint8_t> notes) {
    for (uint64_t offset = 0; offset < notes.size();) {
      const auto note = readValueAt<Elf64_Nhdr>(notes, offset);
      offset += sizeof note + roundUp(note.n_namesz, 4);
      const std::span<const uint8_t> body = sliceBytes(notes, offset, note.n_descsz);
      if (note.n_type == NT_AMDGPU_METADATA)
        readMetadata({reinterpret_cast<const char*>(body.data()), body.size()}, object_.kernels);
      offset += roundUp(note.n_descsz, 4);
    }
  }

  std::span<const uint8_t> file_;
  uint64_t loadAddress_;
  Elf64_Ehdr elfHeader_{};
  std::vector<Elf64_Shdr> sectionHeaders_;
  Section got_;
  std::map<std::string, uint64_t> ldsAddresses_;
  std::vector<Symbol> mesaKernels_;
  CodeObject object_;
};

}  // namespace

const Symbol* CodeObject::findSymbol(std::string_view name) const {
  const auto found = std::ranges::find(symbols, name, &Symbol::name);
  return found == symbols.end() ? nullptr : &*found;
}

const Kernel* CodeObject::findKernel(std::string_view name) const {
  const auto found = std::ranges::find(kernels, name, &Kernel::name);
  return found == kernels.end() ? nullptr : &*found;
}

std::span<const uint8_t> CodeObject::getBytesAt(uint64_t address) const {
  for (const Section& section : sections)
    if (section.contains(address)) return std::span(section.bytes).subspan(address - section.address);
  return {};
}

std::string CodeObject::formatAddress(uint64_t address) const {
  for (const Symbol& symbol : symbols) {
    const uint64_t offset = address - symbol.address;
    if (symbol.kind == Symbol::Kind::Undefined && offset == 0) return "the undefined symbol " + symbol.name;
    if (offset < symbol.size) return symbol.name + "+" + formatHex(offset);
  }
  return formatHex(address);
}

CodeObject loadCodeObject(std::string_view file, uint64_t loadAddress) {
  return Loader(file, loadAddress).loadObject();
}

std::string readFile(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) throw Error("cannot read '" + path + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

std::string formatHex(uint64_t value) { return "0x" + llvm::utohexstr(value, /*LowerCase=*/true); }

}  // namespace riptide::sim
