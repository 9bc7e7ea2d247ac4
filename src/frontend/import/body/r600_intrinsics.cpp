// Imports the intrinsics of R600 to Cayman.

#include "frontend/import/body/body_importer.h"
#include "ir/vliw.h"

namespace riptide::import {
namespace {

using ir::PreloadedValue;
using ir::VliwInstInfo;
using Kind = VliwInstInfo::Kind;

constexpr std::pair<id::Id, PreloadedValue> kInputs[] = {{id::r600_read_tidig_x, PreloadedValue::WorkitemIdX},
                                                         {id::r600_read_tidig_y, PreloadedValue::WorkitemIdY},
                                                         {id::r600_read_tidig_z, PreloadedValue::WorkitemIdZ},
                                                         {id::r600_read_tgid_x, PreloadedValue::WorkgroupIdX},
                                                         {id::r600_read_tgid_y, PreloadedValue::WorkgroupIdY},
                                                         {id::r600_read_tgid_z, PreloadedValue::WorkgroupIdZ},
                                                         {id::amdgcn_workitem_id_x, PreloadedValue::WorkitemIdX},
                                                         {id::amdgcn_workitem_id_y, PreloadedValue::WorkitemIdY},
                                                         {id::amdgcn_workitem_id_z, PreloadedValue::WorkitemIdZ},
                                                         {id::amdgcn_workgroup_id_x, PreloadedValue::WorkgroupIdX},
                                                         {id::amdgcn_workgroup_id_y, PreloadedValue::WorkgroupIdY},
                                                         {id::amdgcn_workgroup_id_z, PreloadedValue::WorkgroupIdZ}};

/// These intrinsics read the leading dwords of the parameter buffer, in this order.
constexpr id::Id kGridSizeIntrinsics[] = {
    id::r600_read_ngroups_x,     id::r600_read_ngroups_y,     id::r600_read_ngroups_z,
    id::r600_read_global_size_x, id::r600_read_global_size_y, id::r600_read_global_size_z,
    id::r600_read_local_size_x,  id::r600_read_local_size_y,  id::r600_read_local_size_z};

constexpr std::pair<id::Id, uint8_t> kTextureOpcodes[] = {
    {id::r600_txf, 0x03},  {id::r600_txq, 0x04}, {id::r600_ddx, 0x07}, {id::r600_ddy, 0x08},
    {id::r600_tex, 0x10},  {id::r600_txl, 0x11}, {id::r600_txb, 0x12}, {id::r600_texc, 0x18},
    {id::r600_txlc, 0x19}, {id::r600_txbc, 0x1a}};

/// Returns argument `index`. Throws Unsupported unless it is a constant from `minValue` to `maxValue`.
uint32_t getRangeCheckedImmediate(const source::Operation& call, unsigned index, int64_t minValue,
                                  int64_t maxValue) {
  const auto* constant = llvm::dyn_cast<source::Number>(call.getOperand(index));
  if (constant == nullptr || constant->low < minValue || constant->low > maxValue)
    rejectImmediate(call, index,
                    "must be a constant from " + std::to_string(minValue) + " to " + std::to_string(maxValue));
  return uint32_t(constant->low);
}

VliwInstInfo makeTextureOp(const source::Operation& call, uint8_t opcode) {
  constexpr unsigned kWidth = ir::kTextureFieldBits;
  uint32_t bits = getRangeCheckedImmediate(call, 5, 0, 17) << 3 * kWidth;
  for (unsigned i = 0; i < 3; ++i)
    bits |= (getRangeCheckedImmediate(call, 1 + i, -16, 31) & makeLowMask(kWidth)) << i * kWidth;
  for (unsigned i = 0; i < 4; ++i)
    bits |= getRangeCheckedImmediate(call, 6 + i, 0, 1) << (ir::kTextureNormalizedShift + i);
  return {Kind::Texture, opcode, uint16_t(getRangeCheckedImmediate(call, 4, 0, 255)), bits};
}

}  // namespace

bool BodyImporter::tryImportR600Intrinsic(const source::Operation& call, Values& out) {
  const id::Id intrinsicId = getIntrinsic(call);
  const auto matchesIntrinsic = [&](const auto& entry) { return entry.first == intrinsicId; };
  // The operands are the elements of the first `argumentCount` arguments.
  const auto emitTargetInst = [&](Op op, VliwInstInfo vliwOp, unsigned argumentCount) {
    Values operands;
    for (unsigned i = 0; i < argumentCount; ++i) llvm::append_range(operands, getParts(call.getOperand(i)));
    if (vliwOp.kind == Kind::Cube) operands.pop_back();
    builder_.appendDwords(
        builder_.createInst(op, ir::getTupleType(getPartCount(call.type)), operands, vliwOp.toImmediate()), out);
    return true;
  };

  if (const auto* entry = llvm::find_if(kInputs, matchesIntrinsic); entry != std::end(kInputs)) {
    out.push_back(builder_.getPreloadedValue(entry->second));
    return true;
  }
  if (const auto* entry = llvm::find_if(kTextureOpcodes, matchesIntrinsic); entry != std::end(kTextureOpcodes))
    return emitTargetInst(Op::ConvergentTargetInst, makeTextureOp(call, entry->second), 1);
  if (const auto* entry = llvm::find(kGridSizeIntrinsics, intrinsicId); entry != std::end(kGridSizeIntrinsics)) {
    loadValue(builder_.getInt32(4 * (entry - kGridSizeIntrinsics)), makeMemoryOperand(getVliwParameterPointer(), 4),
              call.type, out);
    return true;
  }
  switch (intrinsicId) {
    case id::r600_implicitarg_ptr:
      out.push_back(builder_.extractLow(getPreloadedValue(PreloadedValue::ImplicitArgPtr)));
      return true;
    case id::r600_group_barrier: builder_.appendInst(Op::Barrier, Type::Void, {}); return true;
    case id::r600_recipsqrt_ieee:
    case id::r600_recipsqrt_clamped:
      if (call.type->kind != TypeKind::Float) return false;
      if (intrinsicId == id::r600_recipsqrt_clamped) return emitTargetInst(Op::TargetInst, {Kind::RsqClamped}, 1);
      out.push_back(builder_.createInst(Op::Rsq, Type::B32, {getScalar(call.getOperand(0))}));
      return true;
    case id::r600_dot4: return emitTargetInst(Op::TargetInst, {Kind::Dot4}, 2);
    case id::r600_cube: return emitTargetInst(Op::TargetInst, {Kind::Cube}, 1);
    case id::r600_kill: return emitTargetInst(Op::SideEffectTargetInst, {Kind::Kill}, 1);
    case id::r600_rat_store_typed:
      return emitTargetInst(Op::SideEffectTargetInst,
                            {Kind::StoreTyped, 0, uint16_t(getRangeCheckedImmediate(call, 2, 0, 11))}, 2);
    case id::r600_store_swizzle:
      return emitTargetInst(Op::SideEffectTargetInst,
                            {Kind::Export, uint8_t(getRangeCheckedImmediate(call, 2, 0, 2)), 0,
                             getRangeCheckedImmediate(call, 1, 0, 8191)},
                            1);
    case id::r600_store_stream_output:
      return emitTargetInst(
          Op::SideEffectTargetInst,
          {Kind::StreamOut, uint8_t(getRangeCheckedImmediate(call, 2, 0, 3)),
           uint16_t(getRangeCheckedImmediate(call, 3, 0, 15)), getRangeCheckedImmediate(call, 1, 0, 8191)},
          1);
    default: return false;
  }
}

void BodyImporter::importR600Intrinsic(const source::Operation& call, Values& out) {
  if (!tryImportR600Intrinsic(call, out)) throw Unsupported("the intrinsic " + getCalleeName(call));
}

}  // namespace riptide::import
