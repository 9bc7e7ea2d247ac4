// Encodes and decodes the s_waitcnt immediate, whose layout depends on the generation.
#pragma once

#include <algorithm>
#include <cstdint>

#include "target/target.h"

namespace riptide::isa {

/// The maximum number of outstanding operations for each counter. A count at or above its limit means no wait.
struct WaitCounts {
  uint8_t vm = UINT8_MAX;
  uint8_t exp = UINT8_MAX;
  uint8_t lgkm = UINT8_MAX;
  friend constexpr bool operator==(WaitCounts, WaitCounts) = default;
};

/// Bits of Fields::flags that describe asynchronous loads to LDS. Waitcnt insertion consumes them.
namespace async_hint {
/// On a load: no LDS access waits for it implicitly.
inline constexpr uint32_t kLoad = 1 << 27;
/// On an s_waitcnt that stands for a mark, which completes after all earlier asynchronous loads.
inline constexpr uint32_t kMark = 1 << 28;
/// On an s_waitcnt that stands for a wait until at most Fields::offset marks are incomplete.
inline constexpr uint32_t kWait = 1 << 29;
inline constexpr uint32_t kAll = kLoad | kMark | kWait;
}  // namespace async_hint

constexpr WaitCounts getWaitCountLimits(Generation generation) {
  return {uint8_t(generation >= Generation::Gfx9 ? 63 : 15), 7, uint8_t(generation >= Generation::Gfx10 ? 63 : 15)};
}

constexpr uint16_t packWaitCounts(WaitCounts counts, Generation generation) {
  const WaitCounts limits = getWaitCountLimits(generation);
  const unsigned vm = std::min(counts.vm, limits.vm);
  const unsigned exp = std::min(counts.exp, limits.exp);
  const unsigned lgkm = std::min(counts.lgkm, limits.lgkm);
  if (generation >= Generation::Gfx11) return uint16_t(exp | lgkm << 4 | vm << 10);
  return uint16_t((vm & 15) | exp << 4 | lgkm << 8 | (vm >> 4) << 14);
}

constexpr WaitCounts unpackWaitCounts(uint16_t bits, Generation generation) {
  if (generation >= Generation::Gfx11) return {uint8_t(bits >> 10), uint8_t(bits & 7), uint8_t(bits >> 4 & 63)};
  const WaitCounts limits = getWaitCountLimits(generation);
  return {uint8_t(((bits & 15) | (bits >> 14) << 4) & limits.vm), uint8_t(bits >> 4 & 7),
          uint8_t(bits >> 8 & limits.lgkm)};
}

}  // namespace riptide::isa
