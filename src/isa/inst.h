// A machine instruction on physical registers, shared by the encoder, the decoder, the printer and the parser.
//
// Every register operand in the assembly text is explicit, including VCC in 32-bit encodings. The slots are:
//
//   | format         | dst[0] | dst[1]    | src[0]  | src[1]  | src[2]     | src[3]  |
//   |----------------|--------|-----------|---------|---------|------------|---------|
//   | SALU, VALU     | result | carry-out | src0    | src1    | src2       |         |
//   | SMEM           | data   |           | base    | soffset | store data |         |
//   | DS             | data   |           | address | data0   | data1      |         |
//   | FLAT family    | data   |           | vaddr   | data    | saddr      |         |
//   | MUBUF, MTBUF   | data   |           | vaddr   | data    | descriptor | soffset |
//   | MIMG           | data   |           | vaddr   | data    | descriptor | sampler |
//   | export         |        |           | x       | y       | z          | w       |
//
// ALU sources are in assembly order; a carry-in or a select mask is `src[2]`. An absent or `off` operand is
// `Operand{}`. In a returning buffer or image atomic, `dst[0]` is tied to `src[1]`. An atomic with `dst[0]` must
// also set `flag::kGlc`, which gfx12 encodes as bit 0 of `th`. SMEM offsets are in bytes on every generation.
// v_cmpx has no `dst[0]` from gfx10.
#pragma once

#include <cstdint>

#include "isa/op.h"
#include "isa/operand_code.h"

namespace riptide::isa {

/// Bits of `Operand::mods`. They mirror the encoding bits, which some operations reinterpret: in v_permlane16,
/// `kHigh` of src0 and src1 is `fi` and `bound_ctrl`; in the _iu8 and _iu4 products, `kNeg` marks a signed source.
/// `kHigh` of src2 is op_sel[2] even if src2 is absent. Mix operations accept `kAbs` but not `kNegHigh`.
namespace mod {
inline constexpr uint8_t kNeg = 1;  // neg_lo in packed operations
inline constexpr uint8_t kAbs = 2;
inline constexpr uint8_t kHigh = 4;      // op_sel, or `.h`
inline constexpr uint8_t kOpSelHi = 8;   // set by default in VOP3P sources with trait::kOpSel
inline constexpr uint8_t kNegHigh = 16;  // neg_hi
inline constexpr uint8_t kSext = 32;     // SDWA
}  // namespace mod

struct Operand {
  OperandCode code;
  uint8_t dwordCount = 0;  // 0 if the operand is absent; for a constant, the width at which it is read
  uint8_t mods = 0;

