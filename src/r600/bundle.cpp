// Read-port allocation. A bundle reads its GPRs in three cycles, each of which reads one register per channel. An
// instruction's bank swizzle selects the cycle for each source. A new member is first fitted into the free ports;
// only if that fails are the swizzles of all members searched again.
#include "r600/bundle.h"

namespace riptide::r600 {
namespace {

constexpr uint8_t kVectorCycles[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
constexpr uint8_t kScalarCycles[4][3] = {{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}};
/// Maximum number of constant operands in the scalar (trans) slot, which reads them in the first cycles.
constexpr unsigned kMaxScalarConstantCount = 2;

}  // namespace

bool Bundle::tryAddMember(Member member, Slots slots) {
  member.isScalar = !fitsVectorSlot(slots, member.channel);
  if (member.isScalar && (!fitsScalarSlot(slots) || member.constantCount > kMaxScalarConstantCount)) return false;
  SharedResources resources = resources_;
  for (Source source : member.inst->getSources()) {
    if (source.isLiteral() && resources.literals.insert(getLiteralKey(source)) == kMaxBundleLiterals) return false;
    if (source.kind == Source::Kind::Constant &&
        (resources.constantPairs.insert(source.getConstantPair()) == 2 ||
         resources.windows.insert(source.getConstantWindow()) == kMaxClauseWindows))
      return false;
  }
  members_.push_back(member);
  if (!findSwizzles(members_.size() - 1, ReadPorts(ports_)) && !(hasEnoughPorts() && findSwizzles(0, {}))) {
    members_.pop_back();
    return false;
  }
  resources_ = resources;
  if (!member.isScalar) ++vectorCount_;
  if (!member.isScalar && member.channel != kAnyChannel) usedChannelMask_ |= 1 << member.channel;
  return true;
}

bool Bundle::hasEnoughPorts() const {
  SmallSet<3> registers[kChannelCount];
  for (const Member& member : members_)
    for (const RegisterRead& read : std::span(member.reads, member.readCount))
      if (read.reg != 0 && registers[read.channel].insert(read.reg) == 3) return false;
  return true;
}

/// Searches by backtracking for bank swizzles of the members from index `first`. Modifies no state on failure.
bool Bundle::findSwizzles(unsigned first, const ReadPorts& ports) {
  if (first == members_.size()) {
    ports_ = ports;
    return true;
  }
  Member& member = members_[first];
  uint32_t triedSignatures = 0;  // bit set, indexed by the encoded read cycles
  for (uint8_t swizzle = 0; swizzle < (member.isScalar ? std::size(kScalarCycles) : std::size(kVectorCycles));
       ++swizzle) {
    const uint8_t* const cycles = member.isScalar ? kScalarCycles[swizzle] : kVectorCycles[swizzle];
    ReadPorts usedPorts = ports;
    unsigned signature = 0;
    bool fits = true;
    for (const RegisterRead& read : std::span(member.reads, member.readCount)) {
      const unsigned cycle = cycles[read.source];
      fits &= !member.isScalar || cycle >= member.constantCount;
      if (read.reg == 0) continue;
      signature = 3 * signature + cycle;
      uint32_t& port = usedPorts[cycle][read.channel];
      fits &= port == 0 || port == read.reg;
      port = read.reg;
    }
    if (!fits || triedSignatures >> signature & 1) continue;
    triedSignatures |= 1 << signature;
    if (findSwizzles(first + 1, usedPorts)) {
      member.swizzle = swizzle;
      return true;
    }
  }
  return false;
}

}  // namespace riptide::r600
