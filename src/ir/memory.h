// The memory operand of a load, store, atomic operation or fence.
//
// Instruction operands: base, offset, then a buffer's scalar offset and index, then the data and the compare value.
// The address is base + the unsigned 32-bit offset + MemoryOperand::offset. A buffer's base is its descriptor. An
// image is represented as a buffer whose scalar offset is the sampler and whose index is the coordinate tuple.
//
// Before `lower-operations`, a load or store may have any size up to kMaxAccessBytes and any alignment.
#pragma once

#include <cstdint>

#include "ir/alias_scopes.h"
#include "isa/inst.h"

namespace riptide::ir {

enum class AddressSpace : uint8_t {
  Flat,
  Global,
  Local,
  Private,
  Buffer,
  Gds,       // only in an AtomicRmw or a PointerAdd
  Global32,  // the low half of a global address; only in a PointerAdd or an AddressSpaceCast
};

/// Returns true for the address spaces that have an aperture in the flat address space.
constexpr bool isSegment(AddressSpace space) { return isOneOf<AddressSpace::Local, AddressSpace::Private>(space); }

/// The null pointer of LDS and scratch is -1, because 0 is a valid address.
constexpr uint32_t getNullAddress(AddressSpace space) { return isSegment(space) ? ~0U : 0; }

/// The immediate of Op::AddressSpaceCast. It converts between Flat and Global, Local or Private, or between
/// Global32 and Global.
struct AddressSpaceCast {
  AddressSpace from = AddressSpace::Flat;
  AddressSpace to = AddressSpace::Flat;

  constexpr uint64_t toImmediate() const { return unsigned(from) | unsigned(to) << 8; }
  static constexpr AddressSpaceCast fromImmediate(uint64_t imm) {
    return {AddressSpace(imm & 0xff), AddressSpace(imm >> 8)};
  }
};

/// The size of the widest load, s_load_dwordx16.
inline constexpr unsigned kMaxAccessBytes = 64;

/// A buffer fat pointer has a 32-bit offset in its low dword, followed by a buffer descriptor.
inline constexpr unsigned kFatPointerDwordCount = 5;

enum class AtomicOrdering : uint8_t { NotAtomic, Relaxed, Acquire, Release, AcquireRelease, Sequential };

/// Ordered by inclusion: each scope contains the threads of the preceding one.
enum class SyncScope : uint8_t { Thread, Wave, Workgroup, Agent, System };
static_assert(areConsecutive({SyncScope::Thread, SyncScope::Wave, SyncScope::Workgroup, SyncScope::Agent,
                              SyncScope::System}));

constexpr bool includesScope(SyncScope outer, SyncScope inner) { return outer >= inner; }

enum class AtomicOp : uint8_t {
  Exchange,
  CompareExchange,
  Add,
  Sub,
  And,
  Or,
  Xor,
  SMin,
  SMax,
  UMin,
  UMax,
  Increment,
  Decrement,
  FAdd,
  FMin,
  FMax,
  PackedF16Add,
  PackedBf16Add,
  SubOrKeep,
  SubOrZero,
  // No processor has the remaining operations, so they occur only in an AtomicRmw.
  Nand,
  FSub,
  FMinimum,
  FMaximum,
  FMinimumNum,  // unlike FMin, also ignores a signalling NaN
  FMaximumNum,
};

/// The element type of the data of a floating-point AtomicRmw.
enum class FloatFormat : uint8_t { None, F16, Bf16, F32, F64 };

/// Returns true for the operations that every processor with atomics has.
constexpr bool isBasicIntegerAtomic(AtomicOp op) {
  using enum AtomicOp;
  return isOneOf<Exchange, CompareExchange, Add, Sub, And, Or, Xor, SMin, SMax, UMin, UMax, Increment, Decrement>(
      op);
}
constexpr bool isFloatAtomic(AtomicOp op) {
  using enum AtomicOp;
  return isOneOf<FAdd, FMin, FMax, PackedF16Add, PackedBf16Add, FSub, FMinimum, FMaximum, FMinimumNum, FMaximumNum>(
      op);
}

constexpr bool hasAcquire(AtomicOrdering order) {
  return isOneOf<AtomicOrdering::Acquire, AtomicOrdering::AcquireRelease, AtomicOrdering::Sequential>(order);
}
constexpr bool hasRelease(AtomicOrdering order) {
  return isOneOf<AtomicOrdering::Release, AtomicOrdering::AcquireRelease, AtomicOrdering::Sequential>(order);
}

/// The `underlyingObject` of an access that may alias any object. Accesses to two distinct known objects never
/// alias.
inline constexpr uint32_t kUnknownObject = 0;
/// All memory that a global variable or a kernel argument addresses, unless that has an id of its own.
inline constexpr uint32_t kSharedObject = 1;
/// Plus the index of a kernel's `noalias` argument.
inline constexpr uint32_t kFirstArgumentObject = 2;
/// Plus an index into Function::frame.
inline constexpr uint32_t kFirstStackObject = 0x4000'0000;

/// What is known about the memory that a pointer addresses. The immediate of Op::ObjectPointer.
struct Pointee {
  uint32_t underlyingObject = kUnknownObject;
  AddressSpace space = AddressSpace::Flat;
  bool isInvariant = false;

