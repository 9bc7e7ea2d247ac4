// The machine operations of all generations, and their properties from the tables in isa/tables.
//
// An `Op` is named after its gfx11 mnemonic, or its newest mnemonic if gfx11 does not have the operation.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "target/target.h"

namespace riptide::isa {

enum class Op : uint16_t {
  label,  // a zero-size pseudo-instruction
#define OP(name, ...) name,
#include "isa/tables/all.def"
#undef OP
  Count
};

inline constexpr unsigned kOpCount = unsigned(Op::Count);

/// The shortest encoding of an operation.
enum class Format : uint8_t {
  None,  // a label, or an operation that is not in the ISA
  Sop1,
  Sop2,
  Sopk,
  Sopc,
  Sopp,
  Smem,
  Vop1,
  Vop2,
  Vopc,
  Vop3,
  Vop3p,
  Vintrp,   // interpolation from LDS, to gfx10
  Vinterp,  // interpolation from registers, from gfx11
  LdsDirect,
  Export,
  Ds,
  Flat,
  Global,
  Scratch,
  Mubuf,
  Mtbuf,
  Mimg,
  Count,
};

inline constexpr unsigned kFormatCount = unsigned(Format::Count);

constexpr bool isScalarAlu(Format format) {
  using enum Format;
  return isOneOf<Sop1, Sop2, Sopk, Sopc, Sopp>(format);
}
/// Returns true for the scalar ALU and scalar memory formats.
constexpr bool isScalarFormat(Format format) {
  using enum Format;
  return isOneOf<Sop1, Sop2, Sopk, Sopc, Sopp, Smem>(format);
}
constexpr bool isVectorAlu(Format format) {
  using enum Format;
  return isOneOf<Vop1, Vop2, Vopc, Vop3, Vop3p, Vintrp, Vinterp>(format);
}
constexpr bool isE32VectorAlu(Format format) { return isOneOf<Format::Vop1, Format::Vop2, Format::Vopc>(format); }
constexpr bool isFlatFamily(Format format) {
  return isOneOf<Format::Flat, Format::Global, Format::Scratch>(format);
}
constexpr bool isBuffer(Format format) { return isOneOf<Format::Mubuf, Format::Mtbuf>(format); }
constexpr bool isBufferOrImage(Format format) {
  return isOneOf<Format::Mubuf, Format::Mtbuf, Format::Mimg>(format);
}
constexpr bool isVectorMemory(Format format) {
  using enum Format;
  return isOneOf<Flat, Global, Scratch, Mubuf, Mtbuf, Mimg>(format);
}
constexpr bool isDsOrVectorMemory(Format format) {
  using enum Format;
  return isOneOf<Ds, Flat, Global, Scratch, Mubuf, Mtbuf, Mimg>(format);
}
constexpr bool isMemoryFormat(Format format) {
  using enum Format;
  return isOneOf<Smem, Ds, Flat, Global, Scratch, Mubuf, Mtbuf, Mimg>(format);
}

/// The data type of an operand, which determines how constants are interpreted. B types are integers or untyped
/// bits.
enum class OperandType : uint8_t {
  None,
  B16,
  F16,
  Bf16,
  B32,
  F32,
  PkB16,
  PkF16,
  PkBf16,
  B64,
  F64,
  PkB32,  // a constant is 32 bits wide and supplies the low half
  PkF32,
  Mask,  // a lane mask with one bit per lane
  K16,   // K16 and K32 are always encoded as the literal
  K32,
  Any,  // the width depends on the instruction's fields
  Count,
};

constexpr bool is16Bit(OperandType type) {
  return isOneOf<OperandType::B16, OperandType::F16, OperandType::Bf16>(type);
}
constexpr bool isPacked16Bit(OperandType type) {
  return isOneOf<OperandType::PkB16, OperandType::PkF16, OperandType::PkBf16>(type);
}
constexpr bool isTwoDwords(OperandType type) {
  using enum OperandType;
  return isOneOf<B64, F64, PkB32, PkF32>(type);
}
constexpr bool isFloat(OperandType type) {
  using enum OperandType;
  return isOneOf<F16, Bf16, F32, F64, PkF16, PkBf16, PkF32>(type);
}

/// Bits of OperandInfo::banks.
namespace bank {
inline constexpr uint8_t kSgpr = 1;
inline constexpr uint8_t kVgpr = 2;
inline constexpr uint8_t kAgpr = 4;  // memory operands only with Feature::UnifiedVgprs
inline constexpr uint8_t kConstant = 8;
}  // namespace bank

struct OperandInfo {
  OperandType type = OperandType::None;
  uint8_t elementCount = 0;  // the number of elements of `type`
  uint8_t dwordCount = 0;    // see getDstDwordCount and getSrcDwordCount for target-dependent widths
  uint8_t banks = 0;         // for the most general encoding; src1 of a 32-bit encoding is always a VGPR
};

/// The kind of immediate operand that `Fields::offset` holds.
enum class Immediate : uint8_t {
  None,
  Decimal,  // SMEM probes and prefetches store this immediate in Fields::control
  Hex,
  Optional,
  Branch,  // dwords from the next instruction
  Counters,
  DepCounters,
  Delay,
  HwReg,
  Message,
  IndexMode,
  Attribute,  // attribute | channel << 6 | high << 8
};

/// Bits of `OpInfo::traits`. The read and write traits describe implicit operands.
namespace trait {
inline constexpr uint64_t kCommutes = 1ULL << 0;  // in src0 and src1
inline constexpr uint64_t kReadsScc = 1ULL << 1;
inline constexpr uint64_t kWritesScc = 1ULL << 2;
inline constexpr uint64_t kReadsExec = 1ULL << 3;  // set for every vector operation without kIgnoresExec
inline constexpr uint64_t kWritesExec = 1ULL << 4;
inline constexpr uint64_t kIgnoresExec = 1ULL << 5;
inline constexpr uint64_t kReadsVcc = 1ULL << 6;
inline constexpr uint64_t kReadsM0 = 1ULL << 7;  // not set for the M0 read of GDS, or of LDS before gfx9
inline constexpr uint64_t kWritesM0 = 1ULL << 8;
inline constexpr uint64_t kReadsDst = 1ULL << 9;
inline constexpr uint64_t kWritesSrc0 = 1ULL << 10;
inline constexpr uint64_t kEarlyClobber = 1ULL << 11;  // the result may not overlap a source
inline constexpr uint64_t kBranch = 1ULL << 12;

inline constexpr uint64_t kMods = 1ULL << 13;   // neg and abs; see acceptsFloatMods
inline constexpr uint64_t kClamp = 1ULL << 14;  // for integers and comparisons, only from gfx8
inline constexpr uint64_t kOmod = 1ULL << 15;
inline constexpr uint64_t kOpSel = 1ULL << 16;   // from gfx9, if the operation has no 32-bit encoding
inline constexpr uint64_t kTrue16 = 1ULL << 17;  // from gfx11, 16-bit operands are VGPR halves
inline constexpr uint64_t kNoE64 = 1ULL << 18;   // hasForm refines kNoE64, kSdwa and kDpp per target
inline constexpr uint64_t kSdwa = 1ULL << 19;
inline constexpr uint64_t kDpp = 1ULL << 20;
inline constexpr uint64_t kByteSelect = 1ULL << 21;  // op_sel selects a byte

inline constexpr uint64_t kTrans = 1ULL << 22;
inline constexpr uint64_t kDouble = 1ULL << 23;
inline constexpr uint64_t kDot = 1ULL << 24;
inline constexpr uint64_t kMix = 1ULL << 25;  // a source is f16 if it has mod::kOpSelHi, otherwise f32
inline constexpr uint64_t kMfma = 1ULL << 26;
inline constexpr uint64_t kWmma = 1ULL << 27;
inline constexpr uint64_t kSparse = 1ULL << 28;  // accumulates in place; src2 holds the indices
inline constexpr uint64_t kScaled = 1ULL << 29;  // src[3] and Inst::scaleB hold the scales of A and B

inline constexpr uint64_t kLoad = 1ULL << 30;
inline constexpr uint64_t kStore = 1ULL << 31;
inline constexpr uint64_t kAtomic = 1ULL << 32;  // except in DS, only the returning form has a result
inline constexpr uint64_t kTwoOffsets = 1ULL << 33;
inline constexpr uint64_t kAlwaysGds = 1ULL << 34;
inline constexpr uint64_t kToLds = 1ULL << 35;  // moves data between memory and LDS

inline constexpr uint64_t kGather = 1ULL << 36;  // four result components, regardless of dmask
inline constexpr uint64_t kBvh = 1ULL << 37;
/// The kImage traits list the components of an image address.
inline constexpr uint64_t kImageOffset = 1ULL << 38;
inline constexpr uint64_t kImageBias = 1ULL << 39;
inline constexpr uint64_t kImageCompare = 1ULL << 40;
inline constexpr uint64_t kImageDerivatives = 1ULL << 41;
inline constexpr uint64_t kImageG16 = 1ULL << 42;
inline constexpr uint64_t kImageLod = 1ULL << 43;  // an LOD or an LOD clamp

inline constexpr uint64_t kSignedImmediate = 1ULL << 44;
}  // namespace trait

/// The format and opcode number of an operation in one ISA.
struct Opcode {
  uint16_t bits = 0;

