// Addressing-mode formation: rewrites each address as base + per-lane offset + constant, the form that memory
// instructions take.
//
// Constants are extracted through additions, scalings and extensions where that preserves the address. The rest of
// a global address is split into uniform and divergent terms, and the divergent term becomes the per-lane offset if
// it fits in 32 bits. GVN then shares the common subexpressions.
//
// The scalar cache is not coherent with vector stores, so a load may use it only if the kernel cannot have written
// the memory earlier.
#include "analysis/clobber_analysis.h"
#include "ir/memory_legality.h"
#include "llvm/ADT/DenseMap.h"
#include "lower/passes.h"

namespace riptide::lower {
namespace {

using namespace ir;

class AddressingModeMatcher {
 public:
  AddressingModeMatcher(Builder& builder, const CfgInfo& cfgInfo)
      : builder_(builder), function_(builder.getFunction()), cfgInfo_(cfgInfo), clobbers_(function_, cfgInfo) {}

  void runPass() {
    for (BlockId block = 0; block < function_.cfg.size(); ++block) {
      clobbers_.enterBlock(block);
      for (Value value : builder_.rewriteBlock(block)) {
        const Op op = function_[value].op;
        if (isMemoryAccess(op)) splitAddress(value);
        clobbers_.visitInst(value);
        builder_.insertInst(value);
        if (op == Op::Load) widenForScalarCache(value);
      }
    }
    replacements_.applyToFunction(function_);
  }

 private:
  /// The maximum expression depth to search. Trades folded offsets for compile time.
  static constexpr unsigned kMaxSearchDepth = 8;
  /// Larger constants stay in the base, so that adding an access size cannot overflow MemoryOperand::offset.
  static constexpr int64_t kMaxConstantOffset = int64_t{1} << 30;

  /// The kind of overflow that extracting a constant from a sum must not introduce.
  enum class WrapMode : uint8_t { Wrapping, NoUnsignedWrap, NoSignedWrap };

  struct BaseAndOffset {
    Value base;
    int64_t constant = 0;
  };

  struct AddressTerms {
    Value uniform;
    Value divergent;
    BlockId block = 0;
  };

  Value getOperand(Value value, unsigned index) const { return function_.getOperand(value, index); }

  bool satisfiesWrapMode(Value value, WrapMode wrapMode) const {
    if (wrapMode == WrapMode::Wrapping) return true;
    const Inst& inst = function_[value];
    if (inst.flags & (wrapMode == WrapMode::NoSignedWrap ? flag::kNoSignedWrap : flag::kNoUnsignedWrap))
      return true;
    // If known bits prove the sign bit clear, the operation cannot have overflowed.
    const unsigned magnitudeBits = getBitWidth(inst.type) - 1;
    if (inst.op == Op::Shl &&
        !builder_.fitsUnsigned(getOperand(value, 0), magnitudeBits - function_[getOperand(value, 1)].imm))
      return false;
    return builder_.fitsUnsigned(value, magnitudeBits);
  }

