// The keywords and fields of the SSA IR's text, shared by print.cpp and parse.cpp.
#pragma once

#include "ir/function.h"
#include "ir/vliw.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "text/isa_fields.h"

namespace riptide::ir {

/// Returns the opcodes in lower case with underscores, indexed by Op.
std::span<const std::string_view> getOpKeywords();

constexpr bool isComparison(Op op) { return op == Op::ICmp || op == Op::FCmp || op == Op::FClass; }
/// R600 has no Call, and its Return only ends the program.
constexpr bool hasCallSite(Op op, bool isVliw) { return isOneOf<Op::Call, Op::Return>(op) && !isVliw; }
/// Returns whether the whole immediate of `op` is written between the opcode and the operands.
constexpr bool hasLeadingImmediate(Op op) {
  return isComparison(op) || op == Op::Input || op == Op::Argument || op == Op::TemporalCopy ||
         op == Op::Lifetime || op == Op::ReadRegister || op == Op::WriteRegister || op == Op::AbstractArgument;
}
/// Returns whether the immediate of `op` is a TargetInstInfo or a VliwInstInfo.
constexpr bool hasTargetInstInfo(Op op) {
  return isTargetInst(op) || op == Op::Parameter || op == Op::Interpolate || op == Op::DirectLoad;
}

/// Convert between the payload of the TargetInstInfo of an `op` instruction and the fields that it becomes.
isa::Fields decodePayload(Op op, TargetInstInfo info);
uint32_t encodePayload(Op op, isa::Op targetOp, const isa::Fields& fields);

/// Returns the instruction that the builder creates for `kind`.
Inst makeInputInst(PreloadedValue kind, const Target& target);

/// Recomputes the known bits of all values in text order, starting from none. Calls `overrideKnownBits` after each
/// value, which may replace them before later values read them.
void inferKnownBitsInTextOrder(Function& function, const Target& target,
                               llvm::function_ref<void(Value)> overrideKnownBits);

/// An instruction with the entries of the function's tables that belong to it.
struct InstRecord {
  Inst inst;
  MemoryOperand access;
  MemoryOperand sourceAccess;
  CallSite site;
  AbstractCall call;
  InlineAsm assembly;
  std::optional<uint64_t> possibleOnes;  // these two are set only where they differ from the inferred bits
  std::optional<uint8_t> signBitCount;
  SourceInstructionId sourceId = 0;
  bool isVliw = false;
  std::span<const std::string_view> vliwOpcodeNames;
};

// clang-format off
/// Indexed by Comparison::outcomes, plus 8 for a signed integer comparison.
inline constexpr std::string_view kIntegerPredicateNames[] = {
    "never", "eq", "ugt", "uge", "ult", "ule", "ne", "always",
    "snever", "seq", "sgt", "sge", "slt", "sle", "sne", "salways"};
inline constexpr std::string_view kFloatPredicateNames[] = {
    "never", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
    "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "always"};
inline constexpr std::string_view kPreloadedValueNames[] = {
    "dispatch_ptr", "queue_ptr", "kernarg_ptr", "implicit_arg_ptr", "dispatch_id",
    "workgroup_id_x", "workgroup_id_y", "workgroup_id_z", "workitem_id_x", "workitem_id_y", "workitem_id_z",
    "workitem_ids", "dynamic_lds", "incoming_arguments", "outgoing_arguments"};
static_assert(std::size(kPreloadedValueNames) == size_t(PreloadedValue::Count));
inline constexpr std::string_view kVliwKindNames[] = {
    "mul_legacy", "rsq_clamped", "dot4", "cube", "kill", "texture", "export", "stream_out", "store_typed",
    "alu", "constant", "read_frame", "write_frame", "rat"};
inline constexpr std::string_view kAddressSpaceNames[] = {
    "flat", "global", "local", "private", "buffer", "gds", "global32"};
inline constexpr std::string_view kFloatFormatNames[] = {"none", "f16", "bf16", "f32", "f64"};
inline constexpr std::string_view kOrderingNames[] = {
    "not_atomic", "relaxed", "acquire", "release", "acq_rel", "seq_cst"};
inline constexpr std::string_view kScopeNames[] = {"thread", "wave", "workgroup", "agent", "system"};
inline constexpr std::string_view kAtomicOpNames[] = {
    "exchange", "compare_exchange", "add", "sub", "and", "or", "xor", "smin", "smax", "umin", "umax", "increment",
    "decrement", "fadd", "fmin", "fmax", "packed_f16_add", "packed_bf16_add", "sub_or_keep", "sub_or_zero",
    "nand", "fsub", "fminimum", "fmaximum", "fminimumnum", "fmaximumnum"};
inline constexpr std::string_view kExecModeNames[] = {"default", "wqm", "exact", "strict_wqm", "strict_wwm"};
inline constexpr std::string_view kReturnKindNames[] = {"to_caller", "chain", "tail_call"};
inline constexpr std::string_view kTailKindNames[] = {"none", "optional", "required"};
inline constexpr std::string_view kConventionNames[] = {"default", "gfx", "chain"};
inline constexpr std::string_view kBankNames[] = {"sgpr", "vgpr", "agpr"};
inline constexpr std::string_view kLifetimeNames[] = {"end", "start"};

inline constexpr text::Flag kInstFlags[] = {
    {"nsw", flag::kNoSignedWrap}, {"nuw", flag::kNoUnsignedWrap}, {"inbounds", flag::kInBounds},
    {"reassoc", flag::kReassociate}, {"nnan", flag::kNoNans}, {"ninf", flag::kNoInfinities},
    {"nsz", flag::kNoSignedZeros}, {"arcp", flag::kAllowReciprocal}, {"contract", flag::kContract},
    {"afn", flag::kApproximateFunctions},
    {"always_divergent", flag::kAlwaysDivergent}, {"always_uniform", flag::kAlwaysUniform},
    {"divergent", flag::kDivergent}, {"vector", flag::kVector}, {"accumulator", flag::kAccumulator}};
inline constexpr text::Flag kTargetInstOptions[] = {
    {"clamp", TargetInstInfo::kClamp}, {"bound_ctrl", TargetInstInfo::kBoundCtrl},
    {"fi", TargetInstInfo::kFetchInactive}, {"tied_input", TargetInstInfo::kLastIsTiedInput},
    {"reads_m0", TargetInstInfo::kLastIsM0}, {"modifiers", TargetInstInfo::kSourceMods}};
/// In the order of abi::kHiddenInputs.
inline constexpr text::Flag kHiddenInputFlags[] = {
    {"dispatch_ptr", 1}, {"queue_ptr", 2}, {"implicit_arg_ptr", 4}, {"dispatch_id", 8}, {"workgroup_id_x", 16},
    {"workgroup_id_y", 32}, {"workgroup_id_z", 64}, {"dynamic_lds", 128}, {"workitem_ids", 256}};
inline constexpr text::Flag kKillFlags[] = {{"demotes", kill::kDemotes}, {"all_lanes", kill::kAllLanes}};
inline constexpr text::Flag kSoftWqmFlag[] = {{"soft", kSoftWqm}};
inline constexpr text::Flag kGotFlag[] = {{"got", uint64_t{1} << 32}};
inline constexpr text::Flag kStartsDivisionFlag[] = {{"starts_division", kStartsDivision}};
inline constexpr text::Flag kDebugTrapFlag[] = {{"debug", 1}};
// clang-format on

}  // namespace riptide::ir

namespace riptide::text {

void mapFields(auto& io, ir::ShaderEntry& record, const ir::ShaderEntry& defaults) {
  RIPTIDE_FIELD("pixel", isPixel);
  RIPTIDE_FIELD("compute", isCompute);
  RIPTIDE_FIELD("merged", isMerged);
  RIPTIDE_FIELD("chain", isChain);
  RIPTIDE_FIELD("preserves_vgprs", preservesVgprs);
  RIPTIDE_FIELD("returns_to_epilog", returnsToEpilog);
  RIPTIDE_FIELD("returns_helper_lanes", returnsHelperLanes);
  RIPTIDE_FIELD("ends_if_all_lanes_killed", endsIfAllLanesKilled);
  RIPTIDE_FIELD("null_export", nullExport);
  RIPTIDE_FIELD("input_sgprs", inputSgprCount);
  RIPTIDE_FIELD("input_vgprs", inputVgprCount);
  RIPTIDE_FIELD("pixel_inputs_enabled", pixelInputsEnabled, Hex{});
  RIPTIDE_FIELD("pixel_inputs_allocated", pixelInputsAllocated, Hex{});
}

void mapFields(auto& io, ir::Attributes& record, const ir::Attributes& defaults) {
  RIPTIDE_FIELD("kernel", isKernel);
  RIPTIDE_FIELD("shader", shader);
  RIPTIDE_FIELD("may_be_inlined", mayBeInlined);
  RIPTIDE_FIELD("makes_calls", makesCalls);
  RIPTIDE_FIELD("dynamic_stack", hasDynamicStack);
  RIPTIDE_FIELD("accesses_stack_top", accessesStackTop);
  RIPTIDE_FIELD("references_agprs", referencesAgprs);
  RIPTIDE_FIELD("may_use_agprs", mayUseAgprs);
  RIPTIDE_FIELD("calls_preserve_agprs", callsPreserveAgprs);
  RIPTIDE_FIELD("omits_flat_scratch_init", omitsFlatScratchInit);
  RIPTIDE_FIELD("clamps_nan_to_zero", clampsNanToZero);
  RIPTIDE_FIELD("preserves_denormals32", preservesDenormals32);
  RIPTIDE_FIELD("preserves_denormals16_64", preservesDenormals16And64);
  RIPTIDE_FIELD("denormal_mode", denormalMode, Range{0, 15});
  RIPTIDE_FIELD("may_change_float_mode", mayChangeFloatMode);
  RIPTIDE_FIELD("max_workgroup_size", maxWorkgroupSize, Range{1, UINT16_MAX});
  RIPTIDE_FIELD("max_workitem_id_x", maxWorkitemId[0]);
  RIPTIDE_FIELD("max_workitem_id_y", maxWorkitemId[1]);
  RIPTIDE_FIELD("max_workitem_id_z", maxWorkitemId[2]);
  RIPTIDE_FIELD("min_waves", minWaves);
  RIPTIDE_FIELD("max_waves", maxWaves);
  RIPTIDE_FIELD("max_sgprs", maxSgprs);
  RIPTIDE_FIELD("max_vgprs", maxVgprs);
  RIPTIDE_FIELD("min_vgprs", minVgprs);
  RIPTIDE_FIELD("lds_bytes", ldsBytes);
  RIPTIDE_FIELD("gds_bytes", gdsBytes);
  RIPTIDE_FIELD("address_high_bits", addressHighBits, Hex{});
  RIPTIDE_FIELD("implicit_argument_offset", implicitArgumentOffset);
  RIPTIDE_FIELD("incoming_stack_bytes", incomingStackBytes);
  RIPTIDE_FIELD("workitem_id_count", workitemIdCount, Range{0, 3});
  RIPTIDE_FIELD("preloaded_dwords", preloadedDwordCount);
  RIPTIDE_FIELD("pal_table_high", palTableHigh, Hex{});
  RIPTIDE_FIELD("gfx_function", isGfxFunction);
  RIPTIDE_FIELD("calls_gfx_functions", callsGfxFunctions);
  RIPTIDE_FIELD("calls_other_functions", callsOtherFunctions);
  RIPTIDE_FIELD("changes_exec_mode", changesExecMode);
}

void mapFields(auto& io, ir::FrameObject& record, const ir::FrameObject& defaults) {
  RIPTIDE_FIELD("bytes", byteCount);
  RIPTIDE_FIELD("align", align, Range{1, UINT32_MAX});
  RIPTIDE_FIELD("in_memory", inMemory);
}

void mapFields(auto& io, ir::FormattedAccess& record, const ir::FormattedAccess& defaults) {
  RIPTIDE_FIELD("op", op, Mnemonic{});
  RIPTIDE_FIELD("dmask", dmask, Hex{});
  if (isa::getOpInfo(record.op).format == isa::Format::Mimg)
    RIPTIDE_FIELD("dim", layout, Keyword{kImageDimNames});
  else
    RIPTIDE_FIELD("format", layout);
  RIPTIDE_FLAGS(flags, kIsaFlags);
  RIPTIDE_FIELD("needs_wqm", needsWqm);
}

void mapFields(auto& io, ir::MemoryOperand& record, const ir::MemoryOperand& defaults) {
  RIPTIDE_FIELD("space", space, Keyword{ir::kAddressSpaceNames});
  RIPTIDE_FIELD("bytes", byteCount);
  RIPTIDE_FIELD("align", align);
  RIPTIDE_FIELD("offset", offset);
  RIPTIDE_FIELD("pair", isPair);
  RIPTIDE_FIELD("second_offset", secondOffset);
  RIPTIDE_FIELD("object", underlyingObject, Hex{});
  RIPTIDE_FIELD("operation", atomicOp, Keyword{ir::kAtomicOpNames});
  RIPTIDE_FIELD("ordering", ordering, Keyword{ir::kOrderingNames});
  RIPTIDE_FIELD("scope", scope, Keyword{ir::kScopeNames});
  RIPTIDE_FIELD("cache_policy", cachePolicy);
  RIPTIDE_FIELD("sign_extends", signExtends);
  RIPTIDE_FIELD("volatile", isVolatile);
  RIPTIDE_FIELD("nontemporal", isNonTemporal);
  RIPTIDE_FIELD("invariant", isInvariant);
  RIPTIDE_FIELD("scalar", allowsScalarLoad);
  RIPTIDE_FIELD("overread", allowsOverread);
  RIPTIDE_FIELD("indexed", isIndexed);
  RIPTIDE_FIELD("orders_global", ordersGlobal);
  RIPTIDE_FIELD("orders_local", ordersLocal);
  RIPTIDE_FIELD("one_as", ordersOwnSpaceOnly);
  RIPTIDE_FIELD("no_fine_grained_memory", excludesFineGrainedMemory);
  RIPTIDE_FIELD("no_remote_memory", excludesRemoteMemory);
  RIPTIDE_FIELD("ignores_denormal_mode", ignoresDenormalMode);
  RIPTIDE_FIELD("element", floatFormat, Keyword{ir::kFloatFormatNames});
  RIPTIDE_FIELD("alias_scopes", aliasScopes);
  RIPTIDE_FIELD("noalias_scopes", noAliasScopes);
  RIPTIDE_FIELD("formatted", formatted);
}

void mapFields(auto& io, ir::AliasScope& record, const ir::AliasScope& defaults) {
  RIPTIDE_FIELD("domain", domain);
}

void mapFields(auto& io, ir::AliasScopeSet& record, const ir::AliasScopeSet& defaults) {
  RIPTIDE_FIELD("scopes", scopes);
}

void mapFields(auto& io, ir::AddressSpaceCast& record, const ir::AddressSpaceCast& defaults) {
  RIPTIDE_FIELD("from", from, Keyword{ir::kAddressSpaceNames});
  RIPTIDE_FIELD("to", to, Keyword{ir::kAddressSpaceNames});
}

void mapFields(auto& io, ir::Pointee& record, const ir::Pointee& defaults) {
  RIPTIDE_FIELD("space", space, Keyword{ir::kAddressSpaceNames});
  RIPTIDE_FIELD("object", underlyingObject, Hex{});
  RIPTIDE_FIELD("invariant", isInvariant);
}

void mapFields(auto& io, ir::ByValueObject& record, const ir::ByValueObject& defaults) {
  RIPTIDE_FIELD("bytes", byteCount, Range{0, INT32_MAX});
  RIPTIDE_FIELD("align", align, Range{1, 1 << 30});
  RIPTIDE_FIELD("space", space, Keyword{ir::kAddressSpaceNames});
}

void mapFields(auto& io, ir::Parameter& record, const ir::Parameter& defaults) {
  RIPTIDE_FIELD("values", valueCount, Range{0, 1 << 17});
  RIPTIDE_FIELD("sgpr", prefersSgprs);
  RIPTIDE_FIELD("bool", isBool);
  RIPTIDE_FIELD("used", isUsed);
  RIPTIDE_FIELD("byval", byValue);
}

void mapFields(auto& io, ir::Signature& record, const ir::Signature& defaults) {
  RIPTIDE_FIELD("convention", convention, Keyword{ir::kConventionNames});
  RIPTIDE_FIELD("parameters", parameters);
  RIPTIDE_FIELD("results", results);
  RIPTIDE_FIELD("passed_inputs", passedInputMask, FlagSet{ir::kHiddenInputFlags});
  RIPTIDE_FIELD("reserved_inputs", reservedInputMask, FlagSet{ir::kHiddenInputFlags});
}

void mapFields(auto& io, ir::AbstractCall& record, const ir::AbstractCall& defaults) {
  RIPTIDE_FIELD("callee", callee, Symbol{});
  RIPTIDE_FIELD("tail", tailKind, Keyword{ir::kTailKindNames});
  RIPTIDE_FIELD("always_inline", isAlwaysInline);
  RIPTIDE_FIELD("external_agprs", mayUseExternalAgprs);
  mapFields(io, record.signature, defaults.signature);
}

void mapFields(auto& io, ir::CallSite& record, const ir::CallSite& defaults) {
  RIPTIDE_FIELD("call", isCall);
  RIPTIDE_FIELD("callee", callee, Symbol{});
  RIPTIDE_FIELD("operands", operands, Register{});
  RIPTIDE_FIELD("results", results, Register{});
  RIPTIDE_FIELD("kind", returnKind, Keyword{ir::kReturnKindNames});
  RIPTIDE_FIELD("tail", tailKind, Keyword{ir::kTailKindNames});
  RIPTIDE_FIELD("stack_argument_bytes", stackArgumentBytes);
}

void mapFields(auto& io, ir::InlineAsm::Operand& record, const ir::InlineAsm::Operand& defaults) {
  RIPTIDE_FIELD("bank", kind, Keyword{ir::kBankNames});
  RIPTIDE_FIELD("dwords", dwordCount, Range{1, ir::kMaxTupleDwords});
  RIPTIDE_FIELD("early_clobber", earlyClobber);
  RIPTIDE_FIELD("register", fixedRegister, Register{});
  RIPTIDE_FIELD("tied_to", tiedTo);
}

void mapFields(auto& io, ir::InlineAsm& record, const ir::InlineAsm& defaults) {
  RIPTIDE_FIELD("text", text);
  RIPTIDE_FIELD("outputs", outputs);
  RIPTIDE_FIELD("inputs", inputs);
  RIPTIDE_FIELD("clobbers", clobbers, Register{});
  RIPTIDE_FIELD("accesses_memory", accessesMemory);
}

void mapFields(auto& io, ir::TargetInstInfo& record, const ir::TargetInstInfo& defaults) {
  RIPTIDE_FIELD("form", form, Keyword{kFormNames});
  RIPTIDE_FLAGS(options, ir::kTargetInstOptions);
  if (record.options & ir::TargetInstInfo::kSourceMods) {
    RIPTIDE_BITS("src0", payload, 0xff, FlagSet{kSourceModifiers});
    RIPTIDE_BITS("src1", payload, 0xff00, FlagSet{kSourceModifiers});
    RIPTIDE_BITS("src2", payload, 0xff0000, FlagSet{kSourceModifiers});
    RIPTIDE_BITS("dst", payload, 0xff000000, FlagSet{kSourceModifiers});
  } else {
    RIPTIDE_FIELD("payload", payload, Hex{});
  }
}

void mapFields(auto& io, ir::Export& record, const ir::Export& defaults) {
  RIPTIDE_FIELD("target", target);
  RIPTIDE_FIELD("channels", channelMask, Hex{});
  RIPTIDE_FLAGS(flags, kIsaFlags);
}

/// The code is symbolic if `codeNames` is not empty.
void mapVliwFields(auto& io, ir::VliwInstInfo& record, const ir::VliwInstInfo& defaults,
                   std::span<const std::string_view> codeNames = {}) {
  if (codeNames.empty())
    RIPTIDE_FIELD("code", code);
  else
    RIPTIDE_FIELD("op", code, Keyword{codeNames});
  RIPTIDE_FIELD("unit", unit);
  RIPTIDE_FIELD("bits", bits, Range{0, (1 << 24) - 1});
}

/// Maps the fields of the `Info` that `immediate` encodes.
template <typename Info>
void mapImmediate(auto& io, uint64_t& immediate, uint64_t defaultImmediate) {
  Info info = Info::fromImmediate(immediate);
  mapFields(io, info, Info::fromImmediate(defaultImmediate));
  immediate = info.toImmediate();
}

void mapImmediateFields(auto& io, ir::InstRecord& record, const ir::InstRecord& defaults) {
  using ir::Op;
  const Op op = record.inst.op;
  if (ir::hasMemoryOperand(op)) {
    mapFields(io, record.access, defaults.access);
    if (ir::hasSourceMemoryOperand(op)) RIPTIDE_FIELD("from", sourceAccess);
    return;
  }
  if (ir::isIntegerDivision(op)) {
    RIPTIDE_FIELD("bits", inst.imm, Range{0, 32 * ir::kMaxTupleDwords});
    return;
  }
  if (ir::hasCallSite(op, record.isVliw)) return mapFields(io, record.site, defaults.site);
  if (ir::hasTargetInstInfo(op) && record.isVliw && ir::VliwInstInfo::isVliwImmediate(record.inst.imm)) {
    auto info = ir::VliwInstInfo::fromImmediate(record.inst.imm);
    const bool isAlu = info.kind == ir::VliwInstInfo::Kind::Alu;
    mapVliwFields(io, info, {}, record.vliwOpcodeNames.first(isAlu ? record.vliwOpcodeNames.size() : 0));
    record.inst.imm = info.toImmediate();
    return;
  }
  if (ir::hasTargetInstInfo(op)) return mapImmediate<ir::TargetInstInfo>(io, record.inst.imm, defaults.inst.imm);
  switch (op) {
    case Op::Symbol: RIPTIDE_FLAGS(inst.imm, ir::kGotFlag); break;
    case Op::AddressSpaceCast: mapImmediate<ir::AddressSpaceCast>(io, record.inst.imm, defaults.inst.imm); break;
    case Op::ObjectPointer: mapImmediate<ir::Pointee>(io, record.inst.imm, defaults.inst.imm); break;
    case Op::FDiv: RIPTIDE_FIELD("half_ulps", inst.imm, Range{0, UINT16_MAX}); break;
    case Op::PointerAdd:
    case Op::Aperture: RIPTIDE_FIELD("space", inst.imm, Keyword{ir::kAddressSpaceNames}); break;
    case Op::FrameAddress: RIPTIDE_FIELD("object", inst.imm); break;
    case Op::Extract: RIPTIDE_FIELD("dword", inst.imm, Range{0, ir::kMaxTupleDwords - 1}); break;
    case Op::AbstractCall: mapFields(io, record.call, defaults.call); break;
    case Op::AbstractResult:
    case Op::Result: RIPTIDE_FIELD("dword", inst.imm, Range{0, UINT16_MAX}); break;
    case Op::Permute: RIPTIDE_FIELD("selectors", inst.imm, Hex{}); break;
    case Op::F32ToU: RIPTIDE_FLAGS(inst.imm, ir::kStartsDivisionFlag); break;
    case Op::InExecMode:
    case Op::IsLive:
      RIPTIDE_BITS("mode", inst.imm, 0xff, Keyword{ir::kExecModeNames});
      RIPTIDE_FLAGS(inst.imm, ir::kSoftWqmFlag);
      break;
    case Op::InlineAsm: mapFields(io, record.assembly, defaults.assembly); break;
    case Op::Trap: RIPTIDE_FLAGS(inst.imm, ir::kDebugTrapFlag); break;
    case Op::Export: mapImmediate<ir::Export>(io, record.inst.imm, defaults.inst.imm); break;
    case Op::Kill: RIPTIDE_FLAGS(inst.imm, ir::kKillFlags); break;
    default:
      if (!ir::hasLeadingImmediate(op)) RIPTIDE_FIELD("imm", inst.imm, Hex{});
      break;
  }
}

/// `defaults` has the part of the immediate that precedes the fields, such as a predicate or a mnemonic.
void mapFields(auto& io, ir::InstRecord& record, const ir::InstRecord& defaults) {
  mapImmediateFields(io, record, defaults);
  RIPTIDE_FLAGS(inst.flags, ir::kInstFlags);
  RIPTIDE_FIELD("possible_ones", possibleOnes, Hex{});
  RIPTIDE_FIELD("sign_bits", signBitCount, Range{1, 64});
  RIPTIDE_FIELD("source", sourceId);
}

}  // namespace riptide::text
