// Each value is a hash of its address and a seed from InputParameters, so memory can be filled in any order.
#include "difftest/inputs.h"

#include <algorithm>
#include <utility>

#include "sim/loader/code_object.h"
#include "sim/support/address_map.h"
#include "sim/support/bytes.h"
#include "sim/support/floats.h"

namespace riptide::difftest {
namespace {

using namespace sim;
using Kind = ScalarType::Kind;

/// Address layout: each pointee has a region of 2^kRegionBits bytes, with 2^kInstanceCountBits instances that are
/// 2^kInstanceBits bytes apart.
constexpr unsigned kRegionBits = 36;
constexpr unsigned kInstanceBits = 24;
constexpr unsigned kInstanceCountBits = 6;
constexpr uint64_t kFirstRegion = 0x100;
/// A pointee starts this many bytes below a multiple of 4 GiB, which exposes a dropped carry in address arithmetic.
constexpr uint64_t kBytesBeforeBoundary = 256;
constexpr uint64_t kPointeeOffset = (uint64_t{1} << (kRegionBits - 1)) - kBytesBeforeBoundary;

/// Key spaces: an argument's key is below all addresses, a field's key is its address, and an array dword's key is
/// its address plus `kArrayKey`.
constexpr uint64_t kArrayKey = uint64_t{1} << 63;
constexpr unsigned kElementKeyBits = 28;

constexpr unsigned kLdsSpace = 3, kScratchSpace = 5, kConstant32Space = 6;
/// Larger slots keep more accesses within their pointee, but each trial initialises and compares every slot.
constexpr uint32_t kScratchSlotBytes = 2048;
/// Further pointees share the first slot, which keeps the LDS slots from becoming too small.
constexpr size_t kMaxSlotCount = 16;

/// The runtime's grid-wide barrier. Work-groups run sequentially, so its work-group count is set to 1.
constexpr uint64_t kGridBarrierAddress = kServicesAddress + (uint64_t{2} << 36);
constexpr unsigned kArrivalCountOffset = 32, kGroupCountOffset = 40;

/// Returns a value of magnitude near 1, or occasionally a round constant that code commonly compares with.
double generateFiniteFloat(uint64_t random) {
  constexpr double kRoundValues[] = {0, 1, 1, -1, 0.5, 2, 3, 100};
  if (random % 16 == 0) return pickElement(kRoundValues, random >> 8);
  const double magnitude = std::ldexp(1 + double(random >> 12) * 0x1p-52, int(extractBits(random, 4, 3)) - 5);
  return extractBits(random, 7, 2) == 0 ? -magnitude : magnitude;
}

double generateExtremeFloat(ScalarType type, uint64_t random) {
  constexpr double kSpecialValues[] = {INFINITY, -INFINITY, NAN, -0.0};
  if (random % 16 == 0) return pickElement(kSpecialValues, random >> 8);
  const int range = type.bits == 64 ? 1040 : type.bits == 16 && type.kind == Kind::Float ? 18 : 135;
  const int maxExponent = extractBits(random, 4, 1) ? range : std::min(range, 24);
  return std::ldexp(generateFiniteFloat(hashCombine(random, 0)),
                    int(extractBits(random, 8, 16) % (2 * maxExponent)) - maxExponent);
}

double generateFloat(ScalarType type, FloatDistribution floats, uint64_t random) {
  using enum FloatDistribution::Kind;
  const double number = floats.kind == Halves                       ? (int(random % 13) - 4) / 2.0
                        : floats.kind == Extreme && random % 5 == 0 ? generateExtremeFloat(type, random)
                        : floats.kind == Positive                   ? std::fabs(generateFiniteFloat(random))
                                                                    : generateFiniteFloat(random);
  return floats.exponent ? std::ldexp(number, floats.exponent) : number;
}

bool isFloat(ScalarType type) { return type.kind == Kind::Float || type.kind == Kind::Bfloat; }
bool isSizeDistribution(IntegerDistribution distribution) {
  return distribution != IntegerDistribution::Random && distribution != IntegerDistribution::Dense;
}

uint64_t getArgumentKey(size_t parameter, const Member& member, unsigned element) {
  return uint64_t{parameter} << kElementKeyBits | (8 * member.offset + element);
}

/// Returns bits that are a value of moderate magnitude in every float format, for data of unknown type.
uint64_t makeFloatlikeBits(uint64_t random) { return (random & 0x83bf'83bf'83bf'83bf) | 0x3c01'3c01'3c01'3c01; }

uint64_t getRegionIndex(uint64_t address) { return (address >> kRegionBits) - kFirstRegion; }
bool isMutableScalar(ScalarType type) { return type.kind != Kind::Pointer && type.bits <= 64; }

/// Writes the part of `value` that lies within `bytes`. `offset` may be negative, in two's complement.
void writeClippedScalar(ScalarType type, uint64_t value, uint64_t offset, std::span<uint8_t> bytes) {
  if (type.getByteSize() <= 8 && offset < bytes.size() && offset + type.getByteSize() <= bytes.size())
    return copyBytes(&bytes[offset], &value, type.getByteSize());
  for (unsigned i = 0; i < type.getByteSize(); ++i)
    if (offset + i < bytes.size()) bytes[offset + i] = i < 8 ? value >> 8 * i : 0;
}

Slots collectSlots(const Signature& signature, unsigned addressSpace) {
  Slots slots;
  for (uint32_t i = 0; i < signature.pointees.size() && slots.pointees.size() < kMaxSlotCount; ++i)
    if (signature.pointees[i].addressSpace == addressSpace) slots.pointees.push_back(i);
  return slots;
}

uint32_t getSlotAddress(const Slots& slots, uint32_t pointee) {
  const size_t index = std::ranges::find(slots.pointees, pointee) - slots.pointees.begin();
  return slots.start + slots.size * (index == slots.pointees.size() ? 0 : index);
}

}  // namespace

InputGenerator::InputGenerator(const Signature& signature, InputParameters parameters, uint32_t ldsStart,
                               uint32_t ldsEnd)
    : signature_(signature),
      parameters_(std::move(parameters)),
      lds_(collectSlots(signature, kLdsSpace)),
      scratch_(collectSlots(signature, kScratchSpace)) {
  lds_.start = std::min<uint32_t>(roundUp(ldsStart, 256), ldsEnd);
  lds_.size = (ldsEnd - lds_.start) / std::max<size_t>(lds_.pointees.size(), 1) / 256 * 256;
  scratch_.start = scratch_.size = kScratchSlotBytes;
  for (const auto& [key, value] : parameters_.values)
    if (key & kArrayKey) patchDword(key - kArrayKey, value);
  patchDword(kGridBarrierAddress + kArrivalCountOffset, 0);
  patchDword(kGridBarrierAddress + kGroupCountOffset, 1);
}

Extent InputGenerator::getKernelWorkgroupSize(unsigned waveSize) const {
  if (parameters_.workgroupSize) {
    const auto [x, y, z] = *parameters_.workgroupSize;
    const uint32_t size = x * y * z;
    const bool isAllowed = size >= signature_.minWorkgroupSize && size <= signature_.maxWorkgroupSize;
    if (isAllowed && (!signature_.needsAllLanes || size % waveSize == 0)) return {x, y, z};
  }
  const LaneSelection lanes = parameters_.lanes;
  const uint64_t random = hashCombine(parameters_.sizeSeed, 1);
  // A declared maximum is usually the work-group size that the kernel is designed for.
  const bool isLimited = signature_.maxWorkgroupSize < 1024;
  const uint32_t fullSize = isLimited ? signature_.maxWorkgroupSize : 128;
  const uint32_t partialSize =
      isLimited && extractBits(random, 9, 1) ? fullSize : pickElement({40u, 64u, 96u}, random);
  uint32_t requestedSize = lanes == LaneSelection::One ? 1 : lanes == LaneSelection::All ? fullSize : partialSize;
  if (signature_.needsAllLanes) requestedSize = roundUp(requestedSize, waveSize);
  const uint32_t size = std::min(std::max(requestedSize, signature_.minWorkgroupSize), signature_.maxWorkgroupSize);
  const uint32_t rowCount = lanes == LaneSelection::Some && size % 8 == 0 && extractBits(random, 8, 1) ? 4 : 1;
  return {size / rowCount, rowCount, 1};
}

Grid InputGenerator::getGrid(unsigned waveSize) const {
  Grid grid;
  if (signature_.requiredWorkgroupSize) {
    grid.workgroupSize = *signature_.requiredWorkgroupSize;
  } else if (signature_.convention == Signature::Convention::Kernel) {
    grid.workgroupSize = getKernelWorkgroupSize(waveSize);
  } else {
    // A graphics stage is limited to one wave, whose size is not part of the signature.
    const bool isGraphics =
        signature_.convention == Signature::Convention::Shader && signature_.stage != Signature::Stage::Compute;
    grid.workgroupSize[0] = isGraphics ? waveSize : std::min(waveSize, signature_.maxWorkgroupSize);
  }
  for (unsigned axis = 0; axis < 3; ++axis)
    grid.size[axis] = grid.workgroupSize[axis] *
                      (parameters_.groupsBefore[axis] + parameters_.groups[axis] + parameters_.groupsAfter[axis]);
  std::ranges::copy(parameters_.offset, grid.offset.begin());
  return grid;
}

uint64_t InputGenerator::getActiveLanes(unsigned waveSize) const {
  const LaneSelection lanes = signature_.needsAllLanes ? LaneSelection::All : parameters_.lanes;
  const auto [x, y, z] = getGrid(waveSize).workgroupSize;
  const unsigned count = std::clamp<uint64_t>(uint64_t{x} * y * z, 1, waveSize);
  const uint64_t oneLaneMask = uint64_t{1} << hashCombine(getSeed(), 2) % count;
  return lanes == LaneSelection::One
             ? oneLaneMask
             : (lanes == LaneSelection::All ? ~uint64_t{0} : hashCombine(getSeed(), 3) | oneLaneMask) &
                   makeLowMask(count);
}

void InputGenerator::freezeDword(uint64_t address, uint32_t dword) {
  patchDword(address, dword);
  frozenDwords_[address] = dword;
}

uint64_t InputGenerator::getInstanceAddress(uint32_t pointee, unsigned instance) const {
  return ((kFirstRegion + pointee) << kRegionBits) + kPointeeOffset + (uint64_t{instance} << kInstanceBits);
}

uint64_t InputGenerator::generateInteger(IntegerDistribution distribution, unsigned bits, uint64_t random) const {
  constexpr IntegerDistribution kMixture[] = {
      IntegerDistribution::Zeros, IntegerDistribution::Tiny,     IntegerDistribution::Tiny,
      IntegerDistribution::Small, IntegerDistribution::Sizes,    IntegerDistribution::Sizes,
      IntegerDistribution::Sizes, IntegerDistribution::Tiles,    IntegerDistribution::Equal,
      IntegerDistribution::Large, IntegerDistribution::Negative, IntegerDistribution::Lengths};
  constexpr uint64_t kSizes[] = {1, 2, 4, 8, 16, 16, 24, 32, 32, 48, 64, 64, 100, 128, 256, 300};
  // An 8-bit integer is often a boolean.
  if (bits == 8 && isOneOf<IntegerDistribution::Sizes, IntegerDistribution::Tiles, IntegerDistribution::Equal,
                           IntegerDistribution::Large>(distribution))
    return random % 2;
  switch (distribution) {
    case IntegerDistribution::Zeros: return 0;
    case IntegerDistribution::Tiny: return random % 3;
    case IntegerDistribution::SmallNonzero: return 1 + random % 4;
    case IntegerDistribution::Shapes:
      return random % 3 ? pickElement({1, 1, 1, 2, 3}, random >> 8) : pickElement(kSizes, random >> 8);
    case IntegerDistribution::Small: return random % 16;
    case IntegerDistribution::Equal: return pickElement({256, 64, 128, 32, 512, 100, 16}, parameters_.sizeSeed / 3);
    case IntegerDistribution::Large:
      return pickElement({4096, 1024, 3000, 8200}, parameters_.sizeSeed / kProfileCount);
    case IntegerDistribution::Tiles: return pickElement({32, 64, 128, 256, 256, 512, 1024}, random);
    case IntegerDistribution::Negative: return -(random % 20);
    case IntegerDistribution::Lengths: return (random >> 8) % pickElement({32, 64, 64, 300}, random);
    case IntegerDistribution::Edges:
      return ((uint64_t{1} << (random >> 8) % bits) + random % 3 - 1) * (extractBits(random, 32, 2) ? 1 : -1);
    case IntegerDistribution::Sizes: return pickElement(kSizes, random);
    case IntegerDistribution::Mixed: return generateInteger(pickElement(kMixture, random), bits, random >> 16);
    case IntegerDistribution::Dense: return random | hashCombine(random, 0);
    case IntegerDistribution::Floatlike: return makeFloatlikeBits(random);
    default: return random;
  }
}

uint64_t InputGenerator::generatePointer(ScalarType type, unsigned instance, uint64_t random) const {
  if (type.addressSpace == kLdsSpace) return getSlotAddress(lds_, type.pointee);
  if (type.addressSpace == kScratchSpace) return getSlotAddress(scratch_, type.pointee);
  if (type.addressSpace == kConstant32Space) return uint64_t{type.pointee + 1} << 20;
  const Pointee& pointee = signature_.pointees[type.pointee];
  if (pointee.mayBeNull && random % 8 < parameters_.nullEighths) return 0;
  if (!pointee.callees.empty()) return getCalleeAddress(pointee.callees[(random >> 8) % pointee.callees.size()]);
  // A pointer in a linked structure targets a random instance, because its own instance would form a cycle.
  return getInstanceAddress(type.pointee,
                            pointee.isSelfReferential ? extractBits(random, 8, kInstanceCountBits) : instance);
}

uint64_t InputGenerator::generateScalar(ScalarType type, ArrayDistribution contents, unsigned instance,
                                        uint64_t random) const {
  if (type.kind == Kind::Pointer) return generatePointer(type, instance, random);
  if (type.kind == Kind::Integer)
    return type.bits == 1 ? random & 1
                          : generateInteger(contents.integers, type.bits, random) & makeLowMask(type.bits);
  const double number = generateFloat(type, contents.floats, random);
  return type.bits == 16   ? narrowFloat(number, type.kind == Kind::Float ? kF16 : kBf16)
         : type.bits == 32 ? std::bit_cast<uint32_t>(float(number))
                           : std::bit_cast<uint64_t>(number);
}

std::vector<uint8_t> InputGenerator::generateArgument(size_t parameter, const Member& member, unsigned element,
                                                      unsigned lane) const {
  const IntegerDistribution distribution = parameters_.arguments;
  const uint64_t seed = member.type.kind == Kind::Integer && isSizeDistribution(distribution)
                            ? parameters_.sizeSeed
                            : parameters_.dataSeed;
  const uint64_t random =
      hashCombine(hashCombine(hashCombine(seed, parameter), joinHalves(member.offset, element)), lane);
  std::vector<uint8_t> bytes(member.type.getByteSize());
  const std::vector<uint64_t>& candidateValues = signature_.parameters[parameter].candidateValues;
  if (const auto found = parameters_.values.find(getArgumentKey(parameter, member, element));
      found != parameters_.values.end()) {
    writeValueAt(bytes, 0, found->second, bytes.size());
  } else if (!candidateValues.empty() && distribution != IntegerDistribution::Random) {
    writeValueAt(bytes, 0, candidateValues[random % candidateValues.size()] & makeLowMask(member.type.bits),
                 bytes.size());
  } else {
    // The exponent scale applies only to arrays; scaling a factor too would overflow or underflow their product.
    const ArrayDistribution contents{distribution, {parameters_.arrays.floats.kind}};
    for (size_t byteOffset = 0;
         byteOffset < bytes.size() && (byteOffset == 0 || distribution == IntegerDistribution::Random);
         byteOffset += 8)
      writeValueAt(bytes, byteOffset, generateScalar(member.type, contents, lane, hashCombine(random, byteOffset)),
                   std::min<size_t>(8, bytes.size() - byteOffset));
  }
  return bytes;
}

uint64_t InputGenerator::generateScalarAt(ScalarType type, ArrayDistribution contents, uint64_t elementAddress,
                                          uint64_t seed) const {
  if (isFloat(type) && contents.floats.kind == FloatDistribution::Kind::Zeros) return 0;
  return generateScalar(type, contents,
                        extractBits(elementAddress - kPointeeOffset, kInstanceBits, kInstanceCountBits),
                        hashCombine(seed, elementAddress));
}

ArrayDistribution InputGenerator::getDistributionAt(uint64_t address) const {
  // A shader reaches its descriptor tables through 32-bit pointers, and all descriptors must be distinct.
  if (signature_.convention == Signature::Convention::Shader && (address >> 32 == 0 || address >> 47 != 0))
    return {IntegerDistribution::Floatlike};
  const uint64_t region = getRegionIndex(address);
  if (const auto found = parameters_.arrayOverrides.find(region); found != parameters_.arrayOverrides.end())
    return found->second;
  if (parameters_.arrays.integers != IntegerDistribution::Varied) return parameters_.arrays;
  constexpr IntegerDistribution kDistributions[] = {IntegerDistribution::Zeros,     IntegerDistribution::Tiny,
                                                    IntegerDistribution::Small,     IntegerDistribution::Sizes,
                                                    IntegerDistribution::Floatlike, IntegerDistribution::Floatlike,
                                                    IntegerDistribution::Random};
  return {pickElement(kDistributions, hashCombine(parameters_.sizeSeed, region)), parameters_.arrays.floats};
}

/// Returns the value of the field element at `offset` in the instance of `pointee` at address `start`.
uint64_t InputGenerator::generateField(uint32_t pointee, ScalarType type, uint32_t offset, uint64_t start) const {
  if (const auto found = parameters_.values.find(getInstanceAddress(pointee, 0) + offset);
      found != parameters_.values.end())
    return found->second;
  ArrayDistribution contents = getDistributionAt(start);
  // A pointee that is also indexed is treated as an array.
  const bool isArray = parameters_.arrayOverrides.contains(pointee) ||
                       (signature_.pointees[pointee].element && contents.integers == IntegerDistribution::Dense);
  if (!isArray) contents.integers = parameters_.fields;
  const bool usesSizeSeed = type.kind == Kind::Integer && !isArray && isSizeDistribution(contents.integers);
  return generateScalarAt(type, contents, start + offset,
                          usesSizeSeed ? parameters_.sizeSeed : parameters_.dataSeed);
}

void InputGenerator::fillMemory(uint64_t address, std::span<uint8_t> bytes) const {
  const std::optional<uint32_t> index = findPointee(address);
  const Pointee unknown;
  const Pointee& pointee = index ? signature_.pointees[*index] : unknown;

  const ScalarType element = pointee.element.value_or(ScalarType{});
  const unsigned stride = std::bit_ceil(element.getByteSize());
  const ArrayDistribution contents = getDistributionAt(address);
  std::ranges::fill(bytes, 0);
  for (uint64_t elementAddress = address / stride * stride; elementAddress < address + bytes.size();
       elementAddress += stride)
    writeClippedScalar(element, generateScalarAt(element, contents, elementAddress, parameters_.dataSeed),
                       elementAddress - address, bytes);

  const uint64_t start = ((address - kPointeeOffset) >> kInstanceBits << kInstanceBits) + kPointeeOffset;
  for (const Member& member : pointee.fields) {
    for (unsigned i = 0; i < member.elementCount; ++i) {
      const uint32_t offset = member.offset + i * member.type.getByteSize();
      if (start + offset < address + bytes.size() && start + offset + member.type.getByteSize() > address)
        writeClippedScalar(member.type, generateField(*index, member.type, offset, start), start + offset - address,
                           bytes);
    }
  }
  for (auto patch = patches_.lower_bound(address);
       patch != patches_.end() && patch->first + 4 <= address + bytes.size(); ++patch)
    writeValueAt(bytes, patch->first - address, patch->second, 4);
}

std::vector<ScalarInput> InputGenerator::getArgumentInputs() const {
  std::vector<ScalarInput> inputs;
  for (size_t i = 0; i < signature_.parameters.size(); ++i) {
    const Parameter& parameter = signature_.parameters[i];
    for (const Member& member : parameter.members) {
      for (unsigned element = 0; element < member.elementCount && parameter.isUsed && isMutableScalar(member.type);
           ++element) {
        std::vector<uint8_t> bytes = generateArgument(i, member, element, 0);
        bytes.resize(8);
        inputs.push_back({getArgumentKey(i, member, element), member.type, readValueAt<uint64_t>(bytes, 0)});
      }
    }
  }
  return inputs;
}

std::vector<ScalarInput> InputGenerator::getFieldInputs() const {
  std::vector<ScalarInput> inputs;
  for (uint32_t pointee = 0; pointee < signature_.pointees.size(); ++pointee) {
    const uint64_t start = getInstanceAddress(pointee, 0);
    for (const Member& member : signature_.pointees[pointee].fields) {
      for (unsigned i = 0; i < member.elementCount && isMutableScalar(member.type); ++i) {
        const uint32_t offset = member.offset + i * member.type.getByteSize();
        inputs.push_back({start + offset, member.type, generateField(pointee, member.type, offset, start)});
      }
    }
  }
  return inputs;
}

std::optional<uint32_t> InputGenerator::findPointee(uint64_t address) const {
  const uint64_t region = getRegionIndex(address);
  return region < signature_.pointees.size() ? std::optional<uint32_t>(region) : std::nullopt;
}

std::optional<ScalarInput> InputGenerator::getArrayInputAt(uint64_t address) const {
  if (const std::optional<uint32_t> index = findPointee(address)) {
    const Pointee& pointee = signature_.pointees[*index];
    const uint64_t offset = (address - kPointeeOffset) & makeLowMask(kInstanceBits);
    const auto coversOffset = [&](const Member& member) {
      return offset - member.offset < member.elementCount * member.type.getByteSize();
    };
    if (pointee.element.value_or(ScalarType{}).kind != Kind::Integer ||
        std::ranges::any_of(pointee.fields, coversOffset))
      return std::nullopt;
  }
  std::array<uint8_t, 4> bytes;
  fillMemory(address, bytes);
  return ScalarInput{kArrayKey + address, {}, readValueAt<uint32_t>(bytes, 0)};
}

void InputGenerator::fillPointee(uint32_t pointee, unsigned lane, std::span<uint8_t> bytes) const {
  fillMemory(getInstanceAddress(pointee, lane), bytes);
}

std::string InputGenerator::formatSummary(unsigned waveSize) const {
  const auto formatExtent = [](Extent extent, const std::string& delimiter) {
    return std::to_string(extent[0]) + delimiter + std::to_string(extent[1]) + delimiter +
           std::to_string(extent[2]);
  };
  std::string text = signature_.convention != Signature::Convention::Kernel
                         ? "exec mask " + formatHex(getActiveLanes(waveSize))
                         : formatExtent(parameters_.groups, "x") + " work-groups of " +
                               formatExtent(getGrid(waveSize).workgroupSize, "x") + " from (" +
                               formatExtent(parameters_.groupsBefore, ", ") + ")";
  if (parameters_.offset != Extent{}) text += ", offset by (" + formatExtent(parameters_.offset, ", ") + ")";
  const char* separator = "; arguments ";
  for (const ScalarInput& input : getArgumentInputs()) {
    const size_t parameter = input.key >> kElementKeyBits;
    const std::vector<Member>& members = signature_.parameters[parameter].members;
    if (members.size() > 1 || members[0].elementCount > 1) continue;
    text +=
        separator + std::to_string(parameter) + " = " +
        (isFloat(input.type) ? formatHex(input.value) : std::to_string(signExtend(input.value, input.type.bits)));
    separator = ", ";
  }
  return text;
}

std::string InputGenerator::describeAddress(uint64_t address) const {
  for (size_t i = 0; i < signature_.parameters.size(); ++i) {
    for (const Member& member : signature_.parameters[i].members) {
      const uint64_t offset = address - getInstanceAddress(member.type.pointee, 0);
      if (member.type.kind == Kind::Pointer && offset < kPointeeOffset)
        return formatHex(address) + " (argument " + std::to_string(i) + " + " + formatHex(offset) + ")";
    }
  }
  return formatHex(address);
}

}  // namespace riptide::difftest
