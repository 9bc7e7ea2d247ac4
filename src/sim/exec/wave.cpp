// Initialises a wave's registers, and allocates its scratch memory on demand.
#include "sim/exec/wave.h"

#include <algorithm>

#include "sim/exec/program.h"

namespace riptide::sim {

Wave::Wave(Machine& machine, Workgroup& group, unsigned index, RegisterCounts registers,
           uint32_t scratchBytesPerLane)
    : machine(machine),
      group(group),
      target(machine.program.getTarget()),
      index(index),
      size(target.waveSize),
      registers(registers),
      scratchBytesPerLane(roundUp(scratchBytesPerLane, 4)),
      vectors(std::make_unique_for_overwrite<Lanes[]>(getVectorCount())) {
  uint64_t randomState =
      hashCombine(machine.nondeterminism.uninitializedSeed, joinHalves(index, group.linearIndex));
  const auto generateDword = [&] {
    randomState = randomState * 6364136223846793005 + 1442695040888963407;  // Knuth's MMIX generator
    return uint32_t(randomState >> 32);
  };
  std::ranges::generate(scalars, generateDword);
  // Adding a per-register offset to one random pattern is much faster than generating a value for each lane.
  Lanes pattern;
  std::ranges::generate(pattern, generateDword);
  const auto fillRegister = [&](Lanes& lanes) {
    std::ranges::transform(pattern, lanes.begin(),
                           [offset = generateDword()](uint32_t word) { return word + offset; });
  };
  for (unsigned i = 0; i < registers.vgprCount; ++i) fillRegister(vectors[i]);
  for (unsigned i = 0; i < registers.agprCount; ++i) fillRegister(vectors[kRegistersPerBank + i]);
  scc = generateDword() & 1;
  setScalar(reg::kExec, getAllLanesMask(), 2);
}

void Wave::throwRegisterFault(RegisterCounts required) const {
  const auto checkCount = [](const char* prefix, const char* kind, unsigned count, unsigned limit) {
    if (count <= limit) return;
    throw Fault(Fault::Kind::InvalidCode, prefix + std::to_string(count - 1) +
                                              " is out of range: the kernel declares " + std::to_string(limit) +
                                              kind);
  };
  checkCount("s", " SGPRs", required.sgprCount, registers.sgprCount);
  checkCount("v", " VGPRs", required.vgprCount, registers.vgprCount);
  checkCount("a", " AGPRs", required.agprCount, registers.agprCount);
  throwInternalError("throwRegisterFault() was called although all required registers are allocated");
}

uint32_t Wave::getScratchOffset() const {
  return (index + 1) * roundUp(uint64_t{scratchBytesPerLane} * size + 1, 1024);
}

void Wave::growScratch(uint32_t offset) {
  if (offset >= scratchBytesPerLane)
    throw Fault(Fault::Kind::OutOfBounds, "an access to byte " + std::to_string(int32_t(offset)) +
                                              " of scratch memory, which has " +
                                              std::to_string(scratchBytesPerLane) + " bytes");
  allocatedScratchBytes_ = std::min<uint32_t>(roundUp(offset + 1, 64), scratchBytesPerLane);
  scratch_.resize(size_t{allocatedScratchBytes_} / 4 * size, machine.getUninitializedDword());
}

}  // namespace riptide::sim
