// The bit positions of the operands and fields of every format. Each layout is written once, as a template over a
// `Mapper`, which is the encoder's Writer or the decoder's Reader, so encoding and decoding stay consistent.
// Positions are bit offsets from the start of the instruction.
//
// A Mapper has the members `inst`, `opInfo`, `target`, `generation` and `kIsReader`, and these methods:
//
//   mapFixedBits(position, width, value)        constant bits
//   mapInteger(position, width, field, shift)   an integer field of the Inst, from bit `shift`
//   mapSignedOffset(position, width)            Fields::offset
//   mapOmod(position), mapDim(position)         Fields::omod and Fields::dim
//   mapFlag(position, mask)                     a bit of Fields::flags
//   mapModifier(position, slot, mask)           a bit of Operand::mods
//   mapScalar(position, width, slot, shift)     a scalar register or constant, without its low `shift` bits
//   mapOptionalScalar(position, slot, offCode)  a 7-bit scalar operand, encoded as `offCode` if absent
//   mapVector(position, slot)                   a VGPR or AGPR index; zero if the operand is absent
//   mapHalfRegister(position, slot)             a 7-bit VGPR index; bit 7 selects the high half
//   mapSource(position, slot)                   a 9-bit source operand of any kind
//   mapImplicitOperand(slot, code)              an operand that is not encoded
//   mapImplicitModifier(slot, mask, set)        a modifier that is not encoded; the Reader sets it if `set`
//   mapImplicitFlag(mask)                       a flag that the form implies
//   mapAgprBit(position, slot)                  the bit that selects an AGPR; kImplicitBit if there is none
//   mapSelector(position, width, value)         returns the field, which the Writer sets to `value`
//   setPresent(slot, present)                   marks an operand as present or absent in the Reader
//   checkConstraint(condition)                  the Writer rejects the instruction if `condition` is false
#pragma once

#include "isa/encoding/layout/memory.h"
#include "isa/encoding/layout/scalar.h"
#include "isa/encoding/layout/vector.h"

namespace riptide::isa::layout {

/// Maps every field except the prefix and the opcode. `format` is the format that the instruction's form selects.
template <class Mapper>
[[gnu::always_inline]] inline void mapOperandsAndFields(Mapper& mapper, Format format) {
  switch (format) {
    case Format::None:
    case Format::Count: break;
    case Format::Sop1: return mapSop1(mapper);
    case Format::Sop2: return mapSop2(mapper);
    case Format::Sopk: return mapSopk(mapper);
    case Format::Sopc: return mapSopc(mapper);
    case Format::Sopp: return mapImmediate16(mapper);
    case Format::Smem: return mapSmem(mapper);
    case Format::Vop1:
    case Format::Vop2:
    case Format::Vopc: return mapE32Valu(mapper, format);
    case Format::Vop3: return mapVop3(mapper);
    case Format::Vop3p: return mapper.opInfo.hasTrait(trait::kMfma) ? mapMfma(mapper) : mapVop3p(mapper);
    case Format::Vintrp: return mapVintrp(mapper);
    case Format::Vinterp: return mapVinterp(mapper);
    case Format::LdsDirect: return mapLdsDirect(mapper);
    case Format::Export: return mapExport(mapper);
    case Format::Ds: return mapDs(mapper);
    case Format::Flat:
    case Format::Global:
    case Format::Scratch: return mapFlat(mapper, format);
    case Format::Mubuf:
    case Format::Mtbuf: return mapBuffer(mapper, format == Format::Mtbuf);
    case Format::Mimg: return mapImage(mapper);
  }
}

}  // namespace riptide::isa::layout