  constexpr uint64_t toImmediate() const {
    return underlyingObject | uint64_t(space) << 32 | uint64_t(isInvariant) << 40;
  }
  static constexpr Pointee fromImmediate(uint64_t imm) {
    return {uint32_t(imm), AddressSpace(imm >> 32 & 0xff), imm >> 40 != 0};
  }
};

namespace slot {
inline constexpr unsigned kBase = 0, kOffset = 1, kScalarOffset = 2, kIndex = 3;
}

/// The target instruction of an image access, or of a buffer access with format conversion (MIMG, MTBUF).
struct FormattedAccess {
  isa::Op op = isa::Op::label;
  uint8_t dmask = 0;
  uint8_t layout = 0;     // a typed buffer's format, or an isa::ImageDim
  uint32_t flags = 0;     // isa::Fields flags
  bool needsWqm = false;  // computes derivatives across the quad

  explicit operator bool() const { return op != isa::Op::label; }
};

struct MemoryOperand {
  int32_t offset = 0;
  int32_t secondOffset = 0;  // the offset of the upper half, if `isPair`
  uint32_t underlyingObject = kUnknownObject;
  uint16_t byteCount = 0;
  uint8_t align = 1;
  AddressSpace space = AddressSpace::Flat;
  AtomicOrdering ordering = AtomicOrdering::NotAtomic;
  SyncScope scope = SyncScope::System;
  AtomicOp atomicOp = AtomicOp::Exchange;
  uint8_t cachePolicy = 0;  // a buffer intrinsic's `aux` operand
  bool signExtends : 1 = false;
  bool isVolatile : 1 = false;
  bool isNonTemporal : 1 = false;
  bool isInvariant : 1 = false;       // the memory is not written during the kernel's execution
  bool allowsScalarLoad : 1 = false;  // may use the scalar cache if the address is uniform
  bool allowsOverread : 1 = false;    // the adjacent bytes are dereferenceable too
  bool isIndexed : 1 = false;         // a structured buffer
  bool isPair : 1 = false;            // two halves, at `offset` and `secondOffset`
  bool ordersGlobal : 1 = true;
  bool ordersLocal : 1 = true;
  bool ordersOwnSpaceOnly : 1 = false;  // `one-as`: inferring the address space narrows the two fields above

  // These four fields let `lower-operations` choose an instruction for an AtomicRmw.
  bool excludesFineGrainedMemory : 1 = false;
  bool excludesRemoteMemory : 1 = false;
  bool ignoresDenormalMode : 1 = false;
  FloatFormat floatFormat = FloatFormat::None;

  AliasScopeSetId aliasScopes = kNoAliasScopes;
  AliasScopeSetId noAliasScopes = kNoAliasScopes;

  FormattedAccess formatted = {};

  bool isSimple() const { return ordering == AtomicOrdering::NotAtomic && !isVolatile; }
  unsigned getDataOperandIndex() const { return space == AddressSpace::Buffer ? 4 : 2; }
  void setSpace(AddressSpace newSpace) {
    space = newSpace;
    if (!ordersOwnSpaceOnly) return;
    ordersGlobal = space != AddressSpace::Local && space != AddressSpace::Gds;
    ordersLocal = !ordersGlobal || space == AddressSpace::Flat;
  }
};

constexpr bool mayAddressSpacesAlias(AddressSpace a, AddressSpace b) {
  const auto isGlobal = [](AddressSpace space) {
    return space == AddressSpace::Global || space == AddressSpace::Buffer;
  };
  return a == b || a == AddressSpace::Flat || b == AddressSpace::Flat || (isGlobal(a) && isGlobal(b));
}

/// Returns whether `a` and `b` may alias, based only on their address spaces and underlying objects.
inline bool mayAlias(const MemoryOperand& a, const MemoryOperand& b) {
  if (a.isInvariant || b.isInvariant || !mayAddressSpacesAlias(a.space, b.space)) return false;
  return a.underlyingObject == b.underlyingObject || a.underlyingObject == kUnknownObject ||
         b.underlyingObject == kUnknownObject;
}

}  // namespace riptide::ir
