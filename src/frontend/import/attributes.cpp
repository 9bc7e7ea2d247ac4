// Reads function attributes. The defaults match llc's and depend on the calling convention.
#include "frontend/import/attributes.h"

#include <llvm/ADT/FloatingPointMode.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include "object/program_info.h"
#include "support/error.h"
#include "target/budget.h"

namespace riptide::import {
namespace {

using enum source::CallingConvention;
using object::Stage;

constexpr uint32_t kMaxWorkgroupSize = 1024;

bool isChainFunction(const source::Function& function) {
  return function.callingConvention == AmdgpuCsChain || function.callingConvention == AmdgpuCsChainPreserve;
}

llvm::DenormalMode getDenormalMode(const source::Function& function, bool isSinglePrecision) {
  using Kind = llvm::DenormalMode::DenormalModeKind;
  const source::Attribute* modes = function.attributes->function.find(source::AttributeKind::DenormalFpEnv);
  if (modes == nullptr) return llvm::DenormalMode::getIEEE();
  const uint64_t bits = isSinglePrecision ? modes->integer >> 4 : modes->integer;
  return {Kind(bits & 3), Kind(bits >> 2 & 3)};
}

/// Encodes `mode` for the MODE register: bit 0 preserves denormal inputs, and bit 1 preserves denormal results.
uint8_t encodeDenormalMode(llvm::DenormalMode mode) {
  const uint8_t inputBit = mode.Input != llvm::DenormalMode::PreserveSign ? 1 : 0;
  const uint8_t resultBit = mode.Output != llvm::DenormalMode::PreserveSign ? 2 : 0;
  return inputBit | resultBit;
}

bool getBoolAttribute(const source::Function& function, llvm::StringRef name, bool defaultValue) {
  const llvm::StringRef value = function.attributes->function.getString(name);
  return value.empty() ? defaultValue : value == "true";
}

}  // namespace

bool isKernel(const source::Function& function) {
  return function.callingConvention == AmdgpuKernel || function.callingConvention == SpirKernel;
}

Stage getShaderStage(const source::Function& function) {
  switch (function.callingConvention) {
    case AmdgpuCs: return Stage::Compute;
    case AmdgpuPs: return Stage::Pixel;
    case AmdgpuVs: return Stage::Vertex;
    case AmdgpuGs: return Stage::Geometry;
    case AmdgpuEs: return Stage::Export;
    case AmdgpuHs: return Stage::Hull;
    case AmdgpuLs: return Stage::Local;
    default: return Stage::None;
  }
}

bool isEntryPoint(const source::Function& function) {
  return isKernel(function) || getShaderStage(function) != Stage::None;
}

bool isShaderFunction(const source::Function& function) {
  return function.callingConvention == AmdgpuGfx || isChainFunction(function);
}

bool isConstantTable(const source::Global& variable) {
  return variable.section.empty() &&
         (variable.isReadOnly || variable.getAddressSpace() == llvm::AMDGPUAS::CONSTANT_ADDRESS);
}

object::FloatMode getFloatMode(const source::Function& function) {
  const bool isShader = getShaderStage(function) != Stage::None || isChainFunction(function);
  return {.denormals32 = encodeDenormalMode(getDenormalMode(function, true)),
          .denormals16And64 = encodeDenormalMode(getDenormalMode(function, false)),
          .ieee = getBoolAttribute(function, "amdgpu-ieee", !isShader),
          .dx10Clamp = getBoolAttribute(function, "amdgpu-dx10-clamp", true)};
}

std::optional<uint8_t> findDenormalMode(const source::Function& function) {
  const llvm::DenormalMode modes[] = {getDenormalMode(function, true), getDenormalMode(function, false)};
  const auto isDynamic = [](llvm::DenormalMode mode) {
    return mode.Input == llvm::DenormalMode::Dynamic || mode.Output == llvm::DenormalMode::Dynamic;
  };
  if (function.hasAttribute(source::AttributeKind::StrictFp) ||
      (!isKernel(function) && llvm::any_of(modes, isDynamic)))
    return std::nullopt;
  return encodeDenormalMode(modes[0]) | encodeDenormalMode(modes[1]) << 2;
}

bool mayNeedAgprs(const source::Function& function) {
  const auto counts = parseIntegerListAttribute(function, "amdgpu-agpr-alloc");
  return counts.empty() ? !function.hasAttribute("amdgpu-no-agpr") : counts[0] != 0;
}

std::optional<uint64_t> getIntegerFlag(const source::SourceModule& module, llvm::StringRef name) {
  const source::ModuleFlag* flag = module.findFlag(name);
  return flag != nullptr ? flag->integer : std::nullopt;
}

object::WorkgroupLimits getWorkgroupLimits(const source::Body& body, source::MetadataReader& metadata,
                                           const Target& target) {
  const source::Function& function = body.function;
  object::WorkgroupLimits limits;
  limits.maxSize = object::isGraphics(getShaderStage(function)) ? target.waveSize : kMaxWorkgroupSize;
  // As in llc, an out-of-range attribute value is ignored.
  const auto size = parseIntegerListAttribute(function, "amdgpu-flat-work-group-size");
  if (size.size() == 2 && size[0] >= 1 && size[0] <= size[1] && size[1] <= kMaxWorkgroupSize) {
    limits.minSize = size[0];
    limits.maxSize = size[1];
  }
  auto waves = parseIntegerListAttribute(function, "amdgpu-waves-per-eu");
  if (waves.size() == 1) waves.push_back(getMaxWavesPerSimd(target));
  if (waves.size() == 2 && waves[0] <= waves[1] && waves[1] <= getMaxWavesPerSimd(target)) {
    limits.minWavesPerSimd = waves[0];
    limits.maxWavesPerSimd = waves[1];
  }
  limits.requiredSize = getExtentMetadata(body, metadata, "reqd_work_group_size");
  // From LLVM 23 the attribute has no value.
  limits.uniform =
      getBoolAttribute(function, "uniform-work-group-size", function.hasAttribute("uniform-work-group-size"));
  limits.forwardProgress = !function.hasAttribute("amdgpu-no-fwd-progress");
  return limits;
}

uint64_t parseIntegerAttribute(const source::Function& function, llvm::StringRef attribute, uint64_t defaultValue) {
  const source::Attribute* found = function.attributes->function.find(attribute);
  uint64_t number = defaultValue;
  if (found != nullptr && found->value.getAsInteger(0, number))
    throw Error(("the attribute \"" + attribute + "\" of '" + function.name + "' is not an integer").str());
  return number;
}

bool isReadOnlyParameter(const source::AttributeSet& attributes) {
  return attributes.contains(source::AttributeKind::ReadOnly) ||
         attributes.contains(source::AttributeKind::ReadNone);
}

llvm::SmallVector<uint32_t, 3> parseIntegerListAttribute(const source::Function& function,
                                                         llvm::StringRef attribute) {
  const llvm::StringRef value = function.attributes->function.getString(attribute);
  llvm::SmallVector<uint32_t, 3> numbers;
  if (value.empty()) return numbers;
  for (const llvm::StringRef part : llvm::split(value, ',')) {
    if (part.trim().getAsInteger(0, numbers.emplace_back()))
      throw Error(("the attribute \"" + attribute + "\" of '" + function.name +
                   "' is not a comma-separated list of integers")
                      .str());
  }
  return numbers;
}

llvm::SmallVector<uint32_t, 3> getIntegerOperands(source::MetadataReader& metadata, source::MetadataRef node) {
  llvm::SmallVector<uint32_t, 3> numbers;
  for (const source::MetadataRef operand : metadata.getOperands(node)) {
    const source::Number* number = metadata.findInteger(operand);
    if (number == nullptr) return {};
    numbers.push_back(number->getBits().getLimitedValue(UINT32_MAX));
  }
  return numbers;
}

std::optional<object::Extent> getExtentMetadata(const source::Body& body, source::MetadataReader& metadata,
                                                llvm::StringRef kind) {
  const auto numbers = getIntegerOperands(metadata, source::findAttachment(body.functionAttachments, kind));
  if (numbers.size() != 3) return std::nullopt;
  return object::Extent{numbers[0], numbers[1], numbers[2]};
}

}  // namespace riptide::import
