// The keywords, fields and defaults of machine IR's text, shared by print_mir.cpp and parse_mir.cpp.
#pragma once

#include "gcn/code.h"
#include "gcn/frame/frame.h"
#include "ir/syntax.h"
#include "isa/waitcnt.h"

namespace riptide::gcn {

// clang-format off
inline constexpr std::string_view kPseudoNames[] = {
    "", "copy", "undef", "entry", "branch", "address", "call", "return", "asm", "soft_wait", "trap",
    "sched_barrier", "spill", "reload", "exec_mode_copy", "kill", "live_mask", "early_terminate",
    "skip_if_no_lanes", "parallel_copy"};
static_assert(std::size(kPseudoNames) == size_t(Pseudo::ParallelCopy) + 1);
inline constexpr std::string_view kBankLetters[] = {"s", "v", "a"};

inline constexpr text::Flag kInstFlags[] = {
    {"glued", Inst::kGlued}, {"side_effects", Inst::kHasSideEffects}, {"fence", Inst::kFence},
    {"boundary", Inst::kSchedulingBoundary}, {"exact_mask", Inst::kExactMask}};
inline constexpr text::Flag kHintFlags[] = {
    {"soft", hint::kSoftWait}, {"invariant", hint::kInvariantLoad}, {"async", isa::async_hint::kLoad},
    {"async_mark", isa::async_hint::kMark}, {"async_wait", isa::async_hint::kWait}};
inline constexpr text::Flag kOperandFlags[] = {
    {"precolored", Operand::kPrecolored}, {"early_clobber", Operand::kEarlyClobber}, {"tied", Operand::kTied},
    {"tied_or_disjoint", Operand::kTiedOrDisjoint}, {"kill", Operand::kKill}, {"first_kill", Operand::kFirstKill}};
inline constexpr text::Flag kConstraintFlags[] = {
    {"precolored", Operand::kPrecolored}, {"early_clobber", Operand::kEarlyClobber}, {"tied", Operand::kTied},
    {"tied_or_disjoint", Operand::kTiedOrDisjoint}, {"tuple", Inst::kHasTuple}};
inline constexpr text::Flag kOperandKindFlags[] = {
    {"sgpr", getKindBit(OperandKind::Sgpr)}, {"vgpr", getKindBit(OperandKind::Vgpr)},
    {"agpr", getKindBit(OperandKind::Agpr)}, {"physical", getKindBit(OperandKind::Physical)},
    {"constant", getKindBit(OperandKind::Constant)}, {"frame_size", getKindBit(OperandKind::FrameSize)},
    {"undef", getKindBit(OperandKind::Undef)}};
inline constexpr text::Flag kMemoryKindFlags[] = {
    {"vector_loads", memory::kVectorLoads}, {"vector_stores", memory::kVectorStores}, {"lds", memory::kLds},
    {"scalar", memory::kScalar}};
// clang-format on

inline constexpr auto kPreloadedValueFlags = [] {
  std::array<text::Flag, std::size(ir::kPreloadedValueNames)> flags;
  for (unsigned i = 0; i < flags.size(); ++i) flags[i] = {ir::kPreloadedValueNames[i], 1U << i};
  return flags;
}();

/// The format of a RegisterSet: `[0-7, 12]`.
struct RegisterRanges {};

/// An instruction with the entries of the source function's tables that belong to it.
struct InstRecord {
  Inst inst;
  std::optional<ir::MemoryOperand> access;
  ir::InlineAsm assembly;
  ir::SourceInstructionId sourceId = 0;
};

/// One dword of an operand. `info` is printed at the first occurrence of a virtual register.
struct OperandRecord {
  Operand operand;
  VirtualRegisterInfo info;
};

struct CalleeRecord {
  uint32_t symbol = ir::kIndirect;
  RegisterSet preservedVgprs;
};

/// Returns the flags that `!` stands for.
constexpr uint8_t getKillFlags(bool isDef) { return isDef ? Operand::kKill : Operand::kKill | Operand::kFirstKill; }

/// Returns the instruction that a mnemonic or the name of `pseudo` stands for.
Inst makeDefaultInst(Pseudo pseudo, isa::Op op);

/// Returns the function that a text without a `properties` line stands for.
Function makeDefaultFunction();

/// Sets the members of `inst` that summarise `operands`, as the pass that usually creates it does.
void summarizeOperands(Inst& inst, std::span<const Operand> operands);

/// Encodes `bits` in `operand`, whose slot and width are set. Returns false if neither an inline constant nor a
/// literal can represent them.
bool encodeConstant(const Inst& inst, uint64_t bits, const Target& target, Operand& operand);

}  // namespace riptide::gcn

