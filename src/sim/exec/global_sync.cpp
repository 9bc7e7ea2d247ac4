// Executes the instructions that access GDS hardware state: global wave sync (GWS) resources, ordered counters and
// streamout registers. The data operand is read from the first active lane.
#include <algorithm>

#include "sim/exec/addressing.h"
#include "sim/exec/operands.h"

namespace riptide::sim {
namespace {

uint32_t readFirstLane(Wave& wave, isa::Operand operand) {
  return wave.getVector(operand)[wave.getExec() != 0 ? std::countr_zero(wave.getExec()) : 0];
}

GwsResource& getResource(Wave& wave, const DecodedInst& decoded) {
  return wave.machine.gwsResources[(extractBits(wave.getM0(), 16, 6) + decoded.inst.fields.offset) % 64];
}

void enqueueWave(Wave& wave, GwsResource& resource) {
  wave.awaitedResource = &resource;
  wave.queueIndex = resource.enqueuedCount++;
  wave.state = Wave::State::AtGws;
}

void signalSemaphore(GwsResource& resource, uint32_t count) {
  const uint32_t wokenCount = std::min<uint64_t>(count, resource.enqueuedCount - resource.releasedCount);
  resource.releasedCount += wokenCount;
  resource.counter = resource.counter.value_or(0) + count - wokenCount;
}

void waitForSemaphore(Wave& wave, const DecodedInst& decoded) {
  GwsResource& resource = getResource(wave, decoded);
  if (const uint32_t count = resource.counter.value_or(0); count != 0)
    resource.counter = count - 1;
  else
    enqueueWave(wave, resource);
}

/// Executes ds_gws_barrier, whose data operand is the wave count minus 1. An uninitialised counter starts at that
/// value, as the runtime would set it.
void waitAtBarrier(Wave& wave, const DecodedInst& decoded) {
  GwsResource& resource = getResource(wave, decoded);
  const uint32_t nextCount = readFirstLane(wave, decoded.inst.src[1]);
  if (const uint32_t count = resource.counter.value_or(nextCount); count != 0) {
    resource.counter = count - 1;
    enqueueWave(wave, resource);
  } else {
    resource.counter = nextCount;
    resource.releasedCount = resource.enqueuedCount;
  }
}

/// Replaces the `size`-byte value at `address` with `update(old)`, and returns `old`.
template <typename Update>
uint64_t updateCounter(Wave& wave, uint64_t address, unsigned size, Update update) {
  uint64_t old = 0;
  loadBytes(wave, {.address = address}, reinterpret_cast<uint8_t*>(&old), size);
  const uint64_t updated = update(old);
  storeBytes(wave, {.address = address}, reinterpret_cast<const uint8_t*>(&updated), size);
  return old;
}

/// Executes ds_ordered_count. If the dword count exceeds 1, lane i updates counter i.
void executeOrderedCount(Wave& wave, const DecodedInst& decoded) {
  const isa::Inst& inst = decoded.inst;
  const uint64_t address = kOrderedCountersAddress + ((wave.getM0() >> 16) + uint8_t(inst.fields.offset)) / 4 * 4;
  const bool isSwap = extractBits(inst.fields.offset, 12, 1) != 0;
  const unsigned dwordCount = extractBits(inst.fields.offset, 14, 2) + 1;
  Lanes results{};
  for (unsigned i = 0; i < dwordCount && wave.getExec() != 0; ++i) {
    const uint32_t data = dwordCount == 1 ? readFirstLane(wave, inst.src[0]) : wave.getVector(inst.src[0])[i];
    results[i] =
        updateCounter(wave, address + uint64_t{4} * i, 4, [&](uint64_t old) { return isSwap ? data : old + data; });
  }
  if (dwordCount == 1) results.fill(uint32_t{results[0]});
  writeLanes(wave.getVector(inst.dst[0]), results, wave.getExec());
}

/// Executes ds_add_gs_reg_rtn or ds_sub_gs_reg_rtn. Registers 0-7 have 32 bits, and registers 8-15 have 64.
void updateStreamoutRegister(Wave& wave, const DecodedInst& decoded) {
  if (wave.getExec() == 0) return;
  const isa::Inst& inst = decoded.inst;
  const unsigned index = extractBits(inst.fields.offset, 2, 4), dwordCount = index < 8 ? 1 : 2;
  const uint64_t data = readFirstLane(wave, inst.src[1]);
  const uint64_t previous =
      updateCounter(wave, kStreamoutRegistersAddress + uint64_t{8} * index, 4 * dwordCount,
                    [&](uint64_t old) { return inst.op == isa::Op::ds_add_gs_reg_rtn ? old + data : old - data; });
  forEachLane(wave.getExec(), [&](unsigned lane) {
    for (unsigned i = 0; i < dwordCount; ++i) wave.getVector(inst.dst[0], i)[lane] = previous >> 32 * i;
  });
}

constexpr HandlerRow kHandlers[] = {
    {"ds_gws_init",
     [](Wave& wave, const DecodedInst& decoded) {
       getResource(wave, decoded).counter = readFirstLane(wave, decoded.inst.src[1]);
     }},
    {"ds_gws_barrier", waitAtBarrier},
    {"ds_gws_sema_p", waitForSemaphore},
    {"ds_gws_sema_v",
     [](Wave& wave, const DecodedInst& decoded) { signalSemaphore(getResource(wave, decoded), 1); }},
    {"ds_gws_sema_br",
     [](Wave& wave, const DecodedInst& decoded) {
       signalSemaphore(getResource(wave, decoded), readFirstLane(wave, decoded.inst.src[1]));
     }},
    {"ds_gws_sema_release_all",
     [](Wave& wave, const DecodedInst& decoded) {
       GwsResource& resource = getResource(wave, decoded);
       resource.releasedCount = resource.enqueuedCount;
     }},
    {"ds_ordered_count", executeOrderedCount},
    {"ds_add_gs_reg_rtn ds_sub_gs_reg_rtn", updateStreamoutRegister},
};

}  // namespace

DecodedInst::Handler bindGlobalSync(DecodedInst& /*decoded*/, std::string_view name, const Target& /*target*/) {
  const HandlerRow* row = findRow(kHandlers, name);
  return row != nullptr ? row->execute : nullptr;
}

}  // namespace riptide::sim