  static constexpr unsigned kNumberBits = 10;
  constexpr Format getFormat() const { return Format(bits >> kNumberBits); }
  constexpr unsigned getNumber() const { return bits & ((1U << kNumberBits) - 1); }
};

constexpr Opcode makeOpcode(Format format, unsigned number) {
  return {uint16_t(unsigned(format) << Opcode::kNumberBits | number)};
}

/// A feature that must be enabled (or disabled) for an operation to be available in the ISAs of `isaMask`.
struct FeatureRequirement {
  IsaMask isaMask = 0;
  Feature feature{};
  bool isEnabled = true;
};

struct OpInfo {
  uint64_t traits = 0;
  Format format = Format::None;  // on gfx11, or in the newest ISA that has the operation; see getFormat
  Immediate immediate = Immediate::None;
  uint8_t dstCount = 0;
  uint8_t srcCount = 0;
  OperandInfo dst[2];
  OperandInfo src[4];
  Opcode opcodes[kIsaCount];
  FeatureRequirement requirement;
  Op commutedOp = Op::label;

  /// Returns true if the operation has any trait in `traitMask`.
  constexpr bool hasTrait(uint64_t traitMask) const { return (traits & traitMask) != 0; }
};

extern const std::array<OpInfo, kOpCount> kOpInfos;

inline const OpInfo& getOpInfo(Op op) { return kOpInfos[unsigned(op)]; }

inline Opcode getOpcode(Op op, const Target& target) { return getOpInfo(op).opcodes[unsigned(target.isa)]; }

/// Returns the format of `op` on `target`. Some operations, such as v_add_co_u32, have a 32-bit encoding only on
/// some targets.
inline Format getFormat(Op op, const Target& target) { return getOpcode(op, target).getFormat(); }

inline bool isAvailable(Op op, const Target& target) {
  const FeatureRequirement& requirement = getOpInfo(op).requirement;
  const bool applies = (requirement.isaMask & getIsaBit(target.isa)) != 0;
  return getFormat(op, target) != Format::None &&
         (!applies || target.hasFeature(requirement.feature) == requirement.isEnabled);
}

/// Returns the operation equivalent to `op` with src0 and src1 swapped, or `Op::label`. The result may be
/// unavailable on the target.
inline Op getCommutedOp(Op op) { return getOpInfo(op).commutedOp; }

/// Returns the v_cmpx operation for `op`, or `Op::label` if `op` is not a v_cmp operation that gfx10 has.
constexpr Op getCmpxOp(Op op) {
  // compare.def starts with these operations, followed by their v_cmpx operations in the same order.
  constexpr unsigned kCompareCount = unsigned(Op::v_cmpx_f_f16) - unsigned(Op::v_cmp_f_f16);
  static_assert(unsigned(Op::v_cmpx_class_f64) - unsigned(Op::v_cmp_class_f64) == kCompareCount);
  return unsigned(op) - unsigned(Op::v_cmp_f_f16) < kCompareCount ? Op(unsigned(op) + kCompareCount) : Op::label;
}

/// Returns true if source `index` accepts neg and abs in VOP3 (neg_lo and neg_hi for a packed operation).
inline bool acceptsFloatMods(Op op, unsigned index) {
  const OpInfo& opInfo = getOpInfo(op);
  const bool isSelect = op == Op::v_cndmask_b32 || op == Op::v_cndmask_b16;
  return opInfo.hasTrait(trait::kMods) && (isSelect ? index < 2 : isFloat(opInfo.src[index].type));
}

/// Returns the width of operand `index` on `target`: 0 if it has type `Any` or is absent (the v_cmpx mask from
/// gfx10).
unsigned getDstDwordCount(Op op, unsigned index, const Target& target);
unsigned getSrcDwordCount(Op op, unsigned index, const Target& target);

/// Returns the number of four-cycle passes of an MFMA that `target` has; the maximum if the count depends on the
/// input formats.
unsigned getMfmaPassCount(Op op, const Target& target);

/// Returns the VOPD opcode of `op` in `isa`. Opcodes from `kFirstDualYOnly` are valid only in the Y component.
std::optional<uint8_t> getDualOpcode(Op op, Isa isa);
inline constexpr uint8_t kFirstDualYOnly = 16;

/// Returns the name of the enumerator.
std::string_view getOpName(Op op);
/// Returns the assembly mnemonic of `op` in `isa`, without an encoding suffix.
std::string_view getMnemonic(Op op, Isa isa);
/// Returns the mnemonic of `op` as a VOPD component, or its ordinary mnemonic if it cannot be one in `isa`.
std::string_view getDualMnemonic(Op op, Isa isa);

}  // namespace riptide::isa
