// The global address space: mapped regions with exact bounds and, optionally, lazily allocated pages at other
// addresses.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/loader/code_object.h"
#include "sim/support/bytes.h"

namespace riptide::sim {

/// The high dwords of the flat address apertures for LDS and scratch memory.
inline constexpr uint32_t kSharedAperture = 0x1'0000;
inline constexpr uint32_t kPrivateAperture = 0x2'0000;

struct Region {
  std::string name;
  uint64_t address = 0;
  std::vector<uint8_t> bytes;
  bool isWritable = true;
  bool isDirty = false;

  bool contains(uint64_t queryAddress) const { return queryAddress - address < bytes.size(); }
};

class Memory {
 public:
  /// Writes the initial contents of the memory at `address` to `bytes`.
  using PageInitializer = std::function<void(uint64_t address, std::span<uint8_t> bytes)>;

  /// Limits the host memory of a run whose accesses are scattered.
  static constexpr size_t kMaxPageCount = 1 << 20;

  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  Region& mapRegion(Region region);
  void mapSections(const CodeObject& object);
  /// Allocates a page on first access to any address that satisfies isLazyAddress(). Exceeding `maxPageCount`
  /// raises a Timeout fault.
  void enableLazyPages(PageInitializer initializer, size_t maxPageCount = kMaxPageCount);
  /// Returns false for the 16 windows of 128 GiB that are reserved for code and runtime structures, which random
  /// addresses rarely hit.
  static bool isLazyAddress(uint64_t address) {
    return address >> 44 != kDefaultLoadAddress >> 44 || extractBits(address, 37, 3) != 0;
  }

  /// Sets the `dwords` (address to value) that are restored after each vector memory access.
  void setPinnedDwords(std::map<uint64_t, uint32_t> dwords) { pinnedDwords_ = std::move(dwords); }
  void restorePinnedDwords() {
    for (const auto& [address, dword] : pinnedDwords_) writeValueAt(getBytesAt(address, false), 0, dword, 4);
  }

  /// Returns the bytes from `address` to the end of its region or page. Throws Fault for an unmapped address or a
  /// write to a read-only region.
  std::span<uint8_t> getBytesAt(uint64_t address, bool isWrite) {
    if (!cachedRegion_->contains(address)) cachedRegion_ = &findRegion(address);
    if (isWrite && !cachedRegion_->isDirty) markDirty(*cachedRegion_);
    return std::span(cachedRegion_->bytes).subspan(address - cachedRegion_->address);
  }

  const std::map<uint64_t, Region>& getRegions() const { return regions_; }
  const std::unordered_map<uint64_t, Region>& getPages() const { return pages_; }

 private:
  Region& findRegion(uint64_t address);
  Region& getOrCreatePage(uint64_t address);
  static void markDirty(Region& region);

  std::map<uint64_t, Region> regions_;
  std::unordered_map<uint64_t, Region> pages_;

  PageInitializer initializer_;
  size_t maxPageCount_ = 0;
  std::map<uint64_t, uint32_t> pinnedDwords_;
  const CodeObject* object_ = nullptr;
  Region emptyRegion_;
  Region* cachedRegion_ = &emptyRegion_;
};

}  // namespace riptide::sim
