// Executes the matrix products D = A * B + C: MFMA and SMFMAC on CDNA, WMMA and SWMMAC on RDNA. The mnemonic
// determines the shape and the element types, and the generation determines the register layout.
//
// Products are summed in double precision and rounded once. The manuals do not specify the hardware's summation
// order.
#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

#include "sim/exec/decoded_inst.h"
#include "sim/exec/operands.h"
#include "sim/support/floats.h"

namespace riptide::sim {
namespace {

using isa::Inst;
using isa::Operand;
using Element = MatrixShape::Element;

struct ElementRow {
  std::string_view mnemonics;
  Element element;
  unsigned bitWidth;
};

constexpr ElementRow kElements[] = {
    {"f64", Element::F64, 64},   {"f32", Element::F32, 32}, {"xf32", Element::Xf32, 32}, {"f16", Element::F16, 16},
    {"bf16", Element::Bf16, 16}, {"fp8", Element::Fp8, 8},  {"bf8", Element::Bf8, 8},    {"i32", Element::I32, 32},
    {"i8", Element::I8, 8},      {"iu8", Element::Iu8, 8},  {"iu4", Element::Iu4, 4},    {"fp6", Element::Fp6, 6},
    {"bf6", Element::Bf6, 6},    {"fp4", Element::Fp4, 4},
};

/// The formats that cbsz and blgp select in an f8f6f4 product.
constexpr Element kSelectableFormats[] = {Element::Fp8, Element::Bf8, Element::Fp6, Element::Bf6, Element::Fp4};
/// Number of consecutive elements along k that share one scale factor.
constexpr unsigned kScaleBlockSize = 32;

unsigned getBitWidth(Element element) {
  return std::ranges::find(kElements, element, &ElementRow::element)->bitWidth;
}

constexpr unsigned kMaxDimension = 32;

/// The position of a matrix element: its lane, and its index among that lane's elements.
struct ElementPosition {
  unsigned lane, elementIndex;
};

class MatrixProduct {
 public:
  MatrixProduct(Wave& wave, const DecodedInst& decoded)
      : wave_(wave),
        inst_(decoded.inst),
        shape_(decoded.matrix),
        isMfma_(isa::getOpInfo(decoded.inst.op).hasTrait(isa::trait::kMfma)),
        isSparse_(isa::getOpInfo(decoded.inst.op).hasTrait(isa::trait::kSparse)),
        broadcastControl_(decoded.handlerData) {}

  /// Computes the result one row at a time, since the elements of a row are in consecutive lanes.
  void computeProduct() {
    wave_.machine.hasReadInactiveLanes |= wave_.getExec() != 0 && wave_.getExec() != wave_.getAllLanesMask();
    std::vector<double> a = isSparse_ ? readSparseFactor() : readFactor(0, shape_.a, shape_.depth);
    std::vector<double> b = readFactor(1, shape_.b, shape_.depth);
    if (isa::getOpInfo(inst_.op).hasTrait(isa::trait::kScaled)) {
      applyScales(inst_.src[3], a);
      applyScales(inst_.scaleB, b);
    }
    const unsigned size = shape_.size, lineCount = size * shape_.blockCount;
    const Operand destination = inst_.dst[0];
    std::vector<Lanes> result(&wave_.getVector(destination),
                              &wave_.getVector(destination) + destination.dwordCount);
    double sums[kMaxDimension];
    for (unsigned line = 0; line < lineCount; ++line) {
      const unsigned block = line / size;
      const ElementPosition position = getResultPosition(block, line % size);
      readElements(2, shape_.result, position, {sums, size});
      for (unsigned first = 0; first < size; first += 4)
        addProducts(&sums[first], &a[line], &b[block * size + first]);
      storeElements(result, position, {sums, size});
    }
    std::ranges::copy(result, &wave_.getVector(destination));
  }

 private:
  bool hasReplicatedOperands() const { return !isMfma_ && wave_.target.generation == Generation::Gfx11; }
  bool hasModifier(unsigned source, uint8_t bit) const { return inst_.src[source].mods & bit; }

