#include "object/symbol_names.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

#include "support/error.h"

namespace riptide::object {
namespace {

[[noreturn]] void throwCollision(const Module& module, SymbolId symbol, const std::string& other) {
  throw Error("the symbol '" + module.symbols[symbol].name + "' for " + std::string(module.target.processor->name) +
              " has the same name as " + other);
}

}  // namespace

void checkSymbolNames(const Module& module) {
  std::vector<const Function*> functions(module.symbols.size());
  std::vector<bool> isDefined(module.symbols.size());
  for (const Function& function : module.functions) {
    if (function.omitted) continue;
    functions[function.symbol] = &function;
    isDefined[function.symbol] = true;
  }
  for (const Variable& variable : module.variables) isDefined[variable.symbol] = true;
  for (const Alias& alias : module.aliases) isDefined[alias.symbol] = true;

  llvm::DenseMap<llvm::StringRef, SymbolId> symbolsByName(module.symbols.size());
  for (SymbolId id = 0; id < module.symbols.size(); ++id) {
    const auto [entry, isNew] = symbolsByName.try_emplace(module.symbols[id].name, id);
    if (!isNew && (isDefined[id] || isDefined[entry->second]))
      throwCollision(module, id, "another global, or a symbol that the compiler generates");
  }

  for (SymbolId id = 0; id < module.symbols.size(); ++id) {
    if (!isDefined[id]) continue;
    const std::string& name = module.symbols[id].name;
    if (llvm::StringRef stem = name; module.target.os == Os::Hsa && stem.consume_back(kDescriptorSuffix)) {
      const auto kernel = symbolsByName.find(stem);
      if (kernel != symbolsByName.end() && functions[kernel->second] && functions[kernel->second]->isKernel)
        throwCollision(module, id, "the descriptor of the kernel @" + stem.str());
    }
    SymbolId owner = 0;
    if (llvm::StringRef rest = name; rest.consume_front(kLabelPrefix) && !rest.consumeInteger(10, owner) &&
                                     owner < functions.size() && functions[owner] &&
                                     llvm::StringRef(functions[owner]->code.assemblyText).contains(name + ":\n"))
      throwCollision(module, id, "a label in the function @" + module.symbols[owner].name);
  }
}

}  // namespace riptide::object
