// The identifying prefix, opcode field and minimum size of each instruction format in each ISA.
#pragma once

#include <array>
#include <cstdint>

#include "isa/op.h"

namespace riptide::isa::layout {

struct FormatLayout {
  uint32_t prefix = 0;  // the bits of the first dword that `mask` selects
  uint32_t mask = 0;
  uint8_t opcodePosition = 0;
  uint8_t opcodeWidth = 0;
  uint8_t byteCount = 0;      // 0 if the ISA does not have the format
  int8_t opcodeHighBit = -1;  // position of a separately stored top opcode bit, or -1
};

/// The layout of `format` in `isa` and in the descendants that have no entry of their own. `{}` removes the format.
struct FormatEntry {
  Format format;
  Isa isa;
  FormatLayout layout;
};

// clang-format off
inline constexpr FormatEntry kFormatEntries[] = {
    {Format::Sop2,      Isa::Gfx6,  {0x80000000, 0xc0000000, 23,  7,  4}},
    {Format::Sopk,      Isa::Gfx6,  {0xb0000000, 0xf0000000, 23,  5,  4}},
    {Format::Sop1,      Isa::Gfx6,  {0xbe800000, 0xff800000,  8,  8,  4}},
    {Format::Sopc,      Isa::Gfx6,  {0xbf000000, 0xff800000, 16,  7,  4}},
    {Format::Sopp,      Isa::Gfx6,  {0xbf800000, 0xff800000, 16,  7,  4}},
    {Format::Smem,      Isa::Gfx6,  {0xc0000000, 0xf8000000, 22,  5,  4}},
    {Format::Smem,      Isa::Gfx8,  {0xc0000000, 0xfc000000, 18,  8,  8}},
    {Format::Smem,      Isa::Gfx10, {0xf4000000, 0xfc000000, 18,  8,  8}},
    {Format::Smem,      Isa::Gfx12, {0xf4000000, 0xfc000000, 13,  6,  8}},
    {Format::Vop2,      Isa::Gfx6,  {0x00000000, 0x80000000, 25,  6,  4}},
    {Format::Vopc,      Isa::Gfx6,  {0x7c000000, 0xfe000000, 17,  8,  4}},
    {Format::Vop1,      Isa::Gfx6,  {0x7e000000, 0xfe000000,  9,  8,  4}},
    {Format::Vop3,      Isa::Gfx6,  {0xd0000000, 0xfc000000, 17,  9,  8}},
    {Format::Vop3,      Isa::Gfx8,  {0xd0000000, 0xfc000000, 16, 10,  8}},
    {Format::Vop3,      Isa::Gfx10, {0xd4000000, 0xfc000000, 16, 10,  8}},
    {Format::Vop3p,     Isa::Gfx9,  {0xd3800000, 0xff800000, 16,  7,  8}},
    {Format::Vop3p,     Isa::Gfx10, {0xcc000000, 0xff000000, 16,  7,  8}},
    {Format::Vintrp,    Isa::Gfx6,  {0xc8000000, 0xfc000000, 16,  2,  4}},
    {Format::Vintrp,    Isa::Gfx8,  {0xd4000000, 0xfc000000, 16,  2,  4}},
    {Format::Vintrp,    Isa::Gfx11, {}},
    {Format::Vinterp,   Isa::Gfx11, {0xcd000000, 0xff000000, 16,  7,  8}},
    {Format::LdsDirect, Isa::Gfx11, {0xce000000, 0xff000000, 20,  2,  4}},
    {Format::Export,    Isa::Gfx6,  {0xf8000000, 0xfc000000,  0,  0,  8}},
    {Format::Export,    Isa::Gfx8,  {0xc4000000, 0xfc000000,  0,  0,  8}},
    {Format::Ds,        Isa::Gfx6,  {0xd8000000, 0xfc000000, 18,  8,  8}},
    {Format::Ds,        Isa::Gfx8,  {0xd8000000, 0xfc000000, 17,  8,  8}},
    {Format::Flat,      Isa::Gfx7,  {0xdc000000, 0xfc00c000, 18,  7,  8}},
    {Format::Flat,      Isa::Gfx11, {0xdc000000, 0xfc030000, 18,  7,  8}},
    {Format::Flat,      Isa::Gfx12, {0xec000000, 0xff000000, 14,  8, 12}},
    {Format::Scratch,   Isa::Gfx9,  {0xdc004000, 0xfc00c000, 18,  7,  8}},
    {Format::Scratch,   Isa::Gfx10, {0xdc004000, 0xfc00c000, 18,  7,  8}},
    {Format::Scratch,   Isa::Gfx11, {0xdc010000, 0xfc030000, 18,  7,  8}},
    {Format::Scratch,   Isa::Gfx12, {0xed000000, 0xff000000, 14,  8, 12}},
    {Format::Global,    Isa::Gfx9,  {0xdc008000, 0xfc00c000, 18,  7,  8}},
    {Format::Global,    Isa::Gfx10, {0xdc008000, 0xfc00c000, 18,  7,  8}},
    {Format::Global,    Isa::Gfx11, {0xdc020000, 0xfc030000, 18,  7,  8}},
    {Format::Global,    Isa::Gfx12, {0xee000000, 0xff000000, 14,  8, 12}},
    {Format::Mubuf,     Isa::Gfx6,  {0xe0000000, 0xfc000000, 18,  7,  8}},
    {Format::Mubuf,     Isa::Gfx10, {0xe0000000, 0xfc000000, 18,  8,  8}},
    {Format::Mubuf,     Isa::Gfx12, {0xc4000000, 0xfc200000, 14,  7, 12}},
    {Format::Mtbuf,     Isa::Gfx6,  {0xe8000000, 0xfc000000, 16,  3,  8}},
    {Format::Mtbuf,     Isa::Gfx8,  {0xe8000000, 0xfc000000, 15,  4,  8}},
    {Format::Mtbuf,     Isa::Gfx10, {0xe8000000, 0xfc000000, 16,  3,  8, 53}},
    {Format::Mtbuf,     Isa::Gfx11, {0xe8000000, 0xfc000000, 15,  4,  8}},
    {Format::Mtbuf,     Isa::Gfx12, {0xc4200000, 0xfc200000, 14,  7, 12}},
    {Format::Mimg,      Isa::Gfx6,  {0xf0000000, 0xfc000000, 18,  7,  8}},
    {Format::Mimg,      Isa::Gfx10, {0xf0000000, 0xfc000000, 18,  7,  8, 0}},
    {Format::Mimg,      Isa::Gfx11, {0xf0000000, 0xfc000000, 18,  8,  8}},
    {Format::Mimg,      Isa::Gfx12, {0xd0000000, 0xfc000000, 14,  8, 12}},
};
// clang-format on

inline constexpr uint32_t kPrefixMask = 0xfc000000;
inline constexpr uint32_t kDualPrefix = 0xc8000000;    // from gfx11
inline constexpr uint32_t kSamplePrefix = 0xe4000000;  // gfx12 VSAMPLE: image operations with a sampler
inline constexpr uint32_t kScalePrefix = 0xd3ac0000;   // v_mfma_ld_scale_b32, as the first half of a scaled MFMA

/// Values of the src0 field that indicate that src0 is in a following DPP or SDWA dword.
inline constexpr unsigned kSrcDpp8 = 0xe9, kSrcDpp8FetchInactive = 0xea, kSrcSdwa = 0xf9, kSrcDpp = 0xfa;

/// Sentinel bit position: the opcode implies the value, so no bit is encoded.
inline constexpr unsigned kImplicitBit = ~0U;

inline constexpr auto kFormatLayouts = [] {
  std::array<std::array<FormatLayout, kFormatCount>, kIsaCount> table{};
  for (unsigned isa = 0; isa < kIsaCount; ++isa) {
    table[isa] = table[unsigned(getParentIsa(Isa(isa)))];
    for (const FormatEntry& entry : kFormatEntries)
      if (entry.isa == Isa(isa)) table[isa][unsigned(entry.format)] = entry.layout;
  }
  return table;
}();

constexpr const FormatLayout& getFormatLayout(Format format, Isa isa) {
  return kFormatLayouts[unsigned(isa)][unsigned(format)];
}

/// Returns the VOP3 opcode that corresponds to `opcode`.
constexpr Opcode getVop3Opcode(Opcode opcode, Generation generation) {
  const bool isGfx8Or9 = generation == Generation::Gfx8 || generation == Generation::Gfx9;
  unsigned base = 0;
  switch (opcode.getFormat()) {
    case Format::Vopc: break;
    case Format::Vop2: base = 0x100; break;
    case Format::Vop1: base = isGfx8Or9 ? 0x140 : 0x180; break;
    case Format::Vintrp: base = isGfx8Or9 ? 0x270 : 0x200; break;
    default: return opcode;
  }
  return makeOpcode(Format::Vop3, base + opcode.getNumber());
}

}  // namespace riptide::isa::layout
