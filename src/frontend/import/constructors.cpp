#include "frontend/import/constructors.h"

#include <llvm/Support/AMDGPUAddrSpace.h>

#include "frontend/source/body_builder.h"

namespace riptide::import {
namespace {

using namespace source;
using llvm::AMDGPUAS::GLOBAL_ADDRESS;

constexpr uint64_t kDefaultPriority = 65535;

/// Emits one array entry per element of `list`. The linker sorts the sections by the priority suffix of their
/// names.
void addArrayEntries(SourceModule& module, const Value& list, const std::string& prefix) {
  for (auto [index, entry] : llvm::enumerate(list.getOperands())) {
    if (entry->opcode != Opcode::Aggregate || entry->operandCount < 2) continue;
    const auto* priority = llvm::dyn_cast<Number>(entry->getOperand(0));
    const Value* function = entry->getOperand(1);
    if (priority == nullptr || function->isZero()) continue;
    Global* slot = module.addGlobal(Opcode::Variable, function->type, GLOBAL_ADDRESS);
    slot->name = module.pool.copyString("riptide." + prefix + ".entry." + std::to_string(index));
    slot->linkage = Linkage::Private;
    slot->isDefinition = slot->isDsoLocal = true;
    slot->initializer = function;
    const uint64_t priorityValue = priority->getUnsigned();
    slot->section = module.pool.copyString(
        '.' + prefix + "_array" + (priorityValue >= kDefaultPriority ? "" : '.' + std::to_string(priorityValue)));
  }
}

/// Generates a loop that calls each entry of the array. `bodyHandle` holds the ids of the symbols at which the
/// loop starts and ends, in its low and high halves.
void generateKernelBody(const Function& kernel, BodyBuilder& builder) {
  const bool isReversed = kernel.hasAttribute("device-fini");
  const Global* first = builder.body.module.globals[uint32_t(kernel.bodyHandle)];
  const Global* last = builder.body.module.globals[kernel.bodyHandle >> 32];
  TypeTable& types = builder.pool.types;
  const Type* entryType = types.getPointer(0);
  constexpr uint32_t kEntry = 0, kHeader = 1, kLoop = 2, kExit = 3;
  const auto appendBranch = [&](llvm::ArrayRef<const Value*> condition, llvm::ArrayRef<uint32_t> successors) {
    builder.setIndices(*builder.appendInstruction(Opcode::Br, types.getVoid(), condition), successors);
  };

  appendBranch({}, kHeader);
  Operation* cursor = builder.appendInstruction(Opcode::Phi, first->type, {});
  Operation* isDone = builder.appendInstruction(Opcode::ICmp, types.getInteger(1), {cursor, last});
  isDone->predicate = Predicate::Eq;
  appendBranch(isDone, {kExit, kLoop});

  const Value* step = builder.pool.createNumber(types.getInteger(64), isReversed ? -1 : 1);
  Operation* next = builder.appendInstruction(Opcode::GetElementPtr, first->type, {cursor, step});
  next->elementType = entryType;
  Operation* callee = builder.appendInstruction(Opcode::Load, entryType, isReversed ? next : cursor);
  callee->alignment = entryType->abiAlign;
  builder.appendInstruction(Opcode::Call, types.getVoid(), callee)->elementType = kernel.valueType;
  appendBranch({}, kHeader);
  builder.setOperands(*cursor, {first, next});
  builder.setIndices(*cursor, {kEntry, kLoop});

  builder.appendInstruction(Opcode::Ret, types.getVoid(), {});
}

uint64_t getOrAddBoundSymbol(SourceModule& module, const std::string& name) {
  if (const Global* existing = module.findGlobal(name)) return existing->id;
  Global* symbol = module.addGlobal(Opcode::Variable, module.pool.types.getPointer(0), GLOBAL_ADDRESS);
  symbol->name = module.pool.copyString(name);
  symbol->isReadOnly = true;
  return symbol->id;
}

void addInitFiniKernel(SourceModule& module, const std::string& prefix, bool isReversed) {
  const std::string name = "amdgcn.device." + prefix;
  if (module.findGlobal(name) != nullptr) return;
  ValuePool& pool = module.pool;
  Function* kernel = module.addFunction(pool.types.getFunction(pool.types.getVoid()), 0);
  kernel->name = pool.copyString(name);
  kernel->linkage = Linkage::WeakOdr;
  kernel->isDefinition = true;
  kernel->callingConvention = CallingConvention::AmdgpuKernel;
  const Attribute attributes[] = {{.key = "amdgpu-flat-work-group-size", .value = "1,1"},
                                  {.key = pool.copyString("device-" + prefix)}};
  kernel->attributes = new (pool.arena) AttributeList{.function = {attributes, pool.arena}};
  kernel->generateBody = generateKernelBody;
  kernel->bodyHandle = getOrAddBoundSymbol(module, "__" + prefix + (isReversed ? "_array_end" : "_array_start"));
  kernel->bodyHandle |= getOrAddBoundSymbol(module, "__" + prefix + (isReversed ? "_array_start" : "_array_end"))
                        << 32;
}

}  // namespace

void lowerConstructors(SourceModule& module) {
  for (const bool isDestructor : {false, true}) {
    const Global* list = module.findGlobal(isDestructor ? "llvm.global_dtors" : "llvm.global_ctors");
    if (list == nullptr || list->initializer == nullptr || list->initializer->opcode != Opcode::Aggregate) continue;
    const std::string prefix = isDestructor ? "fini" : "init";
    addArrayEntries(module, *list->initializer, prefix);
    addInitFiniKernel(module, prefix, isDestructor);
  }
}

}  // namespace riptide::import
