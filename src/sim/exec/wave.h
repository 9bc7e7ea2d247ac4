// The architectural state of a wave, and the state shared by its work-group and by the whole dispatch.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "isa/inst.h"
#include "sim/exec/graphics_state.h"
#include "sim/loader/kernel.h"
#include "sim/memory/memory.h"
#include "sim/memory/scalar_cache.h"
#include "sim/support/address_map.h"
#include "sim/support/bytes.h"
#include "sim/support/fault.h"

namespace riptide::sim {

struct DecodedInst;
class HostcallServer;
class Program;
class RaceDetector;
class TimingModel;
class Trace;

using Lanes = std::array<uint32_t, 64>;

/// Parameters for behaviour that the hardware leaves unspecified. The results of a correct program do not depend on
/// them.
struct NondeterminismParameters {
  uint64_t uninitializedSeed = 0;
  bool reversesOrder = false;  // of the waves in a work-group, and of the lanes in a memory instruction
  uint32_t nanBits = 0;        // If non-zero, supplies the sign and payload of every computed NaN.
};

struct Message {
  uint32_t id = 0;
  uint32_t m0 = 0;
};

/// A global wave sync barrier or semaphore. Waiting waves are released in FIFO order.
struct GwsResource {
  std::optional<uint32_t> counter;
  uint64_t enqueuedCount = 0, releasedCount = 0;
};

/// The state shared by all waves of a launch.
struct Machine {
  Program& program;
  Memory& memory;
  uint64_t maxInstCount = 0;
  NondeterminismParameters nondeterminism;
  /// If true, a misaligned scalar load address faults. Hardware ignores the low address bits.
  bool reportsMisalignedScalars = false;
  RaceDetector* raceDetector = nullptr;
  Trace* trace = nullptr;
  TimingModel* timing = nullptr;
  HostcallServer* hostcallServer = nullptr;

  uint64_t executedInstCount = 0;
  /// True if a matrix instruction executed with a partial EXEC mask, and therefore read registers of inactive
  /// lanes.
  bool hasReadInactiveLanes = false;
  std::vector<Message> messages;
  GraphicsState graphics;
  ScalarCache scalarCache;
  std::array<GwsResource, 64> gwsResources;
  /// The address at which a shader falls through to its epilog. Reaching it ends the wave.
  uint64_t endAddress = ~uint64_t{0};
  /// `callees[i]` is the target of a jump to `getCalleeAddress(i)`.
  std::vector<uint64_t> callees;

  /// Returns the initial value of LDS and scratch dwords. It is the same at every address, so it is independent of
  /// the memory layout.
  uint32_t getUninitializedDword() const { return hashCombine(nondeterminism.uninitializedSeed, 0); }
};

struct Workgroup {
  uint32_t linearIndex = 0;
  std::array<uint32_t, 3> id{};
  std::vector<uint8_t> lds;
  unsigned liveWaveCount = 0;
  unsigned arrivedWaveCount = 0;
  uint32_t passedBarrierCount = 0;
};

/// Bits of the MODE register above its rounding and denormal fields.
namespace mode {
inline constexpr uint32_t kDx10Clamp = 1 << 8;
inline constexpr uint32_t kIeee = 1 << 9;
inline constexpr uint32_t kFp16Overflow = 1 << 23;
inline constexpr uint32_t kGprIndexing = 1 << 27;
}  // namespace mode

/// An SGPR that `load` filled from an address that a vector instruction had written.
struct StaleScalar {
  PhysicalRegister reg;
  uint64_t address;
  const DecodedInst* load;
};

struct Wave {
  enum class State : uint8_t { Running, Yielding, AtBarrier, AtGws, Ended };

  /// Creates a wave with all lanes active and pseudo-random values in all other registers.
  Wave(Machine& machine, Workgroup& group, unsigned index, RegisterCounts registers, uint32_t scratchBytesPerLane);

  Machine& machine;
  Workgroup& group;
  const Target& target;
  const unsigned index;  // within the work-group
  const unsigned size;
  const RegisterCounts registers;
  const uint32_t scratchBytesPerLane;

  State state = State::Running;
  uint64_t pc = 0;  // address of the next instruction during execution
  bool scc = false;
  uint32_t mode = 0;
  uint32_t awaitedBarrier = 0;
  const GwsResource* awaitedResource = nullptr;
  uint64_t queueIndex = 0;  // position in the queue of `awaitedResource`
  uint64_t clock = 0;
  /// Indexed by getScalarIndex(). The two extra entries let getScalarPair read from any register.
  std::array<uint32_t, reg::kScalarBankCount + reg::kWritableSpecialCount + 2> scalars;
  std::unique_ptr<Lanes[]> vectors;  // VGPRs from index 0, AGPRs from index kRegistersPerBank
  std::vector<StaleScalar> staleScalars;

  /// Returns the number of elements of `vectors`.
  unsigned getVectorCount() const {
    return registers.agprCount != 0 ? kRegistersPerBank + registers.agprCount : registers.vgprCount;
  }
  uint64_t getAllLanesMask() const { return makeLowMask(size); }
  uint64_t getScalarPair(PhysicalRegister reg) const {
    return joinHalves(scalars[getScalarIndex(reg)], scalars[getScalarIndex(reg) + 1]);
  }
  uint32_t& getScalar(PhysicalRegister reg) { return scalars[getScalarIndex(reg)]; }
  uint64_t getLaneMask(PhysicalRegister reg) const { return getScalarPair(reg) & getAllLanesMask(); }
  uint64_t getExec() const { return getLaneMask(reg::kExec); }
  uint32_t getM0() const { return scalars[getScalarIndex(reg::kM0)]; }

  void setScalar(PhysicalRegister reg, uint64_t value, unsigned dwordCount) {
    if (reg == reg::kNull) return;
    scalars[getScalarIndex(reg)] = value;
    if (dwordCount > 1) scalars[getScalarIndex(reg) + 1] = value >> 32;
  }
  void setLaneMask(PhysicalRegister reg, uint64_t mask) { setScalar(reg, mask, size / 32); }

  Lanes& getVector(isa::Operand operand, unsigned dword = 0) {
    return vectors[operand.getRegister().getNumber() - reg::kVgpr0.getNumber() + dword];
  }
  /// Throws Fault if `required` exceeds the wave's register allocation.
  void checkRegisterCounts(RegisterCounts required) const {
    if (required.sgprCount > registers.sgprCount || required.vgprCount > registers.vgprCount ||
        required.agprCount > registers.agprCount) [[unlikely]]
      throwRegisterFault(required);
  }

  /// Returns the offset of this wave's scratch memory from `kScratchAddress`.
  uint32_t getScratchOffset() const;
  /// Returns a pointer to byte `offset` of the scratch memory of `lane`. It is valid up to the end of that dword.
  uint8_t* getScratchPointer(unsigned lane, uint32_t offset) {
    if (offset >= allocatedScratchBytes_) [[unlikely]]
      growScratch(offset);
    return reinterpret_cast<uint8_t*>(&scratch_[size_t{offset} / 4 * size + lane]) + offset % 4;
  }

 private:
  static unsigned getScalarIndex(PhysicalRegister reg) {
    return reg.isScalar() ? reg.getIndex() : reg::kScalarBankCount + reg.getIndex();
  }
  [[noreturn]] void throwRegisterFault(RegisterCounts required) const;

  void growScratch(uint32_t offset);

  uint32_t allocatedScratchBytes_ = 0;  // per lane
  std::vector<uint32_t> scratch_;       // Dwords are interleaved across lanes, as in hardware. Grows on demand.
};

}  // namespace riptide::sim
