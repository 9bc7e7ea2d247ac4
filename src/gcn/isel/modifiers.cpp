// Folds operations into the modifiers of a VALU instruction: neg, abs, op_sel, SDWA selects and clamp.
#include "gcn/isel/modifiers.h"

#include <ranges>

#include "isa/constants.h"
#include "isa/encoding/legality.h"
#include "llvm/ADT/STLExtras.h"

namespace riptide::gcn::isel {
namespace {

using enum isa::Op;
using ir::Type;
using isa::OperandType;
namespace mod = isa::mod;

/// The number of shifts, masks and permutations that are searched for the source of a 16-bit operand. A deeper
/// search folds more extracts, but costs compile time for each such operand.
constexpr unsigned kMaxHalfTraceDepth = 2;
/// The maximum use count of an extract that is folded into SDWA selects. Folding saves the extract, but each user
/// then needs an 8-byte encoding, and the source stays live until the last one.
constexpr unsigned kMaxSdwaUseCount = 2;

/// Returns the VOP3P source for `value`. With op_sel, each element can come from either half of one register, or
/// from either register of one pair.
OperandRange selectPackedSource(SelectionContext& ctx, OperandType type, Value value) {
  const bool isWide = type == OperandType::PkF32;
  const OperandRange whole = ctx.getRange(value);
  if (ctx.isConstant(whole)) {
    const uint64_t bits = ctx.getConstantValue(whole);
    const auto low = uint32_t(bits & makeLowMask(isWide ? 32 : 16));
    if (bits >> (isWide ? 32 : 16) == low && isa::findInlineConstant(low, type, ctx.target))
      return ctx.makeConstant(low, whole.dwordCount);
    return (isWide ? ctx.ensureSgprs(whole) : whole).withModifiers(mod::kOpSelHi);
  }
  if (!ctx.ir.hasOpcode(value, isWide ? Op::Concat : Op::Permute)) return whole.withModifiers(mod::kOpSelHi);
  OperandComponent halves[2];
  uint8_t mods = 0;
  for (unsigned i = 0; i < 2; ++i) {
    ir::ByteSource element =
        isWide ? ir::ByteSource{ctx.ir.getOperand(value, i)} : ctx.irBuilder.traceHalf(value, i);
    if (!element.value) return whole.withModifiers(mod::kOpSelHi);
    if (isa::isFloat(type) && element.byte == 0 && ctx.ir.hasOpcode(element.value, Op::FNeg) &&
        ctx.ir[element.value].type == (isWide ? Type::B32 : Type::B16)) {
      mods |= i == 0 ? mod::kNeg : mod::kNegHigh;
      element.value = ctx.ir.getOperand(element.value, 0);
      if (const ir::ByteSource inner = ctx.irBuilder.traceHalf(element.value, 0); !isWide && inner.value)
        element = inner;
    }
    halves[i] = ctx.getComponent(ctx.getRange(element.value));
    if (element.byte != 0) mods |= i == 0 ? mod::kHigh : mod::kOpSelHi;
  }
  if (!isWide)
    return halves[0] == halves[1] ? ctx.makeOperandRange(halves[0]).withModifiers(mods)
                                  : whole.withModifiers(mod::kOpSelHi);
  if (!isVirtualRegister(halves[0].kind) || !isVirtualRegister(halves[1].kind))
    return whole.withModifiers(mod::kOpSelHi);
  if (halves[0] != halves[1]) return ctx.makeOperandRange(halves).withModifiers(mods | mod::kOpSelHi);
  // Both elements come from one register; the other register of the pair is not read.
  const Value element = ctx.ir.getOperand(value, 0);
  if (ctx.ir.hasOpcode(element, Op::Extract)) {
    const OperandRange tuple = ctx.getOperandRange(element, 0);
    const unsigned first = ctx.ir[element].imm & ~1U;
    if (first + 2 <= tuple.dwordCount && ctx.isEncodablePair(tuple.slice(first, 2)) && !ctx.isConstant(tuple))
      return tuple.slice(first, 2).withModifiers(mods |
                                                 (first != ctx.ir[element].imm ? mod::kHigh | mod::kOpSelHi : 0));
  }
  halves[1] = {};
  return ctx.makeOperandRange(halves).withModifiers(mods);
}

}  // namespace

OperandRange foldSourceModifiers(SelectionContext& ctx, isa::Op op, unsigned index, Value value, uint8_t mods) {
  const isa::OpInfo& info = isa::getOpInfo(op);
  const OperandType type = info.src[index].type;
  const bool isMixed = info.hasTrait(isa::trait::kMix);
  if (info.format == isa::Format::Vop3p && info.hasTrait(isa::trait::kOpSel) && !isMixed) {
    const bool mayFold = !info.hasTrait(isa::trait::kDot | isa::trait::kWmma) && type != OperandType::PkBf16;
    return mayFold ? selectPackedSource(ctx, type, value) : ctx.getRange(value).withModifiers(mods | mod::kOpSelHi);
  }
  const bool isHalf = isMixed ? (mods & mod::kOpSelHi) != 0 : isa::is16Bit(type);
  const Type width = isHalf ? Type::B16 : type == OperandType::F64 ? Type::B64 : Type::B32;
  const auto isSignOp = [&](Op sign) {
    return ctx.ir.hasOpcode(value, sign) && ctx.ir[value].type == width && isa::acceptsFloatMods(op, index);
  };
  // These instructions flush denormal inputs and quieten NaNs themselves.
  if (op == v_add_f32 || op == v_mul_f32 || op == v_fma_f32 || op == v_mad_f32)
    value = stripCanonicalize(ctx, value);
  if (isSignOp(Op::FNeg)) {
    mods ^= mod::kNeg;
    value = ctx.ir.getOperand(value, 0);
  }
  if (isSignOp(Op::FAbs) && info.dstCount == 1) {
    mods |= mod::kAbs;
    value = ctx.ir.getOperand(value, 0);
  }
  if (const ir::ByteSource half = isHalf ? ctx.irBuilder.traceHalf(value, 0, kMaxHalfTraceDepth) : ir::ByteSource{};
      half.value && half.byte == 0) {
    value = half.value;
  } else if (half.value && ctx.ir[half.value].isOnVectorUnit()) {
    const bool hasOpSel = info.hasTrait(isa::trait::kOpSel) && ctx.target.isAtLeast(Generation::Gfx9) &&
                          !isa::isE32VectorAlu(isa::getFormat(op, ctx.target));
    if (isMixed || (info.hasTrait(isa::trait::kTrue16) && (ctx.target.hasFeature(Feature::RealTrue16) || hasOpSel)))
      return ctx.ensureVgprs(ctx.getRange(half.value)).withModifiers(mods | mod::kHigh);
  }
  // A mixed-precision instruction would read a constant at the wrong width.
  return (isMixed && ctx.isConstant(ctx.getRange(value)) ? ctx.ensureSgprs(ctx.getRange(value))
                                                         : ctx.getRange(value))
      .withModifiers(mods);
}

bool tryFoldSdwa(SelectionContext& ctx, Inst& inst, Value value, std::span<OperandRange> sources) {
  constexpr uint32_t kWord0 = 4, kWholeDword = 6;
  const auto mayBeField = [&](Value input) {
    return isOneOf<Op::And, Op::LShr, Op::AShr, Op::FieldU, Op::FieldS>(ctx.ir[input].op);
  };
  if (sources.size() > 2 || llvm::none_of(ctx.ir.getOperands(value), mayBeField) ||
      !isa::hasForm(inst.op, isa::Form::Sdwa, ctx.target))
    return false;
  const isa::OpInfo& info = isa::getOpInfo(inst.op);
  OperandRange fieldSources[2];
  uint32_t selects[2] = {kWholeDword, kWholeDword};
  for (unsigned i = 0; i < sources.size(); ++i) {
    fieldSources[i] = sources[i];
    const bool isAllowed =
        !ctx.isScalar(sources[i]) ||
        (ctx.target.isAtLeast(Generation::Gfx9) &&
         (!ctx.isConstant(sources[i]) ||
          isa::findInlineConstant(ctx.getConstantValue(sources[i]), info.src[i].type, ctx.target)));
    if (!isAllowed || (sources[i].modifiers & mod::kHigh)) return false;
    const auto input = llvm::find_if(ctx.ir.getOperands(value), [&](Value v) {
      return ctx.getComponent(ctx.getRange(v)) == ctx.getComponent(sources[i]);
    });
    if (input == ctx.ir.getOperands(value).end() || !ctx.ir[*input].isOnVectorUnit()) continue;
    const bool readsHalf = isa::is16Bit(info.src[i].type);
    const std::optional<ir::BitField> field = ctx.irBuilder.matchBitField(*input);
    if (!field || (ctx.useCounts[*input] > kMaxSdwaUseCount && !readsHalf) ||
        (field->bitCount != 8 && field->bitCount != 16) || field->offset % field->bitCount != 0 ||
        (field->isSigned && isa::isFloat(info.src[i].type)) || ctx.isScalar(ctx.getRange(field->value)))
      continue;
    fieldSources[i] =
        ctx.getRange(field->value).withModifiers(sources[i].modifiers | (field->isSigned ? mod::kSext : 0));
    selects[i] = field->offset / field->bitCount + (field->bitCount == 16 ? kWord0 : 0);
  }
  if (selects[0] == kWholeDword && selects[1] == kWholeDword) return false;
  std::copy_n(fieldSources, sources.size(), sources.begin());
  inst.form = isa::Form::Sdwa;
  inst.fields.control = (info.dst[0].type == OperandType::Mask ? 0 : kWholeDword) | selects[0] << 8 |
                        (sources.size() > 1 ? selects[1] << 12 : 0);
  return true;
}

OperandRange tryFoldClamp(SelectionContext& ctx, Value value) {
  const Value x = ctx.ir.getOperand(value, 0);
  if (!ctx.ir.isConst(ctx.ir.getOperand(value, 1), 0) ||
      !ctx.ir.isConst(ctx.ir.getOperand(value, 2), std::bit_cast<uint32_t>(1.0F)) || ctx.useCounts[x] != 1 ||
      !hasTrait(ctx.ir[x].op, ir::trait::Float) || ctx.ir[x].type != Type::B32 ||
      !ctx.ir.attributes.clampsNanToZero)
    return {};
  // A longer backward search for the definition folds more clamps, but costs compile time.
  constexpr size_t kMaxSearchInstCount = 16;
  for (InstId id : ctx.mir.blocks[ctx.getBlock()] | std::views::reverse | std::views::take(kMaxSearchInstCount)) {
    Inst& inst = ctx.mir[id];
    if (inst.defCount != 1 || OperandComponent{ctx.mir.getDefs(inst)[0].value, ctx.mir.getDefs(inst)[0].kind} !=
                                  ctx.getComponent(ctx.getRange(x)))
      continue;
    const bool needsShortForm =
        !ctx.target.hasFeature(Feature::Vop3Literal) &&
        llvm::any_of(ctx.mir.getUses(inst), [](const Operand& use) { return use.code == isa::code::kLiteral; });
    if (inst.form != isa::Form::E64 || !isa::getOpInfo(inst.op).hasTrait(isa::trait::kClamp) || needsShortForm)
      break;
    inst.fields.flags |= isa::flag::kClamp;
    return ctx.getRange(x);
  }
  return {};
}

}  // namespace riptide::gcn::isel
