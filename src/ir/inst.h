// The instructions of the SSA IR. Each is 32 bytes and defines at most one value, identified by the instruction's
// index.
#pragma once

#include <bit>
#include <cstdint>

#include "ir/cfg.h"
#include "isa/inst.h"
#include "support/id.h"

namespace riptide::ir {

using Value = Id<struct ValueTag>;

/// B16 is a dword whose high half is undefined, and is valid wherever a B32 is. Values above B32 are tuples of
/// dwords. The types are ordered by width, which only the functions below rely on.
enum class Type : uint8_t { Void, Bool, B16, B32, B64, B96, B128 };
static_assert(areConsecutive({Type::Void, Type::Bool, Type::B16, Type::B32, Type::B64, Type::B96, Type::B128}));

inline constexpr unsigned kMaxTupleDwords = 128;

constexpr Type getTupleType(unsigned dwordCount) { return dwordCount == 0 ? Type::Void : Type(dwordCount + 2); }
constexpr unsigned getDwordCount(Type type) { return std::max(int(type) - 2, int{type != Type::Void}); }
constexpr unsigned getBitWidth(Type type) {
  return type >= Type::B32 ? 32 * (unsigned(type) - 2) : type == Type::B16 ? 16 : type == Type::Bool;
}

constexpr bool isWiderThan64Bits(Type type) { return type > Type::B64; }
/// Returns true for the types of integer and floating-point arithmetic.
constexpr bool isScalarType(Type type) { return isOneOf<Type::B16, Type::B32, Type::B64>(type); }
/// Returns 0, 1 or 2 for B16, B32 or B64.
constexpr unsigned getWidthIndex(Type type) { return unsigned(type) - unsigned(Type::B16); }

enum class Op : uint8_t {
#define OP(name, traits) name,
#include "ir/ops.def"
};

namespace trait {
enum : uint8_t {
  Pure = 1,             // may be moved, merged and speculated
  NotSpeculatable = 0,  // stays in its block, but is deleted if unused
  SideEffect = 2,       // is never deleted
  Commutative = 4,
  Float = 8,  // the result is a canonical floating-point number
  Free = 16,  // usually costs no instruction
  Uniform = 32,
  Divergent = 64,
  Loads = 128,  // reads memory, but has no side effect
};
inline constexpr uint8_t kOpTraits[] = {
#define OP(name, traits) traits,
#include "ir/ops.def"
};
}  // namespace trait

constexpr bool hasTrait(Op op, uint8_t traits) { return trait::kOpTraits[unsigned(op)] & traits; }

constexpr bool isConstOrUndef(Op op) { return isOneOf<Op::Undef, Op::Const>(op); }
/// Returns true for the values that are in no block's instruction list, and so are available everywhere.
constexpr bool isOutsideBlocks(Op op) { return isOneOf<Op::Undef, Op::Const, Op::Input>(op); }
constexpr bool isTargetInst(Op op) {
  return isOneOf<Op::TargetInst, Op::ConvergentTargetInst, Op::SideEffectTargetInst>(op);
}
constexpr bool isMemoryAccess(Op op) { return isOneOf<Op::Load, Op::Store, Op::Atomic>(op); }
constexpr bool isMemoryTransfer(Op op) { return isOneOf<Op::MemoryCopy, Op::MemoryMove, Op::MemorySet>(op); }
constexpr bool hasMemoryOperand(Op op) {
  using enum Op;
  return isOneOf<Load, Store, Atomic, Fence, MemoryCopy, MemoryMove, MemorySet, AtomicRmw>(op);
}
constexpr bool hasSourceMemoryOperand(Op op) { return isOneOf<Op::MemoryCopy, Op::MemoryMove>(op); }
constexpr bool isIntegerDivision(Op op) { return isOneOf<Op::UDiv, Op::SDiv, Op::URem, Op::SRem>(op); }
constexpr bool isSignedDivision(Op op) { return isOneOf<Op::SDiv, Op::SRem>(op); }
constexpr bool isIntegerRemainder(Op op) { return isOneOf<Op::URem, Op::SRem>(op); }
/// Returns true for the opcodes that do not occur after `lower-operations`.
constexpr bool isAbstractOperation(Op op) {
  using enum Op;
  return isOneOf<PointerAdd, AddressSpaceCast, ObjectPointer, UDiv, SDiv, URem, SRem, FRem, MemoryCopy, MemoryMove,
                 MemorySet, AtomicRmw>(op);
}
constexpr bool isLoadOrSideEffect(Op op) { return hasTrait(op, trait::Loads | trait::SideEffect); }

using InstFlags = uint16_t;

/// Bits of Inst::flags.
namespace flag {
inline constexpr InstFlags kNoSignedWrap = 1;
inline constexpr InstFlags kNoUnsignedWrap = 2;
/// On a PointerAdd: the operand and the result are in the same object, so the signed offset does not wrap.
inline constexpr InstFlags kInBounds = 1 << 8;
/// LLVM's fast-math flags.
inline constexpr InstFlags kContract = 4;
inline constexpr InstFlags kNoNans = 1 << 9;
inline constexpr InstFlags kNoInfinities = 1 << 10;
inline constexpr InstFlags kNoSignedZeros = 1 << 11;
inline constexpr InstFlags kAllowReciprocal = 1 << 12;
inline constexpr InstFlags kApproximateFunctions = 1 << 13;
inline constexpr InstFlags kReassociate = 1 << 14;
inline constexpr InstFlags kFastMathFlags =
    kContract | kNoNans | kNoInfinities | kNoSignedZeros | kAllowReciprocal | kApproximateFunctions | kReassociate;
/// The result is poison if one of these does not hold.
inline constexpr InstFlags kPoisonFlags = kNoSignedWrap | kNoUnsignedWrap | kInBounds | kNoNans | kNoInfinities;
/// Any of these may be dropped.
inline constexpr InstFlags kOptimizationFlags = kPoisonFlags | kFastMathFlags;
/// The value is divergent, or uniform, regardless of its operands.
inline constexpr InstFlags kAlwaysDivergent = 8;
inline constexpr InstFlags kAlwaysUniform = 16;
/// Set by the uniformity analysis.
inline constexpr InstFlags kDivergent = 32;
/// Set by register bank selection: the VALU computes the value.
inline constexpr InstFlags kVector = 64;
/// Set by register bank selection: the value is assigned to AGPRs.
inline constexpr InstFlags kAccumulator = 128;
}  // namespace flag

/// The width of Inst::block, which limits the number of blocks in a function.
inline constexpr unsigned kBlockIdBits = 24;

struct Inst {
  Op op = Op::Undef;
  Type type = Type::Void;
  InstFlags flags = 0;
  uint8_t signBitCount = 1;  // the number of leading bits of a B32 or B64 that are known to equal the sign bit
  BlockId block : kBlockIdBits = 0;
  uint32_t firstOperand = 0;
  uint32_t operandCount = 0;
  uint64_t imm = 0;
  uint64_t possibleOnes = ~uint64_t{0};  // the bits of a B32 or B64 that are not known to be zero

