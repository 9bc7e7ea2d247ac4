// Records the last reader and writer of each byte. A store that does not change a byte conflicts with no earlier
// access.
#include "sim/memory/race_detector.h"

namespace riptide::sim {

bool RaceDetector::LastAccess::conflictsWith(Accessor later) const {
  if (!accessor) return false;
  if (accessor->workgroup != later.workgroup) return true;
  return (hasMultipleAccessors || accessor->workitem != later.workitem) &&
         accessor->barrierCount == later.barrierCount;
}

std::optional<RaceDetector::Accessor> RaceDetector::findLastDwordWriter(uint64_t address) const {
  for (unsigned i = 0; i < 4; ++i)
    if (const auto found = shadowMemory_.find(address + i);
        found != shadowMemory_.end() && found->second.write.accessor)
      return found->second.write.accessor;
  return std::nullopt;
}

void RaceDetector::recordRead(Accessor reader, uint64_t address, unsigned size) {
  for (unsigned i = 0; i < size; ++i) {
    hasRacyLoad_ |= racyDwords_.contains((address + i) & ~uint64_t{3});
    ShadowByte& history = shadowMemory_[address + i];
    // A barrier within a single wave compiles to no instruction, so in LDS only stores with no intervening load are
    // treated as racing.
    if (address >= getLdsAddress(0, 0)) {
      history.write = {};
      continue;
    }
    hasRacyLoad_ |= history.write.conflictsWith(reader);
    history.read.recordAccess(reader);
  }
}

void RaceDetector::recordWrite(Accessor writer, uint64_t address, const uint8_t* before, const uint8_t* after,
                               unsigned size) {
  for (unsigned i = 0; i < size; ++i) {
    ShadowByte& history = shadowMemory_[address + i];
    if (before[i] != after[i]) {
      hasRacyLoad_ |= history.read.conflictsWith(writer);
      if (history.write.conflictsWith(writer)) racyDwords_.insert((address + i) & ~uint64_t{3});
    }
    history.write.recordAccess(writer);
  }
}

}  // namespace riptide::sim
