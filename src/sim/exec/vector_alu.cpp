// Executes a LaneOperation: reads the sources and applies their modifiers, evaluates all lanes, applies the output
// modifiers and writes the active lanes. Packed, mixed-precision and scalar floating-point instructions use the
// same operation tables.
#include <optional>
#include <string>

#include "sim/exec/decoded_inst.h"
#include "sim/exec/lanewise.h"
#include "sim/exec/trace.h"

namespace riptide::sim {
namespace {

using isa::Form;
using isa::Inst;
using isa::Operand;
namespace mod = isa::mod;

/// Bits of `DecodedInst::handlerData`, whose low byte is `LaneControls::truthTable`.
constexpr uint32_t kZeroesHighHalf = 1 << 8;
constexpr uint32_t kWritesExec = 1 << 9;
constexpr uint32_t kMixedPrecision = 1 << 10;
constexpr uint32_t kWritesHighHalf = 1 << 11;
constexpr uint32_t kReplicatesConstants = 1 << 12;

constexpr unsigned kSdwaDword = 6;

/// The half of a packed instruction that is being evaluated, or `None` for an unpacked instruction.
enum class PackedHalf : uint8_t { None, Low, High };

/// The sign mask, the exponent mask and the encoding of 1.0 in the most significant dword of a float.
struct FloatLayout {
  uint32_t sign, exponent, one;
};

constexpr FloatLayout getFloatLayout(ValueType type) {
  return is16Bit(type)   ? FloatLayout{0x8000, 0x7c00, 0x3c00}
         : is64Bit(type) ? FloatLayout{0x80000000, 0x7ff00000, 0x3ff00000}
                         : FloatLayout{0x80000000, 0x7f800000, 0x3f800000};
}

/// Returns the 2-bit MODE field for `type`: the field at `firstBit` for f32, and the next field for f16 and f64.
unsigned getModeField(const Wave& wave, unsigned firstBit, ValueType type) {
  return extractBits(wave.mode, type == ValueType::F32 ? firstBit : firstBit + 2, 2);
}
bool preservesInputDenormals(const Wave& wave, ValueType type) { return getModeField(wave, 4, type) & 1; }
bool preservesOutputDenormals(const Wave& wave, ValueType type) { return getModeField(wave, 4, type) & 2; }

/// Applies `function` to `laneCount` lanes of `source`. `destination` may alias `source`.
template <typename Function>
void mapLanes(Lanes& destination, const uint32_t* source, unsigned laneCount, Function function) {
  for (unsigned first = 0; first < laneCount; first += 16) {
    uint32_t chunk[16];
    for (unsigned i = 0; i < 16; ++i) chunk[i] = function(source[first + i]);
    std::memcpy(&destination[first], chunk, sizeof chunk);
  }
}

/// The per-lane values of a source or result. Copy-on-write: they point into the register until they are modified.
class LaneValues {
 public:
  const uint32_t* low = nullptr;
  const uint32_t* high = nullptr;

  LaneValues(Lanes& lowStorage, Lanes& highStorage, unsigned laneCount)
      : storage_{lowStorage, highStorage}, laneCount_(laneCount) {}

  template <typename Function>
  void transformLanes(bool isHigh, Function function) {
    const uint32_t*& lanes = isHigh ? high : low;
    mapLanes(getStorage(isHigh), lanes, laneCount_, function);
    lanes = getStorage(isHigh).data();
  }

  void broadcastValue(uint64_t bits, bool is64BitValue) {
    low = getStorage(false).data();
    getStorage(false).fill(bits);
    high = getStorage(true).data();
    if (is64BitValue) getStorage(true).fill(bits >> 32);
  }

  void expandMask(uint64_t mask) {
    low = getStorage(false).data();
    for (unsigned lane = 0; lane < laneCount_; ++lane) getStorage(false)[lane] = mask >> lane & 1;
  }

  void flushDenormals(ValueType type) {
    const FloatLayout layout = getFloatLayout(type);
    if (is64Bit(type)) {
      for (unsigned lane = 0; lane < laneCount_; ++lane)
        getStorage(false)[lane] = high[lane] & layout.exponent ? low[lane] : 0;
      low = getStorage(false).data();
    }
    transformLanes(is64Bit(type),
                   [=](uint32_t bits) { return bits & layout.exponent ? bits : bits & layout.sign; });
  }

