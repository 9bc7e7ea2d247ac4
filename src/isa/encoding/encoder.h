// Encodes instructions as machine code.
//
// A VOPD pair is encoded as one instruction. The DualX represents the pair, and its DualY must follow it in memory.
// A DualY and a label have size 0.
#pragma once

#include <cstdint>

#include "isa/inst.h"

namespace riptide::isa {

inline constexpr unsigned kMaxInstBytes = 20;

unsigned getEncodedSize(const Inst& inst, const Target& target);

/// Encodes `inst` into `out`, a buffer of `kMaxInstBytes`, and returns the size in bytes. A field that a `Fixup`
/// patches is zero: the first two bytes of a branch, or the literal, which is always the last four bytes. Throws
/// InternalError if `inst` is illegal on `target`; see `verifyInst` in isa/encoding/legality.h.
unsigned encodeInst(const Inst& inst, const Target& target, uint8_t* out);

/// Returns true if the encoding has a field for every operand and modifier of `inst`.
bool isEncodable(const Inst& inst, const Target& target);

}  // namespace riptide::isa
