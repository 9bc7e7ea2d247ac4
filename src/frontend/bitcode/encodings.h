// Decodes the operands that several kinds of record share: operators, flags, predicates, alignments and ranges.
#pragma once

#include "frontend/bitcode/bitstream.h"
#include "frontend/source/value.h"

namespace riptide::source::bitcode {

Opcode decodeUnaryOpcode(uint64_t code);
/// Integer and floating-point operators share their codes, so `type` selects between them.
Opcode decodeBinaryOpcode(uint64_t code, const Type& type);
Opcode decodeCastOpcode(uint64_t code);
inline Opcode getCompareOpcode(const Type& operandType) {
  return operandType.getScalarType()->isFloatingPoint() ? Opcode::FCmp : Opcode::ICmp;
}
Predicate decodePredicate(uint64_t code, Opcode opcode);

/// Sets the `flags` and `fastMathFlags` of `operation`. The meaning of `bits` depends on its opcode.
void decodeOperatorFlags(uint64_t bits, Operation& operation);
/// The `bits` of an `inbounds` GetElementPtr.
inline constexpr uint64_t kInBoundsBit = 1;

/// `code` is the logarithm of the alignment plus 1, or 0 for the default.
inline llvm::MaybeAlign decodeAlignment(uint64_t code) {
  return llvm::decodeMaybeAlign(unsigned(checkIndex(code, 34, "the alignment code")));
}

struct RangeBounds {
  uint64_t lower = 0;
  uint64_t upper = 0;
};
/// Reads a range of integers of `bitWidth` bits. The bounds are zero-extended, and both 0 for more than 64 bits.
RangeBounds readRange(Record& record, uint64_t bitWidth);

}  // namespace riptide::source::bitcode
