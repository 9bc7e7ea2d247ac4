// Looks up memory opcodes by encoding format and access size.
#pragma once

#include "ir/memory.h"
#include "isa/op.h"

namespace riptide::gcn {

/// Returns the load opcode. `format` is Ds, Flat, Global, Scratch or Mubuf; `byteCount` is 1, 2, 4, 8, 12 or 16.
isa::Op getLoadOpcode(isa::Format format, unsigned byteCount, bool signExtends);
isa::Op getD16HighLoadOpcode(isa::Format format);
isa::Op getStoreOpcode(isa::Format format, unsigned byteCount, bool fromHighHalf);
/// Returns the two-address LDS opcode. `elementByteCount` is 4 or 8; `isStrided` selects offsets in units of 64
/// elements.
isa::Op getLdsPairOpcode(bool isStore, unsigned elementByteCount, bool isStrided);
isa::Op getAtomicOpcode(isa::Format format, const ir::MemoryOperand& access, bool returns, const Target& target);

}  // namespace riptide::gcn
