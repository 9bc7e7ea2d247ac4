// Prints R600 machine IR. A control-flow marker on its own line ends each block but the last.
#include "r600/text/syntax.h"
#include "r600/text/text.h"
#include "text/field_printer.h"

namespace riptide::r600 {
namespace {

/// Returns whether `inst` reads floating-point numbers, which only affects how its literals are printed.
bool readsFloats(const Inst& inst) {
  const llvm::StringRef name = getOpcodeInfo(inst.op).name;
  if (name.starts_with("FLT")) return true;
  return inst.kind == Inst::Kind::Alu && !isLds(inst.op) && !name.contains("INT") && !name.contains("SH") &&
         !name.starts_with("MOV");
}

class Printer {
 public:
  Printer(const Function& function, const text::Writer& writer)
      : function_(function), writer_(writer), printedInfos_(function.regs.size()) {}

  void printFunction() {
    text::printDeclarationUnlessDefault(writer_, "properties", function_);
    for (const auto& group : llvm::drop_begin(function_.groups)) {
      writer_ << "  group";
      for (const auto [channel, member] : llvm::enumerate(group))
        printSource(member ? Source::fromReg(member) : Source{}, channel == 0 ? " " : ", ");
      writer_ << '\n';
    }
    // Relative addressing reaches the registers of private memory without naming them.
    for (Reg reg{1}; reg.index < function_.regs.size(); ++reg.index) {
      if (!function_.regs[reg].isFrame) continue;
      printSource(Source::fromReg(reg), "  register ");
      writer_ << '\n';
    }
    for (const BasicBlock& block : function_.blocks) {
      for (const Inst& inst : block.insts) printInst(inst);
      if (&block != &function_.blocks.back()) writer_ << kMarkerNames[unsigned(block.marker)] << '\n';
    }
  }

  void printOperation(const Inst& inst) {
    for (unsigned i = 0; i < inst.resultCount; ++i)
      printSource(Source::fromReg(inst.getResult(i)), i == 0 ? "" : ", ");
    if (inst.resultCount != 0) writer_ << " = ";
    writer_ << (inst.kind == Inst::Kind::Alu ? kOpcodeNames[unsigned(inst.op)] : kKindNames[unsigned(inst.kind)]);
    for (const auto [index, source] : llvm::enumerate(inst.getSources()))
      printSource(source, index == 0 ? " " : ", ", readsFloats(inst));
  }

 private:
  void printInst(const Inst& inst) {
    writer_ << "  ";
    printOperation(inst);
    text::FieldPrinter(writer_).print(inst);
    writer_ << '\n';
  }

  void printSource(Source source, std::string_view prefix, bool isFloat = false) {
    OperandRecord record{source}, defaults;
    writer_ << prefix;
    switch (source.kind) {
      case Source::Kind::None: writer_ << '_'; break;
      case Source::Kind::Register:
        writer_ << '%' << source.value;
        if (source.value >= function_.regs.size()) break;  // formatInst has no function
        record.info = function_.regs[source.getReg()];
        defaults.info = std::exchange(printedInfos_[source.getReg()], record.info);
        break;
      case Source::Kind::Special: printSelector(source.value); break;
      case Source::Kind::Literal: printLiteral(source.value, isFloat); break;
      case Source::Kind::Symbol: writer_.printSymbol(source.value); break;
      case Source::Kind::Constant: writer_ << "constant(" << +source.unit << ", " << source.value << ')'; break;
      case Source::Kind::Previous:
        writer_ << "previous(" << kSlotNames[source.unit] << ", %" << source.value << ')';
        break;
    }
    text::printBracedFields(writer_, record, defaults);
  }

  void printSelector(uint32_t selector) {
    static constexpr std::string_view kInlineConstants[] = {"0", "1.0", "1", "-1", "0.5"};
    writer_ << (selector == selector::kQueue ? "queue" : kInlineConstants[selector - selector::kZero]);
  }

  void printLiteral(uint32_t bits, bool isFloat) {
    const bool hasInlineConstant = !Source::fromBits(bits).isLiteral();
    writer_ << (hasInlineConstant ? "literal(" : "");
    writer_.printConstant(bits, 32, isFloat);
    writer_ << (hasInlineConstant ? ")" : "");
  }

  const Function& function_;
  const text::Writer& writer_;
  IdVector<Reg, RegInfo> printedInfos_;  // what the text so far says about each register
};

}  // namespace

void printMachineIr(const Function& function, const text::Writer& writer) {
  Printer(function, writer).printFunction();
}

std::string formatInst(const Inst& inst) {
  std::string text, symbolName;
  llvm::raw_string_ostream stream(text);
  const auto getSymbolName = [&](uint32_t symbol) -> std::string_view {
    return symbolName = std::to_string(symbol);
  };
  const Target anyTarget;
  Printer(Function(), {stream, anyTarget, getSymbolName}).printOperation(inst);
  return text;
}

}  // namespace riptide::r600