  void applySignModifiers(ValueType type, bool absolute, bool negate) {
    const uint32_t sign = getFloatLayout(type).sign;
    const uint32_t preservedMask = absolute ? ~sign : ~0u, flipMask = negate ? sign : 0;
    if (absolute || negate)
      transformLanes(is64Bit(type), [=](uint32_t bits) { return (bits & preservedMask) ^ flipMask; });
  }

  Lanes& getStorage(bool isHigh) { return isHigh ? storage_.second : storage_.first; }

 private:
  std::pair<Lanes&, Lanes&> storage_;
  unsigned laneCount_;
};

struct SdwaField {
  unsigned first, bits;
};

SdwaField getSdwaField(unsigned select) {
  return select < 4            ? SdwaField{8 * select, 8}
         : select < kSdwaDword ? SdwaField{16 * (select - 4), 16}
                               : SdwaField{0, 32};
}

bool hasDpp(Form form) {
  return form == Form::Dpp || form == Form::Dpp8 || form == Form::E64Dpp || form == Form::E64Dpp8;
}

/// One evaluation of an instruction. The constructor reads all sources, and only commitResult() writes registers.
class Evaluation {
 public:
  Evaluation(Wave& wave, const DecodedInst& decoded, PackedHalf packedHalf = PackedHalf::None)
      : wave_(wave),
        decoded_(decoded),
        inst_(decoded.inst),
        operation_(*decoded.laneOperation),
        packedHalf_(packedHalf),
        writeMask_(wave.getExec()) {
    resultType_ = decoded.handlerData & kMixedPrecision && operation_.resultType == ValueType::F64
                      ? ValueType::F16
                      : operation_.resultType;
    LaneInputs inputs;
    inputs.laneCount = wave.size;
    inputs.controls = getControls();
    for (unsigned i = 0; i < 4 && operation_.sourceTypes[i] != ValueType::None; ++i) {
      LaneValues source(storage_[i][0], storage_[i][1], wave.size);
      readSource(i, source);
      inputs.low[i] = source.low;
      inputs.high[i] = source.high;
    }
    const RoundingScope rounding(isFloat(resultType_) ? getModeField(wave, 0, resultType_) : 0);
    operation_.evaluateLanes(inputs, out);
    if (wave.machine.trace && resultType_ == ValueType::Mask) recordComparison(*wave.machine.trace, inputs);
    if (resultType_ != operation_.resultType)
      for (unsigned lane = 0; lane < wave.size; ++lane)
        out.low[lane] = narrowFloat(getResult(lane, ValueType::F64), kF16);
    if (isFloat(resultType_)) postprocessFloatResult();
  }

  void commitResult() {
    if (resultType_ == ValueType::Mask) return commitComparison();
    const Operand destination = applyGprIndex(inst_.dst[0], 3);
    Lanes& low = wave_.getVector(destination);
    if (inst_.form == Form::Sdwa)
      mergeSdwa(low);
    else if (is16Bit(resultType_) && packedHalf_ == PackedHalf::None)
      mergeHalf(low);
    writeLanes(low, out.low, writeMask_);
    if (destination.dwordCount > 1) writeLanes(wave_.getVector(destination, 1), out.high, writeMask_);
    if (operation_.hasFlag) wave_.setLaneMask(inst_.dst[1].getRegister(), packLaneMask(out.flags));
  }

  LaneOutputs out;

 private:
  LaneControls getControls() const {
    const auto getOpSel = [](Operand operand) { return (operand.mods & mod::kHigh) != 0 ? 1U : 0U; };
    LaneControls controls;
    controls.clamp = inst_.fields.flags & isa::flag::kClamp;
    controls.isIeeeMode = wave_.mode & mode::kIeee;
    controls.usesOcpFp8 = hasOcpFp8(wave_.target);
    controls.saturatesFp8 = wave_.mode & mode::kFp16Overflow;
    controls.hasReducedTrigRange = wave_.target.hasFeature(Feature::TrigReducedRange);
    controls.truthTable = decoded_.handlerData;
    controls.negMask = (inst_.src[0].mods & mod::kNeg) | (inst_.src[1].mods & mod::kNeg) << 1;
    controls.byteSelect = inst_.src[1].isPresent() ? 2 * getOpSel(inst_.dst[0]) + getOpSel(inst_.src[2])
                                                   : 2 * getOpSel(inst_.src[0]) + getOpSel(inst_.src[1]);
    return controls;
  }