  bool isDivergent() const { return flags & flag::kDivergent; }
  bool isOnVectorUnit() const { return flags & flag::kVector; }
};
static_assert(sizeof(Inst) == 32);

/// The orderings for which a comparison is true. For floats, the encoding matches LLVM's and the hardware's
/// predicates.
namespace outcome {
inline constexpr uint8_t kEqual = 1, kGreater = 2, kLess = 4, kUnordered = 8;
inline constexpr uint8_t kAnyOrdered = kEqual | kGreater | kLess;
inline constexpr uint8_t kAny = kAnyOrdered | kUnordered;
}  // namespace outcome

struct Comparison {
  uint8_t outcomes = 0;
  bool isSigned = false;
  Type type = Type::B32;  // the operand type

  constexpr Comparison getSwapped() const {
    const unsigned symmetricOutcomes = outcomes & (outcome::kEqual | outcome::kUnordered);
    return {uint8_t(symmetricOutcomes | (outcomes & outcome::kGreater) << 1 | (outcomes & outcome::kLess) >> 1),
            isSigned, type};
  }
  constexpr bool isEquality() const {
    return outcomes == outcome::kEqual || outcomes == (outcome::kLess | outcome::kGreater);
  }
  constexpr uint64_t toImmediate() const { return outcomes | unsigned(isSigned) << 8 | unsigned(type) << 16; }
  static constexpr Comparison fromImmediate(uint64_t imm) {
    return {uint8_t(imm), bool(imm >> 8 & 1), Type(imm >> 16)};
  }
};

inline constexpr Comparison kEq{1}, kNe{6}, kUgt{2}, kUge{3}, kUlt{4}, kUle{5};
inline constexpr Comparison kSgt{2, true}, kSge{3, true}, kSlt{4, true}, kSle{5, true};
inline constexpr Comparison kOeq{1}, kOgt{2}, kOge{3}, kOlt{4}, kOle{5}, kOne{6}, kOrdered{7}, kUnordered{8};

/// The immediate of an F32ToU that starts an integer division expansion. Many integer operations follow, so a
/// uniform result is worth copying to an SGPR.
inline constexpr uint64_t kStartsDivision = 1;

/// The selector of Op::Permute that produces a zero byte.
inline constexpr uint8_t kZeroByte = 0x0c;
/// The selectors of Op::Permute that pack the low halves of both operands.
inline constexpr uint32_t kPackLowHalves = 0x05040100;

/// The immediate of TargetInst, ConvergentTargetInst and SideEffectTargetInst.
struct TargetInstInfo {
  /// Bits of `options`.
  static constexpr uint8_t kClamp = 1, kBoundCtrl = 2, kFetchInactive = 4;
  /// The last operand is the previous content of the destination register.
  static constexpr uint8_t kLastIsTiedInput = 8;
  static constexpr uint8_t kLastIsM0 = 16;
  static constexpr uint8_t kSourceMods = 32;  // `payload` holds isa::Operand::mods for three sources and the result

