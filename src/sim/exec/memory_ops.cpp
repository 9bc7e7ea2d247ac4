// Executes loads, stores and atomic operations at the addresses that addressing.h computes.
#include <algorithm>
#include <string>
#include <utility>

#include "sim/exec/addressing.h"
#include "sim/exec/operands.h"
#include "sim/exec/stale_scalars.h"
#include "sim/exec/trace.h"
#include "sim/memory/race_detector.h"

namespace riptide::sim {
namespace {

using isa::Inst;
using isa::Operand;
using Kind = MemoryAccess::Kind;
using Part = MemoryAccess::Part;

/// The data of one lane, or of a scalar access.
template <size_t kDwordCount>
struct AccessData {
  uint32_t dwords[kDwordCount] = {};

  uint8_t* getBytes() { return reinterpret_cast<uint8_t*>(dwords); }
  uint64_t getValue(unsigned first, unsigned size) const {
    return joinHalves(dwords[first], size == 8 ? dwords[first + 1] : 0);
  }
};
using LaneData = AccessData<4>;

unsigned getDwordCount(const MemoryAccess& access) { return (access.byteCount + 3) / 4; }

/// Performs `access` at `location`. On entry, `data` is zero for a load and holds the operands otherwise. On
/// return, it holds the result.
template <size_t kDwordCount>
[[gnu::always_inline]] inline void performAccess(Wave& wave, const MemoryAccess& access,
                                                 const MemoryLocation& location, AccessData<kDwordCount>& data) {
  if (access.kind == Kind::Store) return storeBytes(wave, location, data.getBytes(), access.byteCount);
  if (access.kind == Kind::Load) {
    loadBytes(wave, location, data.getBytes(), access.byteCount);
    if (access.isSigned) data.dwords[0] = signExtend(data.dwords[0], 8 * access.byteCount);
    return;
  }
  const AccessData<kDwordCount> operands = std::exchange(data, {});
  loadBytes(wave, location, data.getBytes(), access.byteCount);
  const uint64_t result =
      access.applyAtomic(data.getValue(0, access.byteCount), operands.getValue(0, access.byteCount),
                         operands.getValue(getDwordCount(access), access.byteCount));
  storeBytes(wave, location, reinterpret_cast<const uint8_t*>(&result), access.byteCount);
}

RaceDetector::Accessor getAccessor(const Wave& wave, const DecodedInst& decoded, unsigned lane) {
  return {wave.group.linearIndex, wave.index * wave.size + lane, wave.group.passedBarrierCount, decoded.address};
}

uint64_t getRaceAddress(const Wave& wave, const MemoryLocation& location) {
  return location.space == MemoryLocation::Space::Lds
             ? RaceDetector::getLdsAddress(wave.group.linearIndex, location.address)
             : location.address;
}

/// The register operands of a vector access. An atomic's second data operand follows the first in `data`, unless it
/// is encoded separately as `second`.
struct DataRegisters {
  Operand result, data, second;
};

/// Gathers the data of all lanes, performs the access in each, and scatters the results.
class VectorAccess {
 public:
  VectorAccess(Wave& wave, const DecodedInst& decoded, DataRegisters registers)
      : wave_(wave), decoded_(decoded), registers_(registers) {}

  void executeLanes(const LaneLocations& locations) {
    const MemoryAccess access = decoded_.access;
    const bool isReversed = wave_.machine.nondeterminism.reversesOrder;
    RaceDetector* const races = wave_.machine.raceDetector;
    // llc initialises a compare-and-swap loop with a scalar load. A stale result only causes one more iteration, so
    // the write is not tracked.
    const bool isTracked = !isCompareAndSwap();
    readData();
    if (wave_.machine.trace && access.kind != Kind::Store) recordInTrace(*wave_.machine.trace, locations);
    forEachLane(isReversed ? reverseBits(wave_.getExec()) : wave_.getExec(), [&](unsigned bit) {
      const unsigned lane = isReversed ? 63 - bit : bit;
      if (races) recordForRaces(*races, lane, locations[lane]);
      MemoryLocation location = locations[lane];
      location.isTracked = isTracked;
      performAccess(wave_, access, location, data_[lane]);
    });
    wave_.machine.memory.restorePinnedDwords();
    if (!registers_.result.isPresent()) return;
    writeResult();
    // The status dword of tfe is 0, since every page is resident.
    if (decoded_.inst.fields.flags & isa::flag::kTfe)
      writeLanes(wave_.getVector(registers_.result, registers_.result.dwordCount - 1), {}, wave_.getExec());
  }

 private:
  bool isCompareAndSwap() const {
    return decoded_.access.kind == Kind::Atomic && registers_.data.dwordCount == 2 * getDwordCount(decoded_.access);
  }

  void readData() {
    const unsigned shift = decoded_.access.part == Part::HighHalf ? 16 : 0, laneCount = wave_.size;
    unsigned next = 0;
    for (const Operand operand : {registers_.data, registers_.second}) {
      for (unsigned i = 0; i < operand.dwordCount; ++i, ++next) {
        const Lanes& values = wave_.getVector(operand, i);
        for (unsigned lane = 0; lane < laneCount; ++lane) data_[lane].dwords[next] = values[lane] >> shift;
      }
    }
  }

