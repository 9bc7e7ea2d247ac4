#include "frontend/bitcode/encodings.h"

namespace riptide::source::bitcode {
namespace {

uint8_t decodeFastMathFlags(uint64_t bits) {
  // Bits 1 to 6 are those of namespace fast_math. Bit 0 is the `fast` of LLVM 5, which implies all of the others.
  constexpr uint64_t kAllFlagsBit = 1, kReassociateBit = 128;
  checkFlags(bits, 255, "fast-math flags");
  if ((bits & kAllFlagsBit) != 0) return fast_math::kAll;
  return uint8_t((bits & fast_math::kAll) | ((bits & kReassociateBit) != 0 ? fast_math::kReassociate : 0));
}

/// Returns the union of the elements of `flagsByBit` that `bits` selects.
uint16_t mapFlags(uint64_t bits, std::initializer_list<uint16_t> flagsByBit) {
  checkFlags(bits, llvm::maskTrailingOnes<uint64_t>(unsigned(flagsByBit.size())), "operator flags");
  uint16_t flags = 0;
  for (const uint16_t flag : flagsByBit) {
    if (bits % 2 != 0) flags |= flag;
    bits /= 2;
  }
  return flags;
}

}  // namespace

Opcode decodeUnaryOpcode(uint64_t code) {
  if (code != 0) throwUnknownCode("unary operator", code);
  return Opcode::FNeg;
}

Opcode decodeBinaryOpcode(uint64_t code, const Type& type) {
  using enum Opcode;
  // Indexed by code. Where there is no floating-point operator, the validator rejects the integer one.
  static constexpr Opcode kOpcodes[][2] = {{Add, FAdd},  {Sub, FSub},  {Mul, FMul}, {UDiv, UDiv}, {SDiv, FDiv},
                                           {URem, URem}, {SRem, FRem}, {Shl, Shl},  {LShr, LShr}, {AShr, AShr},
                                           {And, And},   {Or, Or},     {Xor, Xor}};
  if (code >= std::size(kOpcodes)) throwUnknownCode("binary operator", code);
  return kOpcodes[code][type.getScalarType()->isFloatingPoint() ? 1 : 0];
}

Opcode decodeCastOpcode(uint64_t code) {
  using enum Opcode;
  static constexpr Opcode kOpcodes[] = {Trunc,   ZExt,  SExt,     FpToUi,   FpToSi,  UiToFp,        SiToFp,
                                        FpTrunc, FpExt, PtrToInt, IntToPtr, BitCast, AddrSpaceCast, PtrToAddr};
  if (code >= std::size(kOpcodes)) throwUnknownCode("cast operator", code);
  return kOpcodes[code];
}

Predicate decodePredicate(uint64_t code, Opcode opcode) {
  if (opcode == Opcode::FCmp && code > uint64_t(Predicate::True)) throwUnknownCode("fcmp predicate", code);
  if (opcode == Opcode::ICmp && (code < uint64_t(Predicate::Eq) || code > uint64_t(Predicate::Sle)))
    throwUnknownCode("icmp predicate", code);
  return Predicate(code);
}

void decodeOperatorFlags(uint64_t bits, Operation& operation) {
  using enum Opcode;
  using namespace flag;
  switch (operation.opcode) {
    case Add:
    case Sub:
    case Mul:
    case Shl:
    case Trunc: operation.flags |= mapFlags(bits, {kNoUnsignedWrap, kNoSignedWrap}); break;
    case UDiv:
    case SDiv:
    case LShr:
    case AShr: operation.flags |= mapFlags(bits, {kExact}); break;
    case Or: operation.flags |= mapFlags(bits, {kDisjoint}); break;
    case ZExt: operation.flags |= mapFlags(bits, {kNonNegative}); break;
    case ICmp: operation.flags |= mapFlags(bits, {kSameSign}); break;
    case GetElementPtr:
      operation.flags |= mapFlags(bits, {kInBounds | kNoSignedWrap, kNoSignedWrap, kNoUnsignedWrap});
      break;
    case UiToFp:
      operation.flags |= mapFlags(bits % 2, {kNonNegative});
      operation.fastMathFlags = decodeFastMathFlags(bits / 2);
      break;
    case FNeg:
    case FAdd:
    case FSub:
    case FMul:
    case FDiv:
    case FRem:
    case SiToFp:
    case FpTrunc:
    case FpExt:
    case FCmp:
    case Phi:
    case Select:
    case Call: operation.fastMathFlags = decodeFastMathFlags(bits); break;
    default: checkFlags(bits, 0, "operator flags");
  }
}

RangeBounds readRange(Record& record, uint64_t bitWidth) {
  if (bitWidth > 64) {
    const uint64_t wordCounts = record.readOperand();
    std::ignore = record.readOperands(uint64_t{llvm::Lo_32(wordCounts)} + llvm::Hi_32(wordCounts));
    return {};
  }
  const auto mask = llvm::maskTrailingOnes<uint64_t>(unsigned(bitWidth));
  return {uint64_t(record.readSignedOperand()) & mask, uint64_t(record.readSignedOperand()) & mask};
}

}  // namespace riptide::source::bitcode
