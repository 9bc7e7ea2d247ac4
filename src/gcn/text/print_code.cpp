// Prints gcn::Code. Each line of assembly is assembled again, to find the members that it does not express.
#include "gcn/text/code_syntax.h"
#include "gcn/text/text.h"
#include "ir/print.h"
#include "isa/syntax/printer.h"
#include "llvm/ADT/Sequence.h"
#include "text/field_printer.h"

namespace riptide::gcn {
namespace {

class Printer final : isa::NamePrinter {
 public:
  Printer(const Function& function, const text::Writer& writer) : function_(function), writer_(writer) {}

  /// `insts` is one instruction or a VOPD pair.
  void printStatement(std::span<const isa::Inst> insts) const {
    std::string statement;
    isa::print(statement, insts[0], writer_.target, this);
    const llvm::SmallVector<isa::Inst, 2> assembled = tryAssemble(statement, insts[0].symbol);
    if (assembled.size() != insts.size()) {
      for (const isa::Inst& inst : insts) {
        printWithFields(kRawInstKeyword, {&inst, 1}, tryAssemble(kRawInstKeyword, 0));
        writer_ << " ; " << statement << '\n';
      }
      return;
    }
    printWithFields(statement, insts, assembled);
    writer_ << '\n';
  }

 private:
  void appendLabel(std::string& out, uint32_t label) const override {
    (out += kLabelPrefix) += std::to_string(label);
  }

  /// A name that the assembler cannot read makes the statement malformed, so that it is printed as fields.
  void appendSymbol(std::string& out, uint32_t symbol) const override {
    const std::string_view name = writer_.getSymbolName(symbol);
    out += text::isWord(name) ? name : "?";
  }

  /// Returns no instructions if the assembler rejects `statement`.
  llvm::SmallVector<isa::Inst, 2> tryAssemble(std::string_view statement, uint32_t symbol) const {
    const auto findLabel = [](std::string_view name) {
      return uint32_t(std::stoul(std::string(name.substr(kLabelPrefix.size()))));
    };
    try {
      return assembleStatement(statement, writer_.target, findLabel, [&](std::string_view) { return symbol; });
    } catch (const Error&) {
      return {};
    }
  }

  CodeInstRecord makeRecord(const isa::Inst& inst) const {
    if (inst.origin == 0) return {inst};
    const Inst& origin = function_[InstId{inst.origin}];
    if (origin.pseudo == Pseudo::Reload || origin.pseudo == Pseudo::ParallelCopy)
      return {.inst = inst, .inheritsSource = true};
    return {inst, function_.source->sourceMap.getSourceId(origin.origin.index)};
  }

  void printWithFields(std::string_view statement, std::span<const isa::Inst> insts,
                       std::span<const isa::Inst> assembled) const {
    writer_ << (insts[0].op == isa::Op::label ? "" : "  ") << statement;
    text::printBracedFields(writer_, makeRecord(insts[0]), {assembled[0]}, " ");
    if (insts.size() > 1 &&
        text::FieldPrinter(writer_, " {:: ").print(makeRecord(insts[1]), {assembled[1]}).hasPrinted())
      writer_ << '}';
  }

  const Function& function_;
  const text::Writer& writer_;
};

}  // namespace

void printCode(const Code& code, const Function& function, const text::Writer& writer) {
  ir::ReferencedEntries referenced;
  referenced.inlineAsms.insert_range(llvm::seq<uint64_t>(function.source->inlineAsms.size()));
  ir::printDeclarations(*function.source, referenced, writer);
  text::printDeclarationUnlessDefault(writer, "code", code);
  const Printer printer(function, writer);
  for (std::span<const isa::Inst> insts = code.insts; !insts.empty();) {
    const size_t instCount = insts[0].form == isa::Form::DualX ? 2 : 1;
    printer.printStatement(insts.first(instCount));
    insts = insts.subspan(instCount);
  }
}

}  // namespace riptide::gcn
