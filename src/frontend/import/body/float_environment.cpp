// Imports accesses to the floating-point environment, and constrained floating-point operations.
//
// A constrained operation is the unconstrained one with Opaque operands and an Opaque result, which prevents
// folding, duplication and motion across mode changes. Multi-instruction expansions are correct only in
// round-to-nearest, so in any other mode the importer uses a different expansion or switches the mode temporarily.

#include <llvm/ADT/FloatingPointMode.h>

#include "frontend/import/body/body_importer.h"
#include "lower/arithmetic/dynamic_rounding.h"
#include "lower/arithmetic/narrow_floats.h"

namespace riptide::import {
namespace {

using llvm::RoundingMode;
using lower::FloatExpander;

constexpr unsigned kModeRegister = 1, kTrapStatusRegister = 3;
constexpr unsigned kRoundingBits = 4, kEnvironmentModeBits = 23, kExceptionBits = 5;

/// Maps the four rounding bits of MODE (two for f32, two for f16 and f64) to a 4-bit entry: the FLT_ROUNDS value if
/// both modes are equal, and otherwise llc's extended value minus 4.
constexpr uint64_t kFltRoundsTable = 0x0c96f385eb24da71;

constexpr uint64_t invertTable(uint64_t table) {
  uint64_t inverse = 0;
  for (uint64_t i = 0; i < 16; ++i) inverse |= i << 4 * (table >> 4 * i & 15);
  return inverse;
}

Value emitTableLookup(ir::Builder& builder, uint64_t table, Value index) {
  return builder.createAnd(
      builder.extractLow(builder.createBinaryOp(Op::LShr, builder.getInt64(table), builder.createShl(index, 2))),
      15);
}

/// Maps a constrained intrinsic to the unconstrained instruction or intrinsic.
struct ConstrainedOpEntry {
  id::Id constrained;
  Opcode opcode;
  id::Id unconstrained = id::not_intrinsic;
};

constexpr ConstrainedOpEntry kConstrainedOps[] = {
    {id::experimental_constrained_fadd, Opcode::FAdd},
    {id::experimental_constrained_fsub, Opcode::FSub},
    {id::experimental_constrained_fmul, Opcode::FMul},
    {id::experimental_constrained_fdiv, Opcode::FDiv},
    {id::experimental_constrained_frem, Opcode::FRem},
    {id::experimental_constrained_fpext, Opcode::FpExt},
    {id::experimental_constrained_fptrunc, Opcode::FpTrunc},
    {id::experimental_constrained_sitofp, Opcode::SiToFp},
    {id::experimental_constrained_uitofp, Opcode::UiToFp},
    {id::experimental_constrained_fptosi, Opcode::FpToSi},
    {id::experimental_constrained_fptoui, Opcode::FpToUi},
    {id::experimental_constrained_fcmp, Opcode::FCmp},
    {id::experimental_constrained_fcmps, Opcode::FCmp},
    {id::experimental_constrained_ceil, Opcode::Call, id::ceil},
    {id::experimental_constrained_cos, Opcode::Call, id::cos},
    {id::experimental_constrained_exp, Opcode::Call, id::exp},
    {id::experimental_constrained_exp2, Opcode::Call, id::exp2},
    {id::experimental_constrained_floor, Opcode::Call, id::floor},
    {id::experimental_constrained_fma, Opcode::Call, id::fma},
    {id::experimental_constrained_fmuladd, Opcode::Call, id::fmuladd},
    {id::experimental_constrained_ldexp, Opcode::Call, id::ldexp},
    {id::experimental_constrained_llrint, Opcode::Call, id::llrint},
    {id::experimental_constrained_llround, Opcode::Call, id::llround},
    {id::experimental_constrained_log, Opcode::Call, id::log},
    {id::experimental_constrained_log10, Opcode::Call, id::log10},
    {id::experimental_constrained_log2, Opcode::Call, id::log2},
    {id::experimental_constrained_lrint, Opcode::Call, id::lrint},
    {id::experimental_constrained_lround, Opcode::Call, id::lround},
    {id::experimental_constrained_maximum, Opcode::Call, id::maximum},
    {id::experimental_constrained_maxnum, Opcode::Call, id::maxnum},
    {id::experimental_constrained_minimum, Opcode::Call, id::minimum},
    {id::experimental_constrained_minnum, Opcode::Call, id::minnum},
    {id::experimental_constrained_nearbyint, Opcode::Call, id::nearbyint},
    {id::experimental_constrained_pow, Opcode::Call, id::pow},
    {id::experimental_constrained_powi, Opcode::Call, id::powi},
    {id::experimental_constrained_rint, Opcode::Call, id::rint},
    {id::experimental_constrained_round, Opcode::Call, id::round},
    {id::experimental_constrained_roundeven, Opcode::Call, id::roundeven},
    {id::experimental_constrained_sin, Opcode::Call, id::sin},
    {id::experimental_constrained_sqrt, Opcode::Call, id::sqrt},
    {id::experimental_constrained_trunc, Opcode::Call, id::trunc},
};

RoundingMode parseRoundingMode(const source::Operation& call, unsigned index, source::MetadataReader& metadata) {
  static constexpr std::pair<llvm::StringLiteral, RoundingMode> kModes[] = {
      {"round.dynamic", RoundingMode::Dynamic},
      {"round.tonearest", RoundingMode::NearestTiesToEven},
      {"round.tonearestaway", RoundingMode::NearestTiesToAway},
      {"round.downward", RoundingMode::TowardNegative},
      {"round.upward", RoundingMode::TowardPositive},
      {"round.towardzero", RoundingMode::TowardZero}};
  const llvm::StringRef name = getMetadataString(*call.getOperand(index), metadata);
  for (const auto& [spelling, mode] : kModes)
    if (spelling == name) return mode;
  rejectInvalidCall(call, "has the invalid rounding mode \"" + name + "\"");
}

RoundingMode parseStaticRoundingMode(const source::Operation& call, unsigned index,
                                     source::MetadataReader& metadata) {
  const RoundingMode mode = parseRoundingMode(call, index, metadata);
  if (mode == RoundingMode::Dynamic) rejectInvalidCall(call, "has a dynamic rounding mode");
  return mode;
}

source::Predicate parsePredicate(const source::Operation& call, source::MetadataReader& metadata) {
  // In the order of source::Predicate, from Oeq.
  static constexpr llvm::StringLiteral kNames[] = {"oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                                   "uno", "ueq", "ugt", "uge", "ult", "ule", "une"};
  const llvm::StringRef name = getMetadataString(*call.getOperand(2), metadata);
  const llvm::StringLiteral* entry = llvm::find(kNames, name);
  if (entry == std::end(kNames)) rejectInvalidCall(call, "has the invalid predicate \"" + name + "\"");
  return source::Predicate(unsigned(source::Predicate::Oeq) + (entry - kNames));
}

/// The method by which a constrained operation honours the current rounding mode.
enum class RoundingStrategy : uint8_t {
  Default,       // the default expansion is exact, or rounds once in hardware
  ForceNearest,  // the result is exact or approximate, and the expansion requires round-to-nearest
  Dynamic,       // see importWithDynamicRounding
};

/// `mode` is std::nullopt if `call` has no rounding mode argument.
RoundingStrategy chooseRoundingStrategy(const source::Operation& call, std::optional<RoundingMode> mode,
                                        const Target& target) {
  using enum RoundingStrategy;
  if (mode == RoundingMode::NearestTiesToAway) throw Unsupported(getCalleeName(call) + " with ties away from zero");
  if (mode == RoundingMode::NearestTiesToEven || target.isVliw()) return Default;
  const source::Type* source = call.getOperand(0)->type->getScalarType();
  const source::Type* result = call.type->getScalarType();
  const bool isWidened = result->kind == TypeKind::Bfloat ||
                         (result->kind == TypeKind::Half && !target.hasFeature(Feature::Insts16Bit));
  switch (getIntrinsic(call)) {
    case id::experimental_constrained_fdiv:
    case id::experimental_constrained_sqrt:
    case id::experimental_constrained_rint:
    case id::experimental_constrained_nearbyint:
    case id::experimental_constrained_lrint:
    case id::experimental_constrained_llrint: return Dynamic;
    case id::experimental_constrained_fadd:
    case id::experimental_constrained_fsub:
    case id::experimental_constrained_fmul:
    case id::experimental_constrained_fma:
    case id::experimental_constrained_fmuladd: return isWidened ? Dynamic : Default;
    case id::experimental_constrained_fptrunc:
      return result->kind == TypeKind::Bfloat ||
                     (result->kind == TypeKind::Half && source->kind == TypeKind::Double)
                 ? Dynamic
                 : Default;
    case id::experimental_constrained_sitofp:
    case id::experimental_constrained_uitofp:
      return result->kind == TypeKind::Bfloat && !source->isInteger(1) ? Dynamic : Default;
    case id::experimental_constrained_ldexp:
      if (result->kind != TypeKind::Bfloat) return Default;
      throw Unsupported(getCalleeName(call) + " in a mode other than round.tonearest");
    case id::experimental_constrained_roundeven:
      return result->kind == TypeKind::Double && !target.isAtLeast(Generation::Gfx7) ? ForceNearest : Default;
    default: return mode ? ForceNearest : Default;
  }
}

}  // namespace

Values BodyImporter::makeOpaque(ValueParts parts) {
  Values result;
  for (Value part : parts)
    result.push_back(
        builder_.getType(part) == Type::Bool
            ? builder_.createICmp(
                  ir::kNe, makeOpaque(builder_.createSelect(part, builder_.getInt32(1), builder_.getInt32(0)))[0],
                  0)
            : builder_.appendInst(Op::Opaque, builder_.getIntegerType(part), {&part, 1}));
  return result;
}

/// Imports a constrained operation that honours the run-time rounding mode. f16 and bf16 are computed in f32 and
/// then rounded again.
bool BodyImporter::importWithDynamicRounding(const source::Operation& call, Values& out) {
  const id::Id intrinsicId = getIntrinsic(call);
  const TypeLayout from = getTypeLayout(call.getOperand(0)->type);
  const TypeLayout to = getTypeLayout(call.type);
  const Type type = (to.kind == TypeLayout::Kind::Integer ? from : to).getFloatType();
  const Type wideType = type == Type::B64 ? Type::B64 : Type::B32;

  const Value savedMode = readHardwareRegister(kModeRegister, kRoundingBits);
  const Value mode = type == Type::B32 ? builder_.createAnd(savedMode, 3) : builder_.createLShr(savedMode, 2);
  const bool needsNearest =
      intrinsicId == id::experimental_constrained_fdiv || intrinsicId == id::experimental_constrained_sqrt;
  const Value singleMode = needsNearest ? builder_.getInt32(lower::rounding_mode::kNearest) : mode;
  const Value otherMode = type == Type::B16 ? mode : singleMode;
  writeHardwareRegister(kModeRegister, kRoundingBits,
                        builder_.createOr(builder_.createShl(otherMode, 2), singleMode));

  llvm::SmallVector<Values, 3> operands;
  for (const source::Value* argument : call.getArguments())
    if (argument->type->kind != TypeKind::Metadata) operands.push_back(makeOpaque(getParts(argument)));
  FloatExpander wide(builder_, wideType);
  lower::DynamicRounding rounding(builder_, wideType, mode);
  const auto computeElement = [&](unsigned index) {
    if (from.kind == TypeLayout::Kind::Integer)
      return wide.convertFromIntegerRoundToOdd(getIntegerElement(operands[0], from, index),
                                               intrinsicId == id::experimental_constrained_sitofp);
    Values x;
    for (const Values& operand : operands) x.push_back(getFloatElement(operand, from, index));
    if (intrinsicId == id::experimental_constrained_fptrunc) {
      FloatExpander source(builder_, from.getFloatType());
      const Value roundedToOdd = source.convertToF32RoundToOdd(x[0]);
      if (type != Type::B16) return roundedToOdd;
      // An f32 denormal might be flushed, so substitute the smallest normal number, which rounds to the same f16.
      const Value magnitude = builder_.createAnd(roundedToOdd, 0x7fffffff);
      const Value normalized =
          wide.createCopySign(builder_.createBinaryOp(Op::UMax, magnitude, wide.getValue(0x1p-126)), roundedToOdd);
      return builder_.createSelect(builder_.createICmp(ir::kEq, magnitude, 0), roundedToOdd, normalized);
    }
    for (Value& operand : x) operand = wide.convertFromType(operand, type);
    switch (intrinsicId) {
      case id::experimental_constrained_fadd: return wide.createAdd(x[0], x[1]);
      case id::experimental_constrained_fsub: return wide.createSub(x[0], x[1]);
      case id::experimental_constrained_fmul: return wide.createMul(x[0], x[1]);
      case id::experimental_constrained_fdiv: return rounding.createDiv(x[0], x[1]);
      case id::experimental_constrained_sqrt: return rounding.createSqrt(x[0]);
      case id::experimental_constrained_fma:
      case id::experimental_constrained_fmuladd: return rounding.createWidenedFma(x[0], x[1], x[2]);
      default: return rounding.roundToIntegral(x[0]);
    }
  };
  for (unsigned index = 0; index < to.elementCount; ++index) {
    const Value result = computeElement(index);
    if (to.kind == TypeLayout::Kind::Integer)
      appendInteger(wide.convertToInteger(result, to.elementBits, true), out);
    else if (to.kind == TypeLayout::Kind::Bfloat)
      out.push_back(rounding.convertToBfloat(result));
    else
      appendFloat(FloatExpander(builder_, type).convertFromType(result, wideType), to, out);
  }
  out = makeOpaque(out);
  writeHardwareRegister(kModeRegister, kRoundingBits, savedMode);
  return true;
}

bool BodyImporter::tryImportConstrainedIntrinsic(const source::Operation& call, Values& out) {
  const auto* entry = std::ranges::find(kConstrainedOps, getIntrinsic(call), &ConstrainedOpEntry::constrained);
  if (entry == std::end(kConstrainedOps)) return false;
  // The values are followed by an optional rounding mode or predicate, and by the exception behaviour.
  const auto valueCount = unsigned(llvm::count_if(call.getArguments(), [](const source::Value* argument) {
    return argument->type->kind != TypeKind::Metadata;
  }));
  std::optional<RoundingMode> mode;
  if (entry->opcode != Opcode::FCmp && call.getArgumentCount() == valueCount + 2)
    mode = parseRoundingMode(call, valueCount, metadata_);
  const RoundingStrategy strategy = chooseRoundingStrategy(call, mode, target_);
  if (strategy == RoundingStrategy::Dynamic) return importWithDynamicRounding(call, out);
  Value savedMode;
  if (strategy == RoundingStrategy::ForceNearest) {
    savedMode = readHardwareRegister(kModeRegister, kRoundingBits);
    writeHardwareRegister(kModeRegister, kRoundingBits, builder_.getInt32(lower::rounding_mode::kNearest));
  }
  // Import a copy of the call whose arguments are opaque temporaries.
  llvm::SmallVector<const source::Value*, 6> operands(call.getOperands());
  source::Operation opaqueCall = call;
  opaqueCall.operands = operands.data();
  std::array<source::Value, kTemporaryValueCount> temporaries{};
  for (unsigned i = 0; i < valueCount; ++i) {
    const source::Value& argument = *operands[i];
    temporaries[i] = {.opcode = Opcode::Argument,
                      .isLocal = true,
                      .id = uint32_t(body_.getValueCount()) + i,
                      .type = argument.type};
    defineValue(temporaries[i], makeOpaque(getParts(&argument)));
    std::ranges::replace_if(
        operands, [&](const source::Value* operand) { return areEqual(*operand, argument); }, &temporaries[i]);
  }
  bool imported = true;
  if (entry->opcode == Opcode::Call) {
    imported = tryImportFloatIntrinsic(opaqueCall, entry->unconstrained, out);
  } else if (entry->opcode == Opcode::FCmp) {
    importCompare(opaqueCall, parsePredicate(call, metadata_), out);
  } else {
    importOperation(opaqueCall, entry->opcode, out);
  }
  out = makeOpaque(out);
  if (savedMode) writeHardwareRegister(kModeRegister, kRoundingBits, savedMode);
  return imported;
}

/// Imports llvm.fptrunc.round: rounds to nearest, then adjusts by one ulp if that rounded in the wrong direction.
void BodyImporter::importDirectedTruncation(const source::Operation& call, Values& out) {
  const RoundingMode mode = parseStaticRoundingMode(call, 1, metadata_);
  if (mode == RoundingMode::NearestTiesToAway) throw Unsupported("llvm.fptrunc.round with ties away from zero");
  Values nearest;
  importCast(call, Opcode::FpTrunc, nearest);
  if (mode == RoundingMode::NearestTiesToEven) return out.append(nearest);

  const TypeLayout from = getTypeLayout(call.getOperand(0)->type);
  const TypeLayout to = getTypeLayout(call.type);
  FloatExpander wide(builder_, from.getFloatType());
  for (unsigned i = 0; i < from.elementCount; ++i) {
    const Value x = getFloatElement(getParts(call.getOperand(0)), from, i);
    const Value roundTripped = wide.convertFromType(getFloatElement(nearest, to, i), to.getFloatType());
    const Value magnitudeIncreased = wide.createFCmp(ir::kOgt, wide.createAbs(roundTripped), wide.createAbs(x));
    const Value needsAdjustment =
        mode == RoundingMode::TowardZero
            ? magnitudeIncreased
            : wide.createFCmp(mode == RoundingMode::TowardPositive ? ir::kOlt : ir::kOgt, roundTripped, x);
    out.push_back(builder_.createSelect(
        needsAdjustment,
        builder_.createAdd(nearest[i],
                           builder_.createSelect(magnitudeIncreased, builder_.getInt32(~0U), builder_.getInt32(1))),
        nearest[i]));
  }
}

/// Imports llvm.convert.from.arbitrary.fp or llvm.convert.to.arbitrary.fp, through f32.
void BodyImporter::importNarrowFloatConversion(const source::Operation& call, Values& out) {
  const bool isWidening = getIntrinsic(call) == id::convert_from_arbitrary_fp;
  const TypeLayout from = getTypeLayout(call.getOperand(0)->type);
  const TypeLayout to = getTypeLayout(call.type);
  const llvm::StringRef name = getMetadataString(*call.getOperand(1), metadata_);
  const lower::NarrowFloatFormat* format = lower::findNarrowFloatFormat(name);
  if (format == nullptr) throw Unsupported(getCalleeName(call) + " with the format \"" + name.str() + '"');
  if (const unsigned bitCount = (isWidening ? from : to).elementBits; bitCount != format->getBitWidth())
    rejectInvalidCall(call, "has an integer of " + llvm::Twine(bitCount) + " bits for the format " + name);
  const ValueParts parts = getParts(call.getOperand(0));
  if (isWidening) {
    for (const Value bits : parts)
      appendFloat(FloatExpander(builder_, to.getFloatType())
                      .convertFromType(lower::expandNarrowFloatToF32(builder_, *format, bits), Type::B32),
                  to, out);
    return;
  }
  const RoundingMode mode = parseStaticRoundingMode(call, 2, metadata_);
  for (unsigned i = 0; i < from.elementCount; ++i) {
    const Value x =
        FloatExpander(builder_, from.getFloatType()).convertToF32RoundToOdd(getFloatElement(parts, from, i));
    out.push_back(lower::expandF32ToNarrowFloat(builder_, *format, x, mode, getScalar(call.getOperand(3))));
  }
}

bool BodyImporter::tryImportFloatEnvironmentIntrinsic(const source::Operation& call, Values& out) {
  const auto appendResult = [&](Value value) {
    appendInteger(integerOps_.extendOrTruncate({{value}, ir::getBitWidth(builder_.getType(value))},
                                               getTypeLayout(call.type).elementBits, false),
                  out);
    return true;
  };
  const auto getResizedArgument = [&](unsigned bits) {
    return integerOps_.extendOrTruncate(getInteger(call.getOperand(0)), bits, false).getLowLimb();
  };
  // The MODE fields for rounding, denormals, DX10 clamp, IEEE mode, exception enables and, from gfx9, FP16_OVFL.
  const uint32_t modeMask = 0x7f3ff | (target_.isAtLeast(Generation::Gfx9) ? 1U << 23 : 0);
  const unsigned modeBits = std::bit_width(modeMask);
  switch (getIntrinsic(call)) {
    case id::get_rounding: {
      const Value roundingValue =
          emitTableLookup(builder_, kFltRoundsTable, readHardwareRegister(kModeRegister, kRoundingBits));
      return appendResult(builder_.createSelect(builder_.createICmp(ir::kUlt, roundingValue, 4), roundingValue,
                                                builder_.createAdd(roundingValue, 4)));
    }
    case id::set_rounding: {
      const Value roundingValue = builder_.createBinaryOp(
          Op::UMin, getResizedArgument(32), builder_.createSub(getResizedArgument(32), builder_.getInt32(4)));
      writeHardwareRegister(kModeRegister, kRoundingBits,
                            emitTableLookup(builder_, invertTable(kFltRoundsTable), roundingValue));
      return true;
    }
    case id::get_fpmode:
      return appendResult(builder_.createAnd(readHardwareRegister(kModeRegister, modeBits), modeMask));
    case id::set_fpmode: {
      const Value preservedBits = builder_.createAnd(readHardwareRegister(kModeRegister, modeBits), ~modeMask);
      writeHardwareRegister(kModeRegister, modeBits,
                            builder_.createOr(preservedBits, builder_.createAnd(getResizedArgument(32), modeMask)));
      return true;
    }
    case id::get_fpenv: {
      const Value mode = readHardwareRegister(kModeRegister, kEnvironmentModeBits);
      return appendResult(builder_.createConcat(mode, readHardwareRegister(kTrapStatusRegister, kExceptionBits)));
    }
    case id::set_fpenv:
      writeHardwareRegister(kModeRegister, kEnvironmentModeBits, builder_.extractLow(getResizedArgument(64)));
      writeHardwareRegister(kTrapStatusRegister, kExceptionBits, builder_.extractHigh(getResizedArgument(64)));
      return true;
    default: return false;
  }
}

}  // namespace riptide::import
