#include "ir/memory_legality.h"

namespace riptide::ir {

unsigned getMaxAccessBytes(const Target& target, AddressSpace space, unsigned align) {
  if (align >= 4 || space == AddressSpace::Buffer) return kMaxAccessBytes;
  const bool unalignedGlobal = target.hasFeature(Feature::UnalignedBufferAccess);
  const bool unalignedLocal =
      target.hasFeature(Feature::UnalignedDsAccess) && !target.hasFeature(Feature::LdsMisalignedBug);
  const bool unalignedScratch = target.hasFeature(Feature::UnalignedScratchAccess);
  const bool unaligned = space == AddressSpace::Global    ? unalignedGlobal
                         : space == AddressSpace::Local   ? unalignedLocal
                         : space == AddressSpace::Private ? unalignedScratch
                                                          : unalignedGlobal && unalignedLocal && unalignedScratch;
  return unaligned && target.hasFeature(Feature::UnalignedAccessMode) ? kMaxAccessBytes : align;
}

FormattedAccess resizeTypedLoad(const Target& target, const FormattedAccess& load, unsigned dwordCount) {
  // The unsigned 32-bit formats for one to four components: before gfx10, on gfx10 and from gfx11. The signed and
  // float formats are at fixed offsets from them.
  static constexpr uint8_t kFormats[3][4] = {{68, 75, 77, 78}, {20, 62, 72, 75}, {20, 48, 58, 61}};
  const auto& formats = kFormats[target.isAtLeast(Generation::Gfx11)   ? 2
                                 : target.isAtLeast(Generation::Gfx10) ? 1
                                                                       : 0];
  static_assert(areConsecutive({isa::Op::tbuffer_load_format_x, isa::Op::tbuffer_load_format_xy,
                                isa::Op::tbuffer_load_format_xyz, isa::Op::tbuffer_load_format_xyzw}));
  const unsigned index = unsigned(load.op) - unsigned(isa::Op::tbuffer_load_format_x);
  if (index >= 4 || dwordCount > 4 || load.flags != 0) return {};
  const int numericFormat = load.layout - formats[index];
  const bool isUnconverted = target.isAtLeast(Generation::Gfx10)
                                 ? numericFormat >= 0 && numericFormat <= 2
                                 : numericFormat == 0 || numericFormat == 16 || numericFormat == 48;
  if (!isUnconverted) return {};
  return {.op = isa::Op(unsigned(isa::Op::tbuffer_load_format_x) + dwordCount - 1),
          .layout = uint8_t(formats[dwordCount - 1] + numericFormat)};
}

bool hasNativeAtomic(const Target& target, const MemoryOperand& access, bool returnsValue) {
  using enum Feature;
  if (target.isVliw()) return isBasicIntegerAtomic(access.atomicOp);
  const bool isLocal = access.space == AddressSpace::Local;
  const bool isFlat =
      access.space == AddressSpace::Flat ||
      (access.space == AddressSpace::Global && !target.hasFeature(GlobalInsts) && target.hasFeature(FlatForGlobal));
  const bool isDouble = access.byteCount == 8;
  switch (access.atomicOp) {
    case AtomicOp::FAdd:
      if (isDouble) return target.hasFeature(AtomicFaddF64);
      if (isLocal) return target.isAtLeast(Generation::Gfx8);
      return target.hasFeature(isFlat ? AtomicFaddFlat : returnsValue ? AtomicFaddReturn : AtomicFaddNoReturn);
    case AtomicOp::FMin:
    case AtomicOp::FMax:
      if (isFlat) return target.hasFeature(isDouble ? AtomicMinMaxF64Flat : AtomicMinMaxF32Flat);
      return isLocal || target.hasFeature(isDouble ? AtomicMinMaxF64 : AtomicMinMaxF32);
    case AtomicOp::PackedF16Add:
      if (isLocal || isFlat) return target.hasFeature(isLocal ? AtomicPkAdd16Lds : AtomicPkAdd16Flat);
      return target.hasFeature(AtomicPkAddF16) || (!returnsValue && target.hasFeature(AtomicPkAddF16NoReturn));
    case AtomicOp::PackedBf16Add:
      if (isLocal || isFlat) return target.hasFeature(isLocal ? AtomicPkAdd16Lds : AtomicPkAdd16Flat);
      return target.hasFeature(access.space == AddressSpace::Buffer ? AtomicPkAddBf16Buffer
                                                                    : AtomicPkAddBf16Global);
    case AtomicOp::SubOrKeep: return !isDouble && target.isAtLeast(Generation::Gfx12);
    case AtomicOp::SubOrZero:
      return !isDouble && target.hasFeature(Gfx103Insts) &&
             (target.isAtLeast(Generation::Gfx12) || (!isLocal && !isFlat));
    default: return isBasicIntegerAtomic(access.atomicOp);
  }
}

bool mayNeedScratchCheck(const Target& target, const MemoryOperand& access) {
  return access.byteCount > 4 || (!isBasicIntegerAtomic(access.atomicOp) && hasNativeAtomic(target, access, false));
}

}  // namespace riptide::ir
