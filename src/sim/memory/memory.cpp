// Looks up the region that contains an address, allocates lazy pages, and reports out-of-bounds accesses.
#include "sim/memory/memory.h"

#include <algorithm>

#include "sim/support/fault.h"

namespace riptide::sim {
namespace {

constexpr uint64_t kPageBytes = 128;  // Small, because scattered accesses use few bytes of each page.
/// A fault message gives the address relative to a region if it is within this distance of the region.
constexpr uint64_t kMaxReportedDistanceBytes = 1 << 20;

}  // namespace

Region& Memory::mapRegion(Region region) {
  const uint64_t address = region.address;
  return regions_[address] = std::move(region);
}

void Memory::mapSections(const CodeObject& object) {
  object_ = &object;
  for (const Section& section : object.sections)
    if (!section.bytes.empty()) mapRegion({section.name, section.address, section.bytes, section.isWritable});
}

void Memory::enableLazyPages(PageInitializer initializer, size_t maxPageCount) {
  initializer_ = std::move(initializer);
  maxPageCount_ = std::min(maxPageCount, kMaxPageCount);
}

void Memory::markDirty(Region& region) {
  if (!region.isWritable)
    throw Fault(Fault::Kind::InvalidAccess, "a write to " + region.name + ", which is read-only");
  region.isDirty = true;
}

Region& Memory::getOrCreatePage(uint64_t address) {
  const auto [entry, isNew] = pages_.try_emplace(address / kPageBytes);
  Region& page = entry->second;
  if (!isNew) return page;
  if (pages_.size() > maxPageCount_)
    throw Fault(Fault::Kind::Timeout,
                "the program exceeds the limit of " + std::to_string(maxPageCount_) + " lazily allocated pages");
  page.address = address / kPageBytes * kPageBytes;
  page.bytes.resize(kPageBytes);
  initializer_(page.address, page.bytes);
  return page;
}

Region& Memory::findRegion(uint64_t address) {
  if (initializer_ && isLazyAddress(address)) return getOrCreatePage(address);
  const auto nextRegion = regions_.upper_bound(address);
  Region& previousRegion = nextRegion == regions_.begin() ? emptyRegion_ : std::prev(nextRegion)->second;
  if (previousRegion.contains(address)) return previousRegion;

  std::string description = object_ ? object_->formatAddress(address) : formatHex(address);
  if (nextRegion != regions_.end() &&
      nextRegion->first - address < std::min(kMaxReportedDistanceBytes, address - previousRegion.address))
    description = "byte -" + std::to_string(nextRegion->first - address) + " of " + nextRegion->second.name;
  else if (&previousRegion != &emptyRegion_ &&
           address - previousRegion.address < previousRegion.bytes.size() + kMaxReportedDistanceBytes)
    description = "byte " + std::to_string(address - previousRegion.address) + " of " + previousRegion.name +
                  ", which has " + std::to_string(previousRegion.bytes.size()) + " bytes";
  throw Fault(Fault::Kind::OutOfBounds, "out-of-bounds access at " + description);
}

}  // namespace riptide::sim
