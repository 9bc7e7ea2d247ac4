// The load/store vectoriser: merges loads, and stores, whose addresses differ only by a constant offset.
//
// Within a block, accesses with the same base are collected in a chain until a possibly aliasing instruction closes
// it. A closed chain is sorted by offset and split into contiguous groups. A group of loads becomes one load at the
// position of the first, and a group of stores one store at the position of the last. The remaining LDS groups are
// then paired into two-offset instructions (ds_read2, ds_write2).
#include "ir/memory_legality.h"
#include "llvm/ADT/STLExtras.h"
#include "optimize/passes.h"

namespace riptide::optimize {
namespace {

using namespace ir;

/// These two limits bound the alias checks per access. Higher values find more merges at the cost of compile time.
constexpr unsigned kMaxOpenChainCount = 12;
constexpr unsigned kMaxChainLength = 64;
constexpr unsigned kMaxInstDistance = 400;  // limits how far merging extends a VGPR live range

/// The unused bytes that a merged load may span. Trades fewer loads for more SGPRs.
constexpr int32_t kMaxGapBytes = 16;
/// The number of following groups that are searched for the upper half of an LDS pair. Trades pairs for compile
/// time.
constexpr size_t kPairSearchGroupCount = 2;

/// The widths of s_load_dwordx16 and of a dwordx4 access.
constexpr int32_t kMaxScalarLoadBytes = 64;
constexpr int32_t kMaxVectorAccessBytes = 16;

struct ChainElement {
  Value value;
  uint32_t position;
  int32_t offset;
  uint16_t byteCount;

  int32_t getEndOffset() const { return offset + byteCount; }
};

struct AccessGroup {
  llvm::SmallVector<ChainElement, 4> elements;
  MemoryOperand access;
};

using Chain = llvm::SmallVector<ChainElement, 8>;

class LoadStoreVectorizer {
 public:
  explicit LoadStoreVectorizer(Builder& builder) : builder_(builder), function_(builder.getFunction()) {}

  void runPass() {
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      const std::vector<Value>& insts = function_.blocks[block].insts;
      groups_.clear();
      for (uint32_t position = 0; position < insts.size(); ++position)
        if (isLoadOrSideEffect(function_[insts[position]].op)) visitInst(insts[position], position);
      closeChainsIf([](const Chain&) { return true; });
      if (!groups_.empty()) rewriteBlock(block);
    }
    replacements_.applyToFunction(function_);
  }

 private:
  template <typename Predicate>
  void closeChainsIf(Predicate predicate) {
    llvm::erase_if(openChains_, [&](Chain& chain) {
      if (!predicate(chain)) return false;
      splitChain(chain);
      return true;
    });
  }

  bool hasSameBase(Value x, Value y) const {
    const MemoryOperand& access = function_.getMemoryOperand(x);
    const MemoryOperand& other = function_.getMemoryOperand(y);
    return access.space == other.space && access.isIndexed == other.isIndexed &&
           std::ranges::equal(function_.getOperands(x).first(access.getDataOperandIndex()),
                              function_.getOperands(y).first(access.getDataOperandIndex()));
  }

  FormattedAccess getTypedLoad(const MemoryOperand& access, unsigned dwordCount) const {
    return access.formatted ? resizeTypedLoad(builder_.getTarget(), access.formatted, dwordCount)
                            : FormattedAccess{};
  }

  /// Returns whether a buffer access may be merged. The hardware bounds-checks a wide access as a whole, which
  /// changes the result if a lane's offset wraps. Vertex attributes are safe, because only their index is checked.
  bool isMergeableInBuffer(Value value) const {
    const MemoryOperand& access = function_.getMemoryOperand(value);
    return access.allowsScalarLoad || (getTypedLoad(access, 1) && access.isIndexed && access.offset % 4 == 0 &&
                                       function_.isConst(function_.getOperand(value, slot::kOffset), 0) &&
                                       !maySwizzle(builder_.getTarget(), access));
  }

  bool canShareChain(Value x, Value y) const {
    const MemoryOperand& access = function_.getMemoryOperand(x);
    const MemoryOperand& other = function_.getMemoryOperand(y);
    return function_[x].op == function_[y].op && hasSameBase(x, y) &&
           access.underlyingObject == other.underlyingObject && access.allowsScalarLoad == other.allowsScalarLoad &&
           access.isInvariant == other.isInvariant && access.isNonTemporal == other.isNonTemporal &&
           access.cachePolicy == other.cachePolicy &&
           getTypedLoad(access, 1).layout == getTypedLoad(other, 1).layout;
  }

