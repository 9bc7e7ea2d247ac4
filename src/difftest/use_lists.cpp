#include "difftest/use_lists.h"

#include "frontend/import/references.h"

namespace riptide::difftest {

UseLists::UseLists(const frontend::ModuleReader& reader)
    : module(reader.getModule()), bodies_(module.globals.size()), isAddressTaken_(module.globals.size()) {
  import::GlobalCollector collector;
  for (const source::Global* global : module.globals)
    if (global->initializer != nullptr) collector.addValue(*global->initializer);
  for (const source::Function* function : llvm::reverse(module.functions)) {
    if (!function->isDefinition) continue;
    bodies_[function->id] = reader.readBody(*function);
    const source::Body& body = *bodies_[function->id];
    for (const source::Global* global : import::findReferences(body).addressTakenGlobals)
      collector.addValue(*global);
    for (const source::Operation* user : llvm::reverse(body.getInstructions()))
      for (auto [index, operand] : llvm::enumerate(user->getOperands()))
        if (operand->isLocal || llvm::isa<source::Function>(operand))
          uses_[operand].push_back({&body, user, unsigned(index)});
  }
  for (const source::Global* global : collector.takeGlobals()) isAddressTaken_[global->id] = true;
}

}  // namespace riptide::difftest
