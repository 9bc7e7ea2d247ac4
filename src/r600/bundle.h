// A VLIW bundle under construction, with its slot, read-port, literal and constant-cache constraints.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "r600/function.h"

namespace riptide::r600 {

/// Fixed-capacity set that preserves insertion order.
template <unsigned Capacity>
class SmallSet {
 public:
  /// Returns the index of `key`, or `Capacity` if the set is full and does not contain it.
  unsigned insert(uint64_t key) {
    unsigned index = 0;
    while (index < size_ && keys_[index] != key) ++index;
    if (index == size_ && size_ < Capacity) keys_[size_++] = key;
    return index;
  }
  unsigned size() const { return size_; }
  uint64_t operator[](unsigned index) const { return keys_[index]; }

 private:
  uint64_t keys_[Capacity];
  unsigned size_ = 0;
};

using Literals = SmallSet<kMaxBundleLiterals>;
using Windows = SmallSet<kMaxClauseWindows>;

inline uint64_t getLiteralKey(Source source) {
  return (source.kind == Source::Kind::Symbol ? uint64_t{1} << 32 : 0) | source.value;
}

class Bundle {
 public:
  static constexpr unsigned kMaxWordCount = kScalarSlot + 1 + kMaxBundleLiterals / 2;

  /// One register operand, read in one of the three cycles. `reg` is a virtual register number.
  struct RegisterRead {
    uint32_t reg = 0;  // 0 for a forwarded result, which needs no port
    uint8_t channel = 0;
    uint8_t source = 0;
  };
  struct Member {
    Inst* inst;
    int8_t channel;
    bool isScalar = false;
    uint8_t swizzle = 0;
    uint8_t constantCount = 0;  // sources that are neither registers nor forwarded
    uint8_t readCount = 0;
    RegisterRead reads[3];
  };

  /// `windows` are the constant-cache windows that the clause has already locked.
  explicit Bundle(Windows windows) { resources_.windows = windows; }

  bool hasSlot(Slots slots, int8_t channel) const {
    return fitsVectorSlot(slots, channel) || fitsScalarSlot(slots);
  }
  /// Adds `member` if all constraints allow it, and returns whether it was added.
  bool tryAddMember(Member member, Slots slots);

  std::span<Member> getMembers() { return members_; }
  bool isEmpty() const { return members_.empty(); }
  unsigned getWordCount() const { return members_.size() + (resources_.literals.size() + 1) / 2; }
  const Windows& getWindows() const { return resources_.windows; }
  /// Returns the mask of vector slots occupied by members with a preassigned channel.
  unsigned getUsedChannelMask() const { return usedChannelMask_; }

 private:
  /// The register read in each cycle and channel; 0 if the port is free.
  using ReadPorts = std::array<std::array<uint32_t, kChannelCount>, 3>;
  struct SharedResources {
    Literals literals;
    SmallSet<2> constantPairs;
    Windows windows;
  };

  bool fitsVectorSlot(Slots slots, int8_t channel) const {
    return slots != Slots::Scalar && vectorCount_ < kChannelCount &&
           (channel == kAnyChannel || !(usedChannelMask_ >> channel & 1));
  }
  bool fitsScalarSlot(Slots slots) const {
    return (slots == Slots::Any || slots == Slots::Scalar) && members_.size() == vectorCount_;
  }
  bool hasEnoughPorts() const;
  bool findSwizzles(unsigned first, const ReadPorts& ports);

  llvm::SmallVector<Member, kScalarSlot + 1> members_;
  SharedResources resources_;
  ReadPorts ports_{};
  unsigned vectorCount_ = 0;
  unsigned usedChannelMask_ = 0;
};

}  // namespace riptide::r600