  void visitInst(Value value, uint32_t position) {
    const Op op = function_[value].op;
    if ((op != Op::Load && op != Op::Store) || !function_.getMemoryOperand(value).isSimple()) {
      closeChainsIf([&](const Chain& chain) { return !function_.getMemoryOperand(chain[0].value).isInvariant; });
      return;
    }
    const MemoryOperand& access = function_.getMemoryOperand(value);
    const ChainElement element{value, position, access.offset, access.byteCount};
    closeChainsIf([&](const Chain& chain) {
      const Value first = chain[0].value;
      if (chain.size() == kMaxChainLength ||
          (!function_.getMemoryOperand(first).allowsScalarLoad && position - chain[0].position > kMaxInstDistance))
        return true;
      if ((op == Op::Load && function_.hasOpcode(first, Op::Load)) ||
          !mayAlias(access, function_.getMemoryOperand(first)))
        return false;
      // Close a load chain: loads added to it later would be hoisted above this store, and their offsets are not
      // yet known.
      if (function_.hasOpcode(first, Op::Load) || !hasSameBase(value, first)) return true;
      return llvm::any_of(chain, [&](const ChainElement& other) {
        return other.offset < element.getEndOffset() && element.offset < other.getEndOffset();
      });
    });
    if (access.space == AddressSpace::Buffer && !isMergeableInBuffer(value)) return;
    Chain* const chain =
        llvm::find_if(openChains_, [&](const Chain& open) { return canShareChain(open[0].value, value); });
    if (chain != openChains_.end()) {
      chain->push_back(element);
      return;
    }
    if (openChains_.size() == kMaxOpenChainCount)
      closeChainsIf([&](const Chain& open) { return &open == openChains_.data(); });
    openChains_.emplace_back().push_back(element);
  }

  /// Returns whether one instruction should access `byteCount` bytes from the start of `access`.
  bool isProfitableWidth(const MemoryOperand& access, unsigned byteCount) const {
    if (byteCount > getMaxAccessBytes(builder_.getTarget(), access.space, access.align)) return false;
    if (access.allowsScalarLoad) return access.allowsOverread || std::has_single_bit(byteCount) || byteCount == 12;
    if (access.space == AddressSpace::Local)
      return byteCount <= 2 * access.align && (byteCount != 12 || access.align >= 16);
    return true;
  }

  void splitChain(Chain& chain) {
    if (chain.size() < 2) return;
    std::ranges::sort(chain, {}, [](const ChainElement& other) { return std::pair(other.offset, other.position); });
    const size_t firstGroup = groups_.size();
    for (size_t first = 0; first < chain.size();) {
      AccessGroup& group = groups_.emplace_back(AccessGroup{{}, function_.getMemoryOperand(chain[first].value)});
      MemoryOperand& access = group.access;
      const int32_t limit = access.offset + (access.allowsScalarLoad ? kMaxScalarLoadBytes : kMaxVectorAccessBytes);
      const int32_t maxGap = access.allowsOverread ? kMaxGapBytes : 0;
      size_t last = first;
      int32_t end = chain[first].getEndOffset();
      for (size_t next = first + 1; next < chain.size() && chain[next].offset <= end + maxGap; ++next) {
        const ChainElement& element = chain[next];
        if (element.getEndOffset() > limit ||
            (element.offset - access.offset) % std::min<int>(element.byteCount, 4) != 0)
          break;
        end = std::max(end, element.getEndOffset());
        const unsigned byteCount = end - access.offset;
        if ((byteCount > 2 && byteCount % 4 != 0) || !isProfitableWidth(access, byteCount)) continue;
        last = next;
        access.byteCount = uint16_t(byteCount);
      }
      access.formatted = getTypedLoad(access, access.byteCount / 4);
      access.aliasScopes = access.noAliasScopes =
          kNoAliasScopes;  // those of the first element need not hold for all
      group.elements.assign(chain.begin() + first, chain.begin() + last + 1);
      first = last + 1;
    }
    if (groups_.back().access.space == AddressSpace::Local && !builder_.getTarget().isVliw())
      pairLdsGroups(firstGroup);
    groups_.erase(std::remove_if(groups_.begin() + std::ptrdiff_t(firstGroup), groups_.end(),
                                 [](const AccessGroup& group) { return group.elements.size() < 2; }),
                  groups_.end());
  }

