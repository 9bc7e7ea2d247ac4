// Builds `kOpInfos` from the rows of isa/tables at compile time, and defines the abbreviations that the rows use.
#include <initializer_list>

#include "isa/isa_names.h"
#include "isa/op.h"

namespace riptide::isa {
namespace {

constexpr OperandInfo makeOperandInfo(OperandType type, unsigned elementCount = 1) {
  using enum OperandType;
  const unsigned bits = type == None || type == Any || type == Mask ? 0
                        : is16Bit(type)                             ? 16
                        : isTwoDwords(type)                         ? 64
                                                                    : 32;
  return {type, uint8_t(elementCount), uint8_t((bits * elementCount + 31) / 32), 0};
}

constexpr OperandInfo operator*(OperandInfo element, unsigned count) {
  return makeOperandInfo(element.type, count);
}

template <uint8_t kBanks>
constexpr OperandInfo restrictToBanks(OperandInfo info) {
  info.banks = kBanks;
  return info;
}

constexpr uint16_t getFormatBits(Format format) { return makeOpcode(format, 0).bits; }

constexpr uint16_t kNoOpcode = 0xffff;

/// The `when` column of a row.
struct Condition {
  FeatureRequirement requirement;

  /// Restricts the requirement to `first` and its descendants.
  constexpr Condition from(IsaName first) const { return restrictToIsas(computeDescendantMask(first.isa)); }
  /// Removes the requirement from `end` and its descendants.
  constexpr Condition until(IsaName end) const { return restrictToIsas(IsaMask(~computeDescendantMask(end.isa))); }