  [[gnu::noinline]] void recordComparison(Trace& trace, const LaneInputs& inputs) const {
    if (!writeMask_) return;
    const ValueType type = operation_.sourceTypes[0];
    const uint64_t outcomes = packLaneMask(out.low);
    if (outcomes) trace.recordEvent(Trace::kTrue);
    if (outcomes != writeMask_) trace.recordEvent(Trace::kFalse);
    Lanes equalLanes;
    for (unsigned lane = 0; lane < wave_.size; ++lane)
      equalLanes[lane] = inputs.low[0][lane] == inputs.low[1][lane];
    if (packLaneMask(equalLanes)) trace.recordEvent(Trace::kEqualOperands);
    if (isFloat(type) || is16Bit(type)) return;
    const unsigned lane = std::countr_zero(writeMask_);
    trace.recordComparison(inputs.low[0][lane], inputs.low[1][lane]);
    if (is64Bit(type)) trace.recordComparison(inputs.high[0][lane], inputs.high[1][lane]);
  }

  /// Applies the s_set_gpr_idx_on index in M0 to `operand`. `slot` is 0-2 for a source and 3 for the destination.
  Operand applyGprIndex(Operand operand, unsigned slot) const {
    if (!(wave_.mode & mode::kGprIndexing)) [[likely]]
      return operand;
    const bool applies = isVectorRegister(operand) && extractBits(wave_.getM0(), 12 + slot, 1);
    return applies ? offsetRegister(wave_, operand, extractBits(wave_.getM0(), 0, 8)) : operand;
  }

  Operand getSourceOperand(unsigned index) const {
    if (inst_.src[index].isPresent()) return applyGprIndex(inst_.src[index], index);
    if (operation_.sourceTypes[index] == ValueType::Mask)
      return isa::makeRegisterOperand(reg::kVcc, wave_.size / 32);
    return applyGprIndex(inst_.dst[0], 3);
  }

  void readSource(unsigned index, LaneValues& value) {
    const Operand operand = getSourceOperand(index);
    const ValueType expectedType = operation_.sourceTypes[index];
    if (expectedType == ValueType::Mask)
      return value.expandMask(readScalar(wave_, inst_, operand, ValueType::Mask));
    const ValueType type = !(decoded_.handlerData & kMixedPrecision) ? expectedType
                           : operand.mods & mod::kOpSelHi            ? ValueType::F16
                                                                     : ValueType::F32;

    if (decoded_.handlerData & kReplicatesConstants && operand.code.isInlineConstant() && type != ValueType::F32)
      value.broadcastValue(replicateConstant(operand, type), false);
    else
      fetchOperand(operand, type, value);
    if (index == 0 && hasDpp(inst_.form)) applyDpp(type, value);
    if (inst_.form == Form::Sdwa && index < 2)
      selectSdwa(extractBits(inst_.fields.control, 8 + 4 * index, 3), operand, value);
    if (operand.mods || packedHalf_ == PackedHalf::High || operation_.traits & trait::kPackedSources)
      applySourceModifiers(index, operand, type, value);
    if (isFloat(type) && flushesInput(type)) value.flushDenormals(type);
    if (type != expectedType) convertMixed(type, expectedType, value);
  }

  uint32_t replicateConstant(Operand operand, ValueType type) const {
    // The only I16 source of these instructions is the bf16 accumulator of v_dot2_bf16_bf16.
    return uint16_t(readScalar(wave_, inst_, operand, type == ValueType::I16 ? ValueType::Bf16Pair : type)) *
           0x10001U;
  }

