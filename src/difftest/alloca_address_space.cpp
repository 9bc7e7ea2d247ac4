#include "difftest/alloca_address_space.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace riptide::difftest {

void rewriteAllocaAddressSpace(llvm::Function& function) {
  llvm::SmallVector<llvm::AllocaInst*> allocas;
  for (llvm::Instruction& inst : llvm::instructions(function))
    if (auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&inst); alloca && alloca->getAddressSpace() == 0)
      allocas.push_back(alloca);
  for (llvm::AllocaInst* flatAlloca : allocas) {
    // Lifetime markers cannot take a cast as their operand. They are only hints, so erase them.
    for (llvm::User* user : llvm::make_early_inc_range(flatAlloca->users()))
      if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) marker->eraseFromParent();
    auto* privateAlloca =
        new llvm::AllocaInst(flatAlloca->getAllocatedType(), llvm::AMDGPUAS::PRIVATE_ADDRESS,
                             flatAlloca->getArraySize(), flatAlloca->getAlign(), "", flatAlloca->getIterator());
    flatAlloca->replaceAllUsesWith(
        new llvm::AddrSpaceCastInst(privateAlloca, flatAlloca->getType(), "", flatAlloca->getIterator()));
    flatAlloca->eraseFromParent();
  }
}

}  // namespace riptide::difftest
