// Imports cross-lane intrinsics. Those that move data support any type, one dword at a time.

#include "frontend/import/body/body_importer.h"
#include "isa/encoding/legality.h"

namespace riptide::import {

using ir::TargetInstInfo;

bool BodyImporter::mapDwords(const source::Operation& call, unsigned dataIndex, unsigned otherIndex, Values& out,
                             llvm::function_ref<Value(Value, Value)> mapDword) {
  const ValueParts dataParts = getParts(call.getOperand(dataIndex));
  const ValueParts otherParts = getParts(call.getOperand(otherIndex));
  forEachLeaf(call.type, [&](const source::Type* leaf, uint64_t, unsigned firstPart) {
    const TypeLayout layout = getTypeLayout(leaf);
    Values dwords = packDwords(dataParts.drop_front(firstPart), layout);
    const Values otherDwords =
        dataIndex == otherIndex ? dwords : packDwords(otherParts.drop_front(firstPart), layout);
    for (auto [dword, otherDword] : llvm::zip(dwords, otherDwords)) dword = mapDword(dword, otherDword);
    unpackDwords(dwords, layout, out);
  });
  return true;
}

bool BodyImporter::tryImportLaneIntrinsic(const source::Operation& call, Values& out) {
  const auto getArgument = [&](unsigned index) { return getScalar(call.getOperand(index)); };
  const auto importBallot = [&](Value condition) {
    const WideInteger mask{
        {builder_.createInst(Op::Ballot, ir::getTupleType(target_.getLaneMaskDwordCount()), {condition})},
        target_.waveSize};
    appendInteger(integerOps_.extendOrTruncate(mask, getTypeLayout(call.type).elementBits, false), out);
    return true;
  };
  const auto mapArgumentDwords = [&](unsigned dataIndex, std::optional<unsigned> oldIndex,
                                     llvm::function_ref<Value(Value, Value)> mapDword) {
    return mapDwords(call, dataIndex, oldIndex.value_or(dataIndex), out, mapDword);
  };
  const auto emitConvergentInst = [&](TargetInstInfo op, std::initializer_list<Value> operands,
                                      uint8_t flags = ir::flag::kAlwaysDivergent) {
    requireInstruction(op.op, call);
    if (op.form != isa::Form::E64 && !isa::hasForm(op.op, op.form, target_)) rejectIntrinsic(call);
    return builder_.createInst(Op::ConvergentTargetInst, Type::B32, operands, op.toImmediate(), flags);
  };
  const auto emitDppMove = [&](unsigned controlIndex, Value dword, Value old) {
    const auto pattern = uint32_t(getImmediate(call, controlIndex));
    if (!isa::isValidDppControl(pattern, target_))
      rejectImmediate(call, controlIndex, "is not a DPP control of this processor");
    const uint32_t rowMask = getImmediateField(call, controlIndex + 1, 4);
    const uint32_t control = pattern | rowMask << 16 | getImmediateField(call, controlIndex + 2, 4) << 20;
    const uint8_t options = TargetInstInfo::kLastIsTiedInput |
                            (getImmediate(call, controlIndex + 3) != 0 ? TargetInstInfo::kBoundCtrl : 0);
    return emitConvergentInst({isa::Op::v_mov_b32, isa::Form::Dpp, options, control}, {dword, old});
  };

  switch (const id::Id intrinsicId = getIntrinsic(call)) {
    case id::amdgcn_ballot: return importBallot(getArgument(0));
    case id::amdgcn_icmp:
    case id::amdgcn_fcmp: {
      const auto predicate = source::Predicate(std::min<uint64_t>(getImmediate(call, 2), UINT8_MAX));
      Values condition;
      if (intrinsicId == id::amdgcn_icmp ? isIntegerPredicate(predicate) : isFloatPredicate(predicate))
        importCompare(call, predicate, condition);
      return importBallot(condition.empty() ? builder_.getBool(false) : condition[0]);
    }
    case id::amdgcn_inverse_ballot:
      out.push_back(builder_.createInst(
          Op::InverseBallot, Type::Bool,
          {integerOps_.extendOrTruncate(getInteger(call.getOperand(0)), target_.waveSize, false).getLowLimb()}));
      return true;
    case id::amdgcn_readfirstlane:
      return mapArgumentDwords(
          0, {}, [&](Value x, Value) { return builder_.createInst(Op::ReadFirstLane, Type::B32, {x}); });
    case id::amdgcn_readlane:
      return mapArgumentDwords(0, {}, [&](Value x, Value) {
        return emitConvergentInst({isa::Op::v_readlane_b32}, {x, getArgument(1)}, ir::flag::kAlwaysUniform);
      });
    case id::amdgcn_writelane:
      return mapArgumentDwords(0, 2, [&](Value x, Value old) {
        return emitConvergentInst({isa::Op::v_writelane_b32, isa::Form::E64, TargetInstInfo::kLastIsTiedInput},
                                  {x, getArgument(1), old});
      });
    case id::amdgcn_permlane64:
      requireInstruction(isa::Op::v_permlane64_b32, call);
      // In wave32 the instruction is a no-op that does not write its destination, so the operand is used instead.
      return mapArgumentDwords(0, {}, [&](Value x, Value) {
        return target_.waveSize == 32 ? x : emitConvergentInst({isa::Op::v_permlane64_b32, isa::Form::Native}, {x});
      });
    case id::amdgcn_permlane16:
    case id::amdgcn_permlanex16:
      return mapArgumentDwords(1, 0, [&](Value x, Value old) {
        const isa::Op op =
            intrinsicId == id::amdgcn_permlane16 ? isa::Op::v_permlane16_b32 : isa::Op::v_permlanex16_b32;
        const auto modifiers = uint32_t((getImmediate(call, 4) | getImmediate(call, 5) << 8) * isa::mod::kHigh);
        return emitConvergentInst(
            {op, isa::Form::E64, TargetInstInfo::kLastIsTiedInput | TargetInstInfo::kSourceMods, modifiers},
            {x, getArgument(2), getArgument(3), old});
      });
    case id::amdgcn_update_dpp:
      return mapArgumentDwords(1, 0, [&](Value x, Value old) { return emitDppMove(2, x, old); });
    case id::amdgcn_mov_dpp:
      return mapArgumentDwords(0, {}, [&](Value x, Value old) { return emitDppMove(1, x, old); });
    case id::amdgcn_mov_dpp8:
      return mapArgumentDwords(0, {}, [&](Value x, Value) {
        return emitConvergentInst({isa::Op::v_mov_b32, isa::Form::Dpp8, 0, getImmediateField(call, 1, 24)}, {x});
      });
    default: return false;
  }
}

}  // namespace riptide::import