  isa::Op op;
  isa::Form form = isa::Form::E64;
  uint8_t options = 0;
  uint32_t payload = 0;  // isa::Fields::control for the vector ALU, else isa::Fields::offset

  uint64_t toImmediate() const { return std::bit_cast<uint64_t>(*this); }
  static TargetInstInfo fromImmediate(uint64_t imm) { return std::bit_cast<TargetInstInfo>(imm); }
};

/// The execution mode of an instruction, which selects the lanes that execute it.
enum class ExecMode : uint8_t {
  Default,
  Wqm,        // whole-quad mode: helper lanes must still be enabled
  Exact,      // helper lanes are disabled
  StrictWqm,  // all lanes of each quad that has an active lane, regardless of control flow
  StrictWwm,
};

constexpr bool isStrictExecMode(ExecMode mode) { return isOneOf<ExecMode::StrictWqm, ExecMode::StrictWwm>(mode); }

/// Combined with ExecMode::Wqm in the immediate of InExecMode: applies only if another instruction requires WQM.
inline constexpr uint64_t kSoftWqm = 1 << 8;

namespace kill {
inline constexpr uint64_t kDemotes = 1;   // the lanes are demoted to helper lanes
inline constexpr uint64_t kAllLanes = 2;  // every live lane executes the kill, so no branch follows
}  // namespace kill

struct Export {
  uint32_t flags = 0;  // isa::Fields flags
  uint16_t target = 0;
  uint16_t channelMask = 0;  // one bit per written channel

  uint64_t toImmediate() const { return std::bit_cast<uint64_t>(*this); }
  static Export fromImmediate(uint64_t imm) { return std::bit_cast<Export>(imm); }
};

/// The values that the ABI provides to a function in addition to its arguments.
enum class PreloadedValue : uint8_t {
  DispatchPtr,
  QueuePtr,
  KernargPtr,
  ImplicitArgPtr,
  DispatchId,
  WorkgroupIdX,
  WorkgroupIdY,
  WorkgroupIdZ,
  WorkitemIdX,
  WorkitemIdY,
  WorkitemIdZ,
  WorkitemIds,  // 10 bits each
  DynamicLds,
  IncomingArguments,  // the private address of the stack arguments
  OutgoingArguments,
  Count,
};

constexpr bool is64BitValue(PreloadedValue value) {
  using enum PreloadedValue;
  return isOneOf<DispatchPtr, QueuePtr, KernargPtr, ImplicitArgPtr, DispatchId>(value);
}
constexpr bool isWorkgroupId(PreloadedValue value) {
  return isOneOf<PreloadedValue::WorkgroupIdX, PreloadedValue::WorkgroupIdY, PreloadedValue::WorkgroupIdZ>(value);
}
/// Returns true for the ID along one axis; false for the packed WorkitemIds.
constexpr bool isWorkitemId(PreloadedValue value) {
  return isOneOf<PreloadedValue::WorkitemIdX, PreloadedValue::WorkitemIdY, PreloadedValue::WorkitemIdZ>(value);
}

static_assert(areConsecutive({PreloadedValue::WorkgroupIdX, PreloadedValue::WorkgroupIdY,
                              PreloadedValue::WorkgroupIdZ}));
static_assert(areConsecutive({PreloadedValue::WorkitemIdX, PreloadedValue::WorkitemIdY,
                              PreloadedValue::WorkitemIdZ}));
constexpr PreloadedValue getWorkgroupIdValue(unsigned axis) {
  return PreloadedValue(unsigned(PreloadedValue::WorkgroupIdX) + axis);
}
constexpr PreloadedValue getWorkitemIdValue(unsigned axis) {
  return PreloadedValue(unsigned(PreloadedValue::WorkitemIdX) + axis);
}
constexpr unsigned getWorkitemIdAxis(PreloadedValue value) {
  return unsigned(value) - unsigned(PreloadedValue::WorkitemIdX);
}

}  // namespace riptide::ir
