// Disassembles each executable section in two linear passes: the first finds instruction boundaries and branch
// targets, and the second prints.
#include "sim/loader/disassemble.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

#include "isa/syntax/printer.h"
#include "object/asm_syntax.h"
#include "sim/loader/function_symbols.h"

namespace riptide::sim {
namespace {

constexpr size_t kCommentColumn = 72;

class SectionPrinter final : isa::NamePrinter {
 public:
  SectionPrinter(std::string& out, const CodeObject& object, const Section& section,
                 std::span<const FunctionSymbol> functions, const WaveDecoders& decoders)
      : out_(out),
        object_(object),
        section_(section),
        decoders_(decoders),
        isFragmentStart_(section.bytes.size() + 1),
        isBranchTarget_(isFragmentStart_) {
    for (const FunctionSymbol& function : functions)
      if (section.contains(function.start)) functions_.push_back(function);
  }

  void print() {
    forEachFragment([&](const Fragment& fragment) { recordBoundaryAndTarget(fragment); });
    isFragmentStart_.back() = true;
    out_ += "\t.section " + object::quoteSymbolName(section_.name) + ",\"ax\",@progbits\n";
    forEachFragment([&](const Fragment& fragment) { printFragment(fragment); });
    printLabel(section_.bytes.size());
  }

 private:
  /// One instruction, or up to 4 bytes of data.
  struct Fragment {
    size_t offset;
    size_t size;
    std::span<const FunctionSymbol> startingFunctions;
    std::optional<isa::DecodedInst> decoded;
    const Target& target;
  };

  void forEachFragment(auto visit) const {
    size_t nextFunction = 0;
    for (size_t offset = 0; offset < section_.bytes.size();) {
      const size_t firstFunction = nextFunction;
      while (nextFunction < functions_.size() && functions_[nextFunction].start <= section_.address + offset)
        ++nextFunction;
      const size_t end = nextFunction < functions_.size() ? functions_[nextFunction].start - section_.address
                                                          : section_.bytes.size();
      const unsigned waveSize = nextFunction > 0 ? functions_[nextFunction - 1].waveSize : object_.target.waveSize;
      Fragment fragment{offset,
                        std::min<size_t>(4, end - offset),
                        std::span(functions_).subspan(firstFunction, nextFunction - firstFunction),
                        {},
                        decoders_.getTarget(waveSize)};
      const bool isHeader = nextFunction > 0 && section_.address + offset < functions_[nextFunction - 1].entry;
      if (!isHeader)
        fragment.decoded =
            decoders_.getDecoder(waveSize).decodeInst(std::span(section_.bytes).subspan(offset, end - offset));
      if (fragment.decoded) fragment.size = fragment.decoded->byteCount;
      visit(fragment);
      offset += fragment.size;
    }
  }

  std::optional<size_t> getBranchTarget(const Fragment& fragment) const {
    if (!fragment.decoded || isa::getOpInfo(fragment.decoded->insts[0].op).immediate != isa::Immediate::Branch)
      return std::nullopt;
    const size_t offset = fragment.offset + fragment.size + 4 * int64_t{fragment.decoded->insts[0].fields.offset};
    return offset <= section_.bytes.size() ? std::optional(offset) : std::nullopt;
  }

  void recordBoundaryAndTarget(const Fragment& fragment) {
    isFragmentStart_[fragment.offset] = true;
    if (const std::optional<size_t> destination = getBranchTarget(fragment)) isBranchTarget_[*destination] = true;
  }

  void appendLabel(std::string& out, uint32_t offset) const override {
    out += ".L" + std::to_string(&section_ - object_.sections.data()) + "_" +
           llvm::utohexstr(offset, /*LowerCase=*/true);
  }
  void appendSymbol(std::string& out, uint32_t symbol) const override {
    out += object::quoteOperandSymbolName(object_.symbols[symbol].name);
  }

  void printLabel(size_t offset) {
    if (!isBranchTarget_[offset]) return;
    appendLabel(out_, uint32_t(offset));
    out_ += ":\n";
  }

  void printFragment(Fragment fragment) {
    for (const FunctionSymbol& function : fragment.startingFunctions)
      out_ += "\n" + object::quoteSymbolName(function.name) + ":\n";
    printLabel(fragment.offset);
    const size_t lineStart = out_.size();
    out_ += '\t';
    const llvm::ArrayRef<uint8_t> bytes = llvm::ArrayRef(section_.bytes).slice(fragment.offset, fragment.size);
    if (const std::optional<size_t> destination = getBranchTarget(fragment);
        destination && isFragmentStart_[*destination]) {
      fragment.decoded->insts[0].fixup = isa::Fixup::Label;
      fragment.decoded->insts[0].fields.offset = int32_t(*destination);
    }
    if (fragment.decoded)
      isa::print(out_, fragment.decoded->insts[0], fragment.target, this);
    else
      printData(bytes);
    out_.resize(std::max(out_.size() + 1, lineStart + kCommentColumn), ' ');
    out_ += "; " + llvm::utohexstr(fragment.offset, /*LowerCase=*/true, 6) + ": " +
            llvm::toHex(bytes, /*LowerCase=*/true) + "\n";
  }

  void printData(llvm::ArrayRef<uint8_t> bytes) {
    if (bytes.size() == 4) {
      out_ += ".long " + formatHex(llvm::support::endian::read32le(bytes.data()));
      return;
    }
    for (const uint8_t& byte : bytes) out_ += (&byte == bytes.data() ? ".byte " : ", ") + formatHex(byte);
  }

  std::string& out_;
  const CodeObject& object_;
  const Section& section_;
  const WaveDecoders& decoders_;
  std::vector<FunctionSymbol> functions_;
  std::vector<bool> isFragmentStart_;
  std::vector<bool> isBranchTarget_;
};

}  // namespace

std::string disassembleObject(const CodeObject& object) {
  std::string out = "; " + std::string(object.target.processor->name) + "\n";
  const std::vector<FunctionSymbol> functions = listFunctionSymbols(object);
  const WaveDecoders decoders(object.target);
  for (const Section& section : object.sections)
    if (section.isExecutable) SectionPrinter(out, object, section, functions, decoders).print();
  return out;
}

}  // namespace riptide::sim