  constexpr Condition restrictToIsas(IsaMask mask) const {
    return {{IsaMask(requirement.isaMask & mask), requirement.feature, requirement.isEnabled}};
  }
};

// NOLINTBEGIN(readability-identifier-naming)
constexpr OperandInfo None{}, Any = makeOperandInfo(OperandType::Any), Mask = makeOperandInfo(OperandType::Mask);
constexpr OperandInfo B16 = makeOperandInfo(OperandType::B16), F16 = makeOperandInfo(OperandType::F16);
constexpr OperandInfo B32 = makeOperandInfo(OperandType::B32), F32 = makeOperandInfo(OperandType::F32);
constexpr OperandInfo B64 = makeOperandInfo(OperandType::B64), F64 = makeOperandInfo(OperandType::F64);
constexpr OperandInfo K16 = makeOperandInfo(OperandType::K16), K32 = makeOperandInfo(OperandType::K32);
constexpr OperandInfo Bf16 = makeOperandInfo(OperandType::Bf16), PkBf16 = makeOperandInfo(OperandType::PkBf16);
constexpr OperandInfo PkB16 = makeOperandInfo(OperandType::PkB16), PkF16 = makeOperandInfo(OperandType::PkF16);
constexpr OperandInfo PkB32 = makeOperandInfo(OperandType::PkB32), PkF32 = makeOperandInfo(OperandType::PkF32);

constexpr auto S = restrictToBanks<bank::kSgpr>;
constexpr auto V = restrictToBanks<bank::kVgpr>;
constexpr auto A = restrictToBanks<bank::kAgpr>;
constexpr auto SC = restrictToBanks<bank::kSgpr | bank::kConstant>;
constexpr auto Acc = restrictToBanks<bank::kVgpr | bank::kAgpr | bank::kConstant>;

using namespace isa_names;

constexpr uint16_t none = kNoOpcode;
constexpr uint16_t vop2 = getFormatBits(Format::Vop2), vop3 = getFormatBits(Format::Vop3);

using namespace trait;
constexpr uint64_t Commutes = kCommutes, ReadsScc = kReadsScc, WritesScc = kWritesScc, ReadsExec = kReadsExec,
                   WritesExec = kWritesExec, IgnoresExec = kIgnoresExec, ReadsVcc = kReadsVcc, ReadsM0 = kReadsM0,
                   WritesM0 = kWritesM0, ReadsDst = kReadsDst, WritesSrc0 = kWritesSrc0,
                   EarlyClobber = kEarlyClobber, Branch = kBranch, Mods = kMods, Clamp = kClamp, Omod = kOmod,
                   OpSel = kOpSel, True16 = kTrue16, NoE64 = kNoE64, Sdwa = kSdwa, Dpp = kDpp,
                   ByteSelect = kByteSelect, Trans = kTrans, Double = kDouble, Dot = kDot, Mix = kMix, Mfma = kMfma,
                   Wmma = kWmma, Sparse = kSparse, Scaled = kScaled, Load = kLoad, Store = kStore, Atomic = kAtomic,
                   TwoOffsets = kTwoOffsets, AlwaysGds = kAlwaysGds, ToLds = kToLds, Gather = kGather, Bvh = kBvh,
                   ImageOffset = kImageOffset, ImageBias = kImageBias, ImageCompare = kImageCompare,
                   ImageDerivatives = kImageDerivatives, ImageG16 = kImageG16, ImageLod = kImageLod,
                   SignedImmediate = kSignedImmediate;

constexpr Condition always{};
// NOLINTEND(readability-identifier-naming)

constexpr IsaMask kAllIsaMask = computeDescendantMask(kRootIsa);
constexpr Condition requireFeature(Feature feature) { return {{kAllIsaMask, feature, true}}; }
constexpr Condition excludeFeature(Feature feature) { return {{kAllIsaMask, feature, false}}; }

/// An entry in the source list of a row: an operand or an immediate.
struct Source {
  constexpr Source(OperandInfo info) : operand(info) {}  // NOLINT(google-explicit-constructor)
  constexpr Source(Immediate kind) : immediate(kind) {}  // NOLINT(google-explicit-constructor)
  OperandInfo operand;
  Immediate immediate = Immediate::None;
};

constexpr uint8_t kVectorBanks = bank::kVgpr | bank::kAgpr;

constexpr uint8_t getDefaultDstBanks(const OpInfo& opInfo, OperandType type) {
  if (isScalarFormat(opInfo.format) || type == OperandType::Mask) return bank::kSgpr;
  return isDsOrVectorMemory(opInfo.format) || opInfo.hasTrait(kMfma) ? kVectorBanks : bank::kVgpr;
}

constexpr uint8_t getDefaultSrcBanks(const OpInfo& opInfo, OperandType type, unsigned index) {
  if (type == OperandType::None) return 0;
  if (type == OperandType::K16 || type == OperandType::K32) return bank::kConstant;
  if (opInfo.format == Format::Smem || opInfo.format == Format::Sopk || type == OperandType::Mask)
    return bank::kSgpr;
  if (isScalarAlu(opInfo.format)) return bank::kSgpr | bank::kConstant;
  if (opInfo.hasTrait(kMfma) && index < 2) return kVectorBanks;
  if (opInfo.hasTrait(kWmma) || opInfo.format == Format::Export) return bank::kVgpr;
  if (isVectorAlu(opInfo.format)) return bank::kSgpr | bank::kVgpr | bank::kConstant;
  if (index == 0) return bank::kVgpr;
  if (index == 1 || opInfo.format == Format::Ds) return kVectorBanks;
  return isBuffer(opInfo.format) && index == 3 ? bank::kSgpr | bank::kConstant : bank::kSgpr;
}

constexpr OpInfo makeRow(Format format, std::initializer_list<OperandInfo> results,
                         std::initializer_list<Source> sources, Condition condition, uint64_t traits,
                         std::initializer_list<IsaOverride<uint16_t>> opcodes) {
  OpInfo opInfo{.traits = traits, .format = format, .requirement = condition.requirement};
  if (!isScalarFormat(format) && !opInfo.hasTrait(kIgnoresExec)) opInfo.traits |= kReadsExec;
  for (OperandInfo result : results) {
    if (result.banks == 0) result.banks = getDefaultDstBanks(opInfo, result.type);
    opInfo.dst[opInfo.dstCount++] = result;
  }
  for (Source source : sources) {
    opInfo.immediate = source.immediate;
    if (source.immediate != Immediate::None) break;
    if (source.operand.banks == 0)
      source.operand.banks = getDefaultSrcBanks(opInfo, source.operand.type, opInfo.srcCount);
    opInfo.src[opInfo.srcCount++] = source.operand;
  }
  uint16_t cells[kIsaCount] = {kNoOpcode};
  resolveOverrides(cells, opcodes);
  Opcode* column = opInfo.opcodes;
  for (const uint16_t cell : cells) {
    const bool hasOwnFormat = Opcode{cell}.getFormat() != Format::None;
    (column++)->bits = cell == kNoOpcode ? 0 : hasOwnFormat ? cell : cell | getFormatBits(format);
  }
  return opInfo;
}

#define LIST(...) {__VA_ARGS__}
#define needs(feature) requireFeature(Feature::feature)
#define unless(feature) excludeFeature(Feature::feature)

// Each row is a constant of its own, because compilers limit the steps of one constant expression.
#define OP(name, format, results, sources, when, traits, ...) \
  constexpr OpInfo kRow_##name = makeRow(Format::format, LIST results, LIST sources, when, traits, {__VA_ARGS__});
#include "isa/tables/all.def"
#undef OP

constexpr std::array<OpInfo, kOpCount> kRows = {
    OpInfo{},
#define OP(name, ...) kRow_##name,
#include "isa/tables/all.def"
#undef OP
};

constexpr std::array<OpInfo, kOpCount> addCommutedOps(std::array<OpInfo, kOpCount> rows) {
  for (unsigned op = 0; op < kOpCount; ++op)
    if (rows[op].hasTrait(kCommutes)) rows[op].commutedOp = Op(op);
#define SWAP(first, second)                          \
  rows[unsigned(Op::first)].commutedOp = Op::second; \
  rows[unsigned(Op::second)].commutedOp = Op::first;
#include "isa/tables/swaps.def"
#undef SWAP
  return rows;
}

}  // namespace

alignas(64) constinit const std::array<OpInfo, kOpCount> kOpInfos = addCommutedOps(kRows);

}  // namespace riptide::isa
