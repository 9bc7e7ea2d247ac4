// Converts between isa::Fields and the assembly syntax of immediates and modifiers.
#include "text/isa_fields.h"

#include <vector>

#include "isa/assembler/parse_fields.h"
#include "isa/syntax/print_fields.h"
#include "support/error.h"
#include "text/writer.h"

namespace riptide::text {
namespace {

/// Returns whether the assembly syntax of Fields::offset is more than a number.
bool hasSymbolicImmediate(const isa::OpInfo& info) {
  using enum isa::Immediate;
  return !isOneOf<None, Decimal, Hex, Optional, Branch>(info.immediate);
}

}  // namespace

std::span<const std::string_view> getMnemonics() {
  static const std::vector<std::string_view> mnemonics = [] {
    std::vector<std::string_view> names;
    for (unsigned op = 0; op < isa::kOpCount; ++op) names.push_back(isa::getOpName(isa::Op(op)));
    return names;
  }();
  return mnemonics;
}

isa::Fields assembleModifiers(std::string_view text, isa::Op op, const Target& target) {
  const isa::OpInfo& info = isa::getOpInfo(op);
  isa::syntax::Lexer lexer(text, target);
  isa::Inst inst{.op = op};
  if (info.format == isa::Format::Export) inst.fields.offset = isa::syntax::parseExportTarget(lexer);
  if (hasSymbolicImmediate(info)) inst.fields.offset = isa::syntax::parseImmediate(lexer, info);
  uint32_t sdwaControl = 0;
  if (isa::syntax::parseModifiers(lexer, inst, sdwaControl) == isa::Form::Sdwa) inst.fields.control = sdwaControl;
  return inst.fields;
}

isa::Fields printAssemblyModifiers(const Writer& writer, isa::Op op, isa::Form form, const isa::Fields& fields) {
  const isa::OpInfo& info = isa::getOpInfo(op);
  isa::Inst inst{.op = op, .form = form};
  // The default op_sel_hi bits are not printed, and the operands have the actual ones.
  isa::syntax::Lexer noModifiers("", writer.target);
  uint32_t sdwaControl = 0;
  isa::syntax::parseModifiers(noModifiers, inst, sdwaControl);
  inst.fields = fields;
  inst.fields.flags = 0;
  if (isa::isDsOrVectorMemory(info.format) && !info.hasTrait(isa::trait::kTwoOffsets)) inst.fields.offset = 0;

  std::string text;
  isa::syntax::TextStream stream(text);
  if (info.format == isa::Format::Export) isa::syntax::printExportTarget(stream, fields.offset, writer.target);
  if (hasSymbolicImmediate(info)) isa::syntax::printImmediate(stream, inst, writer.target);
  isa::syntax::printModifiers(stream, inst, writer.target);
  if (text.empty()) return {};
  try {
    const isa::Fields printed = assembleModifiers(text, op, writer.target);
    writer << " <" << llvm::StringRef(text).ltrim() << '>';
    return printed;
  } catch (const Error&) {
    return {};  // the assembler rejects these values, so the caller prints them as numbers
  }
}

}  // namespace riptide::text
