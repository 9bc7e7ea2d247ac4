#include "frontend/source/source_module.h"

namespace riptide::source {
namespace {

template <typename T>
T* appendGlobal(SourceModule& module, Opcode opcode, const Type* valueType, uint64_t addressSpace) {
  T* global = new (module.pool.arena) T{};
  global->opcode = opcode;
  global->isConstant = true;
  global->id = uint32_t(module.globals.size());
  global->type = module.pool.types.getPointer(addressSpace);
  global->valueType = valueType;
  module.globals.push_back(global);
  return global;
}

}  // namespace

Global* SourceModule::addGlobal(Opcode opcode, const Type* valueType, uint64_t addressSpace) {
  auto* global = appendGlobal<Global>(*this, opcode, valueType, addressSpace);
  (opcode == Opcode::Variable ? variables : aliases).push_back(global);
  return global;
}

Function* SourceModule::addFunction(const Type* functionType, uint64_t addressSpace) {
  if (!functionType->isFunction()) throwInvalidIr("a function does not have a function type");
  return functions.emplace_back(appendGlobal<Function>(*this, Opcode::Function, functionType, addressSpace));
}

Global* SourceModule::findGlobal(llvm::StringRef name) const {
  const auto found = std::ranges::find(globals, name, &Global::name);
  return found != globals.end() ? *found : nullptr;
}

const NamedMetadata* SourceModule::findNamedMetadata(llvm::StringRef name) const {
  const auto found = std::ranges::find(namedMetadata, name, &NamedMetadata::name);
  return found != namedMetadata.end() ? &*found : nullptr;
}

const ModuleFlag* SourceModule::findFlag(llvm::StringRef name) const {
  const auto found = std::ranges::find(flags, name, &ModuleFlag::name);
  return found != flags.end() ? &*found : nullptr;
}

}  // namespace riptide::source
