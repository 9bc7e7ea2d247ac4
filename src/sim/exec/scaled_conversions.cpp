// v_cvt_scalef32_*: conversions between floats of 16 or 32 bits and floats of 4, 6 or 8 bits (CDNA4 manual, 7.3).
//
// The mnemonic gives the element count and both formats. Widening multiplies by 2 to the exponent of the last
// source, and narrowing divides by it.
#include <algorithm>
#include <optional>

#include "sim/exec/decoded_inst.h"
#include "sim/exec/operands.h"
#include "sim/support/floats.h"

namespace riptide::sim {
namespace {

using isa::Inst;
using isa::Operand;

constexpr FloatFormat kF32{8, 23, 127};

struct FormatRow {
  std::string_view mnemonics;
  FloatFormat format;
  ValueType constantType = ValueType::I32;
};

constexpr FormatRow kFormats[] = {
    {"f32", kF32, ValueType::F32},
    {"f16", kF16, ValueType::F16},
    {"bf16", kBf16, ValueType::Bf16Pair},
    {"fp8", getFp8Format(true)},
    {"bf8", getBf8Format(true)},
    {"fp6", kFp6},
    {"bf6", kBf6},
    {"fp4", kFp4},
};

/// The dwords of one operand in one lane, plus a padding dword so that every field can be read from a dword pair.
using LaneBits = std::array<uint32_t, 33>;

uint32_t extractField(const LaneBits& bits, unsigned firstBit, unsigned width) {
  return extractBits(joinHalves(bits[firstBit / 32], bits[firstBit / 32 + 1]), firstBit % 32, width);
}

void insertField(LaneBits& bits, unsigned firstBit, unsigned width, uint32_t value) {
  const uint64_t mask = makeLowMask(width) << firstBit % 32;
  const uint64_t pair = (joinHalves(bits[firstBit / 32], bits[firstBit / 32 + 1]) & ~mask) | uint64_t{value}
                                                                                                 << firstBit % 32;
  bits[firstBit / 32] = pair;
  bits[firstBit / 32 + 1] = pair >> 32;
}

unsigned getOpSel(Operand operand) { return (operand.mods & isa::mod::kHigh) != 0 ? 1 : 0; }

class Conversion {
 public:
  Conversion(Wave& wave, const DecodedInst& decoded)
      : wave_(wave),
        inst_(decoded.inst),
        shape_(decoded.conversion),
        sourceFormat_(kFormats[shape_.sourceFormat]),
        resultFormat_(kFormats[shape_.resultFormat].format),
        sourceBits_(sourceFormat_.format.getBitCount()),
        resultBits_(resultFormat_.getBitCount()),
        scaleIndex_(isa::getOpInfo(inst_.op).srcCount - 1),
        valueSourceCount_(shape_.isStochastic ? 1 : scaleIndex_) {}

  void convertLane(unsigned lane) const {
    const LaneBits sources[] = {readOperand(inst_.src[0], sourceFormat_.constantType, lane),
                                readOperand(inst_.src[1], sourceFormat_.constantType, lane)};
    const double scale =
        decodeScale(extractBits(readOperand(inst_.src[scaleIndex_], ValueType::F32, lane)[0], 23, 8));
    uint32_t random = readOperand(inst_.src[1], ValueType::I32, lane)[0];
    LaneBits result = readOperand(inst_.dst[0], ValueType::I32, lane);
    for (unsigned i = 0; i < shape_.elementCount; ++i) {
      // The elements of two sources alternate in the result.
      const unsigned source = i % valueSourceCount_;
      const uint32_t bits =
          extractField(sources[source], getSourceOffset() + i / valueSourceCount_ * sourceBits_, sourceBits_);
      const double value = decodeElement(bits, inst_.src[source]);
      insertField(result, getResultOffset() + i * resultBits_, resultBits_,
                  encodeElement(resultBits_ > sourceBits_ ? value * scale : value / scale, random));
      random = advancePrng(random);
    }
    for (unsigned i = 0; i < inst_.dst[0].dwordCount; ++i) wave_.getVector(inst_.dst[0], i)[lane] = result[i];
  }

 private:
  LaneBits readOperand(Operand operand, ValueType constantType, unsigned lane) const {
    LaneBits bits{};
    if (!isVectorRegister(operand)) return {uint32_t(readScalar(wave_, inst_, operand, constantType))};
    for (unsigned i = 0; i < operand.dwordCount; ++i) bits[i] = wave_.getVector(operand, i)[lane];
    return bits;
  }

  /// op_sel[1:0] selects a source of 8 bits, and op_sel[0] one of 16 bits.
  unsigned getSourceOffset() const {
    const unsigned bitCount = shape_.elementCount * sourceBits_;
    if (bitCount == 8) return 8 * (getOpSel(inst_.src[0]) + 2 * getOpSel(inst_.src[1]));
    return bitCount == 16 ? 16 * getOpSel(inst_.src[0]) : 0;
  }

  /// op_sel[3:2] selects a result of 8 bits, and op_sel[3] one of 16 bits. The other bits are preserved.
  unsigned getResultOffset() const {
    const unsigned bitCount = shape_.elementCount * resultBits_;
    if (bitCount == 8) return 8 * (getOpSel(inst_.src[2]) + 2 * getOpSel(inst_.dst[0]));
    return bitCount == 16 ? 16 * getOpSel(inst_.dst[0]) : 0;
  }

  double decodeElement(uint32_t bits, Operand operand) const {
    double value = widenFloat(bits, sourceFormat_.format);
    if (sourceBits_ == 32 && extractBits(wave_.mode, 4, 1) == 0) value = flushDenormal(float(value));
    if (operand.mods & isa::mod::kAbs) value = std::fabs(value);
    return operand.mods & isa::mod::kNeg ? -value : value;
  }

  uint32_t encodeElement(double value, uint32_t random) const {
    if (shape_.isStochastic) value = roundWithRandomBits(value, resultFormat_, random);
    if (resultBits_ == 8 && wave_.mode & mode::kFp16Overflow) value = clampToFinite(value, resultFormat_);
    return narrowFloat(value, resultFormat_);
  }

  Wave& wave_;
  const Inst& inst_;
  const ConversionShape shape_;
  const FormatRow& sourceFormat_;
  const FloatFormat resultFormat_;
  const unsigned sourceBits_, resultBits_, scaleIndex_, valueSourceCount_;
};

void executeConversion(Wave& wave, const DecodedInst& decoded) {
  const Conversion conversion(wave, decoded);
  forEachLane(wave.getExec(), [&](unsigned lane) { conversion.convertLane(lane); });
}

}  // namespace

DecodedInst::Handler bindScaledConversion(DecodedInst& decoded, std::string_view name, const Target& /*target*/) {
  if (!removePrefix(name, "v_cvt_scalef32_")) return nullptr;
  const bool isStochastic = removePrefix(name, "sr_");
  uint8_t elementCount = 1;
  if (removePrefix(name, "pk_")) elementCount = 2;
  if (removePrefix(name, "pk32_") || removePrefix(name, "2xpk16_")) elementCount = 32;
  const size_t separator = name.find('_');
  const FormatRow* result = findRow(kFormats, name.substr(0, separator));
  const FormatRow* source = findRow(kFormats, name.substr(separator + 1));
  if (result == nullptr || source == nullptr) return nullptr;
  decoded.conversion = {uint8_t(source - kFormats), uint8_t(result - kFormats), elementCount, isStochastic};
  return executeConversion;
}

}  // namespace riptide::sim
