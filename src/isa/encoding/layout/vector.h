// Bit layouts of the VALU and export formats. layout.h describes the `Mapper` interface.
#pragma once

#include "isa/encoding/layout/scalar.h"

namespace riptide::isa::layout {

/// Maps an 8-bit register field of a 32-bit encoding.
template <class Mapper>
void mapE32Register(Mapper& mapper, unsigned position, Slot slot) {
  const uint8_t banks = getOperandInfo(mapper.opInfo, slot).banks;
  mapper.checkConstraint(getOperand(mapper.inst, slot).isPresent());
  if ((banks & (bank::kVgpr | bank::kAgpr)) == 0) return mapper.mapScalar(position, 8, slot);
  if (isHalfRegister(mapper.opInfo, slot, mapper.target)) return mapper.mapHalfRegister(position, slot);
  mapper.mapVector(position, slot);
  if (banks == bank::kAgpr) mapper.mapAgprBit(kImplicitBit, slot);
}

template <class Mapper>
void mapE32Source0(Mapper& mapper) {
  const bool isVgpr = mapper.inst.src[0].isVgpr();
  if (isHalfRegister(mapper.opInfo, kSrc0, mapper.target) && mapper.mapSelector(8, 1, isVgpr))
    return mapper.mapHalfRegister(0, kSrc0);
  mapper.mapSource(0, kSrc0);
  if (mapper.opInfo.src[0].banks == bank::kAgpr) mapper.mapAgprBit(kImplicitBit, kSrc0);
}

/// Maps the control bits of the DPP16 or DPP8 dword, which also holds src0.
template <class Mapper>
void mapDppControl(Mapper& mapper, unsigned src0Position, unsigned position) {
  auto& control = mapper.inst.fields.control;
  if (isDpp8(mapper.inst.form)) {
    mapper.mapImplicitFlag(flag::kFetchInactive);
    mapper.mapFixedBits(src0Position, 9,
                        (mapper.inst.fields.flags & flag::kFetchInactive) != 0 ? kSrcDpp8FetchInactive : kSrcDpp8);
    return mapper.mapInteger(position + 8, 24, control);
  }
  mapper.mapFixedBits(src0Position, 9, kSrcDpp);
  mapper.mapInteger(position + 8, 9, control);
  if (mapper.generation >= Generation::Gfx10) mapper.mapFlag(position + 18, flag::kFetchInactive);
  mapper.mapFlag(position + 19, flag::kBoundCtrl);
  mapper.mapInteger(position + 24, 4, control, 20);
  mapper.mapInteger(position + 28, 4, control, 16);
}

template <class Mapper>
void mapE32Dpp(Mapper& mapper) {
  mapDppControl(mapper, 0, 32);
  if (mapper.opInfo.srcCount > 0) mapE32Register(mapper, 32, kSrc0);
  if (mapper.inst.form == Form::Dpp8) return;
  for (unsigned i = 0; i < 2; ++i) {
    mapper.mapModifier(52 + 2 * i, getSrcSlot(i), mod::kNeg);
    mapper.mapModifier(53 + 2 * i, getSrcSlot(i), mod::kAbs);
  }
}

template <class Mapper>
void mapSdwaSource(Mapper& mapper, unsigned registerPosition, unsigned index) {
  const Slot slot = getSrcSlot(index);
  const unsigned position = 48 + 8 * index;
  mapper.mapInteger(position, 3, mapper.inst.fields.control, 8 + 4 * index);
  mapper.mapModifier(position + 3, slot, mod::kSext);
  mapper.mapModifier(position + 4, slot, mod::kNeg);
  mapper.mapModifier(position + 5, slot, mod::kAbs);
  const bool isScalar = mapper.generation >= Generation::Gfx9 &&
                        mapper.mapSelector(position + 7, 1, !mapper.inst.src[index].isVgpr());
  if (isScalar) {
    mapper.mapScalar(registerPosition, 8, slot);
  } else {
    mapper.mapVector(registerPosition, slot);
  }
}

template <class Mapper>
void mapSdwa(Mapper& mapper, Format format) {
  mapper.mapFixedBits(0, 9, kSrcSdwa);
  mapSdwaSource(mapper, 32, 0);
  if (format != Format::Vop1) mapSdwaSource(mapper, 9, 1);
  if (format == Format::Vopc && mapper.generation >= Generation::Gfx9) {
    if (getDstDwordCount(mapper.inst.op, 0, mapper.target) == 0) return;
    return mapper.mapSelector(47, 1, mapper.inst.dst[0].code != reg::kVcc)
               ? mapper.mapScalar(40, 7, kDst0)
               : mapper.mapImplicitOperand(kDst0, reg::kVcc);
  }
  mapper.mapFlag(45, flag::kClamp);
  if (format == Format::Vopc) return mapper.mapImplicitOperand(kDst0, reg::kVcc);
  if (mapper.opInfo.hasTrait(trait::kByteSelect)) return mapper.mapFixedBits(40, 3, 6);  // dst_sel is always DWORD
  mapper.mapInteger(40, 3, mapper.inst.fields.control);
  mapper.mapInteger(43, 2, mapper.inst.fields.control, 4);
  if (mapper.generation >= Generation::Gfx9) mapper.mapOmod(46);
}

/// Maps VOP1, VOP2 and VOPC, including their SDWA and DPP forms.
template <class Mapper>
void mapE32Valu(Mapper& mapper, Format format) {
  if (format != Format::Vopc && mapper.opInfo.dstCount > 0) mapE32Register(mapper, 17, kDst0);
  if (mapper.opInfo.dstCount > 1) mapper.mapImplicitOperand(kDst1, reg::kVcc);
  if (mapper.opInfo.src[2].type == OperandType::Mask) mapper.mapImplicitOperand(kSrc2, reg::kVcc);
  if (mapper.inst.form == Form::Sdwa) return mapSdwa(mapper, format);
  if (format == Format::Vopc &&
      !(mapper.opInfo.hasTrait(trait::kWritesExec) && mapper.generation >= Generation::Gfx10))
    mapper.mapImplicitOperand(kDst0, reg::kVcc);
  if (mapper.opInfo.srcCount > 1) mapE32Register(mapper, 9, selectSecondSourceSlot(mapper));
  if (mapper.inst.form != Form::Native) return mapE32Dpp(mapper);
  if (mapper.opInfo.srcCount > 0) mapE32Source0(mapper);
}

/// Maps the sources of one VOPD component. The caller maps the results: bit 0 of the second is not stored, because
/// it is the complement of bit 0 of the first.
template <class Mapper>
void mapDualComponent(Mapper& mapper, unsigned position) {
  mapper.mapSource(position, kSrc0);
  if (mapper.opInfo.srcCount > 1) mapE32Register(mapper, position + 9, selectSecondSourceSlot(mapper));
  if (mapper.opInfo.src[2].type == OperandType::Mask) mapper.mapImplicitOperand(kSrc2, reg::kVcc);
}

template <class Mapper>
void mapVop3Sources(Mapper& mapper) {
  const bool hasDpp = mapper.inst.form == Form::E64Dpp || mapper.inst.form == Form::E64Dpp8;
  if (hasDpp) {
    mapDppControl(mapper, 32, 64);
    if (mapper.opInfo.srcCount > 0) mapper.mapVector(64, kSrc0);
  } else if (mapper.opInfo.srcCount > 0) {
    mapper.mapSource(32, kSrc0);
  }
  if (mapper.opInfo.srcCount > 1) mapper.mapSource(41, kSrc1);
  if (mapper.opInfo.srcCount > 2) mapper.mapSource(50, kSrc2);
}

/// Maps modifier `mask` of src0, src1 and src2 to three consecutive bits.
template <class Mapper>
void mapSourceModifiers(Mapper& mapper, unsigned position, uint8_t mask) {
  mapper.mapModifier(position, kSrc0, mask);
  mapper.mapModifier(position + 1, kSrc1, mask);
  mapper.mapModifier(position + 2, kSrc2, mask);
}

/// Maps VOP3 interpolation. The attribute occupies the src0 field, so each source is in the next field.
template <class Mapper>
void mapVop3Interpolation(Mapper& mapper) {
  mapper.mapInteger(32, 9, mapper.inst.fields.offset);
  if (mapper.opInfo.srcCount == 0) mapper.mapInteger(41, 9, mapper.inst.fields.control);
  for (unsigned i = 0; i < mapper.opInfo.srcCount; ++i) {
    mapper.mapSource(41 + 9 * i, getSrcSlot(i));
    mapper.mapModifier(9 + i, getSrcSlot(i), mod::kAbs);
    mapper.mapModifier(62 + i, getSrcSlot(i), mod::kNeg);
  }
}

template <class Mapper>
void mapVop3OpSel(Mapper& mapper) {
  mapper.mapModifier(14, kDst0, mod::kHigh);
  mapSourceModifiers(mapper, 11, mod::kHigh);
}

template <class Mapper>
void mapVop3Result(Mapper& mapper) {
  if (mapper.opInfo.dstCount == 0) return;
  if (mapper.opInfo.hasTrait(trait::kWritesExec) && mapper.generation >= Generation::Gfx10)
    return mapper.mapFixedBits(0, 8, encoding::kExec);
  if (mapper.opInfo.dst[0].banks == bank::kSgpr) return mapper.mapScalar(0, 8, kDst0);
  mapper.checkConstraint(mapper.inst.dst[0].isPresent());
  mapper.mapVector(0, kDst0);
}

template <class Mapper>
void mapVop3(Mapper& mapper) {
  mapVop3Result(mapper);
  const bool hasCarry = mapper.opInfo.dstCount > 1;
  if (mapper.generation >= Generation::Gfx8) {
    mapper.mapFlag(15, flag::kClamp);
  } else if (!hasCarry) {
    mapper.mapFlag(11, flag::kClamp);
  }
  if (!hasCarry && mapper.generation >= Generation::Gfx9) mapVop3OpSel(mapper);
  if (mapper.inst.op == Op::v_bitop3_b32 || mapper.inst.op == Op::v_bitop3_b16) {
    mapper.mapInteger(61, 3, mapper.inst.fields.control);
    mapper.mapInteger(8, 3, mapper.inst.fields.control, 3);
    mapper.mapInteger(59, 2, mapper.inst.fields.control, 6);
    return mapVop3Sources(mapper);
  }
  mapper.mapOmod(59);
  if (mapper.opInfo.immediate == Immediate::Attribute) return mapVop3Interpolation(mapper);
  if (hasCarry) {
    mapper.mapScalar(8, 7, kDst1);
  } else {
    mapSourceModifiers(mapper, 8, mod::kAbs);
  }
  mapSourceModifiers(mapper, 61, mod::kNeg);
  mapVop3Sources(mapper);
}

template <class Mapper>
void mapVop3p(Mapper& mapper) {
  mapVop3Result(mapper);
  mapVop3Sources(mapper);
  if (mapper.opInfo.dst[0].banks == bank::kAgpr) mapper.mapAgprBit(kImplicitBit, kDst0);
  if (mapper.opInfo.src[0].banks == bank::kAgpr) mapper.mapAgprBit(kImplicitBit, kSrc0);
  mapper.mapFlag(15, flag::kClamp);
  mapSourceModifiers(mapper, 8, mapper.opInfo.hasTrait(trait::kMix) ? mod::kAbs : mod::kNegHigh);
  mapSourceModifiers(mapper, 61, mod::kNeg);
  if (mapper.opInfo.hasTrait(trait::kSparse)) {
    mapper.mapInteger(11, 2, mapper.inst.fields.control);
  } else {
    mapSourceModifiers(mapper, 11, mod::kHigh);
  }
  constexpr unsigned kOpSelHiPositions[] = {59, 60, 14};
  const unsigned opSelHiCount = hasOpSelHi(mapper.opInfo, mapper.target) ? mapper.opInfo.srcCount : 0;
  for (unsigned i = 0; i < 3; ++i) {
    if (i < opSelHiCount) {
      mapper.mapModifier(kOpSelHiPositions[i], getSrcSlot(i), mod::kOpSelHi);
    } else {
      mapper.mapFixedBits(kOpSelHiPositions[i], 1, 1);
      mapper.mapImplicitModifier(getSrcSlot(i), mod::kOpSelHi,
                                 mapper.opInfo.hasTrait(trait::kDot) && mapper.opInfo.hasTrait(trait::kOpSel));
    }
  }
}

/// Maps an MFMA. A scaled MFMA has an 8-byte prefix that holds the scales, and sets bit 0 of abid.
template <class Mapper>
void mapMfma(Mapper& mapper) {
  const unsigned position = mapper.opInfo.hasTrait(trait::kScaled) ? 64 : 0;
  auto& control = mapper.inst.fields.control;
  mapper.mapVector(position, kDst0);
  for (unsigned i = 0; i < 3; ++i) mapper.mapSource(position + 32 + 9 * i, getSrcSlot(i));
  mapper.mapAgprBit(position + 59, kSrc0);
  mapper.mapAgprBit(position + 60, kSrc1);
  const unsigned resultBankPosition =
      mapper.target.hasFeature(Feature::UnifiedVgprs) ? position + 15 : kImplicitBit;
  mapper.mapAgprBit(resultBankPosition, kDst0);
  if (!mapper.opInfo.hasTrait(trait::kSparse) && (mapper.inst.src[2].isVgpr() || mapper.inst.src[2].isAgpr())) {
    mapper.mapAgprBit(resultBankPosition, kSrc2);
    mapper.checkConstraint(mapper.inst.src[2].isAgpr() == mapper.inst.dst[0].isAgpr());
  }
  mapper.mapInteger(position + 8, 3, control);
  mapper.mapInteger(position + 61, 3, control, 8);
  if (position == 0) return mapper.mapInteger(11, 4, control, 4);
  mapper.mapFixedBits(position + 11, 1, 1);
  for (unsigned i = 0; i < 2; ++i) {
    mapper.mapSource(32 + 9 * i, getSrcSlot(3 + i));
    mapper.mapModifier(11 + i, getSrcSlot(3 + i), mod::kHigh);
    mapper.mapModifier(59 + i, getSrcSlot(3 + i), mod::kOpSelHi);
  }
}

template <class Mapper>
void mapAttribute(Mapper& mapper) {
  mapper.mapInteger(10, 6, mapper.inst.fields.offset);
  mapper.mapInteger(8, 2, mapper.inst.fields.offset, 6);
}

template <class Mapper>
void mapVintrp(Mapper& mapper) {
  mapper.mapVector(18, kDst0);
  mapAttribute(mapper);
  if (mapper.opInfo.srcCount > 0) {
    mapper.mapVector(0, kSrc0);
  } else {
    mapper.mapInteger(0, 2, mapper.inst.fields.control);
  }
}

template <class Mapper>
void mapVinterp(Mapper& mapper) {
  mapper.mapVector(0, kDst0);
  mapVop3Sources(mapper);
  mapper.mapInteger(8, 3, mapper.inst.fields.control);
  mapVop3OpSel(mapper);
  mapper.mapFlag(15, flag::kClamp);
  mapSourceModifiers(mapper, 61, mod::kNeg);
}

template <class Mapper>
void mapLdsDirect(Mapper& mapper) {
  mapper.mapVector(0, kDst0);
  if (mapper.opInfo.immediate == Immediate::Attribute) mapAttribute(mapper);
  mapper.mapInteger(16, 4, mapper.inst.fields.control);
  if (mapper.generation >= Generation::Gfx12) mapper.mapInteger(23, 1, mapper.inst.fields.control, 4);
}

template <class Mapper>
void mapExport(Mapper& mapper) {
  mapper.mapInteger(4, 6, mapper.inst.fields.offset);
  mapper.mapFlag(11, flag::kDone);
  if (mapper.generation >= Generation::Gfx11) {
    mapper.mapFlag(13, flag::kRowEnable);
  } else {
    mapper.mapFlag(10, flag::kCompressed);
    mapper.mapFlag(12, flag::kValidMask);
  }
  const bool compressed = (mapper.inst.fields.flags & flag::kCompressed) != 0;
  for (unsigned i = 0; i < 4; ++i) {
    mapper.mapVector(32 + 8 * (compressed ? i / 2 : i), getSrcSlot(i));
    mapper.checkConstraint(!compressed || mapper.inst.src[i] == mapper.inst.src[i ^ 1]);
    mapper.setPresent(getSrcSlot(i), mapper.mapSelector(i, 1, mapper.inst.src[i].isPresent()));
  }
}

}  // namespace riptide::isa::layout
