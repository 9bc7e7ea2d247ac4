// Repairs allocas in address space 0, which target-independent front ends emit and LLVM's verifier rejects.
#pragma once

namespace llvm {
class Function;
}

namespace riptide::difftest {

/// Replaces each alloca in address space 0 with a private alloca and an addrspacecast to a flat pointer.
void rewriteAllocaAddressSpace(llvm::Function& function);

}  // namespace riptide::difftest
