// Records execution events. Results are sampled only in the first and last active lanes, to keep the overhead low.
#include "sim/exec/trace.h"

#include <utility>

#include "sim/exec/operands.h"

namespace riptide::sim {
namespace {

/// Bounds the size of the trace in loops, at the cost of missing the operands of later iterations.
constexpr unsigned kMaxComparisonsPerInst = 8;
/// The number of s_sleep instructions after loads of one address at which a loop is classified as polling.
constexpr unsigned kPollingSleepThreshold = 64;
/// Simulation time relative to an ALU instruction. Higher values give functions with such instructions fewer
/// trials.
constexpr unsigned kMatrixInstCost = 32, kMemoryInstCost = 6;

unsigned estimateSimulationCost(const DecodedInst& decoded) {
  if (isa::getOpInfo(decoded.inst.op).hasTrait(isa::trait::kMfma) ||
      isa::getOpInfo(decoded.inst.op).hasTrait(isa::trait::kWmma))
    return kMatrixInstCost;
  return decoded.access.byteCount ? kMemoryInstCost : 1;
}

}  // namespace

void Trace::beginInst(const DecodedInst& decoded) {
  currentInstIndex_ = decoded.index;
  if (currentInstIndex_ >= records_.size()) records_.resize(currentInstIndex_ + 1);
  simulationCost_ += estimateSimulationCost(decoded);
}

void Trace::endInst(Wave& wave, const DecodedInst& decoded, uint64_t execMask) {
  if (wave.state == Wave::State::Yielding) recordSleep();
  if (!execMask) return;
  recordEvent(kExecuted);
  const isa::Operand result = decoded.inst.dst[0];
  if (!result.isPresent()) return;
  if (isVectorRegister(result)) {
    const Lanes& values = wave.getVector(result);
    recordResult(values[std::countr_zero(execMask)]);
    recordResult(values[std::bit_width(execMask) - 1]);
  } else if (result.code.isSgpr() || result.code == reg::kVcc) {
    recordResult(wave.getScalar(result.getRegister()));
  }
}

void Trace::recordResult(uint32_t value) {
  recordEvent(value == 0 ? kZero : value < 1 << 16 ? kSmall : value >> 31 ? kNegative : kLarge);
}

void Trace::recordComparison(uint32_t a, uint32_t b) {
  if (records_[currentInstIndex_].comparisonCount == kMaxComparisonsPerInst) return;
  ++records_[currentInstIndex_].comparisonCount;
  comparisons_.push_back({currentInstIndex_, a, b});
}

void Trace::recordLoad(uint64_t address) {
  if (!Memory::isLazyAddress(address)) return;
  lastLoadAddress_ = address & ~uint64_t{3};
  if (records_[currentInstIndex_].hasLoaded) return;
  records_[currentInstIndex_].hasLoaded = true;
  loadAddresses_.push_back(*lastLoadAddress_);
}

void Trace::recordSleep() {
  const std::optional<uint64_t> address = std::exchange(lastLoadAddress_, std::nullopt);
  if (!stopsPolling_ || !address || ++sleepCountsByAddress_[*address] < kPollingSleepThreshold) return;
  polledAddress_ = address;
  throw Fault(Fault::Kind::Timeout,
              "the program polls address " + formatHex(*address) + " for a write by another agent");
}

}  // namespace riptide::sim
