// Tracks the bytes that vector instructions write, as a mask for each cache line.
#include "sim/memory/scalar_cache.h"

#include <algorithm>

#include "sim/support/bytes.h"

namespace riptide::sim {

void ScalarCache::recordVectorWrite(uint64_t address, unsigned size) {
  while (size != 0) {
    const unsigned offset = address % kLineBytes, count = std::min(size, kLineBytes - offset);
    if (cachedMask_ == nullptr || cachedLine_ != address / kLineBytes) {
      cachedLine_ = address / kLineBytes;
      cachedMask_ = &writtenBytes_[cachedLine_];
    }
    *cachedMask_ |= makeLowMask(count) << offset;
    address += count;
    size -= count;
  }
}

void ScalarCache::invalidate() {
  writtenBytes_.clear();
  cachedMask_ = nullptr;
}

bool ScalarCache::isWritten(uint64_t address) const {
  const auto line = writtenBytes_.find(address / kLineBytes);
  return line != writtenBytes_.end() && extractBits(line->second, address % kLineBytes, 1) != 0;
}

}  // namespace riptide::sim