  void fetchOperand(Operand operand, ValueType type, LaneValues& value) {
    if (isVectorRegister(operand)) {
      value.low = wave_.getVector(operand).data();
      value.high = wave_.getVector(operand, operand.dwordCount > 1 ? 1 : 0).data();
    } else if (!is64Bit(type) && operand.dwordCount > 1 && operand.code.isInScalarBank()) {
      value.broadcastValue(readScalar(wave_, inst_, operand), true);
    } else {
      value.broadcastValue(readScalar(wave_, inst_, operand, type),
                           is64Bit(type) || packedHalf_ != PackedHalf::None);
    }
  }

  void applyDpp(ValueType type, LaneValues& value) {
    writeMask_ &= permuteForDpp(wave_, inst_, value.low, value.getStorage(false));
    value.low = value.getStorage(false).data();
    if (!is64Bit(type)) return;
    permuteForDpp(wave_, inst_, value.high, value.getStorage(true));
    value.high = value.getStorage(true).data();
  }

  static void selectSdwa(unsigned select, Operand operand, LaneValues& value) {
    const SdwaField field = getSdwaField(select);
    const unsigned left = 32 - field.first - field.bits, right = 32 - field.bits;
    if (operand.mods & mod::kSext)
      value.transformLanes(false, [=](uint32_t bits) { return int32_t(bits << left) >> right; });
    else
      value.transformLanes(false, [=](uint32_t bits) { return bits << left >> right; });
  }

  /// Applies op_sel, op_sel_hi, abs, neg and neg_hi.
  void applySourceModifiers(unsigned index, Operand operand, ValueType type, LaneValues& value) const {
    const auto hasModifier = [&](uint8_t bit) { return (operand.mods & bit) != 0; };
    if (operation_.traits & trait::kNegMeansSigned) return;
    const bool hasPackedSources = operation_.traits & trait::kPackedSources;
    if (operation_.traits & trait::kNegHighMeansAbs)
      return value.applySignModifiers(type, hasModifier(mod::kNegHigh), hasModifier(mod::kNeg));
    if (type == ValueType::F16Pair || type == ValueType::Bf16Pair ||
        (hasPackedSources && type == ValueType::I32 && index < 2)) {
      const unsigned lowShift = hasPackedSources && hasModifier(mod::kHigh) ? 16 : 0;
      const unsigned highShift = hasPackedSources && !hasModifier(mod::kOpSelHi) ? 16 : 0;
      const uint32_t flipMask = (hasModifier(mod::kNeg) ? 0x8000 : 0) |
                                (hasModifier(hasPackedSources ? mod::kNegHigh : mod::kNeg) ? 0x80000000 : 0);
      const uint32_t preservedMask = hasModifier(mod::kAbs) ? 0x7fff7fff : ~0u;
      return value.transformLanes(false, [=](uint32_t bits) {
        return (((bits >> lowShift & 0xffff) | (bits << highShift & 0xffff0000)) & preservedMask) ^ flipMask;
      });
    }
    // v_pk_fmac_f16 has no op_sel_hi field, so op_sel_hi is implied.
    const bool takesHigh = packedHalf_ == PackedHalf::High
                               ? hasModifier(mod::kOpSelHi) || inst_.op == isa::Op::v_pk_fmac_f16
                               : hasModifier(mod::kHigh);
    if (takesHigh && is16Bit(type))
      value.transformLanes(false, [](uint32_t bits) { return bits >> 16; });
    else if (takesHigh && packedHalf_ != PackedHalf::None)
      value.low = value.high;
    value.applySignModifiers(type, hasModifier(mod::kAbs),
                             hasModifier(packedHalf_ == PackedHalf::High ? mod::kNegHigh : mod::kNeg));
  }

  void convertMixed(ValueType sourceType, ValueType resultType, LaneValues& value) const {
    for (unsigned lane = 0; lane < wave_.size; ++lane) {
      const double widened =
          sourceType == ValueType::F16 ? widenFloat(value.low[lane], kF16) : std::bit_cast<float>(value.low[lane]);
      const uint64_t bits =
          resultType == ValueType::F64 ? std::bit_cast<uint64_t>(widened) : std::bit_cast<uint32_t>(float(widened));
      value.getStorage(false)[lane] = bits;
      value.getStorage(true)[lane] = bits >> 32;
    }
    value.low = value.getStorage(false).data();
    value.high = value.getStorage(true).data();
  }

