// Collects each object's markers and uses, and then traverses the CFG forwards from its start points to its end
// markers.
#include "analysis/stack_lifetimes.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace riptide {
namespace {

using namespace ir;

/// The traversal budget, in block visits per block and per object. Higher values save scratch in very large
/// functions, at the cost of compile time.
constexpr size_t kVisitsPerBlock = 256;
constexpr size_t kVisitsPerObject = 64;

struct Event {
  enum Kind : uint8_t { Start, Use, End };
  BlockId block;
  uint32_t position;
  Kind kind;
};

struct ObjectEvents {
  llvm::SmallVector<Event, 3> events;
  BlockId startBlock = kNoBlock;  // the block of the latest start marker
  /// False if the object has one start marker, outside loops, that dominates all uses of its address: the live
  /// range then begins at the first use. Otherwise an untracked earlier pointer may access the object.
  bool startsAtMarker = false;
};

class LifetimeAnalysis {
 public:
  LifetimeAnalysis(const Function& function, const CfgInfo& cfgInfo, llvm::function_ref<int32_t(Value)> getObject)
      : function_(function),
        cfgInfo_(cfgInfo),
        objects_(function.frame.size()),
        lastVisitor_(function.cfg.size(), -1),
        remainingVisits_(kVisitsPerBlock * function.cfg.size()) {
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      blockBegins_.push_back(nextPosition_++);
      for (Value phi : function_.blocks[block].phis)
        for (Value operand : function_.getOperands(phi))
          if (const int32_t object = getObject(operand); object >= 0) objects_[object].startsAtMarker = true;
      for (Value value : function_.blocks[block].insts) {
        if (getObject(value) >= 0) continue;  // an address computation is not a use
        for (Value operand : function_.getOperands(value))
          if (const int32_t object = getObject(operand); object >= 0)
            addEvent(objects_[object], block, function_[value]);
      }
    }
    blockBegins_.push_back(nextPosition_);
  }

  Lifetime computeLifetime(unsigned object) {
    ObjectEvents& state = objects_[object];
    if (state.startBlock == kNoBlock) return getWholeFunctionLifetime();
    llvm::erase_if(state.events, [&](const Event& event) {
      return event.kind == (state.startsAtMarker ? Event::Use : Event::Start);
    });
    Lifetime lifetime;
    segments_.clear();
    worklist_.clear();
    remainingVisits_ += kVisitsPerObject;
    for (const Event& event : state.events) {
      if (event.kind == Event::End) continue;
      lifetime.starts.push_back(event.position);
      extendLiveRange(object, event.block, event.position);
    }
    while (!worklist_.empty()) {
      if (remainingVisits_ == 0) return getWholeFunctionLifetime();
      --remainingVisits_;
      const BlockId block = worklist_.pop_back_val();
      extendLiveRange(object, block, blockBegins_[block]);
    }
    std::ranges::sort(segments_, {}, &Lifetime::Segment::begin);
    for (const Lifetime::Segment& segment : segments_) {
      if (!lifetime.segments.empty() && lifetime.segments.back().end == segment.begin)
        lifetime.segments.back().end = segment.end;
      else
        lifetime.segments.push_back(segment);
    }
    if (lifetime.segments.empty()) lifetime.segments.push_back({0, 0});  // never used
    return lifetime;
  }

 private:
  Lifetime getWholeFunctionLifetime() const { return {{{0, nextPosition_}}, {0}}; }

  void addEvent(ObjectEvents& object, BlockId block, const Inst& user) {
    const Event::Kind kind = user.op != Op::Lifetime ? Event::Use : user.imm != 0 ? Event::Start : Event::End;
    const bool hasStarted = object.startBlock != kNoBlock;
    if (kind == Event::Use) {
      object.startsAtMarker |= !hasStarted || !cfgInfo_.dominates(object.startBlock, block);
      if (!object.events.empty() && object.events.back().block == block && object.events.back().kind == kind)
        return;
    } else if (kind == Event::Start) {
      object.startsAtMarker |= hasStarted || cfgInfo_.getLoop(block) != kNoBlock;
      object.startBlock = block;
    }
    object.events.push_back({block, nextPosition_++, kind});
  }

  /// Makes the object live from `position` to its next event in `block`, or else into the block's successors.
  void extendLiveRange(unsigned object, BlockId block, uint32_t position) {
    const auto& events = objects_[object].events;
    const auto* next = std::ranges::upper_bound(events, position, {}, &Event::position);
    if (next != events.end() && next->block == block) return segments_.push_back({position, next->position});
    segments_.push_back({position, blockBegins_[block + 1]});
    for (const BlockId successor : function_.cfg[block].succs) {
      if (lastVisitor_[successor] == int32_t(object)) continue;
      lastVisitor_[successor] = int32_t(object);
      worklist_.push_back(successor);
    }
  }

  const Function& function_;
  const CfgInfo& cfgInfo_;
  std::vector<ObjectEvents> objects_;
  std::vector<uint32_t> blockBegins_;  // positions, with one more for the end of the function
  std::vector<int32_t> lastVisitor_;   // for each block, the latest object that was found live at its entry
  std::vector<Lifetime::Segment> segments_;
  llvm::SmallVector<BlockId> worklist_;
  uint32_t nextPosition_ = 0;
  size_t remainingVisits_;
};

/// Returns whether any of the sorted `positions` lies in one of `segments`. Binary-searches the longer sequence.
bool containsAny(std::span<const Lifetime::Segment> segments, std::span<const uint32_t> positions) {
  if (segments.size() < positions.size()) {
    return std::ranges::any_of(segments, [&](const Lifetime::Segment& segment) {
      const auto position = std::ranges::lower_bound(positions, segment.begin);
      return position != positions.end() && *position < segment.end;
    });
  }
  return std::ranges::any_of(positions, [&](uint32_t position) {
    const auto segment = std::ranges::upper_bound(segments, position, {}, &Lifetime::Segment::end);
    return segment != segments.end() && segment->begin <= position;
  });
}

}  // namespace

bool Lifetime::interferesWith(const Lifetime& other) const {
  return containsAny(segments, other.starts) || containsAny(other.segments, starts);
}

void Lifetime::appendLifetime(const Lifetime& later) {
  segments.append(later.segments);
  starts.append(later.starts);
}

std::vector<Lifetime> computeLifetimes(const Function& function, const CfgInfo& cfgInfo,
                                       std::span<const unsigned> objects,
                                       llvm::function_ref<int32_t(Value)> getObject) {
  LifetimeAnalysis analysis(function, cfgInfo, getObject);
  std::vector<Lifetime> lifetimes;
  for (const unsigned object : objects) lifetimes.push_back(analysis.computeLifetime(object));
  return lifetimes;
}

}  // namespace riptide
