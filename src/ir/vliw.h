// IR conventions specific to R600 through Cayman: the immediate of target instructions, and constant buffers.
#pragma once

#include <bit>
#include <cstdint>

namespace riptide::ir {

struct VliwInstInfo {
  enum class Kind : uint8_t {
    MulLegacy,   // 0 times anything is 0
    RsqClamped,  // never infinite
    Dot4,        // eight operands
    Cube,        // three operands and four results
    Kill,
    Texture,     // code: the opcode; unit: the resource; bits: see below
    Export,      // code: pixel, position or parameter; bits: the export index
    StreamOut,   // code: the buffer; unit: the mask of components; bits: the first dword
    StoreTyped,  // unit: the RAT. Four dwords of data, then four of the index
    // The R600 back end creates the remaining kinds.
    Alu,         // code: an r600::Opcode
    Constant,    // unit: the constant buffer; bits: the dword
    ReadFrame,   // the operand is the row; code: the channel
    WriteFrame,  // like ReadFrame, with the data as the second operand
    Rat,         // code: the opcode; unit: the mask of channels. The index, then four dwords
  };

  Kind kind;
  uint8_t code = 0;
  uint16_t unit = 0;
  uint32_t bits = 0;

  /// `bits` is at most 24 bits wide. The tag in the top byte distinguishes the immediate from a TargetInstInfo.
  static constexpr uint64_t kTag = uint64_t{0xa6} << 56;

  uint64_t toImmediate() const { return std::bit_cast<uint64_t>(*this) | kTag; }
  static bool isVliwImmediate(uint64_t imm) { return imm >> 56 == kTag >> 56; }
  static VliwInstInfo fromImmediate(uint64_t imm) { return std::bit_cast<VliwInstInfo>(imm & ~kTag); }
};

/// Layout of a Texture's `bits`: three offsets and the sampler, five bits each, then one bit per normalised
/// coordinate.
inline constexpr unsigned kTextureFieldBits = 5, kTextureNormalizedShift = 20;

/// A load from constant buffer N has the `underlyingObject` `kFirstConstantBuffer + N`. Kernel arguments are in
/// buffer 0.
inline constexpr uint32_t kFirstConstantBuffer = 0x8000'0000;
inline constexpr unsigned kConstantBufferCount = 16;

/// A shader's Argument is one channel of an input register: `imm` is `4 * register + channel`.
inline constexpr unsigned kMaxShaderInputCount = 33;

}  // namespace riptide::ir
