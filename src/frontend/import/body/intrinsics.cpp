// Dispatches every intrinsic, and imports the reductions and the target-independent intrinsics that have no family.
#include "frontend/import/body/body_importer.h"
#include "frontend/import/check_settings.h"

namespace riptide::import {

using lower::FloatExpander;

bool BodyImporter::tryImportReduction(const source::Operation& call, Values& out) {
  static constexpr std::pair<id::Id, Op> kReductions[] = {
      {id::vector_reduce_add, Op::Add},         {id::vector_reduce_mul, Op::Mul},
      {id::vector_reduce_and, Op::And},         {id::vector_reduce_or, Op::Or},
      {id::vector_reduce_xor, Op::Xor},         {id::vector_reduce_smin, Op::SMin},
      {id::vector_reduce_smax, Op::SMax},       {id::vector_reduce_umin, Op::UMin},
      {id::vector_reduce_umax, Op::UMax},       {id::vector_reduce_fadd, Op::FAdd},
      {id::vector_reduce_fmul, Op::FMul},       {id::vector_reduce_fmin, Op::FMin},
      {id::vector_reduce_fmax, Op::FMax},       {id::vector_reduce_fminimum, Op::FMin},
      {id::vector_reduce_fmaximum, Op::FMax},   {id::vector_reduce_fminimumnum, Op::FMin},
      {id::vector_reduce_fmaximumnum, Op::FMax}};
  const id::Id intrinsicId = getIntrinsic(call);
  const auto* entry =
      llvm::find_if(kReductions, [&](const auto& candidate) { return candidate.first == intrinsicId; });
  if (entry == std::end(kReductions)) return false;
  const Op op = entry->second;
  const bool propagatesNan = intrinsicId == id::vector_reduce_fminimum || intrinsicId == id::vector_reduce_fmaximum;
  const bool ignoresSignalingNan =
      intrinsicId == id::vector_reduce_fminimumnum || intrinsicId == id::vector_reduce_fmaximumnum;
  const TypeLayout layout = getTypeLayout(call.type);
  Values elements;  // the start value, if any, followed by the vector
  for (const source::Value* argument : call.getArguments()) llvm::append_range(elements, getParts(argument));
  out.assign(elements.begin(), elements.begin() + layout.getPartsPerElement());
  for (unsigned i = 1; i < elements.size() / layout.getPartsPerElement(); ++i) {
    const Values accumulator = std::exchange(out, {});
    if (layout.kind == TypeLayout::Kind::Integer) {
      const WideInteger left = getIntegerElement(accumulator, layout, 0);
      appendInteger(integerOps_.createBinaryOp(op, left, getIntegerElement(elements, layout, i)), out);
      continue;
    }
    const Value x = getFloatElement(accumulator, layout, 0);
    const Value y = getFloatElement(elements, layout, i);
    FloatExpander floats(builder_, layout.getFloatType());
    appendFloat(propagatesNan         ? floats.createMinimumMaximum(op, x, y)
                : ignoresSignalingNan ? floats.createMinMaxNum(op, x, y)
                                      : builder_.createFloatOp(op, layout.getFloatType(), {x, y}),
                layout, out);
  }
  return true;
}

/// An overloaded intrinsic accepts more result types than its translation supports, so check that `parts` fit.
void BodyImporter::checkResultParts(const source::Operation& call, ValueParts parts) {
  bool matchesType = parts.size() == getPartCount(call.type);
  forEachLeaf(call.type, [&](const source::Type* leaf, uint64_t, unsigned firstPart) {
    if (!matchesType) return;
    const Type expected = getTypeLayout(leaf).getPartType();
    const Type actual = builder_.getType(parts[firstPart]);
    matchesType = actual == expected || (actual == Type::B16 && expected == Type::B32);
  });
  if (!matchesType)
    throw Unsupported("the intrinsic " + getCalleeName(call) + " with the result type " + formatType(*call.type));
}

void BodyImporter::importIntrinsic(const source::Operation& call, Values& out) {
  const id::Id intrinsicId = getIntrinsic(call);
  switch (intrinsicId) {
    case id::assume:
    case id::codeview_annotation:
    case id::pcmarker:
    case id::pseudoprobe:
    case id::donothing:
    case id::sideeffect:
    case id::prefetch:
    case id::fake_use:
    case id::invariant_end:
    case id::var_annotation:
    case id::experimental_noalias_scope_decl:
    case id::experimental_convergence_entry:
    case id::experimental_convergence_anchor:
    case id::experimental_convergence_loop: return;
    case id::lifetime_start:
    case id::lifetime_end:
      if (const Value object = getScalar(call.getOperand(0)); function_.hasOpcode(object, Op::FrameAddress))
        builder_.appendInst(Op::Lifetime, Type::Void, {&object, 1}, intrinsicId == id::lifetime_start);
      return;
    case id::expect:
    case id::expect_with_probability:
    case id::annotation:
    case id::ptr_annotation:
    case id::ssa_copy:
    case id::preserve_static_offset:
    case id::launder_invariant_group:
    case id::strip_invariant_group: return llvm::append_range(out, getParts(call.getOperand(0)));
    case id::arithmetic_fence: return out.append(makeOpaque(getParts(call.getOperand(0))));
    case id::allow_runtime_check:
    case id::allow_ubsan_check:
    case id::experimental_widenable_condition: return out.push_back(builder_.getBool(true));
    case id::memcpy:
    case id::memcpy_inline:
    case id::memmove:
    case id::memset:
    case id::memset_inline:
    case id::experimental_memset_pattern: return importMemoryIntrinsic(call);
    case id::not_intrinsic: {
      const llvm::StringRef producer = body_.module.producer;
      throw Unsupported("the unknown intrinsic " + getCalleeName(call) +
                        (producer.empty() ? "" : " in a module produced by " + producer.str()));
    }
    case id::convert_from_arbitrary_fp:
    case id::convert_to_arbitrary_fp: return importNarrowFloatConversion(call, out);
    case id::readcyclecounter:
    case id::readsteadycounter: return out.push_back(readCounter(call));
    case id::read_register:
    case id::read_volatile_register:
    case id::write_volatile_register:
    case id::write_register: return accessNamedRegister(call, out);
    case id::get_dynamic_area_offset:
    case id::invariant_start:
    case id::is_constant: return llvm::append_range(out, getZeroParts(call.type));
    case id::objectsize:
      return appendInteger(
          integerOps_.getConstant(getTypeLayout(call.type).elementBits, getImmediate(call, 1) != 0 ? 0 : -1), out);
    case id::trap:
    case id::ubsantrap:
    case id::debugtrap: {
      checkCallSettings(body_, call);
      // Before gfx9 the trap handler needs the queue pointer as an argument.
      const bool passesQueue =
          intrinsicId != id::debugtrap && target_.os == Os::Hsa && !target_.isAtLeast(Generation::Gfx9);
      Values queue;
      const ir::MemoryOperand queuePointerAccess{.offset = implicit_argument::kQueuePointerOffset,
                                                 .byteCount = 8,
                                                 .align = 8,
                                                 .space = ir::AddressSpace::Global,
                                                 .isInvariant = true};
      if (passesQueue)
        queue.push_back(
            shouldLoadFromImplicitArguments("the queue pointer for a trap")
                ? builder_.createLoad(getPreloadedValue(ir::PreloadedValue::ImplicitArgPtr), queuePointerAccess)
                : getPreloadedValue(ir::PreloadedValue::QueuePtr));
      builder_.appendInst(Op::Trap, Type::Void, queue, intrinsicId == id::debugtrap);
      return;
    }
    default: break;
  }
  const bool isTargetIntrinsic = id::isTargetIntrinsic(intrinsicId);
  if (target_.isVliw() && isTargetIntrinsic) return importR600Intrinsic(call, out);
  // A buffer or image load with tfe returns the data and a status dword.
  if (isOneOf<id::amdgcn_buffer_family, id::amdgcn_image_family>(intrinsicId) && call.type->isStruct() &&
      (call.type->memberCount != 2 || !call.type->getMemberType(1)->isInteger(32)))
    rejectDataType(call, *call.type);
  const bool imported =
      isTargetIntrinsic ? tryImportAmdgcnIntrinsic(call, out) || tryImportLaneIntrinsic(call, out) ||
                              tryImportBufferIntrinsic(call, out) || tryImportShaderIntrinsic(call, out) ||
                              tryImportImageIntrinsic(call, out) || tryImportCustomIntrinsic(call, out) ||
                              tryImportWaveIntrinsic(call, out) || tryImportTableIntrinsic(call, out)
                        : tryImportFloatIntrinsic(call, intrinsicId, out) || tryImportIntegerIntrinsic(call, out) ||
                              tryImportReduction(call, out) || tryImportVectorIntrinsic(call, out) ||
                              tryImportConstrainedIntrinsic(call, out) ||
                              tryImportFloatEnvironmentIntrinsic(call, out) || tryImportStackIntrinsic(call, out);
  if (!imported) throw Unsupported("the intrinsic " + getCalleeName(call));
}

}  // namespace riptide::import
