// Maps IR operations to single SALU and VALU instructions.
#pragma once

#include "ir/inst.h"

namespace riptide::gcn {

struct AluOpcodes {
  isa::Op scalar = isa::Op::label;
  isa::Op vector = isa::Op::label;
};

/// Returns the opcodes for `op` on `type`; Op::label means none. The caller must check availability on the target.
const AluOpcodes& getAluOpcodes(ir::Op op, ir::Type type);

/// Returns the SALU and VALU opcodes for an integer or floating-point `comparison`.
AluOpcodes getCompareOpcodes(ir::Comparison comparison, bool isFloat);

}  // namespace riptide::gcn