  constexpr bool isPresent() const { return dwordCount != 0; }
  constexpr bool isVgpr() const { return code.isVgpr(); }
  constexpr bool isAgpr() const { return code.isAgpr(); }
  constexpr bool isLiteral() const { return code.isLiteral(); }
  /// These two require that the operand is a register, and refer to the first register of a tuple.
  constexpr PhysicalRegister getRegister() const { return code.getRegister(); }
  constexpr unsigned getRegisterIndex() const { return getRegister().getIndex(); }
  friend constexpr bool operator==(Operand, Operand) = default;
};

constexpr Operand makeRegisterOperand(PhysicalRegister first, unsigned dwordCount = 1) {
  return {first, uint8_t(dwordCount)};
}
constexpr Operand makeSgpr(unsigned index, unsigned dwordCount = 1) {
  return makeRegisterOperand(PhysicalRegister::makeSgpr(index), dwordCount);
}
constexpr Operand makeVgpr(unsigned index, unsigned dwordCount = 1) {
  return makeRegisterOperand(PhysicalRegister::makeVgpr(index), dwordCount);
}

/// The encoding of a VALU instruction. All other instructions use `Native`.
enum class Form : uint8_t {
  Native,  // VOP1, VOP2 or VOPC if the operation has that encoding; otherwise VOP3 or VOP3P
  E64,     // VOP3 or VOP3P, even if a 32-bit encoding exists
  Sdwa,
  Dpp,
  Dpp8,
  E64Dpp,
  E64Dpp8,
  DualX,  // the first half of a VOPD pair; the next instruction is its DualY
  DualY,
};

constexpr bool isDppForm(Form form) {
  using enum Form;
  return isOneOf<Dpp, Dpp8, E64Dpp, E64Dpp8>(form);
}

/// Bits of Fields::flags.
namespace flag {
inline constexpr uint32_t kGlc = 1 << 0;  // sc0 on gfx942; marks a returning atomic on every generation
inline constexpr uint32_t kSlc = 1 << 1;  // nt on gfx942
inline constexpr uint32_t kDlc = 1 << 2;
inline constexpr uint32_t kSc1 = 1 << 3;  // scc on gfx90a
inline constexpr uint32_t kOffen = 1 << 4;
inline constexpr uint32_t kIdxen = 1 << 5;
inline constexpr uint32_t kAddr64 = 1 << 6;
inline constexpr uint32_t kGds = 1 << 7;
inline constexpr uint32_t kClamp = 1 << 8;
inline constexpr uint32_t kBoundCtrl = 1 << 9;
inline constexpr uint32_t kFetchInactive = 1 << 10;
inline constexpr uint32_t kLds = 1 << 11;  // a direct-to-LDS load, which has no dst[0]
inline constexpr uint32_t kTfe = 1 << 12;  // adds a status dword to the result
inline constexpr uint32_t kLwe = 1 << 13;
inline constexpr uint32_t kUnorm = 1 << 14;
inline constexpr uint32_t kDa = 1 << 15;
inline constexpr uint32_t kR128 = 1 << 16;
inline constexpr uint32_t kA16 = 1 << 17;
inline constexpr uint32_t kD16 = 1 << 18;
inline constexpr uint32_t kDone = 1 << 19;
/// A compressed export, printed with `src[0]` twice and `src[2]` twice.
inline constexpr uint32_t kCompressed = 1 << 20;
inline constexpr uint32_t kValidMask = 1 << 21;
inline constexpr uint32_t kRowEnable = 1 << 22;
/// Marks the gfx9 SMEM operand `s0 offset:0`, which is encoded differently from `s0`.
inline constexpr uint32_t kZeroOffset = 1 << 23;
}  // namespace flag

enum class ImageDim : uint8_t { D1, D2, D3, Cube, D1Array, D2Array, D2Msaa, D2MsaaArray };

/// The immediates and modifiers of an instruction.
struct Fields {
  /// A memory offset (offset0 | offset1 << 8 for two addresses), the 16-bit immediate of SOPK and SOPP, a label
  /// number, an export target, or the value that `OpInfo::immediate` describes.
  int32_t offset = 0;
  uint32_t flags = 0;
  /// DPP: dpp_ctrl | row_mask << 16 | bank_mask << 20.  DPP8: the 24 selector bits.
  /// SDWA: dst_sel | dst_unused << 4 | src0_sel << 8 | src1_sel << 12.  MFMA: cbsz | abid << 4 | blgp << 8.
  /// Memory on gfx12: th | scope << 4.  MTBUF: format << 8.  v_bitop3: the truth table.
  /// VINTERP: wait_exp.  LDS direct: wait_vdst | wait_vm_vsrc << 4.  v_interp_mov_f32: the parameter.
  uint32_t control = 0;
  uint8_t omod = 0;
  uint8_t dmask = 0;
  ImageDim dim = ImageDim::D1;  // from gfx10
  uint8_t nsaCount = 0;         // the number of used entries in Inst::nsa

  friend constexpr bool operator==(const Fields&, const Fields&) = default;
};

/// Specifies how the literal or the branch offset of an instruction is patched.
enum class Fixup : uint8_t {
  None,
  Label,    // a branch to the label numbered Fields::offset
  LabelLo,  // the literal is (label `symbol`) - (label `literal`), low half
  LabelHi,
  Rel32Lo,  // see isRelocation
  Rel32Hi,
  GotRel32Lo,
  GotRel32Hi,
  Abs32Lo,
  Abs32Hi,
};

/// Returns true if the literal is the addend of a relocation against `symbol`.
constexpr bool isRelocation(Fixup fixup) {
  using enum Fixup;
  return isOneOf<Rel32Lo, Rel32Hi, GotRel32Lo, GotRel32Hi, Abs32Lo, Abs32Hi>(fixup);
}

/// Returns the fixup for the high half of the value whose low half `lowFixup` patches.
constexpr Fixup getHighHalfFixup(Fixup lowFixup) {
  using enum Fixup;
  static_assert(areConsecutive({LabelLo, LabelHi, Rel32Lo, Rel32Hi, GotRel32Lo, GotRel32Hi, Abs32Lo, Abs32Hi}));
  return Fixup(unsigned(lowFixup) + 1);
}

struct Inst {
  Op op = Op::label;
  Form form = Form::Native;
  Fixup fixup = Fixup::None;
  Operand dst[2];
  Operand src[4];
  /// The value of every code::kLiteral operand, including the K of v_fmaak and v_fmamk.
  uint32_t literal = 0;
  uint32_t origin = 0;  // the ID of the originating gcn::Inst, if any
  Fields fields;
  union {
    /// The encoded 8-bit VGPR fields of the NSA address operands after `src[0]`. See isa/image.h.
    uint8_t nsa[12];
    uint32_t symbol;      // the symbol or label that `fixup` refers to
    Operand scaleB = {};  // the fifth source of an operation with trait::kScaled
  };
};
static_assert(sizeof(Inst) == 64);

/// Returns true if `target` can encode `op` in `form`.
bool hasForm(Op op, Form form, const Target& target);

}  // namespace riptide::isa