  BaseAndOffset extractConstantOffset(Value value, WrapMode wrapMode, unsigned depth = kMaxSearchDepth) {
    const Inst inst = function_[value];
    if (inst.op == Op::Const) {
      const bool isUnsigned = wrapMode == WrapMode::NoUnsignedWrap;
      return {builder_.getConstantLike(value, 0),
              isUnsigned ? int64_t(inst.imm) : signExtend(inst.imm, getBitWidth(inst.type))};
    }
    if (depth == 0 || inst.operandCount != 2) return {value};
    const Value x = getOperand(value, 0);
    const Value y = getOperand(value, 1);
    switch (inst.op) {
      case Op::Or:
      case Op::Xor:
      case Op::Add: {
        const bool disjoint = (builder_.getUnsignedMax(x) & builder_.getUnsignedMax(y)) == 0 ||
                              (inst.op == Op::Or && (inst.flags & flag::kNoUnsignedWrap));
        if (!disjoint && (inst.op != Op::Add || !satisfiesWrapMode(value, wrapMode))) break;
        // In the signed case, the sum of the remaining terms could overflow although the original sum did not.
        if (wrapMode == WrapMode::NoSignedWrap && !function_.isConst(y)) break;
        const BaseAndOffset left = extractConstantOffset(x, wrapMode, depth - 1);
        const BaseAndOffset right = extractConstantOffset(y, wrapMode, depth - 1);
        if (left.constant == 0 && right.constant == 0) break;
        return {builder_.createAdd(left.base, right.base),
                int64_t(uint64_t(left.constant) + uint64_t(right.constant))};
      }
      case Op::Shl:
      case Op::Mul: {
        if (!function_.isConst(y) || wrapMode == WrapMode::NoSignedWrap || !satisfiesWrapMode(value, wrapMode))
          break;
        const BaseAndOffset scaled = extractConstantOffset(x, wrapMode, depth - 1);
        if (scaled.constant == 0) break;
        const uint64_t factor = inst.op == Op::Shl ? uint64_t{1} << function_[y].imm : function_[y].imm;
        return {builder_.createBinaryOp(inst.op, scaled.base, y), int64_t(uint64_t(scaled.constant) * factor)};
      }
      case Op::Concat: {
        const bool isSigned =
            function_.hasOpcode(y, Op::AShr) && getOperand(y, 0) == x && function_.isConst(getOperand(y, 1), 31);
        if (isSigned ? wrapMode == WrapMode::NoUnsignedWrap : !function_.isConst(y, 0)) break;
        const BaseAndOffset narrow =
            extractConstantOffset(x, isSigned ? WrapMode::NoSignedWrap : WrapMode::NoUnsignedWrap, depth - 1);
        if (narrow.constant == 0) break;
        return {builder_.createExtendTo64(narrow.base, isSigned), narrow.constant};
      }
      default: break;
    }
    return {value};
  }

  Value addOptionalTerms(Value x, Value y) { return x && y ? builder_.createAdd(x, y) : x ? x : y; }

  AddressTerms separateUniformTerms(Value value, unsigned depth = kMaxSearchDepth) {
    if (!function_[value].isDivergent()) return {value, {}};
    if (depth == 0 || !function_.hasOpcode(value, Op::Add)) return {{}, value};
    if (const auto cached = termCache_.find(value.index);
        cached != termCache_.end() && cfgInfo_.dominates(cached->second.block, builder_.getBlock()))
      return cached->second;
    const AddressTerms left = separateUniformTerms(getOperand(value, 0), depth - 1);
    const AddressTerms right = separateUniformTerms(getOperand(value, 1), depth - 1);
    if (!left.uniform && !right.uniform) return {{}, value};
    const Value uniform = addOptionalTerms(left.uniform, right.uniform);
    return termCache_[value.index] = {uniform, addOptionalTerms(left.divergent, right.divergent),
                                      builder_.getBlock()};
  }