  void writeResult() {
    for (unsigned i = 0; i < getDwordCount(decoded_.access); ++i) {
      Lanes values;
      for (unsigned lane = 0; lane < values.size(); ++lane) values[lane] = data_[lane].dwords[i];
      Lanes& result = wave_.getVector(registers_.result, i);
      if (decoded_.access.part != Part::Whole) mergeHalves(values, result);
      writeLanes(result, values, wave_.getExec());
    }
  }

  void mergeHalves(Lanes& values, const Lanes& old) const {
    const unsigned shift = decoded_.access.part == Part::HighHalf ? 16 : 0;
    // With SRAM ECC enabled, a d16 load writes the whole dword.
    const uint32_t preservedMask = mayBeEnabled(wave_.target.sramecc) ? 0 : ~(0xffffu << shift);
    for (unsigned lane = 0; lane < values.size(); ++lane)
      values[lane] = (values[lane] & 0xffff) << shift | (old[lane] & preservedMask);
  }

  [[gnu::noinline]] void recordInTrace(Trace& trace, const LaneLocations& locations) {
    if (!wave_.getExec()) return;
    const unsigned lane = std::countr_zero(wave_.getExec()), dwordCount = getDwordCount(decoded_.access);
    if (locations[lane].space != MemoryLocation::Space::Global) return;
    trace.recordLoad(locations[lane].address);
    if (!isCompareAndSwap()) return;
    // The second operand is the expected value.
    LaneData old;
    loadBytes(wave_, locations[lane], old.getBytes(), decoded_.access.byteCount);
    for (unsigned i = 0; i < dwordCount; ++i)
      trace.recordComparison(old.dwords[i], data_[lane].dwords[dwordCount + i]);
    const bool swaps =
        old.getValue(0, decoded_.access.byteCount) == data_[lane].getValue(dwordCount, decoded_.access.byteCount);
    trace.recordEvent(swaps ? Trace::kTrue : Trace::kFalse);
  }

  [[gnu::noinline]] void recordForRaces(RaceDetector& races, unsigned lane, const MemoryLocation& location) {
    if (decoded_.access.kind == Kind::Load) recordReadForRaces(wave_, decoded_, lane, location);
    if (decoded_.access.kind != Kind::Store || location.space == MemoryLocation::Space::Scratch) return;
    const unsigned size = std::min(decoded_.access.byteCount, location.validByteCount);
    LaneData before;
    loadBytes(wave_, location, before.getBytes(), size);
    races.recordWrite(getAccessor(wave_, decoded_, lane), getRaceAddress(wave_, location), before.getBytes(),
                      data_[lane].getBytes(), size);
  }