  /// Accumulates the products along k into four consecutive `sums`, which fit in host registers.
  void addProducts(double* sums, const double* left, const double* right) const {
    const unsigned lineCount = shape_.size * shape_.blockCount;
    double accumulators[4];
    std::copy_n(sums, 4, accumulators);
    for (unsigned k = 0; k < shape_.depth; ++k, left += lineCount, right += lineCount)
      for (unsigned i = 0; i < 4; ++i) accumulators[i] += *left * right[i];
    std::copy_n(accumulators, 4, sums);
  }

  /// Returns the elements of A or B in k-major order: for each k, one element per row of A or column of B.
  std::vector<double> readFactor(unsigned source, Element type, unsigned depth) const {
    const unsigned lineCount = shape_.size * shape_.blockCount;
    const bool broadcasts = isMfma_ && shape_.result != Element::F64 && broadcastControl_ != 0;
    std::vector<double> values(size_t{lineCount} * depth);
    for (unsigned k = 0; k < depth; ++k) {
      const ElementPosition position = getFactorPosition(type, k, depth);
      const std::span<double> slice = std::span(values).subspan(size_t{k} * lineCount, lineCount);
      if (!broadcasts) readElements(source, type, position, slice);
      for (unsigned line = 0; line < lineCount && broadcasts; ++line)
        readElements(source, type, {getBroadcastLane(source, position.lane + line), position.elementIndex},
                     slice.subspan(line, 1));
    }
    return values;
  }

  /// Returns A expanded to a dense matrix. A stores two of every four elements along k, and the same lane of src2
  /// holds a 2-bit index for each.
  std::vector<double> readSparseFactor() const {
    const unsigned size = shape_.size, packedDepth = shape_.depth / 2;
    const std::vector<double> packed = readFactor(0, shape_.a, packedDepth);
    const unsigned bitsPerSet = 2 * inst_.src[0].dwordCount * 32 / getBitWidth(shape_.a);
    const unsigned firstBit = getIndexSet() * bitsPerSet % 32;
    std::vector<double> values(size_t{size} * shape_.depth);
    for (unsigned k = 0; k < packedDepth; ++k) {
      const auto [lane, elementIndex] = getFactorPosition(shape_.a, k, packedDepth);
      for (unsigned row = 0; row < size; ++row) {
        const unsigned index =
            extractBits(wave_.getVector(inst_.src[2])[lane + row], firstBit + 2 * elementIndex, 2);
        values[(k / 2 * 4 + index) * size + row] += packed[k * size + row];
      }
    }
    return values;
  }

  /// Returns which of the index sets in src2 is used: abid if cbsz is 0, or index_key on gfx12.
  unsigned getIndexSet() const {
    if (!isMfma_) return extractBits(inst_.fields.control, 0, 2);
    return extractBits(inst_.fields.control, 0, 2) == 0 ? extractBits(inst_.fields.control, 4, 2) : 0;
  }

  /// Multiplies `values` by their scale factors. Each lane of `scales` holds the factor for one row or column and
  /// one block of k, in the byte that op_sel selects.
  void applyScales(Operand scales, std::span<double> values) const {
    const bool isFloatConstant = scales.code.isInlineFloat();
    const unsigned firstBit =
        isFloatConstant ? 23
                        : (scales.mods & isa::mod::kHigh ? 8 : 0) + (scales.mods & isa::mod::kOpSelHi ? 16 : 0);
    const Lanes lanes = readLanes(wave_, inst_, scales);
    const unsigned size = shape_.size;
    for (unsigned lane = 0; lane < 64; ++lane) {
      const double scale = decodeScale(extractBits(lanes[lane], firstBit, 8));
      for (unsigned k = 0; k < kScaleBlockSize; ++k)
        values[(lane / size * kScaleBlockSize + k) * size + lane % size] *= scale;
    }
  }

