// The compilation target: a processor, its features and an OS ABI.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "target/physical_register.h"

#include "support/enum_set.h"
#include "target/isa.h"

namespace llvm {
class Triple;
}

namespace riptide {

/// Ordered from oldest to newest, so generations may be compared.
enum class Generation : uint8_t { Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12 };
static_assert(areConsecutive({Generation::Gfx6, Generation::Gfx7, Generation::Gfx8, Generation::Gfx9,
                              Generation::Gfx10, Generation::Gfx11, Generation::Gfx12}));

/// Returns the gfx major version: 6 for Gfx6.
constexpr unsigned getMajorVersion(Generation generation) { return 6 + unsigned(generation); }

enum class Os : uint8_t { None, Hsa, Mesa, Pal };

/// The state of xnack or sramecc in a target id.
enum class TargetIdSetting : uint8_t { Unsupported, Any, Off, On };

/// Returns whether the code must be correct with `setting` enabled.
constexpr bool mayBeEnabled(TargetIdSetting setting) {
  return setting == TargetIdSetting::Any || setting == TargetIdSetting::On;
}

/// Returns whether a target id names `setting`, with `+` or `-`.
constexpr bool isExplicit(TargetIdSetting setting) {
  return isOneOf<TargetIdSetting::Off, TargetIdSetting::On>(setting);
}

enum class Feature : uint8_t {
#define FEATURE(name, spelling, kind) name,
#include "target/features.def"
#undef FEATURE
  Count
};

class FeatureSet {
 public:
  constexpr FeatureSet() = default;
  constexpr FeatureSet(std::initializer_list<Feature> features) {
    for (Feature feature : features) setFeature(feature, true);
  }
  constexpr bool contains(Feature feature) const {
    return (words_[unsigned(feature) / 64] >> unsigned(feature) % 64) & 1;
  }
  constexpr void setFeature(Feature feature, bool enabled) {
    uint64_t& word = words_[unsigned(feature) / 64];
    const uint64_t bit = uint64_t{1} << unsigned(feature) % 64;
    word = enabled ? word | bit : word & ~bit;
  }
  constexpr FeatureSet operator|(FeatureSet other) const {
    for (unsigned i = 0; i < kWordCount; ++i) other.words_[i] |= words_[i];
    return other;
  }
  constexpr FeatureSet operator-(FeatureSet other) const {
    for (unsigned i = 0; i < kWordCount; ++i) other.words_[i] = words_[i] & ~other.words_[i];
    return other;
  }
  friend constexpr bool operator==(FeatureSet, FeatureSet) = default;

 private:
  static constexpr unsigned kWordCount = (unsigned(Feature::Count) + 63) / 64;
  uint64_t words_[kWordCount] = {};
};

struct Processor {
  std::string_view name;
  Generation generation;
  Isa isa;
  uint8_t elfMachine;  // EF_AMDGPU_MACH_*
  FeatureSet features;
  uint16_t addressableVgprCount = 256;  // and as many AGPRs, if the processor has them

  /// Returns whether this is a generic processor, such as gfx11-generic, whose code runs on a family of processors.
  constexpr bool isGeneric() const { return name.ends_with("-generic"); }
};

/// An alternative name of a processor, such as tahiti.
struct ProcessorAlias {
  std::string_view name;
  std::string_view processor;
};

struct Target {
  const Processor* processor = nullptr;
  Generation generation = Generation::Gfx6;
  Isa isa = Isa::Gfx6;
  Os os = Os::None;
  FeatureSet features;
  uint8_t waveSize = 64;
  uint8_t codeObjectVersion = 6;
  TargetIdSetting xnack = TargetIdSetting::Unsupported;
  TargetIdSetting sramecc = TargetIdSetting::Unsupported;

  bool hasFeature(Feature feature) const { return features.contains(feature); }
  /// Returns true for R600 through Cayman. Their `generation` and `isa` are Gfx6, so no later instruction is
  /// selected.
  bool isVliw() const { return hasFeature(Feature::Vliw); }
  bool isAtLeast(Generation minGeneration) const { return generation >= minGeneration; }
  /// Returns the number of VGPRs that a wave can address, which is also that of AGPRs if there are any.
  unsigned getAddressableVgprCount() const { return processor->addressableVgprCount; }
  /// Returns the number of SGPRs in a lane mask.
  unsigned getLaneMaskDwordCount() const { return waveSize / 32; }
};

/// Return the amdgcn processors and the r600 processors, respectively.
std::span<const Processor> getProcessors();
std::span<const Processor> getVliwProcessors();
std::span<const ProcessorAlias> getProcessorAliases();
/// Returns the processor with the name or alias `name`, or null if there is none.
const Processor* findProcessor(std::string_view name);

/// Returns the -mattr name of `feature`, or an empty string if it has none.
std::string_view getFeatureName(Feature feature);
/// Returns the -mattr names that can affect the generated code.
std::vector<std::string_view> getConfigurableFeatures();

/// Creates a target from llc's `-mtriple`, `-mcpu` and `-mattr` values. Throws Error if any is unknown.
Target makeTarget(std::string_view triple, std::string_view cpu, std::string_view attributes);
/// `triple` must be normalised.
Target makeTarget(const llvm::Triple& triple, std::string_view cpu, std::string_view attributes);

/// Creates the target that an ELF header describes. Throws Error for an unknown processor, OS ABI or version.
Target makeTargetFromElf(uint32_t flags, uint8_t osAbi, uint8_t abiVersion, unsigned waveSize);

/// Returns the target id: the processor with its xnack and sramecc settings, such as `gfx942:sramecc+:xnack-`.
std::string getTargetId(const Target& target);

/// Return the ELF header fields e_flags, EI_OSABI and EI_ABIVERSION, respectively.
uint32_t getElfFlags(const Target& target);
uint8_t getElfOsAbi(const Target& target);
uint8_t getElfAbiVersion(const Target& target);

}  // namespace riptide
