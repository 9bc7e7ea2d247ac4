// Tracks the SGPRs that scalar loads fill from bytes that vector instructions have written.
#include "sim/exec/stale_scalars.h"

#include <algorithm>

#include "sim/exec/program.h"

namespace riptide::sim {
namespace {

bool containsRegister(isa::Operand operand, PhysicalRegister reg) {
  return operand.code.isRegister() && reg.isInRange(operand.getRegister(), operand.dwordCount);
}

/// Returns true if `inst` forces a cache miss: with glc, or on gfx12 with a scope wider than the compute unit.
bool bypassesCache(const isa::Inst& inst, const Target& target) {
  if (target.isAtLeast(Generation::Gfx12)) return extractBits(inst.fields.control, 4, 2) != 0;
  return (inst.fields.flags & isa::flag::kGlc) != 0;
}

}  // namespace

void markStaleResults(Wave& wave, const DecodedInst& decoded, uint64_t address, unsigned size) {
  const ScalarCache& cache = wave.machine.scalarCache;
  if (bypassesCache(decoded.inst, wave.target)) return;
  if (!cache.isLineWritten(address) && !cache.isLineWritten(address + size - 1)) return;
  for (unsigned offset = 0; offset < size; offset += 4) {
    const unsigned byteCount = std::min(size - offset, 4U);
    const PhysicalRegister reg = decoded.inst.dst[0].getRegister() + offset / 4;
    uint32_t staleBits = 0;
    for (unsigned i = 0; i < byteCount; ++i)
      if (cache.isWritten(address + offset + i)) staleBits |= 0xffU << 8 * i;
    if (staleBits == makeLowMask(8 * byteCount))
      wave.staleScalars.push_back({reg, address + offset, &decoded});
    else if (cache.throwsFaults)
      wave.getScalar(reg) ^= staleBits;
  }
}

void checkStaleOperands(Wave& wave, const DecodedInst& decoded) {
  ScalarCache& cache = wave.machine.scalarCache;
  for (const DecodedInst* operation : {&decoded, decoded.dualIssueSecond}) {
    if (operation == nullptr) continue;
    const isa::Inst& inst = operation->inst;
    const bool readsDestination = isa::getOpInfo(inst.op).hasTrait(isa::trait::kReadsDst);
    for (const StaleScalar& stale : wave.staleScalars) {
      const auto isStale = [&](isa::Operand operand) { return containsRegister(operand, stale.reg); };
      if (cache.firstFault ||
          !(std::ranges::any_of(inst.src, isStale) || (readsDestination && isStale(inst.dst[0]))))
        continue;
      cache.firstFault = Fault(Fault::Kind::InvalidAccess,
                               "the result of a scalar load may be stale: a vector instruction wrote address " +
                                   formatHex(stale.address) + " during the dispatch\n  loaded at " +
                                   wave.machine.program.formatInst(*stale.load));
      if (cache.throwsFaults) throw Fault(*cache.firstFault);
    }
  }
  std::erase_if(wave.staleScalars, [&](const StaleScalar& stale) {
    return containsRegister(decoded.inst.dst[0], stale.reg) || containsRegister(decoded.inst.dst[1], stale.reg);
  });
}

}  // namespace riptide::sim
