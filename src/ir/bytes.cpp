// Byte permutations. Sub-dword vector elements are unpacked with shifts and repacked by `gatherBytes`, which traces
// each byte to its source, so data that is only copied stays packed.
#include "ir/builder.h"

namespace riptide::ir {
namespace {

constexpr ByteSource kZero{.mustBeZero = true};

uint8_t getByte(uint64_t bits, unsigned byte) { return uint8_t(bits >> 8 * byte); }

/// Returns whether a right shift of `value` by whole bytes produces `bytes`, including the required zeros. Sets
/// `shift` to the byte count, which is negative for a left shift.
bool findShift(const Builder& builder, const DwordBytes& bytes, Value value, int& shift) {
  for (int i = 0; i < 4; ++i)
    if (bytes[i].value) shift = bytes[i].byte - i;
  for (int i = 0; i < 4; ++i) {
    const int sourceByte = i + shift;
    if (bytes[i].value && bytes[i].byte != sourceByte) return false;
    if (bytes[i].mustBeZero && sourceByte >= 0 && sourceByte < 4 &&
        getByte(builder.getUnsignedMax(value), sourceByte) != 0)
      return false;
  }
  return true;
}

}  // namespace

ByteSource Builder::traceByte(Value value, unsigned byte, unsigned depth) const {
  const Inst& inst = function_[value];
  if (inst.op == Op::Undef) return {};
  if (getByte(inst.possibleOnes, byte) == 0) return kZero;
  const ByteSource untraced{value, uint8_t(byte)};
  if (depth == 0 || inst.operandCount < 2) return untraced;
  const Value a = function_.getOperand(value, 0);
  const Value b = function_.getOperand(value, 1);
  if (inst.op == Op::Permute) {
    const unsigned selector = getByte(inst.imm, byte);
    return traceByte(selector < 4 ? b : a, selector % 4, depth - 1);
  }
  if (!function_.isConst(b)) return untraced;
  const uint64_t bits = function_[b].imm;
  switch (inst.op) {
    case Op::Shl: return bits % 8 == 0 && bits / 8 <= byte ? traceByte(a, byte - bits / 8, depth - 1) : untraced;
    case Op::LShr:
    case Op::AShr:
      return bits % 8 == 0 && byte + bits / 8 < 4 ? traceByte(a, byte + bits / 8, depth - 1) : untraced;
    case Op::And: return getByte(bits, byte) == 0xff ? traceByte(a, byte, depth - 1) : untraced;
    case Op::FieldS:
      return bits % 8 == 0 && 8 * byte + 8 <= function_[function_.getOperand(value, 2)].imm
                 ? traceByte(a, byte + bits / 8, depth - 1)
                 : untraced;
    default: return untraced;
  }
}

ByteSource Builder::traceHalf(Value value, unsigned half, unsigned depth) const {
  const ByteSource low = traceByte(value, 2 * half, depth);
  const ByteSource high = traceByte(value, 2 * half + 1, depth);
  return low.value == high.value && low.byte % 2 == 0 && high.byte == low.byte + 1 ? low : ByteSource{};
}

std::optional<BitField> Builder::matchBitField(Value value) const {
  const Inst& inst = function_[value];
  if (inst.type != Type::B32 || inst.operandCount < 2 || !function_.isConst(function_.getOperand(value, 1)))
    return std::nullopt;
  const Value source = function_.getOperand(value, 0);
  const auto immediate = unsigned(function_[function_.getOperand(value, 1)].imm);
  switch (inst.op) {
    case Op::LShr:
    case Op::AShr: return BitField{source, immediate, 32 - immediate, inst.op == Op::AShr};
    case Op::FieldU:
    case Op::FieldS:
      return BitField{source, immediate, unsigned(function_[function_.getOperand(value, 2)].imm),
                      inst.op == Op::FieldS};
    case Op::And:
      return isLowMask(immediate) ? std::optional(BitField{source, 0, unsigned(std::bit_width(immediate))})
                                  : std::nullopt;
    default: return std::nullopt;
  }
}

Value Builder::stripExtension(Value value, unsigned bitCount) const {
  const std::optional<BitField> field = matchBitField(value);
  return field && field->offset == 0 && field->bitCount >= bitCount ? field->value : value;
}

Value Builder::gatherBytes(DwordBytes bytes) {
  uint32_t constantBits = 0;
  bool anyDefined = false;
  const DwordBytes original = bytes;
  for (ByteSource& byte : bytes)
    if (byte.value) byte = traceByte(byte.value, byte.byte);
  // A mask such as 0x7fff lets one byte of a half be traced further than the other. Give both the same source
  // again.
  for (unsigned i = 0; i < 4; i += 2) {
    if (!bytes[i].value || !bytes[i + 1].value || bytes[i].value == bytes[i + 1].value ||
        original[i].value != original[i + 1].value)
      continue;
    const Value upper = bytes[i + 1].value;
    if (function_.hasOpcode(upper, Op::And) && traceByte(upper, bytes[i].byte).value == bytes[i].value &&
        function_.getOperand(upper, 0) == bytes[i].value)
      bytes[i].value = upper;
  }
  for (unsigned i = 0; i < 4; ++i) {
    anyDefined |= bytes[i].value || bytes[i].mustBeZero;
    if (!bytes[i].value || !function_.isConst(bytes[i].value)) continue;
    constantBits |= uint32_t{getByte(function_[bytes[i].value].imm, bytes[i].byte)} << 8 * i;
    bytes[i] = kZero;
  }
  if (!anyDefined) return createUndef(Type::B32);
  if (constantBits != 0) return createOr(gatherBytes(bytes), getInt32(constantBits));

  llvm::SmallVector<Value, 4> sources;
  uint32_t selector = 0;
  for (unsigned i = 0; i < 4; ++i) {
    if (bytes[i].value && std::ranges::find(sources, bytes[i].value) == sources.end())
      sources.push_back(bytes[i].value);
    const unsigned sourceByte = bytes[i].value ? bytes[i].byte + (bytes[i].value == sources[0] ? 0 : 4) : kZeroByte;
    selector |= sourceByte << 8 * i;
  }
  if (sources.empty()) return getInt32(0);
  if (int shift = 0; sources.size() == 1 && findShift(*this, bytes, sources[0], shift))
    return shift >= 0 ? createLShr(sources[0], 8 * shift) : createShl(sources[0], -8 * shift);
  if (sources.size() <= 2)
    return appendInst(Op::Permute, Type::B32, std::array{sources.back(), sources[0]}, selector);

  // Three or four sources: each half of the result has at most two.
  DwordBytes lower = bytes;
  DwordBytes upper = bytes;
  lower[2] = lower[3] = upper[0] = upper[1] = kZero;
  const Value lowerHalf = gatherBytes(lower);
  return createOr(lowerHalf, gatherBytes(upper));
}

Value Builder::packHalves(Value low, Value high) {
  return gatherBytes({{{low, 0}, {low, 1}, {high, 0}, {high, 1}}});
}

}  // namespace riptide::ir
