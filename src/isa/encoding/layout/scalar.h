// Bit layouts of the scalar formats. layout.h describes the `Mapper` interface.
#pragma once

#include "isa/encoding/layout/formats.h"
#include "isa/operands.h"

namespace riptide::isa::layout {

/// Returns the slot of the second explicitly encoded source, and maps the K of a multiply-add as an implicit
/// literal.
template <class Mapper>
Slot selectSecondSourceSlot(Mapper& mapper) {
  const auto isLiteralOnly = [&](unsigned index) { return mapper.opInfo.src[index].banks == bank::kConstant; };
  if (isLiteralOnly(2)) mapper.mapImplicitOperand(kSrc2, code::kLiteral);
  if (!isLiteralOnly(1)) return kSrc1;
  mapper.mapImplicitOperand(kSrc1, code::kLiteral);
  return kSrc2;
}

template <class Mapper>
void mapImmediate8(Mapper& mapper, unsigned position) {
  mapper.checkConstraint(unsigned(mapper.inst.fields.offset) <= UINT8_MAX);
  mapper.mapInteger(position, 8, mapper.inst.fields.offset);
}

template <class Mapper>
void mapSop1(Mapper& mapper) {
  if (mapper.opInfo.dstCount > 0) mapper.mapScalar(16, 7, kDst0);
  if (mapper.opInfo.srcCount > 0) mapper.mapScalar(0, 8, kSrc0);
  if (mapper.opInfo.immediate != Immediate::None) mapImmediate8(mapper, 0);
}

template <class Mapper>
void mapSop2(Mapper& mapper) {
  if (mapper.opInfo.dstCount > 0) mapper.mapScalar(16, 7, kDst0);
  mapper.mapScalar(0, 8, kSrc0);
  mapper.mapScalar(8, 8, selectSecondSourceSlot(mapper));
}

template <class Mapper>
void mapSopc(Mapper& mapper) {
  mapper.mapScalar(0, 8, kSrc0);
  if (mapper.opInfo.srcCount > 1) return mapper.mapScalar(8, 8, kSrc1);
  mapImmediate8(mapper, 8);
}

template <class Mapper>
void mapImmediate16(Mapper& mapper) {
  if (mapper.opInfo.immediate == Immediate::None || mapper.inst.fixup == Fixup::Label) return;
  const bool isBranch = mapper.opInfo.immediate == Immediate::Branch;
  mapper.checkConstraint(mapper.inst.fields.offset >= INT16_MIN &&
                         mapper.inst.fields.offset <= (isBranch ? INT16_MAX : UINT16_MAX));
  if (isBranch || mapper.opInfo.hasTrait(trait::kSignedImmediate)) return mapper.mapSignedOffset(0, 16);
  mapper.mapInteger(0, 16, mapper.inst.fields.offset);
}

template <class Mapper>
void mapSopk(Mapper& mapper) {
  if (mapper.opInfo.src[0].type == OperandType::K32) {
    mapper.mapImplicitOperand(kSrc0, code::kLiteral);
  } else if (mapper.opInfo.dstCount + mapper.opInfo.srcCount > 0) {
    mapper.mapScalar(16, 7, mapper.opInfo.dstCount > 0 ? kDst0 : kSrc0);
  }
  mapImmediate16(mapper);
}

/// Maps the data field, which holds the result, the store data, or both in a returning atomic.
template <class Mapper>
void mapSmemData(Mapper& mapper, unsigned position) {
  if (mapper.opInfo.immediate != Immediate::None) return mapper.mapInteger(position, 7, mapper.inst.fields.control);
  if (mapper.opInfo.srcCount > 2) mapper.mapScalar(position, 7, kSrc2);
  if (mapper.opInfo.dstCount == 0 || !mapper.inst.dst[0].isPresent())
    return mapper.checkConstraint(!mapper.opInfo.hasTrait(trait::kLoad));
  mapper.mapScalar(position, 7, kDst0);
  mapper.checkConstraint(mapper.opInfo.srcCount <= 2 || mapper.inst.dst[0].code == mapper.inst.src[2].code);
}

/// Maps SMRD (gfx6 and gfx7). The offset is an SGPR or an immediate in dwords, which can be a literal on gfx7.
template <class Mapper>
void mapSmrd(Mapper& mapper) {
  mapSmemData(mapper, 15);
  if (mapper.opInfo.srcCount == 0) return;
  mapper.mapScalar(9, 6, kSrc0, 1);
  auto& offset = mapper.inst.fields.offset;
  const bool hasRegister = mapper.inst.src[1].isPresent();
  mapper.checkConstraint(offset % 4 == 0);
  if (mapper.mapSelector(8, 1, !hasRegister && offset < 1024)) {
    mapper.mapInteger(0, 8, offset, 2);
  } else if (mapper.mapSelector(0, 8, hasRegister ? 0 : encoding::kLiteral) == encoding::kLiteral) {
    mapper.mapInteger(32, 29, offset, 2);
  } else {
    mapper.checkConstraint(offset == 0);
    return mapper.mapScalar(0, 8, kSrc1);
  }
  mapper.setPresent(kSrc1, false);
}

/// Maps the SMEM offset on gfx8 and gfx9. The SGPR and the immediate share a field; gfx9 can also encode both.
template <class Mapper>
void mapSmemOffsetGfx8(Mapper& mapper) {
  const bool hasRegister = mapper.inst.src[1].isPresent();
  const bool hasExplicitZeroOffset = (mapper.inst.fields.flags & flag::kZeroOffset) != 0;
  const bool hasOffset =
      mapper.mapSelector(17, 1, !hasRegister || mapper.inst.fields.offset != 0 || hasExplicitZeroOffset);
  const bool hasBoth = mapper.mapSelector(14, 1, hasRegister && hasOffset);
  mapper.checkConstraint(!hasBoth || mapper.generation == Generation::Gfx9);
  if (hasOffset) mapper.mapSignedOffset(32, 21);
  if (hasBoth && mapper.inst.fields.offset == 0) mapper.mapFlag(14, flag::kZeroOffset);
  if (hasBoth || !hasOffset) return mapper.mapScalar(hasBoth ? 57 : 32, 7, kSrc1);
  mapper.setPresent(kSrc1, false);
}

constexpr unsigned getNullCode(Generation generation) { return generation >= Generation::Gfx11 ? 124 : 125; }

template <class Mapper>
void mapSmem(Mapper& mapper) {
  if (mapper.generation <= Generation::Gfx7) return mapSmrd(mapper);
  mapSmemData(mapper, 6);
  if (mapper.opInfo.srcCount == 0) return;
  if (mapper.opInfo.src[0].type != OperandType::None) mapper.mapScalar(0, 6, kSrc0, 1);
  if (mapper.generation <= Generation::Gfx9) {
    mapper.mapFlag(16, flag::kGlc);
    return mapSmemOffsetGfx8(mapper);
  }
  mapper.mapOptionalScalar(57, kSrc1, getNullCode(mapper.generation));
  if (mapper.generation >= Generation::Gfx12) {
    mapper.mapSignedOffset(32, 24);
    if (mapper.opInfo.immediate != Immediate::None) return;
    mapper.mapInteger(23, 2, mapper.inst.fields.control);
    return mapper.mapInteger(21, 2, mapper.inst.fields.control, 4);
  }
  mapper.mapSignedOffset(32, 21);
  mapper.mapFlag(mapper.generation == Generation::Gfx10 ? 16 : 14, flag::kGlc);
  mapper.mapFlag(mapper.generation == Generation::Gfx10 ? 14 : 13, flag::kDlc);
}

}  // namespace riptide::isa::layout
