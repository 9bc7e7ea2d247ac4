// Every body of a module, with the uses of each local value and each function.
#pragma once

#include "frontend/module_reader.h"

namespace riptide::difftest {

struct Use {
  bool isCallee() const { return isCall(user->opcode) && operandIndex == user->operandCount - 1; }

  const source::Body* body;
  const source::Operation* user;
  unsigned operandIndex;
};

class UseLists {
 public:
  explicit UseLists(const frontend::ModuleReader& reader);

  /// Returns null for a declaration.
  const source::Body* findBody(const source::Function* function) const {
    return function != nullptr ? bodies_[function->id].get() : nullptr;
  }
  /// Returns the instructions that use `value`, the last one first.
  llvm::ArrayRef<Use> getUses(const source::Value& value) const {
    const auto found = uses_.find(&value);
    return found != uses_.end() ? llvm::ArrayRef(found->second) : llvm::ArrayRef<Use>();
  }
  bool isAddressTaken(const source::Function& function) const { return isAddressTaken_[function.id]; }

  const source::SourceModule& module;

 private:
  std::vector<std::unique_ptr<source::Body>> bodies_;  // indexed by Global::id
  std::vector<bool> isAddressTaken_;                   // indexed by Global::id
  llvm::DenseMap<const source::Value*, llvm::SmallVector<Use, 1>> uses_;
};

}  // namespace riptide::difftest
