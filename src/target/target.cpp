// Creates a Target from a triple, a processor and a feature list, and converts it to and from ELF header fields.
#include "target/target.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>

#include "support/error.h"
#include "support/spelling_suggestion.h"
#include "target/settings.h"
#include "target/subarchitecture.h"

namespace riptide {
namespace {

namespace elf = llvm::ELF;

enum class FeatureKind : uint8_t { Fixed, Optional, Mode, Abi };

struct FeatureRow {
  std::string_view spelling;
  FeatureKind kind;
};

constexpr FeatureRow kFeatures[] = {
#define FEATURE(name, spelling, kind) {spelling, FeatureKind::kind},
#include "target/features.def"
#undef FEATURE
};

Os getOs(const llvm::Triple& triple) {
  if (triple.getArch() == llvm::Triple::r600) return Os::None;
  if (triple.getArch() != llvm::Triple::amdgcn)
    throw Error("the triple '" + triple.str() + "' is not for an AMD GPU; use one like amdgcn-amd-amdhsa");
  switch (triple.getOS()) {
    case llvm::Triple::AMDHSA: return Os::Hsa;
    case llvm::Triple::Mesa3D: return Os::Mesa;
    case llvm::Triple::AMDPAL: return Os::Pal;
    default: return Os::None;
  }
}

Target makeDefaultTarget(const Processor& processor, Os os) {
  Target target{&processor, processor.generation, processor.isa, os, processor.features};
  target.waveSize = target.isAtLeast(Generation::Gfx10) ? 32 : 64;
  if (target.hasFeature(Feature::XnackSupport)) target.xnack = TargetIdSetting::Any;
  if (target.hasFeature(Feature::SrameccSupport)) target.sramecc = TargetIdSetting::Any;
  target.features.setFeature(Feature::StrictNull, true);
  if (os == Os::Hsa)
    target.features =
        target.features | FeatureSet{Feature::FlatForGlobal, Feature::UnalignedAccessMode, Feature::TrapHandler};
  return target;
}

/// Overrides the mode features for which the processor supports only one setting.
void applyModeConstraints(Target& target) {
  FeatureSet& features = target.features;
  if (target.isAtLeast(Generation::Gfx8)) features.setFeature(Feature::FlatForGlobal, true);
  if (!target.hasFeature(Feature::FlatAddressSpace)) features.setFeature(Feature::FlatForGlobal, false);
  if (target.hasFeature(Feature::ArchitectedFlatScratch)) features.setFeature(Feature::FlatScratch, true);
  if (!target.hasFeature(Feature::GlobalInsts)) features.setFeature(Feature::FlatScratch, false);
  if (!target.isAtLeast(Generation::Gfx11)) features.setFeature(Feature::RealTrue16, false);
  if (!target.hasFeature(Feature::Gfx90aInsts)) features.setFeature(Feature::TgSplit, false);
}

[[noreturn]] void rejectFeature(const Target& target, std::string_view name, bool enabled, const char* hint = "") {
  throw Error("the feature '" + std::string(enabled ? "+" : "-") + std::string(name) + "' is not supported on " +
              std::string(target.processor->name) + hint);
}

void configureFeature(Target& target, Feature feature, bool enabled) {
  const FeatureRow& row = kFeatures[unsigned(feature)];
  const bool isSupported = target.processor->features.contains(feature);
  switch (row.kind) {
    case FeatureKind::Fixed: break;
    case FeatureKind::Optional: target.features.setFeature(feature, enabled && isSupported); break;
    case FeatureKind::Mode: target.features.setFeature(feature, enabled); break;
    case FeatureKind::Abi:
      if (enabled != isSupported) rejectFeature(target, row.spelling, enabled);
  }
}

void applyAttribute(Target& target, std::string_view name, bool enabled) {
  if (target.isVliw()) {
    const SettingRow* commonSetting = findSetting(SettingKind::Feature, name);
    if (findSetting(SettingKind::VliwFeature, name) ||
        (commonSetting && commonSetting->treatment == Treatment::Ignored))
      return;
    rejectFeature(target, name, enabled);
  }
  if (name == "DumpCode") name = "dumpcode";
  if (name == "sram-ecc") name = "sramecc";
  if (name == "xnack" || name == "sramecc") {
    TargetIdSetting& setting = name == "xnack" ? target.xnack : target.sramecc;
    if (setting != TargetIdSetting::Unsupported) setting = enabled ? TargetIdSetting::On : TargetIdSetting::Off;
  } else if (name == "wavefrontsize32") {
    if (enabled && !target.isAtLeast(Generation::Gfx10))
      rejectFeature(target, name, enabled, "; wave32 needs gfx10 or later");
    if (enabled) target.waveSize = 32;
  } else if (name == "wavefrontsize64") {
    if (enabled) target.waveSize = 64;
  } else if (const auto* row = std::ranges::find(kFeatures, name, &FeatureRow::spelling);
             row != std::end(kFeatures)) {
    configureFeature(target, Feature(row - kFeatures), enabled);
  } else if (const SettingRow* setting = findSetting(SettingKind::Feature, name)) {
    if (enabled && setting->treatment == Treatment::Rejected) rejectFeature(target, name, enabled);
  } else {
    throw Error("unknown feature '" + std::string(name) + "'" +
                suggestSpelling(name, getConfigurableFeatures(), " (riptide --list-features shows the features)"));
  }
}

std::string getProcessorHint(llvm::StringRef name) {
  if (const auto [processorName, settings] = name.split(':'); !settings.empty() && findProcessor(processorName))
    return "; give " + processorName.str() + " alone, and its settings as features, such as -mattr=+xnack";
  std::vector<std::string_view> names;
  for (const auto processors : {getProcessors(), getVliwProcessors()})
    for (const Processor& processor : processors) names.push_back(processor.name);
  for (const ProcessorAlias& alias : getProcessorAliases()) names.push_back(alias.name);
  return suggestSpelling(name, names, " (riptide --list-cpus shows the supported ones)");
}

/// In e_flags, xnack and sramecc take two bits each, with the values of TargetIdSetting.
constexpr unsigned kXnackShift = 8;
constexpr unsigned kSrameccShift = 10;
/// Code object version 4 has the ELF ABI version 2, and so on.
constexpr unsigned kAbiVersionBias = 2;

constexpr uint8_t kOsAbis[] = {elf::ELFOSABI_NONE, elf::ELFOSABI_AMDGPU_HSA, elf::ELFOSABI_AMDGPU_MESA3D,
                               elf::ELFOSABI_AMDGPU_PAL};

}  // namespace

std::string_view getFeatureName(Feature feature) { return kFeatures[unsigned(feature)].spelling; }

std::vector<std::string_view> getConfigurableFeatures() {
  std::vector<std::string_view> names = {"wavefrontsize32", "wavefrontsize64", "xnack", "sramecc"};
  for (const FeatureRow& row : kFeatures)
    if (row.kind == FeatureKind::Optional || row.kind == FeatureKind::Mode) names.push_back(row.spelling);
  return names;
}

Target makeTarget(std::string_view triple, std::string_view cpu, std::string_view attributes) {
  std::string amdgcnTriple(triple);
  const std::string processor = resolveProcessor(extractSubarchitecture(amdgcnTriple), cpu);
  return makeTarget(llvm::Triple(llvm::Triple::normalize(amdgcnTriple)), processor, attributes);
}

Target makeTarget(const llvm::Triple& triple, std::string_view cpu, std::string_view attributes) {
  const Os os = getOs(triple);
  if (cpu.empty()) throw Error("no processor is named; give one with -mcpu (riptide --list-cpus shows them)");
  const Processor* processor = findProcessor(cpu);
  if (!processor) throw Error("unknown processor '" + std::string(cpu) + "'" + getProcessorHint(cpu));
  Target target = makeDefaultTarget(*processor, os);
  if (target.isVliw() != (triple.getArch() == llvm::Triple::r600))
    throw Error(std::string(cpu) + " needs " + (target.isVliw() ? "-mtriple=r600" : "an amdgcn triple"));
  for (llvm::StringRef attribute : llvm::split(attributes, ',')) {
    attribute = attribute.trim();
    const bool enabled = !attribute.consume_front("-");
    attribute.consume_front("+");
    if (!attribute.empty()) applyAttribute(target, attribute, enabled);
  }
  applyModeConstraints(target);
  return target;
}

Target makeTargetFromElf(uint32_t flags, uint8_t osAbi, uint8_t abiVersion, unsigned waveSize) {
  const auto processors = getProcessors();
  const auto processor =
      std::ranges::find(processors, uint8_t(flags & elf::EF_AMDGPU_MACH), &Processor::elfMachine);
  if (processor == processors.end())
    throw Error("the ELF header names an unknown processor, 0x" + llvm::utohexstr(flags & elf::EF_AMDGPU_MACH));
  const auto* abi = std::ranges::find(kOsAbis, osAbi);
  if (abi == std::end(kOsAbis)) throw Error("the ELF header names an unknown OS ABI, " + std::to_string(osAbi));
  Target target = makeDefaultTarget(*processor, Os(abi - kOsAbis));
  if (waveSize != 0 && target.isAtLeast(Generation::Gfx10)) target.waveSize = uint8_t(waveSize);
  if (target.os == Os::Hsa) {
    target.codeObjectVersion = uint8_t(abiVersion + kAbiVersionBias);
    if (target.codeObjectVersion < 4 || target.codeObjectVersion > 6)
      throw Error("code object version " + std::to_string(abiVersion + kAbiVersionBias) + " is not supported");
    target.xnack = TargetIdSetting(flags >> kXnackShift & 3);
    target.sramecc = TargetIdSetting(flags >> kSrameccShift & 3);
  } else {
    if (target.hasFeature(Feature::XnackSupport) && !(flags & elf::EF_AMDGPU_FEATURE_XNACK_V3))
      target.xnack = TargetIdSetting::Off;
    if (target.hasFeature(Feature::SrameccSupport) && !(flags & elf::EF_AMDGPU_FEATURE_SRAMECC_V3))
      target.sramecc = TargetIdSetting::Off;
  }
  applyModeConstraints(target);
  return target;
}

std::string getTargetId(const Target& target) {
  std::string id(target.processor->name);
  if (target.os != Os::Hsa) return id;
  if (isExplicit(target.sramecc)) id += target.sramecc == TargetIdSetting::On ? ":sramecc+" : ":sramecc-";
  if (isExplicit(target.xnack)) id += target.xnack == TargetIdSetting::On ? ":xnack+" : ":xnack-";
  return id;
}

uint32_t getElfFlags(const Target& target) {
  uint32_t flags = target.processor->elfMachine;
  if (target.os != Os::Hsa) {
    if (mayBeEnabled(target.xnack)) flags |= elf::EF_AMDGPU_FEATURE_XNACK_V3;
    if (mayBeEnabled(target.sramecc)) flags |= elf::EF_AMDGPU_FEATURE_SRAMECC_V3;
    return flags;
  }
  flags |= unsigned(target.xnack) << kXnackShift | unsigned(target.sramecc) << kSrameccShift;
  if (target.processor->isGeneric()) flags |= 1U << elf::EF_AMDGPU_GENERIC_VERSION_OFFSET;
  return flags;
}

uint8_t getElfOsAbi(const Target& target) { return kOsAbis[unsigned(target.os)]; }

uint8_t getElfAbiVersion(const Target& target) {
  return target.os == Os::Hsa ? target.codeObjectVersion - kAbiVersionBias : 0;
}

}  // namespace riptide
