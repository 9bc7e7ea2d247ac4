// Persistent sparse bit sets with structural sharing.
//
// A set is a Patricia trie (Okasaki and Gill, 1998) whose leaves are 64-bit words. An update copies only the paths
// to the changed words, and a comparison of two sets skips their shared subtrees.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <span>

#include "support/id.h"

namespace riptide::gcn {

class PersistentBitSets {
 public:
  /// The null ID is the empty set.
  using Set = Id<struct SetTag>;
  struct Change {
    uint64_t added = 0;
    uint64_t removed = 0;  // `added` takes precedence
    uint32_t word = 0;
  };

  unsigned getSize(Set set) const { return nodes_[set].count; }
  /// Returns the number of members less than `element`, or nullopt if `element` is not a member.
  std::optional<unsigned> getRank(Set set, uint32_t element) const;

  /// Calls `visit(word, bitsOfA, bitsOfB)` in ascending word order, at least for each word in which `a` and `b`
  /// differ.
  template <typename Visit>
  void forEachDifferingWord(Set a, Set b, Visit visit) const {
    std::array<std::array<uint32_t, 2>, 32> stack;
    for (unsigned stackSize = 0;;) {
      if (a != b) {
        const Key key = getCommonAncestor(nodes_[a].key, nodes_[b].key);
        if (!isLeaf(key)) {
          const Children childrenA = getChildren(a, key), childrenB = getChildren(b, key);
          stack[stackSize] = {childrenA.high.index, childrenB.high.index};
          stackSize += childrenA.high != childrenB.high ? 1 : 0;
          a = childrenA.low;
          b = childrenB.low;
          continue;
        }
        visit(key / 2, nodes_[a].bits, nodes_[b].bits);
      }
      if (stackSize == 0) return;
      --stackSize;
      a = {stack[stackSize][0]};
      b = {stack[stackSize][1]};
    }
  }

  Set computeUnion(Set a, Set b);
  /// Returns `set` with `changes` applied, which must be sorted by word. The result also shares nodes with
  /// `similar`.
  Set applyChanges(Set set, std::span<const Change> changes, Set similar);

 private:
  /// A node's in-order index in the complete trie. Leaf keys are odd, the lowest set bit is the number of words
  /// that the node covers, and smaller keys are in the low subtree. The empty set has key 0.
  using Key = uint32_t;
  struct Node {
    uint64_t bits = 0;  // a leaf's members, or the IDs of a branch's two non-empty children
    uint32_t count = 0;
    Key key = 0;
  };
  struct Children {
    Set low, high;
  };

  static Key getLeafKey(uint32_t word) { return 2 * word + 1; }
  static bool isLeaf(Key key) { return key & 1; }
  static uint32_t getWidth(Key key) { return key & -key; }
  /// Returns the key of the lowest node that covers both `a` and `b`.
  static Key getCommonAncestor(Key a, Key b) {
    if (a == 0 || b == 0 || a == b) return a | b;
    const uint32_t width = std::max({std::bit_floor(a ^ b), getWidth(a), getWidth(b)});
    return (a & -width) | width;
  }

  /// Splits `set` into the low and high subtrees of the node `key`, which must cover it.
  Children getChildren(Set set, Key key) const {
    const Node& node = nodes_[set];
    if (node.key == key) return {{uint32_t(node.bits)}, {uint32_t(node.bits >> 32)}};
    return node.key < key ? Children{set, {}} : Children{{}, set};
  }

  /// These return `a` or `b` instead of allocating if either equals the requested node.
  Set makeNode(const Node& node, Set a, Set b);
  Set makeLeaf(Key key, uint64_t bits, Set a, Set b);
  Set makeBranch(Key key, Set low, Set high, Set a, Set b);

  IdVector<Set, Node, 16> nodes_ = IdVector<Set, Node, 16>(1);
};

}  // namespace riptide::gcn