  Wave& wave_;
  const DecodedInst& decoded_;
  const DataRegisters registers_;
  LaneData data_[64];
};

using AddressFunction = void (*)(Wave&, const DecodedInst&, LaneLocations&);

template <AddressFunction kComputeAddresses>
void executeVectorAccess(Wave& wave, const DecodedInst& decoded) {
  LaneLocations locations;
  kComputeAddresses(wave, decoded, locations);
  VectorAccess(wave, decoded, {decoded.inst.dst[0], decoded.inst.src[1]}).executeLanes(locations);
}

/// Executes a load whose destination is LDS, at the base address in M0, instead of a VGPR.
template <AddressFunction kComputeAddresses>
void executeLoadToLds(Wave& wave, const DecodedInst& decoded) {
  LaneLocations locations;
  kComputeAddresses(wave, decoded, locations);
  const unsigned size = 4 * getDwordCount(decoded.access);
  forEachLane(wave.getExec(), [&](unsigned lane) {
    LaneData data;
    performAccess(wave, decoded.access, locations[lane], data);
    const uint32_t address =
        extractBits(wave.getM0(), 0, 18) + decoded.inst.fields.offset + lane * std::bit_ceil(size);
    storeBytes(wave, {.space = MemoryLocation::Space::Lds, .address = address}, data.getBytes(), size);
  });
}

void executeLdsAccess(Wave& wave, const DecodedInst& decoded) {
  const Inst& inst = decoded.inst;
  LaneLocations locations;
  computeLdsAddresses(wave, decoded, uint16_t(inst.fields.offset), locations);
  VectorAccess(wave, decoded, {inst.dst[0], inst.src[1], inst.src[2]}).executeLanes(locations);
}

/// Executes a two-address LDS access. `DecodedInst::handlerData` is the unit of both offsets, in bytes.
void executeLdsPairAccess(Wave& wave, const DecodedInst& decoded) {
  const Inst& inst = decoded.inst;
  LaneLocations first, second;
  computeLdsAddresses(wave, decoded, extractBits(inst.fields.offset, 0, 8) * decoded.handlerData, first);
  computeLdsAddresses(wave, decoded, extractBits(inst.fields.offset, 8, 8) * decoded.handlerData, second);
  Operand result = inst.dst[0];
  VectorAccess(wave, decoded, {result, inst.src[1]}).executeLanes(first);
  result.code = result.getRegister() + getDwordCount(decoded.access);
  VectorAccess(wave, decoded, {result, inst.src[2]}).executeLanes(second);
}

/// Executes ds_append or ds_consume, which add or subtract the active lane count and return the counter's old value
/// in every active lane.
void executeAppendOrConsume(Wave& wave, const DecodedInst& decoded) {
  LaneData data{{uint32_t(std::popcount(wave.getExec()))}};
  const auto offset = uint16_t(decoded.inst.fields.offset);
  const MemoryLocation ldsLocation{.space = MemoryLocation::Space::Lds,
                                   .address = extractBits(wave.getM0(), 0, 16) + offset};
  const MemoryLocation gdsLocation{.address = kGdsAddress + (wave.getM0() >> 16) + offset};
  performAccess(wave, decoded.access, decoded.inst.fields.flags & isa::flag::kGds ? gdsLocation : ldsLocation,
                data);
  forEachLane(wave.getExec(), [&](unsigned lane) { wave.getVector(decoded.inst.dst[0])[lane] = data.dwords[0]; });
}

void executeScalarAccess(Wave& wave, const DecodedInst& decoded) {
  const Inst& inst = decoded.inst;
  const MemoryLocation location = computeScalarAddress(wave, decoded);
  if (wave.machine.trace) wave.machine.trace->recordLoad(location.address);
  AccessData<16> data;
  for (unsigned i = 0; i < inst.src[2].dwordCount; ++i)
    data.dwords[i] = wave.getScalar(inst.src[2].getRegister() + i);
  performAccess(wave, decoded.access, location, data);
  if (!inst.dst[0].isPresent() || inst.dst[0].code == reg::kNull) return;
  for (unsigned i = 0; i < getDwordCount(decoded.access); ++i)
    wave.getScalar(inst.dst[0].getRegister() + i) = data.dwords[i];
  if (decoded.access.kind != Kind::Load) return;
  const unsigned size = std::min(decoded.access.byteCount, location.validByteCount);
  markStaleResults(wave, decoded, location.address, size);
  if (wave.machine.raceDetector != nullptr)
    forEachLane(wave.getExec(), [&](unsigned lane) { recordReadForRaces(wave, decoded, lane, location); });
}

struct Family {
  std::string_view prefix;
  DecodedInst::Handler execute, executeLoadToLds;
};

constexpr Family kFamilies[] = {
    {"global_", executeVectorAccess<computeGlobalAddresses>, executeLoadToLds<computeGlobalAddresses>},
    {"flat_", executeVectorAccess<computeFlatAddresses>, nullptr},
    {"scratch_", executeVectorAccess<computeScratchAddresses>, executeLoadToLds<computeScratchAddresses>},
    {"buffer_", executeVectorAccess<computeBufferAddresses>, executeLoadToLds<computeBufferAddresses>},
    {"ds_", executeLdsAccess, nullptr},
    {"s_buffer_", executeScalarAccess, nullptr},
    {"s_", executeScalarAccess, nullptr},
};

bool eraseSubstring(std::string& name, std::string_view part) {
  const size_t position = name.find(part);
  if (position != name.npos) name.erase(position, part.size());
  return position != name.npos;
}

}  // namespace

void recordReadForRaces(Wave& wave, const DecodedInst& decoded, unsigned lane, const MemoryLocation& location) {
  if (wave.machine.raceDetector == nullptr || location.space == MemoryLocation::Space::Scratch) return;
  wave.machine.raceDetector->recordRead(getAccessor(wave, decoded, lane), getRaceAddress(wave, location),
                                        std::min(decoded.access.byteCount, location.validByteCount));
}

DecodedInst::Handler bindMemory(DecodedInst& decoded, std::string_view mnemonic, const Target& /*target*/) {
  if (mnemonic == "ds_append" || mnemonic == "ds_consume") {
    decoded.access = *parseMemoryAccess(mnemonic == "ds_append" ? "atomic_add_u32" : "atomic_sub_u32");
    return executeAppendOrConsume;
  }
  const auto family =
      std::ranges::find_if(kFamilies, [&](const Family& row) { return removePrefix(mnemonic, row.prefix); });
  if (family == std::end(kFamilies)) return nullptr;

  std::string name(mnemonic);
  eraseSubstring(name, "addtid_");
  const bool isLoadToLds = eraseSubstring(name, "lds_") || decoded.inst.fields.flags & isa::flag::kLds;
  const bool isPair = eraseSubstring(name, "2addr_");
  const unsigned pairStride = eraseSubstring(name, "stride64_") ? 64 : 1;
  std::optional<MemoryAccess> access = parseMemoryAccess(name);
  if (!access && family->execute == executeLdsAccess) access = parseMemoryAccess("atomic_" + name);
  if (!access || (isLoadToLds && access->kind != Kind::Load)) return nullptr;
  decoded.access = *access;
  decoded.handlerData = pairStride * access->byteCount;
  return isPair ? executeLdsPairAccess : isLoadToLds ? family->executeLoadToLds : family->execute;
}

}  // namespace riptide::sim
