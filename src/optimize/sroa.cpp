// Scalar replacement of aggregates (SROA): promotes stack objects to SSA values, and lays out the remaining ones.
//
// An object is promotable if its address is used only by additions, loads and stores. Each of its dwords becomes a
// variable, converted to SSA form on demand (an iterative form of Braun et al., CC 2013). A small array may also
// have a dynamic index, which becomes a chain of selects.
#include "analysis/frame_layout.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "optimize/passes.h"

namespace riptide::optimize {
namespace {

using namespace ir;

/// The size limits for promotion, without and with a dynamic index. They trade scratch accesses for register
/// pressure and selects.
constexpr unsigned kMaxPromotedBytes = 256;
constexpr unsigned kMaxIndexedBytes = 64;

class StackPromoter {
 public:
  StackPromoter(Builder& builder, const CfgInfo& cfgInfo)
      : builder_(builder),
        function_(builder.getFunction()),
        cfgInfo_(cfgInfo),
        pointers_(function_.getValueCount()),
        storeBlocks_(function_.frame.size()) {}

  uint32_t runPass() {
    findPromotableObjects();
    const uint32_t frameBytes = assignLocations();
    for (BlockId block = 0; block < function_.cfg.size(); ++block)
      for (Value value : builder_.rewriteBlock(block)) rewriteInst(value);
    completePhis();
    replacements_.applyToFunction(function_);
    return frameBytes;
  }

 private:
  struct FramePointer {
    int32_t object = -1;
    int32_t offset = 0;
    bool hasDynamicIndex = false;
  };

  struct IncompletePhi {
    Value phi;
    uint32_t variable;
  };

  bool canPromoteAccess(const FramePointer& pointer, const MemoryOperand& access) const {
    const FrameObject& object = function_.frame[pointer.object];
    if (!access.isSimple() || access.byteCount > object.byteCount) return false;
    if (pointer.hasDynamicIndex)
      return object.byteCount <= kMaxIndexedBytes && access.byteCount >= 4 && access.align >= 4 &&
             object.align >= 4;
    const int offset = pointer.offset + access.offset;
    return offset >= 0 && offset + access.byteCount <= int(object.byteCount) &&
           offset % std::min<int>(access.byteCount, 4) == 0;
  }

  void findPromotableObjects() {
    for (FrameObject& object : function_.frame) object.inMemory = object.byteCount > kMaxPromotedBytes;
    const auto markEscaped = [&](Value value) {
      if (pointers_[value].object >= 0) function_.frame[pointers_[value].object].inMemory = true;
    };
    for (const Block& block : function_.blocks) {
      for (Value value : block.insts) {
        const Inst& inst = function_[value];
        std::span<const Value> escaping = function_.getOperands(value);
        if (inst.op == Op::FrameAddress) pointers_[value].object = int32_t(inst.imm);
        if (escaping.empty() || inst.op == Op::Lifetime) continue;
        FramePointer base = pointers_[escaping[0]];
        if (base.object >= 0 && inst.op == Op::Add) {
          const Inst& step = function_[escaping[1]];
          base.hasDynamicIndex |= step.op != Op::Const;
          base.offset = int32_t(base.offset + step.imm);
          pointers_[value] = base;
          escaping = escaping.subspan(1);
        } else if (base.object >= 0 && (inst.op == Op::Load || inst.op == Op::Store) &&
                   canPromoteAccess(base, function_.getMemoryOperand(value))) {
          escaping = escaping.subspan(1);
          if (inst.op == Op::Store) storeBlocks_[base.object].push_back(inst.block);
        }
        for (Value operand : escaping) markEscaped(operand);
      }
    }
    for (const Block& block : function_.blocks)
      for (Value phi : block.phis)
        for (Value operand : function_.getOperands(phi)) markEscaped(operand);
  }

  /// Assigns a frame offset to each object in memory and a first variable to each promoted one. Returns the frame
  /// size.
  uint32_t assignLocations() {
    FrameLayout layout =
        computeFrameLayout(function_, cfgInfo_, [&](Value address) { return pointers_[address].object; });
    locations_ = std::move(layout.offsets);

    for (uint32_t object = 0; object < function_.frame.size(); ++object) {
      if (function_.frame[object].inMemory) continue;
      locations_[object] = uint32_t(variableObjects_.size());
      variableObjects_.insert(variableObjects_.end(), divideCeil(function_.frame[object].byteCount, 4), object);
    }
    for (MemoryOperand& access : function_.memoryOperands)
      if (layout.hasSharedSlots && mayAddressSpacesAlias(access.space, AddressSpace::Private))
        access.underlyingObject = kUnknownObject;
    return layout.byteCount;
  }

