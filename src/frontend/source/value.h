// The values of LLVM IR: constants, arguments and operations. They are plain structures in an arena, with no use
// lists and no virtual methods. The opcode tells which structure a Value is, for llvm::isa and llvm::dyn_cast.
#pragma once

#include "frontend/source/attributes.h"
#include "frontend/source/invalid_ir.h"
#include "frontend/source/metadata.h"
#include "frontend/source/type.h"
#include "llvm/ADT/APInt.h"
#include "llvm/Support/AtomicOrdering.h"
#include "llvm/Support/Casting.h"

namespace riptide::source {

enum class Opcode : uint8_t {
#define OPCODE(name, keyword) name,
#include "frontend/source/opcodes.def"
  Count,
};

constexpr bool isGlobal(Opcode opcode) { return opcode >= Opcode::Function && opcode <= Opcode::IFunc; }
constexpr bool isOperation(Opcode opcode) { return opcode >= Opcode::Ret; }
constexpr bool isTerminator(Opcode opcode) { return opcode >= Opcode::Ret && opcode <= Opcode::CatchSwitch; }
constexpr bool isBinaryOperator(Opcode opcode) { return opcode >= Opcode::Add && opcode <= Opcode::FRem; }
constexpr bool isCast(Opcode opcode) { return opcode >= Opcode::Trunc && opcode <= Opcode::PtrToAddr; }
constexpr bool isCall(Opcode opcode) { return isOneOf<Opcode::Call, Opcode::Invoke, Opcode::CallBr>(opcode); }
llvm::StringRef getKeyword(Opcode opcode);

struct Value {
  llvm::ArrayRef<const Value*> getOperands() const { return {operands, operandCount}; }
  const Value* getOperand(size_t index) const { return operands[index]; }
  bool isUndefOrPoison() const { return isOneOf<Opcode::Undef, Opcode::Poison>(opcode); }
  /// Returns whether this is a constant whose bits are all zero.
  bool isZero() const;

  Opcode opcode;
  bool isConstant = false;  // includes globals and constant expressions
  bool isLocal = false;     // an argument or an instruction
  bool isUsedOutsideBlock = false;
  uint32_t operandCount = 0;
  /// For a local value: its index among the arguments and then the instructions. For a global: its index in
  /// SourceModule::globals. For another constant: its nesting depth, which is 0 if it has no operands.
  uint32_t id = 0;
  uint32_t useCount = 0;  // for a local value
  const Type* type = nullptr;
  const Value** operands = nullptr;
};

/// Constants are not uniqued; compare them with areEqual.
struct Number : Value {
  static bool classof(const Value* value) { return value->opcode == Opcode::Number; }

  llvm::APInt getBits() const;
  /// Returns the low 64 bits of the zero-extended value.
  uint64_t getUnsigned() const {
    return uint64_t(low) & llvm::maskTrailingOnes<uint64_t>(std::min(type->bitWidth, 64U));
  }

  int64_t low = 0;                  // the low 64 bits of the sign-extended value
  const uint64_t* words = nullptr;  // all of the bits, or null if they are the sign extension of `low`
};

struct Data : Value {
  static bool classof(const Value* value) { return value->opcode == Opcode::Data; }

  /// Returns the zero-extended bits of element `index`.
  uint64_t getElement(uint64_t index) const;

  llvm::StringRef bytes;  // little-endian, and not all zero
};

struct InlineAsm : Value {
  static bool classof(const Value* value) { return value->opcode == Opcode::InlineAsm; }

  llvm::StringRef text;
  llvm::StringRef constraints;
  bool hasSideEffects = false;
};

struct MetadataValue : Value {
  static bool classof(const Value* value) { return value->opcode == Opcode::Metadata; }

