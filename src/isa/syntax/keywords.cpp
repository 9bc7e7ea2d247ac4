// The keyword tables of the assembly syntax, and the order of operands in assembly text.
#include "isa/syntax/keywords.h"

#include "isa/operands.h"

namespace riptide::isa::syntax {
namespace {

constexpr uint32_t packRegister32(PhysicalRegister reg) { return reg.getNumber() | 1 << 16; }
constexpr uint32_t packRegister64(PhysicalRegister reg) { return reg.getNumber() | 2 << 16; }

// clang-format off
constexpr Keyword kRegisters[] = {
    {"vcc", packRegister64(reg::kVcc)}, {"vcc_lo", packRegister32(reg::kVcc)}, {"vcc_hi", packRegister32(reg::kVcc + 1)},
    {"exec", packRegister64(reg::kExec)}, {"exec_lo", packRegister32(reg::kExec)}, {"exec_hi", packRegister32(reg::kExec + 1)},
    {"m0", packRegister32(reg::kM0)}, {"null", packRegister32(reg::kNull)},
    {"flat_scratch", packRegister64(reg::kFlatScratch)}, {"flat_scratch_lo", packRegister32(reg::kFlatScratch)},
    {"flat_scratch_hi", packRegister32(reg::kFlatScratch + 1)},
    {"xnack_mask", packRegister64(reg::kXnackMask)}, {"xnack_mask_lo", packRegister32(reg::kXnackMask)},
    {"xnack_mask_hi", packRegister32(reg::kXnackMask + 1)},
    {"tba", packRegister64(reg::kTba)}, {"tba_lo", packRegister32(reg::kTba)}, {"tba_hi", packRegister32(reg::kTba + 1)},
    {"tma", packRegister64(reg::kTma)}, {"tma_lo", packRegister32(reg::kTma)}, {"tma_hi", packRegister32(reg::kTma + 1)},
    {"src_shared_base", packRegister32(reg::kSharedBase)}, {"src_shared_limit", packRegister32(reg::kSharedLimit)},
    {"src_private_base", packRegister32(reg::kPrivateBase)}, {"src_private_limit", packRegister32(reg::kPrivateLimit)},
    {"src_pops_exiting_wave_id", packRegister32(reg::kPopsExitingWaveId)}, {"src_lds_direct", packRegister32(reg::kLdsDirect)},
    {"src_vccz", packRegister32(reg::kVccZ)}, {"src_execz", packRegister32(reg::kExecZ)}, {"src_scc", packRegister32(reg::kScc)},
    {"shared_base", packRegister32(reg::kSharedBase)}, {"shared_limit", packRegister32(reg::kSharedLimit)},
    {"private_base", packRegister32(reg::kPrivateBase)}, {"private_limit", packRegister32(reg::kPrivateLimit)},
    {"lds_direct", packRegister32(reg::kLdsDirect)}, {"vccz", packRegister32(reg::kVccZ)}, {"execz", packRegister32(reg::kExecZ)},
    {"scc", packRegister32(reg::kScc)},
};

constexpr Keyword kFlags[] = {
    {"idxen", flag::kIdxen}, {"offen", flag::kOffen}, {"addr64", flag::kAddr64}, {"unorm", flag::kUnorm},
    {"glc", flag::kGlc, 6, 11}, {"slc", flag::kSlc}, {"dlc", flag::kDlc}, {"scc", flag::kSc1},
    {"sc0", flag::kGlc, 9, 9}, {"nt", flag::kSlc, 9, 9}, {"sc1", flag::kSc1, 9, 9},
    {"lds", flag::kLds}, {"r128", flag::kR128}, {"a16", flag::kA16}, {"tfe", flag::kTfe}, {"lwe", flag::kLwe},
    {"da", flag::kDa}, {"d16", flag::kD16}, {"gds", flag::kGds}, {"done", flag::kDone},
    {"compr", flag::kCompressed}, {"vm", flag::kValidMask}, {"row_en", flag::kRowEnable}, {"clamp", flag::kClamp},
};

constexpr Keyword kDims[] = {
    {"1D", 0}, {"2D", 1}, {"3D", 2}, {"CUBE", 3}, {"1D_ARRAY", 4}, {"2D_ARRAY", 5}, {"2D_MSAA", 6},
    {"2D_MSAA_ARRAY", 7},
};

constexpr Keyword kScopes[] = {{"SCOPE_CU", 0}, {"SCOPE_SE", 1}, {"SCOPE_DEV", 2}, {"SCOPE_SYS", 3}};

// At system scope, value 3 is named BYPASS. These tables store it as 3 + 8.
constexpr Keyword kLoadPolicies[] = {
    {"TH_LOAD_RT", 0}, {"TH_LOAD_NT", 1}, {"TH_LOAD_HT", 2}, {"TH_LOAD_LU", 3}, {"TH_LOAD_NT_RT", 4},
    {"TH_LOAD_RT_NT", 5}, {"TH_LOAD_NT_HT", 6}, {"TH_LOAD_BYPASS", 11}, {"TH_DEFAULT", 0},
};
constexpr Keyword kStorePolicies[] = {
    {"TH_STORE_RT", 0}, {"TH_STORE_NT", 1}, {"TH_STORE_HT", 2}, {"TH_STORE_WB", 3}, {"TH_STORE_NT_RT", 4},
    {"TH_STORE_RT_NT", 5}, {"TH_STORE_NT_HT", 6}, {"TH_STORE_NT_WB", 7}, {"TH_STORE_BYPASS", 11}, {"TH_DEFAULT", 0},
};
constexpr Keyword kAtomicPolicies[] = {
    {"TH_ATOMIC_RT", 0}, {"TH_ATOMIC_RETURN", 1}, {"TH_ATOMIC_RT_RETURN", 1}, {"TH_ATOMIC_NT", 2},
    {"TH_ATOMIC_NT_RETURN", 3}, {"TH_ATOMIC_CASCADE_RT", 4}, {"TH_ATOMIC_CASCADE_NT", 6}, {"TH_DEFAULT", 0},
};

constexpr Keyword kSdwaSelects[] = {
    {"BYTE_0", 0}, {"BYTE_1", 1}, {"BYTE_2", 2}, {"BYTE_3", 3}, {"WORD_0", 4}, {"WORD_1", 5}, {"DWORD", 6},
};
constexpr Keyword kSdwaUnused[] = {{"UNUSED_PAD", 0}, {"UNUSED_SEXT", 1}, {"UNUSED_PRESERVE", 2}};

// Names without the HW_REG_ prefix. The printer uses only those that every processor of a generation has.
constexpr Keyword kHwRegs[] = {
    {"WAVE_MODE", 1, 12}, {"WAVE_STATUS", 2, 12}, {"WAVE_STATE_PRIV", 4, 12}, {"WAVE_GPR_ALLOC", 5, 12},
    {"WAVE_LDS_ALLOC", 6, 12}, {"PERF_SNAPSHOT_DATA", 10, 12}, {"PERF_SNAPSHOT_PC_LO", 11, 12},
    {"PERF_SNAPSHOT_PC_HI", 12, 12}, {"PERF_SNAPSHOT_DATA1", 15, 12}, {"PERF_SNAPSHOT_DATA2", 16, 12},
    {"WAVE_EXCP_FLAG_PRIV", 17, 12}, {"WAVE_EXCP_FLAG_USER", 18, 12}, {"WAVE_TRAP_CTRL", 19, 12},
    {"WAVE_SCRATCH_BASE_LO", 20, 12}, {"WAVE_SCRATCH_BASE_HI", 21, 12}, {"WAVE_HW_ID1", 23, 12},
    {"WAVE_HW_ID2", 24, 12}, {"WAVE_SCHED_MODE", 26, 12}, {"SHADER_CYCLES_LO", 29, 12}, {"SHADER_CYCLES_HI", 30, 12},
    {"WAVE_DVGPR_ALLOC_LO", 31, 12}, {"WAVE_DVGPR_ALLOC_HI", 32, 12},
    {"MODE", 1}, {"STATUS", 2}, {"TRAPSTS", 3, 6, 11}, {"HW_ID", 4, 6, 9}, {"GPR_ALLOC", 5}, {"LDS_ALLOC", 6},
    {"IB_STS", 7}, {"SH_MEM_BASES", 15, 9, 11}, {"TBA_LO", 16, 9, 10}, {"TBA_HI", 17, 9, 10}, {"TMA_LO", 18, 9, 10},
    {"TMA_HI", 19, 9, 10}, {"PERF_SNAPSHOT_PC_LO", 18, 11, 11}, {"PERF_SNAPSHOT_PC_HI", 19, 11, 11},
    {"FLAT_SCR_LO", 20, 10, 11}, {"FLAT_SCR_HI", 21, 10, 11}, {"HW_ID1", 23, 10}, {"HW_ID2", 24, 10},
    {"POPS_PACKER", 25, 10, 10}, {"PERF_SNAPSHOT_DATA", 27, 11, 11}, {"SHADER_CYCLES", 29, 11, 11},
    // Processor-specific registers, stored as ID + 64 so that only the parser matches them.
    {"XCC_ID", 84, 9, 9}, {"XNACK_MASK", 86, 10, 10}, {"SHADER_CYCLES", 93, 10, 10},
};

constexpr Keyword kMessages[] = {
    {"MSG_INTERRUPT", 1}, {"MSG_GS", 2, 6, 10}, {"MSG_HS_TESSFACTOR", 2, 11}, {"MSG_GS_DONE", 3, 6, 10},
    {"MSG_DEALLOC_VGPRS", 3, 11}, {"MSG_SAVEWAVE", 4, 8, 10}, {"MSG_STALL_WAVE_GEN", 5, 9, 11},
    {"MSG_HALT_WAVES", 6, 9, 11}, {"MSG_ORDERED_PS_DONE", 7, 9, 10}, {"MSG_EARLY_PRIM_DEALLOC", 8, 9, 10},
    {"MSG_GS_ALLOC_REQ", 9, 9}, {"MSG_GET_DOORBELL", 10, 9, 10}, {"MSG_GET_DDID", 11, 10, 10},
    {"MSG_SYSMSG", 15, 6, 10}, {"MSG_RTN_GET_DOORBELL", 128, 11}, {"MSG_RTN_GET_DDID", 129, 11},
    {"MSG_RTN_GET_TMA", 130, 11}, {"MSG_RTN_GET_REALTIME", 131, 11}, {"MSG_RTN_SAVE_WAVE", 132, 11},
    {"MSG_RTN_GET_TBA", 133, 11}, {"MSG_RTN_GET_TBA_TO_PC", 134, 11}, {"MSG_RTN_GET_SE_AID_ID", 135, 12},
};
constexpr Keyword kGsOperations[] = {{"GS_OP_NOP", 0}, {"GS_OP_CUT", 1}, {"GS_OP_EMIT", 2}, {"GS_OP_EMIT_CUT", 3}};
constexpr Keyword kSystemOperations[] = {
    {"SYSMSG_OP_ECC_ERR_INTERRUPT", 1}, {"SYSMSG_OP_REG_RD", 2}, {"SYSMSG_OP_HOST_TRAP_ACK", 3, 6, 8},
    {"SYSMSG_OP_TTRACE_PC", 4},
};

constexpr Keyword kDelayCauses[] = {
    {"NO_DEP", 0}, {"VALU_DEP_1", 1}, {"VALU_DEP_2", 2}, {"VALU_DEP_3", 3}, {"VALU_DEP_4", 4}, {"TRANS32_DEP_1", 5},
    {"TRANS32_DEP_2", 6}, {"TRANS32_DEP_3", 7}, {"FMA_ACCUM_CYCLE_1", 8}, {"SALU_CYCLE_1", 9}, {"SALU_CYCLE_2", 10},
    {"SALU_CYCLE_3", 11},
};
constexpr Keyword kDelaySkips[] = {{"SAME", 0}, {"NEXT", 1}, {"SKIP_1", 2}, {"SKIP_2", 3}, {"SKIP_3", 4}, {"SKIP_4", 5}};

constexpr Keyword kIndexModes[] = {{"SRC0", 1}, {"SRC1", 2}, {"SRC2", 4}, {"DST", 8}};
constexpr Keyword kParameters[] = {{"p10", 0}, {"p20", 1}, {"p0", 2}};

constexpr Keyword kDataFormats[] = {
    {"INVALID", 0}, {"8", 1}, {"16", 2}, {"8_8", 3}, {"32", 4}, {"16_16", 5}, {"10_11_11", 6}, {"11_11_10", 7},
    {"10_10_10_2", 8}, {"2_10_10_10", 9}, {"8_8_8_8", 10}, {"32_32", 11}, {"16_16_16_16", 12}, {"32_32_32", 13},
    {"32_32_32_32", 14}, {"RESERVED_15", 15},
};
constexpr Keyword kNumberFormats[] = {
    {"UNORM", 0}, {"SNORM", 1}, {"USCALED", 2}, {"SSCALED", 3}, {"UINT", 4}, {"SINT", 5}, {"SNORM_OGL", 6, 6, 7},
    {"RESERVED_6", 6, 8, 9}, {"FLOAT", 7},
};

// For each data format, a bit mask of its valid numeric formats. A unified format is the 1-based rank of its bit.
constexpr uint8_t kGfx10Formats[] = {0, 0x3f, 0xbf, 0x3f, 0xb0, 0xbf, 0xbf, 0xbf, 0x3f, 0x3f, 0x3f, 0xb0, 0xbf, 0xb0, 0xb0};
constexpr uint8_t kGfx11Formats[] = {0, 0x3f, 0xbf, 0x3f, 0xb0, 0xbf, 0x80, 0x80, 0x33, 0x3f, 0x3f, 0xb0, 0xbf, 0xb0, 0xb0};
// clang-format on

bool isGenerationInRange(Generation generation, unsigned minGeneration, unsigned maxGeneration) {
  const unsigned number = getMajorVersion(generation);
  return number >= minGeneration && number <= maxGeneration;
}

void addSlots(AsmOperandList& operands, const OpInfo& opInfo, unsigned first, unsigned end) {
  for (unsigned slot = first; slot < end; ++slot)
    if (getOperandInfo(opInfo, slot).type != OperandType::None) operands.addOperand(uint8_t(slot));
}

void addSmemOperands(AsmOperandList& operands, const OpInfo& opInfo, Op op) {
  const bool isProbe = op == Op::s_atc_probe || op == Op::s_atc_probe_buffer;
  if (isProbe) operands.addOperand(kControl);
  if (opInfo.srcCount > 2 || opInfo.dstCount > 0) operands.addOperand(opInfo.srcCount > 2 ? kSrc2 : kDst0);
  addSlots(operands, opInfo, kSrc0, kSrc1);
  if (opInfo.immediate != Immediate::None && !isProbe) {
    for (const uint8_t item : {uint8_t{kOffset}, uint8_t{kSrc1}, uint8_t{kControl}}) operands.addOperand(item);
  } else if (opInfo.srcCount > 0) {
    operands.addOperand(kSmemOffset);
  }
}

}  // namespace

std::span<const Keyword> getKeywords(KeywordTable table) {
  switch (table) {
    case KeywordTable::Register: return kRegisters;
    case KeywordTable::Flag: return kFlags;
    case KeywordTable::Dim: return kDims;
    case KeywordTable::Scope: return kScopes;
    case KeywordTable::LoadPolicy: return kLoadPolicies;
    case KeywordTable::StorePolicy: return kStorePolicies;
    case KeywordTable::AtomicPolicy: return kAtomicPolicies;
    case KeywordTable::SdwaSelect: return kSdwaSelects;
    case KeywordTable::SdwaUnused: return kSdwaUnused;
    case KeywordTable::HwReg: return kHwRegs;
    case KeywordTable::Message: return kMessages;
    case KeywordTable::GsOperation: return kGsOperations;
    case KeywordTable::SystemOperation: return kSystemOperations;
    case KeywordTable::DelayCause: return kDelayCauses;
    case KeywordTable::DelaySkip: return kDelaySkips;
    case KeywordTable::IndexMode: return kIndexModes;
    case KeywordTable::Parameter: return kParameters;
    case KeywordTable::DataFormat: return kDataFormats;
    case KeywordTable::NumberFormat: return kNumberFormats;
  }
  return {};
}

std::string_view findKeywordText(KeywordTable table, uint32_t value, Generation generation) {
  for (const Keyword& keyword : getKeywords(table))
    if (keyword.value == value && isGenerationInRange(generation, keyword.minGeneration, keyword.maxGeneration))
      return keyword.text;
  return {};
}

std::optional<uint32_t> findKeywordValue(KeywordTable table, std::string_view text, Generation generation) {
  for (const Keyword& keyword : getKeywords(table))
    if (text == keyword.text && isGenerationInRange(generation, keyword.minGeneration, keyword.maxGeneration))
      return keyword.value;
  return std::nullopt;
}

KeywordTable getCachePolicyTable(const OpInfo& opInfo) {
  if (opInfo.hasTrait(trait::kAtomic)) return KeywordTable::AtomicPolicy;
  return opInfo.hasTrait(trait::kStore) ? KeywordTable::StorePolicy : KeywordTable::LoadPolicy;
}

std::optional<uint32_t> getUnifiedFormat(unsigned dataFormat, unsigned numberFormat, Generation generation) {
  const std::span<const uint8_t> formats = generation == Generation::Gfx10 ? kGfx10Formats : kGfx11Formats;
  if (dataFormat >= formats.size() || (formats[dataFormat] >> numberFormat & 1) == 0) return std::nullopt;
  uint32_t number = 0;
  for (unsigned bit = 0; bit <= dataFormat * 8 + numberFormat; ++bit) number += formats[bit / 8] >> bit % 8 & 1;
  return number;
}

bool IndexedKeyword::isAvailableIn(Generation generation) const {
  return isGenerationInRange(generation, minGeneration, maxGeneration);
}

const IndexedKeyword* findIndexedKeyword(std::span<const IndexedKeyword> keywords, uint32_t value,
                                         Generation generation) {
  for (const IndexedKeyword& keyword : keywords)
    if (keyword.containsValue(value) && keyword.isAvailableIn(generation)) return &keyword;
  return nullptr;
}

std::span<const DepCounter> getDepCounters(const Target& target) {
  return std::span(kDepCounters).subspan(target.hasFeature(Feature::Gfx103Insts) ? 0 : 1);
}

AsmOperandList getAsmOperands(const Inst& inst, const Target& target) {
  const OpInfo& opInfo = getOpInfo(inst.op);
  const bool hasResult = getOperandDwordCount(inst, kDst0, target) != 0;
  AsmOperandList operands;
  if (opInfo.format == Format::Smem) {
    addSmemOperands(operands, opInfo, inst.op);
  } else if (isBufferOrImage(opInfo.format)) {
    if (hasResult || opInfo.src[1].type != OperandType::None)
      operands.addOperand(opInfo.hasTrait(trait::kLoad) ? kDst0 : kSrc1);
    if (opInfo.format == Format::Mimg) {
      operands.addOperand(kImageAddress);
    } else {
      addSlots(operands, opInfo, kSrc0, kSrc1);
    }
    addSlots(operands, opInfo, kSrc2, kScaleB);
  } else if (opInfo.immediate == Immediate::Attribute) {
    addSlots(operands, opInfo, kDst0, kSrc1);
    if (inst.op == Op::v_interp_mov_f32) operands.addOperand(kParameter);
    operands.addOperand(kImmediate);
    addSlots(operands, opInfo, kSrc1, kSrc2);
  } else {
    const bool immediateIsFirst = opInfo.immediate == Immediate::HwReg && !hasResult;
    if (immediateIsFirst) operands.addOperand(kImmediate);
    if (opInfo.format == Format::Export) operands.addOperand(kExportTarget);
    addSlots(operands, opInfo, hasResult ? kDst0 : kDst1, getEndSlot(opInfo));
    if (opInfo.immediate != Immediate::None && !immediateIsFirst) operands.addOperand(kImmediate);
  }
  return operands;
}

AsmOperandList getOpSelSlots(const OpInfo& opInfo, unsigned count) {
  if (opInfo.hasTrait(trait::kScaled)) return {{kSrc3, kScaleB}, 2};
  AsmOperandList slots{{kSrc0, kSrc1, kSrc2, kDst0}, uint8_t(count)};
  if (opInfo.format != Format::Vop3p && count == opInfo.srcCount + 1U) slots.entries[opInfo.srcCount] = kDst0;
  return slots;
}

AsmOperandList getByteSelectSlots(const OpInfo& opInfo) {
  return opInfo.srcCount == 1 ? AsmOperandList{{kSrc1, kSrc0}, 2} : AsmOperandList{{kSrc2, kDst0}, 2};
}

}  // namespace riptide::isa::syntax
