// Rewrites the function attributes of other LLVM versions.
#include "frontend/upgrade/attribute_upgrader.h"

#include "llvm/ADT/FloatingPointMode.h"

namespace riptide::source {
namespace {

using namespace memory_effect;

constexpr uint64_t kAccessesArguments = kReadsArguments | kWritesArguments;
constexpr uint64_t kAccessesInaccessible = kReadsInaccessible | kWritesInaccessible;

/// The attributes that `memory` replaced, each with the effects that it allows.
constexpr std::pair<AttributeKind, uint64_t> kOldMemoryAttributes[] = {
    {AttributeKind::ReadNone, 0},
    {AttributeKind::ReadOnly, kReads},
    {AttributeKind::WriteOnly, kWrites},
    {AttributeKind::ArgMemOnly, kAccessesArguments},
    {AttributeKind::InaccessibleMemOnly, kAccessesInaccessible},
    {AttributeKind::InaccessibleMemOrArgMemOnly, kAccessesArguments | kAccessesInaccessible}};

constexpr llvm::StringLiteral kDefaultDenormalMode = "denormal-fp-math";
constexpr llvm::StringLiteral kF32DenormalMode = "denormal-fp-math-f32";
constexpr llvm::StringLiteral kUniformWorkgroupSize = "uniform-work-group-size";

bool hasOldMemoryAttribute(const AttributeSet& set) {
  return llvm::any_of(llvm::make_first_range(kOldMemoryAttributes),
                      [&](AttributeKind kind) { return set.contains(kind); });
}

bool isOldAttribute(const Attribute& attribute) {
  if (attribute.kind != AttributeKind::String)
    return llvm::is_contained(llvm::make_first_range(kOldMemoryAttributes), attribute.kind);
  if (attribute.key == kUniformWorkgroupSize) return !attribute.value.empty();
  return attribute.key == kDefaultDenormalMode || attribute.key == kF32DenormalMode ||
         attribute.key == "amdgpu-unsafe-fp-atomics";
}

uint64_t computeMemoryEffects(const AttributeSet& set) {
  const Attribute* memory = set.find(AttributeKind::Memory);
  uint64_t effects = memory != nullptr ? memory->integer : kReads | kWrites;
  for (const auto& [kind, allowedEffects] : kOldMemoryAttributes)
    if (set.contains(kind)) effects &= allowedEffects;
  return effects;
}

/// Returns the output and input modes of the string attribute `key`, in two bits each.
uint64_t parseDenormalMode(const AttributeSet& set, llvm::StringRef key) {
  const llvm::DenormalMode mode = llvm::parseDenormalFPAttribute(set.getString(key));
  if (!mode.isValid())
    throwInvalidIr("the attribute \"" + key + "\" has the invalid value \"" + set.getString(key) + "\"");
  return uint64_t(mode.Output) | uint64_t(mode.Input) << 2;
}

uint64_t computeDenormalEnvironment(const AttributeSet& set) {
  return parseDenormalMode(set, kDefaultDenormalMode) |
         parseDenormalMode(set, set.contains(kF32DenormalMode) ? kF32DenormalMode : kDefaultDenormalMode) << 4;
}

}  // namespace

const AttributeList* AttributeUpgrader::upgradeFunctionAttributes(const AttributeList* attributes) {
  return rewriteList(attributes, true);
}

const AttributeList* AttributeUpgrader::upgradeCallAttributes(const AttributeList* attributes, bool keepsStrictFp) {
  // The old string attributes have no effect on a call.
  const AttributeSet& set = attributes->function;
  const bool isCurrent = !hasOldMemoryAttribute(set) && (keepsStrictFp || !set.contains(AttributeKind::StrictFp));
  return isCurrent ? attributes : rewriteList(attributes, keepsStrictFp);
}

const AttributeList* AttributeUpgrader::rewriteList(const AttributeList* attributes, bool keepsStrictFp) {
  const AttributeList*& result = rewrittenLists_[attributes][keepsStrictFp ? 1 : 0];
  if (result != nullptr) return result;
  const AttributeSet& set = attributes->function;
  llvm::SmallVector<Attribute, 32> rewritten;
  for (const Attribute& attribute : set.getAll())
    if (!isOldAttribute(attribute) && (keepsStrictFp || attribute.kind != AttributeKind::StrictFp))
      rewritten.push_back(attribute);
  if (rewritten.size() == set.getAll().size()) return result = attributes;

  if (hasOldMemoryAttribute(set))
    rewritten.push_back({.kind = AttributeKind::Memory, .integer = computeMemoryEffects(set)});
  if (!set.contains(AttributeKind::DenormalFpEnv) &&
      (set.contains(kDefaultDenormalMode) || set.contains(kF32DenormalMode)))
    rewritten.push_back({.kind = AttributeKind::DenormalFpEnv, .integer = computeDenormalEnvironment(set)});
  if (set.getString(kUniformWorkgroupSize) == "true") rewritten.push_back({.key = kUniformWorkgroupSize});
  if (!keepsStrictFp && set.contains(AttributeKind::StrictFp))
    rewritten.push_back({.kind = AttributeKind::NoBuiltin});
  return result =
             new (pool_.arena) AttributeList{{rewritten, pool_.arena}, attributes->result, attributes->parameters};
}

}  // namespace riptide::source
