// Plugin that replaces the AMDGPU code generator of clang or llc with Riptide. It uses the host's LLVM.
#include <llvm/IR/Module.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Target/TargetMachine.h>

#include "riptide/llvm.h"

namespace {

/// Returns whether `module` was handled. Also returns true after an error, to prevent a silent fallback to LLVM.
bool generateCode(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type,
                  llvm::raw_pwrite_stream& out) {
  if (!machine.getTargetTriple().isAMDGPU()) return false;
  const std::string cpu = machine.getTargetCPU().str();
  const std::string features = machine.getTargetFeatureString().str();
  const bool optimizes = machine.getOptLevel() != llvm::CodeGenOptLevel::None;
  const riptide::Result result = riptide::compile(
      module, {.cpu = cpu.c_str(),
               .features = features.c_str(),
               .format = type == llvm::CodeGenFileType::AssemblyFile ? RIPTIDE_LISTING : RIPTIDE_OBJECT,
               .flags = optimizes ? 0 : unsigned{RIPTIDE_NO_OPTIMIZE}});
  if (result->status != RIPTIDE_OK)
    module.getContext().emitError(llvm::Twine("riptide: ") + result->message);
  else if (type != llvm::CodeGenFileType::Null)
    out.write(result->data, result->size);
  return true;
}

}  // namespace

extern "C" RIPTIDE_API llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Riptide", riptide_version(), nullptr, generateCode};
}
