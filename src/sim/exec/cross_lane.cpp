// Instructions that move values between lanes or between registers.
#include "sim/exec/decoded_inst.h"
#include "sim/exec/operands.h"

namespace riptide::sim {
namespace {

using isa::Inst;
using isa::Operand;

bool hasOpSel(Operand operand) { return operand.mods & isa::mod::kHigh; }

void readLane(Wave& wave, const Inst& inst, unsigned lane) {
  wave.setScalar(inst.dst[0].getRegister(), readLanes(wave, inst, inst.src[0])[lane], 1);
}

unsigned getSelectedLane(const Wave& wave, const Inst& inst) {
  return readScalar(wave, inst, inst.src[1]) % wave.size;
}

/// Copies `data` from lane `getSourceLane(lane)` to the destination of each active lane. If the source lane is not
/// in `readableMask`, writes 0 if `zeroesOthers` is set and otherwise preserves the destination.
template <typename GetSourceLane>
void gatherLanes(Wave& wave, const Inst& inst, Operand data, uint64_t readableMask, bool zeroesOthers,
                 GetSourceLane getSourceLane) {
  const Lanes values = readLanes(wave, inst, data);
  Lanes& result = wave.getVector(inst.dst[0]);
  forEachLane(wave.getExec(), [&](unsigned lane) {
    const unsigned sourceLane = getSourceLane(lane);
    if (readableMask >> sourceLane & 1)
      result[lane] = values[sourceLane];
    else if (zeroesOthers)
      result[lane] = 0;
  });
}

/// Executes v_permlane16 (`kRowXorMask` 0) or v_permlanex16 (16). The op_sel bits encode `fi` and `bound_ctrl`.
template <unsigned kRowXorMask>
void permuteRows(Wave& wave, const DecodedInst& decoded) {
  const Inst& inst = decoded.inst;
  const Lanes selectors = readLanes(wave, inst, inst.src[1]);
  const uint64_t nibbles = joinHalves(selectors[0], readScalar(wave, inst, inst.src[2]));
  gatherLanes(wave, inst, inst.src[0], hasOpSel(inst.src[0]) ? wave.getAllLanesMask() : wave.getExec(),
              hasOpSel(inst.src[1]), [&](unsigned lane) {
                const unsigned column =
                    inst.src[2].isPresent() ? extractBits(nibbles, lane % 16 * 4, 4) : selectors[lane] % 16;
                return ((lane & ~15u) ^ kRowXorMask) | column;
              });
}

void swapWaveHalves(Wave& wave, const DecodedInst& decoded) {
  if (wave.size == 64)
    gatherLanes(wave, decoded.inst, decoded.inst.src[0], wave.getAllLanesMask(), false,
                [](unsigned lane) { return lane ^ 32; });
}

/// Exchanges the odd groups of `kGroupLaneCount` lanes in the destination with the even groups in the source.
template <unsigned kGroupLaneCount>
void swapRows(Wave& wave, const DecodedInst& decoded) {
  Lanes& odd = wave.getVector(decoded.inst.dst[0]);
  Lanes& even = wave.getVector(decoded.inst.src[0]);
  const Lanes oldOdd = odd, oldEven = even;
  forEachLane(wave.getExec(), [&](unsigned lane) {
    if (lane & kGroupLaneCount)
      odd[lane] = oldEven[lane ^ kGroupLaneCount];
    else
      even[lane] = oldOdd[lane ^ kGroupLaneCount];
  });
}

unsigned getSwizzleSourceLane(uint32_t pattern, unsigned lane) {
  const unsigned mask = pattern & 31;
  unsigned source = 0;
  if (pattern >= 0xe000) {  // FFT mode
    source = unsigned(reverseBits(lane & 31) >> 59) >> std::popcount(mask) | (lane & mask);
  } else if (pattern >= 0xc000) {  // rotate mode
    const unsigned distance = extractBits(pattern, 5, 5);
    source = (lane & mask) | ((extractBits(pattern, 10, 1) ? lane - distance : lane + distance) & ~mask);
  } else if (pattern >= 0x8000) {  // quad-permute mode
    source = (lane & ~3u) | extractBits(pattern, lane % 4 * 2, 2);
  } else {
    source = ((lane & mask) | extractBits(pattern, 5, 5)) ^ extractBits(pattern, 10, 5);
  }
  return (lane & 32) | (source & 31);
}

/// Returns the lane that `address` selects. gfx10 and gfx11 execute a wave64 permute as two independent 32-lane
/// halves.
unsigned getPermuteLane(const Wave& wave, const Inst& inst, unsigned lane, uint32_t address) {
  const bool isSplit = wave.target.generation == Generation::Gfx10 || wave.target.generation == Generation::Gfx11;
  const unsigned groupLaneCount = isSplit ? 32 : wave.size;
  return lane / groupLaneCount * groupLaneCount + (address + inst.fields.offset) / 4 % groupLaneCount;
}

void permuteBackward(Wave& wave, const Inst& inst, uint64_t readableMask) {
  const Lanes addresses = wave.getVector(inst.src[0]);
  gatherLanes(wave, inst, inst.src[1], readableMask, true,
              [&](unsigned lane) { return getPermuteLane(wave, inst, lane, addresses[lane]); });
}

void permuteForward(Wave& wave, const DecodedInst& decoded) {
  const Inst& inst = decoded.inst;
  Lanes received{};
  forEachLane(wave.getExec(), [&](unsigned lane) {
    received[getPermuteLane(wave, inst, lane, wave.getVector(inst.src[0])[lane])] =
        wave.getVector(inst.src[1])[lane];
  });
  writeLanes(wave.getVector(inst.dst[0]), received, wave.getExec());
}

template <unsigned kFirstLane>
void countLanesBelow(Wave& wave, const DecodedInst& decoded) {
  const Lanes masks = readLanes(wave, decoded.inst, decoded.inst.src[0]);
  Lanes sums = readLanes(wave, decoded.inst, decoded.inst.src[1]);
  for (unsigned lane = kFirstLane; lane < wave.size; ++lane)
    sums[lane] += std::popcount(masks[lane] & uint32_t(makeLowMask(lane - kFirstLane)));
  writeLanes(wave.getVector(decoded.inst.dst[0]), sums, wave.getExec());
}

void moveRelative(Wave& wave, const Inst& inst, uint32_t sourceOffset, uint32_t destinationOffset) {
  if (!wave.getExec()) return;
  const Lanes values =
      readLanes(wave, inst, sourceOffset ? offsetRegister(wave, inst.src[0], sourceOffset) : inst.src[0]);
  writeLanes(wave.getVector(offsetRegister(wave, inst.dst[0], destinationOffset)), values, wave.getExec());
}

void swapRegisters(Wave& wave, Operand first, Operand second) {
  forEachLane(wave.getExec(),
              [&](unsigned lane) { std::swap(wave.getVector(first)[lane], wave.getVector(second)[lane]); });
}

void swapHalves(Wave& wave, const DecodedInst& decoded) {
  const auto getHalfBytes = [&](Operand operand, unsigned lane) {
    return reinterpret_cast<uint8_t*>(&wave.getVector(operand)[lane]) + (hasOpSel(operand) ? 2 : 0);
  };
  forEachLane(wave.getExec(), [&](unsigned lane) {
    for (unsigned byte = 0; byte < 2; ++byte)
      std::swap(getHalfBytes(decoded.inst.dst[0], lane)[byte], getHalfBytes(decoded.inst.src[0], lane)[byte]);
  });
}

/// Executes v_pk_mov_b32. Unlike other packed instructions, it takes each result dword from a different source.
void movePacked(Wave& wave, const DecodedInst& decoded) {
  const Inst& inst = decoded.inst;
  const auto readHalf = [&](Operand source) {
    if (!source.code.isInScalarBank() && !isVectorRegister(source)) source.dwordCount = 1;
    return readLanes(wave, inst, source, hasOpSel(source) ? 1 : 0);
  };
  const Lanes low = readHalf(inst.src[0]), high = readHalf(inst.src[1]);
  writeLanes(wave.getVector(inst.dst[0]), low, wave.getExec());
  writeLanes(wave.getVector(inst.dst[0], 1), high, wave.getExec());
}

uint32_t getSourceIndex(const Wave& wave) { return extractBits(wave.getM0(), 0, 10); }
uint32_t getDestinationIndex(const Wave& wave) { return extractBits(wave.getM0(), 16, 10); }

constexpr HandlerRow kHandlers[] = {
    {"v_readfirstlane_b32",
     [](Wave& wave, const DecodedInst& decoded) {
       readLane(wave, decoded.inst, std::countr_zero(wave.getExec()) % 64);
     }},
    {"v_readlane_b32",
     [](Wave& wave, const DecodedInst& decoded) {
       readLane(wave, decoded.inst, getSelectedLane(wave, decoded.inst));
     }},
    {"v_writelane_b32",
     [](Wave& wave, const DecodedInst& decoded) {
       wave.getVector(decoded.inst.dst[0])[getSelectedLane(wave, decoded.inst)] =
           readScalar(wave, decoded.inst, decoded.inst.src[0]);
     }},
    {"v_permlane16_b32 v_permlane16_var_b32", permuteRows<0>},
    {"v_permlanex16_b32 v_permlanex16_var_b32", permuteRows<16>},
    {"v_permlane64_b32", swapWaveHalves},
    {"v_permlane16_swap_b32", swapRows<16>},
    {"v_permlane32_swap_b32", swapRows<32>},
    {"ds_swizzle_b32",
     [](Wave& wave, const DecodedInst& decoded) {
       const auto pattern = uint16_t(decoded.inst.fields.offset);
       gatherLanes(wave, decoded.inst, decoded.inst.src[0], wave.getExec(), true,
                   [&](unsigned lane) { return getSwizzleSourceLane(pattern, lane); });
     }},
    {"ds_bpermute_b32",
     [](Wave& wave, const DecodedInst& decoded) { permuteBackward(wave, decoded.inst, wave.getExec()); }},
    {"ds_bpermute_fi_b32",
     [](Wave& wave, const DecodedInst& decoded) { permuteBackward(wave, decoded.inst, wave.getAllLanesMask()); }},
    {"ds_permute_b32", permuteForward},
    {"v_mbcnt_lo_u32_b32", countLanesBelow<0>},
    {"v_mbcnt_hi_u32_b32", countLanesBelow<32>},

    {"v_movrels_b32",
     [](Wave& wave, const DecodedInst& decoded) { moveRelative(wave, decoded.inst, wave.getM0(), 0); }},
    {"v_movreld_b32",
     [](Wave& wave, const DecodedInst& decoded) { moveRelative(wave, decoded.inst, 0, wave.getM0()); }},
    {"v_movrelsd_b32",
     [](Wave& wave, const DecodedInst& decoded) { moveRelative(wave, decoded.inst, wave.getM0(), wave.getM0()); }},
    {"v_movrelsd_2_b32",
     [](Wave& wave, const DecodedInst& decoded) {
       moveRelative(wave, decoded.inst, getSourceIndex(wave), getDestinationIndex(wave));
     }},
    {"v_swap_b32",
     [](Wave& wave, const DecodedInst& decoded) { swapRegisters(wave, decoded.inst.dst[0], decoded.inst.src[0]); }},
    {"v_swaprel_b32",
     [](Wave& wave, const DecodedInst& decoded) {
       swapRegisters(wave, offsetRegister(wave, decoded.inst.dst[0], getDestinationIndex(wave)),
                     offsetRegister(wave, decoded.inst.src[0], getSourceIndex(wave)));
     }},
    {"v_swap_b16", swapHalves},
    {"v_pk_mov_b32", movePacked},
};

}  // namespace

DecodedInst::Handler bindCrossLane(DecodedInst& decoded, std::string_view name, const Target& /*target*/) {
  const HandlerRow* row = findRow(kHandlers, name);
  if (!row || (decoded.inst.form != isa::Form::Native && decoded.inst.form != isa::Form::E64)) return nullptr;
  return row->execute;
}

}  // namespace riptide::sim