  bool flushesInput(ValueType type) const {
    if (operation_.traits & trait::kFlushesDenormals) return true;
    if (preservesInputDenormals(wave_, type) || operation_.traits & trait::kPreservesDenormals) return false;
    return !(operation_.traits & trait::kSelectsSource) || wave_.target.isAtLeast(Generation::Gfx9);
  }

  double getResult(unsigned lane, ValueType type) const {
    if (type == ValueType::F16) return widenFloat(out.low[lane], kF16);
    if (type == ValueType::F32) return std::bit_cast<float>(out.low[lane]);
    return std::bit_cast<double>(joinHalves(out.low[lane], out.high[lane]));
  }

  void applyOutputModifier() {
    const double factor = inst_.fields.omod == 3 ? 0.5 : 2.0 * inst_.fields.omod;
    for (unsigned lane = 0; lane < wave_.size; ++lane) {
      const double value = getResult(lane, resultType_) * factor + 0.0;  // -0 becomes +0
      const uint64_t bits = resultType_ == ValueType::F16   ? narrowFloat(value, kF16)
                            : resultType_ == ValueType::F32 ? std::bit_cast<uint32_t>(float(value))
                                                            : std::bit_cast<uint64_t>(value);
      out.low[lane] = bits;
      out.high[lane] = bits >> 32;
    }
  }

  /// Replaces the most significant dword of each lane for which `getReplacement` returns a value. The low dword of
  /// an f64 becomes 0.
  template <typename GetReplacement>
  void replaceResults(GetReplacement getReplacement) {
    Lanes& top = is64Bit(resultType_) ? out.high : out.low;
    for (unsigned lane = 0; lane < wave_.size; ++lane) {
      const std::optional<uint32_t> word = getReplacement(getResult(lane, resultType_));
      if (!word) continue;
      out.low[lane] = 0;
      top[lane] = *word;
    }
  }

  void postprocessFloatResult() {
    using Word = std::optional<uint32_t>;
    const FloatLayout layout = getFloatLayout(resultType_);
    const bool preservesDenormals = preservesOutputDenormals(wave_, resultType_);
    // Before gfx11, omod is ignored if IEEE mode or output denormals are enabled.
    const bool appliesOmod = inst_.fields.omod && (wave_.target.isAtLeast(Generation::Gfx11) ||
                                                   !(preservesDenormals || wave_.mode & mode::kIeee));
    if (appliesOmod) applyOutputModifier();
    if (appliesOmod || operation_.traits & trait::kFlushesDenormals ||
        !(preservesDenormals || operation_.traits & trait::kSelectsSource)) {
      LaneValues result(out.low, out.high, wave_.size);
      result.low = out.low.data();
      result.high = out.high.data();
      result.flushDenormals(resultType_);
    }
    if (inst_.fields.flags & isa::flag::kClamp) {
      const bool zeroesNan = wave_.mode & mode::kDx10Clamp;
      replaceResults([&](double x) {
        return x > 1 ? layout.one : x <= 0 || (x != x && zeroesNan) ? Word{0} : Word{};
      });
    }
    if (const uint32_t bits = wave_.machine.nondeterminism.nanBits) {
      const uint32_t quiet = (layout.exponent & -layout.exponent) >> 1;
      const uint32_t nan =
          layout.exponent | quiet | ((is16Bit(resultType_) ? bits >> 16 : bits) & (layout.sign | (quiet - 1)));
      replaceResults([&](double x) { return x != x ? nan : Word{}; });
    }
  }

  void mergeHalf(const Lanes& old) {
    const bool writesHighHalf = inst_.dst[0].mods & mod::kHigh || decoded_.handlerData & kWritesHighHalf;
    const uint32_t preservedMask = writesHighHalf                           ? 0xffff
                                   : decoded_.handlerData & kZeroesHighHalf ? 0
                                                                            : 0xffff0000;
    const unsigned shift = writesHighHalf ? 16 : 0;
    for (unsigned lane = 0; lane < wave_.size; ++lane)
      out.low[lane] = out.low[lane] << shift | (old[lane] & preservedMask);
  }

