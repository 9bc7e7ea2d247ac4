// Operand widths of image instructions, computed from their fields.
//
// An address is either one tuple in `src[0]` or a non-sequential address (NSA; optional from gfx10, mandatory on
// gfx12): `src[0]` followed by `Inst::nsa`. Each NSA operand is one VGPR, except that the last holds all remaining
// dwords, and that BVH operands are vectors from gfx11.
#pragma once

#include "isa/inst.h"

namespace riptide::isa {

/// Returns true if the result is one channel of four texels or samples. This includes image_msaa_load from gfx11.
inline bool isGather(Op op, const Target& target) {
  return getOpInfo(op).hasTrait(trait::kGather) &&
         (op != Op::image_msaa_load || target.isAtLeast(Generation::Gfx11));
}

unsigned getImageDataDwordCount(const Inst& inst, const Target& target);

/// Returns the total address width. Before gfx10 the dimension is not encoded, so the result is the minimum for the
/// operation.
unsigned getImageAddressDwordCount(const Inst& inst, const Target& target);

/// Returns the maximum number of address operands of `op`.
unsigned getMaxNsaOperandCount(Op op, const Target& target);

/// Returns the number of address operands that `inst` has in NSA form.
unsigned getNsaOperandCount(const Inst& inst, const Target& target);

/// Returns address operand `index`, which is at most `Fields::nsaCount`.
Operand getImageAddressOperand(const Inst& inst, unsigned index, const Target& target);

}  // namespace riptide::isa
