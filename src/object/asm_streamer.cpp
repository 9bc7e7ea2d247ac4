// The streamer that writes assembly text in llvm-mc syntax.
#include <llvm/ADT/StringExtras.h>

#include <bit>

#include "object/asm_syntax.h"
#include "object/metadata.h"
#include "object/streamer.h"

namespace riptide::object {
namespace {

std::string_view getSectionAttributes(SectionKind kind) {
  switch (kind) {
    case SectionKind::Code: return R"("ax",@progbits)";
    case SectionKind::ReadOnly: return R"("a",@progbits)";
    case SectionKind::Writable: return R"("aw",@progbits)";
    case SectionKind::ZeroFill: return R"("aw",@nobits)";
    case SectionKind::NonAlloc: break;
  }
  return R"("",@progbits)";
}

std::string formatHex(uint32_t word) { return "0x" + llvm::utohexstr(word, /*LowerCase=*/true); }
std::string formatLog2(uint64_t alignment) { return std::to_string(std::countr_zero(alignment)); }

class AsmStreamer final : public Streamer {
 public:
  explicit AsmStreamer(const Module& module) : module_(module), isDefined_(module.symbols.size()) {
    const Target& target = module.target;
    if (target.os == Os::Hsa || target.os == Os::Pal) emitLine(".amdgcn_target \"", getIsaName(module), "\"");
    if (target.os == Os::Hsa) emitLine(".amdhsa_code_object_version ", std::to_string(target.codeObjectVersion));
    emitLine(".text");
    for (size_t i = 0; module.lineTable && i < module.sourceFiles.size(); ++i)
      emitLine(".file\t", std::to_string(i + 1), " \"", escapeString(module.sourceFiles[i]), "\"");
  }

  void switchSection(SectionId id, uint64_t alignment) override {
    const Section& section = module_.sections[id];
    if (id != currentSection_ && id == kText) emitLine(".text");
    if (id != currentSection_ && id != kText)
      emitLine(".section\t", quoteSymbolName(section.name), ",", getSectionAttributes(section.kind));
    currentSection_ = id;
    if (alignment > 1) emitLine(".p2align\t", formatLog2(alignment));
  }

  void beginSymbol(SymbolId symbol, SymbolType type) override {
    const std::string name = defineSymbol(symbol);
    emitLine(".type\t", name, type == SymbolType::Object ? ",@object" : ",@function");
    if (type == SymbolType::KernelWithHeader) emitLine(".amdgpu_hsa_kernel ", name);
    out_ += name + ":\n";
  }

  void endSymbol(SymbolId symbol) override {
    emitLine(".size\t", formatSymbol(symbol), ", .-", formatSymbol(symbol), "\n");
  }

  void emitCode(const MachineCode& code) override { out_ += code.assemblyText; }

  void emitVariableData(const Variable& variable) override {
    const llvm::StringRef bytes = variable.bytes;
    uint64_t emittedBytes = 0;
    for (const Relocation& relocation : variable.relocations) {
      emitBytes(bytes.slice(emittedBytes, relocation.offset));
      emitLine(getRelocationSize(relocation.type) == 8 ? ".quad\t" : ".long\t",
               formatSymbolOffset(relocation.symbol, relocation.addend));
      emittedBytes = relocation.offset + getRelocationSize(relocation.type);
    }
    emitBytes(bytes.substr(emittedBytes));
    if (variable.size > bytes.size()) emitLine(".zero\t", std::to_string(variable.size - bytes.size()));
  }

  void emitDwords(std::span<const uint32_t> words) override {
    for (const uint32_t word : words) emitLine(".long\t", std::to_string(word));
  }

  void emitPadding(uint32_t word, uint64_t alignment, unsigned count) override {
    emitLine(".p2alignl ", formatLog2(alignment), ", ", formatHex(word));
    emitLine(".fill ", std::to_string(count), ", 4, ", formatHex(word));
  }

  void emitKernelHeader(const KernelHeader& header) override { printKernelHeader(out_, header); }

  void emitKernelDescriptor(const Function& kernel, const ProgramInfo& programInfo,
                            const KernelDescriptor& descriptor) override {
    printKernelDescriptor(out_, module_, kernel, programInfo, descriptor);
  }

