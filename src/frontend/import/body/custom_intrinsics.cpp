// Imports the target intrinsics that machine_intrinsics.def cannot describe: those with several results,
// special-register operands or non-standard memory accesses. They use custom instruction selection.

#include "frontend/import/body/body_importer.h"
#include "isa/waitcnt.h"

namespace riptide::import {
namespace {

using enum isa::Op;
using ir::TargetInstInfo;
using ir::flag::kAlwaysDivergent;
using ir::flag::kAlwaysUniform;

constexpr uint32_t encodeHardwareRegisterField(unsigned registerId, unsigned firstBit, unsigned bitCount) {
  return registerId | firstBit << 6 | (bitCount - 1) << 11;
}

/// Returns a memory instruction whose last operand supplies its encoding flags.
constexpr TargetInstInfo makeRawMemoryOp(isa::Op op, bool readsM0 = false, uint32_t offset = 0) {
  return {op, isa::Form::Native, readsM0 ? TargetInstInfo::kLastIsM0 : uint8_t{0}, offset};
}

struct LdsLoadEntry {
  unsigned bytes;
  isa::Op buffer;
  isa::Op global;
  isa::Op globalToLds;  // the dedicated opcode, on processors that have one
};

constexpr LdsLoadEntry kLdsLoads[] = {{1, buffer_load_u8, global_load_u8, global_load_lds_ubyte},
                                      {2, buffer_load_u16, global_load_u16, global_load_lds_ushort},
                                      {4, buffer_load_b32, global_load_b32, global_load_lds_dword},
                                      {12, buffer_load_b96, global_load_b96, global_load_lds_dwordx3},
                                      {16, buffer_load_b128, global_load_b128, global_load_lds_dwordx4}};

/// In the pre-HSA ABI these sizes precede the kernel arguments, in this order.
constexpr id::Id kGridSizeIntrinsics[] = {
    id::r600_read_ngroups_x,     id::r600_read_ngroups_y,     id::r600_read_ngroups_z,
    id::r600_read_global_size_x, id::r600_read_global_size_y, id::r600_read_global_size_z,
    id::r600_read_local_size_x,  id::r600_read_local_size_y,  id::r600_read_local_size_z};

}  // namespace

Value BodyImporter::emitSideEffectInst(TargetInstInfo op, Type type, ValueParts operands, ir::InstFlags flags) {
  return builder_.appendInst(Op::SideEffectTargetInst, type, operands, op.toImmediate(), flags);
}

Value BodyImporter::readHardwareRegister(unsigned registerId, unsigned bitCount) {
  return emitSideEffectInst({.op = s_getreg_b32, .payload = encodeHardwareRegisterField(registerId, 0, bitCount)},
                            Type::B32, {});
}

void BodyImporter::writeHardwareRegister(unsigned registerId, unsigned bitCount, Value value) {
  emitSideEffectInst({.op = s_setreg_b32, .payload = encodeHardwareRegisterField(registerId, 0, bitCount)},
                     Type::Void, value);
}

/// Reads the cycle counter or the steady counter. Returns 0 if the processor lacks the counter.
Value BodyImporter::readCounter(const source::Operation& call) {
  constexpr unsigned kCyclesLow = 29, kCyclesHigh = 30, kGetRealTime = 131;
  const bool isSteady = getIntrinsic(call) == id::readsteadycounter;
  if (const isa::Op op = isSteady ? s_memrealtime : s_memtime; isa::isAvailable(op, target_))
    return emitSideEffectInst({op}, Type::B64, {});
  if (!target_.isAtLeast(Generation::Gfx10)) return builder_.getInt64(0);
  if (isSteady) return emitSideEffectInst({.op = s_sendmsg_rtn_b64, .payload = kGetRealTime}, Type::B64, {});
  if (!target_.isAtLeast(Generation::Gfx12))
    return builder_.createExtendTo64(readHardwareRegister(kCyclesLow, 20), false);
  // If the high dword changed between the reads, the low dword wrapped, so 0 is a valid value for it.
  const Value previousHigh = readHardwareRegister(kCyclesHigh, 32);
  const Value low = readHardwareRegister(kCyclesLow, 32);
  const Value high = readHardwareRegister(kCyclesHigh, 32);
  return builder_.createConcat(
      builder_.createSelect(builder_.createICmp(ir::kEq, previousHigh, high), low, builder_.getInt32(0)), high);
}

void BodyImporter::accessNamedRegister(const source::Operation& call, Values& out) {
  using namespace reg;
  struct NamedRegister {
    llvm::StringLiteral name;
    PhysicalRegister first;
    unsigned dwordCount;
  };
  static constexpr NamedRegister kRegisters[] = {{"m0", kM0, 1},
                                                 {"exec", kExec, 2},
                                                 {"exec_lo", kExec, 1},
                                                 {"exec_hi", kExec + 1, 1},
                                                 {"flat_scratch", kFlatScratch, 2},
                                                 {"flat_scratch_lo", kFlatScratch, 1},
                                                 {"flat_scratch_hi", kFlatScratch + 1, 1}};
  const llvm::StringRef name = findWrappedString(*call.getOperand(0), metadata_).value_or("");
  const bool isWrite = call.type->isVoid();
  const source::Type* type = isWrite ? call.getOperand(1)->type : call.type;
  const NamedRegister* entry = std::ranges::find(kRegisters, name, &NamedRegister::name);
  const bool hasFlatScratch = target_.isAtLeast(Generation::Gfx7) && !target_.isAtLeast(Generation::Gfx10);
  if (entry == std::end(kRegisters) || (entry->first.isInRange(kFlatScratch, 2) && !hasFlatScratch) ||
      !type->isInteger(32 * entry->dwordCount))
    throw Unsupported("the register \"" + name.str() + "\" as a value of " +
                      std::to_string(getTypeLayout(type).elementBits) + " bits");
  if (isWrite) {
    builder_.appendInst(Op::WriteRegister, Type::Void, getParts(call.getOperand(1)), entry->first.getNumber());
  } else if (name.starts_with("exec")) {
    const WideInteger mask{{builder_.createInst(Op::Ballot, ir::getTupleType(target_.getLaneMaskDwordCount()),
                                                {builder_.getBool(true)})},
                           target_.waveSize};
    out.push_back(builder_.createExtract(integerOps_.extendOrTruncate(mask, 64, false).getLowLimb(),
                                         entry->first - kExec, entry->dwordCount));
  } else {
    out.push_back(
        builder_.appendInst(Op::ReadRegister, ir::getTupleType(entry->dwordCount), {}, entry->first.getNumber()));
  }
}

void BodyImporter::importGwsOperation(const source::Operation& call, isa::Op op) {
  requireInstruction(target_.hasFeature(Feature::Gws) ? op : label, call);
  Values operands;
  for (const source::Value* argument : call.getArguments()) operands.push_back(getScalar(argument));
  operands.back() = builder_.createShl(operands.back(), 16);  // the resource id is in M0[21:16]
  operands.push_back(builder_.getInt32(isa::flag::kGds));
  if (target_.isAtLeast(Generation::Gfx9)) {
    emitSideEffectInst(makeRawMemoryOp(op, true), Type::Void, operands);
    return;
  }
  // Before gfx9, preemption discards the operation and sets TRAPSTS.MEM_VIOL, so retry until that bit stays clear.
  constexpr uint32_t kMemoryViolationField = encodeHardwareRegisterField(3, 8, 1);
  builder_.createLoop({}, [&](Values&) {
    emitSideEffectInst({.op = s_setreg_b32, .payload = kMemoryViolationField}, Type::Void, builder_.getInt32(0));
    emitSideEffectInst(makeRawMemoryOp(op, true), Type::Void, operands);
    return builder_.createICmp(
        ir::kNe, emitSideEffectInst({.op = s_getreg_b32, .payload = kMemoryViolationField}, Type::B32, {}), 0);
  });
}

/// Imports a direct load to LDS. The arguments are the source, the LDS address, the size, the index and offsets
/// (buffers only), an immediate offset and the cache policy.
void BodyImporter::importLoadToLds(const source::Operation& call, bool isAsync) {
  const auto getArgument = [&](unsigned index) { return getScalar(call.getOperand(index)); };
  const unsigned argumentCount = call.getArgumentCount();
  const auto* entry = std::ranges::find(kLdsLoads, getImmediate(call, 2), &LdsLoadEntry::bytes);
  if (entry == std::end(kLdsLoads))
    throw Unsupported("a load to LDS of " + std::to_string(getImmediate(call, 2)) + " bytes");
  if (entry->bytes > 4) requireInstruction(entry->globalToLds, call);
  if (!target_.hasFeature(Feature::LoadToLds) && (argumentCount == 5 || target_.isAtLeast(Generation::Gfx11)))
    rejectIntrinsic(call);

  const uint64_t policy = getImmediate(call, argumentCount - 1);
  uint32_t flags =
      policy & (isa::flag::kGlc | isa::flag::kSlc | (target_.isAtLeast(Generation::Gfx10) ? isa::flag::kDlc : 0));
  constexpr uint64_t kSc1Policy = 16;
  if ((policy & kSc1Policy) != 0 && target_.hasFeature(Feature::Gfx90aInsts)) flags |= isa::flag::kSc1;
  if (isAsync) flags |= isa::async_hint::kLoad;
  Values operands;
  if (argumentCount > 5) {
    operands = {getPackedTuple(call.getOperand(0)), getArgument(argumentCount - 4), getArgument(argumentCount - 3),
                getArgument(3)};
    if (argumentCount > 7) flags |= isa::flag::kIdxen;
  } else {
    const Pointer from = getPointer(call.getOperand(0));
    if (from.pointee.space == ir::AddressSpace::Local || from.pointee.space == ir::AddressSpace::Private)
      throw Unsupported("a load to LDS from LDS or the stack");
    operands = from.pointee.space == ir::AddressSpace::Buffer ? builder_.getAddressOperands(from.address)
                                                              : Values{from.address};
  }
  const bool isBuffer = operands.size() > 1;
  const isa::Op op = isBuffer                                        ? entry->buffer
                     : isa::isAvailable(entry->globalToLds, target_) ? entry->globalToLds
                                                                     : entry->global;
  if (op != entry->globalToLds) flags |= isa::flag::kLds;

  // The immediate offset applies to both addresses. Every processor encodes at least 11 bits; the excess is added
  // explicitly.
  const auto offset = int32_t(getImmediate(call, argumentCount - 2));
  const int32_t excessOffset = offset & ~0x7ff;
  const unsigned addressIndex = isBuffer ? 1 : 0;
  operands[addressIndex] = builder_.createAdd(operands[addressIndex], uint64_t(int64_t{excessOffset}));
  operands.append({builder_.createAdd(getArgument(1), uint32_t(excessOffset)), builder_.getInt32(flags)});
  emitSideEffectInst(makeRawMemoryOp(op, true, offset - excessOffset), Type::Void, operands);
}

void BodyImporter::emitAsyncMarker(uint32_t hint, uint32_t remainingMarkCount) {
  if (target_.isAtLeast(Generation::Gfx11)) return;  // these processors have no asynchronous loads to wait for
  emitSideEffectInst({.op = s_waitcnt, .payload = remainingMarkCount}, Type::Void, builder_.getInt32(hint));
}

/// Imports a scaled MFMA. The arguments are A, B, C, the formats of A and B, and a byte index and a scale value for
/// each of A and B.
void BodyImporter::importScaledMfma(const source::Operation& call, isa::Op scaled, isa::Op plain, Values& out) {
  // The operand sizes of the formats fp8, bf8, fp6, bf6 and fp4.
  static constexpr unsigned kFormatDwordCounts[] = {8, 8, 6, 6, 4};
  requireInstruction(scaled, call);
  Values operands;
  Values scales;
  for (unsigned i = 0; i < 2; ++i) {
    const uint64_t format = getImmediate(call, 3 + i);
    if (getTypeLayout(call.getOperand(i)->type).getTotalBits() < 32 * kFormatDwordCounts[format])
      rejectImmediate(call, 3 + i, "is a matrix format that needs a larger operand");
    operands.push_back(builder_.createExtract(getPackedTuple(call.getOperand(i)), 0, kFormatDwordCounts[format]));
    scales.push_back(
        builder_.createLShr(getScalar(call.getOperand(6 + 2 * i)), getImmediateField(call, 5 + 2 * i, 2) * 8));
  }
  operands.push_back(getPackedTuple(call.getOperand(2)));
  // As in llc, the unscaled opcode is used if both scales are the constant 0.
  const bool isScaled =
      !function_.isConst(getScalar(call.getOperand(6)), 0) || !function_.isConst(getScalar(call.getOperand(8)), 0);
  if (isScaled) operands.append(scales);
  const TargetInstInfo op{.op = isScaled ? scaled : plain,
                          .payload = uint32_t(getImmediate(call, 3) | getImmediate(call, 4) << 8)};
  unpackTuple(builder_.appendInst(Op::ConvergentTargetInst, getTupleType(call.type), operands, op.toImmediate(),
                                  kAlwaysDivergent),
              call.type, out);
}

bool BodyImporter::tryImportCustomIntrinsic(const source::Operation& call, Values& out) {
  const id::Id intrinsicId = getIntrinsic(call);
  const auto getArgument = [&](unsigned index) { return getPackedTuple(call.getOperand(index)); };
  const auto appendResult = [&](Value value) {
    unpackTuple(value, call.type, out);
    return true;
  };
  // Splits `resultPair` into a first result of `dwordCount` dwords and a second result with the remainder.
  const auto appendResultPair = [&](Value resultPair, unsigned dwordCount, uint8_t secondFlags = kAlwaysDivergent) {
    out.push_back(builder_.createInst(Op::Result, ir::getTupleType(dwordCount), {resultPair}, 0, kAlwaysDivergent));
    out.push_back(builder_.createInst(
        Op::Result, ir::getTupleType(ir::getDwordCount(builder_.getType(resultPair)) - dwordCount), {resultPair},
        dwordCount, secondFlags));
    return true;
  };
  const auto selectFloatOp = [&](isa::Op singleOp, isa::Op doubleOp) {
    const source::Type* type = call.getOperand(0)->type;
    if (type->kind != TypeKind::Float && type->kind != TypeKind::Double) rejectIntrinsic(call);
    return type->kind == TypeKind::Float ? singleOp : doubleOp;
  };
  const auto importGws = [&](isa::Op op) {
    importGwsOperation(call, op);
    return true;
  };
  const auto importPermlaneSwap = [&](isa::Op op) {
    requireInstruction(op, call);
    const TargetInstInfo targetOp{.op = op,
                                  .options = getImmediate(call, 3) != 0 ? TargetInstInfo::kBoundCtrl : uint8_t{0},
                                  .payload = getImmediate(call, 2) != 0 ? isa::mod::kHigh : 0U};
    return appendResultPair(
        builder_.createInst(Op::ConvergentTargetInst, Type::B64, {getArgument(0), getArgument(1)},
                            targetOp.toImmediate(), kAlwaysDivergent),
        1);
  };
  const auto importBvhStack = [&](isa::Op op) {
    requireInstruction(op, call);
    const unsigned dwordCount = isa::getOpInfo(op).dst[0].dwordCount;
    return appendResultPair(
        emitSideEffectInst({.op = op, .payload = getImmediateField(call, 3, 16)}, ir::getTupleType(dwordCount + 1),
                           {getArgument(0), getArgument(1), getArgument(2)}, kAlwaysDivergent),
        dwordCount);
  };
  const auto importGlobalAccess = [&](isa::Op op, ValueParts operands) {
    requireInstruction(op, call);
    if (isa::getDstDwordCount(op, 0, target_) != ir::getDwordCount(getTupleType(call.type))) return false;
    return appendResult(
        emitSideEffectInst(makeRawMemoryOp(op), getTupleType(call.type), operands, kAlwaysDivergent));
  };
  const auto importAppendConsume = [&](isa::Op op) {
    const bool isInGds = call.getOperand(0)->type->getScalarType()->addressSpace == llvm::AMDGPUAS::REGION_ADDRESS;
    if ((isInGds && !target_.hasFeature(Feature::Gds)) || builder_.getType(getArgument(0)) != Type::B32)
      return false;
    return appendResult(emitSideEffectInst(makeRawMemoryOp(op, true), Type::B32,
                                           {getArgument(0), builder_.getInt32(isInGds ? isa::flag::kGds : 0)},
                                           kAlwaysDivergent));
  };
  switch (intrinsicId) {
    case id::amdgcn_div_scale: {
      const TargetInstInfo op{selectFloatOp(v_div_scale_f32, v_div_scale_f64)};
      const unsigned dwordCount = isa::getOpInfo(op.op).dst[0].dwordCount;
      const Value scaled = getArgument(getImmediate(call, 2) != 0 ? 0 : 1);
      appendResultPair(builder_.createInst(
                           Op::ConvergentTargetInst, ir::getTupleType(dwordCount + target_.getLaneMaskDwordCount()),
                           {scaled, getArgument(1), getArgument(0)}, op.toImmediate(), kAlwaysDivergent),
                       dwordCount, kAlwaysUniform);
      out.back() = builder_.createInst(Op::InverseBallot, Type::Bool, {out.back()});
      return true;
    }
    case id::amdgcn_div_fmas:
      return appendResult(builder_.createTargetInst(
          {selectFloatOp(v_div_fmas_f32, v_div_fmas_f64)}, getTupleType(call.type),
          {getArgument(0), getArgument(1), getArgument(2), getScalar(call.getOperand(3))}));
    case id::amdgcn_permlane16_swap: return importPermlaneSwap(v_permlane16_swap_b32);
    case id::amdgcn_permlane32_swap: return importPermlaneSwap(v_permlane32_swap_b32);
    case id::amdgcn_mfma_scale_f32_16x16x128_f8f6f4:
      importScaledMfma(call, v_mfma_scale_f32_16x16x128_f8f6f4, v_mfma_f32_16x16x128_f8f6f4, out);
      return true;
    case id::amdgcn_mfma_scale_f32_32x32x64_f8f6f4:
      importScaledMfma(call, v_mfma_scale_f32_32x32x64_f8f6f4, v_mfma_f32_32x32x64_f8f6f4, out);
      return true;

    case id::amdgcn_ds_append: return importAppendConsume(ds_append);
    case id::amdgcn_ds_consume: return importAppendConsume(ds_consume);
    case id::amdgcn_ds_gws_init: return importGws(ds_gws_init);
    case id::amdgcn_ds_gws_barrier: return importGws(ds_gws_barrier);
    case id::amdgcn_ds_gws_sema_v: return importGws(ds_gws_sema_v);
    case id::amdgcn_ds_gws_sema_p: return importGws(ds_gws_sema_p);
    case id::amdgcn_ds_gws_sema_br: return importGws(ds_gws_sema_br);
    case id::amdgcn_ds_gws_sema_release_all: return importGws(ds_gws_sema_release_all);
    case id::amdgcn_ds_bvh_stack_rtn:
    case id::amdgcn_ds_bvh_stack_push4_pop1_rtn: return importBvhStack(ds_bvh_stack_rtn_b32);
    case id::amdgcn_ds_bvh_stack_push8_pop1_rtn: return importBvhStack(ds_bvh_stack_push8_pop1_rtn_b32);
    case id::amdgcn_ds_bvh_stack_push8_pop2_rtn: return importBvhStack(ds_bvh_stack_push8_pop2_rtn_b64);

    case id::amdgcn_load_to_lds:
    case id::amdgcn_global_load_lds:
    case id::amdgcn_raw_buffer_load_lds:
    case id::amdgcn_raw_ptr_buffer_load_lds:
    case id::amdgcn_struct_buffer_load_lds:
    case id::amdgcn_struct_ptr_buffer_load_lds: importLoadToLds(call, /*isAsync=*/false); return true;
    case id::amdgcn_load_async_to_lds:
    case id::amdgcn_global_load_async_lds:
    case id::amdgcn_raw_buffer_load_async_lds:
    case id::amdgcn_raw_ptr_buffer_load_async_lds:
    case id::amdgcn_struct_buffer_load_async_lds:
    case id::amdgcn_struct_ptr_buffer_load_async_lds: importLoadToLds(call, /*isAsync=*/true); return true;
    case id::amdgcn_asyncmark: emitAsyncMarker(isa::async_hint::kMark, 0); return true;
    case id::amdgcn_wait_asyncmark:
      emitAsyncMarker(isa::async_hint::kWait, uint32_t(getImmediate(call, 0)));
      return true;
    case id::amdgcn_av_load_b128:
    case id::amdgcn_av_store_b128: importScopedAccess(call, out); return true;
    case id::amdgcn_global_load_tr_b64:
      return importGlobalAccess(global_load_tr_b64, {getArgument(0), builder_.getInt32(0)});
    case id::amdgcn_global_load_tr_b128:
      return importGlobalAccess(global_load_tr_b128, {getArgument(0), builder_.getInt32(0)});
    case id::amdgcn_global_atomic_ordered_add_b64:
      return importGlobalAccess(global_atomic_ordered_add_b64,
                                {getArgument(0), getArgument(1), builder_.getInt32(isa::flag::kGlc)});
    case id::amdgcn_global_atomic_csub:
      requireInstruction(global_atomic_csub_u32, call);
      importHardwareAtomic(call, ir::AtomicOp::SubOrZero, out);
      return true;
    case id::amdgcn_flat_atomic_fmin_num:
    case id::amdgcn_global_atomic_fmin_num: importHardwareAtomic(call, ir::AtomicOp::FMin, out); return true;
    case id::amdgcn_flat_atomic_fmax_num:
    case id::amdgcn_global_atomic_fmax_num: importHardwareAtomic(call, ir::AtomicOp::FMax, out); return true;

    case id::amdgcn_s_barrier_signal_isfirst:
      requireInstruction(s_barrier_signal_isfirst, call);
      return appendResult(emitSideEffectInst({s_barrier_signal_isfirst}, Type::B32, getArgument(0)));
    case id::amdgcn_s_get_barrier_state:
      requireInstruction(s_get_barrier_state, call);
      return appendResult(emitSideEffectInst({s_get_barrier_state}, Type::B32, getArgument(0)));
    case id::amdgcn_s_wait_event_export_ready: {
      constexpr uint32_t kExportReady = 2;
      requireInstruction(s_wait_event, call);
      emitSideEffectInst({.op = s_wait_event, .payload = kExportReady}, Type::Void, {});
      return true;
    }
    case id::amdgcn_wave_id:
      if (!target_.hasFeature(Feature::ArchitectedSgprs)) rejectIntrinsic(call);
      // The index of the wave in its work-group is in TTMP8[29:25].
      return appendResult(builder_.createAnd(
          builder_.createLShr(builder_.appendInst(Op::ReadRegister, Type::B32, {}, (reg::kTtmp0 + 8).getNumber()),
                              25),
          31));
    default: break;
  }
  const id::Id* size = llvm::find(kGridSizeIntrinsics, intrinsicId);
  if (size == std::end(kGridSizeIntrinsics) || target_.os == Os::Hsa || !function_.attributes.isKernel)
    return false;
  const auto offset = int32_t(4 * (size - kGridSizeIntrinsics));
  return appendResult(builder_.createLoad(
      getPreloadedValue(ir::PreloadedValue::KernargPtr),
      {.offset = offset, .byteCount = 4, .align = 4, .space = ir::AddressSpace::Global, .isInvariant = true}));
}

}  // namespace riptide::import