  void mergeSdwa(const Lanes& old) {
    enum Unused { kPad, kSignExtend, kPreserve };
    const SdwaField field = getSdwaField(extractBits(inst_.fields.control, 0, 3));
    const unsigned unused = extractBits(inst_.fields.control, 4, 2);
    const uint32_t mask = makeLowMask(field.bits) << field.first;
    for (unsigned lane = 0; lane < wave_.size; ++lane) {
      const uint32_t extended = signExtend(out.low[lane], field.bits) << field.first;
      out.low[lane] =
          unused == kSignExtend ? extended : (extended & mask) | (unused == kPreserve ? old[lane] & ~mask : 0);
    }
  }

  uint64_t packLaneMask(const Lanes& flags) const {
    uint64_t mask = 0;
    for (unsigned first = 0; first < wave_.size; first += 4) {
      const uint64_t nibble = flags[first] | flags[first + 1] << 1 | flags[first + 2] << 2 | flags[first + 3] << 3;
      mask |= nibble << first;
    }
    return mask & writeMask_;
  }

  void commitComparison() {
    const uint64_t mask = packLaneMask(out.low);
    if (inst_.dst[0].isPresent()) wave_.setLaneMask(inst_.dst[0].getRegister(), mask);
    if (decoded_.handlerData & kWritesExec) wave_.setLaneMask(reg::kExec, mask);
  }

