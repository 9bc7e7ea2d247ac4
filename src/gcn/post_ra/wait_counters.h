// The hardware wait counters, and the wait instructions of each generation.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <optional>

#include "gcn/post_ra/insertions.h"

namespace riptide::gcn::post_ra {

/// Before gfx12 Load is vmcnt, Ds is lgkmcnt, and the last three do not exist. Store exists from gfx10.
enum class Counter : uint8_t { Load, Ds, Export, Store, Sample, Bvh, Scalar };
inline constexpr unsigned kCounterCount = 7;

/// Returns the hardware counter of `target` that counts the events of `counter`.
Counter getHardwareCounter(const Target& target, Counter counter);

/// Returns the largest value of `counter` that a wait instruction can specify.
unsigned getMaxWaitCount(const Target& target, Counter counter);

/// The maximum number of operations that may remain outstanding on each counter.
class Wait {
 public:
  static constexpr uint8_t kNoLimit = UINT8_MAX;

  /// Returns a wait for all operations in `kinds`, a mask of gcn::memory bits.
  static Wait createForKinds(const Target& target, unsigned kinds);
  /// Returns the wait at function entry and return: all counters except a separate store counter.
  static Wait createForCallBoundary(const Target& target);
  /// Returns the limits of `inst`, or nullopt if `inst` is not a memory wait instruction.
  static std::optional<Wait> decodeInst(const Inst& inst, const Target& target);

  uint8_t operator[](Counter counter) const { return limits_[unsigned(counter)]; }
  bool hasLimit(Counter counter) const { return (*this)[counter] != kNoLimit; }
  bool empty() const { return limits_ == Wait().limits_; }

  void tightenLimit(Counter counter, unsigned count) {
    limits_[unsigned(counter)] = uint8_t(std::min<unsigned>((*this)[counter], count));
  }
  void clearLimit(Counter counter) { limits_[unsigned(counter)] = kNoLimit; }
  void operator|=(const Wait& other) {
    for (unsigned i = 0; i < limits_.size(); ++i) limits_[i] = std::min(limits_[i], other.limits_[i]);
  }

  llvm::SmallVector<Inst, 6> encodeInsts(const Target& target) const;

 private:
  std::array<uint8_t, 8> limits_ = {kNoLimit, kNoLimit, kNoLimit, kNoLimit, kNoLimit, kNoLimit, kNoLimit, kNoLimit};
};

/// The fields of s_waitcnt_depctr (s_wait_alu). A zero field waits for all outstanding operations of that kind.
namespace alu {
inline constexpr uint16_t kSaSdst = 0x0001;  // scalar ALU writes of SGPRs
inline constexpr uint16_t kVaVcc = 0x0002;   // vector ALU writes of VCC
inline constexpr uint16_t kVmVsrc = 0x001c;  // source-operand reads by memory instructions
inline constexpr uint16_t kVaSdst = 0x0e00;  // vector ALU writes of other SGPRs
inline constexpr uint16_t kVaVdst = 0xf000;  // vector ALU writes of VGPRs
}  // namespace alu

/// Returns an s_waitcnt_depctr for `fields`. Unused bits are clear, so that the printer can use symbolic field
/// names.
inline Inst makeAluWait(const Target& target, unsigned fields) {
  return makeImmediateInst(Op::s_waitcnt_depctr,
                           (target.hasFeature(Feature::Gfx103Insts) ? 0xff9f : 0xff1f) & ~fields);
}

inline bool waitsForAlu(const Inst& inst, uint16_t field) {
  return inst.op == Op::s_waitcnt_depctr && (inst.fields.offset & field) == 0;
}

}  // namespace riptide::gcn::post_ra
