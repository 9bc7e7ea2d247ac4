// Generates stubs for code that a module does not define, so that the surrounding code can be tested.
#pragma once

namespace llvm {
class Module;
}

namespace riptide::difftest {

/// Makes undefined functions, and inline assembly without instructions, store their operands and load their
/// results. Assigns a distinct address to each load and store through an undef pointer.
void addStubs(llvm::Module& module);

}  // namespace riptide::difftest