  MetadataRef metadata;  // null if it wraps a local value or a list of them, which only debug intrinsics take
};

/// Bits of Operation::flags.
namespace flag {
inline constexpr uint16_t kNoUnsignedWrap = 1 << 0;
inline constexpr uint16_t kNoSignedWrap = 1 << 1;  // `nusw` on a GetElementPtr; `inbounds` implies it
inline constexpr uint16_t kExact = 1 << 2;
inline constexpr uint16_t kDisjoint = 1 << 3;
inline constexpr uint16_t kNonNegative = 1 << 4;
inline constexpr uint16_t kSameSign = 1 << 5;
inline constexpr uint16_t kInBounds = 1 << 6;
inline constexpr uint16_t kVolatile = 1 << 7;
inline constexpr uint16_t kWeak = 1 << 8;
inline constexpr uint16_t kElementwise = 1 << 9;
inline constexpr uint16_t kTail = 1 << 10;  // also set with kMustTail
inline constexpr uint16_t kMustTail = 1 << 11;
inline constexpr uint16_t kHasBundles = 1 << 12;  // see Body::bundles
inline constexpr uint16_t kInAlloca = 1 << 13;
inline constexpr uint16_t kSwiftError = 1 << 14;
}  // namespace flag

/// Bits of Operation::fastMathFlags.
namespace fast_math {
inline constexpr uint8_t kReassociate = 1, kNoNans = 2, kNoInfinities = 4, kNoSignedZeros = 8, kReciprocal = 16,
                         kContract = 32, kApproximate = 64, kAll = 127;
}

// The values of these enumerations are their codes in bitcode.
// clang-format off
enum class Predicate : uint8_t {
  False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, FUgt, FUge, FUlt, FUle, Une, True,
  Eq = 32, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle,
};
enum class RmwOperation : uint8_t {
  Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin, UIncWrap, UDecWrap, USubCond,
  USubSat, FMaximum, FMinimum, FMaximumNum, FMinimumNum, Count,
};
/// Any other value up to kMaxCallingConvention is a convention of another target.
enum class CallingConvention : uint16_t {
  C = 0, Fast = 8, Cold = 9, SpirFunction = 75, SpirKernel = 76, AmdgpuVs = 87, AmdgpuGs = 88, AmdgpuPs = 89,
  AmdgpuCs = 90, AmdgpuKernel = 91, AmdgpuHs = 93, AmdgpuLs = 95, AmdgpuEs = 96, AmdgpuGfx = 100,
  AmdgpuCsChain = 104, AmdgpuCsChainPreserve = 105, AmdgpuGfxWholeWave = 124,
};
// clang-format on
inline constexpr unsigned kMaxCallingConvention = 1023;

/// An instruction or, if `isConstant`, a constant expression. opcodes.def gives the operands.
struct Operation : Value {
  static bool classof(const Value* value) { return isOperation(value->opcode); }

  bool hasFlag(uint16_t mask) const { return (flags & mask) != 0; }
  bool hasFastMathFlag(uint8_t mask) const { return (fastMathFlags & mask) != 0; }
  llvm::MutableArrayRef<uint32_t> getIndices() const { return {indices, indexCount}; }

  // For a call. global.h has getCalledFunction and getIntrinsic.
  const Value* getCallee() const { return operands[operandCount - 1]; }
  unsigned getArgumentCount() const { return operandCount - 1; }
  llvm::ArrayRef<const Value*> getArguments() const { return getOperands().drop_back(); }

  uint16_t flags = 0;
  uint8_t fastMathFlags = 0;
  Predicate predicate = Predicate::False;
  RmwOperation rmwOperation = RmwOperation::Xchg;
  llvm::Align alignment;
  uint8_t syncScope = 0;  // an index into Body::syncScopes
  llvm::AtomicOrdering ordering : 4 = llvm::AtomicOrdering::NotAtomic;
  llvm::AtomicOrdering failureOrdering : 4 = llvm::AtomicOrdering::NotAtomic;
  CallingConvention callingConvention = CallingConvention::C;
  uint16_t attachmentCount = 0;
  uint32_t firstAttachment = 0;  // an index into Body::attachments
  uint32_t block = 0;
  uint32_t location = 0;  // an index into Body::locations; 0 if there is none
  TextPosition position = 0;
  uint32_t indexCount = 0;
  uint32_t* indices = nullptr;
  const Type* elementType = nullptr;
  const AttributeList* attributes = &kEmptyAttributeList;  // of a call site, without those of the callee
};

/// Returns the integer that `value` is, or that all of its elements are, sign-extended or truncated to 64 bits.
std::optional<int64_t> findSplatInteger(const Value& value);

/// Returns element `index` of the constant integer vector `mask`, or -1 if it is undefined.
int64_t getMaskElement(const Value& mask, uint64_t index);

/// Returns whether `a` and `b` are the same value, or constants with the same structure.
bool areEqual(const Value& a, const Value& b);

}  // namespace riptide::source
