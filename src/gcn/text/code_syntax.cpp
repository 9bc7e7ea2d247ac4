// Assembles one line of the text of gcn::Code.
#include "gcn/text/code_syntax.h"

#include <llvm/ADT/StringRef.h>

#include "isa/assembler/parser.h"

namespace riptide::gcn {

llvm::SmallVector<isa::Inst, 2> assembleStatement(std::string_view statement, const Target& target,
                                                  llvm::function_ref<uint32_t(std::string_view)> findLabel,
                                                  llvm::function_ref<uint32_t(std::string_view)> findSymbol) {
  if (llvm::StringRef(statement).trim() == llvm::StringRef(kRawInstKeyword))
    return {isa::Inst{.symbol = ir::kIndirect}};
  const isa::ParsedAssembly assembly = isa::parseUncheckedStatement(statement, target);
  llvm::SmallVector<isa::Inst, 2> insts(assembly.insts.begin(), assembly.insts.end());
  for (isa::Inst& inst : insts) {
    // An operation with only one encoding has no suffix. The selector gives it form E64, and so does the text.
    const isa::Format format = isa::getFormat(inst.op, target);
    if (inst.form == isa::Form::Native && (format == isa::Format::Vop3 || format == isa::Format::Vop3p) &&
        isa::hasForm(inst.op, isa::Form::E64, target))
      inst.form = isa::Form::E64;
    if (inst.op == isa::Op::label || inst.fixup == isa::Fixup::Label)
      inst.fields.offset = int32_t(findLabel(assembly.labels[inst.fields.offset]));
    if (isa::isRelocation(inst.fixup)) inst.symbol = findSymbol(assembly.symbols[inst.symbol]);
  }
  return insts;
}

}  // namespace riptide::gcn
