// Dispatches on the opcode of non-terminator LLVM instructions, and imports arithmetic, comparisons and casts.
#include <cmath>

#include "frontend/import/body/body_importer.h"

namespace riptide::import {
namespace {

using lower::FloatExpander;

/// Maps an IR operation and element width to a packed instruction that computes two elements.
struct PackedOpEntry {
  Op op;
  uint8_t bits;
  isa::Op targetOp;
  bool swapsOperands = false;
};

constexpr PackedOpEntry kPackedOps[] = {
    {Op::FAdd, 16, isa::Op::v_pk_add_f16},
    {Op::FMul, 16, isa::Op::v_pk_mul_f16},
    {Op::Fma, 16, isa::Op::v_pk_fma_f16},
    {Op::FMin, 16, isa::Op::v_pk_min_f16},
    {Op::FMax, 16, isa::Op::v_pk_max_f16},
    {Op::FAdd, 32, isa::Op::v_pk_add_f32},
    {Op::FMul, 32, isa::Op::v_pk_mul_f32},
    {Op::Fma, 32, isa::Op::v_pk_fma_f32},
    {Op::Add, 16, isa::Op::v_pk_add_u16},
    {Op::Sub, 16, isa::Op::v_pk_sub_i16},
    {Op::Mul, 16, isa::Op::v_pk_mul_lo_u16},
    {Op::SMin, 16, isa::Op::v_pk_min_i16},
    {Op::SMax, 16, isa::Op::v_pk_max_i16},
    {Op::UMin, 16, isa::Op::v_pk_min_u16},
    {Op::UMax, 16, isa::Op::v_pk_max_u16},
    {Op::Shl, 16, isa::Op::v_pk_lshlrev_b16, true},
    {Op::LShr, 16, isa::Op::v_pk_lshrrev_b16, true},
    {Op::AShr, 16, isa::Op::v_pk_ashrrev_i16, true},
};

/// Returns the arguments of `user` if it is a call, and otherwise its operands.
llvm::ArrayRef<const source::Value*> getInputOperands(const source::Operation& user) {
  return isCall(user.opcode) ? user.getArguments() : user.getOperands();
}

bool isNegativeZero(const source::Value* value) {
  const auto* number =
      llvm::dyn_cast<source::Number>(value->opcode == Opcode::Splat ? value->getOperand(0) : value);
  return number != nullptr && number->getBits().isSignMask();
}

/// Returns the accuracy in ulps that the !fpmath `node` allows, or 0 if it is null or malformed.
float getMaxUlpError(source::MetadataRef node, source::MetadataReader& metadata) {
  const llvm::ArrayRef<source::MetadataRef> operands = metadata.getOperands(node);
  const auto* number =
      operands.empty() ? nullptr : llvm::dyn_cast_or_null<source::Number>(metadata.getNode(operands[0]).constant);
  if (number == nullptr || number->type->kind != TypeKind::Float) return 0;
  const auto accuracy = std::bit_cast<float>(uint32_t(number->getUnsigned()));
  return std::isfinite(accuracy) && accuracy > 0 ? accuracy : 0;
}

}  // namespace

ir::InstFlags BodyImporter::getInstFlags(const source::Operation& user) {
  using namespace ir::flag;
  namespace math = source::fast_math;
  static constexpr std::pair<uint8_t, ir::InstFlags> kFastMathFlags[] = {
      {math::kReassociate, kReassociate},         {math::kNoNans, kNoNans},
      {math::kNoInfinities, kNoInfinities},       {math::kNoSignedZeros, kNoSignedZeros},
      {math::kReciprocal, kAllowReciprocal},      {math::kContract, kContract},
      {math::kApproximate, kApproximateFunctions}};
  ir::InstFlags flags =
      (user.hasFlag(source::flag::kNoSignedWrap) ? kNoSignedWrap : 0) |
      (user.hasFlag(source::flag::kNoUnsignedWrap | source::flag::kDisjoint) ? kNoUnsignedWrap : 0);
  for (const auto& [sourceFlag, flag] : kFastMathFlags)
    if (user.hasFastMathFlag(sourceFlag)) flags |= flag;
  return flags;
}

lower::FastMathFlags BodyImporter::getFastMathFlags(const source::Operation& user) {
  return {user.hasFastMathFlag(source::fast_math::kApproximate),
          user.hasFastMathFlag(source::fast_math::kReciprocal),
          getMaxUlpError(body_.findAttachment(user, "fpmath"), metadata_)};
}

void BodyImporter::mapFloatElements(const source::Operation& user, Values& out,
                                    llvm::function_ref<Value(FloatExpander&, ValueParts)> function) {
  const TypeLayout layout = getTypeLayout(user.type);
  FloatExpander floats(builder_, layout.getFloatType());
  llvm::SmallVector<ValueParts, 3> operands;
  for (const source::Value* operand : getInputOperands(user))
    if (operand->type == user.type) operands.push_back(getParts(operand));
  for (unsigned i = 0; i < layout.elementCount; ++i) {
    Values elements;
    for (ValueParts operand : operands) elements.push_back(getFloatElement(operand, layout, i));
    appendFloat(function(floats, elements), layout, out);
  }
}

void BodyImporter::mapIntegerElements(const source::Operation& user, Values& out,
                                      llvm::function_ref<WideInteger(llvm::ArrayRef<WideInteger>)> function) {
  const source::Type* type = user.getOperand(0)->type;
  const TypeLayout layout = getTypeLayout(type);
  llvm::SmallVector<ValueParts, 3> operands;
  for (const source::Value* operand : getInputOperands(user))
    if (operand->type == type) operands.push_back(getParts(operand));
  for (unsigned i = 0; i < layout.elementCount; ++i) {
    llvm::SmallVector<WideInteger, 3> elements;
    for (ValueParts operand : operands) elements.push_back(getIntegerElement(operand, layout, i));
    appendInteger(function(elements), out);
  }
}

bool BodyImporter::tryEmitPackedOp(Op op, const TypeLayout& layout, llvm::ArrayRef<ValueParts> operands,
                                   ir::InstFlags flags, Values& out) {
  if (layout.elementCount < 2 || layout.kind == TypeLayout::Kind::Bfloat) return false;
  const bool isLogic = op == Op::And || op == Op::Or || op == Op::Xor;
  if (isLogic && (layout.elementBits == 8 || layout.elementBits == 16)) {
    Values dwords = packDwords(operands[0], layout);
    for (auto [dword, other] : llvm::zip(dwords, packDwords(operands[1], layout)))
      dword = builder_.createBinaryOp(op, dword, other);
    unpackDwords(dwords, layout, out);
    return true;
  }
  const auto* entry = llvm::find_if(kPackedOps, [&](const PackedOpEntry& candidate) {
    return candidate.op == op && candidate.bits == layout.elementBits;
  });
  if (entry == std::end(kPackedOps) || !isa::isAvailable(entry->targetOp, target_) ||
      (layout.elementBits == 32 && layout.elementCount % 2 != 0))
    return false;
  for (unsigned first = 0; first < layout.elementCount; first += 2) {
    const TypeLayout pairLayout{std::min(2U, layout.elementCount - first), layout.elementBits, layout.kind};
    Values sources;
    for (ValueParts operand : operands)
      sources.push_back(
          builder_.createConcat(packDwords(operand.slice(first, pairLayout.elementCount), pairLayout)));
    if (entry->swapsOperands) std::swap(sources[0], sources[1]);
    Values dwords;
    const uint64_t encodedOp = ir::TargetInstInfo{entry->targetOp}.toImmediate();
    builder_.appendDwords(builder_.createInst(Op::TargetInst, ir::getTupleType(layout.elementBits / 16), sources,
                                              encodedOp, flags & ir::flag::kFastMathFlags),
                          dwords);
    unpackDwords(dwords, pairLayout, out);
  }
  return true;
}

void BodyImporter::importIntegerBinaryOp(Op op, const source::Operation& user, Values& out) {
  const TypeLayout layout = getTypeLayout(user.type);
  const ValueParts operands[] = {getParts(user.getOperand(0)), getParts(user.getOperand(1))};
  const ir::InstFlags flags = getInstFlags(user);
  if (tryEmitPackedOp(op, layout, operands, flags, out)) return;
  for (unsigned i = 0; i < layout.elementCount; ++i) {
    if (layout.elementBits == 1 && (op == Op::And || op == Op::Or || op == Op::Xor)) {
      out.push_back(builder_.createBinaryOp(op, operands[0][i], operands[1][i]));
      continue;
    }
    const WideInteger left = getIntegerElement(operands[0], layout, i);
    appendInteger(integerOps_.createBinaryOp(op, left, getIntegerElement(operands[1], layout, i), flags), out);
  }
}

void BodyImporter::importFloatArithmetic(Op op, const source::Operation& user, llvm::ArrayRef<ValueParts> operands,
                                         Values& out) {
  const TypeLayout layout = getTypeLayout(user.type);
  const ir::InstFlags flags = getInstFlags(user);
  if (tryEmitPackedOp(op, layout, operands, flags, out)) return;
  for (unsigned i = 0; i < layout.elementCount; ++i) {
    const Value x = getFloatElement(operands[0], layout, i);
    const Value y = getFloatElement(operands[1], layout, i);
    appendFloat(operands.size() == 2
                    ? builder_.createFloatOp(op, layout.getFloatType(), {x, y}, flags)
                    : builder_.createFloatOp(op, layout.getFloatType(),
                                             {x, y, getFloatElement(operands[2], layout, i)}, flags),
                layout, out);
  }
}

/// `op` is FDiv or FRem.
void BodyImporter::importFloatDivision(Op op, const source::Operation& user, Values& out) {
  const Type type = getTypeLayout(user.type).getFloatType();
  const float halfUlps = op == Op::FDiv ? 2 * getFastMathFlags(user).maxUlpError : 0;
  const uint64_t accuracy = halfUlps > 0 ? uint64_t(std::min<float>(halfUlps, UINT16_MAX)) : 0;
  mapFloatElements(user, out, [&](FloatExpander&, ValueParts x) {
    return builder_.createInst(op, type, {x[0], x[1]}, accuracy, getInstFlags(user));
  });
}

/// Applies `op`, FNeg or FAbs, to each element. Both change only the sign bit, so they support every floating-point
/// format.
Values BodyImporter::emitSignOp(Op op, ValueParts parts, const TypeLayout& layout, ir::InstFlags flags) {
  // Packed instructions have no abs modifier.
  if (op == Op::FAbs && layout.elementBits == 16 && layout.elementCount > 1) {
    Values dwords = packDwords(parts, layout);
    for (Value& dword : dwords) dword = builder_.createAnd(dword, 0x7fff7fff);
    Values halves;
    unpackDwords(dwords, layout, halves);
    return halves;
  }
  Values result(parts.begin(), parts.end());
  // The flags describe a value in the IEEE format of the instruction's type.
  if (layout.kind == TypeLayout::Kind::Bfloat || layout.elementBits > 64) flags = 0;
  for (unsigned signPart = layout.getPartsPerElement() - 1; signPart < result.size();
       signPart += layout.getPartsPerElement())
    result[signPart] = builder_.createInst(op, layout.elementBits == 16 ? Type::B16 : layout.getPartType(),
                                           {result[signPart]}, 0, flags);
  return result;
}

void BodyImporter::importCompare(const source::Operation& user, source::Predicate predicate, Values& out) {
  static constexpr ir::Comparison kIntegerComparisons[] = {ir::kEq,  ir::kNe,  ir::kUgt, ir::kUge, ir::kUlt,
                                                           ir::kUle, ir::kSgt, ir::kSge, ir::kSlt, ir::kSle};
  const TypeLayout layout = getTypeLayout(user.getOperand(0)->type);
  const ValueParts x = getParts(user.getOperand(0));
  const ValueParts y = getParts(user.getOperand(1));
  for (unsigned i = 0; i < layout.elementCount; ++i) {
    if (isFloatPredicate(predicate)) {
      const Value left = getFloatElement(x, layout, i);
      out.push_back(builder_.createFCmp({uint8_t(predicate)}, layout.getFloatType(), left,
                                        getFloatElement(y, layout, i), getInstFlags(user)));
    } else {
      const WideInteger left = getIntegerElement(x, layout, i);
      out.push_back(
          integerOps_.createICmp(kIntegerComparisons[unsigned(predicate) - unsigned(source::Predicate::Eq)], left,
                                 getIntegerElement(y, layout, i)));
    }
  }
}

void BodyImporter::importCast(const source::Operation& user, Opcode opcode, Values& out) {
  const TypeLayout from = getTypeLayout(user.getOperand(0)->type);
  const TypeLayout to = getTypeLayout(user.type);
  const ValueParts parts = getParts(user.getOperand(0));
  if (opcode == Opcode::BitCast)
    return from.elementBits == to.elementBits ? out.append(parts.begin(), parts.end())
                                              : unpackDwords(packDwords(parts, from), to, out);
  FloatExpander source(builder_, from.getFloatType());
  FloatExpander result(builder_, to.getFloatType());
  for (unsigned i = 0; i < to.elementCount; ++i) {
    switch (opcode) {
      case Opcode::FpExt:
      case Opcode::FpTrunc: {
        const Value x = getFloatElement(parts, from, i);
        if (to.kind == TypeLayout::Kind::Bfloat)
          out.push_back(source.convertToBfloat(x));
        else
          appendFloat(result.convertFromType(x, from.getFloatType()), to, out);
        break;
      }
      case Opcode::FpToSi:
      case Opcode::FpToUi:
        appendInteger(
            source.convertToInteger(getFloatElement(parts, from, i), to.elementBits, opcode == Opcode::FpToSi),
            out);
        break;
      case Opcode::SiToFp:
      case Opcode::UiToFp:
        if (from.elementBits == 1)
          appendFloat(result.createSelect(parts[i], opcode == Opcode::SiToFp ? -1.0 : 1.0, 0.0), to, out);
        else if (to.kind == TypeLayout::Kind::Bfloat)
          appendFloat(
              result.convertFromIntegerRoundToOdd(getIntegerElement(parts, from, i), opcode == Opcode::SiToFp), to,
              out);
        else
          appendFloat(result.convertFromInteger(getIntegerElement(parts, from, i), opcode == Opcode::SiToFp), to,
                      out);
        break;
      default:
        if (from.elementBits == 1 && opcode == Opcode::SExt)
          appendInteger(integerOps_.extendOrTruncate(
                            {{builder_.createSelect(parts[i], builder_.getInt32(~0U), builder_.getInt32(0))}, 32},
                            to.elementBits, true),
                        out);
        else
          appendInteger(integerOps_.extendOrTruncate(getIntegerElement(parts, from, i), to.elementBits,
                                                     opcode == Opcode::SExt),
                        out);
    }
  }
}

void BodyImporter::importOperation(const source::Operation& user, Opcode opcode, Values& out) {
  const auto getOperand = [&](unsigned index) { return getParts(user.getOperand(index)); };
  const auto importDivision = [&](bool isSigned, bool isRemainder) {
    mapIntegerElements(user, out, [&](llvm::ArrayRef<WideInteger> x) {
      return integerOps_.createDivRem(x[0], x[1], isSigned, isRemainder);
    });
  };
  switch (opcode) {
    case Opcode::Add: return importIntegerBinaryOp(Op::Add, user, out);
    case Opcode::Sub: return importIntegerBinaryOp(Op::Sub, user, out);
    case Opcode::Mul: return importIntegerBinaryOp(Op::Mul, user, out);
    case Opcode::And: return importIntegerBinaryOp(Op::And, user, out);
    case Opcode::Or: return importIntegerBinaryOp(Op::Or, user, out);
    case Opcode::Xor: return importIntegerBinaryOp(Op::Xor, user, out);
    case Opcode::Shl: return importIntegerBinaryOp(Op::Shl, user, out);
    case Opcode::LShr: return importIntegerBinaryOp(Op::LShr, user, out);
    case Opcode::AShr: return importIntegerBinaryOp(Op::AShr, user, out);
    case Opcode::UDiv: return importDivision(false, false);
    case Opcode::SDiv: return importDivision(true, false);
    case Opcode::URem: return importDivision(false, true);
    case Opcode::SRem: return importDivision(true, true);
    case Opcode::FAdd: return importFloatArithmetic(Op::FAdd, user, {getOperand(0), getOperand(1)}, out);
    case Opcode::FMul: return importFloatArithmetic(Op::FMul, user, {getOperand(0), getOperand(1)}, out);
    case Opcode::FSub:
      if (isNegativeZero(user.getOperand(0)) &&
          FloatExpander(builder_, getTypeLayout(user.type).getFloatType()).preservesDenormals())
        return out.append(emitSignOp(Op::FNeg, getOperand(1), getTypeLayout(user.type)));

      return importFloatArithmetic(
          Op::FAdd, user, {getOperand(0), emitSignOp(Op::FNeg, getOperand(1), getTypeLayout(user.type))}, out);
    case Opcode::FNeg:
      return out.append(emitSignOp(Op::FNeg, getOperand(0), getTypeLayout(user.type), getInstFlags(user)));
    case Opcode::FDiv: return importFloatDivision(Op::FDiv, user, out);
    case Opcode::FRem: return importFloatDivision(Op::FRem, user, out);
    case Opcode::ICmp:
    case Opcode::FCmp: return importCompare(user, user.predicate, out);
    case Opcode::Select: {
      const ValueParts conditions = getOperand(0), x = getOperand(1), y = getOperand(2);
      if (const TypeLayout layout = user.type->isVector() ? getTypeLayout(user.type) : TypeLayout{};
          conditions.size() == 1 && layout.elementCount > 1 &&
          (layout.elementBits == 8 || layout.elementBits == 16)) {
        Values dwords = packDwords(x, layout);
        for (auto [dword, other] : llvm::zip(dwords, packDwords(y, layout)))
          dword = builder_.createSelect(conditions[0], dword, other);
        return unpackDwords(dwords, layout, out);
      }
      for (size_t i = 0; i < x.size(); ++i)
        out.push_back(builder_.createSelect(conditions[i * conditions.size() / x.size()], x[i], y[i]));
      return;
    }
    case Opcode::Freeze:
      for (Value part : getOperand(0))
        out.push_back(builder_.createInst(Op::Freeze, builder_.getType(part), {part}));
      return;
    case Opcode::ExtractValue:
    case Opcode::InsertValue:
    case Opcode::ExtractElement:
    case Opcode::InsertElement:
    case Opcode::ShuffleVector: return importElementOp(user, opcode, out);
    case Opcode::GetElementPtr: return importGep(user, out);
    case Opcode::AddrSpaceCast: return importAddressSpaceCast(user, out);
    case Opcode::Alloca: return importAlloca(user, out);
    case Opcode::Load: return importLoad(user, out);
    case Opcode::Store: return importStore(user);
    case Opcode::Fence: return importFence(user);
    case Opcode::AtomicRmw: return importAtomicRmw(user, out);
    case Opcode::CmpXchg: return importCompareExchange(user, out);
    case Opcode::VaArg: return importVaArg(user, out);
    case Opcode::LandingPad: return llvm::append_range(out, getPoisonParts(user.type));
    case Opcode::Invoke:
    case Opcode::Call: {
      if (user.getCallee()->opcode == Opcode::InlineAsm) return importInlineAsm(user, out);
      const auto* callee = llvm::dyn_cast<source::Function>(user.getCallee());
      const Value firstNewValue{function_.getValueCount()};
      if (callee != nullptr && callee->hasIntrinsicName()) {
        importIntrinsic(user, out);
        checkResultParts(user, out);
      } else if (symbols_.getPrintfFunctions().isPrintfCall(user)) {
        importPrintf(user, out);
      } else {
        importCall(user, out);
      }
      return applyRange(user, out, firstNewValue);
    }
    default:
      if (isCast(opcode)) return importCast(user, opcode, out);
      throw Unsupported("the instruction " + getKeyword(opcode).str());
  }
}

}  // namespace riptide::import
