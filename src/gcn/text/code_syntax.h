// The fields of the text of gcn::Code, shared by print_code.cpp and parse_code.cpp.
//
// An instruction is a line of assembly, followed in braces by the members that the assembler would not reproduce.
#pragma once

#include "gcn/text/mir_syntax.h"
#include "isa/operands.h"

namespace riptide::gcn {

inline constexpr std::string_view kLabelPrefix = ".L";
/// Stands for an isa::Inst with default members, for instructions that have no assembly syntax.
inline constexpr std::string_view kRawInstKeyword = ".inst";

inline constexpr std::string_view kFixupNames[] = {"none",     "label",    "label_lo",     "label_hi",
                                                   "rel32_lo", "rel32_hi", "got_rel32_lo", "got_rel32_hi",
                                                   "abs32_lo", "abs32_hi"};

struct CodeInstRecord {
  isa::Inst inst;
  std::optional<ir::SourceInstructionId> sourceId;  // set if the instruction was lowered from machine IR
  bool inheritsSource = false;                      // from the next instruction, like a reload
};

/// Assembles one instruction, label or VOPD pair, which need not be legal. Throws Error if it is malformed.
llvm::SmallVector<isa::Inst, 2> assembleStatement(std::string_view statement, const Target& target,
                                                  llvm::function_ref<uint32_t(std::string_view)> findLabel,
                                                  llvm::function_ref<uint32_t(std::string_view)> findSymbol);

}  // namespace riptide::gcn

namespace riptide::text {

void mapFields(auto& io, gcn::Code& record, const gcn::Code& defaults) {
  RIPTIDE_FIELD("entry_point", isEntryPoint);
  RIPTIDE_FIELD("vgprs", vgprCount);
  RIPTIDE_FIELD("labels", labelCount, Range{0, 1 << 24});
  RIPTIDE_FIELD("long_branch_sgpr", longBranchSgpr, Register{});
  RIPTIDE_FIELD("uses_long_branch_sgpr", usesLongBranchSgpr);
}

void mapFields(auto& io, isa::Operand& record, const isa::Operand& defaults) {
  RIPTIDE_FIELD("code", code, OperandName{});
  RIPTIDE_FIELD("dwords", dwordCount, Range{0, 32});
  RIPTIDE_FLAGS(mods, kSourceModifiers);
}

void mapFields(auto& io, gcn::CodeInstRecord& record, const gcn::CodeInstRecord& defaults) {
  RIPTIDE_FIELD("op", inst.op, Mnemonic{});
  RIPTIDE_FIELD("form", inst.form, Keyword{kFormNames});
  RIPTIDE_FIELD("dst0", inst.dst[0]);
  RIPTIDE_FIELD("dst1", inst.dst[1]);
  RIPTIDE_FIELD("src0", inst.src[0]);
  RIPTIDE_FIELD("src1", inst.src[1]);
  RIPTIDE_FIELD("src2", inst.src[2]);
  RIPTIDE_FIELD("src3", inst.src[3]);
  if (isa::hasLiteral(record.inst)) RIPTIDE_FIELD("literal", inst.literal, Hex{});
  mapFields(io, record.inst.fields, defaults.inst.fields);
  RIPTIDE_FLAGS(inst.fields.flags, gcn::kHintFlags);
  RIPTIDE_FIELD("fixup", inst.fixup, Keyword{gcn::kFixupNames});
  if (isa::isRelocation(record.inst.fixup))
    RIPTIDE_FIELD("symbol", inst.symbol, Symbol{});
  else if (isOneOf<isa::Fixup::LabelLo, isa::Fixup::LabelHi>(record.inst.fixup))
    RIPTIDE_FIELD("label", inst.symbol);
  RIPTIDE_FIELD("source", sourceId);
  RIPTIDE_FIELD("inherits_source", inheritsSource);
}

}  // namespace riptide::text
