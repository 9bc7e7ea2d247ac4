// Executes the SALU's integer instructions. One table row serves both the 32-bit and the 64-bit form.
#include <algorithm>

#include "sim/exec/decoded_inst.h"
#include "sim/exec/lanewise.h"
#include "sim/exec/trace.h"

namespace riptide::sim {

/// The source values, each truncated to its operand width. For an instruction with a 16-bit immediate, `b` is the
/// immediate and, if there is no other source, `a` is the destination's old value.
struct ScalarInputs {
  uint64_t a, b;
  uint64_t oldDestination;
  unsigned bitWidth;  // the width of `a`
  bool& scc;

  int64_t getSignedA() const { return signExtend(a, bitWidth); }
  int64_t getSignedB() const { return int32_t(b); }
  uint64_t setSccToCarry(uint64_t exact) const {
    scc = exact >> 32 != 0;
    return exact;
  }
  uint64_t setSccToOverflow(int64_t exact) const {
    scc = exact != int32_t(exact);
    return exact;
  }
  uint64_t selectAndSetScc(bool selectsA) const {
    scc = selectsA;
    return selectsA ? a : b;
  }
};

struct ScalarOperation {
  enum SccRule : uint8_t { kCustomScc, kSccIfNonZero };

  std::string_view mnemonics;
  SccRule sccRule;
  uint64_t (*compute)(const ScalarInputs&);
};

namespace {

using enum ScalarOperation::SccRule;
using In = const ScalarInputs&;
using U64 = uint64_t;

/// Bits of `DecodedInst::handlerData`.
constexpr uint32_t kSigned64 = 1 << 8;
constexpr uint32_t kSignedValues = 1 << 9;
constexpr uint32_t kHasImmediate = 1 << 10;
constexpr uint32_t kWritesNewExec = 1 << 11;

U64 extractField(In in, bool isSigned) {
  const unsigned first = in.b % in.bitWidth, count = std::min(extractBits(in.b, 16, 7), in.bitWidth);
  if (count == 0) return 0;
  return isSigned ? signExtend(in.getSignedA() >> first, count) : in.a >> first & makeLowMask(count);
}

U64 countLeadingZeros(U64 value, unsigned bitWidth) {
  return value ? std::countl_zero(value) - (64 - bitWidth) : ~U64{0};
}
U64 countTrailingZeros(U64 value) { return value ? std::countr_zero(value) : ~U64{0}; }

/// Returns a value whose bit 4n is the OR of bits 4n to 4n + 3 of `value`.
U64 reduceQuadsWithOr(U64 value) { return (value | value >> 1 | value >> 2 | value >> 3) & 0x1111111111111111; }

U64 computeQuadMask(U64 value) {
  U64 result = 0;
  for (unsigned quad = 0; quad < 16; ++quad) result |= U64{extractBits(value, 4 * quad, 4) != 0} << quad;
  return result;
}

U64 replicateBits(U64 value) {
  U64 result = 0;
  for (unsigned bit = 0; bit < 32; ++bit) result |= (value >> bit & 1) * 3 << 2 * bit;
  return result;
}

/// The operations, keyed by mnemonic without the `s_` prefix and the `_b32` or `_b64` suffix.
constexpr ScalarOperation kOperations[] = {
    {"mov", kCustomScc, [](In in) { return in.a; }},
    {"movk_i32", kCustomScc, [](In in) { return in.b; }},
    {"cmov", kCustomScc, [](In in) { return in.scc ? in.a : in.oldDestination; }},
    {"cmovk_i32", kCustomScc, [](In in) { return in.scc ? in.b : in.oldDestination; }},
    {"cselect", kCustomScc, [](In in) { return in.scc ? in.a : in.b; }},

    {"add_u32", kCustomScc, [](In in) { return in.setSccToCarry(in.a + in.b); }},
    {"sub_u32", kCustomScc, [](In in) { return in.setSccToCarry(in.a - in.b); }},
    {"addc_u32", kCustomScc, [](In in) { return in.setSccToCarry(in.a + in.b + in.scc); }},
    {"subb_u32", kCustomScc, [](In in) { return in.setSccToCarry(in.a - in.b - in.scc); }},
    {"add_i32 addk_i32", kCustomScc, [](In in) { return in.setSccToOverflow(in.getSignedA() + in.getSignedB()); }},
    {"sub_i32", kCustomScc, [](In in) { return in.setSccToOverflow(in.getSignedA() - in.getSignedB()); }},
    {"lshl1_add_u32", kCustomScc, [](In in) { return in.setSccToCarry((in.a << 1) + in.b); }},
    {"lshl2_add_u32", kCustomScc, [](In in) { return in.setSccToCarry((in.a << 2) + in.b); }},
    {"lshl3_add_u32", kCustomScc, [](In in) { return in.setSccToCarry((in.a << 3) + in.b); }},
    {"lshl4_add_u32", kCustomScc, [](In in) { return in.setSccToCarry((in.a << 4) + in.b); }},
    {"add_nc_u64", kCustomScc, [](In in) { return in.a + in.b; }},
    {"sub_nc_u64", kCustomScc, [](In in) { return in.a - in.b; }},
    {"mul_i32 mulk_i32 mul_u64", kCustomScc, [](In in) { return in.a * in.b; }},
    {"mul_hi_u32", kCustomScc, [](In in) { return in.a * in.b >> 32; }},
    {"mul_hi_i32", kCustomScc, [](In in) { return U64(in.getSignedA() * in.getSignedB()) >> 32; }},
    {"abs_i32", kSccIfNonZero, [](In in) { return U64(std::abs(in.getSignedA())); }},
    {"absdiff_i32", kSccIfNonZero, [](In in) { return U64(std::abs(signExtend(in.a - in.b, 32))); }},
    {"min_i32", kCustomScc, [](In in) { return in.selectAndSetScc(in.getSignedA() < in.getSignedB()); }},
    {"min_u32", kCustomScc, [](In in) { return in.selectAndSetScc(in.a < in.b); }},
    {"max_i32", kCustomScc, [](In in) { return in.selectAndSetScc(in.getSignedA() > in.getSignedB()); }},
    {"max_u32", kCustomScc, [](In in) { return in.selectAndSetScc(in.a > in.b); }},

    {"not", kSccIfNonZero, [](In in) { return ~in.a; }},
    {"and", kSccIfNonZero, [](In in) { return in.a & in.b; }},
    {"or", kSccIfNonZero, [](In in) { return in.a | in.b; }},
    {"xor", kSccIfNonZero, [](In in) { return in.a ^ in.b; }},
    {"nand", kSccIfNonZero, [](In in) { return ~(in.a & in.b); }},
    {"nor", kSccIfNonZero, [](In in) { return ~(in.a | in.b); }},
    {"xnor", kSccIfNonZero, [](In in) { return ~(in.a ^ in.b); }},
    {"and_not0", kSccIfNonZero, [](In in) { return ~in.a & in.b; }},
    {"and_not1", kSccIfNonZero, [](In in) { return in.a & ~in.b; }},
    {"or_not0", kSccIfNonZero, [](In in) { return ~in.a | in.b; }},
    {"or_not1", kSccIfNonZero, [](In in) { return in.a | ~in.b; }},

    {"lshl", kSccIfNonZero, [](In in) { return in.a << in.b % in.bitWidth; }},
    {"lshr", kSccIfNonZero, [](In in) { return in.a >> in.b % in.bitWidth; }},
    {"ashr_i32 ashr_i64", kSccIfNonZero, [](In in) { return U64(in.getSignedA() >> in.b % in.bitWidth); }},
    {"bfe_u32 bfe_u64", kSccIfNonZero, [](In in) { return extractField(in, false); }},
    {"bfe_i32 bfe_i64", kSccIfNonZero, [](In in) { return extractField(in, true); }},
    {"bfm_b32", kCustomScc, [](In in) { return makeLowMask(in.a % 32) << in.b % 32; }},
    {"bfm_b64", kCustomScc, [](In in) { return makeLowMask(in.a % 64) << in.b % 64; }},
    {"bitset0_b32", kCustomScc, [](In in) { return in.oldDestination & ~(U64{1} << in.a % 32); }},
    {"bitset0_b64", kCustomScc, [](In in) { return in.oldDestination & ~(U64{1} << in.a % 64); }},
    {"bitset1_b32", kCustomScc, [](In in) { return in.oldDestination | U64{1} << in.a % 32; }},
    {"bitset1_b64", kCustomScc, [](In in) { return in.oldDestination | U64{1} << in.a % 64; }},
    {"bitcmp0", kSccIfNonZero, [](In in) { return ~in.a >> in.b % in.bitWidth & 1; }},
    {"bitcmp1", kSccIfNonZero, [](In in) { return in.a >> in.b % in.bitWidth & 1; }},
    {"sext_i32_i8", kCustomScc, [](In in) { return U64(signExtend(in.a, 8)); }},
    {"sext_i32_i16", kCustomScc, [](In in) { return U64(signExtend(in.a, 16)); }},
    {"pack_ll_b32_b16", kCustomScc, [](In in) { return (in.a & 0xffff) | in.b << 16; }},
    {"pack_lh_b32_b16", kCustomScc, [](In in) { return (in.a & 0xffff) | (in.b & 0xffff0000); }},
    {"pack_hl_b32_b16", kCustomScc, [](In in) { return in.a >> 16 | in.b << 16; }},
    {"pack_hh_b32_b16", kCustomScc, [](In in) { return in.a >> 16 | (in.b & 0xffff0000); }},

    {"brev", kCustomScc, [](In in) { return reverseBits(in.a) >> (64 - in.bitWidth); }},
    {"bcnt0_i32", kSccIfNonZero, [](In in) { return U64(in.bitWidth - std::popcount(in.a)); }},
    {"bcnt1_i32", kSccIfNonZero, [](In in) { return U64(std::popcount(in.a)); }},
    {"ctz_i32", kCustomScc, [](In in) { return countTrailingZeros(in.a); }},
    {"ff0_i32", kCustomScc, [](In in) { return countTrailingZeros(in.a ^ makeLowMask(in.bitWidth)); }},
    {"clz_i32_u32 clz_i32_u64", kCustomScc, [](In in) { return countLeadingZeros(in.a, in.bitWidth); }},
    {"cls_i32 cls_i32_i64", kCustomScc,
     [](In in) { return countLeadingZeros(in.getSignedA() ^ in.getSignedA() >> 63, in.bitWidth); }},
    {"wqm", kSccIfNonZero, [](In in) { return reduceQuadsWithOr(in.a) * 15; }},
    {"quadmask", kSccIfNonZero, [](In in) { return computeQuadMask(in.a); }},
    {"bitreplicate_b64", kCustomScc, [](In in) { return replicateBits(in.a); }},
};

uint64_t getImmediate(const DecodedInst& decoded) {
  return decoded.handlerData & kSignedValues ? uint32_t(int16_t(decoded.inst.fields.offset))
                                             : uint16_t(decoded.inst.fields.offset);
}

void executeOperation(Wave& wave, const DecodedInst& decoded) {
  const isa::Inst& inst = decoded.inst;
  const isa::Operand destination = inst.dst[0];
  ScalarInputs in{0, 0, readScalar(wave, inst, destination), inst.src[0].dwordCount > 1 ? 64u : 32u, wave.scc};
  if (decoded.handlerData & kHasImmediate) {
    in.a = in.oldDestination;
    in.b = getImmediate(decoded);
  } else {
    in.a = decoded.handlerData & kSigned64 ? readScalar(wave, inst, inst.src[0], ValueType::I64)
                                           : readScalar(wave, inst, inst.src[0]);
    in.b = readScalar(wave, inst, inst.src[1]);
  }
  const uint64_t result = decoded.scalarOperation->compute(in) & makeLowMask(destination.dwordCount > 1 ? 64 : 32);
  if (decoded.scalarOperation->sccRule == kSccIfNonZero) wave.scc = result != 0;
  if (destination.isPresent()) wave.setScalar(destination.getRegister(), result, destination.dwordCount);
}

/// Executes s_*_saveexec and s_*_wrexec, for which EXEC is the second source and receives the result.
void executeSaveExec(Wave& wave, const DecodedInst& decoded) {
  const isa::Operand destination = decoded.inst.dst[0];
  const unsigned bitWidth = 32 * destination.dwordCount;
  const uint64_t oldExec = wave.getScalarPair(reg::kExec);
  const uint64_t newExec = decoded.scalarOperation->compute({readScalar(wave, decoded.inst, decoded.inst.src[0]),
                                                             oldExec, 0, bitWidth, wave.scc}) &
                           makeLowMask(bitWidth);
  wave.setScalar(destination.getRegister(), decoded.handlerData & kWritesNewExec ? newExec : oldExec,
                 destination.dwordCount);
  wave.setScalar(reg::kExec, newExec, destination.dwordCount);
  wave.scc = newExec != 0;
}

void executeComparison(Wave& wave, const DecodedInst& decoded) {
  const uint64_t a = readScalar(wave, decoded.inst, decoded.inst.src[0]);
  const uint64_t b = decoded.handlerData & kHasImmediate ? getImmediate(decoded)
                                                         : readScalar(wave, decoded.inst, decoded.inst.src[1]);
  const uint8_t relationMask = decoded.handlerData;
  wave.scc = decoded.handlerData & kSignedValues ? evaluateComparison(int32_t(a), int32_t(b), relationMask)
                                                 : evaluateComparison(a, b, relationMask);
  if (Trace* trace = wave.machine.trace) {
    trace->recordComparison(a, b);
    trace->recordEvent(wave.scc ? Trace::kTrue : Trace::kFalse);
    if (a == b) trace->recordEvent(Trace::kEqualOperands);
  }
}

void moveRelative(Wave& wave, const isa::Inst& inst, uint32_t sourceOffset, uint32_t destinationOffset) {
  const uint64_t value =
      readScalar(wave, inst, sourceOffset ? offsetRegister(wave, inst.src[0], sourceOffset) : inst.src[0]);
  wave.setScalar(
      (destinationOffset ? offsetRegister(wave, inst.dst[0], destinationOffset) : inst.dst[0]).getRegister(), value,
      inst.dst[0].dwordCount);
}

constexpr HandlerRow kRelativeMoves[] = {
    {"movrels_b32 movrels_b64",
     [](Wave& wave, const DecodedInst& decoded) { moveRelative(wave, decoded.inst, wave.getM0(), 0); }},
    {"movreld_b32 movreld_b64",
     [](Wave& wave, const DecodedInst& decoded) { moveRelative(wave, decoded.inst, 0, wave.getM0()); }},
    {"movrelsd_2_b32",
     [](Wave& wave, const DecodedInst& decoded) {
       moveRelative(wave, decoded.inst, extractBits(wave.getM0(), 0, 10), extractBits(wave.getM0(), 16, 10));
     }},
};

}  // namespace

DecodedInst::Handler bindScalarAlu(DecodedInst& decoded, std::string_view name, const Target& /*target*/) {
  if (!removePrefix(name, "s_") || name.ends_with("_f32") || name.ends_with("_f16")) return nullptr;
  if (const HandlerRow* row = findRow(kRelativeMoves, name)) return row->execute;

  decoded.handlerData = (name.ends_with("i64") ? kSigned64 : 0) | (name.ends_with("i32") ? kSignedValues : 0) |
                        (isa::getOpInfo(decoded.inst.op).format == isa::Format::Sopk ? kHasImmediate : 0);
  if (removePrefix(name, "cmp_") || removePrefix(name, "cmpk_")) {
    decoded.handlerData |= getRelationMask(name.substr(0, name.find('_')));
    return executeComparison;
  }
  decoded.scalarOperation = findRow(kOperations, name);
  if (decoded.scalarOperation) return executeOperation;
  if (!removeSuffix(name, "_b32") && !removeSuffix(name, "_b64")) return nullptr;
  if (removeSuffix(name, "_wrexec")) decoded.handlerData |= kWritesNewExec;
  const bool writesExec = decoded.handlerData & kWritesNewExec || removeSuffix(name, "_saveexec");
  decoded.scalarOperation = findRow(kOperations, name);
  return !decoded.scalarOperation ? nullptr : writesExec ? executeSaveExec : executeOperation;
}

}  // namespace riptide::sim
