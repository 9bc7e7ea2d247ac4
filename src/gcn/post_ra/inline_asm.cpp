// Substitutes the operands of inline assembly and assembles it.
#include "gcn/post_ra/lower_to_code.h"
#include "isa/assembler/parser.h"
#include "isa/syntax/printer.h"
#include "llvm/ADT/StringRef.h"
#include "support/error.h"

namespace riptide::gcn {
namespace {

/// Expands `${N}`, `${:uid}`, `${:private}`, `${:comment}` and `$$`, the only escapes that remain after import.
std::string substituteOperands(llvm::StringRef remaining, std::span<const Operand> operands, unsigned uniqueId) {
  llvm::SmallVector<const Operand*, 8> asmOperands;
  for (const Operand& operand : operands)
    if (operand.dwordCount != 0) asmOperands.push_back(&operand);
  std::string text;
  for (size_t dollar = 0; (dollar = remaining.find('$')) != llvm::StringRef::npos;) {
    text += remaining.take_front(dollar);
    remaining = remaining.drop_front(dollar + 1);
    if (remaining.consume_front("$")) {
      text += '$';
      continue;
    }
    llvm::StringRef name;
    std::tie(name, remaining) = remaining.drop_front().split('}');
    if (unsigned operandIndex = 0; !name.getAsInteger(10, operandIndex))
      isa::printRegister(text, {asmOperands[operandIndex]->code, asmOperands[operandIndex]->dwordCount});
    else if (name == ":uid" || name == ":private" || name == ":comment")
      text += name == ":uid" ? std::to_string(uniqueId) : name == ":private" ? ".L" : ";";
    else
      throw Unsupported("${" + name.str() + "} in inline assembly");
  }
  return text += remaining;
}

}  // namespace

void appendInlineAsm(Code& code, const Function& function, const Inst& inst, const object::Module& module,
                     unsigned uniqueId) {
  const std::string text =
      substituteOperands(function.source->inlineAsms[inst.aux].text, function.getOperands(inst), uniqueId);
  const isa::ParsedAssembly assembly = isa::parseAssembly(text, module.target);
  for (isa::Inst assembled : assembly.insts) {
    if (assembled.op == isa::Op::label || assembled.fixup == isa::Fixup::Label)
      assembled.fields.offset += int32_t(code.labelCount);
    if (assembled.fixup == isa::Fixup::LabelLo || assembled.fixup == isa::Fixup::LabelHi) {
      assembled.symbol += code.labelCount;
      assembled.literal += code.labelCount;
    } else if (isa::isRelocation(assembled.fixup)) {
      const std::string& name = assembly.symbols[assembled.symbol];
      const auto symbol = std::ranges::find(module.symbols, name, &object::Symbol::name);
      if (symbol == module.symbols.end())
        throw Unsupported("the symbol " + name + " in inline assembly, which the module does not declare");
      assembled.symbol = uint32_t(symbol - module.symbols.begin());
    }
    code.insts.push_back(assembled);
  }
  code.labelCount += uint32_t(assembly.labels.size());
}

}  // namespace riptide::gcn
