// The processor table. Each family's feature set is defined as a difference from its predecessor's.
#include <algorithm>

#include "target/target.h"

namespace riptide {
namespace {

using enum Feature;
using Set = FeatureSet;

// clang-format off
constexpr Set kGfx6 = {Movrel, ImageInsts, Gds, Gws, MemTime, MadMacF32, TrigReducedRange, AtomicMinMaxF32,
    AtomicMinMaxF64};
constexpr Set kGfx7 = kGfx6 | Set{FlatAddressSpace, UnalignedBufferAccess, Ds128, AtomicMinMaxF32Flat,
    AtomicMinMaxF64Flat};
constexpr Set kMinMaxAtomics = {AtomicMinMaxF32, AtomicMinMaxF64, AtomicMinMaxF32Flat, AtomicMinMaxF64Flat};
constexpr Set kGfx8 = (kGfx7 - kMinMaxAtomics) | Set{Insts16Bit, Sdwa, Dpp, InlineInv2Pi, VgprIndexMode,
    ScalarStores, MemRealTime, UnpackedD16};
constexpr Set kGfx810 = (kGfx8 - Set{UnpackedD16}) | Set{XnackSupport, LdsBanks16, ImageStoreD16Bug,
    ImageGather4D16Bug};

constexpr Set kGfx9Core = (kGfx8 - Set{Movrel, TrigReducedRange, UnpackedD16}) | Set{Packed16, FastFmaF32,
    AddNoCarry, ApertureRegs, GlobalInsts, XnackSupport, LoadToLds, UnalignedDsAccess, UnalignedScratchAccess,
    NegativeScratchOffsetBug};
constexpr Set kGfx9 = kGfx9Core | Set{ImageGather4D16Bug};
constexpr Set kGfx906 = kGfx9 | Set{FmaMix, FmacF32, SrameccSupport, D16LoadClearsOtherHalf, Dot1, Dot2, Dot7,
    Dot10};
constexpr Set kCdna = kGfx906 | Set{Agprs, Dot3, Dot4, Dot5, Dot6, AtomicFaddNoReturn};
constexpr Set kGfx908 = kCdna | Set{AtomicPkAddF16NoReturn, MfmaInlineLiteralBug};
constexpr Set kGfx90a = (kCdna - Set{Gds, ImageGather4D16Bug}) | Set{Gfx90aInsts, UnifiedVgprs, AlignedVgprs,
    PackedWorkitemIds, PackedF32, FmacF64, Dpp64Bit, KernargPreload, BackOffBarrier, AtomicFaddReturn,
    AtomicFaddF64, AtomicPkAddF16, AtomicMinMaxF64, AtomicMinMaxF64Flat, Shift64HighRegBug};
constexpr Set kGfx94 = (kGfx90a - Set{ImageInsts, MadMacF32}) | Set{Gfx940Insts, ArchitectedFlatScratch, LshlAddU64,
    AtomicFaddFlat, AtomicFaddDenormals, AtomicPkAddBf16Global, AtomicPkAdd16Flat, AtomicPkAdd16Lds,
    AgentScopeRemoteAtomics};
constexpr Set kGfx942 = kGfx94 | Set{Fp8Mfma, Fp8Conversions, Xf32Mfma, CvtFp8Vop1Bug};
constexpr Set kGfx950Errata = {PackedF32OpSelBug, Gfx950WaitStates};
constexpr Set kGfx950 = kGfx94 | kGfx950Errata | Set{Gfx950Insts, Fp8Mfma, Fp8Conversions, Bf16Conversions, Dot12,
    Dot13, AtomicPkAddBf16Buffer};

constexpr Set kRdna = {Movrel, ImageInsts, FlatAddressSpace, GlobalInsts, ApertureRegs, Insts16Bit, Packed16,
    FastFmaF32, FmacF32, FmaMix, AddNoCarry, InlineInv2Pi, Dpp, Dpp8, Vop3Literal, Nsa, Ds128,
    UnalignedBufferAccess, UnalignedDsAccess, UnalignedScratchAccess, BackOffBarrier, AtomicMinMaxF32,
    AtomicMinMaxF32Flat};
constexpr Set kGfx10 = kRdna | kMinMaxAtomics | Set{Sdwa, Gds, Gws, MemTime, MemRealTime, LoadToLds,
    VcmpxPermlaneHazard};
constexpr Set kGfx101 = kGfx10 | Set{MadMacF32, ScalarStores, XnackSupport, LdsMisalignedBug, FlatSegmentOffsetBug,
    NegativeUnalignedScratchOffsetBug, NsaClauseBug, NsaToVmemBug, Offset3fBug, InstPrefetchBug,
    VcmpxExecWarHazard, VmemToScalarWriteHazard, SmemToVectorWriteHazard, LdsBranchVmemWarHazard};
constexpr Set kGfx10Dots = {Dot1, Dot2, Dot5, Dot6, Dot7, Dot10};
constexpr Set kGfx103 = kGfx10 | kGfx10Dots | Set{Gfx103Insts, BvhInsts, ShaderCyclesRegister};

constexpr Set kRdna3Core = kRdna | Set{PartialNsa, D16WritesWholeVgpr, Gfx103Insts, BvhInsts, Vopd,
    PackedWorkitemIds, ArchitectedFlatScratch, Dot7, Dot8, Dot9, Dot10, Dot12, AtomicFaddNoReturn, AtomicFaddReturn,
    AtomicFaddFlat, AtomicFaddDenormals, VcmpxPermlaneHazard};
constexpr Set kGfx11 = kRdna3Core | Set{RealTrue16, Gds, Gws, Dot5, ShaderCyclesRegister, VopdInterlockHazard};
constexpr Set kGfx110 = kGfx11 | Set{MsaaLoadDstSelBug, ValuTransUseHazard, MadIntraForwardBug, Trap2NopBug};
constexpr Set kGfx115 = kGfx11 | Set{ScalarFloat, DppScalarSrc1, RequiredExportPriority};
constexpr Set kGfx12 = kRdna3Core | Set{RestrictedSoffset, WaitsBeforeSystemStores, LargeVgprFile, ArchitectedSgprs,
    ScalarFloat, ScalarTranscendentals, ScalarLoadX3, IeeeMinimumMaximum, Fp8Conversions, Dot11, AtomicPkAddF16,
    AtomicPkAddBf16Global, AtomicPkAddBf16Buffer, AtomicPkAdd16Flat, AtomicPkAdd16Lds, AgentScopeRemoteAtomics,
    DppScalarSrc1};
// clang-format on

using Gen = Generation;

constexpr Processor kProcessors[] = {
    {"gfx600", Gen::Gfx6, Isa::Gfx6, 0x20, kGfx6 | Set{FastFmaF32, ExportMaskBug}},
    {"gfx601", Gen::Gfx6, Isa::Gfx6, 0x21, kGfx6 | Set{ExportMaskBug}},
    {"gfx602", Gen::Gfx6, Isa::Gfx6, 0x3a, kGfx6},
    {"gfx700", Gen::Gfx7, Isa::Gfx7, 0x22, kGfx7},
    {"gfx701", Gen::Gfx7, Isa::Gfx7, 0x23, kGfx7 | Set{FastFmaF32}},
    {"gfx702", Gen::Gfx7, Isa::Gfx7, 0x24, kGfx7 | Set{FastFmaF32, LdsBanks16}},
    {"gfx703", Gen::Gfx7, Isa::Gfx7, 0x25, kGfx7 | Set{LdsBanks16}},
    {"gfx704", Gen::Gfx7, Isa::Gfx7, 0x26, kGfx7},
    {"gfx705", Gen::Gfx7, Isa::Gfx7, 0x3b, kGfx7 | Set{LdsBanks16}},
    {"gfx801", Gen::Gfx8, Isa::Gfx8, 0x28, kGfx8 | Set{FastFmaF32, XnackSupport}},
    {"gfx802", Gen::Gfx8, Isa::Gfx8, 0x29, kGfx8 | Set{SgprInitBug}},
    {"gfx803", Gen::Gfx8, Isa::Gfx8, 0x2a, kGfx8},
    {"gfx805", Gen::Gfx8, Isa::Gfx8, 0x3c, kGfx8 | Set{SgprInitBug}},
    {"gfx810", Gen::Gfx8, Isa::Gfx8, 0x2b, kGfx810},
    {"gfx900", Gen::Gfx9, Isa::Gfx9, 0x2c, kGfx9 | Set{MadMix}},
    {"gfx902", Gen::Gfx9, Isa::Gfx9, 0x2d, kGfx9 | Set{MadMix}},
    {"gfx904", Gen::Gfx9, Isa::Gfx9, 0x2e, kGfx9 | Set{FmaMix}},
    {"gfx906", Gen::Gfx9, Isa::Gfx9, 0x2f, kGfx906},
    {"gfx908", Gen::Gfx9, Isa::Gfx9, 0x30, kGfx908},
    {"gfx909", Gen::Gfx9, Isa::Gfx9, 0x31, kGfx9 | Set{MadMix}},
    {"gfx90a", Gen::Gfx9, Isa::Gfx90a, 0x3f, kGfx90a},
    {"gfx90c", Gen::Gfx9, Isa::Gfx9, 0x32, kGfx9 | Set{MadMix}},
    {"gfx942", Gen::Gfx9, Isa::Gfx942, 0x4c, kGfx942},
    {"gfx950", Gen::Gfx9, Isa::Gfx942, 0x4f, kGfx950},
    {"gfx1010", Gen::Gfx10, Isa::Gfx10, 0x33, kGfx101},
    {"gfx1011", Gen::Gfx10, Isa::Gfx10, 0x34, kGfx101 | kGfx10Dots},
    {"gfx1012", Gen::Gfx10, Isa::Gfx10, 0x35, kGfx101 | kGfx10Dots},
    {"gfx1013", Gen::Gfx10, Isa::Gfx10, 0x42, kGfx101 | Set{BvhInsts}},
    {"gfx1030", Gen::Gfx10, Isa::Gfx10, 0x36, kGfx103},
    {"gfx1031", Gen::Gfx10, Isa::Gfx10, 0x37, kGfx103},
    {"gfx1032", Gen::Gfx10, Isa::Gfx10, 0x38, kGfx103},
    {"gfx1033", Gen::Gfx10, Isa::Gfx10, 0x39, kGfx103},
    {"gfx1034", Gen::Gfx10, Isa::Gfx10, 0x3e, kGfx103},
    {"gfx1035", Gen::Gfx10, Isa::Gfx10, 0x3d, kGfx103},
    {"gfx1036", Gen::Gfx10, Isa::Gfx10, 0x45, kGfx103},
    {"gfx1100", Gen::Gfx11, Isa::Gfx11, 0x41, kGfx110 | Set{LargeVgprFile, UserSgprInit16Bug}},
    {"gfx1101", Gen::Gfx11, Isa::Gfx11, 0x46, kGfx110 | Set{LargeVgprFile}},
    {"gfx1102", Gen::Gfx11, Isa::Gfx11, 0x47, kGfx110 | Set{UserSgprInit16Bug}},
    {"gfx1103", Gen::Gfx11, Isa::Gfx11, 0x44, kGfx110},
    {"gfx1150", Gen::Gfx11, Isa::Gfx11, 0x43, kGfx115 | Set{PointSampleHazard}},
    {"gfx1151", Gen::Gfx11, Isa::Gfx11, 0x4a, kGfx115 | Set{LargeVgprFile, PointSampleHazard}},
    {"gfx1152", Gen::Gfx11, Isa::Gfx11, 0x55, kGfx115 | Set{PointSampleHazard}},
    {"gfx1153", Gen::Gfx11, Isa::Gfx11, 0x58, kGfx115},
    {"gfx1200", Gen::Gfx12, Isa::Gfx12, 0x48, kGfx12},
    {"gfx1201", Gen::Gfx12, Isa::Gfx12, 0x4e, kGfx12},
    // A generic processor has the intersection of its members' instructions and the union of their hardware bugs.
    {"gfx9-generic", Gen::Gfx9, Isa::Gfx9, 0x51, kGfx9 | Set{D16LoadClearsOtherHalf}},
    {"gfx9-4-generic", Gen::Gfx9, Isa::Gfx942, 0x5f, kGfx94 | kGfx950Errata},
    {"gfx10-1-generic", Gen::Gfx10, Isa::Gfx10, 0x52, kGfx101},
    {"gfx10-3-generic", Gen::Gfx10, Isa::Gfx10, 0x53, kGfx103},
    {"gfx11-generic", Gen::Gfx11, Isa::Gfx11, 0x54,
     kGfx110 | Set{UserSgprInit16Bug, RequiredExportPriority, PointSampleHazard}},
    {"gfx12-generic", Gen::Gfx12, Isa::Gfx12, 0x59, kGfx12},
};

constexpr Set kR600 = {Vliw, MadMacF32};
constexpr Set kR700 = kR600 | Set{R700Insts};
constexpr Set kEvergreen = kR700 | Set{EvergreenInsts};
constexpr Set kSmallEvergreen = kEvergreen | Set{PushBeforeBug};

constexpr Processor kVliwProcessors[] = {
    {"r600", {}, {}, 0x01, kR600},
    {"r630", {}, {}, 0x02, kR600 | Set{WideStackEntries}},
    {"rs880", {}, {}, 0x03, kR600 | Set{WideStackEntries}},
    {"rv670", {}, {}, 0x04, kR600},
    {"rv710", {}, {}, 0x05, kR700 | Set{WideStackEntries}},
    {"rv730", {}, {}, 0x06, kR700 | Set{WideStackEntries}},
    {"rv770", {}, {}, 0x07, kR700},
    {"cedar", {}, {}, 0x08, kSmallEvergreen | Set{WideStackEntries}},
    {"cypress", {}, {}, 0x09, kEvergreen | Set{VliwFma}},
    {"juniper", {}, {}, 0x0a, kEvergreen},
    {"redwood", {}, {}, 0x0b, kSmallEvergreen},
    {"sumo", {}, {}, 0x0c, kSmallEvergreen},
    {"barts", {}, {}, 0x0d, kSmallEvergreen},
    {"caicos", {}, {}, 0x0e, kSmallEvergreen},
    {"cayman", {}, {}, 0x0f, kEvergreen | Set{CaymanInsts, VliwFma}},
    {"turks", {}, {}, 0x10, kSmallEvergreen},
};

static_assert(std::ranges::max(kProcessors, {}, &Processor::addressableVgprCount).addressableVgprCount ==
                  kRegistersPerBank,
              "kRegistersPerBank must equal the largest addressableVgprCount");

constexpr ProcessorAlias kAliases[] = {
    {"generic", "gfx600"},   {"tahiti", "gfx600"},    {"pitcairn", "gfx601"},    {"verde", "gfx601"},
    {"hainan", "gfx602"},    {"oland", "gfx602"},     {"generic-hsa", "gfx700"}, {"kaveri", "gfx700"},
    {"hawaii", "gfx701"},    {"kabini", "gfx703"},    {"mullins", "gfx703"},     {"bonaire", "gfx704"},
    {"carrizo", "gfx801"},   {"iceland", "gfx802"},   {"tonga", "gfx802"},       {"fiji", "gfx803"},
    {"polaris10", "gfx803"}, {"polaris11", "gfx803"}, {"tongapro", "gfx805"},    {"stoney", "gfx810"},
};

}  // namespace

std::span<const Processor> getProcessors() { return kProcessors; }

std::span<const Processor> getVliwProcessors() { return kVliwProcessors; }

std::span<const ProcessorAlias> getProcessorAliases() { return kAliases; }

const Processor* findProcessor(std::string_view name) {
  const auto* alias = std::ranges::find(kAliases, name, &ProcessorAlias::name);
  if (alias != std::end(kAliases)) name = alias->processor;
  for (const std::span<const Processor> table : {getProcessors(), getVliwProcessors()})
    if (const auto found = std::ranges::find(table, name, &Processor::name); found != table.end()) return &*found;
  return nullptr;
}

}  // namespace riptide
