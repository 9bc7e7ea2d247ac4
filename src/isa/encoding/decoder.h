// Decodes machine code into instructions.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "isa/inst.h"

namespace riptide::isa {

struct DecodedInst {
  Inst insts[2];
  unsigned instCount = 1;  // 2 for a VOPD pair
  unsigned byteCount = 0;
};

/// Holds the opcode-to-operation map of one target. Construction takes some microseconds, so reuse the instance.
class Decoder {
 public:
  explicit Decoder(const Target& target);

  /// Decodes the instruction at the start of `bytes`. Returns nullopt if it is truncated or invalid on the target.
  /// A branch has no `Fixup`; `Fields::offset` holds its displacement in dwords from the next instruction. 16-bit
  /// immediates are sign-extended in branches and signed SOPK operations. A VOP3-only operation has `Form::Native`.
  /// Lane masks have `Target::waveSize` bits.
  std::optional<DecodedInst> decodeInst(std::span<const uint8_t> bytes) const;

 private:
  Target target_;
  std::vector<Op> ops_;  // indexed by Opcode::bits
};

}  // namespace riptide::isa
