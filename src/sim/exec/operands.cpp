// Reads constants and special registers, performs masked lane writes, and implements the DPP lane patterns.
#include "sim/exec/operands.h"

#include <optional>

#include "isa/syntax/printer.h"
#include "sim/support/floats.h"

namespace riptide::sim {
namespace {

constexpr double kInlineFloats[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4, std::bit_cast<double>(0x3fc45f306dc9c882)};

uint64_t encodeInlineFloat(double value, ValueType type) {
  if (type == ValueType::F16 || type == ValueType::F16Pair) return narrowFloat(value, kF16);
  if (type == ValueType::Bf16Pair) return narrowFloatTowardZero(value, kBf16);
  return is64Bit(type) ? std::bit_cast<uint64_t>(value) : std::bit_cast<uint32_t>(float(value));
}

uint64_t readScalar64(const Wave& wave, const isa::Inst& inst, isa::OperandCode operand, ValueType type) {
  if (operand == reg::kNull) return 0;
  if (operand.isWritableScalar()) return wave.getScalarPair(operand.getRegister());
  if (operand.isInlineInteger()) return int64_t{operand.getInlineInteger()};
  if (operand.isInlineFloat()) return encodeInlineFloat(kInlineFloats[operand.getInlineFloatIndex()], type);
  if (operand.isLiteral())
    return type == ValueType::F64   ? joinHalves(0, inst.literal)
           : type == ValueType::I64 ? signExtend(inst.literal, 32)
                                    : inst.literal;
  if (operand == reg::kSharedBase) return joinHalves(0, kSharedAperture);
  if (operand == reg::kSharedLimit) return joinHalves(~0u, kSharedAperture);
  if (operand == reg::kPrivateBase) return joinHalves(0, kPrivateAperture);
  if (operand == reg::kPrivateLimit) return joinHalves(~0u, kPrivateAperture);
  if (operand == reg::kVccZ) return wave.getLaneMask(reg::kVcc) == 0;
  if (operand == reg::kExecZ) return wave.getExec() == 0;
  if (operand == reg::kScc) return wave.scc;
  std::string name;
  isa::printRegister(name, {operand, 1});
  throw Fault(Fault::Kind::Unsupported, "unsupported scalar operand " + name);
}

/// Returns the lane that `lane` reads under the DPP16 `control`, or nullopt if it is out of range.
std::optional<unsigned> getDppSourceLane(unsigned control, unsigned lane) {
  const unsigned row = lane & ~15u;
  const unsigned column = lane & 15;
  const unsigned amount = control & 15;
  const auto makeSourceIf = [](bool isInRange, unsigned source) {
    return isInRange ? std::optional(source) : std::nullopt;
  };
  if (control < 0x100) return (lane & ~3u) | extractBits(control, 2 * (lane & 3), 2);
  switch (control & ~15u) {
    case 0x100: return makeSourceIf(column + amount < 16, lane + amount);  // row_shl
    case 0x110: return makeSourceIf(column >= amount, lane - amount);      // row_shr
    case 0x120: return row | ((column - amount) & 15);                     // row_ror
    case 0x150: return row | amount;                                       // row_share, row_newbcast
    case 0x160: return lane ^ amount;                                      // row_xmask
    default: break;
  }
  switch (control) {
    case 0x130: return makeSourceIf(lane < 63, lane + 1);  // wave_shl
    case 0x134: return (lane + 1) & 63;                    // wave_rol
    case 0x138: return makeSourceIf(lane > 0, lane - 1);   // wave_shr
    case 0x13c: return (lane - 1) & 63;                    // wave_ror
    case 0x140: return lane ^ 15;                          // row_mirror
    case 0x141: return lane ^ 7;                           // row_half_mirror
    case 0x142: return makeSourceIf(row > 0, row - 1);     // row_bcast:15
    case 0x143: return makeSourceIf(row >= 32, 31);        // row_bcast:31
    default: throw Fault(Fault::Kind::InvalidCode, "the DPP control " + formatHex(control) + " is reserved");
  }
}

/// Maps each 4-bit lane mask to four dwords of all ones or all zeros.
constexpr auto kExpandedNibbles = [] {
  std::array<std::array<uint32_t, 4>, 16> table{};
  for (unsigned nibble = 0; nibble < 16; ++nibble)
    for (unsigned bit = 0; bit < 4; ++bit) table[nibble][bit] = nibble >> bit & 1 ? ~0u : 0;
  return table;
}();

}  // namespace

uint64_t readScalar(const Wave& wave, const isa::Inst& inst, isa::Operand operand, ValueType type) {
  const uint64_t value = readScalar64(wave, inst, operand.code, type);
  return type == ValueType::Mask ? value & wave.getAllLanesMask() : is64Bit(type) ? value : uint32_t(value);
}

Lanes readLanes(Wave& wave, const isa::Inst& inst, isa::Operand operand, unsigned dword) {
  if (isVectorRegister(operand)) return wave.getVector(operand, dword);
  Lanes lanes;
  lanes.fill(readScalar(wave, inst, operand) >> 32 * dword);
  return lanes;
}

void writeLanes(Lanes& destination, const Lanes& source, uint64_t mask) {
  if (mask == makeLowMask(64)) {
    destination = source;
    return;
  }
  if (mask == makeLowMask(32)) {
    std::memcpy(destination.data(), source.data(), sizeof destination / 2);
    return;
  }
  for (unsigned first = 0; mask; first += 4, mask >>= 4) {
    std::array<uint32_t, 4> merged = kExpandedNibbles[mask & 15];
    for (unsigned i = 0; i < 4; ++i)
      merged[i] = (source[first + i] & merged[i]) | (destination[first + i] & ~merged[i]);
    std::memcpy(&destination[first], merged.data(), sizeof merged);
  }
}

isa::Operand offsetRegister(const Wave& wave, isa::Operand operand, uint32_t registerOffset) {
  const unsigned allocatedCount = operand.isVgpr()        ? wave.registers.vgprCount
                                  : operand.isAgpr()      ? wave.registers.agprCount
                                  : operand.code.isSgpr() ? wave.registers.sgprCount
                                                          : 0;
  if (uint64_t{registerOffset} + operand.getRegisterIndex() + operand.dwordCount > allocatedCount)
    throw Fault(Fault::Kind::OutOfBounds, "the register index " + std::to_string(registerOffset) +
                                              " is out of range: the wave has " + std::to_string(allocatedCount) +
                                              " registers in that bank");
  operand.code = operand.getRegister() + registerOffset;
  return operand;
}

uint64_t permuteForDpp(const Wave& wave, const isa::Inst& inst, const uint32_t* source, Lanes& permuted) {
  const uint32_t control = inst.fields.control;
  const bool isDpp8 = inst.form == isa::Form::Dpp8 || inst.form == isa::Form::E64Dpp8;
  const uint64_t readableMask =
      inst.fields.flags & isa::flag::kFetchInactive ? wave.getAllLanesMask() : wave.getExec();
  uint64_t writeMask = 0;
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    const std::optional<unsigned> sourceLane =
        isDpp8 ? (lane & ~7u) | extractBits(control, 3 * (lane & 7), 3) : getDppSourceLane(control & 0xffff, lane);
    const bool isValid = sourceLane && (readableMask >> *sourceLane & 1);
    permuted[lane] = isValid ? source[*sourceLane] : 0;
    const bool isEnabled = extractBits(control, 16 + lane / 16, 1) && extractBits(control, 20 + lane / 4 % 4, 1);
    const bool writes = isDpp8 || (isEnabled && (isValid || inst.fields.flags & isa::flag::kBoundCtrl));
    writeMask |= uint64_t{writes} << lane;
  }
  return writeMask;
}

}  // namespace riptide::sim