  /// Returns the position of element `k` of the first row or column, in an operand that stores `depth` elements
  /// along k. The other rows or columns are in the following lanes.
  ElementPosition getFactorPosition(Element type, unsigned k, unsigned depth) const {
    if (isMfma_) {
      // In an operand of eight registers, the first four hold the first half of k.
      const unsigned lineCount = shape_.size * shape_.blockCount, elementsPerLane = depth * lineCount / 64;
      const unsigned runLength = elementsPerLane * getBitWidth(type) == 256 ? elementsPerLane / 2 : elementsPerLane,
                     groupCount = 64 / lineCount;
      return {lineCount * (k / runLength % groupCount), k / (runLength * groupCount) * runLength + k % runLength};
    }
    if (hasReplicatedOperands()) return {0, k};
    // gfx12: wave32 alternates between its two 16-lane rows in runs of 64 bits, or of a lane's whole data if that
    // is shorter. Wave64 moves the second half of each lane's elements up by 32 lanes, unless they occupy only one
    // register. In a sparse product, B has runs of 128 bits.
    const unsigned runBits = isSparse_ && depth == shape_.depth ? 128 : 64;
    const unsigned elementsPerLane = depth / 2, runLength = std::min(elementsPerLane, runBits / getBitWidth(type));
    const ElementPosition position{16 * (k / runLength % 2), k / (2 * runLength) * runLength + k % runLength};
    if (wave_.size == 32 || elementsPerLane * getBitWidth(type) == 32) return position;
    return {position.lane + 32 * (position.elementIndex / (elementsPerLane / 2)),
            position.elementIndex % (elementsPerLane / 2)};
  }

  unsigned getBroadcastLane(unsigned source, unsigned lane) const {
    const uint32_t control = broadcastControl_;
    if (source == 0) {
      const unsigned lanesPerGroup = std::min(64u, (64u / shape_.blockCount) << extractBits(control, 0, 3));
      const unsigned lanesPerBlock = 64 / shape_.blockCount;
      return lane / lanesPerGroup * lanesPerGroup +
             (extractBits(control, 4, 4) * lanesPerBlock + lane % lanesPerBlock) % lanesPerGroup;
    }
    switch (const unsigned pattern = extractBits(control, 8, 3)) {
      case 0: return lane;
      case 1:
      case 2: return lane % 32 + 32 * (pattern - 1);
      case 3: return (lane + 16) % 64;
      default: return lane % 16 + 16 * (pattern - 4);
    }
  }

  /// Returns the position of the first column of `row` in result block `block`.
  ElementPosition getResultPosition(unsigned block, unsigned row) const {
    const unsigned size = shape_.size;
    if (isMfma_) {
      if (shape_.result == Element::F64 && size == 4) return {4 * block + 16 * row, 0};
      const unsigned height = shape_.result == Element::F64 ? 1 : 4;
      const unsigned blocksPerRegister = std::max(64 * height / (size * size), 1u);
      const unsigned rowsPerRegister = 64 / blocksPerRegister / size;
      const unsigned groupCount = size / (height * rowsPerRegister);
      return {
          size * (row / height % rowsPerRegister + rowsPerRegister * (block % blocksPerRegister)),
          row % height + height * (row / (height * rowsPerRegister) + groupCount * (block / blocksPerRegister))};
    }
    if (hasReplicatedOperands()) {
      // A 16-bit result occupies a whole register, and op_sel selects the half.
      const unsigned rowsPerRegister = wave_.size / 16, elementIndex = row / rowsPerRegister;
      const unsigned halfIndex = inst_.src[2].mods & isa::mod::kHigh ? 1 : 0;
      return {16 * (row % rowsPerRegister),
              getBitWidth(shape_.result) == 16 ? 2 * elementIndex + halfIndex : elementIndex};
    }
    if (wave_.size == 32) return {16 * (row / 8), row % 8};
    return {16 * (row / 8) + 32 * (row / 4 % 2), row % 4};
  }

