// Stack colouring. Slots are allocated in decreasing size, each at the lowest offset that overlaps no interfering
// slot. That is quadratic, so if there are many objects, a linear scan first merges those with consecutive
// lifetimes.
#include "analysis/frame_layout.h"

#include <map>
#include <queue>

#include "analysis/stack_lifetimes.h"
#include "support/bits.h"
#include "support/error.h"

namespace riptide {
namespace {

using namespace ir;

/// Keeps every frame offset within the 24 bits that known-bits analysis assumes for a private address.
constexpr uint64_t kMaxFrameBytes = 1 << 23;
/// The number of largest slots that are tested pairwise for interference. Trades frame size for compile time.
constexpr unsigned kMaxFirstFitSlotCount = 256;

struct Slot {
  uint64_t byteCount;
  uint64_t align;
  Lifetime lifetime;
  llvm::SmallVector<unsigned, 1> objects;
};

/// Merges each slot into the smallest free slot that is large enough, or else enlarges the largest free slot.
std::vector<Slot> mergeConsecutiveSlots(std::vector<Slot> slots) {
  std::ranges::sort(slots, {}, [](const Slot& slot) {
    return std::pair(slot.lifetime.segments.front().begin, slot.objects.front());
  });
  std::vector<Slot> merged;
  using EndAndIndex = std::pair<uint32_t, size_t>;
  std::priority_queue<EndAndIndex, std::vector<EndAndIndex>, std::greater<>> active;
  std::multimap<uint64_t, size_t> freeBySize;
  for (Slot& slot : slots) {
    for (; !active.empty() && active.top().first <= slot.lifetime.segments.front().begin; active.pop())
      freeBySize.emplace(merged[active.top().second].byteCount, active.top().second);
    if (freeBySize.empty()) {
      active.emplace(slot.lifetime.segments.back().end, merged.size());
      merged.push_back(std::move(slot));
      continue;
    }
    auto bestFit = freeBySize.lower_bound(slot.byteCount);
    if (bestFit == freeBySize.end()) --bestFit;
    Slot& shared = merged[bestFit->second];
    shared.byteCount = std::max(shared.byteCount, slot.byteCount);
    shared.align = std::max(shared.align, slot.align);
    shared.lifetime.appendLifetime(slot.lifetime);
    shared.objects.append(slot.objects);
    active.emplace(slot.lifetime.segments.back().end, bestFit->second);
    freeBySize.erase(bestFit);
  }
  std::ranges::sort(merged, {}, [](const Slot& slot) { return std::pair(~slot.byteCount, slot.objects.front()); });
  return merged;
}

/// Returns the slots of the objects that are in memory, in decreasing size.
std::vector<Slot> createSlots(const Function& function, const CfgInfo& cfgInfo,
                              llvm::function_ref<int32_t(Value)> getObject) {
  std::vector<unsigned> objects;
  for (unsigned object = 0; object < function.frame.size(); ++object)
    if (function.frame[object].inMemory) objects.push_back(object);
  std::ranges::sort(objects, {},
                    [&](unsigned object) { return std::pair(~function.frame[object].byteCount, object); });
  std::vector<Lifetime> lifetimes =
      objects.size() > 1 ? computeLifetimes(function, cfgInfo, objects, getObject) : std::vector<Lifetime>(1);
  std::vector<Slot> slots;
  for (size_t i = 0; i < objects.size(); ++i) {
    const FrameObject& object = function.frame[objects[i]];
    const uint64_t align = needsRealignment(function, object) ? kStackAlign : object.align;
    slots.push_back(
        {uint64_t{object.byteCount} + object.align - align, align, std::move(lifetimes[i]), {objects[i]}});
  }
  return slots.size() > kMaxFirstFitSlotCount ? mergeConsecutiveSlots(std::move(slots)) : std::move(slots);
}

}  // namespace

FrameLayout computeFrameLayout(const Function& function, const CfgInfo& cfgInfo,
                               llvm::function_ref<int32_t(Value)> getObject) {
  struct Allocation {
    uint64_t start;
    const Slot* slot;
  };
  const std::vector<Slot> slots = createSlots(function, cfgInfo, getObject);
  FrameLayout layout{std::vector<uint32_t>(function.frame.size()), function.attributes.incomingStackBytes};
  std::vector<Allocation> allocations;  // sorted by start offset
  for (const Slot& slot : slots) {
    const bool usesFirstFit = allocations.size() < kMaxFirstFitSlotCount;
    uint64_t start =
        roundUp(uint64_t{usesFirstFit ? function.attributes.incomingStackBytes : layout.byteCount}, slot.align);
    if (usesFirstFit) {
      for (const Allocation& other : allocations) {
        const uint64_t otherEnd = other.start + other.slot->byteCount;
        if (start < otherEnd && other.start < start + slot.byteCount &&
            slot.lifetime.interferesWith(other.slot->lifetime))
          start = roundUp(otherEnd, slot.align);
      }
      allocations.insert(std::ranges::upper_bound(allocations, start, {}, &Allocation::start), {start, &slot});
    }
    if (start + slot.byteCount > kMaxFrameBytes) throw Unsupported("a stack frame of more than 8 MiB per lane");
    layout.hasSharedSlots |= start < layout.byteCount || slot.objects.size() > 1;
    for (const unsigned object : slot.objects) layout.offsets[object] = uint32_t(start);
    layout.byteCount = std::max(layout.byteCount, uint32_t(start + slot.byteCount));
  }
  return layout;
}

}  // namespace riptide
