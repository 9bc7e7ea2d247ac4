// Imports the AMDGCN intrinsics that map to a preloaded value, a floating-point IR operation or a single
// instruction.

#include <cfloat>

#include "frontend/import/body/body_importer.h"
#include "ir/requirements.h"
#include "isa/constants.h"
#include "isa/waitcnt.h"

namespace riptide::import {
namespace {

using ir::PreloadedValue;
using ir::TargetInstInfo;
using lower::FloatExpander;

/// Maps an intrinsic to one instruction. `arguments` has one code per intrinsic argument:
///
/// v: source. s: signed source. n: neg modifier of the next source.
/// o: previous value of the destination. t: both `v` and `o`. m: M0.
/// i: 16-bit immediate. e: 8-bit immediate. c: clamp bit. a, b, g: cbsz, abid and blgp.
/// h: op_sel of the destination. f, k: fi and bound_ctrl.
/// B, W: byte or word index in the first source. D: byte index in the destination.
/// w: s_waitcnt counters, whose unused bits are ignored.
struct IntrinsicTableEntry {
  id::Id intrinsic;
  isa::Op op;
  Op kind;
  uint8_t resultBits;  // selects among entries for one intrinsic; 0 matches any type, and 16 excludes bfloat
  const char* arguments;
};

constexpr IntrinsicTableEntry kIntrinsicTable[] = {
#define PURE(name, op, bits, arguments) {id::amdgcn_##name, isa::Op::op, Op::TargetInst, bits, arguments},
#define CONVERGENT(name, op, bits, arguments) \
  {id::amdgcn_##name, isa::Op::op, Op::ConvergentTargetInst, bits, arguments},
#define SIDE_EFFECT(name, op, bits, arguments) \
  {id::amdgcn_##name, isa::Op::op, Op::SideEffectTargetInst, bits, arguments},
#include "frontend/import/body/machine_intrinsics.def"
};

/// Returns a list of the processors that support `op`. Consecutive entries of the processor table are printed as
/// ranges.
std::string formatSupportingProcessors(isa::Op op) {
  std::vector<std::pair<std::string_view, std::string_view>> ranges;
  bool isInRange = false;
  for (const Processor& processor : getProcessors()) {
    if (processor.isGeneric()) continue;
    const Target target{&processor, processor.generation, processor.isa, Os::None, processor.features};
    const bool isAvailable = isa::isAvailable(op, target);
    if (isAvailable && !isInRange) ranges.emplace_back(processor.name, "");
    if (isAvailable && isInRange) ranges.back().second = processor.name;
    isInRange = isAvailable;
  }
  std::string text;
  for (auto [first, last] : ranges)
    text += (text.empty() ? "" : ", ") + std::string(first) + (last.empty() ? "" : " to ") + std::string(last);
  return text;
}

}  // namespace

void BodyImporter::rejectIntrinsic(const source::Operation& call, const std::string& supportingProcessors) {
  throw Unsupported("the intrinsic " + getCalleeName(call) + ", which this processor lacks" +
                    (supportingProcessors.empty() ? "" : "; it is on " + supportingProcessors));
}

void BodyImporter::rejectDataType(const source::Operation& call, const source::Type& type) {
  throw Unsupported("the intrinsic " + getCalleeName(call) + " with data of the type " + formatType(type));
}

void BodyImporter::requireInstruction(isa::Op op, const source::Operation& call) const {
  if (!isa::isAvailable(op, target_)) rejectIntrinsic(call, formatSupportingProcessors(op));
}

bool BodyImporter::tryImportTableIntrinsic(const source::Operation& call, Values& out) {
  const id::Id intrinsicId = getIntrinsic(call);
  const IntrinsicTableEntry* entry = nullptr;
  const auto hasResultBits = [&](unsigned bitCount) {
    const TypeLayout layout = getTypeLayout(call.type);
    return layout.elementBits == bitCount && layout.kind != TypeLayout::Kind::Bfloat;
  };
  for (const IntrinsicTableEntry& candidate : kIntrinsicTable) {
    if (candidate.intrinsic != intrinsicId || (candidate.resultBits != 0 && !hasResultBits(candidate.resultBits)))
      continue;
    entry = &candidate;
    if (isa::isAvailable(entry->op, target_)) break;
  }
  if (entry == nullptr) return false;
  requireInstruction(entry->op, call);

  const isa::OpInfo& info = isa::getOpInfo(entry->op);
  if (entry->op == isa::Op::s_barrier_signal &&
      !isa::findInlineConstant(getImmediate(call, 0), isa::OperandType::B32, target_))
    rejectImmediate(call, 0, "is not a valid barrier id");
  TargetInstInfo targetOp{entry->op};
  Values operands;
  Value extraOperand;
  unsigned resultByte = 0;
  const auto setModifier = [&](unsigned slot, uint32_t modifier) {
    targetOp.options |= TargetInstInfo::kSourceMods;
    targetOp.payload |= modifier << 8 * slot;
  };
  for (unsigned i = 0; i < call.getArgumentCount(); ++i) {
    const char argumentCode = entry->arguments[i];
    if (argumentCode == 'v' || argumentCode == 's' || argumentCode == 't') {
      if (argumentCode == 's') setModifier(operands.size(), isa::mod::kNeg);
      operands.push_back(getPackedTuple(call.getOperand(i)));
      if (argumentCode == 't') {
        extraOperand = operands.back();
        targetOp.options |= TargetInstInfo::kLastIsTiedInput;
      }
    } else if (argumentCode == 'o' || argumentCode == 'm') {
      extraOperand = getPackedTuple(call.getOperand(i));
      targetOp.options |= argumentCode == 'o' ? TargetInstInfo::kLastIsTiedInput : TargetInstInfo::kLastIsM0;
    } else if (argumentCode == 'c') {
      targetOp.options |= getImmediate(call, i) != 0 ? TargetInstInfo::kClamp : 0;
    } else if (argumentCode == 'n') {
      setModifier(operands.size(), getImmediate(call, i) != 0 ? isa::mod::kNeg : 0);
    } else if (argumentCode == 'h' || argumentCode == 'f' || argumentCode == 'k') {
      if (info.hasTrait(isa::trait::kWmma) && target_.isAtLeast(Generation::Gfx12) && getImmediate(call, i) != 0)
        rejectImmediate(call, i, "selects the high halves of the accumulator; only gfx11 supports this op_sel");
      const unsigned resultSlot = info.hasTrait(isa::trait::kWmma) ? 2 : 3;
      const unsigned sourceSlot = argumentCode == 'k' ? 1 : 0;
      setModifier(argumentCode == 'h' ? resultSlot : sourceSlot, getImmediate(call, i) != 0 ? isa::mod::kHigh : 0);
    } else if (argumentCode == 'B' || argumentCode == 'W') {
      operands[0] = builder_.createLShr(operands[0], argumentCode == 'B' ? 8 * getImmediateField(call, i, 2)
                                                                         : 16 * getImmediateField(call, i, 1));
    } else if (argumentCode == 'D') {
      resultByte = getImmediateField(call, i, 2);
    } else if (argumentCode == 'a' || argumentCode == 'g') {
      targetOp.payload |= getImmediateField(call, i, 3) << (argumentCode == 'g' ? 8 : 0);
    } else if (argumentCode == 'b') {
      targetOp.payload |= getImmediateField(call, i, 4) << 4;
    } else if (argumentCode == 'w') {
      const isa::WaitCounts counts = isa::unpackWaitCounts(uint16_t(getImmediate(call, i)), target_.generation);
      targetOp.payload = isa::packWaitCounts(counts, target_.generation);
    } else {
      targetOp.payload |= getImmediateField(call, i, argumentCode == 'e' ? 8 : 16);
    }
  }
  const auto rejectTypes = [&] {
    throw Unsupported("the operand or result types of the intrinsic " + getCalleeName(call) + " in wave" +
                      std::to_string(target_.waveSize) + " on this processor");
  };
  for (unsigned i = 0; i < operands.size(); ++i)
    if (const unsigned expectedDwordCount = isa::getSrcDwordCount(entry->op, i, target_);
        expectedDwordCount != 0 && expectedDwordCount != ir::getDwordCount(builder_.getType(operands[i])))
      rejectTypes();
  if (extraOperand) operands.push_back(extraOperand);

  const bool readsLaneId = entry->op == isa::Op::v_mbcnt_lo_u32_b32 || entry->op == isa::Op::v_mbcnt_hi_u32_b32;
  const uint8_t flags = isa::isScalarFormat(info.format)               ? ir::flag::kAlwaysUniform
                        : entry->kind != Op::TargetInst || readsLaneId ? ir::flag::kAlwaysDivergent
                                                                       : 0;
  const bool hasResult = !call.type->isVoid();
  if (hasResult && isa::getDstDwordCount(entry->op, 0, target_) != ir::getDwordCount(getTupleType(call.type)))
    rejectTypes();
  if (info.hasTrait(isa::trait::kMfma | isa::trait::kWmma)) {
    unsigned dwordCount = isa::getDstDwordCount(entry->op, 0, target_);
    for (const Value operand : operands) dwordCount += ir::getDwordCount(builder_.getType(operand));
    ir::raiseVgprLimit(builder_, dwordCount);
  }
  Value result = builder_.createInst(entry->kind, hasResult ? getTupleType(call.type) : Type::Void, operands,
                                     targetOp.toImmediate(), flags);
  if (readsLaneId)
    builder_.assumeAtMost(result,
                          builder_.getUnsignedMax(operands[1]) +
                              (entry->op == isa::Op::v_mbcnt_lo_u32_b32 && target_.waveSize == 64 ? 32 : 31));
  if (resultByte != 0) {
    ir::DwordBytes bytes{{{extraOperand, 0}, {extraOperand, 1}, {extraOperand, 2}, {extraOperand, 3}}};
    bytes[resultByte] = {result, 0};
    result = builder_.gatherBytes(bytes);
  }
  if (hasResult) unpackTuple(result, call.type, out);
  return true;
}

bool BodyImporter::tryImportAmdgcnIntrinsic(const source::Operation& call, Values& out) {
  const auto appendResult = [&](Value value) {
    out.push_back(value);
    return true;
  };
  const auto getArgument = [&](unsigned index) { return getScalar(call.getOperand(index)); };
  const auto getFloatType = [&] { return getTypeLayout(call.getOperand(0)->type).getFloatType(); };
  const auto getFloatArgument = [&] {
    return getFloatElement(getParts(call.getOperand(0)), getTypeLayout(call.getOperand(0)->type), 0);
  };
  const auto importUnary = [&](Op op) {
    mapFloatElements(call, out,
                     [&](FloatExpander& floats, ValueParts x) { return floats.createUnaryOp(op, x[0]); });
    return true;
  };
  const auto emitSideEffect = [&](Op op) {
    builder_.appendInst(op, Type::Void, {});
    return true;
  };
  switch (const id::Id intrinsicId = getIntrinsic(call)) {
    case id::amdgcn_workitem_id_x:
    case id::amdgcn_workitem_id_y:
    case id::amdgcn_workitem_id_z: {
      const unsigned axis = intrinsicId - id::amdgcn_workitem_id_x;
      return appendResult(getPreloadedValue(ir::getWorkitemIdValue(axis)));
    }
    case id::amdgcn_workgroup_id_x: return appendResult(getPreloadedValue(PreloadedValue::WorkgroupIdX));
    case id::amdgcn_workgroup_id_y: return appendResult(getPreloadedValue(PreloadedValue::WorkgroupIdY));
    case id::amdgcn_workgroup_id_z: return appendResult(getPreloadedValue(PreloadedValue::WorkgroupIdZ));
    case id::amdgcn_dispatch_ptr: return appendResult(getPreloadedValue(PreloadedValue::DispatchPtr));
    case id::amdgcn_dispatch_id: return appendResult(getPreloadedValue(PreloadedValue::DispatchId));
    case id::amdgcn_queue_ptr: return appendResult(getPreloadedValue(PreloadedValue::QueuePtr));
    case id::amdgcn_kernarg_segment_ptr: return appendResult(getPreloadedValue(PreloadedValue::KernargPtr));
    case id::amdgcn_implicitarg_ptr: return appendResult(getPreloadedValue(PreloadedValue::ImplicitArgPtr));
    case id::amdgcn_wavefrontsize: return appendResult(builder_.getInt32(target_.waveSize));
    case id::amdgcn_groupstaticsize:
      return function_.attributes.isEntryPoint() && appendResult(builder_.getInt32(function_.attributes.ldsBytes));
    case id::amdgcn_dead: llvm::append_range(out, getPoisonParts(call.type)); return true;
    case id::amdgcn_addrspacecast_nonnull: importAddressSpaceCast(call, out); return true;
    case id::amdgcn_is_shared:
    case id::amdgcn_is_private: {
      const Value high = builder_.extractHigh(getArgument(0));
      return appendResult(
          builder_.createICmp(ir::kEq, high,
                              getApertureBase(intrinsicId == id::amdgcn_is_shared ? ir::AddressSpace::Local
                                                                                  : ir::AddressSpace::Private)));
    }

    case id::amdgcn_rcp: return importUnary(Op::Rcp);
    case id::amdgcn_rsq: return importUnary(Op::Rsq);
    case id::amdgcn_rsq_clamp:
      if (!target_.isAtLeast(Generation::Gfx8) || getTypeLayout(call.type).kind == TypeLayout::Kind::Bfloat)
        return false;
      mapFloatElements(call, out, [&](FloatExpander& floats, ValueParts x) {
        const double maxFinite = getFloatType() == Type::B64   ? DBL_MAX
                                 : getFloatType() == Type::B32 ? FLT_MAX
                                                               : 65504;
        const Value clamped = builder_.createFloatOp(
            Op::FMin, getFloatType(), {floats.createUnaryOp(Op::Rsq, x[0]), floats.getValue(maxFinite)});
        return builder_.createFloatOp(Op::FMax, getFloatType(), {clamped, floats.getValue(-maxFinite)});
      });
      return true;
    case id::amdgcn_sqrt: return importUnary(Op::Sqrt);
    case id::amdgcn_exp2: return importUnary(Op::Exp2);
    case id::amdgcn_log: return importUnary(Op::Log2);
    case id::amdgcn_sin: return importUnary(Op::Sin);
    case id::amdgcn_cos: return importUnary(Op::Cos);
    case id::amdgcn_fract: return importUnary(Op::Fract);
    case id::amdgcn_frexp_mant: return importUnary(Op::Mantissa);
    case id::amdgcn_frexp_exp:
      return appendResult(FloatExpander(builder_, getFloatType()).createFrexpExponent(getFloatArgument()));
    case id::amdgcn_class:
      if (getFloatType() == Type::B16) requireInstruction(isa::Op::v_cmp_class_f16, call);
      return appendResult(builder_.createInst(Op::FClass, Type::Bool, {getFloatArgument(), getArgument(1)},
                                              ir::Comparison{0, false, getFloatType()}.toImmediate()));
    case id::amdgcn_fdiv_fast:
      mapFloatElements(call, out, [&](FloatExpander& floats, ValueParts x) {
        return floats.createDiv(x[0], x[1], {.maxUlpError = 2.5});
      });
      return true;
    case id::amdgcn_fmed3:
      if (getFloatType() == Type::B32 && function_.attributes.clampsNanToZero &&
          getArgument(0) == builder_.getFloat32(0) && getArgument(1) == builder_.getFloat32(1))
        return appendResult(
            builder_.createTargetInst(lower::kSaturate, Type::B32, {getArgument(2), getArgument(1)}));
      if (getFloatType() != Type::B16 || isa::isAvailable(isa::Op::v_med3_f16, target_)) return false;
      mapFloatElements(call, out, [&](FloatExpander& floats, ValueParts x) {
        FloatExpander single(builder_, Type::B32);
        const auto widenOperand = [&](unsigned i) { return single.convertFromType(x[i], Type::B16); };
        return floats.convertFromType(
            builder_.createTargetInst({isa::Op::v_med3_f32}, Type::B32,
                                      {widenOperand(0), widenOperand(1), widenOperand(2)}),
            Type::B32);
      });
      return true;
    case id::amdgcn_ubfe:
    case id::amdgcn_sbfe: {
      if (!call.type->isInteger(32) || !function_.isConst(getArgument(1)) || !function_.isConst(getArgument(2)))
        return false;
      const unsigned offset = function_[getArgument(1)].imm % 32,
                     width = std::min<unsigned>(function_[getArgument(2)].imm % 32, 32 - offset);
      if (width == 0) return appendResult(builder_.getInt32(0));
      return appendResult(
          intrinsicId == id::amdgcn_ubfe
              ? builder_.createAnd(builder_.createLShr(getArgument(0), offset), makeLowMask(width))
              : builder_.createInst(Op::FieldS, Type::B32,
                                    {getArgument(0), builder_.getInt32(offset), builder_.getInt32(width)}));
    }
    case id::amdgcn_mul_u24:
    case id::amdgcn_mul_i24: {
      const bool isSigned = intrinsicId == id::amdgcn_mul_i24;
      const auto getFactor = [&](unsigned i) {
        return integerOps_.extendOrTruncate({{getArgument(i)}, 24}, getTypeLayout(call.type).elementBits, isSigned)
            .getLowLimb();
      };
      return appendResult(builder_.createInst(Op::Mul, getTupleType(call.type), {getFactor(0), getFactor(1)}));
    }

    case id::amdgcn_s_barrier: return emitSideEffect(Op::Barrier);
    case id::amdgcn_wave_barrier:
    case id::amdgcn_sched_barrier: return emitSideEffect(Op::ScheduleBarrier);
    case id::amdgcn_sched_group_barrier:
    case id::amdgcn_iglp_opt:
    case id::amdgcn_s_prefetch_data:
    case id::amdgcn_s_prefetch_inst:
    case id::amdgcn_s_buffer_prefetch_data:
    case id::amdgcn_unreachable: return true;  // optimisation hints; ignored
    default: return false;
  }
}

}  // namespace riptide::import
