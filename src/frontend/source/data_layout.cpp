#include "frontend/source/data_layout.h"

#include "frontend/source/invalid_ir.h"
#include "llvm/Support/MathExtras.h"

namespace riptide::source {
namespace {

/// Keeps every size in bits, and every sum of two sizes, below 2^64.
constexpr uint64_t kMaxSizeBytes = uint64_t{1} << 60;
constexpr llvm::Align kMaxIntegerAlign = llvm::Align::Constant<8>();
constexpr llvm::Align kMinPreferredStructAlign = llvm::Align::Constant<8>();

struct PointerLayout {
  uint32_t bits;
  uint32_t indexBits;
};

/// Indexed by address space. Higher address spaces are laid out like space 0.
constexpr PointerLayout kGcnPointers[] = {{64, 64}, {64, 64}, {32, 32},  {32, 32},  {64, 64},
                                          {32, 32}, {32, 32}, {160, 32}, {128, 48}, {192, 32}};

/// Gives `type` a size of `bits`, and the smallest power of two that covers it as its alignment.
void setNaturalLayout(Type& type, uint64_t bits) {
  type.isSized = true;
  type.sizeInBits = bits;
  type.abiAlign = llvm::Align(llvm::PowerOf2Ceil(type.getStoreSize()));
  if (type.isInteger()) type.abiAlign = std::min(type.abiAlign, kMaxIntegerAlign);
  type.preferredAlign = type.abiAlign;
}

void layOutArray(Type& type) {
  const Type& element = *type.getMemberType();
  const uint64_t bytes = llvm::SaturatingMultiply(element.allocSize, type.memberCount);
  type.isSized = element.isSized && bytes <= kMaxSizeBytes;
  type.sizeInBits = type.isSized ? 8 * bytes : 0;
  type.abiAlign = element.abiAlign;
  type.preferredAlign = element.preferredAlign;
}

void layOutStruct(Type& type, Arena& arena) {
  auto* offsets = arena.Allocate<uint64_t>(type.memberCount + 1);
  type.memberOffsets = offsets;
  type.isSized = !type.isOpaque;
  uint64_t bytes = 0;
  for (const Type* member : type.subtypes) {
    const llvm::Align align = type.isPacked ? llvm::Align() : member->abiAlign;
    type.abiAlign = std::max(type.abiAlign, align);
    *offsets = llvm::alignTo(bytes, align);
    bytes = *offsets++ + member->allocSize;
    type.isSized = type.isSized && member->isSized && bytes <= kMaxSizeBytes;
  }
  type.sizeInBits = type.isSized ? 8 * llvm::alignTo(bytes, type.abiAlign) : 0;
  type.preferredAlign = std::max(type.abiAlign, kMinPreferredStructAlign);
}

}  // namespace

void layOutType(Type& type, DataLayout dataLayout, Arena& arena) {
  type.isScalable = type.kind == TypeKind::ScalableVector;
  for (const Type* subtype : type.subtypes) {
    type.depth = std::max(type.depth, subtype->depth);
    type.isScalable |= subtype->isScalable;
  }
  if (++type.depth > kMaxNestingDepth)
    throwInvalidIr("a type is nested more than " + llvm::Twine(kMaxNestingDepth) + " deep");

  if (type.bitWidth != 0) {
    setNaturalLayout(type, type.bitWidth);
  } else if (type.isPointer()) {
    const PointerLayout pointer =
        dataLayout == DataLayout::R600
            ? PointerLayout{32, 32}
            : kGcnPointers[type.addressSpace < std::size(kGcnPointers) ? type.addressSpace : 0];
    setNaturalLayout(type, pointer.bits);
    type.indexBitWidth = pointer.indexBits;
  } else if (type.isVector()) {
    setNaturalLayout(type, type.memberCount * type.getMemberType()->sizeInBits);
  } else if (type.isArray()) {
    layOutArray(type);
  } else if (type.isStruct()) {
    layOutStruct(type, arena);
  } else if (type.kind == TypeKind::TargetExtension && type.name == "amdgcn.named.barrier") {
    setNaturalLayout(type, 128);
  }
  type.allocSize = llvm::alignTo(type.getStoreSize(), type.abiAlign);
}

}  // namespace riptide::source
