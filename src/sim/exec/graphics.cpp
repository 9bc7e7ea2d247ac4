// Executes interpolation instructions, LDS direct loads and exports.
//
// An attribute has three parameters: its value at the first vertex (P0) and the differences to the other two
// vertices (P10, P20). The parameters are not stored in the simulated LDS, but are a hash of M0, the attribute and
// the primitive. Each group of 16 lanes has one primitive.
#include <cmath>

#include "sim/exec/addressing.h"
#include "sim/exec/operands.h"
#include "sim/support/floats.h"

namespace riptide::sim {
namespace {

using isa::Inst;
using enum isa::Op;

enum Parameter : uint8_t { kP0, kP10, kP20 };

/// Returns pseudo-random parameter bits whose magnitude is near 1, both as an f32 and as two f16 values.
uint32_t generateParameterBits(const Wave& wave, const Inst& inst, unsigned lane, unsigned parameterIndex) {
  const uint64_t key =
      joinHalves(wave.getM0(), (inst.fields.offset & 0xff) | parameterIndex << 8 | lane / 16 << 12);
  return (hashCombine(wave.machine.graphics.seed, key) & (parameterIndex == kP0 ? 0x01ff'83ff : 0x80ff'83ff)) |
         0x3e00'3800;
}

float extractHalf(uint32_t bits, bool isHigh) { return float(widenFloat(isHigh ? bits >> 16 : bits, kF16)); }

float applySourceModifiers(float value, isa::Operand operand) {
  if (operand.mods & isa::mod::kAbs) value = std::fabs(value);
  return operand.mods & isa::mod::kNeg ? -value : value;
}

/// Writes `compute(lane)` to each active lane after applying omod and clamp, as an f16 if the result type is f16.
template <typename Compute>
void writeFloats(Wave& wave, const Inst& inst, Compute compute) {
  constexpr double kOmodFactors[] = {1, 2, 4, 0.5};
  const bool isHalf = isa::getOpInfo(inst.op).dst[0].type == isa::OperandType::F16;
  const unsigned shift = inst.dst[0].mods & isa::mod::kHigh ? 16 : 0;
  Lanes results = wave.getVector(inst.dst[0]);
  forEachLane(wave.getExec(), [&](unsigned lane) {
    double value = compute(lane) * kOmodFactors[inst.fields.omod];
    if (inst.fields.flags & isa::flag::kClamp) value = value > 0 ? std::min(value, 1.0) : 0;
    const uint32_t half =
        inst.op == v_interp_p2_rtz_f16_f32 ? narrowFloatTowardZero(value, kF16) : narrowFloat(value, kF16);
    results[lane] =
        isHalf ? (results[lane] & ~(0xffffu << shift)) | half << shift : std::bit_cast<uint32_t>(float(value));
  });
  wave.getVector(inst.dst[0]) = results;
}

void interpolateFromLds(Wave& wave, const DecodedInst& decoded) {
  const Inst& inst = decoded.inst;
  const bool isF16 = isa::getOpInfo(inst.op).format != isa::Format::Vintrp;
  const bool isHigh = extractBits(inst.fields.offset, 8, 1);
  writeFloats(wave, inst, [&](unsigned lane) -> double {
    const auto readParameter = [&](Parameter parameterIndex) {
      const uint32_t bits = generateParameterBits(wave, inst, lane, parameterIndex);
      return isF16 ? extractHalf(bits, isHigh) : std::bit_cast<float>(bits);
    };
    const auto readSource = [&](isa::Operand operand) {
      return applySourceModifiers(std::bit_cast<float>(wave.getVector(operand)[lane]), operand);
    };
    const double weight = readSource(inst.src[0]);
    switch (inst.op) {
      case v_interp_p1_f32:
      case v_interp_p1ll_f16: return readParameter(kP10) * weight + readParameter(kP0);
      case v_interp_p1lv_f16:
        return readParameter(kP10) * weight + extractHalf(wave.getVector(inst.src[1])[lane], isHigh);
      case v_interp_p2_legacy_f32: return readParameter(kP20) * weight + readSource(inst.dst[0]);
      default: return readParameter(kP20) * weight + readSource(inst.src[1]);
    }
  });
}

void moveParameter(Wave& wave, const DecodedInst& decoded) {
  // The encoding orders the parameters P10, P20, P0.
  const unsigned parameterIndex = (decoded.inst.fields.control + 1) % 3;
  forEachLane(wave.getExec(), [&](unsigned lane) {
    wave.getVector(decoded.inst.dst[0])[lane] = generateParameterBits(wave, decoded.inst, lane, parameterIndex);
  });
}

/// Executes a VINTERP instruction, which reads the parameters from the first three lanes of each quad regardless of
/// EXEC.
void interpolateInRegisters(Wave& wave, const DecodedInst& decoded) {
  const Inst& inst = decoded.inst;
  const bool isFirstStep = containsSubstring(isa::getOpName(inst.op), "p10");
  const auto readSource = [&](unsigned index, unsigned lane) -> double {
    const isa::Operand operand = inst.src[index];
    const uint32_t bits = wave.getVector(operand)[lane];
    const bool isHalf = isa::getOpInfo(inst.op).src[index].type == isa::OperandType::F16;
    return applySourceModifiers(
        isHalf ? extractHalf(bits, operand.mods & isa::mod::kHigh) : std::bit_cast<float>(bits), operand);
  };
  writeFloats(wave, inst, [&](unsigned lane) {
    const unsigned quad = lane & ~3U;
    return readSource(0, quad + (isFirstStep ? kP10 : kP20)) * readSource(1, lane) +
           readSource(2, isFirstStep ? quad + kP0 : lane);
  });
}

/// Writes `getLaneValue(lane)` to all four lanes of each quad that has an active lane.
template <typename GetLaneValue>
void writeQuads(Wave& wave, const Inst& inst, GetLaneValue getLaneValue) {
  for (unsigned lane = 0; lane < wave.size; ++lane)
    if (extractBits(wave.getExec(), lane & ~3U, 4) != 0) wave.getVector(inst.dst[0])[lane] = getLaneValue(lane);
}

void loadParameter(Wave& wave, const DecodedInst& decoded) {
  writeQuads(wave, decoded.inst, [&](unsigned lane) {
    return lane % 4 == 3 ? 0 : generateParameterBits(wave, decoded.inst, lane, lane % 4);
  });
}

/// Executes lds_direct_load. M0 holds the address in bits 0-15, log2 of the size in bits 16-17 and the
/// sign-extension flag in bit 18.
void loadDirect(Wave& wave, const DecodedInst& decoded) {
  const unsigned byteCount = 1 << std::min<unsigned>(extractBits(wave.getM0(), 16, 2), 2);
  uint32_t value = 0;
  loadBytes(
      wave,
      {.space = MemoryLocation::Space::Lds, .address = extractBits(wave.getM0(), 0, 16) / byteCount * byteCount},
      reinterpret_cast<uint8_t*>(&value), byteCount);
  if (extractBits(wave.getM0(), 18, 1)) value = signExtend(value, 8 * byteCount);
  writeQuads(wave, decoded.inst, [&](unsigned) { return value; });
}

void exportChannels(Wave& wave, const DecodedInst& decoded) {
  const Inst& inst = decoded.inst;
  GraphicsState& graphics = wave.machine.graphics;
  const auto target = uint8_t(inst.fields.offset);
  graphics.hasSentDone |= (inst.fields.flags & isa::flag::kDone) != 0;
  const uint32_t row = inst.fields.flags & isa::flag::kRowEnable ? wave.getM0() & 0xffff : 0;
  forEachLane(wave.getExec(), [&](unsigned lane) {
    for (uint8_t channel = 0; channel < 4; ++channel)
      if (inst.src[channel].isPresent())
        graphics.exports.push_back({uint8_t(lane), target, channel, wave.getVector(inst.src[channel])[lane]});
    graphics.exports.push_back({uint8_t(lane), target, 4, inst.fields.flags | row});
  });
}

constexpr HandlerRow kHandlers[] = {
    {"v_interp_p1_f32 v_interp_p2_legacy_f32 v_interp_p1ll_f16 v_interp_p1lv_f16 v_interp_p2_f16 "
     "v_interp_p2_legacy_f16",
     interpolateFromLds},
    {"v_interp_mov_f32", moveParameter},
    {"v_interp_p10_f32 v_interp_p2_f32 v_interp_p10_f16_f32 v_interp_p2_f16_f32 v_interp_p10_rtz_f16_f32 "
     "v_interp_p2_rtz_f16_f32",
     interpolateInRegisters},
    {"lds_param_load", loadParameter},
    {"lds_direct_load", loadDirect},
    {"exp", exportChannels},
};

}  // namespace

DecodedInst::Handler bindGraphics(DecodedInst& /*decoded*/, std::string_view name, const Target& /*target*/) {
  const HandlerRow* row = findRow(kHandlers, name);
  return row ? row->execute : nullptr;
}

}  // namespace riptide::sim