  void splitAddress(Value value) {
    const AddressSpace space = function_.getMemoryOperand(value).space;
    const unsigned operandIndex = space == AddressSpace::Buffer ? slot::kOffset : slot::kBase;
    Value base = getOperand(value, operandIndex);
    // The hardware checks these bases before adding the constant: for bounds, or to select the flat aperture.
    const bool isBaseChecked =
        space == AddressSpace::Private || space == AddressSpace::Flat ||
        (space == AddressSpace::Buffer && (function_.getMemoryOperand(value).allowsScalarLoad ||
                                           (maySwizzle(builder_.getTarget(), function_.getMemoryOperand(value)) &&
                                            !builder_.getTarget().isAtLeast(Generation::Gfx9)))) ||
        (space == AddressSpace::Local && !builder_.getTarget().isAtLeast(Generation::Gfx7));
    BaseAndOffset parts =
        extractConstantOffset(base, isBaseChecked ? WrapMode::NoUnsignedWrap : WrapMode::Wrapping);
    if (builder_.getType(base) != Type::B64 && !isBaseChecked) parts.constant = signExtend(parts.constant, 32);
    const int64_t constant = parts.constant + function_.getMemoryOperand(value).offset;
    if (constant > -kMaxConstantOffset && constant < kMaxConstantOffset &&
        (constant >= 0 || space == AddressSpace::Global)) {
      base = parts.base;
      function_.getMemoryOperand(value).offset = int32_t(constant);
    }
    function_.getOperands(value)[operandIndex] = base;
    if (space != AddressSpace::Global) return;

    MemoryOperand& access = function_.getMemoryOperand(value);
    access.allowsScalarLoad = function_.hasOpcode(value, Op::Load) && access.isSimple() &&
                              (access.isInvariant || !clobbers_.mayBeClobbered(access.underlyingObject));
    AddressTerms terms = separateUniformTerms(base);
    // A scalar load ignores the low two bits of its base and of its offset separately, not those of their sum.
    if (!terms.divergent && access.allowsScalarLoad && function_.hasOpcode(base, Op::Add) &&
        builder_.getUnsignedMax(getOperand(base, 1)) % 4 == 0)
      terms = {getOperand(base, 0), getOperand(base, 1)};
    if (!terms.uniform || !terms.divergent || !builder_.fitsUnsigned(terms.divergent, 32)) return;
    if (function_[base].isDivergent() && !builder_.getTarget().hasFeature(Feature::GlobalInsts) &&
        builder_.getTarget().hasFeature(Feature::FlatForGlobal))
      return;
    const Value offset = builder_.extractLow(terms.divergent);
    function_.getOperands(value)[slot::kBase] = terms.uniform;
    function_.getOperands(value)[slot::kOffset] = offset;
  }

  /// Decides whether `load` can be a scalar load, which reads whole aligned dwords, and widens a sub-dword load if
  /// so.
  void widenForScalarCache(Value load) {
    MemoryOperand& access = function_.getMemoryOperand(load);
    if (!access.allowsScalarLoad) return;
    const Value base = getOperand(load, slot::kBase);
    const bool alignedBase =
        function_.hasOpcode(base, Op::Input) && function_.isConst(getOperand(load, slot::kOffset), 0);
    const unsigned byteOffset = alignedBase ? access.offset & 3 : 0;
    const bool fits = access.byteCount >= 4 ? byteOffset == 0 : byteOffset + access.byteCount <= 4;
    access.allowsScalarLoad = (alignedBase || access.align >= 4) && fits && access.offset % 4 == int(byteOffset) &&
                              !function_[load].isDivergent();
    access.allowsOverread = (alignedBase && access.isInvariant) || access.space == AddressSpace::Buffer;
    if (!access.allowsScalarLoad || access.byteCount >= 4) return;
    MemoryOperand widened = access;
    widened.offset -= int32_t(byteOffset);
    widened.byteCount = widened.align = 4;
    const unsigned bits = 8 * access.byteCount;
    const Value dword =
        builder_.createMemoryInst(Op::Load, Type::B32, std::array{base, getOperand(load, slot::kOffset)}, widened);
    replacements_.addReplacement(
        load, builder_.createExtendInReg(builder_.createLShr(dword, 8 * byteOffset), bits, false));
  }

  Builder& builder_;
  Function& function_;
  const CfgInfo& cfgInfo_;
  ClobberAnalysis clobbers_;
  llvm::DenseMap<uint32_t, AddressTerms> termCache_;
  ReplacementMap replacements_;
};

}  // namespace

void formAddressingModes(Builder& builder, const CfgInfo& cfgInfo) {
  AddressingModeMatcher(builder, cfgInfo).runPass();
}

}  // namespace riptide::lower