  /// Decodes element `first.elementIndex` of consecutive lanes, starting at `first.lane`, into `values`.
  template <typename Decode>
  void decodeElements(Operand operand, Element type, ElementPosition first, std::span<double> values,
                      Decode decode) const {
    const unsigned bitWidth = getBitWidth(type), start = first.elementIndex * bitWidth;
    if (!isVectorRegister(operand)) {
      const ValueType constant = type == Element::F64    ? ValueType::F64
                                 : type == Element::F16  ? ValueType::F16
                                 : type == Element::Bf16 ? ValueType::Bf16Pair
                                                         : ValueType::F32;
      std::ranges::fill(values, decode(readScalar(wave_, inst_, operand, constant)));
      return;
    }
    const uint32_t* low = &wave_.getVector(operand, start / 32)[first.lane];
    const uint32_t* high = &wave_.getVector(operand, (start + bitWidth - 1) / 32)[first.lane];
    // Each decoder ignores the bits above its element.
    for (size_t i = 0; i < values.size(); ++i) values[i] = decode(joinHalves(low[i], high[i]) >> start % 32);
  }

  void readElements(unsigned source, Element type, ElementPosition first, std::span<double> values) const {
    const Operand operand = isSparse_ && source == 2 ? inst_.dst[0] : inst_.src[source];
    const auto readWithDecoder = [&](auto decode) { decodeElements(operand, type, first, values, decode); };
    switch (type) {
      case Element::I32: return readWithDecoder([](int32_t bits) { return bits; });
      case Element::I8: return readWithDecoder([](int8_t bits) { return bits; });
      case Element::Iu8:
      case Element::Iu4:
        return readWithDecoder(
            [width = getBitWidth(type), isSigned = hasModifier(source, isa::mod::kNeg)](uint32_t bits) {
              return isSigned ? int(signExtend(bits, width)) : int(extractBits(bits, 0, width));
            });
      case Element::F64:
        return readWithDecoder([sign = extractBits(inst_.fields.control, 8 + source, 1) ? -1 : 1](uint64_t bits) {
          return std::bit_cast<double>(bits) * sign;
        });
      case Element::Xf32:
        return readWithDecoder([](uint32_t bits) { return std::bit_cast<float>(bits & 0xffffe000); });
      case Element::Fp8:
      case Element::Bf8:
        return readWithDecoder([format = (type == Element::Fp8 ? getFp8Format : getBf8Format)(
                                    hasOcpFp8(wave_.target))](uint32_t bits) { return widenFloat(bits, format); });
      case Element::Fp6: return readWithDecoder([](uint32_t bits) { return widenFloat(bits, kFp6); });
      case Element::Bf6: return readWithDecoder([](uint32_t bits) { return widenFloat(bits, kBf6); });
      case Element::Fp4: return readWithDecoder([](uint32_t bits) { return widenFloat(bits, kFp4); });
      case Element::F32: readWithDecoder([](uint32_t bits) { return std::bit_cast<float>(bits); }); break;
      case Element::F16: readWithDecoder([](uint32_t bits) { return widenFloat(bits, kF16); }); break;
      case Element::Bf16: readWithDecoder([](uint32_t bits) { return widenFloat(bits, kBf16); }); break;
    }
    applySignModifiers(source, first.elementIndex, values);
  }

  /// Applies neg_lo and neg_hi, which negate the even and odd elements of A and B. For C they mean neg and abs.
  void applySignModifiers(unsigned source, unsigned elementIndex, std::span<double> values) const {
    if (source == 2 && hasModifier(2, isa::mod::kNegHigh))
      for (double& value : values) value = std::fabs(value);
    if (hasModifier(source, source < 2 && elementIndex % 2 ? isa::mod::kNegHigh : isa::mod::kNeg))
      for (double& value : values) value = -value;
  }