  Wave& wave_;
  const DecodedInst& decoded_;
  const Inst& inst_;
  const LaneOperation& operation_;
  const PackedHalf packedHalf_;
  ValueType resultType_;
  uint64_t writeMask_;
  Lanes storage_[4][2];
};

void executeVectorOp(Wave& wave, const DecodedInst& decoded) { Evaluation(wave, decoded).commitResult(); }

void executeDualIssue(Wave& wave, const DecodedInst& decoded) {
  Evaluation first(wave, decoded), second(wave, *decoded.dualIssueSecond);
  first.commitResult();
  second.commitResult();
}

void executePackedOp(Wave& wave, const DecodedInst& decoded) {
  Evaluation low(wave, decoded, PackedHalf::Low), high(wave, decoded, PackedHalf::High);
  if (is16Bit(decoded.laneOperation->resultType))
    for (unsigned lane = 0; lane < wave.size; ++lane) low.out.low[lane] |= high.out.low[lane] << 16;
  else
    low.out.high = high.out.low;
  low.commitResult();
}

void executeScalarFloatOp(Wave& wave, const DecodedInst& decoded) {
  const uint32_t result = Evaluation(wave, decoded).out.low[0];
  if (decoded.laneOperation->resultType == ValueType::Mask)
    wave.scc = result;
  else
    wave.setScalar(decoded.inst.dst[0].getRegister(), result, 1);
}

/// Returns the operation for `name`, a mnemonic without the `v_` prefix, or null.
const LaneOperation* findOperation(std::string_view name) {
  for (const std::span<const LaneTable> tables : {getIntegerTables(), getFloatTables(), getConversionTables()})
    for (const LaneTable& table : tables)
      if (std::string_view stem = name; removeSuffix(stem, table.suffix))
        if (const LaneOperation* row = findRow(table.rows, stem)) return row;
  return nullptr;
}

/// Binds a comparison such as `cmpx_nge_f32`. The signalling `cmps` forms differ only in the exceptions that they
/// raise.
bool bindComparison(DecodedInst& decoded, std::string_view name) {
  const size_t first = name.find('_'), last = name.rfind('_');
  const std::string_view predicate = name.substr(first + 1, last - first - 1);
  decoded.laneOperation =
      findOperation((predicate == "class" ? "cmp_class" : "cmp") + std::string(name.substr(last)));
  decoded.handlerData = (name[first - 1] == 'x' ? kWritesExec : 0) | uint8_t(getRelationMask(predicate));
  return decoded.laneOperation;
}

/// Binds a mixed-precision instruction such as `fma_mixlo_f16`. A fused f16 result is computed in f64 to avoid
/// double rounding.
bool bindMixed(DecodedInst& decoded, std::string_view name) {
  const bool isF16Result = name.ends_with("f16");
  decoded.laneOperation = findOperation(name.starts_with("fma") ? (isF16Result ? "fma_f64" : "fma_f32")
                                        : isF16Result           ? "mad_mix_f16"
                                                                : "mad_f32");
  decoded.handlerData = kMixedPrecision | (containsSubstring(name, "mixhi") ? kWritesHighHalf : 0);
  return true;
}

/// Returns true if a 16-bit result zeroes the high half of its VGPR. gfx8 zeroes it and gfx10 preserves it. gfx9
/// preserves it in the multiply-adds and in the instructions that are new or gained op_sel in gfx9.
bool zeroesHighHalf(std::string_view name, const LaneOperation& operation, const Target& target) {
  if (target.generation != Generation::Gfx9) return !target.isAtLeast(Generation::Gfx10);
  if (containsSubstring(name, "legacy")) return true;
  return operation.sourceTypes[2] == ValueType::None &&
         !containsWord("add_nc_i16 sub_nc_i16 cvt_pk_fp8_f32 cvt_pk_bf8_f32", name) && !name.starts_with("cvt_sr_");
}

/// Returns true if an inline constant fills both halves of a 16-bit source (RDNA3 manual, 7.2.1 and 7.5.1; RDNA4,
/// 7.7.2).
bool replicatesConstants(std::string_view name, const Target& target) {
  if (name == "dot2_f32_f16") return target.isAtLeast(Generation::Gfx12);
  return target.isAtLeast(Generation::Gfx11) && name.starts_with("dot2");
}

bool bindOperation(DecodedInst& decoded, std::string_view name, const Target& target) {
  if (name.starts_with("cmp")) return bindComparison(decoded, name);
  if (containsSubstring(name, "_mix")) return bindMixed(decoded, name);
  decoded.laneOperation = findOperation(name);
  if (!decoded.laneOperation) return false;
  // The SDWA forms of these conversions have no dst_sel field.
  if (decoded.inst.form == Form::Sdwa && (name.ends_with("f32_fp8") || name.ends_with("f32_bf8")))
    decoded.inst.fields.control = (decoded.inst.fields.control & ~0xffu) | kSdwaDword;
  if (name.starts_with("bitop3")) decoded.handlerData = uint8_t(decoded.inst.fields.control);
  if (zeroesHighHalf(name, *decoded.laneOperation, target)) decoded.handlerData |= kZeroesHighHalf;
  if (replicatesConstants(name, target) ||
      (decoded.inst.op == isa::Op::v_pk_fmac_f16 && target.isAtLeast(Generation::Gfx11)))
    decoded.handlerData |= kReplicatesConstants;
  return true;
}

}  // namespace

int getRelationMask(std::string_view predicate) {
  constexpr std::string_view kPredicates[] = {"f", "lt",  "eq",  "le",  "gt",  "lg ne", "ge",  "o",
                                              "u", "nge", "nlg", "ngt", "nle", "neq",   "nlt", "t"};
  for (int relationMask = 0; relationMask < 16; ++relationMask)
    if (containsWord(kPredicates[relationMask], predicate)) return relationMask;
  return -1;
}

DecodedInst::Handler bindVectorAlu(DecodedInst& decoded, std::string_view name, const Target& target) {
  if (name == "s_cvt_hi_f32_f16") {
    name = "s_cvt_f32_f16";
    decoded.inst.src[0].mods |= mod::kHigh;
  }
  DecodedInst::Handler handler = nullptr;
  if (removePrefix(name, "v_s_") ||
      (isa::isScalarAlu(isa::getOpInfo(decoded.inst.op).format) && removePrefix(name, "s_")))
    handler = executeScalarFloatOp;
  else if (removePrefix(name, "v_pk_"))
    handler = executePackedOp;
  else if (removePrefix(name, "v_"))
    handler = decoded.dualIssueSecond ? executeDualIssue : executeVectorOp;
  return handler && bindOperation(decoded, name, target) ? handler : nullptr;
}

}  // namespace riptide::sim
