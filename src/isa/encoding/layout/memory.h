// Bit layouts of the DS, FLAT, buffer and image formats. layout.h describes the `Mapper` interface.
#pragma once

#include "isa/encoding/layout/scalar.h"
#include "isa/image.h"

namespace riptide::isa::layout {

/// Maps the single bit that selects AGPRs for both the result and the data operands.
template <class Mapper>
void mapDataBank(Mapper& mapper, unsigned position, Slot lastData = kSrc1) {
  if (!mapper.target.hasFeature(Feature::UnifiedVgprs)) return;
  const bool isAgpr = mapper.inst.dst[0].isAgpr() || mapper.inst.src[1].isAgpr();
  for (const Slot slot : {kDst0, kSrc1, lastData}) {
    mapper.checkConstraint(!getOperand(mapper.inst, slot).isPresent() ||
                           getOperand(mapper.inst, slot).isAgpr() == isAgpr);
    mapper.mapAgprBit(position, slot);
  }
}

/// Maps the field that the result and the data operand share in buffer and image instructions.
template <class Mapper>
void mapTiedData(Mapper& mapper, unsigned position) {
  mapper.mapVector(position, kDst0);
  mapper.mapVector(position, kSrc1);
  mapper.checkConstraint(!mapper.inst.dst[0].isPresent() || !mapper.inst.src[1].isPresent() ||
                         mapper.inst.dst[0].code == mapper.inst.src[1].code);
}

/// Maps the `th` and `scope` fields of gfx12.
template <class Mapper>
void mapCachePolicy(Mapper& mapper) {
  const unsigned firstBit = mapper.opInfo.hasTrait(trait::kAtomic) ? 1 : 0;
  if (firstBit == 1) mapper.mapFlag(52, flag::kGlc);
  mapper.mapInteger(52 + firstBit, 3 - firstBit, mapper.inst.fields.control, firstBit);
  mapper.mapInteger(50, 2, mapper.inst.fields.control, 4);
}

template <class Mapper>
void mapDs(Mapper& mapper) {
  mapper.mapInteger(0, 16, mapper.inst.fields.offset);
  const bool isGfx8Or9 = mapper.generation == Generation::Gfx8 || mapper.generation == Generation::Gfx9;
  if (mapper.generation < Generation::Gfx12) mapper.mapFlag(isGfx8Or9 ? 16 : 17, flag::kGds);
  const bool dataIsFirst =
      mapper.opInfo.hasTrait(trait::kAlwaysGds) && !mapper.opInfo.hasTrait(trait::kAtomic);  // the GWS operations
  mapper.mapVector(32, dataIsFirst ? kSrc1 : kSrc0);
  if (!dataIsFirst) mapper.mapVector(40, kSrc1);
  mapper.mapVector(48, kSrc2);
  mapper.mapVector(56, kDst0);
  mapDataBank(mapper, 25, kSrc2);
}

/// Maps a scratch address before gfx942 and on gfx10: either a VGPR or an SGPR. gfx10.3 also allows neither.
template <class Mapper>
void mapLegacyScratchAddress(Mapper& mapper, unsigned offCode) {
  constexpr unsigned kNoAddressCode = 0x7f;
  const bool hasNoAddress = !mapper.inst.src[0].isPresent() && !mapper.inst.src[2].isPresent();
  const bool isGfx10 = mapper.generation == Generation::Gfx10;
  if (isGfx10 && mapper.mapSelector(48, 7, hasNoAddress ? kNoAddressCode : 0) == kNoAddressCode) {
    mapper.setPresent(kSrc0, false);
    return mapper.setPresent(kSrc2, false);
  }
  mapper.mapOptionalScalar(48, kSrc2, offCode);
  mapper.setPresent(kSrc0, !mapper.inst.src[2].isPresent());
  mapper.checkConstraint(mapper.inst.src[0].isPresent() != mapper.inst.src[2].isPresent());
}

template <class Mapper>
void mapFlatGfx7(Mapper& mapper, Format format) {
  const bool isGfx10 = mapper.generation == Generation::Gfx10;
  const bool isGfx942 = inheritsFrom<Isa::Gfx942>(mapper.target.isa);
  mapper.mapFlag(16, flag::kGlc);
  mapper.mapFlag(17, flag::kSlc);
  if (isGfx10) mapper.mapFlag(12, flag::kDlc);
  if (mapper.target.hasFeature(Feature::Gfx90aInsts)) mapper.mapFlag(25, flag::kSc1);
  if (mapper.generation >= Generation::Gfx9) mapper.mapSignedOffset(0, isGfx10 ? 12 : 13);
  if (format != Format::Flat && !isGfx942) mapper.mapFlag(13, flag::kLds);
  const unsigned offCode = isGfx10 ? getNullCode(mapper.generation) : format == Format::Flat ? 0 : 0x7f;
  if (format == Format::Scratch && !isGfx942) return mapLegacyScratchAddress(mapper, offCode);
  if (format == Format::Scratch)
    mapper.setPresent(kSrc0, mapper.mapSelector(13, 1, mapper.inst.src[0].isPresent()));
  if (format == Format::Flat) return mapper.mapFixedBits(48, 7, offCode);
  mapper.mapOptionalScalar(48, kSrc2, offCode);
}

template <class Mapper>
void mapFlat(Mapper& mapper, Format format) {
  const bool isGfx12 = mapper.generation >= Generation::Gfx12;
  mapper.mapVector(isGfx12 ? 64 : 32, kSrc0);
  mapper.mapVector(isGfx12 ? 55 : 40, kSrc1);
  mapper.mapVector(isGfx12 ? 32 : 56, kDst0);
  if (mapper.generation <= Generation::Gfx10) {
    mapDataBank(mapper, 55);
    return mapFlatGfx7(mapper, format);
  }
  mapper.mapOptionalScalar(isGfx12 ? 0 : 48, kSrc2, getNullCode(mapper.generation));
  if (format == Format::Scratch)
    mapper.setPresent(kSrc0, mapper.mapSelector(isGfx12 ? 49 : 55, 1, mapper.inst.src[0].isPresent()));
  if (isGfx12) {
    mapper.mapSignedOffset(72, 24);
    return mapCachePolicy(mapper);
  }
  mapper.mapSignedOffset(0, 13);
  mapper.mapFlag(13, flag::kDlc);
  mapper.mapFlag(14, flag::kGlc);
  mapper.mapFlag(15, flag::kSlc);
}

template <class Mapper>
void mapBufferGfx12(Mapper& mapper, bool isTyped) {
  mapper.mapScalar(0, 7, kSrc3);
  mapper.mapFlag(22, flag::kTfe);
  mapTiedData(mapper, 32);
  mapper.mapScalar(41, 7, kSrc2);
  mapCachePolicy(mapper);
  if (isTyped) {
    mapper.mapInteger(55, 7, mapper.inst.fields.control, 8);
  } else {
    mapper.mapFixedBits(55, 7, 1);
  }
  mapper.mapFlag(62, flag::kOffen);
  mapper.mapFlag(63, flag::kIdxen);
  mapper.mapVector(64, kSrc0);
  mapper.mapSignedOffset(72, 24);
}

template <class Mapper>
void mapBufferFlags(Mapper& mapper, bool isTyped) {
  mapper.mapFlag(14, flag::kGlc);
  if (mapper.generation == Generation::Gfx11) {
    mapper.mapFlag(12, flag::kSlc);
    mapper.mapFlag(13, flag::kDlc);
    mapper.mapFlag(53, flag::kTfe);
    mapper.mapFlag(54, flag::kOffen);
    return mapper.mapFlag(55, flag::kIdxen);
  }
  mapper.mapFlag(12, flag::kOffen);
  mapper.mapFlag(13, flag::kIdxen);
  if (mapper.generation <= Generation::Gfx7) mapper.mapFlag(15, flag::kAddr64);
  if (mapper.generation == Generation::Gfx10) mapper.mapFlag(15, flag::kDlc);
  if (mapper.target.hasFeature(Feature::Gfx90aInsts)) mapper.mapFlag(isTyped ? 53 : 15, flag::kSc1);
  if (!isTyped) mapper.mapFlag(16, flag::kLds);
  const bool isGfx8Or9 = mapper.generation == Generation::Gfx8 || mapper.generation == Generation::Gfx9;
  mapper.mapFlag(isGfx8Or9 && !isTyped ? 17 : 54, flag::kSlc);
  if (!mapper.target.hasFeature(Feature::UnifiedVgprs)) mapper.mapFlag(55, flag::kTfe);
}

template <class Mapper>
void mapBuffer(Mapper& mapper, bool isTyped) {
  if (mapper.generation >= Generation::Gfx12) return mapBufferGfx12(mapper, isTyped);
  mapBufferFlags(mapper, isTyped);
  if (mapper.opInfo.srcCount == 0) return;
  mapper.mapInteger(0, 12, mapper.inst.fields.offset);
  if (isTyped) mapper.mapInteger(19, 7, mapper.inst.fields.control, 8);
  mapper.mapVector(32, kSrc0);
  mapTiedData(mapper, 40);
  mapDataBank(mapper, 55);
  mapper.mapScalar(48, 5, kSrc2, 2);
  mapper.mapScalar(56, 8, kSrc3);
}

/// Maps the address operands after the first, if `isNsa`.
template <class Mapper>
void mapNsaOperands(Mapper& mapper, bool isNsa, auto getPosition) {
  const unsigned nsaCount = isNsa ? getNsaOperandCount(mapper.inst, mapper.target) - 1 : 0;
  if constexpr (Mapper::kIsReader) {
    mapper.inst.fields.nsaCount = uint8_t(nsaCount);
    for (unsigned i = 0; i < nsaCount; ++i) mapper.inst.nsa[i] = 0;
  }
  mapper.checkConstraint(mapper.inst.fields.nsaCount == nsaCount);
  for (unsigned i = 0; i < nsaCount; ++i) mapper.mapInteger(getPosition(i), 8, mapper.inst.nsa[i]);
}

/// Maps `dmask` and `r128`. BVH instructions always have four channels and a 128-bit descriptor.
template <class Mapper>
void mapDmaskAndR128(Mapper& mapper, unsigned dmaskPosition, unsigned r128Position) {
  if (!mapper.opInfo.hasTrait(trait::kBvh)) {
    mapper.mapInteger(dmaskPosition, 4, mapper.inst.fields.dmask);
    return mapper.mapFlag(r128Position, mapper.generation == Generation::Gfx9 ? flag::kA16 : flag::kR128);
  }
  mapper.mapFixedBits(dmaskPosition, 4, 15);
  mapper.mapFixedBits(r128Position, 1, 1);
}

template <class Mapper>
void mapImageGfx12(Mapper& mapper) {
  const bool isSample = getMaxNsaOperandCount(mapper.inst.op, mapper.target) == 4;
  mapper.mapDim(0);
  mapDmaskAndR128(mapper, 22, 4);
  mapper.mapFlag(5, flag::kD16);
  mapper.mapFlag(6, flag::kA16);
  mapper.mapFlag(isSample ? 3 : 55, flag::kTfe);
  mapTiedData(mapper, 32);
  mapper.mapScalar(41, 7, kSrc2);
  mapCachePolicy(mapper);
  mapper.mapVector(64, kSrc0);
  mapNsaOperands(mapper, true, [](unsigned i) { return i < 3 ? 72 + 8 * i : 56; });
  if (!isSample) return;
  mapper.mapFlag(13, flag::kUnorm);
  mapper.mapFlag(40, flag::kLwe);
  if (mapper.opInfo.srcCount == 4) mapper.mapScalar(55, 7, kSrc3);
}

template <class Mapper>
void mapImageFlagsGfx11(Mapper& mapper) {
  mapper.mapDim(2);
  mapper.mapFlag(12, flag::kSlc);
  mapper.mapFlag(13, flag::kDlc);
  mapper.mapFlag(14, flag::kGlc);
  mapper.mapFlag(16, flag::kA16);
  mapper.mapFlag(17, flag::kD16);
  mapper.mapFlag(53, flag::kTfe);
  mapper.mapFlag(54, flag::kLwe);
}

template <class Mapper>
void mapImageFlagsGfx6(Mapper& mapper) {
  mapper.mapFlag(13, flag::kGlc);
  mapper.mapFlag(17, flag::kLwe);
  mapper.mapFlag(25, flag::kSlc);
  if (mapper.target.hasFeature(Feature::UnifiedVgprs)) {
    mapDataBank(mapper, 16);
  } else {
    mapper.mapFlag(16, flag::kTfe);
  }
  if (mapper.target.hasFeature(Feature::Gfx90aInsts)) mapper.mapFlag(7, flag::kSc1);
  if (mapper.generation >= Generation::Gfx8) mapper.mapFlag(63, flag::kD16);
  if (mapper.generation < Generation::Gfx10) return mapper.mapFlag(14, flag::kDa);
  mapper.mapDim(3);
  mapper.mapFlag(7, flag::kDlc);
  mapper.mapFlag(62, flag::kA16);
}

template <class Mapper>
void mapImage(Mapper& mapper) {
  if (mapper.generation >= Generation::Gfx12) return mapImageGfx12(mapper);
  const bool isGfx11 = mapper.generation == Generation::Gfx11;
  const unsigned unormPosition = isGfx11 ? 7 : 12;
  mapDmaskAndR128(mapper, 8, 15);
  if (mapper.opInfo.hasTrait(trait::kBvh)) {
    mapper.mapFixedBits(unormPosition, 1, 1);
  } else {
    mapper.mapFlag(unormPosition, flag::kUnorm);
  }
  mapper.mapVector(32, kSrc0);
  mapTiedData(mapper, 40);
  mapper.mapScalar(48, 5, kSrc2, 2);
  if (mapper.opInfo.srcCount == 4) mapper.mapScalar(isGfx11 ? 58 : 53, 5, kSrc3, 2);
  if (isGfx11) {
    mapImageFlagsGfx11(mapper);
  } else {
    mapImageFlagsGfx6(mapper);
  }
  const unsigned requiredDwordCount = (mapper.inst.fields.nsaCount + 3U) / 4;
  const unsigned nsaDwordCount = isGfx11 ? mapper.mapSelector(0, 1, requiredDwordCount)
                                 : mapper.generation == Generation::Gfx10
                                     ? mapper.mapSelector(1, 2, requiredDwordCount)
                                     : 0;
  mapNsaOperands(mapper, nsaDwordCount != 0, [](unsigned i) { return 64 + 8 * i; });
  mapper.checkConstraint(nsaDwordCount == (mapper.inst.fields.nsaCount + 3U) / 4);
}

}  // namespace riptide::isa::layout
