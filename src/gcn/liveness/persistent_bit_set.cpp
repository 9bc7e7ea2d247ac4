#include "gcn/liveness/persistent_bit_set.h"

namespace riptide::gcn {

std::optional<unsigned> PersistentBitSets::getRank(Set set, uint32_t element) const {
  const Key leafKey = getLeafKey(element / 64);
  unsigned rank = 0;
  for (Key key = nodes_[set].key; getWidth(key) > 1; key = nodes_[set].key) {
    const auto [low, high] = getChildren(set, key);
    rank += leafKey < key ? 0 : getSize(low);
    set = leafKey < key ? low : high;
  }
  const uint64_t bits = nodes_[set].bits, bit = uint64_t{1} << element % 64;
  if (nodes_[set].key != leafKey || (bits & bit) == 0) return std::nullopt;
  return rank + std::popcount(bits & (bit - 1));
}

PersistentBitSets::Set PersistentBitSets::makeNode(const Node& node, Set a, Set b) {
  for (Set existing : {a, b})
    if (nodes_[existing].bits == node.bits && nodes_[existing].key == node.key) return existing;
  return nodes_.addElement(node);
}

PersistentBitSets::Set PersistentBitSets::makeLeaf(Key key, uint64_t bits, Set a, Set b) {
  return bits == 0 ? Set{} : makeNode({bits, uint32_t(std::popcount(bits)), key}, a, b);
}

PersistentBitSets::Set PersistentBitSets::makeBranch(Key key, Set low, Set high, Set a, Set b) {
  if (!low || !high) return low ? low : high;
  return makeNode({low.index | uint64_t{high.index} << 32, getSize(low) + getSize(high), key}, a, b);
}

PersistentBitSets::Set PersistentBitSets::computeUnion(Set a, Set b) {
  if (!a || a == b) return b;
  if (!b) return a;
  const Key key = getCommonAncestor(nodes_[a].key, nodes_[b].key);
  if (isLeaf(key)) return makeLeaf(key, nodes_[a].bits | nodes_[b].bits, a, b);
  const Children childrenA = getChildren(a, key), childrenB = getChildren(b, key);
  const Set low = computeUnion(childrenA.low, childrenB.low);
  return makeBranch(key, low, computeUnion(childrenA.high, childrenB.high), a, b);
}

PersistentBitSets::Set PersistentBitSets::applyChanges(Set set, std::span<const Change> changes, Set similar) {
  if (changes.empty()) return set;
  const Key key = getCommonAncestor(
      getCommonAncestor(getLeafKey(changes.front().word), getLeafKey(changes.back().word)), nodes_[set].key);
  for (Key similarKey = nodes_[similar].key; getWidth(similarKey) > getWidth(key); similarKey = nodes_[similar].key)
    similar = key < similarKey ? getChildren(similar, similarKey).low : getChildren(similar, similarKey).high;
  if (isLeaf(key)) return makeLeaf(key, (nodes_[set].bits & ~changes[0].removed) | changes[0].added, set, similar);
  const auto isHigh = [&](const Change& change) { return getLeafKey(change.word) > key; };
  const size_t lowCount = std::ranges::find_if(changes, isHigh) - changes.begin();
  const Children children = getChildren(set, key);
  const Set low = applyChanges(children.low, changes.first(lowCount), similar);
  return makeBranch(key, low, applyChanges(children.high, changes.subspan(lowCount), similar), set, similar);
}

}  // namespace riptide::gcn