  void emitCommonSymbol(const Variable& variable) override {
    emitLine(variable.section == kLds ? ".amdgpu_lds " : ".comm\t", defineSymbol(variable.symbol), ",",
             std::to_string(variable.size), ",", std::to_string(variable.alignment));
  }

  void emitAlias(const Alias& alias) override {
    emitLine(".set\t", defineSymbol(alias.symbol), ", ", formatSymbolOffset(alias.base, alias.offset));
  }

  void emitLineTable() override {}  // the assembler generates it from `.file` and `.loc`

  std::string finishOutput() override {
    for (SymbolId id = 0; id < isDefined_.size(); ++id)
      if (!isDefined_[id]) emitSymbolAttributes(id);
    const Os os = module_.target.os;
    if (os == Os::Hsa)
      emitLine(".amdgpu_metadata\n", emitHsaMetadata(module_, MetadataFormat::Yaml), "\t.end_amdgpu_metadata");
    else if (!module_.target.isVliw())
      emitLine(".amd_amdgpu_isa \"", getIsaName(module_), "\"");
    if (os == Os::Pal)
      emitLine(".amdgpu_pal_metadata\n", emitPalMetadata(module_, MetadataFormat::Yaml),
               "\t.end_amdgpu_pal_metadata");
    return std::move(out_);
  }

 private:
  void emitLine(const auto&... parts) {
    out_ += '\t';
    ((out_ += parts), ...);
    out_ += '\n';
  }

  std::string formatSymbol(SymbolId symbol) const { return quoteSymbolName(module_.symbols[symbol].name); }

  std::string formatSymbolOffset(SymbolId symbol, int64_t addend) const {
    return addend == 0 ? formatSymbol(symbol)
                       : formatSymbol(symbol) + (addend > 0 ? "+" : "") + std::to_string(addend);
  }

  /// Emits `.weak`, `.hidden` and `.protected` for symbol `id`. Undefined symbols need these directives too.
  void emitSymbolAttributes(SymbolId id) {
    const Symbol& symbol = module_.symbols[id];
    if (symbol.binding == Binding::Weak) emitLine(".weak\t", formatSymbol(id));
    if (symbol.visibility == Visibility::Hidden) emitLine(".hidden\t", formatSymbol(id));
    if (symbol.visibility == Visibility::Protected) emitLine(".protected\t", formatSymbol(id));
  }

  /// Marks symbol `id` as defined, emits its binding and visibility, and returns its name.
  std::string defineSymbol(SymbolId id) {
    isDefined_[id] = true;
    if (module_.symbols[id].binding == Binding::Global) emitLine(".globl\t", formatSymbol(id));
    emitSymbolAttributes(id);
    return formatSymbol(id);
  }

  void emitBytes(llvm::StringRef bytes) {
    // A larger value emits fewer directives, on longer lines.
    constexpr size_t kBytesPerLine = 32;
    while (!bytes.empty()) {
      const size_t zeroCount = std::min(bytes.find_first_not_of('\0'), bytes.size());
      const bool isZeroRun = zeroCount >= kBytesPerLine || zeroCount == bytes.size();
      const llvm::StringRef chunk = bytes.take_front(isZeroRun ? zeroCount : kBytesPerLine);
      if (isZeroRun)
        emitLine(".zero\t", std::to_string(zeroCount));
      else
        emitLine(".ascii\t\"", escapeString(chunk), "\"");
      bytes = bytes.drop_front(chunk.size());
    }
  }

  static std::string escapeString(llvm::StringRef bytes) {
    std::string text;
    for (const unsigned char byte : bytes) {
      if (llvm::isPrint(char(byte)) && byte != '"' && byte != '\\')
        text += char(byte);
      else
        text += {'\\', char('0' + byte / 64), char('0' + byte / 8 % 8), char('0' + byte % 8)};
    }
    return text;
  }

  const Module& module_;
  std::string out_;
  std::vector<bool> isDefined_;  // indexed by SymbolId
  SectionId currentSection_ = kText;
};

}  // namespace

std::unique_ptr<Streamer> createAsmStreamer(const Module& module) { return std::make_unique<AsmStreamer>(module); }

}  // namespace riptide::object
