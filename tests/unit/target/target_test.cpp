// Tests of the processor table, -mattr and ELF flags, against LLVM's TargetParser.
#include "target/target.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/TargetParser.h>
#include <llvm/TargetParser/Triple.h>

#include "support/error.h"

namespace riptide {
namespace {

constexpr const char* kHsa = "amdgcn-amd-amdhsa";

llvm::StringMap<bool> getClangFeatures(std::string_view processor) {
  llvm::StringMap<bool> features;
  llvm::AMDGPU::fillAMDGPUFeatureMap(processor, llvm::Triple(kHsa), features);
  return features;
}

TEST(Processors, MatchLlvmTargetParser) {
  llvm::SmallVector<llvm::StringRef> names;
  llvm::AMDGPU::fillValidArchListAMDGCN(names);
  for (const llvm::StringRef name : names) {
    const Processor* processor = findProcessor(name);
    if (name.starts_with("gfx125")) {
      EXPECT_EQ(processor, nullptr);
      continue;
    }
    ASSERT_NE(processor, nullptr) << name.str();
    EXPECT_EQ(processor->name, llvm::AMDGPU::getArchNameAMDGCN(llvm::AMDGPU::parseArchAMDGCN(name)).str());
    EXPECT_EQ(getMajorVersion(processor->generation), llvm::AMDGPU::getIsaVersion(name).Major) << name.str();
  }
}

TEST(Processors, FeaturesMatchClangFeatureMap) {
  using enum Feature;
  for (const Processor& processor : getProcessors()) {
    const llvm::StringMap<bool> expectedFeatures = getClangFeatures(processor.name);
    for (const Feature feature : {Agprs,
                                  Gfx90aInsts,
                                  Gfx940Insts,
                                  Gfx950Insts,
                                  Gfx103Insts,
                                  ImageInsts,
                                  Gws,
                                  MemTime,
                                  MemRealTime,
                                  Insts16Bit,
                                  FmacF32,
                                  Dpp,
                                  Fp8Mfma,
                                  Fp8Conversions,
                                  Xf32Mfma,
                                  Dot1,
                                  Dot2,
                                  Dot3,
                                  Dot4,
                                  Dot5,
                                  Dot6,
                                  Dot7,
                                  Dot8,
                                  Dot9,
                                  Dot10,
                                  Dot11,
                                  Dot12,
                                  Dot13,
                                  LoadToLds,
                                  AtomicFaddReturn,
                                  AtomicPkAddF16,
                                  AtomicPkAddBf16Global,
                                  AtomicPkAddBf16Buffer,
                                  AtomicPkAdd16Flat,
                                  AtomicPkAdd16Lds,
                                  AtomicMinMaxF32,
                                  AtomicMinMaxF64}) {
      EXPECT_EQ(processor.features.contains(feature), expectedFeatures.lookup(getFeatureName(feature)))
          << processor.name << " " << getFeatureName(feature);
    }
  }
}

TEST(Attributes, ClangDefaultFeaturesHaveNoEffect) {
  for (const Processor& processor : getProcessors()) {
    std::string featureList;
    for (const auto& feature : getClangFeatures(processor.name)) featureList += "+" + feature.getKey().str() + ",";
    const Target defaultTarget = makeTarget(kHsa, processor.name, "");
    const Target explicitTarget = makeTarget(kHsa, processor.name, featureList);
    EXPECT_TRUE(defaultTarget.features == explicitTarget.features) << processor.name;
    EXPECT_EQ(defaultTarget.waveSize, explicitTarget.waveSize) << processor.name;
  }
}

TEST(Attributes, LastOccurrenceTakesPrecedence) {
  EXPECT_EQ(makeTarget(kHsa, "gfx1100", "+wavefrontsize32,+wavefrontsize64").waveSize, 64);
  EXPECT_FALSE(makeTarget(kHsa, "gfx1100", "cumode,-cumode").hasFeature(Feature::CuMode));
  EXPECT_TRUE(makeTarget(kHsa, "gfx1100", "-vopd,+vopd").hasFeature(Feature::Vopd));
}

TEST(Attributes, CannotAddInstructionsToAProcessor) {
  const Target target = makeTarget(kHsa, "gfx700", "+16-bit-insts,+vopd,+real-true16");
  EXPECT_TRUE(target.features == makeTarget(kHsa, "gfx700", "").features);
}

TEST(Attributes, UnsupportedTargetThrowsError) {
  for (const char* featureList :
       {"+wavefrontsize32", "+precise-memory", "+architected-flat-scratch", "+no-such-feature"})
    EXPECT_THROW(makeTarget(kHsa, "gfx900", featureList), Error) << featureList;
  EXPECT_THROW(makeTarget(kHsa, "gfx1250", ""), Error);
  EXPECT_THROW(makeTarget(kHsa, "", ""), Error);
  EXPECT_THROW(makeTarget("x86_64-linux-gnu", "gfx900", ""), Error);
}

TEST(Defaults, DependOnTheOperatingSystem) {
  EXPECT_TRUE(makeTarget(kHsa, "hawaii", "").hasFeature(Feature::FlatForGlobal));
  EXPECT_FALSE(makeTarget("amdgcn-mesa-mesa3d", "hawaii", "").hasFeature(Feature::FlatForGlobal));
  EXPECT_FALSE(makeTarget(kHsa, "tahiti", "").hasFeature(Feature::FlatForGlobal));
  EXPECT_TRUE(makeTarget("amdgcn", "tonga", "-flat-for-global").hasFeature(Feature::FlatForGlobal));
  EXPECT_FALSE(makeTarget("amdgcn--amdpal", "gfx1100", "").hasFeature(Feature::UnalignedAccessMode));
}

TEST(ElfHeader, RoundTripsTargetId) {
  const Target target = makeTarget(kHsa, "gfx942", "-xnack,+sramecc");
  EXPECT_EQ(getTargetId(target), "gfx942:sramecc+:xnack-");
  EXPECT_EQ(getElfFlags(target), 0xe4cU);
  for (const Processor& processor : getProcessors()) {
    const Target original = makeTarget(kHsa, processor.name, "+xnack");
    const Target decoded =
        makeTargetFromElf(getElfFlags(original), getElfOsAbi(original), getElfAbiVersion(original), 64);
    EXPECT_EQ(getTargetId(decoded), getTargetId(original));
  }
}

TEST(Triples, SubarchitectureNamesTheDefaultProcessor) {
  EXPECT_EQ(makeTarget("amdgpu9.42-amd-amdhsa", "", "").processor->name, "gfx942");
  EXPECT_EQ(makeTarget("amdgpu9.0a-amd-amdhsa", "", "").processor->name, "gfx90a");
  EXPECT_EQ(makeTarget("amdgpu9.4-amd-amdhsa", "", "").processor->name, "gfx9-4-generic");
  EXPECT_EQ(makeTarget("amdgpu11.00--amdpal", "", "").os, Os::Pal);
  EXPECT_THROW(makeTarget("amdgpu-amd-amdhsa", "", ""), Error);
  EXPECT_THROW(makeTarget("amdgpu94.2-amd-amdhsa", "", ""), Error);
}

TEST(Triples, SubarchitectureRestrictsTheProcessor) {
  EXPECT_EQ(makeTarget("amdgpu-amd-amdhsa", "gfx1100", "").processor->name, "gfx1100");
  EXPECT_EQ(makeTarget("amdgpu9.4-amd-amdhsa", "gfx950", "").processor->name, "gfx950");
  EXPECT_EQ(makeTarget("amdgpu6", "tahiti", "").processor->name, "gfx600");
  EXPECT_THROW(makeTarget("amdgpu9.42-amd-amdhsa", "gfx950", ""), Error);
  EXPECT_THROW(makeTarget("amdgpu9-amd-amdhsa", "gfx90a", ""), Error);
}

}  // namespace
}  // namespace riptide