  void pairLdsGroups(size_t firstGroup) {
    for (size_t i = firstGroup; i + 1 < groups_.size(); ++i) {
      MemoryOperand& lower = groups_[i].access;
      const int size = lower.byteCount;
      if (groups_[i].elements.empty() || (size != 4 && size != 8) || lower.align < size) continue;
      // gfx6 bounds-checks the base address before adding the offset.
      if (!builder_.getTarget().isAtLeast(Generation::Gfx7) &&
          !builder_.fitsUnsigned(function_.getOperand(groups_[i].elements[0].value, slot::kBase), 31))
        return;
      const auto canPair = [&](const AccessGroup& group) {
        const int distance = group.access.offset - lower.offset;
        const auto isEncodable = [&](int unit) { return distance % unit == 0 && distance / unit < 256; };
        return !group.elements.empty() && group.access.byteCount == size && group.access.align >= size &&
               distance >= size && (isEncodable(size) || isEncodable(64 * size));
      };
      const std::span<AccessGroup> following =
          std::span(groups_).subspan(i + 1, std::min(kPairSearchGroupCount, groups_.size() - i - 1));
      const auto upper = std::ranges::find_if(following, canPair);
      if (upper == following.end()) continue;
      lower.isPair = true;
      lower.secondOffset = upper->access.offset;
      lower.byteCount *= 2;
      groups_[i].elements.append(std::exchange(upper->elements, {}));
    }
  }

  static unsigned getOffsetInGroup(const MemoryOperand& access, const ChainElement& element) {
    const bool upper = access.isPair && element.offset >= access.secondOffset;
    return upper ? element.offset - access.secondOffset + access.byteCount / 2 : element.offset - access.offset;
  }

  void emitLoad(const AccessGroup& group) {
    const Value first = group.elements[0].value;
    const Values address(function_.getOperands(first).begin(), function_.getOperands(first).end());
    const Value wide = builder_.createMemoryInst(Op::Load, getTupleType(divideCeil(group.access.byteCount, 4)),
                                                 address, group.access);
    function_[wide].flags = function_[first].flags;
    for (const ChainElement& element : group.elements) {
      const unsigned byteOffset = getOffsetInGroup(group.access, element);
      Value part = builder_.createExtract(wide, byteOffset / 4, divideCeil(element.byteCount, 4));
      if (element.byteCount < 4)
        part =
            builder_.createExtendInReg(builder_.createLShr(part, byteOffset % 4 * 8), 8 * element.byteCount, false);
      if (part == wide || part != function_.blocks[builder_.getBlock()].insts.back()) {
        replacements_.addReplacement(element.value, part);
        continue;
      }
      // Reuse the original load's value id for the new instruction, so that its users need no update.
      function_[element.value] = function_[part];
      function_.blocks[builder_.getBlock()].insts.back() = element.value;
    }
  }

  void emitStore(const AccessGroup& group) {
    std::array<DwordBytes, 4> bytes{};
    Values dwords(divideCeil(group.access.byteCount, 4));
    for (const ChainElement& element : group.elements) {
      const unsigned byteOffset = getOffsetInGroup(group.access, element);
      const Value data = function_.getOperand(element.value, group.access.getDataOperandIndex());
      for (unsigned i = 0; i < element.byteCount / 4U; ++i)
        dwords[byteOffset / 4 + i] = builder_.createExtract(data, i);
      for (unsigned i = 0; i < element.byteCount % 4U; ++i)
        bytes[byteOffset / 4][byteOffset % 4 + i] = {data, uint8_t(i)};
    }
    for (unsigned i = 0; i < dwords.size(); ++i)
      if (!dwords[i]) dwords[i] = builder_.gatherBytes(bytes[i]);
    const Value first = group.elements[0].value;
    const std::array operands{function_.getOperand(first, slot::kBase), function_.getOperand(first, slot::kOffset),
                              builder_.createConcat(dwords)};
    builder_.createMemoryInst(Op::Store, Type::Void, operands, group.access);
  }

  void rewriteBlock(BlockId block) {
    constexpr int kKept = -1;
    constexpr int kMerged = -2;
    llvm::SmallVector<int, 256> groupIndices(function_.blocks[block].insts.size(), kKept);
    for (unsigned i = 0; i < groups_.size(); ++i) {
      for (const ChainElement& element : groups_[i].elements) groupIndices[element.position] = kMerged;
      const auto [first, last] = std::ranges::minmax(groups_[i].elements, {}, &ChainElement::position);
      groupIndices[function_.hasOpcode(first.value, Op::Load) ? first.position : last.position] = int(i);
    }
    for (auto [value, group] : llvm::zip(builder_.rewriteBlock(block), groupIndices)) {
      if (group == kKept)
        builder_.insertInst(value);
      else if (group == kMerged)
        continue;
      else if (function_.hasOpcode(value, Op::Load))
        emitLoad(groups_[group]);
      else
        emitStore(groups_[group]);
    }
  }

  Builder& builder_;
  Function& function_;
  llvm::SmallVector<Chain, kMaxOpenChainCount> openChains_;
  llvm::SmallVector<AccessGroup, 16> groups_;
  ReplacementMap replacements_;
};

}  // namespace

void vectorizeLoadsAndStores(Builder& builder) { LoadStoreVectorizer(builder).runPass(); }

}  // namespace riptide::optimize