  void storeElements(std::vector<Lanes>& registers, ElementPosition first, std::span<const double> values) const {
    const auto writeWithEncoder = [&](unsigned index, auto encode) {
      uint32_t* word = &registers[index][first.lane];
      for (size_t i = 0; i < values.size(); ++i) word[i] = encode(values[i], word[i]);
    };
    if (shape_.result == Element::F64) {
      for (const unsigned half : {0, 1})
        writeWithEncoder(2 * first.elementIndex + half,
                         [=](double value, uint32_t) { return std::bit_cast<uint64_t>(value) >> 32 * half; });
    } else if (shape_.result == Element::F32) {
      writeWithEncoder(first.elementIndex,
                       [](double value, uint32_t) { return std::bit_cast<uint32_t>(float(value)); });
    } else if (shape_.result == Element::I32) {
      writeWithEncoder(first.elementIndex,
                       [clamps = inst_.fields.flags & isa::flag::kClamp](double value, uint32_t) {
                         return clamps ? convertToInteger<int32_t>(value) : int64_t(value);
                       });
    } else {
      writeWithEncoder(
          first.elementIndex / 2, [&, shift = first.elementIndex % 2 * 16](double value, uint32_t old) {
            return (old & ~(0xffffu << shift)) | narrowFloat(value, shape_.result == Element::F16 ? kF16 : kBf16)
                                                     << shift;
          });
    }
  }

  Wave& wave_;
  const Inst& inst_;
  const MatrixShape shape_;
  const bool isMfma_, isSparse_;
  const uint32_t broadcastControl_;  // cbsz, abid and blgp, or 0 if they do not control broadcasting
};

/// Parses and removes the number at the start of `text` and one following separator.
unsigned consumeNumber(std::string_view& text) {
  unsigned number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
  for (const std::string_view separator : {"x", "b_", "_"})
    if (removePrefix(text, separator)) break;
  return number;
}

std::optional<Element> consumeElementType(std::string_view& text) {
  const ElementRow* row = findRow(kElements, text.substr(0, text.find('_')));
  if (!row) return std::nullopt;
  text.remove_prefix(std::min(text.size(), row->mnemonics.size() + 1));
  return row->element;
}

std::optional<Element> selectFormat(unsigned code) {
  return code < std::size(kSelectableFormats) ? std::optional(kSelectableFormats[code]) : std::nullopt;
}

}  // namespace

DecodedInst::Handler bindMatrix(DecodedInst& decoded, std::string_view name, const Target& /*target*/) {
  const isa::OpInfo& info = isa::getOpInfo(decoded.inst.op);
  if (!info.hasTrait(isa::trait::kMfma | isa::trait::kWmma)) return nullptr;
  const bool isMfma = info.hasTrait(isa::trait::kMfma);
  name.remove_prefix(name.find('_', 2) + 1);
  removePrefix(name, "scale_");
  const std::optional<Element> result = consumeElementType(name);
  const unsigned size = consumeNumber(name);
  consumeNumber(name);
  const unsigned depth = consumeNumber(name);
  if (containsSubstring(name, "b_")) consumeNumber(name);
  const uint32_t control = decoded.inst.fields.control;
  const bool selectsFormats = name == "f8f6f4";
  const std::optional<Element> a =
      selectsFormats ? selectFormat(extractBits(control, 0, 3)) : consumeElementType(name);
  const std::optional<Element> b = selectsFormats ? selectFormat(extractBits(control, 8, 3))
                                   : name.empty() ? a
                                                  : consumeElementType(name);
  decoded.handlerData = selectsFormats || info.hasTrait(isa::trait::kSparse) ? 0 : control;
  if (!result || !a || !b) return nullptr;
  // Older mnemonics omit the block count, so it is derived from the size of the destination.
  const unsigned blockCount =
      isMfma ? decoded.inst.dst[0].dwordCount * 64 * 32 / getBitWidth(*result) / (size * size) : 1;
  decoded.matrix = {uint8_t(size), uint8_t(depth), uint8_t(blockCount), *a, *b, *result};
  return [](Wave& wave, const DecodedInst& matrixInst) { MatrixProduct(wave, matrixInst).computeProduct(); };
}

}  // namespace riptide::sim
