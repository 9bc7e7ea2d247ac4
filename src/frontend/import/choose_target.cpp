// Merges the functions' target attributes into one Target, because a code object has one processor and one mode.
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Triple.h>

#include "frontend/import/attributes.h"
#include "frontend/import/module_import.h"
#include "support/error.h"
#include "target/subarchitecture.h"

namespace riptide::import {
namespace {

using AttributeValues = llvm::SmallSetVector<llvm::StringRef, 4>;

AttributeValues collectAttributeValues(const source::SourceModule& module, llvm::StringRef attribute) {
  AttributeValues values;
  for (const source::Function& function : llvm::make_pointee_range(module.functions)) {
    if (!function.isDefinition) continue;
    const llvm::StringRef value = function.attributes->function.getString(attribute);
    if (!value.empty()) values.insert(value);
  }
  return values;
}

std::string_view getCommonProcessor(const source::SourceModule& module) {
  const AttributeValues names = collectAttributeValues(module, "target-cpu");
  for (const llvm::StringRef name : names) {
    if (findProcessor(name) != findProcessor(names[0]))
      throw Error(
          ("the module has functions for both " + names[0] + " and " + name + "; choose one with -mcpu").str());
  }
  return names.empty() ? llvm::StringRef() : names[0];
}

/// Returns the name of the first module-wide setting in which `a` and `b` differ, or null.
const char* findConflict(const Target& a, const Target& b) {
  if (a.waveSize != b.waveSize) return "the wave size";
  if (a.xnack != b.xnack) return "xnack";
  if (a.sramecc != b.sramecc) return "sramecc";
  if (a.hasFeature(Feature::CuMode) != b.hasFeature(Feature::CuMode)) return "cumode";
  return a.hasFeature(Feature::TgSplit) != b.hasFeature(Feature::TgSplit) ? "tgsplit" : nullptr;
}

/// Returns the features implied by the attribute and module flags that replace them from LLVM 23 and 24.
std::string getImpliedFeatures(const source::SourceModule& module) {
  std::string features;
  for (const auto& [flag, feature] : {std::pair("amdgpu.xnack", "xnack"), std::pair("amdgpu.sramecc", "sramecc")})
    if (const auto isEnabled = getIntegerFlag(module, flag)) (features += *isEnabled != 0 ? ",+" : ",-") += feature;
  const auto hasTgSplit = [](const source::Function& function) { return function.hasAttribute("amdgpu-tg-split"); };
  if (llvm::none_of(llvm::make_pointee_range(module.functions), hasTgSplit)) return features;
  for (const source::Function& function : llvm::make_pointee_range(module.functions))
    if (function.isDefinition && isKernel(function) && !hasTgSplit(function))
      throw Error("the kernel '" + function.name.str() +
                  "' lacks the attribute \"amdgpu-tg-split\", which another function of the module has");
  return features + ",+tgsplit";
}

void setCodeObjectVersion(const source::SourceModule& module, uint64_t version, Target& target) {
  if (const auto scaledVersion = getIntegerFlag(module, "amdhsa_code_object_version"))
    version = *scaledVersion / 100;
  if (version < 4 || version > 6)
    throw Error("code object version " + std::to_string(version) + " is not supported; versions 4, 5 and 6 are");
  if (target.os == Os::Hsa && target.processor->isGeneric() && version < 6)
    throw Error(std::string(target.processor->name) + " needs code object version 6");
  target.codeObjectVersion = version;
}

}  // namespace

Target chooseTarget(const source::SourceModule& module, std::string_view cpu, std::string_view attributes,
                    unsigned codeObjectVersion) {
  const llvm::Triple triple(module.triple);
  const std::string processor =
      resolveProcessor(module.subarchitecture, cpu.empty() ? getCommonProcessor(module) : cpu);
  const AttributeValues features = collectAttributeValues(module, "target-features");
  const std::string merged = llvm::join(features, ",");
  const std::string implied = getImpliedFeatures(module);
  // Later features take precedence. The order is: all functions, `overrideFeatures`, the module, the command line.
  const auto makeTargetWithOverride = [&](llvm::StringRef overrideFeatures) {
    return makeTarget(triple, processor, (merged + "," + overrideFeatures + implied + "," + attributes).str());
  };
  Target target = makeTargetWithOverride("");
  for (size_t i = 0; i + 1 < features.size(); ++i) {
    if (const char* setting = findConflict(target, makeTargetWithOverride(features[i])))
      throw Error(std::string("the module's functions disagree about ") + setting + "; specify it with -mattr");
  }
  setCodeObjectVersion(module, codeObjectVersion, target);
  return target;
}

}  // namespace riptide::import
