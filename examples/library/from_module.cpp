// Compiles an llvm::Module with the C++ API, and writes the code object. Usage: from_module FILE > OUT.hsaco
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <riptide/llvm.h>

int main(int argc, char** argv) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(argc == 2 ? argv[1] : "-", diagnostic, context);
  if (!module) {
    diagnostic.print(argv[0], llvm::errs());
    return 1;
  }

  const riptide::Result code = riptide::compile(*module, {.cpu = "gfx942"});
  if (code->status != RIPTIDE_OK) {
    llvm::errs() << code->message << '\n';
    return 1;
  }
  llvm::outs().write(code->data, code->size);
}