namespace riptide::text {

void mapFields(auto& io, gcn::ScratchInputs& record, const gcn::ScratchInputs& defaults) {
  RIPTIDE_FIELD("wave_offset", waveOffset, Register{});
  RIPTIDE_FIELD("flat_init", flatInit, Register{});
  RIPTIDE_FIELD("relocated_base", relocatedSgprBase, Register{});
  RIPTIDE_FIELD("pal_table", palTable, Register{});
}

void mapFields(auto& io, gcn::Frame& record, const gcn::Frame& defaults) {
  constexpr Range kRegisterCount{0, kRegistersPerBank};
  RIPTIDE_FIELD("sgpr_budget", budget.sgprCount, Range{2, kMaxSgprCount});
  RIPTIDE_FIELD("vgpr_budget", budget.vgprCount, Range{1, kRegistersPerBank});
  RIPTIDE_FIELD("agpr_budget", budget.agprCount, kRegisterCount);
  RIPTIDE_FIELD("max_waves", budget.maxWaveCount, Range{1, UINT8_MAX});
  RIPTIDE_FIELD("object_bytes", objectBytes);
  RIPTIDE_FIELD("written_sgprs", writtenRegisters[0], gcn::RegisterRanges{});
  RIPTIDE_FIELD("written_vgprs", writtenRegisters[1], gcn::RegisterRanges{});
  RIPTIDE_FIELD("written_agprs", writtenRegisters[2], gcn::RegisterRanges{});
  RIPTIDE_FIELD("sgpr_spill_slots", spillSlotCounts[0]);
  RIPTIDE_FIELD("vgpr_spill_slots", spillSlotCounts[1]);
  RIPTIDE_FIELD("agpr_spill_slots", spillSlotCounts[2]);
  RIPTIDE_FIELD("slots_in_agprs", agprSlotCount, kRegisterCount);
  RIPTIDE_FIELD("first_spill_agpr", firstSpillAgpr, Register{});
  RIPTIDE_FIELD("sgpr_spill_vgprs", sgprSpillVgprs, Register{});
  RIPTIDE_FIELD("reserved_spill_vgprs", reservedSpillVgprCount, kRegisterCount);
  RIPTIDE_FIELD("slots_in_lanes", laneSlotCount);
  RIPTIDE_FIELD("wwm_vgprs", wwmVgprs, gcn::RegisterRanges{});
  RIPTIDE_FIELD("scratch_sgpr_pair", scratchSgprPair, Register{});
  RIPTIDE_FIELD("agpr_copy_vgpr0", agprCopyVgprs[0], Register{});
  RIPTIDE_FIELD("agpr_copy_vgpr1", agprCopyVgprs[1], Register{});
  RIPTIDE_FIELD("has_scratch", hasScratch);
  RIPTIDE_FIELD("scratch_inputs", scratchInputs);
}

void mapFields(auto& io, gcn::Function& record, const gcn::Function& defaults) {
  RIPTIDE_FIELD("banks", usedBankMask, FlagSet{std::span(gcn::kOperandKindFlags).first(3)});
  RIPTIDE_FIELD("preloaded", preloadedValueMask, FlagSet{gcn::kPreloadedValueFlags});
  RIPTIDE_FIELD("workitem_id_dimensions", workitemIdDimensions, Range{1, 3});
  RIPTIDE_FIELD("starts_with_full_exec", startsWithFullExec);
  RIPTIDE_FIELD("has_calls", hasCalls);
  RIPTIDE_FIELD("uses_stack", usesStack);
  RIPTIDE_FIELD("uses_flat", usesFlat);
  RIPTIDE_FIELD("call_preserved_vgprs", callPreservedVgprs.acrossAllCalls, gcn::RegisterRanges{});
}

void mapFields(auto& io, gcn::CalleeRecord& record, const gcn::CalleeRecord& defaults) {
  RIPTIDE_FIELD("symbol", symbol, Symbol{});
  RIPTIDE_FIELD("preserved_vgprs", preservedVgprs, gcn::RegisterRanges{});
}

void mapFields(auto& io, gcn::OperandRecord& record, const gcn::OperandRecord& defaults) {
  RIPTIDE_FLAGS(operand.modifiers, kSourceModifiers);
  RIPTIDE_FLAGS(operand.flags, gcn::kOperandFlags);
  RIPTIDE_FIELD("slot", operand.slot);
  if (!isVirtualRegister(record.operand.kind)) {
    RIPTIDE_FIELD("dwords", operand.dwordCount);
    RIPTIDE_FIELD("code", operand.code, OperandName{});
    if (record.operand.kind == gcn::OperandKind::Constant) RIPTIDE_FIELD("value", operand.value, Hex{});
    return;
  }
  RIPTIDE_FIELD("def", operand.tiedDefIndex);
  RIPTIDE_FIELD("multiple_defs", info.hasMultipleDefs);
  RIPTIDE_FIELD("lane_mask", info.isLaneMask);
  RIPTIDE_FIELD("remat", info.isRematerializable);
  if (record.info.isRematerializable) RIPTIDE_FIELD("value", info.constantValue, Hex{});
  RIPTIDE_FIELD("tuple", info.tuple.index);
  RIPTIDE_FIELD("tuple_index", info.tupleIndex);
}

/// Maps Inst::aux, and Fields::offset where a pseudo-instruction gives it another meaning.
void mapPseudoFields(auto& io, gcn::InstRecord& record, const gcn::InstRecord& defaults) {
  using gcn::Pseudo;
  constexpr Range kSpillSlot{0, 1 << 20};
  RIPTIDE_FIELD("op", inst.op, Mnemonic{});
  switch (record.inst.pseudo) {
    case Pseudo::Address:
      RIPTIDE_FIELD("symbol", inst.aux, Symbol{});
      RIPTIDE_FIELD("got", inst.fields.offset, Range{0, 1});
      break;
    case Pseudo::Call: RIPTIDE_FIELD("callee", inst.aux, Symbol{}); break;
    case Pseudo::Return: RIPTIDE_FIELD("kind", inst.aux, Keyword{ir::kReturnKindNames}); break;
    case Pseudo::Asm: mapFields(io, record.assembly, defaults.assembly); break;
    case Pseudo::SoftWait: RIPTIDE_FIELD("kinds", inst.fields.offset, FlagSet{gcn::kMemoryKindFlags}); break;
    case Pseudo::Trap: RIPTIDE_FIELD("id", inst.fields.offset); break;
    case Pseudo::Spill:
    case Pseudo::Reload: RIPTIDE_FIELD("slot", inst.aux, kSpillSlot); break;
    case Pseudo::SchedBarrier:
    case Pseudo::ExecModeCopy:
      RIPTIDE_BITS("source_mode", inst.aux, 0xff, Keyword{ir::kExecModeNames});
      RIPTIDE_FLAGS(inst.aux, ir::kSoftWqmFlag);
      break;
    case Pseudo::Kill: RIPTIDE_FLAGS(inst.aux, ir::kKillFlags); break;
    default: break;
  }
}

void mapFields(auto& io, gcn::InstRecord& record, const gcn::InstRecord& defaults) {
  if (record.inst.pseudo == gcn::Pseudo::None) {
    RIPTIDE_FIELD("form", inst.form, Keyword{kFormNames});
    mapFields(io, record.inst.fields, defaults.inst.fields);
    RIPTIDE_FLAGS(inst.fields.flags, gcn::kHintFlags);
  } else {
    mapPseudoFields(io, record, defaults);
  }
  RIPTIDE_FLAGS(inst.flags, gcn::kInstFlags);
  RIPTIDE_FIELD("mode", inst.execMode, Keyword{ir::kExecModeNames});
  RIPTIDE_FIELD("memory", access);
  RIPTIDE_FIELD("constraints", inst.constraints, FlagSet{gcn::kConstraintFlags});
  RIPTIDE_FIELD("operand_kinds", inst.operandKindMask, FlagSet{gcn::kOperandKindFlags});
  RIPTIDE_FIELD("source", sourceId);
}

}  // namespace riptide::text