  Value createObjectAddress(unsigned index) {
    const FrameObject& object = function_.frame[index];
    // A promoted object is at address 0, so the base of a dynamically indexed access is its offset in the object.
    if (!object.inMemory) return builder_.getInt32(0);
    if (function_.attributes.isEntryPoint()) return builder_.getInt32(locations_[index]);
    const Value start = builder_.getPreloadedValue(PreloadedValue::IncomingArguments);
    const Value address =
        builder_.createBinaryOp(Op::Add, start, builder_.getInt32(locations_[index]), flag::kNoUnsignedWrap);
    return needsRealignment(function_, object)
               ? builder_.createAnd(builder_.createAdd(address, object.align - 1), -uint64_t{object.align})
               : address;
  }

  /// Returns whether the object of `variable` may be stored to on a path from the immediate dominator of `block` to
  /// its entry.
  bool mayNeedPhi(BlockId block, uint32_t variable) const {
    if (block == 0 || function_.cfg[block].preds.size() == 1) return block == 0;
    // In canonical order, such paths contain only the blocks between the two and complete loops.
    const BlockId first = cfgInfo_.findEnclosingDominator(block) + 1;
    const BlockId last = cfgInfo_.isHeader(block) ? cfgInfo_.getLatch(block) : block - 1;
    const std::vector<BlockId>& stores = storeBlocks_[variableObjects_[variable]];
    const auto store = std::ranges::lower_bound(stores, first);
    return store != stores.end() && *store <= last;
  }

  /// Returns the nearest dominator of `block`, possibly itself, in which `variable` may be redefined.
  BlockId findNearestDefBlock(BlockId block, uint32_t variable) const {
    const std::vector<BlockId>& stores = storeBlocks_[variableObjects_[variable]];
    const auto nextStore = std::ranges::upper_bound(stores, block);
    BlockId first = nextStore == stores.begin() ? 0 : nextStore[-1];
    if (nextStore != stores.end()) {
      BlockId loop = cfgInfo_.getLoop(block);
      while (!cfgInfo_.loopContains(loop, *nextStore)) loop = cfgInfo_.getParentLoop(loop);
      if (loop != kNoBlock) first = std::max(first, loop);
    }
    return cfgInfo_.findEarliestDominator(block, first);
  }

  Value readVariable(BlockId block, uint32_t variable) {
    llvm::SmallVector<BlockId, 8> visitedBlocks;
    Value value;
    for (; !(value = currentDefs_.lookup({block, variable}));
         block = findNearestDefBlock(cfgInfo_.getIdom(block), variable)) {
      visitedBlocks.push_back(block);
      if (!mayNeedPhi(block, variable)) continue;
      const BlockId current = builder_.getBlock();
      builder_.setBlock(block);
      value = block == 0 ? builder_.createUndef(Type::B32) : builder_.createPhi(Type::B32);
      if (block != 0) incompletePhis_.push_back({value, variable});
      builder_.setBlock(current);
      break;
    }
    for (BlockId inner : visitedBlocks) currentDefs_[{inner, variable}] = value;
    return value;
  }

  void completePhis() {
    // NOLINTNEXTLINE(modernize-loop-convert): readVariable appends to the vector
    for (size_t i = 0; i < incompletePhis_.size(); ++i) {
      const IncompletePhi incomplete = incompletePhis_[i];
      Values incoming;
      for (BlockId pred : function_.cfg[function_[incomplete.phi].block].preds)
        incoming.push_back(readVariable(pred, incomplete.variable));
      function_.setOperands(incomplete.phi, incoming);
    }
    // Inner phis were created later, so iterate in reverse. A few iterations remove nearly all trivial phis.
    constexpr unsigned kTrivialPhiIterationCount = 3;
    for (unsigned iteration = 0; iteration < kTrivialPhiIterationCount; ++iteration)
      for (const IncompletePhi& incomplete : llvm::reverse(incompletePhis_))
        if (replacements_(incomplete.phi) == incomplete.phi)
          replacements_.replaceIfTrivial(function_, incomplete.phi);
  }

