#include "frontend/import/incompatible_functions.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/import/attributes.h"
#include "frontend/source/body_builder.h"

namespace riptide::import {
namespace {

using enum Feature;

constexpr Feature kInstructionFeatures[] = {Insts16Bit, Dpp,  Gws,   MemTime, MemRealTime, Dot1,
                                            Dot2,       Dot3, Dot4,  Dot5,    Dot6,        Dot7,
                                            Dot8,       Dot9, Dot10, Dot11,   Dot12,       Dot13};
constexpr std::pair<std::string_view, Generation> kGenerations[] = {{"gfx8-insts", Generation::Gfx8},
                                                                    {"gfx9-insts", Generation::Gfx9},
                                                                    {"gfx10-insts", Generation::Gfx10},
                                                                    {"gfx11-insts", Generation::Gfx11},
                                                                    {"gfx12-insts", Generation::Gfx12}};

bool lacksFeature(const Target& target, std::string_view name) {
  if (name == "extended-image-insts") return !target.hasFeature(ImageInsts) || target.hasFeature(Gfx90aInsts);
  if (const auto* row = std::ranges::find(kGenerations, name, [](const auto& entry) { return entry.first; });
      row != std::end(kGenerations))
    return !target.isAtLeast(row->second);
  return llvm::any_of(kInstructionFeatures, [&](Feature feature) {
    return !target.hasFeature(feature) && getFeatureName(feature) == name;
  });
}

bool lacksAnyFeature(const Target& target, llvm::StringRef features) {
  return llvm::any_of(llvm::split(features, ','),
                      [&](llvm::StringRef name) { return name.consume_front("+") && lacksFeature(target, name); });
}

bool impliesIncompatibleModule(const source::Function& function, const Target& target) {
  const llvm::StringRef cpu = function.attributes->function.getString("target-cpu");
  return isEntryPoint(function) || (!cpu.empty() && findProcessor(cpu) != target.processor);
}

/// `bodyHandle` holds the id of llvm.trap.
void generateTrapBody(const source::Function& function, source::BodyBuilder& builder) {
  const source::Global* trap = builder.body.module.globals[function.bodyHandle];
  const source::Type* voidType = builder.pool.types.getVoid();
  builder.appendInstruction(source::Opcode::Call, voidType, trap)->elementType = trap->valueType;
  builder.appendInstruction(source::Opcode::Unreachable, voidType, {});
}

}  // namespace

void removeIncompatibleFunctions(source::SourceModule& module, const Target& target) {
  if (target.isVliw()) return;
  llvm::SmallDenseMap<llvm::StringRef, bool> incompatibilityCache;  // most functions have the same features
  llvm::SmallVector<source::Function*> incompatibleFunctions;
  for (source::Function* function : module.functions) {
    if (!function->isDefinedForLinker()) continue;
    const llvm::StringRef features = function->attributes->function.getString("target-features");
    const auto [cached, isNew] = incompatibilityCache.try_emplace(features);
    if (isNew) cached->second = lacksAnyFeature(target, features);
    if (!cached->second) continue;
    if (impliesIncompatibleModule(*function, target)) return;
    incompatibleFunctions.push_back(function);
  }
  if (incompatibleFunctions.empty()) return;

  source::Function* trap = module.addFunction(module.pool.types.getFunction(module.pool.types.getVoid()), 0);
  trap->name = "llvm.trap";
  trap->intrinsic = source::intrinsic::trap;
  for (source::Function* function : incompatibleFunctions) {
    function->linkage = source::Linkage::Internal;
    function->visibility = source::Visibility::Default;
    function->isDsoLocal = true;
    function->generateBody = generateTrapBody;
    function->bodyHandle = trap->id;
  }
}

}  // namespace riptide::import
