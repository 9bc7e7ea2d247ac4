// Loads that transpose matrix tiles across lanes: ds_read_*_tr_* on gfx950 and global_load_tr_* on gfx12.
//
// Each lane loads consecutive elements from its own address. The elements of a group of lanes form a row-major
// matrix with one column for each lane, and each lane receives its column. The manuals do not give this mapping; it
// is that of AMD's emulator, rocjitsu.
#include "sim/exec/addressing.h"
#include "sim/exec/operands.h"

namespace riptide::sim {
namespace {

struct TransposeRow {
  std::string_view mnemonics;
  uint8_t elementBits, elementsPerLane, lanesPerGroup;
};

constexpr TransposeRow kRows[] = {
    {"ds_read_b64_tr_b4", 4, 16, 16},  {"ds_read_b96_tr_b6", 6, 16, 16}, {"ds_read_b64_tr_b8", 8, 8, 16},
    {"ds_read_b64_tr_b16", 16, 4, 16}, {"global_load_tr_b64", 8, 8, 8},  {"global_load_tr_b128", 16, 8, 8},
};

/// Executes a transposing load. `DecodedInst::handlerData` is the index into `kRows`.
void executeTransposedLoad(Wave& wave, const DecodedInst& decoded) {
  if (wave.getExec() == 0) return;
  if (wave.getExec() != wave.getAllLanesMask())
    throw Fault(Fault::Kind::InvalidAccess,
                "a transposing load needs all lanes, but exec is " + formatHex(wave.getExec()));
  const TransposeRow& row = kRows[decoded.handlerData];
  const isa::Inst& inst = decoded.inst;
  const bool isLds = isa::getOpInfo(inst.op).format == isa::Format::Ds;
  LaneLocations locations;
  if (isLds)
    computeLdsAddresses(wave, decoded, uint16_t(inst.fields.offset), locations);
  else
    computeGlobalAddresses(wave, decoded, locations);

  // A wave64 global load uses 32 addresses, and lanes 32-63 receive the second half of each column.
  const unsigned loadingLaneCount = isLds ? 64 : 32,
                 elementCount = row.elementsPerLane * loadingLaneCount / wave.size;
  std::array<uint8_t, 20> loaded[64] = {};
  for (unsigned lane = 0; lane < loadingLaneCount; ++lane) {
    recordReadForRaces(wave, decoded, lane, locations[lane]);
    loadBytes(wave, locations[lane], loaded[lane].data(), decoded.access.byteCount);
  }
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    const unsigned column = lane % row.lanesPerGroup, firstLane = lane % loadingLaneCount - column;
    uint32_t result[5] = {};
    for (unsigned elementIndex = 0; elementIndex < elementCount; ++elementIndex) {
      const unsigned index = (lane / loadingLaneCount * elementCount + elementIndex) * row.lanesPerGroup + column;
      const unsigned sourceBit = index % row.elementsPerLane * row.elementBits,
                     resultBit = elementIndex * row.elementBits;
      const auto bits = readValueAt<uint32_t>(loaded[firstLane + index / row.elementsPerLane], sourceBit / 8);
      const uint64_t element = uint64_t{extractBits(bits, sourceBit % 8, row.elementBits)} << resultBit % 32;
      result[resultBit / 32] |= element;
      result[resultBit / 32 + 1] |= element >> 32;
    }
    for (unsigned i = 0; i < inst.dst[0].dwordCount; ++i) wave.getVector(inst.dst[0], i)[lane] = result[i];
  }
}

}  // namespace

DecodedInst::Handler bindTransposedLoad(DecodedInst& decoded, std::string_view name, const Target& /*target*/) {
  const TransposeRow* row = findRow(kRows, name);
  if (row == nullptr) return nullptr;
  decoded.access.byteCount = row->elementBits * row->elementsPerLane / 8;
  decoded.handlerData = row - kRows;
  return executeTransposedLoad;
}

}  // namespace riptide::sim