  /// Calls `visit(variable, dwordIndex, condition)` for each variable that the load or store `value` may access.
  template <typename Visit>
  void forEachAccessedVariable(const FramePointer& pointer, Value value, Visit visit) {
    const MemoryOperand access = function_.getMemoryOperand(value);
    const unsigned dwordCount = divideCeil(access.byteCount, 4);
    const unsigned first = pointer.hasDynamicIndex ? 0 : (pointer.offset + access.offset) / 4;
    const unsigned last =
        pointer.hasDynamicIndex ? function_.frame[pointer.object].byteCount / 4 - dwordCount : first;
    const unsigned step = std::min<unsigned>(access.align, function_.frame[pointer.object].align) / 4;
    for (unsigned dwordIndex = first; dwordIndex <= last; dwordIndex += std::max(step, 1U)) {
      const Value base = replacements_(function_.getOperand(value, slot::kBase));
      const Value isSelected = pointer.hasDynamicIndex
                                   ? builder_.createICmp(kEq, base, 4 * dwordIndex - access.offset)
                                   : builder_.getBool(true);
      for (unsigned i = 0; i < dwordCount; ++i) visit(locations_[pointer.object] + dwordIndex + i, i, isSelected);
    }
  }

  void rewriteInst(Value value) {
    const Op op = function_[value].op;
    if (op == Op::Lifetime) return;
    if (op == Op::FrameAddress)
      return replacements_.addReplacement(value, createObjectAddress(function_[value].imm));
    const FramePointer pointer =
        op == Op::Load || op == Op::Store ? pointers_[function_.getOperand(value, slot::kBase)] : FramePointer{};
    if (pointer.object < 0 || function_.frame[pointer.object].inMemory) return builder_.insertInst(value);

    const unsigned byteCount = function_.getMemoryOperand(value).byteCount;
    const unsigned byteOffset = byteCount < 4 ? (pointer.offset + function_.getMemoryOperand(value).offset) % 4 : 0;
    if (op == Op::Load) {
      Values dwords(divideCeil(byteCount, 4));
      forEachAccessedVariable(pointer, value, [&](uint32_t variable, unsigned i, Value isSelected) {
        const Value currentValue = readVariable(builder_.getBlock(), variable);
        dwords[i] = dwords[i] ? builder_.createSelect(isSelected, currentValue, dwords[i]) : currentValue;
      });
      const Value loaded = builder_.createConcat(dwords);
      return replacements_.addReplacement(
          value, byteCount < 4
                     ? builder_.createExtendInReg(builder_.createLShr(loaded, 8 * byteOffset), 8 * byteCount, false)
                     : loaded);
    }
    const Value data =
        replacements_(function_.getOperand(value, function_.getMemoryOperand(value).getDataOperandIndex()));
    const bool isPartialStore = byteCount < 4 && function_.frame[pointer.object].byteCount > byteCount;
    forEachAccessedVariable(pointer, value, [&](uint32_t variable, unsigned i, Value isSelected) {
      Value stored = builder_.createExtract(data, i);
      const Value currentValue =
          isPartialStore || pointer.hasDynamicIndex ? readVariable(builder_.getBlock(), variable) : stored;
      if (isPartialStore) {
        DwordBytes merged{{{currentValue, 0}, {currentValue, 1}, {currentValue, 2}, {currentValue, 3}}};
        for (unsigned byte = 0; byte < byteCount; ++byte) merged[byteOffset + byte] = {data, uint8_t(byte)};
        stored = builder_.gatherBytes(merged);
      }
      currentDefs_[{builder_.getBlock(), variable}] = builder_.createSelect(isSelected, stored, currentValue);
    });
  }

  Builder& builder_;
  Function& function_;
  const CfgInfo& cfgInfo_;
  IdVector<Value, FramePointer> pointers_;
  std::vector<std::vector<BlockId>> storeBlocks_;  // per object, in ascending order
  std::vector<uint32_t> variableObjects_;          // the object of each variable
  std::vector<uint32_t> locations_;
  llvm::DenseMap<std::pair<BlockId, uint32_t>, Value> currentDefs_;
  std::vector<IncompletePhi> incompletePhis_;
  ReplacementMap replacements_;
};

}  // namespace

uint32_t runSroa(Builder& builder, const CfgInfo& cfgInfo) {
  const Function& function = builder.getFunction();
  return function.frame.empty() ? function.attributes.incomingStackBytes
                                : StackPromoter(builder, cfgInfo).runPass();
}

}  // namespace riptide::optimize
